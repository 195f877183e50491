"""What must not grow: memory under churn, and the cost for each entity at ten times the size."""

import gc
import tracemalloc
from collections.abc import Callable
from functools import partial

from . import core, movers
from .harness import OURS, Case, Side, measure
from .movers import Batched, PerEntity, with_manager

GROWTH_LIMIT = 3
"""A cost that grew in kind would be 10 times higher. Falling out of the CPU's caches costs less than this."""
CHURNED = 1_000_000
LEAK_LIMIT = 100_000  # bytes: a tenth of one for each entity churned

WORKLOADS: dict[str, Callable[[int], Side]] = {
    'world.query loop': movers.with_world,
    '@Query method, 1% churn': partial(with_manager, PerEntity, churn=0.01),
    'spawn, one pass, despawn': core.our_lifetime,
    'batch, mixed, 1% churn': partial(movers.with_bulk_calls, churn=0.01, mixed=True),
}


def growth(name: str, workload: Callable[[int], Side]) -> bool:
    small, large = (
        measure(Case(name, {OURS: partial(workload, size)}, steps=3, rounds=7)).seconds / size
        for size in (10_000, 100_000)
    )
    print(
        f'{name:<40}{small * 1e9:>7.0f} ns an entity at 10,000, {large * 1e9:.0f} at 100,000: {large / small:.2f} times'
    )
    return large / small <= GROWTH_LIMIT


def leak(name: str, system: type) -> bool:
    size = 1000
    tracemalloc.start()
    side = with_manager(system, size, churn=1.0, mixed=True)
    readings = []
    for steps in (10, CHURNED // size):
        for _ in range(steps):
            side.step()
        gc.collect()
        readings.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    side.close()
    grown = readings[1] - readings[0]
    print(f'{name:<40}{grown:>+7,} bytes after {CHURNED:,} spawns and despawns')
    return grown <= LEAK_LIMIT


def run(match: str) -> bool:
    checks = {name: partial(growth, name, workload) for name, workload in WORKLOADS.items()}
    checks |= {
        name: partial(leak, name, cls) for name, cls in (('memory, plain', PerEntity), ('memory, packed', Batched))
    }
    outcomes = [check() for name, check in checks.items() if match in name]
    return all(outcomes)
