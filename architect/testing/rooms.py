"""A server of rooms and its clients on the test's own thread, with no network."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from ..core.boot import Source
from ..core.conf import Conf, ConfSource
from ..core.manager import SubsystemManager
from ..remote import Link, MemoryLink
from ..remote.limits import Limits
from ..room import Visit
from ..room.directory import WorkerFacts
from ..room.lobby import Lobby
from ..room.storage import SqliteStorage
from ..room.worker import Worker
from ..sched.future import Future

_MOST_TICKS = 1000
_TURNS_TO_SETTLE = 20
"""Of the loop, after a tick. What needs more goes on after the next."""


class LocalRooms:
    """The real worker and lobby, ticked by hand. No room is disposed of, and an error in a tick is raised."""

    def __init__(self, *sources: Source, conf: ConfSource = None) -> None:
        settings = Conf(conf)
        self._folder = TemporaryDirectory()
        self._storage = SqliteStorage(Path(self._folder.name, 'rooms.db'))
        self._worker = worker = Worker(settings, self._storage, sources)
        worker.post.blocking = _at_once  # type: ignore[method-assign, assignment]
        worker.offloads = None  # type: ignore[assignment]
        worker.directory.renew(WorkerFacts('', True), settings['LEASE_SECONDS'])
        self._lobby = Lobby(worker, Limits())
        self._clients: list[SubsystemManager] = []
        self._loop = asyncio.new_event_loop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._loop.run_until_complete(self._stop())
        self._loop.close()
        self._storage.close()
        self._folder.cleanup()

    def __getitem__(self, address: str) -> SubsystemManager:
        """The manager of the room at that address, which is made if need be."""
        self._loop.run_until_complete(self._worker.ask_room(address, 'open', create=True))
        return self._worker.rooms[address].manager

    def join(self, client: SubsystemManager, room: str, credentials: Any = None) -> Visit:
        """Seats a client as `join_room` does, and ticks until it is in. A refusal is raised."""
        if client not in self._clients:
            self._clients.append(client)
        visit = Visit(client, self._open_link, '', room, credentials, create=False)
        self.result(visit.joined)
        return visit

    def tick(self, n: int = 1) -> None:
        """Ticks the clients and then the rooms, `n` times."""
        for _ in range(n):
            self._loop.run_until_complete(self._tick())

    def result(self, start: Future[Any] | Callable[[], Future[Any]]) -> Any:
        """Ticks until a future settles, and gives its result.

        `Rooms` works only inside a worker, so pass a function that makes the call: `lambda: rooms.list()`.
        """

        async def begin() -> list[Future[Any]]:
            return [start() if callable(start) else start]

        (future,) = self._loop.run_until_complete(begin())
        for _ in range(_MOST_TICKS):
            if future.done():
                break
            self.tick()
        return future.result()

    def _open_link(self, target: str) -> Link:
        link = MemoryLink()
        self._loop.call_soon(self._lobby.route, link.other, target)
        return link

    async def _tick(self) -> None:
        for manager in (*self._clients, *(room.manager for room in self._worker.rooms.values())):
            if manager.running:
                manager.tick()
        for _ in range(_TURNS_TO_SETTLE):
            await asyncio.sleep(0)

    async def _stop(self) -> None:
        for room in self._worker.rooms.values():
            room.stop()
        await self._worker.post.close()


async def _at_once(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **kwargs)
