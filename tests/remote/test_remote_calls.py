from dataclasses import dataclass

import pytest

from architect import (
    Aspect,
    Async,
    Component,
    Entity,
    Event,
    EventListener,
    Future,
    Remote,
    Replace,
    SubsystemClient,
    SubsystemServer,
    UsageError,
    World,
    wait,
)
from architect.persistent import restore, snapshot
from architect.remote import Caller, CallTimeout, ConnectionLost, Left, Refused, RemoteError, Rpc
from architect.testing import EventRecorder


@Component(replicate=True)
class Health:
    current: int = 10


@dataclass
class Order:
    item: str
    count: int = 1


@Remote
class Thunder(Event):
    loudness: int


@Remote(from_clients=True)
class Waved(Event):
    hand: str


@SubsystemServer
class Game:
    def __init__(self, world: World) -> None:
        self.world, self.notes, self.gate = world, [], Future()

    @Remote
    def add(self, a: int, b: int = 1) -> int:
        return a + b

    @Remote
    def note(self, value: int) -> None:
        self.notes.append(value)

    @Remote
    def double(self, order: Order) -> Order:
        return Order(order.item, order.count * 2)

    @Remote
    def whoami(self, caller: Caller) -> int:
        return caller.id

    @Remote
    def hurt(self, target: Entity) -> None:
        self.world.get(target, Health).current -= 1

    @Remote
    def fail(self, how: str) -> int:
        if how == 'result':
            return 'secret'
        raise Refused('Too far.') if how == 'refuse' else KeyError('secret')

    @Remote
    async def fail_later(self, how: str) -> int:
        await wait(0.01)
        return self.fail(how)

    @Remote
    async def held(self) -> int:
        self.notes.append('held')
        return await self.gate

    @Remote
    @Async
    async def ask_back(self, caller: Caller) -> str:
        return (await caller.invoke(Hud.name)).upper()

    @Remote
    def promised(self) -> Future[int]:
        return self.gate

    def cheat(self) -> None:
        self.notes.append('cheated')


@SubsystemClient
class Hud:
    def __init__(self) -> None:
        self.shown = []

    @Remote
    def show(self, text: str) -> None:
        self.shown.append(text)

    @Remote
    def name(self) -> str:
        return 'ada'


def failure(net, future):
    net.until(future.done)
    return future.exception()


def test_a_method_is_addressed_by_name_or_by_itself(net):
    net.serve(Game)
    rpc = net.client().rpc
    calls = [rpc.invoke('Game.add', 1, 2), rpc.invoke(Game.add, 4), rpc.invoke(Game.add, b=3, a=4)]
    assert [net.result(call) for call in calls] == [3, 5, 7]
    assert net.result(rpc.invoke(Game.double, Order('axe'))) == Order('axe', 2)


def test_a_handler_may_be_async_and_ask_its_caller(net):
    net.serve(Game)
    assert net.result(net.client(Hud).rpc.invoke(Game.ask_back)) == 'ADA'


def test_a_handler_may_return_a_future(net):
    game = net.serve(Game).get(Game)
    call = net.client().rpc.invoke(Game.promised)
    net.until(lambda: net.rpc.counts['calls'])
    game.gate.set_result(7)
    assert net.result(call) == 7


def test_the_server_calls_one_client_or_some_or_all(net):
    net.serve(Game)
    clients = [net.client(Hud) for _ in range(3)]
    a, b, _ = map(net.caller, clients)
    a.call(Hud.show, 'one')
    net.rpc.to([a, b, a]).call('Hud.show', 'some')
    net.rpc.to_all(but=a).call(Hud.show, 'others')
    net.rpc.to_all().call(Hud.show, 'all')
    shown = [client.get(Hud).shown for client in clients]
    net.until(lambda: all('all' in each for each in shown))
    assert shown == [['one', 'some', 'all'], ['some', 'others', 'all'], ['others', 'all']]


def test_declared_events_cross_in_their_own_directions(net):
    @SubsystemServer
    class Crowd:
        def __init__(self, rpc: Rpc) -> None:
            self.rpc = rpc

        @EventListener()
        def answer(self, event: Waved) -> None:
            self.rpc.caller.emit(Thunder(len(event.hand)))

    class Private(Event):
        pass

    net.serve(Crowd)
    client = net.client()
    heard = EventRecorder(client, Thunder)
    client.rpc.emit(Waved('left'))
    assert net.until(lambda: heard) == [Thunder(4)]
    assert net.rpc.caller is None
    with pytest.raises(UsageError, match='from_clients=True'):
        client.rpc.emit(Thunder(1))
    with pytest.raises(UsageError, match='@Remote'):
        net.rpc.to_all().emit(Private())


