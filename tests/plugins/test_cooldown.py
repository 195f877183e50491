import math

import pytest

from architect import UsageError
from architect.persistent import restore, snapshot
from architect.plugins.cooldown import Cooldown, Cooldowns

CONF = {'PLUGINS': ['$vendor.cooldown']}


def test_a_cooldown_starts_ready_and_is_half_done_after_half_its_time():
    cooldown = Cooldown(4)
    assert (cooldown.is_ready, cooldown.fraction, Cooldown(0).fraction) == (True, 0, 0)
    cooldown.trigger()
    cooldown.tick(2)
    assert (cooldown.is_ready, cooldown.fraction, cooldown.remaining) == (False, 0.5, 2)


def test_three_seconds_are_exactly_sixty_ticks_across_a_save(start_manager):
    first, second = start_manager(conf=CONF), start_manager(conf=CONF)
    hero = first.world.spawn(alone := Cooldown(3), named := Cooldowns({'dash': 3, 'shout': Cooldown(9)}))
    alone.trigger()
    named['dash'].trigger()
    first.tick(25)
    restore(second, snapshot(first))
    alone, named = second.world.components_of(hero)
    second.tick(34)
    assert (alone.is_ready, [name for name in named if named[name].is_ready]) == (False, ['shout'])
    second.tick()
    assert (alone.is_ready, named['dash'].is_ready) == (True, True)


@pytest.mark.parametrize('bad', [-1, math.nan, math.inf])
def test_a_bad_time_is_refused_and_changes_nothing(bad):
    cooldown = Cooldown(3, remaining=2)
    for call in (Cooldown, cooldown.tick, lambda n: Cooldown(1, n), lambda n: Cooldowns({'dash': n})):
        with pytest.raises(ValueError, match='finite number'):
            call(bad)
    assert cooldown.remaining == 2


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean 'dash'"):
        Cooldowns({'dash': 1})['dahs']
