"""Work that runs outside the tick."""

from __future__ import annotations

import concurrent.futures
from collections.abc import Callable
from typing import Any, TypeVar

from ..base.runner import Runner
from ..base.scope import Handle
from ..base.service import Service
from ..base.source import label
from .future import Future
from .task import Slot
from .tick import TickScheduler

T = TypeVar('T')

Outcome = tuple[Any, Exception | None]
"""A job's result, or else its error."""


class Job:
    """A function that was given to `offload`."""

    def __init__(self, function: Callable[[], Any], executor: concurrent.futures.Executor | None) -> None:
        self.function = function
        self._work = executor.submit(function) if executor else None

    def poll(self) -> Outcome | None:
        """Returns the outcome, or None if the executor hasn't finished. Without an executor, it runs the job now."""
        if self._work and not self._work.done():
            return None
        try:
            return self._work.result() if self._work else self.function(), None
        except Exception as error:
            return None, error

    def cancel(self) -> None:
        if self._work:
            self._work.cancel()


@Service
class Offloads:
    """Passes jobs to the host's executor, and brings their results back to the tick.

    If there is no executor, a job runs at the start of the next tick, so tests and full-speed runs stay deterministic.
    """

    def __init__(self, runner: Runner, ticks: TickScheduler) -> None:
        self.executor: concurrent.futures.Executor | None = None
        self.poll: Callable[[Job], Outcome | None] = Job.poll
        """A recording replaces this, to note each outcome or to supply it."""
        self._runner = runner
        self._ticks = ticks
        self._jobs: dict[Future[Any], Job] = {}
        self._collecting: Handle | None = None

    def submit(self, job: Callable[[], T]) -> Future[T]:
        def stop() -> None:
            ownership.cancel()
            self._jobs.pop(future).cancel()

        future: Future[T] = Future(f'offload({label(job)})', stop=stop)
        self._jobs[future] = Job(job, self.executor)
        ownership = Handle(future.cancel)
        self._runner.adopt(ownership)
        if self._collecting is None:
            self._collecting = self._ticks.add_task(self._collect, Slot.Receive, always=True)
        return future

    def _collect(self, dt: float) -> None:
        for future, job in list(self._jobs.items()):
            if not future.done() and (outcome := self.poll(job)):
                result, error = outcome
                future.set_result(result) if error is None else future.set_exception(error)
