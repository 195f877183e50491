"""`Timeline`: which of the server's ticks a client is drawing."""

from __future__ import annotations

from collections.abc import Iterable

from ...base.service import Service
from ...base.time import Time
from .replica import Replica

DEFAULT_DELAY = 0.1

_CLOCK_CORRECTION = 0.05  # the fraction of the error in the estimated server clock that each state corrects
_CLOCK_RESET_SECONDS = 0.5
_STILL_SECONDS = 0.25


@Service
class Timeline:
    def __init__(self, time: Time, replica: Replica) -> None:
        self.delay = DEFAULT_DELAY
        self._time, self._replica = time, replica
        self._server_rate: float = time.rate
        self._clock_offset: float | None = None  # the server's clock minus ours, in seconds
        self._epoch: object = None
        self._offset_before = 0.0  # before the states of this tick
        self._heard_at = self._heard_tick = -1
        replica.updated.on(self._set_clock)

    @property
    def own_tick(self) -> float:
        """The time at which the manager's own entities, and those that it predicts, are drawn."""
        return self._time.all_ticks + self._time.alpha - 1

    @property
    def server_tick(self) -> float:
        """The time at which a server's entities are drawn, in that server's ticks."""
        time, offset = self._time, self._clock_offset or 0
        if self._heard_at == time.all_ticks:  # a correction is spread over the tick's frames
            offset = self._offset_before + (offset - self._offset_before) * time.alpha
        return ((time.all_ticks + time.alpha) / time.rate + offset - self._lead) * self._server_rate

    @property
    def seconds_until_drawn(self) -> float:
        """How long it is until the screen shows the tick whose messages are being read."""
        if self._heard_at != self._time.all_ticks:  # nothing had changed, so no state says which tick it is
            return self._lead
        return (self._replica.tick - self.server_tick) / self._server_rate

    @property
    def _lead(self) -> float:
        """It takes a state on each side of a time to draw it, so a low send rate needs a longer delay."""
        interval = self._replica.send_interval
        return self.delay if interval == 1 else max(self.delay, 2 * interval / self._server_rate)

    def _set_clock(self, tick: int, changed: Iterable[int]) -> None:
        epoch, self._server_rate = self._replica.timeline
        offset, known = tick / self._server_rate - self._time.uptime, self._clock_offset
        # If nothing has changed for a while, skipping ahead shows no jump.
        was_still = tick - self._heard_tick > self._replica.send_interval + _STILL_SECONDS * self._server_rate
        most_behind = 0 if was_still else _CLOCK_RESET_SECONDS
        if known is None or epoch != self._epoch or not -_CLOCK_RESET_SECONDS <= offset - known <= most_behind:
            known = self._offset_before = offset
        elif self._heard_at != self._time.all_ticks:
            self._offset_before = known
        self._epoch, self._heard_at, self._heard_tick = epoch, self._time.all_ticks, tick
        self._clock_offset = known + (offset - known) * _CLOCK_CORRECTION
