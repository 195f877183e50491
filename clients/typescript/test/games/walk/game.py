"""Predicted walking, and shots at a runner."""

from architect import Component, EventListener, Query, Sched, SubsystemManager, SubsystemServer, field
from architect.remote import Caller, Joined, LagCompensation, Predicted, Remote


@Component(replicate=True)
class Position:
    x: float = 0.0
    rough: float = field(default=0.0, precision=0.5)


@Component(replicate='input')
class Steer:
    x: float = 0.0


@Component(replicate=True)
class Runner: ...


@SubsystemServer
class Game:
    def __init__(self, manager: SubsystemManager, lag: LagCompensation):
        self.world, self.time, self.lag = manager.world, manager.time, lag
        self.runner = self.world.spawn(Position(), Steer(1), Runner())
        lag.track(Position)

    @Sched.Tick()
    @Predicted
    @Query('<Steer,Position>')
    def walk(self, steer: Steer, at: Position, dt: float):
        at.x += 300 * steer.x * dt
        at.rough += 7 * steer.x * dt

    @EventListener(Joined)
    def seat(self, event: Joined):
        self.respawn(event.caller)

    @Remote
    def respawn(self, caller: Caller) -> None:
        if caller.entity:
            self.world.despawn(caller.entity)
        caller.entity = self.world.spawn(Position(), Steer())

    @Remote
    def push(self, caller: Caller, by: float) -> float:
        at = self.world.get(caller.entity, Position)
        at.x += by
        return at.x

    @Remote
    def pause(self, paused: bool) -> None:
        self.time.paused = paused

    @Remote
    def shoot(self, caller: Caller, x: float) -> tuple[float, float]:
        """Returns by how much the shot misses the runner, and by how much it would without compensation."""
        with self.lag.as_seen_by(caller):
            seen = self.world.get(self.runner, Position).x
        return abs(seen - x), abs(self.world.get(self.runner, Position).x - x)
