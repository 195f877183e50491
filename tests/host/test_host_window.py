import ctypes
import subprocess
import sys

import pygame
import pytest

from architect import ConfError, EventListener, Subsystem, SubsystemManager, UsageError
from architect.host import Camera, Display, Window, open_window
from architect.plugins import event as typed


def post(kind, **fields):
    pygame.event.post(pygame.event.Event(kind, **fields))


def listen_to_all(manager, window):
    window.frame(0)  # past what a new window reports
    heard = []
    for name in set(typed.__all__) - {'EventPlugin'}:
        manager.events.on(getattr(typed, name), heard.append)
    return heard


@pytest.mark.parametrize(
    ('kind', 'fields', 'expected'),
    [
        (pygame.KEYDOWN, {'key': pygame.K_z, 'scancode': pygame.KSCAN_W}, [typed.KeyDown('w')]),  # a French keyboard
        (pygame.KEYUP, {'key': 0, 'scancode': pygame.KSCAN_LSHIFT}, [typed.KeyUp('left shift')]),
        (pygame.KEYDOWN, {'key': 0, 'scancode': pygame.KSCAN_GRAVE}, [typed.KeyDown('`')]),
        (pygame.KEYDOWN, {'key': 0, 'scancode': 300}, [typed.KeyDown('scancode 300')]),
        (pygame.KEYDOWN, {'key': pygame.K_SPACE}, [typed.KeyDown('space')]),
        (pygame.TEXTINPUT, {'text': 'é'}, [typed.TextTyped('é')]),
        (pygame.MOUSEBUTTONDOWN, {'button': 3, 'pos': (1, 2)}, [typed.MouseDown('right', (1, 2))]),
        (pygame.MOUSEBUTTONUP, {'button': pygame.BUTTON_X1, 'pos': (1, 2)}, [typed.MouseUp('x1', (1, 2))]),
        (pygame.MOUSEBUTTONDOWN, {'button': pygame.BUTTON_WHEELUP, 'pos': (1, 2)}, []),
        (pygame.MOUSEMOTION, {'pos': (5, 6), 'rel': (1, 0)}, [typed.MouseMoved((5, 6), (1, 0))]),
        (pygame.MOUSEWHEEL, {'x': 0, 'y': -1}, [typed.MouseWheel(0, -1)]),
        (pygame.FINGERDOWN, {'finger_id': 7, 'x': 0.5, 'y': 0.25}, [typed.TouchDown(7, (50, 25))]),
        (pygame.FINGERUP, {'finger_id': 7, 'x': 0.5, 'y': 0.25}, [typed.TouchUp(7, (50, 25))]),
        (
            pygame.FINGERMOTION,
            {'finger_id': 7, 'x': 1, 'y': 0, 'dx': 0.5, 'dy': 0},
            [typed.TouchMoved(7, (100, 0), (50, 0))],
        ),
        (pygame.WINDOWSIZECHANGED, {'x': 30, 'y': 40}, [typed.WindowResized(30, 40)]),
        (pygame.WINDOWFOCUSLOST, {}, [typed.FocusLost()]),
        (pygame.WINDOWFOCUSGAINED, {}, [typed.FocusGained()]),
        (pygame.USEREVENT, {}, []),
    ],
)
def test_a_pygame_event_arrives_as_a_typed_one(play, kind, fields, expected):
    manager, window = play()
    heard = listen_to_all(manager, window)
    post(kind, **fields)
    window.frame(0)
    assert heard == expected


def test_the_repeats_that_a_text_field_turns_on_are_no_presses(play):
    manager, window = play()
    heard = listen_to_all(manager, window)
    pygame.key.set_repeat(500, 25)
    for kind in (pygame.KEYDOWN, pygame.KEYDOWN, pygame.KEYUP, pygame.KEYDOWN):
        post(kind, key=pygame.K_a)
    window.frame(0)
    pygame.key.set_repeat()
    assert heard == [typed.KeyDown('a'), typed.KeyUp('a'), typed.KeyDown('a')]


def test_gamepads_come_and_go_and_a_new_one_takes_the_free_number(sdl, play):
    manager, window = play()
    heard = listen_to_all(manager, window)
    if manager.get(Display).gamepads:
        pytest.skip('a real gamepad is plugged in')

    def plug_in():
        index = sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)
        window.frame(0)
        return index

    first, second = plug_in(), plug_in()
    assert [(type(each), each.pad) for each in heard if not isinstance(each, typed.GamepadAxis)] == [
        (typed.GamepadConnected, 0),
        (typed.GamepadConnected, 1),
    ]
    stick = ctypes.c_void_p(sdl.SDL_JoystickOpen(second))
    sdl.SDL_JoystickSetVirtualButton(stick, pygame.CONTROLLER_BUTTON_DPAD_LEFT, 1)
    sdl.SDL_JoystickSetVirtualAxis(stick, pygame.CONTROLLER_AXIS_RIGHTY, -32768)
    window.frame(0)
    sdl.SDL_JoystickClose(stick)
    assert typed.GamepadDown('dpad_left', 1) in heard
    assert typed.GamepadAxis('right_y', -1, 1) in heard

    sdl.SDL_JoystickDetachVirtual(first)
    window.frame(0)
    assert typed.GamepadDisconnected(0) in heard
    assert list(manager.get(Display).gamepads) == [1]
    plug_in()
    assert sorted(manager.get(Display).gamepads) == [0, 1]


