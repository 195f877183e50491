import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import SubsystemManager, UsageError
from architect.level import DataError, DataFiles, Templates
from architect.persistent import restore, snapshot
from architect.plugins.inventory import (
    GOLD,
    Inventory,
    ItemDef,
    Items,
    ItemStack,
    NoRoom,
    NotEnough,
    SlotInventory,
    StackInventory,
)
from architect.testing import connect

ITEMS = """\
potion: {name: Healing potion, max_stack: 10, weight: 0.5}
dragon_scale:
"""


@pytest.fixture
def start(start_manager, tmp_path):
    def start(items=ITEMS, templates='', side='server'):
        (tmp_path / 'items.yaml').write_text(items)
        (tmp_path / 'templates.yaml').write_text(templates)
        conf = {
            'PLUGINS': ['$vendor.inventory'],
            'PLUGIN_SETTINGS': {'inventory': {'files': [tmp_path / 'items.yaml']}},
            'TEMPLATES': [str(tmp_path / 'templates.yaml')],
        }
        return start_manager(conf=conf, side=side)

    return start


def potions(quantity):
    return ItemStack('potion', quantity, 10)


def quantities(bag):
    return [stack and stack.quantity for stack in bag.slots]


def test_slots_are_topped_up_filled_and_emptied_from_the_lowest_index():
    bag = SlotInventory(3)
    assert bag.add_item(potions(25)) is None
    assert quantities(bag) == [10, 10, 5]
    assert bag.add_item(potions(8)) == potions(3)
    assert quantities(bag) == [10, 10, 10]
    assert bag.remove_item('potion', 12) == 12
    assert quantities(bag) == [None, 8, 10]
    bag.add_item(potions(3))
    assert quantities(bag) == [1, 10, 10]
    assert bag.remove_item('potion', 99) == 21
    assert (quantities(bag), bag.capacity) == ([None] * 3, 3)


@pytest.mark.parametrize(('first', 'second', 'held'), [(30, 20, [50]), (32, 40, [64, 8])])
def test_a_stack_inventory_grows(first, second, held):
    bag = StackInventory()
    bag.add_item(ItemStack('arrow', first))
    bag.add_item(ItemStack('arrow', second))
    assert (quantities(bag), bag.capacity) == (held, None)


def test_a_stack_inventory_stops_at_its_limit_and_closes_gaps():
    bag = StackInventory(limit=2)
    assert bag.add_item(potions(25)) == potions(5)
    bag.remove_item('potion', 13)
    assert quantities(bag) == [7]


def test_a_stack_merges_what_fits_of_the_same_item():
    stack, other = potions(7), potions(5)
    assert not stack.can_merge(stack)
    assert not stack.can_merge(ItemStack('rope'))
    assert stack.merge(ItemStack('rope')) == ItemStack('rope')
    assert stack.merge(potions(1)) is None
    assert stack.merge(other) == potions(3)
    assert (stack, other, stack.can_merge(other)) == (potions(10), potions(5), False)


def test_a_slot_keeps_its_own_copy_and_hands_back_what_it_held():
    bag, stack = SlotInventory(3), potions(4)
    assert bag.set_slot(0, stack) is None
    bag.set_slot(2, stack)
    bag.remove_item('potion', 1)
    assert (quantities(bag), stack, bag.get_slot(2)) == ([3, None, 4], potions(4), potions(4))
    assert bag.set_slot(0, None) == potions(3)


@pytest.mark.parametrize(('index', 'stack'), [(-1, None), (3, potions(1)), (0, potions(11))])
def test_a_missing_slot_or_an_overfull_stack_is_refused(index, stack):
    bag = SlotInventory(3, slots=[potions(2)])
    with pytest.raises(UsageError):
        bag.set_slot(index, stack)
    assert quantities(bag) == [2, None, None]


@pytest.mark.parametrize('count', [-1, 1.5, math.nan, math.inf, True, '2'])
def test_a_bad_count_is_a_value_error_and_changes_nothing(count):
    bag, other = SlotInventory(2, slots=[potions(5)]), StackInventory()
    for attempt in (
        lambda: bag.add_item(potions(count)),
        lambda: bag.remove_item('potion', count),
        lambda: bag.transfer(other, 'potion', count),
        lambda: bag.exchange({'potion': count}, []),
        lambda: SlotInventory(count),
        lambda: StackInventory(count),
        lambda: Inventory(starting_items={'potion': count}),
    ):
        with pytest.raises(ValueError, match='whole number'):
            attempt()
    assert (quantities(bag), quantities(other)) == ([5, None], [])


def test_an_exchange_is_whole_and_what_goes_makes_room():
    bag = SlotInventory(1, slots=[potions(5)])
    with pytest.raises(NoRoom):
        bag.exchange({'potion': 4}, [ItemStack('rope')])
    with pytest.raises(NotEnough):
        bag.exchange({'potion': 6}, [])
    assert bag.slots == [potions(5)]
    bag.exchange({'potion': 5}, [ItemStack('rope')])
    assert bag.slots == [ItemStack('rope')]


