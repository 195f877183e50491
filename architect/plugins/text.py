"""Text in the world, such as name tags and damage numbers.

world.spawn(Position(x, y), Text('-12', color='red', outline=1))
"""

from __future__ import annotations

import math
from collections import OrderedDict
from typing import TYPE_CHECKING, Any, Literal

from .. import Component, Plugin, PluginBase, SubsystemClient, SubsystemManager, field
from ..host import Canvas, Color, DrawnEntities, Fonts, Window, check_color

if TYPE_CHECKING:
    from pygame import Surface

__all__ = ['Text', 'TextPlugin']

_CACHE_BYTES = 32_000_000
_ENTRY_BYTES = 1000  # what an entry costs beyond its pixels, so that tiny ones are bounded too
_MAX_SIZE = 512  # in pixels, as in `Fonts.render`
_SHARE_ON_THE_LEFT = {'left': 0.0, 'center': 0.5, 'right': 1.0}


@Plugin('text', version='1.0.0')
class TextPlugin(PluginBase):
    """Text, the component for name tags and damage numbers."""


@Component(replicate=True)
class Text:
    """A component that draws text at the entity's position, over the shapes and sprites of its layer."""

    text: str = ''
    """It may have several lines, and is never read as markup."""
    size: float = 16.0
    """The font's size, in units of the world."""
    color: Color = field(default='white', validator=check_color)
    font: str = ''
    """The path of a TTF or OTF file from the project's folder. If it is empty, the font is Noto Sans."""
    align: Literal['left', 'center', 'right'] = 'center'
    """Which part of each line is at the position. From top to bottom, the text is centred on it."""
    outline: int = 0
    """The width in pixels of an edge around the letters."""
    outline_color: Color = field(default='black', validator=check_color)
    layer: int = 0
    alpha: float = 1.0
    """The opacity, from 0 (invisible) to 1."""
    offset: tuple[float, float] = (0.0, 0.0)
    """A shift from the entity's position, in units of the world."""


@SubsystemClient
class TextRenderer:
    """Renders each text at its size on the screen, so that it stays sharp, and caches the latest pictures."""

    def __init__(self, manager: SubsystemManager, window: Window, fonts: Fonts) -> None:
        self._texts, self._fonts = DrawnEntities(manager, Text), fonts
        self._waiting: dict[float, list[tuple[Text, float, float, int]]] = {}
        self._pictures: OrderedDict[tuple[Any, ...], Surface] = OrderedDict()
        self._bytes = 0
        window.add_renderer(self._draw, self._collect)
        if window.surface is not None:
            fonts.render('')  # its imports would otherwise hold up a frame in mid-game

    def _collect(self, canvas: Canvas) -> list[float]:
        texts, points = self._texts.read()
        (left, top), (width, height), zoom = canvas.origin, canvas.surface.size, canvas.camera.zoom
        layers: dict[float, list[tuple[Text, float, float, int]]] = {}
        for text, x, y in zip(texts, *points.tolist(), strict=True):
            x, y = left + (x + text.offset[0]) * zoom, top + (y + text.offset[1]) * zoom
            size, words = min(text.size * zoom, _MAX_SIZE), str(text.text)
            # These overestimate its extent, so that what is out of sight is never rendered.
            across, down = 2 * size * len(words) + text.outline, size * (words.count('\n') + 1) + text.outline
            if -across < x < width + across and -down < y < height + down and size >= 1 and text.alpha > 0:
                layers.setdefault(text.layer, []).append((text, x, y, round(size)))
        # On its own layer, a renderer would draw under the sprites.
        self._waiting = {math.nextafter(layer, math.inf): shown for layer, shown in layers.items()}
        return list(self._waiting)

    def _draw(self, canvas: Canvas) -> None:
        failure = None
        for text, x, y, size in self._waiting[canvas.layer]:
            try:
                picture = self._picture(text, size)
            except Exception as error:  # the other texts are still drawn
                failure = failure or error
                continue
            picture.set_alpha(round(min(text.alpha, 1) * 255))
            left, top = x - picture.width * _SHARE_ON_THE_LEFT[text.align], y - picture.height / 2
            canvas.surface.blit(picture, (math.floor(left + 0.5), math.floor(top + 0.5)))  # as sprites are rounded
        if failure:
            raise failure

    def _picture(self, text: Text, size: int) -> Surface:
        words, color, edge = str(text.text), text.color, text.outline_color
        key = words, size, str(color), text.font, text.align, text.outline, str(edge)  # a colour may be a list
        if key in self._pictures:
            self._pictures.move_to_end(key)
            return self._pictures[key]
        picture = self._pictures[key] = self._fonts.render(
            words, size, color, font=text.font, align=text.align, outline=text.outline, outline_color=edge
        )
        self._bytes += _cost(key, picture)
        while self._bytes > _CACHE_BYTES:
            self._bytes -= _cost(*self._pictures.popitem(last=False))
        return picture


def _cost(key: tuple[Any, ...], picture: Surface) -> int:
    return 4 * (picture.width * picture.height + len(key[0])) + _ENTRY_BYTES
