"""Recording what Python objects contain, and writing it back into the same objects.

No object is copied. For each mutable object that can be reached, the record holds its direct contents. So a restore
keeps every object's identity, two fields that shared a list still share it, and a value may contain itself.

Objects are handled one class at a time, and attributes one column at a time, to keep the loops tight.
"""

from __future__ import annotations

import array
import copy
import dataclasses
import functools
import random
import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from enum import Enum
from itertools import chain, compress, product, repeat
from operator import is_
from types import MemberDescriptorType, NoneType
from typing import Any

from ..base.checkpoints import Restore, checkpointed_attributes
from ..base.codegen import generate
from ..base.errors import UsageError
from ..base.patchable import Patchable
from ..base.source import describe
from ..base.spelling import did_you_mean

_IMMUTABLE = frozenset({int, float, str, bytes, bool, NoneType})
_UNSET = object()
_BYTES_FOR_A_VALUE = 24  # a reference, and often a number that the game has since replaced
_BYTES_FOR_A_COPY = 100
_BYTES_FOR_A_GENERATOR = 25_000

Record = Callable[[list[Any]], tuple[Restore | None, Iterable[Sequence[Any]]]]
"""Records some objects of one class. Returns how to restore them, and the values inside them."""


class ObjectState:
    """The contents of some objects, and of all the objects inside them, at one moment."""

    def __init__(self, groups: Iterable[Sequence[Any]]) -> None:
        self.size = 0
        """An estimate of the bytes that the record keeps alive."""
        self._restores: list[Restore] = []
        seen: dict[int, object] = {}
        # The roots skip the check for repeats, because recording an object twice does no harm.
        pending = [inner for group in groups for inner in self._record(group, None)]
        while pending:
            pending += self._record(pending.pop(), seen)

    def restore(self) -> None:
        for restore in self._restores:
            restore()

    def _record(self, values: Sequence[Any], seen: dict[int, object] | None) -> list[Sequence[Any]]:
        """Records the mutable values, and returns the values inside them."""
        self.size += _BYTES_FOR_A_VALUE * len(values)
        if _IMMUTABLE.issuperset(map(type, values)):
            return []
        classes = dict.fromkeys(map(type, values))
        found: list[Sequence[Any]] = []
        for cls in classes:
            if (record := _recorder_for(cls)) is None:
                continue
            objects = list(values if len(classes) == 1 else compress(values, map(is_, map(type, values), repeat(cls))))
            if seen is not None:
                new = {id(each): each for each in objects if id(each) not in seen}
                seen.update(new)
                objects = list(new.values())
            if objects:
                restore, inside = record(objects)
                found += inside
                self.size += _copied_bytes(cls, objects)
                if restore:
                    self._restores.append(restore)
        return found


def _copied_bytes(cls: type, objects: list[Any]) -> int:
    """The size of the copies that are kept of these objects, apart from the values inside them."""
    if issubclass(cls, random.Random):
        return _BYTES_FOR_A_GENERATOR * len(objects)
    if issubclass(cls, array.array) or hasattr(cls, '__array_interface__'):
        return sum(max(getattr(each, 'nbytes', 0), sys.getsizeof(each)) for each in objects)
    return 0 if hasattr(cls, '__dataclass_fields__') or issubclass(cls, tuple) else _BYTES_FOR_A_COPY * len(objects)


@functools.lru_cache(maxsize=4096)
def _recorder_for(cls: Any) -> Record | None:
    """None for a class whose objects are only referred to: numbers, functions, windows, managers and so on."""
    if names := checkpointed_attributes(cls):
        return _checkpointed_recorder(cls, names)
    if cls in _IMMUTABLE or issubclass(cls, type | Enum | Patchable) or '__class__' in vars(cls):  # a packed view
        return None
    if hasattr(cls, '__dataclass_fields__'):
        if cls.__dataclass_params__.frozen:
            names = [spec.name for spec in dataclasses.fields(cls)]
            return lambda objects: (None, _read_columns(objects, names))
        return _all_attributes_recorder(cls)
    if issubclass(cls, tuple | frozenset):
        return lambda objects: (None, [list(chain.from_iterable(objects))])
    if issubclass(cls, dict):
        return _recorder(lambda each: dict(each.items()), _write_dict, inside=dict.values)
    if issubclass(cls, list | deque | bytearray):
        return _recorder(list, _write_sequence, inside=iter)
    if issubclass(cls, set):
        return _recorder(set, _write_set, inside=iter)
    if issubclass(cls, random.Random) and not issubclass(cls, random.SystemRandom):
        return _recorder(cls.getstate, cls.setstate)
    if hasattr(cls, 'bit_generator'):  # NumPy's Generator
        return _recorder(lambda each: each.bit_generator.state, _write_generator)
    if issubclass(cls, array.array) or (hasattr(cls, '__array_interface__') and hasattr(cls, '__setitem__')):
        return _recorder(copy.copy, _write_array)
    if hasattr(cls, 'to_data') or cls.__hash__ is None or hasattr(cls, '__copy__'):
        if cls.__dictoffset__ or hasattr(cls, '__slots__'):
            return _all_attributes_recorder(cls)
        if hasattr(cls, '__copy__') and hasattr(cls, '__setitem__'):  # PyGLM's and pygame's vectors, matrices and rects
            return _recorder(copy.copy, _write_items)
    return None


