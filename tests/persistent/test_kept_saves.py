"""The files in kept/ were written by the release that brought in their format. Never write them again."""

import enum
import random
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from architect import ChildOf, Component, Entity, Subsystem, field
from architect.fsm import StateNode, StateTree
from architect.host import Shape, Sprite
from architect.level import FromTemplate, InScene, Scenes
from architect.persistent import Store, import_entities, restore
from architect.plugins.ai import AIBrain, AIManager, Awake, Faction, Player, Watched
from architect.plugins.animation import AnimationSystem, Animator, Clip, Clips
from architect.plugins.attr import Attrs
from architect.plugins.attributes import Attributes
from architect.plugins.combat import Combat, Recovering
from architect.plugins.cooldown import Cooldown, Cooldowns
from architect.plugins.dialogue import Dialogue, DialogueProgress
from architect.plugins.fsm import DefineTree, StateMachine, StateMachines
from architect.plugins.health import DeathEvent, Health, KeepCorpse, Unhealable
from architect.plugins.inventory import Inventory, ItemStack, SlotInventory, StackInventory
from architect.plugins.loot import Drop, DropTimer, Loot, LootEntry
from architect.plugins.movement import Movement, Stunned, Transform, Velocity
from architect.plugins.pool import Pooled, PoolSystem
from architect.plugins.shop import Shop, ShopStock
from architect.plugins.squad import Squad, SquadMember, SquadSystem
from architect.plugins.stats import Modifier, Stat
from architect.plugins.status import StatusEffect, StatusEffectList
from architect.remote import Owner
from architect.testing import EventRecorder

KEPT = Path(__file__).with_name('kept')
PLUGINS = [f'$vendor.{name}' for name in ('squad', 'status', 'loot', 'shop', 'dialogue', 'pool', 'attr')]


class Mood(enum.Enum):
    CALM = 1
    WILD = 2


@dataclass
class Item:
    name: str
    maker: Entity | None = None


@Component
class Hero:
    mood: Mood
    items: list[Item]
    notes: Any


@Component(packed=True)
class Place:
    x: float = 0.0
    level: int = field(default=0, dtype='int8')


@Component(singleton=True)
class Score:
    points: int = 0


def opened(name, folder):
    return Store(shutil.copy(KEPT / name, folder))


def test_a_version_1_file_loads_for_ever(start_manager, tmp_path):
    manager = start_manager(Hero, Place, Score)
    with opened('version_1.db', tmp_path) as store:
        store.load(manager)
        world = manager.world
        hero = Hero(Mood.WILD, [Item('剑', 1), Item('rope')], {'seen': {(1, 2)}, 'big': 2**70})
        assert {e: world.components_of(e) for e in world} == {1: [hero, Place(1.5, -3)], 3: [ChildOf(1)]}
        assert (world.next_id, world.singleton(Score).points, manager.time.elapsed) == (4, 12, 0.5)
        assert manager.random.random() == random.Random(7).random()
        assert manager.get(np.random.Generator).random() == np.random.default_rng(7).random()
        assert store.get('item', kind=Item) == Item('rope')
        assert import_entities(manager, store.get('hero')) == [4]
        assert world.get(4, Hero).items[0].maker == 4
        assert world.dependents(4) == [5]


@pytest.fixture(params=['version_1_fight.db', 'version_1_fight.snapshot'])
def fight(request, start_manager, tmp_path):
    """Half a second into a fight: a dazed hero, 1, has hit and poisoned the leader, 2, of two wolves."""
    manager = start_manager(Place, Score, conf={'PLUGINS': PLUGINS, 'TICK_RATE': 16})
    if request.param.endswith('.db'):
        with opened(request.param, tmp_path) as store:
            store.load(manager, 'den')
    else:
        restore(manager, (KEPT / request.param).read_bytes())
    return manager


def wolf(rank):
    member = SquadMember('pack', 'column', 30)
    member.rank = rank
    loot = Loot([LootEntry('gold', min=2, max=4, chance=0.5)], exp=5)
    return [FromTemplate('wolf', 'monster'), InScene('den'), Awake(), Combat(50, 1), loot, member]


