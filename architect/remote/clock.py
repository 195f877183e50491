"""`NetworkClock`: the clock for network timeouts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..base.time import Time

if TYPE_CHECKING:
    from .tap import NetworkTap


class NetworkClock:
    """Counts the seconds that were ticked, so that a test on an in-memory link is repeatable.

    A socket answers in real time, however fast the manager ticks. So after a host has opened a socket, this clock never
    runs faster than real time.
    """

    def __init__(self, time: Time, max_catch_up: int) -> None:
        self.tap: NetworkTap | None = None
        self._time, self._max_catch_up = time, max_catch_up
        self._real: Callable[[], float] | None = None
        self._ticked_until = 0.0  # in real time
        self._held_back = 0.0

    @property
    def now(self) -> float:
        return self._time.uptime - self._held_back

    def limit_to(self, real: Callable[[], float]) -> None:
        if self._real is None:
            self._real, self._ticked_until = real, real()

    def tick(self) -> None:
        before = self._held_back
        if self._real:
            real, step = self._real(), self._time.step
            # A real-time loop may run several late ticks at once. They count in full.
            due = max(self._ticked_until + step, real - self._max_catch_up * step)
            self._ticked_until = min(due, real)
            self._held_back += due - self._ticked_until
        if self.tap:
            self._held_back = self.tap.sample('clock', self._held_back, before)
