"""The spatial index, upkeep included, beside a linear scan."""

import random
from collections.abc import Callable
from functools import partial

from architect import SubsystemManager

from .harness import OURS, Case, Side, report_cases
from .movers import Batched, PackedPosition, PackedVelocity, PerEntity, Position, Velocity

ENTITIES, QUERIES, SIDE, RADIUS = 10_000, 1000, 1000, 20


def _side(packed: bool, indexed: bool) -> Side:
    """Each step moves every entity, then asks. The scan is given plain floats, which is its fastest form."""
    manager = SubsystemManager(Batched if packed else PerEntity).start()
    world, rng = manager.world, random.Random(1)
    position, velocity = (PackedPosition, PackedVelocity) if packed else (Position, Velocity)
    for _ in range(ENTITIES):
        world.spawn(position(rng.uniform(0, SIDE), rng.uniform(0, SIDE)), velocity(rng.gauss(0, 50), rng.gauss(0, 50)))
    total = 0

    def scanner() -> Callable[[tuple[float, float], float], list[int]]:
        points = [(entity, at.x, at.y) for entity, at in world.query(position)]

        def within(centre: tuple[float, float], radius: float) -> list[int]:
            (cx, cy), limit = centre, radius * radius
            return [entity for entity, x, y in points if (x - cx) * (x - cx) + (y - cy) * (y - cy) <= limit]

        return within

    def step() -> None:
        nonlocal total
        manager.tick()
        within = world.space(position).within if indexed else scanner()
        for _ in range(QUERIES):
            total += sum(within((rng.uniform(0, SIDE), rng.uniform(0, SIDE)), RADIUS))

    return Side(step, lambda: total, manager.stop)


def run(match: str) -> bool:
    cases = [
        Case(
            f'{QUERIES:,} radius queries among {ENTITIES:,} moving, {"packed" if packed else "plain"}',
            {OURS: partial(_side, packed, True), 'a scan': partial(_side, packed, False)},
            target=1 / 20,
            rounds=5,
        )
        for packed in (False, True)
    ]
    return report_cases(cases, match)
