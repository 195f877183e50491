"""Between the codec's plain data and JSON that JavaScript reads without loss."""

import json
import math
from typing import Any

from ..base.codec import CodecError, Text
from ..base.codec.converter import show

MAX_DEPTH = 32
_LEAST_UNSAFE_INT = 2**53
_LONGEST_DECIMAL_BITS = 10_000  # Python refuses to write an int of over 4,300 digits in decimal
_READERS: dict[str, Any] = {
    '$int': lambda text: int(text, 0),
    '$float': float,
    '$bytes': bytes.fromhex,
    '$map': lambda pairs: {from_json(key): from_json(item) for key, item in pairs},
}


def to_json(data: Any) -> Any:
    if isinstance(data, list | tuple):
        return [to_json(item) for item in data]
    if isinstance(data, dict):
        if all(isinstance(key, str) for key in data) and not _is_wrapper(data):
            return {key: to_json(item) for key, item in data.items()}
        return {'$map': [[to_json(key), to_json(item)] for key, item in data.items()]}
    if isinstance(data, bytes):
        return {'$bytes': data.hex()}
    if isinstance(data, float) and not math.isfinite(data):
        return {'$float': json.dumps(data)}
    if isinstance(data, int) and abs(data) >= _LEAST_UNSAFE_INT:
        return {'$int': str(data) if data.bit_length() < _LONGEST_DECIMAL_BITS else hex(data)}
    return data


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [from_json(item) for item in value]
    if not isinstance(value, dict):
        return value
    if not _is_wrapper(value):
        return {key: from_json(item) for key, item in value.items()}
    ((kind, wrapped),) = value.items()
    try:
        return _READERS[kind](wrapped)
    except (TypeError, ValueError, OverflowError):
        raise CodecError(f'{show(wrapped)} is not a valid {kind}.') from None


def from_text(text: str) -> Any:
    """The plain data for what a person typed: JSON if it looks like it, and otherwise a bare word."""
    text = text.strip()
    return from_json(parse(text)) if text.startswith(('[', '{', '"')) else Text(text)


def parse(text: str) -> Any:
    """Reads JSON. Raises `CodecError` if it is not valid, or is nested too deeply."""
    too_deep = CodecError(f'it is nested more than {MAX_DEPTH} deep.')
    try:
        value = json.loads(text)
    except ValueError as error:
        raise CodecError(f'it is not valid JSON: {error}.') from None
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
        if not containers:
            return value
        level = [item for container in containers for item in container]
    raise too_deep


def _is_wrapper(value: dict[Any, Any]) -> bool:
    return len(value) == 1 and next(iter(value)) in _READERS
