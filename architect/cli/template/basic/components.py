"""The game's data: what entities hold, and what can happen to them."""

from architect import Component, Entity, Event


@Component
class Ball:
    height: float = 0.0
    speed: float = 0.0


class Bounced(Event):
    ball: Entity
    speed: float
