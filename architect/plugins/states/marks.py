"""The decorators that tie methods, subsystems and screens to a state."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from ... import DeclarationError, Mark, Method, Scope, Stage, UsageError
from .service import States

T = TypeVar('T', bound=Callable[..., Any])


class _StateMark(Mark):
    def __init__(self, *names: str) -> None:
        if not names or not all(isinstance(name, str) for name in names):
            raise DeclarationError(f"@{type(self).__name__} takes a state.\n  Write @{type(self).__name__}('playing').")
        self._names = names

    def _states(self, method: Method) -> States:
        try:
            states = method.scope.get(States)
            for name in self._names:
                states.checked(name)
        except UsageError as error:
            raise DeclarationError(f'{method}: {error}') from None
        return states

    def _add_hook(self, when: Literal['enter', 'exit', 'load'], method: Method) -> None:
        states = self._states(method)
        method.as_function()  # so that a wrong signature fails the boot
        for name in self._names:
            method.scope.own(states.hooks(when, name).on(lambda: method.as_function()()))


class OnEnter(_StateMark):
    """Calls the method when the game enters one of these states. A state's parents are entered before it.

    With `on_load`, it is also called after a load or a reload in that state: for music, and whatever else isn't saved.
    """

    def __init__(self, *names: str, on_load: bool = False) -> None:
        super().__init__(*names)
        self._on_load = on_load

    def bind(self, method: Method, scope: Scope) -> None:
        """Adds the hook."""
        self._add_hook('enter', method)
        if self._on_load:
            self._add_hook('load', method)


class OnExit(_StateMark):
    """Calls the method when the game leaves one of these states, before the state's entities are despawned."""

    def bind(self, method: Method, scope: Scope) -> None:
        """Adds the hook."""
        self._add_hook('exit', method)


class InState(_StateMark):
    """Makes a task, a listener or any other method do nothing unless the game is in one of these states.

    On a subsystem, it does that for all its tasks and listeners. A screen is also open in just those states. A
    remote method raises `Refused` in other states, because its caller may be waiting for a result.
    """

    stage = Stage.ADVICE

    def __call__(self, target: T) -> T:
        """Marks a method or a class, and returns it."""
        if not isinstance(target, type):
            return super().__call__(target)
        if 'can_tick' in vars(target):
            raise DeclarationError(f'@InState sets the can_tick of {target.__name__}.\n  Mark its methods instead.')
        target._follow_state = _FollowState(*self._names)(lambda self: None)  # type: ignore[attr-defined]  # noqa: SLF001
        return target

    def bind(self, method: Method, scope: Scope) -> None:
        """Wraps the method."""
        states, names = self._states(method), self._names
        is_remote = any(mark.is_remote for mark in method.marks)

        def skip() -> None:
            if is_remote:
                from ...remote import Refused  # a game with no network never imports it

                raise Refused(f"That can't be done in the state {states.current!r}.")

        def wrapper(call: Callable[..., Any]) -> Callable[..., Any]:
            return lambda *args, **kwargs: call(*args, **kwargs) if any(map(states.__contains__, names)) else skip()

        method.wrap(wrapper, self.stage)


class _FollowState(_StateMark):
    def bind(self, method: Method, scope: Scope) -> None:
        from ...ui import UiSubsystem  # only a game that marks a class pays for this import

        states, owner, was_in = self._states(method), scope.owner, None

        def follow() -> None:
            nonlocal was_in
            if (is_in := any(name in states for name in self._names)) != was_in:
                owner.can_tick = was_in = is_in
                if isinstance(owner, UiSubsystem):
                    (owner.open if is_in else owner.close)()

        for name, member in inspect.getmembers(type(owner), inspect.isfunction):
            if any(mark.is_listener for mark in getattr(member, '__marks__', ())):
                InState(*self._names).bind(Method.of(scope, name), scope)
        if getattr(type(owner), 'on_back', None) is UiSubsystem.on_back:  # it would close, and leave the state as it is
            Method.of(scope, 'on_back').wrap(lambda _: lambda: None, Stage.ADVICE)
        scope.own(states.hooks('change').on(follow))
        follow()
