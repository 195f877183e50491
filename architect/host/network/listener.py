"""`Listener`: one port that serves WebSocket links and HTTP pages. It doesn't depend on a manager."""

from __future__ import annotations

import asyncio
import errno
import inspect
import logging
import socket
import ssl
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.http11 import Request, Response

from ...base.errors import UsageError
from ...remote.addresses import TimeDebts, network_of
from ...remote.fair_share import FairShare
from ...remote.limits import Limits
from .address_limits import AddressLimits
from .io_thread import io_thread
from .lag import Lag, checked_lag
from .limiter import ConnectionLimiter, PendingConnection
from .responding import FindRoutes, ask_game, encode_response
from .routes import FAILED, HttpResponse
from .socket_link import OPTIONS, SocketLink
from .static import DownloadConnection, StaticFiles, is_from_own_page
from .throttle import ThrottledConnection

log = logging.getLogger('architect')

SPARE_SOCKETS = 16
"""Sockets beyond `MAX_CONNECTIONS`, so that a full server can still reply, serve routes and let a player resume."""
_DOWNLOAD_SOCKETS = 256
"""More sockets for a port that serves files. Each browser opens six at once."""


class Page(NamedTuple):
    status: int
    text: str
    content_type: str = 'text/plain; charset=utf-8'


BuiltInRoute = Callable[[Request], Page | Awaitable[Page]]


class Listener:
    """Listens from now until `close()`.

    `on_link(link, path)` gets each new link, with the path and query that it asked for. `routes` answer plain
    GET requests, by path. Both are called on the I/O thread, so they must not block or touch a game.
    `public_url` is given if clients don't reach the port directly, and `is_worker` if its page may come from another.
    """

    def __init__(
        self,
        on_link: Callable[[SocketLink, str], object],
        host: str,
        port: int,
        *,
        limits: Limits,
        routes: Mapping[str, BuiltInRoute],
        find_routes: FindRoutes = lambda path: (None, path),
        per_address: AddressLimits | None = None,
        tls: ssl.SSLContext | None = None,
        origins: Iterable[str] | None = None,
        lag: Lag | None = None,
        static: StaticFiles | None = None,
        public_url: str | None = None,
        is_worker: bool = False,
    ) -> None:
        if type(port) is not int or not 0 <= port <= 65535:
            raise UsageError(f'A port is a whole number from 0 to 65535, not {port!r}.')
        if not isinstance(tls, ssl.SSLContext | None):
            raise UsageError(f'tls= takes an ssl.SSLContext, not {tls!r}.')
        self._on_link, self._limits, self._routes, self._tls = on_link, limits, routes, tls
        self._find_routes, self._lag = find_routes, checked_lag(lag)
        self._static, self._public_url, self._is_worker = static, public_url, is_worker
        per_address = per_address or AddressLimits()
        self._default_handshakes = max(limits.max_connections / 5, 200)
        handshakes = per_address.handshakes_per_second or self._default_handshakes
        sockets = limits.max_connections + SPARE_SOCKETS + (_DOWNLOAD_SOCKETS if static else 0)
        self._limiter = ConnectionLimiter(sockets, per_address.sockets, handshakes)
        self._load, self._load_debts = per_address.load, TimeDebts()
        self._links: dict[SocketLink, asyncio.Task[Any]] = {}
        self._closed = False
        allowed = None if origins is None else [None, *_checked_origins(origins)]  # only browsers send an Origin
        try:
            self._server = io_thread().start(self._open(_resolve(host), port, allowed)).result()
        except (OSError, UnicodeError) as error:
            raise UsageError(
                f"Can't listen on {host}, port {port}: {_cause(error)}.\n"
                '  Choose another, or use port 0 for any free port.'
            ) from None
        self.port: int = self._server.sockets[0].getsockname()[1]
        reachable = {'': '127.0.0.1', '0.0.0.0': '127.0.0.1', '::': '::1'}.get(host, host)
        self.url = f'{"wss" if tls else "ws"}://{_joined(reachable, self.port)}'

    def close(self) -> None:
        """Frees the port and closes each link. It waits at most `CLOSE_SECONDS` for queued frames to be sent."""
        if not self._closed:
            self._closed = True
            io_thread().start(self._close()).result()

    async def _open(self, host: str, port: int, origins: Any) -> Server:
        def new_connection(*args: Any, **kwargs: Any) -> PendingConnection:
            connection = DownloadConnection(*args, limits=self._limits, lag=self._lag, **kwargs)
            pending = PendingConnection(connection, self._limiter, self._tls, self._limits.login_seconds)
            connection.limit_socket = pending.limit_handshake
            return pending

        return await serve(
            self._carry,
            host,
            port,
            origins=origins,
            create_connection=cast(Any, new_connection),
            process_request=self._answer,
            server_header=None,
            open_timeout=None,  # the connection has its own
            max_size=self._limits.max_message_bytes,
            backlog=1024,
            **OPTIONS,
        )

    async def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        path = request.path.partition('?')[0]
        try:
            if path in self._routes:
                page = self._routes[path](request)
                status, text, content_type = await page if inspect.isawaitable(page) else page
                return encode_response(connection, HttpResponse(text, status, content_type))
            # A request has LOGIN_SECONDS in all, so half of that is left for sending the response.
            if response := await ask_game(self._find_routes, connection, request, self._limits.login_seconds / 2):
                connection.close_timeout = self._limits.login_seconds  # or a large body could be cut short
                return encode_response(connection, response)
            if self._static:
                return await self._answer_for_page(self._static, connection, request)
        except Exception:
            log.exception('The route %s failed.', path)
            return encode_response(connection, FAILED)
        return None

    async def _answer_for_page(
        self, static: StaticFiles, connection: ServerConnection, request: Request
    ) -> Response | None:
        assert isinstance(connection, DownloadConnection)
        if 'websocket' in ', '.join(request.headers.get_all('Upgrade')).lower():
            if is_from_own_page(request, self._public_url or self.url, any_port=self._is_worker):
                connection.protocol.origins = None
        elif getattr(request, 'method', 'GET') in ('GET', 'HEAD'):
            # Each file takes a socket, so a rate that was chosen for players would stall a page.
            self._limiter.discount(network_of(_address_of(connection)), self._default_handshakes)
            return await static.answer(connection, request)
        return None

    async def _carry(self, connection: ServerConnection) -> None:
        task, limits = asyncio.current_task(), self._limits
        assert isinstance(connection, ThrottledConnection)
        assert connection.request is not None
        assert task is not None
        address = _address_of(connection)
        link = SocketLink(address, heartbeat_seconds=limits.heartbeat_seconds, inbox_bytes=limits.max_message_bytes)
        link.share = FairShare(self._load_debts, network_of(address), self._load)
        self._links[link], connection.link = task, link
        try:
            self._on_link(link, connection.request.path)
            await link.carry(connection)
        except Exception:
            log.exception('The link from %s failed.', address)
            link.fail('The server failed.')
        finally:
            del self._links[link]

    async def _close(self) -> None:
        self._server.server.close()
        for link in self._links:
            link.close()
        if self._links:
            await asyncio.wait(self._links.values())
        self._limiter.close()
        self._server.close()
        await self._server.wait_closed()


