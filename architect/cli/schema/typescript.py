"""Writes a schema as a TypeScript module, for the client in clients/typescript."""

from collections.abc import Iterable

from ...remote.schema import Entry
from .names import Identifiers, as_json, property_name, quoted
from .values import ValueTypes, has_form, union

_HEADER = "// Written by `architect schema --typescript`. Don't edit it: run that command again."
_NUMBER_TYPES = 'Int8', 'Uint8', 'Int16', 'Uint16', 'Int32', 'Uint32', 'BigInt64', 'BigUint64', 'Float32', 'Float64'
_TYPED_ARRAYS = [f'{name}Array' for name in _NUMBER_TYPES]
_OWN_NAMES = 'Game', 'Sent', 'NdArray', 'Map', 'ReadonlyMap', *_TYPED_ARRAYS

Named = list[tuple[str, Entry]]
"""Entries of the schema, each with the name of its interface."""


def typescript_module(schema: Entry, *, bigint: bool = False) -> str:
    """Returns the types of what a client receives, the namespace `Sent`, the interface `Game`, and the schema."""
    return _Module(schema, bigint).text()


class _Module:
    def __init__(self, schema: Entry, bigint: bool) -> None:
        self._schema, classes, scope = schema, schema['classes'], Identifiers(_OWN_NAMES)
        self._components: Named = [(scope.add(entry['name']), entry) for entry in schema['components']]
        self._events: Named = [(scope.add(entry['name']), entry) for entry in schema['events']]
        names = {key: self._same_as(entry) or scope.add(key) for key, entry in classes.items()}
        families = {key: scope.add(f'Any{key}') for key, entry in classes.items() if entry['subclasses']}
        self._received = ValueTypes(classes, names, families, is_sent=False, bigint=bigint)
        self._sent = ValueTypes(classes, names, families, is_sent=True, bigint=bigint)

    def text(self) -> str:
        game = self._game()  # first, because it finds the classes that methods and options send
        received = self._declarations(self._received, [*self._components, *self._events], self._schema['classes'])
        inputs = [(name, entry) for name, entry in self._components if entry['replicate'] == 'input']
        sent = self._declarations(self._sent, [*inputs, *self._events_for('server')], [])
        parts = [*received, *([_block('export namespace Sent', ['\n\n'.join(sent)])] if sent else []), game]
        if any('NdArray' in part for part in parts):
            fields = 'dtype: string;', 'shape: number[];', f'data: {union(_TYPED_ARRAYS)};'
            parts.insert(0, _block('export interface NdArray', fields))
        return '\n\n'.join([_HEADER, *parts, _constant(self._schema)]) + '\n'

    def _same_as(self, cls: Entry) -> str | None:
        """A component or an event may also be a field's class. If neither has a `$type`, they share an interface."""
        for name, entry in [*self._components, *self._events]:
            fields = [{key: field[key] for key in ('name', 'type', 'required')} for field in entry['fields']]
            if cls == {'tag': entry['name'], 'fields': fields, 'subclasses': []} and not self._tag_of(entry):
                return name
        return None

    def _declarations(self, types: ValueTypes, records: Named, keys: Iterable[str]) -> list[str]:
        """Declares the records, the classes in `keys`, and every class that `types` has named."""
        found = {name: _interface(name, self._tag_of(entry), entry, types) for name, entry in records}
        for key in keys:
            types.own_form(key)
        for key in types.used:  # it grows meanwhile
            name, entry, family = types.names[key], types.classes[key], types.family_names.get(key)
            if 'fields' in entry:
                found[name] = _interface(name, [f'$type?: {quoted(entry["tag"])};'] if family else [], entry, types)
            elif has_form(entry) or not family:
                found[name] = f'export type {name} = {types.text(entry["data"]) if has_form(entry) else "never"};'
            if family:
                found[family] = f'export type {family} = {union(types.family(key))};'
        return list(found.values())

    def _tag_of(self, record: Entry) -> list[str]:
        """The `$type` member of a component that is in a family."""
        if record.get('bases'):
            return [f'$type: {quoted(record["name"])};']
        return [f'$type?: {quoted(record["name"])};'] if 'bases' in record and self._subclasses(record) else []

    def _subclasses(self, component: Entry) -> list[str]:
        return [name for name, entry in self._components if component['name'] in entry['bases']]

    def _events_for(self, side: str) -> Named:
        return [(name, entry) for name, entry in self._events if entry['side'] in (side, 'both')]

    def _game(self) -> str:
        sections = {
            'components': [
                (entry['name'], each) for name, entry in self._components for each in (name, *self._subclasses(entry))
            ],
            'serverMethods': self._methods('server', self._sent, self._received),
            'clientMethods': self._methods('client', self._received, self._sent),
            'serverEvents': [(_event_key(entry), f'Sent.{name}') for name, entry in self._events_for('server')],
            'clientEvents': [(_event_key(entry), name) for name, entry in self._events_for('client')],
            'rooms': [
                (kind, self._sent.own_form(key) if key else 'never') for kind, key in self._schema['rooms'].items()
            ],
        }
        return _block(
            'export interface Game', [_block(f'{key}:', _members(each)) + ';' for key, each in sections.items()]
        )

    def _methods(self, side: str, arguments: ValueTypes, results: ValueTypes) -> list[tuple[str, str]]:
        found, names = [], [method['name'] for method in self._schema['methods']]
        for method in self._schema['methods']:
            if method['side'] in (side, 'both'):
                result = 'void' if side == 'client' and method['result']['kind'] == 'none' else None
                text = f'({_parameters(method["parameters"], arguments)}) => {result or results.text(method["result"])}'
                found.append((method['name'], f'({text})' if names.count(method['name']) > 1 else text))
        return found


