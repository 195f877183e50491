"""The pygame side of an open window."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pygame

from ...base.errors import UsageError
from ...core.manager import SubsystemManager
from .audio import Audio
from .colors import Color
from .devices import EventTranslator
from .display import Display
from .drawing import Drawing
from .painting import color_of
from .renderers import Renderers


class PygameWindow:
    def __init__(self, display: Display) -> None:
        self.devices = EventTranslator(display)

    @property
    def surface(self) -> pygame.Surface:
        surface = pygame.display.get_surface()
        assert surface is not None
        return surface

    def clear(self, color: Color) -> None:
        self.surface.fill(color_of(color))

    def flip(self) -> None:
        pygame.display.flip()

    def save(self, path: str | os.PathLike[str]) -> None:
        try:
            with open(path, 'wb') as file:  # SDL's own errors don't give the cause
                pygame.image.save(self.surface, file, Path(path).name)
        except OSError as error:
            raise UsageError(f"Can't write the screenshot to {str(path)!r}: {error.strerror}.") from None


@contextmanager
def open_pygame_window(manager: SubsystemManager, renderers: Renderers) -> Iterator[PygameWindow]:
    if pygame.display.get_init() and pygame.display.get_surface():
        raise UsageError('A window is already open, and a process can have only one.\n  Close it first.')
    display, conf = manager.get(Display), manager.conf
    with ExitStack() as undo:
        # Not pygame.quit(), which would invalidate the fonts that a game has kept.
        undo.callback(pygame.display.quit)
        undo.callback(pygame.mixer.quit)
        os.environ.setdefault('SDL_IME_SHOW_UI', '1')  # or Windows hides an IME's candidates
        pygame.init()  # skips what it can't start, such as the mixer if there is no device
        try:
            pygame.display.init()
            pygame.display.set_caption(conf['MOD_NAME'] if conf['WINDOW_TITLE'] is None else conf['WINDOW_TITLE'])
            display.size = pygame.display.set_mode(conf['WINDOW_SIZE'], pygame.RESIZABLE).get_size()
        except pygame.error as error:
            raise UsageError(
                f"Can't open a window: {error}.\n  To draw without a display, set SDL_VIDEODRIVER=dummy."
            ) from None
        display.is_open, display.has_audio = True, pygame.mixer.get_init() is not None
        display.driver, display.desktop_size = pygame.display.get_driver(), pygame.display.get_desktop_sizes()[0]
        undo.callback(_forget_window, manager, display)
        window = PygameWindow(display)
        undo.callback(window.devices.close)
        Drawing(manager, renderers, lambda: window.surface).install(undo)
        yield window


def _forget_window(manager: SubsystemManager, display: Display) -> None:
    display.is_open = display.focused = display.has_audio = False
    if isinstance(audio := manager.built(Audio), Audio):
        audio.stop_all()  # while there is still a mixer
