"""`--watch`: reloads code, conf.py, data files and images when they are edited."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from ...core.manager import SubsystemManager
from . import Option


class WatchOption(Option):
    single_world_only = {'watch': 'Use it with architect run.'}

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument('--watch', action='store_true', help='reload code, data files and images when edited')

    @contextmanager
    def before_boot(self, manager: SubsystemManager, args: argparse.Namespace) -> Iterator[None]:
        if not args.watch:
            yield
            return
        from ..watcher import FileWatcher  # watchdog is imported only if it is needed

        with FileWatcher(manager, full_tracebacks=args.traceback).watching():
            yield
