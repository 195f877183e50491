"""Who is calling: the id comes from the connection, and never from a message."""

import pytest

import architect
from architect.cli import main
from architect.compact import (
    Async,
    Authenticate,
    Caller,
    ClientEvent,
    ClientSubsystem,
    DeclarationError,
    Future,
    Remote,
    RemoteError,
    Rpc,
    ServerSubsystem,
    Service,
    Subsystem,
    SubsystemClient,
    SubsystemServer,
    UsageError,
    callRemote,
    remote,
    wait,
)
from architect.testing import connect


@SubsystemServer
class Bank(ServerSubsystem):
    def onInit(self):
        self.paid = []

    @Authenticate
    def login(self, name: str):
        return name

    @Remote
    def pay(self, playerId, amount=1, note=None):
        self.paid.append((playerId, amount, note))
        return playerId

    @Remote(amount=lambda amount: amount > 0)
    def borrow(self, who, amount, days: int = 1):
        return [who, amount, days]

    @Remote
    @Async
    def audit(self, playerId):
        yield wait(0.1)
        return playerId

    @Remote
    def later(self) -> Future[int]:
        return Future(lambda resolve, reject: resolve(3))

    @ClientEvent('Knock')
    def onKnock(self, ev):
        self.paid.append((ev['__id__'], ev.__id__, ev.dict().get('__id__')))


@SubsystemClient
class Purse(ClientSubsystem):
    def onInit(self):
        self.seen = []

    @Remote
    def joined(self, playerId, team):
        self.seen.append((playerId, team))
        return team


@pytest.fixture
def cable(start_manager):
    server = start_manager(Bank, side='server')
    connect(server, start_manager(side='client'), credentials='ann')
    return connect(server, start_manager(Purse, side='client'), credentials='bob')


def invoke(cable, *args, **kwargs):
    return cable.result(cable.client.get(Purse).callRemote(*args, **kwargs))


def test_the_first_parameter_gets_the_senders_id_and_the_rest_take_any_data(cable):
    assert invoke(cable, 'Bank.pay', 5, note={'for': ['rope']}) == 'bob'
    assert invoke(cable, Bank.pay, 'ann') == 'bob'
    assert invoke(cable, 'Bank.borrow', 2) == ['bob', 2, 1]
    assert (invoke(cable, Bank.audit), invoke(cable, Bank.later)) == ('bob', 3)
    assert cable.server.get(Bank).paid == [('bob', 5, {'for': ['rope']}), ('bob', 'ann', None)]


@pytest.mark.parametrize(
    ('args', 'kwargs'),
    [(('ann', 5, None), {}), ((), {'playerId': 'ann'}), ((5, None), {'playerId': 'ann'}), ((), {'self': 'ann'})],
)
def test_no_message_can_set_the_senders_id(cable, args, kwargs):
    with pytest.raises(RemoteError) as caught:  # this client doesn't know Bank, so it sends what it is given
        invoke(cable, 'Bank.pay', *args, **kwargs)
    assert (caught.value.code, cable.server.get(Bank).paid) == ('arguments', [])


def test_a_client_that_knows_the_method_is_told_to_leave_the_id_out(cable):
    with pytest.raises(UsageError, match="'playerId', gets the sender's id"):
        invoke(cable, Bank.pay, playerId='ann')


def test_no_event_can_set_the_senders_id(cable):
    cable.client.get(Purse).sendServer('Knock', {'__id__': 'ann', 'caller': 'ann'})
    cable.tick(2)
    assert cable.server.get(Bank).paid == [('bob', 'bob', None)]


@pytest.mark.parametrize('args', [(0,), ('many',), (1, 'soon')])
def test_validators_and_annotations_refuse_a_call(cable, args):
    with pytest.raises(RemoteError) as caught:
        invoke(cable, 'Bank.borrow', *args)
    assert caught.value.code == 'arguments'


@pytest.mark.parametrize('target', ['Purse.joined', Purse.joined])
def test_a_clients_method_gets_only_what_the_server_sends(cable, target):
    assert cable.result(cable.server.get(Bank).callRemote('bob', target, 'ann', 'red')) == 'red'
    assert cable.client.get(Purse).seen == [('ann', 'red')]


