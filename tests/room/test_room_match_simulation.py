"""Queues, locks and ends together, on a simulated cluster with slow links, lost database replies and killed workers."""

import asyncio
from dataclasses import dataclass

import pytest
from simulation import simulate

from architect import EventListener, Sched, SubsystemManager, SubsystemServer
from architect.host import Visit
from architect.remote import Authenticate, Joined, Rpc
from architect.room import Group, Matchmaker, Rooms

WORKERS = 'a', 'b', 'c'


@dataclass
class Options:
    pair: tuple[int, ...] = ()


@SubsystemServer
class Door:
    @Authenticate
    def check(self, number: int) -> int:
        return number

    @Matchmaker('queue')
    def pair(self, waiting):
        for two in zip(waiting[::2], waiting[1::2], strict=False):
            yield Group(two, Options(tuple(each.caller.id for each in two)))


@SubsystemServer
class Duel:
    def __init__(self, rooms: Rooms):
        self.rooms, self.ticks = rooms, 0
        rooms.lock()

    @EventListener()
    def check(self, event: Joined):
        assert event.caller.id in self.rooms.options.pair == self.rooms.expected

    @Sched.Tick()
    def play(self):
        self.ticks += 1
        if self.ticks == 40:
            self.rooms.end(self.rooms.expected)


@pytest.mark.parametrize('seed', [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_every_player_who_queues_gets_the_result_of_a_match_of_their_own(monkeypatch, caplog, seed):
    async def player(cluster, number, results):
        """It queues again and again, so that nobody is left without a partner."""
        with SubsystemManager(side='client', conf={'TICK_RATE': 10}) as client:
            while True:
                visit = Visit(client, cluster.connect, cluster.random.choice(WORKERS), 'queue', number, create=False)
                visit.add_done_callback(lambda login: login.exception())
                while client.get(Rpc).state != 'offline':
                    client.tick()
                    await asyncio.sleep(0.1)
                if not visit.ended.cancelled():
                    assert number in visit.ended.result()
                    results.add(number)

    async def play(cluster):
        for url in WORKERS:
            cluster.start(url)
        await asyncio.sleep(1)
        cluster.lag, cluster.failure_rate, results = 0.3, 0.01, set()
        async with asyncio.TaskGroup() as group:
            players = [group.create_task(player(cluster, number, results)) for number in range(6)]
            for _ in range(3):
                await asyncio.sleep(cluster.random.uniform(0.2, 3))
                await cluster.restart(cluster.random.choice(WORKERS), kill=cluster.random.random() < 0.7)
            cluster.failure_rate = 0
            results.clear()
            while len(results) < len(players):
                await asyncio.sleep(1)
            for task in players:
                task.cancel()

    rooms = {'duel': {'seats': 2, 'keep': False, 'options': Options}, 'queue': {'seats': 9, 'queue': 'duel'}}
    simulate(monkeypatch, seed, play, [Door, Duel], {'ROOMS': rooms, 'TICK_RATE': 10, 'LEASE_SECONDS': 2})
    assert [record.message for record in caplog.records if record.levelname == 'ERROR'] == []