def test_a_client_cannot_emit_an_event_that_is_not_declared_for_it(net):
    heard = EventRecorder(net.serve(Game), Thunder, Waved, Left, 'Won')
    events = [('Thunder', {'loudness': 1}), ('Left', {}), ('Won', {}), ('Waved', {'hand': 1}), ('Waved', {'hand': 'a'})]
    net.peer().send(*(['event', *event] for event in events))
    assert net.until(lambda: heard) == [Waved('a')]


@pytest.mark.parametrize('args', [('1',), (1.5,), (True,), (None,), (), (1, 2, 3)])
def test_wrong_arguments_are_refused_by_the_sender_if_it_can_tell_and_else_by_the_receiver(net, args):
    net.serve(Game)
    rpc = net.client().rpc
    with pytest.raises(UsageError, match=r'Game\.add'):
        rpc.invoke(Game.add, *args)
    assert failure(net, rpc.invoke('Game.add', *args)).code == 'arguments'


@pytest.mark.parametrize('method', [Game.fail, Game.fail_later])
def test_a_refusal_reaches_the_caller_and_any_other_error_only_the_log(net, method, caplog):
    net.serve(Game)
    rpc = net.client().rpc
    with pytest.raises(Refused, match=r'^Too far\.$'):
        net.result(rpc.invoke(method, 'refuse'))
    assert not caplog.records
    for how in ('crash', 'result'):
        error = failure(net, rpc.invoke(method, how))
        assert (type(error), str(error)) == (RemoteError, f'Game.{method.__name__} failed.')
        assert 'secret' in caplog.text
        assert ('return annotation' in caplog.text) == (how == 'result')
        caplog.clear()


@pytest.mark.parametrize('name', ['Game.cheat', 'Game.__init__', 'Game.world.clear', 'Rpc.disconnect', 'Hud.show'])
def test_only_the_remote_methods_of_the_servers_side_are_reachable(net, name):
    game = net.serve(Game, Hud, side='both').get(Game)
    peer = net.peer()
    peer.send(['call', 1, name, [], {}])
    assert peer.expect('error')[1:3] == [1, 'unknown']
    assert game.notes == []


def test_the_caller_comes_from_the_connection(net):
    net.serve(Game)
    first, second = net.client().rpc, net.client().rpc
    assert [net.result(rpc.invoke(Game.whoami)) for rpc in (first, second)] == [first.id, second.id] == [1, 2]
    assert failure(net, second.invoke('Game.whoami', caller=1)).code == 'arguments'


def test_a_reply_counts_only_from_the_peer_that_was_asked_and_is_checked(net):
    net.serve(Game)
    asked = net.peer()
    asked.expect('welcome')
    forger = net.peer()
    name, other = (net.rpc.callers[0].invoke(Hud.name) for _ in range(2))
    ids = [asked.expect('call')[1] for _ in range(2)]
    forger.send(['result', ids[0], 'forged'], ['error', ids[0], 'refused', ''], ['call', 1, 'Game.add', [1], {}])
    forger.expect('result')
    assert not name.done()
    asked.send(['result', ids[0], 'true'], ['result', ids[0], 'again'], ['result', ids[1], 5])
    assert net.result(name) == 'true'
    assert failure(net, other).code == 'result'


def test_calls_keep_their_order(net):
    game = net.serve(Game).get(Game)
    rpc = net.client().rpc
    for value in range(200):
        (rpc.call if value % 3 else rpc.invoke)(Game.note, value)
        net.tick(value % 40 == 0)
    net.result(rpc.invoke(Game.add, 1))
    assert game.notes == list(range(200))


def test_the_state_that_a_call_changed_arrives_before_its_reply(net):
    slime = net.serve(Game, Health).world.spawn(Health())
    client, seen = net.client(Health), []
    client.rpc.invoke(Game.hurt, slime).add_done_callback(
        lambda _: seen.append(client.world.get(slime, Health).current)
    )
    assert net.until(lambda: seen) == [9]


