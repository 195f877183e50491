import random
import re
from itertools import pairwise
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from pyglm.glm import vec2

from architect import (
    Component,
    DeclarationError,
    Event,
    EventListener,
    Query,
    QueryError,
    Remote,
    Sched,
    Subsystem,
    SubsystemManager,
    SubsystemServer,
    UsageError,
    field,
)
from architect.host import Audio, Display
from architect.persistent import Store, restore, snapshot
from architect.plugins.collision import Collided, Collider, Collisions, Gravity
from architect.plugins.movement import Movement, MovementSystem, Transform, Velocity
from architect.plugins.tilemap import TileMap
from architect.remote import Caller, Interpolation, Owner, Predicted, Prediction, Replication, Rpc


@Component(replicate=True)
class Position:
    x: float = 0.0


@Component(replicate='input')
class Steer:
    x: float = field(default=0.0, validator=lambda x: -1 <= x <= 1)
    jump: bool = False


@Subsystem
class Walking:
    @Sched.Tick()
    @Predicted
    @Query('<Steer,Position>')
    def walk(self, steer: Steer, at: Position, dt: float):
        at.x += 300 * steer.x * dt


def steer(cable, x):
    cable.client.world.get(cable.avatar, Steer).x = x


def places(game, cable, cls=Position):
    return game.world.get(cable.avatar, cls), cable.client.world.get(cable.avatar, cls)


def corrections(cable):
    return cable.client.get(Prediction).corrections


def send(cable, *messages):
    """As a changed client would."""
    cable.caller.link.other.send(msgspec.msgpack.encode(messages))


@pytest.mark.parametrize('send_rate', [None, 20])
def test_a_move_shows_on_the_next_tick_and_a_walk_needs_no_correction(start_game, send_rate):
    game, rng = start_game(Position, Steer, Walking), random.Random(0)
    game.server.get(Replication).send_rate = send_rate
    cable = game.join(Position(), Steer())
    on_server, on_client = places(game, cable)
    for _ in range(600):
        before = on_client.x
        steer(cable, x := rng.uniform(-1, 1))
        game.tick()
        assert on_client.x == before + 300 * x * (1 / 60)
    steer(cable, 0)
    game.tick(30)
    assert (on_server, corrections(cable)) == (on_client, 0)
    assert cable.client.get(Prediction).entities == [cable.avatar]


def test_a_rounded_field_needs_no_correction(start_game):
    @Component(replicate=True, packed=True)
    class Spot:
        x: float = field(default=0.0, precision=0.25, dtype='float32')

    @Subsystem
    class Sliding:
        @Sched.Tick()
        @Predicted
        @Query(Steer, Spot)
        def slide(self, steer, at):
            at.x += steer.x * 1.37

    game = start_game(Spot, Steer, Sliding)
    cable = game.join(Spot(), Steer())
    for x in 1, -0.3, 0:
        steer(cable, x)
        game.tick(40)
    on_server, on_client = places(game, cable, Spot)
    assert (on_server.x, corrections(cable)) == (on_client.x, 0)
    assert on_client.x == pytest.approx(40 * 0.7 * 1.37, abs=1e-3)
    on_server.x += 3.1
    steer(cable, 1)
    game.tick(200)
    assert corrections(cable) == 1


def test_a_client_predicts_only_its_own_entities_and_the_server_runs_all(start_game):
    game = start_game(Position, Steer, Walking)
    ann, bob = game.join(Position(), Steer()), game.join(Position(), Steer())
    pet = game.world.spawn(Position(), Steer(), Owner(ann.caller.id))
    bot = game.world.spawn(Position(), Steer(1))
    game.tick(20)
    assert ann.client.get(Prediction).entities == [ann.avatar, pet]
    assert not any(bob.client.world.has(each, Steer) for each in (ann.avatar, pet, bot))
    ann.client.world.get(pet, Steer).x = -1
    game.tick(10)
    ann.client.world.get(pet, Steer).x = 0
    game.tick(30)
    assert [manager.world.get(pet, Position).x for manager in (game.server, ann.client, bob.client)] == [-50] * 3
    assert game.world.get(bot, Position).x == 5 * 60


