"""The inspector: a web page that shows, changes and rewinds a running game."""

from .edits import Edits

__all__ = ['Edits']
