"""Reading a layout file into a tree of `WidgetSpec`s. Mistakes are recorded on the document. It needs no pygame."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.errors import DeclarationError, UsageError
from ..host import KEY_NAMES, find_key
from ..level import Document, Node, fields_of
from . import bindings
from .bindings import DataBinding, TextTemplate
from .lists import ListView
from .style import ANCHORS, FONTS, MAX_PIXELS, themed

GESTURES = ('on_click', 'on_down', 'on_move', 'on_drag', 'on_drop', 'on_long_press')

_COMMON = ('type', 'id', 'anchor', 'at', 'width', 'height', 'visible', 'enabled', *GESTURES)
_BOX = ('gap', 'padding')
_WORDS = ('text', 'font', 'color')
_KEYS = {
    'panel': ('children', *_BOX, 'color'),
    'column': ('children', *_BOX),
    'row': ('children', *_BOX),
    'list': ('items', 'row', *_BOX, 'horizontal', 'follow_end'),
    'label': (*_WORDS, 'align'),
    'text': (*_WORDS, 'align'),
    'button': (*_WORDS, 'align'),
    'bar': ('value', 'max', *_WORDS),
    'image': ('image', 'frame'),
    'entry': ('text', 'placeholder', 'max_length', 'on_submit'),
}
_NEEDED = {'list': ('items', 'row'), 'bar': ('value',), 'image': ('image',)}


@dataclass(frozen=True)
class Length:
    """A width or a height: a fraction of the available space, plus some pixels."""

    share: float = 0.0
    pixels: int = 0

    def within(self, space: int) -> int:
        return max(0, round(self.share * space) + self.pixels)


FILL = Length(1.0)
"""In a row or column, the space that the other widgets leave. It equals 100%, so compare it by identity."""


@dataclass
class WidgetSpec:
    """One widget as written. Its `values` may be bindings."""

    type: str
    values: dict[str, Any] = field(default_factory=dict)


@dataclass
class UiLayout:
    root: WidgetSpec
    keys: dict[str, str]
    """Handlers by key name."""


class LayoutReader:
    def __init__(self, owner: object, prepare_handler: Callable[[str, str, bool], object]) -> None:
        """`prepare_handler(method, key, in_row)` raises DeclarationError for a method that doesn't fit."""
        self._owner, self._prepare_handler = owner, prepare_handler

    def read(self, documents: list[Document]) -> UiLayout:
        layout = UiLayout(WidgetSpec('column', {'children': []}), {})
        ids: set[str] = set()
        for document in documents:
            is_table = document.format == 'CSV'  # it has a row for each widget
            parts = {'widgets': document.root} if is_table else _known(document.root, ('widgets', 'keys'))
            if 'widgets' in parts:
                layout.root.values['children'] += self._children(parts['widgets'], ids, in_row=False)
            if 'keys' in parts:
                layout.keys |= self._keys(parts['keys'])
        for child in layout.root.values['children']:
            child.values.setdefault('anchor', 'top_left')
        return layout

    def _keys(self, listing: Node) -> dict[str, str]:
        handlers: dict[str, str] = {}
        for written, node in listing.mapping().items():
            if (key := find_key(written)) is None:
                advice = node.suggest(written, KEY_NAMES) or "\n  Keys are named like 'w', 'escape' and 'ctrl+s'."
                node.complain(f'there is no key {written!r}.{advice}')
            elif key in handlers and key != 'menu':  # released games may give it as 'scancode 101' too
                node.complain(f'the key {key!r} is given twice.')
            handlers[key or written] = self._handler(node, 'keys', in_row=False)
        return handlers

    def _children(self, node: Node, ids: set[str], in_row: bool) -> list[WidgetSpec]:
        return [self._widget(part, ids, in_row) for part in node.sequence('a list of widgets')]

    def _widget(self, node: Node, ids: set[str], in_row: bool) -> WidgetSpec:
        parts = node.mapping('a widget, such as {type: label, text: Hello}')
        if 'type' not in parts:
            if parts or not node.data:
                node.complain(f"a widget needs a 'type'.\n  The types are {', '.join(_KEYS)}.")
            return WidgetSpec('column')
        if (kind := _choice(parts['type'], _KEYS, 'widget')) is None:
            return WidgetSpec('column')
        spec = WidgetSpec(kind)
        for key, part in _known(node, (*_COMMON, *_KEYS[kind])).items():
            if (value := self._value(key, part, ids, in_row)) is not None:
                spec.values[key] = value
        for key in _NEEDED.get(kind, ()):
            if key not in parts:
                node.complain(f'a widget of type {kind} needs {key!r}.')
        if 'at' in parts:
            spec.values.setdefault('anchor', 'top_left')
        return spec

    def _value(self, key: str, node: Node, ids: set[str], in_row: bool) -> Any:
        match key:
            case 'children':
                return self._children(node, ids, in_row)
            case 'row':
                return self._widget(node, set(), in_row=True)
            case 'id':
                if (name := node.decode(str, '')) and name in ids:
                    node.complain(f'the id {name!r} is used twice.')
                ids.add(name)
                return name or None
            case 'text' | 'placeholder':
                return self._text_template(node, in_row)
            case 'items':
                return self._items(node, in_row)
            case _ if key.startswith('on_'):
                return self._handler(node, key, in_row)
            case _ if key in _BINDABLE and (binding := bindings.whole_binding(node)):
                bindings.check(binding, self._owner, in_row)
                return binding
            case _ if key in _BINDABLE and isinstance(node.data, str) and '$' in node.data:
                return node.complain(
                    'a binding is $name or not $name, and nothing is evaluated.\n'
                    '  Calculate the value with computed(), and bind to that.'
                )
        return (_BINDABLE | _FIXED)[key](node)

    def _text_template(self, node: Node, in_row: bool) -> TextTemplate:
        found = bindings.text_template(str(node.data) if isinstance(node.data, str) else node.decode(str, ''), node)
        for part in found.parts:
            if isinstance(part, DataBinding):
                bindings.check(part, self._owner, in_row)
        return found

    def _items(self, node: Node, in_row: bool) -> DataBinding | None:
        binding = bindings.whole_binding(node)
        if binding is None or binding.negated:
            node.complain('expected the name of a list, such as $items.')
        elif not isinstance(found := bindings.check(binding, self._owner, in_row), ListView | list | tuple | None):
            node.complain(not_a_list(found))
        return binding

    def _handler(self, node: Node, key: str, in_row: bool) -> str:
        name: str | None = node.decode(str)
        if name is None:
            return ''
        methods = [each for each in dir(type(self._owner)) if callable(getattr(type(self._owner), each, None))]
        methods = [each for each in methods if not each.startswith('_')]
        if name not in methods:
            node.complain(f'{type(self._owner).__name__} has no public method {name!r}.{node.suggest(name, methods)}')
            return name
        try:
            self._prepare_handler(name, key, in_row)
        except DeclarationError as error:
            node.complain(str(error).removesuffix(' For components, add @Query.'))
        return name


