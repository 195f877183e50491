"""Keeping a second game off a save file that one is playing from."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..base.source import place
from .format import SaveError


@contextmanager
def playing_from(path: Path) -> Iterator[None]:
    """Holds FILE.lock during the block. Two games that each saved their own world would undo each other's progress.

    The lock is SQLite's, which works on every system and ends with the process. The file is empty, and stays.
    """
    try:
        lock = sqlite3.connect(f'{path.resolve()}.lock', timeout=0, isolation_level=None)
    except sqlite3.Error as error:
        raise SaveError(f"Can't use {path}: {error}.\n  Choose a folder that can be written.") from error
    with closing(lock):
        try:
            lock.execute('PRAGMA journal_mode = OFF')
            lock.execute('BEGIN EXCLUSIVE')
        except sqlite3.Error as error:
            raise SaveError(
                f'Another game is running from {place(path)}.\n  Stop it, or choose another file.'
            ) from error
        yield
