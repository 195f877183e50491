"""`Directory`: which worker owns each room, the rooms' saves, and the characters that are between rooms.

It stores these maps:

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
    attempts:BUCKET   recent wrong codes
    shared:KEY        the maps of the game and its plugins (see guard.py)
    numbers           for each kind: the number in its latest new address
    era               the version of this layout, and a random database id. The id tells a database that has lost
                      its data from one in which a room was deleted

Workers of different releases share the directory. So a reader ignores maps and fields that it doesn't know, and extra
items at the end of an array. A change that older workers cannot ignore needs a new `LAYOUT`, which they reject.

A worker holds one *lease* for all its rooms, and renews it with each heartbeat. If the lease expires, its rooms can be
given to other workers. Each time a room opens it gets a random *fencing token*, and any change of owner deletes that
token. Every write checks the token in the same transaction. So a copy of a room that has been replaced can write
nothing, even if the room has since come back to the same worker.
"""

from __future__ import annotations

import secrets
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import Struct, msgpack

from ..remote.room_errors import MatchEnded, NotOwner, RoomFull, RoomMissing, Unavailable
from .accounts import Account
from .expiring import ExpiringEntry
from .match import Details, MatchRecord, has_values
from .private import CODE_GUESSES, is_private
from .storage import Storage, Transaction

LAYOUT = 1

_RESULT_SECONDS = 600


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


@dataclass
class _Ownership:
    token: bytes
    database_id: bytes


