from pathlib import Path

import pygame
import pygame_gui
import pytest

from architect import SubsystemManager, UsageError
from architect.host import DebugShapes, Fonts

DATA = Path(pygame_gui.__file__).parent / 'data'
AWKWARD = {
    'empty': '',
    'NUL': 'a\0b',
    'a surrogate': '\ud800',
    'no width': '\u200b\u200d\ufe0f\ufeff',
    'an accent': '\u0301',
    'a pile of accents': 'a' + '\u0301' * 3000,
    'bidi': '\u202e\u2066',
    'emoji': '👨\u200d👩\u200d👧',
    'long': 'W' * 1_000_000,
    'wide and tall': 'W' * 2000 + '\n' * 2000,
}


@pytest.fixture
def fonts():
    with SubsystemManager() as manager:
        yield manager.get(Fonts)


def ink(picture):
    return pygame.surfarray.array_alpha(picture.subsurface(picture.get_bounding_rect())).tolist()


@pytest.mark.parametrize('text', AWKWARD.values(), ids=AWKWARD)
def test_any_text_makes_a_surface_of_bounded_size(fonts, text):
    picture = fonts.render(text, 1e9)
    assert 0 < picture.width * picture.height <= 8_000_000


@pytest.mark.parametrize('text', AWKWARD.values(), ids=AWKWARD)
def test_any_debug_text_lets_the_frame_go_on(play, text):
    manager, window = play()
    manager.get(DebugShapes).text((0, 0), text)
    manager.get(DebugShapes).circle((0, 0), 5, 'red', outline=0)
    window.frame(0)
    assert window.surface.get_at((50, 50)) == pygame.Color('red')


@pytest.mark.parametrize(
    ('text', 'file'), [('直们', 'SC-Regular.otf'), ('直す', 'JP-Regular.otf'), ('한글', 'KR-Regular.ttf')]
)
def test_each_language_is_drawn_with_its_own_font(fonts, text, file):
    assert ink(fonts.render(text, 32)) == ink(pygame.Font(DATA / f'NotoSans{file}', 32).render(text, True, 'white'))


def test_mixed_text_takes_only_what_is_missing_from_a_fallback(fonts):
    font = DATA / 'FiraCode-Regular.ttf'
    mixed, own = fonts.render('ab猫', 32, font=font), fonts.render('ab', 32, font=font)
    assert ink(mixed.subsurface(own.get_rect())) == ink(own)
    assert ink(mixed.subsurface(own.width, 0, 32, own.height)) == ink(fonts.render('猫', 32))


def test_a_fallback_is_opened_only_when_it_is_needed(fonts, monkeypatch):
    opened, font = [], pygame.Font
    monkeypatch.setattr(pygame, 'Font', lambda file, size: opened.append(file.stem) or font(file, size))
    fonts.render('Zoë, Ωμέγα, Юля\u200d')
    assert opened == ['NotoSans-Regular']
    fonts.render('한')
    assert opened[1:] == ['NotoSansKR-Regular']


def test_a_missing_glyph_is_one_box_and_is_reported_once(fonts, caplog):
    assert ink(fonts.render('👨\u200d👩\u200d👧')) == ink(fonts.render('👨'))
    fonts.render('a👨', 30)
    assert [message[:19] for message in caplog.messages] == ['No font has U+1F468']
    fonts.render(''.join(map(chr, range(0xF0000, 0xF0400))))
    assert len(caplog.messages) == 100


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        ({'font': 'nothing.ttf'}, "no font 'nothing.ttf'"),
        ({'font': __file__}, 'no font'),
        ({'font': 'a\0'}, 'no font'),
        ({'align': 'middle'}, 'middle'),
        ({'size': -1}, "text's size"),
        ({'outline': None}, "text's outline"),
        ({'color': 'redd'}, 'not a colour'),
    ],
)
def test_a_bad_value_is_named(fonts, options, message):
    with pytest.raises(UsageError, match=message):
        fonts.render('a', **options)
