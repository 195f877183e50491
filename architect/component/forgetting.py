"""The world's part of a code reload."""

from collections.abc import Set

from .world import World


def forget_components(world: World, classes: Set[type]) -> None:
    """Makes an empty world forget these component classes, so that new ones can take their names."""
    queries, singletons = world._queries, world._singletons.by_family  # noqa: SLF001 - this is a part of World
    for key in [key for key in queries if not all(map(classes.isdisjoint, key))]:
        del queries[key]
    for family in [family for family, held in singletons.items() if type(held) in classes]:
        del singletons[family]
    world._spaces.forget(classes)  # noqa: SLF001 - likewise
    world.index.forget(classes)
