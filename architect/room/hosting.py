"""A worker on a port."""

from __future__ import annotations

import asyncio
import json
import ssl
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from ..host.network.address_limits import AddressLimits
from ..host.network.lag import Lag
from ..host.network.listener import Listener, Page
from ..host.network.routes import HttpRoutes
from ..host.network.socket_link import SocketLink
from ..host.network.static import Folder, StaticFiles
from ..remote.limits import Limits
from ..remote.room_errors import RoomError, Unavailable
from .lobby import LOBBY_PATH, Lobby
from .metrics import Metrics
from .save_monitor import MonitoredDirectory
from .storage import SqliteStorage
from .worker import Worker

_DRAIN_SECONDS = 20.0


async def host_rooms(
    worker: Worker,
    host: str = '127.0.0.1',
    port: int = 0,
    *,
    until: Callable[[], object],
    on_ready: Callable[[], object] = lambda: None,
    public_url: str | None = None,
    tls: ssl.SSLContext | None = None,
    origins: Iterable[str] | None = None,
    lag: Lag | None = None,
    static: Folder | None = None,
) -> None:
    """Runs a worker until `until()` holds, and drains it. `public_url` is where clients reach it, if not directly."""
    limits, loop = Limits.from_conf(worker.conf), asyncio.get_running_loop()
    per_address = AddressLimits.from_conf(worker.conf)
    lobby = Lobby(worker, limits, per_address.empty_rooms)
    worker.directory = directory = MonitoredDirectory(worker)

    def on_link(link: SocketLink, target: str) -> None:
        route = partial(loop.call_soon_threadsafe, lobby.route, link, target)
        if target.partition('?')[0] == LOBBY_PATH:  # a silent one costs the worker nothing
            link.call_when_readable(lambda: loop.is_closed() or route(), limits.login_seconds)
        else:
            route()

    def health(request: object) -> Page:
        is_stalled = time.perf_counter() - worker.pacer.last_round > limits.heartbeat_seconds
        status = 'draining' if worker.draining else 'stalled' if is_stalled else 'ok'
        code = 200 if status == 'ok' else 503
        if status == 'ok' and (directory.outage or directory.unsaved()):
            status = 'unsaved'  # still 200: a probe that restarted the worker would lose the unsaved play
        return Page(code, json.dumps({'status': status, 'rooms': len(worker.rooms)}) + '\n', 'application/json')

    def find_routes(path: str) -> tuple[HttpRoutes | None, str]:
        address, slash, rest = path.removeprefix('/rooms/').partition('/')
        room = worker.rooms.get(address)
        return room.manager.built(HttpRoutes) if room else None, slash + rest

    listener = Listener(
        on_link,
        host,
        port,
        limits=limits,
        routes={'/health': health, '/metrics': Metrics(worker, directory).page},
        find_routes=find_routes,
        per_address=per_address,
        tls=tls,
        origins=origins,
        lag=lag,
        static=None if static is None else StaticFiles(static, worker.conf, *_save_files(worker)),
        public_url=public_url,
        is_worker=True,
    )
    worker.url = public_url.replace('{port}', str(listener.port)) if public_url else listener.url
    try:
        await _run(worker, directory, on_ready, until)
    finally:
        listener.close()
        directory.storage.close()


def _save_files(worker: Worker) -> list[Path]:
    storage, own = worker.directory.storage, (kind.conf.get('SAVE_FILE') for kind in worker.kinds.values())
    files = [worker.conf.folder / file for file in own if file]
    return [*files, storage.path] if isinstance(storage, SqliteStorage) else files


async def _run(
    worker: Worker, directory: MonitoredDirectory, on_ready: Callable[[], object], until: Callable[[], object]
) -> None:
    """Runs the worker. Its drain is limited in time, and raises an error that names each room that it didn't save."""
    deadline = asyncio.timeout(None)

    def is_over() -> object:
        if (over := until()) and deadline.when() is None:
            deadline.reschedule(asyncio.get_running_loop().time() + _DRAIN_SECONDS)
            directory.begin_drain()
        return over

    worker.tasks.spawn(directory.retry_failed_saves())
    try:
        async with deadline:
            await worker.run(on_ready, is_over)
    except (TimeoutError, RoomError):
        if not worker.draining:
            raise
        if not directory.lost_in_drain():  # a room that was closing already may have been cut short
            raise Unavailable('The worker did not stop in time. Rooms that were closing may not be saved.') from None
    if lost := directory.lost_in_drain():
        rooms = ''.join(f'\n  {address}: {cause}' for address, cause in lost.items())
        raise Unavailable(f'These rooms could not be saved, and will come back from their last saves:{rooms}')
