"""A player's character, across saves and between rooms.

A character leaves in the same transaction that saves its old room without it, and waits in the directory as a parcel.
It arrives in the transaction that saves its new room with it. So after a crash at any step it is in just one place.
"""

from __future__ import annotations

import asyncio
import logging
import math
import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import msgpack

from ..base.entity import Entity
from ..base.errors import UsageError
from ..base.scope import Failures
from ..component.declare import Component
from ..component.fields import field
from ..persistent import SaveError, export_entities, import_entities
from ..remote import Caller, Joined, Left, RemoteError
from ..remote.caller import DEFAULT_TIMEOUT
from .directory import Parcel
from .errors import NotOwner, RoomMissing, Unavailable

if TYPE_CHECKING:
    from .room import Room

log = logging.getLogger('architect')

_RETRY_SECONDS = 0.5


@Component
class Avatar:
    """Remembers whose `caller.entity` this is. It is set again, before `Joined`, when that player comes."""

    player: int | str


@Component(singleton=True)
class Departures:
    """Where the characters have gone whose players haven't been seen there yet. They are sent after them."""

    addresses: dict[int | str, str] = field(default_factory=dict)
    origins: dict[int | str, str] = field(default_factory=dict)
    """The other way round: the rooms that have yet to hear that a player has been seen here."""


class Travel:
    def __init__(self, room: Room) -> None:
        self._room, self._world = room, room.manager.world
        self.sent: list[Parcel] = []
        self.taken: set[str] = set()
        """Those, and these, wait for a commit that is known to have gone through."""
        self._moving: set[Caller] = set()
        self._passing: set[Caller] = set()
        for cls in (Avatar, Departures):
            self._world.components.register(cls)
        room.manager.events.on(Joined, self._on_joined, capture=True, priority=math.inf)
        room.manager.events.on(Left, self._on_left, capture=True, priority=math.inf)

    def mark_avatars(self) -> None:
        """Called before each snapshot."""
        current = {caller.id: caller.entity for caller in self._room.rpc.callers}
        for entity, avatar in self._world.query(Avatar):
            if current.get(avatar.player, entity) != entity:
                self._world.remove(entity, Avatar)
        for player, own in current.items():
            if own and own in self._world and not self._world.has(own, Avatar):
                self._world.add(own, Avatar(player))

    async def move(self, caller: Caller, address: str, others: Sequence[Entity]) -> None:
        room = self._room
        if caller in self._moving or address == room.address:
            raise UsageError(f'{caller} is in {address}, or on the way to a room, already.')
        self._moving.add(caller)
        try:
            async with asyncio.timeout(DEFAULT_TIMEOUT):
                _, ticket = await room.worker.ask_room(address, 'reserve', None)
            if not room.is_open or caller not in room.rpc.callers:
                raise Unavailable(f'{caller} left before the move.')
            self._pack(caller, address, others)
            await self._save_at_all_costs()
            room.server.kick(caller, RemoteError(f'{address} {ticket}', 'moved'))
        finally:
            self._moving.remove(caller)

    async def take_in(self) -> None:
        """Spawns the characters that wait for this room. No player is seated until that is done."""
        room = self._room
        parcels = await room.worker.post.blocking(room.worker.directory.parcels, room.address)
        for parcel_id, data in parcels.items():
            if parcel_id in self.taken or not room.is_open:
                continue
            player, source, group = msgpack.decode(data)
            earlier = self._avatars_of(player)
            try:
                import_entities(room.manager, group)
            except SaveError as error:  # it stays in the directory, so that a mended game can still take it in
                log.error("%s can't take in the character of %r: %s", room.address, player, error)
                continue
            except Exception:  # a hook's, once they were all in
                log.exception('In %s, as the character of %r arrived.', room.address, player)
            self.taken.add(parcel_id)
            if len(self._avatars_of(player)) > len(earlier):  # the player goes on with the one that travelled
                for entity in earlier:
                    self._world.remove(entity, Avatar)
            self._world.singleton(Departures).origins[player] = source
            self.forget_departure(player)
            room.save_soon()

    def forget_departure(self, player: int | str, to: str | None = None) -> None:
        addresses = self._world.singleton(Departures).addresses
        if to is None or addresses.get(player) == to:
            addresses.pop(player, None)

    def _avatars_of(self, player: int | str) -> list[Entity]:
        return [entity for entity, avatar in self._world.query(Avatar) if avatar.player == player]

    def _pack(self, caller: Caller, address: str, others: Sequence[Entity]) -> None:
        room = self._room
        self.mark_avatars()
        roots = [entity for entity in (caller.entity, *others) if entity is not None and entity in self._world]
        data = msgpack.encode([caller.id, room.address, export_entities(room.manager, *roots)])
        self.sent.append(Parcel(secrets.token_hex(12), address, data, room.last_commit + 1))
        self._world.singleton(Departures).addresses[caller.id] = address
        caller.entity = None
        failures = Failures()
        for entity in roots:
            with failures:
                self._world.despawn(entity)
        try:
            failures.surface()
        except Exception:  # they are gone all the same, so the move goes on
            log.exception('In %s, as the character of %r left.', room.address, caller.id)

    async def _save_at_all_costs(self) -> None:
        """A commit that failed may have gone through, so there is no turning back."""
        while True:
            try:
                return await self._room.save()
            except NotOwner:
                raise
            except (Unavailable, SaveError):
                await asyncio.sleep(_RETRY_SECONDS)

    def _on_joined(self, event: Joined) -> None:
        caller, room = event.caller, self._room
        if address := self._world.singleton(Departures).addresses.get(caller.id):
            event.stop()
            self._passing.add(caller)
            room.worker.post.spawn(self._send_on(caller, address))
            return
        caller.entity = next(iter(self._avatars_of(caller.id)), None)
        if source := self._world.singleton(Departures).origins.get(caller.id):
            room.worker.post.spawn(self._confirm(source, caller.id))

    def _on_left(self, event: Left) -> None:
        if event.caller in self._passing:  # the game never heard it join
            self._passing.remove(event.caller)
            event.stop()
        elif self._world.has(event.caller.entity):
            self._world.add(event.caller.entity, Avatar(event.caller.id))  # type: ignore[arg-type]

    async def _send_on(self, caller: Caller, address: str) -> None:
        room = self._room
        if self.sent:  # the character must be there before the player is
            await self._save_at_all_costs()
        try:
            async with asyncio.timeout(DEFAULT_TIMEOUT):
                await room.worker.ask_room(address, 'open')
        except RoomMissing:  # it has ended, and following it would shut the player out of this room for good
            if room.is_open:
                self.forget_departure(caller.id, address)
            address = room.address
        except (RemoteError, TimeoutError):
            log.info("%s sends %r on to %s, which doesn't answer yet.", room.address, caller.id, address)
        room.server.kick(caller, RemoteError(address, 'moved'))

    async def _confirm(self, source: str, player: int | str) -> None:
        try:
            async with asyncio.timeout(DEFAULT_TIMEOUT):
                with suppress(RoomMissing):
                    await self._room.worker.ask_room(source, 'arrived', player, self._room.address)
        except (RemoteError, TimeoutError):
            log.info("%s couldn't tell %s that %r has arrived.", self._room.address, source, player)
        else:
            if self._room.is_open:
                self._world.singleton(Departures).origins.pop(player, None)
