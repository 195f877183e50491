"""The widgets of one open screen."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pygame

from ..graph import untracked
from ..layout import WidgetSpec
from ..screen import Gesture, Screen
from .base import NO_ITEM, BaseWidget
from .containers import BoxWidget, ListWidget, PanelWidget
from .controls import BarWidget, ButtonWidget, ImageWidget, LabelWidget, TextWidget
from .entry import EntryWidget

if TYPE_CHECKING:
    from .window_ui import WindowUi

_TYPES: dict[str, type[BaseWidget]] = {
    'panel': PanelWidget,
    'column': BoxWidget,
    'row': BoxWidget,
    'list': ListWidget,
    'label': LabelWidget,
    'text': TextWidget,
    'button': ButtonWidget,
    'bar': BarWidget,
    'image': ImageWidget,
    'entry': EntryWidget,
}
_STEPS = {'down': 1, 'right': 1, 'tab': 1, 'up': -1, 'left': -1}


class WidgetTree:
    def __init__(self, screen: Screen, ui: WindowUi) -> None:
        self.screen, self.ui, self.theme = screen, ui, ui.theme
        self.layout = screen.load()
        self.selected: BaseWidget | None = None
        """The button that Enter presses."""
        self.root = self.build(self.layout.root, None)

    def build(self, spec: WidgetSpec, parent: BaseWidget | None, item: Any = NO_ITEM) -> BaseWidget:
        return _TYPES[spec.type](spec, self, parent, item)

    def laid_out(self, window: pygame.Rect) -> BaseWidget:
        """Reads the bindings, places the widgets, and returns the root."""
        with untracked(), self.ui.runner.entered(self.screen.scope):
            self.root.refresh()
            if self.root.place(window):
                self.root.refresh()  # the rows that have come into sight
                self.root.place(window)
        return self.root

    def navigate(self, key: str) -> bool:
        """Selects the next or previous button, or presses the selected one. Returns whether it used the key."""
        if key not in (*_STEPS, 'return', 'keypad enter'):
            return False
        choices = [
            each for each in self.root.walk() if 'on_click' in each.spec.values and isinstance(each, ButtonWidget)
        ]
        choices = [each for each in choices if each.is_shown and each.enabled]
        if key not in _STEPS:
            if self.selected in choices:
                size = self.selected.rect.size
                self.selected.fire('on_click', gesture=Gesture(self.selected.rect.center, (size[0] / 2, size[1] / 2)))
        elif choices:
            index = choices.index(self.selected) + _STEPS[key] if self.selected in choices else min(0, _STEPS[key])
            self.selected = choices[index % len(choices)]
            for holder in self.selected.self_and_parents():
                if isinstance(holder, ListWidget):
                    holder.reveal(self.selected.rect)
        return True
