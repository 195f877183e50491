"""`Display`, the state of the window, and `Camera`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, Protocol

from ...base.errors import UsageError
from ...base.runner import running
from ...base.service import Service
from ...base.time import checked_amount
from ...core.config.conf import Conf
from ...core.config.keys import WINDOW_KEYS
from ...sched.task import Slot
from .events import Pixel
from .keys import label_of
from .settable import settable
from .shake import Shake

if TYPE_CHECKING:
    from .following import Target


class Indexed(Protocol):
    def __getitem__(self, index: int, /) -> float: ...


class Placed(Protocol):
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...


Point = Indexed | Placed
"""A tuple, a vector, or anything with `x` and `y`, such as a position component."""


def xy(point: Any) -> tuple[float, float]:
    try:
        return point[0], point[1]
    except (TypeError, LookupError):
        if hasattr(point, 'x') and hasattr(point, 'y'):
            return point.x, point.y
    raise UsageError(f'Expected a point, not {point!r}.\n  Give two numbers, a vector, or a component with x and y.')


@Service
@settable(
    'is_open', 'size', 'focused', 'mouse', 'fps', 'desktop_size', 'driver', 'has_audio', 'gamepads', 'keyboard_layout'
)
class Display:
    """The state of the window and the devices, such as the size and the mouse position. The host updates it."""

    def __init__(self, conf: Conf) -> None:
        for key in WINDOW_KEYS:
            conf.declare(key)
        self.is_open = False
        self.size: tuple[int, int] = tuple(conf['WINDOW_SIZE'])
        self.focused = False
        self.mouse: Pixel = (0, 0)
        self.fps = 0.0
        """Frames per second, smoothed."""
        self.desktop_size: tuple[int, int] | None = None
        self.driver: str | None = None
        """The name of SDL's video driver: 'x11', 'wayland', 'windows', 'cocoa', 'dummy' and so on."""
        self.has_audio = False
        self.gamepads: dict[int, str] = {}
        """The name of each gamepad that is plugged in, by its number."""
        self.keyboard_layout: dict[str, str] = {}
        """The character on each of the player's keys that has another one on a US keyboard, by the key's name."""

    def key_label(self, key: str) -> str:
        """Returns the label of a key, chord or button, to show to the player. On a French keyboard, 'w' gives 'Z'."""
        if not isinstance(key, str):
            raise UsageError(f"key_label takes the name of a key, such as 'w', not {key!r}.")
        return label_of(key, self.keyboard_layout)


