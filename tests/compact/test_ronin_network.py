import pytest

from architect.compact import (
    ClientEvent,
    ClientSubsystem,
    CustomEvent,
    Remote,
    Rpc,
    ServerSubsystem,
    SubsystemClient,
    SubsystemServer,
    UsageError,
)
from architect.testing import EventRecorder, connect


@SubsystemServer
class Shop(ServerSubsystem):
    def onInit(self):
        self.buyers = []

    @ClientEvent('Buy')
    def onBuy(self, ev):
        self.buyers.append(ev.caller)
        self.sendClient(ev.caller.id, 'Sold', {'item': ev.item})


@SubsystemClient
class Hud(ClientSubsystem):
    def onInit(self):
        self.items = []

    @CustomEvent('Sold')
    def onSold(self, ev):
        self.items.append(ev.item)


def test_named_events_go_to_the_server_and_to_one_client_or_some_or_all(start_manager):
    server = start_manager(Shop, side='server')
    cables = [connect(server, start_manager(Hud, side='client')) for _ in range(2)]
    first, second = (cable.client.get(Hud) for cable in cables)
    first.sendServer('Buy', {'item': 'axe', 'caller': 2})
    cables[0].tick()
    shop = server.get(Shop)
    shop.sendClient([cables[1].caller, 99], 'Sold', {'item': (1, 2)})
    shop.sendAllClients('Sold', {'item': 'map'})
    for cable in cables:
        cable.tick(2)
    assert (first.items, second.items) == (['axe', 'map'], [(1, 2), 'map'])
    assert shop.buyers == [cables[0].caller]


@pytest.mark.parametrize('side', ['server', 'both'])
def test_a_client_cannot_set_off_the_servers_own_named_events(start_manager, side):
    server = start_manager(Shop, Hud, side=side)
    heard = EventRecorder(server, 'Buy', 'Sold')
    cable = connect(server, start_manager(Hud, side='client'))
    for name in ('Sold', 'Buy'):
        cable.client.get(Hud).sendServer(name, {'item': 'axe'})
    cable.tick(2)
    assert (heard, server.get(Shop).buyers) == ([], [cable.caller])


def test_a_single_player_game_builds_no_network_until_it_sends(start_manager):
    manager = start_manager(Shop, Hud)
    manager.tick()
    assert manager.built(Rpc) is None
    manager.get(Shop).sendAllClients('Sold', {'item': 'map'})
    manager.get(Hud).sendServer('Buy', {'item': 'axe'})
    manager.tick()
    assert manager.get(Hud).items == ['map', 'axe']


def test_a_reserved_key_is_the_senders_error(start_manager):
    with pytest.raises(UsageError, match="'stop'"):
        start_manager(Hud).get(Hud).sendServer('Buy', {'stop': 1})


def test_call_remote_works_both_ways(start_manager):
    @SubsystemServer
    class Bank(ServerSubsystem):
        @Remote
        def double(self, amount: int) -> int:
            return 2 * amount

    @SubsystemClient
    class Purse(ClientSubsystem):
        @Remote
        def count(self) -> int:
            return 3

    cable = connect(start_manager(Bank, side='server'), start_manager(Purse, side='client'))
    bank = cable.server.get(Bank)
    assert cable.result(cable.client.get(Purse).callRemote('Bank.double', 4)) == 8
    assert cable.result(bank.callRemote(cable.caller.id, 'Purse.count')) == 3
    with pytest.raises(UsageError, match=r'callRemote\(player, method'):
        bank.callRemote('Purse.count', 1)
