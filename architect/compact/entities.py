"""Ronin's functions for components. Each uses the world of the manager whose call is running.

A component's class may be given by name.
"""

from typing import Any

from ..base.entity import Entity
from ..base.errors import ComponentError
from ..base.spelling import did_you_mean
from ..component.world import World
from ..core.manager import SubsystemManager

Kind = type | str


def createComponent(entityId: Entity, cls: Kind) -> Any:
    """Adds a component with its defaults to an entity, in place of any that it had, and returns it."""
    world, found = _world(), _class(cls)
    world.add(entityId, found())
    return world.try_get(entityId, found)


def createComponents(entityId: Entity, *classes: Kind) -> list[Any]:
    """Adds several components as `createComponent` does, and returns them."""
    return [createComponent(entityId, cls) for cls in classes]


def getOneComponent(entityId: Entity, cls: Kind) -> Any:
    """Returns an entity's component, or None."""
    return _world().try_get(entityId, _class(cls))


def getComponent(entityId: Entity, cls: Kind | list[Kind]) -> Any:
    """Returns an entity's component, or None. For a list of classes, it returns a list."""
    if isinstance(cls, list | tuple):
        return [getOneComponent(entityId, each) for each in cls]
    return getOneComponent(entityId, cls)


def getOrCreateComponent(entityId: Entity, cls: Kind) -> Any:
    """Returns an entity's component, after adding it if it is missing."""
    return (getOneComponent if hasComponent(entityId, cls) else createComponent)(entityId, cls)


def hasComponent(entityId: Entity, *classes: Kind) -> bool:
    """Whether the entity is alive and has all these components."""
    return _world().has(entityId, *map(_class, classes))


def destroyComponent(entityId: Entity, cls: Kind) -> bool:
    """Removes a component from an entity. Returns False if it had none."""
    if had := hasComponent(entityId, cls):
        _world().remove(entityId, _class(cls))
    return had


def removeComponents(entityId: Entity, *classes: Kind) -> None:
    """Removes these components from an entity, or all its components if none is named."""
    # Not type(), which for a packed component is the class of its view.
    for cls in classes or [component.__class__ for component in _world().components_of(entityId)]:
        destroyComponent(entityId, cls)


def getEntities(*classes: Kind) -> list[Entity]:
    """Returns the entities that have all these components, in ascending id."""
    return [row[0] for row in _world().query(*map(_class, classes))] if classes else list(_world())


def getOrCreateSingletonComponent(cls: Kind) -> Any:
    """Returns the one instance of a `@Component(singleton=True)` class. The first call builds it."""
    return _world().singleton(_class(cls))


getOneSingletonComponent = getOrCreateSingletonComponent


def destroySingletonComponent(cls: Kind) -> None:
    """Resets a singleton to its defaults."""
    _world().reset_singleton(_class(cls))


def _world() -> World:
    return SubsystemManager.get_instance().world


def _class(cls: Kind) -> type:
    if not isinstance(cls, str):
        return cls
    known = _world().components
    if cls not in known:
        raise ComponentError(f'There is no component named {cls!r}.{did_you_mean(cls, known)}')
    return known[cls]
