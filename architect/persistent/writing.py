"""Writing components into tables."""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from typing import Any

from msgspec import Raw, msgpack

from ..base.codec import TOO_DEEP, Codec, CodecError, Record, recursion_room
from ..base.errors import ValidationError
from ..component.fields import validate
from ..component.info import ComponentInfo, component_info, without_subclasses
from ..component.origin import FromTemplate, InScene, LoadedScenes
from ..component.owner import Avatar, Owner
from ..component.relations import ChildOf
from ..core.discovery.catalog import Catalog
from ..core.manager import SubsystemManager
from . import rng
from .format import Array, SavedTable, SaveError, pack
from .unknown import UnknownComponents

_BUILT_IN = Avatar, ChildOf, FromTemplate, InScene, LoadedScenes, Owner
"""A save may hold these before anything has registered them."""


def known_classes(manager: SubsystemManager) -> Mapping[str, type]:
    """The only classes that a name in a save can stand for."""
    built_in = {component_info(cls).name: cls for cls in _BUILT_IN}
    return ChainMap(manager.get(Catalog), built_in)  # type: ignore[arg-type]


class TableWriter:
    """Writes tables in order of name and rows in ascending id, so that equal worlds give equal bytes."""

    def __init__(self, manager: SubsystemManager, left_out: Set[int] = frozenset()) -> None:
        self._manager, self._world, self._left_out = manager, manager.world, left_out
        self._unknown = manager.built(UnknownComponents) or UnknownComponents()
        self._codec = Codec(known_classes(manager), exact=True, lossless=True)

    @cached_property
    def _basic_codec(self) -> Codec:
        return Codec(self._codec.types, exact=True, basic=True)

    def whole_world(self) -> list[SavedTable]:
        singletons = (component_info(type(each)) for each in self._world.singletons())
        infos = *_persistent(map(component_info, self._world.index.stores)), *_persistent(singletons)
        return [table for table in map(self.table, infos) if table.ids != b''] + self.unknown()

    def table(self, info: ComponentInfo) -> SavedTable:
        """All the components of exactly one class."""
        if info.singleton:
            return self._plain(info, None, [self._world.singleton(info.cls)])
        store = self._world.index.stores[info.cls]
        if info.packed:
            return self._packed(info, self._kept(sorted(store.holders().tolist())) if self._left_out else None)
        entities = self._kept(sorted(without_subclasses(info.cls, store)))
        return self._plain(info, entities, list(map(store.__getitem__, entities)))

    def unknown(self) -> list[SavedTable]:
        kept = self._world.index.archetypes.keys() - self._left_out if self._unknown.tables else ()
        return self._unknown.of(kept) + self._unknown.singletons()

    def group(self, entities: Sequence[int]) -> list[SavedTable]:
        index = self._world.index
        holders = defaultdict(list)
        for entity in entities:
            for info in index.archetypes[entity].families.values():
                holders[info].append(entity)
        tables = [
            self._packed(info, holders[info])
            if info.packed
            else self._plain(info, holders[info], [index.stores[info.cls][entity] for entity in holders[info]])
            for info in _persistent(holders)
        ]
        return tables + self._unknown.of(set(entities))

    def _kept(self, entities: list[int]) -> list[int]:
        return [entity for entity in entities if entity not in self._left_out] if self._left_out else entities

    def _plain(self, info: ComponentInfo, entities: Sequence[int] | None, components: Sequence[object]) -> SavedTable:
        table = _table(info, None if entities is None else pack(entities))
        if not components:
            return table
        try:
            record = self._codec.record(info.cls)
            names = list(record.fields)
        except CodecError as error:
            raise SaveError(f"Can't save {info.name}.{error}") from error
        unproven = self._codec.unproven
        for name in names:
            try:
                self._write_column(table, info, name, components)
            except Exception as error:  # to_data and validators may raise anything
                raise self._find_bad_row(info, name, entities, components) from error
        if self._codec.unproven > unproven or hasattr(info.cls, '__post_init__'):
            restore_random = rng.capture_in_memory(self._manager)
            try:
                _read_back(table, record)
            finally:
                restore_random()  # a constructor may draw random numbers, and saving must not change the game
        return table

    def _write_column(self, table: SavedTable, info: ComponentInfo, name: str, components: Sequence[object]) -> None:
        values = list(map(attrgetter(name), components))
        for value in values if name in info.validators else ():  # fail now, while the good save still exists
            validate(info.name, name, info.validators[name], value)
        extensions = self._codec.extensions
        table.columns[name] = column = _encode(self._codec.record(info.cls), name, values)
        if self._codec.extensions > extensions:
            with suppress(CodecError):  # a value that has no basic form
                table.columns[name] = _encode(self._basic_codec.record(info.cls), name, values)
            table.extended[name] = column

    def _find_bad_row(
        self, info: ComponentInfo, name: str, entities: Sequence[int] | None, components: Sequence[object]
    ) -> SaveError:
        """Writes a column that failed again, row by row, to find the entity to name in the error."""
        for row, component in enumerate(components):
            try:
                self._write_column(_table(info, None), info, name, [component])
            except Exception as error:
                return _save_error(info, name, entities[row] if entities else None, error)
        return SaveError(f"Can't save {info.name}.{name}.")

    def _packed(self, info: ComponentInfo, entities: Sequence[int] | None) -> SavedTable:
        transient = info.field_options('transient')
        names = [name for name in info.fields if not transient.get(name)]
        if entities is None:
            ids, arrays = self._world.index.stores[info.cls].read_all(names)
            table = _table(info, _little_endian(ids))
        else:
            ids = entities
            columns: object = self._world.columns(info.cls, entities)
            table, arrays = _table(info, pack(entities)), [getattr(columns, name) for name in names]
        for name, array in zip(names, arrays, strict=True):
            table.arrays[name] = Array(info.layout.dtypes[name], _little_endian(array))
            for row, value in enumerate(array.tolist() if name in info.validators else ()):
                try:
                    validate(info.name, name, info.validators[name], value)
                except ValidationError as error:
                    raise _save_error(info, name, ids[row], error) from error
        return table


