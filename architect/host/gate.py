"""What a new socket passes before the websockets library sees it: the count, and TLS.

asyncio's own TLS hides a socket until its handshake is over, so silent ones could not be counted.
"""

import asyncio
import ssl
from typing import cast


class Sockets:
    """All that are open on one port, at whatever stage."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._transports: list[asyncio.Transport] = []

    def admit(self, transport: asyncio.Transport) -> bool:
        self._transports = [each for each in self._transports if not each.is_closing()]
        if len(self._transports) >= self._most:
            return False
        self._transports.append(transport)
        return True

    def close(self) -> None:
        self._most = 0
        for transport in self._transports:
            if not transport.is_closing():
                transport.abort()
        self._transports = []


class Gate(asyncio.Protocol):
    """Hands its socket on to `inner`, or ends it."""

    def __init__(self, inner: asyncio.Protocol, sockets: Sockets, tls: ssl.SSLContext | None, seconds: float) -> None:
        self._inner, self._sockets, self._tls, self._seconds = inner, sockets, tls, seconds
        self._early = b''  # what came on the heels of the TLS handshake

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport = cast(asyncio.Transport, transport)
        if not self._sockets.admit(transport):
            transport.abort()
        elif self._tls:
            self._securing = asyncio.create_task(self._secure(transport, self._tls))
        else:
            self._hand_on(transport)

    def data_received(self, data: bytes) -> None:
        self._early += data

    async def _secure(self, transport: asyncio.Transport, tls: ssl.SSLContext) -> None:
        if transport.is_closing():
            return
        try:
            secured = await asyncio.get_running_loop().start_tls(
                transport, self, tls, server_side=True, ssl_handshake_timeout=self._seconds
            )
        except OSError:  # asyncio has closed it
            return
        if secured and not transport.is_closing():
            self._hand_on(secured)

    def _hand_on(self, transport: asyncio.Transport) -> None:
        transport.set_protocol(self._inner)
        self._inner.connection_made(transport)
        if self._early:
            self._inner.data_received(self._early)
