"""`--inspect` and `--inspect-port`: serve the inspector."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ...core.manager import SubsystemManager
from ..terminal import err
from . import Option, whole_number

if TYPE_CHECKING:
    from ...inspector import Inspector


class InspectOption(Option):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add('--inspect', action='store_true', help='serve the inspector to this machine, and print its URL')
        add('--inspect-port', metavar='N', type=whole_number, help='the same, on this port (default: any that is free)')

    @contextmanager
    def before_boot(self, manager: SubsystemManager, args: argparse.Namespace) -> Iterator[None]:
        """It opens first, so that a port in use stops the run before the game has done anything."""
        with serving(args, manager):
            yield


@contextmanager
def serving(args: argparse.Namespace, manager: SubsystemManager | None = None) -> Iterator[Inspector | None]:
    """Yields an inspector, or None if none was asked for."""
    if not args.inspect and args.inspect_port is None:
        yield None
        return
    from ...inspector import Inspector  # it loads only if it is used

    with Inspector(args.inspect_port or 0) as inspector:
        if manager:  # first, because a script may connect as soon as it has read the URL
            inspector.add(manager)
        err.print(f'The inspector is at {inspector.url}')
        yield inspector
