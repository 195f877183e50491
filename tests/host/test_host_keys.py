"""The names and labels of keys, and local players, against SDL itself."""

import ctypes
import os
import shutil
import subprocess
import sys

import pygame
import pytest
from headless import missing

from architect.host import KEY_NAMES, Display, KeyDown, find_key
from architect.plugins.input import Action, Context, Input


def press(manager, window, **fields):
    heard = []
    manager.events.on(KeyDown, heard.append, once=True)
    pygame.event.post(pygame.Event(pygame.KEYDOWN, fields))
    window.frame(0)
    return heard[0].key


def test_the_names_that_arrive_are_exactly_the_documented_ones(play):
    game = play()
    assert {press(*game, key=0, scancode=code) for code in range(1, 512)} == set(KEY_NAMES) - {'scancode 0'}


def test_each_named_key_has_the_name_of_the_key_that_sdl_puts_at_its_scancode(sdl, play):
    game = play()
    names = {code: press(*game, key=0, scancode=code) for code in range(1, 512)}
    assert (names.pop(101), names[83]) == ('menu', 'num lock')
    named = {code: name for code, name in names.items() if not name.startswith('scancode')}
    assert {code: press(*game, key=sdl.SDL_GetKeyFromScancode(code)) for code in named} == named


@pytest.mark.parametrize(
    ('written', 'name'),
    [
        ('scancode 101', 'menu'),
        ('NumLock', 'num lock'),
        ('Shift + CTRL + Page_Up', 'ctrl+shift+page up'),
        ('alt+keypad +', 'alt+keypad +'),
        ('ctrl+', None),
    ],
)
def test_find_key_gives_the_standard_name(written, name):
    assert find_key(written) == name


@pytest.mark.parametrize(
    ('key', 'label'),
    [
        ('w', 'W'),
        ('return', 'Enter'),
        ('f10', 'F10'),
        ('Shift+Ctrl+page_up', 'Ctrl+Shift+Page Up'),
        ('ctrl+keypad +', 'Ctrl+Keypad +'),
        ('alt+mouse left', 'Alt+Left Click'),
        ('gamepad a', 'A'),
        ('gamepad right_trigger', 'RT'),
        ('gamepad dpad_up', 'D-pad Up'),
    ],
)
def test_a_key_has_a_label(play, key, label):
    manager, _ = play()
    assert manager.get(Display).key_label(key) == label


LAYOUTS = """
import subprocess
from architect import SubsystemManager
from architect.host import Display, KeyDown, open_window

manager, heard = SubsystemManager(), []
manager.events.on(KeyDown, lambda event: heard.append(event.key))
with open_window(manager) as window:
    display = manager.get(Display)
    subprocess.run(['xdotool', 'mousemove', '320', '240'], check=True)
    window.run(until=lambda: display.focused)
    for layout in 'fr', 'ru', 'de':
        heard.clear()
        subprocess.run(['setxkbmap', layout], check=True)
        subprocess.run(['xdotool', 'key', '25', '135', '77'], check=True)  # X's codes for these three places
        window.run(until=lambda: len(heard) >= 3)
        print(*heard, *map(display.key_label, ['w', 'ctrl+z', '-']), sep=',')
"""


@pytest.mark.slow
def test_on_an_x_server_a_key_keeps_its_name_and_its_label_follows_the_layout():
    if not all(map(shutil.which, ['xvfb-run', 'xdotool', 'setxkbmap'])):
        missing('It needs xvfb-run, xdotool and setxkbmap.')
    env = os.environ | {'SDL_VIDEODRIVER': 'x11', 'PYTHONIOENCODING': 'utf-8'}
    command = ['xvfb-run', '-a', '-s', '-screen 0 640x480x24', 'timeout', '120', sys.executable, '-c', LAYOUTS]
    result = subprocess.run(command, env=env, capture_output=True, encoding='utf-8')
    assert result.stdout.splitlines()[-3:] == [
        'w,menu,num lock,Z,Ctrl+W,)',
        'w,menu,num lock,Ц,Ctrl+Я,-',
        'w,menu,num lock,W,Ctrl+Y,ß',
    ], result.stderr


def test_a_player_keeps_a_gamepad_that_comes_back_with_another_number(sdl, play):
    manager, window = play(PLUGINS=['$vendor.input'])
    window.frame(0)
    if manager.get(Display).gamepads:
        pytest.skip('a real gamepad is plugged in')
    controls = manager.get(Input)
    controls.define(Action('jump'), Context('main', {'jump': 'gamepad a'}))

    def hold_a(index):
        stick = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
        sdl.SDL_JoystickSetVirtualButton(stick, pygame.CONTROLLER_BUTTON_A, 1)
        window.frame(0.05)
        sdl.SDL_JoystickClose(stick)

    for _ in range(2):
        sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)
    player = controls.join(pad=1)
    window.frame(0.05)
    hold_a(1)
    assert (player.value('jump'), controls.value('jump')) == (True, False)

    for index in 1, 0:
        sdl.SDL_JoystickDetachVirtual(index)
    window.frame(0.05)
    assert (player.pad, player.value('jump')) == (None, False)

    index = sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)
    window.frame(0.05)
    hold_a(index)
    assert (player.pad, player.value('jump')) == (0, True)
