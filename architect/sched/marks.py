"""`@Sched.Tick`, `@Sched.Render` and `@Sched.Fixed`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, overload

from ..base.errors import DeclarationError, UsageError
from ..base.mark import F, Mark
from ..base.method import Method
from ..base.scope import Scope
from ..base.source import caller
from ..base.spelling import checked_options, did_you_mean
from ..base.time import checked_amount
from .scheduler import Scheduler
from .task import Phase, Slot, Target, Targets, Task, as_phase, as_targets
from .tick import RenderScheduler, TickScheduler

When = str | Callable[[Any], object] | Callable[[], object] | None
"""The name of an attribute or method of the subsystem, or a function that takes the subsystem or nothing."""


@dataclass(frozen=True)
class Scheduled(Mark):
    scheduler: Callable[[Scope], Scheduler]
    phase: Phase | Slot
    before: tuple[Target, ...] = ()
    after: tuple[Target, ...] = ()
    when: When = None
    always: bool = False

    def bind(self, method: Method, scope: Scope) -> None:
        method.require_plain()
        method.attach(self.add_task(method.call, method), 'dt')

    def add_task(self, function: Callable[[float], object], method: Method) -> Task:
        return self.scheduler(method.scope).add_task(
            function,
            self.phase,
            before=self.before,
            after=self.after,
            when=_condition(self.when, method),
            always=self.always,
        )


def on_ticks(scope: Scope) -> Scheduler:
    return scope.get(TickScheduler)


def on_frames(scope: Scope) -> Scheduler:
    return scope.get(RenderScheduler)


class Sched:
    """The decorators that schedule a method. It may take `dt`.

    Within a phase, `before` and `after` decide the order, and otherwise the order of declaration does.
    The method runs only while `when` holds. With `always` it runs while paused too, and `dt` is real time.
    """

    @overload
    @staticmethod
    def Tick(function: F, /) -> F: ...
    @overload
    @staticmethod
    def Tick(
        phase: Phase | Slot | str = ...,
        *,
        before: Targets = None,
        after: Targets = None,
        when: When = None,
        always: bool = False,
    ) -> Mark: ...
    @staticmethod
    @checked_options
    def Tick(
        phase: Any = Phase.Update,
        *,
        before: Targets = None,
        after: Targets = None,
        when: When = None,
        always: bool = False,
    ) -> Any:
        """Runs the method once a tick."""
        if inspect.isfunction(phase):
            return Sched.Tick()(phase)
        return Scheduled(on_ticks, as_phase(phase), as_targets(before), as_targets(after), when, always)

    @overload
    @staticmethod
    def Render(function: F, /) -> F: ...
    @overload
    @staticmethod
    def Render(
        phase: Phase | str = ..., *, before: Targets = None, after: Targets = None, when: When = None
    ) -> Mark: ...
    @staticmethod
    @checked_options
    def Render(phase: Any = Phase.Update, *, before: Targets = None, after: Targets = None, when: When = None) -> Any:
        """Runs the method once a frame, paused or not."""
        if inspect.isfunction(phase):
            return Sched.Render()(phase)
        return Scheduled(on_frames, as_phase(phase), as_targets(before), as_targets(after), when)

    @staticmethod
    @checked_options
    def Fixed(
        seconds: float,
        phase: Phase | str = Phase.Update,
        *,
        before: Targets = None,
        after: Targets = None,
        when: When = None,
    ) -> Mark:
        """Runs the method once for each `seconds` of game time, which is its `dt`."""
        try:
            checked_amount(seconds, f'The period of @Sched.Fixed ({caller()})', positive=True)
        except UsageError as error:
            raise DeclarationError(str(error)) from None

        def on_period(scope: Scope) -> Scheduler:
            return scope.get(TickScheduler).fixed(seconds)

        return Scheduled(on_period, as_phase(phase), as_targets(before), as_targets(after), when)


def _condition(when: Any, method: Method) -> Callable[[], object] | None:
    owner = method.scope.owner
    if when is None:
        return None
    if callable(when):
        return (lambda: when(owner)) if inspect.signature(when).parameters else when
    if not isinstance(when, str) or when not in dir(owner):
        raise DeclarationError(
            f'{method} has when={when!r}, which is no function, nor an attribute of {type(owner).__name__}.'
            + (did_you_mean(when, dir(owner)) or '\n  Set the attribute in the class or in __init__.')
        )

    def holds() -> object:
        value = getattr(owner, when)
        return value() if callable(value) else value

    return holds
