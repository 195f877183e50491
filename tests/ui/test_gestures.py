import pygame
import pytest

from architect.ui import ObservableList, Signal, UiDef, UiSubsystem


@pytest.fixture
def pad(layout, play):
    text = """
        widgets:
          - {type: panel, id: pad, at: [10, 10], width: 100, height: 100, enabled: $is_on, on_click: click,
             on_down: down, on_drag: drag, on_drop: drop, on_long_press: hold, children: [{type: label, text: In}]}
          - {type: label, at: [10, 200], width: 100, text: Here, on_move: move}
          - {type: label, id: plain, at: [10, 250], text: Plain}
          - {type: list, id: rows, items: $things, at: [200, 0], width: 100,
             row: {type: button, text: $item, on_click: discard, on_drop: swap}}
        """

    @UiDef(layout(text))
    class Pad(UiSubsystem):
        def on_init(self):
            self.log, self.is_on, self.things = [], Signal(True), ObservableList('abc')

        def click(self, gesture):
            self.log.append(('click', gesture.local))

        def down(self):
            self.log.append('down')

        def drag(self, gesture):
            self.log.append(('drag', gesture.delta))

        def drop(self, gesture):
            self.log.append(('drop', gesture.delta))

        def hold(self):
            self.log.append('hold')

        def move(self, gesture):
            self.log.append(('move', gesture.position))

        def discard(self, item):
            self.things.remove(item)

        def swap(self, item, gesture):
            self.log.append((item, gesture.over))

    player = play(Pad)
    return player, player.get(Pad)


def test_a_press_that_wobbles_is_a_click_that_the_game_does_not_get(pad):
    player, ui = pad
    player.down((30, 30))
    player.move((32, 33))
    player.up((32, 33))
    assert (ui.log, player.reached_game) == (['down', ('click', (22, 23))], ['MouseUp'])


def test_a_click_on_a_plain_label_is_the_games(pad):
    player, ui = pad
    player.click(ui.widget('plain'))
    assert player.reached_game == ['MouseDown', 'MouseUp']


def test_a_drag_goes_on_outside_the_widget_and_is_no_click_or_long_press(pad):
    player, ui = pad
    player.down((30, 30))
    player.move((150, 30))
    player.frame(1)
    player.move((50, 40))
    player.up((50, 40))
    assert ui.log == ['down', ('drag', (120, 0)), ('drag', (-100, 10)), ('drop', (20, 10))]


def test_a_long_press_fires_once_at_half_a_second_also_while_paused(pad):
    player, ui = pad
    ui.time.paused = True
    player.down((30, 30))
    player.frame(0.45)
    assert ui.log == ['down']
    player.frame(0.05)
    player.frame(1)
    player.up((30, 30))
    assert ui.log == ['down', 'hold']


def test_moves_are_told_only_over_the_widget(pad):
    player, ui = pad
    player.move((20, 210))
    player.move((150, 210))
    assert ui.log == [('move', (20, 210))]


def test_a_disabled_widget_takes_the_click_and_does_nothing(pad):
    player, ui = pad
    ui.is_on.value = False
    player.click(ui.widget('pad'))
    assert (ui.log, player.reached_game) == ([], ['MouseUp'])


def test_losing_focus_ends_a_press(pad):
    player, ui = pad
    player.down((30, 30))
    player.post(pygame.WINDOWFOCUSLOST)
    player.frame(1)
    player.up((30, 30))
    assert ui.log == ['down']


def test_a_tap_clicks_once_though_sdl_repeats_it_as_a_mouse(pad):
    player, ui = pad
    for finger, mouse in ((pygame.FINGERDOWN, pygame.MOUSEBUTTONDOWN), (pygame.FINGERUP, pygame.MOUSEBUTTONUP)):
        player.post(mouse, button=1, pos=(40, 30), touch=True)
        player.post(finger, finger_id=4, x=0.1, y=0.1)
    assert ui.log == ['down', ('click', (30, 20))]


def test_a_rows_handlers_get_its_item_and_the_one_dropped_on(pad):
    player, ui = pad
    a, b, c = ui.widget('rows').children
    player.down(a.rect.center)
    player.move(c.rect.center)
    player.up(c.rect.center)
    player.click(b)
    assert (ui.log, list(ui.things)) == ([('a', 'c')], ['a', 'c'])


def test_a_row_that_goes_in_mid_press_passes_no_click_to_the_next(pad):
    player, ui = pad
    point = ui.widget('rows').children[0].rect.center
    player.down(point)
    del ui.things[0]
    player.frame()
    player.up(point)
    assert list(ui.things) == ['b', 'c']
