"""`Grid`: a map's design and cells at one moment."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypedDict

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from ... import UsageError
from ...host import Color
from ...remote import Patchable
from .building import TerrainBuilder
from .cells import Rows, as_rows, compressed, decompressed, differences, edited
from .design import Design, Polygon
from .terrain import Terrain
from .text import read_rows

MAX_SIDE = 4096
MAX_CELLS = 1 << 25
"""In all the tile layers together."""


class GridData(TypedDict, total=False):
    """A stored grid has `design` and `cells`. A template gives the arguments of `TileMap.from_rows`."""

    design: bytes
    cells: list[bytes]
    rows: list[str]
    solid: str
    tile_size: float
    one_way: str
    shapes: dict[str, list[Polygon]]
    costs: dict[str, float]
    images: dict[str, str]
    colors: dict[str, Color]


class Grid(Patchable):
    """The contents of a `TileMap`. It never changes: each edit gives the map a new one."""

    __slots__ = ('_builder', 'design', 'layers')

    def __init__(self, design: Design, layers: tuple[Rows, ...], builder: list[TerrainBuilder] | None = None) -> None:
        self.design = design
        self.layers = layers
        """The cells of each of the design's layers, and then those that `set_solid` wrote."""
        self._builder = [] if builder is None else builder  # shared with its edits, and filled on first use

    @classmethod
    def of(cls, design: Design, cells: Iterable[ArrayLike]) -> Self:
        """Takes an array of rows for each tile layer."""
        check_size(design)
        try:  # so that it is already just what a client or a loaded game will have
            design = msgspec.msgpack.decode(msgspec.msgpack.encode(design), type=Design)
        except (OverflowError, TypeError, ValueError) as error:
            raise UsageError(f"a name or a property can't be stored: {error}.") from None
        given = iter(cells)
        layers = [as_rows(next(given)) if layer.kind == 'tiles' else () for layer in design.layers]
        return cls(design, (*layers, as_rows(np.zeros((1, design.columns))) * design.rows))

    @property
    def terrain(self) -> Terrain:
        if not self._builder:
            self._builder.append(TerrainBuilder(self.design))
        return self._builder[0].build(self.layers)

    def edited(self, layer: int, runs: Iterable[tuple[int, int, Sequence[int]]]) -> Self:
        layers = list(self.layers)
        layers[layer] = edited(layers[layer], runs)
        return self if layers[layer] == self.layers[layer] else type(self)(self.design, tuple(layers), self._builder)

    def with_edits(self, original: Grid, edited: Grid) -> Self:
        """Repeats the edits that were made to another version of this map, in the layers that have the same name."""
        grid, names = self, _layer_names(self)
        if not _cells_of(self) == _cells_of(original) == _cells_of(edited):
            return grid
        for name, layer in _layer_names(edited).items():
            if name in names and (before := _layer_names(original).get(name)) is not None:
                grid = grid.edited(names[name], differences(original.layers[before], edited.layers[layer]))
        return grid

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and (self.layers, self.design) == (other.layers, other.design)

    def __repr__(self) -> str:
        return f'<Grid of {self.design.columns} by {self.design.rows} cells>'

    def to_data(self) -> GridData:
        return {'design': msgspec.msgpack.encode(self.design), 'cells': [*map(compressed, self.layers)]}

    @classmethod
    def from_data(cls, data: GridData) -> Self:
        if 'design' not in data:
            if 'rows' not in data:
                raise ValueError("it needs 'rows', a list of texts.")
            options: dict[str, Any] = dict(data)
            return cls.of(*read_rows(**options))
        design = msgspec.msgpack.decode(data['design'], type=Design)
        check_size(design)
        has_cells = [layer.kind == 'tiles' for layer in design.layers] + [True]
        pairs = zip(data['cells'], has_cells, strict=True)
        return cls(design, tuple(decompressed(each, design.columns, design.rows) if has else () for each, has in pairs))

    def patch_from(self, older: Self) -> Any:
        if older.design is not self.design:
            return None
        pairs = enumerate(zip(older.layers, self.layers, strict=True))
        patch = [(layer, runs) for layer, (old, new) in pairs if (runs := differences(old, new))]
        count = sum(len(cells) for _, runs in patch for _, _, cells in runs)
        return patch if count <= max(64, self.design.columns * self.design.rows // 8) else None

    def patched(self, patch: Any) -> Self:
        grid = self
        try:
            for layer, runs in patch:
                grid = grid.edited(layer, runs)
        except (IndexError, OverflowError) as error:
            raise ValueError(f"the patch doesn't fit the map: {error}") from None
        return grid


def _cells_of(grid: Grid) -> tuple[int, int]:
    return grid.design.columns, grid.design.rows


def _layer_names(grid: Grid) -> dict[str | None, int]:
    """The index of each layer that has cells. None stands for the cells that `set_solid` wrote."""
    names = [*(layer.name for layer in grid.design.layers), None]
    return {name: index for index, name in enumerate(names) if grid.layers[index]}


def check_size(design: Design) -> None:
    """Raises `UsageError` for a map that is empty, or past the limits."""
    columns, rows, layers = design.columns, design.rows, sum(layer.kind == 'tiles' for layer in design.layers)
    if not (0 < columns <= MAX_SIDE and 0 < rows <= MAX_SIDE):
        raise UsageError(f'A map has from 1 to {MAX_SIDE} columns and rows, not {columns} by {rows}.')
    if columns * rows * layers > MAX_CELLS:
        raise UsageError(f'A map has at most {MAX_CELLS:,} cells, not {layers} layers of {columns} by {rows}.')
    if not (0 < design.tile_width < math.inf and 0 < design.tile_height < math.inf):
        raise UsageError(f"A tile's size must be above 0, not {design.tile_width} by {design.tile_height}.")
