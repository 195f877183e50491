"""Draws each boid as an arrowhead, coloured by the way that it flies."""

import colorsys
import math
from typing import Any

from architect import Entity, Query, Sched, SubsystemClient, World
from architect.host import Camera, Images, Sprite, Window
from architect.remote import Interpolation

from .flock import HEIGHT, WIDTH, Position, Velocity

HUES = [tuple(round(255 * part) for part in colorsys.hsv_to_rgb(step / 24, 0.55, 1)) for step in range(24)]


def arrowhead() -> Any:
    import pygame  # here, because `architect run` boots this module too

    image = pygame.Surface((52, 36), pygame.SRCALPHA)
    pygame.draw.polygon(image, 'white', [(0, 0), (52, 18), (0, 36), (12, 18)])
    return pygame.transform.smoothscale(image, (13, 9))


@SubsystemClient
class View:
    def __init__(self, world: World, window: Window, camera: Camera, images: Images, smooth: Interpolation) -> None:
        self.world = world
        window.background, window.logical_size = '#101828', (int(WIDTH), int(HEIGHT))
        camera.x, camera.y = WIDTH / 2, HEIGHT / 2
        images.add('boid', arrowhead)
        smooth.follow(Position, jump=HEIGHT / 2)  # crossing an edge is not a flight across the screen

    @Sched.Tick()
    @Query('<+Velocity,!Sprite>')
    def dress(self, entity: Entity) -> None:
        self.world.add(entity, Sprite('boid'))

    @Sched.Tick()
    @Query('<Velocity,Sprite>')
    def turn(self, v: Velocity, sprite: Sprite) -> None:
        sprite.angle = math.atan2(v.y, v.x)
        sprite.tint = HUES[round(sprite.angle / math.tau * len(HUES)) % len(HUES)]
