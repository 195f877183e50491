import math
import random
from itertools import pairwise

import pytest

from architect import Component, Query, Sched, Subsystem, SubsystemServer, UsageError
from architect.math import vec2
from architect.remote import Interpolation
from architect.testing import connect


@Component(replicate=True)
class Body:
    x: float = 0.0
    heading: float = 0.0
    at: vec2 = vec2()
    speed: int = 0


@SubsystemServer
class Walking:
    @Sched.Tick()
    @Query(Body)
    def walk(self, body, dt):
        body.x += body.speed * dt


@Subsystem
class Drawing:
    def __init__(self, smooth: Interpolation):
        smooth.follow(Body, angles=['heading'], jump=50)


def test_own_entities_are_drawn_between_the_last_two_ticks_and_the_world_is_untouched(start_manager):
    manager = start_manager(Drawing)
    entity = manager.world.spawn(body := Body(heading=3.0))
    manager.tick(5)
    body.x, body.heading, body.at = 8.0, -3.0, vec2(4, 0)
    manager.advance(0.05 + 0.0125)
    drawn = manager.get(Interpolation).of(entity, Body)
    assert (drawn.x, drawn.at.x, drawn.heading) == pytest.approx((2, 1, 3 + (math.tau - 6) / 4))
    assert (body.x, body.at.x) == (8, 4)


def test_draw_as_lasts_for_one_frame(start_manager):
    @Component
    class Glow:
        size: float = 1.0

    manager = start_manager(Drawing, Glow)
    smooth, entity = manager.get(Interpolation), manager.world.spawn(Body(), Glow())
    smooth.follow(Glow)
    smooth.draw_as(entity, Glow, Glow(2))
    assert list(smooth.query(Body, Glow)) == [(entity, Body(), Glow(2))]
    manager.render()
    assert list(smooth.query(Body, Glow)) == [(entity, Body(), Glow(1))]


def test_a_teleport_is_not_blended(start_manager):
    manager = start_manager(Drawing)
    entity = manager.world.spawn(body := Body())
    manager.tick()
    body.x = 500.0
    manager.advance(0.06)
    assert manager.get(Interpolation).of(entity, Body).x == 500


def test_a_replica_teleports_when_the_screen_gets_to_that_tick(start_manager):
    server, client = start_manager(Body, side='server'), start_manager(Drawing, side='client')
    entity = server.world.spawn(body := Body())
    cable = connect(server, client)
    cable.tick(10)
    body.x, frames = 500.0, []
    for _ in range(6):
        cable.tick()
        frames.append((client.world.get(entity, Body).x, client.get(Interpolation).of(entity, Body).x))
    assert set(frames) - {(0, 0)} == {(500, 0), (500, 500)}


def test_the_options_of_a_later_follow_count_and_a_plain_one_keeps_them(start_manager):
    manager = start_manager(Body)
    smooth, entity = manager.get(Interpolation), manager.world.spawn(body := Body())
    for options in ({}, {'jump': 50}, {}):
        smooth.follow(Body, **options)
    manager.tick()
    body.x = 500.0
    manager.advance(0.06)
    assert smooth.of(entity, Body).x == 500


def test_a_replica_moves_evenly_though_snapshots_come_unevenly_and_comes_to_rest_exactly(start_manager):
    server = start_manager(Body, Walking, side='server')
    client = start_manager(Body, Drawing, side='client', conf={'TICK_RATE': 60})
    entity = server.world.spawn(body := Body(speed=60))
    cable, rng, drawn = connect(server, client), random.Random(1), []
    for frame in range(400):
        cable.latency = rng.uniform(0.02, 0.06)
        body.speed = 60 * (frame < 300)
        server.advance(1 / 120)
        client.advance(1 / 120)
        drawn.append(client.get(Interpolation).of(entity, Body).x)
    steps = [b - a for a, b in pairwise(drawn[150:290])]
    assert 0.25 < min(steps) <= max(steps) < 0.75  # of 0.5; without blending, it would be 0 or 3
    assert drawn[-1] == body.x


def test_a_wrong_field_or_an_unfollowed_class_is_refused(start_manager):
    manager = start_manager(Body)
    with pytest.raises(UsageError, match='no float or vector field'):
        manager.get(Interpolation).follow(Body, ['speed'])
    with pytest.raises(UsageError, match='Call follow'):
        manager.get(Interpolation).of(manager.world.spawn(Body()), Body)


def test_nothing_is_drawn_from_the_history_of_a_server_that_has_restarted(start_manager):
    old, new, client = (start_manager(Body, side=side) for side in ('server', 'server', 'client'))
    smooth = client.get(Interpolation)
    smooth.follow(Body)
    entity = old.world.spawn(Body())
    cable = connect(old, client)
    cable.tick(100)
    old.world.get(entity, Body).x = 200.0
    cable.tick(10)
    assert new.world.spawn(Body(200.0)) == entity
    old.stop()
    cable.server = new
    cable.tick(10)
    assert (cable.caller.connected, smooth.of(entity, Body).x) == (True, 200)
