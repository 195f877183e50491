"""`$vendor.accounts`, and the lobby's login."""

import gc
import time
from contextlib import ExitStack

import jwt
import pytest

from architect import PluginError, SubsystemManager, SubsystemServer, UsageError
from architect.host import log_in
from architect.plugins.accounts import Accounts
from architect.remote import Authenticate, Disconnected, Refused, RemoteError, Rpc
from architect.room import LoginRequired, Rooms, TooManyAttempts
from architect.testing import LocalRooms

ADA = {'name': 'Ada', 'password': 'correct horse'}
NEW_ADA = {**ADA, 'register': True}


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    from argon2 import PasswordHasher

    monkeypatch.setattr('architect.plugins.accounts.passwords._HASHER', PasswordHasher(1, 8, 1))


@pytest.fixture
def clock(monkeypatch):
    """Moves the clock that tokens are issued by. They are checked by the real one."""
    real, offset = time.time, [0.0]
    monkeypatch.setattr('time.time', lambda: real() + offset[0])
    return offset


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def client(stack):
    return lambda: stack.enter_context(SubsystemManager(side='client'))


@pytest.fixture
def start(stack):
    def start(*sources, **settings):
        conf = {'PLUGINS': ['$vendor.accounts'], 'PLUGIN_SETTINGS': {'accounts': settings}}
        conf['ROOMS'] = {'town': {'seats': 4}, 'cave': {'seats': 4}}
        return stack.enter_context(LocalRooms(*sources, conf=conf))

    return start


def account_in(room):
    return room.get(Accounts).of(room.get(Rpc).callers[-1])


def test_one_login_lasts_through_moves_and_restarts(start, client):
    server, player = start(required=True), client()
    visit = server.join(player, account=NEW_ADA)
    town, _ = server['town.1'], server['cave.1']
    server.result(lambda: town.get(Rooms).move(town.get(Rpc).callers[0], 'cave.1'))
    server.tick(10)
    server.restart()
    server.tick(30)
    account = account_in(server['cave.1'])
    assert (account.id, account.name, account.is_guest) == (visit.account.player, 'Ada', False)
    assert player.get(Rpc).id == account.id
    assert not server['cave.1'].get(Rpc).callers[0].is_guest


def test_the_client_keeps_no_password(start, client):
    server, player = start(), client()
    server.join(player, account={'name': 'ada', 'password': 'kept' + str(12345678), 'register': True})
    server.tick(3)
    secret, seen, todo = 'kept12345678', set(), [player]
    while todo:
        each = todo.pop()
        if id(each) not in seen and each is not server and not isinstance(each, type | type(gc)):
            seen.add(id(each))
            assert not (isinstance(each, str) and secret in each)
            assert not (isinstance(each, bytes) and secret.encode() in each)
            is_function = isinstance(each, type(account_in))
            todo += each.__closure__ or () if is_function else gc.get_referents(each)
    assert len(seen) > 100


def test_names_are_the_same_whatever_their_case_width_and_spaces(start, client):
    server, player = start(), client()
    first = server.log_in(player, {**NEW_ADA, 'name': ' Ada   Straße'})
    again = server.log_in(player, {**ADA, 'name': '\N{FULLWIDTH LATIN SMALL LETTER A}DA STRASSE '})
    assert (again.player, again.player_name) == (first.player, 'Ada Straße')
    with pytest.raises(Refused, match='taken'):
        server.log_in(player, {**NEW_ADA, 'name': 'ada strasse'})


@pytest.mark.parametrize(
    'credentials',
    [
        *({**NEW_ADA, 'name': name} for name in ('', 'a' * 33, 'a\x1b[2J', 'a\u200b', 'a\u3164', '<b>', 'a/b')),
        {**NEW_ADA, 'password': 'short'},
        {**ADA, 'admin': True},
        {'name': 3},
        'ada',
        None,
    ],
)
def test_wrong_credentials_are_refused(start, client, credentials):
    with pytest.raises(Refused):
        start().log_in(client(), credentials)


def test_a_wrong_name_and_a_wrong_password_look_the_same_and_are_limited(start, client, clock):
    server, player = start(attempts_per_name=3), client()
    token = server.log_in(player, NEW_ADA).token

    def outcomes(name):
        for _ in range(4):
            with pytest.raises(RemoteError) as caught:
                server.log_in(player, {'name': name, 'password': 'wrong'})
            yield caught.type, str(caught.value).partition(' Try')[0]

    assert (seen := list(outcomes('ADA'))) == list(outcomes('nobody'))
    assert [kind for kind, _ in seen] == [Refused] * 3 + [TooManyAttempts]
    assert server.log_in(player, token=token).player_name == 'Ada'
    clock[0] += 200
    assert all(server.log_in(player, ADA).token for _ in range(5))  # a success isn't counted


def test_one_address_is_limited_across_names(start, client):
    server, player = start(attempts_per_address=3), client()
    for name in 'abc':
        with pytest.raises(Refused):
            server.log_in(player, {**ADA, 'name': name})
    for credentials in ADA, NEW_ADA:
        with pytest.raises(TooManyAttempts, match='your address'):
            server.log_in(player, credentials)


def test_one_address_cannot_create_guests_without_end(start, client):
    server, player = start(attempts_per_address=1), client()
    assert len({server.log_in(player, {'guest': True}).player for _ in range(10)}) == 10
    with pytest.raises(TooManyAttempts, match='new guests'):
        server.log_in(player, {'guest': True})


