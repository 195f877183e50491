"""Turning SDL's text input on and off."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...base.service import Service

if TYPE_CHECKING:
    from pygame import Rect

    from .pygame_window import PygameWindow


@Service
class TextInput:
    """Keeps text input on only while something reads it, because an IME then takes the letter keys for itself."""

    def __init__(self) -> None:
        self.idle_readers = 0
        """How many of the readers have no use for text now. They are the UI's, while no entry has the focus."""
        self.caret: Rect | None = None
        """Where on the surface an IME should show its candidates."""
        self._is_on = True  # as pygame starts

    def update(self, window: PygameWindow, readers: int) -> None:
        """`readers` counts the listeners of `TextTyped`, and the interceptors of raw events."""
        import pygame

        if self.caret:
            pygame.key.set_text_input_rect(window.to_window(self.caret))
        # Only on a change, so that a game may still call these itself.
        if (is_on := readers > self.idle_readers) != self._is_on:
            self._is_on = is_on
            (pygame.key.start_text_input if is_on else pygame.key.stop_text_input)()
