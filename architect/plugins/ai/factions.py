"""Who is on whose side."""

from __future__ import annotations

from ... import Component, Entity, World
from ..movement import Transform
from .brain import AIBrain

PLAYERS, MONSTERS, NEUTRAL = 'players', 'monsters', 'neutral'


@Component(requires=[Transform], replicate=True)
class Player:
    """A player's hero. Monsters near one wake up."""


@Component(replicate=True)
class Faction:
    """Different factions are enemies, except that 'neutral' has none."""

    faction: str = NEUTRAL


def faction_of(world: World, entity: Entity) -> str:
    """Without a `Faction`, a `Player` is of 'players', an `AIBrain` of 'monsters', and anything else 'neutral'."""
    if named := world.try_get(entity, Faction):
        return named.faction
    if world.try_get(entity, Player):
        return PLAYERS
    return MONSTERS if world.try_get(entity, AIBrain) else NEUTRAL


def are_enemies(world: World, one: Entity, other: Entity) -> bool:
    ours, theirs = faction_of(world, one), faction_of(world, other)
    return ours != theirs and NEUTRAL not in (ours, theirs)
