"""Detecting that a value has changed, with no help from the code that changes it.

    before = fingerprint(bag)
    bag.items.append('rope')
    assert fingerprint(bag) != before

A game edits plain attributes, and lists and vectors in place, so there is no write to intercept. Instead, whoever needs
to know keeps a fingerprint and compares it later. This module decides what counts as a change. `changed()`, replication
and UI sinks share it, and each keeps its own fingerprints, because each looks at a different time.

- Containers, dataclasses, arrays and vectors are compared by their contents, at any depth.
- Transient fields are ignored. NaN equals NaN. The order of a dict's keys counts.
- Any other object is compared by its `to_data()`, or else by its `==` on a deep copy, or else by identity.

A caller that asks in every tick uses `matcher`, which compares a value with a fingerprint and builds no new one.
"""

import copy
import dataclasses
import functools
import operator
import types
from collections import ChainMap, UserDict, deque
from collections.abc import Callable, Collection, Mapping
from enum import Enum
from typing import Any

from .codegen import generate
from .patchable import Patchable

_IMMUTABLE = frozenset({int, str, bytes, bool, types.NoneType})
_EMPTY = ()
"""The fingerprint of an empty sequence. It lets `is` recognise an empty tuple, which is a common default."""
_CALLABLES = (types.FunctionType, types.MethodType, types.BuiltinFunctionType)
_KEPT_AS_THEY_ARE = (type, Enum, Patchable, types.ModuleType, *_CALLABLES)


def fingerprint(value: Any) -> object:
    """Returns a record of a value that later edits don't affect. Two records are equal if the values were equal.

    Raises RecursionError if the value contains itself.
    """
    return _function_for(value.__class__)(value)


@functools.lru_cache(maxsize=4096)
def matcher(cls: type) -> Callable[[Any, Any], bool]:
    """Returns `matches(value, before)` for values of this `__class__`. It means `fingerprint(value) == before`."""
    take = _function_for(cls)
    if take is _of_sequence:
        return _sequence_matches
    if take is _of_mapping:
        return _mapping_matches
    if take is _itself:
        return operator.eq
    if not _is_record(cls):
        return lambda value, before: fingerprint(value) == before
    tests = ['type(before) is tuple', 'len(before) > 0', 'before[0] is cls']
    tests += [match_source(f'value.{name}', f'before[{i}]') for i, name in enumerate(compared_fields(cls), 1)]
    return generate('matches(value, before)', [f'return {" and ".join(tests)}'], {'cls': cls, 'matcher': matcher})


def match_source(value: str, before: str, hint: Any = None, hint_name: str = '') -> str:
    """Returns the source of `fingerprint(value) == before`, for generated code that has `matcher` among its names.

    If the value is likely to be a certain dataclass, pass that class and its name in the code. That saves two calls.
    """
    # An immutable value is its own fingerprint, so an unchanged one usually costs one `is`.
    tests = [f'(v := {value}) is {before}']
    if isinstance(hint, type) and _is_record(hint):
        fields = (f'v.{name} is b[{i}]' for i, name in enumerate(compared_fields(hint), 1))
        is_same_class = f'v.__class__ is {hint_name} and type(b := {before}) is tuple and b and b[0] is {hint_name}'
        tests.append(' and '.join([is_same_class, *fields]))
    tests.append(f'(v == {before} if type(v) is float and v == v else matcher(v.__class__)(v, {before}))')
    return f'({" or ".join(tests)})'


def _sequence_matches(items: Collection[Any], before: Any) -> bool:
    if not items:
        return before is _EMPTY
    if type(before) is not list or len(items) != len(before):
        return False
    for item, old in zip(items, before):  # noqa: B905, SIM110 - a keyword or a generator would slow it
        if item is not old and not matcher(item.__class__)(item, old):
            return False
    return True


def _mapping_matches(value: Mapping[Any, Any], before: Any) -> bool:
    is_mapping = type(before) is tuple and len(before) == 3 and before[0] is dict
    return is_mapping and [*value] == before[1] and (not value or _sequence_matches(value.values(), before[2]))


def _itself(value: object) -> object:
    return value


def _of_float(value: float) -> object:
    return value if value == value else 'nan'


def _of_sequence(items: Collection[Any]) -> object:
    return [*map(fingerprint, items)] or _EMPTY


def _of_mapping(value: Mapping[Any, Any]) -> object:
    return dict, [*value], _of_sequence(value.values())


def _is_record(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) and not issubclass(cls, (float, *_KEPT_AS_THEY_ARE))


def compared_fields(cls: type) -> list[str]:
    return [spec.name for spec in dataclasses.fields(cls) if not spec.metadata.get('transient')]


@functools.lru_cache(maxsize=4096)
def _function_for(cls: type) -> Callable[[Any], object]:
    if cls in _IMMUTABLE or issubclass(cls, _KEPT_AS_THEY_ARE):
        return _itself
    if issubclass(cls, float):
        return _of_float
    if _is_record(cls):
        # Plain numbers and text are the usual case, so they are used without a call.
        fields = ''.join(
            f'v if type(v := value.{name}) in plain and v == v else fingerprint(v), ' for name in compared_fields(cls)
        )
        names = {'cls': cls, 'plain': _IMMUTABLE | {float}, 'fingerprint': fingerprint}
        return generate('take(value)', [f'return (cls, {fields})'], names)
    if issubclass(cls, list | tuple | deque):
        return _of_sequence
    if issubclass(cls, dict | UserDict | ChainMap | types.MappingProxyType):
        return _of_mapping
    if cls is types.SimpleNamespace:
        return lambda value: fingerprint(vars(value))
    if issubclass(cls, set | frozenset):
        return frozenset
    if hasattr(cls, '__array_interface__'):
        return lambda value: (value.shape, value.dtype, value.tobytes())
    if hasattr(cls, 'to_bytes') and not issubclass(cls, int):  # PyGLM
        return lambda value: value.to_bytes()
    if hasattr(cls, 'to_data'):
        return lambda value: (cls, fingerprint(value.to_data()))
    if cls.__eq__ is not object.__eq__:
        return copy.deepcopy
    return _itself  # compared by identity, because it may be a window or a whole manager