def test_two_sides_that_know_both_classes_agree(start_manager):
    server, client = (start_manager(Bank, Purse, side=side) for side in ('server', 'client'))
    cable = connect(server, client, credentials='cy')
    assert invoke(cable, 'Bank.pay') == 'cy'
    assert cable.result(server.get(Bank).callRemote('cy', 'Purse.joined', 1, 2)) == 2


@pytest.mark.parametrize('decorator', [Subsystem, Service, architect.Subsystem])
def test_a_class_of_both_sides_is_protected_too(start_manager, decorator):
    @decorator
    class Door:
        @Remote
        def knock(self, player_id):
            return player_id

    server = start_manager(Door, side='server')
    server.get(Door)
    cable = connect(server, start_manager(Purse, side='client'))
    assert invoke(cable, 'Door.knock') == cable.caller.id
    with pytest.raises(RemoteError):
        invoke(cable, 'Door.knock', 7)


def test_the_free_functions_call_from_the_running_manager(start_manager):
    results = []

    @Subsystem
    class Game:
        def start(self):
            remote.client.call('Bank.pay', 2)
            callRemote('Bank.pay', 3).done(self.answer)

        def answer(self, me):
            remote.server.call(me, 'Purse.joined', me, 'a')
            remote.server.callEvery('Purse.joined', me, 'b')
            remote.server.invoke(me, 'Purse.joined', me, 'c').done(results.append)

    manager = start_manager(Bank, Purse, Game)
    manager.tick_sched.run_timeout(manager.get(Game).start, ticks=1)
    manager.tick(6)
    me = manager.get(Rpc).id
    assert manager.get(Bank).paid == [(me, 2, None), (me, 3, None)]
    assert (manager.get(Purse).seen, results) == ([(me, 'a'), (me, 'b'), (me, 'c')], ['c'])


@pytest.mark.parametrize('mark', [Remote, architect.Remote], ids=['compact', 'plain'])
def test_an_annotated_id_is_still_sent_with_a_warning(start_manager, caplog, mark):
    @SubsystemServer
    class Shop:
        @mark
        def buy(self, playerId: int) -> int:
            return playerId

        @mark
        def kick(self, caller: Caller, player_id: int): ...

    @SubsystemClient
    class Board:
        @mark
        def show(self, player_id: int): ...

    server = start_manager(Shop, Board)
    assert invoke(connect(server, start_manager(Purse, side='client')), 'Shop.buy', 7) == 7
    (warning,) = caplog.messages
    assert all(words in warning for words in ('Shop.buy', 'any client can claim to be anyone', 'caller: Caller'))


def test_check_gives_the_warning_once(project, capsys):
    shop = 'from architect import *\n@SubsystemServer\nclass Shop:\n    @Remote\n    def buy(self, player_id: int): ...'
    assert main(['check', str(project({'conf.py': "MOD_MODULES = ['shop']", 'shop.py': shop}))]) == 0
    assert ' '.join(''.join(capsys.readouterr()).split()).count('claim to be anyone') == 1


@pytest.mark.parametrize('method', [lambda self, playerId: None, lambda self, player_id: None])
def test_the_plain_error_for_a_bare_id_points_to_caller(start_manager, method):
    with pytest.raises(DeclarationError, match='caller: Caller') as caught:
        start_manager(SubsystemServer(type('Shop', (), {'buy': architect.Remote(method)})))
    assert 'annotate' not in str(caught.value).lower()


def test_a_bare_id_that_is_not_first_is_refused(start_manager):
    @SubsystemServer
    class Shop:
        @Remote
        def buy(self, item: str, playerId): ...

    with pytest.raises(DeclarationError, match='Make it the first parameter'):
        start_manager(Shop)


def test_a_validator_that_would_never_run_is_refused(start_manager):
    with pytest.raises(DeclarationError, match="Did you mean 'amount'"):
        start_manager(Subsystem(type('Shop', (), {'buy': Remote(amont=bool)(lambda self, who, amount: None)})))
    with pytest.raises(DeclarationError, match="Did you mean 'from_clients'"):
        Remote(from_client=True)
