import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec
import pytest

from architect import (
    Component,
    DeclarationError,
    Entity,
    OnAdd,
    OnRemove,
    Query,
    Sched,
    Subsystem,
    SubsystemClient,
    World,
    field,
)
from architect.math import vec2
from architect.remote import Disconnected, MemoryLink, Replica, Rpc
from architect.testing import EventRecorder


@Component(replicate=True)
class Health:
    current: int = field(default=100, validator=lambda value: value >= 0)
    most: float = 100.0


def states(cable):
    """The states sent since the last call, without their ticks."""
    messages = [message for to, frame in cable.frames if to == 'client' for message in msgspec.msgpack.decode(frame)]
    cable.frames.clear()
    found = [message for message in messages if message[0] == 'state']
    return [state[2:] or {key: value for key, value in state[1].items() if key != 'tick'} for state in found]


def test_a_joiner_gets_the_current_state_and_then_only_the_fields_that_change(start_game):
    game = start_game(Health)
    hero, slime = game.world.spawn(Health()), game.world.spawn(Health(5))
    game.tick(3)
    game.world.get(hero, Health).current = 70
    cable = game.join(version=1)
    assert list(cable.client.world.query(Health)) == [(hero, Health(70)), (slime, Health(5))]
    held = cable.client.world.get(slime, Health)
    states(cable)

    game.world.get(slime, Health).current = 4
    game.tick()
    assert states(cable) == [{'entities': [[slime, {'Health': {'current': 4}}]]}]
    assert held == Health(4)
    assert cable.client.get(Replica).tick == game.server.time.all_ticks


def test_nested_edits_arrive(start_game):
    @dataclass
    class Item:
        charges: list[int]

    @Component(replicate=True)
    class Bag:
        pockets: dict[str, list[Item]]
        aim: vec2
        extra: Any

    @Component(replicate=True)
    class Tiles:
        cells: bytearray

    game = start_game(Bag, Tiles)
    bag, tiles = Bag({'left': [Item([1])]}, vec2(), {'seen': {1}}), Tiles(bytearray(2))
    entity, cable = game.world.spawn(bag, tiles), game.join()
    for edit in (
        lambda: bag.pockets['left'][0].charges.append(2),
        lambda: setattr(bag.aim, 'x', 3),
        lambda: bag.extra['seen'].add(2),
        lambda: tiles.cells.__setitem__(1, 9),
    ):
        edit()
        assert cable.client.world.components_of(entity) != [bag, tiles]
        game.tick()
        assert cable.client.world.components_of(entity) == [bag, tiles]


def test_packed_components_arrive_from_views_batches_and_bulk_calls(start_game):
    @Component(replicate=True, packed=True)
    class Spot:
        x: float = 0.0
        lit: bool = False

    game = start_game(Spot)
    ids = game.world.spawn_many(4, Spot(), columns={Spot: {'x': [1, 2, 3, 4]}}).tolist()
    cable = game.join(version=1)
    states(cable)

    @Subsystem
    class Drift:
        @Query(Spot, batch=True)
        def move(self, spots):
            spots.x[spots.x > 3] += 1

    game.server.add_subsystem(Drift).move()
    game.world.get(ids[1], Spot).lit = True
    game.world.despawn_many(ids[:1])
    game.tick()
    (state,) = states(cable)
    assert dict(state['entities']) == {ids[1]: {'Spot': {'lit': True}}, ids[3]: {'Spot': {'x': 5}}}
    assert [(at.x, at.lit) for _, at in cable.client.world.query(Spot)] == [(2, True), (3, False), (5, False)]


def test_tags_come_and_go_and_an_entity_lasts_while_it_has_something_replicated(start_game):
    @Component(replicate=True)
    class Stunned: ...

    @Component
    class Brain: ...

    game = start_game(Health, Stunned, Brain)
    entity, _ = game.world.spawn(Health(), Brain()), game.world.spawn(Brain())
    seen = game.join().client.world
    assert list(seen) == [entity]
    game.world.add(entity, Stunned())
    game.world.remove(entity, Health)
    game.tick()
    assert seen.components_of(entity) == [Stunned()]
    game.world.remove(entity, Stunned)
    game.tick()
    assert not list(seen)


