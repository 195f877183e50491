"""`SocketLink`: a `Link` over a WebSocket, from either end."""

from __future__ import annotations

import asyncio
import concurrent.futures
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.protocol import State

from ...remote.fair_share import FairShare
from .io_thread import io_thread
from .watched import WatchedConnection

CLOSE_SECONDS = 2.0
"""How long a closed link keeps trying to deliver its queued frames."""

_FRAME_COST = 64  # so that empty frames fill an inbox too

# The library would log any bad request with a traceback. The useful part is kept in `failure`.
_silent = logging.Logger('architect.websockets')
_silent.disabled = True

OPTIONS: dict[str, Any] = {
    'compression': None,  # it would run once for each client, while a change is encoded once for all
    'ping_interval': None,  # the library's heartbeat waits for ever behind a full write buffer
    'close_timeout': CLOSE_SECONDS,
    'max_queue': 2,
    'logger': _silent,
}
"""The options of the websockets library for both ends."""


class SocketLink:
    """A link over a WebSocket. The game's thread calls the methods of `Link`, and the I/O thread runs `carry`.

    The threads share only deques, and counters that have one writer, so they need no lock.
    """

    def __init__(self, address: str, *, heartbeat_seconds: float, inbox_bytes: int) -> None:
        self.address = address
        self.closed = False
        self.failure = ''
        self.connect_job: concurrent.futures.Future[None] | None = None
        """On a client, the job that opens the socket and then runs `carry`."""
        self.share: FairShare | None = None
        """On a server, the link's share of its address's time budget."""
        self.bytes_in = self.bytes_out = 0
        self._heartbeat_seconds, self._inbox_bytes = heartbeat_seconds, inbox_bytes
        self._io = io_thread()
        self._inbox: deque[bytes] = deque()
        self._outbox: deque[bytes] = deque()
        self._arrived = self._received = self._taken = self._written = 0
        self._socket: WatchedConnection | None = None
        self._on_readable: Callable[[], object] | None = None
        self._held_back = False
        self._closing = asyncio.Event()
        self._close_with = CloseCode.NORMAL_CLOSURE, ''

    # On the game's thread

    @property
    def backlog(self) -> int:
        if self._written < self._taken:
            self._io.call(self._measure)  # updates it for the next call, because a long frame is sent gradually
        return self.bytes_out - self._written

    @property
    def round_trip(self) -> float | None:
        """The seconds that the latest ping took, or None if none has been answered."""
        return (socket.latency or None) if (socket := self._socket) else None

    def send(self, frame: bytes) -> None:
        if not self.closed:
            self.bytes_out += len(frame)
            self._outbox.append(frame)
            self._io.call(self._flush)

    def receive(self) -> bytes | None:
        if not self._inbox:
            return None
        frame = self._inbox.popleft()
        self._received += len(frame) + _FRAME_COST
        if self._held_back:
            self._io.call(self._update_reading)
        return frame

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._io.call(self._closing.set)
            if self.connect_job:  # or a script that ends here would never send its `bye`
                self._io.finish_before_exit(self.connect_job)

    # On the I/O thread

    async def wait_for_close(self) -> None:
        await self._closing.wait()

    def call_when_readable(self, callback: Callable[[], object], seconds: float) -> None:
        """Calls `callback` once: when the first frame arrives, the link ends, or `seconds` have passed."""
        timer = asyncio.get_running_loop().call_later(seconds, self._notify)

        def on_readable() -> None:
            timer.cancel()
            callback()

        self._on_readable = on_readable

    def fail(self, failure: str) -> None:
        self.failure = self.failure or ''.join(c if c.isprintable() else ' ' for c in failure)
        self.closed = True
        self._closing.set()

    async def carry(self, socket: WatchedConnection) -> None:
        """Moves frames both ways until either side closes."""
        self._socket = socket
        beating = asyncio.create_task(self._heartbeat(socket))
        try:
            socket.subscribe(self._on_message, self._flush)
            socket.connection_lost_waiter.add_done_callback(lambda _: self._on_ended(socket))
            self._flush()
            await self._closing.wait()
            self._flush()
            socket.set_reading(True)  # to reach the other side's close frame
            with suppress(TimeoutError):
                async with asyncio.timeout(CLOSE_SECONDS):
                    await socket.close(*self._close_with)
        finally:
            self.closed = True
            beating.cancel()
            if not socket.connection_lost_waiter.done():
                socket.transport.abort()
            self._outbox.clear()
            self._socket = None
            self._notify()

    def _notify(self) -> None:
        callback, self._on_readable = self._on_readable, None
        if callback:
            callback()

    def _measure(self) -> None:
        if self._socket and not self._socket.is_closing():
            self._written = max(self._written, self._taken - self._socket.unsent)

    def _on_message(self, frame: bytes | None) -> None:
        if self.closed:
            return
        if frame is None:
            self._close_with = CloseCode.UNSUPPORTED_DATA, 'Frames must be binary.'
            self.fail('A text frame arrived, but the protocol is binary.')
            return
        self._arrived += len(frame) + _FRAME_COST
        self.bytes_in += len(frame)
        self._inbox.append(frame)
        if self._on_readable:
            self._notify()
        if self._arrived - self._received > self._inbox_bytes:
            self._update_reading()

    def _update_reading(self) -> None:
        """Stops reading while the inbox is full, so that TCP slows the sender down."""
        self._held_back = True  # set before the check, or the game could make room without calling this again
        self._held_back = self._arrived - self._received > self._inbox_bytes and not self.closed
        if self._socket:
            self._socket.set_reading(not self._held_back)

    def _flush(self) -> None:
        """Writes the queued frames while the socket has room, or all of them once the link is closed."""
        if not (socket := self._socket) or not self._outbox:
            return
        if socket.protocol.state is not State.OPEN:
            self._on_ended(socket)
            return
        while self._outbox and (socket.is_writable or self.closed) and not socket.is_closing():
            frame = self._outbox.popleft()
            self._taken += len(frame)
            socket.write(frame)
        self._measure()

    def _on_ended(self, socket: WatchedConnection) -> None:
        close = socket.protocol.close_sent or socket.protocol.close_rcvd
        self.fail(f'The connection was closed: {close}.' if close and close.code != CloseCode.NORMAL_CLOSURE else '')

    async def _heartbeat(self, socket: WatchedConnection) -> None:
        """Sends pings, and ends the link after two intervals in a row with no sign of life.

        A ping may wait behind a long frame, so progress in sending that frame also counts as a sign of life.
        """
        loop, silent_beats = asyncio.get_running_loop(), 0
        while silent_beats < 2:
            socket.heard, next_beat = False, loop.time() + self._heartbeat_seconds
            self._measure()
            written, was_blocked = self._written, self._written < self._taken
            with suppress(TimeoutError, ConnectionClosed):
                async with asyncio.timeout_at(next_beat):
                    await socket.ping()
            await asyncio.sleep(next_beat - loop.time())
            self._measure()
            is_reading = was_blocked and self._written > written
            silent_beats = 0 if socket.heard or self._held_back or is_reading else silent_beats + 1
        self.fail(f'Nothing was heard for {2 * self._heartbeat_seconds:g} s.')
        socket.transport.abort()
