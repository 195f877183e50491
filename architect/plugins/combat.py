"""One character hitting another."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from .. import (
    Component,
    Entity,
    Event,
    Events,
    Plugin,
    PluginBase,
    Query,
    Sched,
    SubsystemManager,
    SubsystemServer,
    World,
    checked_amount,
)
from .attributes import Attributes
from .cooldown import Cooldown
from .health import DamageEvent, Health
from .movement import Obstacles, Stunned, Transform

__all__ = ['AttackRefusal', 'AttackResult', 'Attacked', 'Combat', 'CombatPlugin', 'CombatSystem', 'Recovering']


@Plugin('combat', version='1.0.0', deps={'attributes': '>=1.0', 'cooldown': '>=1.0', 'movement': '>=1.0'})
class CombatPlugin(PluginBase):
    """Attacks with a range and a cooldown, for attack minus defense."""


@Component(requires=[Attributes, Transform], replicate=True)
class Combat:
    """A component that lets an entity attack."""

    attack_range: float = 50.0
    attack_cooldown: float = 1.0
    """Seconds from one hit to the next."""

    def __post_init__(self) -> None:
        checked_amount(self.attack_range, 'Combat.attack_range')
        checked_amount(self.attack_cooldown, 'Combat.attack_cooldown')


@Component(replicate='owner')
class Recovering:
    """A component that an attacker holds from one hit until it may hit again.

    It is separate from `Combat`, so that entities that aren't fighting cost nothing.
    """

    cooldown: Cooldown


class AttackRefusal(StrEnum):
    """The reason why an attack didn't happen."""

    COOLDOWN = 'cooldown'
    OUT_OF_RANGE = 'out of range'
    NO_ATTRIBUTES = 'no attributes'
    TARGET_DEAD = 'target dead'
    ATTACKER_DEAD = 'attacker dead'
    STUNNED = 'stunned'
    SELF = 'self'


@dataclass(frozen=True, slots=True)
class AttackResult:
    """The result of `CombatSystem.attack`. It is true for a hit.

    `damage` is the full damage of the hit, even if the target had fewer hit points left.
    """

    damage: float = 0.0
    killed: bool = False
    refusal: AttackRefusal | None = None

    def __bool__(self) -> bool:
        return self.refusal is None


class Attacked(Event):
    """Emitted after a hit. To change or prevent a hit, listen for `DamageEvent`."""

    attacker: Entity
    target: Entity
    damage: float
    killed: bool


@SubsystemServer
class CombatSystem:
    """The subsystem that carries out attacks."""

    def __init__(self, world: World, events: Events) -> None:
        manager = SubsystemManager.get_instance()  # not a parameter, because games' subclasses pass only the others
        self._world, self._events, self._obstacles = world, events, manager.get(Obstacles)
        self._combats, self._transforms = world.lookup(Combat), world.lookup(Transform)

    def attack(self, attacker: Entity, target: Entity) -> AttackResult:
        """Hits the target for max(1, attack - defense), or returns a result that says why it can't.

        Any ids are safe to pass, including those that a client sent.
        """
        if refusal := self.refusal(attacker, target):
            return AttackResult(refusal=refusal)
        world = self._world
        health = world.get(target, Health)
        amount = world.get(attacker, Attributes).attack.value - world.get(target, Attributes).defense.value
        if seconds := world.get(attacker, Combat).attack_cooldown:
            world.add(attacker, Recovering(Cooldown(seconds, seconds)))  # first, because a listener may strike back
        blow = self._events.emit(DamageEvent(target, max(1.0, amount), attacker))
        result = AttackResult(blow.amount, health.is_dead) if blow.applied else AttackResult()
        self._events.emit(Attacked(attacker, target, result.damage, result.killed))
        return result

    def refusal(self, attacker: Entity, target: Entity) -> AttackRefusal | None:
        """Returns the reason why `attack` would fail now, or None."""
        world = self._world
        if attacker == target:
            return AttackRefusal.SELF
        if self._is_dead(attacker):
            return AttackRefusal.ATTACKER_DEAD
        if self._is_dead(target):
            return AttackRefusal.TARGET_DEAD
        if not world.has(attacker, Combat, Attributes) or not world.has(target, Attributes, Health):
            return AttackRefusal.NO_ATTRIBUTES
        if world.has(attacker, Stunned):
            return AttackRefusal.STUNNED
        if world.has(attacker, Recovering):
            return AttackRefusal.COOLDOWN
        return None if self.is_in_range(attacker, target) else AttackRefusal.OUT_OF_RANGE

    def is_in_range(self, attacker: Entity, target: Entity) -> bool:
        """Returns whether the target is within the attacker's `attack_range`, and with `navigation` also in sight."""
        try:
            combat, here, there = self._combats[attacker], self._transforms[attacker], self._transforms[target]
        except (KeyError, TypeError):  # `has` gives False, or explains what is not an id
            return self._world.has(target, Transform) and self._world.has(attacker, Combat, Transform)
        sees = self._obstacles.sees
        return here.distance_to(there) <= combat.attack_range and (sees is None or sees(here.point, there.point))

    @Sched.Tick('BeforeUpdate')
    @Query('<Recovering>')
    def _recover(self, entity: Entity, recovering: Recovering, dt: float) -> None:
        recovering.cooldown.tick(dt)
        if recovering.cooldown.is_ready:
            self._world.remove(entity, Recovering)

    def _is_dead(self, entity: Entity) -> bool:
        health = self._world.try_get(entity, Health)
        return health.is_dead if health else entity not in self._world
