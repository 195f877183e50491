"""`VisibilityGroup`: the replicated components with one visibility, and what each protocol's encoder does with it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence, Set
from typing import Any

from msgspec import Raw

from ...base.runner import Runner
from .differ import ComponentChanges, ComponentDiffer, Edited


class VisibilityGroup:
    """The components that are public, or those that are only for an entity's owner."""

    def __init__(self) -> None:
        self.differs: list[ComponentDiffer] = []
        self.held: dict[int, tuple[ComponentDiffer, ...]] = {}
        """The entities that have a component in this group."""
        self.appeared: set[int] = set()
        self.vanished: set[int] = set()
        self.changes: dict[ComponentDiffer, ComponentChanges] = {}
        """What the last poll found."""

    def poll(self) -> None:
        if not self.differs:
            return
        held = self.held
        self.changes = {differ: found for differ in self.differs if (found := differ.poll())}
        was_held: dict[int, bool] = {}
        for differ, (added, _, removed) in self.changes.items():
            for entity in added:
                was_held.setdefault(entity, entity in held)
                held[entity] = (*held.get(entity, ()), differ)
            for entity in removed:
                was_held.setdefault(entity, True)
                held[entity] = tuple(other for other in held[entity] if other is not differ)
        self.appeared, self.vanished = set(), set()
        for entity, was in was_held.items():
            if not was:
                self.appeared.add(entity)
            if not held[entity]:
                self.vanished.add(entity)
                del held[entity]


class GroupEncoder(ABC):
    """Encodes a group's changes once, as the *parts* of a state, for all the clients of one protocol."""

    def __init__(self, group: VisibilityGroup, runner: Runner) -> None:
        self._group, self._runner = group, runner
        self._unsent: dict[ComponentDiffer, set[int]] = {}

    @abstractmethod
    def update(self) -> None:
        """Encodes what the group's last poll found."""

    @abstractmethod
    def changes(self, among: Set[int] | None) -> list[Raw]:
        """Returns the changes to those entities, or to all. An entity that has vanished has none."""

    @abstractmethod
    def whole(self, entities: Set[int]) -> list[Raw]:
        """Returns all of the entities' components in this group, for a client that hasn't seen them."""

    @abstractmethod
    def removals(self, entities: Set[int]) -> list[Raw]:
        """Returns the removal of this group's components, from entities that the client still sees."""

    @staticmethod
    @abstractmethod
    def state(tick: int, parts: Sequence[Raw], gone: Collection[int], extras: dict[str, Any]) -> bytes:
        """Returns the `state` message."""

    def _fail(self, differ: ComponentDiffer, entity: int, error: Exception) -> None:
        """One bad value must not stop replication. The whole component is tried again in each state."""
        error.add_note(f'in the {differ.info.name} of entity {entity}')
        self._runner.report(error, f'Replicating {differ.info.name}')
        self._unsent.setdefault(differ, set()).add(entity)

    def _changes_to_send(self) -> dict[ComponentDiffer, ComponentChanges]:
        """Returns the group's changes, in which each component that failed counts as added."""
        changes, held = self._group.changes, self._group.held
        if self._unsent:
            changes, unsent, self._unsent = dict(changes), self._unsent, {}
            for differ, entities in unsent.items():
                added, edited, removed = changes.get(differ, ((), {}, ()))
                again = {entity for entity in entities if differ in held.get(entity, ())}
                changes[differ] = again.union(added), without(edited, again), removed
        return changes


def without(edited: Edited, entities: Set[int]) -> Edited:
    kept = {name: {e: value for e, value in values.items() if e not in entities} for name, values in edited.items()}
    return {name: values for name, values in kept.items() if values}
