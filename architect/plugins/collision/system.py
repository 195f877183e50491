"""The subsystem that moves the colliders."""

from contextlib import closing
from functools import partial

from ... import Events, Predicted, Prediction, Sched, SubsystemManager, SubsystemServer, Time, World
from ..movement import Movement, MovementSystem, Velocity
from ..tilemap import Walls
from .collider import Collider, Gravity
from .sensors import Sensors
from .service import Collisions
from .step import Step
from .table import Table


@SubsystemServer
class CollisionSystem:
    """The subsystem that applies gravity, moves each entity that has a `Collider`, and emits the events."""

    __predicts__ = True

    def __init__(
        self,
        world: World,
        events: Events,
        time: Time,
        walls: Walls,
        movement: MovementSystem,
        collisions: Collisions,
        prediction: Prediction,
        manager: SubsystemManager,
    ) -> None:
        self._world, self._events, self._walls, self._movement = world, events, walls, movement
        self._simulated, self._table, self._sensors = (
            collisions.simulated,
            Table(world, collisions.simulated),
            Sensors(world, events),
        )
        self._time, self._prediction, self._is_client = time, prediction, manager.side == 'client'
        world.on_remove(Collider, self._sensors.forget)

    @Sched.Tick(before=MovementSystem)
    @Predicted
    def _fall(self, dt: float) -> None:
        falling = self._world.query(Gravity, Velocity, without=tuple(self._simulated))
        for _, gravity, velocity in self._prediction.among(falling):
            if velocity.y < gravity.max_fall:
                velocity.y = min(velocity.y + gravity.acceleration * dt, gravity.max_fall)

    @Sched.Tick(after=MovementSystem)
    @Predicted
    def _move(self, dt: float) -> None:
        world, movement, simulated = self._world, self._movement, tuple(self._simulated)
        walkers = world.query(Movement, having=[Collider], without=simulated)
        has_movers = walkers or world.query(having=[Velocity, Collider], without=simulated)
        if not (dt and (has_movers or self._sensors.has_pairs or True in [c.sensor for _, c in world.query(Collider)])):
            return
        self._table.read()
        if self._prediction.is_partial:
            self._table.hold_still(self._prediction)
        step = Step(self._table, self._walls.terrain, world.lookup(Gravity), self._time)
        walks = {each[0]: (each[3], partial(movement.step, *each)) for each in movement.walkers(walkers, dt)}
        with closing(step.run(dt, walks)) as surroundings:
            overlaps = set() if self._is_client else self._sensors.find(surroundings.bodies.values())
        for event in step.events:
            self._events.emit(event)
        self._sensors.report(overlaps)
