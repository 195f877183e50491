"""`Transfers`: moves players' characters between rooms.

A character leaves in the same transaction that saves its old room without it. It then waits in the directory as a
`Transfer`. It arrives in the transaction that saves its new room with it. So after a crash at any step, it is in
exactly one place.
"""

from __future__ import annotations

import asyncio
import logging
import math
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct, msgpack

from ..base.entity import Entity
from ..base.errors import UsageError
from ..base.scope import ErrorCollector
from ..component.declare import Component
from ..component.fields import field
from ..component.world import World
from ..event.event import Event
from ..persistent import SaveError, export_entities, import_entities
from ..remote import Caller, Joined, RemoteError
from ..remote.caller import DEFAULT_TIMEOUT
from ..remote.endpoint import Endpoint
from ..remote.room_errors import NotOwner, RoomMissing, Unavailable
from .directory import Transfer
from .tickets import match_of

if TYPE_CHECKING:
    from .room import Room

log = logging.getLogger('architect')

_RETRY_SECONDS = 0.5


class Displaced(Event):
    """The event for a character that has moved into a room where its player already had an avatar.

    The character that arrived becomes the avatar, and the old one then belongs to nobody.
    """

    player: int | str
    """The player's id."""
    entity: Entity
    """The old avatar. It stays until the game despawns it."""
    by: Entity
    """The character that arrived."""


@Component(name='architect.Departures', singleton=True)
class Departures:
    """The moves whose players have not logged in at the destination yet. It is saved with the room."""

    addresses: dict[int | str, str] = field(default_factory=dict)
    """Where each character went. A player who logs in here is redirected there."""
    origins: dict[int | str, str] = field(default_factory=dict)
    """Where each character came from, until that room has been told that the player has logged in here."""


class TransferPayload(Struct, array_like=True):
    """The content of `Transfer.data`."""

    player: int | str
    source: str
    entities: bytes
    is_returned: bool = False
    """Whether `source` could not receive the character, and has sent it back."""
    source_match: str | None = None
    destination_match: str | None = None
    """The match ids of the two rooms, if they are matches."""


