"""`Driver`: the server's half of prediction. It gives each player's entities one step for each of their inputs.

While an input is late, the entities wait, and the player is owed that step. So jitter changes when a player gets
somewhere, but not where. No player takes a step that they aren't owed, so none is faster than the clock.
"""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from ...base.codec import CodecError
from ...base.entity import Entity
from ...component.owner import Avatar, Owner
from ...core.manager import SubsystemManager
from ...query.predicted import Stepping
from .. import wire
from ..caller import Caller
from ..connection import Connection
from ..errors import ProtocolError, RemoteError
from ..replication.replication import Replication
from ..server import ServerSide
from .inputs import Inputs, Records

_PATIENCE = 0.5  # seconds that entities wait for an input, and so the most that a player is owed
_BUFFER = 0.1  # seconds of input that may wait, to even out jitter
_TRIM_EVERY = 2.0  # seconds

_Input = dict[int, dict[str, list[Any]]]
"""An input's records by entity and component. It may hold for many ticks, so spare records must cost nothing."""


@dataclass(eq=False)
class _Stream:
    """The inputs of one connection."""

    caller: Caller
    queue: deque[tuple[int, _Input, float | None]]
    """Each input's number, records and view."""
    newest: _Input = field(default_factory=dict)
    entities: set[Entity] = field(default_factory=set)
    taken: int = 0
    acknowledged: tuple[int, ...] = (0,)
    owed: int = 0
    silent: int = 0
    fewest_spare: float = math.inf
    """The least that was left in the queue since it was last trimmed."""


