"""`Worker`: the rooms of one process. It runs on an asyncio loop, and a tick is never interrupted."""

from __future__ import annotations

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from ..core.config.conf import Conf
from ..core.discovery.boot import Source
from ..persistent import SaveError
from ..remote.addresses import choose_to_evict
from ..remote.room_errors import NotOwner, RoomError, Unavailable
from .background import Background
from .booting import Booter
from .directory import Directory, WorkerInfo
from .guard import find_guard
from .kinds import Kinds, RoomInfo, kind_of
from .match import Details, MatchRecord
from .pacing import Pacer
from .private import is_private, new_code, new_private_address
from .room import Room
from .storage import Storage
from .unloadable import UnloadableSaves
from .worker_rpc import WorkerRpc
from .worker_tasks import AddressLocks, WorkerTasks

log = logging.getLogger('architect')

_RETRY_SECONDS = 0.5
_SECONDS_BETWEEN_SWEEPS = 60
_IDLE_HEARTBEAT_SECONDS = 2.5
_STOP_POLL_SECONDS, _IDLE_STOP_POLL_SECONDS = 0.05, 0.5


class Worker:
    def __init__(self, conf: Conf, storage: Storage, sources: Sequence[Source] = ()) -> None:
        self.conf, self.sources, self.kinds = conf, sources, Kinds(conf)
        self.id = secrets.token_hex(6)
        self.url = ''
        """The URL at which clients reach this worker. Set it before `run`."""
        self.rooms: dict[str, Room] = {}
        self.directory = Directory(storage, self.id)
        self.tasks = WorkerTasks()
        self.rpc = WorkerRpc(storage, self.tasks, self.id, self._serve)
        self.pacer = Pacer(self.rooms, self._after_tick, self.fail)
        self.offloads: ThreadPoolExecutor | None = ThreadPoolExecutor(thread_name_prefix='architect-offload')
        self.background = Background()
        self.background.kinds = {name for name, kind in self.kinds.items() if kind.background}
        self.draining = False
        self.observers: list[Callable[[Room], object]] = []
        """Functions to call with each room that has booted, once it is in `rooms`."""
        self._locks, self.booter = AddressLocks(), Booter(self, self._add)
        self._unloadable = UnloadableSaves()
        self._beat = asyncio.Event()
        self._connected_since = math.inf
        self._leased_until = -math.inf
        self._state_at_last_sweep: object = None
        self._sweep_at = 0.0
        self.guard = find_guard(self)

    @property
    def workers(self) -> dict[str, WorkerInfo]:
        """The workers that were alive when the directory was last read."""
        return self.directory.alive

    def try_each_kind(self) -> dict[str, str | None]:
        """Boots and stops one room of each kind, so that an error shows at startup and not at the first join.

        For each kind that has seats, returns what checks its logins: an `@Authenticate` method, 'The lobby' or None.
        """
        return self.booter.try_each_kind()

    async def run(self, on_ready: Callable[[], object], until: Callable[[], object]) -> None:
        """Hosts rooms until `until()` is true. Then it drains: it saves the rooms and hands them to other workers."""
        try:
            await self.tasks.blocking(self.directory.database_id)  # rejects an unknown layout before any write
            await self._heartbeat()
            self._connected_since = -math.inf  # it has seen no outage, so it may take over rooms at once
            for job in (self.rpc.receive(), self._keep_lease(), self.pacer.run()):
                self.tasks.spawn(job)
            on_ready()
            while not until():
                await asyncio.sleep(_STOP_POLL_SECONDS if self.rooms else _IDLE_STOP_POLL_SECONDS)
            await self._drain()
        finally:
            self.draining = True  # so that a room which is booting doesn't open
            for room in self.rooms.values():
                room.stop()
            await self.tasks.close()
            self.rpc.interrupt()
            self.background.close()
            if self.offloads:
                self.offloads.shutdown()

    # For lobbies and rooms

    async def ask_room(
        self,
        address: str,
        op: str,
        *args: Any,
        create: bool = False,
        record: MatchRecord | None = None,
        wanted: dict[str, Any] | None = None,
    ) -> Any:
        """Sends a request to a room, on whichever worker owns it, and returns the reply. See `Directory.locate`."""
        self.kinds.of(address)
        locate = partial(
            self.directory.locate,
            address,
            create=create,
            for_lobby=op == 'reserve',
            take_over=self._may_take_over(),
            match=record,
            wanted=wanted,
        )
        if create:
            # A worker's sweep discards a new room that no request has reached yet. Then it is placed again.
            with suppress(NotOwner):
                return await self.rpc.ask(await self.tasks.blocking(locate), address, op, *args)
        return await self.rpc.ask(await self.tasks.blocking(locate), address, op, *args)

    async def new_address(self, kind: str, *, private: bool = False) -> str:
        return new_private_address(kind) if private else await self.tasks.blocking(self.directory.new_address, kind)

    def new_record(self, kind: str, options: Any, *, private: bool = False) -> MatchRecord:
        """Returns the record of a new room. Raises `BadOptions`."""
        return MatchRecord(self.kinds.options(kind).checked(options or {}), new_code() if private else None)

    async def create(self, kind: str, name: str | None = None, options: Any = None, private: bool = False) -> str:
        self.kinds.named(kind)
        record = self.new_record(kind, options, private=private)
        address = await self.new_address(kind, private=private) if name is None else f'{kind}.{name}'
        await self.ask_room(address, 'open', create=True, record=record)
        return address

    async def list(
        self, kind: str | None = None, where: dict[str, Any] | None = None, *, with_private: bool = False
    ) -> list[RoomInfo]:
        wanted, found = self.kinds if kind is None else {kind: self.kinds.named(kind)}, []
        for address, (row, stored) in (await self.tasks.blocking(self.directory.listings_in_detail)).items():
            if (each := wanted.get(kind_of(address))) and (with_private or not is_private(address)):
                players, details = self.rooms[address].listing if address in self.rooms else (row.players, stored)
                if details.fits(where):
                    metadata, options = dict(details.metadata), dict(details.options)
                    found.append(RoomInfo(address, players, each.seats, details.locked, metadata, options))
        return found

    def abandon(self, room: Room) -> None:
        """Stops a room that another worker has taken over. What happened in it since its last save is lost."""
        if room.is_open:
            log.warning('%s has moved to another worker, so it stops here.', room.address)
            self._stop(room)

    def fail(self, room: Room) -> None:
        """Stops a room without saving, because its world may be half ticked. Call it while handling the error.

        When its players reconnect, the room reopens from its last save.
        """
        log.exception('%s failed, and goes back to its last save.', room.address)
        self._stop(room, failed=True)
        self.tasks.spawn(self._release(room.address))

    # Opening and closing

    async def _serve(self, address: str, op: str, *args: Any) -> Any:
        may_pass_over = op == 'reserve' or (op == 'holds' and any(args[1:2]))
        async with self._locks.hold(address):
            room = self.rooms.get(address) or await self._open(address, may_pass_over)
        reply = await room.serve(op, *args)
        if op == 'reserve' and room.seats.taken == room.kind.seats:  # so that other lobbies stop asking it
            self.tasks.spawn(self._report(room))
        return reply

    async def _open(self, address: str, may_pass_over: bool) -> Room:
        last_commit, saved = await self.tasks.blocking(self.directory.load, address)
        try:
            kind = self.kinds.of(address)
            if may_pass_over:
                self._unloadable.pass_over(address, saved)
            about = await self.tasks.blocking(self.directory.about, address, is_match=not kind.keep)
            await self._evict_if_full()
            if not (self.draining or self._is_full):
                await self.booter.boot(address, partial(Room, self, address, kind, last_commit, saved, *about))
            if address not in self.rooms:
                raise Unavailable(f'No worker can host {address} just now. Try again in a moment.')
            return self.rooms[address]
        except Exception as error:
            await self.tasks.blocking(self.directory.release, address)
            if isinstance(error, RoomError):
                raise
            if saved and isinstance(error, SaveError):
                self._unloadable.add(address, kind, saved)
                if may_pass_over:
                    self._unloadable.pass_over(address, saved)
            else:
                log.exception("%s can't be opened.", address)
            raise RoomError(f"{address} can't be opened.") from None

    def _add(self, room: Room) -> None:
        if not self.rooms:
            self._beat.set()  # an idle worker has a slower heartbeat
        self.rooms[room.address] = room
        room.begin()
        self.pacer.wake()
        for observe in self.observers:
            observe(room)
        if room.listing[1] != Details():  # so that other workers' filters find it at once
            self.tasks.spawn(self._report(room))

    @property
    def _is_full(self) -> bool:
        return len(self.rooms) + self.booter.in_progress >= int(self.conf['MAX_ROOMS'])

    async def _evict_if_full(self) -> None:
        """At MAX_ROOMS, closes an empty room of the network address that has opened the most."""
        tried = set[Room]()
        while self._is_full and not self.draining:
            empty = [room for room in self.rooms.values() if room.is_evictable() and room not in tried]
            empty.sort(key=lambda room: (room.may_be_revisited, bool(room.server.logins.waiting), room.is_worth_saving))
            if not (chosen := choose_to_evict({room: room.opened_for for room in empty})):
                return
            tried.add(chosen)
            keep = chosen.kind.keep or chosen.may_be_revisited
            closing = self.tasks.spawn(self.close_room(chosen, keep=keep, only_if=Room.is_evictable))
            await asyncio.shield(closing)  # its save must go on if this request times out

    async def close_room(
        self, room: Room, *, keep: bool, hand_over: bool = False, only_if: Callable[[Room], bool] = lambda room: True
    ) -> None:
        """Saves, stops and releases a room. The snapshot comes first, so that it holds the players' avatars."""
        async with self._locks.hold(room.address):
            try:
                async with room.snapshots.lock:
                    if not room.is_open or not only_if(room):  # a request may have come since it was chosen
                        return
                    commit = await room.commit(release=True, keep=keep and room.is_worth_saving)
            except Exception:
                if not hand_over and room.manager.running:  # closing would lose it, so it stays
                    log.exception("%s can't be saved, so it stays open.", room.address)
                    room.used_at = time.perf_counter()
                    return
                self._stop(room)
                await self.tasks.blocking(self.directory.release, room.address)
                raise
            self._stop(room)
            while True:
                try:
                    await room.write(commit)
                    break
                except NotOwner:
                    return
                except Unavailable:
                    await asyncio.sleep(_RETRY_SECONDS)
        if hand_over and len(self.workers) > 1:
            with suppress(RoomError):
                await self.tasks.blocking(self.directory.locate, room.address)

    def _stop(self, room: Room, *, failed: bool = False) -> None:
        self.rooms.pop(room.address, None)
        self.pacer.retire(room, failed=failed)
        room.stop()

    def _after_tick(self, room: Room, now: float) -> None:
        if not room.manager.running:  # the game ended it
            room.due = math.inf  # keep the address until it is closed, or a request could reopen its old save
            self.tasks.spawn(self.close_room(room, keep=room.kind.keep))
        elif room.is_in_use:
            room.used_at = now
        elif now - room.used_at > room.kind.idle_seconds and self._connected_since < math.inf:
            room.used_at = now
            self.tasks.spawn(self.close_room(room, keep=room.kind.keep, only_if=lambda room: room.used_at <= now))
        # One at a time, or snapshots would pile up whenever a save takes longer than save_seconds.
        if now >= room.save_at and room.manager.running and (room.autosave is None or room.autosave.done()):
            room.save_at = now + room.kind.save_seconds
            if room.is_worth_saving and self._connected_since < math.inf:  # in an outage, snapshots would only pile up
                room.autosave = self.tasks.spawn(room.save())

    async def _release(self, address: str) -> None:
        async with self._locks.hold(address):
            if address not in self.rooms:
                await self.tasks.blocking(self.directory.release, address)

    async def _drain(self) -> None:
        """Saves and hands over every room. In an outage it keeps trying, until hosting.py's deadline cancels it."""
        self.draining = True
        with suppress(Unavailable):
            await self._heartbeat()
        closing = [self.tasks.spawn(self.close_room(room, keep=True, hand_over=True)) for room in self.rooms.values()]
        outcomes = await asyncio.gather(*closing, return_exceptions=True)
        while self._locks.users:  # those that were closing already
            await asyncio.sleep(0.01)
        with suppress(Unavailable):
            await self.tasks.blocking(self.directory.renew, WorkerInfo(self.url, False), 0)
        if any(outcomes):
            raise RoomError('Some rooms could not be saved. They will come back from their last saves.')

    # The lease

    async def _keep_lease(self) -> None:
        while True:
            seconds = min(self.conf['LEASE_SECONDS'] / 4, 1 if self.rooms else _IDLE_HEARTBEAT_SECONDS)
            timer = asyncio.get_running_loop().call_later(seconds, self._beat.set)
            await self._beat.wait()
            self._beat.clear()
            timer.cancel()
            try:
                await self._heartbeat()
                if self._may_take_over():
                    self.rpc.fail_requests_to_dead(self.workers)
                await self._reconcile()
            except Unavailable as error:
                if self._connected_since < math.inf:
                    log.warning(
                        "The directory can't be reached, so the rooms run without saving: %s", error.__cause__ or error
                    )
                self._connected_since = math.inf

    async def _heartbeat(self) -> None:
        has_space = not self._is_full or any(room.is_evictable() for room in self.rooms.values())
        info = WorkerInfo(self.url, has_space and not self.draining)
        began = time.perf_counter()
        await self.tasks.blocking(self.directory.heartbeat, info, self.conf['LEASE_SECONDS'])
        now = time.perf_counter()
        # A lease can expire without an error, if the directory or the whole machine was frozen.
        self._connected_since = now if now > self._leased_until else min(self._connected_since, now)
        self._leased_until = began + self.conf['LEASE_SECONDS']

    def _may_take_over(self) -> bool:
        """Whether to take over dead workers' rooms. After an outage, the others first get one lease's time to renew."""
        return self._connected_since + float(self.conf['LEASE_SECONDS']) < time.perf_counter() < self._leased_until

    async def _reconcile(self) -> None:
        """Brings the directory and this worker's rooms into agreement.

        The list of all rooms is long, so it is read only when it may have changed, and otherwise once a minute.
        """
        database_id = await self.tasks.blocking(self.directory.database_id) if self.rooms else None
        state = database_id, set(self.workers), self._connected_since, self._may_take_over()
        if state != self._state_at_last_sweep or time.perf_counter() >= self._sweep_at:
            await self._sweep()
            self._state_at_last_sweep = state
        for room in list(self.rooms.values()):
            await self._report(room)

    async def _report(self, room: Room) -> None:
        if room.is_open and (listing := room.listing) != room.reported:
            try:
                await self.tasks.blocking(self.directory.report, room.address, *listing)
                room.reported = listing
            except NotOwner:
                self.abandon(room)

    async def _sweep(self) -> None:
        """Corrects the directory's records of this worker's rooms, and reopens rooms that no live worker has open."""
        rooms = list(self.rooms.values())
        listings = await self.tasks.blocking(self.directory.listings)
        self._sweep_at = time.perf_counter() + _SECONDS_BETWEEN_SWEEPS
        for room in rooms:
            listing = listings.get(room.address)
            if not (listing and listing.owner == self.id and room.reported and room.reported[0] == listing.players):
                room.reported = None
            if listing is None:
                room.save_soon()
        for address, listing in listings.items():
            if self.draining or address in self.rooms or address in self._locks.users:
                continue
            if listing.owner == self.id or (listing.owner not in self.workers and self._may_take_over()):
                self.tasks.spawn(self._revive(address))
                self._sweep_at = 0  # check again soon, because reopening may fail

    async def _revive(self, address: str) -> None:
        with suppress(RoomError, TimeoutError):
            async with asyncio.timeout(self.conf['LEASE_SECONDS']):
                async with self._locks.hold(address):
                    if address in self.rooms or await self.tasks.blocking(self.directory.discard_if_unused, address):
                        return
                await self.ask_room(address, 'open', 'revive')
