"""Typing and pasting as players do, in any language."""

import pygame
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from architect.host import TextTyped
from architect.ui import Signal, UiDef, UiSubsystem

CTRL, SHIFT = pygame.KMOD_LCTRL, pygame.KMOD_LSHIFT
FAMILY, FLAG, HEART = '👨\u200d👩\u200d👧', '🇯🇵', '\u2764\ufe0f'
CARET, SELECTION = (240, 199, 94), (53, 87, 138)


@pytest.fixture
def chat(layout, play):
    """`chat(max_length)` gives a player whose entry has the focus, with a few more things that they can do."""

    def start(max_length=200):
        entry = f'{{type: entry, id: a, text: $line, max_length: {max_length}, on_submit: say}}'

        @UiDef(layout(f'widgets: [{entry}]'))
        class Chat(UiSubsystem):
            def on_init(self):
                self.line, self.said = Signal(''), []

            def say(self, text):
                self.said.append(text)

        player = play(Chat)
        player.said, player.line, player.entry = (
            player.get(Chat).said,
            player.get(Chat).line,
            player.get(Chat).widget('a'),
        )
        player.entry.focus()
        player.frame()
        return player

    return start


def key(player, name, mod=0):
    player.post(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=mod)
    player.post(pygame.KEYUP, key=pygame.key.key_code(name), mod=mod)


def paste(player, text):
    pygame.scrap.put_text(text)
    key(player, 'v', CTRL)


def compose(player, text, start=None, length=0):
    player.post(pygame.TEXTEDITING, text=text, start=len(text) if start is None else start, length=length)


def columns(player, color):
    """The x of each pixel of that colour, along the top of the text."""
    return [x for x in range(player.entry.rect.right) if player.pixel((x, 6)) == color]


@pytest.mark.parametrize('text', ['\u200b', '\u200bhello', HEART, FAMILY, '\u0301', 'می\u200cروم', '你好 ねこ 한글'])
def test_text_is_kept_as_it_was_pasted_or_typed(chat, text):
    player = chat()
    paste(player, text)
    assert player.line.value == text
    key(player, 'a', CTRL)
    for letter in text:
        player.type(letter)
    player.press('return')
    assert player.said == [text]


def test_controls_become_spaces_and_bidi_controls_are_dropped(chat):
    player = chat()
    player.type('a\0b\r\nc\ud800d\u202ee\u2066')
    assert player.line.value == 'a b c de'


@pytest.mark.parametrize('character', [HEART, FAMILY, FLAG, 'x\u0301'])
def test_keys_move_and_delete_by_whole_characters(chat, character):
    player = chat()
    paste(player, f'a{character * 3}b')
    player.press('left', 'left', 'backspace')
    assert player.line.value == f'a{character * 2}b'
    player.press('home', 'right', 'delete')
    assert player.line.value == f'a{character}b'


@pytest.mark.parametrize(
    ('pasted', 'kept'),
    [('x' * 100_000, 'xxxxx'), (f'x{FAMILY}', 'x'), (FLAG * 3, FLAG * 2), ('xxxxx\u0301', 'xxxx')],
    ids=['letters', 'a family', 'flags', 'an accent'],
)
def test_a_long_paste_is_cut_between_two_characters(chat, pasted, kept):
    player = chat(max_length=7)
    player.type('<>')
    player.press('left')
    paste(player, pasted)
    assert player.line.value == f'<{kept}>'


def test_an_accent_with_no_room_leaves_its_letter(chat):
    player = chat(max_length=2)
    player.type('ax')
    player.type('\u0301')
    assert player.line.value == 'ax'


def test_cut_copy_and_paste(chat):
    player = chat()
    player.type('one 猫')
    key(player, 'left', SHIFT)
    key(player, 'x', CTRL)
    key(player, 'left', CTRL)
    key(player, 'v', CTRL)
    key(player, 'v', CTRL | pygame.KMOD_RALT)  # AltGr
    key(player, 'end', SHIFT)
    key(player, 'c', CTRL)
    assert (player.line.value, pygame.scrap.get_text()) == ('猫one ', 'one ')