def not_a_list(found: object) -> str:
    return f'a {type(found).__name__} is not a list.\n  Use a list, a tuple, an ObservableList or a view of one.'


def _known(node: Node, keys: Sequence[str]) -> dict[str, Node]:
    return {key: part for key, part in fields_of(node, keys).items() if key in keys}


def _choice(node: Node, known: Collection[str], what: str) -> str | None:
    name: str | None = node.decode(str)
    if name is None or name in known:
        return name
    node.complain(f'there is no {what} {name!r}.' + (node.suggest(name, known) or f'\n  Use {", ".join(known)}.'))
    return None


def _pixels(node: Node, least: int = 0) -> int | None:
    number: int | None = node.decode(int)
    if number is not None and not least <= number <= MAX_PIXELS:
        node.complain(f'expected a number from {least} to {MAX_PIXELS}, not {number}.')
        return None
    return number


def _length(node: Node) -> Length | None:
    text = node.data if isinstance(node.data, str) else ''
    if text == 'fill':
        return FILL
    if percent := re.fullmatch(r'(100|[0-9]{1,2}(?:\.[0-9]+)?) ?%', text):
        return Length(float(percent[1]) / 100)
    if not re.fullmatch(r'[-+\d._]+', text):
        node.complain("expected a number of pixels, a percentage up to 100%, or 'fill'.")
    elif (pixels := _pixels(node, -MAX_PIXELS)) is not None:
        return Length(float(pixels < 0), pixels)
    return None


def _offset(node: Node) -> tuple[int, ...] | None:
    pair = node.decode(tuple[int, int])
    return pair and tuple(_pixels(part, -MAX_PIXELS) or 0 for part in node.sequence())


def _color(node: Node) -> object:
    try:
        return themed(node.decode(tuple[int, int, int], 'white') if isinstance(node.data, list) else node.data)
    except UsageError as error:
        node.complain(str(error))
        return None


_BINDABLE: dict[str, Callable[[Node], Any]] = {
    'visible': lambda node: node.decode(bool),
    'enabled': lambda node: node.decode(bool),
    'value': lambda node: node.decode(float),
    'max': lambda node: node.decode(float),
    'image': lambda node: node.decode(str),
    'frame': _pixels,
    'color': _color,
}
_FIXED: dict[str, Callable[[Node], Any]] = {
    'type': lambda node: None,
    'anchor': lambda node: _choice(node, ANCHORS, 'anchor'),
    'at': _offset,
    'width': _length,
    'height': _length,
    'gap': _pixels,
    'padding': _pixels,
    'font': lambda node: _choice(node, FONTS, 'font'),
    'align': lambda node: _choice(node, ('left', 'center', 'right'), 'alignment'),
    'horizontal': lambda node: node.decode(bool),
    'follow_end': lambda node: node.decode(bool),
    'max_length': lambda node: _pixels(node, 1),
}
