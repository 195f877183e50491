"""A YAML file whose parts are read by annotation, and whose mistakes are collected with their lines.

document = read_yaml('items.yaml')
items = document.root.decode(dict[str, Item], {})
document.check()                                    # raises DataError, with every mistake
"""

from __future__ import annotations

import dataclasses
import os
import typing
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar, overload

from ..base import hints
from ..base.codec import TAG, Codec, CodecError, Text
from ..base.codec.form import show
from ..base.source import place
from ..base.spelling import did_you_mean
from .problems import DataError, Problem, Unreadable
from .text import read_text

T = TypeVar('T')

_MOST_COMPARISONS = 50_000
_KINDS: dict[type, str] = {dict: 'a mapping', list: 'a list'}


def read_yaml(path: str | os.PathLike[str]) -> Document:
    """Reads a file. One that can't be read gives an empty document, whose `problems` say why."""
    return Document(Path(path), Codec())


class Document:
    """One file as it was read. `read_yaml` and `DataFiles` make them."""

    def __init__(self, path: Path, codec: Codec) -> None:
        from .parsing import parse  # PyYAML loads only where it is used

        self.path = path
        self.problems: set[Problem] = set()
        self.readable = True
        """False where the file is missing or is no YAML. Its root is then empty."""
        self._codec = codec
        try:
            self._data, self._lines = parse(read_text(path), self.complain)
        except Unreadable as error:
            self.complain(error.line, error.message)
            self._data, self._lines, self.readable = Text(), {}, False

    @property
    def root(self) -> Node:
        return Node(self, self._data, 1, ())

    def complain(self, line: int, message: str) -> None:
        self.problems.add(Problem(self.path, line, message))

    def check(self) -> None:
        """Raises DataError if any mistake has been noted."""
        if self.problems:
            raise DataError(self.problems)


@dataclasses.dataclass(eq=False, repr=False, slots=True)
class Node:
    """A part of a document. No method raises on bad data: it notes the mistake, so that reading can go on."""

    document: Document
    data: Any
    """Dicts, lists and strings. A word without quotes is a `Text`, which has no type until it is decoded."""
    line: int
    path: tuple[str | int, ...]

    @property
    def where(self) -> str:
        """'monsters.yaml:12'."""
        return place(self.document.path, self.line)

    def mapping(self, expects: str = 'a mapping') -> dict[str, Node]:
        """Its parts by key."""
        return {str(key): self._part(key) for key in self.data} if self._is(dict, expects) else {}

    def sequence(self, expects: str = 'a list') -> list[Node]:
        """Its parts in order."""
        return [self._part(index) for index in range(len(self.data))] if self._is(list, expects) else []

    @overload
    def decode(self, hint: type[T], default: None = None) -> T | None: ...
    @overload
    def decode(self, hint: type[T], default: T) -> T: ...
    @overload
    def decode(self, hint: object, default: object = None) -> Any: ...
    def decode(self, hint: Any, default: Any = None) -> Any:
        """A new value of that type, or `default` where the data doesn't fit."""
        try:
            return self.document._codec.decode(self.data, hint)
        except CodecError as error:
            self._blame(error)
        for part, part_hint in self._typed_parts(hint):  # the codec stopped at the first mistake
            part.decode(part_hint)
        return default

    def complain(self, message: str) -> None:
        """Notes a mistake here."""
        self.document.complain(self.line, str(CodecError(message, *self.path)))

    def suggest(self, name: str, known: Collection[str]) -> str:
        """`did_you_mean`, given up where so many mistakes among so many names would take minutes."""
        affordable = len(self.document.problems) * len(known) < _MOST_COMPARISONS
        return did_you_mean(unicodedata.normalize('NFKC', name[:60]), known) if affordable else ''

    def _blame(self, error: CodecError) -> None:
        """Notes a codec's error, at the part that its path leads to."""
        node = self
        for step in error.path:
            if step not in self.document._lines.get(id(node.data), ()) or isinstance(node.data, str):
                break
            node = node._part(step)
        is_quoted = type(node.data) is str and not isinstance(Text(node.data).guess(), str | None)
        advice = '\n  Remove the quotes.' if is_quoted and error.problem.startswith('expected') else ''
        node.complain(error.problem + advice)

    def _part(self, step: Any) -> Node:
        line = self.document._lines[id(self.data)][step]
        return Node(self.document, self.data[step], line, (*self.path, step))

    def _is(self, kind: type, expects: str) -> bool:
        if type(self.data) is not kind and not (type(self.data) is Text and self.data.is_null):
            found = _KINDS.get(type(self.data)) or show(self.data)
            advice = '\n  Write a plain colon and a space after a key.' if {':', '\uff1a'} & set(found) else ''
            self.complain(f'expected {expects}, not {found}.{advice}')
        return type(self.data) is kind

    def _typed_parts(self, hint: Any) -> Iterator[tuple[Node, Any]]:
        hint = hints.without_none(hint)
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if type(self.data) is list and origin in (list, set, frozenset) and arguments:
            yield from ((part, arguments[0]) for part in self.sequence())
        elif type(self.data) is dict and origin is dict and arguments:
            yield from ((part, arguments[1]) for part in self.mapping().values())
        elif is_written_as_fields(self.data, hint):
            for key, part in self.mapping().items():
                try:
                    self.document._codec.record(hint).decode_fields({key: part.data})
                except CodecError as error:
                    self._blame(error)
                    if len(error.path) > 1:
                        yield part, hints.field_type(hint, key)


def is_written_as_fields(data: Any, hint: Any) -> bool:
    """Whether the codec reads this data as the fields of exactly that dataclass."""
    if type(data) is not dict or not isinstance(hint, type) or not dataclasses.is_dataclass(hint):
        return False
    is_tagged = TAG in data or ('type' in data and bool(hint.__subclasses__()))
    return not is_tagged and not hasattr(hint, 'to_data')
