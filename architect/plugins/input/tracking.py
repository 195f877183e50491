"""`Tracker`: turns the levels of one action's keys into its events."""

import math
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from ... import Event
from ...math import vec2, vec3
from .declarations import KINDS, Action, Binding
from .devices import PRESS_POINT
from .keys import axes_of
from .modifiers import Modifier, Value
from .triggers import Down, Press, Trigger, Verdict

Levels = Mapping[str, float]

REST: Value = (0.0, 0.0, 0.0)


class InputState(StrEnum):
    """The stage that an action has reached. Each Started is followed by exactly one Completed or Canceled."""

    Started = 'Started'
    Ongoing = 'Ongoing'
    Triggered = 'Triggered'
    Completed = 'Completed'
    Canceled = 'Canceled'


class ActionEvent(Event):
    """The event that reports an action's state and value."""

    action: str
    state: InputState
    value: Any
    """A bool, float, vec2 or vec3. It is False or zero in Completed and Canceled."""
    elapsed: float = 0.0
    """Real seconds since Started."""
    dt: float = 0.0
    """The real seconds that this event stands for."""
    pointer: tuple[float, float] = (0.0, 0.0)
    """The pixel that the mouse or finger was on."""
    player: int | None = None
    """The number of the local player, or None if the key is no player's."""
    pad: int | None = None
    """The number of the gamepad, or None if the key is not on one."""


class Tracker:
    def __init__(self, action: Action) -> None:
        self.action = action
        self.value = REST
        self.pushes: dict[Binding, Value] = {}
        """The value of each key that is not at rest."""
        self._keys: dict[Trigger, list[Binding]] = {}  # keys with the same trigger act as one
        self._presses: dict[Trigger, Press] = {}
        self._held_values: dict[Trigger, Value] = {}  # so that a tap can say which way it was
        self._bindings: list[Binding] = []
        self._muted: set[Binding] = set()
        self._state: InputState | None = None  # Ongoing or Triggered while under way
        self._has_triggered = False
        self._elapsed = 0.0

    def bind(self, bindings: list[Binding], levels: Levels) -> list[ActionEvent]:
        """Changes its keys. A removed key doesn't count as released, and a new key that is down isn't a press."""
        keys: dict[Trigger, list[Binding]] = {}
        for binding in bindings:
            triggers = [*binding.triggers] or [*self.action.triggers] or [Down()]
            for trigger in triggers:
                keys.setdefault(trigger, []).append(binding)
            # Movement resumes by itself. But a key that switches contexts must not act again in the new one.
            if binding not in self._bindings and (self.action.kind == 'button' or triggers != [Down()]):
                self._muted.add(binding)
        self._muted.intersection_update(bindings)
        self._unmute(levels)
        for trigger, before in self._keys.items():
            kept = [binding for binding in before if binding in bindings]
            was_down = trigger in self._presses and self._presses[trigger].is_down  # its gamepad may be another's now
            if (was_down or len(kept) < len(before)) and self._read(kept, levels) == REST:
                self._presses.pop(trigger, None)
        self._bindings, self._keys = bindings, keys
        self._measure(levels)
        continues = any(press.last in (Verdict.Waiting, Verdict.Firing) for press in self._presses.values())
        return [] if continues else self._end(InputState.Canceled)

    def cancel(self) -> list[ActionEvent]:
        self._presses.clear()
        self._measure({})
        return self._end(InputState.Canceled)

    def step(self, levels: Levels, dt: float, *, repeats: bool) -> list[ActionEvent]:
        """Lets `dt` pass with the keys at these levels. Without `repeats`, it reports only what is new."""
        self._unmute(levels)
        self._measure(levels)
        verdicts = {self._judge(trigger, levels, dt): self._held_values.get(trigger, REST) for trigger in self._keys}
        verdicts.pop(Verdict.Idle, None)
        events = []
        if verdicts:
            value = verdicts.get(Verdict.Fired) or verdicts.get(Verdict.Firing) or verdicts[Verdict.Waiting]
            state = InputState.Ongoing if verdicts.keys() == {Verdict.Waiting} else InputState.Triggered
            if self._state is None:
                self._elapsed, self._has_triggered, self._state = 0.0, False, InputState.Ongoing
                events.append(self._event(InputState.Started, value))
            self._elapsed += dt
            if repeats or state is not self._state or Verdict.Fired in verdicts:
                events.append(self._event(state, value, dt))
            self._state = state
            self._has_triggered |= state is InputState.Triggered
        if not verdicts.keys() - {Verdict.Fired}:
            events += self._end(InputState.Completed if self._has_triggered else InputState.Canceled)
        return events

    def typed(self, value: Value) -> Any:
        """Converts a value to the type for the action's kind."""
        match self.action.kind:
            case 'button':
                return value != REST
            case '1d':
                return value[0]
            case '2d':
                return vec2(*value[:2])
        return vec3(*value)

    def combined(self, values: list[Value]) -> Value:
        """Returns the action's value when its keys have these values."""
        if not any(map(any, values)):
            return REST
        if self.action.kind == 'button':  # a stick that leans the other way must not undo a press
            values = [max(values)]
        # On each axis the strongest push either way counts: two keys for 'left' are one, and 'left' undoes 'right'.
        axes = [max(0.0, *pushes) + min(0.0, *pushes) for pushes in zip(*values, strict=True)]
        count = KINDS[self.action.kind]
        x, y, z = _padded(_modified(_padded(axes[:count]), self.action.modifiers)[:count])
        return (float(x >= PRESS_POINT), 0.0, 0.0) if self.action.kind == 'button' else (x, y, z)

    def _judge(self, trigger: Trigger, levels: Levels, dt: float) -> Verdict:
        keys = self._keys[trigger]
        value = self.value if len(keys) == len(self._bindings) else self._read(keys, levels)
        press = self._presses.setdefault(trigger, Press())
        press.was_down, press.is_down = press.is_down, value != REST
        if press.is_down:
            self._held_values[trigger] = value
        press.seconds = dt if press.began else press.seconds + dt
        press.last = trigger.judge(press)
        return press.last

    def _measure(self, levels: Levels) -> None:
        self.pushes = self._pushes(self._bindings, levels)
        self.value = self.combined([*self.pushes.values()])

    def _read(self, bindings: list[Binding], levels: Levels) -> Value:
        return self.combined([*self._pushes(bindings, levels).values()])

    def _pushes(self, bindings: list[Binding], levels: Levels) -> dict[Binding, Value]:
        return {each: push for each in bindings if any(push := _value_of(each, levels)) and each not in self._muted}

    def _unmute(self, levels: Levels) -> None:
        self._muted = {each for each in self._muted if math.hypot(*_value_of(each, levels)) >= PRESS_POINT}

    def _end(self, state: InputState) -> list[ActionEvent]:
        was_under_way, self._state = self._state is not None, None
        return [self._event(state, REST)] if was_under_way else []

    def _event(self, state: InputState, value: Value, dt: float = 0.0) -> ActionEvent:
        return ActionEvent(self.action.name, state, self.typed(value), self._elapsed, dt)


def _value_of(binding: Binding, levels: Levels) -> Value:
    axes = [levels.get(axis, 0.0) for axis in axes_of(binding.key)]
    return _modified(_padded(axes), binding.modifiers) if any(axes) else REST


def _modified(value: Value, modifiers: Iterable[Modifier]) -> Value:
    for modifier in modifiers:
        value = modifier.apply(*value)
    return value


def _padded(axes: Iterable[float]) -> Value:
    x, y, z, *_ = *axes, 0.0, 0.0
    return x, y, z
