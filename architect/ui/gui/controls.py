"""Widgets that show something: labels, text, buttons, bars and images."""

from __future__ import annotations

from numbers import Real
from typing import Any

import pygame
from pygame_gui.elements import UIButton, UIStatusBar

from ...host import Color
from ...host.media.typesetting import ALIGNMENTS, printable
from ..style import themed
from .base import BaseWidget
from .theme import GRAY, WHITE


class LabelWidget(BaseWidget):
    font, align = 'normal', 'left'
    margin = 0, 0
    wraps = False

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.font, self.align = self.get('font', self.font), self.get('align', self.align)
        self._text_width = 0
        self._picture: tuple[object, pygame.Surface] | None = None

    def read(self) -> None:
        if (text := printable(self.get('text', ''), lines=self.wraps)) != self.text:
            self.text = text
            self.invalidate()
            self._text_width = max(self.theme.fonts[self.font].width(line) for line in text.split('\n'))

    def measure_width(self) -> int:
        return self._text_width + 2 * self.margin[0]

    def measure_height(self, width: int) -> int:
        return self.theme.fonts[self.font].line_height + 2 * self.margin[1]

    def text_color(self) -> Color:
        return (self.color or WHITE) if self.enabled else GRAY

    def render(self, width: int) -> pygame.Surface:
        return self.theme.line(self.text, self.font, self.text_color(), width)

    def picture(self, width: int) -> pygame.Surface:
        if self._picture is None or self._picture[0] != (self.text, self.text_color(), width):
            self._picture = (self.text, self.text_color(), width), self.render(width)
        return self._picture[1]

    def draw(self, surface: pygame.Surface, dt: float) -> None:
        if self.text:
            # A caption that doesn't fit uses up its margins before it is cut.
            margin = max(min(2, self.margin[0]), min(self.margin[0], (self.rect.width - self._text_width) // 2))
            room = self.rect.inflate(-2 * margin, 0)
            picture = self.picture(room.width)
            left = room.left + (room.width - picture.width) * ALIGNMENTS[self.align]
            surface.blit(picture, (left, room.top + (room.height - picture.height) // 2))


class TextWidget(LabelWidget):
    wraps = True

    def measure_height(self, width: int) -> int:
        return self.picture(width).height

    def render(self, width: int) -> pygame.Surface:
        return self.theme.paragraph(self.text, self.font, self.text_color(), width, self.align)

    def draw(self, surface: pygame.Surface, dt: float) -> None:
        surface.blit(self.picture(self.rect.width), self.rect, ((0, 0), self.rect.size))


class ButtonWidget(LabelWidget):
    align = 'center'
    margin = 14, 6
    blocks_clicks = True

    def make_element(self, rect: pygame.Rect) -> UIButton:
        return UIButton(rect, '', self.theme.gui)

    def draw(self, surface: pygame.Surface, dt: float) -> None:
        self.element().drawable_shape.set_active_state(self._state())
        self.draw_element(surface, dt)
        super().draw(surface, dt)

    def _state(self) -> str:
        pointer = self.tree.ui.pointer
        if not self.enabled:
            return 'disabled'
        if pointer.hovered is self:
            return 'active' if pointer.is_pressing(self) else 'hovered'
        return 'selected' if self.tree.selected is self else 'normal'


class BarWidget(LabelWidget):
    font, align = 'small', 'center'
    margin = 4, 1
    fraction = 0.0

    def read(self) -> None:
        super().read()
        value, most = self._number('value', 0), self._number('max', 1)
        self.fraction = min(1.0, value / most) if value > 0 and most > 0 else 0.0

    def measure_width(self) -> int:
        return max(160, super().measure_width())

    def text_color(self) -> Color:
        return WHITE

    def make_element(self, rect: pygame.Rect) -> UIStatusBar:
        return UIStatusBar(rect, self.theme.gui)

    def draw(self, surface: pygame.Surface, dt: float) -> None:
        bar, color = self.element(), pygame.Color(self.color or themed('green'))
        fraction = round(self.fraction * bar.rect.width) / bar.rect.width  # each change repaints it
        if (bar.percent_full, bar.bar_filled_colour) != (fraction, color):
            bar.percent_full, bar.bar_filled_colour, bar.status_changed = fraction, color, False
            bar.redraw()
        self.draw_element(surface, dt)
        super().draw(surface, dt)

    def _number(self, key: str, default: float) -> float:
        value = self.get(key, default)
        if not isinstance(value, Real | None):
            raise self.spec.values[key].error(f'a bar needs a number, not {value!r}.')
        return float(value or 0)


class ImageWidget(BaseWidget):
    """An image, scaled to fit with its aspect ratio kept."""

    stretches = False
    _source: pygame.Surface | None = None
    _scaled: pygame.Surface | None = None

    def read(self) -> None:
        name = self.get('image')
        source = self.tree.ui.image(name, self.get('frame', 0) or 0) if name else None
        if source is not self._source:
            self._source, self._scaled = source, None
            self.invalidate()

    def measure_width(self) -> int:
        if self._source is None:
            return 0
        height = self.get('height')
        scale = height.pixels / self._source.height if height and not height.share else 1
        return round(self._source.width * scale)

    def measure_height(self, width: int) -> int:
        return round(width * self._source.height / self._source.width) if self._source else 0

    def draw(self, surface: pygame.Surface, dt: float) -> None:
        if self._source is not None and self.rect:
            fitted = self._source.get_rect().fit(self.rect)
            if self._scaled is None or self._scaled.size != fitted.size:
                # Pixel art stays sharp as it grows.
                scale = pygame.transform.scale if fitted.width >= self._source.width else pygame.transform.smoothscale
                self._scaled = scale(self._source.convert_alpha(), fitted.size)
            self._scaled.set_alpha(255 if self.enabled else 90)
            surface.blit(self._scaled, fitted)
