"""Worlds as plain data, made without the codec that saves and replication are being checked for."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from architect import Entity, Event, Remote, SubsystemManager, World, component_info
from architect.plugins.movement import Transform
from examples.dungeon.shared import SIGHT

State = dict[Any, Any]


@Remote
class Checkpoint(Event):
    """It follows that tick's state, so a client that hears it should hold just what the server then showed it."""

    tick: int


def plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in dataclasses.fields(value) if each.compare}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, set):
        return sorted(value)
    return plain(value.to_data()) if hasattr(value, 'to_data') else value


def described(components: Iterable[object], replicate: tuple[object, ...] = (False, True, 'owner')) -> State:
    infos = ((component_info(type(each)), each) for each in components)
    return {info.name: plain(each) for info, each in infos if info.persist and info.replicate in replicate}


def whole_game(manager: SubsystemManager) -> State:
    world = manager.world
    rest = {'singletons': described(world.singletons()), 'tick': manager.time.tick, 'random': manager.random.getstate()}
    return {entity: described(world.components_of(entity)) for entity in world} | rest


def shown_to(hero: Entity, world: World) -> State:
    """What the dungeon's rules let a player see, found by brute force."""
    here, shown = world.get(hero, Transform), {'hero': hero, 'singletons': described(world.singletons(), (True,))}
    for entity in world:
        there = world.try_get(entity, Transform)
        if there is None or here.distance_to(there) <= SIGHT:
            shown[entity] = described(world.components_of(entity), (True, 'owner') if entity == hero else (True,))
    return {key: value for key, value in shown.items() if value}


def held_by(hero: Entity | None, world: World) -> State:
    """All that a client holds of replicated classes, whether or not it should."""
    held = {entity: described(world.components_of(entity), (True, 'owner')) for entity in world}
    return held | {'hero': hero, 'singletons': described(world.singletons(), (True,))}


def difference(expected: Any, found: Any, path: str = '') -> str:
    """The first one, in words. Empty where there is none."""
    if expected == found:
        return ''
    if isinstance(expected, dict) and isinstance(found, dict):
        for key in expected | found:
            if words := difference(expected.get(key, 'nothing'), found.get(key, 'nothing'), f'{path}/{key}'):
                return words
    return f'{path} is {found!s:.200}, not {expected!s:.200}'
