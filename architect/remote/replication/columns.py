"""How protocol 2 writes a list of entity ids, and a *column*: one field's values for those entities."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from itertools import chain
from typing import Any

from ...core.manager import FIRST_CLIENT_ID

ADD, SET, EDIT, REMOVE = range(4)
"""What a block of columns does."""

Column = bytes | Sequence[Any]
"""Plain data, or else a byte that gives the format and the width, followed by little-endian numbers."""

_FORMATS = 'dfbBhHi'  # as `struct` names them. The integers count steps of the field's precision
_FLOAT64, _FLOAT32 = 0, 1
_RANGES = {
    2: range(-(2**7), 2**7),
    3: range(2**8),
    4: range(-(2**15), 2**15),
    5: range(2**16),
    6: range(-(2**31), 2**31),
}
_MAX_WIDTH = 15
_MAX_RUN = 32  # it takes one byte, and a short message can't stand for a huge list
_FLOATS, _LISTS = {float}, {list}
_float32 = struct.Struct('<f')


def pack_ids(ids: Sequence[int]) -> list[int]:
    """Writes ascending ids as the gaps between them. A negative number stands for that many gaps of 1."""
    if ids and ids[-1] - ids[0] == len(ids) - 1:  # a quicker way for the usual case in a small world
        runs, rest = divmod(len(ids) - 1, _MAX_RUN)
        return [ids[0]] + [-_MAX_RUN] * runs + [-rest] * bool(rest)
    packed, last, run = [], 0, 0
    for entity in ids:
        if entity - last != 1:
            packed.append(entity - last)
            run = 0
        elif 0 < run < _MAX_RUN:
            run += 1
            packed[-1] = -run
        else:
            packed.append(-1)
            run = 1
        last = entity
    return packed


def unpack_ids(packed: Sequence[int]) -> list[int]:
    """Raises `ValueError` or `TypeError` if they are malformed."""
    ids: list[int] = []
    last = 0
    for gap in packed:
        if type(gap) is not int or gap < -_MAX_RUN:
            raise ValueError('a list of ids is malformed.')
        if gap < 0:
            ids += range(last + 1, last + 1 - gap)
        else:
            ids.append(last + gap)
        last = ids[-1]
    if last >= FIRST_CLIENT_ID:
        raise ValueError("an entity id is outside the server's range.")
    return ids


def pack_column(data: Sequence[Any], scale: float | None) -> Column:
    """Packs floats, or lists of as many floats each, in the smallest format that loses nothing."""
    numbers, width, types = data, 0, set(map(type, data))
    if types == _LISTS and 0 < (width := len(data[0])) <= _MAX_WIDTH and set(map(len, data)) == {width}:
        numbers = list(chain.from_iterable(data))
        types = set(map(type, numbers))
    if types != _FLOATS:
        return data
    code, packed = (scale and _as_steps(numbers, scale)) or _as_float32(numbers) or (_FLOAT64, numbers)
    return struct.pack(f'<B{len(numbers)}{_FORMATS[code]}', 16 * width + code, *packed)


def _as_steps(numbers: Sequence[float], scale: float) -> tuple[int, Sequence[int]] | None:
    try:
        steps = list(map(float.__round__, map(scale.__mul__, numbers)))
    except (ValueError, OverflowError):  # NaN or infinity
        return None
    low, high = min(steps), max(steps)
    return next(((code, steps) for code, fits in _RANGES.items() if low in fits and high in fits), None)


def _as_float32(numbers: Sequence[float]) -> tuple[int, Sequence[float]] | None:
    try:
        if _float32.unpack(_float32.pack(numbers[-1]))[0] != numbers[-1]:  # most columns of float64 stop here
            return None
        layout = f'<{len(numbers)}f'
        return (_FLOAT32, numbers) if struct.unpack(layout, struct.pack(layout, *numbers)) == tuple(numbers) else None
    except OverflowError:
        return None


def select_rows(column: Column, count: int, rows: Sequence[int]) -> Column:
    """Returns some rows of a column that has `count`."""
    if not isinstance(column, bytes):
        return [column[row] for row in rows]
    size = (len(column) - 1) // count
    return column[:1] + b''.join([column[1 + row * size : 1 + row * size + size] for row in rows])


def unpack_column(column: Any, count: int, precision: float | None) -> Sequence[Any]:
    """Returns `count` values. If the column is malformed, it raises a built-in error or `struct.error`."""
    if type(column) is list and len(column) == count:
        return column
    if type(column) is not bytes:
        raise ValueError('a column has the wrong form or length.')
    width, code = divmod(column[0], 16)
    numbers: Sequence[Any] = struct.unpack(f'<x{count * (width or 1)}{_FORMATS[code]}', column)
    if code > _FLOAT32:
        if not precision:
            raise ValueError('a field without a precision came as steps.')
        scale = 1 / precision
        numbers = [steps / scale for steps in numbers]
    return [list(numbers[start : start + width]) for start in range(0, len(numbers), width)] if width else numbers
