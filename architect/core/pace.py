"""`Pace`: turns real time into ticks."""

import math
from operator import index as as_int

from ..base.errors import UsageError
from ..base.internal import internal
from ..base.time import EPSILON, Time, checked_amount
from .config.conf import Conf

_SECONDS_BETWEEN_POLLS = 0.02  # while the ticks are held


class Pace:
    """How fast a host runs a manager's ticks. It is `manager.pace`, and is meant for tools.

    Unlike `time.paused` and `time.scale`, it is not a part of the game: every tick does what it would have done anyway.
    `manager.advance` follows it, and `manager.tick` does not.
    """

    def __init__(self, time: Time, conf: Conf) -> None:
        self.held = False
        """Whether no ticks run, except those that `step` asks for. Frames and `call_threadsafe` go on."""
        self._time, self._conf = time, conf
        self._speed = 1.0
        self._steps = 0
        self._owed = 0.0  # real time not yet ticked, in ticks

    @property
    def speed(self) -> float:
        """How many times as often as `TICK_RATE` the ticks run. It must be above 0."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._speed = checked_amount(speed, 'pace.speed', positive=True)

    def step(self, ticks: int = 1) -> None:
        """Holds the ticks, and lets this many more run. Raises `UsageError` unless `ticks` is a count."""
        if not hasattr(ticks, '__index__') or as_int(ticks) < 0:
            raise UsageError(f'step takes a count of ticks, not {ticks!r}.')
        self._steps = as_int(ticks) + self.steps_left
        self.held = True

    def hold(self) -> None:
        """Holds the ticks, and drops any steps that have yet to run."""
        self.held, self._steps = True, 0

    @property
    def steps_left(self) -> int:
        """How many of the ticks that `step` asked for have yet to run."""
        return self._steps if self.held else 0

    def take_turn(self) -> bool:
        """Returns whether a tick may run now, and counts it as a step. A host that calls `tick` asks this first."""
        if not self.held:
            self._steps = 0
        elif self._steps:
            self._steps -= 1
        else:
            return False
        return True

    @property
    @internal
    def until_next_tick(self) -> float:
        if self.held:
            return 0.0 if self._steps else _SECONDS_BETWEEN_POLLS
        return max(1 - self._owed, 0.0) / (self._time.rate * self._speed)

    @property
    @internal
    def alpha(self) -> float:
        return 1.0 if self.held else min(max(self._owed, 0.0), 1.0)

    @internal
    def elapse(self, seconds: float) -> tuple[int, float]:
        """Returns how many ticks are due, and the seconds that were dropped to keep to `MAX_CATCH_UP`."""
        most = math.ceil(self._conf['MAX_CATCH_UP'] * max(self._speed, 1))
        if self.held:
            return min(self._steps, most), 0.0
        rate = self._time.rate * self._speed
        self._owed += seconds * rate
        due = math.floor(self._owed + EPSILON)
        dropped = max(due - most, 0)
        self._owed -= dropped
        return due - dropped, dropped / rate

    @internal
    def take_due_tick(self) -> bool:
        """Like `take_turn`, for a tick that `elapse` counted. If that tick raises, the later ones are still owed."""
        self._owed = max(self._owed - 1, -EPSILON)
        return self.take_turn()
