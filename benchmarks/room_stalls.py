"""How long one room's boot, save and reopening keep another room of the same worker from ticking."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable
from itertools import pairwise
from pathlib import Path

from architect import Component, Conf, SubsystemServer, World
from architect.cli.serve.collector import frozen_rooms
from architect.room import Rooms
from architect.room.storage import SqliteStorage
from architect.room.worker import Worker

DUNGEON = Path(__file__).resolve().parent.parent / 'examples' / 'dungeon'
ENTITIES = 50_000
STEP = 0.05


@Component
class Place:
    x: float = 0.0
    y: float = 0.0


@Component
class Tree:
    species: str = 'oak'
    age: int = 0


@SubsystemServer
class Forest:
    def __init__(self, world: World, rooms: Rooms) -> None:
        for number in range(ENTITIES if (rooms.address or '').startswith('busy.') else 0):
            world.spawn(Place(number, number), Tree(age=number))


async def stalls(worker: Worker) -> dict[str, float]:
    """Returns, for each action, the most that a tick of the other room was late."""
    ready, done, ticks = asyncio.Event(), asyncio.Event(), list[float]()
    running = asyncio.create_task(worker.run(ready.set, done.is_set))
    await ready.wait()
    other = worker.rooms[await worker.create('other')]
    worker.pacer.observers.append(
        lambda room, took: ticks.append(time.perf_counter() - took) if room is other else None
    )

    async def lateness(action: Awaitable[object]) -> float:
        await asyncio.sleep(3 * STEP)
        del ticks[:-1]
        await action
        await asyncio.sleep(3 * STEP)
        return max(later - earlier for earlier, later in pairwise(ticks)) - STEP

    late = {'boot': await lateness(worker.create('busy', 'one'))}
    late['save'] = await lateness(worker.rooms['busy.one'].save())
    await worker.close_room(worker.rooms['busy.one'], keep=True)
    late['reopen'] = await lateness(worker.create('busy', 'one'))
    done.set()
    await running
    return late


def measure(project: Path | None, *, background: bool) -> dict[str, float]:
    kind = {'seats': 4, 'save_seconds': 600, 'background': background}
    with tempfile.TemporaryDirectory() as folder:
        overrides = {'ROOMS': {'other': kind, 'busy': kind}, 'SAVE_FILE': Path(folder, 'saves.db')}
        storage = SqliteStorage(Path(folder, 'rooms.db'))
        worker = Worker(Conf(project, overrides=overrides), storage, [] if project else [Place, Tree, Forest])
        worker.try_each_kind()
        with frozen_rooms(worker):
            late = asyncio.run(stalls(worker))
        storage.close()
    return late


def report() -> bool:
    worst = 0.0
    for name, project in ('a dungeon', DUNGEON), (f'{ENTITIES:,} entities', None):
        on_thread, inline = measure(project, background=True), measure(project, background=False)
        figures = (f'{each} {on_thread[each] * 1e3:.0f} ms ({inline[each] * 1e3:.0f})' for each in on_thread)
        print(f"{name} makes another room's tick late by (with background=False): {', '.join(figures)}", flush=True)
        worst = max(worst, *on_thread.values())
    print(f'the longest stall is {worst / STEP:.2f} ticks  [target 1: {"met" if worst <= STEP else "MISSED"}]')
    return worst <= STEP
