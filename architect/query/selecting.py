"""Which rows a per-entity pass visits, and in what order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..base.errors import QueryError
from ..base.spelling import did_you_mean
from ..component.info import component_info
from ..component.query_cache import QueryCache, Row
from ..component.world import World
from .changes import Changes
from .passes import Select
from .plan import Plan
from .predicted import Stepping
from .terms import Kind

OrderBy = str | Sequence[str] | Callable[..., Any] | None


def selector(plan: Plan, world: World, rows: QueryCache | None, order_by: OrderBy) -> Select:
    reacts = plan.classes(Kind.ADDED) or plan.classes(Kind.CHANGED)
    changes = Changes(plan, world, rows) if reacts else None
    if rows is None:
        if order_by is not None:
            raise QueryError(f'{plan.method} queries only singletons, so order_by= has nothing to sort.')
        once = [(None,)]
        return lambda event: changes.once(once) if changes else once
    sort = None if order_by is None else _sorter(plan, order_by)
    if not (changes or sort or plan.on):
        return lambda event: rows.current_rows()

    def select(event: Any) -> Iterable[Row]:
        if plan.on:
            entities = [getattr(event, plan.on)]
        else:
            entities = changes.candidates() if changes else [row[0] for row in rows]
        if sort:
            entities = [row[0] for row in sort([*filter(None, map(rows.row, entities))])]
        live = filter(None, map(rows.row, entities))  # looked up lazily, so that changes during the pass are seen
        return changes.among(live, whole=not plan.on) if changes else live

    return select


def stepped(select: Select, rows: QueryCache, stepping: Stepping, *, is_by_id: bool) -> Select:
    """Narrows a predicted pass to the entities that take the step. `is_by_id` if `select` gives every row, in order."""

    def select_stepping(event: Any) -> Iterable[Row]:
        if is_by_id and stepping.only is not None:  # a client steps a few among thousands, many times in a tick
            return filter(None, map(rows.row, sorted(stepping.only)))
        return stepping.among(select(event))

    return select_stepping


def _sorter(plan: Plan, order_by: Any) -> Callable[[list[Row]], list[Row]]:
    """Sorts are stable, so ties stay in ascending id."""
    if callable(order_by) and not isinstance(order_by, type):
        return lambda rows: sorted(rows, key=lambda row: order_by(*row[1:]))
    texts = [order_by] if isinstance(order_by, str) else order_by
    if not isinstance(texts, Sequence) or not all(isinstance(text, str) for text in texts):
        raise QueryError(
            f"{plan.method} has order_by={order_by!r}.\n  Give 'Component.field', a list of those, or a function."
        )
    keys = [(_field_key(plan, text.removeprefix('-')), text.startswith('-')) for text in texts]

    def sort(rows: list[Row]) -> list[Row]:
        for key, descending in reversed(keys):
            rows.sort(key=key, reverse=descending)
        return rows

    return sort


def _field_key(plan: Plan, text: str) -> Callable[[Row], Any]:
    assert plan.selection is not None
    choices = {
        f'{name}.{field}': (position, field)
        for position, cls in enumerate(plan.selection.reads, start=1)
        if cls in plan.selection.required
        for name in (cls.__name__, component_info(cls).name)
        for field in dir(cls)
        if not field.startswith('_')
    }
    if text not in choices:
        raise QueryError(
            f"{plan.method} has order_by={text!r}, which is not a 'Component.field' that its query passes."
            f'{did_you_mean(text, choices)}'
        )
    position, field = choices[text]
    return lambda row: getattr(row[position], field)
