"""The SQLite file under a `Store`."""

from __future__ import annotations

import os
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..base.errors import UsageError
from ..base.runner import running
from .format import VERSION, DamagedSaveError, SaveError, newer_format

_APPLICATION_ID = int.from_bytes(b'Arch', 'big')
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS slots (
    name TEXT PRIMARY KEY, saved_at REAL NOT NULL, elapsed REAL NOT NULL, data BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, data BLOB NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_SETTINGS = (
    'synchronous = EXTRA',
    'fullfsync = ON',  # on macOS, a plain fsync leaves the data in the drive's cache
)
_WAIT_SECONDS = 5
_FIXES = {
    sqlite3.SQLITE_FULL: 'The disk is full. Free some space. What was saved before is intact.',
    sqlite3.SQLITE_IOERR: 'The disk may be full, or failing. What was saved before is intact.',
    sqlite3.SQLITE_BUSY: 'Another program is holding the file. Close it.',
    sqlite3.SQLITE_READONLY: 'Make the file and its folder writable.',
    sqlite3.SQLITE_CANTOPEN: 'Give the path of a file, in a folder that can be written.',
}


def _connect(path: Path) -> sqlite3.Connection:
    """Even reading a file in WAL mode makes files beside it, unless it is opened as immutable."""
    has_log = any(Path(f'{path}-{log}').exists() for log in ('wal', 'journal'))
    is_read_only = path.is_file() and not has_log and not all(os.access(p, os.W_OK) for p in (path, path.parent))
    target = f'{path.absolute().as_uri()}?immutable=1' if is_read_only else path
    return sqlite3.connect(
        target, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=is_read_only
    )


class Database:
    """A SQLite file in which each statement is one transaction, on disk before it returns. Any thread may use it.

    The file has a write-ahead log (WAL), so a reader such as a backup never blocks a write.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._closed = False
        self._changes = 0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = _connect(path)
        except (OSError, sqlite3.Error) as error:
            raise self._explain(error) from error
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def run(self, statement: str, *parameters: object) -> list[Any]:
        with self._lock:
            if self._closed:
                raise UsageError(f'The store {self._path} is closed.')
            try:
                rows = self._connection.execute(statement, parameters).fetchall()
            except (sqlite3.Error, OverflowError, UnicodeDecodeError) as error:
                raise self._explain(error) from error
            if self._connection.total_changes > self._changes and not self._connection.in_transaction:
                self._flush_log()
            return rows

    def require_sound(self, table: str) -> None:
        if (result := self.run(f'PRAGMA integrity_check({table})')[0][0]) != 'ok':
            raise self._damaged(result)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    def _prepare(self) -> None:
        owner, version, tables = self.run(
            'SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version'
        )[0]
        for setting in _SETTINGS:
            self.run(f'PRAGMA {setting}')
        if owner == _APPLICATION_ID:
            if version > VERSION:
                raise newer_format(version)
        elif owner or tables:
            raise SaveError(f"{self._path} is another program's database.\n  Choose another file.")
        else:
            try:
                self._connection.executescript(_SCHEMA)
            except sqlite3.Error as error:
                raise self._explain(error) from error
        self._flush_log()

    def _flush_log(self) -> None:
        """Puts the file in WAL mode, and moves the log into it. If a reader is in the way, the next write does this.

        When the log is empty, a copy of the main file is complete, and a backup that replaces it gets no stale pages.
        """
        self._changes = self._connection.total_changes
        for pragma in ('busy_timeout = 0', 'journal_mode = WAL', 'wal_checkpoint(TRUNCATE)'):
            with suppress(sqlite3.Error):  # what was written is on disk already
                self._connection.execute(f'PRAGMA {pragma}').fetchall()
        self._connection.execute(f'PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}')

    def _explain(self, error: Exception) -> SaveError:
        code = getattr(error, 'sqlite_errorcode', 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            return self._damaged(error)
        fix = f'\n  {_FIXES[code]}' if code in _FIXES else ''
        return SaveError(f"Can't use {self._path}: {error}.{fix}")

    def _damaged(self, reason: object) -> DamagedSaveError:
        return DamagedSaveError(f'{self._path} is damaged, or is not a save: {reason}.\n  Restore it from a backup.')


class DatabaseOpener:
    """A recording provides a subclass of this, to see what the game reads from its stores."""

    def open(self, path: Path) -> Database:
        return Database(path)


def open_database(path: Path) -> Database:
    """A game may make a `Store` of its own, so the opener is that of the manager whose code is running."""
    manager = runner.manager if (runner := running.get()) else None
    return ((manager and manager.built(DatabaseOpener)) or DatabaseOpener()).open(path)
