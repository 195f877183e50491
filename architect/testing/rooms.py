"""`LocalRooms`: a server of rooms and its clients, on the test's own thread and with no network."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from ..base.errors import UsageError
from ..core.config.conf import Conf, ConfSource
from ..core.discovery.boot import Source
from ..core.manager import SubsystemManager
from ..host import LobbyLogin, Visit
from ..host.network.lobby_client import LobbyClient
from ..remote import Link, MemoryLink
from ..remote.limits import Limits
from ..room.directory import WorkerInfo
from ..room.kinds import RoomInfo, with_temporary_saves
from ..room.listing import list_through
from ..room.lobby import Lobby
from ..room.storage import SqliteStorage
from ..room.worker import Worker
from ..sched.future import Future

_MAX_TICKS = 1000
_LOOP_ITERATIONS_PER_TICK = 20
"""Work that needs more iterations of the asyncio loop continues after the next tick."""


class LocalRooms:
    """A server of rooms for tests. It runs the real worker and lobby, and ticks only when you tell it to.

    Use it in a `with` block. It takes the same sources and `conf` as `SubsystemManager`. The rooms and their `Store`
    are kept in a temporary folder. No room is autosaved or closed for being idle, and an error in a tick is raised.
    """

    def __init__(self, *sources: Source, conf: ConfSource = None) -> None:
        self._folder = TemporaryDirectory()
        with ExitStack() as undo:
            undo.callback(self._folder.cleanup)
            settings = with_temporary_saves(Conf(conf), self._folder.name)
            self._storage = SqliteStorage(Path(self._folder.name, 'rooms.db'))
            undo.callback(self._storage.close)
            self._worker = worker = Worker(settings, self._storage, sources)
            undo.pop_all()
        worker.background.kinds.clear()
        worker.tasks.blocking = _at_once  # type: ignore[method-assign, assignment]
        worker.offloads = None
        worker.directory.renew(WorkerInfo('', True), settings['LEASE_SECONDS'])
        self._lobby = Lobby(worker, Limits())
        self._clients: dict[SubsystemManager, list[Link]] = {}
        self._loop = asyncio.new_event_loop()

    def __enter__(self) -> Self:
        """Returns the server. Leaving the block stops its rooms and deletes their saves."""
        return self

    def __exit__(self, *error: object) -> None:
        self._loop.run_until_complete(self._stop())
        self._loop.close()
        self._storage.close()
        self._folder.cleanup()

    def __getitem__(self, address: str) -> SubsystemManager:
        """Returns the manager of the room at that address, and creates or opens the room if necessary.

        Inside `tick` or `result` it cannot open a room, and raises `UsageError` if the room is not open.
        """
        if not self._loop.is_running():
            self._loop.run_until_complete(self._worker.ask_room(address, 'open', create=True))
        elif address not in self._worker.rooms:
            raise UsageError(f'{address} is not open.\n  Look it up before the call of result or tick.')
        return self._worker.rooms[address].manager

    def join(
        self,
        client: SubsystemManager,
        *,
        credentials: Any = None,
        room: str | None = None,
        create: bool = False,
        options: Any = None,
        where: Mapping[str, Any] | None = None,
        private: bool = False,
        account: Any = None,
    ) -> Visit:
        """Joins a client as `architect.host.join` does, ticks until it has logged in, and returns its `Visit`.

        If the join fails, this raises its error, such as `RoomFull`.
        """
        wishes = {'create': create, 'options': options, 'where': where, 'private': private, 'account': account}
        visit = Visit(client, self._lobby_of(client).open_link, '', room, credentials, **wishes)
        self.result(visit)
        return visit

    def log_in(self, client: SubsystemManager, credentials: Any = None, *, token: str | None = None) -> LobbyLogin:
        """Logs a client in as `architect.host.log_in` does, and ticks until that is done. Raises its error."""
        login = LobbyLogin(self._lobby_of(client), credentials, token)
        self.result(login)
        return login

    def list_rooms(
        self,
        client: SubsystemManager,
        *,
        kind: str | None = None,
        where: Mapping[str, Any] | None = None,
        account: LobbyLogin | None = None,
    ) -> list[RoomInfo]:
        """Returns the rooms that `architect.room.list_rooms` would show this client. Raises its error."""
        return list(self.result(list_through(self._lobby_of(client), kind, where, account)))

    def drop(self, client: SubsystemManager) -> None:
        """Breaks a client's connection. Raises `UsageError` if the client has not joined this server.

        The client reconnects by itself. To simulate a crash, stop it afterwards.
        """
        if client not in self._clients:
            raise UsageError('That client has not joined this server.')
        for link in self._clients[client]:
            link.close()

    def restart(self) -> None:
        """Saves and stops every room, as SIGTERM does. Their clients log in again during the next ticks."""
        for room in list(self._worker.rooms.values()):
            self._loop.run_until_complete(self._worker.close_room(room, keep=True, hand_over=True))

    def tick(self, n: int = 1) -> None:
        """Ticks the clients and then the rooms, `n` times."""
        for _ in range(n):
            self._loop.run_until_complete(self._tick())

    def result(self, start: Future[Any] | Callable[[], Future[Any]]) -> Any:
        """Ticks until a future is done, at most 1,000 times, and returns its result or raises its error.

        `Rooms` works only inside a worker, so for its methods pass a function that makes the call, such as `lambda:
        rooms.list()`.
        """

        async def begin() -> list[Future[Any]]:
            return [start() if callable(start) else start]

        (future,) = self._loop.run_until_complete(begin())
        for _ in range(_MAX_TICKS):
            if future.done():
                break
            self.tick()
        return future.result()

    def _lobby_of(self, client: SubsystemManager) -> LobbyClient:
        return LobbyClient(client, partial(self._open_link, self._clients.setdefault(client, [])), '')

    def _open_link(self, opened: list[Link], target: str) -> Link:
        link = MemoryLink()
        opened.append(link)
        self._loop.call_soon(self._lobby.route, link.other, target)
        return link

    async def _tick(self) -> None:
        for manager in (*self._clients, *(room.manager for room in self._worker.rooms.values())):
            if manager.running:
                manager.tick()
        for room in list(self._worker.rooms.values()):
            if not room.manager.running:  # the game ended it
                await self._worker.close_room(room, keep=room.kind.keep)
        for _ in range(_LOOP_ITERATIONS_PER_TICK):
            await asyncio.sleep(0)

    async def _stop(self) -> None:
        for room in self._worker.rooms.values():
            room.stop()
        await self._worker.tasks.close()


async def _at_once(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **kwargs)
