"""Each thing that comes from outside is recorded, and comes again at the same place."""

import contextlib
import dataclasses
import os
import threading
import time
from random import Random

import msgspec
import pygame
import pytest

from architect import (
    Async,
    Component,
    Event,
    EventListener,
    Remote,
    Sched,
    Subsystem,
    SubsystemManager,
    SubsystemServer,
    UsageError,
    World,
    offload,
)
from architect.host import Display, GamepadDown, KeyDown, Window, join, listen, offload_threads, open_window
from architect.inspector.edits import Edits
from architect.persistent import Store, restore, snapshot
from architect.remote import Caller, Connected, Disconnected, Dropped, Joined, Left, MemoryLink, Resumed, Rpc
from architect.remote.endpoint import Endpoint
from architect.replay import ReplayMismatch, record, replay
from architect.testing import connect
from architect.ui import Signal, UiDef, UiSubsystem


@Component(singleton=True)
class Seen:
    things: list = []


def seen(result):
    return result.world.singleton(Seen).things


def tick_until(condition, *managers):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        for manager in managers:
            manager.tick()
        time.sleep(0.002)


# Offloads


@dataclasses.dataclass
class Quote:
    price: int
    tags: frozenset[str]


class Sold(LookupError):
    def __init__(self, item, *, left):
        super().__init__(f'{item} is sold')
        self.left = left


def waiter(job):
    @Subsystem
    class Waiter:
        def __init__(self, seen: Seen, manager: SubsystemManager):
            self.seen, self.time = seen, manager.time

        @Async
        async def on_ready(self):
            try:
                self.outcome = await offload(job)
            except Exception as error:
                self.outcome = error
            self.seen.things.append(self.time.tick)

    return Waiter


@pytest.mark.parametrize(
    'outcome',
    [None, (1, {2: b'x'}), [Quote(3, frozenset('ab'))], Sold('axe', left=2), KeyError('k'), OSError(2, 'No', 'f.txt')],
    ids=lambda value: type(value).__name__,
)
def test_an_offload_ends_in_its_recorded_tick_and_is_not_run_again(file, outcome):
    may_end, runs = threading.Event(), []

    def job():
        runs.append(may_end.wait(60))
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    manager = SubsystemManager(waiter(job))
    with record(manager, file), offload_threads(manager), manager:
        manager.tick(4)
        may_end.set()
        tick_until(lambda: manager.get(Seen).things, manager)
    result = replay(file, None, waiter(job))
    again = result.subsystems['Waiter'].outcome
    assert (type(again), str(again), getattr(again, 'left', 0)) == (
        type(outcome),
        str(outcome),
        getattr(outcome, 'left', 0),
    )
    assert (runs, seen(result)) == ([True], [manager.time.tick])


def test_a_job_whose_result_cannot_be_recorded_runs_again_with_a_warning(file, caplog):
    runs = []
    source = waiter(lambda: runs.append(1) or threading.Lock())
    manager = SubsystemManager(source)
    with record(manager, file), manager:
        manager.tick(2)
    assert 'a replay will run the job again' in caplog.text
    assert not replay(file, None, source).subsystems['Waiter'].outcome.locked()
    assert runs == [1, 1]


def test_a_new_job_in_changed_code_does_not_take_the_result_of_another(file):
    @Subsystem
    class Extra:
        def on_init(self):
            self.future = offload(os.getpid)

    source = waiter(lambda: 'recorded')
    manager = SubsystemManager(source)
    with record(manager, file), manager:
        manager.tick(2)
    assert replay(file, None, Extra, source).subsystems['Waiter'].outcome == 'recorded'


# Saves


@pytest.mark.parametrize('is_own', [False, True])
def test_a_replay_gets_what_was_read_from_a_store_and_never_touches_its_file(file, tmp_path, is_own):
    @Subsystem
    class Saver:
        def __init__(self, manager: SubsystemManager, seen: Seen):
            self.manager, self.seen = manager, seen
            self.store = Store('game.db') if is_own else manager.get(Store)

        @Sched.Tick()
        def step(self):
            self.manager.between_ticks(self.use_the_store)

        def use_the_store(self):
            if self.store.has_slot():
                self.store.load(self.manager)
            self.seen.things += [self.store.get('best'), [str(slot) for slot in self.store.slots()]]
            self.store.set('best', self.store.get('best', 0) + 1)
            self.store.save(self.manager)

        def on_destroy(self):
            self.store.close()

    conf = {'SAVE_FILE': 'game.db'}
    with SubsystemManager(Saver, conf=conf) as earlier:
        earlier.tick(2)
    manager = SubsystemManager(Saver, conf=conf)
    with record(manager, file), manager:
        manager.tick(2)
    saved = (tmp_path / 'game.db').read_bytes()
    assert seen(replay(file, conf, Saver))[::2] == [None, 1, 2, 3]
    assert (tmp_path / 'game.db').read_bytes() == saved
    (tmp_path / 'game.db').unlink()
    assert replay(file, conf, Saver).ticks == 2
    assert list(tmp_path.iterdir()) == [file]


