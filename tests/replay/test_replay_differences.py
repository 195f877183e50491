"""What a replay compares, and how it reports a difference."""

import dataclasses
import enum
import math
import pickle
import threading
from random import Random
from typing import Any

import numpy as np
import pytest
from pyglm import glm

from architect import Component, Sched, Subsystem, SubsystemManager, World, field
from architect.replay import ReplayMismatch, record, replay


@Component
class Box:
    value: Any = 0
    cache: Any = field(default=None, transient=True)


@Component
class BigBox(Box):
    pass


@Component(packed=True)
class Spot:
    x: float = field(default=0.0, dtype='float32')
    hits: int = 0


@Component(singleton=True)
class Score:
    points: int = 0


@dataclasses.dataclass
class Stack:
    count: int


class Mood(enum.Enum):
    CALM, ANGRY = 1, 2


def game(on_third_tick=lambda world: None):
    @Subsystem
    class Game:
        def __init__(self, world: World, score: Score):
            self.world, self.ticks = world, 0
            for _ in range(3):
                world.spawn(Box(), Spot())

        @Sched.Tick(always=True)
        def step(self):
            self.ticks += 1
            if self.ticks == 3:
                on_third_tick(self.world)

    return Game


def record_ticks(file, *sources, ticks=6):
    with SubsystemManager(*sources) as manager, record(manager, file):
        manager.tick(ticks)


def put(value):
    return lambda world: setattr(world.get(2, Box), 'value', value)


def test_a_replay_that_agrees_gives_the_game_at_its_end(file):
    record_ticks(file, game(put(7)))
    result = replay(file, None, game(put(7)))
    assert (result.ticks, result.is_complete, result.recorded_error) == (6, True, None)
    assert (result.world.get(2, Box).value, result.subsystems['Game'].ticks) == (7, 6)


@pytest.mark.parametrize(
    ('change', 'place', 'text'),
    [
        (put(1.5), (2, 'Box', 'value'), 'Box.value of entity 2.\n  recorded: 0\n  replayed: 1.5'),
        (lambda w: setattr(w.get(3, Spot), 'hits', 4), (3, 'Spot', 'hits'), 'recorded: 0\n  replayed: 4'),
        (lambda w: setattr(w.singleton(Score), 'points', 1), (None, 'Score', 'points'), 'the singleton Score.points'),
        (lambda w: w.despawn(2), (2, None, None), 'entity 2 (Box, Spot) is missing from the replay'),
        (lambda w: w.spawn(), (4, None, None), 'entity 4 (no components) is only in the replay'),
        (lambda w: w.remove(1, Spot), (1, 'Spot', None), 'Spot of entity 1 is missing from the replay'),
        (lambda w: w.add(3, BigBox()), (3, 'BigBox', None), 'is only in the replay.\n  Also different: Box'),
        (
            lambda w: setattr(SubsystemManager.get_instance().time, 'paused', True),
            (None, None, 'paused'),
            'time.paused',
        ),
    ],
)
def test_the_first_difference_is_named(file, change, place, text):
    record_ticks(file, game())
    with pytest.raises(ReplayMismatch) as caught:
        replay(file, None, game(change))
    error = pickle.loads(pickle.dumps(caught.value))  # as from a pool of processes
    assert (error.tick, error.entity, error.component, error.field) == (3, *place)
    assert str(error).startswith('Tick 3 differs')
    assert text in str(error)


