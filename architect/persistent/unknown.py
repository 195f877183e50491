"""Saved components that this game has no class for."""

from collections.abc import Container

from ..base.service import Service
from .format import SavedTable


@Service
class UnknownComponents:
    """Keeps such tables unread, as when a plugin is off. Each row is saved again for as long as its entity lives."""

    def __init__(self) -> None:
        self.tables: list[SavedTable] = []
        """Checkpoints share this list, so replace it, and never edit it."""

    def of(self, entities: Container[int]) -> list[SavedTable]:
        """The rows of these entities."""
        found = []
        for table in self.tables:
            if rows := [row for row, entity in enumerate(table.entities()) if entity in entities]:
                found.append(table.only(rows))
        return found

    def singletons(self) -> list[SavedTable]:
        return [table for table in self.tables if table.ids is None]

    def adopt(self, tables: list[SavedTable], alive: Container[int]) -> None:
        """Adds tables, and drops the rows of dead entities, so that a server that keeps importing doesn't grow."""
        self.tables = self.of(alive) + self.singletons() + tables
