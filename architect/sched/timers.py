"""Timeouts and intervals on one clock."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Container, Sequence
from functools import partial
from itertools import count
from types import FunctionType, MethodType

from ..base.errors import UsageError
from ..base.method import require_callback
from ..base.runner import Runner
from ..base.scope import Callback, ErrorCollector, Scope
from ..base.source import describe
from ..base.time import EPSILON, checked_amount

Clock = Callable[[], tuple[float, int]]
"""Returns the seconds and the ticks that have passed."""


class Timer(Callback):
    __slots__ = ('delay', 'fired', 'in_ticks', 'on_discard', 'repeats', 'serial', 'start')
    delay: float
    fired: int
    in_ticks: bool
    on_discard: Callable[[], object] | None
    """If the timer settles a future, this cancels that future."""
    repeats: bool
    serial: int
    start: float

    @property
    def due(self) -> float:
        # Counted from the start, so that an interval doesn't drift; rounded, so that equal times tie.
        return round(self.start + (self.fired + 1) * self.delay, 9)

    def revive(self, call: Callable[[], object], undo: Callable[[], object], owners: Sequence[Scope]) -> None:
        """Makes a timer that has ended active again, so that a reference which the game has kept still works."""
        super().__init__(call, undo, self.label)
        for owner in owners[:1]:
            owner.own(self)
        for owner in owners[1:]:
            owner.share(self)


class Timers:
    """The timers of one clock.

    Due timers run in order of their time, and then oldest first. A timer that another one sets waits for the next tick.
    """

    def __init__(self, runner: Runner, clock: Clock) -> None:
        self._runner = runner
        self._clock = clock
        self._serial = count()
        self._live: dict[Timer, None] = {}
        self._by_seconds: list[tuple[float, int, Timer]] = []
        self._by_ticks: list[tuple[float, int, Timer]] = []

    def __len__(self) -> int:
        return len(self._live)

    def add(self, function: Callable[[], object], seconds: float | None, ticks: int | None, *, repeats: bool) -> Timer:
        require_callback(function, "A timer's first argument")
        if _needs_arguments(function):
            raise UsageError(
                f'A timer calls {describe(function)} with no arguments.\n  For dt, use add_task or @Sched.'
            )
        if (seconds is None) == (ticks is None):
            raise UsageError('A timer takes either seconds= or ticks=.')
        if seconds is not None:
            delay = checked_amount(seconds, 'seconds', positive=repeats)
        elif not (delay := checked_amount(ticks, 'ticks', positive=repeats)).is_integer():  # type: ignore[arg-type]
            raise UsageError(f'ticks must be a whole number, not {ticks!r}.')
        timer = Timer(function, lambda: self._forget(timer))
        timer.delay, timer.repeats, timer.fired, timer.serial = delay, repeats, 0, next(self._serial)
        timer.in_ticks, timer.on_discard = seconds is None, None
        timer.start = self._clock()[timer.in_ticks]
        self._live[timer] = None
        self._push(timer)
        return self._runner.adopt(timer, function)

    def owners(self) -> list[tuple[str, tuple[Scope, ...]]]:
        """The label of each active timer, with the scopes that own it."""
        return [(timer.label, timer.owners) for timer in self._live]

    def cancel_all(self, of: Container[Scope] | None = None) -> None:
        for timer in list(self._live):
            if of is None or timer.scope in of:
                timer.cancel()

    def capture(self) -> Callable[[], None]:
        """Returns a function that puts the timers back as they are now."""
        saved = {timer: (timer.call, timer.fired, timer.owners) for timer in self._live}

        def restore() -> None:
            errors = ErrorCollector()
            for timer in list(self._live):
                if timer not in saved and timer.on_discard:
                    with errors:
                        timer.on_discard()
            for timer in list(self._live):  # again, because the callbacks of those futures may have set timers
                if timer not in saved:
                    timer.cancel()
            for timer, (call, fired, owners) in saved.items():
                timer.fired = fired
                if not timer.active and not timer.on_discard:  # a future can settle only once
                    self._live[timer] = None
                    timer.revive(call, partial(self._forget, timer), owners)  # a closed scope cancels it again
            self._by_seconds.clear()
            self._by_ticks.clear()
            for timer in self._live:
                self._push(timer)
            errors.raise_first()

        return restore

    def run_due(self) -> None:
        if not self._live:
            return
        now, tick = self._clock()
        waiting = self._by_seconds
        while self._by_ticks and self._by_ticks[0][0] <= tick:
            _, serial, timer = heapq.heappop(self._by_ticks)
            heapq.heappush(waiting, (round(now, 9), serial, timer))
        newest = next(self._serial)
        too_new = []
        try:
            while waiting and waiting[0][0] <= now + EPSILON:
                timer = heapq.heappop(waiting)[2]
                if timer.serial > newest:
                    too_new.append(timer)
                elif timer.active:
                    self._fire(timer)
        finally:
            for timer in too_new:
                self._push(timer)

    def _fire(self, timer: Timer) -> None:
        try:
            self._runner.run(timer)
        finally:
            timer.fired += 1
            if not timer.repeats:
                timer.cancel()
            elif timer.active:
                self._push(timer)

    def _push(self, timer: Timer) -> None:
        heapq.heappush(self._by_ticks if timer.in_ticks else self._by_seconds, (timer.due, timer.serial, timer))

    def _forget(self, timer: Timer) -> None:
        del self._live[timer]
        for heap in (self._by_seconds, self._by_ticks):
            if len(heap) > 2 * len(self._live) + 16:  # cancelled timers mustn't pile up until they are due
                heap[:] = [entry for entry in heap if entry[2].active]
                heapq.heapify(heap)


def _needs_arguments(function: object) -> bool:
    """It reads the code object, because `inspect.signature` would cost more than all the rest of a timer."""
    plain, given = (function.__func__, 1) if isinstance(function, MethodType) else (function, 0)
    return isinstance(plain, FunctionType) and plain.__code__.co_argcount > given + len(plain.__defaults__ or ())
