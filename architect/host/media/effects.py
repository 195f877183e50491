"""The components that change how an entity's `Shape` and `Sprite` are drawn.

They are not fields of those two, because released clients refuse a server whose `Shape` or `Sprite` has other fields.
"""

import math

from ...component.declare import Component
from ...component.fields import field
from .colors import Color, check_color


@Component(replicate=True)
class Pivot:
    """A component that says which point of an image or a shape is at the entity's position.

    (0, 0) is the top left corner and (1, 1) the bottom right. A sprite is scaled, mirrored and rotated around that
    point. It needs the plugin `$vendor.effects`.
    """

    # Not x and y, or it could be taken for the game's position component.
    across: float = field(default=0.5, validator=math.isfinite)
    down: float = field(default=0.5, validator=math.isfinite)


@Component(replicate=True)
class Flash:
    """A component that fills a sprite or a shape with a colour, fades back, and then removes itself.

    It needs the plugin `$vendor.effects`.
    """

    seconds: float = field(default=0.15, validator=lambda seconds: seconds > 0)
    color: Color = field(default='white', validator=check_color)
    age: float = field(default=0.0, validator=math.isfinite)
    """The game seconds since it began."""
    _last_age: float | None = field(default=None, transient=True, init=False, repr=False, compare=False)


@Component(replicate=True)
class Additive:
    """A tag that adds a sprite's or a shape's colours to what is behind it, as light does.

    It needs the plugin `$vendor.effects`.
    """
