"""Read-only copies of all the components of one class."""

from __future__ import annotations

import copy
import functools
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress
from operator import attrgetter
from typing import Any, NoReturn

import numpy as np

from ...base.errors import UsageError
from ..info import component_info
from ..packed.borrow import Array
from ..packed.column_store import ColumnStore


class PackedCopy:
    def __init__(self, cls: type, store: ColumnStore) -> None:
        self._cls, fields = cls, store.info.fields
        self.ids, columns = store.read_all(fields)
        self.columns = dict(zip(fields, columns, strict=True))

    def coordinates(self, axes: Sequence[str], dimensions: int) -> Array:
        return np.array([self.columns[axis] for axis in axes], float)

    def components(self, rows: Array) -> list[Any]:
        return _read_only(self._cls, {name: column[rows].tolist() for name, column in self.columns.items()}, len(rows))


class PlainCopy:
    def __init__(self, cls: type, store: Mapping[int, Any]) -> None:
        ids = sorted(store)
        originals, copies = list(map(store.__getitem__, ids)), dict.fromkeys(ids)
        kinds = list(map(type, originals))
        for kind in set(kinds):  # the class, and its subclasses
            is_kind = [each is kind for each in kinds]
            group = list(compress(originals, is_kind))
            columns = {name: _unshared(_column(group, name)) for name in component_info(kind).fields}
            copies.update(zip(compress(ids, is_kind), _read_only(kind, columns, len(group)), strict=True))
        self._cls, self._components = cls, list(copies.values())
        self.ids: Array = np.array(ids, np.int64)

    def coordinates(self, axes: Sequence[str], dimensions: int) -> Array:
        numbers = chain.from_iterable(map(attrgetter(*axes), self._components))
        try:
            return np.fromiter(numbers, float).reshape(len(self.ids), dimensions).T.copy()
        except (TypeError, ValueError, OverflowError) as error:
            raise UsageError(
                f'A {self._cls.__name__} has a position that is not {dimensions} floats: {error}'
            ) from None

    def components(self, rows: Array) -> list[Any]:
        return list(map(self._components.__getitem__, rows.tolist()))


Copy = PackedCopy | PlainCopy
"""Each has `ids`, ascending. `coordinates` has a row for each axis, and `components` takes positions in `ids`."""


def copy_store(cls: type, store: Any) -> Copy:
    return PackedCopy(cls, store) if component_info(cls).packed else PlainCopy(cls, store)


def _column(components: list[Any], name: str) -> list[Any]:
    try:
        return list(map(attrgetter(name), components))
    except AttributeError:  # a field with init=False that has not been set
        return [getattr(each, name, None) for each in components]


def _unshared(values: list[Any]) -> list[Any]:
    """Copies the vectors and containers, which a body may edit in place. Other objects may be large, or uncopyable."""
    editable = {
        kind
        for kind in set(map(type, values))
        if issubclass(kind, list | dict | set | deque | bytearray | np.ndarray)
        or any(base.__module__.endswith('glm') for base in kind.__mro__)
    }
    return [copy.copy(value) if type(value) in editable else value for value in values] if editable else values


def _read_only(cls: type, columns: Mapping[str, Iterable[Any]], count: int) -> list[Any]:
    kind = _read_only_class(cls)
    instances: list[Any] = list(map(object.__new__, [kind] * count))
    for name, column in columns.items():
        deque(map(getattr(kind, name).__set__, instances, column), maxlen=0)
    return instances


@functools.lru_cache(maxsize=256)
def _read_only_class(cls: type) -> type:
    info = component_info(cls)

    def refuse(self: object, name: str, value: object = None) -> NoReturn:
        raise UsageError(
            f"Can't set {name!r}: a neighbour's {info.name} is a read-only copy.\n"
            f'  Change the real one, which is world.get(other, {cls.__name__}).'
        )

    def detach(self: object) -> Any:
        instance: Any = object.__new__(cls)
        for name in info.fields:
            object.__setattr__(instance, name, getattr(self, name))
        return instance

    members = {
        '__slots__': info.fields,  # its own, because a space may have replaced those of the class
        '__setattr__': refuse,
        '__delattr__': refuse,
        '__class__': property(lambda self: cls),  # so that it prints and compares as the component does
        '__copy__': detach,
        '__deepcopy__': lambda self, memo: copy.deepcopy(detach(self), memo),
    }
    return type(f'{cls.__name__}Copy', (cls,), members)
