"""Who a player is, what they get back, and what a game is told of its slips."""

import pytest

from architect import Component, DeclarationError, Remote, SubsystemClient, SubsystemServer, UsageError, ValidationError
from architect.persistent import restore, snapshot
from architect.remote import Authenticate, Avatar, Connected, Owner, Refused, RemoteError, Resumed, Rpc
from architect.testing import EventRecorder, connect


@Component
class Gold:
    amount: int = 5


@SubsystemServer
class Door:
    @Authenticate
    def check(self, name: str | None):
        return True if name is None else name

    @Remote
    def knock(self, times: int) -> None: ...


@pytest.fixture
def server(start_manager):
    return start_manager(Gold, Door, side='server')


@pytest.fixture
def join(start_manager):
    return lambda server, name=None: connect(server, start_manager(side='client'), credentials=name)


def test_a_player_gets_their_avatar_back_after_leaving_a_load_and_a_restart(start_manager, server, join):
    cable = join(server, 'ada')
    hero = cable.caller.entity = server.world.spawn(Gold())
    saved = snapshot(server)
    cable.client.get(Rpc).disconnect()
    cable.tick()
    cable = join(server, 'ada')
    assert cable.caller.entity == hero

    cable.caller.entity = server.world.spawn(Gold())
    restore(server, saved)
    assert cable.caller.entity == hero

    restarted = start_manager(Gold, Door, side='server')
    restore(restarted, saved)
    assert (join(restarted, 'bob').caller.entity, join(restarted, 'ada').caller.entity) == (None, hero)


def test_only_the_latest_avatar_is_remembered_and_a_caller_that_has_left_changes_nothing(server, join):
    cable = join(server, 'ada')
    caller = cable.caller
    caller.entity = server.world.spawn(Gold())
    second = caller.entity = server.world.spawn(Gold())
    caller.kick()
    cable.tick()
    caller.entity = None
    assert list(server.world.query(Avatar)) == [(second, Avatar('ada'))]
    join(server, 'ada').caller.entity = None
    assert not server.world.query(Avatar)


def test_an_owner_is_an_id_and_not_a_caller(server, join):
    with pytest.raises(ValidationError, match=r'caller\.id'):
        Owner(join(server).caller)


def test_a_guest_is_told_from_an_account(start_manager, server, join):
    cables = join(server), join(server, 'ada'), join(start_manager(side='server'))
    assert [cable.caller.is_guest for cable in cables] == [True, False, True]


def test_a_login_that_takes_a_seat_over_is_told_from_a_resumption(start_manager, server, join):
    join(server, 'ada')
    client = start_manager(side='client')
    heard, told = EventRecorder(server, Resumed), EventRecorder(client, Connected)
    cable = connect(server, client, credentials='ada')
    cable.drop()
    cable.tick(10)
    assert [event.new_login for event in heard] == [True, False]
    assert told == [Connected(False), Connected(True)]


def test_authenticate_on_a_clients_subsystem_is_refused_on_either_side(start_manager):
    @SubsystemClient
    class Misplaced:
        @Authenticate
        def check(self, name: str): ...

    for sources, side in ([], 'client'), ([], 'both'), ([Door], 'server'):
        with pytest.raises(DeclarationError, match='@SubsystemServer'):
            start_manager(Misplaced, *sources, side=side)
    with pytest.raises(DeclarationError, match='@SubsystemServer'):
        connect(start_manager(Misplaced, side='server'), start_manager(side='client'))


def test_a_name_and_a_password_are_pointed_to_a_dataclass(start_manager):
    @SubsystemServer
    class Greedy:
        @Authenticate
        def check(self, name: str, password: str): ...

    with pytest.raises(DeclarationError, match='dataclass'):
        start_manager(Greedy)


def test_credentials_that_nothing_checks_are_warned_of_once(start_manager, join, caplog):
    server = start_manager(side='server')
    join(server)
    assert not caplog.records
    join(server, 'hunter2'), join(server, 'hunter2')
    assert caplog.text.count('anyone may join') == 1
    assert 'hunter2' not in caplog.text


@pytest.mark.parametrize('name', ['', 'a\tb', 'guest#1'])
def test_a_name_that_can_be_no_id_is_refused_with_nothing_logged(server, join, caplog, name):
    with pytest.raises(Refused):
        join(server, name)
    assert not caplog.records


def test_connect_says_when_its_managers_are_swapped(start_manager, server):
    with pytest.raises(UsageError, match=r'connect\(server, client\)'):
        connect(start_manager(side='client'), server)


def test_each_mistake_in_a_one_way_call_is_logged_but_a_client_cannot_fill_the_log(server, join, caplog):
    cable = join(server)
    rpc = cable.client.get(Rpc)
    rpc.call('Door.knokc', 1), rpc.call('Door.knokc', 1), rpc.call('Door.knock', 'x'), rpc.call('Roof.climb')
    cable.tick()
    assert ["Did you mean 'Door.knock'" in line for line in caplog.messages] == [True, False, False]
    for number in range(200):
        rpc.call(f'Roof.climb{number}')
    cable.tick(20)
    assert len(caplog.records) < 20


def test_an_unknown_method_gets_a_hint_only_from_what_the_caller_knows(server, join):
    cable = join(server)
    rpc = cable.client.get(Rpc)
    with pytest.raises(RemoteError) as raised:
        cable.result(rpc.invoke('Door.knokc', 1))
    assert 'Door.knock' not in str(raised.value)
    rpc.call(Door.knock, 1)
    with pytest.raises(RemoteError, match=r"Did you mean 'Door\.knock'"):
        cable.result(rpc.invoke('Door.knokc', 1))
