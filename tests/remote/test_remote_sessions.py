from itertools import pairwise

import pytest

from architect import Component, Future, Remote, SubsystemServer
from architect.remote import (
    Authenticate,
    Caller,
    Connected,
    Disconnected,
    Dropped,
    Joined,
    Left,
    MemoryLink,
    Refused,
    RemoteError,
    Resumed,
    Rpc,
)
from architect.testing import EventRecorder, connect


@Component(replicate=True)
class Gold:
    amount: int = 5


@SubsystemServer
class Door:
    @Authenticate
    def check(self, caller: Caller, credentials: str) -> int | str | bool:
        if credentials == 'banned':
            raise Refused('You are banned.')
        caller.data['said'] = credentials
        return int(credentials) if credentials[-1].isdigit() else {'ada': 'ada', 'guest': True}.get(credentials, False)


def sessions(server):
    return EventRecorder(server, Joined, Dropped, Resumed, Left)


def kinds(events):
    return [type(event) for event in events]


def test_a_player_joins_drops_resumes_and_leaves_as_one_caller(net):
    heard, client = sessions(net.serve()), net.client()
    told = EventRecorder(client, Connected, Disconnected)
    caller = net.caller(client)
    caller.entity = net.server.world.spawn()
    net.drop(client)
    net.until(lambda: client.rpc.entity and told.of(Connected))
    assert client.rpc.entity == caller.entity
    assert told[0].retrying
    assert told[1].resumed
    client.rpc.disconnect()
    net.until(lambda: heard.of(Left))
    assert kinds(heard) == [Joined, Dropped, Resumed, Left]
    assert all(event.caller is caller for event in heard)
    assert (heard[-1].reason, client.rpc.state, net.rpc.callers) == ('left', 'offline', [])


def test_a_seat_is_kept_for_reconnect_seconds_and_then_its_token_is_dead(net):
    heard, peer = sessions(net.serve(RECONNECT_SECONDS=0.1)), net.peer()
    token = peer.expect('welcome')[2]
    peer.link.close()
    net.until(lambda: heard.of(Dropped))
    net.tick(18)
    assert [caller.connected for caller in net.rpc.callers] == [False]
    net.tick(3)
    if hasattr(net, 'url'):  # on sockets, the real time must pass too
        net.until(lambda: heard.of(Left))
    assert kinds(heard) == [Joined, Dropped, Left]
    assert net.peer(token=token).expect('bye')[1] == 'expired'


def test_a_new_socket_wins_over_an_open_one_and_a_token_works_once(net):
    heard, old = sessions(net.serve()), net.peer()
    _, player, token, *_ = old.expect('welcome')
    _, same, next_token, resumed, _ = net.peer(token=token).expect('welcome')
    assert (same, resumed) == (player, True)
    assert len(token) >= 32
    assert next_token != token
    assert old.expect('bye')[1] == 'replaced'
    assert net.peer(token=token).expect('bye')[1] == 'expired'
    assert kinds(heard) == [Joined, Resumed]


def test_logging_in_again_takes_over_the_session_and_the_old_client_does_not_fight_back(net):
    heard = sessions(net.serve(Door))
    old, new = net.client(credentials='ada'), net.client(credentials='ada')
    net.until(lambda: old.rpc.state == 'offline')
    assert (new.rpc.id, new.rpc.state, kinds(heard)) == ('ada', 'connected', [Joined, Resumed])
    assert net.caller(new).data == {'said': 'ada'}


@pytest.mark.parametrize(('reason', 'shown'), [('No cheating.', 'No cheating.'), ('a\ud800\n\x1b', 'a?  ')])
def test_a_kicked_client_is_told_why_and_stays_away(net, reason, shown):
    heard, client = sessions(net.serve()), net.client()
    told = EventRecorder(client, Disconnected)
    net.caller(client).kick(reason)
    net.until(lambda: told)
    assert (str(told[0].error), told[0].retrying, heard[-1].reason) == (shown, False, 'kicked')


def test_a_stopping_server_says_goodbye(net):
    heard, client = sessions(net.serve()), net.client()
    told = EventRecorder(client, Disconnected)
    net.server.stop()
    net.until(lambda: told)
    assert (told[0].error.code, told[0].retrying, heard[-1].reason) == ('shutdown', True, 'shutdown')


