"""Loops that drive a manager, and its sockets. The core never sleeps or reads a clock; a host does."""

from typing import TYPE_CHECKING, Any

from .headless import run_realtime
from .threads import offload_threads

if TYPE_CHECKING:
    from .websocket import Server, join, listen

__all__ = ['Server', 'join', 'listen', 'offload_threads', 'run_realtime']


def __getattr__(name: str) -> Any:
    """A game with no network never loads the websockets library."""
    if name not in __all__:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    from . import websocket

    return getattr(websocket, name)
