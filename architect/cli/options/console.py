"""`--console`: runs text commands from standard input."""

import argparse

from ...core.manager import SubsystemManager
from . import Option


class ConsoleOption(Option):
    single_world_only = {'console': 'Use it with architect run.'}

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument('--console', action='store_true', help='run the commands that are typed or piped in')

    def on_ready(self, manager: SubsystemManager, args: argparse.Namespace) -> None:
        if args.console:
            from ..console import Console  # it loads only if it is used

            Console(manager, full_tracebacks=args.traceback).open()