class Transfers:
    """The characters that are leaving and entering one room."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self.sent: list[Transfer] = []
        self.taken: set[str] = set()
        """`sent` and `taken` keep each transfer until a commit that includes it is known to be stored."""
        self._stuck: set[str] = set()
        """Transfers that neither room could load. They are tried again the next time this room opens."""
        self._moving: set[Caller] = set()
        self._world.components.register(Departures)
        room.manager.events.on(Joined, self._on_joined, capture=True, priority=math.inf)

    @property
    def _world(self) -> World:
        self._room.snapshots.join()  # this runs between ticks, when another thread may be reading the world
        return self._room.manager.world

    def has_character(self, player: int | str) -> bool:
        """Whether the player's avatar is here, or a move has brought them here and they have yet to log in."""
        return player in self._room.server.avatars.players or player in self._world.singleton(Departures).origins

    def destination_of(self, player: int | str) -> str | None:
        """Returns where the player's character has gone, until the player has logged in there."""
        return self._world.singleton(Departures).addresses.get(player)

    async def finish_sending(self, player: int | str) -> bool:
        """Commits the departure of the player's character. Returns False if there was none to commit."""
        if is_leaving := any(transfer.player == player for transfer in self.sent):
            await self._save_with_retries()
        return is_leaving

    async def move(self, caller: Caller, address: str, others: Sequence[Entity]) -> None:
        room = self._room
        if caller in self._moving or address == room.address:
            raise UsageError(f'{caller} is already in {address}, or on the way to a room.')
        self._moving.add(caller)
        try:
            async with asyncio.timeout(DEFAULT_TIMEOUT):
                _, ticket, *_ = await room.worker.ask_room(address, 'reserve', None, 'move', caller.id)
            redirect = RemoteError(f'{address} {ticket}', 'moved')
            async with room.snapshots.lock:
                if room.manager.running:
                    await room.snapshots.take()  # if the room can't be saved, fail while the character is still here
                if not room.manager.running or room.server.caller_of(caller.id) is not caller:
                    raise Unavailable(f'{caller} left before the move.')
                self._pack(caller, address, match_of(ticket), others, redirect)
            await self._save_with_retries()
            room.server.kick(caller, redirect)
        finally:
            self._moving.remove(caller)

    def unpack(self, incoming: Mapping[str, bytes]) -> None:
        for transfer_id, data in incoming.items():
            if self._room.manager.running and transfer_id not in self.taken and transfer_id not in self._stuck:
                self._unpack(transfer_id, msgpack.decode(data, type=TransferPayload))

    def forget_departure(self, player: int | str, to: str | None = None) -> None:
        addresses = self._world.singleton(Departures).addresses
        if to is None or addresses.get(player) == to:
            addresses.pop(player, None)

    def _unpack(self, transfer_id: str, character: TransferPayload) -> None:
        room, player = self._room, character.player
        room.mark_used()
        room.save_soon()
        if room.is_other_match(character.destination_match):
            if character.is_returned:
                log.info('The character of %r has ended with its match in %s.', player, room.address)
                self.taken.add(transfer_id)
            else:
                self._send_back(transfer_id, character)
            return
        room.saved_players[player] = room.last_commit
        earlier = room.server.avatars.all_of(player)
        try:
            import_entities(room.manager, character.entities)
        except SaveError as error:
            log.error("%s can't accept the character of %r: %s", room.address, player, error)
            if not character.is_returned:  # the player is redirected to follow it
                self._send_back(transfer_id, character)
                self._world.singleton(Departures).addresses[player] = character.source
                return
            self._stuck.add(transfer_id)
        except Exception:  # raised by a hook, after all the entities were imported
            log.exception('In %s, as the character of %r arrived.', room.address, player)
        if transfer_id not in self._stuck:
            self.taken.add(transfer_id)
        if arrived := [entity for entity in room.server.avatars.all_of(player) if entity not in earlier]:
            self._assign_avatar(player, arrived[0], earlier)
        self._world.singleton(Departures).origins[player] = character.source
        self.forget_departure(player, character.source if transfer_id in self._stuck else None)

    def _send_back(self, transfer_id: str, character: TransferPayload) -> None:
        self.taken.add(transfer_id)
        returned = TransferPayload(character.player, self._room.address, character.entities, is_returned=True)
        returned.destination_match = character.source_match
        self._queue(returned, character.source)

    def _assign_avatar(self, player: int | str, arrived: Entity, earlier: list[Entity]) -> None:
        """Makes the character that arrived the player's avatar, in place of any earlier ones."""
        room = self._room
        room.server.avatars.assign(player, arrived)
        if caller := room.server.caller_of(player):
            caller.entity = arrived
        for entity in earlier:
            message = 'In %s, entity %d is no longer the avatar of %r: another has arrived by a move.'
            log.warning(message, room.address, entity, player)
            room.manager.get(Endpoint).shared.emit(Displaced(player, entity, arrived))

    def _queue(self, character: TransferPayload, address: str) -> None:
        data, commit = msgpack.encode(character), self._room.last_commit + 1
        self.sent.append(Transfer(secrets.token_hex(12), address, data, commit, character.player))
        self._room.seats.on_departure(character.player)

    def _pack(
        self, caller: Caller, address: str, match_id: str | None, others: Sequence[Entity], redirect: RemoteError
    ) -> None:
        room = self._room
        roots = [entity for entity in (caller.entity, *others) if entity is not None and entity in self._world]
        entities = export_entities(room.manager, *roots)
        self._queue(TransferPayload(caller.id, room.address, entities, False, room.match_id, match_id), address)
        self._world.singleton(Departures).addresses[caller.id] = address
        self._world.singleton(Departures).origins.pop(caller.id, None)
        errors = ErrorCollector()
        with errors:
            room.server.begin_move(caller, redirect)
        for entity in roots:
            with errors:
                self._world.despawn(entity)
        try:
            errors.raise_first()
        except Exception:  # the entities are gone anyway, so the move continues
            log.exception('In %s, as the character of %r left.', room.address, caller.id)

    async def _save_with_retries(self) -> None:
        """Saves the room, and retries during an outage.

        A commit that failed may still have been stored, so the move cannot be undone.
        """
        while True:
            try:
                return await self._room.save()
            except NotOwner:
                raise
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)
            except Exception:  # go back to the last save, so that the directory decides where the character is
                self._room.worker.fail(self._room)
                raise NotOwner(f'{self._room.address} has closed.') from None

    def _on_joined(self, event: Joined) -> None:
        caller, room = event.caller, self._room
        room.mark_used(needed=not (room.kind.keep or caller.is_guest))  # an account may come back to its match
        self.forget_departure(caller.id)
        if source := self._world.singleton(Departures).origins.get(caller.id):
            room.worker.tasks.spawn(self._confirm(source, caller.id))

    async def _confirm(self, source: str, player: int | str) -> None:
        try:
            async with asyncio.timeout(DEFAULT_TIMEOUT):
                with suppress(RoomMissing):
                    await self._room.worker.ask_room(source, 'arrived', player, self._room.address)
        except (RemoteError, TimeoutError):
            log.info("%s couldn't tell %s that %r has arrived.", self._room.address, source, player)
        else:
            await self._room.snapshots.finished()
            if self._room.is_open:
                self._world.singleton(Departures).origins.pop(player, None)
