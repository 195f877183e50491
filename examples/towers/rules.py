"""The rules. A unit of the world is one cell. Nothing here needs pygame."""

from math import atan2, hypot

from architect import Command, CommandError, Entity, Query, Sched, ServerSubsystem, SubsystemServer, count_down
from architect.host import Audio, Camera, Sprite
from architect.level import DataFiles, FromTemplate, Templates
from architect.math import lerp
from architect.plugins.effects import Flash
from architect.plugins.particles import Emitter, Particles
from architect.plugins.states import InState, OnExit, States

from .components import Creep, Game, Position, Shot, Tower, Wave

WAVE_BREAK = 6.0  # seconds
SHOT_SPEED = 10.0  # cells a second


@InState('playing')
@SubsystemServer
class Towers(ServerSubsystem):
    def __init__(self, game: Game, templates: Templates, states: States, files: DataFiles) -> None:
        self.game, self.templates, self.states = game, templates, states
        self.road = files.register(lambda read: read[0].root.decode(list[tuple[int, int]], []), 'road.yaml')
        self.kinds = {name: templates[name].get(Tower) for name in templates if templates[name].type == 'tower'}
        self.waves = [name for name in templates if templates[name].type == 'wave']

    def effect(self, name: str, at: Position) -> None:
        emitter = self.templates[f'{name}_effect'].get(Emitter)
        self.manager.get(Particles).burst(at, int(emitter.rate), emitter)
        self.manager.get(Audio).play(f'sounds/{name}.ogg')

    def objection(self, kind: str, x: int, y: int) -> str | None:
        if self.game.outcome:
            return 'The game is over.'
        if kind not in self.kinds:
            return f'The towers are {", ".join(self.kinds)}.'
        if not (0 <= x < 20 and 0 <= y < 11) or (x, y) in self.road.value:
            return 'Build on the grass.'
        if self.world.space(Position).within((x, y), 0.5, having=[Tower]):
            return 'A tower stands there.'
        return 'Not enough gold.' if self.kinds[kind].cost > self.game.gold else None

    @Command()
    def build(self, kind: str, x: int, y: int) -> None:
        """Buys a tower."""
        if objection := self.objection(kind, x, y):
            raise CommandError(objection)
        self.game.gold -= self.kinds[kind].cost
        self.templates.spawn(kind, at := Position(x, y))
        self.effect('build', at)

    @Sched.Tick()
    def send(self, dt: float) -> None:
        game = self.game
        game.countdown = count_down(game.countdown, dt)
        if game.countdown == 0 and game.wave < len(self.waves):
            wave = self.world.get(self.templates.spawn(self.waves[game.wave], position=self.road.value[0]), Wave)
            game.sent, game.countdown = game.sent + 1, wave.gap
            if game.sent >= wave.count:
                game.wave, game.sent, game.countdown = game.wave + 1, 0, WAVE_BREAK

    @Sched.Tick()
    @Query(Creep, Position)
    def walk(self, entity: Entity, creep: Creep, at: Position, dt: float) -> None:
        creep.walked += creep.speed * dt * (0.5 if creep.chilled else 1)
        creep.chilled = count_down(creep.chilled, dt)
        if creep.walked < len(self.road.value) - 1:
            (x0, y0), (x1, y1) = self.road.value[int(creep.walked) : int(creep.walked) + 2]
            at.x, at.y = lerp(x0, x1, creep.walked % 1), lerp(y0, y1, creep.walked % 1)
        else:
            self.game.lives = max(self.game.lives - 1, 0)
            self.effect('breach', at)
            self.manager.get(Camera).shake(10)
            self.world.despawn(entity)

    @Sched.Tick()
    @Query(Tower, Position, Sprite, FromTemplate)
    def fire(self, tower: Tower, at: Position, turret: Sprite, kind: FromTemplate, dt: float) -> None:
        tower.cooldown = count_down(tower.cooldown, dt)
        if near := self.world.space(Position).within(at, tower.reach, having=[Creep]):
            leader = max(near, key=lambda creep: self.world.get(creep, Creep).walked)
            goal = self.world.get(leader, Position)
            turret.angle = atan2(goal.y - at.y, goal.x - at.x)
            if tower.cooldown == 0:
                shot, tower.cooldown = Shot(tower.damage, tower.chill, leader), tower.reload
                self.templates.spawn(f'{kind.name}_shot', shot, position=(at.x, at.y), angle=turret.angle)
                self.effect(kind.name, at)

    @Sched.Tick()
    @Query(Shot, Position)
    def fly(self, entity: Entity, shot: Shot, at: Position, dt: float) -> None:
        goal, creep = self.world.get(shot.target, Position), self.world.get(shot.target, Creep)
        distance, step = hypot(goal.x - at.x, goal.y - at.y), SHOT_SPEED * dt
        if distance > step:
            at.x, at.y = lerp(at.x, goal.x, step / distance), lerp(at.y, goal.y, step / distance)
            return
        self.world.despawn(entity)
        self.world.add(shot.target, Flash())
        creep.wounds, creep.chilled = creep.wounds + shot.damage, max(creep.chilled, shot.chill)
        if creep.wounds >= creep.health:
            self.game.gold += creep.bounty
            self.templates.spawn('bounty', position=(goal.x, goal.y), text=f'+{creep.bounty}')
            self.effect('kill', goal)
            self.world.despawn(shot.target)

    @Sched.Tick('AfterUpdate')
    def judge(self) -> None:
        if self.game.lives == 0 or (self.game.wave >= len(self.waves) and not self.world.query(Creep)):
            self.game.outcome = 'won' if self.game.lives else 'lost'
            self.states.set('playing.over')
            print(f'You {self.game.outcome}!')  # the only output of `architect run`

    @OnExit('playing')
    def reset(self) -> None:
        self.world.reset_singleton(Game)
