"""The gameplay plugins side by side, as examples/dungeon puts them together."""

import shutil
from pathlib import Path

import msgspec
import pytest

from architect import Subsystem
from architect.fsm import StateNode, StateTree
from architect.level import FromTemplate, Scenes, Templates
from architect.persistent import restore, snapshot
from architect.plugins.ai import AIBrain
from architect.plugins.attributes import Attributes
from architect.plugins.collision import Collider
from architect.plugins.combat import CombatSystem, Recovering
from architect.plugins.cooldown import Cooldowns
from architect.plugins.fsm import DefineTree, StateMachine, StateMachines
from architect.plugins.health import DamageEvent, DeathEvent, Health
from architect.plugins.inventory import Inventory, Items
from architect.plugins.loot import Drop, ExpGained, LootDropped
from architect.plugins.movement import Movement, Transform
from architect.plugins.shop import Shop
from architect.plugins.status import StatusEffect, StatusEffectList, StatusSystem
from architect.plugins.tilemap import TileMap
from architect.remote import Authenticate, Refused, Rpc
from architect.testing import EventRecorder, connect

pytestmark = pytest.mark.slow

DUNGEON = Path(__file__).parents[2] / 'examples' / 'dungeon'
ONE_COIN = [{'item': 'gold'}]


class Player:
    """A client of the dungeon, with a look at its hero on the server."""

    def __init__(self, server, client):
        self.server, self.world = server, client.world
        self.cable, self.rpc = connect(server, client), client.get(Rpc)
        self.hero = self.cable.caller.entity

    def ask(self, method, *args):
        return self.cable.result(self.rpc.invoke(method, *args))

    def refusal(self, method, *args):
        with pytest.raises(Refused) as caught:
            self.ask(method, *args)
        return str(caught.value)

    def get(self, component):
        return self.server.world.get(self.hero, component)

    def give(self, item_id, count=1):
        self.get(Inventory).add_item(self.server.get(Items).stack(item_id, count))

    def meet_slime(self, distance=20, **overrides):
        at = self.get(Transform)
        return self.server.get(Templates).spawn('cave_slime', Transform(at.x + distance, at.y), **overrides)


@pytest.fixture
def server(start_manager):
    return start_manager(conf=DUNGEON, side='server')


@pytest.fixture
def join(server, start_manager):
    return lambda: Player(server, start_manager(conf=DUNGEON, side='client'))


def merchant_of(manager):
    [(merchant, _)] = manager.world.query(Shop)
    return merchant


def test_a_status_effect_changes_a_stat_which_changes_damage_until_it_ends(server, join):
    ann = join()
    slime = ann.meet_slime()
    server.get(StatusSystem).apply(ann.hero, StatusEffect('rage', 1, modifiers={'attack': 4}))
    assert ann.ask('Fight.attack', slime) == 18 + 4 - 2
    ann.cable.tick(20)
    assert ann.ask('Fight.attack', slime) == 18 - 2


def test_poison_kills_credits_its_source_and_drops_loot_once(server, join):
    ann = join()
    slime = ann.meet_slime(max_hp=20, loot_table=ONE_COIN)
    heard = EventRecorder(server, DeathEvent, LootDropped, ExpGained)
    assert ann.ask('Fight.nova') == 1
    ann.cable.tick(120)
    assert heard.of(DeathEvent) == [DeathEvent(slime, ann.hero)]
    assert heard.of(ExpGained) == [ExpGained(ann.hero, 25, slime)]
    assert len(heard.of(LootDropped)) == 1
    assert [drop for _, drop in ann.world.query(Drop)] == [Drop('gold', 1)]


