"""`Batch`: the particles that one call of `fblits` draws.

A particle's path is a formula of its age, so nothing is integrated, and it is the same at any frame rate:

    position = start + (velocity - terminal) * (1 - exp(-drag * age)) / drag + terminal * age

`terminal` is the velocity at which drag cancels gravity.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pygame import BLEND_RGB_ADD, Surface

from ...host import Canvas
from .emitter import Emitter, ends_of
from .pictures import STEPS, Look

Point = tuple[float, float]

_LEAST_DRAG = 1e-6  # the formula divides by it
_SPARE_LOOKS = 16
# The lines of the array. It has a column for each particle, oldest first.
_AGE, _LIFETIME, _DRAG, _LOOK = range(4)
_START, _REACH, _TERMINAL = slice(4, 6), slice(6, 8), slice(8, 10)


class Batch:
    _pictures: NDArray[Any]
    """By look and step."""
    _halves: NDArray[Any]
    """Half of each picture's width and height, or -1 if it has not been made."""

    def __init__(self, is_additive: bool) -> None:
        self._is_additive = is_additive
        self._random = np.random.default_rng()  # not the game's, whose numbers must not depend on frames
        self._particles: NDArray[Any] = np.empty((10, 0))
        self._orders: list[tuple[float, ...]] = []  # the particles of all emitters are made together
        self._looks: dict[Look, int] = {}
        self._most_looks = _SPARE_LOOKS
        self._zoom = math.nan
        self._drop_pictures()

    def __len__(self) -> int:
        self._make_ordered()
        return int(self._particles.shape[1])

    def add(
        self, emitter: Emitter, image: Surface | None, count: int, start: Point, end: Point, dt: float, heading: float
    ) -> None:
        """Adds the particles of the last `dt` seconds, in which the emitter went from `start` to `end`."""
        look = self._looks.setdefault(Look.of(emitter, image), len(self._looks))
        (x, y), cos, sin = emitter.offset, math.cos(heading), math.sin(heading)
        self._orders.append((
            count, look, dt, end[0] + x * cos - y * sin, end[1] + x * sin + y * cos,
            start[0] - end[0], start[1] - end[1], emitter.radius, heading + emitter.direction, emitter.spread,
            *ends_of(emitter.speed), *ends_of(emitter.lifetime), *emitter.gravity, max(emitter.drag, _LEAST_DRAG),
        ))  # fmt: skip

    def advance(self, dt: float) -> None:
        self._make_ordered()
        self._particles[_AGE] += dt
        is_alive = self._particles[_AGE] < self._particles[_LIFETIME]
        if not is_alive.all():
            self._particles = self._particles.compress(is_alive, axis=1)
        if len(self._looks) > self._most_looks:
            self._drop_unused_looks()

    def draw(self, canvas: Canvas) -> None:
        self._make_ordered()
        particles, zoom, (width, height) = self._particles, canvas.camera.zoom, canvas.surface.size
        age = particles[_AGE]
        with np.errstate(all='ignore'):  # a position may be infinite or NaN, and is then culled
            points = particles[_START] - particles[_REACH] * np.expm1(-particles[_DRAG] * age)
            x, y = (points + particles[_TERMINAL] * age) * zoom + np.reshape(canvas.origin, (2, 1))
        keys = (particles[_LOOK] * STEPS + np.minimum(age / particles[_LIFETIME] * STEPS, STEPS - 1)).astype(np.intp)
        half_width, half_height = self._half_sizes(keys, zoom)
        is_shown = (x > -half_width) & (x < width + half_width) & (y > -half_height) & (y < height + half_height)
        left, top = (np.floor(each[is_shown] + 0.5).astype(np.int32) for each in (x - half_width, y - half_height))
        # Memoryviews make Python's numbers one at a time, which is faster than making lists.
        blits = zip(self._pictures.take(keys[is_shown]).tolist(), zip(left.data, top.data, strict=True), strict=True)
        canvas.surface.fblits(blits, BLEND_RGB_ADD if self._is_additive else 0)

    def _half_sizes(self, keys: NDArray[Any], zoom: float) -> NDArray[Any]:
        """Makes the pictures that are missing, and returns half the width and half the height of each particle's."""
        if zoom != self._zoom:
            self._zoom = zoom
            self._drop_pictures()
        if more := len(self._looks) * STEPS - len(self._pictures):
            self._pictures = np.append(self._pictures, np.empty(more, object))
            self._halves = np.append(self._halves, np.full((2, more), -1.0), axis=1)
        halves = self._halves.take(keys, axis=1)
        if not len(missing := keys[halves[0] < 0]):
            return halves
        looks = list(self._looks)
        for key in set(missing.tolist()):
            picture = self._pictures[key] = looks[key // STEPS].picture(key % STEPS, zoom, self._is_additive)
            self._halves[:, key] = picture.width / 2, picture.height / 2
        return self._halves.take(keys, axis=1)

    def _drop_pictures(self) -> None:
        self._pictures, self._halves = np.empty(0, object), np.empty((2, 0))

    def _drop_unused_looks(self) -> None:
        used, self._particles[_LOOK] = np.unique(self._particles[_LOOK], return_inverse=True)
        looks = list(self._looks)
        self._looks = {looks[int(old)]: new for new, old in enumerate(used)}
        self._most_looks = 2 * len(used) + _SPARE_LOOKS
        self._drop_pictures()

    def _make_ordered(self) -> None:
        if not self._orders:
            return
        orders, self._orders = np.array(self._orders, float).T, []
        (
            look, dt, x, y, back_x, back_y, radius, direction, spread,
            slowest, fastest, shortest, longest, gravity_x, gravity_y, drag,
        ) = orders[1:].repeat(orders[0].astype(np.intp), axis=1)  # fmt: skip
        ago, distance, bearing, turn, speed, lifetime = self._random.random((6, len(look)))
        with np.errstate(all='ignore'):
            distance, bearing = radius * np.sqrt(distance), bearing * math.tau
            angle, speed = direction + spread * (turn - 0.5), slowest + (fastest - slowest) * speed
            terminal_x, terminal_y = gravity_x / drag, gravity_y / drag
            new = [
                *(ago * dt, shortest + (longest - shortest) * lifetime, drag, look),
                *(x + back_x * ago + distance * np.cos(bearing), y + back_y * ago + distance * np.sin(bearing)),
                *((speed * np.cos(angle) - terminal_x) / drag, (speed * np.sin(angle) - terminal_y) / drag),
                *(terminal_x, terminal_y),
            ]
        self._particles = np.append(self._particles, new, axis=1)
