"""`Scheduler`: tasks in phases."""

from __future__ import annotations

from collections.abc import Callable

from ..base.errors import UsageError
from ..base.internal import internal
from ..base.method import require_callback
from ..base.runner import Runner, running
from ..base.source import where
from ..base.spelling import checked_options
from ..base.time import Time
from .task import PLACES, Phase, Slot, Targets, Task, arrange, as_phase, as_targets


class Scheduler:
    """Runs tasks phase by phase.

    A task that is removed during a run is not called. One that is added during a run waits for the next run.
    """

    def __init__(self, runner: Runner, time: Time) -> None:
        self.skipped = 0
        """How many runs were started from inside a run, and so skipped."""
        self.running = False
        self._runner = runner
        self._time = time
        self._tasks: dict[Task, None] = {}
        self._arranged: dict[Phase | Slot, list[Task]] | None = None

    @checked_options
    def add_task(
        self,
        function: Callable[[float], object],
        phase: Phase | Slot | str = Phase.Update,
        *,
        before: Targets = None,
        after: Targets = None,
        when: Callable[[], object] | None = None,
        always: bool = False,
    ) -> Task:
        """Adds a task that calls `function(dt)` on each run. Returns a handle with `cancel()`.

        With `when`, it runs only while `when()` is true. With `always`, it also runs while the game is paused. Raises
        ScheduleError for a bad `phase`, `before` or `after`, and UsageError if `when` is not a function.
        """
        require_callback(function, 'A task')
        if when is not None and not callable(when):
            raise UsageError(f'when= takes a function, not {when!r}.')

        def undo() -> None:
            del self._tasks[task]
            self._arranged = task.when = None

        task = Task(function, undo)
        task.phase, task.before, task.after = as_phase(phase), as_targets(before), as_targets(after)
        task.when, task.always, task.origin = when, always, where(function)
        self._tasks[task] = None
        self._arranged = None
        return self._runner.adopt(task, function)

    @internal
    def move_to_front(self, task: Task) -> Task:
        """Orders a task as if it had been added before all the others, and returns it."""
        self._tasks, self._arranged = {task: None} | self._tasks, None
        return task

    def tasks(self) -> list[Task]:
        """Returns all the tasks in running order. Raises ScheduleError if no order is possible."""
        plan = self._plan()
        return [task for place in PLACES for task in plan[place]]

    def _plan(self) -> dict[Phase | Slot, list[Task]]:
        if self._arranged is None:
            self._arranged = arrange(list(self._tasks))
        return self._arranged

    def _run(self, tasks: list[Task], dt: float | None, real_dt: float) -> None:
        """Runs one phase. `dt` is None while the game is paused."""
        runner = self._runner
        outer = runner.scope
        # This is `Runner.run` written out: a call to it would double the cost of a task that has little to do.
        for task in tasks if dt is not None else [task for task in tasks if task.always]:
            scope = task.scope
            try:
                if scope is not None and not getattr(scope.owner, 'can_tick', True):
                    continue
                if task.when is not None and not task.when():
                    continue
            except Exception as error:
                if not runner.survives(error, f'the when= of {task.label}'):
                    raise
                continue
            runner.scope, call = scope, task.call
            try:
                if runner.probe is None:
                    call(real_dt if task.always else dt)
                elif task.active:
                    runner.probe(task.label, call, real_dt if task.always else dt)
            except Exception as error:
                if not runner.survives(error, task.label):
                    raise
            finally:
                runner.scope = outer

    def _run_once(self, sequence: Callable[[], None], dt: float) -> tuple[float, int]:
        if self.running:
            self.skipped += 1
            return 0.0, self.skipped
        self.running, token = True, running.set(self._runner)
        try:
            sequence()
        finally:
            self.running = False
            running.reset(token)
        return dt, self.skipped
