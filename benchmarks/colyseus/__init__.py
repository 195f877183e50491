"""`architect serve` beside a real Colyseus server: the bytes to each client, and the server's CPU time.

Both run the same game at the same time, on loopback at 20 Hz, so a busy machine slows both alike. One Node script is
the clients of either, and counts the bytes that its sockets read. The CPU time is the whole process's, from Linux's
scheduler. The decoding cases time the TypeScript client beside Colyseus's. First run `npm ci` in this folder, and in
clients/typescript.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from shutil import copytree

HERE = Path(__file__).parent
CLIENT = HERE.parents[1] / 'clients' / 'typescript' / 'dist'
WARM_UP, SECONDS, RATE = 4, 8, 20
MOST_BYTES = 0.85
NAMES = 'architect', 'colyseus'


@dataclass(frozen=True)
class Case:
    name: str
    most_cpu: float
    entities: int
    groups: int
    """One group of the entities moves in each tick."""
    clients: int
    rooms: int = 0
    """With rooms, the entities and clients are those of each room, and each client sends an input in each tick."""
    packed: bool = False
    numbers: str = 'float64'

    def __str__(self) -> str:
        return f'{self.name}, {"packed" if self.packed else "plain"}, {self.numbers}'


MOVING = Case('200 moving', 1.5, entities=200, groups=1, clients=20)
CROWD = Case('5,000 with 5% moving', 3, entities=5000, groups=20, clients=50)
ROOMS = Case('25 rooms', 2.5, entities=30, groups=1, clients=4, rooms=25)
CASES = [
    variant
    for case, most_packed in ((MOVING, 1.5), (CROWD, 2), (ROOMS, 2.5))
    for variant in (
        case,
        replace(case, numbers='16 bits'),
        replace(case, packed=True, numbers='float32', most_cpu=most_packed),
    )
]


@contextmanager
def _started(command: list[str], case: Case) -> Iterator['subprocess.Popen[str]']:
    environment = os.environ | {'CASE': json.dumps(asdict(case)), 'NODE_ENV': 'production'}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True) as it:
        try:
            yield it
        finally:
            it.kill()


def _read(process: 'subprocess.Popen[str]', pattern: str) -> str:
    assert process.stdout
    lines = []
    for line in process.stdout:
        if found := re.search(pattern, line):
            return found[0]
        lines.append(line)
    raise SystemExit(f'{process.args!r} stopped:\n{"".join(lines)}')


def _servers(stack: ExitStack, case: Case) -> Iterator[tuple['subprocess.Popen[str]', str]]:
    """Starts Architect and then Colyseus, and yields each process with its URL."""
    game = copytree(HERE / 'game', Path(stack.enter_context(tempfile.TemporaryDirectory()), 'game'))
    ours = [sys.executable, '-m', 'architect', 'serve', str(game), '--port', '0']
    for command in ours, ['node', str(HERE / 'server.js')]:
        server = stack.enter_context(_started(command, case))
        yield server, _read(server, r'ws://127\.0\.0\.1:\d+')


def _sample(server: 'subprocess.Popen[str]', clients: 'subprocess.Popen[str]') -> list[float]:
    """Returns the time, the server's CPU time, and the bytes and frames that the clients have read."""
    print(file=clients.stdin, flush=True)
    counts = json.loads(_read(clients, r'^\[.*\]'))
    threads = Path(f'/proc/{server.pid}/task').glob('*/schedstat')
    return [time.monotonic(), sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9, *counts]


def measure(case: Case) -> list[tuple[float, float]]:
    """Returns the server's cores and the bytes to a client in a tick: for Architect, and then for Colyseus."""
    with ExitStack() as stack:
        sides = []
        for name, (server, url) in zip(NAMES, _servers(stack, case), strict=True):
            clients = stack.enter_context(_started(['node', str(HERE / 'clients.js'), name, url], case))
            _read(clients, '^ready')
            sides.append((server, clients))
        time.sleep(WARM_UP)
        before = [_sample(*side) for side in sides]
        time.sleep(SECONDS)
        after = [_sample(*side) for side in sides]
    figures = []
    for name, first, last in zip(NAMES, before, after, strict=True):
        seconds, cpu, read, frames = (b - a for a, b in zip(first, last, strict=True))
        if not frames:
            raise SystemExit(f'{name} sent nothing.')
        rate = frames / seconds / case.clients / (case.rooms or 1)
        if abs(rate - RATE) > 0.5:
            print(f'  {name} sent {rate:.1f} frames a second, so its figures are scaled to {RATE}')
        figures.append((cpu / seconds * RATE / rate, read / frames))
    return figures


def measure_decoding(case: Case) -> list[list[float]]:
    """Returns each client's microseconds for a state: with no listener, and then with one for each change."""
    with ExitStack() as stack:
        urls = [url for _, url in _servers(stack, case)]
        clients = stack.enter_context(_started(['node', str(HERE / 'decoding.js'), *urls], case))
        return json.loads(_read(clients, r'^\[.*\]'))


def _report(unit: str, ours: float, theirs: float, most: float) -> bool:
    verdict = f'[target {most}: {"met" if ours / theirs <= most else "MISSED"}]'
    print(f'  {unit:<28}{ours:>8.3f}   Colyseus {theirs:>8.3f}   {ours / theirs:.2f}  {verdict}', flush=True)
    return ours / theirs <= most


def run(match: str) -> bool:
    if sys.platform != 'linux' or not (HERE / 'node_modules').exists() or not CLIENT.exists():
        print('skipped: it needs Linux, and npm ci in benchmarks/colyseus and in clients/typescript')
        return True
    met = True
    for case in (case for case in CASES if match in str(case)):
        (cores, size), (their_cores, their_size) = measure(case)
        print(case)
        met &= _report('cores', cores, their_cores, case.most_cpu)
        met &= _report('kB a second to each client', size * RATE / 1000, their_size * RATE / 1000, MOST_BYTES)
    for case in (case for case in CASES if case.name == MOVING.name and match in f'decoding {case}'):
        without, with_listener = measure_decoding(case)
        print('decoding', case)
        met &= _report('µs for a state', *without, most=1)
        met &= _report('µs with onChange', *with_listener, most=1)
    return met
