import math

import pytest

from architect.persistent import restore, snapshot
from architect.plugins.attributes import Attributes
from architect.plugins.combat import Attacked, AttackRefusal, AttackResult, Combat, CombatSystem
from architect.plugins.health import DamageEvent, DeathEvent, Health
from architect.plugins.movement import Stunned, Transform
from architect.plugins.stats import Modifier
from architect.testing import EventRecorder

CONF = {'PLUGINS': ['$vendor.combat'], 'TICK_RATE': 20}
SLIME = {'max_hp': 100, 'attack': 10, 'defense': 2}
DRAGON = {'max_hp': 100_000, 'attack': 500, 'defense': 100}


@pytest.fixture
def manager(start_manager):
    return start_manager(conf=CONF)


@pytest.fixture
def attack(manager):
    return manager.get(CombatSystem).attack


def fighter(manager, stats=SLIME, x=0):
    return manager.world.spawn(Combat(), Attributes(**stats), Transform(x))


def test_combat_pulls_in_what_it_needs(manager):
    assert set(manager.plugins) == {'event', 'stats', 'health', 'attributes', 'cooldown', 'movement', 'combat'}


@pytest.mark.parametrize(
    ('one', 'other', 'damage', 'left'), [(SLIME, SLIME, 8, 92), (DRAGON, SLIME, 498, 0), (SLIME, DRAGON, 1, 99_999)]
)
def test_damage_is_attack_less_defense_and_at_least_one(manager, attack, one, other, damage, left):
    attacker, target = fighter(manager, one), fighter(manager, other)
    hits = EventRecorder(manager, Attacked)
    assert attack(attacker, target) == AttackResult(damage, killed=not left)
    assert manager.world.get(target, Health).current == left
    assert hits == [Attacked(attacker, target, damage, not left)]


def test_a_modifier_changes_the_damage(manager, attack):
    attacker = fighter(manager)
    manager.world.get(attacker, Attributes).attack.add_modifier(Modifier.additive(4))
    assert attack(attacker, fighter(manager)).damage == 12


def test_a_hit_starts_a_cooldown_of_one_second_which_a_load_keeps(manager, attack):
    attacker, target = fighter(manager), fighter(manager)
    assert attack(attacker, target)
    manager.tick(10)
    restore(manager, snapshot(manager))
    manager.tick(9)
    assert attack(attacker, target).refusal is AttackRefusal.COOLDOWN
    manager.tick()
    assert attack(attacker, target)


def test_the_range_is_50_and_a_miss_starts_no_cooldown(manager, attack):
    attacker = fighter(manager)
    miss = attack(attacker, fighter(manager, x=50.01))
    assert not miss
    assert miss.refusal is AttackRefusal.OUT_OF_RANGE
    assert attack(attacker, fighter(manager, x=50))


def test_each_refusal_says_why(manager, attack):
    world = manager.world
    attacker, target, corpse, stunned = (fighter(manager) for _ in range(4))
    world.get(corpse, Health).damage(100)
    world.add(stunned, Stunned())
    rock, nowhere = world.spawn(Transform()), world.spawn(Attributes())
    for pair, refusal in {
        (attacker, rock): 'no attributes',
        (rock, target): 'no attributes',
        (attacker, corpse): 'target dead',
        (attacker, 999): 'target dead',
        (corpse, target): 'attacker dead',
        (stunned, target): 'stunned',
        (attacker, attacker): 'self',
        (attacker, nowhere): 'out of range',
        (attacker, fighter(manager, x=math.nan)): 'out of range',
    }.items():
        assert attack(*pair) == AttackResult(refusal=AttackRefusal(refusal))
    assert world.get(target, Health).current == 100


def test_of_two_lethal_attacks_in_a_tick_the_first_gets_the_kill(manager, attack):
    first, second, slime = fighter(manager, DRAGON), fighter(manager, DRAGON), fighter(manager)
    deaths = EventRecorder(manager, DeathEvent)
    assert [attack(first, slime).killed, attack(second, slime).killed] == [True, False]
    manager.tick()
    assert deaths == [DeathEvent(slime, first)]


def test_a_parried_blow_does_nothing_but_uses_the_turn(manager, attack):
    attacker, target = fighter(manager), fighter(manager)
    manager.events.on(DamageEvent, lambda blow: blow.prevent())
    assert attack(attacker, target) == AttackResult(0)
    assert attack(attacker, target).refusal is AttackRefusal.COOLDOWN


def test_two_who_always_strike_back_trade_one_blow_each(manager, attack):
    one, other = fighter(manager), fighter(manager)
    manager.events.on(DamageEvent, lambda blow: attack(blow.target, blow.source))
    attack(one, other)
    assert [health.current for _, health in manager.world.query(Health)] == [92, 92]


@pytest.mark.parametrize('name', ['attack_range', 'attack_cooldown'])
@pytest.mark.parametrize('value', [-1, math.nan, math.inf])
def test_a_bad_number_is_refused(name, value):
    with pytest.raises(ValueError, match=name):
        Combat(**{name: value})
