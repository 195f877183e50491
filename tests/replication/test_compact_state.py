"""Precision, packed numbers and edits: what makes a state small."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import msgspec
import numpy as np
import pytest

from architect import Component, DeclarationError, field
from architect.math import vec2
from architect.remote import Replication


def bytes_of_a_tick(game, cable):
    cable.frames.clear()
    game.tick()
    return sum(len(frame) for to, frame in cable.frames if to == 'client')


@pytest.mark.parametrize('version', [1, 2])
@pytest.mark.parametrize('packed', [False, True])
def test_a_precision_never_drifts_and_a_change_within_it_sends_nothing(start_game, packed, version):
    @Component(replicate=True, packed=packed)
    class Spot:
        x: float = field(default=0.0, precision=0.1)

    game = start_game(Spot)
    entity, cable = game.world.spawn(Spot()), game.join(version=version)
    sent = 0
    for _ in range(100):
        game.world.get(entity, Spot).x += 0.007
        sent += bool(bytes_of_a_tick(game, cable))
        assert abs(cable.client.world.get(entity, Spot).x - game.world.get(entity, Spot).x) <= 0.05 + 1e-12
    assert sent == 7
    assert game.world.get(entity, Spot).x != cable.client.world.get(entity, Spot).x == 0.7
    assert game.join().client.world.get(entity, Spot).x == 0.7


@pytest.mark.parametrize('version', [1, 2])
def test_a_precision_rounds_vectors_and_tuples_and_keeps_what_it_cannot_round(start_game, version):
    @Component(replicate=True)
    class Body:
        x: float | None = field(default=0.0, precision=0.5)
        at: vec2 = field(default=vec2(), precision=0.5)
        path: tuple[float, ...] = field(default=(), precision=0.5)

    game = start_game(Body)
    entity, cable = game.world.spawn(Body()), game.join(version=version)
    body, seen = game.world.get(entity, Body), lambda: cable.client.world.get(entity, Body)
    body.at.x, body.path = 1.3, (0.2, 0.8, 3)
    game.tick()
    assert seen() == Body(0.0, vec2(1.5, 0), (0.0, 1.0, 3.0))
    body.at.x = 1.4
    assert bytes_of_a_tick(game, cable) == 0
    odd = [None, math.inf, 1e300, 10**40, math.nan, None]
    for value, expected in [*zip(odd, odd, strict=True), (np.float32(1.3), 1.5), (Fraction(1, 3), 0.5), (2, 2.0)]:
        body.x = value
        game.tick()
        assert repr(seen().x) == repr(1e40 if expected == 10**40 else expected)


@pytest.mark.parametrize(
    ('hint', 'precision'),
    [(float, 0), (float, -1), (float, math.nan), (float, '1'), (float, True), (int, 1), (tuple[float, int], 1)],
)
def test_a_wrong_precision_is_a_declaration_error(hint, precision):
    with pytest.raises(DeclarationError, match='precision'):

        @Component(replicate=True)
        class Wrong:
            x: hint = field(precision=precision)


@pytest.mark.parametrize(('options', 'size'), [({}, 8), ({'dtype': 'float32'}, 4), ({'precision': 0.02}, 2)])
def test_a_field_takes_only_the_bytes_of_its_number(start_game, options, size):
    @Component(replicate=True, packed=True)
    class Spot:
        x: float = field(default=0.0, **options)

    game = start_game(Spot)
    ids, cable = game.world.spawn_many(200, Spot()), game.join()
    game.world.add_many(ids, Spot(), columns={'x': np.linspace(0.1, 1000.1, 200)})
    assert 200 * size < bytes_of_a_tick(game, cable) < 200 * size + 32


def test_without_a_precision_every_number_arrives_exactly(start_game):
    @Component(replicate=True)
    class Spot:
        x: float = 0.25

    game, rng = start_game(Spot), random.Random(1)
    entities, cable = [game.world.spawn(Spot()) for _ in range(3)], game.join()
    floats = [0.5, 0.1, -0.0, 5e-324, 1e39, 2.0**127, math.inf, math.nan]
    for _ in range(200):
        for entity in entities:
            game.world.get(entity, Spot).x = rng.choice([*floats, *floats, None, 7, 2**63, True])
        game.tick()
        assert repr(list(cable.client.world.query(Spot))) == repr(list(game.world.query(Spot)))


@dataclass
class Shelf:
    books: list[str]


@Component(replicate=True)
class Store:
    prices: dict[str, int] = field(default_factory=lambda: {f'item {i}': i for i in range(1000)})
    by_cell: dict[tuple[int, int], int] = field(default_factory=lambda: {(i, i): i for i in range(1000)})
    log: list[str] = field(default_factory=lambda: [f'line {i}' for i in range(1000)])
    bits: list[int] = field(default_factory=lambda: [i * i % 7 % 2 for i in range(1000)])
    seen: set[int] = field(default_factory=lambda: set(range(1000)))
    shelves: list[Shelf] = field(default_factory=lambda: [Shelf(['a book'] * 100) for _ in range(10)])


def test_one_edit_to_a_large_value_sends_the_edit(start_game):
    game, store = start_game(Store), Store()
    entity, cable = game.world.spawn(store), game.join()
    for edit in (
        lambda: store.prices.update({'item 500': -1, 'new': 1}),
        lambda: store.prices.pop('item 3'),
        lambda: store.prices.update({'item 4': store.prices.pop('item 4')}),
        lambda: store.by_cell.update({(7, 7): -1, (0, 1): 1}),
        lambda: store.log.append('more'),
        lambda: store.log.append(store.log.pop(0)),
        lambda: store.bits.insert(500, 1),
        lambda: store.bits.pop(20),
        lambda: store.seen.symmetric_difference_update({5, 9999}),
        lambda: store.shelves[4].books.insert(50, 'another'),
    ):
        edit()
        assert 0 < bytes_of_a_tick(game, cable) < 80
        arrived = cable.client.world.get(entity, Store)
        assert (arrived, list(arrived.prices)) == (store, list(store.prices))


def test_a_late_joiner_and_an_entity_that_comes_into_view_get_the_whole_and_then_edits(start_game):
    game, store, shown = start_game(Store), Store(), {1}
    game.server.get(Replication).show_if(lambda caller, entity: caller.id in shown)
    entity, early, blind = game.world.spawn(store), game.join(), game.join()
    store.log.append('unseen')
    game.tick()
    shown |= {2, 3}
    store.log.append('as it comes into view')
    late = game.join()
    early.client.world.get(entity, Store).log.clear()  # what a client does to its copy doesn't spoil the next edit
    del store.log[5]
    assert bytes_of_a_tick(game, late) < 40
    assert [cable.client.world.get(entity, Store) for cable in (early, blind, late)] == [store] * 3


def random_data(rng, depth):
    roll = rng.random()
    if depth and roll < 0.3:
        return [random_data(rng, depth - 1) for _ in range(rng.randrange(14))]
    if depth and roll < 0.6:
        return {rng.choice([f'key {i}', f'{i}']): random_data(rng, depth - 1) for i in range(rng.randrange(14))}
    return rng.choice([None, 0, 2, 0.5, math.nan, 'some text', f'{roll}', (2, 3), {4}])


def edit_at_random(rng, data):
    keys = list(data) if type(data) is dict else list(range(len(data)))
    key, roll = rng.choice(keys) if keys else None, rng.random()
    if keys and type(data[key]) in (list, dict) and roll < 0.6:
        edit_at_random(rng, data[key])
    elif keys and roll < 0.7:
        del data[key]
    elif keys and roll < 0.8:
        data[key] = random_data(rng, 2)
    elif type(data) is list:
        data.insert(rng.randrange(len(data) + 1), data.pop(key) if keys and roll < 0.9 else random_data(rng, 2))
    else:
        name = rng.choice([key or 'first', f'{roll}'])
        data[name] = data.pop(name, 'new')


@pytest.mark.parametrize('seed', range(4))
def test_random_edits_arrive_exactly(start_game, seed):
    @Component(replicate=True)
    class Blob:
        data: Any

    rng, game = random.Random(seed), start_game(Blob)
    blob = Blob([random_data(rng, 2) for _ in range(12)])
    entity, cable = game.world.spawn(blob), game.join()
    for _ in range(120):
        for _ in range(rng.randrange(1, 5)):
            edit_at_random(rng, blob.data)
        game.tick()
        assert repr(cable.client.world.get(entity, Blob)) == repr(blob)
    states = [m for to, frame in cable.frames for m in msgspec.msgpack.decode(frame) if m[0] == 'state']
    assert sum(block[0] == 2 for state in states for block in state[2]) > 50


def test_a_bad_value_in_one_entity_loses_no_edit_of_another(start_game, caplog):
    game, good, bad = start_game(Store), Store(), Store()
    entities, cable = [game.world.spawn(good), game.world.spawn(bad)], game.join()
    good.prices['a'] = bad.prices['a'] = 1
    bad.log.append(object())
    game.tick()
    assert [cable.client.world.get(entity, Store) for entity in entities] == [good, Store()]
    assert 'log[1000]: expected text' in caplog.text
    bad.log.pop()
    game.tick()
    bad.prices['b'] = 2
    game.tick()
    assert cable.client.world.get(entities[1], Store) == bad
