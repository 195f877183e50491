"""Which entities go together, into a group or out of a save."""

from collections.abc import Container, Iterable

from ..base.entity import Entity
from ..component.world import World


def with_dependents(world: World, roots: Iterable[Entity], skip: Container[int] = ()) -> set[int]:
    """The roots, and all that would be despawned with them but for those to `skip`."""
    queue = list(dict.fromkeys(roots))
    found: set[int] = set(queue)
    for entity in queue:
        world.index.archetype_of(entity)  # raises if a root is dead
        for dependent in world.dependents(entity):
            if dependent not in found and dependent not in skip:
                found.add(dependent)
                queue.append(dependent)
    return found
