"""Boot a project without ticking, and print its plugin order, schedule, queries and data files."""

import argparse
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from ..base.source import label, place, where
from ..core.conf import Conf
from ..core.loader import BUNDLED
from ..core.manager import SubsystemManager
from ..core.plugin import plugin_info
from ..level import DataFiles
from ..query.mark import Queries
from ..room.kinds import Kinds
from ..room.storage import SqliteStorage
from ..room.worker import Worker
from ..sched.scheduler import Scheduler
from ..sched.task import Task
from .options import add_project
from .terminal import Row, counted, out, print_section


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)


def execute(args: argparse.Namespace) -> int:
    # A mistake that was only logged would pass the check.
    conf = Conf(args.project, overrides={'ON_ERROR': 'raise'})
    manager = SubsystemManager(conf=conf)
    kinds = Kinds(manager.conf) if conf.mentions('ROOMS') else None
    files = manager.get(DataFiles)
    with files.collecting(), manager:
        print_section('Plugins, in attach order', list(_plugins(manager)))
        print_section('Subsystems', [(label(type(each)), where(type(each))) for each in manager.subsystems])
        print_section(f'Each tick ({conf["TICK_RATE"]:g} Hz)', _tasks(manager.tick_sched))
        for period, scheduler in manager.tick_sched.fixed_schedulers.items():
            print_section(f'Every {period:g} s', _tasks(scheduler))
        if frame := _tasks(manager.render_sched):
            print_section('Each frame', frame)
        print_section('Queries', list(_queries(manager)))
        if paths := files.paths():
            print_section('Data files', [(place(path),) for path in paths])
    if kinds:
        _boot_each_kind(conf)
        print_section('Rooms', list(_kinds(kinds)))
    out.print(f'{conf["MOD_NAME"]} {conf["MOD_VERSION"]} boots and stops without a mistake.', style='green')
    return 0


def _boot_each_kind(conf: Conf) -> None:
    with TemporaryDirectory() as folder, closing(SqliteStorage(Path(folder, 'rooms.db'))) as storage:
        Worker(conf, storage).try_each_kind()


def _kinds(kinds: Kinds) -> Iterator[Row]:
    for name, kind in kinds.items():
        yield name, counted(kind.seats, 'seat', 'seats') if kind.seats else 'service', kind.scene or ''


def _plugins(manager: SubsystemManager) -> Iterator[Row]:
    for plugin in manager.plugins.values():
        info = plugin_info(type(plugin))
        assert info is not None
        is_bundled = info.cls.__module__.startswith(f'{BUNDLED}.')  # and so its path is of no use to the reader
        yield info.name, str(info.version), f'$vendor.{info.name}' if is_bundled else where(info.cls), info.needs


def _tasks(scheduler: Scheduler) -> list[Row]:
    return [(task.phase, task.label, task.origin, _conditions(task)) for task in scheduler.tasks()]


def _conditions(task: Task) -> str:
    return ', '.join(word for word, holds in (('conditional', task.when), ('also while paused', task.always)) if holds)


def _queries(manager: SubsystemManager) -> Iterator[Row]:
    for query in manager.get(Queries).bound:
        matches = '' if query.mode == 'once' else counted(len(query.matches), 'match', 'matches')
        yield query.label, query.text, query.mode, matches