def _event_key(event: Entry) -> str:
    return str(event.get('origin', event['name']))


def _members(pairs: list[tuple[str, str]]) -> list[str]:
    """A key that comes more than once gets the union of its types, as when two kinds of room differ."""
    return [f'{property_name(key)}: {union(text for each, text in pairs if each == key)};' for key in dict(pairs)]


def _interface(name: str, tag: list[str], record: Entry, types: ValueTypes) -> str:
    may_omit = types.is_sent or record.get('partial', False)
    fields = [f'{_field(field, types, may_omit)};' for field in record['fields']]
    return _block(f'export interface {name}', [*tag, *fields])


def _field(field: Entry, types: ValueTypes, may_omit: bool = True) -> str:
    return f'{property_name(field["name"])}{"?" * (may_omit and not field["required"])}: {types.text(field["type"])}'


def _parameters(parameters: list[Entry], types: ValueTypes) -> str:
    scope, texts = Identifiers(), []
    keywords = [each for each in parameters if each['keyword']]
    needs_keywords = any(each['required'] for each in keywords)
    for each in parameters:
        if not each['keyword']:
            name, text = scope.add(each['name']), types.text(each['type'])
            if each['required']:
                texts.append(f'{name}: {text}')
            else:  # in TypeScript, nothing that is required may follow a `?`
                texts.append(f'{name}: {text} | undefined' if needs_keywords else f'{name}?: {text}')
    if keywords:
        members = '; '.join(_field(each, types) for each in keywords)
        texts.append(f'{scope.add("keywords")}{"" if needs_keywords else "?"}: {{ {members} }}')
    return ', '.join(texts)


def _constant(schema: Entry) -> str:
    sections = []
    for name, value in schema.items():
        if isinstance(value, list):
            sections.append(_block(f'{name}:', [f'{as_json(entry)},' for entry in value], '[]') + ',')
        else:
            # A plain `__proto__:` would set the object's prototype.
            keys = {key: "['__proto__']" if key == '__proto__' else property_name(key) for key in value}
            sections.append(_block(f'{name}:', [f'{keys[key]}: {as_json(value[key])},' for key in value]) + ',')
    return _block('export const schema =', sections) + ';'


def _block(head: str, members: Iterable[str], brackets: str = '{}') -> str:
    body = ''.join(f'  {line}'.rstrip() + '\n' for member in members for line in member.split('\n'))
    return f'{head} {brackets[0]}\n{body}{brackets[1]}' if body else f'{head} {brackets}'
