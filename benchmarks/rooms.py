"""What a worker holds, what a second worker adds, what an idle room costs, and how long the collector pauses."""

import asyncio
import gc
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from architect import Conf
from architect.cli.loadtest.runner import LoadTestConfig, LoadTestResult, run_load_test
from architect.room.storage import SqliteStorage
from architect.room.worker import Worker

from . import pauses, room_stalls

DUNGEON = str(Path(__file__).resolve().parent.parent / 'examples' / 'dungeon')
PARTY = 4
HELD_RATE = 19.5
SECONDS = 3
FEW_ROOMS, MOST_ROOMS = 3, 20
FULL_LOAD = 0.85  # of a core
SCALING_TARGET = 1.7
MEMORY_LIMIT = 1_000_000
IDLE_SECONDS, IDLE_TARGET = 15, 0.002

BUSY_ROOMS = 12
BUSY_GAME = """
import math

from architect import Component, Query, Sched, ServerSubsystem, SubsystemServer


@Component
class Pendulum:
    angle: float = 1.0
    speed: float = 0.0


@SubsystemServer
class Swing(ServerSubsystem):
    def on_ready(self):
        for _ in range(1000):
            self.world.spawn(Pendulum())

    @Sched.Tick()
    @Query('<Pendulum>')
    def swing(self, pendulum: Pendulum):
        for _ in range(200):
            pendulum.speed -= math.sin(pendulum.angle) * 0.001
            pendulum.angle += pendulum.speed * 0.001
"""


def load_test(config: LoadTestConfig) -> LoadTestResult:
    outcome = run_load_test(config)
    if outcome.errors:
        raise SystemExit(f'The load test had errors: {dict(outcome.errors)}')
    return outcome


def cores(outcome: LoadTestResult) -> float:
    """Returns the cores that the workers used. Only Linux reports the whole process; elsewhere it counts only ticks."""
    samples = outcome.server.samples
    return samples.get('process_cpu_seconds_total', samples['architect_tick_seconds_sum']) / outcome.seconds


def dungeons(rooms: int) -> LoadTestResult:
    outcome = load_test(LoadTestConfig(DUNGEON, rooms, rooms * PARTY, SECONDS))
    tick, trip = outcome.server.tick_percentile(99) or 0, outcome.round_trip(99) or 0
    held = 'held' if outcome.tick_rate >= HELD_RATE else 'NOT held'
    print(
        f'{rooms} dungeons and {rooms * PARTY} bots on one worker: {held} at {outcome.tick_rate:.1f} Hz, '
        f'{cores(outcome):.0%} of a core, p99 tick {tick * 1e3:.1f} ms, p99 round trip {trip * 1e3:.0f} ms'
        + ('' if outcome.bots_kept_up else ', but the bots fell behind'),
        flush=True,
    )
    return outcome


def capacity() -> bool:
    """Finds a worker's capacity. Booting bots is too slow for a search, so a small test sizes a large one."""
    rooms = max(1, min(int(FEW_ROOMS * FULL_LOAD / cores(dungeons(FEW_ROOMS))), MOST_ROOMS))
    outcome = dungeons(rooms)
    most = int(rooms * outcome.tick_rate / 20 / cores(outcome))
    print(f'by extrapolation, a whole core holds {most} dungeons and {most * PARTY} players at 20 Hz')
    return True


@contextmanager
def redis_server(folder: str) -> Iterator[str]:
    with socket.create_server(('127.0.0.1', 0)) as free:
        port = free.getsockname()[1]
    command = ['redis-server', '--bind', '127.0.0.1', '--port', str(port), '--save', '']
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(100):
                with suppress(OSError), socket.create_connection(('127.0.0.1', port)):
                    break
                time.sleep(0.05)
            yield f'redis://127.0.0.1:{port}'
        finally:
            process.kill()


