import math
import random
import subprocess
import sys

import pytest

from architect import Component, Phase, Sched, Subsystem, UsageError
from architect.host import Camera, DebugShapes, Shape, Window

RED, BLUE = (255, 0, 0), (0, 0, 255)


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


def middle(surface):
    return tuple(surface.get_at((50, 50)))[:3]


@pytest.mark.parametrize('seed', range(5))
def test_each_renderer_draws_over_lower_layers_and_under_the_entities_of_its_own(play, seed):
    manager, window = play()
    rng, calls, expected = random.Random(seed), [], []
    entity_layers = rng.sample(range(6), 3)
    for layer in entity_layers:
        manager.world.spawn(Position(), Shape('rect', (layer + 1, 0, 0), layer=layer))
    for number in range(8):
        layers = rng.choices([-math.inf, 0, 1, 1.5, 2, 3, 4, 5, math.inf], k=rng.randrange(4))
        window.add_renderer(
            lambda canvas, number=number: calls.append((canvas.layer, number, middle(canvas.surface)[0])),
            layers[0] if len(layers) == 1 else lambda canvas, layers=layers: layers,
        )
        for layer in set(layers):
            expected.append((layer, number, max((each + 1 for each in entity_layers if each < layer), default=0)))
    window.frame(0)
    assert calls == sorted(expected)


def test_the_canvas_has_the_cameras_transform(play):
    manager, window = play()
    camera, seen = manager.get(Camera), []
    camera.x, camera.y, camera.zoom = 10, -5, 2
    window.add_renderer(lambda canvas: seen.append((canvas.surface, canvas.origin, canvas.bounds, canvas.dt)))
    window.frame(0.25)
    assert seen == [(window.surface, (30, 60), (-15, -30, 35, 20), 0.25)]


def test_an_overlay_is_drawn_after_the_phases_and_around_the_debug_shapes(play):
    @Subsystem
    class Painter:
        @Sched.Render(Phase.AfterUpdate)
        def paint(self):
            window.surface.fill(RED)
            manager.get(DebugShapes).circle((0, 0), 9, BLUE, outline=0)

    manager, window = play(Painter)
    seen = []
    for layer in (1, 0):
        window.add_renderer(lambda canvas: seen.append(middle(canvas.surface)), layer, overlay=True)
    window.frame(0)
    assert seen == [RED, BLUE]


def test_a_renderer_ends_with_its_subsystem(play):
    drawn_by = []

    @Subsystem
    class Map:
        def __init__(self, window: Window):
            window.add_renderer(self.draw)

        def draw(self, canvas):
            drawn_by.append(self)

    manager, window = play(Map)
    manager.request_reset()
    manager.tick()
    window.frame(0)
    assert drawn_by == [manager.get(Map)]


def test_a_renderer_cancelled_in_a_frame_is_not_called(play):
    _, window = play()
    calls = []
    window.add_renderer(lambda canvas: calls.append('first') or later.cancel())
    later = window.add_renderer(lambda canvas: calls.append('later'), 1)
    window.frame(0)
    window.frame(0)
    assert calls == ['first', 'first']


def broken(canvas):
    raise KeyError('tile')


@pytest.mark.parametrize(('draw', 'layer'), [(broken, 0), (print, broken)])
def test_an_error_is_raised_with_the_renderers_name(play, draw, layer):
    _, window = play()
    window.add_renderer(draw, layer)
    with pytest.raises(KeyError) as caught:
        window.frame(0)
    assert 'broken' in caught.value.__notes__[0]


def test_a_logged_error_stops_no_other_renderer(play, caplog):
    manager, window = play(ON_ERROR='log', SCENE_POSITION='Missing')
    manager.world.spawn(Position(), Shape())  # the built-in renderer fails too
    window.add_renderer(broken)
    window.add_renderer(print, lambda canvas: 3)
    window.add_renderer(print, lambda canvas: ['top'])
    window.add_renderer(lambda canvas: canvas.surface.fill(BLUE), 1)
    window.frame(0)
    assert middle(window.surface) == BLUE
    for words in ('SCENE_POSITION', 'tile', 'a collection of numbers, not 3', "a number, not 'top'"):
        assert words in caplog.text


@pytest.mark.parametrize(('draw', 'layer'), [(None, 0), (print, 'top'), (print, math.nan), (print, [1, 2])])
def test_a_bad_renderer_is_rejected(play, draw, layer):
    with pytest.raises(UsageError, match='A renderer'):
        play()[1].add_renderer(draw, layer)


def test_a_server_calls_no_renderer_and_imports_no_pygame():
    program = """
import sys
from architect import SubsystemManager
from architect.host import Window
with SubsystemManager(side='server') as manager:
    manager.get(Window).add_renderer(sys.exit)
    manager.tick()
    manager.render(0)
assert 'pygame' not in sys.modules
"""
    subprocess.run([sys.executable, '-c', program], check=True, timeout=60)
