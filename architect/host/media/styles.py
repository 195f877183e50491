"""Styles: what drawing has worked out from the fields of a `Shape` or a `Sprite`.

Components with equal fields share a style. Reading the fields of every component would take longer than blitting them,
so while a window is open, a write to a field drops that component's style, and only then are its fields read again.
A row with effects has a variant of its component's style.
"""

import functools
import math
import struct
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import compress, count
from operator import add, attrgetter, not_
from types import MemberDescriptorType
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pygame import BLEND_RGB_ADD, Surface, Vector2

from ...base.errors import UsageError
from .appearance import Shape, Sprite
from .effect_rows import Effects
from .events import Pixel
from .images import Images
from .painting import Light, Scale, ShapeFields, SpriteFields, SpritePainter, blit_picture, color_of, paint_shape

_SHARED_STYLES = 4096
_ADDITIVE_STEPS = 64  # of alpha. Each needs a picture of its own
_NUMBERS = struct.Struct('6d')
_read_shape = attrgetter(*ShapeFields._fields)


@dataclass(slots=True, eq=False)
class _Style:
    numbers: bytes
    """The layer, the offset, the radius on screen, and half the picture's size, or -1 if it is painted singly.

    They are bytes because those are the fastest to join into arrays.
    """
    fields: Any = None
    image: Surface | None = None
    scale: Scale = (1.0, 1.0)
    """From the image's pixels to the screen's."""
    light: Light = Light()
    picture: Surface | None = None
    """It has one after it has been painted, so nothing off screen is transformed."""
    paintings: int = 0


_HIDDEN = _Style(_NUMBERS.pack(0, 0, 0, math.nan, 0, 0))  # no point is within a radius of NaN


class _WatchedField(property):
    """A property that replaces a slot. Unlike a `__setattr__`, it also sees the writes of pools and checkpoints."""

    __class__ = MemberDescriptorType  # type: ignore[assignment]  # so that dataclasses and checkpoints see a slot

    def __init__(self, slot: Any, by_address: dict[int, _Style]) -> None:
        store, forget = slot.__set__, by_address.pop

        def write(component: object, value: object) -> None:
            store(component, value)
            forget(id(component), None)

        super().__init__(slot.__get__, write)


