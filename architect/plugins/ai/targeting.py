"""Choosing each monster's target."""

from __future__ import annotations

import math

from ... import Entity, EventListener, Query, Sched, SubsystemManager, SubsystemServer, Time, World, checked_amount
from ..attributes import Attributes
from ..health import DamageEvent, Health
from ..movement import Blocked, Obstacles, Transform
from .brain import AIBrain, AIType
from .factions import MONSTERS, NEUTRAL, Faction, Player, are_enemies, faction_of
from .manager import AISystem, Awake

_SEARCHES_PER_SECOND = 4
"""Searching is a monster's most expensive work, so monsters search on different ticks."""


@SubsystemServer
class TargetingSystem:
    """The subsystem that finds, keeps and drops the target of each `AIBrain`."""

    def __init__(self, world: World, time: Time) -> None:
        manager = SubsystemManager.get_instance()  # not a parameter, because games' subclasses pass only the others
        self._world, self._time, self._space = world, time, world.space(Transform)
        self._transforms, self._healths = world.lookup(Transform), world.lookup(Health)
        self._attributes, self._obstacles = world.lookup(Attributes), manager.get(Obstacles)
        self._ticks_between_searches = max(1, round(time.rate / _SEARCHES_PER_SECOND))

    def provoke(self, entity: Entity, enemy: Entity, threat: float = 0.0) -> None:
        """Makes `enemy` the monster's target if it has none. For a boss, also adds `threat` against that enemy.

        A monster that is returning home ignores this, and so does one that can't pursue that enemy.
        """
        brain = self._world.get(entity, AIBrain)
        checked_amount(threat, 'Threat')
        if brain.is_returning or enemy == entity or not self._world.has(enemy):
            return
        if not self._can_pursue(brain, self._at(entity), enemy):
            return
        if brain.ai_type == AIType.BOSS:
            brain.threat = brain.threat or {}
            brain.threat[enemy] = brain.threat.get(enemy, 0.0) + threat
        brain.target = brain.target or enemy

    def nearest_enemy(self, entity: Entity, radius: float) -> Entity | None:
        """Returns the closest living enemy within `radius`, or None. In a tie, the lowest id wins.

        With `navigation`, an enemy behind a wall doesn't count.
        """
        world, ours, at = self._world, faction_of(self._world, entity), self._at(entity)
        if ours == NEUTRAL:
            return None
        # One search for each kind of possible enemy, so that a monster never has to check the monsters around it.
        kinds = (Player, Faction) if ours == MONSTERS else (Player, Faction, AIBrain)
        enemies = [
            other
            for kind in kinds
            for other in self._space.within(entity, radius, having=[kind])
            if are_enemies(world, entity, other) and self._can_be_hit(other)
        ]
        if sees := self._obstacles.sees:
            enemies = [other for other in enemies if sees(at.point, self._at(other).point)]
        return min(enemies, key=lambda other: (at.distance_to(self._at(other)), other), default=None)

    @Sched.Tick(before=AISystem)
    @Query(AIBrain, Transform, having=[Awake])
    def _perceive(self, entity: Entity, brain: AIBrain, at: Transform) -> None:
        if brain.paused or brain.is_returning:
            return
        if brain.home is None:
            brain.home = at.point
        if math.dist((at.x, at.y), brain.home) > brain.leash_radius and 'return_home' in brain.behaviors:
            brain.target, brain.threat, brain.is_returning = None, None, True
            return
        if brain.threat:
            self._follow_threat(brain, at, brain.threat)
        elif brain.target and not self._can_pursue(brain, at, brain.target):
            brain.target = None
        if brain.target or (self._time.tick + entity) % self._ticks_between_searches or brain.ai_type == AIType.PASSIVE:
            return
        if enemy := self.nearest_enemy(entity, brain.aggro_radius):
            self.provoke(entity, enemy)

    @EventListener(priority=-math.inf)  # after the damage has applied
    def _hit_back(self, event: DamageEvent) -> None:
        world, victim, source = self._world, event.target, event.source
        if source and event.applied and world.has(victim, AIBrain):
            ours = faction_of(world, victim)
            if ours == NEUTRAL or ours != faction_of(world, source):
                self.provoke(victim, source, event.applied)

    @EventListener()
    def _give_up(self, event: Blocked) -> None:
        if (brain := self._world.try_get(event.entity, AIBrain)) is None:
            return
        if brain.is_returning:
            brain.is_returning = False
            if not event.has_route:  # it is shut out, so it settles where it is
                brain.home = self._at(event.entity).point
        elif brain.active == 'chase' and not event.has_route:
            brain.target, brain.threat = None, None

    def _follow_threat(self, brain: AIBrain, at: Transform, threat: dict[Entity, float]) -> None:
        table = {enemy: amount for enemy, amount in threat.items() if self._can_pursue(brain, at, enemy)}
        brain.threat = table or None
        brain.target = max(table, key=lambda enemy: (table[enemy], enemy == brain.target, -enemy), default=None)

    def _can_pursue(self, brain: AIBrain, at: Transform, enemy: Entity) -> bool:
        there = self._transforms.get(enemy)
        if there is None or not self._can_be_hit(enemy):
            return False
        distance = at.distance_to(there)
        return distance <= brain.leash_radius or distance <= brain.aggro_radius

    def _can_be_hit(self, entity: Entity) -> bool:
        health = self._healths.get(entity)
        return health is not None and health.current > 0 and entity in self._attributes

    def _at(self, entity: Entity) -> Transform:
        return self._world.get(entity, Transform)