@Service
@settable('x', 'y', 'zoom')
class Camera:
    """The view of the world. `x` and `y` are the point of the world in the middle of the window. y points down."""

    def __init__(self, display: Display) -> None:
        self._display = display
        # Two underscores, because a game's subclass may well have its own `_target` or `_shake`.
        self.__runner: Any = running.get()  # not a parameter, because games' subclasses pass only the display
        self.__bounds: tuple[float, ...] | None = None
        self.__target: Target | None = None
        self.__goal: tuple[float, float] | None = None  # in the last frame
        self.__smoothing = 0.0
        self.__shake: Shake | None = None
        self._zoom = 1.0
        self.x = self.y = 0.0

    @property
    def x(self) -> float:
        """The world's x in the middle of the window."""
        return self._confined(self.__x, 0) if self.__bounds else self.__x

    @x.setter
    def x(self, x: float) -> None:
        self.__x = x

    @property
    def y(self) -> float:
        """The world's y in the middle of the window."""
        return self._confined(self.__y, 1) if self.__bounds else self.__y

    @y.setter
    def y(self, y: float) -> None:
        self.__y = y

    @property
    def zoom(self) -> float:
        """Pixels to a unit of the world."""
        return self._zoom

    @zoom.setter
    def zoom(self, zoom: float) -> None:
        """How many pixels one unit of the world takes. It must be above 0."""
        self._zoom = checked_amount(zoom, "A camera's zoom", positive=True)

    def to_screen(self, point: Point) -> Pixel:
        """Converts a point in the world to a pixel in the window. During a frame, that includes the shake."""
        (x, y), (width, height) = xy(point), self._display.size
        right, down = self.__shake.offset if self.__shake and self.__runner.manager.render_sched.running else (0, 0)
        return (x - self.x) * self._zoom + (width / 2 + right), (y - self.y) * self._zoom + (height / 2 + down)

    def to_world(self, pixel: Point) -> tuple[float, float]:
        """Converts a pixel in the window, such as the mouse position, to a point in the world. It ignores the shake."""
        (x, y), (width, height) = xy(pixel), self._display.size
        return (x - width / 2) / self._zoom + self.x, (y - height / 2) / self._zoom + self.y

    def follow(self, target: int | type | Callable[[], int | Point | None] | None, *, smoothing: float = 0.0) -> None:
        """Moves to where `target` is drawn, at the start of each frame. None stops following.

        The target is an entity, a component class for the entity that has it, or a function that returns an entity, a
        point or None. While there is no such entity, the camera stays. It trails by `smoothing` seconds.
        """
        smoothing = checked_amount(smoothing, 'smoothing=')
        if self.__target is None:
            from .following import Target

            self.__target = Target(self.__runner.manager)
            self._each_frame(self._approach_target)
        self.__target.set(target)
        self.__smoothing = smoothing

    def keep_within(self, bounds: Sequence[float] | None) -> None:
        """Keeps the view inside the world's `(left, top, right, bottom)`, at any zoom. None removes the bounds.

        Along an axis where the view is larger than the bounds, it is centred on them.
        """
        match bounds:
            case None:
                self.x, self.y, self.__bounds = self.x, self.y, None
            case [left, top, right, bottom] if all(map(_is_number, bounds)) and left <= right and top <= bottom:
                self.__bounds = left, top, right, bottom
            case _:
                raise UsageError(f"A camera's bounds are four numbers, (left, top, right, bottom), not {bounds!r}.")

    def shake(self, pixels: float, seconds: float = 0.4) -> None:
        """Shakes the picture by up to `pixels`, and dies away in `seconds` of real time. Shakes add up."""
        pixels, seconds = checked_amount(pixels, "A shake's pixels"), checked_amount(seconds, "A shake's seconds")
        if self._display.is_open and self.__runner.repeating is None:
            if self.__shake is None:
                self.__shake = Shake()
                self._each_frame(self.__shake.advance)
            self.__shake.add(pixels, seconds)

    def _each_frame(self, function: Callable[[float], None]) -> None:
        self.__runner.root.own(self.__runner.manager.render_sched.add_task(function, Slot.Receive))

    def _confined(self, middle: float, axis: int) -> float:
        if self.__bounds is None:
            return middle
        (low, high), half = self.__bounds[axis::2], self._display.size[axis] / self._zoom / 2
        return (low + high) / 2 if high - low < 2 * half else min(max(middle, low + half), high - half)

    def _approach_target(self, dt: float) -> None:
        assert self.__target
        last, self.__goal = self.__goal, None
        if (point := self.__target.locate()) is None or not math.isfinite(sum(point := xy(point))):
            return
        x, y = self.__goal = self._confined(point[0], 0), self._confined(point[1], 1)
        if last and self.__smoothing:
            self.x = _ease(self.x, last[0], x, dt / self.__smoothing)
            self.y = _ease(self.y, last[1], y, dt / self.__smoothing)
        else:
            self.x, self.y = point


def _is_number(value: object) -> bool:
    return isinstance(value, Real)


def _ease(at: float, start: float, end: float, time: float) -> float:
    """Moves `at` towards a goal that goes steadily from `start` to `end`. `time` is in units of the smoothing.

    It solves `speed = goal - at` exactly. The usual step towards `end` would trail by an amount that depends on the
    frame's length, so the target would tremble on the screen whenever frames are uneven.
    """
    return end + (at - start) * math.exp(-time) + (end - start) * math.expm1(-time) / time if time else at
