"""The open screens in a window: drawing them, and handing them the pointer and the keyboard."""

from __future__ import annotations

from functools import partial

import pygame

from ...base.runner import Runner
from ...core.manager import SubsystemManager
from ...event.event import Event
from ...host import Fonts, Images
from ...host.media import events as host
from ..screen import Screen
from .base import BaseWidget
from .entry import EntryWidget
from .pointer import Pointer
from .theme import BACKDROP, Theme
from .tree import WidgetTree

_KEY_REPEAT = 500, 25  # the delay and the interval, in milliseconds


class WindowUi:
    def __init__(self, manager: SubsystemManager) -> None:
        self.theme = Theme(manager.get(Fonts), manager.conf['UI_FONT'] or '')
        self.runner, self._images = manager.get(Runner), manager.get(Images)
        self.pointer = Pointer()
        self.entry: EntryWidget | None = None
        """The entry that has the keyboard focus."""
        self.next_entry: EntryWidget | None = None
        self._trees: dict[Screen, WidgetTree] = {}
        self._backdrop = pygame.Surface((0, 0))

    def tree_of(self, screen: Screen) -> WidgetTree:
        if screen in self._trees and self._trees[screen].layout is not screen.load():
            self.forget(screen)
        if screen not in self._trees:
            self._trees[screen] = WidgetTree(screen, self)
        return self._trees[screen]

    def forget(self, screen: Screen) -> None:
        if tree := self._trees.pop(screen, None):
            if self.entry and self.entry.tree is tree:
                self._focus(None)
            tree.root.destroy()

    def image(self, name: str, frame: int) -> pygame.Surface:
        return self._images.get(name, frame)

    def draw(self, surface: pygame.Surface, shown: list[Screen], interactive: list[Screen], dt: float) -> None:
        self._point(self.pointer.position, interactive)
        entry, self.next_entry = self.next_entry or self.entry, None
        for screen in shown:
            screen.run(partial(self._draw_screen, screen, surface, dt), 'layout')
        usable = entry and entry.is_shown and entry.enabled and entry.tree.screen in interactive
        self._focus(entry if usable else None)
        self.theme.trim_caches(dt)
        self.pointer.wait(dt)

    def edit(self, event: pygame.Event) -> bool:
        """Gives the focused entry pygame's own events, which have the modifiers and the repeats."""
        if self.entry and event.type in (pygame.KEYDOWN, pygame.TEXTINPUT, pygame.TEXTEDITING):
            self.entry.edit(event)
        return False

    def type_key(self, key: str) -> bool:
        """Returns whether an entry has the keyboard focus, and so takes the key. Enter and Escape end the focus."""
        entry = self.entry
        if entry and key in ('return', 'keypad enter', 'escape') and not entry.editor.composition:
            self._focus(None)
            if key != 'escape':
                entry.submit()
        return entry is not None

    def handle(self, event: Event, interactive: list[Screen]) -> bool:
        """Handles a pointer or text event. Returns whether the UI used it."""
        if isinstance(event, host.TextTyped):
            return self.entry is not None
        if isinstance(event, host.TouchDown):  # SDL repeats the first finger as a mouse, and that makes the gestures
            return self._hit(event.position, interactive) is not None
        self._point(getattr(event, 'position', self.pointer.position), interactive)
        used = self.pointer.hovered is not None
        match event:
            case host.MouseDown(button='left'):
                self._focus(hit if isinstance(hit := self.pointer.hovered, EntryWidget) and hit.enabled else None)
                if self.entry:
                    self.entry.click(event.position[0])
                self.pointer.down()
            case host.MouseUp(button='left'):
                self.pointer.up()
            case host.MouseMoved():
                if self.entry and self.pointer.is_pressing(self.entry):
                    self.entry.drag(event.position[0])
                self.pointer.move(event.delta)
            case host.MouseWheel():
                self.pointer.wheel(event.y)
            case host.FocusLost():
                self.pointer.cancel()
        return used

    def _draw_screen(self, screen: Screen, surface: pygame.Surface, dt: float) -> None:
        if screen.kind == 'modal':
            if self._backdrop.size != surface.size:
                self._backdrop = pygame.Surface(surface.size, pygame.SRCALPHA)
                self._backdrop.fill(BACKDROP)
            surface.blit(self._backdrop)
        self.tree_of(screen).laid_out(surface.get_rect()).draw(surface, dt)

    def _hit(self, position: host.Pixel, interactive: list[Screen]) -> BaseWidget | None:
        hits = (self._trees[screen].root.hit_test(position) for screen in interactive if screen in self._trees)
        return next(filter(None, hits), None)

    def _point(self, position: host.Pixel, interactive: list[Screen]) -> None:
        self.pointer.position, self.pointer.hovered = position, self._hit(position, interactive)

    def _focus(self, entry: EntryWidget | None) -> None:
        if entry is not self.entry:
            for changed in filter(None, (self.entry, entry)):
                changed.reset_caret()
            self.entry = entry
            if pygame.display.get_init():  # the window may have closed before the manager
                pygame.key.set_repeat(*(_KEY_REPEAT if entry else (0,)))
