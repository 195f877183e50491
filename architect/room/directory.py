"""`Directory`: which worker owns each room, the rooms' saves, and the characters that are between rooms.

layout.py describes the maps that it stores.

A worker holds one *lease* for all its rooms, and renews it with each heartbeat. If the lease expires, its rooms can be
given to other workers. Each time a room opens it gets a random *fencing token*, and any change of owner deletes that
token. Every write checks the token in the same transaction. So a copy of a room that has been replaced can write
nothing, even if the room has since come back to the same worker.
"""

from __future__ import annotations

import secrets
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

from msgspec import msgpack

from ..remote.room_errors import MatchEnded, NotOwner, RoomFull, RoomMissing, Unavailable
from .accounts import AccountRecord
from .expiring import ExpiringEntry
from .layout import (
    Commit,
    OpenRoom,
    Transfer,
    WorkerInfo,
    match_in,
    read_database_id,
    read_listings,
    read_match,
    set_about,
    set_owner,
    unless_empty,
)
from .match import Details, MatchRecord, has_values
from .private import CODE_GUESSES
from .storage import Storage, StorageTransaction

__all__ = ['Commit', 'Directory', 'OpenRoom', 'Transfer', 'WorkerInfo']

_RESULT_SECONDS = 600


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

    def heartbeat(self, info: WorkerInfo, seconds: float) -> None:
        self.renew(info, seconds)
        self.workers()

    def workers(self) -> dict[str, WorkerInfo]:
        self.alive = {name: msgpack.decode(info, type=WorkerInfo) for name, info in self.storage.workers().items()}
        return self.alive

    def database_id(self) -> bytes:
        """Returns an id that changes when the database loses its data. Raises `Unavailable` for a newer layout."""
        return self.storage.transact(read_database_id)

    def listings(self) -> dict[str, OpenRoom]:
        return self.storage.transact(read_listings)

    def listings_in_detail(self) -> dict[str, tuple[OpenRoom, Details]]:
        def read(transaction: StorageTransaction) -> dict[str, tuple[OpenRoom, Details]]:
            details = transaction.read('details', watch=False)
            return {
                address: (row, msgpack.decode(details[address], type=Details) if address in details else Details())
                for address, row in read_listings(transaction).items()
            }

        return self.storage.transact(read)

    def address_of(self, code: str, network: str) -> str | None:
        """Looks a private room's code up. Raises `TooManyAttempts` if that network address has guessed too often."""

        def find(transaction: StorageTransaction) -> str | None:
            address = transaction.read(f'code:{code}').get('address')
            (CODE_GUESSES.check if address else CODE_GUESSES.take)(transaction, network)
            return address.decode() if address else None

        return self.storage.transact(find)

    def ending_of(self, match_id: str) -> MatchEnded | None:
        entry = self.storage.transact(lambda transaction: ExpiringEntry(transaction, 'results', match_id))
        return MatchEnded(entry.value) if entry.expires else None

    def new_address(self, kind: str) -> str:
        def count(transaction: StorageTransaction) -> str:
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

        def find(transaction: StorageTransaction) -> str:
            record, workers = transaction.read(f'room:{address}'), self.workers()
            if not record and not create and not transaction.read(f'parcels:{address}'):
                raise RoomMissing(f'There is no room {address!r}.')
            owner = record.get('owner', b'').decode()
            if owner in workers:
                return owner
            if record and wanted and not has_values(wanted | read_match(transaction, address).options, wanted):
                raise RoomFull(f'{address} has other options.')  # so that it isn't opened only to say so
            willing = [name for name, info in workers.items() if info.accepts_rooms]
            if not willing or (owner and not take_over):
                raise Unavailable(f'No worker can host {address} just now. Try again in a moment.')
            load = Counter[str]()
            for listing in read_listings(transaction).values():
                load[listing.owner] += 1 + listing.players
            owner = min(willing, key=load.__getitem__)
            set_owner(transaction, address, owner)
            if not record:
                set_about(transaction, address, unused=for_lobby, match=match)
            return owner

        return self.storage.transact(find)

    def load(self, address: str) -> tuple[int, bytes | None]:
        """Takes a new fencing token for one of this worker's rooms. Returns its last commit's number and snapshot."""

        def begin(transaction: StorageTransaction) -> tuple[_Ownership, int, bytes | None]:
            record = transaction.read(f'room:{address}')
            if not record or record.get('owner') not in (None, self._me.encode()):
                raise _moved(address)
            saved = transaction.read(f'save:{address}', watch=False).get('snapshot')
            ownership = _Ownership(secrets.token_bytes(12), read_database_id(transaction))
            if 'owner' not in record:  # it was closed while the request was waiting
                set_owner(transaction, address, self._me)
            transaction.write(f'room:{address}', 'tenure', ownership.token)
            return ownership, int(record.get('commit', 0)), saved

        self._owned[address], number, saved = self.storage.transact(begin)
        return number, saved

    def about(self, address: str, *, is_match: bool) -> tuple[str | None, bool, MatchRecord]:
        """Returns the match id, which is created if it is missing, whether the room is unused, and its record."""

        def read(transaction: StorageTransaction) -> tuple[str | None, bool, MatchRecord]:
            about = transaction.read(f'about:{address}')
            self._fence(transaction, address)
            match_id = about.get('id', b'').decode()
            if is_match and not match_id:
                match_id = secrets.token_hex(6)
                transaction.write(f'about:{address}', 'id', match_id.encode())
            return match_id if is_match else None, 'unused' in about, match_in(about)

        return self.storage.transact(read)

    def mark_used(self, address: str) -> None:
        self.storage.transact(lambda transaction: transaction.write(f'about:{address}', 'unused', None))

    def discard_if_unused(self, address: str) -> bool:
        """Deletes a room if a lobby made it, nobody has used it, and no other worker can have it open."""

        def write(transaction: StorageTransaction) -> bool:
            record, is_unused = transaction.read(f'room:{address}'), 'unused' in transaction.read(f'about:{address}')
            if not is_unused or 'commit' in record or transaction.read(f'parcels:{address}'):
                return False
            if record.get('owner', b'').decode() in self.workers().keys() - {self._me}:
                return False
            set_owner(transaction, address, None)
            set_about(transaction, address)
            return True

        return self.storage.transact(write)

    def incoming_transfers(self, address: str) -> dict[str, bytes]:
        def read(transaction: StorageTransaction) -> dict[str, bytes]:
            self._fence(transaction, address)
            return transaction.read(f'parcels:{address}', watch=False)

        return self.storage.transact(read)

    def commit(self, address: str, commit: Commit) -> None:
        """Stores a commit. If its outcome is unknown, it is safe to repeat it or to follow it with a later one."""

        def write(transaction: StorageTransaction) -> None:
            last = self._fence(transaction, address)
            is_gone = commit.snapshot is None and transaction.read(f'parcels:{address}').keys() <= set(commit.taken)
            # A transfer in an earlier commit was sent then, and may have been received since.
            sent = [transfer for transfer in commit.sent if transfer.commit > last]
            accounts = {transfer.player: AccountRecord.read(transaction, transfer.player) for transfer in sent}
            transaction.write(f'room:{address}', 'commit', None if is_gone else b'%d' % commit.number)
            transaction.write(f'save:{address}', 'snapshot', commit.snapshot)
            if commit.snapshot:
                set_about(transaction, address, match_id=commit.match_id, match=commit.match)
            else:
                set_about(transaction, address)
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
                set_owner(transaction, address, None)

        self.storage.transact(write)
        if commit.release:
            del self._owned[address]

    def account(self, player: int | str) -> AccountRecord:
        return self.storage.transact(lambda transaction: AccountRecord.read(transaction, player))

    def update_account(self, address: str, seen: AccountRecord, changed: AccountRecord) -> bool:
        """Stores an account that a room has changed. Returns False if the account no longer equals `seen`."""

        def write(transaction: StorageTransaction) -> bool:
            is_current = AccountRecord.read(transaction, seen.player) == seen
            self._fence(transaction, address)
            if is_current:
                changed.write(transaction)
            return is_current

        return self.storage.transact(write)

    def release(self, address: str) -> None:
        """Gives up the ownership of a room, and leaves its last save as it is."""
        self._owned.pop(address, None)

        def write(transaction: StorageTransaction) -> None:
            record = transaction.read(f'room:{address}')
            if record.get('owner') == self._me.encode():
                set_owner(transaction, address, None)
                if 'commit' not in record:  # it was never saved, so it is gone
                    set_about(transaction, address)

        self.storage.transact(write)

    def report(self, address: str, players: int, details: Details | None = None) -> None:
        """Publishes the number of seats taken, and the rest of the room's listing."""

        def write(transaction: StorageTransaction) -> None:
            self._fence(transaction, address)
            transaction.write('open', address, msgpack.encode(OpenRoom(self._me, players)))
            transaction.write('details', address, unless_empty(details))

        self.storage.transact(write)

    def _fence(self, transaction: StorageTransaction, address: str) -> int:
        """Returns the number of the last commit. Raises `NotOwner` if this worker's fencing token is not valid."""
        record, ownership = transaction.read(f'room:{address}'), self._owned.get(address)
        database_id = read_database_id(transaction)
        if ownership and record.get('tenure') == ownership.token:
            ownership.database_id = database_id
        elif ownership and not record and ownership.database_id != database_id:
            # The database has lost its data, so this copy of the room is the only one.
            set_owner(transaction, address, self._me)
            transaction.write(f'room:{address}', 'tenure', ownership.token)
        else:
            self._owned.pop(address, None)
            raise _moved(address)
        return int(record.get('commit', 0))


def _moved(address: str) -> NotOwner:
    return NotOwner(f'{address} has moved to another worker. Try again.')
