import pytest

from architect import ChildOf, Component, Entity, UsageError, relation
from architect.remote import Owner, Replication


@Component(replicate=True)
class Position:
    x: float = 0.0
    y: float = 0.0


@Component(replicate=True)
class Label:
    text: str = ''


@Component(replicate='owner')
class Hand:
    card: str = ''


@Component(replicate=True)
class Rides(ChildOf): ...


@Component(replicate=True)
class Hunts:
    prey: Entity = relation()
    hunger: int = 0


@pytest.fixture
def game(start_game):
    return start_game(Position, Label, Hand, Rides, Hunts)


def received(cable):
    return b''.join(frame for to, frame in cable.frames if to == 'client')


def test_an_owner_component_reaches_its_owner_alone_and_follows_a_change_of_owner(game):
    ann, bob = game.join(), game.join()
    entity = ann.caller.entity = game.world.spawn(Label(), Hand('first secret'))
    game.tick()
    assert ann.client.world.get(entity, Hand).card == 'first secret'
    assert bob.client.world.components_of(entity) == [Label()]

    ann.caller.entity = None
    game.world.add(entity, Owner(bob.caller.id))
    game.world.get(entity, Hand).card = 'second secret'
    game.tick()
    assert ann.client.world.components_of(entity) == [Label()]
    assert bob.client.world.get(entity, Hand).card == 'second secret'
    assert [b'first secret' in received(each) for each in (ann, bob)] == [True, False]
    assert [b'second secret' in received(each) for each in (ann, bob)] == [False, True]


def test_an_entity_with_only_owner_components_does_not_exist_for_the_others(game):
    ann, bob = game.join(), game.join()
    bob.frames.clear()
    entity = game.world.spawn(Hand('ace'), Owner(ann.caller.id))
    game.tick()
    game.world.get(entity, Hand).card = 'king'
    game.tick()
    assert ann.client.world.get(entity, Hand).card == 'king'
    game.world.remove(entity, Owner)
    game.tick()
    assert entity not in ann.client.world
    assert bob.frames == []


def test_a_game_may_have_a_component_of_its_own_named_owner(start_game):
    @Component(replicate=True)
    class Owner:
        name: str

    game = start_game(Owner)
    entity = game.world.spawn(Owner('Ann'))
    assert game.join().client.world.get(entity, Owner).name == 'Ann'


def test_a_radius_shows_what_is_near_what_is_owned_and_what_has_no_position(game):
    game.server.get(Replication).show_within(5, Position)
    cable, spawn = game.join(), game.world.spawn
    edge, far, rules = spawn(Position(3, 4)), spawn(Position(50, 0)), spawn(Label())
    pet = spawn(Position(-90, 0), Owner(cable.caller.id))
    game.tick()
    assert list(cable.client.world) == [rules, pet]
    avatar = cable.caller.entity = spawn(Position())
    game.tick()
    assert list(cable.client.world) == [edge, rules, pet, avatar]
    game.world.get(avatar, Position).x = 48
    game.world.add(rules, Position())
    game.tick()
    assert list(cable.client.world) == [far, pet, avatar]


def test_a_rule_is_asked_for_each_player_after_the_radius_until_it_is_cancelled(game):
    ann, bob = game.join(), game.join()
    asked = set()

    def rule(caller, entity):
        asked.add(entity)
        return caller is ann.caller

    handle = game.server.get(Replication).show_if(rule)
    game.server.get(Replication).show_within(5, Position)
    note, _ = game.world.spawn(Label()), game.world.spawn(Position())
    game.tick()
    assert (list(ann.client.world), list(bob.client.world), asked) == ([note], [], {note})
    handle.cancel()
    game.tick()
    assert list(bob.client.world) == [note]


