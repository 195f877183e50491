"""What is drawn over the figures: health bars, names, status marks and rising numbers."""

import pygame

from architect import ClientSubsystem, Component, Entity, EventListener, Query, Sched, SubsystemClient
from architect.host import Canvas, Window
from architect.persistent import Transient
from architect.plugins.attachment import Attached
from architect.plugins.health import Health
from architect.plugins.movement import Point, Transform
from architect.plugins.status import StatusEffectList
from architect.plugins.text import Text
from architect.remote import Interpolation

from ..shared import Kind, Look, Struck
from . import art
from .me import Me

HEADS = {Kind.HERO: 42, Kind.SLIME: 24, Kind.MERCHANT: 38, Kind.DRAGON: 96}
"""The height of each figure above its position."""
MARKS = {'stun': '#ffd24a', 'poison': '#c58bff', 'haste': '#6ff0ff'}


@Component
class Pop:
    age: float = 0.0


@SubsystemClient
class Overlay(ClientSubsystem):
    def __init__(self, me: Me, window: Window, smooth: Interpolation) -> None:
        self.me, self.smooth = me, smooth
        window.add_renderer(self.draw, layer=2)

    @Sched.Tick()
    @Query('<Look>')
    def tag(self, entity: Entity, look: Look) -> None:
        tags = self.world.pointing_at(entity, Attached)
        if entity == self.me.hero:  # a hero may appear before the client knows whose it is
            for tag in tags:
                self.world.despawn(tag)
        elif look.kind != Kind.SLIME and not tags:
            name = Text(look.name, size=10, outline=1, layer=2)
            self.world.spawn(Attached(entity, dy=-HEADS[look.kind] - 12), name, Transient())

    def pop(self, text: str, color: str, at: Point) -> None:
        """Shows a rising text. It starts above any other that it would overlap."""
        place = Transform(at[0], at[1] - 50)
        while any(place.distance_to(other) < 16 for _, other in self.world.query(Transform, having=[Pop])):
            place.y -= 5
        self.world.spawn(place, Text(text, size=15, color=color, outline=2, layer=3), Pop(), Transient())

    @Sched.Tick()
    @Query('<Pop,Text,Transform>')
    def rise(self, entity: Entity, pop: Pop, text: Text, at: Transform, dt: float) -> None:
        pop.age += dt
        at.y, text.alpha = at.y - 35 * dt, 1 - pop.age**4
        if pop.age >= 1:
            self.world.despawn(entity)

    @EventListener()
    def count_damage(self, event: Struck) -> None:
        self.pop(f'{event.damage:,.0f}', 'tomato' if event.kind == Kind.HERO else 'white', event.at)

    def draw(self, canvas: Canvas) -> None:
        canvas.surface.blit(art.gloom(canvas.surface.size))
        for entity, look, health in self.world.query(Look, Health):
            at = self.smooth.of(entity, Transform)
            x, y = canvas.camera.to_screen((at.x, at.y - HEADS[look.kind]))
            width = 200 if look.kind == Kind.DRAGON else 46
            if 0 < health.fraction < 1:
                color = '#55d06b' if look.kind == Kind.HERO else '#e0524f'
                bar(canvas, pygame.Rect(x - width / 2, y, width, 5), health.fraction, color)
            effects = list(self.world.try_get(entity, StatusEffectList) or ())
            for index, effect in enumerate(effects):
                box = pygame.Rect(x + width * (index / len(effects) - 0.5), y - 5, width / len(effects), 3)
                bar(canvas, box, effect.remaining / effect.duration, MARKS[effect.name])
                for star in range(3 if effect.name == 'stun' else 0):
                    turn = pygame.Vector2(16, 0).rotate(120 * star + 300 * self.time.elapsed)
                    pygame.draw.circle(canvas.surface, MARKS['stun'], (x + turn.x, y + 14 + turn.y / 4), 3)


def bar(canvas: Canvas, box: pygame.Rect, fraction: float, color: str) -> None:
    pygame.draw.rect(canvas.surface, art.INK, box.inflate(2, 2))
    pygame.draw.rect(canvas.surface, color, (box.topleft, (max(box.width * fraction, 1), box.height)))
