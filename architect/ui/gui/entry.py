"""The entry widget: a text field of one line."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Any

import pygame
from pygame_gui.elements import UIPanel

from ...host.media.typesetting import boundaries, printable
from ..bindings import DataBinding, TextTemplate
from ..reactive import Signal
from .base import BaseWidget
from .editor import LineEditor
from .theme import GOLD, GRAY, SELECTION, WHITE

_PADDING = 11
_BLINK_SECONDS = 1.0
_DOUBLE_CLICK_SECONDS = 0.3


class EntryWidget(BaseWidget):
    """If its `text` is bound to just one signal, typing writes to that signal."""

    blocks_clicks = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.editor = LineEditor(self.get('max_length', 200))
        self.caret = pygame.Rect()
        self._font = self.theme.fonts['normal']
        self._bound: str | None = None
        self._placeholder = ''
        self._first = 0  # the index of the first character in sight
        self._caret_x = 0
        self._picture: tuple[object, pygame.Surface] | None = None
        self._since_input, self._since_click = 0.0, math.inf
        self._is_double_click = False

    def focus(self) -> None:
        """Gives it the keyboard from the next frame, so that the key which asked for it isn't typed."""
        self.tree.ui.next_entry = self

    def reset_caret(self) -> None:
        """Called when it gains or loses the focus."""
        self.editor.composition, self._since_input = '', 0.0
        self.editor.move(len(self.text))

    def read(self) -> None:
        self._placeholder = printable(self.get('placeholder', ''))
        if (bound := self.get('text', '')) != self._bound:
            self._bound = bound
            self._set_text(bound)

    def measure_width(self) -> int:
        return 220

    def measure_height(self, width: int) -> int:
        return self._font.line_height + 12

    def make_element(self, rect: pygame.Rect) -> UIPanel:
        return UIPanel(rect, manager=self.theme.gui, object_id='#entry')

    def arrange(self) -> None:
        self.rect.size = max(self.rect.width, 48), max(self.rect.height, self.natural_height(0))  # room for a letter

    def draw(self, surface: pygame.Surface, dt: float) -> None:
        self.draw_element(surface, dt)
        editor, width = self.editor, self.rect.width - 2 * _PADDING
        state = self.text, editor.caret, editor.anchor, editor.composition, editor.composition_caret, self._placeholder
        if self._picture is None or self._picture[0] != (state, width):
            self._picture = (state, width), self._render(width)
        room = self._picture[1].get_rect(center=self.rect.center)
        surface.blit(self._picture[1], room)
        self._since_input += dt
        self._since_click += dt
        self.caret = pygame.Rect(room.left + self._caret_x, room.top, 1, room.height)
        if self.tree.ui.entry is self and self._since_input % _BLINK_SECONDS < _BLINK_SECONDS / 2:
            surface.fill(GOLD, self.caret)

    def edit(self, event: pygame.Event) -> None:
        self.editor.handle(event)
        self._since_input = 0.0
        if self.editor.text != self.text:
            self.text = self.editor.text
            self._write()

    def click(self, x: float) -> None:
        index = self._index_at(x)
        self._is_double_click = self._since_click < _DOUBLE_CLICK_SECONDS and index == self.editor.caret
        self._since_click = self._since_input = 0.0
        self.editor.move(index)
        if self._is_double_click:
            self.editor.select_word()

    def drag(self, x: float) -> None:
        if not self._is_double_click:
            self.editor.move(self._index_at(x), select=True)

    def submit(self) -> None:
        text = self.text
        if self._signal() is None:
            self._set_text('')
        self.fire('on_submit', text=text)

    def _render(self, width: int) -> pygame.Surface:
        editor, picture = self.editor, pygame.Surface((width, self._font.line_height), pygame.SRCALPHA)
        marked, shown, caret = editor.selection, self.text, editor.caret
        if editor.composition:
            shown = shown[: marked.start] + editor.composition + shown[marked.stop :]
            marked = slice(marked.start, marked.start + len(editor.composition))
            caret = min(marked.start + editor.composition_caret, marked.stop)
        # Scroll as little as keeps the caret in sight, and leave no room unused on the right.
        self._first = min(self._first, caret, self._start_to_show(shown, len(shown), width))
        self._first = max(self._first, self._start_to_show(shown, caret, width))
        left, right, self._caret_x = (
            self._font.width(shown[self._first : index]) for index in (marked.start, marked.stop, caret)
        )
        if editor.composition:
            picture.fill(WHITE, (left, picture.height - 1, right - left, 1))
        else:
            picture.fill(SELECTION, (left, 0, right - left, picture.height))
        if shown:
            picture.blit(self._font.render(shown[self._first :], WHITE))
        else:
            picture.blit(self.theme.line(self._placeholder, 'normal', GRAY, width))
        return picture

    def _start_to_show(self, text: str, end: int, width: int) -> int:
        """Returns the lowest index from which the text up to `end` fits the width."""
        starts = boundaries(text[:end])
        return starts[bisect_left(starts, True, key=lambda start: self._font.width(text[start:end]) <= width)]

    def _index_at(self, x: float) -> int:
        """Returns the boundary that is nearest to an x in the window."""

        def distance(index: int) -> float:
            span = self._font.width(self.text[slice(*sorted((self._first, index)))])
            return self.rect.left + _PADDING + math.copysign(span, index - self._first) - x

        indexes = boundaries(self.text)
        after = bisect_left(indexes, 0.0, key=distance)
        return min(indexes[max(0, after - 1) : after + 1], key=lambda index: abs(distance(index)))

    def _set_text(self, text: str) -> None:
        self.editor.set_text(text)
        self.text = self.editor.text

    def _write(self) -> None:
        if (signal := self._signal()) is not None:
            self._bound = self.text
            self.tree.screen.run(lambda: setattr(signal, 'value', self.text), 'entry')

    def _signal(self) -> Signal[str] | None:
        parts = self.spec.values.get('text', TextTemplate(())).parts
        if len(parts) == 1 and isinstance(parts[0], DataBinding):
            source = parts[0].source(self.tree.screen.owner, self.item)
            return source if isinstance(source, Signal) else None
        return None
