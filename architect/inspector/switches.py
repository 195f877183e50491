"""`Switches`: subsystems that are switched off."""

from collections.abc import Callable
from typing import Any

from ..base.codec.converter import show
from ..base.errors import ServiceError
from ..base.runner import Runner
from ..base.scope import Handle
from ..base.source import label
from ..base.spelling import did_you_mean
from ..core.manager import SubsystemManager
from ..event.event import BaseEvent

_AWAITED = ('architect.sched.waits', 'architect.remote.handler', 'architect.command.commands')
"""The modules whose calls someone waits for: a coroutine, a client, or whoever typed a command."""


class Switches:
    """Skips the tasks, timers and listeners of some subsystems. It goes by name, so it outlasts a reset or a reload."""

    def __init__(self, manager: SubsystemManager, runner: Runner) -> None:
        self.off: set[str] = set()
        self._manager, self._runner = manager, runner
        self._probe: Handle | None = None

    def switch(self, subsystem: str, on: bool) -> None:
        names = [label(type(each)) for each in self._manager.subsystems]
        if subsystem not in names and subsystem not in self.off:
            raise ServiceError(f'{show(subsystem)} is not a running subsystem.{did_you_mean(subsystem[:60], names)}')
        self.off = self.off - {subsystem} if on else self.off | {subsystem}
        if self.off and not self._probe:
            self._probe = self._runner.add_probe(self._skip)
        elif self._probe and not self.off:
            self._probe.cancel()
            self._probe = None

    def _skip(self, name: str, call: Callable[..., Any], *args: Any) -> Any:
        scope = self._runner.scope
        if scope and label(type(scope.owner)) in self.off and self._may_skip(*_innermost(name, call, args)):
            return None
        return call(*args)

    def _may_skip(self, call: Callable[..., Any], args: tuple[Any, ...]) -> bool:
        """Whether it is a task, a timer or a listener. A probe also sees coroutines, commands and observers."""
        if getattr(getattr(call, 'func', call), '__module__', None) in _AWAITED:
            return False
        if args:
            return len(args) == 1 and isinstance(args[0], float | BaseEvent)
        return self._manager.busy


def _innermost(name: str, call: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    """A probe that was added later is the `call` of this one, and the game's own call is among its arguments."""
    while len(args) >= 2 and args[0] is name:
        call, args = args[1], args[2:]
    return call, args
