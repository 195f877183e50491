"""The schedulers that a manager has: one for ticks, one for each fixed period, one for frames."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Container, Iterable
from itertools import repeat

from ..base.internal import internal
from ..base.runner import Runner
from ..base.scope import Callback
from ..base.time import EPSILON, Time, checked_amount
from .scheduler import Scheduler
from .task import Slot, Task
from .timers import Timers


class FixedScheduler(Scheduler):
    """Runs its tasks once for each `period` of game time. That may be several times in a tick, or not at all."""

    def __init__(self, runner: Runner, time: Time, period: float) -> None:
        super().__init__(runner, time)
        self.period = period

    def due_between(self, start: float, end: float) -> Iterable[list[Task]]:
        """Yields its current tasks once for each period that ends while game time goes from `start` to `end`."""
        # Counted from the clock alone, so nothing drifts, and a loaded game keeps its rhythm.
        runs = math.floor((end + EPSILON) / self.period) - math.floor((start + EPSILON) / self.period)
        return repeat(self.tasks(), runs) if runs and self._tasks else ()


class TickScheduler(Scheduler):
    """The scheduler that runs tasks on every tick, and the timers. It is `manager.tick_sched`."""

    def __init__(self, runner: Runner, time: Time, flush: Callable[[], None]) -> None:
        super().__init__(runner, time)
        self._game_timers = Timers(runner, lambda: (time.elapsed, time.tick))
        self._real_timers = Timers(runner, lambda: (time.uptime, time.all_ticks))
        self._fixed_schedulers: dict[float, FixedScheduler] = {}
        self._event_queues: dict[Callback, deque[object]] = {}
        self._flush = flush

    def execute_sequence(self) -> tuple[float, int]:
        """Runs one tick, and returns `(dt, skipped)`. Inside a tick, it only adds one to `skipped`."""
        return self._run_once(self._tick, self._time.dt)

    def _tick(self) -> None:
        time, step = self._time, self._time.step
        receive, hooks, *updates, send = self._plan().values()  # first: an impossible order must not move the clock
        fixed = self._fixed_schedulers
        start = time.elapsed if fixed else 0.0
        dt = None if time.paused else time.dt  # a new pause or scale takes effect on the next tick
        time.begin_tick()
        steps = [(period, each.due_between(start, time.elapsed)) for period, each in fixed.items()] if fixed else []
        if receive or hooks:
            self._run(receive + hooks, dt, step)
        self._real_timers.run_due()
        if dt is not None:
            self._game_timers.run_due()
        for period, runs in steps:
            for tasks in runs:
                self._run(tasks, period, period)
        for tasks in updates:  # the three phases, and Slot.Settle
            if tasks:
                self._run(tasks, dt, step)
        self._flush()
        if send:
            self._run(send, dt, step)

    @internal
    def run_named(self, labels: Container[str]) -> None:
        """Runs these tasks once more, in their usual order. The clock doesn't move."""
        time = self._time
        self._run([task for task in self.tasks() if task.label in labels], None if time.paused else time.dt, time.step)

    @property
    def fixed_schedulers(self) -> dict[float, FixedScheduler]:
        """The schedulers that `fixed` has made, by period."""
        return self._fixed_schedulers

    @property
    @internal
    def game_timers(self) -> Timers:
        """The timers that follow game time, which are all but those with `always=True`."""
        return self._game_timers

    @property
    @internal
    def event_queues(self) -> dict[Callback, deque[object]]:
        """The events that wait for each `@Sched.Event` method."""
        return self._event_queues

    @internal
    def all_tasks(self) -> list[Task]:
        """Its own tasks and those of the fixed periods, in the order that a tick runs them."""
        own = self.tasks()
        early = sum(task.phase in (Slot.Receive, Slot.Hooks) for task in own)
        fixed = [task for scheduler in self._fixed_schedulers.values() for task in scheduler.tasks()]
        return own[:early] + fixed + own[early:]

    def fixed(self, seconds: float) -> FixedScheduler:
        """Returns the scheduler that runs once for every `seconds` of game time.

        Raises UsageError unless `seconds` is a finite number above 0.
        """
        period = checked_amount(seconds, 'A fixed period', positive=True)
        if period not in self._fixed_schedulers:
            self._fixed_schedulers[period] = FixedScheduler(self._runner, self._time, period)
        return self._fixed_schedulers[period]

    def run_timeout(
        self,
        function: Callable[[], object],
        seconds: float | None = None,
        *,
        ticks: int | None = None,
        always: bool = False,
    ) -> Callback:
        """Calls `function()` once, after `seconds` or `ticks` of game time. Returns a handle with `cancel()`.

        With `always`, the pause and the time scale are ignored. Raises UsageError unless exactly one valid delay is
        given, and if the function needs arguments.
        """
        return (self._real_timers if always else self._game_timers).add(function, seconds, ticks, repeats=False)

    def run_interval(
        self,
        function: Callable[[], object],
        seconds: float | None = None,
        *,
        ticks: int | None = None,
        always: bool = False,
    ) -> Callback:
        """Calls `function()` every `seconds` or `ticks` of game time. Returns a handle with `cancel()`.

        It doesn't drift, and fires several times in a tick if the interval is shorter than one. It takes `always` and
        raises UsageError as `run_timeout` does, and the interval must be above 0.
        """
        return (self._real_timers if always else self._game_timers).add(function, seconds, ticks, repeats=True)


class RenderScheduler(Scheduler):
    """The scheduler that runs tasks on every frame. It is `manager.render_sched`.

    Frames go on while the game is paused, and their `dt` is real time.
    """

    def execute_sequence(self, dt: float = 0.0) -> tuple[float, int]:
        """Runs one frame, and returns `(dt, skipped)`. Inside a frame, it only adds one to `skipped`."""
        dt = checked_amount(dt, 'dt')
        return self._run_once(lambda: self._frame(dt), dt)

    def _frame(self, dt: float) -> None:
        self._time.frame += 1
        for tasks in self._plan().values():
            self._run(tasks, dt, dt)
