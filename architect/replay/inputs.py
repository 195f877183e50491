"""Turning the events from a window or a script into `Input` steps, and back."""

from typing import Any

from ..base.codec import Codec
from ..base.source import type_name
from ..core.discovery.catalog import Catalog
from ..core.manager import SubsystemManager
from ..event.event import Event, is_event_class
from ..host.media import events as window_events
from .format import Input
from .values import SCALARS

_WINDOW_EVENTS = {name: cls for name, cls in vars(window_events).items() if is_event_class(cls)}


class InputCodec:
    def __init__(self, manager: SubsystemManager) -> None:
        self._events, self._codec = manager.events, Codec(manager.get(Catalog), exact=True, lossless=True)

    def encode(self, raw: Any, event: Event | None) -> Input:
        """Raises `CodecError` if the typed event holds a value that can't be saved."""
        return Input(
            None if raw is None else (raw.type, {name: _attribute(value) for name, value in raw.dict.items()}),
            None if event is None else (type_name(type(event)), self._codec.encode(event, type(event))),
        )

    def decode_event(self, step: Input) -> Event | None:
        """Returns None if the step has no typed event, or if the game doesn't know its class."""
        if step.event is None:
            return None
        name, data = step.event
        known = self._events.classes_by_name.get(name)
        cls = known[-1] if known and step.raw is None else _WINDOW_EVENTS.get(name)
        event: Event | None = None if cls is None else self._codec.decode(data, cls)
        return event


def _attribute(value: Any) -> Any:
    """An attribute of a pygame event, if it is a scalar or a tuple of scalars, and otherwise None."""
    parts = value if type(value) is tuple else (value,)
    return value if SCALARS.issuperset(map(type, parts)) else None
