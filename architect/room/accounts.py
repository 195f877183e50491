"""`AccountRecord`: the directory's record of where one account's characters are.

Each character has a *key*. This is the kind of room in which the character began, or the room's address if it began
with a login by address. Only an address contains a dot. `locations` maps each key to the room that has the character.

A move updates the locations in the same transaction that sends the character, so they are never out of date. But an
entry can outlive its character, so the room itself must confirm that it has the player.
"""

from __future__ import annotations

import hashlib

from msgspec import Struct, msgpack

from .kinds import kind_of
from .storage import Transaction

_MAX_CLIENTS = 16
_MAX_ROOMS = 64


class LoginHistory(Struct, array_like=True):
    """An account's recent logins, oldest first. They tell a reconnecting client from one that chose an address."""

    version: int = 0
    """Increases with each login and move, so that a decision based on an older version is made again."""
    clients: list[str] = []
    """The hashes of the `guest=` keys that the account has logged in with. An empty string means no key."""
    rooms: dict[str, str] = {}
    """For each room that the account's clients entered or were sent to: the key of the character being played."""


class AccountRecord(Struct):
    player: int | str | None
    locations: dict[str, str]
    history: LoginHistory

    @classmethod
    def read(cls, transaction: Transaction, player: int | str | None) -> AccountRecord:
        locations = {key: address.decode() for key, address in transaction.read(f'player:{_hash(player)}').items()}
        history = transaction.read(f'logins:{_hash(player)}').get('history')
        return cls(player, locations, msgpack.decode(history, type=LoginHistory) if history else LoginHistory())

    def write(self, transaction: Transaction) -> None:
        """Stores the next version. It drops the oldest history, and the locations that only that history needed."""
        hashed, history = _hash(self.player), self.history
        rooms = dict(list(history.rooms.items())[-_MAX_ROOMS:])
        followed = set(rooms.values())
        for key, address in self.locations.items():
            transaction.write(f'player:{hashed}', key, None if '.' in key and key not in followed else address.encode())
        latest = LoginHistory(history.version + 1, history.clients[-_MAX_CLIENTS:], rooms)
        transaction.write(f'logins:{hashed}', 'history', msgpack.encode(latest))

    def keys_of_kind(self, kind: str) -> list[str]:
        """Returns the key of the character that began in this kind, then the keys of those that moved into it."""
        moved_in = [key for key, address in self.locations.items() if '.' not in key and kind_of(address) == kind]
        return [kind, *sorted(moved_in, key=self.locations.__getitem__)]

    def key_at(self, address: str) -> str:
        """Returns the key of the character in that room, or the key for a new one if there is none."""
        keys = [self.history.rooms.get(address), *sorted(self.locations)]
        return next((key for key in keys if key and self.locations.get(key) == address), address)

    def note_login(self, client: str, asked_at: str, key: str, address: str) -> None:
        """Records that a client which logged in at `asked_at` will play at `address`."""
        self.history.clients = [*(each for each in self.history.clients if each != client), client]
        self._follow(key, asked_at, address)

    def note_move(self, source: str, destination: str) -> None:
        key = self.key_at(source)
        self.locations.update({each: destination for each, address in self.locations.items() if address == source})
        self._follow(key, source, destination)

    def _follow(self, key: str, source: str, destination: str) -> None:
        self.locations[key] = destination
        for address in source, destination:
            self.history.rooms.pop(address, None)
            self.history.rooms[address] = key


def _hash(player: int | str | None) -> str:
    """Makes a player's id safe to use in a database key. An id may be long, and may contain any character."""
    return hashlib.sha256(msgpack.encode(player)).hexdigest()[:32]
