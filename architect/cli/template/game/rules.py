"""The game's rules. Its states are title, playing, playing.paused and playing.over: docs/states.md."""

import math
from itertools import product
from random import Random

from architect import Entity, Query, Sched, ServerSubsystem, Subsystem
from architect.host import Shape
from architect.persistent import Store
from architect.plugins.input import Input, InputAction
from architect.plugins.states import InState, OnEnter, States, StateScoped

from .components import Collected, Enemy, Gem, Hero, Hurt, Position, Score

WIDTH, HEIGHT, REACH = 1000, 600, 20


@Subsystem
class Rules(ServerSubsystem):  # the base class gives self.world and self.events
    # The manager supplies each parameter by its type: docs/subsystems.md
    def __init__(self, states: States, controls: Input, score: Score, random: Random, store: Store) -> None:
        self.states, self.controls, self.score, self.random, self.store = states, controls, score, random, store
        self.best = store.get('best', 0)  # from scores.db: docs/saves.md

    @InputAction('start')
    @InState('title', 'playing.over')
    def start(self) -> None:
        self.states.set('playing', restart=True)

    @InputAction('pause')
    def pause(self) -> None:
        if self.states.current in ('playing', 'playing.paused'):
            self.states.set('playing' if 'playing.paused' in self.states else 'playing.paused')

    @OnEnter('playing')
    def build_level(self) -> None:
        self.score.gems, self.score.lives = 0, Score().lives
        for x, y in product(range(25, WIDTH, 50), range(25, HEIGHT, 50)):
            self.spawn(x, y, Shape('rect', '#1b2838', (48, 48), layer=-1))
        self.spawn(WIDTH / 2, HEIGHT / 2, Hero(), Shape('circle', 'deepskyblue', (22, 22), layer=1))
        for _ in range(15):
            self.add_gem()

    @Sched.Fixed(2)  # every two seconds: docs/scheduling.md
    @InState('playing')
    @Query(Hero)
    def add_enemy(self, hero: Hero) -> None:
        x, y = self.random.choice([-REACH * 2, WIDTH + REACH * 2]), self.random.uniform(0, HEIGHT)
        self.spawn(x, y, Enemy(self.random.uniform(0.2, 0.7) * hero.speed), Shape('circle', 'tomato', (18, 18)))

    @Sched.Tick()
    @Query(Hero, Position)  # it runs for each entity that has both: docs/queries.md
    def walk(self, hero: Hero, at: Position, dt: float) -> None:
        move = self.controls.value('move')
        at.x = min(max(at.x + move.x * hero.speed * dt, REACH), WIDTH - REACH)
        at.y = min(max(at.y + move.y * hero.speed * dt, REACH), HEIGHT - REACH)
        for gem in self.world.space(Position).within(at, REACH, having=[Gem]):  # docs/space.md
            self.events.emit(Collected(self.world.get(gem, Position)))
            self.world.despawn(gem)
            self.add_gem()
            self.score.gems += 1
        if self.score.gems > self.best:
            self.best = self.score.gems
            self.store.set('best', self.best)

    @Sched.Tick()
    @Query(Enemy, Position)
    def chase(self, entity: Entity, enemy: Enemy, at: Position, dt: float) -> None:
        for hero, _, goal in self.world.query(Hero, Position):
            if (distance := math.hypot(goal.x - at.x, goal.y - at.y)) > REACH:
                at.x += (goal.x - at.x) / distance * enemy.speed * dt
                at.y += (goal.y - at.y) / distance * enemy.speed * dt
                continue
            self.events.emit(Hurt(hero, at))
            self.world.despawn(entity)
            self.score.lives -= 1
            if self.score.lives == 0:
                self.world.despawn(hero)
                self.states.set('playing.over')

    def add_gem(self) -> None:
        x, y = self.random.uniform(REACH, WIDTH - REACH), self.random.uniform(REACH, HEIGHT - REACH)
        self.spawn(x, y, Gem(), Shape('rect', 'gold', (10, 10)))  # for images, see docs/sprites.md

    def spawn(self, x: float, y: float, *components: object) -> None:
        self.world.spawn(Position(x, y), StateScoped('playing'), *components)  # it goes when that state ends
