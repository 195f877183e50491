import array
import dataclasses
import random
from collections import Counter, OrderedDict, deque
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from pyglm import glm

from architect import (
    Async,
    ChildOf,
    Component,
    DeclarationError,
    Entity,
    Event,
    Query,
    Sched,
    ServerSubsystem,
    Service,
    Subsystem,
    UsageError,
    field,
    relation,
    wait,
)
from architect.fsm import StateTree
from architect.level import Scenes, Templates
from architect.persistent import Checkpoint, Checkpointed, OnCheckpointRestored, restore, snapshot
from architect.plugins.ai import AIBrain, AIManager, Behavior, DefineBehavior
from architect.plugins.combat import CombatSystem
from architect.plugins.fsm import DefineTree, EntityState, StateMachine, StateMachines
from architect.plugins.movement import Transform
from architect.plugins.pool import PoolSystem
from architect.plugins.status import StatusEffect, StatusSystem
from architect.remote import Avatar, Replication
from architect.testing import connect

DUNGEON = Path(__file__).parents[2] / 'examples' / 'dungeon'


@Component(replicate=True)
class Place:
    x: float = 0.0
    y: float = 0.0


@Component
class Perch(Place):
    height: int = 1


@Component(packed=True, replicate=True)
class Spark:
    x: float = 0.0
    y: float = 0.0


@Component(persist=False)
class Pouch:
    items: list[int] = field(default_factory=list)
    cache: dict[int, list[int]] = field(default_factory=dict, transient=True)
    at: glm.vec2 = field(default_factory=glm.vec2)


@Component
class Follows:
    leader: Entity = relation()


@Component(singleton=True, replicate=True)
class Score:
    points: int = 0


@Component
class Holder:
    value: Any = None


class Ping(Event):
    number: int


@Subsystem
@Checkpointed('timers', 'turns')
class Chaos(ServerSubsystem):
    """Changes a little of everything at random, and logs all that it can see."""

    def __init__(self, rng: random.Random, numpy_rng: np.random.Generator, score: Score) -> None:
        self.rng, self.numpy_rng, self.score = rng, numpy_rng, score
        self.timers, self.turns, self.log = [], 0, []

    def on_ready(self):
        for cls in Place, Spark, Pouch, Follows:
            self.world.on_add(cls, lambda entity, _: self.log.append(('add', entity)))
            self.world.on_remove(cls, lambda entity, _: self.log.append(('remove', entity)))

    def on_load(self):
        self.log.append('load')

    def component(self):
        x, y = self.rng.random(), self.numpy_rng.random()
        return self.rng.choice([Place(x, y), Perch(x, y), Spark(x, y), Pouch([self.turns])])

    def fire(self):
        self.log.append(('timer', self.rng.random()))

    @Sched.Tick()
    def act(self):
        world, rng, ticks = self.world, self.rng, self.manager.tick_sched
        self.turns += 1
        for _ in range(6):
            entity = rng.choice([*world] or [world.spawn()])
            match rng.randrange(14):
                case 0 | 1:
                    world.spawn(self.component(), rng.choice([ChildOf(entity), Follows(entity), Holder()]))
                case 2 | 3 | 4:
                    world.add(entity, self.component())
                case 5:
                    rng.choice([world.despawn, world.despawn_later])(entity)
                case 6 if held := world.components_of(entity):
                    world.remove(entity, rng.choice(held).__class__)
                case 7 if at := world.try_get(entity, rng.choice([Place, Spark])):
                    at.x = rng.random()
                case 8 if pouch := world.try_get(entity, Pouch):
                    pouch.items.append(self.turns)
                    pouch.cache.setdefault(rng.randrange(2), []).append(self.turns)
                    pouch.at.x += 0.25
                case 9:
                    start = rng.choice([ticks.run_timeout, ticks.run_interval])
                    self.timers.append(start(self.fire, **rng.choice([{'ticks': 3}, {'seconds': 0.22}])))
                case 10 if self.timers:
                    self.timers.pop(rng.randrange(len(self.timers))).cancel()
                case 11:
                    self.events.emit(Ping(self.turns))
                case 12:
                    self.score.points += 1
                    self.time.scale = rng.choice([0.5, 1, 2])
                case 13:
                    world.add(entity, Follows(rng.choice([*world])))

    @Sched.Event(Ping, 'BeforeUpdate')
    def hear(self, event):
        event.number += 1
        self.log.append(('ping', event.number))

    @Sched.Fixed(0.13)
    @Query(Spark, without=[Pouch], batch=True)
    def drift(self, entity, spark):
        spark.y += 0.01
        self.log.append(('drift', entity.tolist()))

    @Sched.Fixed(0.17)
    @Query('<changed(Place)>')
    def see_changed(self, entity, place):
        self.log.append(('changed', entity))

    @Sched.Fixed(0.19)
    @Query('<added(Pouch)>')
    def see_added(self, entity, pouch):
        self.log.append(('added', entity))

    @Sched.Fixed(0.11)
    @Query('<changed(Score)>')
    def see_score(self, score):
        self.log.append(('score', score.points))