def test_in_a_single_player_game_it_just_runs(start_manager):
    manager = start_manager(Position, Steer, Walking)
    manager.get(Rpc)
    manager.tick()
    manager.get(Rpc).callers[0].entity = manager.world.spawn(at := Position(), Steer(1))
    manager.run(seconds=2)
    assert at.x == 600


def test_an_input_that_is_set_between_two_passes_needs_no_correction(start_game):
    @Subsystem
    class Early:
        @Sched.Tick('BeforeUpdate')
        @Predicted
        def rest(self):
            pass

        @Sched.Tick('AfterUpdate')
        @Predicted
        @Query(Steer, Position)
        def jump(self, steer, at):
            at.x += 1000 * steer.jump
            steer.jump = False

    game = start_game(Position, Steer, Walking, Early)
    cable = game.join(Position(), Steer())
    keys = cable.client.world.get(cable.avatar, Steer)

    def read_keys(dt):
        keys.x, keys.jump = cable.client.time.tick % 3 - 1, cable.client.time.tick % 10 == 0

    reading = cable.client.tick_sched.add_task(read_keys, before=Walking)
    game.tick(90)
    reading.cancel()
    steer(cable, 0)
    game.tick(30)
    assert (*places(game, cable), corrections(cable)) == (Position(9000), Position(9000), 0)


def test_a_correction_is_spread_over_several_frames(start_game):
    game = start_game(Position, Steer, Walking)
    cable = game.join(Position(), Steer())
    interpolation, drawn = cable.client.get(Interpolation), []
    interpolation.follow(Position)
    steer(cable, 1)
    game.tick(20)
    game.world.get(cable.avatar, Position).x += 90
    for _ in range(40):
        game.tick()
        drawn.append(interpolation.of(cable.avatar, Position).x)
    assert corrections(cable) == 1
    assert re.fullmatch(
        r'Position.x was \S+ on the client, and \S+ on the server', cable.client.get(Prediction).last_correction
    )
    assert sorted(round(b - a, 6) for a, b in pairwise(drawn)) == [5] * 30 + [15] * 9
    assert drawn[-1] == places(game, cable)[1].x - 5


def test_a_correction_of_more_than_a_jump_is_not_spread(start_game):
    game = start_game(Position, Steer, Walking)
    cable = game.join(Position(), Steer())
    interpolation, drawn = cable.client.get(Interpolation), set()
    interpolation.follow(Position, jump=50)
    game.world.get(cable.avatar, Position).x = 90
    for _ in range(30):
        game.tick()
        drawn.add(interpolation.of(cable.avatar, Position).x)
    assert drawn == {0, 90}


def test_a_load_on_the_server_is_drawn_as_one_jump(start_game):
    game = start_game(Position, Steer, Walking)
    cable, saved, drawn = game.join(Position(), Steer()), snapshot(game.server), []
    interpolation = cable.client.get(Interpolation)
    interpolation.follow(Position)
    for x in 1, 0:
        steer(cable, x)
        game.tick(20)
    restore(game.server, saved)
    for _ in range(30):
        game.tick()
        drawn.append(interpolation.of(cable.avatar, Position).x)
    assert (set(drawn), drawn) == ({100, 0}, sorted(drawn, reverse=True))


def test_a_client_stops_predicting_while_the_server_is_paused(start_game):
    game = start_game(Position, Steer, Walking)
    cable = game.join(Position(), Steer())
    on_server, on_client = places(game, cable)
    game.server.time.paused = True
    steer(cable, 1)
    game.tick(30)
    assert on_client.x == 0
    game.server.time.paused = False
    game.tick(30)
    assert on_client.x > on_server.x > 0


