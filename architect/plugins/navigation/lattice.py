"""`Lattice`: the places where a body of one shape may stand, and the moves between them.

The *nodes* are the centres of the cells. For a body that is larger than a cell they are half a cell apart, so that it
can take the middle of a corridor that is two cells wide. A move to one of the eight neighbours is open if the body's
outline, swept along it, meets nothing.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import PluginError
from ..movement import Point
from ..tilemap import Outline, Terrain

Array = NDArray[Any]
Node = tuple[int, int]

_MOVES = (1, 0), (0, 1), (1, 1), (-1, 1), (-1, 0), (0, -1), (-1, -1), (1, -1)
"""Each of the second four is the reverse of one of the first."""


def sparse() -> Any:
    """SciPy's graphs. They load late, because a client that only asks what it sees doesn't need them."""
    try:
        import scipy.sparse.csgraph
    except ImportError:
        raise PluginError("$vendor.navigation needs the package scipy.\n  Install the extra 'navigation'.") from None
    return scipy.sparse


class Region(NamedTuple):
    """A rectangle of nodes. They are numbered row by row."""

    left: int
    top: int
    width: int
    height: int


class Lattice:
    def __init__(self, terrain: Terrain, body: Outline) -> None:
        self.terrain, self.body = terrain, body
        width, height = terrain.tile_width, terrain.tile_height
        self._split = 2 if 2 * body.half_width > width or 2 * body.half_height > height else 1
        self.step = width / self._split, height / self._split
        self.columns, self.rows = (self._split * (count - 1) + 1 for count in (terrain.columns, terrain.rows))

    def point(self, column: Any, row: Any) -> Point:
        return column * self.step[0] + self.terrain.tile_width / 2, row * self.step[1] + self.terrain.tile_height / 2

    def nearest(self, x: float, y: float) -> Node:
        """For a point on the map."""
        terrain = self.terrain
        column = math.floor((x - terrain.tile_width / 2) / self.step[0] + 0.5)
        row = math.floor((y - terrain.tile_height / 2) / self.step[1] + 0.5)
        return min(max(column, 0), self.columns - 1), min(max(row, 0), self.rows - 1)

    def around(self, x: float, y: float) -> Iterator[Node]:
        """The nodes that a body at a point may step to first, nearest first."""
        column, row = nearest = self.nearest(x, y)
        yield nearest
        reach = 1 + math.ceil(min(max(self.body.half_width / self.step[0], self.body.half_height / self.step[1]), 8))
        columns = range(max(column - reach, 0), min(column + reach + 1, self.columns))
        nodes = product(columns, range(max(row - reach, 0), min(row + reach + 1, self.rows)))
        yield from sorted(
            (node for node in nodes if node != nearest), key=lambda node: math.dist(self.point(*node), (x, y))
        )

    def graph(self, region: Region) -> Any:
        """The moves within a region and their costs, as a sparse matrix. A closed move leads back to its own node."""
        count, is_closed = region.width * region.height, self._closed_moves(region)
        nodes = np.arange(count, dtype=np.int32)[:, None]
        offsets = np.array([dy * region.width + dx for dx, dy in _MOVES], np.int32)
        targets = nodes + offsets * ~is_closed.reshape(8, count).T
        rows, columns = (
            np.arange(start, start + size) for start, size in ((region.top, region.height), (region.left, region.width))
        )
        costs = self.terrain.costs[
            np.ix_((rows + self._split // 2) // self._split, (columns + self._split // 2) // self._split)
        ]
        halves = costs.ravel().astype(float) / 2
        lengths = np.array([math.hypot(dx * self.step[0], dy * self.step[1]) for dx, dy in _MOVES])
        weights = (halves[:, None] + halves.take(targets)) * lengths
        return sparse().csr_array(
            (weights.ravel(), targets.ravel(), np.arange(0, 8 * count + 1, 8, dtype=np.int32)), (count, count)
        )

    def _closed_moves(self, region: Region) -> Array:
        """For each move, row and column. A move out of the region is closed too."""
        terrain, split, body = self.terrain, self._split, self.body
        left, top, width, height = region
        margin = 2 + int(max(body.half_width / terrain.tile_width, body.half_height / terrain.tile_height))
        first, above = max(left // split - margin, 0), max(top // split - margin, 0)
        kinds = terrain.kinds[above : (top + height) // split + margin, first : (left + width) // split + margin]
        rows, columns = kinds.nonzero()
        order = (found := kinds[rows, columns]).argsort(kind='stable')
        distinct, starts = np.unique(found[order], return_index=True)
        pad = 2 * split * (margin + 1)
        closed = np.zeros((8, height + 2 * pad, width + 2 * pad), bool)
        nodes = ((rows + above) * split - top + pad) * closed.shape[2] + (columns + first) * split - left + pad
        flat = closed.reshape(8, -1)
        for kind, group in zip(distinct.tolist(), np.split(nodes[order], starts[1:]), strict=False):
            for move, dx, dy in _closed_by(terrain.outlines[kind], body, self.step, split):
                flat[move, group + (dy * closed.shape[2] + dx)] = True
        closed = closed[:, pad:-pad, pad:-pad]
        for move, (dx, dy) in enumerate(_MOVES):
            if dx:
                closed[move, :, -1 if dx > 0 else 0] = True
            if dy:
                closed[move, -1 if dy > 0 else 0] = True
        return closed


@functools.lru_cache(maxsize=16384)
def _closed_by(pieces: tuple[Outline, ...], body: Outline, step: Point, split: int) -> list[tuple[int, int, int]]:
    """The moves that one cell closes, each with how many columns and rows its node is from the cell's centre."""
    across, down = (
        int(half / size + split / 2) + 1 for half, size in zip((body.half_width, body.half_height), step, strict=True)
    )
    solid, closed = [piece for piece in pieces if not piece.one_way], []
    for column, row, (move, (dx, dy)) in product(
        range(-across, across + 1), range(-down, down + 1), enumerate(_MOVES[:4])
    ):
        x, y = (column + split / 2) * step[0], (row + split / 2) * step[1]
        if any(piece.overlap(body, x, y) or piece.sweep(body, x, y, dx * step[0], dy * step[1]) for piece in solid):
            closed += [(move, column, row), (move + 4, column + dx, row + dy)]
    return closed
