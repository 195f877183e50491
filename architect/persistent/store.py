"""`Store`: saves and small values, in one SQLite file."""

from __future__ import annotations

import concurrent.futures
import dataclasses
import os
import time
from datetime import UTC, datetime
from types import TracebackType
from typing import Any, NamedTuple, Self, TypeVar, overload

from ..base.codec import Codec, CodecError
from ..base.errors import ConfError, UsageError
from ..base.service import ConfKey, Service
from ..base.spelling import did_you_mean
from ..core.config.conf import Conf
from ..core.manager import SubsystemManager
from .database import open_database
from .format import SaveError, seal, unseal
from .location import save_path
from .snapshots import restore, snapshot

T = TypeVar('T')

DEFAULT_SLOT = 'default'


class SlotInfo(NamedTuple):
    """A saved game's slot name, the time when it was saved, and its game time. `Store.slots` returns these."""

    name: str
    saved_at: datetime
    elapsed: float
    """Seconds of game time."""


class Store:
    """A SQLite file that holds saved games in named slots, and small values by key.

    The file is created if it doesn't exist. Every write is one transaction: after an error, a full disk or a killed
    process, the file holds either the old state or the new one. As a service, it is the store in the conf's
    `SAVE_FILE`. In a built game, a relative path is in the user's data folder: see `save_path`.

    The constructor and the methods raise SaveError if the file can't be used. The methods raise UsageError if the store
    is closed, or if a slot or a key is not a non-empty string.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = save_path(path)
        self._database = open_database(self.path)
        # Every use of a slot runs on this one thread, so an older save is never written after a newer one.
        self._executor = concurrent.futures.ThreadPoolExecutor(1, thread_name_prefix='architect-store')
        self._closed = False

    def __enter__(self) -> Self:
        """Returns the store, which is closed at the end of the `with` block."""
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        """Closes the file, after waiting for the saves that are being written."""
        self._closed = True
        self._executor.shutdown()
        self._database.close()

    # Slots

    def save(self, manager: SubsystemManager, slot: str = DEFAULT_SLOT) -> None:
        """Saves the game in a slot, and returns once it is on disk. It raises the same errors as `snapshot`."""
        self.save_in_background(manager, slot).result()

    def save_in_background(self, manager: SubsystemManager, slot: str = DEFAULT_SLOT) -> concurrent.futures.Future[Any]:
        """Takes a snapshot now, and writes it on the store's thread. The returned future has any error in writing."""
        row = _checked(slot), time.time(), manager.time.elapsed, snapshot(manager)
        return self._submit('INSERT OR REPLACE INTO slots VALUES (?, ?, ?, ?)', *row)

    def load(self, manager: SubsystemManager, slot: str = DEFAULT_SLOT) -> None:
        """Replaces the game with the save in a slot, as `restore` does.

        Raises SaveError if the slot is missing or can't be loaded. In that case, nothing has changed.
        """
        rows = self._submit('SELECT data FROM slots WHERE name = ?', _checked(slot)).result()
        if not rows:
            self._database.require_sound('slots')
            advice = did_you_mean(slot, [each.name for each in self.slots()])
            raise SaveError(f'{self.path} has no slot {slot!r}.{advice}')
        try:
            restore(manager, rows[0][0])
        except SaveError as error:
            error.add_note(f'in the slot {slot!r} of {self.path}')
            raise

    def has_slot(self, slot: str = DEFAULT_SLOT) -> bool:
        """Whether a game is saved in that slot. Raises DamagedSaveError if damage may be hiding it."""
        if self._submit('SELECT 1 FROM slots WHERE name = ?', _checked(slot)).result():
            return True
        self._database.require_sound('slots')  # a damaged file mustn't look like a new game
        return False

    def slots(self) -> list[SlotInfo]:
        """Lists the saved games, newest first."""
        rows = self._submit('SELECT name, saved_at, elapsed FROM slots ORDER BY rowid DESC').result()
        return [SlotInfo(name, datetime.fromtimestamp(saved_at, UTC), elapsed) for name, saved_at, elapsed in rows]

    def delete_slot(self, slot: str) -> None:
        """Deletes a saved game. It does nothing if the slot doesn't exist."""
        self._submit('DELETE FROM slots WHERE name = ?', _checked(slot)).result()

    def _submit(self, statement: str, *parameters: object) -> concurrent.futures.Future[list[Any]]:
        if self._closed:
            raise UsageError(f'The store {self.path} is closed.')
        return self._executor.submit(self._database.run, statement, *parameters)

    # Values

    def set(self, key: str, value: object, *, kind: Any = Any) -> None:
        """Stores a value under a key. Raises SaveError if the value can't be stored.

        Plain data and dataclasses need no `kind`. For anything else, pass its annotation, such as `list[Account]`.
        """
        if kind is Any and dataclasses.is_dataclass(value):
            kind = type(value)
        codec = Codec(exact=True, lossless=True)
        try:
            data = seal('architect.value', codec.encode(value, kind))
            if codec.unproven:
                _read_value(data, kind)  # check that it can be read before it replaces the old value
        except Exception as error:  # to_data may raise anything
            raise SaveError(f"Can't store {key!r}: {error}") from error
        self._database.run('INSERT OR REPLACE INTO entries VALUES (?, ?)', _checked(key), data)

    @overload
    def get(self, key: str, default: T, *, kind: type[T]) -> T: ...
    @overload
    def get(self, key: str, default: None = None, *, kind: type[T]) -> T | None: ...
    @overload
    def get(self, key: str, default: Any = None, *, kind: Any = ...) -> Any: ...
    def get(self, key: str, default: Any = None, *, kind: Any = Any) -> Any:
        """Returns the value of a key, or `default` if there is none.

        A dataclass comes back as a dict, unless you pass its class as `kind`. Raises SaveError if the value doesn't fit
        `kind`.
        """
        rows = self._database.run('SELECT data FROM entries WHERE key = ?', _checked(key))
        try:
            return _read_value(rows[0][0], kind) if rows else default
        except CodecError as error:
            raise SaveError(f"Can't read {key!r}: {error}") from error

    def delete(self, key: str) -> None:
        """Deletes the value of a key. It does nothing if the key doesn't exist."""
        self._database.run('DELETE FROM entries WHERE key = ?', _checked(key))

    def keys(self, prefix: str = '') -> list[str]:
        """Returns the keys that begin with `prefix`, sorted."""
        query = 'SELECT key FROM entries WHERE substr(key, 1, ?) = ? ORDER BY key'
        return [key for (key,) in self._database.run(query, len(prefix), prefix)]


class _ProjectStore(Store):
    _file = ConfKey('SAVE_FILE', None, lambda path: isinstance(path, str | os.PathLike | None), "a file's path")

    def __init__(self, conf: Conf) -> None:
        if self._file is None:
            raise ConfError("A Store is needed, but has no file.\n  Name one in conf.py: SAVE_FILE = 'saves.db'.")
        super().__init__(save_path(self._file, conf.folder))

    def on_destroy(self) -> None:
        self.close()


Service(fallback=_ProjectStore)(Store)


def _read_value(data: bytes, kind: Any) -> Any:
    return Codec(exact=True, lossless=True).decode(unseal('architect.value', data, object), kind)


def _checked(name: str) -> str:
    if not isinstance(name, str) or not name or any(c == '\0' or '\ud800' <= c <= '\udfff' for c in name):
        raise UsageError(f'A slot or a key is named by some text, not by {name!r}.')
    return name
