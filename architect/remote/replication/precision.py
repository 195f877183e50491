"""Rounding a field to its `precision`. A *scale* is 1 / precision, and a value is a whole number of *steps* of it."""

from numbers import Real
from typing import Any

from ...base.codec.containers import is_vector

MAX_STEPS = 2.0**51
"""A number of more steps than this is sent as it is."""
ROUNDER = 1.5 * 2.0**52
"""Adding this and taking it away rounds a float to a whole number. It is fast, and NumPy gives the same result."""


def rounded(value: Any, scale: float) -> Any:
    """Rounds a number, or the numbers of a sequence. Anything else, such as None or NaN, is returned as it is."""
    if type(value) is float or (isinstance(value, Real) and not isinstance(value, bool)):
        number: Any = value
        return (float(number) * scale + ROUNDER - ROUNDER) / scale if abs(number) < MAX_STEPS / scale else value
    if isinstance(value, list | tuple) or is_vector(type(value)):
        return [rounded(part, scale) for part in value]
    return value