def test_show_hide_edit_show_gives_spawn_despawn_silence_and_spawn_with_current_values(game, hooks):
    hidden = set()
    game.server.get(Replication).show_if(lambda caller, entity: entity not in hidden)
    cable = game.join()
    heard = hooks(cable.client.world, Label)
    entity = game.world.spawn(Label('shown'))
    game.tick()
    hidden.add(entity)
    game.world.get(entity, Label).text = 'secret, in the tick that hides it'
    game.tick()
    assert entity not in cable.client.world
    count = len(cable.frames)
    for text in ('secret', 'current'):
        game.world.get(entity, Label).text = text
        game.tick()
    assert len(cable.frames) == count
    hidden.clear()
    game.tick()
    assert cable.client.world.get(entity, Label).text == 'current'
    assert [what for what, *_ in heard] == ['add', 'remove', 'add']
    assert b'current' in received(cable)
    assert b'secret' not in received(cable)


def test_what_cannot_be_decided_stays_hidden_and_the_rest_goes_on(game, caplog):
    replication = game.server.get(Replication)
    replication.show_if(lambda caller, entity: game.world.get(entity, Label))
    replication.show_within(5, Position)
    cable = game.join()
    avatar = cable.caller.entity = game.world.spawn(Position())
    note, _ = game.world.spawn(Label()), game.world.spawn(Hunts(avatar))
    game.world.spawn(Position(None), Label())
    game.tick()
    assert list(cable.client.world) == [avatar, note]
    assert 'A show_if rule raised' in caplog.text
    assert 'show_within raised' in caplog.text


def test_a_bad_radius_or_rule_is_refused(game):
    with pytest.raises(UsageError, match='radius'):
        game.server.get(Replication).show_within(-1, Position)
    with pytest.raises(UsageError, match='show_if takes a function'):
        game.server.get(Replication).show_if(True)


def test_hiding_a_target_spares_the_replicas_that_point_at_it_but_not_the_clients_own(game, hooks):
    hidden = set()
    game.server.get(Replication).show_if(lambda caller, entity: entity not in hidden)
    horse, flag = game.world.spawn(Label()), game.world.spawn(Label())
    rider, wolf = game.world.spawn(Rides(horse)), game.world.spawn(Hunts(horse))
    seen = game.join().client.world
    shadow = seen.spawn(ChildOf(horse))
    seen.add(flag, ChildOf(horse))
    heard = hooks(seen, Label, Rides, Hunts)
    hidden.add(horse)
    game.tick()
    assert list(seen) == [flag, rider, wolf]
    assert shadow not in seen
    assert [seen.components_of(each) for each in seen] == [[Label()], [Rides(horse)], [Hunts(horse)]]
    assert heard == [('remove', horse, 'Label')]
    hidden.clear()
    game.tick()
    assert seen.pointing_at(horse) == [rider, wolf]

    heard.clear()
    game.world.despawn(horse)
    game.tick()
    assert heard == [('remove', rider, 'Rides'), ('remove', wolf, 'Hunts'), ('remove', horse, 'Label')]


def test_a_relation_is_replaced_only_when_its_target_changes(game, hooks):
    hare, deer = game.world.spawn(Label()), game.world.spawn(Label())
    wolf = game.world.spawn(Hunts(hare))
    cable = game.join()
    seen = cable.client.world
    heard = hooks(seen, Hunts)
    cable.drop()  # so that the whole component is sent again, with its target unchanged
    game.world.get(wolf, Hunts).hunger = 1
    game.tick(10)
    assert (seen.get(wolf, Hunts), heard) == (Hunts(hare, 1), [])
    game.world.add(wolf, Hunts(deer, 1))
    game.tick()
    assert (seen.get(wolf, Hunts), seen.pointing_at(hare), seen.pointing_at(deer)) == (Hunts(deer, 1), [], [wolf])
    assert heard == [('remove', wolf, 'Hunts'), ('add', wolf, 'Hunts')]


def test_a_parent_and_its_child_may_change_places_in_one_tick(game):
    first = game.world.spawn(Label())
    second = game.world.spawn(Label(), Rides(first))
    seen = game.join().client.world
    game.world.remove(second, Rides)
    game.world.add(first, Rides(second))
    game.tick()
    assert list(seen.query(Rides)) == [(first, Rides(second))]
