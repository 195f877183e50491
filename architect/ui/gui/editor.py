"""Editing one line of text: the caret, the selection, the clipboard and an IME's composition."""

from contextlib import suppress

import pygame
import regex

from ...host.media.typesetting import MAX_LENGTH, boundaries, cut, printable

_WORD = regex.compile(r"[\w']+")


class LineEditor:
    """The selection runs from `anchor` to `caret`. Keys move and delete by whole characters."""

    def __init__(self, max_length: int) -> None:
        self.text = ''
        self.caret = self.anchor = 0
        self.composition = ''
        """What an IME has not yet confirmed. It is shown at the caret, and is not part of `text`."""
        self.composition_caret = 0
        self._max_length = min(max_length, MAX_LENGTH)

    @property
    def selection(self) -> slice:
        return slice(*sorted((self.anchor, self.caret)))

    def set_text(self, text: str) -> None:
        if (text := cut(printable(text), self._max_length)) != self.text:
            self.text = text
            self.move(len(text))

    def move(self, index: int, *, select: bool = False) -> None:
        self.caret = index
        if not select:
            self.anchor = index

    def select_word(self) -> None:
        for word in _WORD.finditer(self.text):
            if word.start() <= self.caret <= word.end():
                self.anchor, self.caret = word.span()
                return

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.TEXTINPUT:
            self.composition = ''
            self._replace_selection(event.text)
        elif event.type == pygame.TEXTEDITING:
            # On Linux a long composition comes in pieces, whose `start` and `length` place them in the whole.
            is_continued = event.start > 0 and event.length == len(event.text) > 0
            self.composition = printable(self.composition + event.text if is_continued else event.text)
            self.composition_caret = max(0, event.start + event.length)
        elif event.type == pygame.KEYDOWN and not self.composition:
            self._press(event.key, getattr(event, 'mod', 0))

    def _press(self, key: int, mod: int) -> None:
        command = bool(mod & (pygame.KMOD_CTRL | pygame.KMOD_META)) and not mod & pygame.KMOD_ALT  # AltGr is Ctrl+Alt
        shift, selected = bool(mod & pygame.KMOD_SHIFT), self.text[self.selection]
        match key:
            case pygame.K_HOME | pygame.K_END:
                self.move(0 if key == pygame.K_HOME else len(self.text), select=shift)
            case pygame.K_LEFT | pygame.K_RIGHT if command:
                self.move(0 if key == pygame.K_LEFT else len(self.text), select=shift)
            case pygame.K_LEFT | pygame.K_RIGHT if selected and not shift:
                self.move(self.selection.start if key == pygame.K_LEFT else self.selection.stop)
            case pygame.K_LEFT | pygame.K_RIGHT:
                self.move(self._next_boundary(back=key == pygame.K_LEFT), select=shift)
            case pygame.K_BACKSPACE | pygame.K_DELETE:
                if not selected:
                    self.move(self._next_boundary(back=key == pygame.K_BACKSPACE), select=True)
                self._replace_selection('')
            case pygame.K_a if command:
                self.anchor, self.caret = 0, len(self.text)
            case pygame.K_c | pygame.K_x if command and selected:
                pygame.scrap.put_text(selected)
                if key == pygame.K_x:
                    self._replace_selection('')
            case pygame.K_v if command:
                with suppress(pygame.error, UnicodeDecodeError):  # the clipboard holds something that is not text
                    if pasted := pygame.scrap.get_text():
                        self._replace_selection(pasted)

    def _next_boundary(self, *, back: bool) -> int:
        if back:
            return max((index for index in boundaries(self.text) if index < self.caret), default=0)
        return min((index for index in boundaries(self.text) if index > self.caret), default=self.caret)

    def _replace_selection(self, new: str) -> None:
        before, after = self.text[: self.selection.start], self.text[self.selection.stop :]
        # An accent joins the letter before it. If there is no room for the two, the letter stays.
        before = max(cut(printable(before + new), self._max_length - len(after)), before, key=len)
        self.text = before + after
        self.move(len(before))
