import dataclasses
import inspect
from typing import ClassVar

import pytest

from architect import (
    Component,
    ComponentError,
    DeclarationError,
    Entity,
    MissingComponentError,
    ValidationError,
    World,
    component_info,
    field,
    relation,
)


@Component
class Weapon:
    damage: int = 1


@Component
class Sword(Weapon):
    pass


@Component(singleton=True)
class Score:
    points: int = 0


@Component(packed=True)
class Position:
    x: float = 0.0


def test_a_component_is_a_slotted_dataclass_whether_the_decorator_is_bare_or_called():
    @Component()
    class Called:
        damage: int = 1

    for cls in (Weapon, Called):
        assert dataclasses.asdict(cls(3)) == {'damage': 3}
        with pytest.raises(AttributeError):
            cls().damgae = 2


def test_options_are_recorded_and_a_subclass_inherits_some():
    @Component(name='mod.Gun', persist=False, version=3, replicate='owner')
    class Gun:
        pass

    @Component
    class Rifle(Gun):
        pass

    options = [(i.name, i.persist, i.version, i.replicate) for i in map(component_info, (Weapon, Gun, Rifle))]
    assert options == [('Weapon', True, 1, False), ('mod.Gun', False, 3, 'owner'), ('Rifle', False, 1, 'owner')]


def test_each_instance_gets_its_own_copy_of_a_mutable_default():
    @Component
    class Bag:
        items: list = []
        slots: dict = field(default={'hand': []})
        kinds: ClassVar[list] = []

    first = Bag()
    first.items.append(1)
    first.slots['hand'].append(1)
    assert Bag() == Bag([], {'hand': []})
    assert first.kinds is Bag.kinds


def test_super_works_in_methods_and_properties():
    @Component
    class Base:
        def cost(self):
            return 1

    @Component
    class ByMethod(Base):
        def cost(self):
            return super().cost() + 1

    @Component
    class ByProperty(Base):
        @property
        def double(self):
            return super().cost() * 2

    assert (ByMethod().cost(), ByProperty().double) == (2, 2)


def test_a_validator_rejects_by_returning_false_or_by_raising():
    @Component
    class Stats:
        hp: int = field(default=100, validator=lambda hp: hp >= 0)
        code: str = field(default='1', validator=lambda code: int(code) > 0)

    @Component
    class Boss(Stats):
        pass

    assert list(inspect.signature(Stats).parameters) == ['hp', 'code']
    assert Stats(0).hp == 0
    with pytest.raises(ValidationError, match=r'Boss\.hp refuses -1'):
        Boss(-1)
    with pytest.raises(ValidationError, match=r"Stats\.code refuses 'x': invalid literal"):
        Stats(code='x')
    with pytest.raises(ValidationError, match=r'Stats\.hp refuses -2'):
        World().spawn_many(2, Stats(), columns={Stats: {'hp': [1, -2]}})


@pytest.mark.parametrize(
    ('options', 'bases', 'members', 'message'),
    [
        ({'pakced': True}, (), {}, "no option 'pakced'.\n  Did you mean 'packed'"),
        ({'name': ''}, (), {}, 'non-empty string'),
        ({'version': 0}, (), {}, 'whole number of 1 or more'),
        ({'replicate': 'all'}, (), {}, "True, False, 'owner' or 'input'"),
        ({'requires': Weapon}, (), {}, 'requires= takes a list'),
        ({'requires': [int]}, (), {}, 'requires= takes a list'),
        ({'requires': None}, (), {}, 'requires= takes a list'),
        ({'requires': [Score]}, (), {}, "can't require a singleton"),
        ({'requires': [Sword]}, (Weapon,), {}, "can't require its own family"),
        ({'singleton': True}, (Weapon,), {}, 'singleton if and only if its base is one'),
        ({'singleton': True, 'packed': True}, (), {}, "is a singleton, so it can't be packed"),
        ({}, (Position,), {}, 'if either of them is packed'),
        ({}, (Weapon, Component(type('Tag', (), {}))), {}, 'two families'),
        ({}, (), {'speed': 1.0}, "sets 'speed' without a type.*\n  Write \"speed: float"),
        ({}, (), {'onCreate': lambda self, entity: None}, "Did you mean 'on_create'"),
        ({}, (), {'__annotations__': {'a': int, 'b': int}, 'a': 1}, 'non-default argument'),
        ({}, (), {'__annotations__': {'x': float}, 'x': field(dtype='float32')}, 'needs packed=True'),
        ({'packed': True}, (), {'__annotations__': {'x': str}}, "'x' must be a float, int or bool"),
        ({'packed': True}, (), {'__annotations__': {'x': int}, 'x': field(dtype='float32')}, 'Choose from: int64'),
        ({'packed': True}, (), {'__annotations__': {'x': Entity}, 'x': relation()}, "can't hold a relation"),
    ],
)
def test_a_wrong_declaration_is_an_error_that_names_the_file(options, bases, members, message):
    with pytest.raises(DeclarationError, match=message) as caught:
        Component(**options)(type('Thing', bases, members))
    assert 'test_components.py' in str(caught.value)


