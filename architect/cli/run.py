"""Run a project: in real time until Ctrl-C, or for a number of ticks at full speed."""

import argparse
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from ..core.conf import Conf
from ..core.manager import SubsystemManager
from ..host import run_realtime
from .interrupts import INTERRUPTED, stop_signals
from .options import add_project, whole_number
from .terminal import counted, err


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument('--ticks', metavar='N', type=whole_number, help='run N ticks at full speed, then stop')
    parser.add_argument('--seed', metavar='S', type=whole_number, help="use this seed, not conf.py's SEED")


def execute(args: argparse.Namespace) -> int:
    conf = Conf(args.project, overrides={} if args.seed is None else {'SEED': args.seed})
    with stop_signals() as asked_to_stop, SubsystemManager(conf=conf) as manager:
        title = f'Running {conf["MOD_NAME"]} {conf["MOD_VERSION"]} with seed {manager.seed}'
        began = time.perf_counter()
        if args.ticks is None:
            err.print(f'{title}, at {conf["TICK_RATE"]:g} Hz. Ctrl-C stops it.', style='dim')
            run_realtime(manager, until=asked_to_stop)
        else:
            err.print(f'{title}, at full speed.', style='dim')
            _run_ticks(manager, args.ticks, asked_to_stop)
        took = time.perf_counter() - began
    ran = manager.time.all_ticks
    err.print(f'Ran {counted(ran, "tick")} ({manager.time.elapsed:,.2f} s of game time) in {took:,.2f} s.', style='dim')
    return INTERRUPTED if asked_to_stop() and ran < (args.ticks or 0) else 0


def _run_ticks(manager: SubsystemManager, count: int, asked_to_stop: Callable[[], bool]) -> None:
    with _counting(count) as ticks:
        for _ in ticks:
            if asked_to_stop() or not manager.running:
                break
            manager.tick()


@contextmanager
def _counting(count: int) -> Iterator[Iterable[int]]:
    """`range(count)`, which on a terminal moves a progress bar."""
    if not (err.is_interactive and sys.stderr.isatty()):
        yield range(count)
        return
    columns = BarColumn(), MofNCompleteColumn(), 'ticks', TimeRemainingColumn()
    # What the game prints goes above the bar, unless it was sent to a file.
    with Progress(*columns, console=err, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield progress.track(range(count), total=count)
