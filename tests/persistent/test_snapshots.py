import math
import random
import subprocess
import sys
import zlib
from typing import Any

import msgspec
import numpy as np
import pytest

from architect import (
    Async,
    ChildOf,
    Component,
    Entity,
    Event,
    OnAdd,
    OnRemove,
    Plugin,
    PluginBase,
    Query,
    Sched,
    Service,
    Subsystem,
    SubsystemManager,
    UsageError,
    World,
    field,
    relation,
    wait,
)
from architect.persistent import (
    DamagedSaveError,
    NewerSaveError,
    SaveError,
    export_entities,
    import_entities,
    restore,
    snapshot,
)


@Component
class Health:
    current: int = field(default=100, validator=lambda value: value is not None and value >= 0)


@Component
class Regenerating(Health):
    rate: float = 1.0


@Component(packed=True)
class Place:
    x: float = 0.0
    level: int = field(default=0, dtype='int8')


@Component(singleton=True)
class Score:
    points: int = 0


@Component
class Grudges:
    against: dict[Entity, int]


def game(*sources, **conf):
    return SubsystemManager(*sources, conf={'SEED': 1, **conf}).start()


def contents(manager):
    return {entity: repr(manager.world.components_of(entity)) for entity in manager.world}


def saved(*components):
    with game() as manager:
        manager.world.spawn(*components)
        return snapshot(manager)


def loaded(data, *sources):
    manager = game(*sources)
    restore(manager, data)
    return manager


@pytest.mark.parametrize('seed', range(4))
@pytest.mark.parametrize('same_manager', [True, False])
def test_save_load_and_n_ticks_equals_n_ticks(seed, same_manager):
    @Subsystem
    class Life:
        def __init__(self, world: World, rng: random.Random, noise: np.random.Generator, score: Score):
            self.world, self.rng, self.noise, self.score = world, rng, noise, score

        def on_ready(self):
            self.world.spawn(Place())

        @Sched.Fixed(0.07)
        def breed(self):
            parents = [ChildOf(self.rng.choice(list(self.world)))] if len(self.world) else []
            self.world.spawn(self.rng.choice([Health, Regenerating])(9), Place(self.rng.gauss()), *parents)
            self.world.spawn(Place(level=3))

        @Sched.Tick()
        @Query(Place, batch=True)
        def drift(self, place):
            place.x += self.noise.random(len(place.x))

        @Sched.Tick()
        @Query(Health)
        def age(self, entity, health):
            health.current -= self.rng.randrange(2)
            if not health.current:
                self.score.points += self.world.despawn(entity)

    sources = Life, Health, Regenerating
    first = game(*sources, SEED=seed)
    first.time.scale = 1.5
    first.tick(31)
    data = snapshot(first)
    first.tick(30)
    expected = contents(first), first.get(Score).points, first.time.elapsed, snapshot(first)
    second = first if same_manager else game(*sources, SEED=99)
    restore(second, data)
    assert snapshot(second) == data
    second.tick(30)
    assert (contents(second), second.get(Score).points, second.time.elapsed, snapshot(second)) == expected


def test_values_come_back_exactly_and_the_unsaved_take_defaults():
    @Component(persist=False)
    class Sprite:
        handle: Any = None

    @Component(requires=[Sprite, Health])
    class Odd:
        speed: float
        anything: Any
        cache: list[object] = field(default_factory=list, transient=True)

    with game() as manager:
        entity = manager.world.spawn(Odd(3, {(1, 2): [math.inf, 2**70]}, [print]), Sprite(print))
        manager.world.remove(entity, Health)
        restore(manager, snapshot(manager))
        assert repr(manager.world.components_of(entity)) == repr([Odd(3, {(1, 2): [math.inf, 2**70]}), Sprite()])


def test_post_init_is_not_applied_twice():
    @Component
    class Doubled:
        value: int

        def __post_init__(self):
            self.value *= 2

    assert loaded(saved(Doubled(2)), Doubled).world.get(1, Doubled).value == 4


def test_the_id_of_an_entity_that_died_before_the_save_is_not_reused():
    with game() as manager:
        manager.world.despawn(manager.world.spawn())
        assert loaded(snapshot(manager)).world.spawn() == 2


def test_a_numpy_generator_made_after_the_save_starts_over():
    with game() as manager:
        data = snapshot(manager)
        first = manager.get(np.random.Generator).random()
        restore(manager, data)
        assert manager.get(np.random.Generator).random() == first


def test_a_plain_game_saves_and_loads_without_numpy():
    code = (
        'import sys; from architect import *; from architect.persistent import *\n'
        'm = SubsystemManager().start(); m.world.spawn(ChildOf(m.world.spawn())); restore(m, snapshot(m))\n'
        'assert len(m.world) == 2 and "numpy" not in sys.modules'
    )
    subprocess.run([sys.executable, '-c', code], check=True)


