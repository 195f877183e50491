import json

import pygame
import pytest

from architect import Event, EventListener, Sched, SubsystemManager
from architect.host import KeyDown
from architect.ui import Screens, Signal, Sink, UiDef, UiSubsystem


class Hurt(Event):
    pass


class Recorder(UiSubsystem):
    def on_init(self):
        self.log = []

    def on_open(self):
        self.log.append('open')

    def on_close(self):
        self.log.append('close')

    def hit(self):
        self.log.append('hit')

    def other(self):
        self.log.append('other')


@pytest.fixture
def screens(layout):
    hud = 'keys: {escape: pause, h: hit}\nwidgets: [{type: button, id: a, text: Hit, on_click: hit}]'
    bag = "widgets: [{type: panel, anchor: center, width: 200, height: 200, color: '#ff0000'}]"
    menu = """
        keys: {q: close}
        widgets:
          - type: panel
            anchor: center
            color: '#0000ff'
            children:
              - {type: button, text: One, on_click: hit}
              - {type: button, text: Two, on_click: hit, enabled: false}
              - {type: button, text: Three, on_click: other}
        """

    @UiDef(layout(hud, 'hud.yaml'))
    class Hud(Recorder):
        def pause(self):
            self.manager.get(Menu).open()

    @UiDef(layout(bag, 'bag.yaml'), kind='screen')
    class Bag(Recorder): ...

    @UiDef(layout(menu, 'menu.yaml'), kind='modal')
    class Menu(Recorder): ...

    return Hud, Bag, Menu


def test_the_back_key_closes_the_top_screen_and_is_then_free(screens, play):
    player = play(*screens)
    _, bag, menu = map(player.get, screens)
    menu.open()
    bag.open()
    menu.open()
    stacks = [player.get(Screens).stack]
    for _ in range(3):
        player.press('escape')
        stacks.append(player.get(Screens).stack)
    assert stacks == [[bag, menu], [bag], [], [menu]]
    assert (menu.log, player.reached_game) == (['open', 'close', 'open'], [])


@pytest.mark.parametrize(
    ('index', 'hud_log', 'game_log'), [(1, ['hit', 'hit'], ['MouseUp', 'MouseDown', 'KeyDown']), (2, [], ['MouseUp'])]
)
def test_only_a_modal_keeps_clicks_and_keys_from_the_hud_and_the_game(screens, play, index, hud_log, game_log):
    player = play(*screens)
    hud = player.get(screens[0])
    player.get(screens[index]).open()
    player.click(hud.widget('a'))
    player.down((390, 290))
    player.press('h', 'w')
    assert (hud.log, player.reached_game) == (hud_log, game_log)


def test_the_top_screen_is_drawn_over_the_others(screens, play):
    player = play(*screens)
    _, bag, menu = map(player.get, screens)
    bag.open()
    menu.open()
    player.frame()
    assert player.pixel((200, 85)) == (0, 0, 255)
    assert 0 < player.pixel((110, 150))[0] < 200
    bag.open()
    player.frame()
    assert player.pixel((200, 85)) == player.pixel((200, 150)) == (255, 0, 0)


def test_the_keyboard_and_a_gamepad_work_a_modals_buttons(screens, play):
    player = play(*screens)
    menu = player.get(screens[2])
    menu.open()
    player.press('return', 'down', 'return', 'down', 'return')
    for button in (pygame.CONTROLLER_BUTTON_DPAD_DOWN, pygame.CONTROLLER_BUTTON_A, pygame.CONTROLLER_BUTTON_B):
        player.post(pygame.CONTROLLERBUTTONDOWN, button=button, instance_id=0)
    assert menu.log == ['open', 'hit', 'other', 'hit', 'close']


def test_shortcuts_are_spelled_as_the_window_spells_keys(layout, play):
    names = ['1', '\\', 'return', 'keypad enter', 'keypad 5', 'f12', 'left shift', 'page up']
    player = play(Hud := UiDef(layout(json.dumps({'keys': dict.fromkeys(names, 'hit')})))(type('Hud', (Recorder,), {})))
    for name in ('1', 'BACKSLASH', 'RETURN', 'KP_ENTER', 'KP_5', 'F12', 'LSHIFT', 'PAGEUP'):
        player.post(pygame.KEYDOWN, key=0, scancode=getattr(pygame, f'KSCAN_{name}'))
    assert player.get(Hud).log == ['hit'] * len(names)


def test_the_stack_works_with_no_window_and_another_back_key(screens):
    with SubsystemManager(*screens, conf={'UI_BACK_KEY': 'backspace'}) as manager:
        manager.events.emit(KeyDown('escape'))
        assert manager.get(Screens).is_modal
        assert manager.events.emit(KeyDown('backspace')).prevented
        assert manager.get(Screens).top is None


def test_a_removed_screen_leaves_the_stack_and_can_be_added_again(screens, play):
    player = play(*screens)
    player.get(screens[2]).open()
    player.frame()
    player.manager.remove_subsystem(screens[2])
    player.press('w')
    assert (player.reached_game, player.pixel((200, 85))) == (['KeyDown'], (0, 0, 0))
    player.manager.add_subsystem(screens[2]).open()
    player.frame()
    assert player.pixel((200, 85)) == (0, 0, 255)


def test_a_reset_starts_with_an_empty_stack_and_a_working_hud(screens, play):
    player = play(*screens)
    player.get(screens[2]).open()
    player.manager.request_reset()
    player.frame(0.1)
    hud = player.get(screens[0])
    player.click(hud.widget('a'))
    assert (player.get(Screens).stack, hud.log) == ([], ['hit'])


def test_listeners_schedules_and_sinks_work_on_a_screen_that_refuses_to_go_back(layout, play):
    @UiDef(layout('widgets: [{type: label, id: a, text: $ticks}]'), kind='modal')
    class GameOver(UiSubsystem):
        def on_init(self):
            self.ticks, self.seen = Signal(0), []

        def on_back(self): ...

        @EventListener(Hurt)
        def die(self):
            self.open()

        @Sched.Tick()
        def count(self):
            self.ticks.value += self.is_open

        @Sink
        def watch(self):
            self.seen.append(self.manager.get(Screens).is_modal)

    player = play(GameOver)
    screen = player.get(GameOver)
    player.manager.events.emit(Hurt())
    player.manager.tick(3)
    assert screen.widget('a').text == '3'
    player.press('escape')
    assert screen.seen == [False, True]


def test_a_logged_fault_in_one_screen_spares_the_others(screens, layout, play, caplog):
    @UiDef(layout('widgets: [{type: label, text: $broken}]'))
    class Faulty(UiSubsystem):
        @property
        def broken(self):
            return 1 / 0

    player = play(Faulty, *screens, ON_ERROR='log')
    player.press('escape')
    assert player.pixel((200, 85)) == (0, 0, 255)
    assert 'Faulty.layout raised ZeroDivisionError' in caplog.text


def test_a_button_may_stop_the_manager(layout, play):
    @UiDef(layout('widgets: [{type: button, id: a, on_click: leave, on_long_press: leave}]'))
    class Quitter(UiSubsystem):
        def leave(self):
            self.manager.stop()

    player = play(Quitter)
    player.click(player.get(Quitter).widget('a'))
    assert not player.manager.running
