"""Where entities are drawn: what `Interpolation.of` gives for one entity, worked out for all of them as arrays.

An array has a *line* for each number, such as x and y, and a line has a value for each of the renderer's rows. What
doesn't fit in arrays is left to `of`.
"""

import math
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.entity import Entity
from ...base.errors import UsageError
from ...component.field_copies import field_copier
from ...component.position import PositionFields
from ...component.query_cache import RowList
from ...core.manager import SubsystemManager
from ...remote import Interpolation, Prediction, Replica
from ...remote.replication.blending import Snapshot
from ...remote.replication.history import History
from ...remote.replication.timeline import Timeline

Array = NDArray[Any]


class _Irregular(Exception):
    """The positions can't be blended as arrays, as when a vector field holds a tuple."""


class _Recorded(NamedTuple):
    """A snapshot, lined up with the rows."""

    snapshot: Snapshot | None
    lines: Array
    is_present: Array


class _Motion(NamedTuple):
    """How the rows moved in one tick. A row that is not moving is drawn where it is now."""

    end: _Recorded
    start: Array
    delta: Array
    is_moving: Array
    moving_count: int
    not_finite: list[int]


class DrawnPositions:
    """The position of each row at the time of the frame."""

    def __init__(self, manager: SubsystemManager, fields: PositionFields) -> None:
        self._world, self._fields, self._cls = manager.world, fields, fields.info.cls
        self._interpolation, self._replica = manager.get(Interpolation), manager.get(Replica)
        self._timeline, self._prediction = manager.get(Timeline), manager.get(Prediction)
        self.following = self._interpolation.follow(self._cls)
        self._store = self._world.index.store(self._cls)
        self._axes = fields.axes[:2]
        self._copiers = [field_copier(name, is_vector=fields.is_vector) for name in self._axes]

    def matches(self, cls: type) -> RowList:
        """The entities that have `cls` and a position. The list is new after either component is replaced."""
        if self._fields.info.packed:  # there is no object to replace, and a view is slow to make
            return self._world.query(cls, having=[self._cls]).current_rows()
        return self._world.query(cls, self._cls).current_rows()

    def ghosts(self, cls: type) -> list[tuple[Any, ...]]:
        """The entity, `cls` and position of each that the server has despawned, but that is still on the screen."""
        history = self._interpolation.history(self._cls)
        return self._interpolation.ghosts(history, cls, self._cls) if history.ghosts else []

    def set_rows(self, entities: list[int], ghosts: list[tuple[Any, ...]]) -> None:
        """The ghosts' rows come last."""
        self._ghosts = {entity: position for entity, _, position in ghosts}
        self._ghost_rows = [row[0] for row in ghosts]
        self._entities, self._ids = entities, _as_array(entities, 'q')
        self._components = [] if self._fields.info.packed else list(map(self._store.__getitem__, entities))
        self._last_read: tuple[list[Sequence[Any]], Array] | None = None
        self._last_search: tuple[Sequence[int], Array | None, Array] | None = None
        self._motion: _Motion | None = None

    def read(self) -> Array:
        """Returns the lines x and y. They may be kept for the next frame, so don't change them."""
        history = self._interpolation.history(self._cls)
        points = self._living(history)
        if overrides := history.overrides:
            rows = np.isin(self._ids, [*overrides]).nonzero()[0].tolist()
            points = self._with_rows(points, rows, lambda entity: self._fields.read(overrides[entity]))
        if history.births and (unborn := self._interpolation.unborn(history)):
            points = np.where(np.isin(self._ids, [*unborn]), np.nan, points)  # which is culled
        if self._ghosts:
            points = np.hstack([points, self._one_by_one(self._ghost_rows, self._point_of_ghost)])
        return points

    def _living(self, history: History) -> Array:
        # A game may have replaced `of`.
        if self._entities and getattr(self._interpolation.of, '__func__', None) is Interpolation.of:
            with suppress(_Irregular):
                return self._together(history)
        return self._one_by_one(self._entities, self._point_of)

    def _point_of_ghost(self, entity: int) -> Any:
        return self._fields.read(self._interpolation.drawn(entity, self._cls, self._ghosts[entity]))

    def _point_of(self, entity: int) -> Any:
        return self._fields.read(self._interpolation.of(Entity(entity), self._cls))

    def _one_by_one(self, entities: list[int], point_of: Callable[[int], Any]) -> Array:
        points = []
        for entity in entities:
            point = point_of(entity)
            try:
                points.append(struct.pack('2d', point[0], point[1]))
            except (struct.error, TypeError, LookupError):
                raise UsageError(f'The position of entity {entity} must be numbers, not {point!r}.') from None
        return np.frombuffer(b''.join(points)).reshape(-1, 2).T

    def _with_rows(self, points: Array, rows: list[int], point_of: Callable[[int], Any]) -> Array:
        points = points.copy()
        points[:, rows] = self._one_by_one([self._entities[row] for row in rows], point_of)
        return points

    def _together(self, history: History) -> Array:
        blending = history.blending
        if set(self._axes).isdisjoint(blending.fields):
            return self._current()
        if not set(self._axes) <= set(blending.fields) - blending.angles:
            raise _Irregular
        points, tick = self._own_points(history), self._timeline.server_tick
        if replicas := history.changing_replicas(tick):
            rows = [row for row, entity in enumerate(self._entities) if entity in replicas and entity in self._replica]
            pick: Any = itemgetter(*map(blending.fields.index, self._axes))  # faster than `of`, which makes a copy
            points = self._with_rows(points, rows, lambda entity: pick(history.replica_at(entity, tick)))
        if predicted := self._prediction.entities:
            points = self._with_rows(points, np.isin(self._ids, predicted).nonzero()[0].tolist(), self._point_of)
        return points

    def _own_points(self, history: History) -> Array:
        latest, tick = history.latest, self._timeline.own_tick
        if latest is None or tick >= latest.tick or not latest.ids:
            return self._current()
        motion = self._motion
        if motion is None or motion.end.snapshot is not latest:
            motion = self._motion = self._find_motion(history, latest)
        points = self._blended(motion, tick - (latest.tick - 1))
        return self._with_rows(points, motion.not_finite, self._point_of) if motion.not_finite else points

    def _blended(self, motion: _Motion, fraction: float) -> Array:
        if not motion.moving_count:
            return self._current()
        points: Array = (motion.start + motion.delta * fraction).astype(float, copy=False)
        if motion.moving_count == len(self._entities):
            return points
        return np.where(motion.is_moving, points, self._current())

    def _current(self) -> Array:
        if self._fields.info.packed:
            ids, arrays = self._store.read_all(self._axes)
            return _as_lines([array.data for array in arrays], self._search(ids.data)[0])
        columns = [copier(self._components) for copier in self._copiers]
        # Comparing lists is ten times as fast as converting them.
        if self._fields.is_vector or self._last_read is None or columns != self._last_read[0]:
            self._last_read = columns, _as_lines(columns, None)[:2]
        return self._last_read[1]

    def _find_motion(self, history: History, latest: Snapshot) -> _Motion:
        """Applies the rule of `History.own_at` to every row."""
        blending = history.blending
        before, after = self._line_up(history.previous), self._line_up(latest)
        old, new = before.lines if before.snapshot else after.lines, after.lines
        names = [name for name, column in zip(blending.fields, latest.columns, strict=True) for _ in _parts(column)]
        axes = [line for axis in self._axes for line, name in enumerate(names) if name == axis][:2]
        if old.shape != new.shape:
            raise _Irregular
        change, is_blended = new - old, before.is_present
        if blending.jump < math.inf:
            moves = change[[name not in blending.angles for name in names]]
            is_blended = is_blended & (np.sqrt((moves * moves).sum(axis=0)) <= blending.jump)
        distance = abs(change).sum(axis=0)
        is_moving = after.is_present & ((distance != 0) | ~is_blended)  # it has changed, is new, or has jumped
        if self._replica.timeline[1]:  # a server has sent a state
            is_moving[[row for row in is_moving.nonzero()[0].tolist() if self._entities[row] in self._replica]] = False
        end = new.take(axes, axis=0)
        start = np.where(is_blended, old.take(axes, axis=0), end)
        if self._fields.is_vector:  # blend with the precision that glm would
            dtype = np.asarray(latest.columns[blending.fields.index(self._axes[0])]).dtype
            start, end = start.astype(dtype), end.astype(dtype)
        not_finite = (~np.isfinite(distance)).nonzero()[0].tolist()
        return _Motion(after, start, end - start, is_moving, int(np.count_nonzero(is_moving)), not_finite)

    def _line_up(self, snapshot: Snapshot | None) -> _Recorded:
        if self._motion and self._motion.end.snapshot is snapshot:
            return self._motion.end
        if snapshot is None or not snapshot.ids:
            return _Recorded(None, np.zeros(0), np.zeros(len(self._ids), bool))
        indexes, is_present = self._search(snapshot.ids)
        return _Recorded(snapshot, _as_lines(snapshot.columns, indexes), is_present)

    def _search(self, ids: Sequence[int]) -> tuple[Array | None, Array]:
        """Returns each row's index in `ids`, or None if that is the row's own number, and whether it is there."""
        last = self._last_search
        if last is None or (ids is not last[0] and ids != last[0]):
            array = _as_array(ids, 'q')
            if array.tobytes() == self._ids.tobytes():
                last = ids, None, np.ones(len(ids), bool)
            else:
                indexes = np.minimum(array.searchsorted(self._ids), len(ids) - 1)
                last = ids, indexes, array[indexes] == self._ids
            self._last_search = last
        return last[1:]


def _as_array(column: Sequence[Any], code: str) -> Array:
    if type(column) is not list:
        return np.asarray(column)
    try:  # packing is three times as fast as np.array, and refuses None
        return np.frombuffer(struct.pack(f'{len(column)}{code}', *column), code)
    except struct.error:
        raise _Irregular from None


def _parts(column: Sequence[Any]) -> range:
    return range(1 if isinstance(column, list | memoryview) else len(column[0]))


def _as_lines(columns: list[Sequence[Any]], indexes: Array | None) -> Array:
    """Returns the columns' values at these indexes, with a line for each number and for each part of a vector."""
    lines: list[Array] = []
    for column in columns:
        if indexes is None:
            array = _as_array(column, 'd')
        elif type(column) is list and 4 * len(indexes) < len(column):  # don't convert what is not drawn
            array = _as_array([column[index] for index in indexes.tolist()], 'd')
        else:
            array = _as_array(column, 'd').take(indexes, axis=0)
        lines += [array] if array.ndim == 1 else list(array.T)
    return np.array(lines, float)
