"""The keys, the effects and the scores."""

import math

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
from architect.host import Audio, Camera, DebugShapes, Display, Shape, Window
from architect.plugins.attachment import Attached
from architect.plugins.collision import WALLS
from architect.plugins.effects import Flash
from architect.plugins.input import Input
from architect.plugins.movement import Transform
from architect.plugins.particles import Emitter, Particles
from architect.plugins.text import Text
from architect.remote import Interpolation, Rpc, Timing
from architect.ui import UiDef, UiSubsystem

from .shared import Controls, Fighter, Fighting, Fired, Match, Shot

SPARKS = Emitter(lifetime=0.35, speed=(60, 260), drag=4, size=6, color='gold', end_color='red', additive=True, layer=1)


@Plugin('looks', deps={'attachment': '>=1.0', 'effects': '>=1.0', 'particles': '>=1.0', 'text': '>=1.0'})
class Looks(PluginBase):
    """Turns these on here and not in conf.py, so that the server and the browser's page do without them."""


@Component
class Shown:
    """The health that a fighter's tag shows. When it changes, the fighter was hit."""

    health: int


@SubsystemClient
class Player(ClientSubsystem):
    def __init__(self, rpc: Rpc, keys: Input, camera: Camera, display: Display, window: Window) -> None:
        self.rpc, self.keys, self.camera, self.display = rpc, keys, camera, display
        window.logical_size, window.background = (960, 640), '#12151f'
        camera.x, camera.y = 480, 320

    @Sched.Tick('BeforeUpdate', before=Fighting)
    def read_keys(self) -> None:
        if controls := self.world.try_get(self.rpc.entity, Controls):
            at, (x, y) = self.world.get(self.rpc.entity, Transform), self.camera.to_world(self.display.mouse)
            controls.x, controls.y = (min(max(self.keys.value(axis), -1), 1) for axis in ('right', 'down'))
            controls.aim, controls.fire = math.atan2(y - at.y, x - at.x), self.keys.value('fire')


@SubsystemClient
class Effects(ClientSubsystem):
    def __init__(self, rpc: Rpc, smooth: Interpolation, shapes: DebugShapes, audio: Audio) -> None:
        self.rpc, self.smooth, self.shapes, self.audio = rpc, smooth, shapes, audio
        smooth.follow(Transform, jump=64)
        smooth.follow_events(Shot)
        audio.add('shot', [0.2 * math.sin(40 * math.log(n)) * (1 - n / 4000) for n in range(1, 4000)])

    @EventListener()
    def show_own_shot(self, event: Fired) -> None:
        """At once. The server says later whether it hit."""
        if event.entity == self.rpc.entity:
            at = self.world.get(event.entity, Transform)
            end = self.manager.get(Fighting).trace(at, event.aim, WALLS).point
            self.shapes.line(at.point, end, color='white', width=2, seconds=0.08)
            self.audio.play('shot')

    @EventListener()
    def show_shot(self, event: Shot) -> None:
        if event.shooter != self.rpc.entity:
            self.shapes.line(event.start, event.end, color='salmon', width=2, seconds=0.08)
            self.audio.play('shot', volume=0.3)
        self.manager.get(Particles).burst(event.end, 30 if event.is_hit else 6, SPARKS)

    @Sched.Tick()
    @Query('<Fighter,!Shown>')
    def dress(self, entity: Entity, fighter: Fighter) -> None:
        self.world.add(entity, Shown(fighter.health))
        self.world.add(entity, Text(size=14, outline=1, offset=(0, -34), layer=2))
        self.world.spawn(Attached(entity, dx=17, turns=True), Shape('circle', 'white', (10, 10), layer=1))

    @Sched.Tick()
    @Query('<Fighter,Shown,Text>')
    def label(self, entity: Entity, fighter: Fighter, shown: Shown, text: Text) -> None:
        text.text = f'{"You" if entity == self.rpc.entity else fighter.name} {"•" * fighter.health}'
        if fighter.health != shown.health:
            shown.health = fighter.health
            self.world.add(entity, Flash(0.25))
            if entity == self.rpc.entity:
                self.manager.get(Camera).shake(6)


@UiDef('hud.yaml')
class Hud(UiSubsystem):
    def __init__(self, timing: Timing) -> None:
        self.timing = timing

    @property
    def scores(self) -> str:
        fighters = sorted((fighter for _, fighter in self.world.query(Fighter)), key=lambda each: -each.score)
        return '     '.join(f'{fighter.name}: {fighter.score}' for fighter in fighters)

    @property
    def status(self) -> str:
        winner = self.world.singleton(Match).winner
        return f'{winner} has won!' if winner else f'Round trip: {1000 * self.timing.round_trip():.0f} ms'
