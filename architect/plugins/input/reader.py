"""`ActionReader`: the methods that poll actions, which `Input` and each `LocalPlayer` have."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ... import UsageError
from .declarations import Action, action_advice
from .polling import Activity
from .tracking import REST, Tracker

if TYPE_CHECKING:
    from .players import Players


class ActionReader:
    """Polls actions. Each method raises `UsageError` if there is no such action.

    A task sees what has happened since the last run of its own schedule: the last tick, fixed period or frame.
    """

    def __init__(self, players: Players, number: int | None) -> None:
        self._players, self._number, self._trackers = players, number, players.trackers[number]

    def value(self, action: str) -> Any:
        """Returns an action's value, whatever its triggers decide: a bool, float, vec2 or vec3.

        In a task, a key that was tapped since the last run counts as down.
        """
        if poll := self._trackers.polls.get(action):
            return poll.tracker.typed(poll.value())
        return Tracker(self._action(action)).typed(REST)

    def just_pressed(self, action: str) -> bool:
        """Returns whether an action's value has left zero since the last run."""
        return self._activity(action).presses > 0

    def just_released(self, action: str) -> bool:
        """Returns whether an action's value has come back to zero since the last run."""
        return self._activity(action).releases > 0

    def presses(self, action: str) -> int:
        """Returns how many times an action's value has left zero since the last run."""
        return self._activity(action).presses

    def labels(self, action: str) -> list[str]:
        """Returns the labels of the keys that work an action now, for a prompt such as "Press E".

        If it has keys both on a gamepad and elsewhere, it gives those of the device that was used last. If none
        works it now, as when its context is off, it gives those of all its contexts.
        """
        return self._players.labels(self._action(action).name, self._number, self._trackers.prefers_pad)

    def _activity(self, action: str) -> Activity:
        if poll := self._trackers.polls.get(action):
            return poll.activity
        self._action(action)
        return Activity()

    def _action(self, name: str) -> Action:
        actions = self._players.actions()
        if name not in actions:
            raise UsageError(f'There is no input action {name!r}.{action_advice(name, actions)}')
        return actions[name]