def test_a_singleton_changes_in_place_and_keeps_the_clients_transient_fields(start_game):
    @Component(replicate=True, singleton=True)
    class Score:
        goals: int = 0
        drawn: bool = field(default=False, transient=True)

    game = start_game(Score)
    game.world.singleton(Score).goals = 1
    client = game.client()
    score = client.world.singleton(Score)
    game.join(client)
    assert score.goals == 1
    score.drawn = True
    game.world.singleton(Score).goals = 2
    game.tick()
    assert score == Score(2, True)
    assert not len(client.world)


def test_a_member_of_a_family_takes_anothers_place_and_one_that_is_not_replicated_leaves_it_empty(start_game, hooks):
    @Component
    class Armoured(Health):
        plates: int = 3

    @Component(replicate=False)
    class Feigned(Health): ...

    @Component(replicate=True)
    class Alive: ...

    game = start_game(Health, Armoured, Feigned, Alive)
    entity = game.world.spawn(Health(), Alive())
    seen = game.join().client.world
    heard = hooks(seen, Health)
    for given, expected in ((Armoured(7), Armoured(7)), (Feigned(), None)):
        game.world.add(entity, given)
        game.tick()
        assert seen.try_get(entity, Health) == expected
    assert heard == [('remove', entity, 'Health'), ('add', entity, 'Armoured'), ('remove', entity, 'Armoured')]


@pytest.mark.parametrize('packed', [False, True])
def test_an_idle_tick_sends_nothing_and_nor_does_one_that_ends_as_it_began(start_game, packed):
    @Component(replicate=True, packed=packed)
    class Spot:
        x: float = 1.5
        y: float = math.nan

    game = start_game(Spot)
    entity, cable = game.world.spawn(Spot()), game.join()
    cable.frames.clear()
    game.tick(3)
    game.world.add(entity, Spot())
    game.world.get(entity, Spot).x += 0
    game.world.get(entity, Spot).y += 1
    game.world.despawn(game.world.spawn(Spot()))
    game.tick()
    assert cable.frames == []


def test_mutual_references_resolve_before_any_hook_runs(start_game):
    met = []

    @Component(replicate=True)
    class Partner:
        other: Entity

        def on_create(self, entity):
            if entity in client.world:
                met.append(client.world.get(self.other, Partner).other == entity)

    game = start_game(Partner)
    client = game.client()
    game.join(client)
    first, second = game.world.spawn(), game.world.spawn()
    game.world.add(first, Partner(second))
    game.world.add(second, Partner(first))
    game.tick()
    assert met == [True, True]


def test_observers_and_changed_work_on_the_client(start_game):
    heard = []

    @SubsystemClient
    class Bars:
        @OnAdd(Health)
        def make(self, entity, health: Health):
            heard.append(('add', entity, health.current))

        @OnRemove(Health)
        def drop(self, entity, health: Health):
            heard.append(('remove', entity, health.current))

        @Sched.Tick()
        @Query('changed(Health)')
        def redraw(self, entity, health):
            heard.append(('changed', entity, health.current))

    game = start_game(Health, Bars)
    old = game.world.spawn(Health())
    game.join()
    game.world.get(old, Health).current = 9
    game.tick(3)
    game.world.despawn(old)
    new = game.world.spawn(Health(1))
    game.tick(2)
    assert heard == [
        *[('add', old, 100), ('changed', old, 100), ('changed', old, 9)],
        *[('remove', old, 9), ('add', new, 1), ('changed', new, 1)],
    ]


