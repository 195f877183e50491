import math
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pygame
import pytest

from architect import Component, SubsystemManager, UsageError, ValidationError
from architect.host import Camera, Images, Shape, open_window
from architect.level import Templates
from architect.persistent import restore, snapshot
from architect.plugins.particles import Emitter, Particles
from architect.remote import Rpc
from architect.testing import connect

CONF = {'PLUGINS': ['particles', 'appearance'], 'WINDOW_SIZE': (200, 200)}
STILL = {'speed': 0, 'end_alpha': 1, 'size': 10}


@Component(replicate=True)
class Place:
    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0


@pytest.fixture
def play(monkeypatch):
    monkeypatch.setenv('SDL_AUDIODRIVER', 'absent')
    with ExitStack() as stack:

        def start(side='both', **conf):
            manager = SubsystemManager(Place, conf=CONF | conf, side=side)
            return manager, stack.enter_context(open_window(manager)), manager.get(Particles)

        yield start


def run(window, seconds, fps=50):
    window.frame(0)
    for _ in range(round(seconds * fps)):
        window.frame(1 / fps)


def lit(window):
    """The points that are not black, from the window's middle."""
    return np.argwhere(pygame.surfarray.array3d(window.surface).any(axis=2)) - 99.5


def color_at(window, x=0, y=0):
    return tuple(window.surface.get_at((100 + x, 100 + y)))[:3]


@pytest.mark.parametrize('fps', [10, 100])
@pytest.mark.parametrize(
    ('fields', 'expected'),
    [
        ({'speed': 50, 'direction': math.pi}, (-50, 0)),
        ({'speed': 50, 'gravity': (0, 80)}, (50, 40)),
        ({'speed': 100, 'drag': 2}, (50 * (1 - math.exp(-2)), 0)),
        ({'speed': 0, 'drag': 1, 'gravity': (0, 100), 'offset': (-20, 0)}, (-20, 100 / math.e)),
    ],
)
def test_a_particle_moves_the_same_at_any_frame_rate(play, fields, expected, fps):
    _, window, particles = play()
    particles.burst((0, 0), 1, Emitter(lifetime=2, spread=0, **fields))
    run(window, 1, fps)
    assert lit(window).mean(axis=0) == pytest.approx(expected, abs=0.6)


def test_speed_spread_and_lifetime_are_ranges(play):
    _, window, particles = play()
    particles.burst(Place(), 2000, Emitter(speed=(80, 160), spread=math.pi / 2, size=1, lifetime=(0.6, 1.4)))
    run(window, 0.5)
    x, y = lit(window).T
    assert (np.hypot(x, y).min(), np.hypot(x, y).max()) == pytest.approx((40, 80), abs=2)
    assert (np.arctan2(y, x).min(), np.arctan2(y, x).max()) == pytest.approx((-math.pi / 4, math.pi / 4), abs=0.05)
    run(window, 0.5)
    assert 800 < particles.count < 1200
    run(window, 0.5)
    assert particles.count == len(lit(window)) == 0


def test_size_colour_and_alpha_change_over_a_life(play):
    manager, window, particles = play()
    particles.burst((0, 0), 1, Emitter(speed=0, size=10, end_size=50, color='red', end_color=(0, 0, 255)))
    run(window, 0)
    assert (color_at(window), np.ptp(lit(window)) + 1) == ((255, 0, 0), 10)
    run(window, 0.5)
    assert color_at(window) == pytest.approx((64, 0, 64), abs=6)
    manager.get(Camera).zoom = 2
    run(window, 0)
    assert np.ptp(lit(window)) + 1 == pytest.approx(60, abs=2)


def test_an_additive_image_adds_only_what_is_not_transparent(play):
    manager, window, particles = play()
    image = pygame.Surface((2, 1), pygame.SRCALPHA)
    image.fill((255, 255, 255, 0))
    image.set_at((0, 0), 'white')
    manager.get(Images).add('half', image)
    window.background = (0, 0, 50)
    particles.burst((0, 0), 2, Emitter(image='half', color=(200, 0, 0), alpha=0.5, additive=True, **STILL))
    run(window, 0)
    assert color_at(window, -3) == pytest.approx((200, 0, 50), abs=3)
    assert color_at(window, 3) == color_at(window, -3, 4) == (0, 0, 50)


def test_particles_are_drawn_on_their_layer(play):
    manager, window, particles = play()
    manager.world.spawn(Place(), Shape('rect', 'blue', (80, 20)))
    particles.burst((-20, 0), 1, Emitter(color='red', layer=-1, **STILL))
    particles.burst((20, 0), 1, Emitter(color='red', layer=1, **STILL))
    run(window, 0)
    assert (color_at(window, -20), color_at(window, 20)) == ((0, 0, 255), (255, 0, 0))


def test_a_templates_emitter_keeps_its_rate_and_its_particles_outlive_it(play, tmp_path):
    emitter = '{rate: 70, lifetime: [5, 6], color: [255, 0, 0], end_color: gold, gravity: [0, 9]}'
    (tmp_path / 'things.yaml').write_text(f'torch: {{components: {{Place: {{}}, Emitter: {emitter}}}}}')
    manager, window, particles = play(TEMPLATES=[str(tmp_path / 'things.yaml')])
    torch = manager.get(Templates).spawn('torch')
    random = manager.random.getstate()
    run(window, 1)
    assert (len(manager.world), manager.random.getstate()) == (1, random)
    manager.world.despawn(torch)
    run(window, 1)
    assert particles.count in (70, 71)