def test_poison_and_a_hit_both_lethal_in_one_tick_make_one_death_one_drop_and_one_reward(server, join):
    ann, bob = join(), join()
    slime = ann.meet_slime(max_hp=1, loot_table=ONE_COIN)
    server.get(StatusSystem).apply(slime, StatusEffect('poison', 5, damage_per_second=1000), bob.hero)
    heard = EventRecorder(server, DamageEvent, DeathEvent, ExpGained)
    ann.rpc.call('Fight.attack', slime)
    ann.cable.tick()
    assert [blow.source for blow in heard.of(DamageEvent)] == [ann.hero, bob.hero]
    ann.cable.tick(5)
    assert heard.of(DeathEvent) == [DeathEvent(slime, ann.hero)]
    assert heard.of(ExpGained) == [ExpGained(ann.hero, 25, slime)]
    assert len(server.world.query(Drop)) == 1


def test_a_stun_pre_empts_a_chase_which_then_goes_on(server, join):
    ann = join()
    slime = ann.meet_slime(130)
    brain, at = server.world.get(slime, AIBrain), server.world.get(slime, Transform)
    ann.cable.tick(10)
    assert brain.active == 'chase'
    ann.ask('Fight.nova')
    stunned_at = at.x
    ann.cable.tick(50)
    assert (brain.active, at.x) == ('stunned', stunned_at)
    ann.cable.tick(15)
    assert brain.active == 'chase'
    assert at.x < stunned_at


def test_a_purchase_moves_gold_and_items_and_gear_counts_while_it_is_held(server, join):
    ann, merchant = join(), merchant_of(server)
    bag = ann.world.get(ann.hero, Inventory)
    assert 'enough gold' in ann.refusal('Visit.buy', merchant, 'sword')
    ann.give('gold', 15)
    assert ann.ask('Visit.buy', merchant, 'sword') == 15
    assert (bag.count('gold'), bag.count('sword'), ann.get(Attributes).attack.value) == (5, 1, 30)
    assert ann.ask('Visit.sell', merchant, 'sword') == 7
    assert (bag.count('gold'), bag.count('sword'), ann.get(Attributes).attack.value) == (12, 0, 18)


def test_the_merchant_gives_each_player_one_potion_which_heals(server, join):
    merchant = merchant_of(server)
    for player in join(), join():
        gift = player.ask('Visit.talk', merchant).choices[0]
        player.ask('Visit.choose', merchant, gift.id)
        assert gift not in player.ask('Visit.talk', merchant).choices
        assert player.refusal('Fight.drink') == 'You are not hurt.'
        player.get(Health).damage(100)
        assert player.ask('Fight.drink') == 60
        assert player.get(Inventory).count('potion') == 0


def test_the_server_refuses_what_is_out_of_range(server, join):
    ann, merchant = join(), merchant_of(server)
    server.world.add(ann.hero, Transform(20, 880))
    slime, drop = ann.meet_slime(300), server.world.spawn(Drop('gold'), Transform(61, 880))
    calls = [('Fight.attack', slime), ('Fight.pick_up', drop), ('Visit.talk', merchant), ('Visit.offers', merchant)]
    calls += [('Visit.choose', merchant, 0), ('Visit.buy', merchant, 'potion'), ('Visit.sell', merchant, 'potion')]
    assert {ann.refusal(*call) for call in calls} == {'It is too far away.'}
    assert ann.refusal('Fight.pick_up', 10**9) == 'It is gone.'


@pytest.mark.parametrize(('action', 'seconds'), [('attack', 0.5), ('nova', 8), ('drink', 3)])
def test_the_server_refuses_what_is_on_cooldown(join, action, seconds):
    ann = join()
    ann.give('potion', 2)
    ann.get(Health).damage(100)
    call = (f'Fight.{action}', ann.meet_slime()) if action == 'attack' else (f'Fight.{action}',)
    ann.ask(*call)
    assert ann.refusal(*call) == 'Not yet.'
    ann.cable.tick(int(seconds * 20))
    ann.ask(*call)


