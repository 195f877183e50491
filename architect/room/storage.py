"""`Storage`, the directory's interface to a database, and `SqliteStorage`, which serves a single process."""

from __future__ import annotations

import queue
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

from ..persistent import SaveError
from ..persistent.database import Database
from ..remote.room_errors import Unavailable

T = TypeVar('T')

KEY_PREFIX = 'architect.rooms/'


class Transaction(Protocol):
    """A transaction over named maps of fields. Read first and write last: a read may not see its own writes."""

    def read(self, key: str) -> dict[str, bytes]:
        """Returns a map. The transaction starts again if another one changes the map meanwhile."""

    def write(self, key: str, field: str, value: bytes | None) -> None:
        """Sets a field. None deletes it."""


class StorageTransaction(Transaction, Protocol):
    def read(self, key: str, *, watch: bool = True) -> dict[str, bytes]:
        """Returns a map. Without `watch`, a change to it meanwhile doesn't start the transaction again."""


class Storage(Protocol):
    """A database for the directory. Every method blocks, and raises `Unavailable` if it can't be reached."""

    def transact(self, work: Callable[[StorageTransaction], T]) -> T:
        """Runs `work` in a transaction, so that all of its writes happen or none does. It may run more than once."""

    def renew_lease(self, worker: str, info: bytes, seconds: float) -> None:
        """Takes or renews a worker's lease. With 0 seconds, gives it up."""

    def workers(self) -> dict[str, bytes]:
        """Returns the info of each worker whose lease has not expired."""

    def push(self, worker: str, message: bytes) -> None: ...

    def pop(self, worker: str, seconds: float) -> bytes | None:
        """Waits up to `seconds` for a worker's next message. Only this method is called from a second thread."""

    def close(self) -> None: ...


class SqliteStorage:
    """Keeps the maps among a `Store`'s values. There is only one worker, so its lease and messages stay in memory."""

    def __init__(self, path: Path) -> None:
        self.path, self._database = path, Database(path)
        self._workers: dict[str, bytes] = {}
        self._messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def transact(self, work: Callable[[StorageTransaction], T]) -> T:
        try:
            self._database.run('BEGIN IMMEDIATE')
            try:
                result = work(self)
                self._database.run('COMMIT')
            except BaseException:
                with suppress(SaveError):  # SQLite may have rolled back by itself
                    self._database.run('ROLLBACK')
                raise
        except SaveError as error:
            raise Unavailable(str(error)) from error
        return result

    def read(self, key: str, *, watch: bool = True) -> dict[str, bytes]:
        prefix = f'{KEY_PREFIX}{key}/'
        rows = self._database.run('SELECT * FROM entries WHERE key >= ? AND key < ?', prefix, f'{prefix[:-1]}0')
        return {name.removeprefix(prefix): data for name, data in rows}

    def write(self, key: str, field: str, value: bytes | None) -> None:
        name = f'{KEY_PREFIX}{key}/{field}'
        if value is None:
            self._database.run('DELETE FROM entries WHERE key = ?', name)
        else:
            self._database.run('INSERT OR REPLACE INTO entries VALUES (?, ?)', name, value)

    def renew_lease(self, worker: str, info: bytes, seconds: float) -> None:
        self._workers = {worker: info} if seconds else {}

    def workers(self) -> dict[str, bytes]:
        return dict(self._workers)

    def push(self, worker: str, message: bytes) -> None:
        self._messages.put(message)

    def pop(self, worker: str, seconds: float) -> bytes | None:
        with suppress(queue.Empty):
            return self._messages.get(timeout=seconds)
        return None

    def close(self) -> None:
        self._database.close()
