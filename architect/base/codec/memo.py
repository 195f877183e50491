"""Keeping the decoding of nested unions linear."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .converter import CodecError


class Memo:
    """What became of each part of the data, while a union tries one member after another on it.

    Without it, each member would decode the same parts again, and each level of nesting would double the time.
    """

    def __init__(self) -> None:
        self._outcomes: dict[tuple[object, int], tuple[Any, Any, CodecError | None]] = {}

    def decode(self, decode: Callable[[Any, bool], Any], data: Any) -> Any:
        """`decode(data, True)`, or what that gave before."""
        key = decode, id(data)  # an outcome holds its data, so that no other object takes the id
        if key in self._outcomes:
            _, value, error = self._outcomes[key]
            if error:
                raise error.copy() from error.__cause__
            return value
        try:
            value = decode(data, True)
        except CodecError as error:
            self._outcomes[key] = data, None, error.copy()
            raise
        self._outcomes[key] = data, value, None
        return value


def unshared(data: Any) -> Any:
    """A copy in which no list or dict comes twice, as one may in YAML. A memo would give both places one value."""
    if type(data) is dict:
        return {key: unshared(item) for key, item in data.items()}
    return type(data)(map(unshared, data)) if type(data) in (list, tuple) else data