def test_every_component_of_a_version_1_fight_loads(fight, caplog):
    slowed = Stat(100, [Modifier.multiplicative(0.5, source='status:daze')])
    daze = StatusEffect('daze', 1, modifiers={'speed': Modifier.multiplicative(0.5)}, stuns=True, remaining=0.75)
    weakened = Stat(10, [Modifier.additive(-1, source='status:venom')] * 2)
    venom = StatusEffect(
        'venom', 4, 'stack', 3, modifiers={'attack': -1}, damage_per_second=8, source=1, stacks=2, remaining=3.75
    )
    hunting = {'behaviors': ['follow'], 'active_for': 0.5, 'target': 1}
    expected = {
        1: [
            Attributes(max_hp=100, max_mp=20, attack=10, defense=0, speed=slowed, mp=15),
            Combat(attack_range=60, attack_cooldown=0.5),
            Cooldowns({'dash': Cooldown(3, remaining=2.75)}),
            DialogueProgress(places={'smith': 'more'}, flags={'met'}),
            Health(100, regen_rate=4, current=91.75),
            KeepCorpse(),
            Movement([(0, 10), (5, 10)]),
            Owner('ada'),
            Player(),
            Recovering(Cooldown(0.5, remaining=0.25)),
            SlotInventory(3, slots=[ItemStack('gold', 5, 1_000_000_000), ItemStack('potion', 3, 64), None]),
            StatusEffectList([daze], holds_stun=True),
            Stunned(),
            Transform(0, 0),
        ],
        2: [
            *wolf(rank=0),
            AIBrain('boss', home=(40, 0), threat={1: 14}, active='attack', **hunting),
            Attributes(max_hp=40, attack=weakened, speed=32),
            Health(40, current=26),
            Movement(),
            Recovering(Cooldown(1, remaining=0.5625)),
            StatusEffectList([venom]),
            Transform(40, 0),
        ],
        3: [
            *wolf(rank=1),
            AIBrain('aggressive', home=(10, 0), active='chase', **hunting),
            Attributes(max_hp=40, speed=32),
            Health(40, current=40),
            Movement([(0, 0)]),
            Transform(88, 0, heading=3.141592653589793),
        ],
        4: [
            Dialogue('smith'),
            Faction('town'),
            Health(5, current=0, death_reported=True),
            KeepCorpse(),
            Shop('camp'),
            ShopStock({'potion': 1}),
            StackInventory(2, slots=[ItemStack('rope', 64, 64), ItemStack('rope', 6, 64)]),
            Unhealable(),
        ],
        5: [Pooled('arrow'), Transform(8, 0, -4), Velocity(16, 0, -8)],
        6: [
            ChildOf(1),
            Cooldown(4, remaining=3.5),
            Inventory(slots=[ItemStack('gem', 1, 64)]),
            Place(1.5, -3),
            Stat(2, [Modifier.override(9, priority=3, source=1)]),
        ],
        7: [AIManager(behaviors=['stunned'], active='stunned', active_for=0.5), Stunned(), Transform(5000, 0)],
        8: [AIManager(paused=True), Awake(), Transform(9000, 0), Watched()],
        9: [Drop('potion', 2), DropTimer(59.5), Transform(1, 2, 3, 0.5)],
    }
    world = fight.world
    assert {entity: [world.get(entity, type(each)) for each in expected[entity]] for entity in world} == expected
    # Besides those, the hero holds two components for its attrs, and the sleeper a tag. None of them is public.
    assert [len(world.components_of(e)) - len(expected[e]) for e in world] == [2, 0, 0, 0, 0, 0, 1, 0, 0]
    assert not caplog.get_records('setup')  # nothing was kept unread


def test_the_rest_of_a_version_1_fight_loads(fight):
    world, attrs = fight.world, fight.get(Attrs)
    attrs.define('mood', save=True)
    attrs.define('title', sync=True, save=True)
    assert (attrs.get(1, 'mood'), attrs.get(1, 'title')) == (['grim', 2], 'Sir')
    assert (world.next_id, fight.time.tick, fight.time.elapsed, fight.seed) == (10, 8, 0.5, 7)
    assert (world.singleton(Score), world.dependents(1), fight.get(Scenes).loaded) == (Score(12), [6], ['den'])
    assert fight.get(SquadSystem)['pack'] == Squad([2, 3], target=1)
    assert fight.get(PoolSystem).create('arrow', 2, lambda: [Velocity()]).available_count == 1
    assert (fight.random.gauss(0, 1), fight.random.random()) == (1.178302784639487, 0.07243628666754276)
    assert fight.get(np.random.Generator).random() == 0.8972138009695755


def test_a_version_1_fight_goes_on(fight):
    deaths = EventRecorder(fight, DeathEvent)
    fight.run(2)
    assert deaths == [DeathEvent(2, killer=1)]
    assert fight.get(SquadSystem)['pack'].leader == 3
    assert fight.world.get(1, Attributes).speed.value == 100
    assert fight.world.get(1, Transform).point == (5, 10)


@Subsystem
class Stage:
    def __init__(self, clips: Clips):
        clips.add(
            Clip('walk', frames=range(4), fps=4, mode='loop'),
            Clip('grow', curves={'Sprite.scale': [(0, 1), (2, 3)]}, layer=1),
        )

    @DefineTree('guard')
    def guard(self) -> StateTree:
        patrol = StateNode('patrol', [StateNode('walk', on={'noise': 'look'}), StateNode('look', on={'noise': 'walk'})])
        return StateTree([patrol], context={'post': 'gate'})


def test_the_looks_clips_and_state_machines_of_version_1_load_and_go_on(start_manager, tmp_path, caplog):
    """Half a second in: the guard, 1, walks and grows, and has heard a noise."""
    manager = start_manager(Stage, conf={'PLUGINS': ['$vendor.fsm', '$vendor.animation'], 'TICK_RATE': 16})
    with opened('version_1_looks.db', tmp_path) as store:
        store.load(manager)
    world = manager.world
    sprite, machine, animator = (world.get(1, cls) for cls in (Sprite, StateMachine, Animator))
    assert world.get(2, Shape) == Shape('rect', (1, 2, 3), (4, 5), outline=2, layer=-1, alpha=0.5, offset=(6, 7))
    assert sprite == Sprite('guard.png', 2, 3, 1.5, flip=True, angle=0.25, tint='gold', alpha=0.75, offset=(0, -8))
    assert (machine.tree, machine.path, machine.context) == ('guard', 'patrol/look', {'post': 'gate'})
    assert machine.state_contexts['patrol'] == {'laps': 3}
    assert animator.rest == {'Sprite.frame': 0, 'Sprite.scale': 1}
    walk = manager.get(AnimationSystem).playing(1)
    assert (walk.clip, walk.time, walk.fade, walk.ease) == ('walk', 0.5, 0.25, 'quad_out')
    assert not caplog.records  # nothing was kept unread

    manager.events.emit('noise', {'entity': 1})
    manager.run(0.25)
    assert (sprite.frame, sprite.scale, manager.get(StateMachines).tree_of(1).path) == (3, 1.75, 'patrol/walk')
