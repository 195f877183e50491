"""Monsters that think.

    world.spawn(AIBrain('aggressive'), Transform(100, 0))
    world.spawn(Player(), Combat())

`behavior` and `manager` choose among behaviours by priority, and `waking` decides who gets to. `brain`, `targeting`
and `tactics` build the usual monster from them.
"""

from .behavior import HIGH_PRIORITY, Behavior, DefineBehavior
from .brain import AIBrain, AIType
from .factions import MONSTERS, NEUTRAL, PLAYERS, Faction, Player, are_enemies, faction_of
from .manager import AIManager, AISystem, Awake
from .plugin import AIPlugin
from .tactics import Walking
from .targeting import TargetingSystem
from .waking import Watched

__all__ = [
    'HIGH_PRIORITY',
    'MONSTERS',
    'NEUTRAL',
    'PLAYERS',
    'AIBrain',
    'AIManager',
    'AIPlugin',
    'AISystem',
    'AIType',
    'Awake',
    'Behavior',
    'DefineBehavior',
    'Faction',
    'Player',
    'TargetingSystem',
    'Walking',
    'Watched',
    'are_enemies',
    'faction_of',
]