class Driver:
    def __init__(self, manager: SubsystemManager, server: ServerSide, inputs: Inputs) -> None:
        self._world, self._time, self._ticks = manager.world, manager.time, manager.tick_sched
        self._server, self._inputs, self._stepping = server, inputs, manager.get(Stepping)
        self._replication = manager.get(Replication)
        self._streams: dict[Connection, _Stream] = {}
        self._driven: set[Entity] | None = None

    def on_load(self) -> None:
        self._driven = None

    def on_input(self, connection: Connection, message: list[Any], caller: Caller | None) -> None:
        view = _checked_view(message[3]) if len(message) > 3 else None
        if stream := self._streams.get(connection):
            try:
                stream.newest = _indexed(self._inputs.checked(message[2])) or stream.newest
            except CodecError as error:
                connection.refuse(None, 'input', RemoteError(f'The input: {error}', 'arguments'))
            stream.queue.append((message[1], stream.newest, view))

    def on_view(self, connection: Connection, message: list[Any], caller: Caller | None) -> None:
        """A call follows. It must find the player where they were when they made it, so their inputs can't wait."""
        assert caller is not None
        view, stream = _checked_view(message[1]), self._streams.get(connection)
        if stream and len(message) > 2 and type(message[2]) is int:
            while stream.owed and stream.queue and stream.queue[0][0] <= message[2]:
                stream.entities = self.entities_of(caller)
                self._step_now([stream])
        caller.ticks_behind = self._time.all_ticks - view

    def begin_tick(self) -> None:
        """Call it before the messages are read."""
        patience = self._in_ticks(_PATIENCE)
        streams, self._streams = self._streams, {}
        for caller in self._server.callers:
            connection = caller.connection
            if connection and connection.protocol > 1 and caller is not self._server.local:
                stream = streams.get(connection) or _Stream(caller, deque(maxlen=2 * patience))
                stream.owed = min(stream.owed + 1, patience + 1)
                stream.silent += 1
                self._streams[connection] = stream

    def take_inputs(self) -> None:
        """Call it after the messages are read. It sets the inputs for this tick's passes, and says who must wait."""
        owned, patience, streams = self._owned(), self._in_ticks(_PATIENCE), self._streams.values()
        for stream in streams:
            stream.entities = self._entities_of(stream.caller, owned)
        self._catch_up()
        held: set[Entity] = set()
        driven: set[Entity] = set()
        for stream in streams:
            if stream.queue and stream.owed:
                self._take(stream)
            elif not stream.entities:
                stream.owed = stream.silent = 0
            elif stream.silent > patience:  # the world goes on, with no keys held
                stream.owed = 0
                continue
            else:
                held |= stream.entities
            driven |= stream.entities
            stream.fewest_spare = min(stream.fewest_spare, len(stream.queue))
        for entity in (self._saved_with_players() if self._driven is None else self._driven) - driven:
            self._inputs.release(entity)
        self._driven, self._stepping.held = driven, held

    def acknowledge(self) -> None:
        """Call it before the state is sent. A client can only use the number together with a state."""
        for connection, stream in self._streams.items():
            ack = (stream.taken, True) if self._time.paused else (stream.taken,)
            if ack != stream.acknowledged and self._replication.sends_this_tick:
                stream.acknowledged = ack
                connection.send(wire.pack('ack', *ack))

    def entities_of(self, caller: Caller) -> set[Entity]:
        """Those that the player drives, and so predicts."""
        return self._entities_of(caller, self._owned())

    def _catch_up(self) -> None:
        """Shortens the queues that are longer than jitter calls for. An input that no step is owed for is dropped."""
        longest = dict.fromkeys(self._streams.values(), 1 + self._in_ticks(_BUFFER))
        if self._time.all_ticks % self._in_ticks(_TRIM_EVERY) == 0:
            for stream, length in longest.items():
                if stream.fewest_spare:
                    longest[stream] = max(min(length, len(stream.queue) - 1), 1)
                stream.fewest_spare = math.inf
        for stream, length in longest.items():
            while len(stream.queue) > length + max(stream.owed - 1, 0):
                stream.queue.popleft()
        while behind := [stream for stream, length in longest.items() if len(stream.queue) > length]:
            self._step_now(behind)

    def _step_now(self, streams: list[_Stream]) -> None:
        for stream in streams:
            self._take(stream)
        with self._stepping.limited_to({entity for stream in streams for entity in stream.entities}):
            self._ticks.run_named(self._stepping.labels)

    def _take(self, stream: _Stream) -> None:
        stream.taken, records, view = stream.queue.popleft()
        stream.owed, stream.silent = stream.owed - 1, 0
        self._inputs.assign([each for entity in sorted(stream.entities) for each in records.get(entity, {}).values()])
        if view is not None:
            stream.caller.ticks_behind = self._time.all_ticks - view

    def _owned(self) -> dict[int | str, set[Entity]]:
        owned: dict[int | str, set[Entity]] = {}
        for cls in self._inputs.classes:
            for entity, owner in self._world.query(Owner, having=[cls]):
                owned.setdefault(owner.player, set()).add(entity)
        return owned

    def _entities_of(self, caller: Caller, owned: dict[int | str, set[Entity]]) -> set[Entity]:
        entities, avatar = owned.get(caller.id, set()), caller.entity
        return entities | {avatar} if avatar and self._inputs.of(avatar) else entities

    def _saved_with_players(self) -> set[Entity]:
        """A save may have caught a key held down. The manager's own player sets their inputs directly."""
        local = self._server.local and self._server.local.id
        marks: tuple[Any, ...] = Avatar, Owner
        marked = (self._world.query(mark, having=[cls]) for mark in marks for cls in self._inputs.classes)
        return {entity for rows in marked for entity, mark in rows if mark.player != local}

    def _in_ticks(self, seconds: float) -> int:
        return math.ceil(seconds * self._time.rate)


def _indexed(records: Records) -> _Input:
    indexed: _Input = {}
    for record in records:
        indexed.setdefault(record[0], {})[record[1]] = record
    return indexed


def _checked_view(tick: object) -> float:
    if not isinstance(tick, int | float) or not math.isfinite(tick):
        raise ProtocolError('A view must be a finite number.')
    return tick
