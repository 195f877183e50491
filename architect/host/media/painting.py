"""Painting one sprite, shape or debug shape on a surface."""

import functools
import math
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from ...base.errors import UsageError
from .colors import Color, not_a_color
from .debug import DebugShape
from .events import Pixel
from .fonts import Fonts

CACHE_PIXELS = 16_000_000
"""The size limit of the cache, in pixels of 4 bytes each."""
_ENTRY_PIXELS = 256  # what an entry costs beyond its pixels, so that tiny ones are bounded too
_LARGEST_BATCHED_SHAPE = 64  # in pixels across. Filling a larger one is faster than blitting it
_LONGEST_STRETCH = 4096  # in pixels. Rotating a longer beam would make a picture that fills the cache
_DRAW: dict[str, Callable[..., object]] = {'circle': pygame.draw.ellipse, 'rect': pygame.draw.rect}
_WHITE = pygame.Color('white')

Scale = tuple[float, float]
"""The factors for x and y. A negative one mirrors."""


class Light(NamedTuple):
    """What effects do to a picture, after its tint."""

    added: tuple[int, ...] = (0, 0, 0)
    """The red, green and blue that a flash adds to each pixel."""
    blend: int = 0
    """pygame's flag for the blit."""


_CacheKey = tuple[Surface, tuple[int, int], tuple[bool, bool], int, int, Light]  # the arguments of `_transformed`


class ShapeFields(NamedTuple):
    """A copy of a `Shape`'s values."""

    kind: str
    color: Color
    size: tuple[float, float]
    outline: int
    layer: float
    alpha: float
    offset: tuple[float, float]


class SpriteFields(NamedTuple):
    """A copy of a `Sprite`'s values."""

    image: str
    frame: int
    layer: float
    scale: float | Scale
    flip: bool
    angle: float
    tint: Color
    alpha: float
    offset: tuple[float, float]


def color_of(color: Color) -> pygame.Color:
    try:
        return pygame.Color(color)
    except (ValueError, TypeError):
        raise not_a_color(color) from None


class SpritePainter:
    """Paints sprites, and caches the most recently used scaled, flipped, rotated and tinted pictures."""

    def __init__(self) -> None:
        self._pictures: OrderedDict[_CacheKey, Surface] = OrderedDict()
        self._pixels = 0
        self._new_pixels = 0

    @property
    def wants_pictures_back(self) -> bool:
        """Whether much has been cached since `pictures_dropped`. The caller must then drop the pictures it has kept.

        That bounds their memory, and painting them again tells the cache which are still in use.
        """
        return self._new_pixels > CACHE_PIXELS / 4

    def pictures_dropped(self) -> None:
        self._new_pixels = 0

    def paint(
        self, target: Surface, sprite: SpriteFields, image: Surface, center: Pixel, scale: Scale, light: Light
    ) -> Surface | None:
        """Returns the picture, if the caller may keep it and blit it wherever this sprite is to be drawn."""
        degrees, tint = round(math.degrees(sprite.angle)) % 360, int(color_of(sprite.tint))
        width, height = image.width * abs(scale[0]), image.height * abs(scale[1])
        is_stretched_far = max(width, height) > _LONGEST_STRETCH and abs(scale[0]) != abs(scale[1])
        is_vast = width * height > CACHE_PIXELS / 4 or is_stretched_far
        flips = scale[0] < 0, scale[1] < 0
        if is_vast:
            image, center = _visible_part(target, image, center, scale, degrees)
            picture = _transformed(image, _scaled_size(image, scale), flips, degrees, tint, light)
        else:
            picture = self._cached((image, _scaled_size(image, scale), flips, degrees, tint, light))
        blit_picture(target, picture, center, sprite.alpha, light.blend)
        return None if is_vast or self.wants_pictures_back else picture

    def shape(self, shape: ShapeFields, zoom: float) -> Surface | None:
        """Returns a picture that the caller may keep, if blitting it gives the same pixels as `paint_shape`, faster."""
        size = width, height = _whole_pixels(shape.size[0] * zoom), _whole_pixels(shape.size[1] * zoom)
        if shape.alpha < 1 or not (0 < min(size) <= max(size) <= _LARGEST_BATCHED_SHAPE) or self.wants_pictures_back:
            return None
        picture, (red, green, blue, _) = Surface(size, pygame.SRCALPHA), color_of(shape.color)
        _DRAW[shape.kind](picture, (red, green, blue), (0, 0, width, height), shape.outline)
        self._new_pixels += _cost(picture)
        return picture

    def _cached(self, key: _CacheKey) -> Surface:
        picture = self._pictures.get(key)
        if picture is not None:
            self._pictures.move_to_end(key)
            return picture
        picture = self._pictures[key] = _transformed(*key)
        self._pixels += _cost(picture)
        self._new_pixels += _cost(picture)
        while self._pixels > CACHE_PIXELS:
            self._pixels -= _cost(self._pictures.popitem(last=False)[1])
        return picture


