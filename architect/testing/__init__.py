"""Tools for testing a game. They work under any test runner; `fixtures` is the pytest plugin."""

from .fakes import fake
from .recorder import EventRecorder

__all__ = ['EventRecorder', 'fake']
