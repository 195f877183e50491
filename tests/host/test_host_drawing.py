import math

import pygame
import pytest
from pyglm.glm import vec2

from architect import Component, Phase, PluginError, Sched, Subsystem, SubsystemManager, UsageError
from architect.host import Audio, Camera, DebugShapes, Display, Images, Shape, Sprite, Window, open_window
from architect.host.media import painting
from architect.testing import connect

BLACK, RED, GREEN, BLUE, WHITE = (0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


@Component(replicate=True)
class Position:
    x: float = 0.0
    y: float = 0.0


def seen(window, *points):
    """Draws a frame, and gives the colours at these distances from the window's middle."""
    window.frame(0)
    return [tuple(window.surface.get_at((50 + x, 50 + y)))[:3] for x, y in points]


def flag(width=20, height=10):
    """Red on the left, and blue on the right."""
    surface = pygame.Surface((width, height))
    surface.fill(BLUE)
    surface.fill(RED, (0, 0, width // 2, height))
    return surface


@pytest.fixture
def scalings(monkeypatch):
    """The size of each picture that pygame is asked to make."""
    sizes, scale = [], pygame.transform.scale
    monkeypatch.setattr(pygame.transform, 'scale', lambda image, size: sizes.append(size) or scale(image, size))
    return sizes


def test_update_draws_over_the_entities_if_the_manager_was_started_before_the_window():
    @Subsystem
    class Marker:
        @Sched.Render()
        def draw(self):
            window.surface.set_at((50, 50), GREEN)

    manager = SubsystemManager(Marker, conf={'WINDOW_SIZE': (100, 100), 'PLUGINS': ['$vendor.appearance']}).start()
    manager.world.spawn(Position(), Shape('rect', RED))
    with open_window(manager) as window:
        assert seen(window, (0, 0), (2, 2)) == [GREEN, RED]


@pytest.mark.parametrize(('named', 'warnings'), [(None, 1), ('Position', 0)])
def test_a_game_with_both_position_and_transform_is_told_to_choose(play, caplog, named, warnings):
    manager, window = play(PLUGINS=['$vendor.appearance', '$vendor.movement'], SCENE_POSITION=named)
    manager.world.spawn(Position(), Shape('rect', RED))
    window.frame(0)
    assert caplog.text.count('both Position and Transform') == warnings


def test_entities_are_drawn_by_layer_and_then_by_y(play):
    manager, window = play()
    manager.world.spawn(Position(0, 2), Shape('rect', RED))
    manager.world.spawn(Position(0, 1), Shape('rect', BLUE))
    manager.world.spawn(Position(0, 0), top := Shape('rect', GREEN))
    manager.world.spawn(Position(0, math.nan), Shape('rect'))
    manager.world.spawn(Shape('rect', layer=9))  # it is nowhere
    assert seen(window, (0, 0), (20, 0)) == [RED, BLACK]
    top.layer = 1
    assert seen(window, (0, 0)) == [GREEN]


@pytest.mark.parametrize(
    ('shape', 'expected'),
    [
        (Shape('circle', 'red', (20, 20)), [RED, BLACK]),
        (Shape('rect', '#ff0000', (20, 20), outline=2), [BLACK, RED]),
        (Shape('rect', 'red', (20, 20), alpha=0.2), [(51, 0, 0)] * 2),
        (Shape('rect', 'red', (4, 4), offset=(9, 9)), [BLACK, RED]),
    ],
)
def test_a_shape_looks_as_its_fields_say(play, shape, expected):
    manager, window = play()
    manager.world.spawn(Position(), shape)
    assert seen(window, (0, 0), (9, 9)) == expected


@pytest.mark.parametrize(
    ('fields', 'expected'),
    [
        ({}, [RED, BLUE, BLACK]),
        ({'flip': True}, [BLUE, RED, BLACK]),
        ({'scale': 2}, [RED, BLUE, BLUE]),
        ({'angle': math.pi / 2}, [BLACK, BLACK, BLUE]),
        ({'tint': 'red'}, [RED, BLACK, BLACK]),
        ({'alpha': 0.2}, [(51, 0, 0), (0, 0, 51), BLACK]),
        ({'offset': (-14, 0)}, [BLUE, BLACK, BLACK]),
        ({'image': ''}, [BLACK] * 3),
        ({'scale': 0}, [BLACK] * 3),
        ({'scale': 1e-9}, [BLACK] * 3),
    ],
)
def test_a_sprite_can_change_while_running(play, fields, expected):
    manager, window = play()
    manager.get(Images).add('flag', flag)
    manager.world.spawn(Position(), sprite := Sprite('flag'))
    window.frame(0)
    for name, value in fields.items():
        setattr(sprite, name, value)
    assert seen(window, (-8, 0), (8, 0), (2, 8)) == expected


def test_a_sheet_from_a_file_is_cut_into_frames_and_can_be_replaced(play, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pygame.image.save(flag(), 'flag.png')
    manager, window = play()
    manager.world.spawn(Position(), sprite := Sprite('flag.png'))
    assert seen(window, (-2, 0), (2, 0)) == [RED, BLUE]
    manager.get(Images).add('flag.png', 'flag.png', frame_size=(10, 10), pixels_per_unit=10)
    manager.get(Camera).zoom = 30
    assert seen(window, (14, 0), (15, 0)) == [RED, BLACK]
    sprite.frame = 1
    assert seen(window, (14, 0)) == [BLUE]


def test_an_entity_is_drawn_between_its_last_two_ticks(play):
    manager, window = play()
    manager.world.spawn(at := Position(), Shape('rect', RED, (4, 4)))
    window.frame(0)
    window.frame(0.05)
    at.x = 40
    window.frame(0.075)
    assert seen(window, (0, 0), (20, 0), (40, 0)) == [BLACK, RED, BLACK]


@Component
class Body:
    speed: vec2 = vec2()
    position: vec2 = vec2(30, 0)


@Component(packed=True)
class Spot:
    x: float = 30.0
    y: float = 0.0


@Component
class Cell:
    x: int = 30
    y: int = 0


@pytest.mark.parametrize('cls', [Body, Spot, Cell])
def test_the_position_is_whichever_component_the_game_has(play, cls):
    manager, window = play()
    manager.world.spawn(cls(), Shape())
    window.frame(0.1)
    window.frame(0.125)
    assert seen(window, (30, 0), (0, 0)) == [WHITE, BLACK]


def test_where_the_position_is_in_doubt_the_conf_must_name_it(play):
    manager, window = play(Body, Cell)
    manager.world.spawn(Cell(), Shape())
    with pytest.raises(UsageError, match='SCENE_POSITION'):
        window.frame(0)


def test_the_position_that_the_conf_names_wins(play):
    manager, window = play(SCENE_POSITION='Cell')
    manager.world.spawn(Position(), Cell(), Shape())
    assert seen(window, (30, 0), (0, 0)) == [WHITE, BLACK]


def test_a_game_may_have_its_own_component_named_sprite(play):
    @Component(name='Sprite')
    class Glyph:
        pass

    manager, window = play(PLUGINS=[])
    manager.world.spawn(Position(), Glyph())
    assert seen(window, (0, 0)) == [BLACK]


@pytest.mark.parametrize('look', [Shape, Sprite])
def test_the_first_use_of_a_look_says_which_plugin_to_turn_on(start_manager, look):
    with pytest.raises(PluginError, match=r"Add '\$vendor.appearance' to PLUGINS"):
        start_manager().world.spawn(look())


def test_a_look_from_a_servers_template_is_drawn_by_its_client(play, tmp_path):
    (tmp_path / 'slime.yaml').write_text('slime:\n  components: [Position, Shape]\n  color: [0, 255, 0]\n')
    client, window = play(Position, side='client', PLUGINS=['$vendor.appearance'])
    conf = {'TEMPLATES': [str(tmp_path)], 'PLUGINS': ['$vendor.appearance']}
    with SubsystemManager(Position, conf=conf, side='server') as server:
        server.get('Templates').spawn('slime')
        connect(server, client)
        for _ in range(3):
            server.tick()
            window.frame(0.05)
        assert seen(window, (0, 0)) == [GREEN]


def test_backgrounds_lie_under_entities_and_debug_shapes_over_all_phases_even_after_a_reset(play):
    @Subsystem
    class Scenery:
        def __init__(self, window: Window):
            self.window = window

        @Sched.Render(Phase.BeforeUpdate)
        def ground(self):
            self.window.surface.fill(BLUE)

        @Sched.Render(Phase.AfterUpdate)
        def roof(self):
            self.window.surface.fill(RED, (0, 0, 50, 100))

    manager, window = play(Scenery)
    manager.request_reset()
    manager.tick()
    manager.world.spawn(Position(), Shape('rect'))
    manager.get(DebugShapes).line((-40, 3), (40, 3))
    assert seen(window, (20, 0), (2, 0), (-2, 0), (-2, 3)) == [BLUE, WHITE, RED, GREEN]


def test_a_debug_shape_lasts_a_frame_or_a_tick_or_its_seconds(play):
    manager, window = play()
    debug, edges = manager.get(DebugShapes), [(-10, 0), (-20, 0), (-30, 0)]
    once = manager.render_sched.add_task(lambda dt: (debug.circle((0, 0), 10), once.cancel()))
    debug.rect((20, 20), (-20, -20))
    debug.circle((0, 0), 30, seconds=0.5)
    assert seen(window, *edges) == [GREEN, GREEN, GREEN]
    assert seen(window, *edges) == [BLACK, GREEN, GREEN]
    manager.tick()
    assert seen(window, *edges) == [BLACK, BLACK, GREEN]
    manager.tick(10)
    assert seen(window, *edges) == [BLACK] * 3
    debug.text((0, 0), 'W', 'red')
    assert RED in seen(window, *((x, y) for x in range(-6, 6) for y in range(-6, 6)))


def test_only_what_is_on_screen_is_transformed_and_only_once(play, scalings):
    manager, window = play()
    manager.get(Images).add('flag', flag)
    manager.world.spawn(Position(65, 0), Sprite('flag', scale=2))  # its edge shows
    manager.world.spawn(Position(500, 0), Sprite('flag', scale=3))
    window.frame(0)
    assert seen(window, (48, 0)) == [RED]
    assert scalings == [(40, 20)]


def test_the_cache_lets_go_of_what_was_used_longest_ago(play, scalings, monkeypatch):
    monkeypatch.setattr(painting, 'CACHE_PIXELS', 5000)
    manager, window = play()
    manager.get(Images).add('flag', flag)
    manager.world.spawn(Position(), Sprite('flag', scale=2))
    manager.world.spawn(Position(), fading := Sprite('flag'))
    for shade in [*range(20), 0]:
        fading.tint = (shade, 0, 0)
        window.frame(0)
    assert (scalings.count((40, 20)), scalings.count((20, 10))) == (1, 21)


@pytest.mark.parametrize(
    ('fields', 'expected'),
    [({}, [RED, BLUE, BLUE]), ({'flip': True}, [BLUE, RED, RED]), ({'angle': math.pi / 2}, [RED, RED, BLUE])],
)
def test_of_a_vast_picture_only_the_part_in_view_is_scaled(play, scalings, fields, expected):
    manager, window = play()
    manager.get(Images).add('map', flag(1000, 1000))
    camera = manager.get(Camera)
    camera.zoom, (camera.x, camera.y) = 20, (300, 0) if 'angle' in fields else (0, 300)
    manager.world.spawn(Position(), Sprite('map', **fields))
    assert seen(window, (-3, -3), (3, -3), (45, 45)) == expected
    assert max(map(max, scalings)) < 300


@pytest.mark.parametrize(
    ('look', 'words'),
    [
        (Sprite('flug'), "Did you mean 'flag'"),
        (Sprite('flag', frame=1), 'has no frame 1'),
        (Sprite('odd'), "frames of 7 by 7 don't fill"),
        (Sprite(__file__), "can't be read"),
        (Shape('star'), "not 'star'"),
    ],
)
def test_a_bad_look_is_an_error_that_names_its_entity(play, look, words):
    manager, window = play()
    manager.get(Images).add('flag', flag)
    manager.get(Images).add('odd', flag, frame_size=(7, 7))
    entity = manager.world.spawn(Position(), look)
    with pytest.raises(UsageError, match=words) as caught:
        window.frame(0)
    assert caught.value.__notes__ == [f'in Drawing.entities, on entity {entity}']


def test_a_bad_colour_that_is_assigned_later_is_an_error_when_drawn(play):
    manager, window = play()
    manager.world.spawn(Position(), shape := Shape())
    shape.color = 'redd'
    with pytest.raises(UsageError, match=r"'redd' is not a colour.\s+Did you mean 'red'"):
        window.frame(0)


def test_where_errors_are_logged_the_other_entities_are_still_drawn(play, caplog):
    manager, window = play(ON_ERROR='log')
    manager.world.spawn(Position(), Sprite('lost.png'))
    manager.world.spawn(Position(), Shape())
    assert seen(window, (0, 0)) == [WHITE]
    assert 'lost.png' in caplog.text


def test_debug_shapes_may_be_filled_or_thick_and_take_a_position_component(play):
    manager, window = play()
    debug = manager.get(DebugShapes)
    debug.rect(Position(-40, -40), (-20, -20), outline=0)
    debug.circle(Position(30, 30), 10, outline=4)
    debug.line((-40, 0), (40, 0), width=5)
    assert seen(window, (-30, -30), (22, 30), (0, 2), (30, 30), (0, 4)) == [GREEN] * 3 + [BLACK] * 2
    with pytest.raises(UsageError, match='whole number of pixels'):
        debug.line((0, 0), (1, 1), width=0.5)


def test_the_camera_takes_a_position_component_and_refuses_what_is_no_point(start_manager):
    camera = start_manager().get(Camera)
    assert camera.to_screen(Position(3, 4)) == camera.to_screen((3, 4))
    with pytest.raises(UsageError, match='Expected a point, not 7'):
        camera.to_screen(7)


@pytest.mark.parametrize(
    ('service', 'slip', 'meant'),
    [
        (Camera, 'scale', 'zoom'),
        (Audio, 'volum', 'volume'),
        (DebugShapes, 'enable', 'enabled'),
        (Window, 'background_color', 'background'),
        (Display, 'title', 'size'),
    ],
)
def test_setting_what_a_service_lacks_is_an_error(start_manager, service, slip, meant):
    with pytest.raises(UsageError, match=rf"(?s)has no '{slip}' to set.*{meant}"):
        setattr(start_manager().get(service), slip, 2)