def blit_picture(target: Surface, picture: Surface, center: Pixel, alpha: float, blend: int) -> None:
    picture.set_alpha(round(min(alpha, 1) * 255))  # which is cheaper than a copy for each step of a fade
    target.blit(picture, _corner(center, picture.size), None, blend)
    picture.set_alpha(255)  # for the batches


def _cost(picture: Surface) -> int:
    return picture.width * picture.height + _ENTRY_PIXELS


def _scaled_size(image: Surface, scale: Scale) -> tuple[int, int]:
    return _whole_pixels(image.width * abs(scale[0])), _whole_pixels(image.height * abs(scale[1]))


@functools.lru_cache(maxsize=1024)  # round() to a number of digits is slow, and most lengths repeat
def _whole_pixels(length: float) -> int:
    """Rounds up, so that tiles leave no gaps."""
    return math.ceil(round(length, 6))


def _transformed(
    image: Surface, size: tuple[int, int], flips: tuple[bool, bool], degrees: int, tint: int, light: Light
) -> Surface:
    # Pixels stay crisp when enlarged, and are averaged when shrunk.
    shrinks = size != image.size and size[0] <= image.width and size[1] <= image.height
    resize = pygame.transform.smoothscale if shrinks else pygame.transform.scale
    picture = pygame.transform.flip(resize(image.convert_alpha(), size), *flips)
    if tint != int(_WHITE):
        picture.fill(pygame.Color(tint), special_flags=pygame.BLEND_RGBA_MULT)
    if any(light.added):
        picture.fill(light.added, special_flags=pygame.BLEND_RGB_ADD)
    if degrees:
        picture = pygame.transform.rotate(picture, -degrees)
    return picture.premul_alpha() if light.blend else picture  # an additive blit ignores alpha


def _visible_part(target: Surface, image: Surface, center: Pixel, scale: Scale, degrees: int) -> tuple[Surface, Pixel]:
    """Returns the part of a very large image that can be on screen, and the pixel of that part's centre."""
    factors, middle = pygame.Vector2(scale), pygame.Vector2(image.size) / 2
    visible = (pygame.Vector2(target.size) / 2 - center).rotate(-degrees).elementwise() / factors + middle
    across, down = (math.hypot(*target.size),) * 2 if degrees else target.size
    part = _box((visible.x, visible.y), (across / abs(factors.x) + 3, down / abs(factors.y) + 3)).clip(image.get_rect())
    if not part:
        return Surface((0, 0)), center
    shift = ((pygame.Vector2(part.size) / 2 + part.topleft - middle).elementwise() * factors).rotate(degrees)
    return image.subsurface(part), (center[0] + shift.x, center[1] + shift.y)


def paint_shape(target: Surface, shape: ShapeFields, center: Pixel, zoom: float, blend: int) -> None:
    if (draw := _DRAW.get(shape.kind)) is None:
        raise UsageError(f"A Shape's kind is 'circle' or 'rect', not {shape.kind!r}.\n  Write Shape('circle', 'red').")
    box, color = _box(center, (shape.size[0] * zoom, shape.size[1] * zoom)), color_of(shape.color)
    if shape.alpha >= 1 and not blend:
        draw(target, color, box, shape.outline)
    elif visible := box.clip(target.get_rect()):  # pygame.draw doesn't blend
        translucent = Surface(visible.size, pygame.SRCALPHA)
        draw(translucent, color, box.move(-visible.x, -visible.y), shape.outline)
        translucent.set_alpha(round(shape.alpha * 255))
        target.blit(translucent, visible, None, blend)


class DebugPainter:
    def __init__(self, fonts: Callable[[], Fonts]) -> None:
        self._fonts = fonts

    def paint(self, target: Surface, shape: DebugShape, start: Pixel, end: Pixel) -> None:
        color = color_of(shape.color)
        if not all(map(math.isfinite, (*start, *end))):
            return
        if shape.kind == 'line':
            pygame.draw.line(target, color, start, end, shape.width)
        elif shape.kind == 'text':
            text = self._fonts().get(12, bold=True).render(shape.text, shape.color)
            target.blit(text, _box(start, text.size))
        else:
            center = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
            box = _box(center, (abs(end[0] - start[0]), abs(end[1] - start[1])))
            if box.colliderect(target.get_rect()):
                _DRAW[shape.kind](target, color, box, shape.width)


def _box(center: Pixel, size: tuple[float, float]) -> Rect:
    return Rect(*_corner(center, size), _whole_pixels(size[0]), _whole_pixels(size[1]))


def _corner(center: Pixel, size: tuple[float, float]) -> tuple[int, int]:
    # Not round(), which rounds halves to an even number, and would leave a gap of a pixel between neighbours.
    return math.floor(center[0] - size[0] / 2 + 0.5), math.floor(center[1] - size[1] / 2 + 0.5)
