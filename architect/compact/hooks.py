"""Forwarding the hooks that the manager calls, such as `on_init`, to Ronin's, such as `onInit`."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..base.errors import DeclarationError
from ..base.hints import signature
from ..base.mark import Mark, marks_of
from ..base.method import Method, Stage
from ..base.scope import Callback, Scope
from ..base.source import describe
from ..core.declarations import SubsystemBase
from .managers import SubsystemManager

Hooks = Mapping[str, tuple[str, ...]]
"""The hooks that a manager calls on one kind of class, and the names of the values that it offers each."""

_RONIN = {
    'on_create': 'onCreate',
    'on_attach': 'onAttach',
    'on_init': 'onInit',
    'on_ready': 'onReady',
    'on_update': 'onUpdate',
    'on_render': 'onRender',
    'on_destroy': 'onDestroy',
}


def forward_hooks(cls: type, called: Hooks) -> None:
    """Adds a plain hook that calls each Ronin one. The Ronin one stays, for `super()`, marks and advice."""
    for plain, ronin in _RONIN.items():
        if _written_spelling(cls, plain, ronin) != ronin:
            continue
        member = getattr(cls, ronin)
        if member is None:
            setattr(cls, plain, None)
        elif plain in called:
            setattr(cls, plain, _Forwards(ronin, called[plain])(_forwarder(ronin, member)))
        elif not marks_of(member):  # never called here; forward it so that the manager reports the mistake
            setattr(cls, plain, _forwarder(ronin, member))


def link_can_tick(cls: Any) -> None:
    """Makes `canTick` and `can_tick` one value, held under the name that the class declares."""
    written = _written_spelling(cls, 'can_tick', 'canTick')
    if written == 'can_tick':
        cls.canTick = _Alias('can_tick')
        return
    if written is None:
        cls.canTick = True
    if inspect.isfunction(cls.canTick):
        raise DeclarationError(f'{describe(cls)} has canTick as a method.\n  Make it an attribute or a property.')
    cls.can_tick = _Alias('canTick')


def _written_spelling(cls: type, plain: str, ronin: str) -> str | None:
    """Returns which of the two names the nearest class defines, ignoring the members that this module added."""
    for base in (base for base in cls.__mro__ if base is not SubsystemBase):
        written = [name for name in (plain, ronin) if name in vars(base) and not _is_added(vars(base)[name])]
        if len(written) == 2 and vars(base)[plain] is not vars(base)[ronin]:
            raise DeclarationError(
                f'{describe(base)} has both {plain} and {ronin}, which mean the same.\n  Remove one.'
            )
        if written:
            return written[0]
    return None


def _is_added(member: object) -> bool:
    return isinstance(member, _Alias) or hasattr(member, '__forwards__')


def _forwarder(ronin: str, member: Any) -> Callable[..., Any]:
    def forward(self: object, *values: object) -> Any:
        return getattr(self, ronin)(*values)

    vars(forward).update(__forwards__=True, __signature__=signature(forward))
    return functools.update_wrapper(forward, member, updated=())  # so that errors give the user's line


@dataclass(frozen=True)
class _Forwards(Mark):
    """Checks a Ronin hook at boot, and passes it only the values that it takes, just like a plain hook."""

    stage = Stage.BODY
    ronin: str
    offered: tuple[str, ...]

    def bind(self, method: Method, scope: Scope) -> None:
        target = Method.of(scope, self.ronin)
        callback = Callback(target.call, lambda: None)
        target.attach(callback, *self.offered)
        method.marks = target.marks  # the manager looks here for a @Sched that would run the hook twice
        if self.offered == ('manager',):
            method.wrap(lambda _: lambda manager: callback.call(manager.get(SubsystemManager)), self.stage)
        else:
            method.wrap(lambda _: lambda *values: callback.call(*values), self.stage)


class _Alias(property):
    def __init__(self, name: str) -> None:
        super().__init__(lambda owner: getattr(owner, name), lambda owner, value: setattr(owner, name, value))