@pytest.mark.parametrize('value', [print, '\ud800', [1, object()]], ids=['function', 'surrogate', 'nested'])
def test_a_value_that_cannot_be_stored_is_named(value):
    @Component
    class Box:
        item: Any = None

    with game() as manager:
        manager.world.spawn(Box())
        manager.world.spawn(Box(value))
        with pytest.raises(SaveError, match=r'Box\.item\S* of entity 2'):
            snapshot(manager)


def test_a_value_that_a_load_would_refuse_is_not_saved():
    health = Health()
    health.current = -1
    with pytest.raises(SaveError, match=r'Health\.current of entity 1'):
        saved(health)


def test_hooks_see_the_whole_loaded_world_and_on_load_comes_last():
    log = []

    @Service
    class Cache:
        def on_load(self):
            log.append('service')

    @Plugin('extra')
    class Extra(PluginBase):
        def on_load(self):
            log.append('plugin')

    @Subsystem
    class Watch:
        def __init__(self, manager: SubsystemManager, cache: Cache):
            self.manager, self.world = manager, manager.world

        @OnAdd(Health)
        def added(self, entity):
            self.manager.random.random()
            log.append((entity, len(self.world), self.world.singleton(Score).points, self.world.is_loading))

        def on_load(self):
            log.append('subsystem')

    with game() as manager:
        manager.world.spawn(Health())
        manager.world.add(1, ChildOf(manager.world.spawn(Health())))
        manager.world.set_singleton(Score(7))
        data = snapshot(manager)
    with game(Watch, Extra, Score) as other:
        score = other.get(Score)
        restore(other, data)
        assert log == [(1, 2, 7, True), (2, 2, 7, True), 'service', 'subsystem', 'plugin']
        assert score.points == 7
        assert other.random.random() == manager.random.random()


def test_nothing_of_the_old_game_reaches_the_loaded_one():
    log = []

    class Died(Event):
        pass

    @Subsystem
    class Respawner:
        def __init__(self, manager: SubsystemManager):
            self.manager = manager

        @OnRemove(Health)
        def died(self, entity):
            self.manager.world.despawn_later(self.manager.world.spawn(Health()))
            self.manager.world.despawn_later(entity)
            self.manager.get(Score).points += 1
            self.manager.events.emit(Died())
            self.manager.tick_sched.run_timeout(lambda: log.append('timer'), ticks=1)
            self.mourn()

        @Async
        async def mourn(self):
            await wait(ticks=1, always=True)
            log.append('coroutine')

        @Sched.Event(Died)
        def heard(self):
            log.append('event')

    with game(Respawner) as manager:
        manager.world.spawn(Health(5))
        manager.tick_sched.run_timeout(lambda: log.append('always'), ticks=1, always=True)
        restore(manager, snapshot(manager))
        manager.tick(3)
        assert log == ['always']
        assert contents(manager) == {1: '[Health(current=5)]'}
        assert (manager.get(Score).points, manager.world.next_id) == (0, 2)


@pytest.mark.parametrize('term', ['added(Health)', 'changed(Health)'])
def test_a_loaded_component_is_new_once(term):
    seen = []

    @Subsystem
    class Watch:
        @Sched.Tick()
        @Query(term)
        def look(self, entity, health):
            seen.append(entity)

    with game(Watch) as manager:
        manager.world.spawn(Health())
        manager.tick(2)
        restore(manager, snapshot(manager))
        manager.tick(2)
    assert seen == [1, 1]


def test_inside_a_tick_a_save_is_refused_and_can_be_deferred():
    futures = []

    def task(dt):
        with pytest.raises(UsageError, match='between_ticks'):
            snapshot(manager)
        futures.append(manager.between_ticks(lambda: snapshot(manager)))
        manager.world.spawn()

    with game() as manager:
        manager.tick_sched.add_task(task)
        manager.tick(2)
    assert [len(loaded(future.result()).world) for future in futures] == [1, 2]


def test_a_new_tick_rate_keeps_the_seconds():
    with game() as manager, game(TICK_RATE=60) as faster:
        manager.run(2)
        restore(faster, snapshot(manager))
        assert faster.time.elapsed == 2


def test_migrations_renames_defaults_and_new_requirements_apply():
    @Component(version=3, renamed_from='Health')
    class Life:
        share: float

        @staticmethod
        def migrate(data, version):
            data['share'] = data.pop('current') / 100 + version

    @Component(name='Regenerating', requires=[Place])
    class Healing(Life):
        speed: float = field(renamed_from='rate')
        tags: list[str] = field(default_factory=list)

    manager = loaded(saved(Regenerating(50, 2.0)), Healing)
    assert manager.world.components_of(1) == [Place(), Healing(1.5, 2.0)]


