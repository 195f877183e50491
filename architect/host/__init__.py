"""Loops that drive a manager, its window and its sockets. The core never sleeps or reads a clock; a host does."""

from typing import TYPE_CHECKING, Any

from .appearance import Shape, Sprite
from .audio import Audio
from .colors import Color
from .debug import DebugShapes
from .display import Camera, Display
from .events import (
    KEY_NAMES,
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
    find_key,
)
from .headless import run_realtime
from .images import Images
from .threads import offload_threads
from .visit import Visit
from .window import Window, open_window

if TYPE_CHECKING:
    from .websocket import Server, join, listen

__all__ = [
    'KEY_NAMES',
    'Audio',
    'Camera',
    'Color',
    'DebugShapes',
    'Display',
    'FocusGained',
    'FocusLost',
    'GamepadAxis',
    'GamepadConnected',
    'GamepadDisconnected',
    'GamepadDown',
    'GamepadUp',
    'Images',
    'KeyDown',
    'KeyUp',
    'MouseDown',
    'MouseMoved',
    'MouseUp',
    'MouseWheel',
    'Quit',
    'Server',
    'Shape',
    'Sprite',
    'TextTyped',
    'TouchDown',
    'TouchMoved',
    'TouchUp',
    'Visit',
    'Window',
    'WindowResized',
    'find_key',
    'join',
    'listen',
    'offload_threads',
    'open_window',
    'run_realtime',
]


def __getattr__(name: str) -> Any:
    """A game with no network never loads the websockets library."""
    if name not in __all__:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    from . import websocket

    return getattr(websocket, name)