def workers() -> bool:
    if not shutil.which('redis-server'):
        print('two workers over one: skipped, as redis-server is not installed')
        return True
    with tempfile.TemporaryDirectory() as folder, redis_server(folder) as redis:
        Path(folder, 'conf.py').write_text("MOD_MODULES = ['pendulums']\n")
        Path(folder, 'pendulums.py').write_text(BUSY_GAME)
        Path(folder, 'onlooker.py').touch()
        configs = (
            LoadTestConfig(folder, BUSY_ROOMS, BUSY_ROOMS, SECONDS, 'onlooker', workers=n, redis=redis) for n in (1, 2)
        )
        alone, paired = map(load_test, configs)
    one, two = alone.tick_rate * BUSY_ROOMS, paired.tick_rate * BUSY_ROOMS
    print(f'the machine gave one worker {cores(alone):.2f} cores, and two {cores(paired):.2f}')
    if two >= HELD_RATE * BUSY_ROOMS:
        raise SystemExit('Two workers had time to spare, so the rooms are not simulation-bound here.')
    text = (
        f'two workers run {two:.0f} ticks a second of simulation-bound rooms, and one {one:.0f}: {two / one:.2f} times'
    )
    return verdict(text, two / one >= SCALING_TARGET, f'{SCALING_TARGET} times')


async def bytes_of_a_room(project: str | None, folder: str, rooms: int = 20) -> float:
    """All that Python allocates for a room with no player, once it has ticked for a second."""
    storage = SqliteStorage(Path(folder, 'rooms.db'))
    worker = Worker(Conf(project, overrides={'ROOMS': {'idle': {'seats': PARTY}}}), storage)
    ready, done = asyncio.Event(), asyncio.Event()
    running = asyncio.create_task(worker.run(ready.set, done.is_set))
    await ready.wait()

    async def add(count: int) -> None:
        for _ in range(count):
            worker.rooms[await worker.create('idle')].manager.tick(20)
        gc.collect()

    await add(1)  # imports, and fills the caches that rooms share
    tracemalloc.start()
    await add(rooms)
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    done.set()
    await running
    storage.close()
    return used / rooms


def memory() -> bool:
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        empty, dungeon = asyncio.run(bytes_of_a_room(None, one)), asyncio.run(bytes_of_a_room(DUNGEON, other, 4))
    text = f'an idle room takes {empty / 1e6:.2f} MB with no game, and {dungeon / 1e6:.2f} MB as a dungeon'
    return verdict(text, dungeon < MEMORY_LIMIT, '1 MB')


def idle_cores(*options: str) -> float:
    """Returns the cores that `architect serve` uses with no room and no client."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, 'conf.py').write_text("ROOMS = {'idle': {'seats': 4}}\n")
        command = [sys.executable, '-P', '-m', 'architect', 'serve', folder, '--port', '0', *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout
                server.stdout.readline()
                time.sleep(1)
                before = cpu_seconds(server.pid)
                time.sleep(IDLE_SECONDS)
                return (cpu_seconds(server.pid) - before) / IDLE_SECONDS
            finally:
                server.terminate()


def cpu_seconds(pid: int) -> float:
    """Reads the scheduler's own count, as the usual one has steps of 10 ms."""
    return sum(int(file.read_text().split()[0]) for file in Path(f'/proc/{pid}/task').glob('*/schedstat')) / 1e9


def idle() -> bool:
    if not Path('/proc/self/schedstat').exists():
        print('an idle worker: skipped, as it needs Linux')
        return True
    used = {'SQLite': idle_cores()}
    if shutil.which('redis-server'):
        with tempfile.TemporaryDirectory() as folder, redis_server(folder) as redis:
            used['Redis'] = idle_cores('--redis', redis)
    text = 'an idle worker uses ' + ', and '.join(f'{share:.3%} of a core with {name}' for name, share in used.items())
    return verdict(text, max(used.values()) < IDLE_TARGET, f'{IDLE_TARGET:.1%}')


def verdict(text: str, met: bool, target: str) -> bool:
    print(f'{text}  [target {target}: {"met" if met else "MISSED"}]', flush=True)
    return met


def run(match: str) -> bool:
    checks: dict[str, Callable[[], bool]] = {
        'memory': memory,
        'workers': workers,
        'capacity': capacity,
        'pauses': pauses.report,
        'idle': idle,
        'stalls': room_stalls.report,
    }
    outcomes = [check() for name, check in checks.items() if match in name]
    return all(outcomes)
