"""Turning values that the old code made into values of the new code's classes."""

import copy
import dataclasses
import importlib
import random
from collections import defaultdict, deque
from collections.abc import Collection, Container, Iterator, Mapping
from contextlib import suppress
from enum import Enum, Flag
from functools import reduce
from types import FunctionType, MemberDescriptorType, NoneType
from typing import Any

from ..base.runner import Runner
from ..component.world import World
from ..core.manager import SubsystemManager
from ..remote import Caller

PLAIN = frozenset({NoneType, bool, int, float, str, bytes})


class Untranslatable(Exception):
    """The new code has nothing that stands for the value."""


def definition(old: Any, modules: Container[str]) -> Any:
    """The class or function that has the old one's name, if it is from one of `modules`. Raises `Untranslatable`."""
    if old.__module__ not in modules:
        return old
    try:
        return reduce(getattr, old.__qualname__.split('.'), importlib.import_module(old.__module__))
    except (ModuleNotFoundError, AttributeError):
        raise Untranslatable from None


def owners_in(manager: SubsystemManager) -> list[object]:
    """Its subsystems, services and plugins."""
    return [scope.owner for scope in manager.get(Runner).scopes.values()]


def successors(owners: Collection[object], manager: SubsystemManager) -> dict[int, object]:
    """Maps the id of each old owner to the one in its place now, or to None. Its class may be in another module."""

    def place(owner: object) -> tuple[str, str]:
        return type(owner).__module__, type(owner).__name__

    now, before = {place(each): each for each in owners_in(manager)}, set(map(place, owners))
    moved = {type(each).__name__: each for key, each in now.items() if key not in before}
    return {id(old): now.get(place(old), moved.get(type(old).__name__)) for old in owners}


class Translator:
    """Copies values, with each of the project's classes and functions replaced by the one that now has its name.

    `modules` are the names of the project's modules. `known` maps the ids of some objects to what stands for them now,
    or to None if nothing does. With `strict`, a value is refused if it holds a resource, such as a timer or a file.
    With a `world`, the view of a packed component becomes a view into that world.
    """

    def __init__(
        self, modules: Container[str], known: Mapping[int, object], *, strict: bool, world: World | None = None
    ) -> None:
        self._modules, self._known, self._strict, self._world = modules, known, strict, world
        self._copies: dict[int, Any] = {}  # so that shared values stay shared, and a value may contain itself

    def translate(self, value: Any) -> Any:
        """Raises `Untranslatable`."""
        copied = len(self._copies)
        try:
            return self._value(value)
        except Exception as error:
            while len(self._copies) > copied:  # these are half made
                self._copies.popitem()
            raise Untranslatable from error

    def as_instance_of(self, cls: Any, old: Any) -> Any:
        """Gives a dataclass the fields of an old object, by name or by `renamed_from`. Raises `Untranslatable`."""
        new = self._copies[id(old)] = object.__new__(cls)
        for spec in dataclasses.fields(cls):
            names = [name for name in (spec.name, *spec.metadata.get('renamed_from', ())) if hasattr(old, name)]
            if names and not spec.metadata.get('transient'):
                object.__setattr__(new, spec.name, self._value(getattr(old, names[0])))
            elif spec.default_factory is not dataclasses.MISSING:
                object.__setattr__(new, spec.name, spec.default_factory())
            elif spec.default is not dataclasses.MISSING:
                object.__setattr__(new, spec.name, spec.default)
            elif spec.init:
                raise Untranslatable(f'its new field {spec.name!r} has no default')
        return new

    def _value(self, value: Any) -> Any:
        if type(value) in PLAIN:
            return value
        if id(value) in self._copies:
            return self._copies[id(value)]
        try:
            return self._copy(value)
        except Untranslatable:
            if self._strict:
                raise
            return value

    def _copy(self, value: Any) -> Any:
        if id(value) in self._known:
            if self._known[id(value)] is None:
                raise Untranslatable
            return self._known[id(value)]
        if callable(value) and id(getattr(value, '__self__', None)) in self._known:
            return _attribute(self._copy(value.__self__), value.__name__)
        if isinstance(value, type | FunctionType):
            return definition(value, self._modules)
        cls = definition(type(value), self._modules)
        if isinstance(value, Enum):
            return cls(value.value) if isinstance(value, Flag) else _attribute(cls, value.name)
        if isinstance(value, tuple | frozenset):
            return getattr(cls, '_make', cls)(map(self._value, value))
        if isinstance(value, list | deque | set | dict) and cls is type(value):
            return self._container(value)
        if dataclasses.is_dataclass(cls) and '__class__' not in vars(cls):  # a packed component's view is not one
            return self.as_instance_of(cls, value)
        if self._world is not None and hasattr(cls, '_entity_'):
            return self._world.get(value._entity_, definition(value.__class__, self._modules))
        if type(value).__module__ in self._modules:
            return self._object(cls, value)
        if is_value(value) or isinstance(value, Caller | random.Random):
            return value
        raise Untranslatable

    def _container(self, old: Any) -> Any:
        new = self._copies[id(old)] = copy.copy(old)  # which keeps a deque's limit
        new.clear()
        if isinstance(old, defaultdict):
            with suppress(Untranslatable):  # a lambda has no name to find it by, so the old one stays
                new.default_factory = self._value(old.default_factory)
        if isinstance(old, dict):
            for key, item in old.items():
                new[self._value(key)] = self._value(item)
        else:
            (new.update if isinstance(old, set) else new.extend)(map(self._value, old))
        return new

    def _object(self, cls: Any, old: object) -> object:
        try:
            new = self._copies[id(old)] = object.__new__(cls)
        except TypeError:  # it extends a class that is written in C
            raise Untranslatable from None
        for name, value in attributes_of(old):
            with suppress(AttributeError):  # the slot has been removed
                object.__setattr__(new, name, self._value(value))
        return new


def attributes_of(thing: object) -> Iterator[tuple[str, Any]]:
    yield from getattr(thing, '__dict__', {}).items()
    for base in type(thing).__mro__:
        for name, member in vars(base).items():
            if isinstance(member, MemberDescriptorType) and hasattr(thing, name):
                yield name, getattr(thing, name)


def is_value(thing: object) -> bool:
    """Whether it is a library's object that is compared by its contents, such as a vector, an array or a path."""
    cls = type(thing)
    return cls.__eq__ is not object.__eq__ and not callable(thing) and not cls.__module__.startswith('architect.')


def _attribute(owner: object, name: str) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError:
        raise Untranslatable from None
