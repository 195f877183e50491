"""Entries in the directory that expire, and a limit on attempts that is built on them. All workers share both.

`Storage` has no expiry. So the entries are spread over a fixed number of maps, and each write clears out its own map.
"""

from __future__ import annotations

import hashlib
import math
import time
from dataclasses import dataclass
from typing import Any

from msgspec import msgpack

from ..remote.room_errors import TooManyAttempts
from .storage import Transaction


class ExpiringEntry:
    """One entry, as a transaction has read it. `expires` is 0 if there is none."""

    def __init__(self, transaction: Transaction, table: str, key: str) -> None:
        digest, now = hashlib.sha256(key.encode()).hexdigest(), time.time()
        self._transaction, self._map, self._field = transaction, f'{table}:{digest[:3]}', digest[3:32]
        rows = {field: msgpack.decode(row) for field, row in transaction.read(self._map).items()}
        self._expired = [field for field, row in rows.items() if row[0] <= now]
        row = None if self._field in self._expired else rows.get(self._field)
        self.expires: float = row[0] if row else 0.0
        self.value: Any = row[1] if row else None

    def write(self, expires: float, value: Any = None) -> None:
        for field in self._expired:
            self._transaction.write(self._map, field, None)
        self._transaction.write(self._map, self._field, msgpack.encode([expires, value]))


@dataclass(frozen=True)
class AttemptLimit:
    """A limit of `count` attempts in `seconds` for each key, such as a name or a network address, on all workers.

    The attempts come back one by one. `what` names them in the error, such as 'wrong passwords'.
    """

    what: str
    count: int
    seconds: float

    def take(self, transaction: Transaction, key: str) -> None:
        """Counts one attempt. Raises `TooManyAttempts` if none is left."""
        entry, now = self._checked(transaction, key), time.time()
        entry.write(max(entry.expires, now) + self.seconds / self.count)

    def give_back(self, transaction: Transaction, key: str) -> None:
        """Takes back the count of one attempt, because it has succeeded."""
        entry = ExpiringEntry(transaction, 'attempts', f'{self.what} {key}')
        entry.write(entry.expires - self.seconds / self.count)

    def check(self, transaction: Transaction, key: str) -> None:
        """Raises `TooManyAttempts` if no attempt is left."""
        self._checked(transaction, key)

    def _checked(self, transaction: Transaction, key: str) -> ExpiringEntry:
        entry = ExpiringEntry(transaction, 'attempts', f'{self.what} {key}')
        if (wait := entry.expires - time.time() - self.seconds + self.seconds / self.count) > 0:
            raise TooManyAttempts(f'There have been too many {self.what}. Try again in {math.ceil(wait)} s.')
        return entry