def _cause(error: OSError | UnicodeError) -> str:
    """Describes a socket error. It avoids `os.strerror`, which doesn't know socket errors on Windows."""
    if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
        return 'the port is in use'
    return str(error).rpartition('): ')[2].rstrip('.')  # asyncio puts the address first


def _resolve(host: str) -> str:
    """Resolves a host to one address, IPv4 if possible. With several, port 0 would give each a different port."""
    found = socket.getaddrinfo(host or None, 0, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    return str(min(found, key=lambda each: each[0] != socket.AF_INET)[4][0])


def _address_of(connection: ServerConnection) -> str:
    return _joined(*(connection.remote_address or ('unknown', 0))[:2])


def _joined(host: str, port: int) -> str:
    return f'[{host}]:{port}' if ':' in host else f'{host}:{port}'


def _checked_origins(origins: Iterable[str]) -> list[str]:
    """Normalizes origins to the form that browsers send. Any other form would silently match nothing."""
    checked = []
    for origin in [origins] if isinstance(origins, str) else origins:
        parts = urlsplit(str(origin).lower())
        if not (parts.scheme and parts.netloc) or parts.path.strip('/') or parts.query or '*' in parts.netloc:
            raise UsageError(f"{origin!r} is not an origin.\n  One looks like 'https://game.example', with no path.")
        usual_port = {'http': ':80', 'https': ':443'}.get(parts.scheme, '')
        checked.append(f'{parts.scheme}://{parts.netloc.removesuffix(usual_port)}')
    return checked