def _encode(record: Record, name: str, values: list[Any]) -> Raw:
    return Raw(msgpack.encode(record.fields[name].encode_all(values)))


def _read_back(table: SavedTable, record: Record) -> None:
    """Checks that a table can be loaded, before it replaces a good save.

    A load runs constructors and `from_data`, which may reject values that arose during play.
    """
    columns, seen = table.lists(), set()
    read = record.decode if hasattr(record.cls, '__post_init__') else record.decode_fields
    with recursion_room():
        for row, values in enumerate(zip(*columns.values(), strict=True)):
            if (key := msgpack.encode(values)) not in seen:  # entities from one template are mostly equal
                seen.add(key)
                try:
                    read(dict(zip(columns, values, strict=True)))
                except (CodecError, RecursionError) as error:
                    whose = '' if table.ids is None else f' of entity {table.entities()[row]}'
                    raise SaveError(f"Can't save {table.name}{whose}, as a load would refuse it: {error}") from error


def _save_error(info: ComponentInfo, name: str, entity: int | None, error: Exception) -> SaveError:
    place, problem = f'{info.name}.{name}', str(error)
    if isinstance(error, CodecError):
        place, problem = str(CodecError('', info.name, name, *error.path[1:])).removesuffix(': '), error.problem
    elif isinstance(error, RecursionError):
        problem = TOO_DEEP
    elif isinstance(error, ValidationError):
        problem += '\n  A load would refuse it too. Keep the field valid, or loosen its validator.'
    return SaveError(f"Can't save {place}{'' if entity is None else f' of entity {entity}'}: {problem}")


def _table(info: ComponentInfo, ids: bytes | None) -> SavedTable:
    bases = {base.name: base.version for base in map(component_info, info.bases)}
    requires = [needed.name for needed in map(component_info, info.requires) if needed.persist]
    return SavedTable(info.name, info.version, ids, bases=bases, requires=requires)


def _persistent(infos: Iterable[ComponentInfo]) -> list[ComponentInfo]:
    return sorted((info for info in infos if info.persist), key=lambda info: info.name)


def _little_endian(array: Any) -> bytes:
    return array.astype(array.dtype.newbyteorder('<'), copy=False).tobytes()  # type: ignore[no-any-return]
