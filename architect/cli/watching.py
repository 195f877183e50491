"""`architect run --watch`: data files are read again when they are edited."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..base.source import place
from ..core.manager import SubsystemManager
from ..level import DataError, DataFiles
from ..sched.task import Slot
from .errors import report
from .terminal import counted, err

_SECONDS_BETWEEN_LOOKS = 0.25


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--watch', action='store_true', help='reload templates and other data files when edited')


@contextmanager
def applied(manager: SubsystemManager, args: argparse.Namespace) -> Iterator[None]:
    if not args.watch:
        yield
        return
    files = manager.get(DataFiles)
    task = manager.tick_sched.add_task(_Watcher(files, full_tracebacks=args.traceback).look, Slot.Receive, always=True)
    err.print(f'Watching {counted(len(files.paths()), "data file")}.', style='dim')
    try:
        yield
    finally:
        task.cancel()


class _Watcher:
    """Looks at the start of a tick, so game code never sees half a reload. No edit can crash the game."""

    def __init__(self, files: DataFiles, *, full_tracebacks: bool) -> None:
        self._files, self._full = files, full_tracebacks
        self._due = 0.0
        self._seen = files.edits()

    def look(self, dt: float) -> None:
        if time.monotonic() < self._due:
            return
        earlier, self._seen = self._seen, self._files.edits()
        # An editor may empty a file and then fill it, so an edit must hold still for two looks.
        if self._seen and self._seen == earlier:
            self._reload()
        self._due = time.monotonic() + _SECONDS_BETWEEN_LOOKS

    def _reload(self) -> None:
        try:
            self._files.reload()
        except DataError as error:
            report(error, full=self._full)
            err.print('The data stays as it was.', style='yellow')
        except Exception as error:  # from a plugin's loader, or from a listener
            report(error, full=self._full)
        else:
            err.print(f'Reloaded {", ".join(map(place, self._seen))}.', style='green')
