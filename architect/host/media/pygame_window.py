"""The pygame side of an open window."""

import os
import warnings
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
from .letterbox import Letterbox
from .painting import color_of
from .renderers import Renderers


class PygameWindow:
    def __init__(self, display: Display) -> None:
        self.devices = EventTranslator(display)
        self.vsync_rate = 0
        """The most frames in a second that vsync may give, or 0 if it is off."""
        self._has_screen = display.driver not in ('dummy', 'offscreen')
        self._is_fullscreen = self._has_vsync = self._was_replaced = False
        self._windowed_size = display.size
        self._scaling: tuple[tuple[int, int] | None, bool] = None, False
        self._letterbox: Letterbox | None = None

    @property
    def surface(self) -> pygame.Surface:
        return self._letterbox.surface if self._letterbox else _window_surface()

    def set_mode(self, fullscreen: bool, vsync: bool) -> None:
        vsync = vsync and self._has_screen
        if (fullscreen, vsync) == (self._is_fullscreen, self._has_vsync):
            return
        if not self._is_fullscreen:
            self._windowed_size = pygame.display.get_window_size()
        with warnings.catch_warnings(action='ignore'):  # of a slow renderer, and that from_display_module is deprecated
            if vsync != self._has_vsync:
                pygame.display.set_mode(self._windowed_size, pygame.RESIZABLE, vsync=vsync)
                self._was_replaced = True
                _announce_size()
            # For fullscreen, set_mode would replace the window too, and toggle_fullscreen changes the resolution.
            window = pygame.Window.from_display_module()
        if fullscreen:
            window.set_fullscreen(desktop=True)
        else:
            window.set_windowed()
        self._is_fullscreen, self._has_vsync = fullscreen, vsync
        self.vsync_rate = max(60, *pygame.display.get_desktop_refresh_rates()) if vsync else 0

    def set_scaling(self, logical_size: tuple[int, int] | None, integer_scale: bool) -> None:
        if (logical_size, integer_scale) != self._scaling:
            self._scaling = logical_size, integer_scale
            self._letterbox = Letterbox(logical_size, integer_scale) if logical_size else None
            _announce_size()

    def poll(self) -> list[pygame.event.Event]:
        events = self.devices.poll()
        if self._was_replaced:  # it is the old window that lost the focus, and a game must not pause for that
            events = [raw for raw in events if raw.type != pygame.WINDOWFOCUSLOST]
            self._was_replaced = False
        if self._letterbox:
            for raw in events:
                self._letterbox.convert(raw, _window_surface())
        return events

    def to_window(self, rect: pygame.Rect) -> pygame.Rect:
        return self._letterbox.to_window(rect, _window_surface()) if self._letterbox else rect

    def clear(self, color: Color) -> None:
        self.surface.fill(color_of(color))

    def flip(self) -> None:
        if self._letterbox:
            self._letterbox.show(_window_surface())
        pygame.display.flip()

    def save(self, path: str | os.PathLike[str]) -> None:
        try:
            with open(path, 'wb') as file:  # SDL's own errors don't give the cause
                pygame.image.save(self.surface, file, Path(path).name)
        except OSError as error:
            raise UsageError(f"Can't write the screenshot to {str(path)!r}: {error.strerror}.") from None


def _window_surface() -> pygame.Surface:
    surface = pygame.display.get_surface()
    assert surface is not None
    return surface


def _announce_size() -> None:
    """The event updates `Display.size`, and is recorded for a replay."""
    width, height = pygame.display.get_window_size()
    pygame.event.post(pygame.event.Event(pygame.WINDOWSIZECHANGED, x=width, y=height))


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
