"""Plays the session that frames.json keeps. Running this file writes frames.json again.

Other clients are tested against that file, so change it only to add to the protocol.
"""

import datetime as dt
import enum
import json
import math
import sys
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple, TypedDict
from unittest import mock
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
from msgspec import msgpack
from pyglm.glm import ivec2, mat2, quat, vec2

from architect import Component, Entity, Event, Remote, SubsystemManager, SubsystemServer, component_info, field
from architect.base.codec import Codec
from architect.base.patchable import Patchable
from architect.persistent import restore, snapshot
from architect.remote import Caller, MemoryLink, Refused, Replication, Rpc

FILE = Path(__file__).with_name('frames.json')


class Team(enum.Enum):
    RED, BLUE = 1, 2


class Status(enum.IntFlag):
    FAST, WET = 1, 2


@dataclass
class Item:
    weight: int = 1


@dataclass
class Axe(Item):
    edge: float = 0.5


@dataclass
class Tree:
    children: 'list[Tree]'


class Cell(NamedTuple):
    column: int
    row: int


class Stats(TypedDict):
    kills: int


@dataclass(frozen=True)
class Scroll(Patchable):
    text: str

    def to_data(self):
        return self.text

    @classmethod
    def from_data(cls, data: str):
        return cls(data)

    def patch_from(self, older):
        return self.text.removeprefix(older.text) if self.text.startswith(older.text) else None

    def patched(self, patch):
        return Scroll(self.text + patch)


@Component(replicate=True)
class Position:
    x: float = field(default=0.0, precision=0.02)
    y: float = field(default=0.0, precision=0.02)


@Component(replicate=True, packed=True)
class Heat:
    degrees: float = field(default=0.0, dtype='float32')
    lit: bool = False


@Component(replicate=True)
class Motion:
    speed: float = 0.0
    velocity: vec2 = field(default=vec2())
    aim: tuple[float, float] = field(default=(0.0, 0.0), precision=0.5)


@Component(replicate=True)
class Burning: ...


@Component(replicate=True)
class Bag:
    items: list[str] = field(default_factory=list)
    counts: dict[str, list[int]] = field(default_factory=dict)


@Component
class Chest(Bag):
    locked: bool = True


@Component(replicate='owner')
class Diary:
    scroll: Scroll
    cache: object = field(default=None, transient=True)


@Component(replicate='input')
class Steer:
    dx: float = 0.0


@Component(replicate=True, singleton=True)
class Score:
    goals: int = 0


@Component
class Secret:
    password: str = ''


@Component(replicate=True)
class Everything:
    nothing: None = None
    yes: bool = True
    text: str = 'héllo 🌍'
    data: bytes = b'\x00\xff'
    negative: int = -70000
    long: int = 2**63
    huge: int = 2**70
    target: Entity = 1
    whole: float = 3
    not_a_number: float = math.nan
    unset: float = None
    choice: Literal['a', 2] = 'a'
    team: Team = Team.BLUE
    status: Status = Status.FAST | Status.WET
    unnamed_bits: Status = Status.FAST | 64
    pair: tuple[int, str] = (1, 'a')
    many: tuple[int, ...] = (1, 2)
    unique: set[int] = field(default={2, 1})
    recent: deque[int] = field(default=deque([1], 3))
    cell_size: ivec2 = field(default=ivec2(1, -2))
    turn: quat = field(default=quat(1, 0, 0, 0))
    matrix: mat2 = field(default=mat2(1, 2, 3, 4))
    by_number: dict[int, str] = field(default={2: 'b', 1: 'a'})
    by_cell: dict[Cell, int] = field(default={Cell(1, 2): 3})
    item: Item = field(default=Item(2))
    axe: Item = field(default=Axe())
    tree: Tree = field(default=Tree([Tree([])]))
    stats: Stats = field(default={'kills': 1})
    path: PurePosixPath = field(default=PurePosixPath('a/b'))
    uuid: UUID = field(default=UUID(int=1))
    price: Decimal = field(default=Decimal('1.50'))
    day: dt.date = dt.date(2026, 1, 2)
    moment: dt.datetime = dt.datetime(2026, 1, 2, 3, 4, tzinfo=dt.UTC)
    folded: dt.datetime = field(default=dt.datetime(2026, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo('Europe/Paris')))
    noon: dt.time = dt.time(12)
    wait: dt.timedelta = dt.timedelta(seconds=90)
    grid: np.ndarray = field(default_factory=lambda: np.array([[1, 2]], np.int16))
    maybe: int | None = None
    union_scalar: int | str | Item | list[int] = 'a'
    union_class: int | str | Item | list[int] = field(default=Axe())
    union_other: int | str | Item | list[int] = field(default=[1])
    any_plain: Any = field(default={'a': [1, None]})
    any_tagged: Any = field(default={3})


@Remote(from_clients=True)
class Waved(Event):
    hand: str
    times: int = 1


@SubsystemServer
class Legs:
    @Remote
    def walk(self, caller: Caller, x: float, *, fast: bool = False) -> Cell:
        if fast:
            raise Refused('No running.')
        caller.emit(Waved('left', 2))
        caller.call('Screen.flash', 'red')
        return Cell(int(x), 0)


