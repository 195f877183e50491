"""`Switches`: subsystems that are switched off."""

from collections.abc import Callable
from types import CoroutineType
from typing import Any

from ..base.codec.converter import show
from ..base.errors import ServiceError
from ..base.runner import Runner
from ..base.scope import Handle
from ..base.source import label
from ..base.spelling import did_you_mean
from ..core.manager import SubsystemManager


class Switches:
    """Skips the tasks, timers and listeners of some subsystems. It goes by name, so it outlasts a reset or a reload."""

    def __init__(self, manager: SubsystemManager, runner: Runner) -> None:
        self.off: set[str] = set()
        self._manager, self._runner = manager, runner
        self._probe: Handle | None = None

    def switch(self, name: str, on: bool) -> None:
        names = [label(type(subsystem)) for subsystem in self._manager.subsystems]
        if name not in names and name not in self.off:
            raise ServiceError(f'{show(name)} is not a running subsystem.{did_you_mean(name[:60], names)}')
        self.set_off(self.off - {name} if on else self.off | {name})

    def set_off(self, names: set[str]) -> None:
        self.off = names
        if names and not self._probe:
            self._probe = self._runner.add_probe(self._skip)
        elif self._probe and not names:
            self._probe.cancel()
            self._probe = None

    def _skip(self, name: str, call: Callable[..., Any], *args: Any) -> Any:
        scope = self._runner.scope
        if scope is None or type(scope.owner).__name__ not in self.off:
            return call(*args)
        if isinstance(getattr(call, '__self__', None), CoroutineType):
            return call(*args)
        return None
