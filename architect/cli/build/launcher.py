"""What a built game runs: `architect play`, on the project that was bundled with it."""

import argparse
import multiprocessing
import os
import sys
from contextlib import chdir
from pathlib import Path
from typing import Any

from ... import cli
from ...persistent import location
from .. import play
from .log import open_log, show_failure

_NEED_THE_SOURCE = '--watch', '--inspect', '--inspect-port'
_OUTPUT_FILES = 'record', 'screenshot', 'trace'


def main(name: str, conf_file: str, default_flags: list[str]) -> int:
    multiprocessing.freeze_support()  # or each process that the game starts would be another game
    location.game_name = name
    os.environ['ARCHITECT_DATA_DIR'] = str(location.data_folder())  # it may be relative, and we change folder below
    is_double_click = not sys.argv[1:] and not (sys.stderr and sys.stderr.isatty())
    log = open_log(location.data_folder(), name)
    flags = sys.argv[1:] or default_flags
    args = parse(name, flags)
    outputs = [f'--{key}={Path(file).absolute()}' for key in _OUTPUT_FILES if (file := getattr(args, key))]
    conf = Path(vars(sys)['_MEIPASS'], conf_file)
    with chdir(conf.parent):  # the game may open its files by relative paths
        status = cli.main(['play', str(conf), *flags, *outputs])
    if status == 1 and is_double_click:
        show_failure(name, log)
    return status


def parse(name: str, flags: list[str]) -> argparse.Namespace:
    """Checks `play`'s options, as a built game takes them. Raises `SystemExit` for a wrong one."""
    parser = _Parser(prog=name.replace('%', '%%'), allow_abbrev=False)
    play.add_arguments(parser)
    parser.add_argument('--traceback', action='store_true', help="show an error's whole traceback")
    args = parser.parse_args(['.', *flags])
    for flag in flags:
        if (option := flag.partition('=')[0]) in _NEED_THE_SOURCE:
            parser.error(
                f"{option} is a developer's tool, which a built game doesn't have. Use it with architect play."
            )
    return args


class _Parser(argparse.ArgumentParser):
    def add_argument(self, *names: Any, **options: Any) -> argparse.Action:
        if names[0] in ('project', *_NEED_THE_SOURCE):
            options['help'] = argparse.SUPPRESS
        return super().add_argument(*names, **options)
