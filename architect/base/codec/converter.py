"""A `Converter` is how the values of one annotation are written and read."""

from __future__ import annotations

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from ..errors import ValidationError
from .text import Text

TAG = '$type'
"""The key that says which class a value has, where its annotation allows several."""
VALUE = '$value'

KeyOf = Callable[[type], str]
"""Gives the name under which a schema describes a class."""


class CodecError(ValidationError):
    """A value doesn't fit its annotation. `path` leads to it through the keys and positions of the data."""

    def __init__(self, problem: str | Callable[[], str], *path: object) -> None:
        """`problem` may be a function that words it. A union discards most errors, and wording one is slow."""
        self._problem, self.path, self.field = problem, list(path), None

    @property
    def problem(self) -> str:
        return self._problem if isinstance(self._problem, str) else self._problem()

    def copy(self) -> CodecError:
        error = CodecError(self._problem, *self.path)
        error.__cause__ = self.__cause__
        return error

    def inside(self, *steps: object) -> CodecError:
        self.path[:0] = steps
        return self

    def __str__(self) -> str:
        steps = ''.join(f'[{show(step)}]' if isinstance(step, int) else f'.{_plain(step)}' for step in self.path)
        return f'{steps.removeprefix(".")}: {self.problem}' if steps else self.problem

    def __repr__(self) -> str:
        return f'CodecError({self.problem!r})'

    def __reduce__(self) -> tuple[Any, ...]:
        return CodecError, (self.problem, *self.path)


class Converter(ABC):
    expects: str
    """Ends the sentence "expected ...". """
    natural: frozenset[type] = frozenset()
    """The exact types whose values are their own data, and so need no call in either direction."""
    reads: tuple[type, ...] = (object,)
    """The types of plain data that `decode` may accept."""

    @cached_property
    def ready(self) -> frozenset[type]:
        """The exact types of data that need no call to decode."""
        return self.natural

    @cached_property
    def encode_other(self) -> Callable[[Any], Any]:
        """`encode`, for a value that is known not to be natural."""
        return self.encode

    def may_read(self, data: Any) -> bool:
        """A quick test, which is false only for plain data that `decode` would refuse. A union tries others first."""
        return isinstance(data, self.reads)

    @abstractmethod
    def fits(self, value: object) -> bool:
        """Whether the value is of this converter's class. A union chooses its member by this."""

    @abstractmethod
    def encode(self, value: Any, /) -> Any: ...

    @abstractmethod
    def decode(self, data: Any, /) -> Any: ...

    @abstractmethod
    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        """The converter in words, such as 'list[int]'. Two sides that agree on it can read each other."""

    @abstractmethod
    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        """The converter as plain data, from which a client in another language generates its types."""

    def parts(self) -> Iterable[Converter]:
        """The converters directly inside this one. Raises CodecError where no value at all could be written."""
        return ()

    def check(self) -> None:
        """Raises CodecError where this converter, or one within it, could write no value at all."""
        self.walk()

    def walk(self) -> list[Converter]:
        """This converter, and those within it at every depth."""
        converters = [self]
        for converter in converters:
            converters += [part for part in converter.parts() if part not in converters]
        return converters

    def encode_all(self, values: Sequence[Any], /) -> Sequence[Any]:
        """`encode` for a whole column, at C speed where all its values are natural."""
        return values if self.natural.issuperset(map(type, values)) else each(self.encode, values)

    def decode_all(self, data: Sequence[Any], /) -> Sequence[Any]:
        return data if self.ready.issuperset(map(type, data)) else each(self.decode, data)

    def mismatch(self, value: object, advice: str | Callable[[], str] = '') -> CodecError:
        return CodecError(
            lambda: f'expected {self.expects}, not {show(value)}.{advice if isinstance(advice, str) else advice()}'
        )


def each(convert: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    done: list[Any] = []
    try:
        for item in items:
            done.append(convert(item))
    except CodecError as error:
        raise error.inside(len(done)) from error.__cause__
    return done


def at(step: object, convert: Callable[[Any], Any], item: Any) -> Any:
    try:
        return convert(item)
    except CodecError as error:
        raise error.inside(step) from error.__cause__


def is_blank(data: object) -> bool:
    """Whether a file has nothing after the key, which for a collection means an empty one."""
    return type(data) is Text and not data


def is_tagged(data: Any, name: str) -> bool:
    return type(data) is dict and len(data) == 2 and VALUE in data and data.get(TAG) == name


class _ShortRepr(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3

    def repr_int(self, x: int, level: int) -> str:
        """Decimal text takes quadratic time, and Python refuses it for a long int."""
        return super().repr_int(x, level) if x.bit_length() < 1024 else f'an int of {x.bit_length():,} bits'


_short_repr = _ShortRepr().repr


def show(value: object) -> str:
    """A short repr. The value may be huge, or a stranger's."""
    text = 'nothing' if is_blank(value) else _short_repr(str(value) if isinstance(value, Text) else value)
    return text if len(text) <= 200 else f'{text[:200]}...'


def _plain(step: object) -> str:
    return step if isinstance(step, str) and step.isprintable() and len(step) <= 60 else show(step)