def test_a_snapshot_that_a_script_restores_is_in_the_recording(file):
    with SubsystemManager(Seen) as other:
        other.get(Seen).things.append('from elsewhere')
        data = snapshot(other)
    with SubsystemManager(Seen) as manager, record(manager, file):
        manager.tick()
        restore(manager, data)
        manager.tick()
    assert seen(replay(file, None, Seen)) == ['from elsewhere']


# Scripts and edits


class Cheer(Event):
    words: tuple[str, ...]


@Subsystem
class Listener:
    def __init__(self, seen: Seen):
        self.seen = seen

    @EventListener(Cheer)
    @EventListener(KeyDown)
    @EventListener(GamepadDown)
    def hear(self, event):
        self.seen.things.append(repr(event))


def test_a_script_can_emit_events_through_the_recorder_and_its_other_changes_differ(file):
    with SubsystemManager(Listener) as manager, record(manager, file) as recorder:
        recorder.emit(Cheer(('hip', 'hip')))
        manager.tick()
        recorder.emit(KeyDown('w'))
        with pytest.raises(UsageError, match='instance of an Event'):
            recorder.emit('Cheer')
    assert seen(replay(file, None, Listener)) == ["Cheer(words=('hip', 'hip'))", "KeyDown(key='w')"]
    with SubsystemManager(Listener) as manager, record(manager, file):
        manager.tick()
        manager.events.emit(KeyDown('w'))
    with pytest.raises(ReplayMismatch, match='The end, after tick 1, differs'):
        replay(file, None, Listener)


def test_edits_are_recorded_even_if_they_fail_and_rewinding_is_off_meanwhile(file):
    with SubsystemManager(Seen) as manager:
        edits = manager.get(Edits)
        with record(manager, file):
            edits.apply({'op': 'add', 'entity': 0, 'component': 'Seen', 'values': {'things': [10**30]}})
            with pytest.raises(LookupError):
                edits.apply({'op': 'despawn', 'entity': 9})
            manager.tick()
            assert 'recorded' in edits.no_rewind
        assert edits.no_rewind is None
        manager.tick()
    assert seen(replay(file, None, Seen)) == [10**30]


def test_recording_must_begin_before_the_game_has_read_anything(file):
    for use in lambda m: m.tick(), lambda m: m.get(Store), lambda m: m.get(Rpc).accept(MemoryLink()):
        with SubsystemManager(conf={'SAVE_FILE': 'game.db'}) as manager:
            use(manager)
            with pytest.raises(UsageError, match='too late'), record(manager, file):
                pass
    assert not file.exists()


# The window


def post(kind, **attributes):
    pygame.event.post(pygame.Event(kind, attributes))


def test_typing_editing_and_resizing_replay_through_the_real_widgets(file, tmp_path):
    (tmp_path / 'chat.yaml').write_text('widgets: [{type: entry, id: chat, anchor: bottom_right, text: $draft}]')

    @UiDef(str(tmp_path / 'chat.yaml'))
    class Chat(UiSubsystem):
        def __init__(self, seen: Seen, display: Display):
            self.seen, self.display, self.draft = seen, display, Signal('')

        @Sched.Tick()
        def copy(self):
            self.seen.things = [self.draft.value, self.display.size, self.display.focused]

    manager = SubsystemManager(Chat)
    with record(manager, file), open_window(manager) as window:
        pygame.display.set_mode((500, 300))
        post(pygame.WINDOWSIZECHANGED, x=500, y=300)
        post(pygame.WINDOWFOCUSGAINED)
        window.frame(0.03)
        for kind in pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP:
            post(kind, button=1, pos=manager.get(Chat).widget('chat').rect.center)
        post(pygame.TEXTINPUT, text='héllo')
        for key in pygame.K_LEFT, pygame.K_LEFT:
            post(pygame.KEYDOWN, key=key, mod=pygame.KMOD_LSHIFT)
        post(pygame.KEYDOWN, key=pygame.K_BACKSPACE, mod=0)
        window.frame(0.1)
    assert seen(replay(file, None, Chat)) == ['hél', (500, 300), True]


