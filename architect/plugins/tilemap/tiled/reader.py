"""`TiledFormat`: a Tiled map as a scene."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from ....level import Placement, SceneFile, SceneFormat
from ..design import Design, MapLayer, Tile
from ..grid import MAX_CELLS, Grid, check_size
from ..map import TileMap
from . import schema
from .files import MAX_BYTES, TiledFile, color, flag
from .layer_data import decode_cells
from .objects import ObjectReader
from .tilesets import Tilesets, number

_PARTS = '.tsx', '.tsj', '.tx', '.tj', '.tiled-project', '.tiled-session', '.world'
_IMAGES = '.png', '.jpg', '.jpeg', '.gif', '.bmp', '.webp', '.svg', '.tga'


class TiledFormat(SceneFormat):
    name, suffixes = 'Tiled', ('.tmx', '.tmj', '.json')

    def role(self, path: Path) -> Literal['scene', 'export', 'part'] | None:
        suffix = path.suffix.lower()
        if suffix == '.json':
            with suppress(OSError), path.open('rb') as file:
                text = file.read(MAX_BYTES).replace(b'\0', b'')  # which finds the same words in UTF-16
                if not re.match(rb'[^\[{]*{', text):  # any other scene is a list
                    return None
                if not re.search(rb'"(layers|nextobjectid|compressionlevel)"\s*:', text):
                    return 'part' if re.search(rb'"tilewidth"\s*:|"type"\s*:\s*"template"', text) else None
        if suffix in self.suffixes:
            return 'export' if suffix != '.tmx' and path.with_suffix('.tmx').is_file() else 'scene'
        return 'part' if suffix in (*_PARTS, *_IMAGES) else None

    def read(self, path: Path) -> SceneFile:
        file = TiledFile(path, self.folder, [])
        with file.blamed():
            reader = _MapReader(file)
        return SceneFile(
            reader.placements, lambda spawned: [TileMap(_without(reader.grid, spawned))], file.parts, _refresh
        )


def _refresh(live: TileMap, old: TileMap, new: TileMap) -> None:
    if new.grid != old.grid:
        live.grid = new.grid.with_edits(old.grid, live.grid)


class _MapReader:
    def __init__(self, file: TiledFile) -> None:
        self._file, self._map = file, (given := file.read(schema.Map))
        if given.orientation != 'orthogonal':
            raise ValueError(f'the map is {given.orientation}, and only orthogonal maps are supported.')
        self._tilesets = Tilesets(given, file)
        self._objects = ObjectReader(file, self._tilesets)
        self.placements: list[Placement] = []
        """One for each object, in the order of the design."""
        chunks = [chunk for layer in _flattened(given.layers) for chunk in self._chunks(layer)]
        self._left, self._top, right, bottom = 0, 0, given.width, given.height
        if given.infinite and chunks:
            self._left, self._top = min(0, *(each.x for each in chunks)), min(0, *(each.y for each in chunks))
            right, bottom = max(each.x + each.width for each in chunks), max(each.y + each.height for each in chunks)
        self._shift = -self._left * given.tilewidth, -self._top * given.tileheight
        self._draw_layer = MapLayer('').draw_layer
        layers = [*self._layers(given.layers, MapLayer(''))]
        design = structs.replace(
            self._tilesets.design,
            columns=right - self._left,
            rows=bottom - self._top,
            layers=tuple(layer for layer, _ in layers),
            properties=file.properties(given),
            background=color(given.backgroundcolor),
            parallax_origin=(given.parallaxoriginx + self._shift[0], given.parallaxoriginy + self._shift[1]),
            order=given.renderorder,
        )
        check_size(design)
        if sum(each.width * each.height for each in chunks) > MAX_CELLS:
            raise ValueError(f'its layers have more than {MAX_CELLS:,} cells.')
        self.grid = Grid.of(design, (self._cells(source, design) for layer, source in layers if layer.kind == 'tiles'))

    def _layers(self, layers: list[schema.Layer], group: MapLayer) -> Iterator[tuple[MapLayer, schema.Layer]]:
        for given in layers:
            with self._file.blamed(f'the layer {given.name!r}'):
                layer = self._layer(given, group)
            yield from self._layers(given.layers, layer) if given.type == 'group' else [(layer, given)]

    def _layer(self, given: schema.Layer, group: MapLayer) -> MapLayer:
        properties = group.properties | (own := self._file.properties(given))
        self._draw_layer = number(own, 'draw_layer', self._draw_layer)
        layer = MapLayer(
            given.name,
            visible=group.visible and given.visible,
            opacity=group.opacity * given.opacity,
            tint=_multiplied(group.tint, color(given.tintcolor)),
            draw_layer=self._draw_layer,
            offset=(group.offset[0] + given.offsetx, group.offset[1] + given.offsety),
            parallax=(group.parallax[0] * given.parallaxx, group.parallax[1] * given.parallaxy),
            solid=flag(properties, 'solid', 'collides'),
            properties=properties,
        )
        shift = layer.offset[0] + self._shift[0], layer.offset[1] + self._shift[1]
        if given.type == 'objectgroup':
            found = []
            for data in given.objects:
                with self._file.blamed(f'object {data.get("id", 0)} of the layer {given.name!r}'):
                    found.append(self._objects.read(data, shift, layer.solid))
            if given.draworder == 'topdown':
                found.sort(key=lambda each: each[2])
            self.placements += [placement for _, placement, _ in found]
            return structs.replace(layer, kind='objects', objects=tuple(each for each, _, _ in found))
        if given.type == 'imagelayer':
            path, width, height = self._file.image(given) if given.image else ('', 0, 0)
            image = Tile(path, transparent=color(given.transparentcolor), size=(width, height)) if path else None
            shift = shift[0] + given.x, shift[1] + given.y  # before Tiled 0.15, these were the offset
            return structs.replace(
                layer, kind='image', image=image, offset=shift, repeat=(given.repeatx, given.repeaty)
            )
        return layer

    def _chunks(self, layer: schema.Layer) -> list[schema.Chunk]:
        if layer.type != 'tilelayer' or (self._map.infinite and not (layer.chunks or str(layer.data or '').strip())):
            return []
        width, height = layer.width or self._map.width, layer.height or self._map.height
        return layer.chunks or [schema.Chunk(0, 0, width, height, layer.data or [])]

    def _cells(self, layer: schema.Layer, design: Design) -> NDArray[np.uint32]:
        cells = np.zeros((design.rows, design.columns), np.uint32)
        with self._file.blamed(f'the layer {layer.name!r}'):
            for chunk in self._chunks(layer):
                column, row = chunk.x - self._left, chunk.y - self._top
                if not (0 <= column <= design.columns - chunk.width and 0 <= row <= design.rows - chunk.height):
                    raise ValueError(f'it has cells outside the map, which is {design.columns} by {design.rows}.')
                cells[row : row + chunk.height, column : column + chunk.width] = decode_cells(layer, chunk)
            for cell in np.unique(cells[cells != 0]).tolist():
                self._tilesets.tile(cell)
        return cells


def _flattened(layers: list[schema.Layer]) -> Iterator[schema.Layer]:
    for layer in layers:
        yield from (layer, *_flattened(layer.layers))


def _multiplied(first: str, second: str) -> str:
    if not (first and second):
        return first or second
    parts = (bytes.fromhex(f'{each[1:]}ff')[:4] for each in (first, second))
    return '#' + bytes(round(a * b / 255) for a, b in zip(*parts, strict=True)).hex()


def _without(grid: Grid, spawned: Collection[int]) -> Grid:
    """An object that has become an entity can still be read, but the map no longer draws it or makes it solid."""
    indexes, layers = count(), []
    for layer in grid.design.layers:
        objects = [
            structs.replace(each, visible=False, shapes=()) if next(indexes) in spawned else each
            for each in layer.objects
        ]
        layers.append(structs.replace(layer, objects=tuple(objects)))
    return Grid(structs.replace(grid.design, layers=tuple(layers)), grid.layers)
