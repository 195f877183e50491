"""`DebugShapes`: lines, outlines and words over the world, from any code."""

from collections import deque
from typing import Literal, NamedTuple

from ..base.service import Service
from ..base.time import Time, checked_amount
from ..sched.tick import RenderScheduler
from .colors import Color
from .display import Display, Point

_MOST = 10_000  # game time may stand still while they keep coming

Kind = Literal['line', 'circle', 'rect', 'text']


class Figure(NamedTuple):
    kind: Kind
    start: tuple[float, float]
    end: tuple[float, float]
    """A line's other end, or the opposite corner of a box."""
    color: Color
    text: str
    tick: int | None
    """It lasts while this is the latest tick. None for one made in a frame."""
    until: float


@Service
class DebugShapes:
    """In units of the world. A shape lasts for its frame, or else until the next tick; or for `seconds` of game time.

    With no window, or while `enabled` is False, none is kept.
    """

    def __init__(self, display: Display, time: Time, frames: RenderScheduler) -> None:
        self.enabled = True
        self._display, self._time, self._frames = display, time, frames
        self._figures: deque[Figure] = deque(maxlen=_MOST)

    def line(self, start: Point, end: Point, color: Color = 'green', *, seconds: float = 0.0) -> None:
        self._add('line', start, end, color, seconds)

    def circle(self, center: Point, radius: float, color: Color = 'green', *, seconds: float = 0.0) -> None:
        x, y = center[0], center[1]
        self._add('circle', (x - radius, y - radius), (x + radius, y + radius), color, seconds)

    def rect(self, corner: Point, opposite: Point, color: Color = 'green', *, seconds: float = 0.0) -> None:
        self._add('rect', corner, opposite, color, seconds)

    def text(self, center: Point, text: object, color: Color = 'green', *, seconds: float = 0.0) -> None:
        self._add('text', center, center, color, seconds, str(text))

    def _take(self) -> list[Figure]:
        """What to draw in this frame. Those that have had their time are forgotten."""
        now, tick = self._time.elapsed, self._time.tick
        shown = [each for each in self._figures if each.tick in (None, tick) or now < each.until]
        self._figures.clear()
        self._figures += (each for each in shown if each.tick is not None)
        return shown if self.enabled else []

    def _add(self, kind: Kind, start: Point, end: Point, color: Color, seconds: float, text: str = '') -> None:
        until = self._time.elapsed + checked_amount(seconds, 'seconds')
        if self.enabled and self._display.is_open:
            tick = None if self._frames.running and not seconds else self._time.tick
            self._figures.append(Figure(kind, (start[0], start[1]), (end[0], end[1]), color, text, tick, until))
