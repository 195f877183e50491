"""Showing a picture of a fixed size in a window of any size, with bars.

`pygame.SCALED` is not used. It picks the window's size itself, forbids a window that is smaller than the picture, and
scales only by whole numbers in a window and never in fullscreen.
"""

import math

import pygame


class Letterbox:
    """The surface that the game draws on, and its place in the window."""

    def __init__(self, size: tuple[int, int], integer_scale: bool) -> None:
        self.surface = pygame.Surface(size).convert()
        self._integer_scale = integer_scale

    def show(self, window: pygame.Surface) -> None:
        place = self._place(window)
        for bar in (
            (0, 0, window.width, place.top),
            (0, place.bottom, window.width, window.height),
            (0, 0, place.left, window.height),
            (place.right, 0, window.width, window.height),
        ):
            window.fill('black', bar)
        pygame.transform.scale(self.surface, place.size, window.subsurface(place))

    def convert(self, raw: pygame.event.Event, window: pygame.Surface) -> None:
        """Changes an event to what it would be in a window of the picture's size."""
        place, (width, height) = self._place(window), self.surface.size
        match raw.type:
            case pygame.MOUSEMOTION | pygame.MOUSEBUTTONDOWN | pygame.MOUSEBUTTONUP:
                x, y = raw.pos
                raw.pos = (x - place.left) * width // place.width, (y - place.top) * height // place.height
                if hasattr(raw, 'rel'):
                    raw.rel = raw.rel[0] * width / place.width, raw.rel[1] * height / place.height
            case pygame.FINGERDOWN | pygame.FINGERMOTION | pygame.FINGERUP:  # in fractions of the window
                raw.x = (raw.x * window.width - place.left) / place.width
                raw.y = (raw.y * window.height - place.top) / place.height
                if hasattr(raw, 'dx'):
                    raw.dx, raw.dy = raw.dx * window.width / place.width, raw.dy * window.height / place.height
            case pygame.WINDOWSIZECHANGED:
                raw.x, raw.y = width, height

    def to_window(self, rect: pygame.Rect, window: pygame.Surface) -> pygame.Rect:
        place = self._place(window)
        scale = place.width / self.surface.width
        return pygame.Rect([length * scale for length in rect]).move(place.topleft)

    def _place(self, window: pygame.Surface) -> pygame.Rect:
        width, height = self.surface.size
        scale = min(window.width / width, window.height / height)
        if self._integer_scale and scale > 1:
            scale = math.floor(scale)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        return pygame.Rect(((window.width - size[0]) // 2, (window.height - size[1]) // 2), size)
