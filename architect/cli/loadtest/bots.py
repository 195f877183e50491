"""`BotDriver`: ticks many bots on one thread, and measures round trips with probe calls."""

from __future__ import annotations

import heapq
import random
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from ...core.manager import SubsystemManager
from ...remote import ConnectionLost, Disconnected, Link, RemoteError
from ...remote.endpoint import Endpoint
from ...sched.future import Future

_PROBE = 'LoadTest.probe'
"""A method that no game has. A room rejects it during its tick, just as it answers any other call."""
_PROBES_A_SECOND = 50
_POLL_SECONDS = 0.001


class _TimestampedLink:
    """Records when frames arrive. A bot reads only in its tick, which would round each trip up to whole ticks."""

    def __init__(self, link: Link) -> None:
        self.arrived = 0.0
        """When the most recently received frame arrived."""
        self._link = link
        self._frames: deque[tuple[bytes, float]] = deque()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._link, name)

    def poll(self) -> None:
        while (frame := self._link.receive()) is not None:
            self._frames.append((frame, time.perf_counter()))

    def receive(self) -> bytes | None:
        self.poll()
        if not self._frames:
            return None
        frame, self.arrived = self._frames.popleft()
        return frame


@dataclass(order=True)
class _NextTick:
    due: float
    bot: SubsystemManager = field(compare=False)


class BotDriver:
    def __init__(self, bots: Sequence[SubsystemManager], errors: Counter[str]) -> None:
        self.round_trips: list[float] = []
        self.probes: dict[Future[Any], _TimestampedLink] = {}
        """The probes that are waiting for their replies."""
        self.ticks = self.late_ticks = 0
        """The bots' ticks during the measurement."""
        self._bots, self._errors = bots, errors
        self._rng = random.Random(0)
        now = time.perf_counter()
        self._queue = [_NextTick(now + bot.time.step * number / len(bots), bot) for number, bot in enumerate(bots)]
        for bot in bots:
            bot.events.on(Disconnected, self._on_disconnected)

    def play(self, until: Callable[[], object], *, measuring: bool = False) -> None:
        next_probe = time.perf_counter()
        while not until():
            for link in self.probes.values():
                link.poll()
            now, next_tick = time.perf_counter(), self._queue[0]
            if measuring and now >= next_probe:
                self._probe(self._rng.choice(self._bots))
                # Random, so that probes arrive in every phase of a tick.
                next_probe = now + self._rng.expovariate(_PROBES_A_SECOND)
            if now < next_tick.due:
                time.sleep(min(next_tick.due - now, _POLL_SECONDS))
                continue
            bot, step = next_tick.bot, next_tick.bot.time.step
            if measuring:
                self.ticks += 1
                self.late_ticks += now - next_tick.due > step
            if bot.running:
                bot.tick()
            # Skip the missed ticks, but keep the bot's phase.
            next_tick.due += step * max(1, (now - next_tick.due) // step)
            heapq.heapreplace(self._queue, next_tick)

    def _probe(self, bot: SubsystemManager) -> None:
        endpoint = bot.get(Endpoint)
        if not bot.running or not endpoint.client or endpoint.client.state != 'connected':
            return
        connection = endpoint.client.connection
        assert connection.link is not None
        link = connection.link if isinstance(connection.link, _TimestampedLink) else _TimestampedLink(connection.link)
        connection.link = cast(Link, link)

        def on_answer(answer: Future[Any]) -> None:
            del self.probes[answer]
            error = None if answer.cancelled() else answer.exception()
            if isinstance(error, RemoteError) and error.code == 'unknown':
                self.round_trips.append(link.arrived - sent)
            elif error and not isinstance(error, ConnectionLost):  # that is counted as a disconnection
                self._errors[f'bot: {error}'] += 1

        sent, answer = time.perf_counter(), connection.invoke(_PROBE, [], {}, None, endpoint.limits.login_seconds)
        self.probes[answer] = link
        answer.add_done_callback(on_answer)
        connection.flush()

    def _on_disconnected(self, event: Disconnected) -> None:
        if event.error.code not in ('left', 'moved', 'ended'):
            self._errors[f'bot: disconnected: {event.error}'] += 1
