"""`Room`: one manager in a worker, with its seats and its saves."""

from __future__ import annotations

import asyncio
import hashlib
import logging
import math
import secrets
import time
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ..core.config.conf import Conf
from ..core.manager import SubsystemManager
from ..level import Scenes
from ..persistent import SaveError, restore
from ..remote import Joined, Left, RemoteError, Rpc
from ..remote.endpoint import Endpoint
from ..remote.room_errors import NotOwner, RoomFull, RoomMissing
from ..sched.offloads import Offloads
from ..sched.task import Slot
from .directory import Commit
from .guard import Identity
from .kinds import RoomKind, kind_of
from .match import Details, MatchRecord, MatchState, has_values
from .matchmaking import Queue, leave_out_the_game
from .room_rpc import RoomContext, RoomRpc
from .rooms import Rooms
from .seats import Seats
from .snapshots import Snapshots
from .tickets import match_of
from .transfer import Transfers

if TYPE_CHECKING:
    from .worker import Worker

log = logging.getLogger('architect')

T = TypeVar('T')


class Room:
    def __init__(
        self,
        worker: Worker,
        address: str,
        kind: RoomKind,
        last_commit: int,
        saved: bytes | None,
        match_id: str | None = None,
        is_marked_unused: bool = False,
        record: MatchRecord | None = None,
    ) -> None:
        self.worker, self.address, self.kind, self.last_commit = worker, address, kind, last_commit
        self.is_open = True
        self.match_id = match_id
        """For a room that is not kept, an id that tells it from earlier rooms at the same address."""
        self.is_worth_saving = saved is not None
        """Whether a player, a character or another room has ever used it. Anyone can make a lobby open a room."""
        self.opened_for = ''
        """The network address of the first client that asked for a seat."""
        self._is_marked_unused = is_marked_unused
        self._is_needed = saved is not None and not kind.keep
        self.saved_players: dict[int | str, int] = {}
        """The players whose characters a crash could restore here, each with the latest commit that holds them."""
        self.reported: tuple[int, Details] | None = None
        """The `listing` that the directory has."""
        self._saved, self._record = saved, record or MatchRecord()
        self.match = MatchState(self._record, worker.kinds.options(kind_of(address)))
        self.due = self.used_at = now = time.perf_counter()
        """When the next tick is due, and when the room last had a player or a call."""
        self.save_at = now + kind.save_seconds * (0.5 + secrets.randbelow(500) / 1000)  # not all rooms at once
        self.autosave: asyncio.Task[None] | None = None
        self._serving = 0
        self._stopped = asyncio.Event()
        self._early_requests: list[Callable[[], Coroutine[Any, Any, None]]] | None = []
        self.seats, self.snapshots = Seats(self), Snapshots(self)
        context = RoomContext()
        context.room = self
        conf = Conf(worker.conf, overrides={'SEED': _seed(worker.conf['SEED'], address), **kind.conf})
        self.manager = manager = SubsystemManager(
            *worker.sources, conf=conf, side='server', services={RoomContext: context}
        )
        manager.tick_sched.add_task(self.seats.accept, Slot.Receive, always=True)
        self.transfers = Transfers(self)
        manager.events.on(Joined, self.match.on_joined, capture=True, priority=math.inf)
        manager.events.on(Left, self.match.on_left, capture=True, priority=math.inf)
        if kind.queue:
            manager.INITIALIZED.on(leave_out_the_game)

    def boot(self) -> Self:
        """Starts the manager, and loads the save or the scene. It may run on another thread."""
        manager, saved, self._saved = self.manager, self._saved, None
        manager.start()
        try:
            if self.kind.queue:
                manager.get(Queue)
            manager.get(Rooms)  # building it rejects a misspelling of its conf keys
            self.rpc, self.room_rpc = manager.get(Rpc), manager.get(RoomRpc)
            endpoint = manager.get(Endpoint)
            assert endpoint.server is not None
            self.server, self._limits = endpoint.server, endpoint.limits
            self.server.match_id = self.match_id
            manager.get(Offloads).executor = self.worker.offloads
            if saved is not None:
                self.match.load(self._record)  # like the world, it replaces what the boot has set
                restore(manager, saved)
                self.saved_players = dict.fromkeys(self.server.avatars.players, self.last_commit)
            elif self.kind.scene:
                manager.get(Scenes).load(self.kind.scene)
        except BaseException:
            self.stop()
            raise
        return self

    def begin(self) -> None:
        """Makes a room that has booted due for its first tick, and starts the requests that its boot has made."""
        self.due = self.used_at = time.perf_counter()
        early, self._early_requests = self._early_requests or [], None
        for request in early:
            self.spawn(request)

    def spawn(self, request: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if self._early_requests is None:
            self.worker.tasks.spawn(request())
        else:
            self._early_requests.append(request)

    @property
    def is_in_use(self) -> bool:
        return bool(self.seats.taken or self._serving or self.room_rpc.waiting)

    @property
    def listing(self) -> tuple[int, Details]:
        return self.seats.taken, self.match.details()

    def is_evictable(self) -> bool:
        """Whether the room may be closed before `idle_seconds` have passed, to make space for another."""
        is_busy = self._serving or self.room_rpc.waiting or any(each.connected for each in self.server.callers)
        return not is_busy and bool(self.opened_for or not self.may_be_revisited)

    @property
    def may_be_revisited(self) -> bool:
        """Whether a player or another room may come back. If so, eviction saves the room even if it is a match."""
        return self._is_needed or bool(self.server.session_count)

    def is_other_match(self, match_id: str | None) -> bool:
        """Whether a ticket or a character was meant for an earlier room at this address."""
        return bool(match_id and self.match_id and match_id != self.match_id)

    def mark_used(self, *, needed: bool = True) -> None:
        """Makes the room worth saving. If it is `needed`, it is among the last to be evicted."""
        if self._is_marked_unused:
            self.worker.tasks.spawn(self.in_directory(self.worker.directory.mark_used, self.address))
        self.is_worth_saving, self._is_marked_unused = True, False
        self._is_needed |= needed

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
        async with self.snapshots.lock:
            if not self.is_open:
                raise NotOwner(f'{self.address} has closed.')
            commit = await self.commit(release=False)
        await self.write(commit)

    async def commit(self, *, release: bool, keep: bool = True) -> Commit:
        """Takes a snapshot of the room, as its next commit. Call it between ticks, holding `snapshots.lock`."""
        self.save_at = time.perf_counter() + self.kind.save_seconds
        self.last_commit += 1
        self.saved_players.update(dict.fromkeys(self.server.avatars.players, self.last_commit))
        sent, taken, match = list(self.transfers.sent), set(self.transfers.taken), self.match
        commit = Commit(self.last_commit, None, sent, taken, release, self.match_id, match.record(), match.ending)
        return replace(commit, snapshot=await self.snapshots.take()) if keep else commit

    async def write(self, commit: Commit) -> None:
        await self.in_directory(self.worker.directory.commit, self.address, commit)
        self.saved_players = {player: last for player, last in self.saved_players.items() if last >= commit.number}
        self.transfers.sent = [transfer for transfer in self.transfers.sent if transfer.commit > commit.number]
        self.transfers.taken -= set(commit.taken)

    async def in_directory(self, method: Callable[..., T], *args: Any) -> T:
        """Calls a method of the directory. If that shows that another worker owns the room, the room stops."""
        try:
            return await self.worker.tasks.blocking(method, *args)
        except NotOwner:
            self.worker.abandon(self)
            raise

    async def receive_transfers(self) -> None:
        """Spawns the characters that are waiting to enter this room. This must finish before a player gets a seat."""
        if not self.kind.seats:
            raise RoomMissing(f'There is no room {self.address!r} that has seats.')
        incoming = await self.in_directory(self.worker.directory.incoming_transfers, self.address)
        await self.snapshots.finished()
        self._require_running()
        self.transfers.unpack(incoming)

    def stop(self) -> None:
        """Stops the manager. The players are told that the server is shutting down, so they look for the room again."""
        self.snapshots.join()
        self.is_open = False
        self._stopped.set()
        self.seats.close()
        if (endpoint := self.manager.built(Endpoint)) and endpoint.server:
            endpoint.server.match_id = None  # the match is not over if its manager is still running
        try:
            self.manager.stop()
        except Exception:
            log.exception('%s failed as it stopped.', self.address)

    async def _serve(self, request: tuple[Any, ...]) -> Any:
        match request:
            case ['reserve', held, *more]:
                seat = self.worker.url, await self._reserve(held, *more)
                return (*seat, self.match.code) if more[3:] else seat  # only a lobby that sends wishes knows codes
            case ['holds', player, *_]:
                return await self._holds(player) and (self.match_id or True)
            case ['open', 'revive', *_]:  # if it is evicted, its players will reopen it
                self.mark_used(needed=not self.kind.seats)
            case ['open', 'queue', *_]:  # it is used once a player is on the way
                pass
            case ['open', *_]:
                self.mark_used()
            case ['call', sender, name, args, kwargs, *_]:
                self.mark_used()
                return await self._answer(sender, name, args, kwargs)
            case ['arrived', player, address, *_]:
                await self.snapshots.finished()
                self.transfers.forget_departure(player, address)
                await self.save()  # the other room stops repeating this once it has an answer
            case _:
                raise RemoteError(f"The worker of {self.address} doesn't know the request {request[0]!r}.", 'unknown')
        return None

    async def _reserve(
        self,
        held: str | None,
        asked_by: str | None = None,
        moving_player: int | str | None = None,
        network: str = '',
        wishes: dict[str, Any] | None = None,
        *_: object,
    ) -> str:
        """`wishes` may hold the `options` and the `where` that the room must have, and the client's `identity`."""
        self.opened_for = self.opened_for or network
        await self.receive_transfers()
        if self.is_other_match(match_of(held)):
            raise RoomMissing(f'That match in {self.address} has ended.')
        if self.match.ending:
            raise NotOwner(f'{self.address} is closing. Try again.')
        wishes, details = wishes or {}, self.match.details()
        where = None if wishes.get('may_be_new') and not self.seats.taken else wishes.get('where')
        if not has_values(details.options, wishes.get('options')) or not details.fits(where):
            raise RoomFull(f"{self.address} doesn't fit the filter.")
        identity = Identity(*wishes['identity'][:2]) if wishes.get('identity') else None
        ticket = self.seats.reserve(held, asked_by, moving_player, network, self._limits.login_seconds, identity)
        if asked_by == 'move':
            self.mark_used()
        return ticket

    async def _holds(self, player: int | str) -> bool:
        """Answers whether this room has the player.

        False lets the player begin a new character elsewhere, so it must still be the answer after a crash.
        """
        await self.receive_transfers()
        await self.transfers.finish_sending(player)
        if player in self.saved_players and not self.seats.holds(player):
            try:
                await self.save()
            except SaveError:
                return True
        self._require_running()
        return self.seats.holds(player)

    async def _answer(self, *call: Any) -> Any:
        """Answers a call from another room. Raises `NotOwner` if this room stops first, because no tick will run it."""
        self._require_running()
        answer, stop = self.room_rpc.answer(*call), asyncio.create_task(self._stopped.wait())
        try:
            await asyncio.wait([answer, stop], return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise NotOwner(f'{self.address} closed before it answered.')
            return answer.result()
        finally:
            answer.cancel()
            stop.cancel()

    def _require_running(self) -> None:
        if not self.manager.running:  # it has closed, or the game has stopped it and it will close soon
            raise NotOwner(f'{self.address} is closing. Try again.')


def _seed(seed: int | None, address: str) -> int | None:
    """Derives a room's seed, which differs for each address and is the same in every process."""
    return None if seed is None else int.from_bytes(hashlib.sha256(f'{seed} {address}'.encode()).digest()[:4])
