"""What `--record` costs: a tick beside the same tick unrecorded, and the bytes that it adds to the file."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from architect import Component, Conf, Query, Sched, Subsystem, SubsystemManager, World
from architect.remote import Rpc
from architect.replay import record

from . import games
from .harness import OURS, Case, Side, report

DUNGEON = Path(__file__).parent.parent / 'examples' / 'dungeon'
MOVERS, ROUNDS = 10_000, 15

Game = Callable[[ExitStack, Callable[[SubsystemManager], object]], tuple[SubsystemManager, Callable[[], object]]]
"""Makes a manager, passes it to the function before it starts, and returns it with its step."""


def movers(stack: ExitStack, before_start: Callable[..., object], *, packed: bool, orbits: bool) -> Any:
    @Component(packed=packed)
    class Body:
        x: float
        y: float
        dx: float
        dy: float

    @Subsystem
    class Moving:
        def __init__(self, world: World, random: Random) -> None:
            for _ in range(MOVERS):
                world.spawn(Body(*(random.uniform(-100, 100) for _ in range(4))))

        @Sched.Tick()
        @Query('<Body>', batch=packed)
        def move(self, body: Body, dt: float) -> None:
            if orbits:
                body.dx -= body.x * dt
                body.dy -= body.y * dt
            body.x += body.dx * dt
            body.y += body.dy * dt

    before_start(manager := SubsystemManager(Moving))
    return stack.enter_context(manager), manager.tick


def served(stack: ExitStack, before_start: Callable[..., object], *, sent: games.Recording) -> Any:
    before_start(server := SubsystemManager(conf=Conf(DUNGEON, overrides={'SEED': 1}), side='server'))
    links, ticks = [games.QueueLink() for _ in range(games.BOTS)], iter(sent)
    stack.enter_context(server)
    for link in links:
        server.get(Rpc).accept(link)

    def tick() -> None:
        for link, frames in zip(links, next(ticks), strict=True):
            link.arrived += frames
            link.sent.clear()
        server.tick()

    return server, tick


def side(game: Game, sizes: list[float] | None) -> Side:
    """With `sizes`, it is recorded, and adds its bytes for each tick to that list."""
    stack = ExitStack()
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), 'run.rec')
    manager, step = game(stack, lambda new: sizes is None or stack.enter_context(record(new, path)))

    def result() -> int:
        if sizes is not None:
            sizes.append(path.stat().st_size / manager.time.all_ticks)
        return games.checksum(manager)

    return Side(step, result, stack.close)


def run(match: str) -> bool:
    cases: dict[str, tuple[Callable[[], Game], int]] = {
        f"a dungeon server's tick with {games.BOTS} bots": (
            lambda: partial(served, sent=games.record(DUNGEON, 1 + ROUNDS * 50)[0]),
            50,
        ),
    }
    for packed in False, True:
        for orbits in False, True:
            name = (
                f'{MOVERS:,} {"packed" if packed else "plain"} entities in {"orbits" if orbits else "straight lines"}'
            )
            cases[name] = partial(partial, movers, packed=packed, orbits=orbits), 10
    for name, (make_game, steps) in cases.items():
        if match in name:
            game, sizes = make_game(), list[float]()
            sides = {OURS: partial(side, game, sizes), 'unrecorded': partial(side, game, None)}
            report(Case(f'recording {name}', sides, steps=steps, rounds=ROUNDS))
            print(f'{"":<62}{sizes[0]:>9,.0f} bytes a tick')
    return True
