"""What the player sees and presses. It never imports pygame, because `architect run` boots it too."""

from itertools import product

from architect import ClientSubsystem, CommandError, Entity, EventListener, Query, Sched, SubsystemClient
from architect.host import Audio, Camera, DebugShapes, Display, Images, MouseDown, Shape, Sprite, Window
from architect.level import FromTemplate
from architect.persistent import SaveError, Store
from architect.plugins.animation import AnimationFinished
from architect.plugins.states import InState, OnEnter
from architect.remote import Interpolation
from architect.ui import UiDef, UiSubsystem

from .components import Creep, Position, Shot
from .rules import Towers


@InState('playing')
@UiDef('hud.yaml')
class Hud(UiSubsystem):
    def __init__(self, towers: Towers, camera: Camera, store: Store) -> None:
        self.towers, self.states, self.camera, self.store = towers, towers.states, camera, store
        self.shop = [{'kind': kind, 'cost': it.cost, 'frame': n} for n, (kind, it) in enumerate(towers.kinds.items())]
        self.kind, self.notice = next(iter(towers.kinds)), 'Click on the grass to build.'

    @property
    def wave(self) -> str:
        return f'{min(self.towers.game.wave + 1, len(self.towers.waves))} / {len(self.towers.waves)}'

    def cell_at(self, pixel: tuple[float, float]) -> tuple[int, int]:
        x, y = self.camera.to_world(pixel)
        return round(x), round(y)

    @EventListener()
    def click(self, event: MouseDown) -> None:
        if event.button == 'left' and not event.prevented:  # a click on the HUD is prevented
            try:
                self.towers.build(self.kind, *self.cell_at(event.position))
                self.notice = ''
            except CommandError as error:
                self.notice = str(error)

    @Sched.Render()
    def preview(self) -> None:
        if not self.towers.objection(self.kind, *(cell := self.cell_at(self.manager.get(Display).mouse))):
            self.manager.get(DebugShapes).circle(cell, self.towers.kinds[self.kind].reach, 'white')

    def choose(self, item: dict[str, str]) -> None:
        self.kind = item['kind']

    def pause(self) -> None:
        if 'playing.over' not in self.states:
            self.states.set('playing' if 'playing.paused' in self.states else 'playing.paused')

    def restart(self) -> None:
        self.states.set('playing', restart=True)

    def save(self) -> None:
        self.store.save(self.manager)
        self.notice = 'Saved.'

    def load(self) -> None:
        try:
            self.store.load(self.manager)
            self.notice = 'Loaded.'
        except SaveError:
            self.notice = 'No save could be loaded.'


@InState('title', 'playing.paused', 'playing.over')
@UiDef('menu.yaml', kind='screen')
class Menu(UiSubsystem):
    def __init__(self, towers: Towers) -> None:
        self.game, self.states = towers.game, towers.states

    @property
    def heading(self) -> str:
        return {'title': 'Towers', 'playing.paused': 'Paused'}.get(self.states.current, f'You {self.game.outcome}!')

    def on_back(self) -> None:
        self.states.set('playing', restart='playing.over' in self.states)

    @OnEnter('title')
    def skip_with_no_window(self) -> None:
        if not self.manager.get(Display).is_open:
            self.on_back()


@SubsystemClient
class Board(ClientSubsystem):
    def __init__(self, towers: Towers, window: Window, camera: Camera, images: Images, audio: Audio) -> None:
        self.templates, self.road = towers.templates, towers.road
        window.logical_size = 960, 640
        camera.x, camera.y, camera.zoom = 9.5, 5, 48
        images.add('sheet', 'images/sheet.png', frame_size=(72, 72), pixels_per_unit=48)
        audio.play_music('sounds/music.ogg', volume=0.25, fade=2)
        self.manager.get(Interpolation).follow(Position)

    def on_ready(self) -> None:
        road = self.road.value
        for name, at in ('field', (9.5, 5)), ('cave', road[1]), ('castle', road[-2]), *product(['verge', 'road'], road):
            self.templates.spawn(name, position=at)

    def on_load(self) -> None:
        if not self.world.query(Sprite):  # a save from when the game was drawn with shapes
            self.world.despawn_many([entity for entity, _ in self.world.query(Shape, without=[FromTemplate, Shot])])
            for entity, origin in list(self.world.query(FromTemplate)):
                self.world.remove(entity, Shape)
                for component in self.templates.build(origin.name, *self.world.components_of(entity)):
                    self.world.add(entity, component)
            self.time.paused = False  # it has no state, so it waits at the title instead
            self.on_ready()

    @Sched.Render()
    @Query(Creep)
    def health_bar(self, entity: Entity, creep: Creep) -> None:
        at, pen = self.manager.get(Interpolation).of(entity, Position), self.manager.get(DebugShapes)
        for share, color in (1, 'black'), (1 - creep.wounds / creep.health, 'skyblue' if creep.chilled else '#8ee66b'):
            pen.rect((at.x - 0.3, at.y - 0.76), (at.x - 0.3 + 0.6 * share, at.y - 0.68), color, outline=0)

    @EventListener()
    def remove_bounty(self, event: AnimationFinished) -> None:
        self.world.despawn(event.entity)