class Styles:
    """The style of each row. After `update`, the public attributes are arrays with a value for each row."""

    _images: Images
    layer: NDArray[Any]

    def __init__(self, report: Callable[[Exception, int], None], undo: ExitStack) -> None:
        self._report, self._painter = report, SpritePainter()
        self._components: list[Any] = []  # holding them keeps their addresses from being reused
        self._addresses: list[int] = []
        self._by_address: dict[int, _Style] = {}
        self._effects: dict[int, Effects] = {}
        self._distinct = 0  # entities may share a component
        self._are_arrays_stale = True
        self._made_for: tuple[object, float] | None = None
        self._shared = functools.lru_cache(_SHARED_STYLES)(lambda make, values: make(values))
        for cls, names in (Shape, ShapeFields._fields), (Sprite, SpriteFields._fields):
            for name in names:
                slot = vars(cls)[name]
                setattr(cls, name, _WatchedField(slot, self._by_address))
                undo.callback(setattr, cls, name, slot)

    def set_rows(self, components: list[Any]) -> None:
        self._components, self._addresses = components, list(map(id, components))
        present = set(self._addresses)
        for address in self._by_address.keys() - present:
            del self._by_address[address]
        self._distinct, self._are_arrays_stale = len(present), True

    def update(self, images: Images, zoom: float, effects: dict[int, Effects]) -> None:
        if effects is not self._effects:
            self._effects, self._are_arrays_stale = effects, True
        # A game's own `Images` may give another surface at any time.
        made_for = images.version if type(images) is Images else object(), zoom
        if made_for != self._made_for or self._painter.wants_pictures_back:
            self._made_for, self._images, self._zoom = made_for, images, zoom
            self._by_address.clear()
            self._shared.cache_clear()
            self._painter.pictures_dropped()
        if self._are_arrays_stale or len(self._by_address) < self._distinct:
            self._are_arrays_stale = True  # in case an error is raised
            styles = self._styles = self._style_of_each_row()
            numbers = np.frombuffer(b''.join([style.numbers for style in styles])).reshape(-1, 6).T.copy()
            self.layer, _, _, self.radius, self.half_width, self.half_height = numbers
            self._offsets = numbers[1:3] if numbers[1:3].any() else None
            if not np.count_nonzero((small := self.layer.astype(np.int16)) != self.layer):
                self.layer = small  # which NumPy sorts five times as fast
            self.pictures = np.fromiter([style.picture for style in styles], object, len(styles))
            self.is_single = self.half_width < 0
            self.is_additive = np.zeros(len(styles), bool)
            self.is_additive[[row for row, (_, _, is_additive) in effects.items() if is_additive]] = True
            self._are_arrays_stale = False

    def drop_pictures(self) -> None:
        self._painter, self._made_for = SpritePainter(), None

    def with_offsets(self, x: NDArray[Any], y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        return (x, y) if self._offsets is None else (x + self._offsets[0], y + self._offsets[1])

    def paint(self, target: Surface, row: int, center: Pixel) -> None:
        """Paints one row, and keeps the picture if there is one, for the batches of later frames."""
        style = self._styles[row]
        if style.image is None:
            paint_shape(target, style.fields, center, self._zoom, style.light.blend)
            style.paintings += 1  # a shape that changes in each frame is not worth a picture
            if style.paintings == 2 and (picture := self._painter.shape(style.fields, self._zoom)):
                self._batch(style, picture, *(side * self._zoom for side in style.fields.size[:2]))
        elif style.picture:
            blit_picture(target, style.picture, center, style.fields.alpha, style.light.blend)
        else:
            picture = self._painter.paint(target, style.fields, style.image, center, style.scale, style.light)
            style.picture = picture
            if picture and style.fields.alpha >= 1:
                self._batch(style, picture, *picture.size)

    def _batch(self, style: _Style, picture: Surface, width: float, height: float) -> None:
        style.picture, self._are_arrays_stale = picture, True
        style.numbers = _NUMBERS.pack(*_NUMBERS.unpack(style.numbers)[:-2], width / 2, height / 2)

    def _style_of_each_row(self) -> list[_Style]:
        styles: list[Any] = list(map(self._by_address.get, self._addresses))
        for row in compress(count(), map(not_, styles)):
            try:
                styles[row] = self._style_of(self._components[row])
            except Exception as error:
                self._report(error, row)
                styles[row] = _HIDDEN
        for row, effects in self._effects.items():
            try:
                styles[row] = self._shared(_variant, (styles[row], effects, self._zoom))
            except Exception as error:
                self._report(error, row)
        return styles

    def _style_of(self, component: Any) -> _Style:
        if isinstance(component, Sprite):
            make, values = self._sprite_style, _read_sprite(component)
        else:
            make, values = self._shape_style, _read_shape(component)
        if not _are_immutable(tuple(map(type, values))):  # a list or a vector can change without a write
            return make(values)
        style: _Style = self._shared(make, values)
        if type(component) in (Shape, Sprite):  # a subclass may have replaced a field
            self._by_address[id(component)] = style
        return style

    def _sprite_style(self, values: tuple[Any, ...]) -> _Style:
        sprite = SpriteFields._make(values)
        if not (sprite.alpha > 0 and sprite.image):
            return _HIDDEN
        x, y = _factors(sprite.scale)
        if not abs(x * y) > 0:
            return _HIDDEN
        image, density = self._images.get(sprite.image, sprite.frame), self._images.pixels_per_unit(sprite.image)
        x, y = (-x if sprite.flip else x) * self._zoom / density, y * self._zoom / density
        return _Style(_numbers(sprite, math.hypot(image.width * x, image.height * y) / 2), sprite, image, (x, y))

    def _shape_style(self, values: tuple[Any, ...]) -> _Style:
        shape = ShapeFields._make(values)
        if not shape.alpha > 0:
            return _HIDDEN
        try:
            return _Style(_numbers(shape, max(shape.size) * self._zoom / 2), shape)
        except TypeError as error:
            if isinstance(size := values[2], int | float):
                error.add_note(f"A Shape's size is a width and a height. Write size=({size}, {size}).")
            raise


def _factors(scale: Any) -> Scale:
    try:
        if hasattr(scale, '__len__'):
            x, y = scale
            return x + 0.0, y + 0.0
        return (max(scale, 0.0),) * 2  # so that a sprite stays hidden when an easing overshoots 0
    except (TypeError, ValueError):
        raise UsageError(f"A Sprite's scale is one number or two, not {scale!r}.\n  Write scale=(2, 1).") from None


def _variant(key: tuple[_Style, Effects, float]) -> _Style:
    """Returns a style with effects: a pivot becomes an offset, and the others become colours."""
    style, (pivot, flash, is_additive), zoom = key
    if style is _HIDDEN:
        return style
    fields, image = style.fields, style.image
    if pivot:
        size = Vector2(image.size).elementwise() * Vector2(style.scale) / zoom if image else Vector2(*fields.size[:2])
        shift = ((Vector2(0.5) - pivot).elementwise() * size).rotate_rad(fields.angle if image else 0)
        fields = fields._replace(offset=(fields.offset[0] + shift.x, fields.offset[1] + shift.y))
    color, strength = flash or ('black', 0)
    brightness = 1.0
    if is_additive:
        brightness, fields = round(min(fields.alpha, 1) * _ADDITIVE_STEPS) / _ADDITIVE_STEPS, fields._replace(alpha=1)
    *own, opacity = color_of(fields.tint if image else fields.color)
    kept = [round(part * (1 - strength) * brightness) for part in own]
    added = tuple(int(part * strength * brightness) for part in color_of(color)[:3])
    if image:
        fields = fields._replace(tint=(*kept, opacity))
    else:
        fields = fields._replace(color=(*map(add, kept, added), opacity))
    radius = _NUMBERS.unpack(style.numbers)[3]
    light = Light(added, BLEND_RGB_ADD if is_additive else 0)
    return _Style(_numbers(fields, radius), fields, image, style.scale, light)


def _read_sprite(sprite: Sprite) -> tuple[Any, ...]:
    """Returns the values for `SpriteFields`. They are rounded as painting does, so that more sprites share a style."""
    if (angle := sprite.angle) and math.isfinite(degrees := math.degrees(angle)):
        angle = math.radians(round(degrees) % 360)
    if 0 < (alpha := sprite.alpha) < 1:
        alpha = round(alpha * 255) / 255
    return (
        sprite.image, sprite.frame, sprite.layer, sprite.scale, sprite.flip,
        angle, sprite.tint, alpha, sprite.offset,
    )  # fmt: skip


@functools.lru_cache(maxsize=256)
def _are_immutable(types: tuple[type, ...]) -> bool:
    return all(issubclass(each, str | tuple | int | float | np.generic | None) for each in types)


def _numbers(fields: ShapeFields | SpriteFields, radius: float) -> bytes:
    try:
        return _NUMBERS.pack(fields.layer, fields.offset[0], fields.offset[1], radius, -1, -1)
    except (struct.error, TypeError, LookupError):
        raise UsageError(
            f'A layer is a number and an offset is two numbers, not {fields.layer!r} and {fields.offset!r}.'
        ) from None
