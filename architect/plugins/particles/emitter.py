"""`Emitter`."""

import math
from collections.abc import Callable
from typing import Any

from ... import Component, checked_amount, field
from ...host import Color, check_color

Range = float | tuple[float, float]
"""One number, or the least and the most. Each particle gets a random value between the two."""


def ends_of(value: Any) -> tuple[float, float]:
    least, most = value if hasattr(value, '__len__') else (value, value)
    return least, most


def _amount(value: float) -> None:
    checked_amount(value, 'it')


def _optional(check: Callable[[Any], None]) -> Callable[[Any], None]:
    return lambda value: None if value is None else check(value)


def _lifetime(value: Range) -> None:
    for end in ends_of(value):
        checked_amount(end, 'it', positive=True)


def _speed(value: Range) -> bool:
    return _pair(ends_of(value))


def _pair(value: tuple[float, float]) -> bool:
    if not hasattr(value, '__len__') or len(value) != 2:
        raise ValueError('it must be two numbers, as in (0, 200).')
    return all(map(math.isfinite, value))


@Component(replicate=True)
class Emitter:
    """A component that gives off particles at its entity's position. It also describes a burst.

    Lengths are in units of the world, times in game seconds, and angles in radians from +x towards +y. A particle goes
    evenly from `size`, `color` and `alpha` to their `end_` values. Changing a field affects only later particles.
    """

    rate: float = field(default=30.0, validator=_amount)
    """Particles a second. Set it to 0 to stop."""
    lifetime: Range = field(default=1.0, validator=_lifetime)
    speed: Range = field(default=(20.0, 60.0), validator=_speed)
    direction: float = field(default=0.0, validator=math.isfinite)
    spread: float = field(default=math.tau, validator=_amount)
    """The whole width of the fan around `direction`."""
    offset: tuple[float, float] = field(default=(0.0, 0.0), validator=_pair)
    radius: float = field(default=0.0, validator=_amount)
    """Particles start anywhere within this distance."""
    turns: bool = False
    """Whether `direction` and `offset` turn with the entity's heading."""
    gravity: tuple[float, float] = field(default=(0.0, 0.0), validator=_pair)
    drag: float = field(default=0.0, validator=_amount)
    """A particle's speed is multiplied by exp(-drag) in each second."""
    size: float = field(default=4.0, validator=_amount)
    """The width of the dot or the image."""
    end_size: float | None = field(default=None, validator=_optional(_amount))
    color: Color = field(default='white', validator=check_color)
    """The dot's colour, or the image's tint."""
    end_color: Color | None = field(default=None, validator=_optional(check_color))
    alpha: float = field(default=1.0, validator=_amount)
    end_alpha: float = field(default=0.0, validator=_amount)
    image: str = ''
    """As for a `Sprite`. If it is empty, a particle is a dot."""
    frame: int = 0
    additive: bool = False
    layer: int = field(default=0, validator=math.isfinite)
