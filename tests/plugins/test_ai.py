import math
from pathlib import Path

import pytest

from architect.level import Templates
from architect.persistent import restore, snapshot
from architect.plugins.ai import AIBrain, Faction, Player
from architect.plugins.attributes import Attributes
from architect.plugins.combat import Attacked, Combat
from architect.plugins.health import DamageEvent, Health, KeepCorpse
from architect.plugins.movement import Movement, Stunned, Transform
from architect.testing import EventRecorder, connect

CONF = {'PLUGINS': ['$vendor.ai'], 'TICK_RATE': 20, 'SEED': 1}
MONSTERS = Path(__file__).parents[2] / 'examples' / 'dungeon' / 'templates' / 'monsters.yaml'


@pytest.fixture
def manager(start_manager):
    return start_manager(conf=CONF)


def hero(manager, x, y=0):
    return manager.world.spawn(Player(), Movement(), Combat(), Attributes(max_hp=1000), Transform(x, y))


def monster(manager, kind='aggressive', *extra, **options):
    brain = AIBrain(kind, **options)
    entity = manager.world.spawn(brain, *extra)
    return entity, brain, manager.world.get(entity, Transform)


def test_the_example_slimes_attack_a_hero_and_leave_each_other_and_the_merchant_alone(start_manager):
    plugins = ['$vendor.ai', '$vendor.loot', '$vendor.dialogue', '$vendor.shop']
    manager = start_manager(conf={**CONF, 'PLUGINS': plugins, 'TEMPLATES': [str(MONSTERS)]})
    spawn, hits = manager.get(Templates).spawn, EventRecorder(manager, Attacked)
    slimes = {spawn('slime'), spawn('slime')}
    spawn('npc_merchant', Transform())
    player = hero(manager, 100)
    manager.tick(60)
    assert {(hit.attacker, hit.target, hit.damage) for hit in hits} == {(slime, player, 10) for slime in slimes}


def test_it_patrols_near_home_after_three_idle_seconds(manager):
    hero(manager, 500)
    _, brain, at = monster(manager)
    manager.tick(60)
    assert (brain.active, at.point) == ('idle', (0, 0))
    manager.tick()
    assert brain.active == 'patrol'
    rests = set()
    for _ in range(400):
        manager.tick()
        assert math.hypot(*at.point) <= 100
        rests |= {at.point} if brain.active == 'idle' else set()
    assert len(rests) > 3


def test_it_chases_the_nearest_enemy_and_hits_once_a_second_from_its_range(manager):
    _, near = hero(manager, -160), hero(manager, 150)
    _, brain, at = monster(manager)
    hits = EventRecorder(manager, Attacked)
    manager.tick(5)
    assert (brain.target, brain.active) == (near, 'chase')
    manager.run(seconds=5, until=lambda: hits)
    manager.tick(59)
    assert (at.x, len(hits), brain.active) == (100, 3, 'attack')
    manager.world.get(near, Transform).x = 300
    manager.tick()
    assert brain.active == 'chase'


def test_it_ignores_an_enemy_outside_its_aggro_radius(manager):
    hero(manager, 201)
    _, brain, _ = monster(manager)
    manager.tick(20)
    assert brain.target is None


@pytest.mark.parametrize('fate', ['dies', 'despawns', 'escapes'])
@pytest.mark.parametrize('kind', ['aggressive', 'boss'])
def test_a_lost_target_is_dropped(manager, kind, fate):
    world, player = manager.world, hero(manager, 150)
    hero(manager, -400)
    _, brain, at = monster(manager, kind)
    manager.tick(6)
    assert brain.target == player
    world.add(player, KeepCorpse())
    if fate == 'despawns':
        world.despawn(player)
    else:
        world.add(player, Health(current=0) if fate == 'dies' else Transform(590))
    stopped_at = at.point
    manager.tick(6)
    assert (brain.target, brain.threat, brain.active, at.point) == (None, None, 'idle', stopped_at)


def test_past_its_leash_it_goes_all_the_way_home(manager):
    player = hero(manager, 100)
    entity, brain, at = monster(manager, leash_radius=300)
    manager.tick(5)
    manager.world.get(player, Movement).move_to((450, 0))
    manager.run(seconds=9, until=lambda: brain.active == 'return_home')
    assert 295 <= at.x <= 305
    manager.events.emit(DamageEvent(entity, 1, player))
    manager.tick(62)
    assert (at.point, brain.target, brain.active) == ((0, 0), None, 'idle')


