"""The state in protocol 2: *blocks*, each of which does one thing to one component of many entities."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property
from typing import Any

from msgspec import Raw

from ...base.codec import CodecError, Converter
from ...base.codec.choices import AnyConverter
from ...base.codec.containers import MappingConverter, SequenceConverter
from ...base.codec.records import ClassConverter
from ...base.patchable import PATCH
from ...base.runner import Runner
from .. import wire
from .columns import ADD, EDIT, REMOVE, SET, Column, pack_column, pack_ids, select_rows
from .differ import ComponentDiffer, Edited
from .edits import Edit, find_edits
from .visibility import GroupEncoder, VisibilityGroup, without


class Block:
    """`[action, component, ids, field, column, field, column...]`."""

    def __init__(self, action: int, component: int, ids: Sequence[int], columns: list[Any]) -> None:
        """`columns` has a field's number before each column."""
        self._action, self._component, self._ids, self._columns = action, component, ids, columns
        self.encoded = Raw(wire.encode([action, component, pack_ids(ids), *columns]))

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {entity: row for row, entity in enumerate(self._ids)}

    def among(self, entities: Set[int]) -> Raw | None:
        """Returns the block for only those entities, or None if it has none of them."""
        ids = sorted(self._rows.keys() & entities)
        if not ids or len(ids) == len(self._ids):
            return self.encoded if ids else None
        rows, columns = list(map(self._rows.__getitem__, ids)), self._columns.copy()
        columns[1::2] = [select_rows(column, len(self._ids), rows) for column in columns[1::2]]
        return Raw(wire.encode([self._action, self._component, pack_ids(ids), *columns]))


class BlockEncoder(GroupEncoder):
    def __init__(self, group: VisibilityGroup, runner: Runner, numbers: Callable[[str], int]) -> None:
        """`numbers` gives a component's number by its name."""
        super().__init__(group, runner)
        self._numbers = numbers
        self._components: dict[ComponentDiffer, _ComponentEncoder] = {}
        self._blocks: list[Block] = []
        self._whole: dict[frozenset[int], list[Raw]] = {}  # for the players who join in the same tick

    def update(self) -> None:
        self._blocks, self._whole = [], {}
        for differ, (added, edited, removed) in self._changes_to_send().items():
            if added or edited:
                self._blocks += self._encode(differ, added, edited, is_news=True)
            if removed:
                encoder = self._encoder(differ)
                encoder.forget(removed)
                if ids := sorted(set(removed) - self._group.vanished):
                    self._blocks.append(Block(REMOVE, encoder.number, ids, []))

    def changes(self, among: Set[int] | None) -> list[Raw]:
        if among is None:
            return [block.encoded for block in self._blocks]
        return [part for block in self._blocks if (part := block.among(among))]

    def whole(self, entities: Set[int]) -> list[Raw]:
        if (key := frozenset(entities)) not in self._whole:
            holders: dict[ComponentDiffer, list[int]] = {}
            for entity in sorted(entities):
                for differ in self._group.held[entity]:
                    holders.setdefault(differ, []).append(entity)
            self._whole[key] = [
                block.encoded
                for differ, ids in holders.items()
                for block in self._encode(differ, ids, {}, is_news=False)
            ]
        return self._whole[key]

    def removals(self, entities: Set[int]) -> list[Raw]:
        differs = self._group.differs if entities else ()
        return [Block(REMOVE, self._encoder(differ).number, sorted(entities), []).encoded for differ in differs]

    @staticmethod
    def state(tick: int, parts: Sequence[Raw], gone: Collection[int], extras: dict[str, Any]) -> bytes:
        return wire.encode(('state', tick, parts, {**extras, 'gone': pack_ids(sorted(gone))} if gone else extras))

    def _encoder(self, differ: ComponentDiffer) -> _ComponentEncoder:
        if differ not in self._components:
            self._components[differ] = _ComponentEncoder(differ, self._numbers(differ.info.name))
        return self._components[differ]

    def _encode(self, differ: ComponentDiffer, added: Collection[int], edited: Edited, *, is_news: bool) -> list[Block]:
        encoder = self._encoder(differ)
        with suppress(Exception):
            return encoder.blocks(added, edited, is_news)
        # Some value can't be sent. Its component is left out, and the others go.
        entities, failed = set(added).union(*edited.values()), set()
        for entity in sorted(entities):
            try:
                encoder.check(entity)
            except Exception as error:
                self._fail(differ, entity, error)
                failed.add(entity)
        try:
            return encoder.blocks(set(added) - failed, without(edited, failed), is_news)
        except Exception as error:  # such as from a `patch_from`
            for entity in entities - failed:
                self._fail(differ, entity, error)
            return []


