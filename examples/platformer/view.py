"""The keys, the camera, the hero's looks and the score."""

from architect import ClientSubsystem, OnAdd, Query, Sched, SubsystemClient
from architect.host import Camera, Images, Sprite, Window
from architect.plugins.collision import Collisions
from architect.plugins.input import Input, InputAction
from architect.plugins.movement import Transform, Velocity
from architect.plugins.particles import Emitter
from architect.plugins.tilemap import TileMap
from architect.remote import Interpolation
from architect.ui import UiDef, UiSubsystem

from .rules import Coin, Hero, Rules

STANDING, STRIDING = 8, 9


@SubsystemClient
class View(ClientSubsystem):
    def __init__(self, window: Window, camera: Camera, images: Images, keys: Input, smooth: Interpolation) -> None:
        self.window, self.camera, self.keys = window, camera, keys
        window.logical_size = 640, 360
        images.add('tiles', 'maps/tiles.png', frame_size=(32, 32))
        smooth.follow(Transform, jump=64)
        camera.follow(Hero, smoothing=0.15)

    @OnAdd(TileMap)
    def show_map(self, tilemap: TileMap) -> None:
        self.window.background = tilemap.background or 'black'
        self.camera.keep_within((0, 0, *tilemap.size))

    @Sched.Tick('BeforeUpdate', before=Rules)
    @Query('<Hero>')
    def read_keys(self, hero: Hero) -> None:
        hero.run, hero.holds_jump = self.keys.value('run'), self.keys.value('jump')
        if self.keys.just_pressed('jump'):
            hero.since_press = 0

    @InputAction('restart')
    def restart(self) -> None:
        self.manager.request_reset()

    @InputAction('outlines')
    def show_outlines(self) -> None:
        self.manager.get(Collisions).debug ^= True

    @Sched.Render('BeforeUpdate')
    @Query('<Hero,Transform,Velocity,Sprite,Emitter>')
    def pose(self, hero: Hero, at: Transform, velocity: Velocity, sprite: Sprite, dust: Emitter) -> None:
        sprite.frame = STRIDING if hero.since_floor else STANDING + int(at.x / 14) % 3 if velocity.x else STANDING
        stretch = 1 + abs(velocity.y) / 2400 if hero.since_floor else 1
        sprite.scale, dust.rate = (1 / stretch, stretch), 0 if hero.since_floor else abs(velocity.x) / 6

    @Sched.Render('BeforeUpdate')
    @Query('<Sprite,Velocity>')
    def face(self, sprite: Sprite, velocity: Velocity) -> None:
        sprite.flip = velocity.x < 0 if velocity.x else sprite.flip


@UiDef('hud.yaml')
class Hud(UiSubsystem):
    @property
    def score(self) -> str:
        ((_, hero),) = self.world.query(Hero)
        coins = f'{hero.coins} of {hero.coins + len(self.world.query(Coin))} coins'
        return f'You made it, with {coins}! Press R to go again.' if hero.has_won else coins