def test_gamepads_and_the_games_own_pygame_events_replay(file):
    @Subsystem
    class Poster:
        def __init__(self, window: Window, seen: Seen):
            self.seen = seen
            window.intercept(self.intercept)

        @Sched.Tick()
        def step(self):
            post(pygame.USEREVENT, sender=self)

        def intercept(self, raw):
            if raw.type == pygame.USEREVENT:
                self.seen.things.append(raw.sender is self)

    manager = SubsystemManager(Poster, Listener)
    with record(manager, file), open_window(manager) as window:
        post(pygame.CONTROLLERBUTTONDOWN, button=0, instance_id=1)
        window.frame(0.05)
        post(pygame.QUIT)
        window.frame(0.05)
        assert not manager.running
    assert seen(replay(file, None, Poster, Listener)) == ["GamepadDown(button='a', pad=1)", True]


# The network


@SubsystemServer
class Host:
    def __init__(self, seen: Seen, world: World, manager: SubsystemManager):
        self.seen, self.time = seen, manager.time

    @EventListener(Joined)
    @EventListener(Dropped)
    @EventListener(Resumed)
    @EventListener(Left)
    def follow(self, event):
        self.seen.things.append((type(event).__name__, event.caller.address, self.time.tick))

    @Remote
    def say(self, caller: Caller, word: str, seconds: float = 0) -> str:
        time.sleep(seconds)
        self.seen.things.append(('say', word, self.time.tick))
        return word * 1000


def kinds(result):
    return [thing[0] for thing in seen(result)]


def say(link, *messages):
    link.send(msgspec.msgpack.encode(messages))


HELLO = ['hello', 1, None, None, None]


def test_a_slow_client_is_dropped_and_its_seat_freed_in_the_same_ticks(file):
    conf = {'MAX_QUEUED_BYTES': 2000, 'RECONNECT_SECONDS': 0.2}
    with SubsystemManager(Host, conf=conf, side='server') as server, record(server, file):
        link = MemoryLink()
        server.get(Rpc).accept(link.other)
        say(link, HELLO)
        for number in range(12):
            say(link, ['call', number, 'Host.say', ['x'], {}])
            server.tick()
    assert [kind for kind in kinds(replay(file, conf, Host)) if kind != 'say'] == ['Joined', 'Dropped', 'Left']


def test_messages_that_waited_for_their_addresses_share_of_real_time_wait_again(file):
    conf = {'ADDRESS_LIMITS': {'load': 0.1}}
    with (
        SubsystemManager(Host, conf=conf, side='server') as server,
        record(server, file),
        SubsystemManager(Host, side='client') as client,
        listen(server) as port,
    ):
        tick_until(join(client, port.url).done, server, client)
        for word, seconds in ('costly', 0.12), ('cheap', 0):
            client.get(Rpc).call('Host.say', word, seconds)
        tick_until(lambda: len(server.get(Seen).things) == 3, server, client)
    assert len({tick for _, _, tick in seen(replay(file, conf, Host))[1:]}) > 1


def test_a_timeout_that_real_time_held_back_comes_in_the_same_tick(file):
    conf = {'RECONNECT_SECONDS': 0.2, 'TICK_RATE': 1000}
    with SubsystemManager(Host, conf=conf, side='server') as server, record(server, file), listen(server):
        link = MemoryLink()
        server.get(Rpc).accept(link.other)
        say(link, HELLO)
        server.tick()
        link.close()
        server.run(until=lambda: len(server.get(Seen).things) == 3)
    assert kinds(replay(file, conf, Host)) == ['Joined', 'Dropped', 'Left']


def test_silent_links_that_were_evicted_leave_room_in_the_replay_too(file):
    from websockets.sync.client import connect as open_socket

    conf = {'MAX_CONNECTIONS': 2}
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(SubsystemManager(Host, conf=conf, side='server'))
        client = stack.enter_context(SubsystemManager(Host, side='client'))
        stack.enter_context(record(server, file))
        url = stack.enter_context(listen(server)).url
        for _ in range(2):
            stack.enter_context(open_socket(url, proxy=None))
        tick_until(lambda: len(server.get(Endpoint).server.logins.waiting) == 2, server)
        tick_until(join(client, url).done, server, client)
    assert kinds(replay(file, conf, Host)) == ['Joined']


