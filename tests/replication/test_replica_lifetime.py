import pytest

from architect import ChildOf, Component, UsageError
from architect.persistent import restore, snapshot
from architect.remote import Owner, Replica, Replication, Rpc


@Component(replicate=True)
class Kind:
    name: str


@Component(replicate=True)
class Health:
    current: int = 100


@Component(replicate=True, singleton=True)
class Score:
    goals: int = 0


@Component
class Sprite:
    image: str


@pytest.fixture
def game(start_game):
    return start_game(Kind, Health, Score)


def drawing_client(game):
    client = game.client()
    client.world.on_add(Kind, lambda entity, kind: client.world.add(entity, Sprite(kind.name)))
    return client


def sprites(client):
    return [sprite.image for _, sprite in client.world.query(Sprite)]


def test_a_reconnect_changes_only_what_changed_meanwhile(game, hooks):
    stays, goes = game.world.spawn(Kind('tree'), Health()), game.world.spawn(Kind('slime'))
    cable = game.join()
    heard = hooks(cable.client.world, Kind, Health)
    cable.unplug()
    game.world.despawn(goes)
    game.world.remove(stays, Health)
    comes = game.world.spawn(Kind('bat'))
    game.tick(3)
    assert heard == []
    cable.plug_in()
    game.tick(20)
    assert heard == [('remove', stays, 'Health'), ('remove', goes, 'Kind'), ('add', comes, 'Kind')]


def test_after_leaving_the_last_state_stays_until_it_is_cleared(game):
    tree, slime = game.world.spawn(Kind('tree')), game.world.spawn(Kind('slime'))
    game.world.set_singleton(Score(3))
    client = game.join().client
    menu = client.world.spawn(Sprite('menu'))
    with pytest.raises(UsageError, match='disconnect'):
        client.get(Replica).clear()
    client.get(Rpc).disconnect()
    client.world.despawn(slime)
    game.tick(2)
    assert list(client.world) == [tree, menu]
    client.get(Replica).clear()
    assert list(client.world) == [menu]
    assert client.world.singleton(Score) == Score()


def test_nothing_of_one_server_is_taken_for_anothers(game, start_game):
    other = start_game(Kind, Health, Score)
    entity = game.world.spawn(Kind('slime'))
    assert other.world.spawn(Kind('chest')) == entity
    game.world.set_singleton(Score(3))
    client = game.join(drawing_client(game)).client
    client.world.spawn(ChildOf(entity), Sprite('shadow'))
    client.get(Rpc).disconnect()
    other.join(client)
    assert sprites(client) == ['chest']
    assert client.world.singleton(Score) == Score()


@pytest.mark.parametrize('away', [False, True])
def test_after_a_load_an_id_that_is_used_again_is_a_new_entity_on_the_client(game, away):
    saved = snapshot(game.server)
    cable = game.join(drawing_client(game))
    entity = cable.caller.entity = game.world.spawn(Kind('hero'))
    game.tick()
    if away:
        cable.drop()
    restore(game.server, saved)
    assert game.world.spawn(Kind('chest')) == entity
    game.tick(10)
    assert sprites(cable.client) == ['chest']
    assert cable.client.get(Rpc).entity is None


def test_a_new_server_loads_who_owns_what(game, start_game, caplog):
    entity = game.world.spawn(Owner('ann'))
    other = start_game(Kind, Health, Score)
    other.server.get(Replication)
    restore(other.server, snapshot(game.server))
    assert other.world.get(entity, Owner) == Owner('ann')
    assert not caplog.text


def test_a_reset_of_the_server_empties_the_client_and_the_game_goes_on(game):
    game.world.spawn(Kind('slime'))
    game.world.set_singleton(Score(3))
    seen = game.join().client.world
    game.server.request_reset()
    game.tick()
    new = game.world.spawn(Kind('bat'))
    game.tick()
    assert list(seen) == [new]
    assert seen.singleton(Score) == Score()


def test_state_flows_while_both_sides_are_paused(game):
    game.server.time.paused = True
    entity, client = game.world.spawn(Health()), game.join().client
    client.time.paused = True
    game.world.get(entity, Health).current = 1
    game.tick()
    assert client.world.get(entity, Health) == Health(1)


def test_a_reset_of_the_client_brings_back_all_of_the_servers_even_what_is_just_changing(game):
    still, hurt = game.world.spawn(Kind('tree')), game.world.spawn(Kind('hero'), Health())
    game.world.set_singleton(Score(3))
    client = game.join().client
    client.request_reset()
    game.tick()
    assert not len(client.world)
    game.world.get(hurt, Health).current = 1
    game.tick()
    assert [client.world.components_of(each) for each in (still, hurt)] == [[Kind('tree')], [Health(1), Kind('hero')]]
    assert client.world.singleton(Score) == Score(3)
