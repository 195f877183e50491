import math

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from architect import Entity, Remote, SubsystemManager, SubsystemServer, UsageError
from architect.level import DataError, DataFiles
from architect.persistent import restore, snapshot
from architect.plugins.inventory import (
    GOLD,
    BadCount,
    Gone,
    Inventory,
    NoRoom,
    NotEnough,
    NotOffered,
    SlotInventory,
    StackInventory,
)
from architect.plugins.shop import Bought, Offer, Shop, ShopStock, ShopSystem, Sold
from architect.remote import Caller, Refused, Rpc
from architect.testing import EventRecorder, connect

SHOPS = """\
general:
  potion: {price: 10, stock: 5}
  sword: {price: 30, sell_price: 20, stock: 2}
  rope: 3
  leaflet: 0
"""


@pytest.fixture
def conf(tmp_path):
    (tmp_path / 'items.yaml').write_text('potion: {max_stack: 3}\nsword: {max_stack: 1}\nrope:\nleaflet:\nkey:')
    (tmp_path / 'shops.yaml').write_text(SHOPS)
    files = {'inventory': {'files': [tmp_path / 'items.yaml']}, 'shop': {'files': [tmp_path / 'shops.yaml']}}
    return {'PLUGINS': ['$vendor.shop'], 'PLUGIN_SETTINGS': files}


@pytest.fixture
def game(start_manager, conf):
    return start_manager(conf=conf)


def meet(game, slots=4, **items):
    hero = game.world.spawn(SlotInventory(slots, starting_items=items))
    return game.get(ShopSystem), hero, game.world.spawn(Shop('general'))


def test_a_deal_moves_gold_items_and_stock(game):
    heard, (shops, hero, merchant) = EventRecorder(game, Bought, Sold), meet(game, gold=100)
    assert shops.buy(hero, merchant, 'potion', 4) == 40
    assert shops.sell(hero, merchant, 'potion') == 5
    bag = game.world.get(hero, Inventory)
    assert (bag.count(GOLD), bag.count('potion')) == (65, 3)
    assert shops.offers(merchant)[0] == Offer('potion', 'Potion', 10, 5, 2)
    assert shops.offers(game.world.spawn(Shop('general')))[0].stock == 5
    assert heard == [Bought(hero, merchant, 'potion', 4, 40), Sold(hero, merchant, 'potion', 1, 5)]


@pytest.mark.parametrize(
    ('deal', 'item', 'count', 'held', 'refusal'),
    [
        ('buy', 'potion', 2, {GOLD: 19}, NotEnough),
        ('buy', 'potion', 6, {GOLD: 99}, NotEnough),
        ('buy', 'potion', 4, {GOLD: 99}, NoRoom),
        ('buy', 'key', 1, {GOLD: 99}, NotOffered),
        ('buy', 'nonsense', 1, {GOLD: 99}, NotOffered),
        ('sell', 'potion', 3, {'potion': 2}, NotEnough),
        ('sell', 'potion', 1, {'potion': 6}, NoRoom),
        ('sell', 'leaflet', 1, {'leaflet': 1}, NotOffered),
        ('sell', GOLD, 1, {GOLD: 99}, NotOffered),
    ],
)
def test_a_refused_deal_changes_nothing(game, deal, item, count, held, refusal):
    heard, (shops, hero, merchant) = EventRecorder(game, Bought, Sold), meet(game, slots=2, **held)
    before = repr(game.world.get(hero, Inventory)), shops.offers(merchant)
    with pytest.raises(refusal):
        getattr(shops, deal)(hero, merchant, item, count)
    assert (repr(game.world.get(hero, Inventory)), shops.offers(merchant), heard) == (*before, [])


def test_a_negative_zero_or_huge_count_gains_nothing_even_where_the_ware_is_free(game):
    shops, hero, merchant = meet(game)
    game.world.add(hero, bag := StackInventory(starting_items={GOLD: 50, 'rope': 5}))
    for count in (-1, 0, 10_001, 2**63, 10**5000, -(10**5000), 0.5, math.nan, math.inf, True, '1', None):
        for deal, item in [(shops.buy, 'leaflet'), (shops.buy, 'rope'), (shops.sell, 'rope')]:
            with pytest.raises(BadCount) as caught:
                deal(hero, merchant, item, count)
    assert isinstance(caught.value, ValueError)
    assert [(stack.item_id, stack.quantity) for stack in bag.stacks] == [(GOLD, 50), ('rope', 5)]


def test_the_last_coins_make_room_for_what_they_buy(game):
    shops, hero, merchant = meet(game, slots=1, gold=30)
    shops.buy(hero, merchant, 'sword')
    assert game.world.get(hero, Inventory).count('sword') == 1


