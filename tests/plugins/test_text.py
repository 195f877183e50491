import subprocess
import sys
import weakref
from contextlib import ExitStack

import pygame
import pytest

from architect import Component, SubsystemManager, ValidationError
from architect.host import Camera, Fonts, Shape, open_window
from architect.level import Templates
from architect.persistent import restore, snapshot
from architect.plugins.text import Text
from architect.testing import connect

CONF = {'PLUGINS': ['$vendor.text', '$vendor.appearance'], 'WINDOW_SIZE': (200, 100), 'TICK_RATE': 16}
BLOCK = '█'


@Component(replicate=True)
class Position:
    x: float = 0.0
    y: float = 0.0


@pytest.fixture
def play(monkeypatch):
    monkeypatch.setenv('SDL_AUDIODRIVER', 'absent')
    with ExitStack() as stack:

        def start(side='both', **conf):
            manager = SubsystemManager(Position, conf=CONF | conf, side=side)
            return manager, stack.enter_context(open_window(manager))

        yield start


def drawn(window, color='white', seconds=0):
    """Runs a frame, and returns the rectangle around that colour, or None."""
    window.frame(seconds)
    parts = pygame.mask.from_threshold(window.surface, color, (9, 9, 9)).get_bounding_rects()
    return parts[0].unionall(parts) if parts else None


@pytest.fixture
def rendered(monkeypatch):
    """A weak reference to each picture that `Fonts` has made."""
    pictures, render = [], Fonts.render

    def record(*args, **options):
        pictures.append(weakref.ref(picture := render(*args, **options)))
        return picture

    monkeypatch.setattr(Fonts, 'render', record)
    return pictures


@pytest.mark.parametrize(('align', 'place'), [('left', 'midleft'), ('center', 'center'), ('right', 'midright')])
@pytest.mark.parametrize('zoom', [1, 2])
def test_text_is_rendered_at_its_size_on_the_screen_and_placed_by_its_alignment(play, align, place, zoom):
    manager, window = play()
    manager.get(Camera).zoom = zoom
    style = {'color': 'gold', 'align': align, 'outline': 2, 'outline_color': 'red'}
    manager.world.spawn(Position(5, 0), Text('猫猫\n猫', 16, offset=(0, -3), **style))
    window.frame(0)
    picture, expected = manager.get(Fonts).render('猫猫\n猫', 16 * zoom, **style), pygame.Surface((200, 100))
    expected.blit(picture, picture.get_rect(**{place: (100 + 5 * zoom, 50 - 3 * zoom)}))
    assert pygame.image.tobytes(window.surface, 'RGB') == pygame.image.tobytes(expected, 'RGB')


def test_an_outline_surrounds_the_letters(play):
    manager, window = play()
    manager.world.spawn(Position(), Text(BLOCK, 40, outline=3, outline_color='red'))
    assert drawn(window, 'red').contains(drawn(window).inflate(6, 6))


def test_text_is_over_the_sprites_of_its_layer_and_under_the_next(play):
    manager, window = play()
    manager.world.spawn(Position(), Text(BLOCK), shape := Shape('rect', 'red', (90, 90)))
    assert drawn(window)
    shape.layer = 1
    assert not drawn(window)


def test_a_fade_changes_only_its_own_text_and_renders_nothing_again(play, rendered):
    manager, window = play()
    assert len(rendered) == 1  # at the boot, so that the first text imports nothing
    manager.world.spawn(Position(-50, 0), faded := Text(BLOCK))
    manager.world.spawn(Position(50, 0), Text(BLOCK))
    for faded.alpha in (0.5, 0, 7):
        window.frame(0)
        assert window.surface.get_at((50, 50)).r == pytest.approx(min(faded.alpha, 1) * 255, abs=2)
        assert window.surface.get_at((150, 50)).r == 255
    assert len(rendered) == 2


def test_what_is_out_of_sight_is_not_rendered(play, rendered):
    manager, window = play()
    rendered.clear()
    for x, y in [(900, 0), (-900, 0), (0, 200), (0, -200), (float('nan'), 0), (float('inf'), 0)]:
        manager.world.spawn(Position(x, y), Text('far'))
    assert (drawn(window), rendered) == (None, [])
    manager.world.spawn(Position(-400, 0), Text(BLOCK * 25, align='left'))
    assert drawn(window)


def test_the_cache_is_bounded(play, rendered):
    manager, window = play()
    manager.world.spawn(Position(), text := Text(size=500))
    for text.text in map(str, range(1000, 1040)):
        window.frame(0)
    assert 1 < sum(each() is not None for each in rendered) < 15


def test_a_bad_font_is_named_and_hides_only_its_own_text(play, caplog):
    manager, window = play(ON_ERROR='log')
    manager.world.spawn(Position(), Text('a', font='nothing.ttf'))
    manager.world.spawn(Position(), Text(BLOCK))
    assert drawn(window)
    assert "There is no font 'nothing.ttf'" in caplog.text


def test_a_bad_colour_is_rejected():
    with pytest.raises(ValidationError, match='not a colour'):
        Text(outline_color='blak')


def test_a_servers_text_appears_moves_and_goes_with_its_shape(play, start_manager):
    server = start_manager(Position, conf=CONF, side='server')
    client, window = play(side='client')
    cable = connect(server, client)

    def run(ticks):
        for _ in range(ticks):
            position.x += 4
            server.tick()
            for _ in range(2):
                shape, text = drawn(window, 'red', 1 / 32), drawn(window)
                yield shape and shape.x, text and text.x

    def spawn():
        return server.world.spawn(
            position := Position(-80), Shape('rect', 'red', offset=(0, 30)), Text(BLOCK)
        ), position

    entity, position = spawn()
    cable.tick(8)
    window.frame(0)
    server.world.despawn(entity)
    list(run(8))
    entity, position = spawn()
    frames = list(run(10))
    server.world.despawn(entity)
    frames += run(10)
    assert frames[0] == frames[-1] == (None, None)
    assert [shape is None for shape, _ in frames] == [text is None for _, text in frames]
    assert len({text - shape for shape, text in frames if shape}) == 1
    assert len({text for _, text in frames}) > 12  # more than there were ticks


def test_text_comes_from_a_template_and_back_from_a_save(play, tmp_path):
    template = 'tag: {components: {Position: {}, Text: {text: █, color: [255, 0, 0]}}}'
    (tmp_path / 'tags.yaml').write_text(template, 'utf-8')
    manager, window = play(TEMPLATES=[str(tmp_path / 'tags.yaml')])
    entity = manager.get(Templates).spawn('tag')
    before, saved = drawn(window, 'red'), snapshot(manager)
    manager.world.despawn(entity)
    assert before
    assert not drawn(window, 'red')
    restore(manager, saved)
    assert drawn(window, 'red') == before


def test_a_game_with_no_window_needs_no_pygame():
    script = """
import sys, architect
sys.modules['pygame'] = sys.modules['regex'] = None
from architect.plugins.text import Text
with architect.SubsystemManager(conf={'PLUGINS': ['$vendor.text']}) as manager:
    manager.world.spawn(Text('a'))
    manager.tick()
    manager.render()
"""
    subprocess.run([sys.executable, '-c', script], check=True)
