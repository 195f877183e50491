"""Makes the host's `Shape` and `Sprite` known by name. A game that leaves it off may have its own of those names."""

from .. import Plugin, PluginBase, SubsystemManager
from ..host import Shape, Sprite

__all__ = ['AppearancePlugin']


@Plugin('appearance', version='1.0.0')
class AppearancePlugin(PluginBase):
    """Lets templates, saves and a server's messages hold a Shape or a Sprite."""

    def on_attach(self, manager: SubsystemManager) -> None:
        for cls in (Shape, Sprite):
            manager.world.components.register(cls)
