"""Tapping saves. A recording holds what the game read from each `Store`, and a replay never opens the file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..base.save_history import SaveHistory
from ..persistent.database import Database, DatabaseOpener
from .tap import Tap


class _TappedDatabase(Database):
    """In a replay, it is in memory. Writes go there, and so do reads that the recording doesn't have."""

    _tap: Tap | None = None  # while the constructor prepares the file

    def __init__(self, path: Path, tap: Tap) -> None:
        super().__init__(Path(':memory:') if tap.is_replay else path)
        self._tap, self._name = tap, path.name

    def run(self, statement: str, *parameters: object) -> list[Any]:
        rows = super().run(statement, *parameters)
        if self._tap and statement.startswith('SELECT'):
            return self._tap.sample(f'store {self._name!a} {statement} {parameters!a}', rows)
        return rows


class TappedOpener(DatabaseOpener):
    def __init__(self, tap: Tap) -> None:
        self._tap = tap

    def open(self, path: Path) -> Database:
        return _TappedDatabase(path, self._tap)


def tap_loads(tap: Tap, history: SaveHistory, loading: Callable[[bytes], object]) -> None:
    """Calls `loading(snapshot)` just before each load changes the game."""

    def on_loading(data: bytes) -> None:
        loading(bytes(data))
        # The recorded run may have taken that snapshot for --autosave, which a replay doesn't do.
        history.loaded_own_snapshot = tap.sample('own snapshot', history.loaded_own_snapshot)

    history.on_loading = on_loading