def test_the_server_refuses_anothers_spoils_for_a_while_and_attacks_on_friends(server, join):
    ann, bob = join(), join()
    ann.ask('Fight.attack', ann.meet_slime(max_hp=1, loot_table=ONE_COIN))
    [(drop, _, at)] = server.world.query(Drop, Transform)
    server.world.add(bob.hero, Transform(at.x, at.y))
    assert bob.refusal('Fight.pick_up', drop) == 'That is not yours.'
    for friend in ann.hero, bob.hero, merchant_of(server), drop:
        assert bob.refusal('Fight.attack', friend) == 'That is not an enemy.'
    bob.cable.tick(100)
    assert bob.ask('Fight.pick_up', drop).quantity == 1
    assert ann.refusal('Fight.pick_up', drop) == 'It is gone.'


def test_the_dragon_kills_in_one_bite_and_the_dead_can_only_respawn(server, join):
    ann = join()
    assert ann.refusal('Heroes.respawn') == 'You are not dead.'
    server.world.add(ann.hero, Transform(1400, 450))
    ann.cable.tick(10)
    assert ann.world.get(ann.hero, Health).is_dead
    assert {ann.refusal('Fight.nova'), ann.refusal('Walk.to', 0, 0)} == {'You are dead.'}
    assert ann.refusal('Heroes.respawn') == 'Not yet.'
    ann.cable.tick(60)
    ann.ask('Heroes.respawn')
    assert ann.world.get(ann.hero, Health).current == 120
    assert ann.world.get(ann.hero, Transform).x < 200


def test_steering_goes_at_the_heros_speed_and_slides_along_the_wall(server, join):
    ann = join()
    for size in 1, 1e308, 1e-320:
        server.world.add(ann.hero, at := Transform(100, 500))
        ann.rpc.call('Walk.steer', -size, -size)
        ann.cable.tick(10)
        assert at.point == pytest.approx((100 - 70 / 2**0.5, 500 - 70 / 2**0.5))
        ann.cable.tick(50)
        assert at.point == pytest.approx((44, 364))  # between the wall and the tent
        ann.ask('Walk.steer', 0, 0)


def test_a_hero_finds_its_way_to_the_door_which_opens_for_every_client(server, join):
    ann = join()
    ann.get(Attributes).max_hp.base_value = ann.get(Attributes).defense.base_value = 1e6
    ((_, tilemap),) = ann.world.query(TileMap)
    for goal, reached in ((1200, 450), False), ((1100, 450), True), ((1200, 450), True):
        assert tilemap.is_solid(35, 13) != (goal == (1200, 450) and reached)
        ann.ask('Walk.to', *goal)
        for _ in range(260):
            if ann.get(Movement).is_moving:
                ann.cable.tick()
        assert (ann.get(Transform).point == goal, ann.get(Movement).is_moving) == (reached, False)


def test_a_save_from_before_the_dungeon_had_walls_gets_them(server, join):
    ann, world = join(), server.world
    for entity in [entity for entity in world if world.has(entity, TileMap) or not world.has(entity, FromTemplate)]:
        world.despawn(entity)
    for entity, origin in world.query(FromTemplate, having=[Collider]):
        world.despawn(entity) if origin.name == 'door' else world.remove(entity, Collider)
    world.singleton(world.components['architect.LoadedScenes']).names[:] = ['cave', 'slimes']
    world.add(ann.hero, Transform(20, 880))
    before = len(world)
    restore(server, snapshot(server))
    server.tick()
    ((_, tilemap),) = world.query(TileMap)
    assert len(world) == before + 2  # the map and the door
    assert not tilemap.is_solid(*tilemap.cell_at(*ann.get(Transform).point))


