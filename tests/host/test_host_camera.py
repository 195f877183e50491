import math
import random

import pygame
import pytest

from architect import Component, Query, Sched, Subsystem, SubsystemManager, UsageError
from architect.host import Camera, Display, Shape, Window
from architect.math import vec2
from architect.persistent import restore, snapshot
from architect.remote import Rpc
from architect.testing import connect


@Component(replicate=True)
class Position:
    x: float = 0.0
    y: float = 0.0


@Component(packed=True)
class Packed:
    x: float = 0.0
    y: float = 0.0


@Component
class Vector:
    position: vec2 = vec2()


@Component
class Hero:
    pass


@Subsystem
class Walk:
    @Sched.Tick()
    @Query(Position)
    def walk(self, at, dt):
        at.x += 100 * dt


def red_box(window):
    (box,) = pygame.mask.from_threshold(window.surface, 'red', (1, 1, 1)).get_bounding_rects()
    return tuple(box)


def uneven_frames(count):
    generator = random.Random(1)
    return [generator.uniform(0.002, 0.04) for _ in range(count)]


@pytest.mark.parametrize('cls', [Position, Packed, Vector])
def test_the_target_stands_still_on_the_screen(play, cls):
    manager, window = play(cls)
    hero = manager.world.spawn(cls(), Shape('rect', 'red', (5, 5)))  # odd, so that the least error would round it away

    def move(dt):
        at = manager.world.get(hero, cls)
        at = at.position if cls is Vector else at
        at.x, at.y = at.x + 13.7, at.y - 0.31

    manager.tick_sched.add_task(move)
    manager.get(Camera).follow(hero)
    boxes = set()
    for seconds in uneven_frames(200):
        window.frame(seconds)
        boxes.add(red_box(window))
    assert boxes == {(48, 48, 5, 5)}
    assert manager.get(Camera).x > 1000


@pytest.mark.parametrize('frames', [[0.1] * 5, [1 / 240] * 120, uneven_frames(25), [0.2, 0, 0.3]])
def test_smoothing_is_the_same_at_any_frame_rate(start_manager, frames):
    manager = start_manager()
    camera, now = manager.get(Camera), 0
    camera.follow(lambda: (100 * now, 7), smoothing=0.25)
    manager.render()
    for seconds in frames:
        now += seconds
        manager.render(seconds)
    assert (camera.x, camera.y) == pytest.approx((100 * (now - 0.25 * (1 - math.exp(-now / 0.25))), 7))


def test_it_waits_for_a_despawned_target_and_finds_the_next_one_and_a_loaded_one(start_manager):
    manager = start_manager(Position, Hero)
    world, camera = manager.world, manager.get(Camera)

    def seen():
        manager.render(0.01)
        return camera.x

    camera.follow(Hero, smoothing=1)
    assert seen() == 0
    hero = world.spawn(Position(10, 0), Hero())
    saved = snapshot(manager)
    assert seen() == 10
    world.despawn(hero)
    assert seen() == 10
    world.spawn(Position(20, 0), Hero())
    assert seen() == 20
    camera.follow(hero)
    assert seen() == 20
    restore(manager, saved)
    assert seen() == 10
    world.get(hero, Position).x = math.nan
    assert seen() == 10
    world.remove(hero, Position)
    assert seen() == 10


def test_a_client_follows_its_avatar_where_it_is_drawn(play, start_manager):
    server = start_manager(Position, Walk, side='server', conf={'PLUGINS': ['$vendor.appearance']})
    client, window = play(Position, side='client')
    rpc, camera = client.get(Rpc), client.get(Camera)
    camera.follow(lambda: rpc.entity)
    window.frame(0)
    cable = connect(server, client)
    cable.caller.entity = server.world.spawn(Position(500, 500), Shape('rect', 'red', (5, 5)))
    cable.tick(5)
    places = []
    for _ in range(10):
        server.tick()
        for _ in range(3):
            window.frame(1 / 60)
            assert red_box(window) == (48, 48, 5, 5)
            places.append(camera.x)
    assert len(set(places[-10:])) == 10


