"""The server's end of a WebSocket, which limits how fast frames are parsed.

Pings, empty frames and fragments cost as much to parse as messages do, and never reach the game's own count.
"""

from __future__ import annotations

import asyncio
from typing import Any, cast

from websockets.asyncio.server import ServerConnection
from websockets.frames import Frame, Opcode

from ...remote.limits import Limits
from .socket_link import SocketLink, WatchedConnection

_SLICE_BYTES = 4096
"""The bytes to parse at a time. One read can hold 40,000 frames, which would delay every other socket."""
_COST_BEFORE_LOGIN = 50
"""The cost of a frame before the login, when a client needs only a few."""
_MAX_FRAGMENTS = 4096
"""The most fragments in one message. Older releases of websockets keep any number of empty ones."""


class ThrottledConnection(WatchedConnection, ServerConnection):
    """A connection that stops reading when it exceeds its rate. TCP then slows the client down, and nothing is lost."""

    def __init__(self, *args: Any, limits: Limits, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.link: SocketLink | None = None
        """Set once the handshake is over."""
        self._rate = 2 * max(limits.max_messages_per_second, Limits.max_messages_per_second)
        self._paid_at = 0.0
        self._unparsed = bytearray()
        self._frames = self._fragments = 0

    @property
    def is_logged_in(self) -> bool:
        """Whether the client has logged in. Before `welcome`, a server sends only a `bye` as it closes the link."""
        return self.link is not None and self.link.has_sent and not self.link.closed

    @property
    def unsent(self) -> int:
        return self._pausable.unsent

    def attach(self, transport: asyncio.Transport, tcp: asyncio.Transport) -> None:
        """Starts the connection. Without TLS, the two transports are the same."""
        self._pausable = _PausableTransport(self._with_lag(transport), None if tcp is transport else tcp)
        self.connection_made(cast(asyncio.Transport, self._pausable))

    def data_received(self, data: bytes) -> None:
        is_waiting = bool(self._unparsed)
        self._unparsed += data
        if not is_waiting:
            self._parse()

    def process_event(self, event: Any) -> None:
        self._frames += 1
        if isinstance(event, Frame) and event.opcode in (Opcode.CONT, Opcode.BINARY, Opcode.TEXT):
            self._fragments = 0 if event.fin else self._fragments + 1
        super().process_event(event)

    def _parse(self) -> None:
        is_short_read = len(self._unparsed) < _SLICE_BYTES  # it costs one frame, even if it completes none
        while self._unparsed and not self.connection_lost_waiter.done():
            now = self.loop.time()
            if (wait := self._paid_at - now - 1) > 0:  # it allows a burst of one second
                self._pausable.throttle(True)
                self.loop.call_later(max(wait, 0.02), self._parse)
                return
            data, self._frames = bytes(self._unparsed[:_SLICE_BYTES]), 0
            del self._unparsed[:_SLICE_BYTES]
            super().data_received(data)
            cost = max(self._frames, is_short_read) * (1 if self.is_logged_in else _COST_BEFORE_LOGIN)
            self._paid_at = max(self._paid_at, now) + max(cost, 1) / self._rate
            if self._fragments > _MAX_FRAGMENTS:
                self.transport.abort()
                return
        self._pausable.throttle(False)


class _PausableTransport:
    """The transport as the library sees it. It reads only while neither the library nor the throttle has paused it."""

    def __init__(self, transport: asyncio.Transport, below_tls: asyncio.Transport | None) -> None:
        self._transport, self._tcp = transport, below_tls or transport
        self._is_paused = self._is_throttled = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    @property
    def unsent(self) -> int:
        encrypted = 0 if self._tcp is self._transport else self._tcp.get_write_buffer_size()
        return self._transport.get_write_buffer_size() + encrypted

    def is_closing(self) -> bool:
        return self._tcp.is_closing() or self._transport.is_closing()

    def write(self, data: bytes) -> None:
        if not self.is_closing():  # asyncio would log a warning for each pong to a client that has gone
            self._transport.write(data)

    def pause_reading(self) -> None:
        self._set(True, self._is_throttled)

    def resume_reading(self) -> None:
        self._set(False, self._is_throttled)

    def throttle(self, is_throttled: bool) -> None:
        self._set(self._is_paused, is_throttled)

    def _set(self, is_paused: bool, is_throttled: bool) -> None:
        was_shut, is_shut = self._is_paused or self._is_throttled, is_paused or is_throttled
        self._is_paused, self._is_throttled = is_paused, is_throttled
        if is_shut != was_shut and not self._transport.is_closing():
            self._transport.pause_reading() if is_shut else self._transport.resume_reading()
