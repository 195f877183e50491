"""Boot a project without ticking, and print its plugin order, schedule, queries, commands and data files."""

import argparse
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..core.checks import logged_warnings
from ..core.config.conf import Conf
from ..core.description import Item
from ..core.manager import SubsystemManager
from ..level import DataFiles
from ..remote.description import logins_in, remote_methods_in
from ..room.kinds import Kinds, with_temporary_saves
from ..room.storage import SqliteStorage
from ..room.worker import Worker
from .declared import has_network, scanned_classes, unlisted_modules
from .options import add_project
from .terminal import Row, counted, out, print_section

_FRAMEWORK_SECTIONS = {
    'plugins',
    'subsystems',
    'schedule',
    'queries',
    'commands',
    'data_files',
    'remote_methods',
    'logins',
    'notes',
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)


def execute(args: argparse.Namespace) -> int:
    with TemporaryDirectory() as scratch:
        # A mistake that was only logged would pass the check. And a check must not touch the game's saves.
        _check(Conf(args.project, overrides={'ON_ERROR': 'raise', 'SAVE_FILE': Path(scratch, 'saves.db')}))
    return 0


def _check(conf: Conf) -> None:
    manager = SubsystemManager(conf=conf)
    kinds = Kinds(manager.conf) if conf.mentions('ROOMS') else None
    with manager.get(DataFiles).collecting(), manager:
        classes = scanned_classes(conf)
        description = manager.describe()
        _print_manager(description, conf['TICK_RATE'], has_network(classes))
    guards = _check_rooms(conf, kinds) if kinds else {}
    # Each kind of room may list modules of its own, which the manager above has not seen.
    by_kind = {name: scanned_classes(Conf(conf, overrides=kind.conf)) for name, kind in (kinds or {}).items()}
    room_classes = [cls for each in by_kind.values() for cls in each]
    methods = [*description['remote_methods'], *remote_methods_in(room_classes)]
    if methods:
        print_section('Remote methods', list(dict.fromkeys((each['name'], each['origin']) for each in methods)))
        rows: list[Row] = [(name, _login(logins_in(each), guards.get(name))) for name, each in by_kind.items()]
        print_section('Logins', rows or [(_login(description['logins']),)])
    warnings = logged_warnings(conf)  # the log has printed these already
    warned_files = tuple(warning.partition(' declares ')[0] + ' declares ' for warning in warnings)
    unlisted = [note for note in unlisted_modules(conf, [*classes, *room_classes]) if not note.startswith(warned_files)]
    notes = [note for note in description['notes'] if not (isinstance(note, str) and note in warnings)]
    _print_if_any('Notes', _plain_rows([*unlisted, *notes]))
    if warnings:
        out.print(f'See the {counted(len(warnings), "warning")} above.', style='yellow')
    out.print(f'{conf["MOD_NAME"]} {conf["MOD_VERSION"]} boots and stops without errors.', style='green')


def _check_rooms(conf: Conf, kinds: Kinds) -> dict[str, str | None]:
    """Boots a room of each kind, and prints the kinds. Returns what checks the logins to each."""
    for name in kinds:
        kinds.options(name)  # here, an error can still name the line of conf.py
    with TemporaryDirectory() as scratch, closing(SqliteStorage(Path(scratch, 'rooms.db'))) as storage:
        guards = Worker(with_temporary_saves(conf, scratch), storage).try_each_kind()
    rows: list[Row] = [
        (name, counted(kind.seats, 'seat') if kind.seats else 'service', kind.scene or '')
        for name, kind in kinds.items()
    ]
    print_section('Rooms', rows)
    return guards


def _print_manager(description: dict[str, list[Any]], tick_rate: float, uses_network: bool) -> None:
    print_section('Plugins, in attach order', [_plugin_row(each) for each in description['plugins']])
    print_section('Subsystems', _plain_rows(description['subsystems']))
    for each in description['schedule']:
        rows = list(_task_rows(each['tasks'], uses_network))
        if each['scheduler'] == 'tick':
            print_section(f'Each tick ({tick_rate:g} Hz)', rows)
        elif each['scheduler'] == 'fixed':
            print_section(f'Every {each["period"]:g} s', rows)
        else:
            _print_if_any('Each frame', rows)
    print_section('Queries', [_query_row(each) for each in description['queries']])
    commands = [each for each in description.get('commands', ()) if each['name'] != 'help']
    _print_if_any('Text commands', [_command_row(each) for each in commands])
    _print_if_any('Data files', _plain_rows(description['data_files']))
    for name, items in description.items():
        if name not in _FRAMEWORK_SECTIONS:
            _print_if_any(name, _plain_rows(items))


def _print_if_any(title: str, rows: list[Row]) -> None:
    if rows:
        print_section(title, rows)


def _plain_rows(items: list[Any]) -> list[Row]:
    """A dict gives one cell for each value. Any other item is one cell."""
    rows = [[str(cell) for cell in (item.values() if isinstance(item, dict) else [item])] for item in items]
    width = max(map(len, rows), default=0)
    return [row + [''] * (width - len(row)) for row in rows]


def _plugin_row(plugin: Item) -> Row:
    needs = f'needs {", ".join(plugin["deps"])}' if plugin['deps'] else ''
    return plugin['name'], plugin['version'], plugin['origin'], needs


def _task_rows(tasks: list[Item], uses_network: bool) -> Iterator[Row]:
    for task in tasks:
        is_network_task = task['origin'] == 'architect' and task['name'].startswith('Endpoint.')
        if uses_network or not is_network_task:
            conditions = {'conditional': task['conditional'], 'also while paused': task['always']}
            yield task['phase'], task['name'], task['origin'], ', '.join(filter(conditions.get, conditions))


def _query_row(query: Item) -> Row:
    matches = '' if query['matches'] is None else counted(query['matches'], 'match', 'matches')
    note = '' if query['scheduled'] else 'not scheduled: runs only when called'
    return query['name'], query['query'], query['mode'], matches, '; '.join(filter(None, [note, query['inlining']]))


def _command_row(command: Item) -> Row:
    return command['usage'], command['handler'], f'needs {command["permission"]!r}' if command['permission'] else ''


def _login(methods: list[Item], guard: str | None = None) -> str:
    if not methods:
        return f'{guard} checks them.' if guard else 'Anyone may join: no method is marked @Authenticate.'
    return f'{methods[0]["name"]} ({methods[0]["origin"]}) checks them.'
