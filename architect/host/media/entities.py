"""The renderer of shapes and sprites.

It keeps a table with a *row* for each `Shape` and `Sprite`, in ascending entity id. A frame takes each row's style
(`styles.py`) and position (`drawn_positions.py`), culls and sorts the rows as arrays, and blits them in batches. A row
that is translucent, or whose style has no picture yet, is painted singly, between two batches. Additive rows have
batches of their own.
"""

from bisect import bisect_left
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain, groupby, islice
from operator import is_not, itemgetter
from typing import Any

import numpy as np
from pygame import BLEND_RGB_ADD, Surface

from ...base.runner import Runner
from ...core.manager import SubsystemManager
from .appearance import Shape, Sprite
from .display import Camera
from .drawn_positions import Array, DrawnPositions
from .effect_rows import EffectRows
from .images import Images
from .position_access import position_fields_of
from .renderers import Canvas
from .styles import Styles

LABEL = 'Drawing.entities'


class EntityRenderer:
    """Draws each `Shape` and `Sprite`, whole layers in one call."""

    def __init__(self, manager: SubsystemManager, undo: ExitStack) -> None:
        self._manager = manager
        self._styles, self._effects = Styles(self._report, undo), EffectRows(manager)
        self._positions: DrawnPositions | None = None
        self._matched: list[list[int]] = []  # the queries' ids when the rows were made
        self._ghosts: list[int] = []
        self._entities: list[int] = []
        undo.callback(manager.CLEARED.on(self._start_afresh).cancel)

    def collect(self, canvas: Canvas) -> Iterable[float]:
        """Culls and sorts what this frame shows, and returns its layers."""
        positions, styles = self._update_rows(), self._styles
        if positions is None:
            return ()
        with np.errstate(all='ignore'):  # a position may be infinite or NaN, and is then culled
            effects = self._effects.read(self._entities, positions.ghosts)
            styles.update(self._manager.get(Images), canvas.camera.zoom, effects)
            world_x, world_y = positions.read()
            x, y = _to_screen(canvas.camera, *styles.with_offsets(world_x, world_y))
            (width, height), radius = canvas.surface.size, styles.radius
            shown = ((np.minimum(x, y) > -radius) & (x < width + radius) & (y < height + radius)).nonzero()[0]
            rows = shown[_drawing_order(styles.layer[shown], world_y[shown])]
            x, y = x.take(rows), y.take(rows)  # from here on, everything is in drawing order
            left = np.floor(x - styles.half_width.take(rows) + 0.5).astype(np.int32)  # as `painting.py` rounds
            top = np.floor(y - styles.half_height.take(rows) + 0.5).astype(np.int32)
        # Memoryviews make Python's numbers one at a time, which is faster than making lists.
        self._rows, self._x, self._y, self._left, self._top = rows.data, x.data, y.data, left.data, top.data
        self._layers, self._pictures = styles.layer[rows], styles.pictures.take(rows)
        self._singles: list[int] = styles.is_single[rows].nonzero()[0].tolist()
        self._is_additive = styles.is_additive.take(rows) if effects else None
        self._drawn = 0
        return _distinct(self._layers)

    def draw(self, canvas: Canvas) -> None:
        """Draws what is still waiting, up to and including the canvas's layer."""
        target, start = canvas.surface, self._drawn
        end = self._drawn = int(self._layers.searchsorted(canvas.layer, 'right'))
        for single in self._singles[bisect_left(self._singles, start) : bisect_left(self._singles, end)]:
            if start < single:
                self._blit(target, start, single)
            start, row = single + 1, self._rows[single]
            try:
                self._styles.paint(target, row, (self._x[single], self._y[single]))
            except Exception as error:
                self._report(error, row)
        self._blit(target, start, end)

    def _blit(self, target: Surface, start: int, end: int) -> None:
        corners = zip(self._left[start:end], self._top[start:end], strict=True)
        blits = zip(self._pictures[start:end].tolist(), corners, strict=True)
        if self._is_additive is None:
            target.fblits(blits)
            return
        for is_additive, run in groupby(self._is_additive[start:end].tobytes()):  # one call takes one kind of blending
            target.fblits(islice(blits, len(bytes(run))), BLEND_RGB_ADD if is_additive else 0)

    def _update_rows(self) -> DrawnPositions | None:
        """Makes the rows again if the queries have changed. Returns None if there is nothing to draw."""
        world = self._manager.world
        # A game may have its own component with that name, and then it can't have this one.
        known = [cls for cls in (Shape, Sprite) if world.components.get(cls.__name__) is cls]
        classes = [cls for cls in known if world.query(cls)]
        ghosts = [row for cls in known for row in self._positions.ghosts(cls)] if self._positions else []
        if not classes and not ghosts:
            return None
        if self._positions is None:
            self._positions = DrawnPositions(self._manager, position_fields_of(self._manager, 'nothing can be drawn'))
        matches = [self._positions.matches(cls) for cls in classes]
        matched = [each.ids for each in matches]
        ghost_ids = [row[0] for row in ghosts]
        if len(matched) != len(self._matched) or any(map(is_not, matched, self._matched)) or ghost_ids != self._ghosts:
            # The sort is stable, so an entity's shape comes before its sprite.
            rows: list[Any] = matches[0] if len(matches) == 1 else sorted(chain(*matches), key=itemgetter(0))
            living = [row[0] for row in rows]
            self._matched, self._ghosts, self._entities = matched, ghost_ids, living + ghost_ids
            self._styles.set_rows([row[1] for row in chain(rows, ghosts)])
            self._positions.set_rows(living, ghosts)
        return self._positions if self._entities else None

    def _start_afresh(self, manager: SubsystemManager) -> None:
        if self._positions:
            self._positions.following.cancel()
        self._positions, self._matched = None, []
        self._styles.drop_pictures()  # most were made from images that have been replaced

    def _report(self, error: Exception, row: int) -> None:
        if not self._manager.get(Runner).survives(error, LABEL, self._entities[row]):
            raise error


def _to_screen(camera: Camera, x: Array, y: Array) -> Any:
    if getattr(camera.to_screen, '__func__', None) is Camera.to_screen:
        return camera.to_screen((x, y))  # type: ignore[arg-type]
    # A game's own version may not work on arrays.
    return np.array(list(map(camera.to_screen, zip(x.tolist(), y.tolist(), strict=True))), float).T


def _drawing_order(layers: Array, y: Array) -> Array:
    """Returns the indexes that sort by layer, then by y, and then by row."""
    order = y.argsort()  # several times faster than a stable sort, and enough unless two are level
    in_order = y[order]
    if np.count_nonzero(in_order[1:] == in_order[:-1]):
        order = y.argsort(kind='stable')
    return order[layers[order].argsort(kind='stable')]


def _distinct(in_order: Array) -> list[float]:
    rest = in_order[1:]
    return [*in_order[:1].tolist(), *rest[rest != in_order[:-1]].tolist()]
