import pytest

from architect import ChildOf, Component, Entity, relation
from architect.level import Templates
from architect.persistent import Checkpoint, Transient, export_entities, import_entities, restore, snapshot


@Component
class Spark:
    source: object = None


@Component(packed=True)
class Heat:
    degrees: float = 0.0


@Component
class Watches:
    target: Entity = relation()


@pytest.mark.parametrize('has_others', [True, False])
def test_a_load_is_as_if_the_transient_entities_had_been_despawned(start_manager, has_others):
    game, loaded = (start_manager(Spark, Heat, Watches, conf={'SEED': 1}) for _ in range(2))
    world = game.world
    spark = world.spawn(Spark(object()), Heat(1), Transient())  # a save would refuse that object
    world.spawn(ChildOf(spark), Heat(2))
    world.spawn(Watches(spark), *([Heat(3), Spark()] if has_others else []))
    restore(loaded, snapshot(game))
    checkpoint = Checkpoint(game)
    world.despawn(spark)
    assert snapshot(loaded) == snapshot(game)
    assert len(loaded.world) == 1
    checkpoint.restore()
    assert world.has(spark, Transient)


def test_a_group_leaves_its_transient_children_behind(start_manager):
    manager = start_manager(Heat)
    world = manager.world
    hero = world.spawn(Heat(1))
    world.spawn(ChildOf(world.spawn(ChildOf(hero), Transient())))
    world.spawn(ChildOf(hero), Heat(2))
    (copy,) = import_entities(manager, export_entities(manager, hero))
    assert [world.get(each, Heat).degrees for each in world.dependents(copy)] == [2]
    assert len(world) == 6


def test_a_template_may_list_it_unless_the_game_has_taken_the_name(start_manager, tmp_path):
    (tmp_path / 'things.yaml').write_text('short: {components: [Transient]}\nfull: {components: [architect.Transient]}')
    own = Component(type('Transient', (), {}))
    for classes, expected in ([], [True, True]), ([own], [False, True]):
        manager = start_manager(*classes, conf={'TEMPLATES': [str(tmp_path / 'things.yaml')]})
        spawned = map(manager.get(Templates).spawn, ['short', 'full'])
        assert [manager.world.has(each, Transient) for each in spawned] == expected
