"""`MatchState`: what a room has besides its world: its options, code, lock and metadata, and its result."""

from __future__ import annotations

from collections import UserDict
from collections.abc import Mapping
from typing import Any

from msgspec import Struct, msgpack

from ..base.codec import Codec, CodecError
from ..base.errors import UsageError
from ..remote import Joined, Left
from ..remote.room_errors import MatchEnded
from ..remote.signature import encode_unannotated
from .options import MAX_BYTES, OptionsClass


class MatchRecord(Struct, omit_defaults=True):
    """A `MatchState` in the directory. It is written when the room is created, and with each save."""

    options: dict[str, Any] = {}
    code: str | None = None
    expected: list[int | str] = []
    locked: bool = False
    members: list[int | str] = []
    metadata: dict[str, Any] = {}


class Details(Struct, omit_defaults=True):
    """What a listing shows of a room, besides its seats."""

    locked: bool = False
    metadata: dict[str, Any] = {}
    options: dict[str, Any] = {}

    def fits(self, where: Mapping[str, Any] | None) -> bool:
        return has_values(self.options | self.metadata, where)


def has_values(fields: Mapping[str, Any], wanted: Mapping[str, Any] | None) -> bool:
    return all(name in fields and fields[name] == value for name, value in (wanted or {}).items())


def plain_data(value: Any, what: str, max_bytes: int = MAX_BYTES) -> Any:
    """Returns a value as clients will get it. Raises `UsageError` if it can't be sent."""
    try:
        data = encode_unannotated(value, Codec(finite=True))
    except CodecError as error:
        raise UsageError(f"{what} can't be sent: {error}") from None
    if len(msgpack.encode(data)) > max_bytes:
        raise UsageError(f'{what} is larger than {max_bytes:,} bytes.\n  Send large values with a @Remote event.')
    return data


class Metadata(UserDict[str, Any]):
    """A dict that checks each value as it is set, so that a mistake is raised in the game's own code."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.published: dict[str, Any] = {}
        """The values as plain data, as they were when they were set. It is replaced, and never changed."""
        super().__init__(values)

    def __setitem__(self, key: str, value: Any) -> None:
        if not isinstance(key, str):
            raise UsageError(f"A key of a room's metadata is text, not {key!r}.")
        self.published = plain_data({**self.published, key: value}, "The room's metadata")
        self.data[key] = value

    def __delitem__(self, key: str) -> None:
        del self.data[key]
        self.published = {name: value for name, value in self.published.items() if name != key}


class MatchState:
    def __init__(self, record: MatchRecord, options: OptionsClass) -> None:
        self.option_data = options.completed(record.options)
        self.options = options.build(self.option_data)
        self.code, self.expected = record.code, tuple(record.expected)
        self.ending: MatchEnded | None = None
        self._awaited = set(record.expected)
        """The expected players who have not joined yet."""
        self.metadata = Metadata({})
        self.load(record)

    def load(self, record: MatchRecord) -> None:
        self.locked = record.locked
        self._members = set(record.members)
        """While the room is locked, the players who may come back."""
        self.metadata.clear()
        self.metadata.update(record.metadata)

    def record(self) -> MatchRecord:
        members, metadata = sorted(self._members, key=str), self.metadata.published
        return MatchRecord(self.option_data, self.code, list(self.expected), self.locked, members, metadata)

    def details(self) -> Details:
        return Details(self.locked, self.metadata.published, self.option_data)

    def lock(self, players: set[int | str]) -> None:
        self.locked = True
        self._members |= players | self._awaited

    def unlock(self) -> None:
        self.locked = False
        self._members.clear()

    def admits(self, player: int | str | None) -> bool:
        return not self.locked or player in self._members

    def on_joined(self, event: Joined) -> None:
        self._awaited.discard(event.caller.id)
        if self.locked:
            self._members.add(event.caller.id)

    def on_left(self, event: Left) -> None:
        if event.reason not in ('lost', 'shutdown'):
            self._members.discard(event.caller.id)
