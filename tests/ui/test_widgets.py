from dataclasses import dataclass

import pygame
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from architect import ConfError, SubsystemManager, UsageError
from architect.host import Images, KeyDown, open_window
from architect.persistent import snapshot
from architect.ui import ObservableList, Signal, UiDef, UiSubsystem, computed


@dataclass
class Thing:
    name: str
    count: int = 1


@pytest.fixture
def show(layout, play):
    def start(text, conf=None, **attributes):
        @UiDef(layout(text))
        class Hud(UiSubsystem):
            def on_init(self):
                vars(self).update(attributes, said=[])

            def say(self, text):
                self.said.append(text)

            def chat(self):
                self.widget('line').focus()

        player = play(Hud, **conf or {})
        return player, player.get(Hud)

    return start


def test_text_follows_signals_computed_values_and_paths(show):
    gold, held = Signal(5), Signal(None)
    text = 'widgets: [{type: label, id: a, text: "$$$gold, ${half}x $held.name."}]'
    _, hud = show(text, gold=gold, half=computed(lambda: gold.value / 2), held=held)
    assert hud.widget('a').text == '$5, 2.5x .'
    gold.value, held.value = 20, Thing('axe')
    assert hud.widget('a').text == '$20, 10x axe.'


def test_anchors_and_shares_survive_a_resize(show):
    player, hud = show("""
        widgets:
          - {type: panel, id: corner, anchor: bottom_right, at: [10, 20], width: 50, height: 30}
          - {type: panel, id: middle, anchor: center, width: 50%, height: -100}
        """)
    assert (hud.widget('corner').rect, hud.widget('middle').rect) == ((340, 250, 50, 30), (100, 50, 200, 200))
    player.resize(600, 400)
    assert (hud.widget('corner').rect, hud.widget('middle').rect) == ((540, 350, 50, 30), (150, 50, 300, 300))
    assert player.pixel((560, 365)) != player.pixel((530, 365))


def test_a_hidden_widget_leaves_its_room_to_one_that_fills(show):
    text = """
        widgets:
          - type: row
            width: 300
            gap: 10
            children: [{type: button, width: 100, visible: not $busy}, {type: label, id: rest, width: fill}]
        """
    _, hud = show(text, busy=Signal(False))
    assert hud.widget('rest').rect[::2] == [110, 190]
    hud.busy.value = True
    assert hud.widget('rest').rect[::2] == [0, 300]


def test_a_change_deep_inside_moves_the_widgets_around_it(show):
    text = """
        widgets:
          - type: panel
            anchor: bottom
            width: 120
            children:
              - {type: row, children: [{type: button, id: above, text: Up}]}
              - {type: column, children: [{type: text, id: story, text: $story}]}
        """
    _, hud = show(text, story=Signal('One'))
    above, story = hud.widget('above').rect, hud.widget('story').rect
    hud.story.value = 'One\nTwo'
    grown = hud.widget('story').rect.height - story.height
    assert grown > 10
    assert hud.widget('above').rect == above.move(0, -grown)


def test_a_bar_is_filled_with_its_colour_as_far_as_its_value(show):
    text = 'widgets: [{type: bar, width: 200, height: 20, value: $hp, max: 50, color: $tint}]'
    player, hud = show(text, hp=Signal(25), tint=Signal('#ff0000'))
    assert player.pixel((95, 10)) == (255, 0, 0) != player.pixel((105, 10))
    hud.hp.value, hud.tint.value = 500, (0, 0, 255)
    player.frame()
    assert player.pixel((195, 10)) == (0, 0, 255)
    hud.hp.value = float('nan')
    player.frame()
    assert player.pixel((10, 10)) != (0, 0, 255)


def test_an_image_keeps_its_proportions_and_follows_its_frame(show):
    text = 'widgets: [{type: image, id: a, image: $icon, frame: $frame, height: 40}]'
    player, hud = show(text, icon=Signal(None), frame=Signal(0))
    sheet = pygame.Surface((8, 2))
    sheet.fill('red', (4, 0, 4, 2))
    player.get(Images).add('sheet', sheet, frame_size=(4, 2))
    hud.icon.value, hud.frame.value = 'sheet', 1
    player.frame()
    assert hud.widget('a').rect.size == (80, 40)
    assert player.pixel((79, 39)) == (255, 0, 0)


def test_text_wraps_where_a_label_is_cut(show):
    text = 'widgets: [{type: text, id: a, width: 100, text: $s}, {type: label, at: [200, 0], width: 100, text: $s}]'
    player, hud = show(text, s='the quick brown fox jumps over the lazy dog')
    assert hud.widget('a').rect.height > 60
    assert any(player.pixels((0, 45, 100, 15)))
    assert any(player.pixels((200, 0, 100, 30)))
    assert not any(player.pixels((100, 0, 100, 100)) + player.pixels((300, 0, 100, 100)))


