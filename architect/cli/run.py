"""Run a project: in real time until Ctrl-C, or for a number of ticks at full speed."""

import argparse
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from ..core.conf import Conf
from ..core.manager import SubsystemManager
from ..host import run_realtime
from . import saving, watching
from .console import Console
from .interrupts import INTERRUPTED, stop_signals
from .options import add_project, whole_number
from .profiling import profiling
from .terminal import counted, err


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument('--ticks', metavar='N', type=whole_number, help='run N ticks at full speed, then stop')
    parser.add_argument('--seed', metavar='S', type=whole_number, help="use this seed, not conf.py's SEED")
    parser.add_argument('--console', action='store_true', help='run the commands that are typed or piped in')
    parser.add_argument('--profile', action='store_true', help='at the end, print where the time went')
    parser.add_argument('--trace', metavar='FILE', help='write a trace of the latest calls, for Perfetto')
    saving.add_arguments(parser)
    watching.add_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    conf = Conf(args.project, overrides={} if args.seed is None else {'SEED': args.seed})
    manager = SubsystemManager(conf=conf)
    with (
        stop_signals() as asked_to_stop,
        profiling(manager.profiler, table=args.profile, trace=args.trace),
        manager,
        saving.applied(manager, args),
        watching.applied(manager, args),
    ):
        title = f'Running {conf["MOD_NAME"]} {conf["MOD_VERSION"]} with seed {manager.seed}'
        pace = f'{conf["TICK_RATE"]:g} Hz. Ctrl-C stops it' if args.ticks is None else 'full speed'
        err.print(f'{title}, at {pace}.', style='dim')
        if args.console:
            Console(manager, full_tracebacks=args.traceback).open()
        began = time.perf_counter()
        if args.ticks is None:
            run_realtime(manager, until=asked_to_stop)
        else:
            _run_ticks(manager, args.ticks, asked_to_stop, bar=not args.console)  # it would draw over what is typed
        took = time.perf_counter() - began
    ran = manager.time.all_ticks
    err.print(f'Ran {counted(ran, "tick")} ({manager.time.elapsed:,.2f} s of game time) in {took:,.2f} s.', style='dim')
    return INTERRUPTED if asked_to_stop() and ran < (args.ticks or 0) else 0


def _run_ticks(manager: SubsystemManager, count: int, asked_to_stop: Callable[[], bool], *, bar: bool) -> None:
    with _counting(count) if bar else nullcontext(range(count)) as ticks:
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