def test_passes_get_an_input_as_the_server_will(start_game):
    @Component(replicate='input')
    class Stick:
        way: vec2 = field(default_factory=vec2)
        push: float = 0.0

    @Subsystem
    class Flying:
        @Sched.Tick()
        @Predicted
        @Query(Stick, Position)
        def fly(self, stick, at):
            at.x += stick.way[0] + stick.push * 0.37

    game = start_game(Position, Stick, Flying)
    cable = game.join(Position(), Stick())
    stick = cable.client.world.get(cable.avatar, Stick)
    for _ in range(60):
        stick.way, stick.push = (0.1, 0), np.float32(0.3)
        game.tick()
    assert corrections(cable) == 0 < game.world.get(cable.avatar, Position).x


class Stepped(Event):
    pass


@Component
class Stride:
    count: int = 0


@Subsystem
class Noisy:
    def __init__(self, manager: SubsystemManager, audio: Audio, rpc: Rpc, prediction: Prediction):
        self.manager, self.audio, self.rpc, self.prediction = manager, audio, rpc, prediction
        self.runs, self.heard, self.heard_again, self.calls, self.draws = [], 0, 0, 0, []

    @Sched.Tick()
    @Predicted
    @Query('<Steer,Stride>')
    def step(self, steer, stride):
        self.runs.append(self.prediction.repeating)
        stride.count += 1
        self.manager.events.emit(Stepped())
        self.audio.play('step')
        self.rpc.call('Noisy.count')
        self.manager.world.spawn(Stride(-1))
        if (draw := self.manager.random.random()) and not self.prediction.repeating:
            self.draws.append(draw)

    @EventListener(Stepped)
    def hear(self):
        self.heard += 1

    @EventListener(Stepped)
    @Predicted
    def hear_again(self):
        self.heard_again += 1

    @Remote
    def count(self):
        self.calls += 1


def test_a_pass_that_runs_again_does_nothing_twice(start_game, monkeypatch):
    sounds, game = [], start_game(Position, Steer, Stride, Walking, Noisy)
    mixer = SimpleNamespace(play=lambda *args: sounds.append(args), stop_all=list)
    monkeypatch.setattr('architect.host.media.mixer.Mixer', lambda: mixer)
    cable = game.join(Position(), Steer())
    client, noisy = cable.client, cable.client.get(Noisy)
    client.get(Display).has_audio = True
    client.get(Audio).add('step', [0])
    client.world.add(cable.avatar, stride := Stride())
    for _ in range(50):
        game.world.get(cable.avatar, Position).x += 1
        game.tick()
    client.world.remove(cable.avatar, Stride)
    game.tick(20)
    assert noisy.runs.count(True) > 200
    assert noisy.heard_again == len(noisy.runs)
    once = noisy.runs.count(False), noisy.heard, len(sounds), stride.count, len(client.world.query(Stride))
    assert (*once, game.server.get(Noisy).calls) == (50,) * 6
    rng = random.Random(client.seed)
    assert noisy.draws == [rng.random() for _ in range(50)]


@Component(replicate=True)
class Dashing:
    ticks: int = 12


@Subsystem
class Platforming:
    def __init__(self, manager: SubsystemManager, collisions: Collisions):
        self.world, self.collisions = manager.world, collisions

    @Sched.Tick('BeforeUpdate')
    @Predicted
    @Query('<Steer,Velocity,?Dashing>')
    def run(self, entity, steer, velocity, dashing):
        velocity.x = steer.x * (500 if dashing else 200)
        if steer.jump and self.collisions.on_floor(entity):
            velocity.y = -350
        elif steer.jump and not dashing:
            self.world.add(entity, Dashing())
        if dashing:
            dashing.ticks -= 1
            if not dashing.ticks:
                self.world.remove(entity, Dashing)


def start_platformer(start_game):
    game = start_game(Steer, Dashing, Platforming, PLUGINS=['$vendor.collision'])
    rows = ['##########', '#........#', '#........#', '#...##...#', '#......#.#', '##########']
    game.world.spawn(TileMap.from_rows(rows, solid='#', tile_size=32))
    return game


