"""`TileMap`: the component."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from operator import index as as_int
from typing import Any, Self

from ... import Component, UsageError, did_you_mean, field
from ...host import Color
from .building import FORCED_OPEN, FORCED_SOLID
from .design import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ID_MASK, MapLayer, MapObject, Point, Polygon, Tile
from .grid import Grid
from .terrain import Terrain
from .text import read_rows, tile_id


@Component(replicate=True)
class TileMap:
    """A component that holds a map of tiles. Its top left corner is (0, 0), y points down, and a pixel is a unit.

    A layer is given by its name or its index. A cell is given by its column and row, from 0.
    """

    grid: Grid
    """The whole contents, as one immutable value. Keep it and assign it again to undo the edits since."""
    draw_layers: dict[str, float] = field(default_factory=dict, kw_only=True)
    """By a layer's name, a value to use in place of its `draw_layer`."""

    def __post_init__(self) -> None:
        if not isinstance(self.grid, Grid):
            raise UsageError(
                f"A TileMap can't be made from {type(self.grid).__name__} like this.\n"
                "  Use TileMap.from_rows([...]), or scenes.load('maps/cave.tmx') for a Tiled map."
            )

    @classmethod
    def from_rows(
        cls,
        rows: Sequence[str],
        solid: Iterable[str] = '#',
        tile_size: float = 32,
        *,
        one_way: Iterable[str] = '',
        shapes: Mapping[str, Iterable[Polygon]] | None = None,
        costs: Mapping[str, float] | None = None,
        images: Mapping[str, str] | None = None,
        colors: Mapping[str, Color] | None = None,
    ) -> Self:
        """Makes a map of one layer, 'tiles', from a text for each row. A space is an empty cell.

        `solid` and `one_way` list characters, and the other options map a character to a value. Raises `UsageError` if
        the rows differ in length.
        """
        return cls(Grid.of(*read_rows(rows, solid, tile_size, one_way, shapes, costs, images, colors)))

    @property
    def columns(self) -> int:
        """Its width in cells."""
        return self.grid.design.columns

    @property
    def rows(self) -> int:
        """Its height in cells."""
        return self.grid.design.rows

    @property
    def tile_size(self) -> Point:
        """The width and height of a cell."""
        return self.grid.design.tile_width, self.grid.design.tile_height

    @property
    def size(self) -> Point:
        """Its width and height in units."""
        return self.columns * self.tile_size[0], self.rows * self.tile_size[1]

    @property
    def layers(self) -> tuple[MapLayer, ...]:
        """Its layers, from the back to the front."""
        return self.grid.design.layers

    @property
    def properties(self) -> Mapping[str, Any]:
        """The map's own properties in Tiled."""
        return self.grid.design.properties

    @property
    def background(self) -> str | None:
        """The map's background colour in Tiled, if it has one. To use it, set `window.background`."""
        return self.grid.design.background or None

    @property
    def terrain(self) -> Terrain:
        """Its solid parts and its costs. It is the same object until an edit changes those."""
        return self.grid.terrain

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        """Returns the column and row of a point, which may be off the map."""
        return math.floor(x / self.tile_size[0]), math.floor(y / self.tile_size[1])

    def center_of(self, column: int, row: int) -> Point:
        """Returns the centre of a cell."""
        return (column + 0.5) * self.tile_size[0], (row + 0.5) * self.tile_size[1]

    def objects(self, name: str | None = None, *, kind: str | None = None) -> list[MapObject]:
        """Returns the map's objects, or only those with this name and of this class."""
        found = (each for layer in self.layers for each in layer.objects)
        return [each for each in found if name in (None, each.name) and kind in (None, each.kind)]

    def tile(self, layer: int | str, column: int, row: int) -> int:
        """Returns the id of the tile in a cell, without its flips. It is 0 for an empty cell, and off the map."""
        cells = self.grid.layers[self._tile_layer(layer)]
        return cells[row][column] & ID_MASK if self._has(column, row) else 0

    def tile_info(self, tile: int | str) -> Tile | None:
        """Returns the class, the properties and the shapes of the tile with this id, or None if there is none."""
        return self.grid.design.tile(tile_id(tile) if isinstance(tile, str) else tile & ID_MASK)

    def set_tile(
        self,
        layer: int | str,
        column: int,
        row: int,
        tile: int | str | None,
        *,
        size: tuple[int, int] = (1, 1),
        flip_x: bool = False,
        flip_y: bool = False,
        flip_diagonal: bool = False,
    ) -> None:
        """Puts a tile in a cell, or in `size` columns and rows from there.

        `tile` is an id, a character of `from_rows`, or 0 or None to clear the cell. Raises `UsageError` for a tile that
        the map doesn't have, or a cell that is off it.
        """
        cell = tile_id(tile) if isinstance(tile, str) else as_int(tile or 0)
        if cell and self.tile_info(cell) is None:
            raise UsageError(f'The map has no tile {tile!r}.')
        flips = FLIP_X * bool(flip_x) | FLIP_Y * bool(flip_y) | FLIP_DIAGONAL * bool(flip_diagonal)
        self._fill(self._tile_layer(layer), column, row, size, cell and cell | flips)

    def is_solid(self, column: int, row: int) -> bool:
        """Returns whether any part of a cell is solid. Nothing off the map is."""
        return self._has(column, row) and bool(self.terrain.kinds[row, column])

    def set_solid(self, column: int, row: int, solid: bool | None = True, *, size: tuple[int, int] = (1, 1)) -> None:
        """Makes a cell all solid or all open, whatever is there. None leaves it to the tiles and objects again.

        Raises `UsageError` for a cell that is off the map.
        """
        self._fill(len(self.layers), column, row, size, 0 if solid is None else FORCED_SOLID if solid else FORCED_OPEN)

    def _fill(self, layer: int, column: int, row: int, size: tuple[int, int], cell: int) -> None:
        if min(size) < 1:
            raise UsageError(f'size= takes a number of columns and of rows, each 1 or more, not {size!r}.')
        for corner in (column, row), (column + size[0] - 1, row + size[1] - 1):
            if not self._has(*corner):
                raise UsageError(f'The cell {corner} is off the map, which has {self.columns} by {self.rows}.')
        run = [cell] * size[0]
        self.grid = self.grid.edited(layer, [(column, each, run) for each in range(row, row + size[1])])

    def _has(self, column: int, row: int) -> bool:
        if not (hasattr(column, '__index__') and hasattr(row, '__index__')):
            raise UsageError(f'A cell is two whole numbers, not ({column!r}, {row!r}).\n  For a point, use cell_at.')
        return 0 <= column < self.columns and 0 <= row < self.rows

    def _tile_layer(self, layer: int | str) -> int:
        for index, each in enumerate(self.layers):
            if each.kind == 'tiles' and layer in (index, each.name):
                return index
        names = [each.name for each in self.layers if each.kind == 'tiles']
        fix = did_you_mean(str(layer), names) or f'\n  Its tile layers are: {", ".join(names)}.'
        raise UsageError(f'The map has no tile layer {layer!r}.{fix}')
