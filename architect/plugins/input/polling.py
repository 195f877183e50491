"""What a task sees when it polls an action.

Ticks, frames and each fixed period run at their own rates. So each of these schedules collects what has happened to an
action, and shows it to its tasks during its next run.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from ... import Slot, SubsystemManager
from .declarations import Binding
from .devices import PRESS_POINT
from .keys import MOTIONS, axes_of
from .modifiers import Value
from .tracking import REST, Levels, Tracker

Schedule = Literal['tick', 'frame'] | float
"""A number is a fixed period."""


@dataclass(slots=True)
class Activity:
    """What happened to one action between two runs of a schedule."""

    presses: int = 0
    releases: int = 0
    taps: dict[Binding, Value] = field(default_factory=dict)
    """The strongest value of each key that went down."""
    motion: dict[Binding, Value] = field(default_factory=dict)


class Schedules:
    """Knows which schedule is running, and holds the activity for each."""

    def __init__(self, manager: SubsystemManager) -> None:
        self.is_updating = False
        """Set while the listeners of actions are called. They see each change as it is applied."""
        self._manager = manager
        self._in_tick: Schedule = 'tick'
        self._collected: dict[Schedule, defaultdict[Poll, Activity]] = {
            'tick': defaultdict(Activity),
            'frame': defaultdict(Activity),
        }
        self._shown: dict[Schedule, dict[Poll, Activity]] = {}

    @property
    def in_task(self) -> bool:
        return (self._manager.tick_sched.running or self._manager.render_sched.running) and not self.is_updating

    def follow_fixed_periods(self) -> None:
        for period, scheduler in self._manager.tick_sched.fixed_schedulers.items():
            if period not in self._collected:
                self._collected[period] = defaultdict(Activity)
                scheduler.add_task(partial(self.begin, period), Slot.Receive)
                scheduler.add_task(self._end_period, Slot.Send)

    def begin(self, schedule: Schedule, dt: float = 0.0) -> None:
        self._shown[schedule], self._collected[schedule] = self._collected[schedule], defaultdict(Activity)
        if schedule != 'frame':
            self._in_tick = schedule

    def collecting(self, poll: 'Poll') -> Iterable[Activity]:
        """Fixed periods stop in a pause. What is pressed in a pause menu must not wait for them."""
        paused = self._manager.time.paused
        return [each[poll] for schedule, each in self._collected.items() if isinstance(schedule, str) or not paused]

    def shown(self, poll: 'Poll') -> Activity:
        schedule = 'frame' if self._manager.render_sched.running else self._in_tick
        return self._shown.get(schedule, {}).get(poll) or Activity()

    def _end_period(self, dt: float) -> None:
        self._in_tick = 'tick'


class Poll:
    """Follows one tracker for the tasks that poll it."""

    def __init__(self, tracker: Tracker, schedules: Schedules) -> None:
        self.tracker, self._schedules = tracker, schedules
        self._was_active = False
        self._down: set[Binding] = set()

    @property
    def activity(self) -> Activity:
        return self._schedules.shown(self)

    def value(self) -> Value:
        """Returns the value, in which a task sees a key that was tapped since its last run as still down."""
        if not self._schedules.in_task:
            return self.tracker.value
        activity = self.activity
        if self.tracker.action.kind == 'button' and activity.presses:
            return 1.0, 0.0, 0.0
        pushes = {binding: push for binding, push in self.tracker.pushes.items() if binding.key not in MOTIONS}
        taps = {binding: push for binding, push in activity.taps.items() if binding not in self._down}
        return self.tracker.combined([*(pushes | taps | activity.motion).values()])

    def collect(self, levels: Levels, *, has_moved: bool = False) -> None:
        """Call it after each change to the tracker. `has_moved` says that the motion in `levels` is new."""
        pushes, is_active = self.tracker.pushes, self.tracker.value != REST
        if not pushes and not self._down and not self._was_active:
            return
        moved = [each for each in pushes if each.key in MOTIONS] if has_moved else []
        down = {each for each in pushes if each.key not in MOTIONS and _is_down(each.key, levels)}
        for activity in self._schedules.collecting(self):
            activity.presses += is_active and not self._was_active
            activity.releases += self._was_active and not is_active
            for binding in down:
                if binding not in self._down or binding in activity.taps:
                    activity.taps[binding] = max(activity.taps.get(binding, REST), pushes[binding], key=_length)
            for binding in moved:
                (x, y, z), (dx, dy, dz) = activity.motion.get(binding, REST), pushes[binding]
                activity.motion[binding] = x + dx, y + dy, z + dz
        self._was_active, self._down = is_active, down


def _is_down(key: str, levels: Levels) -> bool:
    return _length(levels.get(axis, 0.0) for axis in axes_of(key)) >= PRESS_POINT


def _length(axes: Iterable[float]) -> float:
    return math.hypot(*axes)