class _ComponentEncoder:
    """Makes one component's blocks, and remembers the data that clients hold for its lists, dicts and objects."""

    def __init__(self, differ: ComponentDiffer, number: int) -> None:
        self.number = number
        self._differ, self._converters = differ, differ.record.fields
        self._field_numbers = {name: i for i, name in enumerate(self._converters)}
        self._sent: dict[str, dict[int, bytes]] = {
            name: {}
            for name, converter in self._converters.items()
            if name not in differ.scales and name not in differ.patchable and differ.info.replicate != 'input'
            if _may_be_large(converter)
        }

    def blocks(self, added: Collection[int], edited: Edited, is_news: bool) -> list[Block]:
        """`is_news` is False for one client's first sight of an entity. If this raises, nothing is remembered."""
        blocks: list[Block] = []
        sent: dict[str, dict[int, bytes]] = {}
        if added:
            ids = sorted(added)
            columns: list[Any] = []
            for name, number in self._field_numbers.items():
                if name in self._sent:
                    # Edits are made against what is remembered, so every client must start from exactly that.
                    known = {} if is_news else self._sent[name]
                    fresh = [entity for entity in ids if entity not in known]
                    new = sent[name] = self._encoded(name, fresh, self._differ.values(name, fresh))
                    columns += number, [Raw(new.get(entity) or known[entity]) for entity in ids]
                else:
                    columns += number, self._column(name, self._differ.values(name, ids))
            blocks.append(Block(ADD, self.number, ids, columns))
        sets: list[tuple[list[int], list[Any]]] = []  # fields that changed in the same entities share their ids
        for name, values in edited.items():
            if name in self._sent:
                new = self._encoded(name, list(values), list(values.values()))
                sent.setdefault(name, {}).update(new)
                edits = self._edits(self._sent[name], new)
                if edited_ids := sorted(edits):
                    column: Column = [edits[entity] for entity in edited_ids]
                    blocks.append(Block(EDIT, self.number, edited_ids, [self._field_numbers[name], column]))
                ids = sorted(new.keys() - edits.keys())
                column = [Raw(new[entity]) for entity in ids]
            elif name in self._differ.patchable:
                ids = sorted(values)
                column = [self._patch(entity, name, values[entity]) for entity in ids]
            else:
                ids = sorted(values)
                column = self._column(name, list(map(values.__getitem__, ids)))
            if shared := [columns for others, columns in sets if others == ids]:
                shared[0] += self._field_numbers[name], column
            elif ids:
                sets.append((ids, [self._field_numbers[name], column]))
        blocks += [Block(SET, self.number, ids, columns) for ids, columns in sets]
        for name, new in sent.items():
            self._sent[name].update(new)
        return blocks

    def check(self, entity: int) -> None:
        """Raises the error, if the entity's component can't be sent."""
        for name, converter in self._converters.items():
            try:
                wire.encode(converter.encode(*self._differ.values(name, [entity])))
            except CodecError as error:
                raise error.inside(name) from None

    def forget(self, entities: Collection[int]) -> None:
        for sent in self._sent.values():
            for entity in entities:
                sent.pop(entity, None)

    def _column(self, name: str, values: Sequence[Any]) -> Column:
        return pack_column(self._converters[name].encode_all(values), self._differ.scales.get(name))

    def _encoded(self, name: str, ids: Sequence[int], values: Sequence[Any]) -> dict[int, bytes]:
        return dict(zip(ids, map(wire.encode, self._converters[name].encode_all(values)), strict=True))

    def _patch(self, entity: int, name: str, value: object) -> Any:
        patch = self._differ.patch(entity, name, value)
        return self._converters[name].encode(value) if patch is None else {PATCH: patch}

    @staticmethod
    def _edits(old: Mapping[int, bytes], new: Mapping[int, bytes]) -> dict[int, list[Edit]]:
        """Returns the edits, for those entities whose edits are shorter than their values."""
        found = {}
        for entity in new.keys() & old.keys():
            with suppress(RecursionError):
                if (edits := find_edits(old[entity], new[entity], [])) is not None:
                    found[entity] = edits
        return found


def _may_be_large(converter: Converter) -> bool:
    try:
        parts = converter.walk()
    except CodecError:  # no value of it can be sent
        return False
    return any(isinstance(part, SequenceConverter | MappingConverter | ClassConverter | AnyConverter) for part in parts)