class Directory:
    """The directory as one worker sees it. Every method blocks."""

    def __init__(self, storage: Storage, worker: str) -> None:
        self.storage = storage
        self.alive: dict[str, WorkerInfo] = {}
        """The last result of `workers()`."""
        self._me = worker
        self._owned: dict[str, _Ownership] = {}

    def renew(self, info: WorkerInfo, seconds: float) -> None:
        """Takes or renews this worker's lease. With 0 seconds, it gives the lease up."""
        self.storage.renew_lease(self._me, msgpack.encode(info), seconds)

    def workers(self) -> dict[str, WorkerInfo]:
        self.alive = {name: msgpack.decode(info, type=WorkerInfo) for name, info in self.storage.workers().items()}
        return self.alive

    def database_id(self) -> bytes:
        """Returns an id that changes when the database loses its data. Raises `Unavailable` for a newer layout."""
        return self.storage.transact(_database_id)

    def listings(self) -> dict[str, OpenRoom]:
        return self.storage.transact(_listings)

    def listings_in_detail(self) -> dict[str, tuple[OpenRoom, Details]]:
        def read(transaction: Transaction) -> dict[str, tuple[OpenRoom, Details]]:
            details = transaction.read('details', watch=False)
            return {
                address: (row, msgpack.decode(details[address], type=Details) if address in details else Details())
                for address, row in _listings(transaction).items()
            }

        return self.storage.transact(read)

    def address_of(self, code: str, network: str) -> str | None:
        """Looks a private room's code up. Raises `TooManyAttempts` if that network address has guessed too often."""

        def find(transaction: Transaction) -> str | None:
            address = transaction.read(f'code:{code}').get('address')
            (CODE_GUESSES.check if address else CODE_GUESSES.take)(transaction, network)
            return address.decode() if address else None

        return self.storage.transact(find)

    def ending_of(self, match_id: str) -> MatchEnded | None:
        entry = self.storage.transact(lambda transaction: ExpiringEntry(transaction, 'results', match_id))
        return MatchEnded(entry.value) if entry.expires else None

    def new_address(self, kind: str) -> str:
        def count(transaction: Transaction) -> str:
            number = int(transaction.read('numbers').get(kind, 0)) + 1
            while transaction.read(f'room:{kind}.{number}'):
                number += 1
            transaction.write('numbers', kind, b'%d' % number)
            return f'{kind}.{number}'

        return self.storage.transact(count)

    def locate(
        self,
        address: str,
        *,
        create: bool = False,
        for_lobby: bool = False,
        take_over: bool = True,
        match: MatchRecord | None = None,
        wanted: dict[str, Any] | None = None,
    ) -> str:
        """Returns the id of the room's worker. A room with no live owner is given to the least loaded worker.

        `match` is for a room that this creates. If one exists without the `wanted` options, it raises `RoomFull`.
        """

        def find(transaction: Transaction) -> str:
            record, workers = transaction.read(f'room:{address}'), self.workers()
            if not record and not create and not transaction.read(f'parcels:{address}'):
                raise RoomMissing(f'There is no room {address!r}.')
            owner = record.get('owner', b'').decode()
            if owner in workers:
                return owner
            if record and wanted and not has_values(wanted | _match(transaction, address).options, wanted):
                raise RoomFull(f'{address} has other options.')  # so that it isn't opened only to say so
            willing = [name for name, info in workers.items() if info.accepts_rooms]
            if not willing or (owner and not take_over):
                raise Unavailable(f'No worker can host {address} just now. Try again in a moment.')
            load = Counter[str]()
            for listing in _listings(transaction).values():
                load[listing.owner] += 1 + listing.players
            owner = min(willing, key=load.__getitem__)
            _set_owner(transaction, address, owner)
            if not record:
                _set_metadata(transaction, address, unused=for_lobby, match=match)
            return owner

        return self.storage.transact(find)

    def load(self, address: str) -> tuple[int, bytes | None]:
        """Takes a new fencing token for one of this worker's rooms. Returns its last commit's number and snapshot."""

        def begin(transaction: Transaction) -> tuple[_Ownership, int, bytes | None]:
            record = transaction.read(f'room:{address}')
            if not record or record.get('owner') not in (None, self._me.encode()):
                raise _moved(address)
            saved = transaction.read(f'save:{address}', watch=False).get('snapshot')
            ownership = _Ownership(secrets.token_bytes(12), _database_id(transaction))
            if 'owner' not in record:  # it was closed while the request was waiting
                _set_owner(transaction, address, self._me)
            transaction.write(f'room:{address}', 'tenure', ownership.token)
            return ownership, int(record.get('commit', 0)), saved

        self._owned[address], number, saved = self.storage.transact(begin)
        return number, saved

    def metadata(self, address: str, *, is_match: bool) -> tuple[str | None, bool, MatchRecord]:
        """Returns the match id, which is created if it is missing, whether the room is unused, and its record."""

        def read(transaction: Transaction) -> tuple[str | None, bool, MatchRecord]:
            metadata = transaction.read(f'about:{address}')
            self._fence(transaction, address)
            match_id = metadata.get('id', b'').decode()
            if is_match and not match_id:
                match_id = secrets.token_hex(6)
                transaction.write(f'about:{address}', 'id', match_id.encode())
            return match_id if is_match else None, 'unused' in metadata, _match_in(metadata)

        return self.storage.transact(read)

    def mark_used(self, address: str) -> None:
        self.storage.transact(lambda transaction: transaction.write(f'about:{address}', 'unused', None))

    def discard_if_unused(self, address: str) -> bool:
        """Deletes a room if a lobby made it, nobody has used it, and no other worker can have it open."""

        def write(transaction: Transaction) -> bool:
            record, is_unused = transaction.read(f'room:{address}'), 'unused' in transaction.read(f'about:{address}')
            if not is_unused or 'commit' in record or transaction.read(f'parcels:{address}'):
                return False
            if record.get('owner', b'').decode() in self.workers().keys() - {self._me}:
                return False
            _set_owner(transaction, address, None)
            _set_metadata(transaction, address)
            return True

        return self.storage.transact(write)

    def incoming_transfers(self, address: str) -> dict[str, bytes]:
        def read(transaction: Transaction) -> dict[str, bytes]:
            self._fence(transaction, address)
            return transaction.read(f'parcels:{address}', watch=False)

        return self.storage.transact(read)

    def commit(self, address: str, commit: Commit) -> None:
        """Stores a commit. If its outcome is unknown, it is safe to repeat it or to follow it with a later one."""

        def write(transaction: Transaction) -> None:
            last = self._fence(transaction, address)
            is_gone = commit.snapshot is None and transaction.read(f'parcels:{address}').keys() <= set(commit.taken)
            # A transfer in an earlier commit was sent then, and may have been received since.
            sent = [transfer for transfer in commit.sent if transfer.commit > last]
            accounts = {transfer.player: Account.read(transaction, transfer.player) for transfer in sent}
            transaction.write(f'room:{address}', 'commit', None if is_gone else b'%d' % commit.number)
            transaction.write(f'save:{address}', 'snapshot', commit.snapshot)
            if commit.snapshot:
                _set_metadata(transaction, address, match_id=commit.match_id, match=commit.match)
            else:
                _set_metadata(transaction, address)
            if commit.ending and commit.match_id:
                entry = ExpiringEntry(transaction, 'results', commit.match_id)
                entry.write(time.time() + _RESULT_SECONDS, commit.ending.result)
            for transfer in sent:
                transaction.write(f'parcels:{transfer.destination}', transfer.id, transfer.data)
                if (account := accounts[transfer.player]).locations:  # a guest has none
                    account.note_move(address, transfer.destination)
                    account.write(transaction)
            for transfer_id in commit.taken:
                transaction.write(f'parcels:{address}', transfer_id, None)
            if commit.release:
                _set_owner(transaction, address, None)

        self.storage.transact(write)
        if commit.release:
            del self._owned[address]

    def account(self, player: int | str) -> Account:
        return self.storage.transact(lambda transaction: Account.read(transaction, player))

    def update_account(self, address: str, seen: Account, changed: Account) -> bool:
        """Stores an account that a room has changed. Returns False if the account no longer equals `seen`."""

        def write(transaction: Transaction) -> bool:
            is_current = Account.read(transaction, seen.player) == seen
            self._fence(transaction, address)
            if is_current:
                changed.write(transaction)
            return is_current

        return self.storage.transact(write)

    def release(self, address: str) -> None:
        """Gives up the ownership of a room, and leaves its last save as it is."""
        self._owned.pop(address, None)

        def write(transaction: Transaction) -> None:
            record = transaction.read(f'room:{address}')
            if record.get('owner') == self._me.encode():
                _set_owner(transaction, address, None)
                if 'commit' not in record:  # it was never saved, so it is gone
                    _set_metadata(transaction, address)

        self.storage.transact(write)

    def report(self, address: str, players: int, details: Details | None = None) -> None:
        """Publishes the number of seats taken, and the rest of the room's listing."""

        def write(transaction: Transaction) -> None:
            self._fence(transaction, address)
            transaction.write('open', address, msgpack.encode(OpenRoom(self._me, players)))
            transaction.write('details', address, _unless_empty(details))

        self.storage.transact(write)

    def _fence(self, transaction: Transaction, address: str) -> int:
        """Returns the number of the last commit. Raises `NotOwner` if this worker's fencing token is not valid."""
        record, ownership = transaction.read(f'room:{address}'), self._owned.get(address)
        database_id = _database_id(transaction)
        if ownership and record.get('tenure') == ownership.token:
            ownership.database_id = database_id
        elif ownership and not record and ownership.database_id != database_id:
            # The database has lost its data, so this copy of the room is the only one.
            _set_owner(transaction, address, self._me)
            transaction.write(f'room:{address}', 'tenure', ownership.token)
        else:
            self._owned.pop(address, None)
            raise _moved(address)
        return int(record.get('commit', 0))