@pytest.mark.parametrize(
    ('words', 'lines'),
    [('aaaa bbbb cccc', 'aaaa bbbb\ncccc'), ('a 猫猫猫猫猫猫猫', 'a 猫猫猫猫猫\n猫猫'), ('W' * 8, 'WWWWWW\nWW')],
    ids=['at a space', 'before an ideograph', 'inside a long word'],
)
def test_where_text_wraps(show, words, lines):
    text = 'widgets: [{type: text, width: 100, text: $a}, {type: text, at: [200, 0], width: 200, text: $b}]'
    player, _ = show(text, a=words, b=lines)
    assert player.pixels((0, 0, 200, 100)) == player.pixels((200, 0, 200, 100))


@pytest.mark.parametrize('kind', ['label', 'text', 'button', 'bar, value: 0', 'entry'])
def test_a_players_text_is_neither_markup_nor_a_translation_nor_a_binding(show, kind):
    player, hud = show(f'widgets: [{{type: {kind}, id: a, width: 380, text: $name}}]', name=Signal(''), gold=7)

    def picture(text):
        hud.name.value = text
        player.frame()
        assert hud.widget('a').text == text
        return player.pixels((0, 0, 400, 60))

    for raw, interpreted in [('<i></i>a', 'a'), ('&lt;', '<'), ('pygame-gui.OK', 'OK'), ('$gold', '7'), ('%%', '%')]:
        assert picture(raw) != picture(interpreted)


def test_a_layout_takes_the_colours_that_a_shape_does(show):
    player, _ = show('widgets: [{type: panel, width: 50, height: 50, color: tomato}]')
    assert player.pixel((25, 25)) == (255, 99, 71)


def test_an_entry_keeps_an_accent_that_was_stored_apart_from_its_letter(show):
    _, hud = show('widgets: [{type: entry, id: a, text: $name}]', name=Signal('Zoe\u0308'))
    assert hud.widget('a').text == 'Zoë'


def test_only_an_entry_takes_the_focus(show):
    _, hud = show('widgets: [{type: button, id: a}]')
    with pytest.raises(UsageError, match='of type button'):
        hud.widget('a').focus()


def test_any_text_in_any_room_stays_inside_its_widget(show):
    text = """
        widgets:
          - type: column
            width: -100
            children: [{type: label, text: $s}, {type: text, text: $s}, {type: button, text: $s}, {type: panel},
                       {type: bar, value: 1, text: $s}, {type: entry, text: $s, placeholder: $s}]
        """
    player, hud = show(text, s=Signal(''))
    awkward = st.sampled_from(['\0', '\ud800', '\u200d', '\n', ' ', '\u0301', '\ufeff', '😀', 'שלום', 'W' * 3000, '<'])

    @settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(awkward | st.text(max_size=5), max_size=4).map(''.join), st.sampled_from([60, 101, 105, 130, 400]))
    def draws(words, width):
        hud.s.value = words
        player.resize(width, 300)
        assert not any(player.pixels((width - 10, 0, 10, 300)))

    draws()


LIST = """
    widgets:
      - {type: list, id: a, items: $things, width: 200, height: 100, gap: 0, follow_end: %s,
         row: {type: button, height: 25, text: $item.name $item.count}}
    """


def test_one_change_to_a_list_touches_one_row(show):
    things, backwards = ObservableList([Thing('b'), Thing('d')]), Signal(False)
    ordered = things.sorted(lambda thing: ord(thing.name) * (-1 if backwards.value else 1))
    _, hud = show(LIST % 'false', things=ordered)
    b, d = hud.widget('a').children
    things.append(Thing('c'))
    [first, c, last] = hud.widget('a').children
    assert (first, c.text, last) == (b, 'c 1', d)
    backwards.value = True
    things[1] = Thing('d', 2)
    things.remove(Thing('c'))
    assert hud.widget('a').children == [d, b]
    assert [(row.text, row.rect.top) for row in (d, b)] == [('d 2', 0), ('b 1', 25)]


def test_a_list_scrolls_by_wheel_drag_and_bar_and_draws_nothing_outside(show):
    player, hud = show(LIST % 'false', things=ObservableList(Thing(str(n)) for n in range(40)))
    rows = hud.widget('a').children
    player.move((50, 50))
    player.post(pygame.MOUSEWHEEL, x=0, y=-1)
    assert rows[0].rect.top == -48
    assert not any(player.pixels((0, 100, 400, 200)))
    player.down((50, 80))
    player.move((50, 60))
    player.up((50, 60))
    assert rows[0].rect.top == -68
    player.down((197, 99))
    assert rows[-1].rect.bottom == 100


