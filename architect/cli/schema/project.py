"""Boots a project as `serve` does, and describes it as data that JSON can hold."""

import asyncio
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from ...base.codec import Codec
from ...core.config.conf import Conf
from ...core.manager import SubsystemManager
from ...remote.endpoint import Endpoint
from ...remote.schema import Entry, Types, describe_schema
from ...room.kinds import Kinds, with_temporary_saves
from ...room.room import Room
from ...room.storage import SqliteStorage
from ...room.worker import Worker


def describe_project(project: str) -> Entry:
    """Returns the schema that the project's server sends, with `rooms` added. No save of the project is opened."""
    from ...inspector.json_values import to_json  # so that the other commands start without the inspector

    with TemporaryDirectory() as scratch:
        # A mistake that was only logged would leave a gap in the schema.
        conf = Conf(project, overrides={'ON_ERROR': 'raise', 'SEED': 0, 'SAVE_FILE': Path(scratch, 'saves.db')})
        if conf.mentions('ROOMS') and Kinds(conf):
            with closing(SqliteStorage(Path(scratch, 'rooms.db'))) as storage:
                schema = asyncio.run(_describe_rooms(Worker(with_temporary_saves(conf, scratch), storage)))
        else:
            manager = SubsystemManager(conf=conf, side='server')
            manager.get(Endpoint)  # before the boot, which it adds checks to
            with manager:
                schema = _describe(manager) | {'rooms': {}}
    return {key: to_json(value) for key, value in schema.items()}


def _describe(manager: SubsystemManager, types: Types | None = None) -> Entry:
    return describe_schema(manager.get(Endpoint).contract, manager.world.components.values(), types=types)


async def _describe_rooms(worker: Worker) -> Entry:
    """A kind that has no seats is left out, because no client can join it. A room boots only in an event loop."""
    with ExitStack() as stack:
        rooms: dict[str, Room] = {}
        for name, kind in worker.kinds.items():  # all of them first, because each may import more subclasses
            rooms[name] = Room(worker, f'{name}.0', kind, 0, None).boot()
            stack.callback(rooms[name].stop)
        types = Types(Codec(finite=True))
        schemas = {name: _describe(room.manager, types) for name, room in rooms.items() if room.kind.seats}
        defaults = {name: worker.kinds.options(name).build({}) for name in schemas}
        options = {name: None if each is None else types.key_of(type(each)) for name, each in defaults.items()}
    lists = {key: _merged(schemas, key) for key in ('components', 'methods', 'events')}
    return lists | {'classes': types.classes, 'rooms': options}


def _merged(schemas: dict[str, Entry], key: str) -> list[Entry]:
    """Lists each entry once, with its `kinds` if some kind lacks it. Kinds may define one name in different ways."""
    found: dict[str, tuple[Entry, list[str]]] = {}
    for kind, schema in schemas.items():
        for entry in schema[key]:
            found.setdefault(repr(entry), (entry, []))[1].append(kind)
    return [entry if len(kinds) == len(schemas) else entry | {'kinds': kinds} for entry, kinds in found.values()]