@pytest.mark.parametrize(
    ('recorded', 'replayed', 'text'),
    [
        ({'bag': [Stack(1), Stack(2)]}, {'bag': [Stack(1), Stack(3)]}, "Box.value['bag'][1].count of entity 2"),
        ({'a', 'b'}, {'a', 'c'}, "recorded: 'b'"),
        (Mood.CALM, Mood.ANGRY, "replayed: 'Mood.ANGRY'"),
        (math.nan, 1.0, 'recorded: nan'),
        ([math.nan, 1], [math.nan, 2], 'value[1]'),
        (10**30, 10**30 + 1, 'recorded'),
        ('\ud800', '\ud801', 'ud801'),
        (glm.vec2(1, 2), glm.vec2(1, 3), 'replayed: 3.0'),
        (np.zeros(5000), np.ones(5000), 'array of shape (5000,) with checksum'),
        (list(range(5000)), list(range(5001)), 'list with checksum'),
        (0.1 + 0.2, 0.3, '0.30000000000000004'),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_value_agrees_with_itself_and_differs_from_another(file, recorded, replayed, text):
    record_ticks(file, game(put(recorded)))
    assert replay(file, None, game(put(recorded))).ticks == 6
    with pytest.raises(ReplayMismatch) as caught:
        replay(file, None, game(put(replayed)))
    assert text in str(caught.value)


def test_what_cannot_be_saved_neither_stops_a_recording_nor_differs(file, caplog):
    def fill(world):
        loop = []
        loop.append(loop)
        world.get(1, Box).value, world.get(2, Box).value = loop, [threading.Lock(), object(), lambda: 1]
        world.get(3, Box).cache = Random().random()

    record_ticks(file, game(fill))
    assert replay(file, None, game(fill)).ticks == 6
    assert not caplog.records


def test_a_field_that_only_one_side_has_is_not_compared(file):
    @Component(name='Hero')
    class Old:
        hp: int = 1
        gone: int = 2

    @Component(name='Hero')
    class New:
        hp: int = 1
        added: int = 3

    record_ticks(file, game(lambda world: world.spawn(Old())))
    assert replay(file, None, game(lambda world: world.spawn(New()))).world.get(4, New).added == 3


def crowd(seed, slip=None):
    """Floats that move, stop, come and go, in plain and packed columns. `slip` is the tick of a tiny change."""

    @Subsystem
    class Crowd:
        def __init__(self, world: World):
            self.world, self.random, self.ticks = world, Random(seed), 0

        @Sched.Tick()
        def step(self):
            world, random = self.world, self.random
            self.ticks += 1
            for entity in random.sample(list(world), min(len(world), random.choice([0, 0, 5, 1000]))):
                world.despawn(entity)
            for _ in range(random.choice([1, 1, 150])):
                world.spawn(Box(random.choice([0, 1.5, -0.0, math.inf])), Spot(random.random()))
            share = random.choice([0, 0.1, 1, 1])
            for _, box, spot in world.query(Box, Spot):
                if random.random() < share:
                    box.value, spot.x, spot.hits = box.value + 0.1, spot.x * -1.01, spot.hits + 1
            if self.ticks == slip:
                spot = world.get(max(world), Spot)
                spot.x = np.nextafter(np.float32(spot.x), np.float32(math.inf))

    return Crowd


@pytest.mark.parametrize('seed', range(4))
def test_the_last_bit_of_one_float_in_a_crowd_is_found(file, seed):
    record_ticks(file, crowd(seed), ticks=25)
    assert replay(file, None, crowd(seed)).ticks == 25
    with pytest.raises(ReplayMismatch) as caught:
        replay(file, None, crowd(seed, slip=20))
    assert (caught.value.tick, caught.value.component, caught.value.field) == (20, 'Spot', 'x')


def test_a_world_that_stands_still_or_moves_steadily_takes_few_bytes(file):
    @Subsystem
    class Steady:
        def __init__(self, world: World):
            self.boxes = [Box(number + 0.123) for number in range(1000, 3000)]
            for box in self.boxes:
                world.spawn(box)

        @Sched.Tick()
        def step(self):
            for box in self.boxes:
                box.value += 0.017

    with SubsystemManager(Steady) as manager, record(manager, file):
        manager.tick(5)
        sizes = [file.stat().st_size]
        for manager.time.paused in False, True:
            manager.tick(10)
            sizes.append(file.stat().st_size)
    assert sizes[1] - sizes[0] < 10 * 2000 / 4
    assert sizes[2] - sizes[1] < 10 * 60


def test_a_game_that_now_stops_early_is_a_difference(file):
    stops = game(lambda world: SubsystemManager.get_instance().request_stop())
    record_ticks(file, game())
    with pytest.raises(ReplayMismatch, match='stopped after tick 3, but the recording goes on'):
        replay(file, None, stops)
    record_ticks(file, stops)
    assert replay(file, None, stops).ticks == 3
