"""Describing a field for the page: its value, and the control that edits it."""

import dataclasses
import json
import re
import typing
from collections import deque
from collections.abc import Mapping
from enum import Enum, Flag
from numbers import Real
from types import NoneType, UnionType
from typing import Any

from ..base.codec import Codec
from ..base.codec.containers import is_array, is_vector
from ..base.entity import Entity
from ..base.fingerprint import compared_fields
from ..base.hints import field_type, unaliased
from ..base.source import type_name
from ..host.media.colors import Color
from .display import LONGEST_MESSAGE, cut, display, message
from .json_values import parse, to_json

_MOST_ITEMS = 2000
_MOST_CHOICES = 200
_LONGEST_WORD = 100
_TOO_LARGE = 'It is too large to edit here.'
_CONTROLS: dict[Any, str] = {bool: 'bool', int: 'int', float: 'float', Entity: 'entity'}


def describe_field(codec: Codec, component: Any, spec: dataclasses.Field[Any]) -> dict[str, Any]:
    described = {'name': spec.name, 'type': type_text(spec.type)}
    try:
        value = getattr(component, spec.name)
    except AttributeError:
        return described | _read_only(None, 'It has not been set.') | {'text': '(unset)'}
    if spec.metadata.get('transient'):
        return described | _read_only(value, 'It is transient.')
    try:
        hint = field_type(component.__class__, spec.name)
    except Exception as error:  # an annotation only for the type checker
        return described | _read_only(value, f"Its annotation can't be read: {error}.")
    return described | describe_value(codec, value, hint)


def describe_value(codec: Codec, value: Any, hint: Any) -> dict[str, Any]:
    if is_large(value):
        return _read_only(value, _TOO_LARGE)
    members = _members(hint)
    try:
        data = codec.encode(value, hint if value is not None else None)
        described = {'value': to_json(value if type(value) is int and isinstance(data, dict) else data)}
        described |= _control(codec, value, data, [each for each in members if each is not NoneType])
        is_word = described['control'] in ('int', 'float') and type(value) in (int, float)
        if not is_word or len(typed := display(value)) >= _LONGEST_WORD or not re.fullmatch(r'[-+.\w]+', typed):
            typed = json.dumps(described['value'], ensure_ascii=False)
            parse(typed)  # it must be accepted back
    except Exception as error:  # `to_data` is the game's own code
        return _read_only(value, cut(message(error)))
    if len(typed) > LONGEST_MESSAGE:
        return _read_only(value, _TOO_LARGE)
    return _read_only(value, None) | described | {'input': typed, 'nullable': NoneType in members}


def conf_hint(value: object) -> Any:
    """A conf key has no annotation, so its present value stands for one."""
    return int | float if type(value) is int else type(value) if type(value) in (bool, float, str) else Any


def type_text(hint: Any) -> str:
    """An annotation as it would be written, without the names of modules."""
    return cut(type_name(hint) if type(hint) is type else re.sub(r"(?:[\w<>]+\.)+(?=[^\W\d])|<\w+ '|'>", '', str(hint)))


def numbers_of(value: Any) -> list[float | None] | None:
    """What a plot draws: a number, or the parts of a vector. Returns None for any other value."""
    is_short = (type(value) in (tuple, list) or is_vector(type(value))) and 2 <= len(value) <= 4
    parts = list(value) if is_short else [value]
    if not all(isinstance(part, Real) for part in parts):
        return None
    return [float(part) if abs(part) < 1e300 else None for part in parts]


def is_large(value: Any) -> bool:
    """Whether a value has too many items to handle between two ticks. One that contains itself has."""
    pending, left = [value], _MOST_ITEMS + 1
    while pending and left > 0:
        each = pending.pop()
        if isinstance(each, str | bytes | bytearray):
            left -= len(each) // 16
        elif is_array(type(each)):
            left -= each.size
        elif isinstance(each, Mapping | list | tuple | deque | set | frozenset):
            if (left := left - len(each)) > 0:
                pending += [*each, *each.values()] if isinstance(each, Mapping) else each
        elif dataclasses.is_dataclass(each) and not isinstance(each, type):
            names = compared_fields(type(each))
            pending += [getattr(each, name, None) for name in names]
            left -= len(names)
        elif hasattr(type(each), 'to_data'):
            pending.append(getattr(each, '__dict__', None))
    return left <= 0


def _read_only(value: Any, reason: str | None) -> dict[str, Any]:
    described = {'text': display(value), 'value': None, 'input': None, 'nullable': False, 'control': 'readonly'}
    return described | {'plottable': numbers_of(value) is not None} | ({'reason': reason} if reason else {})


def _members(hint: Any) -> list[Any]:
    """The members of a union, or else the one type."""
    hint = hint if hint is Entity else unaliased(hint)
    if typing.get_origin(hint) in (typing.Union, UnionType):
        return [member for each in typing.get_args(hint) for member in _members(each)]
    return [hint]


def _control(codec: Codec, value: Any, data: Any, members: list[Any]) -> dict[str, Any]:
    if members == _members(Color):
        return {'control': 'color', 'css': _css(value), 'value': list(value) if type(value) is tuple else data}
    if members in ([int, float], [float, int]):
        return {'control': 'float'}
    hint: Any = members[0] if len(members) == 1 else Any
    is_class = bool(hint not in (Any, object) and isinstance(hint, type))
    if hint in _CONTROLS:
        return {'control': _CONTROLS[hint]}
    if typing.get_origin(hint) is typing.Literal or (
        is_class and issubclass(hint, Enum) and not issubclass(hint, Flag)
    ):
        options = typing.get_args(hint) or list(hint)
        if len(options) <= _MOST_CHOICES:
            choices = [{'text': display(each), 'value': to_json(codec.encode(each, hint))} for each in options]
            return {'control': 'choice', 'choices': choices}
    if hint is str or (is_class and isinstance(data, str)):
        return {'control': 'text'}
    if is_class and is_vector(hint) and 'mat' not in hint.__name__:
        return {'control': 'vector', 'size': len(hint())}
    parts = typing.get_args(hint) if typing.get_origin(hint) is tuple else ()
    if 2 <= len(parts) <= 4 and all(part in (int, float) for part in parts):
        return {'control': 'vector', 'size': len(parts)}
    return {'control': 'json'}


def _css(color: Any) -> str | None:
    if isinstance(color, str):
        name = color.replace(' ', '').lower()
        return name if re.fullmatch(r'[a-z]+|#[0-9a-f]{6,8}', name) else None
    is_valid = type(color) is tuple and all(part in range(256) for part in color)
    return '#' + bytes(map(int, color)).hex() if is_valid else None