def test_a_guest_that_registers_keeps_its_id_and_data(start, client):
    server, player = start(), client()
    login, accounts = server.log_in(player, {'guest': True}), server['town.1'].get(Accounts)
    guest_id, guest_token = login.player, login.token
    server.result(lambda: accounts.update(guest_id, lambda data: data.update(rating=1600)))
    server.result(login.change(NEW_ADA))
    server.join(client(), account=ADA)
    account = account_in(server['town.1'])
    assert (account.id, account.name, account.data) == (guest_id, 'Ada', {'rating': 1600})
    with pytest.raises(LoginRequired):
        server.log_in(player, token=guest_token)


def test_credentials_that_are_changed_before_the_reply_settle_the_login(serve):
    server = serve(PLUGINS=['$vendor.accounts'], ROOMS={'town': {'seats': 4}})
    login = log_in(server.client(), server.url, ADA)
    login.change(NEW_ADA)
    server.result(login)
    assert login.player_name == 'Ada'


def test_a_new_password_and_a_revocation_end_the_old_tokens(start, client):
    server, player = start(), client()
    old, accounts = server.log_in(player, NEW_ADA), server['town.1'].get(Accounts)
    new = server.log_in(player, {**ADA, 'new_password': 'battery staple'})
    with pytest.raises(Refused):
        server.log_in(player, ADA)
    assert server.list_rooms(player, account=new)
    server.result(lambda: accounts.revoke(new.player))
    for login in old, new:
        with pytest.raises(LoginRequired, match='has been ended'):
            server.join(player, account=login)


def test_a_lobby_can_refuse_strangers_and_forged_tokens(start, client):
    server, player = start(required=True, guests=False, register=False), client()
    claims = {'player': 'ada', 'generation': '', 'logged_in_at': 1, 'exp': 2**40}
    for ask in server.join, server.list_rooms:
        with pytest.raises(LoginRequired, match='only players who have logged in'):
            ask(player)
    for token in 'nonsense', jwt.encode(claims, 'k' * 32), jwt.encode(claims, None, 'none'):
        with pytest.raises(LoginRequired, match='not valid'):
            server.log_in(player, token=token)
    for credentials in NEW_ADA, {'guest': True}:
        with pytest.raises(Refused):
            server.log_in(player, credentials)


def test_a_token_is_renewed_until_the_login_is_too_old(start, client, clock):
    server = start(token_seconds=1000, login_seconds=1400)
    login = server.log_in(client(), NEW_ADA)
    first = jwt.decode(login.token, options={'verify_signature': False})
    for _ in range(3):
        clock[0] += 600
        server.tick(5)
    assert jwt.decode(login.token, options={'verify_signature': False})['exp'] == pytest.approx(
        first['exp'] + 400, abs=30
    )
    with pytest.raises(LoginRequired, match='expired'):
        server.result(login.change(None))


def test_a_client_whose_token_has_expired_is_told_so_and_stops(start, client, clock):
    server, player = start(token_seconds=100), client()
    visit = server.join(player, account=NEW_ADA)
    clock[0] = -1000
    server.result(visit.account.change(None))
    player.events.on(Disconnected, (endings := []).append)
    server.restart()
    server.tick(30)
    assert (endings[-1].error.code, endings[-1].retrying) == ('login', False)
    assert 'expired' in str(endings[-1].error)


def by_key(key):
    return {'k1': 7, 'bug': 1.5}.get(key)


async def by_key_later(key):
    return by_key(key)


@pytest.mark.parametrize('function', ['by_key', 'by_key_later'])
def test_a_game_gives_its_own_login(start, client, caplog, function):
    server = start(login=f'{__name__}.{function}')
    server.join(player := client(), account='k1')
    assert player.get(Rpc).id == 7
    with pytest.raises(Refused):
        server.log_in(player, 'k2')
    with pytest.raises(RemoteError, match='failed'):
        server.log_in(player, 'bug')
    assert 'not a valid id' in caplog.text


def test_a_login_function_that_is_missing_stops_the_worker(start):
    with pytest.raises(PluginError, match='not a function'):
        start(login='json.nope')


def test_authenticate_still_decides(start, client):
    @SubsystemServer
    class Door:
        @Authenticate
        def check(self, word: str | None) -> str | bool:
            return {'friend': True, 'boss': 'boss'}.get(word, False)

    server = start(Door)
    login = server.log_in(player := client(), NEW_ADA)
    with pytest.raises(Refused):
        server.join(player, account=login)
    server.join(player, account=login, credentials='friend'), server.join(client(), account=login, credentials='boss')
    assert [caller.id for caller in server['town.1'].get(Rpc).callers] == [login.player, 'boss']


def test_data_that_cannot_be_stored_changes_nothing(start):
    server = start()
    accounts = server['town.1'].get(Accounts)
    for value in print, 'x' * 20_000:
        with pytest.raises(UsageError, match="account's data"):
            server.result(lambda value=value: accounts.update('ada', lambda data: data.update(value=value)))
    assert server.result(lambda: accounts.data('ada')) == {}


def test_a_game_that_is_played_alone_has_a_guest_in_memory():
    conf = {'PLUGINS': ['$vendor.accounts'], 'PLUGIN_SETTINGS': {'accounts': {'required': True}}}
    with SubsystemManager(conf=conf) as manager:
        rpc = manager.get(Rpc)
        manager.tick(2)
        manager.get(Accounts).update(rpc.id, lambda data: data.update(rating=1)).result()
        assert account_in(manager).data == {'rating': 1}
        assert rpc.state == 'connected'