def test_a_component_may_become_packed_or_plain():
    @Component(name='Place')
    class Plain:
        x: float
        height: int = field(renamed_from='level')
        note: str = 'new'

    @Component(name='Health', packed=True)
    class Packed:
        current: int = field(dtype='int16')

    assert loaded(saved(Place(1.5, 2), Health(7)), Plain, Packed).world.components_of(1) == [Packed(7), Plain(1.5, 2)]


def test_a_refused_load_changes_nothing():
    @Component(name='Health', version=2)
    class Newer:
        current: int = 1

    @Component(name='Health')
    class Wider:
        current: int = 1
        mana: int = 1

    @Component(name='Health')
    class Retyped:
        current: str = 'full'

    @Component(name='Health')
    class Negative:
        current: int = -1

    good = saved(Health())
    newer_format = msgspec.msgpack.encode({'format': 'architect.world', 'version': 2})
    cases = [
        (saved(Newer()), NewerSaveError, 'version 2 of Health'),
        (newer_format, NewerSaveError, 'format 2'),
        (saved(Wider()), SaveError, "'mana'"),
        (saved(Retyped()), SaveError, 'Health of entity 1: current'),
        (saved(Negative()), SaveError, 'refuses -1'),
        (good[:-9], DamagedSaveError, 'damaged'),
        (good[:-9] + bytes(9), DamagedSaveError, 'checksum'),
        (b'', DamagedSaveError, 'damaged'),
    ]
    with game(Health) as manager:
        hero = manager.world.spawn(Health(3))
        cases.append((export_entities(manager, hero), SaveError, 'exported entities'))
        timer, before = manager.tick_sched.run_timeout(print, 1), snapshot(manager)
        for data, error, words in cases:
            with pytest.raises(error, match=words):
                restore(manager, data)
            assert snapshot(manager) == before
            assert timer.active


def test_any_body_with_a_good_checksum_loads_or_changes_nothing():
    rng, refused = random.Random(1), 0
    envelope = msgspec.msgpack.decode(saved(Health(), Place(), Grudges({1: 2})))
    manager = game(Health, Place, Grudges)
    for _ in range(300):
        body = bytearray(envelope['body'])
        body[rng.randrange(400)] = rng.randrange(256)
        before = snapshot(manager)
        try:
            restore(manager, msgspec.msgpack.encode(envelope | {'body': body, 'crc32': zlib.crc32(body)}))
        except SaveError:
            refused += 1
            assert snapshot(manager) == before
    assert 100 < refused < 300


def test_components_without_a_class_are_kept_while_their_entities_live(caplog):
    @Component
    class Tether:
        to: Entity = relation(on_despawn='despawn')

    with game() as manager:
        for i in range(3):
            manager.world.spawn(Place(i), Health(i))
        manager.world.spawn(Tether(2))
        manager.world.set_singleton(Score(4))
        without = loaded(snapshot(manager))
    assert "'Place'" in caplog.text
    without.world.despawn(2)
    without.world.add(3, Regenerating(9))
    world = loaded(snapshot(without), Place, Regenerating, Score, Tether).world
    assert {e: world.components_of(e) for e in world} == {1: [Health(0), Place(0)], 3: [Place(2), Regenerating(9)]}
    assert world.singleton(Score).points == 4


@pytest.mark.parametrize('through_a_stranger', [False, True])
def test_an_import_remaps_references_and_none_lands_on_a_bystander(through_a_stranger):
    @Component(packed=True)
    class Aim:
        at: Entity = 0

    with game() as here, game(Grudges, Aim, Health) as there:
        town, rival = here.world.spawn(), here.world.spawn()
        hero = here.world.spawn(ChildOf(town), Health(5))
        bag = here.world.spawn(ChildOf(hero), Aim())
        gem = here.world.spawn(ChildOf(bag), Aim(hero))
        here.world.add(hero, Grudges({gem: 1, rival: 2, town: 3}))
        data = export_entities(here, hero)
        if through_a_stranger:
            stranger = game()
            data = export_entities(stranger, *import_entities(stranger, data))
        world = there.world
        world.spawn_many(10)
        [hero] = import_entities(there, data)
        [bag] = world.dependents(hero)
        [gem] = world.dependents(bag)
        world.spawn_many(10)
        assert len(world) == 23
        assert not world.has(hero, ChildOf)
        assert (world.get(gem, Aim).at, world.get(bag, Aim).at) == (hero, 0)
        against = world.get(hero, Grudges).against
        assert len(against) == 3
        assert {e: n for e, n in against.items() if e in world} == {gem: 1}