def test_no_frame_holds_a_loot_table_anothers_bag_or_what_is_out_of_sight(server, start_manager, join):
    bob = join()
    bob.give('dragon_scale')
    client = start_manager(conf=DUNGEON, side='client')
    cable = connect(server, client, wait=False)
    cable.frames = []
    cable.tick(5)
    bob.meet_slime(loot_table=[{'item': 'legendary_sword'}])
    bob.give('shield')
    server.world.get(cable.caller.entity, Inventory).add_item(server.get(Items).stack('dragonbane'))
    cable.tick(20)
    received = repr([msgspec.msgpack.decode(frame) for receiver, frame in cable.frames if receiver == 'client'])
    for shown in 'dragonbane', 'Ash', 'Slime':
        assert shown in received
    for secret in 'dragon_scale', 'shield', 'legendary_sword', 'loot_table', 'Cinder':
        assert secret not in received


def test_a_hero_is_found_again_after_a_load_made_anew_after_a_reset_and_leaves_with_its_player(server, join):
    ann, bob = join(), join()
    restore(server, snapshot(server))
    assert [caller.entity for caller in server.get(Rpc).callers] == [ann.hero, bob.hero]
    server.request_reset()
    ann.cable.tick(3)
    assert ann.rpc.entity not in (None, ann.hero)
    assert ann.ask('Visit.offers', merchant_of(server))
    assert len(server.world.query(Inventory)) == 2
    ann.rpc.disconnect()
    ann.cable.tick(2)
    assert [hero for hero, _ in server.world.query(Inventory)] == [bob.cable.caller.entity]


def test_a_save_and_load_in_mid_fight_changes_nothing(start_manager, project):
    @Subsystem
    class Moods:
        @DefineTree('mood')
        def mood(self) -> StateTree:
            return StateTree([StateNode('calm', on={DamageEvent: 'cross'}), StateNode('cross')])

    # A copy of the project, with one more plugin.
    folder = project({}, name='moody')
    shutil.copytree(DUNGEON, folder, dirs_exist_ok=True)
    with (folder / 'conf.py').open('a') as conf:
        conf.write("PLUGINS += ['$vendor.fsm']\n")

    def fight(manager, ticks):
        for _ in range(ticks):
            if foe := manager.world.space(Transform).nearest(hero, having=[AIBrain]):
                manager.get(CombatSystem).attack(hero, foe)
            manager.tick()

    def state(manager):
        world = manager.world
        return {entity: sorted(map(repr, world.components_of(entity))) for entity in world}, manager.random.getstate()

    played, loaded = (start_manager(Moods, conf=folder, side='server') for _ in range(2))
    world = played.world
    hero = played.get(Templates).spawn('hero', Transform(560, 450), StateMachine('mood'), max_hp=1000)
    slimes = played.get(Scenes).entities('slimes')
    for slime in slimes[:3]:
        poison = StatusEffect('poison', 9, modifiers={'attack': -3}, damage_per_second=4)
        played.get(StatusSystem).apply(slime, poison, hero)
    world.get(hero, Cooldowns)['nova'].trigger()
    fight(played, 45)
    assert world.has(hero, Recovering)
    assert hero in [brain.target for _, brain in world.query(AIBrain)]
    assert world.get(slimes[0], StatusEffectList).has('poison')

    restore(loaded, snapshot(played))
    assert loaded.get(StateMachines).tree_of(hero).is_in('cross')
    for _ in range(4):
        assert state(loaded) == state(played)
        fight(played, 80)
        fight(loaded, 80)
    assert state(loaded) == state(played)
    assert len(loaded.world.query(Drop)) >= 3
    assert len(loaded.get(Scenes).entities('slimes')) < len(slimes)


@pytest.mark.parametrize(('player_id', 'name'), [('Ann', 'Ann'), ('ann@example.com', 'Ash')])
def test_a_hero_is_named_after_its_player_only_where_the_id_is_a_plain_word(start_manager, player_id, name):
    @Subsystem
    class Door:
        @Authenticate
        def check(self, credentials: str) -> str:
            return credentials

    server = start_manager(Door, conf=DUNGEON, side='server')
    hero = connect(server, start_manager(conf=DUNGEON, side='client'), credentials=player_id).caller.entity
    assert server.world.get(hero, server.world.components['Look']).name == name
