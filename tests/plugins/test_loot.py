import contextlib
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import Component, SubsystemManager, UsageError
from architect.level import DataError, Templates
from architect.persistent import restore, snapshot
from architect.plugins.health import DamageEvent, Health, KeepCorpse
from architect.plugins.inventory import GOLD, Gone, Inventory, ItemStack, NoRoom, SlotInventory
from architect.plugins.loot import Drop, ExpGained, Loot, LootDropped, LootEntry, LootSystem, PickedUp
from architect.plugins.movement import Transform
from architect.testing import EventRecorder, connect

CONF = {'PLUGINS': ['$vendor.loot'], 'PLUGIN_SETTINGS': {'loot': {'drop_seconds': 3}}, 'SEED': 1}


@pytest.fixture
def game(start_manager):
    return start_manager(conf=CONF, side='server')


def slime(game, *extra):
    return game.world.spawn(Loot([LootEntry(GOLD, 5)], exp=7), Transform(3, 4), *extra)


def drops(game):
    return [drop for _, drop in game.world.query(Drop)]


def test_several_lethal_blows_in_a_tick_give_one_drop_and_one_reward(game):
    heard = EventRecorder(game, LootDropped, ExpGained)
    victim, first, second = slime(game), game.world.spawn(), game.world.spawn()
    game.events.emit(DamageEvent(victim, 500, first))
    game.events.emit(DamageEvent(victim, 500, second))
    game.world.get(victim, Health).damage(500)
    game.tick(3)
    [(drop, lying, at)] = game.world.query(Drop, Transform)
    assert (lying, at) == (Drop(GOLD, 5), Transform(3, 4))
    assert heard == [LootDropped(victim, drop, GOLD, 5, first), ExpGained(first, 7, victim)]


def test_a_corpse_drops_nothing_more_after_a_load_but_a_second_death_does(game):
    victim = slime(game, KeepCorpse())
    game.events.emit(DamageEvent(victim, 500))
    restore(game, snapshot(game))
    game.tick(2)
    assert len(drops(game)) == 1
    game.world.get(victim, Health).revive()
    game.world.get(victim, Transform).x = 9
    game.events.emit(DamageEvent(victim, 500))
    assert [at.x for _, _, at in game.world.query(Drop, Transform)] == [3, 9]


def test_a_death_with_no_one_to_credit_drops_loot_and_gives_no_exp(game):
    heard, departed = EventRecorder(game, ExpGained), game.world.spawn()
    game.world.despawn(departed)
    game.world.get(slime(game), Health).damage(500)
    game.events.emit(DamageEvent(slime(game), 500, departed))
    game.events.emit(DamageEvent(clumsy := slime(game), 500, clumsy))
    game.tick()
    assert (len(drops(game)), heard) == (3, [])


def test_each_entry_rolls_on_its_own_from_the_seed(start_manager):
    def hunt():
        game = start_manager(conf=CONF)
        table = [LootEntry(GOLD, 1, 10), LootEntry('potion', chance=0.3), LootEntry('myth', chance=0)]
        for _ in range(500):
            game.events.emit(DamageEvent(game.world.spawn(Loot(table)), 500))
        return drops(game)

    found = hunt()
    gold = [drop.quantity for drop in found if drop.item_id == GOLD]
    assert (len(gold), set(gold)) == (500, set(range(1, 11)))
    assert 120 < found.count(Drop('potion')) == len(found) - 500 < 180
    assert found == hunt()


def test_of_two_takers_in_a_tick_one_gets_the_drop(game):
    heard, loot = EventRecorder(game, PickedUp), game.get(LootSystem)
    first, second = (game.world.spawn(SlotInventory(1)) for _ in range(2))
    drop = loot.drop(ItemStack('potion', 2), Transform())
    assert loot.pick_up(first, drop) == ItemStack('potion', 2)
    with pytest.raises(Gone):
        loot.pick_up(second, drop)
    assert [bag.count('potion') for _, bag in game.world.query(Inventory)] == [2, 0]
    assert heard == [PickedUp(first, 'potion', 2)]


def test_a_nearly_full_bag_takes_what_fits_and_the_rest_stays(game):
    loot, hero = game.get(LootSystem), game.world.spawn(SlotInventory(1, starting_items={'potion': 60}))
    drop = loot.drop(ItemStack('potion', 10), Transform())
    assert loot.pick_up(hero, drop).quantity == 4
    with pytest.raises(NoRoom):
        loot.pick_up(hero, drop)
    assert (game.world.get(hero, Inventory).count('potion'), drops(game)) == (64, [Drop('potion', 6)])


