"""Run a project: in real time until Ctrl-C, or for a number of ticks at full speed."""

import argparse
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from ..core.manager import SubsystemManager
from ..host import run_realtime
from . import launch
from .interrupts import INTERRUPTED
from .options import connect, whole_number
from .terminal import err

_POLL_SECONDS = 0.01


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--ticks', metavar='N', type=whole_number, help='run N ticks at full speed, then stop')
    launch.add_arguments(parser)
    connect.add_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    connect.prepare(args)
    is_client = args.connect is not None
    manager = launch.manager_for(args, 'client' if is_client else 'both')
    with launch.started(manager, args, 'Running', real_time=is_client or args.ticks is None) as asked_to_stop:
        if is_client:
            last_tick = math.inf if args.ticks is None else args.ticks
            with connect.joined(manager, args) as has_ended:
                run_realtime(
                    manager, until=lambda: has_ended() or asked_to_stop() or manager.time.all_ticks >= last_tick
                )
        elif args.ticks is None:
            run_realtime(manager, until=asked_to_stop)
        else:
            _run_ticks(manager, args.ticks, asked_to_stop, bar=not args.console)  # it would draw over what is typed
    return INTERRUPTED if asked_to_stop() and manager.time.all_ticks < (args.ticks or 0) else 0


def _run_ticks(manager: SubsystemManager, count: int, asked_to_stop: Callable[[], bool], *, bar: bool) -> None:
    with _counting(count) if bar else nullcontext(range(count)) as ticks:
        for _ in ticks:
            if manager.pace.held or manager.pace.speed < 1:
                _wait_for_turn(manager, asked_to_stop)
            if asked_to_stop() or not manager.running:
                break
            manager.tick()


def _wait_for_turn(manager: SubsystemManager, asked_to_stop: Callable[[], bool]) -> None:
    """Waits while the inspector or the console holds the ticks. Only a speed below 1 is slower than full speed."""
    pace, began = manager.pace, time.perf_counter()
    while manager.running and not asked_to_stop():
        is_due = pace.held or pace.speed >= 1 or time.perf_counter() - began >= manager.time.step / pace.speed
        if is_due and pace.take_turn():
            return
        time.sleep(_POLL_SECONDS)
        manager.advance(0)


@contextmanager
def _counting(count: int) -> Iterator[Iterable[int]]:
    """Yields `range(count)`. On a terminal, iterating it moves a progress bar."""
    if not (err.is_interactive and sys.stderr.isatty()):
        yield range(count)
        return
    columns = BarColumn(), MofNCompleteColumn(), 'ticks', TimeRemainingColumn()
    # What the game prints goes above the bar, unless it was sent to a file.
    with Progress(*columns, console=err, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield progress.track(range(count), total=count)
