"""A game that takes every kind of input. ../kept.rec is a recording of it, so its behaviour must not change."""

import os
from random import Random

from architect import (
    Async,
    Command,
    Component,
    EventListener,
    Query,
    Remote,
    Sched,
    ServerSubsystem,
    SubsystemServer,
    offload,
)
from architect.host import Display, KeyDown, MouseDown, TextTyped
from architect.persistent import Store
from architect.remote import Authenticate, Caller, Dropped, Joined, Left, Resumed


@Component(packed=True)
class Dust:
    x: float = 0.0


@Component(replicate=True)
class Trader:
    name: str
    gold: int = 0
    goods: set[str] = set()


@Component(singleton=True)
class Diary:
    lines: list[str] = []
    drawn: float = 0.0


def ask_the_bank(amount):
    """Its outcome differs every time."""
    luck = os.urandom(1)[0]
    if luck % 4 == 0:
        raise FileNotFoundError(2, 'No vault', f'vault{luck}')
    return amount + luck


@SubsystemServer
class Market(ServerSubsystem):
    def __init__(self, random: Random, store: Store, display: Display) -> None:
        self.random, self.store, self.display = random, store, display

    def on_ready(self):
        for _ in range(70):
            self.world.spawn(Dust(self.random.random()))
        self.note(f'visit {self.store.get("visits", 0)}')
        self.store.set('visits', self.store.get('visits', 0) + 1)

    def on_load(self):
        self.note('loaded')

    def note(self, text):
        lines = self.world.singleton(Diary).lines
        lines[:] = [*lines[-7:], f'{self.time.all_ticks} {self.time.alpha} {text}']

    @Sched.Tick()
    @Query('<Dust>')
    def blow(self, dust: Dust, dt: float):
        dust.x += self.manager.conf['WIND'] * dt

    @Sched.Render()
    def draw(self, dt: float):
        self.world.singleton(Diary).drawn += dt * self.time.alpha + self.display.mouse[0] + self.display.fps

    @Authenticate
    def log_in(self, name: str) -> str:
        return name

    @EventListener(Joined)
    @EventListener(Resumed)
    @EventListener(Dropped)
    @EventListener(Left)
    def follow(self, event):
        self.note(f'{type(event).__name__} {event.caller.id} {getattr(event, "reason", "")}')
        if isinstance(event, Joined) and not event.caller.entity:
            event.caller.entity = self.world.spawn(Trader(str(event.caller.id)))

    @Remote
    @Async
    async def buy(self, caller: Caller, good: str) -> None:
        try:
            gold = await offload(ask_the_bank, self.random.randrange(10))
        except FileNotFoundError as error:
            self.note(f'{error.errno} {error}')
        else:
            if trader := self.world.try_get(caller.entity, Trader):
                trader.gold += gold
                trader.goods.add(good)

    @EventListener(MouseDown)
    @EventListener(TextTyped)
    def watch(self, event):
        self.note(f'{event} {self.display.size}')

    @EventListener()
    def press(self, event: KeyDown):
        self.do(event.key)

    @Command()
    def do(self, key: str):
        self.note(key)
        if key == 's':
            self.manager.between_ticks(lambda: self.store.save(self.manager, 'quick'))
        elif key == 'l' and self.store.has_slot('quick'):
            self.manager.between_ticks(lambda: self.store.load(self.manager, 'quick'))
        elif key == 'r':
            self.manager.request_reset()
        elif key == 't':
            self.manager.tick_sched.run_timeout(self.manager.request_reset, ticks=1, always=True)
        elif key == 'p':
            self.time.paused = not self.time.paused