def state(manager):
    world = manager.world
    entities = {entity: (repr(world.components_of(entity)), world.pointing_at(entity)) for entity in world}
    return entities, world.next_id, repr(manager.time), manager.random.getstate()


def indexes(world):
    near = [world.space(cls).within((0.5, 0.5), 0.4) for cls in (Place, Spark, Pouch)]
    return (
        near,
        repr([*world.query(Place, without=[Spark])]),
        repr([*world.query(Perch)]),
        world.singleton(Score).points,
    )


def play(manager):
    """Runs a tick, and returns all that happened in it."""
    log = manager.get(Chaos).log
    log.clear()
    manager.tick()
    if manager.time.tick % 4 == 0 and len(manager.world):
        manager.world.despawn_later(max(manager.world))
    return list(log), state(manager), indexes(manager.world)


@pytest.mark.parametrize('seed', range(6))
def test_a_run_from_any_checkpoint_in_any_order_is_the_first_run_again(start_manager, seed):
    manager, undisturbed = (start_manager(Chaos, conf={'SEED': seed}) for _ in range(2))
    checkpoints, first = [], []
    for _ in range(40):
        checkpoints.append(Checkpoint(manager))
        first.append(play(manager))
    assert first == [play(undisturbed) for _ in range(40)]
    log, rng = manager.get(Chaos).log, random.Random(seed)
    for tick in rng.choices(range(1, 34), k=12):
        log.clear()
        checkpoints[tick].restore()
        assert (log, checkpoints[tick].tick) == ([], tick)
        assert (state(manager), indexes(manager.world)) == first[tick - 1][1:]
        assert [play(manager) for _ in range(6)] == first[tick : tick + 6]
        manager.random.random()  # so that the next restore starts from a run that went another way
        manager.tick(rng.randrange(4))


def test_a_fight_in_the_dungeon_is_the_same_each_time_it_is_run_again(start_manager):
    manager = start_manager(conf=DUNGEON, side='server')
    hero = manager.get(Templates).spawn('hero', Transform(560, 450), max_hp=1000)
    for slime in manager.get(Scenes).entities('slimes')[:3]:
        poison = StatusEffect('poison', 9, modifiers={'attack': -3}, damage_per_second=4)
        manager.get(StatusSystem).apply(slime, poison, hero)

    def fight(ticks):
        for _ in range(ticks):
            if foe := manager.world.space(Transform).nearest(hero, having=[AIBrain]):
                manager.get(CombatSystem).attack(hero, foe)
            manager.tick()
            if manager.time.tick % 20 == 0:
                yield snapshot(manager)

    list(fight(10))
    checkpoint, alive = Checkpoint(manager), set(manager.world)
    first = list(fight(120))
    assert alive - set(manager.world)
    assert set(manager.world) - alive
    checkpoint.restore()
    assert list(fight(120)) == first


def test_components_stay_the_same_objects_and_views_stay_valid(start_manager):
    manager = start_manager()
    world, pouch, shared = manager.world, Pouch([1]), [2]
    kept, lost = world.spawn(pouch, Spark(1), Holder(shared)), world.spawn(Holder(shared))
    items, spark, holder = pouch.items, world.get(kept, Spark), world.get(lost, Holder)
    checkpoint = Checkpoint(manager)
    items.append(5)
    pouch.items, spark.x = [], 9
    world.despawn(lost)
    score = world.singleton(Score)
    score.points = 3
    checkpoint.restore()
    assert world.get(kept, Pouch) is pouch
    assert world.get(lost, Holder) is holder
    assert pouch.items is items
    assert holder.value is world.get(kept, Holder).value
    assert world.singleton(Score) is score
    assert (items, spark.x, score.points) == ([1], 1, 0)


@dataclasses.dataclass
class Loose:
    a: int = 1


@dataclasses.dataclass(frozen=True)
class Frozen:
    items: list


@Checkpointed('a')
class OptedIn:
    a = 1

    def __repr__(self):
        return str(self.a)


@dataclasses.dataclass(slots=True, repr=False)
class Unset:
    a: int = dataclasses.field(init=False)

    def __repr__(self):
        return str(hasattr(self, 'a'))


