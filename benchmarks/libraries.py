"""The everyday operations on plain objects, in each library as its own docs advise. Each method is a whole loop."""

from collections.abc import Iterable, Sequence
from typing import Any

import esper
import tcod.ecs

from architect import World


class Architect:
    def __init__(self) -> None:
        self.world = World()

    def create(self, bundles: Iterable[Sequence[object]]) -> list[Any]:
        spawn = self.world.spawn
        return [spawn(*bundle) for bundle in bundles]

    def destroy(self, entities: list[Any]) -> None:
        despawn = self.world.despawn
        for entity in entities:
            despawn(entity)

    def get(self, entities: list[Any], cls: type) -> list[Any]:
        get = self.world.get
        return [get(entity, cls) for entity in entities]

    def add(self, entities: list[Any], component: object) -> None:
        add = self.world.add
        for entity in entities:
            add(entity, component)

    def remove(self, entities: list[Any], cls: type) -> None:
        remove = self.world.remove
        for entity in entities:
            remove(entity, cls)

    def each(self, *classes: type) -> Iterable[Any]:
        """For checksums. Timed loops are written out for each library, as their rows differ in shape."""
        return [row[1:] for row in self.world.query(*classes)]

    def close(self) -> None:
        pass


class Esper:
    def create(self, bundles: Iterable[Sequence[object]]) -> list[Any]:
        create = esper.create_entity
        return [create(*bundle) for bundle in bundles]

    def destroy(self, entities: list[Any]) -> None:
        delete = esper.delete_entity
        for entity in entities:
            delete(entity, True)

    def get(self, entities: list[Any], cls: type) -> list[Any]:
        get = esper.component_for_entity
        return [get(entity, cls) for entity in entities]

    def add(self, entities: list[Any], component: object) -> None:
        add = esper.add_component
        for entity in entities:
            add(entity, component)

    def remove(self, entities: list[Any], cls: type) -> None:
        remove = esper.remove_component
        for entity in entities:
            remove(entity, cls)

    def each(self, *classes: type) -> Iterable[Any]:
        return [components for _, components in esper.get_components(*classes)]

    def close(self) -> None:
        esper.clear_database()


class Tcod:
    def __init__(self) -> None:
        self.registry = tcod.ecs.Registry()

    def create(self, bundles: Iterable[Sequence[object]]) -> list[Any]:
        new = self.registry.new_entity
        return [new({type(each): each for each in bundle}) for bundle in bundles]

    def destroy(self, entities: list[Any]) -> None:
        for entity in entities:
            entity.clear()

    def get(self, entities: list[Any], cls: type) -> list[Any]:
        return [entity.components[cls] for entity in entities]

    def add(self, entities: list[Any], component: object) -> None:
        cls = type(component)
        for entity in entities:
            entity.components[cls] = component

    def remove(self, entities: list[Any], cls: type) -> None:
        for entity in entities:
            del entity.components[cls]

    def each(self, *classes: type) -> Iterable[Any]:
        return list(self.registry.Q[classes])

    def close(self) -> None:
        pass
