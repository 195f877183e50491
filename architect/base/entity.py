"""The id of a thing in a world."""

from typing import NewType

Entity = NewType('Entity', int)
"""An int that is never 0 and never reused, so a stale id can't reach another entity."""
