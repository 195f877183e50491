"""`@Predicted`, and `Stepping`, which says whom its passes visit. `remote/prediction` decides that."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, TypeVar, overload

from ..base.errors import DeclarationError
from ..base.mark import F, Mark
from ..base.method import Call, Method, Stage
from ..base.runner import Runner
from ..base.scope import Scope
from ..base.service import Service
from ..event.listener import EventListener
from ..sched.scheduled import Rescheduling, Scheduled, on_ticks
from ..sched.task import Phase

R = TypeVar('R', bound=tuple[Any, ...])


@Service
class Stepping:
    """A *step* is one run of the predicted passes. An entity that a player drives takes one step for each input."""

    def __init__(self, runner: Runner) -> None:
        self.is_client = runner.manager.side == 'client'
        self.only: Collection[int] | None = () if self.is_client else None
        """If set, no other entity takes the step, or may be changed by it."""
        self.held: Collection[int] = ()
        """The entities that miss this step, because their input is late."""
        self.labels: list[str] = []
        """The names of the predicted methods."""
        self.around_pass: Callable[[], AbstractContextManager[None]] = nullcontext
        """Entered around each pass on a client."""

    @property
    def is_partial(self) -> bool:
        return self.only is not None or bool(self.held)

    def steps(self, entity: int) -> bool:
        return entity not in self.held if self.only is None else entity in self.only

    def among(self, rows: Iterable[R]) -> Iterable[R]:
        """The rows of those that take this step."""
        return (row for row in rows if row and self.steps(row[0])) if self.is_partial else rows

    @contextmanager
    def limited_to(self, entities: Collection[int]) -> Iterator[None]:
        outer, self.only = self.only, entities
        try:
            yield
        finally:
            self.only = outer


class PredictedMark(Mark):
    stage = Stage.ADVICE

    def bind(self, method: Method, scope: Scope) -> None:
        schedules = [mark for mark in method.marks if isinstance(mark, Scheduled | Rescheduling)]
        listens = any(isinstance(mark, EventListener) for mark in method.marks)
        if not (schedules or listens) or not all(map(_is_every_tick, schedules)):
            raise DeclarationError(
                f"{method} is @Predicted, so it must run once for each of a player's inputs.\n"
                '  Give it @Sched.Tick in one of the three phases, or @EventListener, and no other schedule.'
            )
        stepping = scope.get(Stepping)
        stepping.labels.append(method.label)
        scope.defer(lambda: stepping.labels.remove(method.label))
        if stepping.is_client:
            method.wrap(partial(_on_client, stepping, listens), self.stage)


@overload
def Predicted(function: F, /) -> F: ...
@overload
def Predicted() -> Mark: ...
def Predicted(function: Any = None, /) -> Any:
    """Marks a `@Sched.Tick` method that a client runs ahead of the server, for the entities that its player drives.

    On the server it runs for all. On a client it runs at once, and again after a correction. Its `@Query` visits only
    the right entities, and a method without one must ask `Prediction.steps`. On an `@EventListener`, it means that the
    listener also gets the events of a pass that runs again.

    The boot raises `DeclarationError` for any other schedule, and `QueryError` for a query that is a batch, is
    compiled, or asks what has changed.
    """
    return PredictedMark() if function is None else PredictedMark()(function)


def _is_every_tick(mark: Mark) -> bool:
    return isinstance(mark, Scheduled) and mark.scheduler is on_ticks and isinstance(mark.phase, Phase)


def _on_client(stepping: Stepping, listens: bool, call: Call) -> Call:
    def run(*args: Any, **kwargs: Any) -> None:
        if stepping.only or listens:
            with stepping.around_pass():
                call(*args, **kwargs)

    return run