class Converts:
    def __init__(self):
        self.a = 1

    def to_data(self):
        return self.a

    def __repr__(self):
        return repr(vars(self))


def set_a(value):
    value.a = 2


def set_first(value):
    value[0] = value[1]


@pytest.mark.parametrize(
    ('value', 'edit'),
    [
        *[(each, set_a) for each in (Loose(), Unset(), OptedIn(), Converts(), SimpleNamespace(b=1))],
        *[(each, set_first) for each in (np.arange(3), array.array('i', [1, 2]), bytearray(b'ab'), deque([1, 2], 2))],
        *[(each, set_first) for each in (glm.vec3(1, 2, 3), glm.quat(1, 2, 3, 4), glm.mat2(1, 2, 3, 4))],
        (Avatar('ann'), lambda value: setattr(value, 'player', 'bob')),
        (Holder(), lambda value: setattr(value, 'value', value)),
        (Frozen([1]), lambda value: value.items.clear()),
        (({'a': [{1}]},), lambda value: value[0]['a'][0].add(2)),
        (Counter('aab'), lambda value: value.update('bbb')),
        (OrderedDict(a=1, b=2), lambda value: value.move_to_end('a')),
        ([], lambda value: value.append(value)),
    ],
)
def test_a_value_that_is_edited_in_place_is_restored_in_place(start_manager, value, edit):
    manager = start_manager()
    manager.world.spawn(Holder(value))
    before, first = repr(value), Checkpoint(manager)
    edit(value)
    after, second = repr(value), Checkpoint(manager)
    assert after != before
    for checkpoint, expected in (first, before), (second, after), (first, before):
        checkpoint.restore()
        assert repr(value) == expected


def test_generators_in_components_and_one_that_is_made_later_repeat_their_numbers(start_manager):
    manager = start_manager()
    generators = [random.Random(1), np.random.default_rng(1)]
    manager.world.spawn(Holder(tuple(generators)))
    checkpoint = Checkpoint(manager)
    generators.append(manager.get(np.random.Generator))
    first = [each.random() for each in generators]
    checkpoint.restore()
    assert [each.random() for each in generators] == first


@Subsystem
class Script:
    def __init__(self):
        self.log = []

    @Async
    async def run(self, name, ticks):
        try:
            for _ in range(2):
                await wait(ticks=ticks)
                self.log.append(name)
        finally:
            self.log.append(f'{name} ends')


def test_only_a_coroutine_that_has_not_moved_since_the_checkpoint_goes_on(start_manager, caplog):
    manager = start_manager(Script)
    script = manager.get(Script)
    script.run('waiting', 5)
    resumed = script.run('resumed', 2)
    checkpoint = Checkpoint(manager)
    manager.tick(3)
    new = script.run('new', 1)
    checkpoint.restore()
    checkpoint.restore()
    assert resumed.cancelled()
    assert new.cancelled()
    assert caplog.text.count('The coroutine Script.run has resumed') == 1
    manager.tick(4)
    assert script.log == ['resumed', 'resumed ends', 'new ends']
    manager.tick()
    assert script.log[3:] == ['waiting']


def test_real_time_goes_on_and_a_removed_subsystem_gets_no_timer_back(start_manager):
    @Subsystem
    class Alarm(ServerSubsystem):
        def on_ready(self):
            self.manager.tick_sched.run_timeout(lambda: fired.append(self), ticks=2)

    fired, manager = [], start_manager(Alarm)
    checkpoint = Checkpoint(manager)
    manager.tick_sched.run_timeout(lambda: fired.append('always'), ticks=3, always=True)
    manager.tick()
    manager.remove_subsystem(Alarm)
    checkpoint.restore()
    manager.tick(3)
    assert (fired, manager.time.tick, manager.time.all_ticks) == (['always'], 3, 4)


def test_a_service_opts_in_and_an_error_in_its_method_comes_after_the_whole_restore(start_manager):
    @Checkpointed('held')
    class Base:
        held = other = own = 0

    @Service
    @Checkpointed('own')
    class Tally(Base):
        @OnCheckpointRestored()
        def fail(self):
            raise KeyError(manager.random.random())

        @OnCheckpointRestored()
        def count(self):
            self.entities = len(manager.world)

    manager = start_manager()
    tally, checkpoint, number = manager.get(Tally), Checkpoint(manager), manager.random.random()
    tally.held = tally.other = tally.own = manager.world.spawn()
    with pytest.raises(KeyError):
        checkpoint.restore()
    assert (tally.held, tally.own, tally.other, tally.entities, manager.random.random()) == (0, 0, 1, 0, number)


