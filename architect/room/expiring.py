"""Entries in the directory that expire, and a limit on attempts that is built on them. All workers share both.

`Storage` has no expiry. So the entries are spread over a fixed number of maps, and each write clears out its own map.
"""

from __future__ import annotations

import hashlib
import math
import time
from typing import Any

from msgspec import msgpack

from ..base.internal import internal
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


class AttemptLimit:
    """A limit of `count` attempts in `seconds` for each key, such as a name or a network address, on all workers.

    The attempts come back one by one. `what` names them in the error, such as 'wrong passwords'.
    """

    def __init__(self, what: str, count: int, seconds: float) -> None:
        self._what, self._seconds, self._seconds_each = what, seconds, seconds / count

    def take(self, transaction: Transaction, key: str) -> None:
        """Counts one attempt. Raises `TooManyAttempts` if none is left."""
        entry = self.check(transaction, key)
        entry.write(max(entry.expires, time.time()) + self._seconds_each)

    def give_back(self, transaction: Transaction, key: str) -> None:
        """Takes back the count of one attempt, because it has succeeded."""
        entry = ExpiringEntry(transaction, 'attempts', f'{self._what} {key}')
        entry.write(entry.expires - self._seconds_each)

    @internal
    def check(self, transaction: Transaction, key: str) -> ExpiringEntry:
        """Returns the key's entry, and counts nothing. Raises `TooManyAttempts` if no attempt is left."""
        entry = ExpiringEntry(transaction, 'attempts', f'{self._what} {key}')
        if (wait := entry.expires - time.time() - self._seconds + self._seconds_each) > 0:
            raise TooManyAttempts(f'There have been too many {self._what}. Try again in {math.ceil(wait)} s.')
        return entry
