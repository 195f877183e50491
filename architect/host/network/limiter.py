"""The steps before the websockets library gets a new socket: the socket limit, the handshake rate limit, and TLS.

asyncio's own TLS hides a socket until its handshake is over, so silent sockets could not be counted.
"""

from __future__ import annotations

import asyncio
import socket
import ssl
from collections import deque
from contextlib import suppress
from typing import cast

from ...remote.addresses import TimeDebts, choose_to_evict, network_of
from .throttle import ThrottledConnection

_BURST_SECONDS = 20
"""A network may start this many seconds of handshakes at once, as a proxy does when all its players reconnect."""
_CROWDED_HANDSHAKE_SECONDS = 2.0
"""The handshake timeout of a socket that replaced another on a full port."""
_MAX_UNSENT_BYTES = 128 * 1024


class ConnectionLimiter:
    """Tracks and limits all the open sockets of one port, at any stage."""

    def __init__(self, max_sockets: int, max_per_network: float, handshakes_per_second: float) -> None:
        self._max_sockets, self._max_per_network = max_sockets, max_per_network
        self._seconds_per_handshake = 1 / handshakes_per_second
        self._sockets: list[PendingConnection] = []
        self._handshakes = TimeDebts()
        self._waiting: dict[str, deque[PendingConnection]] = {}

    def admit(self, pending: PendingConnection) -> None:
        """Queues a socket for its handshake. On a full port, it replaces one that hasn't logged in, or is closed."""
        self._sockets = [each for each in self._sockets if not each.transport.is_closing()]
        if len(self._sockets) >= self._max_per_network and self._count(pending.network) >= self._max_per_network:
            pending.transport.abort()
            return
        if len(self._sockets) >= self._max_sockets:
            not_logged_in = {each: each.network for each in self._sockets if not each.connection.is_logged_in}
            if (oldest := choose_to_evict(not_logged_in)) is None:
                pending.transport.abort()
                return
            oldest.transport.abort()
            pending.limit_handshake(_CROWDED_HANDSHAKE_SECONDS)
        self._sockets.append(pending)
        if pending.network in self._waiting:
            self._waiting[pending.network].append(pending)
        else:
            self._waiting[pending.network] = deque([pending], self._max_sockets)
            self._open_waiting(pending.network)

    def discount(self, network: str, per_second: float) -> None:
        """Counts the network's last handshake at this rate, if it is higher than the port's."""
        refund = min(1 / per_second - self._seconds_per_handshake, 0)
        self._handshakes.add(network, refund, asyncio.get_running_loop().time())

    def close(self) -> None:
        self._max_sockets = 0
        for pending in self._sockets:
            if not pending.transport.is_closing():
                pending.transport.abort()
        self._sockets = []

    def _count(self, network: str) -> int:
        return sum(pending.network == network for pending in self._sockets)

    def _open_waiting(self, network: str) -> None:
        loop, waiting = asyncio.get_running_loop(), self._waiting[network]
        while waiting:
            if (wait := self._handshakes.owed(network, loop.time()) - _BURST_SECONDS) > 0:
                loop.call_later(wait, self._open_waiting, network)
                return
            pending = waiting.pop()  # newest first, so that many idle sockets can't delay a player
            if not pending.transport.is_closing():
                self._handshakes.add(network, self._seconds_per_handshake, loop.time())
                pending.open()
        del self._waiting[network]


class PendingConnection(asyncio.Protocol):
    """A new socket, which is passed to `connection` or closed. `seconds` is the timeout of each stage."""

    def __init__(
        self, connection: ThrottledConnection, limiter: ConnectionLimiter, tls: ssl.SSLContext | None, seconds: float
    ) -> None:
        self.connection = connection
        self._limiter, self._tls, self._seconds = limiter, tls, seconds
        self._early = b''  # data that arrived right after the TLS handshake
        self._deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        host, port, *_ = transport.get_extra_info('peername') or ('unknown', 0)
        self.network = network_of(f'{host}:{port}')
        # Deferred, because before Python 3.11.4 a transport that is paused here still starts reading.
        asyncio.get_running_loop().call_soon(self._queue)

    def connection_lost(self, error: Exception | None) -> None:
        if self._deadline:
            self._deadline.cancel()

    def data_received(self, data: bytes) -> None:
        self._early += data

    def limit_handshake(self, seconds: float) -> None:
        """Closes the socket after `seconds`, unless it has finished the WebSocket handshake."""
        if self._deadline:
            self._deadline.cancel()
        self._deadline = asyncio.get_running_loop().call_later(seconds, self._close_if_no_link)

    def open(self) -> None:
        # By default the kernel buffers megabytes, which hides whether a slow client is still reading.
        with suppress(AttributeError, OSError):  # Windows has no such option
            raw = self.transport.get_extra_info('socket')
            raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _MAX_UNSENT_BYTES)
        if self._tls:
            self._securing = asyncio.create_task(self._secure(self._tls))
        else:
            self.transport.resume_reading()
            self._hand_over(self.transport)

    def _queue(self) -> None:
        self.transport.pause_reading()
        self.limit_handshake(3 * self._seconds)  # for the queue, the TLS handshake and the WebSocket handshake
        self._limiter.admit(self)

    def _close_if_no_link(self) -> None:
        if self.connection.link is None and not self.transport.is_closing():
            self.transport.abort()

    async def _secure(self, tls: ssl.SSLContext) -> None:
        if self.transport.is_closing():
            return
        try:
            secured = await asyncio.get_running_loop().start_tls(
                self.transport, self, tls, server_side=True, ssl_handshake_timeout=self._seconds
            )
        except OSError:  # asyncio has closed it
            return
        if secured and not self.transport.is_closing():
            self._hand_over(secured)

    def _hand_over(self, transport: asyncio.Transport) -> None:
        transport.set_protocol(self.connection)
        self.connection.attach(transport, self.transport)
        if self._early:
            self.connection.data_received(self._early)
