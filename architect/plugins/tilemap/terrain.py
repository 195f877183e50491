"""`Terrain`: what a map puts in the way, cell by cell. Collision, navigation and physics read only this."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.internal import internal
from .outline import SKIN, Impact, Outline, Overlap

Array = NDArray[Any]


class Terrain:
    """The solid parts and the costs of a map. It never changes: an edit that affects it makes a new one."""

    def __init__(
        self, tile_width: float, tile_height: float, kinds: Array, outlines: Sequence[tuple[Outline, ...]], costs: Array
    ) -> None:
        self.tile_width, self.tile_height = tile_width, tile_height
        self.rows, self.columns = kinds.shape
        self.kinds = kinds
        """`kinds[row, column]` is an index into `outlines`. It is 0 for an empty cell, and 1 for an all solid one."""
        self.outlines = outlines
        """The solid pieces of each kind of cell, measured from the cell's top left corner."""
        self.costs = costs
        """`costs[row, column]` is the cost of the topmost tile there that has one, or else 1."""
        kinds.flags.writeable = costs.flags.writeable = False
        self._cells: Any = kinds.ravel().data  # a memoryview reads one number faster than an array does

    @internal
    def holds(self, x: Any, y: Any) -> Any:
        """Returns whether a point is on the map. It also takes arrays."""
        return (x >= 0) & (y >= 0) & (x <= self.columns * self.tile_width) & (y <= self.rows * self.tile_height)

    def is_empty(self, left: float, top: float, right: float, bottom: float) -> bool:
        """Returns whether a box touches only empty cells. It takes the same time for any box."""
        first, stop = _span(left, right, self.tile_width, self.columns)
        above, below = _span(top, bottom, self.tile_height, self.rows)
        sums = self._sum_cells
        return bool(sums[below, stop] + sums[above, first] == sums[above, stop] + sums[below, first])

    def are_empty(self, left: Array, top: Array, right: Array, bottom: Array) -> Array:
        """Like `is_empty`, for arrays of boxes."""
        first, stop = _spans(left, right, self.tile_width, self.columns)
        above, below = (rows * (self.columns + 1) for rows in _spans(top, bottom, self.tile_height, self.rows))
        take = self._sums.take
        empty: Array = take(below + stop) + take(above + first) == take(above + stop) + take(below + first)
        return empty

    @internal
    def sweep(self, mover: Outline, x: float, y: float, dx: float, dy: float, *, one_way: bool = True) -> Impact | None:
        """Like `Outline.sweep`, for the whole map. With `one_way=False`, one-way pieces are ignored."""
        width, height, cells, columns = self.tile_width, self.tile_height, self._cells, self.columns
        wide, high = mover.half_width - SKIN / 2, mover.half_height - SKIN / 2
        top, bottom = (y, y + dy) if dy > 0 else (y + dy, y)
        rows, first = range(*_span(top - high, bottom + high, height, self.rows)), None
        start, end = x, x + dx
        for row in rows if dy > 0 else reversed(rows):
            if dy and len(rows) > 2:  # look only at the part of the row that it passes, nearest rows first
                enter, leave = (row * height - high - y) / dy, (row * height + height + high - y) / dy
                if dy < 0:
                    enter, leave = leave, enter
                if first and enter > first[0] >= 0:
                    break
                start, end = x + dx * enter if enter > 0 else x, x + dx * leave if leave < 1 else x + dx
            left, right = (start, end) if dx > 0 else (end, start)
            for column in range(*_span(left - wide, right + wide, width, columns)):
                if kind := cells[row * columns + column]:
                    for outline in self.outlines[kind]:
                        hit = outline.sweep(mover, x - column * width, y - row * height, dx, dy)
                        if hit and (first is None or hit < first) and (one_way or not outline.one_way):
                            first = hit
        return first

    @internal
    def overlap(self, mover: Outline, x: float, y: float) -> Overlap | None:
        """Returns the mover's deepest overlap with the map, or None. One-way pieces are ignored."""
        width, height, cells, columns = self.tile_width, self.tile_height, self._cells, self.columns
        wide, high, deepest = mover.half_width - SKIN / 4, mover.half_height - SKIN / 4, None
        across = range(*_span(x - wide, x + wide, width, columns))
        for row in range(*_span(y - high, y + high, height, self.rows)):
            for column in across:
                for outline in self.outlines[cells[row * columns + column]]:
                    found = None if outline.one_way else outline.overlap(mover, x - column * width, y - row * height)
                    if found and (deepest is None or found > deepest):
                        deepest = found
        return deepest

    @functools.cached_property
    def _sums(self) -> Array:
        """A summed-area table: how many cells that are not empty lie above and to the left of each corner."""
        sums = np.zeros((self.rows + 1, self.columns + 1), np.int32)
        np.cumsum(np.cumsum(self.kinds != 0, 0, np.int32), 1, out=sums[1:, 1:])
        return sums

    @functools.cached_property
    def _sum_cells(self) -> Any:
        return self._sums.data


def _span(low: float, high: float, size: float, count: int) -> tuple[int, int]:
    """The first cell that an interval touches, and the one after the last. `min` and `max` would be slow."""
    low, high = low / size, high / size + 1
    return (count if low >= count else int(low) if low > 0 else 0), (
        count if high >= count else int(high) if high > 0 else 0
    )


def _spans(low: Array, high: Array, size: float, count: int) -> list[Array]:
    return [np.fmin(np.fmax(cells, 0), count).astype(np.intp) for cells in (low / size, high / size + 1)]
