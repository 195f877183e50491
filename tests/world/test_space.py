import gc
import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import (
    Columns,
    Component,
    DeadEntityError,
    MissingComponentError,
    Query,
    Subsystem,
    SubsystemManager,
    UsageError,
    World,
)
from architect.math import vec3


@Component
class Plain:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


@Component
class Heir(Plain):
    pass


@Component(packed=True)
class Packed:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


@Component
class Rare:
    pass


@Component
class Common:
    pass


@Subsystem
class Wind:
    @Query('<Packed,+Common>', batch=True)
    def blow(self, p: Columns[Packed], event):
        p.x += 7
        event()
        p.y -= 3


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.integers(),
    st.sampled_from([Plain, Packed]),
    st.sampled_from(['xy', 'xyz', 'zx']),
    st.sampled_from([1, 1e-4, 1e7]),
)
def test_every_answer_equals_a_linear_scan(seed, cls, axes, unit):
    rng = random.Random(seed)
    manager = SubsystemManager(Wind).start()
    world = manager.world

    def coordinates(count=3):
        return tuple(rng.randint(-20, 20) * unit for _ in range(count))  # on a lattice, so edges and ties are common

    def position():
        return (rng.choice([Plain, Heir]) if cls is Plain else cls)(*coordinates())

    def spawn():
        world.spawn(position(), *[tag() for tag, chance in ((Rare, 0.05), (Common, 0.7)) if rng.random() < chance])

    def compare():
        filters = {'having': rng.choice([[], [Rare], [Common]])}
        filters['without'] = rng.choice([[], [Rare] if Rare not in filters['having'] else []])
        points = {e: [getattr(at, axis) for axis in axes] for e, at in world.query(cls, **filters)}
        center, corner = coordinates(len(axes)), coordinates(len(axes))
        radius = rng.choice([0, 5 * unit, 13 * unit, math.inf])
        near = [e for e, point in points.items() if math.dist(point, center) <= radius]
        assert space.within(center, radius, **filters) == near
        odd = min((e for e in near if e % 2), key=lambda e: math.dist(points[e], center), default=None)
        assert space.nearest(center, radius, where=lambda e: e % 2, **filters) == odd
        spans = [sorted(pair) for pair in zip(center, corner, strict=True)]
        boxed = [e for e, point in points.items() if all(a <= v <= b for v, (a, b) in zip(point, spans, strict=True))]
        assert space.in_box(center, corner, **filters) == boxed

    for _ in range(rng.choice([1, 150])):
        spawn()
    space = world.space(cls, tuple(axes))
    for _ in range(25):
        spawn()
        for entity in rng.sample(list(world), min(len(world), 4)):
            action, at = rng.randrange(6), world.try_get(entity, cls)
            if action == 0:
                world.despawn(entity)
            elif action == 1 or at is None:
                world.add(entity, position())
            elif action == 2:
                world.remove(entity, cls)
            else:
                setattr(at, rng.choice(axes), rng.choice([*coordinates(9), math.nan]))
        compare()
        manager.get(Wind).blow(compare)
        compare()


def test_an_entity_as_the_center_stands_for_its_place_and_is_left_out():
    world = World()
    me, twin, far, nowhere = world.spawn(Plain()), world.spawn(Plain()), world.spawn(Plain(3, 4)), world.spawn()
    space = world.space(Plain)
    assert (space.within(me, 5), space.nearest(me), space.nearest(far, 4.9)) == ([twin, far], twin, None)
    with pytest.raises(MissingComponentError):
        space.within(nowhere, 1)
    with pytest.raises(DeadEntityError):
        space.nearest(99)


def test_a_vector_field_is_followed_through_edits_in_place():
    @Component
    class Body:
        at: vec3 = vec3()

    world = World()
    entity = world.spawn(body := Body())
    space = world.space(Body)
    assert space.within(vec3(), 1) == [entity]
    body.at.z += 50
    assert (space.within(vec3(), 1), space.within((0, 0, 50), 1)) == ([], [entity])


def test_worlds_that_share_a_class_stay_apart_and_the_class_is_put_back_after_the_last():
    @Component
    class Spot:
        x: float = 0.0
        y: float = 0.0

    slot, worlds, spots = Spot.x, [World(), World()], [Spot(), Spot()]
    for index in (0, 1):
        worlds[index].spawn(spots[index])
        worlds[index].space(Spot)
    spots[0].x = 9
    assert [world.space(Spot).within((9, 0), 1) for world in worlds] == [[1], []]
    worlds.clear()
    gc.collect()
    assert Spot.x is slot


@pytest.mark.parametrize(
    ('call', 'message'),
    [
        (lambda world: world.space(Rare), "no field 'x'"),
        (lambda world: world.space(Plain, 'x'), 'two or three'),
        (lambda world: world.space(Plain).within((0, 0), -1), 'radius'),
        (lambda world: world.space(Plain).within((0, 0), math.nan), 'radius'),
        (lambda world: world.space(Plain).within((0, 0, 0), 1), 'point of 2'),
        (lambda world: world.space(Plain).nearest((0, math.nan)), 'point of 2'),
        (lambda world: world.space(Plain).within((0, 0), 1, having=Rare), 'list of component'),
    ],
)
def test_a_wrong_question_is_refused(call, message):
    with pytest.raises(UsageError, match=message):
        call(World())


@pytest.mark.parametrize('packed', [False, True])
def test_the_position_component_itself_stands_for_its_point(packed):
    @Component(packed=packed)
    class Spot:
        east: float
        north: float

    world = World()
    near, far = world.spawn(Spot(1, 2)), world.spawn(Spot(9, 9))
    space = world.space(Spot, axes=('east', 'north'))
    assert space.within(center=world.get(near, Spot), radius=1) == [near]
    assert space.nearest(Spot(8, 8)) == far
    assert space.in_box(Spot(0, 0), world.get(far, Spot)) == [near, far]
