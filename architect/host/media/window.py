"""`Window` and `open_window`. pygame is imported only when a window opens."""

from __future__ import annotations

import importlib.util
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ...base.errors import UsageError
from ...base.internal import internal
from ...base.method import require_callback
from ...base.runner import Runner
from ...base.scope import Callback, Handle
from ...base.service import Service
from ...base.time import checked_amount
from ...core.config.keys import is_window_size
from ...core.manager import SubsystemManager
from ..threads import offload_threads
from .colors import Color
from .display import Display
from .events import Quit, TextTyped
from .renderers import Draw, Layers, Renderers
from .settable import settable
from .text_input import TextInput

if TYPE_CHECKING:
    import pygame

    from ...event.event import Event
    from .pygame_window import PygameWindow

_FPS_SMOOTHING = 0.05  # the weight of the newest frame in the moving average


@Service
@settable('background', 'fullscreen', 'vsync', 'logical_size', 'integer_scale')
class Window:
    """The service for the game's window: its surface, its frames and its renderers.

    Every manager has one, even a server. Until a host opens it, `surface` is None. Each frame starts by filling the
    surface with the colour `background`. A change of `fullscreen`, `vsync`, `logical_size` or `integer_scale` takes
    effect at the start of the next frame.
    """

    def __init__(self, manager: SubsystemManager, display: Display, runner: Runner) -> None:
        self.background: Color = 'black'
        self.fullscreen = False
        """Whether the window covers the desktop. The screen keeps its resolution."""
        self.vsync = False
        """Whether each frame waits for the screen's refresh, which then sets the pace in place of `FRAME_RATE`."""
        self.integer_scale = False
        """Whether `logical_size` is enlarged only by whole numbers, so that all its pixels have one size."""
        self._logical_size: tuple[int, int] | None = None
        self._manager, self._display, self._runner = manager, display, runner
        self._backend: PygameWindow | None = None
        self._interceptors: dict[Callback, None] = {}
        self._renderers = Renderers(runner)
        self._observer: Callable[[pygame.event.Event, Event | None], object] | None = None

    @property
    def surface(self) -> pygame.Surface | None:
        """The pygame surface to draw on, or None if the window is not open."""
        return self._backend.surface if self._backend else None

    @property
    def logical_size(self) -> tuple[int, int] | None:
        """The size that the game draws at, which is scaled to fit the window. With None, it is the window's own."""
        return self._logical_size

    @logical_size.setter
    def logical_size(self, size: tuple[int, int] | None) -> None:
        if size is not None and not is_window_size(size):
            raise UsageError(f'logical_size is a width and a height in whole pixels, such as (320, 180), not {size!r}.')
        self._logical_size = size and (size[0], size[1])

    def add_renderer(self, draw: Draw, layer: float | Layers = 0, *, overlay: bool = False) -> Handle:
        """Calls `draw(canvas)` in each frame of an open window, to draw in the world among the entities.

        It draws over everything on lower layers, and under the entities of its own `layer`. To draw on several layers,
        pass a function as `layer`: it gets the canvas once in each frame and returns the layers, and `draw` is called
        for each. With `overlay`, it draws after the render phases, where the debug shapes are on layer 0.

        It ends when the handle is cancelled, or with the subsystem or plugin that owns it. Its errors follow
        `ON_ERROR`. Raises `UsageError` if `draw` is not a plain function, or if a layer is not a number.
        """
        return self._renderers.add(draw, layer, overlay)

    def intercept(self, function: Callable[[pygame.event.Event], object]) -> Handle:
        """Calls `function` with each raw pygame event, before the typed event is emitted.

        If it returns True, the typed event is emitted with `prevented` already set.
        """
        require_callback(function, 'An interceptor')
        callback: Callback = Callback(function, lambda: self._interceptors.pop(callback))
        self._interceptors[callback] = None
        return self._runner.adopt(callback, function)

    def frame(self, seconds: float) -> None:
        """Runs one frame, `seconds` after the last: emits the events, runs the ticks that are due, and draws.

        Raises `UsageError` if the window is not open.
        """
        backend, manager = self._require_open(), self._manager
        manager.advance(0)  # raises if the manager isn't running
        if checked_amount(seconds, 'seconds'):
            average = 1 / self._display.fps if self._display.fps else seconds
            self._display.fps = 1 / (average + (seconds - average) * _FPS_SMOOTHING)
        # Not in `draw`, so that a replay keeps the size that was recorded.
        backend.set_mode(bool(self.fullscreen), bool(self.vsync))
        backend.set_scaling(self._logical_size, self.integer_scale)
        self._pump(backend)
        if manager.running:
            manager.advance(seconds)
        if manager.running:
            self.draw(seconds)

    def run(self, *, until: Callable[[], object] | None = None) -> None:
        """Runs frames in real time, at `FRAME_RATE` or with vsync, until `until()` is true or the manager stops."""
        last = due = time.perf_counter()
        with offload_threads(self._manager):
            while not (until and until()) and self._manager.running:
                time.sleep(max(due - time.perf_counter(), 0))
                now = time.perf_counter()
                # Where vsync works, a frame is always due. Some drivers ignore it, and the loop must not spin there.
                rate = 1.25 * self._require_open().vsync_rate or self._manager.conf['FRAME_RATE']
                due = max(due + 1 / rate, now)  # a late frame is not made up for
                self.frame(now - last)
                last = now

    def screenshot(self, path: str | os.PathLike[str]) -> None:
        """Saves the last frame to a file, in the format that its extension names.

        Raises `UsageError` if the window is not open, or if the file can't be written.
        """
        self._require_open().save(path)

    @contextmanager
    @internal
    def opened(self) -> Iterator[Window]:
        """Opens the window during the block, and leaves starting the manager to the caller."""
        if importlib.util.find_spec('pygame') is None:
            raise UsageError("A window needs pygame, which is not installed.\n  Install the extra 'pygame'.")
        from .pygame_window import open_pygame_window

        with open_pygame_window(self._manager, self._renderers) as self._backend:
            try:
                yield self
            finally:
                self._backend = None

    @internal
    def draw(self, seconds: float) -> None:
        """The last part of `frame`: runs the render tasks, and shows the result."""
        backend = self._require_open()
        backend.clear(self.background)
        self._manager.render(seconds)
        text_readers = len(self._interceptors) + len(self._manager.events.chain(TextTyped))
        self._manager.get(TextInput).update(backend, text_readers)
        backend.flip()

    @internal
    def deliver(self, raw: pygame.event.Event, event: Event | None) -> None:
        """Gives the game one raw event, and the typed event that it stands for."""
        is_used = [self._runner.run(each, raw) for each in list(self._interceptors) if each.active]
        if event is not None:
            if any(is_used):
                event.prevent()
            self._manager.events.emit(event)
            if isinstance(event, Quit) and not event.prevented:
                self._manager.stop()

    @internal
    def observe(self, observer: Callable[[pygame.event.Event, Event | None], object]) -> Handle:
        """Calls `observer` with what is about to be delivered from the devices, until the handle is cancelled."""
        self._observer = observer
        return Handle(lambda: setattr(self, '_observer', None))

    def _pump(self, backend: PygameWindow) -> None:
        for raw in backend.poll():
            event = backend.devices.translate(raw)
            if self._observer:
                self._observer(raw, event)
            self.deliver(raw, event)
            if not self._manager.running:
                break

    def _require_open(self) -> PygameWindow:
        if self._backend is None:
            raise UsageError('The window is not open.\n  Use "with open_window(manager) as window".')
        return self._backend


@contextmanager
def open_window(manager: SubsystemManager) -> Iterator[Window]:
    """Opens a window and starts the manager, unless it is already running. Both end with the `with` block.

    Raises `UsageError` if pygame is not installed, if there is no display, or if the process already has a window.
    """
    with manager.get(Window).opened() as window, manager:
        yield window