def hero(x, **options):
    return Transform(x, 48, heading=1), Velocity(), Gravity(900), Collider('box', (14, 20), **options), Steer()


def mash(rng, cable):
    if rng.random() < 0.1:
        keys = cable.client.world.get(cable.avatar, Steer)
        keys.x, keys.jump = rng.choice([-1, 0, 1]), rng.random() < 0.4


def test_running_and_jumping_among_walls_needs_no_correction(start_game):
    game, rng, bumps = start_platformer(start_game), random.Random(3), {'server': 0, 'client': 0}
    cable, other = game.join(*hero(48, layer=2, mask=1)), game.join(*hero(80, layer=2, mask=1))
    for manager in game.server, cable.client:
        manager.events.on(Collided, lambda _, side=manager.side: bumps.update({side: bumps[side] + 1}))
    visited = set()
    for _ in range(400):
        mash(rng, cable), mash(rng, other)
        game.tick()
        visited.add((places(game, cable, Transform)[1].x // 32, cable.client.world.has(cable.avatar, Dashing)))
    assert (corrections(cable), corrections(other)) == (0, 0)
    assert len(visited) > 8
    assert min(bumps.values()) > 20


def test_riding_a_lift_that_is_included_needs_no_correction(start_game):
    @Component(replicate=True)
    class Lift:
        pass

    @Subsystem
    class Lifts:
        def __init__(self, prediction: Prediction):
            prediction.include(Lift)

        @Sched.Tick('BeforeUpdate')
        @Predicted
        @Query(Transform, Velocity, having=[Lift])
        def turn(self, at, velocity):
            velocity.x = velocity.y = 60 if at.y < 70 else -60 if at.y > 130 else velocity.y

    game = start_game(Steer, Dashing, Lift, Lifts, Platforming, PLUGINS=['$vendor.collision'])
    lift = game.world.spawn(Lift(), Transform(48, 70), Velocity(), Collider('box', (60, 8), mask=0))
    cable = game.join(*hero(48), jitter=0)
    game.tick(40)
    game.world.get(lift, Velocity).y = 60
    game.tick(60)
    before, gaps = corrections(cable), set()
    for _ in range(200):
        game.tick()
        gaps.add(round(cable.client.world.get(lift, Transform).y - places(game, cable, Transform)[1].y, 3))
    assert (corrections(cable), gaps) == (before, {14})


def test_walking_to_a_point_is_predicted(start_game):
    @Subsystem
    class Clicking:
        @Sched.Tick(before=MovementSystem)
        @Predicted
        @Query(Steer, Movement)
        def go(self, steer, movement):
            if steer.jump:
                movement.move_to((112, 48))

    game = start_game(Steer, Clicking, PLUGINS=['$vendor.navigation'])
    game.world.spawn(TileMap.from_rows(['#####', '#.#.#', '#...#', '#####'], solid='#', tile_size=32))
    cable = game.join(Transform(48, 48), Movement(), Steer())
    game.tick(20)
    cable.client.world.get(cable.avatar, Steer).jump = True
    game.tick(2)
    on_server, on_client = places(game, cable, Transform)
    assert on_client.y > on_server.y == 48
    game.tick(120)
    assert (on_server.point, on_client.point, corrections(cable)) == ((112, 48), (112, 48), 0)


def test_a_client_without_inputs_gets_no_movement_system(start_manager):
    client = start_manager(side='client', conf={'PLUGINS': ['$vendor.collision']})
    assert client.built(MovementSystem) is None


@pytest.mark.parametrize('seed', [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))])
def test_with_drops_and_corrections_the_client_ends_where_the_server_is(start_game, seed):
    game, rng = start_platformer(start_game), random.Random(seed)
    game.server.get(Replication).send_rate = rng.choice([None, 15])
    cables = [game.join(*hero(48)), game.join(*hero(200), jitter=0.1)]
    for _ in range(250):
        cable, luck = rng.choice(cables), rng.random()
        mash(rng, cable)
        if luck < 0.01:
            cable.drop(server_notices=rng.random() < 0.5)
        elif luck < 0.03:
            game.world.get(cable.avatar, Velocity).y = -200
        elif luck < 0.04:
            game.world.add(cable.avatar, Transform(rng.uniform(48, 260), 48))
        elif luck < 0.05:
            game.world.add(cable.avatar, Dashing(3))
        elif luck < 0.07:
            rng.choice([game.server, cable.client]).tick(rng.randrange(40))  # the others stall
        game.tick()
    for cable in cables:
        cable.client.world.add(cable.avatar, Steer())
    game.tick(150)
    assert all(map(corrections, cables))
    for cable in cables:
        for entity in (each.avatar for each in cables):
            for cls in Transform, Velocity, Dashing:
                assert cable.client.world.try_get(entity, cls) == game.world.try_get(entity, cls)


