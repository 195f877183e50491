"""Searching outwards from a goal.

A search covers a region around its goal, and a wider one only if that may hold a cheaper way. Which region answers
depends on nothing but the question, so what happens to be cached never changes a route.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import inf
from typing import Any

import numpy as np

from .lattice import Lattice, Node, Region, sparse

_BLOCK = 16  # regions are whole blocks, so that goals near each other share a graph
_CACHED_BYTES, _CACHED_ENTRIES = 64 * 2**20, 64


class Field:
    """For each node of a region, the cost of the cheapest way to the goal, and the next node on that way."""

    def __init__(self, graph: Any, region: Region, goal: Node) -> None:
        self.region = region
        self.costs, self.following = sparse().csgraph.dijkstra(
            graph, indices=self.index(goal), return_predecessors=True
        )

    def index(self, node: Node) -> int:
        return (node[1] - self.region.top) * self.region.width + node[0] - self.region.left

    def path(self, start: Node) -> Iterator[Node]:
        (left, top, width, _), following, index = self.region, self.following.data, self.index(start)
        while index >= 0:
            yield left + index % width, top + index // width
            index = following[index]


class Cache:
    """Graphs and fields up to a number and a total size. Those that were used longest ago are dropped."""

    def __init__(self) -> None:
        self._entries: dict[object, tuple[Any, int]] = {}
        self._bytes = 0

    def get(self, key: object, size: int, make: Callable[[], Any]) -> Any:
        entry = self._entries.pop(key, None)
        if entry is None:
            entry, self._bytes = (make(), size), self._bytes + size
            while self._entries and (self._bytes > _CACHED_BYTES or len(self._entries) >= _CACHED_ENTRIES):
                self._bytes -= self._entries.pop(next(iter(self._entries)))[1]
        self._entries[key] = entry
        return entry[0]


class Searches:
    def __init__(self, lattice: Lattice, cache: Cache, least_cost: float) -> None:
        self._lattice, self._cache, self._cheapest_step = lattice, cache, least_cost * min(lattice.step)
        self._everything = Region(0, 0, lattice.columns, lattice.rows)

    def whole(self, goal: Node) -> Field:
        return self._field(self._everything, goal)

    def between(self, start: Node, goal: Node) -> Field | None:
        """A field that holds the cheapest way between two nodes, or None if there is no way."""
        apart, reach = max(abs(start[0] - goal[0]), abs(start[1] - goal[1])), _BLOCK // 2
        while reach < 1.25 * apart:
            reach *= 2
        while True:
            field = self._field(self._region(goal, reach), goal)
            cost = field.costs.item(field.index(start))
            # A way that leaves the region takes `reach` steps to its edge, and `reach - apart` back.
            if cost <= (2 * reach - apart) * self._cheapest_step or field.region == self._everything:
                return field if cost < inf else None
            if cost == inf and not _reaches_edge(field):
                return None
            reach *= 2

    def _region(self, center: Node, reach: int) -> Region:
        left, top = (max((axis - reach) // _BLOCK * _BLOCK, 0) for axis in center)
        right, bottom = (((axis + reach) // _BLOCK + 1) * _BLOCK for axis in center)
        return Region(left, top, min(right, self._lattice.columns) - left, min(bottom, self._lattice.rows) - top)

    def _field(self, region: Region, goal: Node) -> Field:
        cache, lattice, nodes = self._cache, self._lattice, region.width * region.height

        def search() -> Field:
            return Field(cache.get((lattice.body, region), 100 * nodes, lambda: lattice.graph(region)), region, goal)

        field: Field = cache.get((lattice.body, region, goal), 12 * nodes + 1000, search)
        return field


def _reaches_edge(field: Field) -> bool:
    costs = field.costs.reshape(field.region.height, -1)
    return bool(np.isfinite(costs[[0, -1]]).any() or np.isfinite(costs[:, [0, -1]]).any())
