"""`world.neighbors` in plain Python. tests/query/test_compiled_neighbors.py compares compiled passes with it."""

import copy
import math
import random
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from architect import (
    Component,
    ComponentError,
    DeadEntityError,
    Event,
    EventListener,
    Events,
    MissingComponentError,
    Query,
    Subsystem,
    UsageError,
    World,
    field,
)
from architect.component.neighbors import copies, grid
from architect.math import vec2, vec3


@Component
class Plain:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    def total(self):
        return self.x + self.y


@Component
class Special(Plain):
    items: list[int] = field(default_factory=list)


@Component(packed=True)
class Packed:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


@Component
class Prey:
    pass


def scattered(rng, shape, count=120):
    """Points for a radius of about 1."""
    if shape == 'lattice':  # many pairs are exactly on the radius, or in one place
        return [[float(rng.randrange(-6, 7)) for _ in range(3)] for _ in range(count)]
    spread = {'even': 0, 'towns': 1e3, 'planets': 1e9, 'rounded': 1e16, 'huge': 1.7e308, 'broken': 10}[shape]
    towns = [[spread * rng.uniform(-1, 1), spread * rng.uniform(-1, 1), 0] for _ in range(5)]
    points = [[middle + rng.gauss(0, 2) for middle in rng.choice(towns)] for _ in range(count)]
    for point in points[:30] if shape == 'broken' else ():
        point[rng.randrange(3)] = rng.choice([math.nan, math.inf, -math.inf, 1e308, -1e308, -1e-300])
    return points


def is_near(a, b, radius, wrap):
    if not all(map(math.isfinite, a + b)):
        return False
    offsets = [abs(p - q) for p, q in zip(a, b, strict=True)]
    if wrap:
        offsets = [min(d := abs(p % size - q % size), size - d) for p, q, size in zip(a, b, wrap, strict=True)]
    return sum(d * d for d in offsets) <= radius * radius


@pytest.mark.parametrize('cls', [Plain, Packed])
@pytest.mark.parametrize('shape', ['even', 'lattice', 'towns', 'planets', 'rounded', 'huge', 'broken'])
def test_it_finds_what_brute_force_does(shape, cls):
    for seed in range(25):
        rng, world, axes = random.Random(seed), World(), 'xyz' if seed % 3 == 0 else 'xy'
        radius = rng.choice([0, 1, 1, 2, 5, rng.uniform(0.3, 3)])
        wrap = [rng.choice([0.5, 2, 3, 3.01, 4, 4.5, 7, 13, 500, 1e10]) for _ in axes] if seed % 2 else None
        points = {
            world.spawn(cls(*at)): at[: len(axes)]
            for at in scattered(rng, shape, rng.choice([1, 3, 40, 150 if seed < 6 else 40]))
        }
        share = rng.choice([0, 0.5, 1, 1])
        prey = [entity for entity in points if rng.random() < share]
        world.add_many(prey, Prey())
        world.spawn(Prey())
        near = world.neighbors(cls, Prey, radius=radius, wrap=wrap, axes=tuple(axes))
        with near.frozen():
            for entity, at in points.items():
                expected = [other for other in prey if other != entity and is_near(at, points[other], radius, wrap)]
                assert sorted(other for other, _, _ in near.of(entity)) == expected, seed


