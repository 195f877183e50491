"""The server's end of a WebSocket, which limits how fast frames are parsed.

Pings, empty frames and fragments cost as much to parse as messages do, and never reach the game's own count.
"""

from __future__ import annotations

import asyncio
from time import monotonic
from typing import Any

from websockets.asyncio.server import ServerConnection
from websockets.frames import DATA_OPCODES
from websockets.protocol import State

from ...remote.limits import Limits
from .framing import encode_frame, read_frame
from .socket_link import SocketLink
from .watched import WatchedConnection

_BYTES_PER_COST = 4096
"""This many bytes count as one more frame."""
_COST_BEFORE_LOGIN = 50
"""The cost of a frame before the login, when a client needs only a few."""
_MAX_FRAGMENTS = 4096
"""The most fragments in one message."""
_OPEN = State.OPEN  # an enum's member is slow to look up


class ThrottledConnection(WatchedConnection, ServerConnection):
    """A connection that stops reading when it exceeds its rate. TCP then slows the client down, and nothing is lost."""

    def __init__(self, *args: Any, limits: Limits, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.link: SocketLink | None = None
        """Set once the handshake is over."""
        self._max_bytes = limits.max_message_bytes
        self._rate = 2 * max(limits.max_messages_per_second, Limits.max_messages_per_second)
        self._paid_at = 0.0
        self._unparsed = b''
        self._rest_of_frame = 0  # the bytes that the library still needs for the frame that it has begun
        self._fragment_count = 0
        self._is_throttled, self._wants_data = False, True

    @property
    def is_logged_in(self) -> bool:
        """Whether the client has logged in. Before `welcome`, a server sends only a `bye` as it closes the link."""
        return (link := self.link) is not None and link.bytes_out > 0 and not link.closed

    @property
    def unsent(self) -> int:
        encrypted = self._below_tls.get_write_buffer_size() if self._below_tls else 0
        return self.transport.get_write_buffer_size() + encrypted

    def attach(self, transport: asyncio.Transport, tcp: asyncio.Transport) -> None:
        """Starts the connection. Without TLS, the two transports are the same."""
        self._below_tls = None if tcp is transport else tcp
        self.connection_made(self._with_lag(transport))

    def is_closing(self) -> bool:
        return self.transport.is_closing() or (self._below_tls is not None and self._below_tls.is_closing())

    def set_reading(self, is_reading: bool) -> None:
        self._wants_data = is_reading
        super().set_reading(is_reading and not self._is_throttled)

    def write(self, message: bytes) -> None:
        self.transport.write(encode_frame(message))

    def data_received(self, data: bytes) -> None:
        self.heard = True
        self._unparsed += data
        if not self._is_throttled:
            self._parse()

    def process_event(self, event: Any) -> None:
        if getattr(event, 'opcode', None) in DATA_OPCODES:
            self._fragment_count = 0 if event.fin else self._fragment_count + 1
            if self._fragment_count == _MAX_FRAGMENTS + 1 and not self.is_closing():
                self.transport.abort()
        super().process_event(event)

    def _parse(self) -> None:
        """Parses one frame at a time, or as much of it as has arrived, until the rate is used up."""
        data, start, now = self._unparsed, 0, monotonic()
        cost = 1 if self.is_logged_in else _COST_BEFORE_LOGIN
        debt = max(self._paid_at - now, 0) * self._rate
        while start < len(data) and debt <= self._rate:  # it allows a burst of one second
            if self.request is None:  # line by line, to find where the frames begin
                size = (data.find(b'\n', start) + 1 or len(data)) - start
                debt += cost if start == 0 else 1
                super().data_received(data[start : start + size])
            else:
                size = self._parse_frame(data, start)
                debt += cost
                if not size:
                    break
            debt += size // _BYTES_PER_COST
            start += size
        self._unparsed, self._paid_at = data[start:], now + debt / self._rate
        if debt > self._rate:
            self._is_throttled = True
            self.set_reading(self._wants_data)
            self.loop.call_later(max(debt / self._rate - 1, 0.02), self._resume)

    def _parse_frame(self, data: bytes, start: int) -> int:
        """Returns the number of bytes that it used, which is 0 if a header is incomplete."""
        if not self._rest_of_frame:
            size, message = read_frame(data, start, self._max_bytes)
            if message is not None and not self._fragment_count and self.protocol.state is _OPEN:
                self._on_message(message)
                return size
            self._rest_of_frame = size
        if size := min(self._rest_of_frame, len(data) - start):
            self._rest_of_frame -= size
            super().data_received(data[start : start + size])
        return size

    def _resume(self) -> None:
        if not self.connection_lost_waiter.done():
            self._is_throttled = False
            self._parse()
            self.set_reading(self._wants_data)
