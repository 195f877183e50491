"""The events of the host's window, as typed classes. They need no pygame, and any host or test can emit them."""

from .. import Plugin, PluginBase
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