def test_sending_more_inputs_makes_nobody_faster(start_game):
    @SubsystemServer
    class Desk:
        @Remote
        def knock(self, caller: Caller):
            pass

    game = start_game(Position, Steer, Walking, Desk)
    cable = game.join(Position(), Steer(), latency=0, jitter=0)
    steer(cable, 1)
    for _ in range(200):
        for _ in range(3):
            cable.client.tick()
            cable.client.get(Rpc).call('Desk.knock')
        game.server.tick()
    assert 5 * 195 < game.world.get(cable.avatar, Position).x <= 5 * 201


def test_a_stall_costs_no_steps_and_a_long_one_lets_go_of_the_keys(start_game):
    game = start_game(Position, Steer, Walking)
    cable = game.join(Position(), Steer(), latency=0, jitter=0)
    on_server, on_client = places(game, cable)
    steer(cable, 1)
    game.tick(5)
    game.server.tick(20)
    cable.client.tick(20)
    game.tick()
    assert on_client.x - on_server.x <= 5 * 7
    game.server.tick(100)
    assert (on_server.x, game.world.get(cable.avatar, Steer)) == (on_client.x, Steer())
    game.tick(20)
    assert (game.world.get(cable.avatar, Steer), corrections(cable)) == (Steer(1), 0)
    cable.unplug()
    game.tick(3)
    assert game.world.get(cable.avatar, Steer) == Steer()


def test_a_key_that_was_held_in_a_save_is_let_go(start_game, tmp_path):
    game = start_game(Position, Steer, Walking)
    cable = game.join(Position(), Steer())
    steer(cable, 1)
    game.tick(20)
    later = start_game(Position, Steer, Walking)
    later.server.get(Rpc)
    with Store(tmp_path / 'game.db') as store:
        store.save(game.server)
        store.load(later.server)
    assert later.world.get(cable.avatar, Steer) == Steer(1)
    later.tick()
    assert later.world.get(cable.avatar, Steer) == Steer()


@pytest.mark.parametrize(
    'record',
    [
        lambda me: [me, 'Steer', {'x': 50}],
        lambda me: [me, 'Steer', {'x': float('nan')}],
        lambda me: [me, 'Steer', {'x': 'left'}],
        lambda me: [me, 'Steer', {'x': 1, 'speed': 9}],
        lambda me: [me, 'Position', {'x': 50}],
        lambda me: [me, 'Nothing', {}],
        lambda me: [me],
        lambda me: None,
    ],
)
def test_a_bad_input_is_refused_like_a_bad_call(start_game, caplog, record):
    game = start_game(Position, Steer, Walking)
    cable = game.join(Position(), Steer(), latency=0, jitter=0)
    game.tick(2)
    send(cable, ['input', 1000, [record(cable.avatar)]])
    game.server.tick(3)
    assert (game.world.get(cable.avatar, Position), game.server.get(Rpc).counts['refused_calls']) == (Position(), 1)
    assert cable.caller.connected
    assert 'The input: ' in caplog.text