def test_a_passive_one_only_hits_back_and_never_at_its_own_side(manager):
    player = hero(manager, 10)
    (entity, brain, _), (friend, _, _) = monster(manager, 'passive'), monster(manager, 'passive')
    manager.events.emit(DamageEvent(entity, 1, friend))
    manager.tick(20)
    assert brain.target is None
    manager.events.emit(DamageEvent(entity, 1, player))
    manager.tick()
    assert manager.world.get(player, Health).current == 990


def test_a_boss_turns_on_whoever_has_hurt_it_most(manager):
    near, far = hero(manager, 10), hero(manager, 300)
    boss, brain, _ = monster(manager, 'boss')
    manager.tick(5)
    targets = [brain.target]
    for source, amount in [(far, 10), (near, 6), (near, 4), (near, 1)]:
        manager.events.emit(DamageEvent(boss, amount, source))
        manager.tick()
        targets.append(brain.target)
    assert targets == [near, far, far, far, near]
    manager.world.despawn(near)
    manager.tick()
    assert (brain.target, brain.threat) == (far, {far: 10})


def test_factions_decide_who_fights(manager):
    hero(manager, 100)
    pet, pet_brain, _ = monster(manager, 'aggressive', Faction('players'), Transform(90))
    wolf, wolf_brain, _ = monster(manager)
    _, deer_brain, _ = monster(manager, 'aggressive', Faction('neutral'), Transform(50))
    manager.tick(5)
    assert (pet_brain.target, wolf_brain.target, deer_brain.target) == (wolf, pet, None)


def test_a_stun_pre_empts_a_chase(manager):
    hero(manager, 190)
    entity, brain, at = monster(manager)
    manager.tick(6)
    manager.world.add(entity, Stunned())
    x = at.x
    manager.tick(10)
    assert (brain.active, at.x) == ('stunned', x)
    manager.world.remove(entity, Stunned)
    manager.tick()
    assert (brain.active, at.x) == ('chase', x + 5)


def test_it_stops_when_the_last_player_leaves_and_wakes_when_one_comes(manager):
    player = hero(manager, 190)
    _, brain, at = monster(manager)
    manager.tick(6)
    manager.world.despawn(player)
    x = at.x
    manager.tick(100)
    assert (brain.active, at.x) == (None, x)
    hero(manager, x + 600)
    manager.tick()
    assert brain.active == 'idle'


@pytest.mark.parametrize('saved_at', [0, 3, 30, 70, 130])
def test_a_save_a_load_and_n_ticks_equal_n_ticks(manager, start_manager, saved_at):
    world, runner = manager.world, hero(manager, 100)
    world.get(runner, Movement).follow([(200, 0), (900, 0)])
    hero(manager, -50, 50)
    for place, kind in enumerate(['boss', 'aggressive', 'passive'] * 3):
        entity, _, _ = monster(manager, kind, Transform(place * 150 - 300, 20), leash_radius=250)
        manager.events.emit(DamageEvent(entity, place + 1, runner))
    manager.tick(saved_at)
    other = start_manager(conf={**CONF, 'SEED': 2})
    restore(other, snapshot(manager))
    for _ in range(100):
        manager.tick()
        other.tick()
        assert [other.world.components_of(each) for each in other.world] == list(map(world.components_of, world))


def test_clients_see_a_monster_move_but_not_its_mind(start_manager):
    server, client = start_manager(conf=CONF, side='server'), start_manager(conf=CONF, side='client')
    cable, player = connect(server, client), hero(server, 100)
    entity, _, _ = monster(server)
    cable.tick(20)
    assert client.world.get(entity, Transform).x == 50
    assert client.world.has(player, Player)
    assert not client.world.has(entity, AIBrain)


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        ({'ai_type': 'agressive'}, "Did you mean 'aggressive'"),
        ({'leash_radius': -1}, 'leash_radius'),
        ({'behaviors': 'flee'}, 'list of names'),
    ],
)
def test_a_bad_brain_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        AIBrain(**options)
