"""Carrying the attributes of a project's subsystems, services and plugins across a reload.

An attribute keeps its value, unless the edit has changed the value that the constructor gives it. So a score stays, and
a new speed applies.
"""

from collections import deque
from collections.abc import Container, Iterator
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

from ..base.fingerprint import fingerprint
from ..base.runner import Runner
from ..base.service import service_info
from ..component.info import component_info
from ..component.world import World
from ..core.manager import SubsystemManager
from .translation import PLAIN, Translator, Untranslatable, attributes_of, is_value, owners_in, successors


class _Start(NamedTuple):
    """An object as its constructor left it."""

    values: dict[str, object]
    next_id: int


class Constructors:
    """Notes what the constructors of one boot do."""

    def __init__(self, manager: SubsystemManager) -> None:
        self._manager, self._scopes = manager, manager.get(Runner).scopes
        self.starts: dict[type, _Start] = {}
        self.late_services: list[type] = []
        """The services that were first asked for after the boot, so that another boot would not build them."""

    def note(self, built: object) -> None:
        cls = type(built)
        if not cls.__module__.startswith('architect.'):
            values = {}
            for name, value in attributes_of(built):
                with suppress(Exception):  # it contains itself, or can't be compared
                    values[name] = self._summary(value)
            self.starts[cls] = _Start(values, self._manager.world.next_id)
            if self._manager.running and service_info(cls):
                self.late_services.append(cls)

    def _summary(self, value: Any) -> object:
        """Equal for the values that two versions of the code make in the same way."""
        name = type(value).__name__
        if type(value) in PLAIN:
            return name, repr(value) if value != value else value
        if isinstance(value, Enum):
            return name, value.name
        if isinstance(value, set | frozenset):
            return name, sorted(repr(self._summary(item)) for item in value)
        if isinstance(value, list | tuple | deque | dict):
            items = value.items() if isinstance(value, dict) else value
            return name, [self._summary(item) for item in items]
        if id(value) in self._scopes or callable(value):
            return name, getattr(value, '__name__', '')
        if hasattr(value, '__dataclass_fields__') or not (is_value(value) or _is_framework(value)):
            return name, [(key, self._summary(item)) for key, item in attributes_of(value)]
        return fingerprint(value) if is_value(value) else name


class SavedAttributes:
    """The attributes of the running objects, and where in the world those that are components belong."""

    def __init__(self, manager: SubsystemManager, modules: Container[str], constructors: Constructors) -> None:
        world = manager.world
        self._modules, self._starts = modules, constructors.starts
        self._owners = owners_in(manager)
        self._values = [(each, dict(attributes_of(each))) for each in self._owners if type(each).__module__ in modules]
        # The objects are kept with their ids, so that no other object can take one of those.
        self._stores = list(world.index.stores.values())
        self._held: list[tuple[int | None, object]] = [(None, each) for each in world.singletons()]
        self._held += [row for store in self._stores if isinstance(store, dict) for row in store.items()]

    def restore(self, manager: SubsystemManager, constructors: Constructors) -> None:
        known: dict[int, object] = dict.fromkeys(map(id, self._stores))  # what `world.lookup` gave
        known |= successors(self._owners, manager)
        known.update(self._components(manager))
        translator = Translator(self._modules, known, strict=True, world=manager.world)
        for old, values in self._values:
            new = known[id(old)]
            before, now = self._starts.get(type(old)), constructors.starts.get(type(new))
            for attribute, value in _carried(values, before, now, manager.world):
                if not callable(getattr(type(new), attribute, None)):  # else it is a mark's wrapper
                    with suppress(Untranslatable, AttributeError):
                        object.__setattr__(new, attribute, translator.translate(value))

    def _components(self, manager: SubsystemManager) -> Iterator[tuple[int, object]]:
        world = manager.world
        classes = {old: cls for cls in world.components.values() for old in component_info(cls).renamed_from}
        classes |= world.components
        singletons = {type(each): each for each in world.singletons()}
        for entity, old in self._held:
            cls: Any = classes.get(component_info(type(old)).name)
            holders = world.index.stores.get(cls, {})
            yield id(old), singletons.get(cls) if entity is None else holders.get(entity)


def _carried(values: dict[str, Any], old: _Start | None, new: _Start | None, world: World) -> Iterator[tuple[str, Any]]:
    if old is None or new is None:
        return
    for attribute, value in values.items():
        # If the constructors now spawn more or fewer entities, an id differs without any edit to its own line.
        is_shifted_id = old.next_id != new.next_id and type(value) is int and value in world
        if is_shifted_id or old.values.get(attribute) == new.values.get(attribute):
            yield attribute, value


def _is_framework(value: object) -> bool:
    return type(value).__module__.startswith('architect.')