def _moved(address: str) -> NotOwner:
    return NotOwner(f'{address} has moved to another worker. Try again.')


def _database_id(transaction: Transaction) -> bytes:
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


def _set_owner(transaction: Transaction, address: str, owner: str | None) -> None:
    transaction.write(f'room:{address}', 'tenure', None)
    transaction.write(f'room:{address}', 'owner', None if owner is None else owner.encode())
    transaction.write('open', address, None if owner is None else msgpack.encode(OpenRoom(owner, 0)))
    transaction.write('details', address, None)


def _match(transaction: Transaction, address: str) -> MatchRecord:
    return _match_in(transaction.read(f'about:{address}', watch=False))


def _match_in(about: Mapping[str, bytes]) -> MatchRecord:
    return msgpack.decode(about['match'], type=MatchRecord) if 'match' in about else MatchRecord()


def _unless_empty(value: Struct | None) -> bytes | None:
    return None if value is None or value == type(value)() else msgpack.encode(value)


def _set_metadata(
    transaction: Transaction,
    address: str,
    *,
    match_id: str | None = None,
    unused: bool = False,
    match: MatchRecord | None = None,
) -> None:
    if is_private(address) and (code := (match or _match(transaction, address)).code):
        transaction.write(f'code:{code}', 'address', address.encode() if match else None)
    transaction.write(f'about:{address}', 'match', _unless_empty(match))
    transaction.write(f'about:{address}', 'id', match_id.encode() if match_id else None)
    transaction.write(f'about:{address}', 'unused', b'1' if unused else None)


def _listings(transaction: Transaction) -> dict[str, OpenRoom]:
    rows: Mapping[str, bytes] = transaction.read('open', watch=False)
    return {address: msgpack.decode(row, type=OpenRoom) for address, row in sorted(rows.items())}
