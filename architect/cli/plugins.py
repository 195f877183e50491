"""List the plugins that can be found: the project's, installed ones and bundled ones."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from ..core.config.conf import Conf
from ..core.declarations import PluginInfo
from ..core.discovery.loader import PluginLoader
from .errors import report
from .terminal import Row, err, print_section

_GROUPS = {'$user': "The project's", '': 'Installed', '$vendor': 'Bundled'}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'project', metavar='DIR', nargs='?', help='the folder that holds conf.py (default: this one, if it has one)'
    )


def execute(args: argparse.Namespace) -> int:
    project = args.project or ('.' if Path('conf.py').is_file() else None)
    loader = PluginLoader(Conf(project))
    groups: dict[str, list[Row]] = {prefix: [] for prefix in _GROUPS}
    broken: dict[str, BaseException] = {}
    for spec in loader.available():
        rows = groups[spec.partition('.')[0] if spec.startswith('$') else '']
        try:
            rows += [row for found in loader.find(spec) or () for row in _rows(spec, found.info)]
        except (Exception, SystemExit) as error:  # importing a plugin runs its code
            rows.append((spec, '', "can't be loaded"))
            broken[spec] = error
    for prefix, rows in groups.items():
        if project or prefix != '$user':
            print_section(_GROUPS[prefix], rows)
    for spec, failure in broken.items():
        err.print(f"{spec} can't be loaded.", style='yellow')
        report(failure, full=args.traceback)
    return 0


def _rows(spec: str, info: PluginInfo) -> Iterator[Row]:
    # Settings and deps use the plugin's own name, so it is shown where its module's differs.
    title = spec if spec.rpartition('.')[2] == info.name else f'{spec} ({info.name})'
    summary = info.cls.__doc__ or sys.modules[info.cls.__module__].__doc__ or ''
    yield title, str(info.version), summary.strip().partition('\n')[0]
    if info.deps:
        yield '', '', info.needs
