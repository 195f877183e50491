"""`ServerState`: a server's `state` message of either protocol, as a client has read it."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ...base.codec import CodecError
from ...core.manager import FIRST_CLIENT_ID
from ..errors import ProtocolError
from ..numbering import Numbers
from .columns import ADD, EDIT, REMOVE, SET, unpack_column, unpack_ids

Parts = dict[str, dict[str, Any] | None]
"""The fields by component name, or None for a component that was removed."""


@dataclass
class ServerState:
    tick: int
    extras: Mapping[str, Any]
    """It may have 'reset', 'epoch' and 'reloaded'."""
    gone: set[int]
    changes: dict[int, Parts] = field(default_factory=dict)
    edits: list[tuple[int, str, str, Any]] = field(default_factory=list)
    """An entity, a component, a field, and the edits to its data."""
    send_interval: int | None = None


def read_records(state: Mapping[str, Any]) -> ServerState:
    """Reads a state of protocol 1. Raises `ProtocolError`."""
    with reading():
        read = ServerState(state['tick'], state, set(map(_checked_id, state.get('gone', ()))), send_interval=1)
        for entity, parts, *more in state.get('entities', ()):
            read.changes.setdefault(_checked_id(entity), {}).update(parts)
            if more and type(more[0]) is dict:  # some of the same components, in extended forms
                read.changes[entity].update(more[0])
        return read


def read_blocks(numbers: Numbers, tick: int, blocks: list[Any], extras: Mapping[str, Any]) -> ServerState:
    """Reads a state of protocol 2. Raises `ProtocolError`."""
    with reading():
        interval = extras.get('interval', 1 if extras.get('reset') else None)
        if interval is not None and (type(interval) is not int or interval < 1):
            raise ValueError('its interval is not a number of ticks.')
        state = ServerState(tick, extras, set(unpack_ids(extras.get('gone', ()))), send_interval=interval)
        for block in blocks:
            if block[0] in (ADD, SET, EDIT, REMOVE):  # a later release may add others
                _read_block(state, numbers, *block)
        return state


def _read_block(state: ServerState, numbers: Numbers, action: int, number: int, packed_ids: Any, *columns: Any) -> None:
    component, ids, changes = numbers.components[number], unpack_ids(packed_ids), state.changes
    if action == REMOVE:
        for entity in ids:
            changes.setdefault(entity, {})[component.name] = None
        return
    rows: list[Any] = [changes.setdefault(entity, {}).setdefault(component.name, {}) for entity in ids]
    for field_number, column in zip(columns[::2], columns[1::2], strict=True):
        described = component.fields[field_number]
        name, values = described.name, unpack_column(column, len(ids), described.precision)
        if action == EDIT:
            state.edits += [(entity, component.name, name, edits) for entity, edits in zip(ids, values, strict=True)]
        else:
            for row, value in zip(rows, values, strict=True):
                row[name] = value


@contextmanager
def reading() -> Iterator[None]:
    """Turns any error that malformed data can cause into a `ProtocolError`."""
    try:
        yield
    except _MALFORMED as error:
        raise ProtocolError(f"The server's state can't be read: {error}") from error


_MALFORMED = (
    *(CodecError, LookupError, TypeError, ValueError),
    *(AttributeError, RecursionError, ArithmeticError, struct.error),
)


def _checked_id(entity: object) -> int:
    if type(entity) is not int or not 0 <= entity < FIRST_CLIENT_ID:
        raise ValueError("an entity id is outside the server's range.")
    return entity
