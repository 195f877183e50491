"""A released game may have classes of its own with the names of those that the framework has gained since."""

from architect import Component, SubsystemManager
from architect.persistent import restore, snapshot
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