def test_a_merchant_or_customer_who_is_gone_is_a_refusal(game):
    shops, hero, merchant = meet(game, gold=30)
    for customer, seller in [(hero, 99), (hero, hero), (99, merchant)]:
        with pytest.raises(Gone):
            shops.buy(customer, seller, 'rope')


@settings(
    max_examples=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],  # the files are only read
)
@given(
    st.lists(
        st.tuples(st.booleans(), st.integers(0, 1), st.sampled_from(['potion', 'sword']), st.integers(-1, 4)),
        min_size=20,
        max_size=40,
    )
)
def test_wares_are_conserved_and_gold_moves_only_by_the_price(conf, steps):
    with SubsystemManager(conf=conf) as game:
        shops, rich, merchant = meet(game, slots=3, gold=150)
        heroes, gold = [rich, game.world.spawn(StackInventory(starting_items={GOLD: 45}))], [150, 45]
        bags = [game.world.get(hero, Inventory) for hero in heroes]
        for buys, who, item, count in steps:
            try:
                (shops.buy if buys else shops.sell)(heroes[who], merchant, item, count)
            except Refused:
                pass
            else:
                gold[who] += count * ({'potion': -10, 'sword': -30} if buys else {'potion': 5, 'sword': 20})[item]
            assert [bag.count(GOLD) for bag in bags] == gold
            assert sum(gold) <= 195
            for offer, total in zip(shops.offers(merchant), (5, 2), strict=False):
                assert 0 <= offer.stock == total - sum(bag.count(offer.item_id) for bag in bags)


def test_stock_survives_a_load_and_a_reload_until_it_is_removed(game, tmp_path):
    shops, hero, merchant = meet(game, gold=100)
    shops.buy(hero, merchant, 'potion', 5)
    restore(game, snapshot(game))
    (tmp_path / 'shops.yaml').write_text('general: {potion: {price: 2, stock: 9}}')
    game.get(DataFiles).reload()
    assert shops.offers(merchant) == [Offer('potion', 'Potion', 2, 1, 0)]
    game.world.remove(merchant, ShopStock)
    assert shops.offers(merchant)[0].stock == 9


def test_a_shop_without_an_id_is_the_default_one_or_empty(game, tmp_path):
    merchant = game.world.spawn(Shop())
    assert game.get(ShopSystem).offers(merchant) == []
    (tmp_path / 'shops.yaml').write_text('default: {rope: 3}')
    game.get(DataFiles).reload()
    assert game.get(ShopSystem).offers(merchant) == [Offer('rope', 'Rope', 3, 1, None)]


def test_a_misspelt_shop_fails_at_the_spawn(game):
    with pytest.raises(UsageError, match="Did you mean 'general'"):
        game.world.spawn(Shop('genral'))


def test_every_mistake_in_a_shop_file_names_its_line(start_manager, conf, tmp_path):
    (tmp_path / 'shops.yaml').write_text("""general:
  potoin: 5
  rope: -3
  sword: {price: 5, sell_price: 6}
  key: {stock: 1}
  leaflet: {prise: 1}
  gold: 1
  potion:
other: [rope]
""")
    with pytest.raises(DataError) as caught:
        start_manager(conf=conf)
    assert [(each.file.name, each.line) for each in caught.value.problems] == [('shops.yaml', n) for n in range(2, 10)]


def test_a_client_without_the_shop_file_gets_offers_and_refusals(start_manager, conf, tmp_path):
    @SubsystemServer
    class Counter:
        def __init__(self, shops: ShopSystem):
            self.shops = shops

        @Remote
        def offers(self, merchant: Entity) -> list[Offer]:
            return self.shops.offers(merchant)

        @Remote
        def buy(self, caller: Caller, merchant: Entity, item: str, count: int) -> int:
            return self.shops.buy(caller.entity, merchant, item, count)

    server = start_manager(Counter, conf=conf, side='server')
    (tmp_path / 'shops.yaml').unlink()
    client = start_manager(Counter, conf=conf, side='client')
    cable, rpc = connect(server, client), client.get(Rpc)
    shops, cable.caller.entity, merchant = meet(server, gold=15)
    assert cable.result(rpc.invoke('Counter.buy', merchant, 'potion', 1)) == 10
    assert cable.result(rpc.invoke('Counter.offers', merchant)) == shops.offers(merchant)
    for count, message in [(1, 'enough gold'), (-1, 'from 1 to 10,000')]:
        with pytest.raises(Refused, match=message):
            cable.result(rpc.invoke('Counter.buy', merchant, 'potion', count))
    assert client.world.components_of(merchant) == [Shop('general')]
