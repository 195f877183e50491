import math

import pygame
import pytest
from pyglm.glm import vec2

from architect import Component, PluginError, UsageError, ValidationError
from architect.host import Additive, Camera, Flash, Images, Pivot, Shape, Sprite
from architect.level import Templates
from architect.persistent import restore, snapshot
from architect.remote import Interpolation
from architect.testing import connect

BLACK, RED, GREEN, BLUE, WHITE = (0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
PLUGINS = ['$vendor.effects']


@Component(replicate=True)
class Spot:  # not called Position, so it is found only while no other component has x and y
    x: float = 0.0
    y: float = 0.0


def quarters():
    """20 by 20: red and blue above, green and a transparent white below."""
    image = pygame.Surface((20, 20), pygame.SRCALPHA)
    for color, corner in (RED, (0, 0)), (BLUE, (10, 0)), (GREEN, (0, 10)), ((*WHITE, 0), (10, 10)):
        image.fill(color, (corner, (10, 10)))
    return image


@pytest.fixture
def game(play):
    def start(**options):
        manager, window = play(Spot, PLUGINS=PLUGINS, **options)
        manager.get(Images).add('quarters', quarters)
        return manager, window

    return start


def seen(window, *points):
    """The colours at these distances from the middle. Painting singly, and then in a batch, must give the same."""
    frames = set()
    for _ in range(3):
        window.frame(0)
        frames.add(pygame.image.tobytes(window.surface, 'RGB'))
    assert len(frames) == 1
    return [tuple(window.surface.get_at((50 + x, 50 + y)))[:3] for x, y in points]


def near(colors):
    return [pytest.approx(color, abs=3) for color in colors]


@pytest.mark.parametrize(
    ('fields', 'expected'),
    [
        ({'scale': (2, 1)}, [RED, BLUE, GREEN, BLACK]),
        ({'scale': [2, 1]}, [RED, BLUE, GREEN, BLACK]),
        ({'scale': vec2(2, 1)}, [RED, BLUE, GREEN, BLACK]),
        ({'scale': (-2, 1)}, [BLUE, RED, BLACK, BLACK]),
        ({'scale': (-2, 1), 'flip': True}, [RED, BLUE, GREEN, BLACK]),
        ({'scale': (2, -1)}, [GREEN, BLACK, RED, BLACK]),
        ({'scale': (1, 2), 'angle': math.pi / 2}, [GREEN, RED, BLACK, BLACK]),
        ({'scale': (-400, 0.8)}, [BLUE, RED, BLACK, BLACK]),
        ({'scale': (-400, 300)}, [BLUE, RED, BLACK, BLUE]),
        ({'scale': (2, 0)}, [BLACK] * 4),
        ({'scale': -2}, [BLACK] * 4),
    ],
)
def test_a_sprite_has_a_scale_for_x_and_one_for_y(play, fields, expected):
    manager, window = play()  # it needs no other plugin
    manager.get(Images).add('quarters', quarters)
    manager.world.spawn(Spot(), Sprite('quarters', **fields))
    assert seen(window, (-18, -5), (18, -5), (-18, 5), (-5, -15)) == expected


@pytest.mark.parametrize('scale', [(1, 2, 3), 'big', ('a', 'b'), None])
def test_a_wrong_scale_is_explained(game, scale):
    manager, window = game()
    manager.world.spawn(Spot(), Sprite('quarters', scale=scale))
    with pytest.raises(UsageError, match='scale is one number or two'):
        window.frame(0)


def test_a_sprites_scale_can_still_be_interpolated(game):
    manager, _ = game()
    manager.get(Interpolation).follow(Sprite, ['scale'])
    entity = manager.world.spawn(sprite := Sprite())
    manager.tick()
    sprite.scale = 3
    manager.advance(0.075)
    assert manager.get(Interpolation).of(entity, Sprite).scale == pytest.approx(2)


@pytest.mark.parametrize(
    ('fields', 'red', 'blue'),
    [
        ({}, (2, 2), (18, 2)),
        ({'scale': (2, 1)}, (18, 2), (38, 2)),
        ({'flip': True}, (-2, 2), (-18, 2)),
        ({'scale': (1, -1)}, (2, -2), (18, -2)),
        ({'angle': math.pi / 2}, (-2, 2), (-2, 18)),
        ({'offset': (-30, 0)}, (-28, 2), (-12, 2)),
    ],
)
def test_a_sprite_is_placed_scaled_and_turned_around_its_pivot(game, fields, red, blue):
    manager, window = game()
    manager.world.spawn(Spot(), Sprite('quarters', **fields), Pivot(0, 0))
    assert seen(window, red, blue) == [RED, BLUE]


def test_a_pivot_follows_edits_and_the_zoom_and_keeps_a_shape_from_being_culled(game):
    manager, window = game()
    manager.get(Camera).zoom = 2
    entity = manager.world.spawn(Spot(0, 40), Shape('rect', RED, (10, 20)), pivot := Pivot(0.5, 1))
    assert seen(window, (0, 41), (0, 38)) == [RED, BLACK]
    pivot.across = 0
    assert seen(window, (-2, 41), (18, 41)) == [BLACK, RED]
    manager.world.remove(entity, Pivot)
    assert seen(window, (2, 41)) == [BLACK]


def test_a_flash_keeps_the_outline_fades_and_removes_itself(game):
    manager, window = game()
    shared = Sprite('quarters')
    hit = manager.world.spawn(Spot(), shared, Flash(0.2))
    manager.world.spawn(Spot(30, 0), shared)
    manager.world.spawn(Spot(-30, 0), Shape('rect', BLUE), Flash(0.2, GREEN))
    points = (-5, -5), (5, 5), (25, -5), (-30, 0)
    manager.tick()
    assert seen(window, *points) == [WHITE, BLACK, RED, GREEN]
    manager.tick(2)
    assert seen(window, *points) == near([(255, 127, 127), BLACK, RED, (0, 127, 127)])
    manager.time.paused = True
    manager.tick(5)
    manager.time.paused = False
    assert manager.world.has(hit, Flash)
    manager.tick(2)
    assert seen(window, *points) == [RED, BLACK, RED, BLUE]
    assert not manager.world.has(hit, Flash)


@pytest.mark.parametrize('angle', [0, 0.1])
@pytest.mark.parametrize(('alpha', 'added'), [(1, 255), (0.5, 128), (0.001, 0)])
def test_an_additive_sprite_adds_its_colours_times_its_alpha(game, alpha, added, angle):
    manager, window = game()
    window.background = (0, 50, 100)
    manager.world.spawn(Spot(), Sprite('quarters', alpha=alpha, angle=angle), Additive())
    assert seen(window, (-5, -5), (5, 5), (-11, 11)) == near([(added, 50, 100), (0, 50, 100), (0, 50, 100)])


def test_a_translucent_pixel_adds_less_even_in_a_flash(game):
    manager, window = game()
    image = pygame.Surface((10, 10), pygame.SRCALPHA)
    image.fill((200, 0, 0, 128))
    manager.get(Images).add('haze', image)
    entity = manager.world.spawn(Spot(), Sprite('haze', alpha=0.5), Additive())
    assert seen(window, (0, 0)) == near([(50, 0, 0)])
    manager.world.add(entity, Flash())
    assert seen(window, (0, 0)) == near([(64, 64, 64)])


@pytest.mark.parametrize('size', [(20, 20), (90, 90)])
def test_additive_and_ordinary_shapes_keep_their_order(game, size):
    manager, window = game()
    manager.world.spawn(Spot(0, 0), Shape('rect', GREEN, size), Additive())
    manager.world.spawn(Spot(0, 1), Shape('rect', RED, size))
    manager.world.spawn(Spot(0, 2), Shape('circle', BLUE, size, alpha=0.5), Additive())
    manager.world.spawn(Spot(5, 3), Shape('rect', GREEN, (4, 4)))
    assert seen(window, (0, 0), (5, 3), (1 - size[0] // 2, 3 - size[1] // 2)) == near([(255, 0, 128), GREEN, RED])


def test_a_vast_additive_sprite_beside_the_screen_draws_nothing(game):
    manager, window = game()
    manager.world.spawn(Spot(4000, 0), Sprite('quarters', scale=300), Additive())
    assert seen(window, (49, 0)) == [BLACK]


def test_sprites_with_effects_are_not_painted_again_in_each_frame(game, monkeypatch):
    manager, window = game()
    for x in range(200):
        manager.world.spawn(Spot(x / 10), Sprite('quarters'), Flash(1), Additive(), Pivot(0, 1))
    sizes, scale = [], pygame.transform.scale
    monkeypatch.setattr(pygame.transform, 'scale', lambda image, size: sizes.append(size) or scale(image, size))
    for _ in range(70):
        window.frame(1 / 60)
    assert len(sizes) == 9  # the steps of the flash, and the picture without it


def test_effects_work_in_templates_and_saves(game, tmp_path):
    parts = 'Spot: {}, Sprite: {image: quarters, scale: [-2, 1]}, Pivot: {across: 0}, Additive: {}, Flash: {color: red}'
    (tmp_path / 'things.yaml').write_text(f'glow: {{components: {{{parts}}}}}')
    manager, _ = game(TEMPLATES=[str(tmp_path / 'things.yaml')])
    entity = manager.get(Templates).spawn('glow')
    saved = snapshot(manager)
    manager.world.despawn(entity)
    restore(manager, saved)
    found = [manager.world.get(entity, cls) for cls in (Sprite, Pivot, Additive, Flash)]
    assert found == [Sprite('quarters', scale=(-2, 1)), Pivot(0, 0.5), Additive(), Flash(color='red')]


def test_a_client_shows_the_servers_effects_and_each_of_two_hits(game, start_manager):
    server = start_manager(Spot, conf={'PLUGINS': PLUGINS}, side='server')
    client, window = game(side='client')
    entity = server.world.spawn(Spot(), Sprite('quarters', scale=(2, 1)), Pivot(0, 0), Additive())
    cable = connect(server, client)
    cable.tick(10)
    window.background = (0, 100, 0)
    assert seen(window, (18, 2)) == [(255, 100, 0)]
    colors = []
    for tick in range(10):
        if tick in (0, 2):
            server.world.add(entity, Flash())
        cable.tick()
        colors += seen(window, (18, 2))
    assert colors.count(WHITE) == 2
    assert colors[-1] == (255, 100, 0)
    server.world.despawn(entity)
    while entity in client.world:
        cable.tick()
    assert seen(window, (18, 2)) == [(255, 100, 0)]  # until the screen gets to the despawn


def test_a_game_without_the_plugin_may_have_its_own_flash(play):
    @Component
    class Flash:
        pass

    manager, window = play()
    manager.world.spawn(Spot(), Shape('rect', RED), Flash())
    assert seen(window, (0, 0)) == [RED]
    with pytest.raises(PluginError, match=r'\$vendor\.effects'):
        manager.world.spawn(Pivot())


@pytest.mark.parametrize('build', [lambda: Flash(0), lambda: Flash(color='wite'), lambda: Pivot((0, 1))])
def test_a_wrong_effect_is_refused(build):
    with pytest.raises(ValidationError):
        build()
