"""`Screens`: what is open, in which order, and who gets each key."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from ..base.errors import ConfError, UsageError
from ..base.internal import internal
from ..base.scope import ErrorCollector, Handle
from ..base.service import ConfKey, Service
from ..core.manager import SubsystemManager
from ..event.event import Event
from ..host import Window, chords_of, find_key
from ..host.media import events as host
from ..host.media.text_input import TextInput
from ..sched.task import Slot
from .graph import Source
from .screen import Screen
from .widget import Widget

if TYPE_CHECKING:
    from .gui.window_ui import WindowUi
    from .subsystem import UiSubsystem

_PRESSES = (host.KeyDown, host.GamepadDown, host.TextTyped, host.MouseDown, host.MouseWheel, host.TouchDown)
_OTHERS = (host.MouseMoved, host.MouseUp, host.KeyUp, host.FocusLost)
"""These are never prevented, so that the game sees the release of every press that it saw."""
_FIRST = 1_000_000
_TEXT_READERS = 2  # `_handle` and `_edit`
_PAD_AS_KEYS = {'a': 'return', 'dpad_up': 'up', 'dpad_down': 'down', 'dpad_left': 'left', 'dpad_right': 'right'}


@Service
class Screens:
    """The service that holds the stack of open screens, which are drawn above the HUDs.

    A sink that reads `stack`, `top` or `is_modal` runs again when the stack changes.
    """

    _BACK_KEY = ConfKey('UI_BACK_KEY', 'escape', lambda key: bool(find_key(key)), "a key's name, such as 'escape'")
    _FONT = ConfKey('UI_FONT', None, lambda path: isinstance(path, str | None), 'the path of a font file')

    def __init__(self, manager: SubsystemManager, window: Window) -> None:
        self._manager, self._window = manager, window
        self._mounted: list[Screen] = []
        self._unread: list[Screen] = []
        self._stack: list[Screen] = []
        self._keys_down: set[str] = set()
        self._changes = Source()
        self._ui: WindowUi | None = None
        manager.PRELOADED.on(self._read_layouts)
        manager.tick_sched.add_task(self._read_layouts, Slot.Receive, always=True)  # for those added since the boot
        manager.render_sched.add_task(self._draw, Slot.Send, always=True)
        for kind in (*_PRESSES, *_OTHERS):
            manager.events.on(kind, self._handle, capture=True, priority=_FIRST)
        window.intercept(self._edit)

    @property
    def stack(self) -> list[UiSubsystem]:
        """The open screens, from the bottom up. HUDs are not included."""
        self._changes.track()
        return [screen.owner for screen in self._stack]

    @property
    def top(self) -> UiSubsystem | None:
        """The screen on top of the stack, or None."""
        return next(reversed(self.stack), None)

    @property
    def is_modal(self) -> bool:
        """Whether a modal screen is open."""
        self._changes.track()
        return any(screen.kind == 'modal' for screen in self._stack)

    def back(self) -> None:
        """Calls `on_back` of the top screen, if there is one, as the back key does."""
        if self._stack:
            self._stack[-1].call('on_back')

    @internal
    def mount(self, screen: Screen) -> Handle:
        self._mounted.append(screen)
        self._unread.append(screen)
        screen.is_open.value = screen.kind == 'hud'
        return Handle(partial(self._unmount, screen))

    @internal
    def open_screen(self, screen: Screen) -> None:
        if screen not in self._mounted:
            return
        was_open = screen.is_open.peek()
        if screen.kind != 'hud':
            self._stack = [*(other for other in self._stack if other is not screen), screen]
        screen.is_open.value = True
        self._changes.touch()
        if not was_open:
            screen.call('on_open')

    @internal
    def close_screen(self, screen: Screen) -> None:
        if screen.is_open.peek():
            self._hide(screen)
            screen.call('on_close')

    @internal
    def find_widget(self, screen: Screen, id: str) -> Widget:
        if (surface := self._window.surface) is None:
            raise UsageError('There are widgets only in a window.\n  Use architect.host.open_window(manager).')
        return self._window_ui().tree_of(screen).laid_out(surface.get_rect()).widget(id)

    def _hide(self, screen: Screen) -> None:
        self._stack = [other for other in self._stack if other is not screen]
        if self._ui:
            self._ui.forget(screen)
        screen.is_open.value = False
        self._changes.touch()

    def _unmount(self, screen: Screen) -> None:
        self._mounted.remove(screen)
        self._unread = [other for other in self._unread if other is not screen]
        self._hide(screen)

    def _read_layouts(self, _: object) -> None:
        if self._unread:
            unread, self._unread, errors = self._unread, [], ErrorCollector()
            for screen in unread:
                with errors:
                    screen.load()
            errors.raise_first()
            if self._window.surface is not None:
                with suppress(ConfError):  # a bad UI_FONT is reported by the frames, under ON_ERROR
                    self._window_ui()  # importing and starting pygame_gui would hold up the first frame

    def _shown(self) -> list[Screen]:
        """Returns the open HUDs and screens, from the bottom up."""
        return [screen for screen in self._mounted if screen.kind == 'hud' and screen.is_open.peek()] + self._stack

    def _interactive(self) -> list[Screen]:
        """Returns those that get input: from the top down, as far as the first modal."""
        found = []
        for screen in reversed(self._shown()):
            found.append(screen)
            if screen.kind == 'modal':
                break
        return found

    def _window_ui(self) -> WindowUi:
        if self._ui is None:
            from .gui.window_ui import WindowUi  # pygame loads only if there is a window

            self._ui = WindowUi(self._manager)
        return self._ui

    def _draw(self, dt: float) -> None:
        if self._window.surface is not None:
            self._window_ui().draw(self._window.surface, self._shown(), self._interactive(), dt)
            text_input, entry = self._manager.get(TextInput), self._window_ui().entry
            text_input.caret, text_input.idle_readers = (entry.caret, 0) if entry else (None, _TEXT_READERS)

    def _edit(self, raw_event: Any) -> bool:
        return self._ui is not None and self._ui.edit(raw_event)

    def _handle(self, event: Event) -> None:
        was_modal = any(screen.kind == 'modal' for screen in self._stack)
        if isinstance(event, _PRESSES) and was_modal:
            event.prevent()
        if isinstance(event, host.FocusLost):
            self._keys_down.clear()
        if isinstance(event, host.KeyDown):
            self._keys_down.add(event.key)
            used = self._press(event.key)
        elif isinstance(event, host.KeyUp):
            self._keys_down.discard(event.key)
            return
        elif isinstance(event, host.GamepadDown):
            used = self._press_on_pad(event.button)
        else:
            used = self._ui is not None and self._ui.handle(event, self._interactive())
        if used and isinstance(event, _PRESSES):
            event.prevent()

    def _press(self, key: str) -> bool:
        if self._ui and self._ui.type_key(key):
            return True
        for chord in chords_of(key, self._keys_down):
            if self._stack and chord == find_key(self._manager.conf['UI_BACK_KEY']):
                self.back()
                return True
            for screen in self._interactive():
                if handler := screen.load().keys.get(chord):
                    screen.call(handler)
                    return True
        return self._navigate(key)

    def _press_on_pad(self, button: str) -> bool:
        if button == 'b' and self._stack:
            self.back()
            return True
        return self._navigate(_PAD_AS_KEYS.get(button, ''))

    def _navigate(self, key: str) -> bool:
        """Selects or presses a button, but only in a modal. Elsewhere the arrow keys belong to the game."""
        if self._ui and self._stack and self._stack[-1].kind == 'modal':
            return self._ui.tree_of(self._stack[-1]).navigate(key)
        return False
