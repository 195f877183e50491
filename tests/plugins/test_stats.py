import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import Component
from architect.persistent import restore, snapshot
from architect.plugins.stats import Modifier, ModifierKind, Stat

add, times, override = Modifier.additive, Modifier.multiplicative, Modifier.override


@pytest.mark.parametrize(
    ('base', 'modifiers', 'value'),
    [
        (10, [add(5), times(1.5)], 22.5),
        (10, [times(2, priority=0), add(5, priority=10)], 30),
        (100, [times(1.5), times(1.5)], 225),
        (100, [add(9999), override(10, priority=0), override(99, priority=5)], 99),
        (100, [override(99, priority=5), override(10, priority=0)], 99),
        (100, [override(1), override(2)], 2),
    ],
)
def test_the_value_is_the_sum_times_the_multipliers_unless_overridden(base, modifiers, value):
    assert Stat(base, modifiers).value == value


def test_modifiers_are_removed_by_source_or_one_at_a_time():
    stat = Stat(100, [add(10, source='A'), add(20, source='B'), add(30, source='A')])
    assert (stat.remove_modifiers_from('A'), stat.value) == (2, 120)
    stat.add_modifier(add(20, source='B'))
    assert (stat.remove_modifier(add(20, source='B')), stat.remove_modifier(add(7)), stat.value) == (True, False, 120)


def test_stats_built_from_one_list_share_nothing():
    modifiers = [add(1)]
    first, second = Stat(0, modifiers), Stat(0, modifiers)
    first.add_modifier(add(1))
    assert (first.value, second.value) == (2, 1)


@pytest.mark.parametrize(
    'slip', [lambda: Stat(math.nan), lambda: add(math.inf), lambda: add('4'), lambda: Stat(1).add_modifier(4)]
)
def test_what_is_no_finite_number_or_no_modifier_is_refused(slip):
    with pytest.raises(ValueError, match=r'finite number|Expected a Modifier'):
        slip()


def test_a_misspelt_kind_is_refused():
    with pytest.raises(ValueError, match="'plus'"):
        Modifier('plus', 1)


numbers = st.floats(-1e9, 1e9)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(numbers, st.lists(st.builds(Modifier, st.sampled_from(ModifierKind), numbers), max_size=10), st.randoms())
def test_a_stat_returns_exactly_to_its_base_in_whatever_order_modifiers_go(base, modifiers, random):
    stat = Stat(base, modifiers)
    random.shuffle(modifiers)
    assert all(map(stat.remove_modifier, modifiers))
    assert stat.value == base


def test_an_entity_holds_several_stats_whose_sources_survive_a_load(start_manager):
    @Component
    class Luck(Stat):
        pass

    @Component
    class Wit(Stat):
        pass

    first, second = (start_manager(Luck, Wit, conf={'PLUGINS': ['$vendor.stats']}) for _ in range(2))
    ring = first.world.spawn()
    hero = first.world.spawn(Luck(1, [add(2, source=ring), add(4, source=str(ring))]), Wit(9))
    restore(second, snapshot(first))
    second.world.get(hero, Luck).remove_modifiers_from(ring)
    assert [stat.value for stat in second.world.components_of(hero)] == [5, 9]
