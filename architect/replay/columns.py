"""A column: one field's values in a table. Many floats are kept in a NumPy array, and all else in a list."""

from itertools import compress
from operator import ne
from typing import Any

import msgspec

from .values import summary

Column = Any

NO_VALUE = object()
"""What a new row holds until its values are set. In an array it is NaN, which is also unequal to everything."""

_MIN_FLOATS = 64


def from_values(values: list[Any], types: set[type]) -> Column:
    if len(values) < _MIN_FLOATS or float not in types or not types <= {float, int}:
        return values
    if int in types and any(abs(value) > 2**53 for value in values if type(value) is int):
        return values
    import numpy as np  # NumPy loads only where there are many floats

    return np.fromiter(values, '<f8', len(values))


def from_array(array: Any) -> Column:
    return array.astype('<f8', copy=False) if array.dtype.kind == 'f' and len(array) >= _MIN_FLOATS else array.tolist()


def as_list(column: Column) -> list[Any]:
    values: list[Any] = column if type(column) is list else column.tolist()
    return values


def are_equal(one: Column, other: Column) -> bool:
    if type(one) is list or type(other) is list:
        return as_list(one) == as_list(other)
    return len(one) == len(other) and bool((one == other).all())


def pick(column: Column, rows: list[int]) -> Column:
    """Returns those rows. Row -1 is a new one."""
    if type(column) is list:
        return list(map([*column, NO_VALUE].__getitem__, rows))
    import numpy as np

    return np.append(column, np.nan)[rows]


def changed_rows(old: Column, new: Column) -> tuple[list[int], list[Any]] | None:
    """Returns the rows that differ and their new values, or None if a `FloatPredictor` would do better."""
    rows: Any
    if type(old) is list or type(new) is list:
        rows = list(compress(range(len(new)), map(ne, as_list(old), as_list(new))))
    else:
        rows = (old != new).nonzero()[0]
    if not isinstance(new, list):
        return None if len(rows) >= max(_MIN_FLOATS, len(new) // 4) else (as_list(rows), new[rows].tolist())
    values = list(map(new.__getitem__, rows))
    return rows, values if _fits(values) else list(map(storable, values))


def storable(value: Any) -> Any:
    """Returns a value of a column as the file has it."""
    return value if _fits(value) else summary(value)


def _fits(value: object) -> bool:
    try:
        return bool(msgspec.msgpack.encode(value))
    except (OverflowError, UnicodeError):  # a huge int, or half of a surrogate pair
        return False


class FloatPredictor:
    """Stores a column of floats exactly, as each one's difference from going on at the same speed.

    Floats hardly compress. The differences have many zero bytes, which compress once they are grouped.
    """

    def __init__(self, rows: int) -> None:
        import numpy as np

        self._np = np
        self._bits, self._speed = np.zeros((2, rows), '<i8')

    def pick(self, rows: list[int]) -> None:
        self._bits, self._speed = (self._np.append(each, 0)[rows] for each in (self._bits, self._speed))

    def encode(self, floats: Column) -> bytes:
        bits = floats.view('<i8')
        error = bits - self._bits - self._speed
        self._bits, self._speed = bits, bits - self._bits
        zigzag = (error << 1) ^ (error >> 63)
        return bytes(zigzag.view('u1').reshape(-1, 8).T.tobytes())

    def decode(self, data: bytes) -> Column:
        zigzag = self._np.frombuffer(data, 'u1').reshape(8, len(self._bits)).T.copy().view('<u8')[:, 0]
        self._speed = self._speed + ((zigzag >> 1) ^ -(zigzag & 1)).view('<i8')
        self._bits = self._bits + self._speed
        return self._bits.view('<f8')
