"""A game with rooms, in which a player keeps a purse."""

from dataclasses import dataclass
from typing import Any, Literal

from architect import Component, Event, EventListener, SubsystemServer, World
from architect.remote import Caller, Joined, Remote
from architect.room import Rooms


@dataclass
class Options:
    map: Literal['dust', 'ice'] = 'dust'
    seed: int = 0


@Component(replicate=True)
class Purse:
    coins: int = 10


@Remote(from_clients=True)
class Waved(Event):
    hand: str


@SubsystemServer
class Match:
    def __init__(self, world: World, rooms: Rooms):
        self.world, self.rooms = world, rooms

    @EventListener(Joined)
    def seat(self, event: Joined):
        event.caller.entity = event.caller.entity or self.world.spawn(Purse())

    @Remote
    async def earn(self, caller: Caller, coins: int, reason: str = '') -> None:
        self.world.get(caller.entity, Purse).coins += coins
        await self.rooms.save()

    @Remote
    def lock(self) -> None:
        self.rooms.lock()
        self.rooms.metadata['phase'] = 'playing'

    @Remote
    async def fight(self, caller: Caller) -> None:
        await self.rooms.move(caller, await self.rooms.create('arena'))

    @Remote
    def end(self, result: Any) -> None:
        self.rooms.end(result)
