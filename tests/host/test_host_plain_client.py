from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from typing import Any

import pytest
from plain_client import Bye, CallFailed, PlainClient

from architect import Component, EventListener, Remote, SubsystemManager, SubsystemServer, World
from architect.host import listen, run_realtime
from architect.remote import Authenticate, Caller, Joined, Refused


@Component(replicate=True)
class Spot:
    x: float = 0.0
    y: float = 0.0


class Colour(Enum):
    RED = 1


@dataclass
class Tool:
    weight: int


@dataclass
class Axe(Tool):
    edge: float


@SubsystemServer
class Yard:
    def __init__(self, world: World):
        self.world = world

    @Authenticate
    def check(self, name: str):
        return name == 'ada' and name

    @EventListener(Joined)
    def greet(self, event):
        event.caller.entity = self.world.spawn(Spot())

    @Remote
    def step(self, caller: Caller, by: float) -> float:
        if by > 5:
            raise Refused('Too far.')
        spot = self.world.get(caller.entity, Spot)
        spot.x += by
        return spot.x

    @Remote
    def mirror(
        self, tool: Tool, colour: Colour, either: int | list[int], anything: Any, grid: dict[tuple[int, int], str]
    ) -> tuple[Tool, Colour, int | list[int], Any, dict[tuple[int, int], str]]:
        assert (tool, colour, either, anything, grid) == (Axe(2, 0.5), Colour.RED, [1], {3}, {(1, 2): 'a'})
        return tool, colour, either, anything, grid


def play(script):
    with (
        ThreadPoolExecutor() as pool,
        SubsystemManager(Yard, Spot, conf={'TICK_RATE': 200}, side='server') as manager,
        listen(manager) as server,
    ):
        playing = pool.submit(script, PlainClient(), server.url)
        run_realtime(manager, 30, until=playing.done)
    playing.result()


def test_a_client_of_another_make_logs_in_calls_reads_state_and_resumes():
    def script(client, url):
        with pytest.raises(Bye, match='refused'):
            client.open(url, 'eve')
        client.open(url, 'ada')
        assert (client.id, client.resumed, client.facts['tick_rate']) == ('ada', False, 200)
        assert client.invoke('Yard.step', 2) == 2
        assert client.world == {client.entity: {'Spot': {'x': 2, 'y': 0}}}
        with pytest.raises(CallFailed, match=r'refused.*Too far'):
            client.invoke('Yard.step', by=9)
        avatar, spent = client.entity, client.token
        client.socket.close()
        client.world[999] = {}
        client.open(url)
        assert client.invoke('Yard.step', 1) == 3
        assert (client.resumed, client.world) == (True, {avatar: {'Spot': {'x': 3, 'y': 0}}})
        client.socket.close()
        client.token = spent
        with pytest.raises(Bye, match='expired'):
            client.open(url)

    play(script)


def test_values_cross_in_their_documented_forms():
    values = [
        {'$type': 'Axe', 'weight': 2, 'edge': 0.5},
        'RED',
        {'$type': 'list[int]', '$value': [1]},
        {'$type': 'set', '$value': [3]},
        [[[1, 2], 'a']],
    ]

    def script(client, url):
        client.open(url, 'ada')
        with client.socket:
            assert client.invoke('Yard.mirror', *values) == values

    play(script)
