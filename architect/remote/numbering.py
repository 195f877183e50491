"""The numbers that protocol 2 sends in place of names. A number is a position in one of the schema's lists."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import msgspec

from . import wire
from .contract import Contract
from .errors import ProtocolError
from .schema import Entry, describe_schema

_LISTS = ('components', 'methods', 'events')
_CALL, _EVENT = wire.pack('call', 0, 0, 0, 0)[:6], wire.pack('event', 0, 0)[:7]  # without origins
_split_call = msgspec.msgpack.Decoder(tuple[str, msgspec.Raw, str, msgspec.Raw, msgspec.Raw]).decode
_split_event = msgspec.msgpack.Decoder(tuple[str, str, dict[str, msgspec.Raw]]).decode


class Field(msgspec.Struct):
    name: str
    precision: float | None = None


class Named(msgspec.Struct):
    """What a Python peer reads of a component, a method or an event. It has the types already."""

    name: str
    fields: list[Field] = []
    origin: str | None = None
    retired: bool = False


class Numbers:
    """One schema's numbers, for either side. Raises `ProtocolError` if the schema is malformed."""

    def __init__(self, schema: Mapping[str, Any]) -> None:
        self.schema = schema
        try:
            self.components, self._methods, self._events = (
                dict(enumerate(msgspec.convert(schema.get(key), list[Named]))) for key in _LISTS
            )
        except msgspec.ValidationError as error:
            raise ProtocolError(f"The schema can't be read: {error}.") from None
        self.component_numbers = _by_name(self.components)
        self._method_numbers, self._event_numbers = _by_name(self._methods), _by_name(self._events)

    @cached_property
    def message(self) -> bytes:
        return wire.pack('schema', self.schema)

    def shortened(self, message: bytes) -> bytes:
        """Returns a call or an event with numbers for its names, if it has them. Any other message is unchanged."""
        if message.startswith(_CALL):
            op, call_id, name, args, kwargs = _split_call(message)
            if name in self._method_numbers:
                return wire.pack(op, call_id, self._method_numbers[name], args, kwargs)
        elif message.startswith(_EVENT):
            op, name, fields = _split_event(message)
            number = self._event_numbers.get(name)
            if number is not None and list(fields) == [field.name for field in self._events[number].fields]:
                return wire.pack(op, number, list(fields.values()))
        return message

    def method_name(self, number: int) -> str:
        """An unknown number gets a name that no method has, so that it is refused as an unknown name is."""
        return self._methods[number].name if number in self._methods else f'#{number}'

    def event(self, number: int, data: Any) -> tuple[str, Any, list[str] | None]:
        """Returns the name, the fields and the origins, as a message that has no numbers gives them."""
        if (event := self._events.get(number)) is None:
            return f'#{number}', data, None
        if type(data) is list and len(data) <= len(event.fields):
            data = {field.name: value for field, value in zip(event.fields, data, strict=False)}
        return event.name, data, [event.origin] if event.origin else None


def _by_name(entries: dict[int, Named]) -> dict[str, int]:
    return {entry.name: number for number, entry in entries.items() if not entry.retired and not entry.origin}


NO_NUMBERS = Numbers({key: [] for key in _LISTS})


class Numbering:
    """Keeps a server's schema current. A number never changes its meaning, because it may be in a message in flight."""

    def __init__(
        self, contract: Contract, components: Mapping[str, type], report: Callable[[Exception, str], object]
    ) -> None:
        self._contract, self._components, self._report = contract, components, report
        self._entries: dict[str, dict[bytes, Entry]] = {key: {} for key in _LISTS}  # all that there have been
        self._revision: object = None
        self._numbers = NO_NUMBERS

    def current(self) -> Numbers:
        """Returns the same object until the schema changes."""
        revision = self._contract.revision, len(self._components)
        if revision != self._revision:
            self._revision = revision
            schema = describe_schema(self._contract, self._components.values(), self._report)
            schema |= {key: self._merged(self._entries[key], schema[key]) for key in _LISTS}
            if schema != self._numbers.schema:
                self._numbers = Numbers(schema)
        return self._numbers

    @staticmethod
    def _merged(known: dict[bytes, Entry], entries: list[Entry]) -> list[Entry]:
        current = {wire.encode(entry): entry for entry in entries}
        known |= current
        return [entry if key in current else {**entry, 'retired': True} for key, entry in known.items()]
