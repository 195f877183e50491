"""What the inspector costs a game: with no page open, with one open, and for each request in a large world."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from websockets.sync.client import connect

from architect import ChildOf, Component, Query, Sched, Subsystem, SubsystemManager
from architect.base.runner import Runner
from architect.inspector import open_inspector

from .gameplay import DUNGEON

IDLE_LIMIT = 0.02
BATCH = 128
SECONDS = 20
"""Of ticks, for each game. With no page open, a large world gets a checkpoint only every few seconds."""
LARGE = 100_000

Ask = Callable[..., float]


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


@Component
class Velocity:
    x: float = 1.0
    y: float = 2.0


@Component
class Frozen:
    pass


@Subsystem
class Moving:
    @Sched.Tick()
    @Query(Position, Velocity)
    def move(self, at: Position, v: Velocity, dt: float) -> None:
        at.x += v.x * dt
        at.y += v.y * dt


def movers(count: int) -> SubsystemManager:
    manager = SubsystemManager(Moving, Frozen).start()
    manager.world.spawn_many(count, Position(), Velocity())
    return manager


GAMES: dict[str, Callable[[], SubsystemManager]] = {
    'the dungeon': lambda: SubsystemManager(conf=DUNGEON).start(),
    **{f'{count:,} movers': partial(movers, count) for count in (100, 1000, LARGE)},
}


@contextmanager
def page(manager: SubsystemManager, url: str) -> Iterator[Ask]:
    """Yields a function that makes a request, and returns the CPU time that the game's thread spent on it."""
    with connect(url.replace('http', 'ws', 1), proxy=None, max_size=None) as socket:

        def ask(op: str, **arguments: Any) -> float:
            socket.send(json.dumps({'id': 1, 'op': op, **arguments}))
            longest = 0.0
            while True:
                began = time.thread_time()
                manager.advance(0)
                longest = max(longest, time.thread_time() - began)
                try:
                    reply = json.loads(socket.recv(0.002))
                except TimeoutError:
                    continue
                if 'error' in reply:
                    raise SystemExit(f'{op}: {reply["error"]}')
                return longest

        yield ask


def paired_times(plain: SubsystemManager, inspected: SubsystemManager, seconds: float) -> tuple[float, float]:
    """The CPU time of a tick in each game. These are means, because a median would leave out the checkpoints."""
    began = time.thread_time()
    plain.tick(5)
    batch = max(int(0.01 / (time.thread_time() - began)), 1)
    inspected.tick(5)
    totals, ticks = {plain: 0.0, inspected: 0.0}, 0
    while totals[plain] < seconds:
        for manager in (plain, inspected, inspected, plain):
            began = time.thread_time()
            manager.tick(batch)
            totals[manager] += time.thread_time() - began
        ticks += 2 * batch
    return totals[plain] / ticks, totals[inspected] / ticks


def idle_share(manager: SubsystemManager) -> float:
    """The inspector's part of the CPU time of the ticks. With no page open, it is all in its tick observer.

    Two copies of one game differ by several percent, through their layout in memory, which would hide it. So in one
    game, each batch of ticks is followed by its calls of the observer, and the two are timed apart.
    """
    runner, ticking, observing = manager.get(Runner), 0.0, 0.0
    (observer,), runner.tick_observers = runner.tick_observers, ()
    while ticking < SECONDS:
        began = time.thread_time()
        manager.tick(BATCH)
        ticked = time.thread_time()
        for _ in range(BATCH):
            observer()
        ticking, observing = ticking + ticked - began, observing + time.thread_time() - ticked
    runner.tick_observers = (observer,)
    return observing / ticking


def overhead(name: str) -> bool:
    with GAMES[name]() as plain, GAMES[name]() as inspected:
        url = open_inspector(inspected).url
        with page(inspected, url) as ask:
            ask('status')
            alone, viewed = paired_times(plain, inspected, 5)
    with GAMES[name]() as manager, open_inspector(manager):
        share = idle_share(manager)
    met = share < IDLE_LIMIT
    print(
        f'{name:<16}{alone * 1000:9.3f} ms a tick;  no page: +{share:.1%}  [target 2%: {"met" if met else "MISSED"}];'
        f'  a page open: {(viewed - alone) * 1000:+.2f} ms',
        flush=True,
    )
    return met


def requests() -> bool:
    with movers(LARGE) as manager, page(manager, open_inspector(manager).url) as ask:
        for entity in range(2, LARGE, 2):
            manager.world.add(entity, ChildOf(entity - 1))  # type: ignore[arg-type]
        manager.world.add_many(range(1, LARGE, 10), Frozen())
        ask('status')
        manager.tick(20)
        asked: list[tuple[str, dict[str, Any]]] = [
            *((op, {}) for op in ('status', 'systems', 'entities', 'map')),
            ('entity', {'entity': 1}),
            ('entities', {'query': '<Position,!Frozen>'}),
            ('entities', {'parent': 0}),
            ('entities', {'query': '<Position,!Frozen>', 'parent': 0}),
            ('map', {'query': '<!Frozen>', 'limit': 5000}),
            ('scrub', {'tick': 0}),
        ]
        for op, arguments in asked:
            seconds = statistics.median(ask(op, **arguments) for _ in range(7))
            print(f'{f"at {LARGE:,}: {op} {json.dumps(arguments)}":<72}{seconds * 1000:9.2f} ms', flush=True)
    return True


def run(match: str) -> bool:
    cases = {name: partial(overhead, name) for name in GAMES} | {'requests': requests}
    return all([case() for name, case in cases.items() if match in name])  # noqa: C419 - every case must run
