"""`Room`: one manager in a worker, with its seats and its saves."""

from __future__ import annotations

import asyncio
import hashlib
import logging
import secrets
import time
from typing import TYPE_CHECKING, Any

from ..core.conf import Conf
from ..core.manager import SubsystemManager
from ..level import Scenes
from ..persistent import restore, snapshot
from ..remote import RemoteError, Rpc
from ..remote.endpoint import Endpoint
from ..remote.room_errors import NotOwner, RoomMissing
from ..sched.offloads import Offloads
from ..sched.task import Slot
from .directory import Commit
from .kinds import RoomKind
from .rooms import Rooms
from .seats import Seats
from .switchboard import Berth, Switchboard
from .travel import Travel

if TYPE_CHECKING:
    from .worker import Worker

log = logging.getLogger('architect')


class Room:
    def __init__(self, worker: Worker, address: str, kind: RoomKind, last_commit: int, saved: bytes | None) -> None:
        self.worker, self.address, self.kind, self.last_commit = worker, address, kind, last_commit
        self.is_open = True
        self.is_claimed = saved is not None
        """Whether a player, a character or another room has used it. Anyone can have a lobby open a room."""
        self.reported_seats: int | None = None
        self.due = self.used_at = now = time.perf_counter()
        """When its next tick is, and when it last had a player or a call."""
        self.save_at = now + kind.save_seconds * (0.5 + secrets.randbelow(500) / 1000)  # not all rooms at once
        self._serving = 0
        self._stopped = asyncio.Event()
        self.seats = Seats(self)
        berth = Berth()
        berth.room = self
        conf = Conf(worker.conf, overrides={'SEED': _seed(worker.conf['SEED'], address), **kind.conf})
        self.manager = manager = SubsystemManager(*worker.sources, conf=conf, side='server', services={Berth: berth})
        manager.tick_sched.add_task(self.seats.accept, Slot.Receive, always=True)
        self.travel = Travel(self)
        manager.start()
        try:
            manager.get(Rooms)  # it refuses a slip in the name of one of its conf keys
            self.rpc, self.switchboard = manager.get(Rpc), manager.get(Switchboard)
            endpoint = manager.get(Endpoint)
            assert endpoint.server is not None
            self.server, self._limits = endpoint.server, endpoint.limits
            manager.get(Offloads).executor = worker.offloads
            if saved is not None:
                restore(manager, saved)
            elif kind.scene:
                manager.get(Scenes).load(kind.scene)
        except BaseException:
            self.stop()
            raise

    @property
    def is_in_use(self) -> bool:
        return bool(self.seats.taken or self._serving or self.switchboard.waiting)

    async def serve(self, *request: Any) -> Any:
        """Answers a request from a lobby or from another room. A later release may add fields at the end."""
        self.used_at = time.perf_counter()
        self._serving += 1
        try:
            return await self._serve(request)
        finally:
            self._serving -= 1

    def save_soon(self) -> None:
        self.save_at = 0

    async def save(self) -> None:
        if not self.is_open:
            raise NotOwner(f'{self.address} has closed.')
        await self.write(self.commit(release=False))

    def commit(self, *, release: bool, keep: bool = True) -> Commit:
        """The room as it is now. Call it between ticks."""
        self.save_at = time.perf_counter() + self.kind.save_seconds
        data = snapshot(self.manager) if keep else None
        self.last_commit += 1
        return Commit(self.last_commit, data, list(self.travel.sent), set(self.travel.taken), release)

    async def write(self, commit: Commit) -> None:
        try:
            await self.worker.post.blocking(self.worker.directory.commit, self.address, commit)
        except NotOwner:
            self.worker.abandon(self)
            raise
        self.travel.sent = [parcel for parcel in self.travel.sent if parcel.commit > commit.number]
        self.travel.taken -= set(commit.taken)

    def stop(self) -> None:
        """Its players are told that the server is shutting down, and so look for the room again."""
        self.is_open = False
        self._stopped.set()
        self.seats.close()
        try:
            self.manager.stop()
        except Exception:
            log.exception('%s failed as it stopped.', self.address)

    async def _serve(self, request: tuple[Any, ...]) -> Any:
        match request:
            case ['reserve', held, *more]:
                await self._take_in()
                return self.worker.url, self.seats.reserve(held, more[0] if more else None, self._limits.login_seconds)
            case ['holds', player, *_]:
                await self._take_in()
                return self.seats.holds(player)
            case ['open', *_]:
                self.is_claimed = True
            case ['call', sender, name, args, kwargs, *_]:
                self.is_claimed = True
                return await self._answer(sender, name, args, kwargs)
            case ['arrived', player, address, *_]:
                self.travel.forget_departure(player, address)
                await self.save()  # the other room says it only until it is answered
            case _:
                raise RemoteError(f"The worker of {self.address} doesn't know the request {request[0]!r}.", 'unknown')
        return None

    async def _answer(self, *call: Any) -> Any:
        """A room that has stopped ticks no more, so what waits for it must fail."""
        if not self.manager.running:  # the game has ended it, and it has yet to be closed
            raise NotOwner(f'{self.address} is closing. Try again.')
        answer, stop = self.switchboard.answer(*call), asyncio.create_task(self._stopped.wait())
        try:
            await asyncio.wait([answer, stop], return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise NotOwner(f'{self.address} closed before it answered.')
            return answer.result()
        finally:
            answer.cancel()
            stop.cancel()

    async def _take_in(self) -> None:
        if not self.kind.seats:
            raise RoomMissing(f'There is no room {self.address!r} that has seats.')
        try:
            await self.travel.take_in()
        except NotOwner:
            self.worker.abandon(self)
            raise
        if not self.is_open:
            raise NotOwner(f'{self.address} has just closed. Try again.')


def _seed(seed: int | None, address: str) -> int | None:
    """Each room has its own, and the same one in any process."""
    return None if seed is None else int.from_bytes(hashlib.sha256(f'{seed} {address}'.encode()).digest()[:4])