def test_a_client_replays_its_replies_and_its_reconnection_without_the_server(file):
    @Subsystem
    class Guest:
        def __init__(self, seen: Seen, rpc: Rpc, manager: SubsystemManager):
            self.seen, self.rpc, self.time = seen, rpc, manager.time

        @EventListener(Disconnected)
        def lose(self, event):
            self.seen.things.append(('lost', self.time.tick))

        @EventListener()
        @Async
        async def greet(self, event: Connected):
            self.seen.things.append((len(await self.rpc.invoke('Host.say', 'hi')), self.time.tick))

    server, client = SubsystemManager(Host, side='server'), SubsystemManager(Guest, side='client')
    with record(client, file), server, client, listen(server) as port:
        join(client, port.url)
        for count in 1, 3, 5:
            tick_until(lambda count=count: len(client.get(Seen).things) == count, server, client)
            client.get(Endpoint).client.connection.link.close()
    assert kinds(replay(file, None, Guest))[:5] == [2000, 'lost', 2000, 'lost', 2000]


def test_a_game_that_opens_its_own_port_does_not_take_it_in_a_replay(file):
    def hosting(port):
        @Subsystem
        class Hosting:
            def __init__(self, manager: SubsystemManager):
                manager.between_ticks(lambda: setattr(self, 'port', listen(manager, port=port).port))

        return Hosting

    manager = SubsystemManager(hosting(0))
    with record(manager, file), manager:
        manager.tick(2)
        taken = manager.get('Hosting').port
        assert replay(file, None, hosting(taken)).subsystems['Hosting'].port != taken


# Everything at once


def play_at_random(market, file, seed, steps):
    """Returns the recorded world's last diary."""
    random, cables = Random(seed), []
    manager = SubsystemManager(conf=market)
    edits = manager.get(Edits)

    def key():
        scancode = getattr(pygame, f'KSCAN_{random.choice("SSLLRTPPX")}')
        post(pygame.KEYDOWN, key=0, scancode=scancode, mod=0)

    def edit():
        entity = random.choice([*manager.world, 10**6])
        change = random.choice(
            [
                {'op': 'set', 'entity': entity, 'component': 'Dust', 'field': 'x', 'value': random.random()},
                {'op': 'despawn', 'entity': entity},
                {'op': 'spawn', 'components': {'Trader': {'name': 'new', 'goods': ['a', 'b', 'c']}}},
                {'op': 'set_conf', 'key': 'WIND', 'value': random.random()},
                {'op': 'command', 'line': f'do {random.choice("slrtp")}'},
            ]
        )
        manager.call_threadsafe(lambda: edits.apply(change))
        if random.random() < 0.5:  # otherwise it comes at the next frame's start
            manager.tick()

    def enter():
        client = stack.enter_context(SubsystemManager(conf=market, side='client'))
        name, latency = random.choice(['ada', 'bo', 'cy', 'di', 'ed']), random.choice([0, 0.1])
        cables.append((connect(manager, client, credentials=name, latency=latency, wait=False), client))
        cables[-1][0].joined.add_done_callback(lambda login: login.exception())

    def network():
        if cables:
            cable, client = random.choice(cables)
            buy = [lambda: client.get(Rpc).call('Market.buy', random.choice(['axe', 'rope', 'salt']))] * 6
            random.choice([*buy, cable.drop, cable.unplug, cable.plug_in, cable.plug_in])()

    def frame():
        window.frame(random.choice([0, 0.016, 0.05, 0.13]))
        for _, client in cables:
            client.tick()

    actions = {
        frame: 40,
        network: 20,
        edit: 8,
        key: 8,
        enter: 2,
        lambda: post(pygame.MOUSEBUTTONDOWN, button=1, pos=(random.randrange(320), 5)): 4,
        lambda: post(pygame.TEXTINPUT, text='é'): 2,
        lambda: setattr(manager.pace, 'held', random.random() < 0.3): 4,
        lambda: restore(manager, snapshot(manager)): 1,
    }
    with record(manager, file), open_window(manager) as window, contextlib.ExitStack() as stack:
        stack.enter_context(offload_threads(manager))
        for action in random.choices(list(actions), list(actions.values()), k=steps):
            action()
        manager.tick()
        return list(manager.get('Diary').lines)


@pytest.mark.parametrize('seed', [9, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6))])
def test_any_mix_of_inputs_replays_exactly(market, file, seed):
    diary = play_at_random(market, file, seed, steps=300)
    result = replay(file, market)
    assert result.world.singleton(result.world.components['Diary']).lines == diary


@pytest.mark.slow
def test_a_mix_of_inputs_replays_in_another_process(market, file, architect):
    play_at_random(market, file, seed=100, steps=300)
    done = architect('replay', file, market)
    assert (done.returncode, 'Every tick agrees' in done.stdout) == (0, True), done.stderr
