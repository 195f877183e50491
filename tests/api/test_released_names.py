"""A released game may have classes of its own with the names of those that the framework has gained since."""

from architect import Component, Events, SubsystemManager, Time, World
from architect.level import DataFiles, Templates
from architect.persistent import restore, snapshot
from architect.plugins.ai import TargetingSystem
from architect.plugins.combat import CombatSystem
from architect.plugins.inventory import InventoryPlugin, InventorySystem, Items
from architect.plugins.movement import MovementSystem
from architect.testing import connect

NAMES = 'Attached Blocked Collider Emitter Flash GameState Pivot Predicted SelfMoving States Text TileMap Transient'
CONF = {'PLUGINS': ['$vendor.ai', '$vendor.appearance', '$vendor.animation', '$vendor.input']}


def test_components_with_newer_names_are_saved_and_replicated():
    classes = [Component(replicate=True)(type(name, (), {'__annotations__': {'n': int}})) for name in NAMES.split()]
    with (
        SubsystemManager(*classes, conf=CONF, side='server') as server,
        SubsystemManager(*classes, conf=CONF, side='client') as client,
    ):
        entity = server.world.spawn(*(cls(7) for cls in classes))
        restore(server, snapshot(server))
        connect(server, client).tick(3)
        assert [client.world.get(entity, cls).n for cls in classes] == [7] * len(classes)


def test_a_subclass_of_a_bundled_subsystem_calls_its_released_constructor(start_manager):
    released = {
        MovementSystem: [World, Events],
        CombatSystem: [World, Events],
        TargetingSystem: [World, Time],
        InventorySystem: [World, Items, Templates],
        Items: [DataFiles, InventoryPlugin.Settings],
    }

    def subclass(base):
        class Own(base):
            def __init__(self, manager: SubsystemManager):
                super().__init__(*map(manager.get, released[base]))

        Own.__name__ = Own.__qualname__ = f'Own{base.__name__}'
        return Own

    own = {base: subclass(base) for base in released}
    manager = start_manager(conf={'PLUGINS': ['$vendor.ai', '$vendor.inventory']}, services=own)
    manager.tick()
    assert {base: type(manager.get(base)) for base in released} == own
