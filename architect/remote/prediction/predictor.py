"""`Predictor`: the client's half of prediction. It sends the inputs, and reconciles its entities with the server's."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ...base.codec import Codec, CodecError
from ...base.entity import Entity
from ...base.errors import UsageError
from ...base.runner import Runner
from ...component.info import component_info
from ...core.discovery.catalog import Catalog
from ...core.manager import SubsystemManager
from ...query.predicted import Stepping
from ...query.prediction import Prediction
from .. import wire
from ..client import ClientSide
from ..connection import Connection
from ..replication.replica import Replica
from .inputs import Inputs, Records
from .states import PredictedStates, State, difference, is_predictable, unrounded
from .views import Views

_LONGEST_LEAD = 2.0  # seconds that a client runs ahead of the server. It bounds the cost of a correction.


@dataclass(eq=False)
class _Step:
    number: int
    records: Records
    after: dict[Entity, State]


class Predictor:
    def __init__(self, manager: SubsystemManager, client: ClientSide, inputs: Inputs) -> None:
        self._manager, self._world, self._client, self._inputs = manager, manager.world, client, inputs
        self._runner, self._replica = manager.get(Runner), manager.get(Replica)
        self._stepping, self._prediction = manager.get(Stepping), manager.get(Prediction)
        self._codec = Codec(manager.get(Catalog), exact=True, validate=False)
        self._states = PredictedStates(self._world, self._codec)
        self._number = self._acknowledged = 0
        self._connection: Connection | None = None
        self._changed: set[int] = set()
        self._records: Records | None = None  # this tick's input, once a pass has run
        self._left_by_pass: Records | None = None
        self._is_in_pass = self._is_server_paused = False
        self.start_afresh()
        self._stepping.around_pass = self._around_pass
        self._replica.updated.on(lambda tick, changed: self._changed.update(self._confirmed.keys() & changed))

    def start_afresh(self) -> None:
        self._codec.forget_classes()
        self._steps: deque[_Step] = deque()  # those that the server hasn't acknowledged
        self._expected: dict[Entity, State] = {}  # after the last that it has
        self._confirmed: dict[Entity, State] = {}  # as the server last sent them
        self._classes: dict[Entity, dict[type, None]] = {}  # what the server has sent, or a pass has added
        self._sent: Records = []

    @property
    def last_step(self) -> int | None:
        """The number of the last input that the passes have seen, or None if nothing is predicted."""
        return self._number + (self._records is not None) if self._stepping.only else None

    def on_ack(self, connection: Connection, message: list[Any], caller: object) -> None:
        self._follow(connection)
        self._acknowledged, self._is_server_paused = message[1], message[2:3] == [True]

    @contextmanager
    def receiving(self) -> Iterator[None]:
        """Read the messages inside this. `Replica` writes the server's older values over ours."""
        epoch, records = self._replica.timeline[0], []
        with suppress(CodecError):  # sending it will say so
            records = self._inputs.encode(self._prediction.entities)
        yield
        if epoch != self._replica.timeline[0]:  # after a load, every entity is made anew, with the keys as they were
            self._inputs.assign(records)
            self._expected = {}
            for step in self._steps:
                step.after = {}
        self._reconcile()

    def send(self, views: Views) -> None:
        """Call it at the end of the tick."""
        records, self._records, self._left_by_pass = self._records, None, None
        entities = self._alive()
        if not entities or (records is None and self._manager.time.paused):
            return
        records = self._encode() if records is None else records
        if is_new := records != self._sent:
            with _as_usage_error():
                self._inputs.checked(records)
            self._sent = records
        self._number += 1
        connection = self._client.connection
        view = [views.tick] if connection is views.asked_by else []
        connection.ahead.append(wire.pack('input', self._number, records if is_new else [], *view))
        self._steps.append(_Step(self._number, records, self._read(entities)))

    def _follow(self, connection: Connection) -> None:
        if connection is not self._connection:
            self._connection, self._acknowledged, self._is_server_paused = connection, 0, False
            self.start_afresh()

    def _reconcile(self) -> None:
        self._follow(self._client.connection)
        entities = self._find_entities()
        changed, self._changed = self._changed, set()
        was_acknowledged = False
        while self._steps and self._steps[0].number <= self._acknowledged:
            self._expected, was_acknowledged = self._steps.popleft().after, True
        if stale := [entity for entity in entities if entity in changed or entity not in self._confirmed]:
            self._read_confirmed(stale)
        if stale or was_acknowledged:
            self._compare(entities)
        is_live = self._client.state == 'connected' and len(self._steps) < _LONGEST_LEAD * self._manager.time.rate
        self._stepping.only = entities if is_live and not self._is_server_paused else ()

    def _find_entities(self) -> list[Entity]:
        holders = {entity for cls in self._inputs.classes for entity in self._world.lookup(cls)}
        if any(entity in self._replica for entity in holders):
            holders.update(*map(self._world.lookup, self._prediction.included))
        entities = sorted(entity for entity in holders if entity in self._replica)
        if entities != self._prediction.entities:
            self._prediction.entities = entities
            self._confirmed = {entity: state for entity, state in self._confirmed.items() if entity in holders}
            self._classes = {entity: classes for entity, classes in self._classes.items() if entity in holders}
            if (rate := self._replica.timeline[1]) != self._manager.time.rate:
                self._runner.warnings.add(
                    f"The server's TICK_RATE is {rate:g}, and this client's is {self._manager.time.rate:g}, so its "
                    'predictions will be wrong.\n  Give both the same rate. Replication.send_rate saves bandwidth.'
                )
        return entities

    def _read_confirmed(self, entities: list[Entity]) -> None:
        for entity in entities:
            state = self._confirmed[entity] = self._states.encode(self._replica.server_components(entity))
            self._classes.setdefault(entity, {}).update(dict.fromkeys(state))

    def _compare(self, entities: list[Entity]) -> None:
        expected, latest = self._expected, self._steps[-1].after if self._steps else self._expected
        confirmed = {entity: unrounded(self._confirmed[entity], expected.get(entity, {})) for entity in entities}
        if all(state == expected.get(entity) for entity, state in confirmed.items()):
            self._write({entity: latest[entity] for entity in entities if entity in latest})
            return
        if wrong := [entity for entity, state in confirmed.items() if state != expected.get(entity, state)]:
            self._prediction.corrections += 1
            self._prediction.last_correction = difference(expected[wrong[0]], confirmed[wrong[0]])
        self._expected = confirmed
        self._write(confirmed)
        with self._repeating(entities):
            for step in self._steps:
                self._inputs.assign(step.records)
                self._manager.tick_sched.run_named(self._stepping.labels)
                step.after = self._read(self._alive())
        for entity in latest.keys() & confirmed.keys():
            before = [self._codec.record(cls).decode(fields) for cls, fields in latest[entity].items()]
            self._prediction.corrected.emit(entity, before)

    @contextmanager
    def _repeating(self, entities: list[Entity]) -> Iterator[None]:
        """Keeps the passes in the block from doing a second time what the server's state doesn't undo."""
        world, random = self._world, self._manager.random
        first_new, seed = world.next_id, random.getstate()
        unpredicted = [
            (each, name, getattr(each, name))
            for entity in entities
            for each in world.components_of(entity)
            if each.__class__ not in self._classes[entity] and not (info := component_info(each.__class__)).relations
            for name in info.fields
        ]
        self._runner.repeating = self._stepping.labels
        try:
            with self._stepping.limited_to(entities):
                yield
        finally:
            for entity in range(first_new, world.next_id):
                world.despawn(Entity(entity))
            for component, name, value in unpredicted:
                if getattr(component, name) is not value:
                    setattr(component, name, value)
            random.setstate(seed)
            self._runner.repeating = None

    @contextmanager
    def _around_pass(self) -> Iterator[None]:
        """Notes the input that a pass is given, and the components that it adds."""
        if self._is_in_pass:
            yield
            return
        is_first_run = self._runner.repeating is None
        if is_first_run and (records := self._encode()) != self._left_by_pass:  # an earlier pass's edit is not input
            self._records = records
            with _as_usage_error():  # the passes must get what the server's will, such as a vector for a tuple
                self._inputs.assign(self._inputs.checked(records))
        archetypes = self._world.index.archetypes
        before = {entity: archetypes[entity] for entity in self._alive()}
        self._is_in_pass = True
        try:
            yield
        finally:
            self._is_in_pass = False
        if is_first_run:
            self._left_by_pass = self._encode()
        for entity, old in before.items():
            if archetypes.get(entity, old) is not old:
                added = (each.__class__ for each in self._world.components_of(entity))
                self._classes[entity] |= {cls: None for cls in added if cls not in old.types and is_predictable(cls)}

    def _alive(self) -> list[Entity]:
        stepping: Collection[Any] = self._stepping.only or ()
        return [entity for entity in stepping if entity in self._world and entity in self._classes]

    def _encode(self) -> Records:
        with _as_usage_error():
            return self._inputs.encode(self._alive())

    def _read(self, entities: list[Entity]) -> dict[Entity, State]:
        return {entity: self._states.read(entity, self._classes[entity]) for entity in entities}

    def _write(self, states: dict[Entity, State]) -> None:
        for entity, state in states.items():
            self._states.write(entity, self._classes[entity], state)


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except CodecError as error:
        raise UsageError(f"This client's input can't be sent: {error}") from None
