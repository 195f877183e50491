"""Turns on the host's `Shape` and `Sprite`. A game that leaves it off may have its own of those names."""

from .. import Plugin, PluginBase, World
from ..host import Shape, Sprite

__all__ = ['AppearancePlugin', 'Shape', 'Sprite']


@Plugin('appearance', version='1.0.0')
class AppearancePlugin(PluginBase):
    """Shape and Sprite, the components that the window draws."""

    def __init__(self, world: World) -> None:
        for cls in (Shape, Sprite):
            world.components.register(cls)
