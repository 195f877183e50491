"""`Pacer`: ticks all the rooms of a worker on one thread."""

from __future__ import annotations

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Mapping

from .room import Room

log = logging.getLogger('architect')

_LONGEST_SLEEP = 5.0  # so that /health notices a stalled loop even with no rooms
_SECONDS_BETWEEN_YIELDS = 0.005
_PACED_POLL_SECONDS = 0.02
_SECONDS_BETWEEN_WARNINGS = 10


class Pacer:
    """Gives one tick, in each round, to each room that is due.

    Ticks are due at multiples of their step, so rooms with the same rate share one wake-up and find warm CPU caches.
    If a room's tick takes longer than its step, the room then waits for the same time, so that the others can catch up.
    """

    def __init__(
        self, rooms: Mapping[str, Room], after_tick: Callable[[Room, float], None], on_failure: Callable[[Room], None]
    ) -> None:
        self.observers: list[Callable[[Room, float], None]] = []
        """Functions to call after each tick, with the room and the seconds that the tick took."""
        self.last_round = time.perf_counter()
        """When the latest round began or, during a sleep, when the next one should."""
        self._woken = asyncio.Event()
        self._rooms, self._after_tick, self._on_failure = rooms, after_tick, on_failure
        self._warned: dict[str, float] = {}
        self._advanced_at: dict[str, float] = {}
        self._counts: Counter[str] = Counter()

    def counts(self) -> Counter[str]:
        """Returns the `Rpc` counters of all rooms so far, plus 'slow_ticks', 'dropped_ticks' and 'failed_rooms'."""
        return sum((Counter(room.rpc.counts) for room in self._rooms.values()), self._counts)

    def retire(self, room: Room, *, failed: bool) -> None:
        self._counts['failed_rooms'] += failed
        self._counts.update(room.rpc.counts)
        self._warned.pop(room.address, None)
        self._advanced_at.pop(room.address, None)

    def wake(self) -> None:
        """Call it on the loop when a room opens, or its `due` becomes earlier."""
        self._woken.set()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            self.last_round = yielded_at = now = time.perf_counter()
            self._woken.clear()
            for room in sorted((room for room in self._rooms.values() if room.due <= now), key=lambda room: room.due):
                if time.perf_counter() - yielded_at > _SECONDS_BETWEEN_YIELDS:
                    await asyncio.sleep(0)  # lets the heartbeat and the lobby run, however busy the rooms are
                    yielded_at = time.perf_counter()
                if room.is_open and room.due <= now:
                    self._tick(room)
            soonest, now = min((room.due for room in self._rooms.values()), default=math.inf), time.perf_counter()
            if soonest <= now or self._woken.is_set():
                await asyncio.sleep(0)
            else:
                self.last_round = min(soonest, now + _LONGEST_SLEEP)
                timer = loop.call_later(self.last_round - now, self.wake)
                await self._woken.wait()
                timer.cancel()

    def _tick(self, room: Room) -> None:
        manager, began = room.manager, time.perf_counter()
        is_paced = manager.pace.held or manager.pace.speed != 1  # by the inspector
        advanced_at = self._advanced_at.pop(room.address, began)
        try:
            if manager.running and is_paced:
                manager.advance(began - advanced_at)
            elif manager.running:
                manager.tick()
        except (Exception, SystemExit):
            self._on_failure(room)
            return
        now, step = time.perf_counter(), manager.time.step
        if is_paced:
            self._advanced_at[room.address] = began
            room.due = now + max(min(manager.until_next_tick, _PACED_POLL_SECONDS), now - began)  # others get half
            self._after_tick(room, now)
            return
        took = now - began
        earliest = now - manager.conf['MAX_CATCH_UP'] * step
        if took > step:
            self._counts['slow_ticks'] += 1
            self._warn(room.address, f'{room.address} is overloaded: a tick took {took * 1000:.0f} ms.', now)
            earliest = now + took if len(self._rooms) > 1 else earliest
        room.due = round(room.due / step + 1) * step
        if (dropped := math.ceil((earliest - room.due) / step)) > 0:
            room.due += dropped * step
            self._counts['dropped_ticks'] += dropped
            if took <= step:
                self._warn('', "This worker can't keep up with its rooms, and is dropping ticks.", now)
        for observe in self.observers:
            observe(room, took)
        self._after_tick(room, now)

    def _warn(self, key: str, message: str, now: float) -> None:
        if now - self._warned.get(key, -math.inf) >= _SECONDS_BETWEEN_WARNINGS:
            self._warned[key] = now
            log.warning('%s', message)
