"""The components that say what entities look like."""

import dataclasses
from typing import Literal

from ...component.declare import Component
from ...component.fields import field
from .colors import Color, check_color


@Component(replicate=True)
class Shape:
    """A component that draws a circle or a rectangle, centred on the entity's position.

    Lower layers are drawn first, and within a layer the smaller y. It needs the plugin `$vendor.appearance`.
    """

    kind: Literal['circle', 'rect'] = 'circle'
    color: Color = field(default='white', validator=check_color)
    size: tuple[float, float] = (16.0, 16.0)
    """Width and height, in units of the world. If they differ, a circle is an ellipse."""
    outline: int = 0
    """The line's width in pixels, or 0 to fill the shape."""
    layer: int = 0
    alpha: float = 1.0
    offset: tuple[float, float] = (0.0, 0.0)


@Component(replicate=True)
class Sprite:
    """A component that draws an image, centred on the entity's position.

    Lower layers are drawn first, and within a layer the smaller y. It needs the plugin `$vendor.appearance`.
    """

    image: str = ''
    """A name given to `Images.add`, or a path from the project's folder. If it is empty, nothing is drawn."""
    frame: int = 0
    layer: int = 0
    scale: float | tuple[float, float] = dataclasses.field(default=1.0, metadata={'released_as': float})
    """One factor, or one for x and one for y. In a pair, a negative one mirrors."""
    flip: bool = False
    """Mirrors left and right."""
    angle: float = 0.0
    """Radians, from +x towards +y."""
    tint: Color = field(default='white', validator=check_color)
    """Multiplies the image's colours."""
    alpha: float = 1.0
    """The opacity, from 0 (invisible) to 1."""
    offset: tuple[float, float] = (0.0, 0.0)
    """A shift from the entity's position, in units of the world."""
