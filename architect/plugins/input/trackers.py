"""`Trackers`: the state of all the actions of one local player, or of the devices that no player has."""

from collections.abc import Mapping

from .declarations import Action, Binding
from .devices import PRESS_POINT, LevelChange
from .keys import axes_of, is_on_pad
from .polling import Poll, Schedules
from .tracking import ActionEvent, Tracker

Held = Mapping[tuple[str, int], float]
"""The levels that are not zero, each by its key and by the gamepad or finger that holds it."""


class Trackers:
    def __init__(self, schedules: Schedules, player: int | None = None) -> None:
        self.polls: dict[str, Poll] = {}
        self.prefers_pad = False
        """Whether the last key that worked an action was on a gamepad."""
        self._schedules, self._player = schedules, player
        self._levels: dict[str, float] = {}
        self._pads_by_key: dict[str, int] = {}
        self._pads_by_action: dict[str, int | None] = {}

    def hold(self, held: Held, motion: Mapping[str, float]) -> None:
        # Of several pads or fingers on one key, the strongest counts.
        by_strength = sorted(held.items(), key=lambda item: abs(item[1]))
        self._levels = {key: level for (key, _), level in by_strength} | dict(motion)
        self._pads_by_key = {key: pad for (key, pad), _ in by_strength if is_on_pad(key)}

    def step(self, change: LevelChange, dt: float, *, repeats: bool) -> list[ActionEvent]:
        events = []
        for poll in self.polls.values():
            events += poll.tracker.cancel() if change.cancels else poll.tracker.step(self._levels, dt, repeats=repeats)
            poll.collect(self._levels, has_moved=True)
            if poll.tracker.pushes:
                self._note_device(poll.tracker, change)
        return self._signed(events)

    def bind(self, actions: Mapping[str, Action], live: Mapping[str, list[Binding]]) -> list[ActionEvent]:
        """Changes the actions and their keys. An action that has changed or gone is cancelled."""
        events = []
        for name, poll in list(self.polls.items()):
            if poll.tracker.action != actions.get(name):
                events += self.polls.pop(name).tracker.cancel()
        for name, action in actions.items():
            poll = self.polls.setdefault(name, Poll(Tracker(action), self._schedules))
            events += poll.tracker.bind(live.get(name, []), self._levels)
            poll.collect(self._levels)
        return self._signed(events)

    def _note_device(self, tracker: Tracker, change: LevelChange) -> None:
        keys = [axis for binding in tracker.pushes for axis in axes_of(binding.key)]
        strongest = max(keys, key=lambda key: abs(self._levels.get(key, 0.0)))
        pad = self._pads_by_action[tracker.action.name] = self._pads_by_key.get(strongest)
        if change.levels and abs(self._levels[strongest]) >= PRESS_POINT:  # a stick at rest is seldom at zero
            self.prefers_pad = pad is not None

    def _signed(self, events: list[ActionEvent]) -> list[ActionEvent]:
        for event in events:
            event.player, event.pad = self._player, self._pads_by_action.get(event.action)
        return events
