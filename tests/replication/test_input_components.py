import pytest

from architect import Component
from architect.remote import Replica, Rpc


@Component(replicate=True)
class Spot:
    x: float = 0.0


@Component(replicate='input')
class Steer:
    dx: float = 0.0


@Component(replicate='input', packed=True)
class PackedSteer:
    dx: float = 0.0


@pytest.mark.parametrize('version', [1, 2])
@pytest.mark.parametrize('cls', [Steer, PackedSteer])
def test_an_input_is_sent_to_its_owner_once_and_then_keeps_the_clients_values(start_game, cls, version):
    game = start_game(Spot, cls)
    owner, other = game.join(version=version), game.join()
    hero = owner.caller.entity = game.world.spawn(Spot(), cls(1))
    game.tick()
    assert (owner.client.world.get(hero, cls).dx, other.client.world.components_of(hero)) == (1, [Spot()])

    owner.client.world.get(hero, cls).dx = 2
    game.world.get(hero, cls).dx = 3
    game.tick()
    assert owner.client.get(Replica).server_components(hero) == [Spot(), cls(1)]
    owner.drop()
    game.tick(20)
    assert (owner.client.get(Rpc).state, owner.client.world.get(hero, cls).dx) == ('connected', 2)

    game.world.remove(hero, cls)
    game.tick()
    assert owner.client.world.components_of(hero) == [Spot()]


def test_the_servers_components_can_be_read_whatever_the_client_did_to_its_own(start_game):
    game = start_game(Spot)
    entity, client = game.world.spawn(Spot(1)), game.join().client
    client.world.get(entity, Spot).x = 5
    client.get(Replica).server_components(entity)[0].x = 6
    assert client.get(Replica).server_components(entity) == [Spot(1)]
