"""Animals wander, eat, breed and starve. Grass grows back."""

from random import Random

from architect import Component, Conf, Entity, Query, Sched, Subsystem, Time, World

STEPS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
SHEEP_PER_CELL, WOLVES_PER_CELL = 0.2, 0.03
GRASS_FEEDS, SHEEP_FEEDS = 5.0, 15.0
SHEEP_BREED, WOLVES_BREED = 0.06, 0.04
REGROWTH_TICKS = 15


@Component
class Animal:
    x: int
    y: int
    energy: float


@Component
class Sheep:
    pass


@Component
class Wolf:
    pass


@Subsystem
class Pasture:
    def __init__(self, world: World, time: Time, random: Random, conf: Conf) -> None:
        self.world, self.time, self.random, self.size = world, time, random, conf['SIZE']
        self.grown_at = [[random.randrange(REGROWTH_TICKS) for _ in range(self.size)] for _ in range(self.size)]
        self.flocks: dict[tuple[int, int], list[Entity]] = {}

    def on_ready(self) -> None:
        draw = self.random.randrange
        for kind, density, energy in (Sheep, SHEEP_PER_CELL, GRASS_FEEDS), (Wolf, WOLVES_PER_CELL, SHEEP_FEEDS):
            for _ in range(round(density * self.size**2)):
                self.world.spawn(Animal(draw(self.size), draw(self.size), 2 * energy), kind())

    def on_update(self) -> None:
        self.flocks.clear()

    @Sched.Tick()
    @Query('<Animal,+Sheep>')
    def graze(self, entity: Entity, sheep: Animal) -> None:
        self.wander(sheep)
        if self.grown_at[sheep.x][sheep.y] <= self.time.tick:
            self.grown_at[sheep.x][sheep.y] = self.time.tick + REGROWTH_TICKS
            sheep.energy += GRASS_FEEDS
        if sheep.energy < 0:
            self.world.despawn(entity)
            return
        flock = self.flocks.setdefault((sheep.x, sheep.y), [])
        flock.append(entity)
        if self.random.random() < SHEEP_BREED:
            flock.append(self.breed(sheep, Sheep()))

    @Sched.Tick()
    @Query('<Animal,+Wolf>')
    def hunt(self, entity: Entity, wolf: Animal) -> None:
        self.wander(wolf)
        if flock := self.flocks.get((wolf.x, wolf.y)):
            flock.remove(oldest := min(flock))
            self.world.despawn(oldest)
            wolf.energy += SHEEP_FEEDS
        if wolf.energy < 0:
            self.world.despawn(entity)
        elif self.random.random() < WOLVES_BREED:
            self.breed(wolf, Wolf())

    def wander(self, animal: Animal) -> None:
        dx, dy = self.random.choice(STEPS)
        animal.x, animal.y = (animal.x + dx) % self.size, (animal.y + dy) % self.size
        animal.energy -= 1

    def breed(self, parent: Animal, kind: Sheep | Wolf) -> Entity:
        parent.energy /= 2
        return self.world.spawn(Animal(parent.x, parent.y, parent.energy), kind)
