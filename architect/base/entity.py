"""The id of a thing in a world."""

from typing import NewType

from .misuse import refuse_as_base

Entity = NewType('Entity', int)
"""The id of an entity. It is an int that is never 0 and never reused, so an old id cannot refer to a new entity."""

SINGLETONS = 0
"""The id that stands for the world's singletons, wherever components are listed by entity."""

refuse_as_base(
    Entity,
    'inherits from Entity, which is only an id.\n  Mark the class with @Component, and call world.spawn({name}()).',
)
