"""Turning any value in a field into plain data that is the same in every process. It is only compared and shown."""

import dataclasses
import datetime
import hashlib
from collections import deque
from collections.abc import Mapping, Set
from enum import Enum, Flag
from numbers import Number
from pathlib import PurePath
from types import FunctionType, MethodType, NoneType, SimpleNamespace
from typing import Any
from uuid import UUID

import msgspec

from ..base.fingerprint import compared_fields
from ..base.source import label

SCALARS = frozenset({int, float, str, bool, NoneType})
CLASS = '$class'
"""The key under which a dataclass has its name."""

_MAX_DEPTH = 32
_MAX_BYTES = 4096
_HAVE_TEXT = Number, datetime.date, datetime.time, datetime.timedelta, UUID, PurePath, range
_encode = msgspec.msgpack.Encoder(order='sorted').encode


def summary(value: Any) -> Any:
    """Returns a value as plain data, or as a checksum if it is large. It never raises."""
    name = value.__class__.__name__
    try:
        data = plain(value)
        if len(packed := _encode(data)) <= _MAX_BYTES:
            return data
    except Exception:  # it contains itself, or its to_data raised
        return f'<{name}>'
    return f'<{name} with checksum {_checksum(packed)}>'


def plain(value: Any, depth: int = 0) -> Any:
    cls, depth = value.__class__, depth + 1
    if depth > _MAX_DEPTH:
        raise RecursionError
    if isinstance(value, Enum):
        return f'{cls.__name__}({value.value})' if isinstance(value, Flag) else f'{cls.__name__}.{value.name}'
    if value is None or cls is bool or cls is bytes:
        return value
    if isinstance(value, float):
        return float(value) if value == value else 'nan'
    if isinstance(value, int):
        return int(value) if -(2**63) <= value < 2**64 else hex(value)
    if isinstance(value, str):
        return value.encode(errors='backslashreplace').decode()
    if isinstance(value, list | tuple | deque | bytearray):
        return [plain(item, depth) for item in value]
    if isinstance(value, Mapping):  # the order of its keys is ignored, because they may have come from a set
        return {_key(plain(key, depth)): plain(item, depth) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted((plain(item, depth) for item in value), key=repr)
    return _plain_object(value, depth)


def _plain_object(value: Any, depth: int) -> Any:
    cls: Any = value.__class__
    if isinstance(value, type | FunctionType | MethodType):
        return f'<{label(value)}>'
    if dataclasses.is_dataclass(value):
        return {CLASS: cls.__name__} | {name: plain(getattr(value, name, None), depth) for name in compared_fields(cls)}
    if cls is SimpleNamespace:
        return plain(vars(value), depth)
    if hasattr(cls, 'to_data'):
        return plain(value.to_data(), depth)
    if hasattr(cls, '__array_interface__'):
        if value.nbytes > _MAX_BYTES and not value.dtype.hasobject:
            return f'<array of shape {value.shape} with checksum {_checksum(value.tobytes())}>'
        return plain(value.tolist(), depth)
    if isinstance(value, _HAVE_TEXT):
        return str(value)
    if hasattr(cls, '__len__') and hasattr(cls, '__getitem__') and cls.__eq__ is not object.__eq__:  # such as a vector
        return [plain(item, depth) for item in value]
    return f'<{cls.__name__}>'  # its repr may hold an address


def _key(data: Any) -> str:
    return data if type(data) is str else repr(data)


def _checksum(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()
