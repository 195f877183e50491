"""`Watches`: which call changed a field.

A game writes to plain attributes and into lists, so there is no write to intercept. A probe compares each watched field
before and after every call instead, and a change is blamed on the innermost call that was running.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from ..base.errors import UsageError
from ..base.fingerprint import fingerprint
from ..base.runner import Runner
from ..base.scope import Handle
from ..core.manager import SubsystemManager
from .display import cut, display
from .fields import is_large
from .logs import TICK
from .plots import ABSENT, Followed, Following

_BETWEEN_TICKS = '(between ticks)'
_INSPECTOR = '(inspector)'
_MOST_CHANGES = 200


@dataclass
class _Watch(Followed):
    pause: bool = False
    seen: object = None
    text: str = ''
    changes: deque[dict[str, Any]] = field(default_factory=lambda: deque(maxlen=_MOST_CHANGES))


class Watches(Following[_Watch]):
    def __init__(self, manager: SubsystemManager) -> None:
        super().__init__(manager.world, manager.time, _Watch)
        self.paused_by: int | None = None
        self._pace, self._runner = manager.pace, manager.get(Runner)
        self._probe: Handle | None = None
        self._is_enabled = False
        self._running = _BETWEEN_TICKS
        self._numbers = count(1)

    def watch(self, entity: int, component: str, field: str, pause: bool = False) -> dict[str, Any]:
        if is_large(self._value(entity, component, field)):
            raise UsageError(f'{component}.{field} is too large to compare after every call.')
        self.check()
        watch = self._follow(entity, component, field)
        watch.pause = pause
        self.enable(self._is_enabled)
        return {'id': watch.id}

    def unwatch(self, watch: int) -> None:
        self.check()
        self._followed.pop(watch, None)
        self.enable(self._is_enabled)

    def watches(self) -> list[dict[str, Any]]:
        self.check()
        return [
            watch.describe() | {'pause': watch.pause, 'text': watch.text, 'changes': list(watch.changes)}
            for watch in self._followed.values()
        ]

    def enable(self, enabled: bool) -> None:
        """Starts afresh from the present values, or stops."""
        self._is_enabled = enabled
        if self._probe:
            self._probe.cancel()
        self._probe = self._runner.add_probe(self._around) if enabled and self._followed else None
        for watch in self._followed.values():
            watch.seen = None  # it may hold a class, which a reload replaces
            if enabled:
                value = watch.read(self._world)
                watch.seen, watch.text = _fingerprint(value), _text(value)

    def check(self, *_: object) -> None:
        self._blame(self._running)

    def after_edit(self) -> None:
        self._blame(_INSPECTOR)

    def _around(self, name: str, call: Callable[..., Any], *args: Any) -> Any:
        if name == TICK:
            self._begin_tick()
        outer = self._running
        self._blame(outer)
        self._running = name
        try:
            return call(*args)
        finally:
            self._running = outer
            self._blame(name)

    def _begin_tick(self) -> None:
        self.paused_by = None
        for watch in self._followed.values():
            while watch.changes and watch.changes[-1]['tick'] > self._clock.tick:  # the game was rewound
                watch.changes.pop()

    def _blame(self, name: str) -> None:
        for watch in self._followed.values() if self._probe else ():
            value = watch.read(self._world)
            seen, old = _fingerprint(value), watch.text
            if _differ(seen, watch.seen):
                watch.seen, watch.text = seen, _text(value)
                change = {'tick': self._clock.tick, 'by': cut(name), 'old': old, 'new': watch.text}
                watch.changes.append({'n': next(self._numbers), **change})
                if watch.pause and name != _INSPECTOR:
                    self._pace.hold()
                    self.paused_by = watch.id


def _text(value: object) -> str:
    return '(absent)' if value is ABSENT else display(value)


def _fingerprint(value: object) -> object:
    try:
        return fingerprint(value)
    except Exception:  # it contains itself, or can't be copied
        return display(value)


def _differ(one: object, other: object) -> bool:
    try:
        return bool(one != other)
    except Exception:  # the game's own __eq__
        return False
