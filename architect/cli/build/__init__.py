"""Build a program that plays a project, and needs no Python."""

import argparse
from importlib.util import find_spec

from ...base.errors import UsageError
from ..options import add_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add = parser.add_argument
    add('--out', metavar='FOLDER', required=True, help='where to put it: a new or empty folder, or an earlier build')
    add('--one-file', action='store_true', help='make a single file, which starts more slowly')
    add('--include', metavar='PATTERN', action='append', default=[], help='add these files; may be repeated')
    add('--exclude', metavar='PATTERN', action='append', default=[], help='leave these out; may be repeated')
    add('--default-flags', metavar='TEXT', default='', help="play's options for a double click, as in '--save game.db'")
    add('--terminal', action='store_true', help='on Windows, open a terminal beside the window')


def execute(args: argparse.Namespace) -> int:
    if not all(map(find_spec, ('PyInstaller', 'pygame', 'pygame_gui'))):
        raise UsageError("Building needs PyInstaller and pygame.\n  Install the extra 'build'.")
    from .steps import build  # it loads only if it is used

    build(args)
    return 0
