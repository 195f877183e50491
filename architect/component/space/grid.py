"""Points in square cells, over their first two axes."""

import math
from collections.abc import Collection, Iterable
from math import floor

Point = tuple[float, ...]
Cell = dict[int, Point]

_POINTS_IN_A_CELL = 8
_MOVES_BETWEEN_TUNINGS = 8  # for each point, which spreads the cost of a tuning thin


class Grid:
    """It chooses its cell size from how the points are spread. The size changes no answer, only the speed."""

    def __init__(self) -> None:
        self.size = 1.0
        self.points: dict[int, Point] = {}
        self._cells: dict[tuple[int, int], Cell] = {}
        self._keys: dict[int, tuple[int, int]] = {}
        self._moves_left = 0
        self._tuned_for = 0

    def update(self, entities: Collection[int], places: Iterable[Point]) -> None:
        points, cells, keys, size = self.points, self._cells, self._keys, self.size
        for entity, point in zip(entities, places, strict=True):
            try:
                key = floor(point[0] / size), floor(point[1] / size)
            except (ValueError, OverflowError):  # a point with a NaN or an infinity in it is nowhere
                self.discard(entity)
                continue
            cell = cells.get(key)
            if cell is None or entity not in cell:
                self.discard(entity)
                if cell is None:
                    cell = cells[key] = {}
                else:
                    key = keys[next(reversed(cell))]  # one tuple for the cell, not one for each point
                keys[entity] = key
            points[entity] = cell[entity] = point
        self._moves_left -= len(entities)
        if self._moves_left < 0 or len(points) > 2 * self._tuned_for:
            self._tune()

    def discard(self, entity: int) -> None:
        key = self._keys.pop(entity, None)
        if key is not None:
            cell = self._cells[key]
            del cell[entity], self.points[entity]
            if not cell:
                del self._cells[key]

    def cells_across(self, width: float, height: float) -> float:
        """About how many cells a box of that size touches."""
        return (width / self.size + 1) * (height / self.size + 1)

    def cells_in(self, left: float, bottom: float, right: float, top: float) -> list[Cell]:
        """Cells that between them hold every point in a box."""
        cells, size = self._cells, self.size
        slack = max(abs(left), abs(bottom), abs(right), abs(top)) * 1e-12  # for rounding in the caller's bounds
        if not self.cells_across(right - left + 2 * slack, top - bottom + 2 * slack) < len(cells):
            return [self.points]
        rows = range(floor((bottom - slack) / size), floor((top + slack) / size) + 1)
        columns = range(floor((left - slack) / size), floor((right + slack) / size) + 1)
        return [cell for column in columns for row in rows if (cell := cells.get((column, row)))]

    def _tune(self) -> None:
        points = self.points
        self._tuned_for = len(points)
        self._moves_left = _MOVES_BETWEEN_TUNINGS * len(points) + 64
        if len(points) < 2 * _POINTS_IN_A_CELL:
            return
        sample = list(points.values())[:: len(points) // 256 + 1]
        width, height = (_spread([point[axis] for point in sample]) for axis in (0, 1))
        share = _POINTS_IN_A_CELL / len(points)
        size = max(math.sqrt(width * height * share), max(width, height) * share)  # the latter, for a line
        if 1e-9 < size < math.inf and not 0.5 < size / self.size < 2:
            self.size = size
            self.points, self._cells, self._keys = {}, {}, {}
            self.update(points, points.values())


def _spread(values: list[float]) -> float:
    """Twice the range of the middle half, which outliers don't stretch."""
    values.sort()
    return 2.0 * (values[len(values) * 3 // 4] - values[len(values) // 4])
