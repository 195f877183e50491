"""`AIBrain`: all that a monster remembers."""

from __future__ import annotations

from enum import StrEnum

from ... import Component, Entity, ValidationError, checked_amount, did_you_mean
from ..combat import Combat
from ..movement import Movement, Point
from .manager import AIManager

_USUAL = ('stunned', 'return_home', 'attack', 'chase', 'patrol')


class AIType(StrEnum):
    AGGRESSIVE = 'aggressive'
    """Seeks the nearest enemy."""
    PASSIVE = 'passive'
    """Only hits back."""
    BOSS = 'boss'
    """Seeks the nearest enemy, and turns on whoever has hurt it most."""


@Component(requires=[Movement, Combat])
class AIBrain(AIManager):
    """An `AIManager` that has a monster's usual behaviours, besides any that it is given."""

    ai_type: AIType = AIType.AGGRESSIVE
    aggro_radius: float = 200.0
    leash_radius: float = 500.0
    """How far it goes from home, and how far a target must get from it to be forgotten."""
    patrol_radius: float = 100.0
    home: Point | None = None
    """Where it first woke, unless it is given."""
    target: Entity | None = None
    threat: dict[Entity, float] | None = None
    """For a boss in a fight, the damage that each enemy has done."""
    is_returning: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.behaviors = tuple(dict.fromkeys(_USUAL + self.behaviors)) if self.behaviors else _USUAL
        if self.ai_type not in (kinds := list(AIType)):
            fix = did_you_mean(str(self.ai_type), map(str, kinds)) or f'\n  Choose from {", ".join(kinds)}.'
            raise ValidationError(f'There is no ai_type {self.ai_type!r}.{fix}')
        self.ai_type = AIType(self.ai_type)
        for name in ('aggro_radius', 'leash_radius', 'patrol_radius'):
            checked_amount(getattr(self, name), f'AIBrain.{name}')
