"""A designer's file in the flat form, on components shaped like those of a role-playing game."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from architect import Component, OnAdd, Subsystem, World, field
from architect.level import FromTemplate, Templates


@dataclass
class Stat:
    base_value: float
    modifiers: list[float] = field(default_factory=list)

    @classmethod
    def from_data(cls, base: float):
        return cls(base)


@dataclass
class Drop:
    item: str
    min: int = 1
    max: int = 1
    chance: float = 1.0


@Component
class Health:
    max: float = 100
    current: float | None = None

    def __post_init__(self):
        if self.current is None:
            self.current = self.max


@Component
class Transform:
    x: float = 0.0
    y: float = 0.0


@Component(requires=[Health])
class Attributes:
    max_hp: Stat = Stat(100)
    attack: Stat = Stat(10)
    defense: Stat = Stat(0)
    speed: Stat = Stat(100)


@Component(requires=[Transform])
class Movement:
    speed: float = 0.0


@Component
class AIBrain:
    ai_type: Literal['passive', 'aggressive', 'boss'] = 'passive'
    attack_range: float = 0.0


@Component
class Combat:
    attack_range: float = 50.0


@Component
class Loot:
    loot_table: list[Drop] = []


@Component
class Dialogue:
    dialogue_id: str


@Component
class Shop:
    shop_id: str | None = None


@Subsystem
class Vitality:
    def __init__(self, world: World):
        self.world = world

    @OnAdd(Attributes)
    def fill(self, entity, attributes):
        self.world.add(entity, Health(attributes.max_hp.base_value))


SOURCES = Attributes, Movement, AIBrain, Combat, Loot, Dialogue, Shop, Vitality
MONSTERS = Path(__file__).with_name('monsters.yaml').read_bytes()


def test_a_flat_key_goes_to_each_component_that_has_the_field(boot):
    manager = boot(MONSTERS, *SOURCES)
    templates = manager.get(Templates)
    assert list(templates) == ['slime', 'boss_dragon', 'npc_merchant']
    assert manager.world.components_of(templates.spawn('slime')) == [
        AIBrain('aggressive', 30),
        Attributes(Stat(100), Stat(10), Stat(2), Stat(50)),
        Combat(30),
        FromTemplate('slime', 'monster'),
        Health(100, 100),
        Loot([Drop('gold', 1, 10, 1.0), Drop('potion', 1, 1, 0.3)]),
        Movement(50),
        Transform(),
    ]
    assert manager.world.get(templates.spawn('boss_dragon'), Health) == Health(100_000, 100_000)
    assert manager.world.get(templates.spawn('npc_merchant'), Dialogue) == Dialogue('merchant_main')


def test_a_key_reaches_a_required_component_through_its_constructor(boot):
    templates = boot('rat: {components: [Attributes], max: 7}', *SOURCES).get(Templates)
    assert Health(7, 7) in templates.build('rat')
    assert Health(9, 9) in templates.build('rat', max=9)


def test_spawned_entities_share_no_mutable_value(boot):
    manager = boot(MONSTERS, *SOURCES)
    templates, world = manager.get(Templates), manager.world
    attack = Stat(3)
    pristine = repr(templates.build('slime', attack=attack))
    first = templates.spawn('slime', attack=attack)
    world.get(first, Attributes).max_hp.modifiers.append(1)
    world.get(first, Attributes).attack.modifiers.append(1)
    world.get(first, Loot).loot_table[0].max = 99
    world.get(first, Loot).loot_table.pop()
    assert repr(templates.build('slime', attack=attack)) == pristine
