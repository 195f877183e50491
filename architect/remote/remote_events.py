"""Encoding and decoding `@Remote` events.

An event is sent under its class's name. If two classes have the same name, such as `shop.Closed` and `door.Closed`, the
message also lists *origins* (`module.Class`): first the event's own, then the others that the sender knows.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..base.codec import Codec, CodecError
from ..base.codec.collector import without_collecting
from ..base.errors import DeclarationError, UsageError
from ..base.source import describe, type_name
from ..core.discovery.catalog import Catalog
from ..event.event import Event, is_event_class
from ..event.events import Events
from .signature import StrictCodec


class RemoteEvents:
    """Encodes and decodes the events of one manager."""

    def __init__(self, catalog: Catalog, events: Events, codec: Codec) -> None:
        self._catalog, self._events, self._codec = catalog, events, codec
        self._names_seen, self._count = -1, 0
        self._sent: dict[str, dict[type, bool]] = {}
        """The classes that have been sent, by name, and whether each must always include its origin."""

    def encode(self, event: Event, side: str) -> tuple[Any, ...]:
        """Returns the fields of the event's message. Raises `UsageError` if it can't be sent to `side`."""
        cls = type(event)
        if not is_event_class(cls) or not _may_reach(cls, side):
            option = '(from_clients=True)' if side == 'server' else ''
            raise UsageError(f"{event!r} can't be sent to a {side}.\n  Mark its Event class with @Remote{option}.")
        name = type_name(cls)
        try:
            data = self._codec.record(cls).encode(event)
        except CodecError as error:
            raise UsageError(f"Can't send {name}: {error}") from None
        sent = self._sent.setdefault(name, {})
        if cls not in sent:
            # A bare name means a scanned class. Any other may share its name with one this manager hasn't seen.
            same_name = (each for each in _declared(Event) if type_name(each) == name and each is not cls)
            sent[cls] = cls not in self._catalog.all_named(name) and any(same_name)
        # List only the classes that this manager uses. Another may be the other side's copy of the same event.
        used = dict.fromkeys((cls, *sent, *self._known(name)))
        return (name, data, list(map(origin_of, used))) if sent[cls] or len(used) > 1 else (name, data)

    def decode(self, side: str, name: str, data: Any, origins: object = None) -> Event | None:
        """Returns the event, or None if it may not reach this side or has no listener. Raises `CodecError`."""
        candidates = [cls for cls in self._known(name) if _may_reach(cls, side)]
        if isinstance(origins, list) and origins:
            exact = [cls for cls in candidates if origin_of(cls) == origins[0]]
            candidates = exact or [cls for cls in candidates if origin_of(cls) not in origins]
        if len(candidates) > 1 and isinstance(data, dict):
            candidates = [
                cls for cls in candidates if self._codec.record(cls).fields.keys() == data.keys()
            ] or candidates
            candidates = [cls for cls in candidates if cls in self._catalog.all_named(name)] or candidates
        heard = [cls for cls in candidates if cls in self._events.classes_by_name.get(name, ())]
        if len(heard) > 1:
            choices = ' or '.join(map(describe, heard))
            raise CodecError(f'it may be {choices}. Rename one of them, or scan both modules on both sides.')
        return without_collecting(self._codec.record(heard[0]).decode, data) if heard else None

    def schema(self) -> dict[str, str]:
        """Returns each event's signature. Raises `DeclarationError` if one can't be sent."""
        return {
            f'event {origin_of(cls) if is_namesake else type_name(cls)}': self._signature_of(cls)
            for cls, is_namesake in self.classes()
        }

    def count(self) -> int:
        """Returns the number of remote events. It is asked in each tick, so it counts only when a new name is used."""
        if len(self._events.classes_by_name) != self._names_seen:
            self._names_seen, self._count = len(self._events.classes_by_name), len(list(self.classes()))
        return self._count

    def classes(self) -> Iterator[tuple[type, bool]]:
        """Yields each remote event, and whether another has the same name."""
        for name in dict.fromkeys([*self._catalog, *self._events.classes_by_name]):
            known = self._known(name)
            yield from ((cls, len(known) > 1) for cls in known)

    def _known(self, name: str) -> list[type]:
        """The remote events of that name that were scanned, listened for or emitted."""
        classes = dict.fromkeys([*self._catalog.all_named(name), *self._events.classes_by_name.get(name, ())])
        return [cls for cls in classes if '__remote__' in vars(cls)]

    def _signature_of(self, event: type) -> str:
        try:
            return StrictCodec(self._catalog).record(event).signature()
        except CodecError as error:
            raise DeclarationError(f'{describe(event)} is marked @Remote, but {error}') from None


def _declared(base: type[Event]) -> Iterator[type]:
    for cls in base.__subclasses__():
        if '__remote__' in vars(cls):
            yield cls
        yield from _declared(cls)


def origin_of(cls: type) -> str:
    return f'{cls.__module__}.{cls.__qualname__}'


def _may_reach(cls: type, side: str) -> bool:
    return vars(cls).get('__remote__') in ('both ways', f'to {side}s')
