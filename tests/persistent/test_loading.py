import numpy as np
import pytest

from architect import ChildOf, Component, ComponentError, DeadEntityError, RelationError, UsageError, World


@Component
class Name:
    text: str


@Component(packed=True)
class Spot:
    x: float = 0.0


def test_ids_may_come_in_any_order_and_live_queries_follow():
    world = World()
    loose, spots = world.query(Name, without=[ChildOf]), world.query(Spot)
    with world.loading() as load:
        load.put(9, [Name('child'), ChildOf(4), Spot(9)])
        load.put_many([7, 4], {Name: [Name('b'), Name('a')], Spot: {'x': np.array([7.0, 4.0])}})
        assert not len(world)
    assert list(loose) == [(4, Name('a')), (7, Name('b'))]
    assert [(entity, spot.x) for entity, spot in spots] == [(4, 4), (7, 7), (9, 9)]
    world.despawn(4)
    assert list(world) == [7]
    assert world.spawn() == 10


def test_putting_on_a_live_entity_replaces_with_hooks():
    world, log = World(), []
    entity = world.spawn(Name('old'), Spot(1))
    world.on_remove(Name, lambda e, name: log.append(f'-{name.text}'))
    world.on_add(Name, lambda e, name: log.append(f'+{name.text} {world.get(e, Spot).x}'))
    world.on_add(Spot, lambda e, spot: log.append(spot.x))
    with world.loading() as load:
        load.put(entity, [Name('new'), Spot(2)])
    assert log == ['-old', '+new 2.0', 2.0]


def test_a_target_may_be_absent_where_that_is_allowed():
    world = World()
    with world.loading(absent_targets=True) as load:
        load.put(2, [ChildOf(1)])
    with world.loading() as load:
        load.put(1)
    world.despawn(1)
    assert not len(world)


@pytest.mark.parametrize(
    ('fill', 'error'),
    [
        (lambda load: load.put(5, [ChildOf(6)]), DeadEntityError),
        (lambda load: load.put(1, [ChildOf(2)]), RelationError),
        (lambda load: load.put(0), UsageError),
        (lambda load: load.put_many([5, 6], {Name: [Name('a')]}), UsageError),
        (lambda load: load.put_many([5, 5], {Name: [Name('a'), Name('b')]}), ComponentError),
        (lambda load: load.put_many([5], {Name: [Spot()]}), ComponentError),
    ],
)
def test_a_refused_load_leaves_nothing(fill, error):
    world = World()
    world.spawn(ChildOf(world.spawn()))

    def attempt():
        with world.loading() as load:
            load.put(3, [Name('fine')])
            fill(load)

    with pytest.raises(error):
        attempt()
    assert list(world) == [1, 2]
    assert world.next_id == 3
    assert not world.has(1, ChildOf)


@pytest.mark.parametrize('entity', [0, 2**63])
def test_an_id_that_no_array_could_hold_is_refused(entity):
    with pytest.raises(UsageError, match='An entity id is from 1'):
        World().loading().put(entity)


def test_an_entity_is_not_given_one_component_by_two_calls():
    load = World().loading()
    load.put_many([1, 2], {Name: [Name('a'), Name('b')]})
    with pytest.raises(ComponentError, match='one was given two'):
        load.put_many([2], {Name: [Name('c')]})