def test_the_caret_the_selection_and_clicks_follow_the_widths_of_mixed_text(chat):
    player = chat()
    player.type('ab')
    [start] = columns(player, CARET)
    player.type('猫猫猫cd')
    player.down((start + 2, 15))
    player.move((start + 30, 15))
    player.up((start + 30, 15))
    assert columns(player, SELECTION) == list(range(start, start + 32))  # an ideograph is as wide as the font's size
    assert columns(player, CARET) == [start + 32]
    player.type('-')
    assert player.line.value == 'ab-猫cd'


def test_a_double_click_selects_a_word(chat):
    player = chat()
    player.type('hello world')
    for _ in range(2):
        player.down((20, 15))
        player.up((20, 15))
    player.type('bye')
    assert player.line.value == 'bye world'


def test_a_long_text_scrolls_to_keep_the_caret_in_sight(chat):
    player = chat()
    player.type('猫' * 100)
    assert columns(player, CARET)[0] > player.entry.rect.right - 30
    player.press('home')
    assert columns(player, CARET) == [11]


@pytest.mark.parametrize('name', ['return', 'escape', 'backspace'])
def test_the_keys_belong_to_an_ime_while_it_composes(chat, name):
    player = chat()
    player.type('go ')
    compose(player, 'ねこ')
    player.press(name)
    assert (player.line.value, player.said, player.reached_game) == ('go ', [], [])
    player.type('猫')
    player.press('return')
    assert player.said == ['go 猫']


def test_a_composition_is_shown_with_the_candidates_at_its_caret(chat, monkeypatch):
    player, places = chat(), []
    monkeypatch.setattr(pygame.key, 'set_text_input_rect', places.append)
    player.frame()
    empty = player.pixels(player.entry.rect)
    compose(player, 'ねこだ', start=2)
    assert player.pixels((12, 0, 30, 30)) != player.pixels((100, 0, 30, 30))
    assert [places[-1].left] == columns(player, CARET) == [11 + 32]
    compose(player, '')
    assert player.pixels(player.entry.rect) == empty


def test_the_candidates_follow_a_picture_that_is_scaled(chat, monkeypatch):
    player, places = chat(), []
    player.window.logical_size = 200, 100
    monkeypatch.setattr(pygame.key, 'set_text_input_rect', places.append)
    player.frame()
    assert places[-1].topleft == (2 * 11, 50 + 2 * 6)


def test_a_composition_that_comes_in_pieces_is_shown_whole(chat):
    player = chat()
    compose(player, 'あ' * 10, start=0, length=10)
    compose(player, 'いい', start=10, length=2)
    assert columns(player, CARET) == [11 + 12 * 16]


def test_text_input_is_on_only_while_an_entry_or_the_game_reads_it(chat, monkeypatch):
    calls = []
    monkeypatch.setattr(pygame.key, 'start_text_input', lambda: calls.append('on'))
    monkeypatch.setattr(pygame.key, 'stop_text_input', lambda: calls.append('off'))
    player = chat()
    assert calls == ['off', 'on']
    player.press('escape')
    assert calls[2:] == ['off']
    for listen in (lambda: player.manager.events.on(TextTyped, print), lambda: player.window.intercept(print)):
        calls.clear()
        handle = listen()
        player.frame()
        handle.cancel()
        player.frame()
        assert calls == ['on', 'off']


def test_a_game_with_no_ui_has_no_text_input_unless_it_listens(play, monkeypatch):
    calls = []
    monkeypatch.setattr(pygame.key, 'stop_text_input', lambda: calls.append('off'))
    play().frame()
    assert calls == ['off']


def test_no_editing_fails_or_passes_the_limit(chat):
    player = chat(max_length=30)
    texts = st.lists(st.sampled_from([FAMILY, FLAG, '\u200d', '\u0301', '\u0344', '\u1100', '\u1161', '猫' * 9, 'a ']))
    names = st.sampled_from(['left', 'right', 'home', 'end', 'backspace', 'delete', 'x', 'v'])
    steps = st.one_of(
        st.tuples(st.sampled_from([type(player).type, paste, compose]), texts.map(''.join)),
        st.tuples(st.just(key), names, st.sampled_from([0, SHIFT, CTRL])),
        st.tuples(st.sampled_from([type(player).down, type(player).move]), st.tuples(st.integers(0, 219), st.just(15))),
    )

    @settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(steps, max_size=12))
    def edits(steps):
        for step, *arguments in steps:
            step(player, *arguments)
            assert len(player.line.value) <= 30

    edits()