def test_a_drop_fails_the_pending_calls_of_both_sides_and_none_runs_twice(net):
    game = net.serve(Game).get(Game)
    client = net.client(Hud)
    call = client.rpc.invoke(Game.held)
    net.until(lambda: game.notes)
    question = net.caller(client).invoke(Hud.name)
    net.drop(client)
    assert isinstance(failure(net, call), ConnectionLost)
    assert isinstance(client.rpc.invoke(Game.note, 1).exception(), ConnectionLost)
    assert isinstance(failure(net, question), ConnectionLost)
    net.until(lambda: client.rpc.state == 'connected')
    game.gate.set_result(99)  # its reply has the same id as the next call's, and must not be taken for it
    assert net.result(client.rpc.invoke(Game.add, 1)) == 2
    assert game.notes == ['held']


def test_a_call_times_out_and_its_late_reply_is_ignored(net):
    game = net.serve(Game).get(Game)
    rpc = net.client().rpc
    call = rpc.invoke(Game.held, timeout=0.05)
    assert isinstance(failure(net, call), CallTimeout)
    game.gate.set_result(1)
    assert net.result(rpc.invoke(Game.add, 1)) == 2


def test_a_client_that_never_replies_cannot_raise_out_of_the_tick(net, caplog):
    net.serve(Game)
    net.peer().expect('welcome')
    question = net.rpc.callers[0].invoke(Hud.name, timeout=0.01)
    question.add_done_callback(Future.result)
    net.until(question.done)
    assert 'gave no reply' in caplog.text


def test_aspects_apply_to_remote_calls(net):
    @Aspect(Game)
    class Tithe:
        @Replace('add')
        def take(self, call):
            return call.proceed() - 1

    server = net.serve(Game, Tithe)
    rpc = net.client().rpc
    assert net.result(rpc.invoke(Game.add, 5, 5)) == 9
    server.remove_subsystem(Tithe)
    assert net.result(rpc.invoke(Game.add, 5, 5)) == 10


def test_calls_and_timeouts_go_on_while_paused(net):
    server, client = net.serve(Game), net.client()
    server.time.paused = client.time.paused = True
    assert net.result(client.rpc.invoke(Game.add, 1)) == 2
    assert isinstance(failure(net, client.rpc.invoke(Game.held, timeout=0.05)), CallTimeout)


def test_removing_a_subsystem_cancels_its_handlers_and_hides_its_methods(net):
    server, rpc = net.serve(Game), net.client().rpc
    call = rpc.invoke(Game.held)
    net.until(lambda: server.get(Game).notes)
    server.remove_subsystem(Game)
    assert 'cancelled' in str(failure(net, call))
    assert failure(net, rpc.invoke(Game.add, 1)).code == 'unknown'
    server.add_subsystem(Game)
    assert net.result(rpc.invoke(Game.add, 1)) == 2


@pytest.mark.parametrize('how', ['reset', 'load'])
def test_a_reset_or_a_load_keeps_the_players_but_not_their_avatars_or_running_handlers(net, how):
    server = net.serve(Game, Health)
    save, client = snapshot(server), net.client(Health)
    caller = net.caller(client)
    avatar = caller.entity = server.world.spawn(Health())
    call = client.rpc.invoke(Game.held)
    net.until(lambda: server.get(Game).notes and client.rpc.entity == avatar)
    server.request_reset() if how == 'reset' else restore(server, save)
    assert 'cancelled' in str(failure(net, call))
    assert net.result(client.rpc.invoke(Game.whoami)) == caller.id
    assert (caller.entity, client.rpc.entity, len(client.world)) == (None, None, 0)


def test_a_client_that_resets_stays_connected(net):
    net.serve(Game)
    client = net.client(Hud)
    client.request_reset()
    net.tick()
    assert net.result(client.rpc.invoke(Game.ask_back)) == 'ADA'


def test_a_manager_of_both_sides_calls_itself_through_the_same_checks(start_manager):
    manager = start_manager(Game, Hud)
    rpc = manager.get(Rpc)
    total, wrong, name = rpc.invoke(Game.add, 1), rpc.invoke(Game.fail, 'refuse'), rpc.invoke(Game.ask_back)
    manager.tick()
    assert total.result() == 2
    assert isinstance(wrong.exception(), Refused)
    manager.tick()
    assert name.result() == 'ADA'
    assert [caller.id for caller in rpc.callers] == [rpc.id]


def test_a_call_that_waits_for_a_first_connection_fails_when_the_client_stops(start_manager):
    client = start_manager(side='client')
    call = client.get(Rpc).invoke('Game.add', 1)
    client.stop()
    assert isinstance(call.exception(), ConnectionLost)
