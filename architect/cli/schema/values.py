"""`ValueTypes`: the TypeScript type of each of the schema's types, in one direction."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...remote.schema import Entry
from .names import as_json, quoted

_SIMPLE = {
    'none': 'null',
    'bool': 'boolean',
    'float': 'number',
    'entity': 'number',
    'str': 'string',
    'text': 'string',
    'bytes': 'Uint8Array',
    'array': 'NdArray',
}
_SHAPES = {
    **dict.fromkeys(['str', 'literal', 'enum', 'text'], 'string'),
    **dict.fromkeys(['list', 'tuple', 'vector', 'flag'], 'Array'),
    'map': 'Map',
    'array': 'NdArray',
}
"""The members of a union that have one shape look alike in JavaScript. So they are tagged, unless they are scalars."""


@dataclass
class ValueTypes:
    """A type is returned as the list of its alternatives, which `union` joins."""

    classes: Mapping[str, Entry]
    names: Mapping[str, str]
    """The name of each class's own form, by key."""
    family_names: Mapping[str, str]
    """For each class that has subclasses, the name of the union of all their forms."""
    is_sent: bool
    bigint: bool
    used: list[str] = field(default_factory=list)
    """The keys of the classes that have been named so far."""

    def text(self, type_: Entry) -> str:
        return union(self._alternatives(type_))

    def own_form(self, key: str) -> str:
        if key not in self.used:
            self.used.append(key)
        return self._qualified(self.names[key])

    def family(self, key: str) -> list[str]:
        """The forms of a class and of its subclasses."""
        own = [self.own_form(key)] if has_form(self.classes[key]) else []
        return own + [form for subclass in self.classes[key]['subclasses'] for form in self._tagged(subclass)]

    def _alternatives(self, type_: Entry) -> list[str]:
        match type_['kind']:
            case 'int':
                return ['number', 'bigint'] if self.is_sent or self.bigint else ['number']
            case 'literal':
                return [_literal(value) for value in type_['values']]
            case 'enum':
                return [quoted(name) for name in type_['members']]
            case 'flag':
                return [self._array([quoted(name) for name in type_['members']])]
            case 'list':
                return [self._array(self._alternatives(type_['item']))]
            case 'tuple':
                return [self._tuple(type_['items'])]
            case 'vector':
                return [self._tuple([type_['item']] * type_['length'])]
            case 'map':
                return [f'{"Readonly" * self.is_sent}Map<{self.text(type_["key"])}, {self.text(type_["item"])}>']
            case 'optional':
                return [*self._alternatives(type_['item']), 'null']
            case 'class':
                key, own = type_['name'], self.own_form(type_['name'])
                return [self._qualified(self.family_names[key]) if key in self.family_names else own]
            case 'union':
                return [form for member in type_['members'] for form in self._member(member, type_['members'])]
        return [_SIMPLE.get(type_['kind'], 'unknown')]

    def _member(self, member: Entry, members: list[Entry]) -> list[str]:
        type_, kind = member['type'], member['type']['kind']
        if kind == 'class':
            return self._tagged(type_['name'])
        shapes = [_SHAPES.get(other['type']['kind'], '') for other in members if other is not member]
        if kind not in ('str', 'literal') and _SHAPES.get(kind) in shapes:
            return [f'{{ $type: {quoted(member["tag"])}; $value: {self.text(type_)} }}']
        return self._alternatives(type_)

    def _tagged(self, key: str) -> list[str]:
        """The forms of a class and of its subclasses, each with its `$type`."""
        entry, own = self.classes[key], []
        tag = f'$type: {quoted(entry["tag"])}'
        if 'fields' in entry:
            own = [f'({self.own_form(key)} & {{ {tag} }})']
        elif 'data' in entry:
            own = [f'{{ {tag}; $value: {self.own_form(key)} }}']
        return own + [form for subclass in entry['subclasses'] for form in self._tagged(subclass)]

    def _array(self, alternatives: list[str]) -> str:
        item = union(alternatives)
        needs_brackets = len(set(alternatives)) > 1 or item.startswith('readonly ')
        return 'readonly ' * self.is_sent + (f'({item})[]' if needs_brackets else f'{item}[]')

    def _tuple(self, items: list[Entry]) -> str:
        return f'{"readonly " * self.is_sent}[{", ".join(map(self.text, items))}]'

    def _qualified(self, name: str) -> str:
        return f'Sent.{name}' if self.is_sent else name


def union(alternatives: Iterable[str]) -> str:
    return ' | '.join(dict.fromkeys(alternatives)) or 'never'


def has_form(entry: Entry) -> bool:
    """Whether an instance of the class itself can be sent."""
    return 'fields' in entry or 'data' in entry


def _literal(value: Any) -> str:
    match value:
        case str():
            return quoted(value)
        case {'$int': digits} | {'$type': 'int', '$value': digits}:
            return f'{int(digits, 10 if "$int" in value else 16)}n'
        case {'$bytes': _}:
            return 'Uint8Array'
        case {'$float': _}:
            return 'number'
        case list():  # the member of a flag
            return f'[{", ".join(map(_literal, value))}]'
        case dict():
            return 'unknown'
    return as_json(value)