@pytest.mark.parametrize('scale', [1, 2**60])  # only a world of millions has keys that large
def test_cells_are_sorted_stably_whatever_the_size_of_their_keys(scale):
    keys, order = grid.stable_sort(np.array([3, 1, 3, 0, 1]) * scale)
    assert ((keys // scale).tolist(), order.tolist()) == ([0, 1, 1, 3, 3], [3, 1, 4, 0, 2])


def lines_run(function):
    lines = []
    before = sys.gettrace()
    sys.settrace(tracer := lambda *_: lines.append(1) or tracer)
    try:
        function()
    finally:
        sys.settrace(before)
    return len(lines)


@pytest.mark.parametrize('wrap', [None, (1e150, 1e150)])
@pytest.mark.parametrize('spacing', [10, 1e6, 1e100])
def test_the_cost_of_a_search_does_not_depend_on_the_size_or_the_extent_of_the_world(spacing, wrap):
    world = World()
    pairs = [(world.spawn(Packed(n * spacing, 0)), world.spawn(Packed(n * spacing, 1))) for n in range(1000)]
    near = world.neighbors(Packed, radius=1, wrap=wrap)
    with near.frozen():
        assert [[other for other, _ in near.of(a)] for a, _ in pairs] == [[b] for _, b in pairs]
        assert lines_run(lambda: list(near.of(pairs[500][0]))) < 100


def test_outside_a_pass_it_sees_the_present_unless_it_is_frozen():
    world = World()
    a, b, near = world.spawn(Plain()), world.spawn(Plain(3, 4)), world.neighbors(Plain, radius=5)
    assert list(near.of(np.int64(a))) == [(b, Plain(3, 4))]
    with near.frozen():
        world.get(b, Plain).x = 30
        assert list(near.of(a)) == [(b, Plain(3, 4))]
    assert list(near.of(a)) == []


@pytest.mark.parametrize('cls', [Plain, Packed])
def test_a_neighbours_component_is_read_only_and_its_copy_is_not(cls):
    world = World()
    a, _ = world.spawn(cls()), world.spawn(cls(1, 0))
    ((_, q),) = world.neighbors(cls, radius=5).of(a)
    with pytest.raises(UsageError, match=rf'read-only copy.\n.*world.get\(other, {cls.__name__}\)'):
        q.x = 2
    for mine in (copy.copy(q), copy.deepcopy(q)):
        mine.y = 7
        assert (mine, q) == (cls(1, 7), cls(1, 0))


def test_a_copy_keeps_its_subclass_its_methods_and_what_was_in_its_lists():
    world = World()
    a, b, _ = world.spawn(Plain()), world.spawn(Special(1, 2, items=[1])), world.spawn(Plain(2, 2))
    world.space(Plain).within(a, 1)  # which replaces the class's fields with properties
    near = world.neighbors(Plain, radius=5)
    with near.frozen():
        world.get(b, Special).items.append(2)
        assert [(q, q.total()) for _, q in near.of(a)] == [(Special(1, 2, items=[1]), 3), (Plain(2, 2), 4)]


def test_a_field_that_has_not_been_set_does_not_stop_a_search():
    @Component
    class Lazy(Plain):
        path: list[int] = field(init=False, transient=True)

    world = World()
    a, b = world.spawn(Lazy()), world.spawn(Lazy(1))
    assert [(other, q.x, q.path) for other, q in world.neighbors(Plain, radius=5).of(a)] == [(b, 1, None)]


@pytest.mark.parametrize('vector', [vec2, vec3])
def test_a_position_may_be_a_vector_that_is_edited_in_place(vector):
    cls, world = Component(type('Body', (), {'__annotations__': {'at': vector}})), World()
    a, b, _ = (world.spawn(cls(vector(n))) for n in (0, 1, 5))
    near = world.neighbors(cls, radius=2)
    with near.frozen():
        world.get(b, cls).at.x += 100
        assert list(near.of(a)) == [(b, cls(vector(1)))]


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        *(({'radius': radius}, 'radius= takes') for radius in (-1, math.nan, math.inf, 10**400, '5', None)),
        *(({'wrap': wrap}, 'wrap= takes') for wrap in (5, (5,), (5, 5, 5), (5, 0), (5, math.inf), 'ab')),
        ({'axes': ('x', 'w')}, "no field 'w'"),
    ],
)
def test_a_bad_argument_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        World().neighbors(Plain, **{'radius': 1, **options})


def test_a_bad_class_entity_or_position_is_refused():
    world = World()
    with pytest.raises(UsageError, match='names no component'):
        world.neighbors(radius=1)
    with pytest.raises(ComponentError, match='Expected a component class'):
        world.neighbors(Plain, 10.0, radius=1)
    near = world.neighbors(Plain, radius=1)
    for entity in (world.spawn(Prey()), 99):
        with pytest.raises(MissingComponentError, match=f'Entity {entity} had no Plain'):
            near.of(entity)
    with pytest.raises(DeadEntityError, match='Expected the id'):
        near.of(Plain())
    with pytest.raises(UsageError, match='Plain has a position that is not 2 floats'):
        near.of(world.spawn(Plain('here')))


# In a pass


def sum_of_x(search, entity):
    return sum(q.x for _, q in search.of(entity))


class Senses:
    def __init__(self, near):
        self._near = near

    def look(self, entity):
        return sum_of_x(self._near, entity)


class Spreading:
    """Each body moves its entity before it looks, so a late copy would be seen."""

    def __init__(self, world: World):
        self.world, self.near, self.seen = world, world.neighbors(self.cls, radius=1.5), []
        self.tools, self.around = SimpleNamespace(senses=Senses(self.near)), self.near.of

    def look(self, entity):
        return sum_of_x(self.near, entity)


