"""`listen` and `join`: connect managers over WebSocket.

    with listen(server_manager, port=8765) as server:
        joined = join(client_manager, server.url)

The sockets run on a background thread, and their messages are handled inside the tick. So any loop that ticks works.
"""

from __future__ import annotations

import json
import math
import ssl
import time
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, Self

from ...base.errors import UsageError
from ...core.manager import SubsystemManager
from ...remote import RemoteError, Rpc
from ...remote.addresses import choose_to_evict, network_of
from ...remote.endpoint import Endpoint
from ...sched.task import Slot
from .address_limits import AddressLimits
from .connect import dial
from .lag import Lag
from .listener import SPARE_SOCKETS, Listener, Page
from .routes import HttpRoutes
from .socket_link import SocketLink
from .static import Folder, StaticFiles
from .visit import Visit


def listen(
    manager: SubsystemManager,
    host: str = '127.0.0.1',
    port: int = 0,
    *,
    tls: ssl.SSLContext | None = None,
    origins: Iterable[str] | None = None,
    lag: Lag | None = None,
    static: Folder | None = None,
) -> Server:
    """Opens a port on which clients can join a running manager, and returns its `Server`.

    Port 0 chooses any free port. `origins` lists the websites whose pages may connect. `lag` simulates a slow
    network for every client. `static` is a folder whose files the port serves, such as a web client.

    Raises `UsageError` if the manager is a client or is not running, `tls`, `lag` or an origin is invalid, the port
    can't be opened, or `static` is missing or holds the project or its save.
    """
    if manager.side == 'client':
        raise UsageError("A manager with side='client' can't listen.\n  To reach a server, use join.")
    return Server(manager, host, port, tls, origins, lag, static)


def join(
    manager: SubsystemManager,
    url: str,
    *,
    credentials: Any = None,
    room: str | None = None,
    create: bool = False,
    options: Any = None,
    where: Mapping[str, Any] | None = None,
    private: bool = False,
    account: Any = None,
    tls: ssl.SSLContext | None = None,
    lag: Lag | None = None,
) -> Visit:
    """Logs a client in to a server, and reconnects it after a drop. Returns a future of the first login.

    The future finishes in one of the manager's ticks, and fails with a `RemoteError` if the login does. Raises
    `UsageError` if the manager is not a running, offline client, or the URL, `tls` or `lag` is invalid. `lag` simulates
    a slow network.

    On a server with rooms, `room` is an address, such as 'arena.7', or a kind. The default is the first kind that has
    seats. A kind leads to the player's own seat or character, or else to any free seat. With `create=True`, it leads to
    a new room, and with `private=True`, to a new room that others join by giving its code as `room`.

    `options` are those of a new room, and a join by kind takes only a room that has them. `where` gives values that the
    room's metadata must have. `account` is the result of `log_in`, or the credentials for it.
    """
    limits = on_sockets(manager, 'join').limits
    wishes = {'create': create, 'options': options, 'where': where, 'private': private, 'account': account}
    return Visit(manager, lambda target: dial(target, limits, tls, lag), url, room, credentials, **wishes)


class Server:
    """A manager's open port, from `listen`. It closes after its `with` block, on `close()`, or with the manager."""

    def __init__(
        self,
        manager: SubsystemManager,
        host: str,
        port: int,
        tls: ssl.SSLContext | None,
        origins: Iterable[str] | None,
        lag: Lag | None,
        static: Folder | None = None,
    ) -> None:
        endpoint = on_sockets(manager, 'listen')
        assert endpoint.server is not None
        if (tap := endpoint.shared.tap) and tap.is_replay:  # its players are in the recording, so nobody should find it
            host, port = '127.0.0.1', 0
        self._limits, self._logins = endpoint.limits, endpoint.server.logins
        self._time, self._rpc = manager.time, manager.get(Rpc)
        self._arrivals: deque[SocketLink] = deque()
        self._last_tick = -math.inf
        listener = Listener(
            self._on_link,
            host,
            port,
            limits=self._limits,
            routes={'/health': self._health},
            find_routes=lambda path: (manager.built(HttpRoutes), path),
            per_address=AddressLimits.from_conf(manager.conf),
            tls=tls,
            origins=origins,
            lag=lag,
            static=None if static is None else StaticFiles(static, manager.conf),
        )
        self.url, self.port = listener.url, listener.port
        root = manager.root_scope
        self._handles = (
            root.own(manager.tick_sched.add_task(self._accept, Slot.Receive, always=True)),
            root.defer(listener.close),
        )

    def close(self) -> None:
        """Closes the port. If the manager is still running, its clients are dropped and their seats are kept."""
        for handle in self._handles:
            handle.cancel()

    def __enter__(self) -> Self:
        """Returns the server, which closes at the end of the `with` block."""
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _accept(self, dt: float) -> None:
        self._last_tick = time.monotonic()
        for _ in range(len(self._arrivals)):
            if len(self._logins.waiting) >= self._limits.max_connections:
                self._make_room()
            self._rpc.accept(self._arrivals.popleft())

    def _make_room(self) -> None:
        """Rejects a link that hasn't sent `hello`, so that silent links can't keep players out."""
        silent = {login: network_of(login.caller.address) for login in self._logins.waiting if not login.said_hello}
        if oldest := choose_to_evict(silent):
            self._logins.turn_away(oldest, RemoteError('The server is full.', 'full'))

    # On the I/O thread

    def _on_link(self, link: SocketLink, path: str) -> None:
        if len(self._arrivals) < self._limits.max_connections + SPARE_SOCKETS:
            self._arrivals.append(link)
        else:  # the game has stalled, and links must not pile up
            link.close()

    def _health(self, request: object) -> Page:
        ticking = self._is_ticking()
        facts = {'status': 'ok' if ticking else 'stalled', 'ticks': self._time.all_ticks}
        return Page(200 if ticking else 503, json.dumps(facts) + '\n', 'application/json')

    def _is_ticking(self) -> bool:
        return time.monotonic() - self._last_tick < self._time.step + self._limits.heartbeat_seconds


def on_sockets(manager: SubsystemManager, action: str) -> Endpoint:
    """Returns the manager's endpoint, and limits its timeout clock to real time from now on."""
    if not manager.running:
        raise UsageError(f'Can\'t {action}: the manager is not running.\n  Call start() first, or use "with".')
    endpoint = manager.get(Endpoint)
    endpoint.clock.limit_to(time.perf_counter)
    return endpoint