def test_an_emitter_turns_with_its_entity_and_leaves_an_unbroken_trail(play):
    manager, window, _ = play()
    emitter = Emitter(rate=5000, offset=(30, 0), turns=True, lifetime=9, speed=0, size=2)
    manager.world.spawn(at := Place(-80, 0, math.pi / 2), emitter)
    manager.tick_sched.add_task(lambda dt: setattr(at, 'x', at.x + 160 * dt))
    run(window, 1, fps=10)
    x, y = lit(window).T
    assert set(y) == {29.5, 30.5}
    assert len(set(x)) == np.ptp(x) + 1 > 130


def test_particles_follow_the_pause_and_the_time_scale(play):
    manager, window, particles = play()
    manager.world.spawn(Place(500, 0), Emitter(rate=100, lifetime=9))
    particles.burst((0, 0), 1, Emitter(speed=40, spread=0, lifetime=9))
    manager.time.scale = 0.5
    run(window, 1)
    manager.time.paused = True
    run(window, 1)
    assert lit(window).mean(axis=0) == pytest.approx((20, 0), abs=0.6)
    assert particles.count in (51, 52)


def test_the_number_of_particles_is_bounded(play):
    manager, window, particles = play(PLUGIN_SETTINGS={'particles': {'limit': 100}})
    manager.world.spawn(Place(), Emitter(rate=1e300, layer=3))
    particles.burst((0, 0), 60)
    particles.burst((0, 0), 10**12)
    run(window, 0.5)
    assert particles.count == 100


def test_an_edit_changes_only_later_particles_however_many_there_are(play):
    _, window, particles = play()
    particles.burst((50, 0), 1, Emitter(lifetime=0.1))
    particles.burst((-50, 0), 1, emitter := Emitter(color='blue', lifetime=9, **STILL))
    emitter.lifetime = 0.05
    for red in range(100):
        emitter.color = red, 0, 0
        particles.burst((0, 0), 1, emitter)
        window.frame(0.02)
        assert (color_at(window), color_at(window, -50)) == ((red, 0, 0), (0, 0, 255))


def test_a_save_has_the_emitter_but_no_particles(play):
    manager, window, particles = play()
    entity = manager.world.spawn(Place(), Emitter(rate=0, speed=(1, 2)))
    particles.burst((0, 0), 5)
    run(window, 0.1)
    restore(manager, snapshot(manager))
    run(window, 0.1)
    assert (particles.count, manager.world.get(entity, Emitter)) == (0, Emitter(rate=0, speed=(1, 2)))


def test_a_servers_emitter_and_burst_show_on_a_client(play, start_manager):
    server = start_manager(Place, conf=CONF, side='server')
    client, window, particles = play(side='client')
    cable = connect(server, client)
    cable.tick(5)
    server.world.spawn(Place(-50, 0), Emitter(color='red', **STILL))
    server.get(Particles).burst((50, 0), 3, Emitter(color=(0, 0, 255), lifetime=(8, 9), **STILL))
    for _ in range(10):
        cable.tick()
        window.frame(0)
    assert (color_at(window, -50), color_at(window, 50)) == ((255, 0, 0), (0, 0, 255))
    assert (particles.count > 3, server.get(Particles).count) == (True, 0)


def test_a_host_that_also_plays_shows_its_burst_once(play):
    manager, window, particles = play()
    manager.get(Rpc).to_all()
    run(window, 0.2)
    particles.burst((0, 0), 7)
    run(window, 0.5)
    assert particles.count == 7


def test_without_a_window_nothing_is_kept_and_pygame_is_not_loaded():
    script = """
import sys, architect
from architect.plugins.particles import Emitter, Particles
with architect.SubsystemManager(conf={'PLUGINS': ['particles']}) as manager:
    manager.world.spawn(Emitter())
    manager.get(Particles).burst((0, 0), 100)
    manager.tick()
    manager.render()
    print(manager.get(Particles).count, 'pygame' in sys.modules)
"""
    assert subprocess.check_output([sys.executable, '-c', script], text=True) == '0 False\n'


@pytest.mark.parametrize(
    'fields',
    [{'rate': -1}, {'lifetime': (0, 1)}, {'speed': (1, 2, 3)}, {'gravity': 9}, {'end_color': 'rde'}, {'size': (4, 0)}],
)
def test_a_wrong_field_is_named(fields):
    with pytest.raises(ValidationError, match=f'Emitter.{next(iter(fields))} refuses'):
        Emitter(**fields)


@pytest.mark.parametrize('arguments', [(3, 5), ((0, math.nan), 5), ('ab', 5), ((0, 0), -1), ((0, 0), Emitter())])
def test_a_wrong_burst_is_explained(start_manager, arguments):
    with pytest.raises(UsageError, match='A burst'):
        start_manager(Place, conf=CONF).get(Particles).burst(*arguments)


def test_a_broken_emitter_is_logged_and_the_others_go_on(play, caplog):
    manager, window, _ = play(ON_ERROR='log')
    manager.world.spawn(Place(), broken := Emitter())
    manager.world.spawn(Place(), Emitter(image='missing.png'))
    manager.world.spawn(Place(), Emitter(color='red', **STILL))
    broken.drag = 'much'
    run(window, 0.2)
    assert color_at(window) == (255, 0, 0)
    assert 'Emitter.drag refuses' in caplog.text
