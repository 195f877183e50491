"""`ReplayWindow`: the window of a replay, which gets its input from the recording and not from the devices."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from unittest import mock

from ..base.errors import UsageError
from ..event.event import Event
from ..host import Window

_NO_DEVICES = {'SDL_VIDEODRIVER': 'dummy', 'SDL_AUDIODRIVER': 'dummy'}
_MAX_POSTED = 256


@contextmanager
def open_replay_window(window: Window, *, visible: bool) -> Iterator['ReplayWindow']:
    """A window that isn't visible draws to memory. It must still draw, because a click needs the UI's layout."""
    with nullcontext() if visible else mock.patch.dict(os.environ, _NO_DEVICES), window.opened():
        yield ReplayWindow(window, visible)


class ReplayWindow:
    def __init__(self, window: Window, visible: bool) -> None:
        import pygame  # `Window.opened` has checked that it is installed

        if pygame.display.get_driver() in ('offscreen', 'dummy') and not os.environ.get('SDL_VIDEODRIVER'):
            raise UsageError('There is no screen to open a window on.\n  Without --window, a replay needs none.')
        self.was_closed = False
        self.draw = window.draw
        self._pygame, self._window, self._visible = pygame, window, visible
        self._posted: defaultdict[int, deque[Any]] = defaultdict(lambda: deque(maxlen=_MAX_POSTED))
        self.resize(pygame.display.get_window_size())

    def resize(self, size: tuple[int, int]) -> None:
        """The user can't resize it, because that would move the widgets away from the recorded clicks."""
        surface = self._pygame.display.set_mode(size)
        if not self._visible:
            surface.set_clip((0, 0, 0, 0))  # nobody sees the pixels, and painting them is most of a frame

    def poll(self) -> None:
        """Drops the real input, except for closing the window. It keeps the events that the game has posted."""
        for raw in self._pygame.event.get():
            if raw.type >= self._pygame.USEREVENT:
                self._posted[raw.type].append(raw)
            elif raw.type == self._pygame.QUIT and self._visible:
                self.was_closed = True

    def deliver(self, kind: int, attributes: dict[str, Any], event: Event | None) -> None:
        pygame = self._pygame
        raw = pygame.Event(kind, {name: tuple(v) if type(v) is list else v for name, v in attributes.items()})
        if kind in (pygame.KEYDOWN, pygame.KEYUP):
            pygame.key.set_mods(attributes.get('mod') or 0)  # a text entry asks for them
        elif kind >= pygame.USEREVENT:
            self.poll()
            if self._posted[kind]:  # the game has posted it again, with the objects that a file can't hold
                raw = self._posted[kind].popleft()
        self._window.deliver(raw, event)
