"""A `Form` is how the values of one annotation are written and read."""

from __future__ import annotations

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..errors import ValidationError
from .text import Text

TAG = '$type'
"""The key that says which class a value has, where its annotation allows several."""
VALUE = '$value'


class CodecError(ValidationError):
    """A value doesn't fit its annotation. `path` leads to it through the keys and positions of the data."""

    def __init__(self, problem: str, *path: object) -> None:
        super().__init__(problem)
        self.problem = problem
        self.path = list(path)

    def inside(self, *steps: object) -> CodecError:
        self.path[:0] = steps
        return self

    def __str__(self) -> str:
        steps = ''.join(f'[{step}]' if isinstance(step, int) else f'.{_plain(step)}' for step in self.path)
        return f'{steps.removeprefix(".")}: {self.problem}' if steps else self.problem


class Form(ABC):
    expects: str
    """Ends the sentence "expected ...". """
    natural: frozenset[type] = frozenset()
    """The exact types whose values are their own data, and so need no call in either direction."""

    @abstractmethod
    def fits(self, value: object) -> bool:
        """Whether the value is of this form's class. A union chooses its member by this."""

    @abstractmethod
    def encode(self, value: Any, /) -> Any: ...

    @abstractmethod
    def decode(self, data: Any, /) -> Any: ...

    @abstractmethod
    def signature(self, within: tuple[Form, ...] = ()) -> str:
        """The form in words, such as 'list[int]'. Two sides that agree on it can read each other."""

    def parts(self) -> Iterable[Form]:
        """The forms directly inside this one. Raises CodecError where no value at all could be written."""
        return ()

    def check(self) -> None:
        """Raises CodecError where this form, or one within it, could write no value at all."""
        self.walk()

    def walk(self) -> list[Form]:
        """This form, and those within it at every depth."""
        forms = [self]
        for form in forms:
            forms += [part for part in form.parts() if part not in forms]
        return forms

    def encode_all(self, values: Sequence[Any], /) -> Sequence[Any]:
        """`encode` for a whole column, at C speed where all its values are natural."""
        return values if self.natural.issuperset(map(type, values)) else each(self.encode, values)

    def decode_all(self, data: Sequence[Any], /) -> Sequence[Any]:
        return data if self.natural.issuperset(map(type, data)) else each(self.decode, data)

    def mismatch(self, value: object, advice: str = '') -> CodecError:
        return CodecError(f'expected {self.expects}, not {show(value)}.{advice}')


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


def show(value: object) -> str:
    """A short repr. The value may be huge, or a stranger's."""
    return 'nothing' if is_blank(value) else reprlib.repr(str(value) if isinstance(value, Text) else value)


def _plain(step: object) -> str:
    return step if isinstance(step, str) and step.isprintable() and len(step) <= 60 else show(step)