def test_a_hook_that_raises_on_the_client_loses_no_state(start_game):
    game = start_game(Health)
    old = game.world.spawn(Health())
    seen = game.join().client.world
    seen.on_remove(Health, lambda entity, health: 1 / 0)
    game.world.despawn(old)
    new = game.world.spawn(Health())
    with pytest.raises(ZeroDivisionError):
        game.tick()
    assert list(seen) == [new]


def test_a_clients_own_entities_take_ids_that_the_server_never_uses(start_game):
    game = start_game(Health)
    client = game.client()
    before = client.world.spawn(Health(1))
    theirs = game.world.spawn(Health(2))
    game.join(client)
    after = client.world.spawn(Health(3))
    game.tick(2)
    assert list(client.world) == [theirs, before, after]
    assert before >= 2**52
    assert [entity in client.get(Replica) for entity in client.world] == [True, False, False]
    assert list(game.world) == [theirs]


def test_a_value_that_its_validator_would_refuse_still_reaches_a_joiner(start_game):
    game = start_game(Health)
    entity = game.world.spawn(Health())
    game.world.get(entity, Health).current = -5
    client = game.join().client
    assert client.get(Rpc).state == 'connected'
    assert client.world.get(entity, Health).current == -5


def ring():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize('version', [1, 2])
@pytest.mark.parametrize('bad', [object, ring, lambda: '\ud800'])
def test_a_value_that_cannot_be_sent_is_logged_and_holds_back_only_its_own_component(start_game, caplog, bad, version):
    @Component(replicate=True)
    class Note:
        text: Any = ''
        page: int = 0

    game = start_game(Health, Note)
    note, health = Note(), Health()
    entity, cable = game.world.spawn(note, health), game.join(version=version)
    note.text, note.page, health.current = bad(), 2, 1
    game.tick()
    assert cable.client.world.components_of(entity) == [Health(1), Note()]
    assert 'Replicating Note' in caplog.text
    states(cable)
    game.tick()
    assert states(cable) == []
    note.text = 'mended'
    game.tick()
    assert cable.client.world.get(entity, Note) == Note('mended', 2)


@dataclass
class Job:
    done: threading.Event


@pytest.mark.parametrize('hint', [threading.Event, dict[str, list[Job | None]], Callable[[], None], 'Unknown'])
def test_a_field_that_could_never_be_sent_is_a_boot_error(start_manager, hint):
    @Component(replicate=True)
    class Busy:
        work: hint

    with pytest.raises(DeclarationError, match=r"Busy .*can't be replicated, because of its field work: "):
        start_manager(Busy)


def test_transient_recursive_and_abstract_fields_are_no_boot_error():
    class Shape: ...

    @dataclass
    class Group(Shape):
        members: 'list[Group]'

    @Component(replicate=True)
    class Model:
        shape: Shape
        group: Group
        lock: threading.Event | None = field(default=None, transient=True)

    assert World().spawn(Model(Group([]), Group([])))


def test_a_singleton_cannot_be_for_its_owner():
    with pytest.raises(DeclarationError, match='has no owner'):

        @Component(singleton=True, replicate='owner')
        class Purse: ...


@pytest.mark.parametrize(
    'state',
    [
        {'entities': [['one', {}]]},
        {'gone': [2**52]},
        {'entities': [[1, {'Health': {'current': 'full'}}]]},
        {'entities': [[1, {'Health': 3}]]},
        {'entities': [[1, {'Mana': {}}]]},
    ],
)
def test_a_state_that_cannot_be_read_is_a_protocol_error(start_manager, state):
    client, link = start_manager(Health, side='client'), MemoryLink()
    endings = EventRecorder(client, Disconnected)
    client.get(Rpc).connect(lambda: link)
    link.other.send(msgspec.msgpack.encode([['welcome', 1, 'token', False, {}], ['state', {'tick': 1, **state}]]))
    client.tick()
    assert [ending.error.code for ending in endings] == ['protocol']
    assert not len(client.world)
