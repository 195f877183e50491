"""The events of the host's window, as typed classes. They need no pygame, and any host or test can emit them."""

from .. import Plugin, PluginBase, PluginError, SubsystemManager
from ..host import (
    FocusGained,
    FocusLost,
    GamepadAxis,
    GamepadConnected,
    GamepadDisconnected,
    GamepadDown,
    GamepadUp,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseMoved,
    MouseUp,
    MouseWheel,
    Quit,
    Shape,
    Sprite,
    TextTyped,
    TouchDown,
    TouchMoved,
    TouchUp,
    WindowResized,
)

__all__ = [
    'EventPlugin',
    'FocusGained',
    'FocusLost',
    'GamepadAxis',
    'GamepadConnected',
    'GamepadDisconnected',
    'GamepadDown',
    'GamepadUp',
    'KeyDown',
    'KeyUp',
    'MouseDown',
    'MouseMoved',
    'MouseUp',
    'MouseWheel',
    'Quit',
    'TextTyped',
    'TouchDown',
    'TouchMoved',
    'TouchUp',
    'WindowResized',
]


@Plugin('event', version='1.0.0')
class EventPlugin(PluginBase):
    """The window's events: keys, mouse, gamepads, touch, size, focus and quit."""

    def on_attach(self, manager: SubsystemManager) -> None:
        # Shape and Sprite are defined in the host, which draws them, so the manager can't tell that they are a
        # plugin's. This one, which is always on, does.
        admit = manager.world.components.admit

        def refuse_looks(cls: type) -> None:
            if cls in (Shape, Sprite):
                raise PluginError(
                    f"{cls.__name__} belongs to the plugin 'appearance', which is off.\n"
                    "  Add '$vendor.appearance' to PLUGINS, or to the deps of the plugin that uses it."
                )
            admit(cls)

        manager.world.components.admit = refuse_looks
