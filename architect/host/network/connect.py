"""The client's end of a WebSocket."""

import asyncio
import ssl
from functools import partial
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidURI
from websockets.uri import parse_uri

from ...base.errors import UsageError
from ...remote.limits import Limits
from .io_thread import io_thread
from .lag import Lag, checked_lag
from .proxies import describe_failure, proxy_for
from .socket_link import CLOSE_SECONDS, OPTIONS, SocketLink
from .watched import WatchedConnection


class _ClientConnection(WatchedConnection, ClientConnection):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(self._with_lag(transport))


def dial(url: str, limits: Limits, tls: ssl.SSLContext | None = None, lag: Lag | None = None) -> SocketLink:
    """Starts to open a link, and returns it at once.

    Frames wait until it is open. If the connection fails, the link closes, and its `failure` says why.
    """
    try:
        address = parse_uri(str(url))
    except (InvalidURI, ValueError):
        raise UsageError(f"{url!r} is not a server's URL.\n  One looks like 'ws://127.0.0.1:8765'.") from None
    if not isinstance(tls, ssl.SSLContext | None):
        raise UsageError(f'tls= takes an ssl.SSLContext, not {tls!r}.')
    if tls and not address.secure:
        raise UsageError(f'{url} is not encrypted, so it takes no TLS settings.\n  Begin it with wss://.')
    options: dict[str, Any] = {'ssl': tls} if tls else {}
    options['open_timeout'] = limits.login_seconds
    options['create_connection'] = partial(_ClientConnection, lag=checked_lag(lag))
    link = SocketLink(url, heartbeat_seconds=limits.heartbeat_seconds, inbox_bytes=limits.max_queued_bytes)
    link.connect_job = io_thread().start(_open_and_carry(link, str(url), options))
    return link


async def _open_and_carry(link: SocketLink, url: str, options: dict[str, Any]) -> None:
    async def give_up_once_closed() -> None:
        await link.wait_for_close()
        await asyncio.sleep(CLOSE_SECONDS)
        opened.cancel()

    proxy = proxy_for(url)  # it may look up the host, which must not block a tick
    # No max_size, because a client's first state is as large as the world.
    opening = connect(url, proxy=proxy, max_size=None, **options, **OPTIONS)
    opened, watching = asyncio.ensure_future(opening), asyncio.create_task(give_up_once_closed())
    try:
        socket = await opened
    except Exception as error:
        link.fail(describe_failure(url, proxy, error))
        return
    finally:
        watching.cancel()
    assert isinstance(socket, _ClientConnection)
    await link.carry(socket)
