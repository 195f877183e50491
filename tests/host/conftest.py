import ctypes
from contextlib import ExitStack
from pathlib import Path

import pygame
import pytest

from architect import SubsystemManager
from architect.host import open_window


@pytest.fixture
def play(monkeypatch):
    """`play(*sources, **conf)` gives a manager and its window, 100 by 100 pixels, with no screen and no sound."""
    monkeypatch.setenv('SDL_AUDIODRIVER', 'absent')  # closing even the dummy one is a real wait
    with ExitStack() as stack:

        def start(*sources, side='both', **conf):
            conf = {'WINDOW_SIZE': (100, 100), 'PLUGINS': ['$vendor.appearance'], **conf}
            manager = SubsystemManager(*sources, conf=conf, side=side)
            return manager, stack.enter_context(open_window(manager))

        yield start


@pytest.fixture
def sdl(monkeypatch):
    """The SDL library that pygame has loaded, which can make virtual gamepads."""
    monkeypatch.setenv('SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS', '1')
    packages = Path(pygame.__file__).parent.parent
    found = [*packages.glob('pygame*.libs/libSDL2-2*'), *packages.glob('pygame/SDL2.dll')]
    if not found:
        pytest.skip("this pygame's SDL is not where its Linux and Windows wheels keep it")
    library = ctypes.CDLL(str(found[0]))
    library.SDL_JoystickOpen.restype = ctypes.c_void_p
    return library