def test_closing_the_window_stops_the_manager_unless_that_is_prevented(play):
    manager, window = play()
    manager.events.on(typed.Quit, lambda event: event.prevent(), once=True)
    post(pygame.QUIT)
    window.frame(0.05)
    assert manager.running
    post(pygame.QUIT)
    post(pygame.KEYDOWN, key=pygame.K_a)
    window.run()
    assert (manager.running, manager.time.tick) == (False, 1)


def test_an_intercepted_event_is_born_prevented_until_the_interceptor_goes(play):
    @Subsystem
    class Menu:
        def __init__(self, window: Window):
            window.intercept(lambda raw: raw.type == pygame.KEYDOWN and raw.key == pygame.K_a)

    manager, window = play(Menu)
    heard = listen_to_all(manager, window)
    post(pygame.KEYDOWN, key=pygame.K_a)
    post(pygame.KEYDOWN, key=pygame.K_b)
    window.frame(0)
    manager.remove_subsystem(Menu)
    post(pygame.KEYDOWN, key=pygame.K_a)
    window.frame(0)
    assert [(each.key, each.prevented) for each in heard] == [('a', True), ('b', False), ('a', False)]


def test_a_frame_is_events_then_ticks_then_drawing_and_the_surface_is_there_at_boot(play):
    steps = []

    @Subsystem
    class Game:
        def __init__(self, window: Window):
            steps.append(window.surface.size)

        @EventListener(typed.KeyDown)
        def pressed(self, event):
            steps.append(event.key)

        def on_update(self, dt):
            steps.append('tick')

        def on_render(self, dt):
            steps.append(dt)

    _, window = play(Game)
    post(pygame.KEYDOWN, key=pygame.K_a)
    window.frame(0.125)
    assert steps == [(100, 100), 'a', 'tick', 'tick', 0.125]


def test_the_display_and_the_camera_follow_the_window(play):
    manager, window = play(WINDOW_SIZE=[200, 100], MOD_NAME='maze')
    display, camera = manager.get(Display), manager.get(Camera)
    assert (display.is_open, display.driver, pygame.display.get_caption()[0]) == (True, 'dummy', 'maze')
    camera.x, camera.y, camera.zoom = 10, 20, 4
    assert (camera.to_screen((11, 19)), camera.to_world((104, 46))) == ((104, 46), (11, 19))
    window.frame(0)
    post(pygame.WINDOWSIZECHANGED, x=40, y=60)
    post(pygame.WINDOWFOCUSLOST)
    post(pygame.MOUSEMOTION, pos=(3, 4))
    window.frame(0.02)
    assert (camera.to_screen((10, 20)), display.focused, display.mouse, display.fps) == ((20, 30), False, (3, 4), 50)
    with pytest.raises(UsageError, match='zoom'):
        camera.zoom = 0


def test_a_second_window_is_refused_and_the_first_is_unharmed(play):
    manager, window = play(WINDOW_TITLE='First')
    with pytest.raises(UsageError, match='already open'), open_window(SubsystemManager()):
        pass
    window.frame(0.05)
    assert (manager.time.frame, pygame.display.get_caption()[0]) == (1, 'First')


def test_a_failed_boot_closes_the_window(play):
    @Subsystem
    class Broken:
        def on_init(self):
            raise KeyError

    with pytest.raises(KeyError):
        play(Broken)
    assert not pygame.display.get_init()


@pytest.mark.parametrize(
    'conf', [{'WINDOW_SIZE': 800}, {'WINDOW_SIZE': (0, 5)}, {'FRAME_RATE': 0}, {'WINDOW_TITLE': 3}, {'WINDOW_SIZ': 1}]
)
def test_a_bad_window_key_is_a_boot_error_even_with_no_window(conf):
    with pytest.raises(ConfError, match=next(iter(conf))):
        SubsystemManager(conf=conf).start()


def test_the_event_plugin_is_on_by_default_and_the_services_work_without_pygame():
    script = """
import sys
sys.modules['pygame'] = None
from architect import SubsystemManager
from architect.host import Audio, Camera, DebugShapes, Images, Sprite, Window
with SubsystemManager() as manager:
    manager.get(Images).add('hero', lambda: 1 / 0)
    manager.get(Audio).add('click', [0, 1])
    manager.get(Audio).play('click').cancel()
    manager.get(DebugShapes).circle((0, 0), 5)
    Sprite('hero')
    manager.render()
    print(list(manager.plugins), manager.get(Window).surface, manager.get(Camera).to_screen((0, 0)))
"""
    result = subprocess.run([sys.executable, '-c', script], capture_output=True, text=True, timeout=60)
    assert result.stdout == "['event'] None (480.0, 320.0)\n", result.stderr
