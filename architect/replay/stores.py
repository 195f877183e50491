"""Tapping saves. A recording holds what the game read from each `Store`, and a replay never opens the file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..base.runner import running
from ..base.save_history import SaveHistory
from ..persistent import store
from ..persistent.database import Database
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


def _open_database(path: Path) -> Database:
    """A game may make a `Store` of its own, so the tap is found through the manager whose code is running."""
    runner = running.get()
    tap = runner.manager.built(Tap) if runner and runner.manager else None
    return _TappedDatabase(path, tap) if tap else Database(path)


store.Database = _open_database  # type: ignore[attr-defined, assignment]


def tap_loads(tap: Tap, history: SaveHistory, loading: Callable[[bytes], object]) -> None:
    """Calls `loading(snapshot)` just before each load changes the game."""
    note_load = history.note_load

    def on_load(data: bytes) -> None:
        loading(bytes(data))
        note_load(data)
        # The recorded run may have taken that snapshot for --autosave, which a replay doesn't do.
        history.loaded_own_snapshot = tap.sample('own snapshot', history.loaded_own_snapshot)

    history.note_load = on_load  # type: ignore[method-assign]
