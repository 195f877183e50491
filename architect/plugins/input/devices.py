"""`Devices`: queues the window's events as changes to the levels of keys. A level is how far a key is pressed."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

from ... import Event, EventListener, Future, Service
from ...host import chords_of
from ..event import (
    FocusLost,
    GamepadAxis,
    GamepadConnected,
    GamepadDisconnected,
    GamepadDown,
    GamepadUp,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseMoved,
    MouseUp,
    MouseWheel,
    TouchDown,
    TouchMoved,
    TouchUp,
)
from .keys import MODIFIER_KEYS, find_key, is_on_pad

PRESS_POINT = 0.5
"""The level from which an analogue key counts as pressed."""

# A press is handled last, so that other listeners can prevent it. A release is handled first, so that none can stop it.
_listens_last = EventListener(priority=-math.inf)
_listens_first = EventListener(priority=math.inf, capture=True)


@dataclass(slots=True)
class LevelChange:
    """Levels that changed together, each by its key and by the gamepad or finger that moved."""

    levels: dict[tuple[str, int], float]
    pointer: tuple[float, float]
    keys_down: frozenset[str]
    """The modifier keys that were down."""
    is_analogue: bool = False
    cancels: bool = False
    plug: GamepadConnected | GamepadDisconnected | None = None


@Service
class Devices:
    def __init__(self) -> None:
        self.changes: deque[LevelChange] = deque()
        self.motion: dict[str, float] = {}
        """How far the mouse, its wheel and fingers have moved since this was last taken."""
        self.pointer = (0.0, 0.0)
        self.captures: dict[Future[str], bool] = {}
        """What waits for the next key, and whether it takes a chord."""
        self._keys_down: frozenset[str] = frozenset()  # modifier keys, including those whose press the UI took
        self._lone_modifier: str | None = None  # captured when it is released, unless it has begun a chord
        self._levels: dict[tuple[str, int], float] = {}  # as of the end of the queue
        self._captured_axes: set[tuple[str, int]] = set()  # ignored until they are released

    def change(self, levels: dict[tuple[str, int], float], **details: Any) -> LevelChange:
        return LevelChange(levels, self.pointer, self._keys_down, **details)

    @_listens_first
    def modifier_down(self, event: KeyDown) -> None:
        if event.key in MODIFIER_KEYS:
            self._keys_down |= {event.key}

    @_listens_last
    def key_down(self, event: KeyDown) -> None:
        self._press(event, event.key)

    @_listens_first
    def key_up(self, event: KeyUp) -> None:
        if event.key == self._lone_modifier:
            self._capture(event.key)
        if event.key in self._keys_down:
            self._keys_down -= {event.key}
            self._queue(self.change({}))  # it may end a chord
        self._set(event.key, 0.0)

    @_listens_last
    def mouse_down(self, event: MouseDown) -> None:
        self.pointer = event.position
        self._press(event, f'mouse {event.button}')

    @_listens_first
    def mouse_up(self, event: MouseUp) -> None:
        self.pointer = event.position
        self._set(f'mouse {event.button}', 0.0)

    @_listens_last
    def mouse_moved(self, event: MouseMoved) -> None:
        self.pointer = event.position
        self._move(event, 'mouse move', *event.delta)

    @_listens_last
    def wheel_turned(self, event: MouseWheel) -> None:
        self._move(event, 'mouse wheel', event.x, event.y)
        if event.y:
            key = 'wheel up' if event.y > 0 else 'wheel down'
            self._press(event, key)
            self._set(key, 0.0)

    @_listens_last
    def pad_down(self, event: GamepadDown) -> None:
        self._press(event, f'gamepad {event.button}', event.pad)

    @_listens_first
    def pad_up(self, event: GamepadUp) -> None:
        self._set(f'gamepad {event.button}', 0.0, event.pad)

    @_listens_first
    def pad_moved(self, event: GamepadAxis) -> None:
        key = f'gamepad {event.axis}'
        axis = key, event.pad
        if abs(event.value) < PRESS_POINT:
            self._captured_axes.discard(axis)
        elif abs(self._levels.get(axis, 0.0)) < PRESS_POINT and self._is_captured(key):
            self._captured_axes.add(axis)
        if axis not in self._captured_axes:
            self._set(key, event.value, event.pad, is_analogue=True)

    @_listens_first
    def pad_plugged_in(self, event: GamepadConnected) -> None:
        self._queue(self.change({}, plug=event))

    @_listens_first
    def pad_unplugged(self, event: GamepadDisconnected) -> None:
        held = [(key, pad) for key, pad in self._levels if is_on_pad(key) and pad == event.pad]
        self._queue(self.change(dict.fromkeys(held, 0.0), plug=event))

    @_listens_last
    def touch_down(self, event: TouchDown) -> None:
        self.pointer = event.position
        self._press(event, 'touch', event.finger)

    @_listens_last
    def touch_moved(self, event: TouchMoved) -> None:
        if ('touch', event.finger) in self._levels:  # otherwise the finger began on the UI
            self.pointer = event.position
            self._move(event, 'touch move', *event.delta)

    @_listens_first
    def touch_up(self, event: TouchUp) -> None:
        self.pointer = event.position
        self._set('touch', 0.0, event.finger)

    @_listens_first
    def focus_lost(self, event: FocusLost) -> None:
        self.motion.clear()
        self._keys_down, self._lone_modifier = frozenset(), None
        self._queue(self.change(dict.fromkeys(self._levels, 0.0), cancels=True))

    def _press(self, event: Event, name: str, source: int = 0) -> None:
        key = find_key(name)
        if key and (key, source) not in self._levels and not event.prevented and not self._is_captured(key):
            self._set(key, 1.0, source)

    def _is_captured(self, key: str) -> bool:
        self.captures = {future: chords for future, chords in self.captures.items() if not future.done()}
        if not self.captures:
            return False
        if key in MODIFIER_KEYS and any(self.captures.values()):
            self._lone_modifier = key
        else:
            self._capture(key)
        return True

    def _capture(self, key: str) -> None:
        chord = key if key in MODIFIER_KEYS else find_key(chords_of(key, self._keys_down)[0]) or key
        waiting, self.captures, self._lone_modifier = self.captures, {}, None
        for future, takes_chord in waiting.items():
            if not future.done():
                future.set_result(chord if takes_chord else key)

    def _move(self, event: Event, key: str, x: float, y: float) -> None:
        if not event.prevented:
            for axis, distance in (f'{key} x', x), (f'{key} y', y):
                self.motion[axis] = self.motion.get(axis, 0.0) + distance

    def _set(self, name: str, level: float, source: int = 0, *, is_analogue: bool = False) -> None:
        key = find_key(name)
        if key and level != self._levels.get((key, source), 0.0):
            self._queue(self.change({(key, source): level}, is_analogue=is_analogue))

    def _queue(self, change: LevelChange) -> None:
        self._levels = {held: level for held, level in (self._levels | change.levels).items() if level}
        last = self.changes[-1] if self.changes else None
        if last and last.is_analogue and change.is_analogue and last.levels.keys().isdisjoint(change.levels):
            last.levels |= change.levels  # a stick reports its x and y separately, but they moved together
        else:
            self.changes.append(change)
