"""Loading templates, beside PyYAML's C loader and at ten times the number; and spawning, beside code."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import yaml

from architect import Component, SubsystemManager, World, field
from architect.level import FromTemplate, Templates

from .harness import OURS, Case, Side, measure, report_cases

COUNT = 10_000
GROWTH_LIMIT = 2
"""For the cost of each template at ten times as many. Were loading quadratic, it would be 10."""


@dataclass
class Stat:
    base: float
    modifiers: list[float] = field(default_factory=list)

    @classmethod
    def from_data(cls, base: float) -> 'Stat':
        return cls(base)


@dataclass
class Drop:
    item: str
    chance: float = 1.0


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


@Component(requires=[Position])
class Fighter:
    max_hp: Stat
    attack: Stat
    ai: str = 'passive'


@Component
class Loot:
    drops: list[Drop]


def monster(n: int) -> str:
    return f"""m{n}:
  components: [Fighter, Loot]
  max_hp: {n + 1}
  attack: 10
  ai: aggressive
  drops:
    - {{item: gold, chance: 1.0}}
    - {{item: potion, chance: 0.3}}
"""


def separate(count: int) -> str:
    return ''.join(map(monster, range(count)))


def chained(count: int) -> str:
    """Each child comes before its parent."""
    return ''.join(f'm{n}: {{extends: m{n - 1}, max_hp: {n}}}\n' for n in range(count - 1, 0, -1)) + monster(0)


def loading(load: Callable[[Path], int], text: Callable[[int], str], count: int) -> Side:
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name, 'monsters.yaml')
    path.write_text(text(count))
    loaded: list[int] = []
    return Side(lambda: loaded.append(load(path)), lambda: sum(loaded), folder.cleanup)


def our_load(path: Path) -> int:
    with SubsystemManager(Fighter, Loot, conf={'TEMPLATES': [str(path)]}) as manager:
        return len(manager.get(Templates))


def bare_load(path: Path) -> int:
    return len(yaml.load(path.read_bytes(), getattr(yaml, 'CSafeLoader', yaml.SafeLoader)))


def spawning(world: World, spawn: Callable[[int], object], close: Callable[[], object] = lambda: None) -> Side:
    def step() -> None:
        world.clear()
        for n in range(COUNT):
            spawn(n)

    return Side(step, lambda: sum(f.max_hp.base + at.x for _, f, at in world.query(Fighter, Position)), close)


def from_template(*, placed: bool) -> Side:
    manager = SubsystemManager(Fighter, Loot).start()
    templates = manager.get(Templates)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, 'monsters.yaml').write_text(monster(0))
        templates.load(folder)
    spawn = (lambda n: templates.spawn('m0', x=n, y=1.0)) if placed else (lambda n: templates.spawn('m0'))
    return spawning(manager.world, spawn, manager.stop)


def from_code(*, placed: bool) -> Side:
    world = World()

    def spawn(n: int) -> None:
        fighter, loot = Fighter(Stat(1.0), Stat(10.0), 'aggressive'), Loot([Drop('gold', 1.0), Drop('potion', 0.3)])
        world.spawn(fighter, loot, Position(n, 1.0) if placed else Position(), FromTemplate('m0'))

    return spawning(world, spawn)


def growth(name: str, text: Callable[[int], str]) -> bool:
    small, large = (
        measure(Case(name, {OURS: partial(loading, our_load, text, count)}, rounds=3)).seconds / count
        for count in (COUNT // 10, COUNT)
    )
    print(f'{name:<40}{small * 1e6:>7.0f} us each at 1,000, {large * 1e6:.0f} at 10,000: {large / small:.2f} times')
    return large / small <= GROWTH_LIMIT


def run(match: str) -> bool:
    loaders = {OURS: our_load, 'PyYAML': bare_load}
    sides = {name: partial(loading, load, separate, COUNT) for name, load in loaders.items()}
    cases = [Case('load and check 10,000 templates', sides, rounds=3)]
    for name, placed in (('spawn 10,000 from a template', False), ('spawn 10,000 with two overrides', True)):
        sides = {OURS: partial(from_template, placed=placed), 'code': partial(from_code, placed=placed)}
        cases.append(Case(name, sides, rounds=7))
    growths = {'load, separate templates': separate, 'load, one chain of extends': chained}
    outcomes = [growth(name, text) for name, text in growths.items() if match in name]
    return report_cases(cases, match) and all(outcomes)
