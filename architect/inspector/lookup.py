"""Finding a component or a field by the names in a request."""

from typing import Any

from ..base.codec.converter import show
from ..base.entity import SINGLETONS, Entity
from ..base.errors import ComponentError, MissingComponentError
from ..base.spelling import did_you_mean
from ..component.info import ComponentInfo, component_info
from ..component.relations import ChildOf
from ..component.world import World


def known_classes(world: World) -> dict[str, type]:
    """Every game may use `ChildOf`, but a world learns of it only when one does."""
    return {'ChildOf': ChildOf, **world.components}


def class_named(world: World, name: str) -> type:
    if name in world.components:
        return world.components[name]
    if name not in (known := known_classes(world)):
        raise ComponentError(f'{show(name)} is not a component.{did_you_mean(name[:60], known)}')
    return known[name]


def find_component(world: World, entity: int, name: str) -> Any:
    """Raises `DeadEntityError` or `MissingComponentError`. Unlike `world.singleton`, it never creates one."""
    cls = class_named(world, name)
    if entity != SINGLETONS:
        return world.get(Entity(entity), cls)
    for singleton in world.singletons():
        if isinstance(singleton, cls):
            return singleton
    raise MissingComponentError(f'The world has no singleton {name}.')


def find_field(world: World, entity: int, component: str, field: str) -> tuple[Any, ComponentInfo]:
    """Returns the component that has the field, and the description of its own class."""
    found = find_component(world, entity, component)
    info = component_info(found.__class__)
    if field not in info.fields:
        raise ComponentError(f'{info.name} has no field {show(field)}.{did_you_mean(field[:60], info.fields)}')
    return found, info