def bodies():
    def directly(self, entity, at):
        at.x += 10
        total = 0
        for _, q in self.near.of(entity):
            total += q.x
        self.seen.append(total)

    def through_a_method(self, entity, at):
        at.x += 10
        self.seen.append(self.look(entity))

    def through_other_objects(self, entity, at):
        at.x += 10
        self.seen.append(self.tools.senses.look(entity))

    def through_an_alias(self, entity, at):
        at.x += 10
        self.seen.append(sum(q.x for _, q in self.around(entity)))

    def with_spawns_and_despawns(self, entity, at):
        self.world.spawn(self.cls(at.x, at.y))
        self.world.despawn(entity)
        self.seen.append(self.look(entity))

    return locals()


@pytest.mark.parametrize('inlines', [True, False])
@pytest.mark.parametrize('cls', [Plain, Packed])
@pytest.mark.parametrize('name', bodies())
def test_a_pass_sees_the_world_as_it_was_when_it_began(name, cls, inlines, start_manager):
    system = Subsystem(type('System', (Spreading,), {'cls': cls, 'step': Query(cls)(bodies()[name])}))
    manager = start_manager(system, conf={'COMPILE_QUERIES': inlines})
    for x in (1, 2, 3, 4):
        manager.world.spawn(cls(x))
    manager.get(system).step()
    manager.get(system).step()
    second = [2, 4, 6, 3] if name == 'with_spawns_and_despawns' else [12, 24, 26, 13]
    assert manager.get(system).seen == [2, 4, 6, 3, *second]


class Alarm(Event):
    source: int


@Subsystem
class Guards:
    def __init__(self, world: World, events: Events):
        self.world, self.events, self.seen = world, events, []

    def on_ready(self):  # after the passes were bound
        self.near = self.world.neighbors(Plain, radius=5)

    @Query(Plain)
    def outer(self, entity, at):
        at.x += 1
        self.inner()
        self.seen.append(('outer', sum_of_x(self.near, entity)))

    @Query(Plain, having=[Prey])
    def inner(self, entity, at):
        self.seen.append(('inner', sum_of_x(self.near, entity)))

    @Query(Plain)
    def walk(self, at):
        at.x += 1

    @Query(Plain)
    def breed(self, at):
        list(self.near.of(self.world.spawn(Plain())))

    @Query(Plain)
    def shout(self, entity, at):
        self.events.emit(Alarm(entity))

    @EventListener()
    def listen(self, event: Alarm):
        self.seen.append(sum_of_x(self.near, event.source))


@pytest.fixture
def guards(start_manager):
    manager = start_manager(Guards)
    manager.world.spawn(Plain(1))
    manager.world.spawn(Plain(2), Prey())
    return manager.get(Guards)


def test_a_nested_pass_has_its_own_beginning(guards):
    guards.outer()
    assert guards.seen == [('inner', 2), ('outer', 2), ('inner', 2), ('outer', 1)]


def test_an_entity_that_was_spawned_in_the_pass_has_no_position_yet(guards):
    with pytest.raises(MissingComponentError, match='had no Plain when the pass'):
        guards.breed()
    assert sum_of_x(guards.near, 3) == 3  # the error ended the pass


def test_a_search_that_the_pass_could_not_foresee_is_an_error_unless_it_is_frozen(guards):
    with pytest.raises(UsageError, match=r'test_neighbors.py:\d+\) was called during Guards.shout'):
        guards.shout()
    with guards.near.frozen():
        guards.shout()
    assert guards.seen == [2, 1]


def test_a_search_that_is_first_made_inside_a_pass_is_an_error(start_manager):
    @Subsystem
    class Late:
        def __init__(self, world: World):
            self.world = world

        @Query(Plain)
        def step(self, entity, at):
            self.world.neighbors(Plain, radius=1).of(entity)

    manager = start_manager(Late)
    manager.world.spawn(Plain())
    with pytest.raises(UsageError, match=r'Call world\.neighbors in __init__'):
        manager.get(Late).step()


def test_only_a_pass_that_searches_takes_copies(guards, monkeypatch):
    copied, copy_store = [], copies.copy_store
    monkeypatch.setattr(copies, 'copy_store', lambda cls, store: copied.append(cls) or copy_store(cls, store))
    guards.walk()
    assert copied == []
    guards.inner()
    assert copied == [Plain]


def test_in_a_world_with_no_search_a_pass_runs_none_of_its_code(start_manager):
    @Subsystem
    class Walking:
        @Query(Plain)
        def walk(self, at):
            at.x += 1

    def files_run():
        files = set()
        sys.setprofile(lambda frame, *_: files.add(Path(frame.f_code.co_filename).stem))
        try:
            manager.get(Walking).walk()
        finally:
            sys.setprofile(None)
        return files & {'freezing', 'freezer'}

    manager = start_manager(Walking)
    assert not files_run()
    manager.world.neighbors(Plain, radius=1)
    assert files_run()
