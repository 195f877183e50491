import math
from itertools import pairwise

import pygame
import pytest

from architect import Component, Event, Query, Remote, Sched, SubsystemManager, SubsystemServer, UsageError, World
from architect.host import Shape, open_window
from architect.plugins.movement import Transform
from architect.remote import Interpolation, Replication, Rpc
from architect.testing import EventRecorder, connect


@Remote
class Landed(Event):
    x: float


def shooting(packed=False):
    @Component(replicate=True, packed=packed)
    class Position:
        x: float = 0.0
        y: float = 0.0

    @SubsystemServer
    class Bullets:
        def __init__(self, world: World, rpc: Rpc):
            self.world, self.rpc = world, rpc

        @Sched.Tick()
        @Query(Position)
        def fly(self, entity, at):
            at.x += 10
            if at.x >= 130:
                self.rpc.to_all().emit(Landed(at.x))
                self.world.despawn(entity)

    return Position, Bullets


def play(server, client, draw, ticks):
    """Two frames for each tick."""
    for _ in range(ticks):
        server.tick()
        for _ in range(2):
            draw(client.time.step / 2)


@pytest.mark.parametrize(('packed', 'send_rate'), [(False, None), (True, None), (False, 10)])
def test_a_bullet_neither_hangs_at_the_muzzle_nor_vanishes_short(start_manager, packed, send_rate):
    Position, _ = sources = shooting(packed)
    server, client = start_manager(*sources, side='server'), start_manager(*sources, side='client')
    server.get(Replication).send_rate = send_rate
    smooth, seen, landed = client.get(Interpolation), [], []
    smooth.follow(Position)
    smooth.follow_events(Landed)
    client.events.on(Landed, lambda event: landed.append(seen[-1]))
    connect(server, client, latency=0.1)

    def draw(seconds):
        client.advance(seconds)
        seen.extend(at.x for _, at in smooth.query(Position))

    play(server, client, draw, 10 + server.time.tick % 2)
    server.world.spawn(Position())
    play(server, client, draw, 30)
    assert {round(b - a) for a, b in pairwise(seen)} == {5}
    assert seen[0] <= (25 if send_rate else 15)
    assert 120 <= seen[-1] <= 130
    assert landed == [seen[-1]]
    assert len(client.world) == 0


@pytest.mark.parametrize('packed', [False, True])
def test_the_window_draws_what_the_timeline_shows(start_manager, packed):
    Position, _ = sources = shooting(packed)
    conf = {'PLUGINS': ['$vendor.appearance'], 'WINDOW_SIZE': (400, 20)}
    server, client = (
        start_manager(*sources, side='server', conf=conf),
        SubsystemManager(*sources, side='client', conf=conf),
    )
    with open_window(client) as window:
        smooth, drawn, expected = client.get(Interpolation), [], []
        smooth.follow(Position)
        connect(server, client, latency=0.1)

        def draw(seconds):
            window.frame(seconds)
            drawn.append([x - 200 for x in range(400) if window.surface.get_at((x, 10)) == pygame.Color('red')])
            expected.append(sorted(math.floor(at.x) for _, at, _ in smooth.query(Position, Shape)))

        for _ in range(2):
            server.world.spawn(Position(0.5), Shape('rect', 'red', (1, 4)))
            server.world.spawn(Position(34), Shape('rect', 'red', (1, 4)))
            play(server, client, draw, 3)
        play(server, client, draw, 12)
    assert drawn == expected
    assert max(map(len, drawn)) == 4
    assert max(max(frame, default=0) for frame in drawn) >= 125


def test_what_is_there_at_the_login_is_shown_at_once_and_events_are_not_held_unless_followed(start_manager):
    Position, _ = sources = shooting()
    server, client = start_manager(*sources, side='server'), start_manager(*sources, side='client')
    bullet, smooth, landed = server.world.spawn(Position()), client.get(Interpolation), []
    smooth.follow(Position)
    smooth.follow_events(Landed).cancel()
    client.events.on(Landed, lambda event: landed.append(bullet in client.world))
    cable = connect(server, client)
    assert [entity for entity, _ in smooth.query(Position)] == [bullet]
    while bullet in client.world:
        cable.tick()
    assert landed == [False]
    with pytest.raises(UsageError, match='subclasses of Event'):
        smooth.follow_events('Landed')


def test_an_event_is_held_until_all_who_follow_it_have_stopped(start_manager):
    server, client = start_manager(Landed, side='server'), start_manager(Landed, side='client')
    smooth, landed, cable = client.get(Interpolation), EventRecorder(client, Landed), connect(server, client)
    smooth.delay = 1
    smooth.follow_events(Landed)
    smooth.follow_events(Landed).cancel()
    server.get(Rpc).to_all().emit(Landed(1))
    cable.tick(5)
    assert landed == []
    cable.tick(20)
    assert landed == [Landed(1)]


@pytest.mark.parametrize('is_still', [False, True])
def test_after_a_hitch_the_screen_catches_up_evenly_or_while_nothing_moves(start_manager, is_still):
    Position, _ = shooting()
    server, client = start_manager(Position, side='server'), start_manager(Position, side='client')
    entity, smooth, seen = server.world.spawn(at := Position()), client.get(Interpolation), []
    smooth.follow(Position)
    connect(server, client)
    moving = not is_still
    server.tick_sched.add_task(lambda dt: setattr(at, 'x', at.x + 10 * moving))

    def draw(seconds):
        client.advance(seconds)
        seen.append(smooth.of(entity, Position).x)

    play(server, client, draw, 20)
    server.tick(6)
    play(server, client, draw, 2)
    moving = True
    play(server, client, draw, 5)
    seen.clear()
    play(server, client, draw, 5 if is_still else 60)
    steps = [b - a for a, b in pairwise(seen)]
    assert max(abs(b - a) for a, b in pairwise(steps)) < 0.1
    assert at.x - seen[-1] < 25


def test_a_heading_turns_the_short_way(start_manager):
    manager = start_manager(conf={'PLUGINS': ['$vendor.movement']})
    smooth, entity = manager.get(Interpolation), manager.world.spawn(at := Transform(heading=3))
    smooth.follow(Transform)
    manager.tick()
    at.heading = -3
    manager.advance(0.075)
    assert smooth.of(entity, Transform).heading == pytest.approx(math.pi)
