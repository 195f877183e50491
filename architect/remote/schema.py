"""The structured schema: what a client may see and call, as plain data. docs/protocol.md describes its form."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, is_typeddict

from ..base.codec import Codec, Converter, Record
from ..base.patchable import Patchable
from ..base.source import type_name
from ..component.info import ComponentInfo, component_info
from .contract import Contract
from .remote_events import origin_of

Entry = dict[str, Any]


def describe_schema(
    contract: Contract,
    components: Iterable[type],
    report: Callable[[Exception, str], object] | None = None,
    types: Types | None = None,
) -> dict[str, Any]:
    """Returns the replicated components, the remote methods and events, and the classes that their types name.

    A wrong declaration raises its error. With `report`, the error goes there, and the rest is still described.
    Schemas that share `types` give each class the same key.
    """
    types = types or Types(contract.codec)
    lists = {
        'components': (_component(info, types) for info in map(component_info, components) if info.replicate),
        'methods': (
            {'name': name, 'side': side, **it.describe(types.of_hint)} for name, side, it in contract.methods()
        ),
        'events': (_event(cls, is_namesake, types) for cls, is_namesake in contract.events.classes()),
    }
    schema: dict[str, Any] = {key: [] for key in lists}
    for key, entries in lists.items():
        try:
            schema[key].extend(entries)
        except Exception as error:
            if report is None:
                raise
            report(error, 'Describing the schema')
    return schema | {'classes': types.classes}


def _component(info: ComponentInfo, types: Types) -> Entry:
    fields, precisions = types.fields_of(info.cls), info.field_options('precision')
    converters = types.codec.record(info.cls).fields
    for field in fields:
        if issubclass(getattr(converters[field['name']], 'cls', object), Patchable):
            field['patchable'] = True
        if field['name'] in precisions:
            field['precision'] = float(precisions[field['name']])
        if info.field_options('angle').get(field['name']):
            field['angle'] = True
    return {
        'name': info.name,
        'replicate': info.replicate if isinstance(info.replicate, str) else 'all',
        'singleton': info.singleton,
        'bases': [base.name for base in map(component_info, info.lineage[1:]) if base.replicate],
        'fields': fields,
    }


def _event(cls: type, is_namesake: bool, types: Types) -> Entry:
    side = {'to clients': 'client', 'both ways': 'both'}[vars(cls)['__remote__']]
    origin = {'origin': origin_of(cls)} if is_namesake else {}
    return {'name': type_name(cls), **origin, 'side': side, 'fields': types.fields_of(cls)}


class Types:
    """Describes types. A class goes in `classes` once and is then named, because it may refer to itself."""

    def __init__(self, codec: Codec) -> None:
        self.classes: dict[str, Entry] = {}
        self.codec = codec
        self._keys: dict[type, str] = {}

    def of_hint(self, hint: Any) -> Entry:
        return self.codec.converter(hint).describe(self.key_of)

    def fields_of(self, cls: type) -> list[Entry]:
        record = self.codec.record(cls)
        return [
            {'name': name, 'type': converter.describe(self.key_of), 'required': name in record.required}
            for name, converter in record.fields.items()
        ]

    def key_of(self, cls: type) -> str:
        if cls not in self._keys:
            name = type_name(cls)
            namesakes = sum(entry['tag'] == name for entry in self.classes.values())
            key = self._keys[cls] = f'{name}#{namesakes + 1}' if namesakes else name
            entry = self.classes[key] = {'tag': name}
            entry |= self._contents(cls)
            # A reload leaves old classes of the same names behind. The newest is the one in use.
            direct: list[type] = type.__subclasses__(cls)
            subclasses = {type_name(each): each for each in direct}
            entry['subclasses'] = list(map(self.key_of, subclasses.values()))
        return self._keys[cls]

    def _contents(self, cls: type) -> Entry:
        """A class whose own instances can't be sent, such as an abstract base, has neither fields nor data."""
        try:
            converter: Converter | None = self.codec.converter(cls)
            if converter and not isinstance(converter, Record):
                converter = next(iter(converter.parts()), None)
            if isinstance(converter, Record) and converter.cls is cls:
                is_partial = is_typeddict(cls) and len(converter.required) < len(converter.fields)
                return {'fields': self.fields_of(cls)} | ({'partial': True} if is_partial else {})
            return {'data': converter.describe(self.key_of)} if converter else {}
        except Exception:  # the game may never send this subclass, so a mistake in it must not stop the rest
            return {}
