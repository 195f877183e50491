import math

import pytest

from architect import Component, Query, Remote, Sched, Subsystem, SubsystemServer, UsageError, World
from architect.plugins.collision import Collider, Collisions
from architect.plugins.movement import Transform, Velocity
from architect.remote import Caller, Interpolation, LagCompensation, Predicted, Replication, Rpc, Timing


@Component(replicate='input')
class Trigger:
    up: float = 0.0
    angle: float | None = None


@Subsystem
class Strafing:
    @Sched.Tick('BeforeUpdate')
    @Predicted
    @Query(Trigger, Velocity)
    def strafe(self, trigger, velocity):
        velocity.y = 400 * trigger.up


@SubsystemServer
class Guns:
    def __init__(self, world: World, lag: LagCompensation, collisions: Collisions, rpc: Rpc):
        self.world, self.lag, self.collisions, self.rpc, self.hits = world, lag, collisions, rpc, []
        lag.track(Transform)

    @Remote
    def shoot(self, caller: Caller, angle: float):
        with self.lag.as_seen_by(caller):
            at = self.world.get(caller.entity, Transform)
            hit = self.collisions.raycast(at, (at.x + 2000 * math.cos(angle), at.y + 2000 * math.sin(angle)))
        self.hits.append(hit is not None)

    @Sched.Tick('BeforeUpdate')
    @Predicted
    @Query(Trigger)
    def fire(self, entity, trigger):
        if trigger.angle is not None:
            self.shoot(next(each for each in self.rpc.callers if each.entity == entity), trigger.angle)


def hits_of_six(game, *, by_input=False, interpolates=True):
    """The shooter strafes, and aims at the middle of a small target that runs to and fro."""
    cable = game.join(Transform(), Velocity(), Trigger())
    client, target = cable.client, game.world.spawn(Transform(300, 0), run := Velocity(0, 300), Collider(size=(8, 8)))
    trigger = client.world.get(cable.avatar, Trigger)
    see = client.world.get
    if interpolates:
        client.get(Interpolation).follow(Transform)
        see = client.get(Interpolation).of
    game.tick(60)
    for shot in range(6):
        run.y, trigger.up = -run.y, shot % 3 - 1
        game.tick(22)
        me, it = client.world.get(cable.avatar, Transform), see(target, Transform)
        angle = math.atan2(it.y - me.y, it.x - me.x)
        if by_input:
            trigger.angle = angle
        else:
            client.get(Rpc).call('Guns.shoot', angle)
        game.tick()
        trigger.angle = None
    game.tick(30)
    assert len(game.server.get(Guns).hits) == 6
    return sum(game.server.get(Guns).hits)


@pytest.fixture
def range_(start_game):
    return lambda **conf: start_game(Trigger, Strafing, Guns, PLUGINS=['$vendor.collision'], **conf)


@pytest.mark.parametrize(
    ('rate', 'send_rate', 'options'),
    [(60, None, {}), (20, None, {}), (60, 20, {}), (60, None, {'interpolates': False})],
)
def test_every_well_aimed_shot_hits(range_, rate, send_rate, options):
    game = range_(TICK_RATE=rate)
    game.server.get(Replication).send_rate = send_rate
    assert hits_of_six(game, **options) == 6


def test_a_shot_that_is_part_of_the_input_hits(range_):
    assert hits_of_six(range_(), by_input=True) == 6


def test_the_rewind_has_a_cap(range_):
    game = range_()
    game.server.get(LagCompensation).max_rewind = 0.1
    assert hits_of_six(game) == 0


def test_the_present_comes_back_and_edits_stay(range_):
    game = range_()
    caller, lag = game.join(Transform()).caller, game.server.get(LagCompensation)
    runners = [game.world.spawn(Transform(), Velocity(60, 60)) for _ in range(3)]
    game.tick(100)
    kept, respawned = (game.world.get(each, Transform) for each in runners[:2])
    newcomer, now = game.world.spawn(Transform(7, 7)), kept.x
    with pytest.raises(ZeroDivisionError), lag.as_seen_by(caller):  # noqa: PT012
        assert now - kept.x == pytest.approx(60 * (0.1 + game.server.get(Timing).round_trip(caller)))
        assert game.world.get(newcomer, Transform).point == (7, 7)
        respawned.x = -5
        game.world.despawn(runners[2])
        with pytest.raises(UsageError, match="Don't nest"), lag.as_seen_by(caller):
            pass
        raise ZeroDivisionError
    assert (kept.point, respawned.point) == ((now, now), (-5, now))


def test_the_present_comes_back_after_a_past_that_was_not_finite(range_):
    game = range_()
    caller, lag = game.join().caller, game.server.get(LagCompensation)
    game.world.spawn(at := Transform())
    at.x = math.nan
    game.tick(30)
    at.x = 5
    with lag.as_seen_by(caller):
        pass
    assert at.x == 5


def test_nothing_tracked_is_an_error(start_game):
    game = start_game()
    with (
        pytest.raises(UsageError, match=r'lag\.track'),
        game.server.get(LagCompensation).as_seen_by(game.join().caller),
    ):
        pass


def test_both_sides_know_the_round_trip_and_the_servers_clock(start_game):
    game = start_game()
    game.tick(500)
    cable = game.join()
    on_server, on_client = game.server.get(Timing), cable.client.get(Timing)
    assert on_client.round_trip() == 0
    game.tick(300)
    for measured in on_client.round_trip(), on_server.round_trip(cable.caller):
        assert 0.15 <= measured <= 0.15 + 0.04 + 2 / 60
    assert on_server.server_time == game.server.time.uptime
    assert on_client.server_time == pytest.approx(on_server.server_time, abs=0.02)
    with pytest.raises(UsageError, match='for each player'):
        on_server.round_trip()


def test_a_game_that_asks_for_none_of_this_sends_nothing_more(start_game):
    game = start_game()
    cable = game.join()
    game.tick(20)
    cable.frames = []
    game.tick(200)
    assert cable.frames == []
