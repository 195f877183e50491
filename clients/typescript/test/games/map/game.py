"""A Tiled map with each kind of solid thing, random edits to it, and what Python reads in it."""

from pathlib import Path
from random import Random

from architect import Remote, SubsystemServer, World
from architect.level import Scenes
from architect.plugins.tilemap import TileMap

LAYERS = ['ground', 'shifted']


@SubsystemServer
class Maps:
    def __init__(self, world: World, scenes: Scenes):
        self.world, self.scenes = world, scenes

    def on_ready(self):
        self.map = self.world.get(self.scenes.load(Path(__file__).with_name('shapes.tmx'))[0], TileMap)
        self.original = self.map.grid

    @Remote
    def edit(self, seed: int) -> None:
        """It starts from the original, or the map would soon be all solid."""
        random, self.map.grid = Random(seed), self.original
        for _ in range(8):
            column, row = random.randrange(self.map.columns - 1), random.randrange(self.map.rows)
            flips = {flip: random.random() < 0.5 for flip in ('flip_x', 'flip_y', 'flip_diagonal')}
            self.map.set_tile(random.choice(LAYERS), column, row, random.choice([0, 1, 2, 3, 4, 5, 20, 21]), **flips)
            self.map.set_solid(column, row, random.choice([None, None, True, False]), size=(2, 1))

    @Remote
    def read(self, cells: list[tuple[int, int]]) -> list[tuple[bool, int, int]]:
        return [(self.map.is_solid(*cell), *(self.map.tile(layer, *cell) for layer in LAYERS)) for cell in cells]

    @Remote
    def areas(self, count: int) -> list[tuple[int, int, int, int] | None]:
        return [tile and tile.area for tile in map(self.map.tile_info, range(count))]
