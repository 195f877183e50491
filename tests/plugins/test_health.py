import math

import pytest

from architect.persistent import restore, snapshot
from architect.plugins.health import DamageEvent, DeathEvent, HealEvent, Health, HealthChanged, KeepCorpse, Unhealable
from architect.testing import EventRecorder, connect

CONF = {'PLUGINS': ['$vendor.health']}


@pytest.fixture
def game(start_manager):
    return start_manager(conf=CONF)


@pytest.fixture
def deaths(game):
    return EventRecorder(game, DeathEvent)


def test_damage_and_healing_clamp_and_return_what_was_applied():
    health = Health()
    assert (health.damage(30), health.fraction, health.heal(50), health.damage(500)) == (30, 0.7, 30, 100)
    assert (health.heal(5), health.damage(5), health.is_dead, health.is_alive) == (0, 0, True, False)
    health.revive()
    assert (health.current, Health(0).fraction, Health(current=0).current) == (100, 0, 0)


@pytest.mark.parametrize('bad', [-1, math.nan, math.inf])
def test_a_bad_amount_is_refused_and_changes_nothing(bad):
    health = Health(current=50)
    events = (lambda n: DamageEvent(1, n), lambda n: HealEvent(1, n))
    fields = (Health, lambda n: Health(regen_rate=n), lambda n: Health(current=n))
    for call in (health.damage, health.heal, health.set_max, health.start_at, *events, *fields):
        with pytest.raises(ValueError, match='finite number'):
            call(bad)
    assert health == Health(current=50)


def test_small_wounds_that_add_up_to_the_whole_kill():
    health = Health(3)
    for _ in range(60):
        health.damage(0.05)
    assert health.is_dead


def test_two_lethal_hits_make_one_death_and_the_corpse_lasts_to_the_end_of_the_tick(game, deaths):
    first, second, victim = game.world.spawn(), game.world.spawn(), game.world.spawn(Health())
    assert [game.events.emit(DamageEvent(victim, 500, each)).applied for each in (first, second)] == [100, 0]
    assert victim in game.world
    game.tick()
    assert deaths == [DeathEvent(victim, first)]
    assert victim not in game.world


def test_a_direct_kill_in_the_last_phase_is_reported_in_that_tick(game, deaths):
    victim = game.world.spawn(health := Health())
    game.tick_sched.add_task(lambda dt: health.damage(100), phase='AfterUpdate')
    game.tick()
    assert deaths == [DeathEvent(victim, None)]


@pytest.mark.parametrize(('trigger', 'wound'), [(DeathEvent, 100), (HealthChanged, 1)])
def test_a_death_that_a_listener_causes_is_reported_in_the_same_tick(game, deaths, trigger, wound):
    bystander = game.world.spawn(health := Health())
    bomb = game.world.spawn(Health())
    game.events.on(trigger, lambda event: health.damage(100), entity=bomb)
    game.world.get(bomb, Health).damage(wound)
    game.tick()
    assert deaths.count(DeathEvent(bystander, None)) == 1
    assert bystander not in game.world


@pytest.mark.parametrize('by_event', [True, False])
def test_one_revived_by_a_death_listener_stays_and_can_die_again(game, deaths, by_event):
    hero = game.world.spawn(health := Health())
    game.events.on(DeathEvent, lambda event: health.revive(), once=True)
    for survives in (True, False):
        game.events.emit(DamageEvent(hero, 100)) if by_event else health.damage(100)
        game.tick()
        assert (hero in game.world, health.is_alive) == (survives, survives)
    assert len(deaths) == 2


def test_one_raised_by_hand_and_killed_at_once_dies_twice(game, deaths):
    hero = game.world.spawn(health := Health())
    game.events.emit(DamageEvent(hero, 100))
    health.current = 1
    health.damage(1)
    game.tick()
    assert len(deaths) == 2


def test_reviving_one_with_no_maximum_is_no_new_death(game, deaths):
    game.world.spawn(health := Health(0))
    game.events.on(DeathEvent, lambda event: health.revive(), once=True)
    game.tick()
    assert len(deaths) == 1


def test_a_listener_may_change_or_prevent_damage_and_a_missing_target_is_passed_over(game):
    hero, crate = game.world.spawn(health := Health()), game.world.spawn()
    game.events.on(DamageEvent, lambda hit: hit.prevent() if hit.amount > 50 else setattr(hit, 'amount', 1))
    for target, amount in ((hero, 60), (hero, 10), (crate, 10), (999, 10)):
        game.events.emit(DamageEvent(target, amount))
    assert health.current == 99


def test_only_the_living_and_healable_regenerate_and_heal(game):
    healths = [Health(regen_rate=10, current=current) for current in (50, 50, 0)]
    entities = [
        game.world.spawn(*each) for each in zip(healths, (KeepCorpse(), Unhealable(), KeepCorpse()), strict=True)
    ]
    game.run(seconds=1)
    assert [health.current for health in healths] == [60, 50, 0]
    assert [game.events.emit(HealEvent(entity, 99)).applied for entity in entities] == [40, 0, 0]


def test_each_change_is_announced_once_and_an_excess_is_cut(game):
    changes = EventRecorder(game, HealthChanged)
    hero = game.world.spawn(health := Health(current=150))
    game.tick()
    game.events.emit(DamageEvent(hero, 10))
    health.set_max(50)
    game.tick(2)
    assert (health.current, changes) == (50, [HealthChanged(hero, 90, 100), HealthChanged(hero, 50, 50)])


def test_a_higher_maximum_fills_only_an_untouched_health_that_is_being_started(game):
    raised, started, wounded, old = Health(), Health(), Health(), Health()
    wounded.damage(1)
    game.world.spawn(old)
    game.tick()
    raised.set_max(200)
    for health in (started, wounded, old):
        health.start_at(200)
    assert [health.current for health in (raised, started, wounded, old)] == [100, 200, 99, 100]


@pytest.mark.parametrize('reported', [True, False])
def test_a_death_is_reported_once_across_a_save(start_manager, reported):
    conf = CONF | {'PLUGIN_SETTINGS': {'health': {'keep_corpses': True}}}
    first, second = start_manager(conf=conf), start_manager(conf=conf)
    before, after = EventRecorder(first, DeathEvent), EventRecorder(second, DeathEvent)
    victim = first.world.spawn(health := Health(regen_rate=10))
    health.damage(100)
    first.tick(int(reported))
    restore(second, snapshot(first))
    second.tick(2)
    assert before + after == [DeathEvent(victim, None)]
    assert second.world.get(victim, Health).current == 0


def test_a_client_sees_health_and_leaves_regeneration_to_the_server(start_manager):
    server, client = start_manager(conf=CONF, side='server'), start_manager(conf=CONF, side='client')
    cable = connect(server, client)
    hero = server.world.spawn(health := Health(regen_rate=10, current=50))
    cable.tick(3)
    client.tick(5)
    assert client.world.get(hero, Health) == health