MAX_STACKS = {GOLD: 1000, 'potion': 10, 'sword': 1}
bag_indexes, counts = st.integers(0, 2), st.integers(0, 25)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.sampled_from('+->'), bag_indexes, bag_indexes, st.sampled_from(list(MAX_STACKS)), counts),
        min_size=15,
        max_size=40,
    )
)
def test_items_are_never_made_or_lost(steps):
    bags = [SlotInventory(3), StackInventory(2), StackInventory()]
    model = [dict.fromkeys(MAX_STACKS, 0) for _ in bags]
    for action, here, there, item, count in steps:
        if action == '+':
            stack = ItemStack(item, count, MAX_STACKS[item])
            fits, rest = bags[here].has_room_for(stack), bags[here].add_item(stack)
            assert fits == (rest is None)
            model[here][item] += count - (rest.quantity if rest else 0)
        elif action == '-':
            went = min(count, model[here][item])
            assert bags[here].remove_item(item, count) == went
            model[here][item] -= went
        else:
            fits = here == there or bags[there].has_room_for(ItemStack(item, count, MAX_STACKS[item]))
            moves = fits and model[here][item] >= count
            assert bags[here].transfer(bags[there], item, count) == moves
            model[here][item] -= count * moves
            model[there][item] += count * moves
        assert [{item: bag.count(item) for item in MAX_STACKS} for bag in bags] == model
        assert len(bags[0].slots) == 3
        assert len(bags[1].slots) <= 2
        assert all(0 < stack.quantity <= stack.max_stack for bag in bags for stack in bag.stacks)


def test_the_registry_makes_stacks_and_weighs_them(start):
    items = start().get(Items)
    assert list(items) == [GOLD, 'potion', 'dragon_scale']
    assert items['dragon_scale'] == ItemDef('dragon_scale', 'Dragon scale', 64, 0)
    bag = StackInventory()
    bag.exchange({}, [items.stack('potion', 25), items.stack(GOLD, 5000)])
    assert (quantities(bag), items.weigh(bag), items.weigh(potions(3))) == ([10, 10, 5, 5000], 12.5, 1.5)
    with pytest.raises(UsageError, match="Did you mean 'potion'"):
        items.stack('potoin')


def test_without_files_any_id_is_a_plain_item():
    with SubsystemManager(conf={'PLUGINS': ['$vendor.inventory']}) as manager:
        assert manager.get(Items).stack('rope', 2) == ItemStack('rope', 2, 64)


def test_an_edit_to_the_file_reaches_the_registry(start, tmp_path):
    manager = start()
    (tmp_path / 'items.yaml').write_text('potion: {weight: 2}')
    manager.get(DataFiles).reload()
    assert manager.get(Items)['potion'].weight == 2


def test_every_mistake_in_an_item_file_names_its_line(start):
    with pytest.raises(DataError) as caught:
        start(
            'a:\n  max_stack: 0\n  weight: -1\nb:\n  wieght: 1\n  max_stack: lots\nc: 5\nd: {weight: .nan}\ne:\n name:'
        )
    assert [(each.file.name, each.line) for each in caught.value.problems] == [
        ('items.yaml', line) for line in (2, 3, 5, 6, 7, 8, 10)
    ]
    assert "Did you mean 'weight'?" in str(caught.value)


def test_an_item_defined_in_two_files_names_both(project):
    conf = "PLUGINS = ['$vendor.inventory']\nPLUGIN_SETTINGS = {'inventory': {'files': ['items/']}}"
    folder = project({'conf.py': conf, 'items/a.yaml': 'rope:', 'items/b.yaml': 'key:\nrope:'})
    with pytest.raises(DataError, match=r'b\.yaml:2: rope: .*a\.yaml:1'):
        SubsystemManager(conf=folder).start()


def test_a_template_fills_a_bag_once_even_across_a_load(start):
    manager = start(templates='hero: {components: [SlotInventory], slot_count: 3, starting_items: {potion: 12}}')
    hero, twin = (manager.get(Templates).spawn('hero') for _ in range(2))
    manager.world.get(hero, Inventory).remove_item('potion', 10)
    restore(manager, snapshot(manager))
    assert manager.world.get(hero, Inventory) == SlotInventory(3, slots=[None, potions(2)])
    assert quantities(manager.world.get(twin, Inventory)) == [10, 2, None]


def test_a_misspelt_starting_item_is_a_boot_error_with_its_line(start):
    with pytest.raises(DataError, match=r"(?s)\.yaml:3: hero.starting_items: .*'potoin'.*Did you mean 'potion'"):
        start(templates='hero:\n  components: [SlotInventory]\n  starting_items: {potoin: 1}')


def test_a_mistake_in_starting_items_is_not_carried_into_a_save(start):
    manager = start()
    with pytest.raises(UsageError, match='potoin'):
        manager.world.spawn(SlotInventory(1, starting_items={'potoin': 1}))
    restore(manager, snapshot(manager))
    assert [bag for _, bag in manager.world.query(Inventory)] == [SlotInventory(1)]


def test_starting_items_that_do_not_fit_are_an_error(start):
    with pytest.raises(UsageError, match="don't fit in its 1 slots"):
        start().world.spawn(SlotInventory(1, starting_items={'potion': 11}))


def test_a_client_sees_its_own_bag_alone_and_can_name_and_weigh_it(start):
    server, client = start(), start(side='client')
    hero, _ = (server.world.spawn(SlotInventory(2, starting_items={'potion': 3})) for _ in range(2))
    cable = connect(server, client)
    cable.caller.entity = hero
    cable.tick(2)
    server.world.get(hero, Inventory).add_item(potions(1))
    cable.tick(2)
    assert list(client.world.query(Inventory)) == [(hero, SlotInventory(2, slots=[potions(4)]))]
    items = client.get(Items)
    assert (items['potion'].name, items.weigh(client.world.get(hero, Inventory))) == ('Healing potion', 2)
