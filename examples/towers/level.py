"""The road and the waves, read from YAML. A unit of the world is one cell."""

from dataclasses import dataclass
from itertools import pairwise

from architect import Service
from architect.level import DataFiles, Document, Templates
from architect.math import lerp

Cell = tuple[int, int]
COLUMNS, ROWS = 20, 11
CELLS = [(x, y) for x in range(COLUMNS) for y in range(ROWS)]


@dataclass
class Wave:
    creep: str
    count: int
    gap: float


@Service
class Level:
    def __init__(self, files: DataFiles, templates: Templates) -> None:
        self.templates = templates
        self.waves = files.register(self.read_waves, 'data/waves.yaml')
        self.road = files.register(self.read_road, 'data/road.yaml')

    def read_waves(self, documents: list[Document]) -> list[Wave]:
        waves: list[Wave] = []
        for node in documents[0].root.sequence():
            if wave := node.decode(Wave):
                waves.append(wave)
                if wave.creep not in self.templates:  # better at boot than when the wave arrives
                    node.complain(f'no creep is named {wave.creep!r}.{node.suggest(wave.creep, self.templates)}')
        if not waves:
            documents[0].root.complain('there is no wave.')
        return waves

    def read_road(self, documents: list[Document]) -> list[Cell]:
        corners = documents[0].root.decode(list[Cell], default=[])
        cells = corners[:1]
        for (x0, y0), (x1, y1) in pairwise(corners):
            steps = abs(x1 - x0) + abs(y1 - y0)
            cells += [(x0 + (x1 - x0) * n // steps, y0 + (y1 - y0) * n // steps) for n in range(1, steps + 1)]
        return cells

    def point_at(self, walked: float) -> tuple[float, float]:
        (x0, y0), (x1, y1) = self.road.value[int(walked) : int(walked) + 2]
        return lerp(x0, x1, walked % 1), lerp(y0, y1, walked % 1)
