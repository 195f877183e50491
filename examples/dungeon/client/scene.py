"""The figures: which sprite each has, which clip it plays, and where the camera looks."""

from dataclasses import replace
from functools import partial
from typing import Any

from architect import (
    ClientSubsystem,
    Component,
    Entity,
    EventListener,
    Plugin,
    PluginBase,
    Query,
    Sched,
    SubsystemClient,
)
from architect.host import Audio, Camera, Images, Shape, Sprite, Window
from architect.persistent import Transient
from architect.plugins.animation import AnimationFinished, AnimationSystem, Animator
from architect.plugins.combat import Combat
from architect.plugins.effects import Flash
from architect.plugins.health import Health
from architect.plugins.inventory import Items
from architect.plugins.loot import Drop
from architect.plugins.movement import Transform
from architect.plugins.particles import Emitter, Particles
from architect.remote import Interpolation

from ..shared import CAMP, HEIGHT, WIDTH, Burst, Kind, Look, Struck
from . import art
from .me import Me

STRIDE_SECONDS = 0.12
"""The walk animation continues this long after the last move, so that a late snapshot doesn't interrupt it."""
BLOOD = {Kind.HERO: '#e0524f', Kind.SLIME: '#6fdc6b', Kind.DRAGON: '#ff9d3c'}
SPLASH = Emitter(lifetime=0.5, speed=(40, 130), offset=(0, -14), gravity=(0, 300), size=5, layer=1)
FROST = Emitter(lifetime=0.6, speed=(500, 800), drag=5, size=8, end_size=2, color='#8fe8ff', additive=True, layer=1)


@Plugin('looks', deps={'attachment': '>=1.0', 'effects': '>=1.0', 'particles': '>=1.0', 'text': '>=1.0'})
class Looks(PluginBase):
    """Turns these on here and not in conf.py, so that the server and the bots do without them."""


@Component(persist=False)
class Gait:
    point: tuple[float, float]
    stops_at: float = 0.0


def figure(kind: Kind, **options: Any) -> Sprite:
    _, _, height = art.FIGURES[kind]
    return Sprite(kind, offset=(0, -height / 2), **options)


@SubsystemClient
class Scene(ClientSubsystem):
    def __init__(
        self,
        me: Me,
        window: Window,
        camera: Camera,
        images: Images,
        audio: Audio,
        smooth: Interpolation,
        animation: AnimationSystem,
        particles: Particles,
        items: Items,
    ) -> None:
        self.me, self.camera, self.images, self.audio = me, camera, images, audio
        self.smooth, self.animation, self.particles = smooth, animation, particles
        window.logical_size, camera.zoom = (1200, 720), 1.5  # the view stays within the hero's sight
        camera.x, camera.y = CAMP
        camera.follow(lambda: me.hero)
        camera.keep_within((0, 0, WIDTH, HEIGHT))
        smooth.follow(Transform, jump=100)
        for kind, (_, width, height) in art.FIGURES.items():
            images.add(kind, partial(art.sheet, kind), frame_size=(width, height), pixels_per_unit=1 / art.PIXEL)
        for item_id in items:
            art.add_item(images, item_id)

    @Sched.Render('BeforeUpdate')
    @Query('<Look,Transform,!Gait>')
    def dress(self, entity: Entity, look: Look, at: Transform) -> None:
        self.world.add(entity, figure(look.kind, flip=at.x > WIDTH / 3))  # the monsters face the camp
        self.world.add(entity, Gait(at.point))
        if look.kind == Kind.DRAGON:  # a ring shows the range of its bite
            across = 2 * self.world.get(entity, Combat).attack_range
            self.world.add(entity, Shape(color='#d0402c', size=(across, across), outline=2, layer=-2))

    @Sched.Render('BeforeUpdate')
    @Query('<Drop,!Sprite>')
    def dress_drop(self, entity: Entity, drop: Drop) -> None:
        art.add_item(self.images, drop.item_id)
        self.world.add(entity, Sprite(drop.item_id, layer=-1))
        self.animation.play(entity, 'glint')

    @Sched.Render('BeforeUpdate')
    @Query('<Sprite,Gait,Health>')
    def animate(self, entity: Entity, sprite: Sprite, gait: Gait, health: Health) -> None:
        point = self.smooth.of(entity, Transform).point
        if abs(point[0] - gait.point[0]) > 0.01:
            sprite.flip = point[0] < gait.point[0]
        if point != gait.point:
            gait.point, gait.stops_at = point, self.time.elapsed + STRIDE_SECONDS
        is_walking = self.time.elapsed < gait.stops_at
        self.animation.play(entity, 'fall' if health.is_dead else 'walk' if is_walking else 'stand')

    @EventListener(Struck)
    @Query('<Sprite,Transform>', on='attacker')
    def strike(self, entity: Entity, sprite: Sprite, at: Transform, event: Struck) -> None:
        sprite.flip = event.at[0] < at.x
        self.animation.play(entity, 'strike')

    @EventListener()
    def suffer(self, event: Struck) -> None:
        self.audio.play('hurt' if event.target == self.me.hero else 'hit')
        if event.target == self.me.hero:
            self.camera.shake(14 if event.killed else 4)
        self.particles.burst(event.at, 40 if event.killed else 10, replace(SPLASH, color=BLOOD[event.kind]))
        if (health := self.world.try_get(event.target, Health)) and (health.is_alive or event.kind == Kind.HERO):
            self.animation.play(event.target, 'flinch', restart=True)
        elif event.killed:
            self.world.spawn(Transform(*event.at), figure(event.kind), Flash(0.4), Animator('perish'), Transient())

    @EventListener()
    def burst(self, event: Burst) -> None:
        self.audio.play('nova')
        self.particles.burst(event.at, 200, FROST)

    @EventListener()
    def clear_away(self, event: AnimationFinished) -> None:
        if event.clip == 'perish':
            self.world.despawn(event.entity)
