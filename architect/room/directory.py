"""`Directory`: which worker has which room, the rooms' saves, and the characters on their way between rooms.

    room:ADDRESS      owner, and the number of its last commit. A room exists while this does.
    save:ADDRESS      its last snapshot
    parcels:ADDRESS   exported characters that wait to be taken in
    open              for each room that has an owner: that owner, and the seats taken

A worker holds one lease for all its rooms. A room whose owner's lease has run out can be given to another. Each write
checks the owner in the same transaction, and that is the fence: a worker that was replaced can write nothing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import msgpack

from .errors import NotOwner, RoomMissing, Unavailable
from .storage import Storage, Transaction


class WorkerFacts(NamedTuple):
    url: str
    accepts_rooms: bool


class Listing(NamedTuple):
    owner: str
    players: int


class Parcel(NamedTuple):
    id: str
    destination: str
    data: bytes
    commit: int
    """The first commit whose snapshot lacks the character."""


@dataclass(frozen=True)
class Commit:
    """A room's snapshot, and the characters that have left and entered it. They are stored together or not at all."""

    number: int
    snapshot: bytes | None
    """None deletes the room."""
    sent: Sequence[Parcel]
    taken: Collection[str]
    release: bool


class Directory:
    """As one worker sees it. Every method blocks."""

    def __init__(self, storage: Storage, worker: str) -> None:
        self.storage = storage
        self._me = worker

    def renew(self, facts: WorkerFacts, seconds: float) -> None:
        self.storage.announce(self._me, msgpack.encode(facts), seconds)

    def workers(self) -> dict[str, WorkerFacts]:
        return {name: msgpack.decode(facts, type=WorkerFacts) for name, facts in self.storage.workers().items()}

    def listings(self) -> dict[str, Listing]:
        return self.storage.transact(_listings)

    def new_address(self, kind: str) -> str:
        def count(transaction: Transaction) -> str:
            number = int(transaction.read('numbers').get(kind, 0)) + 1
            while transaction.read(f'room:{kind}.{number}'):
                number += 1
            transaction.write('numbers', kind, b'%d' % number)
            return f'{kind}.{number}'

        return self.storage.transact(count)

    def locate(self, address: str, *, create: bool = False, take_over: bool = True) -> str:
        """The room's worker. One that has none alive is given to the least loaded."""

        def find(transaction: Transaction) -> str:
            record, workers = transaction.read(f'room:{address}'), self.workers()
            if not record and not create:
                raise RoomMissing(f'There is no room {address!r}.')
            owner = record.get('owner', b'').decode()
            if owner in workers:
                return owner
            willing = [name for name, facts in workers.items() if facts.accepts_rooms]
            if not willing or (owner and not take_over):
                raise Unavailable(f'No worker can host {address} just now. Try again in a moment.')
            load = Counter[str]()
            for listing in _listings(transaction).values():
                load[listing.owner] += 1 + listing.players
            owner = min(willing, key=load.__getitem__)
            _set_owner(transaction, address, owner)
            return owner

        return self.storage.transact(find)

    def load(self, address: str) -> tuple[int, bytes | None]:
        """The number and the snapshot of the last commit of one of this worker's rooms."""

        def read(transaction: Transaction) -> tuple[int, bytes | None]:
            number = self._last_commit(transaction, address)
            return number, transaction.read(f'save:{address}', watch=False).get('snapshot')

        return self.storage.transact(read)

    def parcels(self, address: str) -> dict[str, bytes]:
        return self.storage.transact(lambda transaction: transaction.read(f'parcels:{address}', watch=False))

    def commit(self, address: str, commit: Commit) -> None:
        """It can be repeated, or followed by a later one, where there is no knowing whether it went through."""

        def write(transaction: Transaction) -> None:
            last = self._last_commit(transaction, address)
            is_gone = commit.snapshot is None and transaction.read(f'parcels:{address}').keys() <= set(commit.taken)
            transaction.write(f'room:{address}', 'commit', None if is_gone else b'%d' % commit.number)
            transaction.write(f'save:{address}', 'snapshot', commit.snapshot)
            for parcel in commit.sent:
                if parcel.commit > last:  # otherwise it was sent before, and may have been taken in since
                    transaction.write(f'parcels:{parcel.destination}', parcel.id, parcel.data)
            for parcel_id in commit.taken:
                transaction.write(f'parcels:{address}', parcel_id, None)
            if commit.release:
                _set_owner(transaction, address, None)

        self.storage.transact(write)

    def release(self, address: str) -> None:
        """Gives a room up, with its last save as it is."""

        def write(transaction: Transaction) -> None:
            if transaction.read(f'room:{address}').get('owner') == self._me.encode():
                _set_owner(transaction, address, None)

        self.storage.transact(write)

    def report(self, address: str, players: int) -> None:
        """Publishes the seats taken. A database that has lost its data learns of the room again."""

        def write(transaction: Transaction) -> None:
            if transaction.read(f'room:{address}'):
                self._last_commit(transaction, address)
                transaction.write('open', address, msgpack.encode(Listing(self._me, players)))
            else:
                _set_owner(transaction, address, self._me, players)

        self.storage.transact(write)

    def _last_commit(self, transaction: Transaction, address: str) -> int:
        record = transaction.read(f'room:{address}')
        if record.get('owner') != self._me.encode():
            raise NotOwner(f'{address} has moved to another worker. Try again.')
        return int(record.get('commit', 0))


def _set_owner(transaction: Transaction, address: str, owner: str | None, players: int = 0) -> None:
    transaction.write(f'room:{address}', 'owner', None if owner is None else owner.encode())
    transaction.write('open', address, None if owner is None else msgpack.encode(Listing(owner, players)))


def _listings(transaction: Transaction) -> dict[str, Listing]:
    rows: Mapping[str, bytes] = transaction.read('open', watch=False)
    return {address: msgpack.decode(row, type=Listing) for address, row in sorted(rows.items())}
