"""Hosts: the loops that drive a manager, with its window and its sockets.

    run_realtime(manager)              # ticks in real time, with no window
    with open_window(manager) as window:
        window.run()                   # ticks, draws and reads the devices

The core never sleeps or reads a clock; a host does. `media` holds the window, drawing, audio and devices. `network`
holds the sockets (`listen` and `join`). Most names are imported on first use, so a game loads only what it uses.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ..core.wiring import BOOT_CHECKS, PLUGIN_FOR_MODULE
from .media.events import (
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
from .media.keys import KEY_NAMES, chords_of, find_key

if TYPE_CHECKING:
    from .headless import run_realtime
    from .media.appearance import Shape, Sprite
    from .media.audio import Audio
    from .media.colors import Color, check_color
    from .media.debug import DebugShapes
    from .media.display import Camera, Display
    from .media.drawn_entities import DrawnEntities
    from .media.effects import Additive, Flash, Pivot
    from .media.fonts import Fonts
    from .media.images import Images
    from .media.position_access import Positions
    from .media.renderers import Canvas
    from .media.sound_handle import SoundHandle
    from .media.window import Window, open_window
    from .network.lag import Lag
    from .network.lobby_client import LobbyLogin
    from .network.lobby_sockets import log_in
    from .network.routes import HttpRequest, HttpResponse, HttpRoutes
    from .network.visit import Visit
    from .network.websocket import Server, join, listen
    from .threads import offload_threads

__all__ = [
    'KEY_NAMES',
    'Additive',
    'Audio',
    'Camera',
    'Canvas',
    'Color',
    'DebugShapes',
    'Display',
    'DrawnEntities',
    'Flash',
    'FocusGained',
    'FocusLost',
    'Fonts',
    'GamepadAxis',
    'GamepadConnected',
    'GamepadDisconnected',
    'GamepadDown',
    'GamepadUp',
    'HttpRequest',
    'HttpResponse',
    'HttpRoutes',
    'Images',
    'KeyDown',
    'KeyUp',
    'Lag',
    'LobbyLogin',
    'MouseDown',
    'MouseMoved',
    'MouseUp',
    'MouseWheel',
    'Pivot',
    'Positions',
    'Quit',
    'Server',
    'Shape',
    'SoundHandle',
    'Sprite',
    'TextTyped',
    'TouchDown',
    'TouchMoved',
    'TouchUp',
    'Visit',
    'Window',
    'WindowResized',
    'check_color',
    'chords_of',
    'find_key',
    'join',
    'listen',
    'log_in',
    'offload_threads',
    'open_window',
    'run_realtime',
]

_LAZY_MODULES = {
    'Additive': '.media.effects',
    'Audio': '.media.audio',
    'Camera': '.media.display',
    'Canvas': '.media.renderers',
    'Color': '.media.colors',
    'DebugShapes': '.media.debug',
    'Display': '.media.display',
    'DrawnEntities': '.media.drawn_entities',
    'Fonts': '.media.fonts',
    'Flash': '.media.effects',
    'HttpRequest': '.network.routes',
    'HttpResponse': '.network.routes',
    'HttpRoutes': '.network.routes',
    'Images': '.media.images',
    'Lag': '.network.lag',
    'LobbyLogin': '.network.lobby_client',
    'Pivot': '.media.effects',
    'Positions': '.media.position_access',
    'Server': '.network.websocket',
    'Shape': '.media.appearance',
    'SoundHandle': '.media.sound_handle',
    'Sprite': '.media.appearance',
    'Visit': '.network.visit',
    'Window': '.media.window',
    'check_color': '.media.colors',
    'join': '.network.websocket',
    'listen': '.network.websocket',
    'log_in': '.network.lobby_sockets',
    'offload_threads': '.threads',
    'open_window': '.media.window',
    'run_realtime': '.headless',
}

PLUGIN_FOR_MODULE[f'{__name__}.media.appearance'] = 'appearance'  # Shape and Sprite are rejected while it is off
PLUGIN_FOR_MODULE[f'{__name__}.media.effects'] = 'effects'
BOOT_CHECKS.append(f'{__name__}.media.missing_images:missing_images')


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    value = globals()[name] = getattr(importlib.import_module(_LAZY_MODULES[name], __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
