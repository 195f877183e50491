"""Finding the first difference between a replay's world and the recorded one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..base.entity import SINGLETONS
from ..inspector.display import cut
from .columns import as_list, storable
from .errors import ReplayMismatch
from .tables import ENTITIES, TIME, Table
from .values import CLASS


class _Difference(NamedTuple):
    entity: int
    table: str
    field: str | None
    text: str


def compare(recorded: dict[str, Table], replayed: dict[str, Table], tick: int, when: str) -> ReplayMismatch | None:
    """Returns the difference in the entity with the lowest id, or else in a singleton, or None if there is none."""
    found = [each for name in sorted(recorded | replayed) for each in _in_table(name, recorded, replayed)]
    if not found:
        return None
    first = min(found, key=lambda each: (each.entity == SINGLETONS, each.entity, each.table != ENTITIES))
    others = sorted({_name(each) for each in found if each.table != ENTITIES} - {_name(first)})
    more = f'\n  Also different: {cut(", ".join(others))}' if others else ''
    component = None if first.table in (ENTITIES, TIME) else first.table
    return ReplayMismatch(f'{when} differs: {first.text}{more}', tick, first.entity or None, component, first.field)


def _name(difference: _Difference) -> str:
    return difference.table.lstrip('$') + (f'.{difference.field}' if difference.field else '')


def _in_table(name: str, recorded: dict[str, Table], replayed: dict[str, Table]) -> Iterator[_Difference]:
    """Yields the first missing or extra row, and the first difference in each field that both sides have."""
    old, new = recorded.get(name) or Table(), replayed.get(name) or Table()
    if old.agrees_with(new):
        return
    old_rows, new_rows = ({entity: row for row, entity in enumerate(table.ids)} for table in (old, new))
    if unpaired := old_rows.keys() ^ new_rows.keys():
        entity = min(unpaired)
        state, tables = ('is missing from', recorded) if entity in old_rows else ('is only in', replayed)
        if name == ENTITIES:
            held = sorted(key for key, table in tables.items() if key != ENTITIES and entity in table.ids)
            subject = f'entity {entity} ({cut(", ".join(held)) or "no components"})'
        else:
            subject = _subject(name, entity)
        yield _Difference(entity, name, None, f'{subject} {state} the replay.')
    for field in filter(old.columns.__contains__, new.columns):
        expected, values = as_list(old.columns[field]), as_list(new.columns[field])
        for entity, row in new_rows.items():
            if entity in old_rows and (found := _in_value(expected[old_rows[entity]], values[row])):
                path, before, now = found
                shown = f'\n  recorded: {cut(repr(before))}\n  replayed: {cut(repr(now))}'
                yield _Difference(entity, name, field, f'{_subject(name, entity, f".{field}{path}")}.{shown}')
                break


def _subject(table: str, entity: int, path: str = '') -> str:
    if table == TIME:
        return f'time{path}'
    return f'the singleton {table}{path}' if entity == SINGLETONS else f'{table}{path} of entity {entity}'


def _in_value(old: Any, new: Any) -> tuple[str, Any, Any] | None:
    """Returns the path to the first part that differs, such as `[2].count`, and that part of each value."""
    if old == new or (old != old and new != new) or old == (new := storable(new)):  # NaN equals NaN
        return None
    parts = []
    if type(old) is type(new) is list and len(old) == len(new):
        parts = [(f'[{index}]', *pair) for index, pair in enumerate(zip(old, new, strict=True))]
    elif type(old) is type(new) is dict and old.keys() == new.keys() and old.get(CLASS) == new.get(CLASS):
        parts = [(f'.{key}' if CLASS in new else f'[{key!r}]', old[key], new[key]) for key in new]
    for step, before, now in parts:
        if found := _in_value(before, now):
            return step + found[0], found[1], found[2]
    return '', old, new