def steps(server):
    """Makes each step's changes, and yields what it shows, and any messages that the client sends."""
    world, rpc = server.world, server.get(Rpc)
    movers = [world.spawn(Position(i, -i)) for i in range(40)]
    hero = world.spawn(Position(), Motion(), Heat(0.1), Diary(Scroll('Dear')), Steer(), Secret('swordfish'))
    world.singleton(Score).goals = 1
    yield 'A login, the schema and the first state', ['hello', 1, None, None, None, 2]
    rpc.callers[0].entity = hero
    yield ('An avatar, with its components for the owner',)
    world.spawn(Everything(), Burning())
    yield ('Every kind of value, and a tag',)
    for x, y in (-1.0, 4.0), (-600.0, 1200.0), (1e6, 1e12), (math.inf, None), (0.013, 0.0):
        for entity in movers[0], movers[1], movers[2], movers[9], movers[39]:
            world.get(entity, Position).x, world.get(entity, Position).y = x, y
        yield (f'Fields with a precision become {x} and {y}',)
    world.get(movers[0], Position).x += 0.001
    world.get(hero, Steer).dx = 1.0
    yield ('A change within the precision, and a change to an input, send nothing',)
    world.add(hero, Motion(0.1, vec2(0.1, -2), (1.3, -0.7)))
    world.add(hero, Heat(36.6, lit=True))
    world.get(movers[3], Position).y = 7
    world.singleton(Score).goals = 2
    yield ('Columns of float64, float32, vectors and plain values',)
    bag = Bag([f'item {i}' for i in range(30)], {key: list(range(60)) for key in 'abc'})
    world.add(hero, bag)
    yield ('A large list and a large map',)
    bag.items = [*bag.items[1:5], 'changed', *bag.items[6:], 'new']
    bag.counts['b'][7] = -1
    bag.counts['d'] = [1]
    del bag.counts['a']
    yield ('Edits: an item is set, a key is deleted, and a list is spliced',)
    world.get(hero, Diary).scroll = Scroll('Dear diary')
    yield ("A Patchable's own patch. The patch of a Scroll is text to append",)
    world.add(hero, Chest())
    world.remove(hero, Motion)
    world.despawn_many(movers[4:39])
    yield ("Removals, despawns, and a subclass in its base's place",)
    yield (
        'Calls and events, by number and by name',
        ['call', 1, 0, [2.0], {}],
        ['call', 2, 'Legs.walk', [2.0], {'fast': True}],
        ['call', 3, 99, [], {}],
        ['event', 0, ['right', 1]],
    )
    world.spawn(late_component()(7))
    yield ('The schema grows',)
    restore(server, snapshot(server))
    yield ('A load: a reset with a new epoch',)
    server.get(Replication).send_rate = 10
    while server.time.all_ticks % 2 == 0:
        yield ('Between two states, nothing is sent',)
    yield ('The send rate is halved',)
    rpc.callers[0].kick('Go.')
    yield ('A kick waits for the next state',)
    yield ('The last message',)


def late_component():
    @Component(replicate=True)
    class Late:
        number: int

    return Late


def play():
    """Returns the content of frames.json. Each `world` comes from the server's own world, and not from the frames."""
    module, link, kept = sys.modules[__name__], MemoryLink(), []
    with (
        mock.patch('secrets.token_urlsafe', return_value='token'),
        mock.patch('secrets.token_hex', side_effect=['first', 'second', 'third']),
        SubsystemManager(module, side='server', conf={'SEED': 1}) as server,
    ):
        server.get(Rpc).accept(link.other)
        for note, *sent in steps(server):
            if sent:
                link.send(msgpack.encode(sent))
            server.tick()
            frames = list(iter(link.receive, None))
            owned = [server.get(Rpc).callers[0].entity] if server.get(Rpc).callers else server.world
            world = world_data(server.world, owned)
            step = {'note': note, 'client': to_json(sent), 'frames': [frame.hex() for frame in frames]}
            step['messages'] = to_json([message for frame in frames for message in msgpack.decode(frame)])
            before = kept[-1][1] if kept else {}
            step['changed'] = {key: world.get(key) for key in before | world if before.get(key) != world.get(key)}
            kept.append((step, world))
    return [step for step, _ in kept]


def world_data(world, owned):
    """What a client should hold, as JSON: the plain data of each component by entity."""
    codec, data = Codec(exact=True), {}
    for entity, components in [(0, world.singletons()), *((each, world.components_of(each)) for each in world)]:
        for component in components:
            info = component_info(component.__class__)
            if info.replicate is True or (info.replicate and entity in owned):
                fields = codec.record(info.cls).encode(info.cls() if info.replicate == 'input' else component)
                fields |= {name: nearest(fields[name], step) for name, step in info.field_options('precision').items()}
                data.setdefault(str(int(entity)), {})[info.name] = to_json(fields)
    return data


def nearest(value, step):
    if type(value) is list:
        return [nearest(part, step) for part in value]
    return value if value is None or math.isinf(value) else round(value / step) / (1 / step)


def to_json(value):
    """Wraps what JSON can't hold, as docs/protocol.md describes."""
    match value:
        case bytes():
            return {'$bytes': value.hex()}
        case float() if not math.isfinite(value):
            return {'$float': json.dumps(value)}
        case int() if abs(value) >= 2**53:
            return {'$int': str(value)}
        case list() | tuple():
            return [to_json(item) for item in value]
        case dict() if all(type(key) is str for key in value):
            return {key: to_json(item) for key, item in value.items()}
        case dict():
            return {'$map': to_json(list(value.items()))}
    return value


if __name__ == '__main__':
    lines = [',\n'.join(f'  {json.dumps(key)}: {json.dumps(item)}' for key, item in step.items()) for step in play()]
    FILE.write_text('[{\n' + '\n}, {\n'.join(lines) + '\n}]\n')
