"""What the player sees and hears."""

import math

from architect import EventListener, SubsystemClient, World
from architect.host import Audio, Camera, Window
from architect.plugins.effects import Flash
from architect.plugins.input import Input
from architect.plugins.particles import Emitter, Particles
from architect.plugins.states import States
from architect.ui import UiDef, UiSubsystem

from .components import Collected, Hero, Hurt, Score
from .rules import HEIGHT, WIDTH, Rules


@SubsystemClient
class Effects:
    def __init__(self, world: World, window: Window, camera: Camera, audio: Audio, particles: Particles) -> None:
        self.world, self.camera, self.audio, self.particles = world, camera, audio, particles
        window.logical_size = (640, 360)  # it is scaled to fit any window: docs/window.md
        camera.follow(Hero, smoothing=0.15)  # docs/camera.md
        camera.keep_within((0, 0, WIDTH, HEIGHT))
        audio.add('beep', [0.3 * math.sin(n / 8) * (1 - n / 5000) for n in range(5000)])  # or a file: docs/sound.md

    @EventListener()
    def sparkle(self, event: Collected) -> None:
        self.audio.play('beep')
        self.particles.burst(event.at, 20, Emitter(lifetime=0.5, speed=(40, 120), color='gold'))  # docs/particles.md

    @EventListener()
    def flash(self, event: Hurt) -> None:
        self.audio.play('beep', pitch=0.25)
        self.particles.burst(event.at, 50, Emitter(speed=(60, 240), drag=3, color='tomato'))
        self.world.add(event.hero, Flash(0.3))
        self.camera.shake(8)


@UiDef('hud.yaml')  # its $names are the attributes of this class: docs/ui.md
class Hud(UiSubsystem):
    def __init__(self, states: States, controls: Input, score: Score, rules: Rules) -> None:
        self.states, self.controls, self.score, self.rules = states, controls, score, rules

    @property
    def banner(self) -> dict[str, str] | None:
        move, start, pause = (' '.join(self.controls.labels(action)) for action in ('move', 'start', 'pause'))
        return {
            'title': {'heading': 'Gem Run', 'prompt': f'Move with {move}. Pause with {pause}. Press {start} to start.'},
            'playing.paused': {'heading': 'Paused', 'prompt': f'Press {pause} to go on.'},
            'playing.over': {'heading': 'Game over', 'prompt': f'Press {start} to play again.'},
        }.get(self.states.current)
