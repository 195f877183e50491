"""Bindings: `$name` in a layout is a path of attributes from the subsystem or a row's `item`. It is never evaluated."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..base.spelling import did_you_mean
from ..level import DataError, Node, Problem
from .reactive import Computed, Signal

_PATH = r'[^\W\d]\w*(?:\.[^\W\d]\w*)*'
_REFERENCE = re.compile(rf'\$(?:\$|({_PATH})|\{{({_PATH})\}}|(\{{))')
_WHOLE = re.compile(rf'(not +)?\$(?:({_PATH})|\{{({_PATH})\}})')
_ABSENT = object()


@dataclass(frozen=True)
class DataBinding:
    path: tuple[str, ...]
    node: Node
    negated: bool = False

    def read(self, owner: object, item: object) -> Any:
        value = _unwrap(self.source(owner, item))
        return not value if self.negated else value

    def source(self, owner: object, item: object) -> Any:
        """Returns the object at the end of the path, which may be a signal. A None along the way gives None."""
        found, names = (item, self.path[1:]) if self.path[0] == 'item' else (owner, self.path)
        for name in names:
            if (found := _unwrap(found)) is None:
                return None
            found = self._step(found, name)
        return found

    def error(self, message: str) -> DataError:
        """Makes the error for a mistake that shows only in the values of the running game."""
        return DataError([Problem(self.node.document.path, self.node.line, f'${".".join(self.path)}: {message}')])

    def _step(self, holder: Any, name: str) -> Any:
        if isinstance(holder, Mapping):
            return holder.get(name)
        try:
            return getattr(holder, name)
        except AttributeError:
            if inspect.getattr_static(holder, name, _ABSENT) is not _ABSENT:  # the error is inside a property
                raise
            raise self.error(no_such_attribute(holder, name)) from None


@dataclass(frozen=True)
class TextTemplate:
    """Text with bindings in it. The values of the bindings are never searched for further bindings."""

    parts: tuple[str | DataBinding, ...]

    def read(self, owner: object, item: object) -> str:
        return ''.join(part if isinstance(part, str) else _show(part.read(owner, item)) for part in self.parts)


def whole_binding(node: Node) -> DataBinding | None:
    """Returns the binding if the node is exactly `$name` or `not $name`."""
    found = _WHOLE.fullmatch(node.data) if isinstance(node.data, str) else None
    return found and DataBinding(tuple((found[2] or found[3]).split('.')), node, bool(found[1]))


def text_template(text: str, node: Node) -> TextTemplate:
    parts: list[str | DataBinding] = []
    position = 0
    for found in _REFERENCE.finditer(text):
        if found[3]:
            node.complain('only a name can appear in ${...}.\n  Calculate the value with computed(), and bind to that.')
        path = found[1] or found[2]
        parts += [text[position : found.start()], DataBinding(tuple(path.split('.')), node) if path else '$']
        position = found.end()
    return TextTemplate(tuple(part for part in (*parts, text[position:]) if part != ''))


def check(binding: DataBinding, owner: object, in_row: bool) -> object:
    """Reports the mistakes in a path, without running the game's code. Returns the object at its end, if known."""
    if private := next((name for name in binding.path if name.startswith('_')), None):
        binding.node.complain(f"{private!r} is private, so a layout can't name it.")
    elif binding.path[0] != 'item':
        return _follow(binding, owner)
    elif not in_row:
        binding.node.complain("there is an $item only in the 'row' of a list.")
    return None


def no_such_attribute(holder: object, name: str, fix: str = '') -> str:
    known = [each for each in dir(holder) if not each.startswith('_')]
    return f'{type(holder).__name__} has no {name!r}.{did_you_mean(name, known) or fix}'


def _follow(binding: DataBinding, owner: object) -> object:
    found = owner
    for name in binding.path:
        if found is None or isinstance(found, Mapping) or hasattr(found, '__getattr__'):
            return None
        holder, found = found, inspect.getattr_static(found, name, _ABSENT)
        if found is _ABSENT:
            fix = '\n  Give it a first value in the class, or in __init__, on_init or on_ready. on_open is too late.'
            binding.node.complain(no_such_attribute(holder, name, fix if holder is owner else ''))
            return None
        if inspect.isfunction(found):
            binding.node.complain(f'{name!r} is a method, which a binding cannot call.\n  Make it a property.')
        if isinstance(found, Signal | Computed) or hasattr(type(found), '__get__'):
            return None
    return found


def _unwrap(value: Any) -> Any:
    return value.value if isinstance(value, Signal | Computed) else value


def _show(value: object) -> str:
    if isinstance(value, float):
        return f'{value:.2f}'.rstrip('0').rstrip('.')
    return '' if value is None else str(value)
