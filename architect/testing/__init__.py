"""Tools for testing a game. They work under any test runner; `fixtures` is the pytest plugin."""

from .fakes import fake
from .network import Cable, connect
from .recorder import EventRecorder
from .rooms import LocalRooms
from .starting import StartManager

__all__ = ['Cable', 'EventRecorder', 'LocalRooms', 'StartManager', 'connect', 'fake']
