"""The pasture example beside the same model in Mesa. Both draw the same numbers, so their populations must agree."""

from functools import partial

import mesa
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid

from architect import SubsystemManager
from examples.pasture import model as rules

from .harness import OURS, Case, Side, report_cases

SEED = 1


class Animal(CellAgent):
    breeds: float

    def __init__(self, model: 'Pasture', cell: object, energy: float) -> None:
        super().__init__(model)
        self.cell, self.energy = cell, energy

    def step(self) -> None:
        self.cell = self.cell.connections[self.random.choice(rules.STEPS)]
        self.energy -= 1
        self.feed()
        if self.energy < 0:
            self.remove()
        elif self.random.random() < self.breeds:
            self.energy /= 2
            type(self)(self.model, self.cell, self.energy)


class Sheep(Animal):
    breeds = rules.SHEEP_BREED

    def feed(self) -> None:
        (x, y), model = self.cell.coordinate, self.model
        if model.grown_at[x][y] <= model.steps:
            model.grown_at[x][y] = model.steps + rules.REGROWTH_TICKS
            self.energy += rules.GRASS_FEEDS


class Wolf(Animal):
    breeds = rules.WOLVES_BREED

    def feed(self) -> None:
        if flock := [agent for agent in self.cell.agents if isinstance(agent, Sheep)]:
            min(flock, key=lambda sheep: sheep.unique_id).remove()
            self.energy += rules.SHEEP_FEEDS


class Pasture(mesa.Model):
    def __init__(self, size: int) -> None:
        super().__init__(seed=SEED)
        draw = self.random.randrange
        self.grid = OrthogonalMooreGrid((size, size), torus=True, random=self.random)
        self.grown_at = [[draw(rules.REGROWTH_TICKS) for _ in range(size)] for _ in range(size)]
        kinds = (Sheep, rules.SHEEP_PER_CELL, rules.GRASS_FEEDS), (Wolf, rules.WOLVES_PER_CELL, rules.SHEEP_FEEDS)
        for kind, density, energy in kinds:
            for _ in range(round(density * size**2)):
                kind(self, self.grid[draw(size), draw(size)], 2 * energy)

    def step(self) -> None:
        self.agents_by_type[Sheep].do('step')
        self.agents_by_type[Wolf].do('step')


def ours(size: int) -> Side:
    manager = SubsystemManager(rules, conf={'SIZE': size, 'SEED': SEED}).start()
    return Side(manager.tick, lambda: sum(each.energy for _, each in manager.world.query(rules.Animal)), manager.stop)


def with_mesa(size: int) -> Side:
    model = Pasture(size)
    return Side(model.step, lambda: sum(agent.energy for agent in model.agents))


def run(match: str) -> bool:
    cases = [
        Case(
            f'wolves and sheep on {size} by {size}',
            {OURS: partial(ours, size), 'Mesa': partial(with_mesa, size)},
            steps=10,
        )
        for size in (60, 200)
    ]
    return report_cases(cases, match)
