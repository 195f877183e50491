"""What a compiled body reads from outside its row: attributes of `self`, singletons, globals and generators."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

Roots = Mapping[Any, Any]
"""The objects that differ between managers: 'self', and each singleton under its class."""

UNSET: Any = object()
"""An attribute that `on_init` has yet to set."""


@dataclass(frozen=True)
class Input:
    text: str
    """As the user wrote it: 'self.beta'."""
    where: str
    fetch: Callable[[Roots], Any]


def is_number(value: object) -> bool:
    return isinstance(value, Real | np.bool_)


def is_generator(value: object) -> bool:
    return isinstance(value, random.Random | np.random.Generator)


def is_table(value: object) -> bool:
    """An array of numbers, or a tuple of them."""
    if isinstance(value, np.ndarray):
        return value.dtype.kind in 'biuf'
    return isinstance(value, tuple) and bool(value) and all(map(is_number, value))


@contextmanager
def lent(values: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    """The values as Numba takes them.

    It can't take a `random.Random`. NumPy has the same algorithm, so the state goes over to that and comes back,
    and the body draws just the numbers that it would in Python.
    """
    twins = {value: _twin(value) for value in values if isinstance(value, random.Random)}
    try:
        yield tuple(twins[value] if isinstance(value, random.Random) else value for value in values)
    finally:
        for original, twin in twins.items():
            version, _, spare_gaussian = original.getstate()
            state = twin.bit_generator.state['state']
            original.setstate((version, (*state['key'].tolist(), state['pos']), spare_gaussian))


def _twin(original: random.Random) -> np.random.Generator:
    *key, position = original.getstate()[1]
    bits = np.random.MT19937(0)
    bits.state = {'bit_generator': 'MT19937', 'state': {'key': np.array(key, np.uint32), 'pos': position}}
    return np.random.Generator(bits)