def test_a_function_ends_with_its_subsystem_and_an_entity_does_not(start_manager):
    @Subsystem
    class Cutscene:
        def __init__(self, camera: Camera):
            camera.follow(target)

    manager = start_manager(Position)
    camera, hero = manager.get(Camera), manager.world.spawn(Position(5, 0))
    for target, expected in (lambda: (9, 9), 0), (hero, 5):  # noqa: B007
        manager.add_subsystem(Cutscene)
        manager.remove_subsystem(Cutscene)
        manager.render()
        assert camera.x == expected
    camera.follow(None)
    camera.x = 1
    manager.render()
    assert camera.x == 1


@pytest.mark.parametrize(
    ('zoom', 'wanted', 'expected'),
    [(1, (-999, 999), (50, 150)), (1, (70, 80), (70, 80)), (5, (999, 0), (390, 10)), (0.4, (0, 0), (125, 100))],
)
def test_the_view_keeps_within_its_bounds_or_is_centred_on_them(start_manager, zoom, wanted, expected):
    camera = start_manager(conf={'WINDOW_SIZE': (100, 100)}).get(Camera)
    camera.keep_within((0, 0, 400, 200))
    camera.x, camera.y, camera.zoom = *wanted, zoom
    assert (camera.x, camera.y) == camera.to_world((50, 50)) == expected
    camera.keep_within(None)
    camera.y -= 1000
    assert (camera.x, camera.y + 1000) == expected


def test_a_shake_moves_the_picture_and_nothing_that_the_game_reads(play):
    manager, window = play(Position)
    camera, state = manager.get(Camera), manager.random.getstate()
    manager.world.spawn(Position(), Shape('rect', 'red', (4, 4)))
    aims, corners, reaches = set(), set(), []
    window.add_renderer(lambda canvas: aims.add((camera.x, camera.y, camera.to_world((60, 70)))))
    window.add_renderer(lambda canvas: corners.add(camera.to_screen(canvas.bounds[:2])))
    camera.shake(10, seconds=1)
    camera.shake(10, seconds=1)
    for _ in range(101):
        window.frame(0.01)
        reaches.append(max(abs(side - 48) for side in red_box(window)[:2]))
        assert camera.to_screen((0, 0)) == (50, 50)
    assert 15 < max(reaches[:10]) <= 20
    assert 5 < max(reaches[50:]) <= 10
    assert reaches[-1] == 0
    assert (aims, corners, manager.random.getstate()) == ({(0, 0, (10, 20))}, {(0, 0)}, state)


def test_a_subclass_may_have_its_own_members_of_these_names():
    names = ['shake', 'follow', 'bounds', 'shake_offset', '_shake', '_target', '_bounds', '_smoothing', '_x']

    class Old(Camera):
        def __init__(self, display: Display):
            super().__init__(display)
            for name in names:
                setattr(self, name, 0.5)

    with SubsystemManager(services={Camera: Old}) as manager:
        assert manager.get(Camera).to_screen((0, 0)) == (480, 320)


@pytest.mark.parametrize(
    ('mistake', 'words'),
    [
        (lambda camera: camera.follow('Hero'), 'follows an entity'),
        (lambda camera: camera.follow(Window), 'follows an entity'),
        (lambda camera: camera.follow(Hero, smoothing=-1), 'smoothing='),
        (lambda camera: camera.keep_within((10, 10)), 'four numbers'),
        (lambda camera: camera.keep_within((0, 0, -1, 5)), 'four numbers'),
        (lambda camera: camera.keep_within(pygame.Rect(0, 0, 5, 5)), 'four numbers'),  # it holds a size, not a corner
        (lambda camera: camera.shake(math.inf), 'pixels'),
    ],
)
def test_a_mistake_is_an_error_with_no_window(start_manager, mistake, words):
    with pytest.raises(UsageError, match=words):
        mistake(start_manager().get(Camera))
