"""What a player presses, sees and hears."""

import math

from architect import EventListener, Query, Sched, SubsystemClient, World
from architect.host import Audio, Camera, Window
from architect.plugins.input import Input
from architect.plugins.particles import Emitter, Particles
from architect.remote import Rpc
from architect.ui import UiDef, UiSubsystem

from .shared import GOAL, HEIGHT, WIDTH, Collected, Player, Steer


@SubsystemClient
class View:
    def __init__(self, controls: Input, window: Window, camera: Camera, audio: Audio, particles: Particles) -> None:
        self.controls, self.audio, self.particles = controls, audio, particles
        window.background = '#1b2838'
        window.logical_size = (WIDTH, HEIGHT)  # it is scaled to fit any window: docs/window.md
        camera.x, camera.y = WIDTH / 2, HEIGHT / 2
        audio.add('beep', [0.3 * math.sin(n / 8) * (1 - n / 5000) for n in range(5000)])  # or a file: docs/sound.md

    @Sched.Tick('BeforeUpdate')
    @Query(Steer)  # a client has only its own player's
    def steer(self, steer: Steer) -> None:
        steer.x, steer.y = self.controls.value('move')

    @EventListener()
    def sparkle(self, event: Collected) -> None:
        self.audio.play('beep')
        self.particles.burst(event.at, 20, Emitter(lifetime=0.5, speed=(40, 120), color='gold'))  # docs/particles.md


@UiDef('hud.yaml')  # its $names are the attributes of this class: docs/ui.md
class Hud(UiSubsystem):
    def __init__(self, world: World, controls: Input, rpc: Rpc) -> None:
        self.world, self.controls, self.rpc = world, controls, rpc

    @property
    def players(self) -> list[Player]:
        return sorted((player for _, player in self.world.query(Player)), key=lambda it: (-it.wins, -it.coins))

    @property
    def prompt(self) -> str:
        if self.rpc.state != 'connected':  # after a drop, it reconnects by itself
            return f'{self.rpc.state.capitalize()}...'
        return f'Move with {" ".join(self.controls.labels("move"))}. The first to {GOAL} coins wins the round.'