def test_a_log_follows_its_end_unless_the_player_has_scrolled_back(show):
    player, hud = show(LIST % 'true', things=ObservableList(Thing(str(n)) for n in range(10)))
    hud.things.append(Thing('new'))
    assert hud.widget('a').children[-1].rect.bottom == 100
    player.move((50, 50))
    player.post(pygame.MOUSEWHEEL, x=0, y=1)
    hud.things.append(Thing('newer'))
    assert hud.widget('a').children[-1].rect.bottom == 100 + 48 + 25


def test_an_entry_edits_its_signal_and_keeps_the_keys_until_enter(show):
    player, hud = show('widgets: [{type: entry, id: a, text: $name, max_length: 6, on_submit: say}]', name=Signal('Al'))
    player.click(hud.widget('a'))
    player.type('exandra')
    player.press('backspace', 'w')
    assert hud.name.value == 'Alexa'
    player.press('return', 'w')
    assert (hud.said, player.reached_game) == (['Alexa'], ['MouseUp', 'KeyDown'])
    hud.name.value = 'Bo'
    assert hud.widget('a').text == 'Bo'


def test_the_key_that_opens_a_chat_is_not_typed_and_enter_empties_it(show):
    player, hud = show('keys: {t: chat}\nwidgets: [{type: entry, id: line, on_submit: say}]')
    for words in ('hello', 'again'):
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_t))
        player.type('t')
        player.post(pygame.KEYUP, key=pygame.K_t)
        player.type(words)
        player.press('return')
    assert (hud.said, hud.widget('line').text) == (['hello', 'again'], '')


@pytest.mark.parametrize('typed', ['\u200d', '\u0301', '😀', 'שלום', '\0\n', 'W' * 300])
def test_whatever_is_typed_can_be_deleted_again(show, typed):
    player, hud = show('widgets: [{type: entry, id: a, max_length: 20}]')
    player.click(hud.widget('a'))
    player.type(typed)
    player.type('a')
    assert hud.widget('a').text.endswith(('a', 'W' * 20))
    player.press('left', 'end', *['backspace'] * len(hud.widget('a').text))
    assert hud.widget('a').text == ''


def test_typing_survives_a_resize(show):
    player, hud = show('widgets: [{type: entry, id: a, width: 50%}]')
    player.click(hud.widget('a'))
    player.type('ab')
    player.resize(600, 300)
    player.type('c')
    assert hud.widget('a').text == 'abc'


def test_a_font_that_is_none_is_named(show):
    with pytest.raises(ConfError, match='UI_FONT'):
        show('widgets: []', conf={'UI_FONT': __file__})


def test_pygame_gui_is_started_by_the_boot_and_not_by_the_first_frame(layout, monkeypatch):
    @UiDef(layout('widgets: [{type: panel, width: 50, height: 50, color: tomato}]'))
    class Hud(UiSubsystem): ...

    with open_window(SubsystemManager(Hud)) as window:
        monkeypatch.delattr('pygame_gui.UIManager')
        window.frame(0)
        assert window.surface.get_at((25, 25)) == pygame.Color('tomato')


def test_a_plain_list_or_tuple_is_shown_as_it_now_is(show):
    _, hud = show(LIST % 'false', things=[Thing('a'), Thing('b')])
    assert [row.text for row in hud.widget('a').children] == ['a 1', 'b 1']
    del hud.things[0]
    assert [row.text for row in hud.widget('a').children] == ['b 1']
    for things in (ObservableList([Thing('c')]), (Thing('d'), Thing('e')), None):
        hud.things = things
        assert [row.text for row in hud.widget('a').children] == [f'{thing.name} 1' for thing in things or ()]


def test_key_names_ignore_case_and_underscores_and_handlers_run_between_ticks(layout, start_manager):
    @UiDef(layout('keys: {F5: save, Left_Shift: save}'), kind='screen')
    class Menu(UiSubsystem):
        saves = ()

        def save(self):
            self.saves += (snapshot(self.manager),)  # which a tick would refuse

    manager = start_manager(Menu, conf={'UI_BACK_KEY': 'Tab'})
    menu = manager.get(Menu)
    menu.open()
    for key in ('f5', 'left shift', 'tab'):
        manager.events.emit(KeyDown(key))
    assert (len(menu.saves), menu.is_open) == (2, False)
