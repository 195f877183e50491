"""The `architect` command.

Each command is a module or package listed in `COMMANDS`. Its docstring is its help text, `add_arguments(parser)`
declares its options, and `execute(args)` returns the exit status. `main` reports any error that it raises.

The options that several commands share are in `options/`. launch.py applies them around the loops of `run`, `play` and
`serve`. terminal.py, errors.py and interrupts.py handle output, error reports and Ctrl-C.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from . import build, check, loadtest, new, play, plugins, replay, run, schema, serve
from .errors import report, tidy_logging
from .interrupts import INTERRUPTED
from .terminal import flush_each_line, outlive_terminal, reader_has_left

__all__ = ['main']

COMMANDS = {
    'new': new,
    'check': check,
    'plugins': plugins,
    'schema': schema,
    'run': run,
    'play': play,
    'serve': serve,
    'replay': replay,
    'loadtest': loadtest,
    'build': build,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the `architect` command with `argv`, or with the process's arguments, and returns the exit status.

    An error is printed, not raised, but a wrong command line raises `SystemExit`. Call it on the main thread, which is
    where signals arrive.
    """
    args = _parser().parse_args(argv)
    args.argv = sys.argv[1:] if argv is None else list(argv)
    os.environ.setdefault('PYGAME_HIDE_SUPPORT_PROMPT', '1')
    flush_each_line()
    outlive_terminal()
    try:
        with tidy_logging(full=args.traceback):
            status: int = COMMANDS[args.command].execute(args)
    except (Exception, KeyboardInterrupt) as error:
        if not reader_has_left(error):
            report(error, full=args.traceback)
        return INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog='architect',
        description='Make, check, run, play, serve, load-test and build Architect projects.',
        allow_abbrev=False,
    )
    parser.add_argument('--version', action='version', version=f'architect {version("architect-ecs")}')
    traceback_help = "show an error's whole traceback, the framework's frames included"
    parser.add_argument('--traceback', action='store_true', help=traceback_help)
    commands = parser.add_subparsers(title='commands', dest='command', metavar='COMMAND', required=True)
    for name, module in COMMANDS.items():
        # No abbreviations: serve would take --room for --rooms, and each new option would break someone's script.
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        # With a default of its own, this would undo a --traceback given before the command.
        command.add_argument('--traceback', action='store_true', default=argparse.SUPPRESS, help=traceback_help)
    return parser
