"""`--record`: writes the run to a file, for `architect replay`."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from ...base.errors import UsageError
from ...core.manager import SubsystemManager
from ..terminal import as_text, err
from . import Option


class RecordOption(Option):
    single_world_only = {'record': 'To record one world, serve it without rooms.'}

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument('--record', metavar='FILE', help='write the run to this file, for architect replay')

    def check(self, args: argparse.Namespace) -> None:
        if args.record is not None and args.watch:
            raise UsageError(
                "--record can't be used with --watch, because a replay runs one version of the game.\n"
                '  Leave one of them out.'
            )

    @contextmanager
    def before_boot(self, manager: SubsystemManager, args: argparse.Namespace) -> Iterator[None]:
        if args.record is None:
            yield
            return
        from ...replay import record  # it is imported only if it is needed

        with record(manager, args.record):
            privacy = 'It will hold any logins and typed text, so only you can read it.'
            err.print(f'Recording to {as_text(args.record)}. {privacy}', style='dim')
            yield
