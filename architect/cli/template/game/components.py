"""The game's data: what entities hold (docs/world.md), and what can happen to them (docs/events.md)."""

from architect import Component, Entity, Event


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


@Component
class Hero:
    speed: float = 180.0


@Component
class Enemy:
    speed: float


@Component
class Gem:
    pass


@Component(singleton=True)
class Score:
    gems: int = 0
    lives: int = 3


class Collected(Event):
    at: Position


class Hurt(Event):
    hero: Entity
    at: Position
