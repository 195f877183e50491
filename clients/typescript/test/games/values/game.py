"""Sends each kind of value in every way, and checks what comes back. test/values.ts has the same in JavaScript."""

import datetime as dt
import enum
import math
import types
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict
from uuid import UUID

import numpy as np
from pyglm.glm import i64vec2, mat2, quat, vec2

from architect import Component, Entity, Event, SubsystemClient, SubsystemManager, SubsystemServer, field
from architect.remote import Caller, Refused, Remote


class Team(enum.Enum):
    RED, BLUE = 1, 2


class Status(enum.Flag):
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
    title: NotRequired[str]


@dataclass
class Scroll:
    lines: dict[int, str]

    def to_data(self):
        return self.lines

    @classmethod
    def from_data(cls, data: dict[int, str]):
        return cls(data)


class Spell(Scroll): ...


@Component
class Declared:
    by_number: dict[int, int]


EDGES = [sign * (2**bits + step) for bits in (31, 32, 53, 63, 64, 200) for step in (-1, 0, 1) for sign in (1, -1)]
Mixed = int | str | bytes | bool | Item | Cell | Stats | Scroll | Team | list[int] | dict[int, str] | np.ndarray | None
CASES = {
    'scalars': (tuple[None, bool, str, bytes, Entity], (None, True, 'héllo 🌍\0', b'\0\xff', 2**40)),
    'long_text': (str, 'é🌍' * 300),
    'ints': (list[int], EDGES),
    'floats': (list[float], [0.1, 3.0, 2.0**40, -(2.0**63), 1e300, 5e-324]),
    'literals': (list[Literal['a', 2, True, None, b'b', 2**60, 2**70]], ['a', 2, True, None, b'b', 2**60, 2**70]),
    'enums': (tuple[Team, Status, Status], (Team.BLUE, Status.FAST | Status.WET, Status(0))),
    'collections': (tuple[tuple[int, ...], set[int], frozenset[str]], ((1, 2), {1, 2}, frozenset('a'))),
    'bounded': (deque[int], deque([1], 3)),
    'vectors': (tuple[vec2, i64vec2, quat], (vec2(0.5, 2), i64vec2(2**62, -1), quat(1, 2, 3, 4))),
    'matrix': (mat2, mat2(1, 2, 3, 4)),
    'text_keys': (dict[str, int], {'2': 1, '1': 2, '__proto__': 3, '$type': 4, '': 5}),
    'int_keys': (dict[int, str], {2: 'a', -1: 'b', 2**40: 'c', 2**63: 'd'}),
    'huge_keys': (dict[int, str], {2**70: 'a', 1: 'b'}),
    'tuple_keys': (dict[tuple[int, int], Cell], {(2, 1): Cell(1, 2)}),
    'enum_keys': (dict[Team, int], {Team.BLUE: 1, Team.RED: 2}),
    'mixed_keys': (dict[int | str, int], {'1': 1, 1: 2}),
    'family': (list[Item], [Item(2), Axe(3)]),
    'tree': (Tree, Tree([Tree([])])),
    'typed_dicts': (list[Stats], [{'kills': 1}, {'kills': 2, 'title': 'Sir'}]),
    'to_data': (list[Scroll], [Scroll({1: 'a'}), Spell({2: 'b'})]),
    'texts': (tuple[PurePosixPath, UUID, Decimal], (PurePosixPath('a/b'), UUID(int=1), Decimal('1.50'))),
    'times': (
        tuple[dt.date, dt.datetime, dt.time, dt.timedelta],
        (dt.date(2026, 1, 2), dt.datetime(2026, 1, 2, 3, 4, tzinfo=dt.UTC), dt.time(12), dt.timedelta(seconds=90)),
    ),
    'arrays': (list[np.ndarray], [np.array([[1, 2]], np.int16), np.array([2**63], np.uint64), np.array([True])]),
    'optional': (list[Item | None], [None, Axe()]),
    'union_scalars': (list[Mixed], [1, 2**40, 2**60, -(2**70), 'RED', b'a', False, None]),
    'union_classes': (list[Mixed], [Item(), Axe(), Cell(1, 2), {'kills': 1}, Scroll({1: 'a'}), Spell({})]),
    'union_others': (list[Mixed], [Team.RED, [1], {1: 'a'}, np.array([0.5])]),
    'ambiguous': (list[list[int] | set[int] | vec2], [[1], {1}, vec2(1, 2)]),
    'ambiguous_maps': (list[dict[str, int] | dict[int, int]], [{'1': 1}, {1: 1}]),
    'numbers': (list[int | float], [1, 0.5, 2**60, 1e300]),
    'any_plain': (Any, {'a': [1, 0.5, None, b'a'], '__proto__': {'constructor': True}}),
    'any_ints': (Any, EDGES),
    'any_collections': (Any, [{3}, {1: {2}}, {'$type': 'int'}, {(1, 2): 2**70}]),
    'any_tagged': (Any, [(1, {2}, {3: 4}), frozenset([1]), vec2(1, 2), Declared({1: 2**70})]),
}


def define(name, members, *bases):
    return types.new_class(name, bases, exec_body=lambda namespace: namespace.update(members, __module__=__name__))


def check(way, got, original):
    """The text also shows types and order. A deque's bound is not sent back."""
    if not (got == original if isinstance(original, deque) else repr(got) == repr(original)):
        raise Refused(f'As {way}, the server got {got!r}.')


def declare(name, hint, original):
    """Returns a value's event, the server's method that checks each way, and the client's method."""
    event = Remote(from_clients=True)(define(name, {'__annotations__': {'value': hint}}, Event))

    async def on_server(self, caller: Caller, value: hint) -> hint:
        check('an argument', value, original)
        check("an event's field", self.heard.pop(event, 'nothing'), original)
        caller.emit(event(original))
        check("a client's result", await caller.invoke(f'Page.{name}', original), original)
        return original

    def on_client(self, value: hint) -> hint: ...

    on_server.__name__ = on_client.__name__ = name
    return event, Remote(on_server), Remote(on_client)


EVENTS, CHECKS, ECHOES = zip(*(declare(name, *case) for name, case in CASES.items()), strict=True)
globals().update(zip(CASES, EVENTS, strict=True))  # a scan finds classes in their module
Page = SubsystemClient(define('Page', dict(zip(CASES, ECHOES, strict=True))))
Samples = Component(replicate=True)(define('Samples', {'__annotations__': {name: CASES[name][0] for name in CASES}}))


@Component(replicate=True)
class Inexact:
    """A field has the server's value, even if that is not what its annotation says."""

    unset: Item = None
    endless: list[float] = field(default=[math.nan, -math.inf])
    whole: float = 2**60 + 1
    half: int = 0.5
    pair: tuple[int, int] = field(default=[1, 2])
    items: list[Item] = (Axe(),)
    aim: vec2 = (1, 2)


@SubsystemServer
class Values(define('Checks', dict(zip(CASES, CHECKS, strict=True)))):
    def __init__(self, manager: SubsystemManager):
        self.heard = {}
        manager.world.spawn(Samples(*(value for _, value in CASES.values())), Inexact())
        for event in EVENTS:
            manager.events.on(event, lambda each: self.heard.update({type(each): each.value}))

    @Remote
    def echo(self, value: Any) -> Any:
        return value
