import textwrap
from contextlib import ExitStack

import pygame
import pytest

from architect import SubsystemManager
from architect.host import KeyDown, MouseDown, MouseUp, open_window


class Player:
    """Works a window through pygame's own event queue."""

    def __init__(self, manager, window):
        self.manager, self.window, self.get = manager, window, manager.get
        self.reached_game = []
        for kind in (KeyDown, MouseDown, MouseUp):
            manager.events.on(kind, lambda event: event.prevented or self.reached_game.append(type(event).__name__))
        self.frame()

    def frame(self, seconds=1 / 60):
        self.window.frame(seconds)

    def post(self, kind, **values):
        pygame.event.post(pygame.Event(kind, values))
        self.frame()

    def down(self, point):
        self.post(pygame.MOUSEBUTTONDOWN, button=1, pos=point)

    def up(self, point):
        self.post(pygame.MOUSEBUTTONUP, button=1, pos=point)

    def move(self, point, by=(0, 0)):
        self.post(pygame.MOUSEMOTION, pos=point, rel=by)

    def click(self, widget):
        point = widget.rect.center
        self.down(point)
        self.up(point)

    def press(self, *names):
        for name in names:
            self.post(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=0)
            self.post(pygame.KEYUP, key=pygame.key.key_code(name), mod=0)

    def type(self, text):
        self.post(pygame.TEXTINPUT, text=text)

    def resize(self, width, height):
        pygame.display.set_mode((width, height), pygame.RESIZABLE)
        self.frame()

    def pixel(self, point):
        return tuple(self.window.surface.get_at(point))[:3]

    def pixels(self, rect):
        return pygame.image.tobytes(self.window.surface.subsurface(rect), 'RGB')


@pytest.fixture
def layout(tmp_path):
    """`layout(text)` writes a file and returns its path."""

    def write(text, name='ui.yaml'):
        (tmp_path / name).write_text(textwrap.dedent(text).lstrip('\n'), 'utf-8')
        return tmp_path / name

    return write


@pytest.fixture
def play(monkeypatch):
    """`play(*subsystems, **conf)` opens a window of 400 by 300, and returns its `Player`."""
    monkeypatch.setenv('SDL_AUDIODRIVER', 'absent')  # closing even the dummy one is a real wait
    with ExitStack() as stack:

        def start(*subsystems, **conf):
            manager = SubsystemManager(*subsystems, conf={'WINDOW_SIZE': (400, 300), **conf})
            return Player(manager, stack.enter_context(open_window(manager)))

        yield start
