"""`VisibilityGroup`: encodes each tick's changes once for all the clients that may see them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from msgspec import Raw

from ...base.codec import Codec, CodecError, Record
from ...base.patchable import PATCH, Patchable
from ...base.runner import Runner
from .. import wire
from .differ import ComponentDiffer

Parts = dict[ComponentDiffer, Iterable[str] | None]
"""The fields to send for each of an entity's components, or None for one that was removed."""


class _Edits(list[str]):
    """The edited fields of a component that has `Patchable` ones, with the values that the clients hold for those."""

    def __init__(self, fields: Iterable[str], before: dict[str, object]) -> None:
        super().__init__(fields)
        self.before = before


class VisibilityGroup:
    """The replicated components with one visibility: public, or only for an entity's owner.

    A record is `[id, {component: fields}]`, with None for a removed component. A third item repeats the components that
    need an extended form, which not every client can read.
    """

    def __init__(self, runner: Runner, codec: Codec) -> None:
        self.differs: list[ComponentDiffer] = []
        self.held: dict[int, tuple[ComponentDiffer, ...]] = {}
        """The entities that have a component in this group."""
        self.appeared: set[int] = set()
        self.vanished: set[int] = set()
        self.changes: dict[int, Raw] = {}
        """This tick's record for each entity that changed and is still held."""
        self._runner, self._codec = runner, codec
        self._basic_codec = Codec(codec.types, exact=True, basic=True)
        self._full_records: dict[int, Raw] = {}
        self._unsent: set[tuple[int, ComponentDiffer]] = set()

    def poll(self) -> None:
        held = self.held
        changes: dict[int, Parts] = {}
        unsent, self._unsent = self._unsent, set()
        was_held: dict[int, bool] = {}
        for differ in self.differs:
            if (found := differ.poll()) is None:
                continue
            added, edited, removed = found
            for entity, fields in edited.items() if differ.info.replicate != 'input' else ():
                changes.setdefault(entity, {})[differ] = (
                    _Edits(fields, differ.before[entity]) if differ.before else fields
                )
            for entity in added:
                was_held.setdefault(entity, entity in held)
                held[entity] = (*held.get(entity, ()), differ)
                changes.setdefault(entity, {})[differ] = differ.record.fields
            for entity in removed:
                was_held.setdefault(entity, True)
                held[entity] = tuple(other for other in held[entity] if other is not differ)
                changes.setdefault(entity, {})[differ] = None
        for entity, differ in unsent:
            if differ in held.get(entity, ()):
                changes.setdefault(entity, {})[differ] = differ.record.fields
        self.appeared, self.vanished, self.changes, self._full_records = set(), set(), {}, {}
        for entity, was in was_held.items():
            if not was:
                self.appeared.add(entity)
            if not held[entity]:
                self.vanished.add(entity)
                del held[entity], changes[entity]
        for entity, parts in changes.items():
            if record := self._encode(entity, parts, even_if_empty=entity in self.appeared):
                self.changes[entity] = record
        for entity in self.appeared:
            self._full_records[entity] = self.changes[entity]

    def full_record(self, entity: int) -> Raw:
        """Returns all of the entity's components in this group, for a client that hasn't seen it."""
        if entity not in self._full_records:
            parts: Parts = {differ: differ.record.fields for differ in self.held[entity]}
            self._full_records[entity] = self._encode(entity, parts, even_if_empty=True)
        return self._full_records[entity]

    def removal_record(self, entity: int) -> Raw:
        """Returns a record that removes this group's components, from an entity that the client still sees."""
        return Raw(wire.pack(entity, {differ.info.name: None for differ in self.differs}))

    def _encode(self, entity: int, parts: Parts, *, even_if_empty: bool) -> Raw:
        """Returns the record. If every component fails, it has no bytes, unless `even_if_empty`."""
        # One call of msgspec does it, unless a value fails or needs an extended form.
        record, extensions = {}, self._codec.extensions
        try:
            for differ, fields in parts.items():
                data = None if fields is None else _data(differ.components[entity], differ.record, fields)
                record[differ.info.name] = data
            if self._codec.extensions == extensions:
                return Raw(wire.encode((entity, record)))
        except Exception:
            pass  # `_encode_each` reports it
        separately = self._encode_each(entity, parts)
        return Raw(wire.pack(entity, *separately)) if separately[0] or even_if_empty else Raw()

    def _encode_each(self, entity: int, parts: Parts) -> tuple[dict[str, Raw | None], ...]:
        record: dict[str, Raw | None] = {}
        extended: dict[str, Raw | None] = {}
        for differ, fields in parts.items():
            if fields is None:
                record[differ.info.name] = None
                continue
            extensions = self._codec.extensions
            try:
                component = differ.components[entity]
                data = _encoded(component, differ.record, fields)
                if self._codec.extensions > extensions:
                    basic = _encoded(component, self._basic_codec.record(differ.info.cls), fields)
                    extended[differ.info.name], data = data, basic
                record[differ.info.name] = data
            except Exception as error:
                # One bad value must not stop replication. The whole component is retried in each tick.
                error.add_note(f'in the {differ.info.name} of entity {entity}')
                self._runner.report(error, f'Replicating {differ.info.name}')
                self._unsent.add((entity, differ))
        return (record, extended) if extended else (record,)


def _encoded(component: object, record: Record, names: Iterable[str]) -> Raw:
    return Raw(wire.encode(_data(component, record, names)))


def _data(component: object, record: Record, names: Iterable[str]) -> dict[str, Any]:
    converters, data = record.fields, {}
    for name in names:
        value, converter = getattr(component, name), converters[name]
        try:
            if type(value) in converter.natural:
                data[name] = value
            elif type(names) is _Edits and (patch := _patch(value, names.before.get(name))) is not None:
                data[name] = {PATCH: patch}
            else:
                data[name] = converter.encode_other(value)
        except CodecError as error:
            raise error.inside(name) from None
    return data


def _patch(value: object, before: object) -> Any:
    return value.patch_from(before) if isinstance(value, Patchable) and type(before) is type(value) else None