def test_only_a_living_taker_with_a_bag_picks_up_and_only_a_drop(game):
    loot, spawn = game.get(LootSystem), game.world.spawn
    drop, hero = loot.drop(ItemStack('potion'), Transform()), spawn(Inventory())
    ghost = spawn(Inventory(), Health(current=0))
    for taker, target, refusal in [(ghost, drop, Gone), (spawn(), drop, NoRoom), (99, drop, Gone), (hero, ghost, Gone)]:
        with pytest.raises(refusal):
            loot.pick_up(taker, target)
    assert drops(game) == [Drop('potion')]


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 1), st.integers(0, 99)), min_size=15, max_size=30))
def test_what_was_dropped_is_on_the_ground_or_in_a_bag(steps):
    with SubsystemManager(conf=CONF) as game:
        dropped, heroes = EventRecorder(game, LootDropped), [game.world.spawn(SlotInventory(n)) for n in (1, 2)]
        for kills, hero, which in steps:
            if kills or not dropped:
                victim = game.world.spawn(Loot([LootEntry('potion', 0, 70), LootEntry(GOLD, 1, 10)]))
                game.events.emit(DamageEvent(victim, 500, heroes[hero]))
            else:
                with contextlib.suppress(Gone, NoRoom):
                    game.get(LootSystem).pick_up(heroes[hero], dropped[which % len(dropped)].drop)
            for item in ('potion', GOLD):
                held = sum(bag.count(item) for _, bag in game.world.query(Inventory))
                lying = sum(drop.quantity for drop in drops(game) if drop.item_id == item)
                assert held + lying == sum(event.quantity for event in dropped if event.item_id == item)


def test_a_drop_expires_on_time_across_a_load_unless_it_has_no_timer(game):
    drop, placed = game.get(LootSystem).drop(ItemStack('potion'), Transform()), game.world.spawn(Drop('key'))
    game.tick(30)
    restore(game, snapshot(game))
    game.tick(29)
    assert drop in game.world
    game.tick()
    assert list(game.world) == [placed]


def test_clients_see_drops_and_never_a_loot_table(game, start_manager):
    client = start_manager(conf=CONF, side='client')
    victim, cable = slime(game), connect(game, client)
    cable.tick(2)
    assert victim in client.world
    assert not client.world.has(victim, Loot)
    game.events.emit(DamageEvent(victim, 500))
    cable.tick(2)
    assert [client.world.components_of(each) for each in client.world] == [[Drop(GOLD, 5), Transform(3, 4)]]


@pytest.mark.parametrize('values', [{'min': -1}, {'min': 3, 'max': 2}, {'chance': 30}, {'chance': math.nan}])
def test_an_entry_that_can_not_be_rolled_is_refused(values):
    with pytest.raises(ValueError, match=r'min|max|chance'):
        LootEntry(GOLD, **values)


def test_a_bad_entry_names_its_line_and_a_misspelt_item_fails_at_the_spawn(start_manager, tmp_path):
    (tmp_path / 'items.yaml').write_text('potion:')
    (tmp_path / 'bat.yaml').write_text('bat:\n  components: [Loot]\n  loot_table:\n    - {item: gold, chance: 30}')
    game = start_manager(conf=CONF | {'PLUGIN_SETTINGS': {'inventory': {'files': [tmp_path / 'items.yaml']}}})
    with pytest.raises(DataError, match=r'bat\.yaml:4: .*from 0 to 1'):
        game.get(Templates).load(tmp_path / 'bat.yaml')
    with pytest.raises(UsageError, match="Did you mean 'potion'"):
        game.world.spawn(Loot([LootEntry('potoin', chance=0.01)]))


def test_the_sample_monsters_spawn_and_drop_with_no_other_file(start_manager):
    @Component
    class AIBrain:
        ai_type: str = ''

    @Component
    class Combat:
        attack_range: float = 0

    monsters = Path(__file__).parent.parent / 'level' / 'monsters.yaml'
    conf = {'PLUGINS': ['$vendor.loot', '$vendor.shop', '$vendor.dialogue'], 'TEMPLATES': [str(monsters)], 'SEED': 1}
    game = start_manager(AIBrain, Combat, conf=conf)
    victim, *_ = map(game.get(Templates).spawn, ('slime', 'boss_dragon', 'npc_merchant'))
    assert game.world.get(victim, Loot) == Loot([LootEntry(GOLD, 1, 10), LootEntry('potion', chance=0.3)])
    game.events.emit(DamageEvent(victim, 500))
    assert drops(game)[0].item_id == GOLD
