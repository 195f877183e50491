"""The layout of the directory: its maps, their values, and the functions that write several of them together.

    room:ADDRESS      the owner, the fencing token ('tenure'), and the number of the last commit. A room exists
                      while this map does, or while a transfer waits for it
    save:ADDRESS      the last snapshot
    about:ADDRESS     the match id of a room that is not kept, and a flag if a lobby made it and nobody has used it.
                      Its `MatchRecord`, under 'match'
    code:CODE         the address of the private room that has this code
    parcels:ADDRESS   transfers: exported characters that wait for this room to receive them
    player:HASH       the rooms that an account's characters are in (see accounts.py)
    logins:HASH       the account's latest clients, and the rooms that they were in
    open              for each room that has an owner: that owner, and the number of seats taken
    details           for each open room that has any: its lock, metadata and options
    results:BUCKET    the results of the matches that have just ended (see expiring.py)
    attempts:BUCKET   recent wrong codes and passwords
    shared:KEY        the maps of the game and its plugins (see guard.py)
    aside:MAP         a map that an operator has set aside by hand (see docs/rooms.md). No worker reads it
    numbers           for each kind: the number in its latest new address
    era               the version of this layout, and a random database id. The id tells a database that has lost
                      its data from one in which a room was deleted

Workers of different releases share the directory. So a reader ignores maps and fields that it doesn't know, and extra
items at the end of an array. A change that older workers cannot ignore needs a new `LAYOUT`, which they reject.
"""

from __future__ import annotations

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct, msgpack

from ..remote.room_errors import MatchEnded, Unavailable
from .match import MatchRecord
from .private import is_private
from .storage import StorageTransaction

LAYOUT = 1


class WorkerInfo(Struct, array_like=True):
    """What a worker publishes with its lease."""

    url: str
    accepts_rooms: bool


class OpenRoom(Struct, array_like=True):
    """A row of the `open` map."""

    owner: str
    players: int


class Transfer(NamedTuple):
    """An exported character on its way to another room."""

    id: str
    destination: str
    data: bytes
    commit: int
    """The number of the source room's first commit whose snapshot lacks the character."""
    player: int | str | None = None


@dataclass(frozen=True)
class Commit:
    """A room's snapshot, and the characters that have left and entered it. They are stored together or not at all."""

    number: int
    snapshot: bytes | None
    """None deletes the room."""
    sent: Sequence[Transfer]
    taken: Collection[str]
    release: bool
    match_id: str | None = None
    match: MatchRecord | None = None
    ending: MatchEnded | None = None


def read_database_id(transaction: StorageTransaction) -> bytes:
    record = transaction.read('era')
    if (layout := int(record.get('layout', LAYOUT))) != LAYOUT:
        raise Unavailable(
            f'The rooms are stored in layout {layout}, but this release of Architect supports {LAYOUT}.\n  Upgrade it.'
        )
    database_id = record.get('id')
    if database_id is None:
        transaction.write('era', 'id', database_id := secrets.token_bytes(12))
        transaction.write('era', 'layout', b'%d' % LAYOUT)
    return database_id


def set_owner(transaction: StorageTransaction, address: str, owner: str | None) -> None:
    transaction.write(f'room:{address}', 'tenure', None)
    transaction.write(f'room:{address}', 'owner', None if owner is None else owner.encode())
    transaction.write('open', address, None if owner is None else msgpack.encode(OpenRoom(owner, 0)))
    transaction.write('details', address, None)


def read_match(transaction: StorageTransaction, address: str) -> MatchRecord:
    return match_in(transaction.read(f'about:{address}', watch=False))


def match_in(about: Mapping[str, bytes]) -> MatchRecord:
    return msgpack.decode(about['match'], type=MatchRecord) if 'match' in about else MatchRecord()


def unless_empty(value: Struct | None) -> bytes | None:
    return None if value is None or value == type(value)() else msgpack.encode(value)


def set_about(
    transaction: StorageTransaction,
    address: str,
    *,
    match_id: str | None = None,
    unused: bool = False,
    match: MatchRecord | None = None,
) -> None:
    if is_private(address) and (code := (match or read_match(transaction, address)).code):
        transaction.write(f'code:{code}', 'address', address.encode() if match else None)
    transaction.write(f'about:{address}', 'match', unless_empty(match))
    transaction.write(f'about:{address}', 'id', match_id.encode() if match_id else None)
    transaction.write(f'about:{address}', 'unused', b'1' if unused else None)


def read_listings(transaction: StorageTransaction) -> dict[str, OpenRoom]:
    rows: Mapping[str, bytes] = transaction.read('open', watch=False)
    return {address: msgpack.decode(row, type=OpenRoom) for address, row in sorted(rows.items())}
