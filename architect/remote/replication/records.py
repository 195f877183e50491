"""The state in protocol 1: a *record* for each entity, with the names of its components and fields."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence, Set
from typing import Any

from msgspec import Raw

from ...base.codec import Codec, CodecError, Record
from ...base.patchable import PATCH
from ...base.runner import Runner
from .. import wire
from .differ import ComponentDiffer
from .precision import rounded
from .visibility import GroupEncoder, VisibilityGroup

Parts = dict[ComponentDiffer, Mapping[str, Any] | None]
"""For each of an entity's components: its edited values, `_WHOLE`, or None if it was removed."""

_WHOLE: Mapping[str, Any] = {}


class RecordEncoder(GroupEncoder):
    """A record is `[id, {component: fields}]`, with None for a removed component.

    A third item repeats the components that need an extended form, which not every client can read.
    """

    def __init__(self, group: VisibilityGroup, runner: Runner, codec: Codec) -> None:
        super().__init__(group, runner)
        self._codec, self._basic_codec = codec, Codec(codec.types, exact=True, basic=True)
        self._changes: dict[int, Raw] = {}
        self._whole: dict[int, Raw] = {}

    def update(self) -> None:
        group = self._group
        changes: dict[int, dict[ComponentDiffer, Any]] = {}
        for differ, (added, edited, removed) in self._changes_to_send().items():
            for name, values in edited.items():
                for entity, value in values.items():
                    changes.setdefault(entity, {}).setdefault(differ, {})[name] = value
            for entity in added:
                changes.setdefault(entity, {})[differ] = _WHOLE
            for entity in removed:
                if entity not in group.vanished:
                    changes.setdefault(entity, {})[differ] = None
        self._changes = {
            entity: record
            for entity, parts in changes.items()
            if (record := self._encode(entity, parts, even_if_empty=entity in group.appeared))
        }
        self._whole = {entity: self._changes[entity] for entity in group.appeared}

    def changes(self, among: Set[int] | None) -> list[Raw]:
        changes = self._changes
        return list(changes.values() if among is None else map(changes.__getitem__, sorted(changes.keys() & among)))

    def whole(self, entities: Set[int]) -> list[Raw]:
        for entity in sorted(entities - self._whole.keys()):
            parts: Parts = dict.fromkeys(self._group.held[entity], _WHOLE)
            self._whole[entity] = self._encode(entity, parts, even_if_empty=True)
        return list(map(self._whole.__getitem__, sorted(entities)))

    def removals(self, entities: Set[int]) -> list[Raw]:
        removed = {differ.info.name: None for differ in self._group.differs}
        return [Raw(wire.pack(entity, removed)) for entity in sorted(entities)]

    @staticmethod
    def state(tick: int, parts: Sequence[Raw], gone: Collection[int], extras: dict[str, Any]) -> bytes:
        state = {'tick': tick, **extras}
        if gone:
            state['gone'] = sorted(gone)
        if parts:
            state['entities'] = Raw(b''.join([wire.array_header(len(parts)), *parts]))
        return wire.pack('state', state)

    def _encode(self, entity: int, parts: Parts, *, even_if_empty: bool) -> Raw:
        """Returns the record. If every component fails, it has no bytes, unless `even_if_empty`."""
        # One call of msgspec does it, unless a value fails or needs an extended form.
        record, extensions = {}, self._codec.extensions
        try:
            for differ, edits in parts.items():
                record[differ.info.name] = None if edits is None else _data(differ, entity, differ.record, edits)
            if self._codec.extensions == extensions:
                return Raw(wire.encode((entity, record)))
        except Exception:
            pass  # `_encode_each` reports it
        separately = self._encode_each(entity, parts)
        return Raw(wire.pack(entity, *separately)) if separately[0] or even_if_empty else Raw()

    def _encode_each(self, entity: int, parts: Parts) -> tuple[dict[str, Raw | None], ...]:
        record: dict[str, Raw | None] = {}
        extended: dict[str, Raw | None] = {}
        for differ, edits in parts.items():
            if edits is None:
                record[differ.info.name] = None
                continue
            extensions = self._codec.extensions
            try:
                data = Raw(wire.encode(_data(differ, entity, differ.record, edits)))
                if self._codec.extensions > extensions:
                    basic = Raw(wire.encode(_data(differ, entity, self._basic_codec.record(differ.info.cls), edits)))
                    extended[differ.info.name], data = data, basic
                record[differ.info.name] = data
            except Exception as error:
                self._fail(differ, entity, error)
        return (record, extended) if extended else (record,)


def _data(differ: ComponentDiffer, entity: int, record: Record, edits: Mapping[str, Any]) -> dict[str, Any]:
    converters, data = record.fields, dict(edits)
    if edits is _WHOLE:
        component = differ.components[entity]
        data = {name: getattr(component, name) for name in converters}
        for name, scale in differ.scales.items():
            data[name] = rounded(data[name], scale)
    for name, value in data.items():
        if type(value) not in converters[name].natural:
            patch = differ.patch(entity, name, value) if edits and name in differ.patchable else None
            try:
                data[name] = converters[name].encode_other(value) if patch is None else {PATCH: patch}
            except CodecError as error:
                raise error.inside(name) from None
    return data
