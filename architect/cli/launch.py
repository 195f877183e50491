"""What `run`, `play` and `serve` share: their options, and everything that happens before and after the loop."""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from ..core.config.conf import Conf
from ..core.declarations import Side
from ..core.manager import SubsystemManager
from .interrupts import stop_signals
from .options import add_project, console, inspect, profile, record, save, seed, watch
from .terminal import counted, err

OPTIONS = (
    seed.SeedOption(),
    console.ConsoleOption(),
    profile.ProfileOption(),
    inspect.InspectOption(),
    save.SaveOption(),
    record.RecordOption(),
    watch.WatchOption(),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    for option in OPTIONS:
        option.add_arguments(parser)


def manager_for(args: argparse.Namespace, side: Side, **defaults: object) -> SubsystemManager:
    overrides = {key: value for option in OPTIONS for key, value in option.conf_overrides(args).items()}
    return SubsystemManager(conf=Conf(args.project, defaults=defaults, overrides=overrides), side=side)


@contextmanager
def started(
    manager: SubsystemManager, args: argparse.Namespace, verb: str, *, real_time: bool = True
) -> Iterator[Callable[[], bool]]:
    """Runs the manager during the block, with the options applied. Yields the function from `stop_signals`."""
    for option in OPTIONS:
        option.check(args)
    conf = manager.conf
    with stop_signals() as asked_to_stop, ExitStack() as stack:
        for option in OPTIONS:
            stack.enter_context(option.before_boot(manager, args))
        stack.enter_context(manager)
        for option in OPTIONS:
            stack.enter_context(option.after_boot(manager, args))
        pace = f'{conf["TICK_RATE"]:g} Hz. Ctrl-C stops it' if real_time else 'full speed'
        err.print(f'{verb} {conf["MOD_NAME"]} {conf["MOD_VERSION"]} with seed {manager.seed}, at {pace}.', style='dim')
        for option in OPTIONS:
            option.on_ready(manager, args)
        began, resumed_at = time.perf_counter(), manager.time.elapsed
        yield asked_to_stop
        took = time.perf_counter() - began
    ran = counted(manager.time.all_ticks, 'tick')
    err.print(f'Ran {ran} ({manager.time.elapsed - resumed_at:,.2f} s of game time) in {took:,.2f} s.', style='dim')
