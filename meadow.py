"""The demo's game. Rabbits graze by day, hide from storms, breed when fed, and starve when the grass runs out."""

from collections import Counter
from random import Random

from architect import Component, Conf, Entity, Event, EventListener, Events, Query, Sched, Subsystem, World
from plugins.daynight import Calendar, Dawn, Dusk
from plugins.weather import Sky

# Rates are for a second of game time.
GROWTH = {'sun': 25.0, 'rain': 70.0, 'storm': 10.0}
APPETITE = 6.0
HUNGER = 2.0
HUNGER_IN_HIDING = 1.2
ENERGY_TO_BREED = 7.0
MOST_GRASS = 200.0


@Component(singleton=True)
class Grass:
    amount: float = MOST_GRASS


@Component
class Rabbit:
    energy: float


@Component
class Hiding:
    """A tag: the rabbit is in its burrow."""


class Born(Event):
    rabbit: Entity


class Starved(Event):
    rabbit: Entity


@Subsystem
class Meadow:
    @Sched.Tick()
    @Query('<Grass,Sky>')
    def grow(self, grass: Grass, sky: Sky, dt: float) -> None:
        grass.amount = min(grass.amount + GROWTH[sky.weather] * dt, MOST_GRASS)


@Subsystem
class Warren:
    def __init__(self, world: World, events: Events, random: Random, conf: Conf) -> None:
        self.world = world
        self.events = events
        self.random = random
        for _ in range(conf['RABBITS']):
            world.spawn(Rabbit(energy=random.uniform(2, 6)), Hiding())

    @EventListener(Dawn)  # a plugin's listeners come first, so today's weather is already set
    @Query('<+Rabbit,+Hiding,Sky>')
    def come_out(self, entity: Entity, sky: Sky) -> None:
        if sky.weather != 'storm':
            self.world.remove(entity, Hiding)

    @EventListener(Dusk)
    @Query('<+Rabbit,!Hiding>')
    def go_home(self, entity: Entity) -> None:
        self.world.add(entity, Hiding())

    @EventListener(Dusk, priority=2)  # before the diary counts
    def start_over(self) -> None:
        """Storms can starve every rabbit. A stray kit then wanders in, and counts as born."""
        if not len(self.world.query(Rabbit)):
            self.events.emit(Born(self.world.spawn(Rabbit(ENERGY_TO_BREED / 2), Hiding())))

    @Sched.Tick(after=Meadow)
    @Query('<Rabbit,Grass,!Hiding>')
    def graze(self, rabbit: Rabbit, grass: Grass, dt: float) -> None:
        bite = min(self.random.uniform(0, 2) * APPETITE * dt * grass.amount / MOST_GRASS, grass.amount)
        grass.amount -= bite
        rabbit.energy += bite

    @Sched.Tick()
    @Query('<Rabbit,?Hiding>')
    def live(self, entity: Entity, rabbit: Rabbit, hiding: Hiding | None, dt: float) -> None:
        rabbit.energy -= (HUNGER_IN_HIDING if hiding else HUNGER) * dt
        if rabbit.energy <= 0:
            self.events.emit(Starved(entity))
            self.world.despawn(entity)
        elif rabbit.energy >= ENERGY_TO_BREED:
            rabbit.energy /= 2
            self.events.emit(Born(self.world.spawn(Rabbit(rabbit.energy), Hiding())))


@Subsystem
class Diary:
    """Prints a line at each dusk, and the totals at the end."""

    def __init__(self, world: World, calendar: Calendar, sky: Sky, grass: Grass) -> None:
        self.calendar = calendar
        self.sky = sky
        self.grass = grass
        self.rabbits = world.query(Rabbit)
        self.today: Counter[type] = Counter()
        self.total: Counter[type] = Counter()

    @EventListener(Born)
    @EventListener(Starved)
    def count(self, event: Born | Starved) -> None:
        self.today[type(event)] += 1
        self.total[type(event)] += 1

    @EventListener(Dusk, priority=1)  # before the weather eases for the night
    def write(self, event: Dusk) -> None:
        print(
            f'Day {event.day:>2}  {self.sky.weather:<5}  grass {self.grass.amount / MOST_GRASS:>4.0%}  '
            f'born {self.today[Born]:>2}  starved {self.today[Starved]:>2}  '
            f'rabbits {len(self.rabbits):>2} {"#" * len(self.rabbits)}'
        )
        self.today.clear()

    def on_destroy(self) -> None:
        if self.calendar.day:
            print(
                f'By day {self.calendar.day}: {self.total[Born]} born, {self.total[Starved]} starved, '
                f'{len(self.rabbits)} alive.'
            )