def replicated(world):
    places = {entity: repr(place) for entity, place in world.query(Place) if type(place) is Place and entity < 2**52}
    return places, repr([row for row in world.query(Spark) if row[0] < 2**52]), world.singleton(Score).points


def test_a_client_follows_a_server_that_rewinds_and_rewinds_only_its_own_entities(start_manager):
    classes = Place, Perch, Spark, Score
    server = start_manager(Chaos, *classes, side='server', conf={'SEED': 1})
    client = start_manager(*classes, side='client')
    server.get(Replication)
    cable, own = connect(server, client), client.world.spawn(Place(1), Spark(1))
    cable.tick(15)
    on_server, on_client = Checkpoint(server), Checkpoint(client)
    for checkpoint in on_server, on_client, on_server:
        cable.tick(10)
        client.world.get(own, Place).x = client.world.get(own, Spark).x = 2
        checkpoint.restore()
        cable.tick()
        client.tick()
        assert replicated(client.world) == replicated(server.world)
        assert client.world.get(own, Place).x == client.world.get(own, Spark).x == (1 if checkpoint is on_client else 2)


def test_mistakes_are_explained(start_manager):
    @Subsystem
    @Checkpointed('scroe')
    class Misspelled:
        score = 0

    with pytest.raises(DeclarationError, match='takes the names'):
        Checkpointed(Misspelled)
    with pytest.raises(UsageError, match="Did you mean 'score'"):
        Checkpoint(start_manager(Misspelled))
    manager = start_manager()
    checkpoint = Checkpoint(manager)
    manager.world.on_remove(Holder, lambda entity, holder: checkpoint.restore())
    with pytest.raises(UsageError, match='during a despawn'):
        manager.world.despawn(manager.world.spawn(Holder()))
    manager.tick_sched.add_task(lambda dt: checkpoint.restore())
    with pytest.raises(UsageError, match='between_ticks'):
        manager.tick()
    manager.stop()
    with pytest.raises(UsageError, match="isn't running"):
        checkpoint.restore()


class Poked(Event):
    entity: Entity


def test_state_trees_go_back_and_hear_only_their_own_entitys_events(start_manager):
    entered = []

    class Noted(EntityState):
        def enter(self):
            entered.append((self.entity, self.name))

    @Subsystem
    class Guards:
        @DefineTree('guard')
        def guard(self):
            return StateTree([Noted('calm', on={Poked: 'angry'}), Noted('angry', on={Poked: 'calm'})])

    manager = start_manager(Guards, conf={'PLUGINS': ['$vendor.fsm']})
    world = manager.world
    guard = world.spawn(StateMachine('guard'))
    manager.tick()
    checkpoint = Checkpoint(manager)
    for _ in range(3):
        entered.clear()
        manager.events.emit(Poked(guard))
        world.despawn(guard)
        late = world.spawn(StateMachine('guard'))
        manager.events.emit(Poked(late))
        assert entered == [(guard, 'angry'), (late, 'calm'), (late, 'angry')]
        checkpoint.restore()
        assert manager.get(StateMachines).tree_of(guard).path == 'calm'


def test_a_pool_gets_its_places_back(start_manager):
    manager = start_manager(conf={'PLUGINS': ['$vendor.pool', '$vendor.movement']})
    pool = manager.get(PoolSystem).create('shots', 2, lambda: [Transform()])
    first = pool.acquire()
    checkpoint = Checkpoint(manager)
    pool.release(first)
    pool.acquire(), pool.acquire()
    checkpoint.restore()
    assert (first in pool, pool.available_count) == (True, 1)
    assert manager.world.get(pool.acquire(), Transform) is not manager.world.get(first, Transform)


def test_a_sleeper_that_comes_back_still_runs_its_urgent_behaviour(start_manager):
    class Panic(Behavior):
        priority = 10_000

    @Subsystem
    class Fears:
        @DefineBehavior('panic')
        def panic(self):
            return Panic()

    manager = start_manager(Fears, conf={'PLUGINS': ['$vendor.ai']})
    coward = manager.world.spawn(ai := AIManager(behaviors=['panic']))
    checkpoint = Checkpoint(manager)
    manager.world.despawn(coward)
    checkpoint.restore()
    manager.tick()
    assert ai.active == 'panic'


def test_components_that_are_kept_unread_go_back_too(start_manager):
    full, bare = start_manager(Place), start_manager()
    empty = snapshot(full)
    entity = full.world.spawn(Place(1))
    restore(bare, snapshot(full))
    checkpoint = Checkpoint(bare)
    restore(bare, empty)
    checkpoint.restore()
    restore(full, snapshot(bare))
    assert full.world.get(entity, Place) == Place(1)
