"""`Surroundings`: working out, with arrays, what each collider may meet in one step."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from ... import Entity
from ..tilemap import Terrain
from .body import STEEPEST, TOUCH, Body
from .broadphase import Array, overlapping_pairs
from .table import Table

_OVERLAP = 4e-7  # a little less than what an outline counts as one


class Surroundings:
    """Each row has a *box*, which holds all that it may touch in the step. Bodies whose boxes overlap are `near`.

    Most rows surely touch nothing, and move straight. Only the *careful* rest, and what is near them, become bodies.
    """

    def __init__(
        self,
        table: Table,
        terrain: Terrain | None,
        dt: float,
        walks: Mapping[Entity, float],
        falling: Iterable[Entity],
    ) -> None:
        self._table, self._terrain = table, terrain
        self.bodies: dict[int, Body] = {}
        """By row."""
        with np.errstate(all='ignore'):  # what is not finite gets a box of NaN, and meets nothing
            moves = table.speeds * dt
            strays = np.zeros(len(table.rows))  # how far each may go in a direction that isn't known yet
            strays[[table.row_of[entity] for entity in walks]] = [*walks.values()]
            rows = [table.row_of[entity] for entity in falling if entity in table.row_of]
            strays[rows] += abs(moves[0, rows]) * (1 + 2 * STEEPEST) + TOUCH
            self.reaches = abs(moves).sum(axis=0) + 3 * strays  # a walker in a crowd is also jostled
            extents = table.half_sizes + (self.reaches + 2 * TOUCH + 0 * (self.reaches + table.centers.sum(axis=0)))
            self._boxes = np.concatenate([table.centers - extents, table.centers + extents])
            self.is_careful, self.may_overlap = self._near_walls(moves, strays)
            self._link(moves, strays)

    def body(self, row: int) -> Body:
        if (body := self.bodies.get(row)) is None:
            table, (entity, at, collider) = self._table, self._table.rows[row]
            body = Body(entity, at, collider, table.outlines[row], self._terrain, turns=table.turns.item(row))
            self.bodies[row], body.row, body.is_movable = body, row, table.is_movable.item(row)
        return body

    def widen(self, body: Body, distance: float) -> None:
        """Makes sure that the body knows what is within a distance. A push or a lift can take it out of its box."""
        row, boxes, x, y = body.row, self._boxes, body.x, body.y
        wide, high = body.outline.half_width + distance + TOUCH, body.outline.half_height + distance + TOUCH
        left, top, right, bottom = boxes[:, row].tolist()
        if self._is_linked[row] and left <= x - wide and top <= y - high and x + wide <= right and y + high <= bottom:
            return
        box = min(left, x - wide), min(top, y - high), max(right, x + wide), max(bottom, y + high)
        boxes[:, row], self._is_linked[row], known = box, True, {body, *body.near}
        rows = np.flatnonzero((boxes[0] <= box[2]) & (boxes[1] <= box[3]) & (boxes[2] >= box[0]) & (boxes[3] >= box[1]))
        for other in map(self.body, rows.tolist()):
            if other not in known:
                body.near.append(other)
                other.near.append(body)

    def close(self) -> None:
        """Breaks the cycles among the bodies, so that they are no work for the garbage collector."""
        for body in self.bodies.values():
            body.near.clear()

    def _near_walls(self, moves: Array, strays: Array) -> tuple[Array, Array]:
        """Whether each row may hit the map, and whether it may overlap it already."""
        table, terrain, count = self._table, self._terrain, len(strays)
        may_hit, may_overlap = np.zeros(count, bool), np.zeros(count, bool)
        if terrain:
            sizes = table.half_sizes - _OVERLAP
            middles, extents = table.centers + moves / 2, sizes + abs(moves) / 2 + strays
            is_clear = terrain.are_empty(*middles - extents, *middles + extents)
            may_hit = ~is_clear & table.meets_walls & table.is_movable & (self._boxes[0] == self._boxes[0])
            middles, sizes = table.centers[:, may_hit], sizes[:, may_hit]
            may_overlap[may_hit] = ~terrain.are_empty(*middles - sizes, *middles + sizes)
        return may_hit, may_overlap

    def _link(self, moves: Array, strays: Array) -> None:
        table, (a, b) = self._table, overlapping_pairs(self._boxes)
        senses = table.is_sensor[a] | table.is_sensor[b]
        matter = (table.masks[a] & table.layers[b] | table.masks[b] & table.layers[a]) != 0
        matter &= senses | table.is_movable[a] | table.is_movable[b]
        a, b, senses = a[matter], b[matter], senses[matter]
        # Two can't meet if together they go less than their gap, along the line of that gap.
        offsets, radii = table.centers[:, b] - table.centers[:, a], table.radii[a] + table.radii[b]
        sides = abs(offsets) - (table.half_sizes[:, a] + table.half_sizes[:, b] - radii)
        normals = np.copysign(np.maximum(sides, 0), offsets)
        lengths = np.hypot(*normals)
        closing = np.maximum((moves[:, a] * normals).sum(axis=0), 0) - np.minimum(
            (moves[:, b] * normals).sum(axis=0), 0
        )
        gaps = np.where(lengths > 0, lengths, sides.max(axis=0, initial=-np.inf)) - radii + _OVERLAP
        is_apart = gaps > closing / lengths + strays[a] + strays[b] + TOUCH * (
            table.is_one_way[a] | table.is_one_way[b]
        )
        for flags, pairs in (self.is_careful, ~is_apart & ~senses), (self.may_overlap, (gaps < 0) & ~senses):
            flags[a[pairs]] = flags[b[pairs]] = True
        self.is_careful &= table.is_movable
        self._is_linked = self.is_careful.copy()
        wanted = self.is_careful[a] | self.is_careful[b] | senses
        a, b = a[wanted], b[wanted]
        order = np.lexsort((b, a))  # so that each body's list is in ascending id
        for one, other in zip(map(self.body, a[order].tolist()), map(self.body, b[order].tolist()), strict=True):
            one.near.append(other)
            other.near.append(one)