def test_a_number_that_a_packed_input_cannot_hold_is_refused(start_game, caplog):
    @Component(replicate='input', packed=True)
    class Pedals:
        brake: bool = False
        gear: int = field(default=0, dtype='int8')

    game = start_game(Pedals)
    cable = game.join(Pedals(), latency=0, jitter=0)
    game.tick(2)
    send(cable, ['input', 1000, [[cable.avatar, 'Pedals', {'brake': True, 'gear': 300}]]])
    game.server.tick(3)
    assert game.world.get(cable.avatar, Pedals) == Pedals()
    assert "can't hold 300" in caplog.text


def test_an_input_may_hold_arrays(start_game):
    @Component(replicate='input')
    class Touches:
        points: list[np.ndarray] = field(default_factory=list)

    game = start_game(Touches)
    cable = game.join(Touches())
    cable.client.world.get(cable.avatar, Touches).points.append(np.array([1, 2]))
    game.tick(20)
    assert game.world.get(cable.avatar, Touches).points[0].tolist() == [1, 2]


def test_a_record_that_an_input_repeats_is_applied_once_in_each_tick(start_game):
    decoded = []

    class Key:
        def to_data(self):
            return 'w'

        @classmethod
        def from_data(cls, name: str):
            decoded.append(name)
            return cls()

    @Component(replicate='input')
    class Keys:
        held: Key | None = None

    game = start_game(Keys)
    cable = game.join(Keys(), latency=0, jitter=0)
    game.tick(2)
    send(cable, ['input', 1000, [[cable.avatar, 'Keys', {'held': 'w'}]] * 100])
    game.server.tick()
    decoded.clear()
    send(cable, ['input', 1001, []])
    game.server.tick()
    assert decoded == ['w']


def test_an_input_reaches_only_the_players_own_entities(start_game):
    game = start_game(Position, Steer, Walking)
    ann, bob = game.join(Position(), Steer(), latency=0, jitter=0), game.join(Position(), Steer())
    bot = game.world.spawn(Position(), Steer())
    send(ann, ['input', 1000, [[each, 'Steer', {'x': 1}] for each in (ann.avatar, bob.avatar, bot, 2**63, -1)]])
    game.server.tick(4)
    assert [at.x for _, at in game.world.query(Position)] == [5, 0, 0]


@pytest.mark.parametrize(
    'message', [['view', float('nan')], ['input', 1, [], 'now'], ['input', 'one', []], ['ack', 1], ['view']]
)
def test_a_malformed_message_ends_only_that_session(start_game, message):
    game = start_game(Position, Steer, Walking)
    ann, bob = game.join(Position(), Steer()), game.join(Position(), Steer())
    send(ann, message)
    game.tick(20)
    assert game.server.get(Rpc).callers == [bob.caller]


def test_a_client_is_told_of_its_own_bad_input(start_game):
    game = start_game(Position, Steer, Walking)
    cable = game.join(Position(), Steer())
    steer(cable, 2)
    with pytest.raises(UsageError, match=r"input can't be sent: .*x"):
        game.tick()


def test_a_component_that_a_client_would_lack_is_warned_of(start_manager, caplog):
    start_manager(Steer, Stride, Noisy)
    assert "is @Predicted, but a client doesn't get the Stride" in caplog.text


def test_another_tick_rate_is_warned_of(start_game, caplog):
    start_game(Position, Steer, Walking).join(Position(), Steer(), TICK_RATE=30)
    assert "The server's TICK_RATE is 60, and this client's is 30" in caplog.text


@pytest.mark.parametrize(
    ('marks', 'error'),
    [
        ([], DeclarationError),
        ([Sched.Fixed(0.1)], DeclarationError),
        ([Sched.Render()], DeclarationError),
        ([Sched.Event(Stepped)], DeclarationError),
        ([Sched.Tick(), Query('<changed(Position)>')], QueryError),
    ],
)
def test_what_cannot_run_again_is_refused_at_boot(start_manager, marks, error):
    def method(self, at=None):
        pass

    for mark in [Predicted, *marks]:
        mark(method)
    with pytest.raises(error, match='is @Predicted, so it'):
        start_manager(Position, Subsystem(type('Wrong', (), {'method': method})))
