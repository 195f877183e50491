"""Maps of tiles.

    world.spawn(TileMap.from_rows(['#####', '#...#', '#####'], solid='#', tile_size=32))
    scenes.load('maps/cave.tmx')

A `TileMap` (`map.py`) holds a `Grid` (`grid.py`), which is immutable: a *design* (`design.py`) and the *cells* of its
layers (`cells.py`). `text.py` and `tiled/` make grids, and `drawing.py` draws them. A map's *terrain* (`terrain.py`) is
what it puts in the way, as convex *outlines* (`outline.py`). That is all that other plugins read.
"""

from .design import MapLayer, MapObject, Tile
from .map import TileMap
from .outline import Outline
from .plugin import TileMapPlugin
from .terrain import Terrain
from .walls import Walls

__all__ = ['MapLayer', 'MapObject', 'Outline', 'Terrain', 'Tile', 'TileMap', 'TileMapPlugin', 'Walls']
__unscanned__ = ['chunks', 'pictures']  # they import pygame
