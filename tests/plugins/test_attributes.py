import pytest

from architect.persistent import restore, snapshot
from architect.plugins.attributes import Attributes
from architect.plugins.health import HealEvent, Health
from architect.plugins.stats import Modifier

CONF = {'PLUGINS': ['$vendor.attributes']}


@pytest.fixture
def game(start_manager):
    return start_manager(conf=CONF)


def hit_points(game, entity):
    health = game.world.get(entity, Health)
    return health.current, health.max


def test_the_defaults_are_those_of_an_ordinary_fighter():
    each = Attributes()
    stats = each.max_hp, each.max_mp, each.attack, each.defense, each.speed
    assert [stat.value for stat in stats] == [100, 0, 10, 0, 100]
    assert (each.mp, Attributes(max_mp=30).mp, Attributes(max_mp=30, mp=0).mp) == (0, 30, 0)
    with pytest.raises(ValueError, match=r'Attributes\.speed'):
        Attributes(speed=-1)


def test_health_starts_at_max_hp_unless_it_is_given(game):
    assert hit_points(game, game.world.spawn(Attributes(max_hp=500))) == (500, 500)
    assert hit_points(game, game.world.spawn(Health(), Attributes(max_hp=20))) == (20, 20)
    assert hit_points(game, game.world.spawn(Health(current=300), Attributes(max_hp=500))) == (300, 500)


@pytest.mark.parametrize('loaded', [False, True])
def test_a_buff_raises_the_maximum_without_healing(game, loaded):
    hero = game.world.spawn(Attributes())
    if loaded:
        restore(game, snapshot(game))
    game.world.get(hero, Attributes).max_hp.add_modifier(Modifier.additive(50))
    restore(game, snapshot(game)) if loaded else game.tick()
    assert hit_points(game, hero) == (100, 150)


def test_a_buff_and_a_heal_in_one_tick_reach_the_new_maximums_and_its_end_cuts_back(game):
    hero = game.world.spawn(attributes := Attributes(max_mp=10))
    for stat in (attributes.max_hp, attributes.max_mp):
        stat.add_modifier(Modifier.additive(50, source='potion'))
    game.events.emit(HealEvent(hero, 999))
    attributes.mp = 60
    game.tick()
    assert (hit_points(game, hero), attributes.mp) == ((150, 150), 60)
    for stat in (attributes.max_hp, attributes.max_mp):
        stat.remove_modifiers_from('potion')
    game.tick()
    assert (hit_points(game, hero), attributes.mp) == ((100, 100), 10)


def test_a_maximum_pushed_below_zero_kills(game):
    hero = game.world.spawn(attributes := Attributes())
    attributes.max_hp.add_modifier(Modifier.additive(-500))
    game.tick()
    assert hero not in game.world


def test_mana_that_is_overspent_is_0_by_the_end_of_the_tick(start_manager):
    game = start_manager(conf={'PLUGINS': ['$vendor.attributes']})
    game.world.spawn(attributes := Attributes(max_mp=5))
    attributes.mp -= 8
    game.tick()
    assert attributes.mp == 0
