"""`@InputAction`."""

from ... import DeclarationError, Mark, Method, Scope, did_you_mean
from .service import Input
from .tracking import InputState


class InputAction(Mark):
    """Marks a method to be called when an action is in the given state. It may take the `ActionEvent`.

    Stack it to listen for several. An unknown action or state raises `DeclarationError` at boot.
    """

    is_listener = True

    def __init__(self, name: str, state: InputState | str = InputState.Triggered) -> None:
        if not isinstance(name, str):
            raise DeclarationError(f"@InputAction takes an action's name, not {name!r}.\n  Write @InputAction('jump').")
        self._name, self._state = name, state

    def bind(self, method: Method, scope: Scope) -> None:
        if self._state not in list(InputState):
            advice = did_you_mean(self._state, InputState) or f'\n  The states are {", ".join(InputState)}.'
            raise DeclarationError(f'{method} listens for {self._state!r}, which is not a state of an action.{advice}')
        method.require_plain()
        chain = scope.get(Input).chain_for(self._name, InputState(self._state), str(method))
        method.attach(chain.on(method.call), 'event')
