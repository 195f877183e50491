"""Changes that involve hooks, observers, relations, requirements or packed values.

A change is checked first, and a refused one leaves nothing behind. After that it always completes:
every hook runs, whatever the others raise or change, and the first error surfaces at the end.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..base.errors import UsageError
from ..base.runner import Runner
from ..base.scope import Callback, Failures
from .index import CompIndex
from .info import ComponentInfo
from .move import Move
from .relations import Relations

Observers = dict[type, tuple[Callback, ...]]


class Lifecycle:
    def __init__(self, index: CompIndex, runner: Runner) -> None:
        self._index = index
        self._runner = runner
        self.relations = Relations(index)
        self.on_add: Observers = {}
        self.on_remove: Observers = {}
        self.dying: set[int] = set()
        """Entities whose despawn has begun. They stay whole until their hooks have run."""
        self._leaving: dict[int, set[type]] = {}
        """For each entity, the families whose removal hooks have begun, so that none runs twice."""

    def observe(self, observers: Observers, cls: type, function: Callable[..., object]) -> Callback:
        self._index.store(cls)

        def undo() -> None:
            observers[cls] = tuple(other for other in observers[cls] if other is not callback)
            if not observers[cls]:
                del observers[cls]
            self._index.count_observer(cls, -1)

        callback = Callback(function, undo)
        observers[cls] = (*observers.get(cls, ()), callback)
        self._index.count_observer(cls, +1)
        return self._runner.adopt(callback, function)

    def prepare(self, entity: int | None, move: Move, given: Sequence[object]) -> list[object]:
        """The components that a move writes, once each is known to be acceptable."""
        components = [*given, *[cls() for cls in move.defaults]] if move.defaults else list(given)
        for info, component in zip(move.added, components, strict=True):
            if info.packed:
                info.layout.check(component)
            elif info.relations:
                self.relations.check(entity, info, component)
        return components

    def add(self, entity: int, move: Move, component: object) -> None:
        components = self.prepare(entity, move, (component,))
        if not move.hooked:
            move.apply(entity, components)
            return
        if move.added[0].family in self._leaving.get(entity, ()):
            if entity in self.dying:
                return  # it would only leave again, and its hook could put it back for ever
            raise UsageError(f"{move.added[0].name} can't be added to entity {entity} by its own removal.")
        failures = Failures()
        for old in move.removed:
            self._remove_hooks(entity, old, failures)
            self._forget_leaving(entity, old.family)
        if entity in self._index.shapes:
            with failures:
                if move.removed:  # the hooks may have changed anything
                    move = self._index.adding(self._index.shapes[entity], component)
                    components = self.prepare(entity, move, (component,))
                self._apply(entity, move, components)
                self.link(entity, move.added)
                self.add_hooks(entity, move.added, failures)
        failures.surface()

    def remove(self, entity: int, info: ComponentInfo, failures: Failures) -> None:
        if info.family not in self._leaving.get(entity, ()):
            self._remove_hooks(entity, info, failures)
            self._forget_leaving(entity, info.family)
        shape = self._index.shapes.get(entity)
        if shape and info.family in shape.families:
            self._apply(entity, self._index.removing(shape, info.family), ())

    def despawn(self, root: int, failures: Failures) -> bool:
        """Despawns an entity after all that dies with it. A loop, as chains can be deeper than the stack."""
        if root in self.dying or root not in self._index.shapes:
            return False
        self.dying.add(root)
        stack = [root]
        try:
            while stack:
                entity = stack[-1]
                if dependents := self._dependents(entity):
                    self.dying.update(dependents)
                    stack += reversed(dependents)
                elif not self._take_apart(entity, failures):
                    self._apply(entity, self._index.despawning(self._index.shapes[entity]), ())
                    self._leaving.pop(entity, None)
                    self.dying.remove(stack.pop())
        finally:
            for entity in stack:  # left by Ctrl-C in a hook
                self.dying.discard(entity)
                self._leaving.pop(entity, None)
        return True

    def link(self, entity: int, infos: Sequence[ComponentInfo]) -> None:
        """Enters newly written relations. Call it before any hook runs."""
        for info in infos:
            if info.relations:
                self.relations.link(entity, info, self._index.stores[info.cls][entity])

    def add_hooks(self, entity: int, infos: Sequence[ComponentInfo], failures: Failures) -> None:
        """Runs `on_create`, then the observers, for each component that an earlier hook hasn't taken away."""
        written = [self._index.stores[info.cls].get(entity) for info in infos]
        for info, component in zip(infos, written, strict=True):
            if self._holds(entity, info, component):
                self._own_hook(entity, info, component, 'on_create', failures)
            for observer in self._observers(self.on_add, info):
                if self._holds(entity, info, component):
                    with failures:
                        self._runner.run(observer, entity, component)

    def _remove_hooks(self, entity: int, info: ComponentInfo, failures: Failures) -> None:
        """Runs the observers, then `on_destroy`."""
        self._leaving.setdefault(entity, set()).add(info.family)
        component = self._index.stores[info.cls][entity]
        for observer in self._observers(self.on_remove, info):
            with failures:
                self._runner.run(observer, entity, component)
        self._own_hook(entity, info, component, 'on_destroy', failures)

    def _own_hook(self, entity: int, info: ComponentInfo, component: Any, hook: str, failures: Failures) -> None:
        if hasattr(info.cls, hook):
            with failures, self._runner.entered():
                try:
                    getattr(component, hook)(entity)
                except Exception as error:
                    if not self._runner.survives(error, f'{info.name}.{hook}', entity):
                        raise

    def _dependents(self, entity: int) -> list[int]:
        if entity not in self.relations.by_target:
            return []
        holders = [
            holder
            for holder, info, name in self.relations.links_to(entity)
            if info.relations[name].on_despawn == 'despawn' and holder not in self.dying
        ]
        return list(dict.fromkeys(holders))

    def _take_apart(self, entity: int, failures: Failures) -> bool:
        """Does a round of what must precede an entity's end. Hooks can add more, so True means: ask again."""
        worked = False
        for link in self.relations.links_to(entity):
            holder, info, name = link
            if holder not in self.dying and link in self.relations.by_target.get(entity, ()):
                worked = True
                if info.relations[name].on_despawn == 'remove':
                    self.remove(holder, info, failures)
        if worked:
            return True
        for info in self._index.shapes[entity].families.values():
            still_held = self._index.shapes[entity].families.get(info.family) is info
            if still_held and info.family not in self._leaving.get(entity, ()):
                worked = True
                self._remove_hooks(entity, info, failures)
        return worked

    def _apply(self, entity: int, move: Move, components: Sequence[object]) -> None:
        for info in move.removed:
            if info.relations:
                self.relations.unlink(entity, info, self._index.stores[info.cls][entity])
        move.apply(entity, components)

    def _forget_leaving(self, entity: int, family: type) -> None:
        leaving = self._leaving.get(entity, set())
        leaving.discard(family)
        if not leaving:
            self._leaving.pop(entity, None)

    def _holds(self, entity: int, info: ComponentInfo, component: object) -> bool:
        held = self._index.stores[info.cls].get(entity)
        return held is not None and (info.packed or held is component)

    @staticmethod
    def _observers(observers: Observers, info: ComponentInfo) -> list[Callback]:
        return [observer for cls in reversed(info.lineage) for observer in observers.get(cls, ())]
