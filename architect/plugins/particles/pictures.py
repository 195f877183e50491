"""The pictures of particles. A particle's life is cut into `STEPS`, and each has its own picture."""

from typing import NamedTuple, Self

import pygame
from pygame import Color, Surface

from ...math import lerp
from .emitter import Emitter

STEPS = 32
_LARGEST = 512  # pixels across, which bounds the memory of a look


class Look(NamedTuple):
    """All that decides a particle's pictures. Each pair is for the start and the end of its life."""

    image: Surface | None
    sizes: tuple[float, float]
    colors: tuple[int, int]
    alphas: tuple[float, float]

    @classmethod
    def of(cls, emitter: Emitter, image: Surface | None) -> Self:
        sizes = emitter.size, emitter.size if emitter.end_size is None else emitter.end_size
        colors = int(Color(emitter.color)), int(Color(emitter.end_color or emitter.color))
        return cls(image, sizes, colors, (emitter.alpha, emitter.end_alpha))

    def picture(self, step: int, zoom: float, is_additive: bool) -> Surface:
        age = step / (STEPS - 1)
        color = Color(self.colors[0]).lerp(Color(self.colors[1]), age)
        color.a = round(color.a * min(lerp(*self.alphas, age), 1))
        width = lerp(*self.sizes, age) * zoom
        if self.image is None:
            side = _pixels(width)
            picture = Surface((side, side), pygame.SRCALPHA)
            pygame.draw.ellipse(picture, color, picture.get_rect())
        else:
            resize = pygame.transform.smoothscale if width < self.image.width else pygame.transform.scale
            size = _pixels(width), _pixels(width * self.image.height / self.image.width)
            picture = resize(self.image.convert_alpha(), size)
            picture.fill(color, special_flags=pygame.BLEND_RGBA_MULT)
        return picture.premul_alpha() if is_additive else picture  # an additive blit ignores alpha


def _pixels(length: float) -> int:
    return round(min(max(length, 1), _LARGEST)) if length else 0
