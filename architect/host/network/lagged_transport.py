"""`LaggedTransport`: delays a socket's bytes in both directions. All of this runs on the I/O thread.

It is below the WebSocket, so handshakes, pings and closing are delayed too, and both ends measure the same round trip.
"""

import asyncio
import random
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from .lag import Lag

_WINDOW_BYTES = 1024 * 1024
"""The most bytes on their way in one direction, as in TCP's window. With more, the sender is held back."""
_PACKET_COST = 256  # so that tiny packets fill the window too
_RETRANSMIT_SECONDS = 0.2
"""Linux sends a lost packet again after one round trip and this much more."""

_random = random.Random()  # the module's own generator may be the game's, and seeded


class _DelayQueue:
    """One direction of the network. It makes each call after a delay, and keeps their order."""

    def __init__(self, lag: Lag) -> None:
        self.size = 0
        self._lag, self._loop = lag, asyncio.get_running_loop()
        self._packets: deque[tuple[float, int, Callable[[], object]]] = deque()
        self._timer: asyncio.TimerHandle | None = None

    def put(self, arrive: Callable[[], object], size: int = 0) -> None:
        lag = self._lag
        delay = max(lag.latency + _random.uniform(-lag.jitter, lag.jitter), 0) / 2
        while _random.random() < lag.loss:
            delay += lag.latency + _RETRANSMIT_SECONDS
        self.size += size + _PACKET_COST
        self._packets.append((self._loop.time() + delay, size + _PACKET_COST, arrive))
        self._timer = self._timer or self._loop.call_later(delay, self._on_timer)

    def flush(self) -> None:
        while self._packets:
            self._deliver()

    def _on_timer(self) -> None:
        try:
            while self._packets and self._packets[0][0] <= self._loop.time():
                self._deliver()
        finally:
            self._timer = self._loop.call_at(self._packets[0][0], self._on_timer) if self._packets else None

    def _deliver(self) -> None:
        _, size, arrive = self._packets.popleft()
        self.size -= size
        arrive()


class LaggedTransport(asyncio.Protocol):
    """Stands between a transport and its protocol. To each of them, it looks like the other."""

    def __init__(self, transport: asyncio.Transport, protocol: asyncio.Protocol, lag: Lag) -> None:
        self._transport, self._protocol = transport, protocol
        self._incoming, self._outgoing = _DelayQueue(lag), _DelayQueue(lag)
        self._is_paused = self._is_lost = False
        transport.set_protocol(self)

    # As the transport

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        self._outgoing.put(partial(self._if_open, self._transport.write, data), len(data))

    def can_write_eof(self) -> bool:
        return False  # so the library closes the socket instead, as it does with TLS

    def close(self) -> None:
        self._outgoing.put(partial(self._if_open, self._transport.close))

    def abort(self) -> None:
        self._outgoing.flush()  # on a real network, what is on its way would still arrive
        if not self._is_lost:
            self._transport.abort()

    def get_write_buffer_size(self) -> int:
        if self._is_lost:
            return 0
        return self._transport.get_write_buffer_size() + max(self._outgoing.size - _WINDOW_BYTES, 0)

    def pause_reading(self) -> None:
        self._is_paused = True
        self._update_reading()

    def resume_reading(self) -> None:
        self._is_paused = False
        self._update_reading()

    # As the protocol

    def data_received(self, data: bytes) -> None:
        self._incoming.put(partial(self._arrive, data), len(data))
        self._update_reading()

    def connection_lost(self, error: Exception | None) -> None:
        self._is_lost = True
        self._incoming.put(partial(self._protocol.connection_lost, error))

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()

    def _arrive(self, data: bytes) -> None:
        self._protocol.data_received(data)
        self._update_reading()

    def _update_reading(self) -> None:
        is_full = self._is_paused or self._incoming.size > _WINDOW_BYTES
        self._if_open(self._transport.pause_reading if is_full else self._transport.resume_reading)

    def _if_open(self, method: Callable[..., object], *args: object) -> None:
        if not self._transport.is_closing():
            method(*args)
