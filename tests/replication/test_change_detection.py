"""The fast ways to detect a change must agree with comparing fingerprints, on any value, whatever its hint says."""

import copy
import dataclasses
import enum
import math
import random
from collections import OrderedDict, deque
from decimal import Decimal
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

from architect import Component, World, component_info, field
from architect.base.codec import Codec
from architect.base.fingerprint import fingerprint, matcher
from architect.math import vec2
from architect.remote.replication.differ import ComponentDiffer


class Metres(float):
    pass


class Color(enum.IntEnum):
    RED = 1


@dataclasses.dataclass
class Pair:
    a: float = 0.0
    b: Any = ()


@dataclasses.dataclass
class Twin(Pair):
    pass


@dataclasses.dataclass
class Nothing:
    pass


@Component(packed=True)
class Packed:
    a: float = 0.0


@Component(replicate=True)
class Holder:
    number: float = 0.0
    pair: Pair = field(default_factory=Pair)
    nothing: Nothing = field(default_factory=Nothing)
    pairs: list[Pair] = field(default_factory=list)
    table: dict[str, Pair] = field(default_factory=dict)
    cache: Any = field(default=None, transient=True)


FIELDS = 'number', 'pair', 'nothing', 'pairs', 'table'
LEAVES = [0, 0.0, -0.0, False, 1, 1.0, True, Color.RED, Decimal(1), Metres(1), np.int64(1), 2.5, math.nan, 'nan']
LEAVES += [Metres('nan'), None, '', b'', (), Pair, dict, frozenset({1})]


def any_value(rng, depth=2):
    if not depth or rng.random() < 0.3:
        return rng.choice(LEAVES)
    a, b = any_value(rng, depth - 1), any_value(rng, depth - 1)
    items = [a, b][: rng.randrange(3)]
    table = dict(zip(rng.sample(['x', 'y', 1, 1.5], 2), items, strict=False))
    world = World()
    view = world.get(world.spawn(Packed(1.0)), Packed)
    records = [Pair(a, b), Pair(a, b), Pair(), Twin(a, b), Nothing(), (Pair, a, b), [Pair, a, b], view, Packed(1.0)]
    others = [vec2(1, 0), np.ones(1), np.ones(2), {1, 2}, SimpleNamespace(x=a)]
    return rng.choice([items, tuple(items), deque(items), table, table, OrderedDict(table), *records, *others])


def edited(rng, value):
    """Returns the value after an edit in place at some depth, or a value to replace it."""
    chance = rng.random()
    if chance < 0.15:
        return any_value(rng)
    if isinstance(value, Pair):
        if chance < 0.3:
            return rng.choice([copy.copy(value), Twin(value.a, value.b), [Pair, value.a, value.b]])
        name = rng.choice('ab')
        setattr(value, name, edited(rng, getattr(value, name)))
    elif isinstance(value, dict) and value:
        key = rng.choice(list(value))
        value[key] = value.pop(key) if chance < 0.5 else edited(rng, value[key])
    elif isinstance(value, list | deque) and value and chance < 0.8:
        i = rng.randrange(len(value))
        value[i] = edited(rng, value[i])
    elif isinstance(value, list | deque):
        value.pop() if value and chance < 0.9 else value.append(any_value(rng))
    elif isinstance(value, tuple):
        return tuple(edited(rng, each) for each in value)
    elif isinstance(value, vec2 | np.ndarray):
        value[0] = rng.choice([0.0, -0.0, 1.0, math.nan])
    else:
        return rng.choice([any_value(rng), Pair(), *LEAVES])
    return value


@pytest.mark.parametrize('seed', range(4))
def test_a_matcher_agrees_with_comparing_fingerprints(seed):
    rng, answers = random.Random(seed), []
    for _ in range(300):
        value = any_value(rng, 3)
        for _ in range(10):
            before = fingerprint(value)
            value = edited(rng, value)
            answers.append(fingerprint(value) == before)
            assert matcher(value.__class__)(value, before) == answers[-1], (value, before)
            assert matcher(value.__class__)(value, fingerprint(value))
    assert min(answers.count(True), answers.count(False)) > 100


@pytest.mark.parametrize('seed', range(4))
def test_replication_finds_the_fields_whose_fingerprints_differ(seed):
    rng, world, edits = random.Random(seed), World(), 0
    differ, before = ComponentDiffer(world, component_info(Holder), Codec().record(Holder)), {}
    for _ in range(600):
        if len(world) < 4:
            world.spawn(Holder())
        for entity, holder in world.query(Holder):
            for name in rng.sample([*FIELDS, 'cache'], rng.randrange(3)):
                setattr(holder, name, edited(rng, getattr(holder, name)))
            if rng.random() < 0.05:
                world.despawn(entity)
        now = {e: {name: fingerprint(getattr(each, name)) for name in FIELDS} for e, each in world.query(Holder)}
        differing = {e: [name for name in FIELDS if now[e][name] != before[e][name]] for e in now if e in before}
        added, changed, removed = differ.poll() or ((), {}, ())
        assert {(entity, name) for name in changed for entity in changed[name]} == {
            (entity, name) for entity, names in differing.items() for name in names
        }
        assert (set(added), set(removed)) == (now.keys() - before.keys(), before.keys() - now.keys())
        before, edits = now, edits + len(set().union(*changed.values()))
    assert edits > 500