def test_wrong_field_options_and_a_second_decorator_are_errors():
    with pytest.raises(DeclarationError, match='must be a function'):
        field(validator=3)
    with pytest.raises(DeclarationError, match="is 'remove' or 'despawn', not 'keep'"):
        relation(on_despawn='keep')
    with pytest.raises(DeclarationError, match='is already a dataclass'):
        Component(Weapon)


def test_names_are_unique_in_a_world():
    @Component(name='Weapon')
    class Other:
        pass

    world = World()
    world.spawn(Weapon())
    with pytest.raises(ComponentError, match="Two components are named 'Weapon'"):
        world.spawn(Other())
    assert World().spawn(Other()) == 1


def test_a_redefined_class_is_an_error():
    def define():
        @Component
        class Cell:
            pass

        return Cell

    world = World()
    world.spawn(define()())
    with pytest.raises(ComponentError, match='was redefined'):
        world.spawn(define()())


def test_a_subclass_takes_the_place_of_its_base():
    world = World()
    entity = world.spawn(Weapon(1))
    world.add(entity, Sword(2))
    assert list(world.query(Weapon)) == list(world.query(Sword)) == [(entity, Sword(2))]
    world.add(entity, Weapon(3))
    assert (world.components_of(entity), list(world.query(Sword))) == ([Weapon(3)], [])
    world.add(entity, Sword(4))
    assert world.remove(entity, Weapon) == Sword(4)
    with pytest.raises(ComponentError, match='holds one Weapon, but got both Weapon and Sword'):
        world.spawn(Weapon(), Sword())


def test_requirements_are_added_with_defaults_only_where_missing():
    @Component(requires=[Weapon])
    class Fighter:
        pass

    @Component(requires=[Fighter, Position])
    class Hero:
        pass

    world = World()
    assert world.components_of(world.spawn(Hero())) == [Fighter(), Hero(), Position(), Weapon()]
    armed = world.spawn(Sword(9))
    world.add(armed, Fighter())
    assert world.get(armed, Weapon) == Sword(9)


def test_a_subclass_has_the_requirements_of_all_its_bases():
    @Component
    class Unit:
        pass

    @Component(requires=[Weapon])
    class Fighter(Unit):
        pass

    @Component(requires=[Position])
    class Walker(Unit):
        pass

    @Component
    class Knight(Fighter, Walker):
        pass

    world = World()
    assert world.has(world.spawn(Knight()), Weapon, Position)


def test_a_requirement_that_cannot_be_met_rejects_the_change():
    @Component
    class Name:
        text: str

    @Component(requires=[Name, Sword])
    class Knight:
        pass

    world = World()
    with pytest.raises(ComponentError, match="Name is required, and its field 'text' has no default"):
        world.spawn(Knight())
    with pytest.raises(ComponentError, match='Knight requires Sword, but Weapon is in its place'):
        world.spawn(Knight(), Name('a'), Weapon())
    assert len(world) == 0


def test_a_singleton_is_one_object_for_the_life_of_its_world():
    world = World()
    score = world.singleton(Score)
    world.set_singleton(Score(5))
    assert (score.points, World().singleton(Score).points) == (5, 0)
    world.clear()
    assert world.singleton(Score) is score
    assert world.singletons() == [Score(0)]


def test_misusing_a_singleton_is_an_error():
    @Component(singleton=True)
    class Map:
        size: int

    @Component
    class HighScore(Score):
        pass

    world = World()
    world.singleton(Score)
    with pytest.raises(ComponentError, match='Score is a singleton, which no entity holds'):
        world.spawn(Score())
    with pytest.raises(ComponentError, match='Weapon is not a singleton'):
        world.singleton(Weapon)
    with pytest.raises(ComponentError, match='Position is not a singleton'):
        world.set_singleton(world.get(world.spawn(Position()), Position))
    with pytest.raises(MissingComponentError, match="never set, and its field 'size' has no default"):
        world.singleton(Map)
    with pytest.raises(ComponentError, match="Score is in use, so HighScore can't take its place"):
        world.set_singleton(HighScore())
    with pytest.raises(ComponentError, match='has a Score in place of HighScore'):
        world.singleton(HighScore)


def test_a_constructor_that_sets_what_is_no_field_is_rejected_where_it_is_declared():
    with pytest.raises(DeclarationError, match=r'sets self\.y in __init__, but has no such field'):

        @Component
        class Position:
            x: float

            def __init__(self, x, y, log):
                log.last = self.x = x
                self.y = y


def test_a_nested_class_is_not_taken_for_a_field_without_a_type():
    @Component
    class Door:
        class Hinge: ...

        is_open: bool = False

    assert not Door().is_open


def test_a_constructor_may_mention_attributes_that_it_does_not_create():
    @Component
    class Counter:
        __count: int

        def __init__(self):
            class Helper:
                def __init__(self):
                    self.other = 1

            self.__count = Helper().other
            self.later: int

    assert World().spawn(Counter())
