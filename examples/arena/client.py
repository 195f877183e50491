"""The keys, the tracers and the scores."""

import math

from architect import ClientSubsystem, EventListener, Sched, SubsystemClient
from architect.host import Audio, Camera, DebugShapes, Display
from architect.plugins.collision import WALLS
from architect.plugins.input import Input
from architect.plugins.movement import Transform
from architect.remote import Interpolation, Rpc, Timing
from architect.ui import UiDef, UiSubsystem

from .shared import Controls, Fighter, Fighting, Fired, Match, Shot


@SubsystemClient
class Player(ClientSubsystem):
    def __init__(self, rpc: Rpc, keys: Input, camera: Camera, display: Display) -> None:
        self.rpc, self.keys, self.camera, self.display = rpc, keys, camera, display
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
        if event.is_hit:
            self.shapes.circle(event.end, 9, color='red', outline=0, seconds=0.15)

    @Sched.Render('AfterUpdate')
    def show_fighters(self) -> None:
        for entity, at, fighter in self.smooth.query(Transform, Fighter):
            muzzle = at.x + 24 * math.cos(at.heading), at.y + 24 * math.sin(at.heading)
            self.shapes.line(at.point, muzzle, color='white', width=4)
            name = 'You' if entity == self.rpc.entity else fighter.name
            self.shapes.text((at.x, at.y - 28), f'{name} {"|" * fighter.health}', color='white')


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
