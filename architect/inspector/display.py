"""Short text for any value. It never raises, and a huge value takes no longer than a small one."""

import dataclasses
import traceback
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import Any

from ..base.codec.converter import show
from ..base.source import is_framework

LONGEST = 200
LONGEST_MESSAGE = 20_000


def display(value: object) -> str:
    """Like `repr`, cut to `LONGEST` characters."""
    return _joined(_pieces(value))


def display_fields(values: Mapping[str, Any]) -> str:
    return _joined(_named(values.items()))


def cut(text: str, most: int = LONGEST) -> str:
    return text if len(text) <= most else f'{text[: most - 1]}…'


def message(thing: object) -> str:
    """Like `str`, for an error or a command's result."""
    try:
        return cut(str(thing), LONGEST_MESSAGE)
    except Exception:
        return display(thing)


def describe_error(error: BaseException) -> dict[str, Any]:
    """The traceback has only the game's own frames, unless it has none."""
    described = traceback.TracebackException.from_exception(error, limit=-50)
    described.stack[:] = [frame for frame in described.stack if not is_framework(frame.filename)] or described.stack
    lines = ''.join(described.format())
    return {'type': type(error).__name__, 'message': message(error), 'traceback': cut(lines, LONGEST_MESSAGE)}


def _joined(pieces: Iterator[str]) -> str:
    text = ''
    try:
        for piece in pieces:
            text += piece
            if len(text) > LONGEST:
                break
    except Exception as error:
        text += f'<repr raised {type(error).__name__}>'
    return cut(text)


def _pieces(value: Any) -> Iterator[str]:
    if type(value) is float or value is None:
        yield repr(value)
    elif isinstance(value, Enum):
        yield str(value.name or value)
    elif type(value) is int:
        yield repr(value) if value.bit_length() < 1024 else show(value)
    elif isinstance(value, str | bytes | bytearray):
        yield repr(value[:LONGEST])
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield f'{value.__class__.__name__}('
        yield from _named((spec.name, getattr(value, spec.name)) for spec in dataclasses.fields(value) if spec.repr)
        yield ')'
    elif isinstance(value, Mapping):
        yield '{'
        for position, (key, item) in enumerate(value.items()):
            yield ', ' if position else ''
            yield from _pieces(key)
            yield ': '
            yield from _pieces(item)
        yield '}'
    elif isinstance(value, list | deque | tuple | set | frozenset):
        opening, closing = '()' if isinstance(value, tuple) else '[]' if isinstance(value, list | deque) else '{}'
        yield opening
        for position, item in enumerate(value):
            yield ', ' if position else ''
            yield from _pieces(item)
        yield closing
    else:
        yield repr(value)


def _named(items: Iterable[tuple[str, Any]]) -> Iterator[str]:
    for position, (name, item) in enumerate(items):
        yield f', {name}=' if position else f'{name}='
        yield from _pieces(item)
