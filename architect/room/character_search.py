"""`CharacterSearch`: finds the room that a login belongs in.

One rule limits an account to one character. Before a room admits a player who has no character there, it must record
itself in the directory as that character's location. It may do so only if the room recorded before has denied having
the player, and only if no login or move has changed the account since it was read. From then on, this room answers for
that player.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..remote.room_errors import RoomMissing
from .accounts import AccountRecord
from .kinds import kind_of
from .tickets import Ticket, redirect_to

if TYPE_CHECKING:
    from .room import Room


@dataclass(eq=False)
class CharacterSearch:
    """One login's search. It returns None if the player belongs here, or else the text of a `moved` message."""

    room: Room
    player: int | str
    client: str
    """An id that stays the same while one client reconnects and moves."""
    ticket: Ticket
    require_seat: Callable[[], None]
    """Raises if this room has no seat for the player."""
    is_outdated: bool = False
    """Set if the character leaves this room before the result has been used."""

    async def for_guest(self) -> str | None:
        """Asks the room that the guest's character went to. The directory keeps no locations for a guest."""
        room = self.room
        await room.transfers.finish_sending(self.player)
        address = room.transfers.destination_of(self.player)
        if address and (redirect := await self._ask(address)):
            return redirect
        room.transfers.forget_departure(self.player, address)
        return redirect_to(room.address, room.match_id)  # a new login receives the character, if it was sent back

    async def for_account(self) -> str | None:
        """Finds the account's character and records the login. It starts again if the account changes meanwhile."""
        room, directory = self.room, self.room.worker.directory
        while True:
            seen = await room.in_directory(directory.account, self.player)
            await room.receive_transfers()
            if await room.transfers.finish_sending(self.player):
                continue
            account = deepcopy(seen)
            key, address, redirect = await self._choose(account)
            if redirect is None:
                self.require_seat()
            account.note_login(self.client, room.address, key, address)
            if await room.in_directory(directory.update_account, room.address, seen, account):
                return redirect

    async def _choose(self, account: AccountRecord) -> tuple[str, str, str | None]:
        """Returns the key of the character to play, the room that it belongs in, and the redirect to that room."""
        room, player, here = self.room, self.player, self.room.address
        if room.server.caller_of(player) or (not self.ticket.by_kind and room.transfers.has_character(player)):
            account.locations = account.locations or {kind_of(here): here}  # the directory may have lost its data
            return account.key_at(here), here, None
        keys = self._keys_to_try(account)
        for key in dict.fromkeys(keys):
            address = account.locations.get(key)
            if address == here and room.transfers.has_character(player):
                return key, here, None
            if address and address != here and (redirect := await self._ask(address, self._is_temporary(account, key))):
                return key, address, redirect
        key = keys[0] if keys else here
        # A worker of an earlier release may not have recorded the move.
        if gone_to := room.transfers.destination_of(player):
            if redirect := await self._ask(gone_to):
                return key, gone_to, redirect
            room.transfers.forget_departure(player, gone_to)
        if '.' in key:  # a character that begins by address is the latest of its kind
            account.locations[kind_of(here)] = here
        return key, here, None

    def _keys_to_try(self, account: AccountRecord) -> list[str]:
        """Returns the character keys to try, in order. There are none if the client has chosen this address."""
        room, ticket, history = self.room, self.ticket, account.history
        of_kind = account.keys_of_kind(kind_of(room.address))
        followed = history.rooms.get(room.address)
        if room.kind.one_character or (ticket.is_return and not followed):
            return [*of_kind, *sorted(account.locations)]
        if ticket.by_kind:
            return of_kind
        is_return = ticket.is_return or self.client in history.clients or room.transfers.destination_of(self.player)
        return [followed] if followed and is_return else []

    def _is_temporary(self, account: AccountRecord, key: str) -> bool:
        """Whether the character has only been in matches, and `one_character` doesn't forbid a second one."""
        kept = {name for name, kind in self.room.worker.kinds.items() if kind.keep or kind.one_character}
        visited = [key, *(address for address, each in account.history.rooms.items() if each == key)]
        return kept.isdisjoint(map(kind_of, [*visited, self.room.address]))

    async def _ask(self, address: str, may_pass_over: bool = False) -> str | None:
        """Returns a redirect to that room, if it has the player. See unloadable.py for `may_pass_over`."""
        try:
            answer = await self.room.worker.ask_room(address, 'holds', self.player, may_pass_over)
        except RoomMissing:
            answer = None
        await self.room.snapshots.finished()
        return redirect_to(address, answer if isinstance(answer, str) else None) if answer else None