@pytest.mark.parametrize(
    ('credentials', 'code', 'words'),
    [
        ('nobody', 'refused', 'was refused'),
        ('banned', 'refused', 'You are banned'),
        (5, 'arguments', 'expected text'),
        ('x1', 'failed', r'^Door\.check failed\.$'),
        ('9' * 30, 'refused', 'was refused'),
        ('-1', 'refused', 'was refused'),
    ],
)
def test_a_failed_login_says_why_and_joins_nobody(net, credentials, code, words):
    heard = sessions(net.serve(Door))
    with pytest.raises(RemoteError, match=words) as caught:
        net.client(credentials=credentials)
    assert (caught.value.code, heard) == (code, [])


def test_an_account_cannot_take_over_a_guest_or_the_hosts_own_player(net):
    heard = sessions(net.serve(Door, side='both'))
    for credentials in ('guest', '1', '2'):
        net.client(credentials=credentials)
    assert kinds(heard) == [Joined] * 4


@pytest.mark.parametrize('verdict', [True, False])
def test_until_an_async_login_is_decided_nothing_is_run_or_sent(net, verdict):
    asked, ran, answer = [], [], Future()

    @SubsystemServer
    class Vault:
        @Authenticate
        async def check(self) -> bool:
            asked.append(True)
            return await answer

        @Remote
        def open(self) -> None:
            ran.append(True)

    net.serve(Vault, Gold).world.spawn(Gold())
    peer = net.peer()
    peer.send(['call', 1, 'Vault.open', [], {}])
    net.until(lambda: asked)
    net.tick(10)
    assert (peer.poll(), ran) == ([], [])
    answer.set_result(verdict)
    peer.expect('result' if verdict else 'bye')
    assert ([message[0] for message in peer.heard], ran) == ((['welcome', 'state'], [True]) if verdict else ([], []))


def test_removing_the_guard_does_not_open_the_door(net):
    net.serve(Door).remove_subsystem(Door)
    with pytest.raises(Refused):
        net.client(credentials='ada')


def test_a_different_schema_is_refused_with_the_place(net):
    def shop(kind):
        @SubsystemServer
        class Shop:
            @Remote
            def buy(self, item: kind) -> None: ...

        return Shop

    net.serve(shop(int), Gold)
    with pytest.raises(RemoteError, match=r'Shop\.buy is \(item: int\).* server, but \(item: str\)'):
        net.client(shop(str), Gold)
    with pytest.raises(RemoteError, match=r'component Gold .* unknown on the client'):
        net.client()


def test_a_different_version_is_refused(net):
    net.serve()
    peer = net.silent_peer()
    peer.send(['hello', 2])
    assert peer.expect('bye')[1:] == ['version', 'This server speaks version 1 of the protocol.']


def test_a_client_backs_off_and_gives_up_when_its_seat_would_be_gone(start_manager):
    server, client = start_manager(side='server'), start_manager(side='client')
    link, rpc, dials = MemoryLink(), client.get(Rpc), []
    server.get(Rpc).accept(link.other)
    rpc.connect(lambda: dials.append(client.time.uptime) or link)
    server.tick(), client.tick()
    link.close()
    client.run(seconds=60, until=lambda: rpc.state == 'offline')
    waits = [later - earlier for earlier, later in pairwise(dials)]
    for attempt, wait in enumerate(waits):
        longest = min(0.1 * 2**attempt, 5)
        assert longest / 2 - 0.01 <= wait <= longest + 0.15
    assert rpc.state == 'offline'
    assert 30 <= client.time.uptime <= 36


def test_a_client_whose_seat_has_gone_joins_anew(start_manager):
    server, client = start_manager(side='server'), start_manager(side='client')
    heard, cable = sessions(server), connect(server, client)
    cable.drop()
    server.run(seconds=31)
    cable.tick(20)
    assert kinds(heard) == [Joined, Dropped, Left, Joined]
    assert cable.caller is heard[-1].caller


def test_over_a_slow_and_lossy_cable_calls_run_in_order_and_at_most_once(start_manager):
    ran = []

    @SubsystemServer
    class Tally:
        @Remote
        def count(self, number: int) -> None:
            ran.append(number)

    server, client = start_manager(Tally, side='server'), start_manager(side='client')
    cable, calls = connect(server, client, latency=0.1), []
    cable.loss = 0.03
    for number in range(400):
        calls.append(client.get(Rpc).invoke(Tally.count, number))
        cable.tick()
    cable.tick(20)
    answered = {number for number, call in enumerate(calls) if call.exception() is None}
    assert ran == sorted(set(ran))
    assert set() < answered < set(ran) < set(range(400))