def _recorder(
    read: Callable[[Any], Any], write: Callable[[Any, Any], object], inside: Callable[[Any], Any] | None = None
) -> Record:
    """Keeps `read(object)` for each object, and restores it with `write(object, kept)`."""

    def record(objects: list[Any]) -> tuple[Restore, list[Sequence[Any]]]:
        kept = list(map(read, objects))
        values = list(chain.from_iterable(map(inside, kept))) if inside else []
        return lambda: deque(map(write, objects, kept), maxlen=0), [values]

    return record


def _all_attributes_recorder(cls: type) -> Record:
    members = (item for base in cls.__mro__ for item in vars(base).items())
    slots = [name for name, member in members if isinstance(member, MemberDescriptorType) and name != '__dict__']
    record_slots = _attribute_recorder(cls, slots)

    def record(objects: list[Any]) -> tuple[Restore | None, list[Sequence[Any]]]:
        restore, columns = record_slots(objects)
        return restore, [*columns, list(map(vars, objects))]

    return record if cls.__dictoffset__ else record_slots


def _checkpointed_recorder(cls: type, names: list[str]) -> Record:
    record_attributes = _attribute_recorder(cls, names)

    def record(objects: list[Any]) -> tuple[Restore | None, Iterable[Sequence[Any]]]:
        for each, name in product(objects, names):
            if not hasattr(each, name):
                raise UsageError(
                    f'{describe(cls)} has @Checkpointed({name!r}), but no such attribute.'
                    + (did_you_mean(name, dir(each)) or '\n  Set it in the class or in __init__.')
                )
        return record_attributes(objects)

    return record


def _attribute_recorder(cls: type, names: list[str]) -> Record:
    """The loops are generated, which makes them three times as fast as `getattr` and `setattr`.

    Only a value that differs is written, so that a spatial index doesn't see every entity move.
    """
    has_own_setattr = any('__setattr__' in vars(base) for base in cls.__mro__[:-1])
    lists = ', '.join(f'[each.{name} for each in objects]' for name in names)
    read = generate('read(objects)', [f'return [{lists}]'], {})
    loop = 'for each, value in zip(objects, columns[{0}]):', '    if each.{1} is not value: each.{1} = value'
    body = [line.format(position, name) for position, name in enumerate(names) for line in loop]
    write = generate('write(objects, columns)', body or ['pass'], {})

    def record(objects: list[Any]) -> tuple[Restore, list[Sequence[Any]]]:
        try:
            columns, is_plain = read(objects), not has_own_setattr
        except AttributeError:
            columns, is_plain = _read_columns(objects, names), False

        def restore() -> None:
            if is_plain:
                with suppress(AttributeError):  # an attribute has been deleted since
                    write(objects, columns)
                    return
            _write_columns(objects, names, columns)

        return restore, columns

    return record


def _read_columns(objects: list[Any], names: list[str]) -> list[Sequence[Any]]:
    return [[getattr(each, name, _UNSET) for each in objects] for name in names]


def _write_columns(objects: list[Any], names: list[str], columns: list[Sequence[Any]]) -> None:
    """The slow way. It handles unset attributes, and bypasses a class's `__setattr__`: a restore runs no hooks."""
    for name, column in zip(names, columns, strict=True):
        for each, value in zip(objects, column, strict=True):
            if getattr(each, name, _UNSET) is value:
                continue
            if value is _UNSET:
                object.__delattr__(each, name)
            else:
                object.__setattr__(each, name, value)


def _write_dict(target: dict[Any, Any], items: dict[Any, Any]) -> None:
    target.clear()
    target.update(items)


def _write_sequence(target: list[Any], items: list[Any]) -> None:
    target.clear()
    target.extend(items)


def _write_set(target: set[Any], items: set[Any]) -> None:
    if target != items:  # filling a set again can change the order in which it is iterated
        target.clear()
        target.update(items)


def _write_generator(target: Any, state: object) -> None:
    target.bit_generator.state = state


def _write_array(target: Any, kept: Any) -> None:
    if isinstance(target, array.array):
        target[:] = kept
    elif target.flags.writeable:
        target[...] = kept


def _write_items(target: Any, kept: Any) -> None:
    for position in range(len(kept)):
        target[position] = kept[position]
