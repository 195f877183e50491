"""Boots and snapshots on other threads."""

import asyncio
import gc
import threading
from contextlib import asynccontextmanager, closing

import pytest

from architect import Component, Conf, Sched, SubsystemServer, World
from architect.remote import Caller, Remote
from architect.room import Rooms
from architect.room.storage import SqliteStorage
from architect.room.worker import Worker


@pytest.fixture
def running(tmp_path):
    @asynccontextmanager
    async def run(worker):
        ready, done = asyncio.Event(), asyncio.Event()
        task = asyncio.create_task(worker.run(ready.set, done.is_set))
        await ready.wait()
        try:
            async with asyncio.timeout(30):
                yield worker
        finally:
            done.set()
            await task

    def start(*sources, **settings):
        worker = Worker(Conf({'ROOMS': {'pit': {'seats': 2, **settings}}, 'TICK_RATE': 200}), storage, sources)
        worker.try_each_kind()
        return run(worker)

    with closing(SqliteStorage(tmp_path / 'rooms.db')) as storage:
        yield start


async def ticks_of(room, count):
    goal = room.manager.time.tick + count
    while room.manager.time.tick < goal:
        await asyncio.sleep(0.005)


def test_other_rooms_tick_during_a_boot_which_outlasts_its_request(running):
    entered, may_finish = threading.Event(), threading.Event()

    @SubsystemServer
    class Slow:
        def __init__(self, rooms: Rooms):
            if rooms.address == 'pit.slow':
                self.sibling = rooms.create('pit', 'sibling')
                entered.set()
                assert may_finish.wait(30)

    async def play(start):
        async with start as worker:
            other = worker.rooms[await worker.create('pit')]
            request = asyncio.create_task(worker.create('pit', 'slow'))
            await asyncio.to_thread(entered.wait, 30)
            await ticks_of(other, 3)
            request.cancel()
            may_finish.set()
            while 'pit.sibling' not in worker.rooms:
                await asyncio.sleep(0.005)
            assert 'pit.slow' in worker.rooms
            assert gc.isenabled()

    asyncio.run(play(running(Slow, background=True)))


def test_only_the_room_that_is_saved_waits_for_its_snapshot(running):
    entered, may_finish = threading.Event(), threading.Event()

    class Slow:
        def to_data(self):
            entered.set()
            assert may_finish.wait(30)
            return 0

        @classmethod
        def from_data(cls, data):
            return cls()

    @Component
    class Holder:
        value: Slow

    @Component
    class Count:
        ticks: int = 0

    @SubsystemServer
    class Large:
        def __init__(self, world: World):
            self.world = world
            world.spawn(Holder(Slow()))
            for _ in range(400):
                world.spawn(Count())

        @Sched.Tick()
        def count(self):
            for _, count in self.world.query(Count):
                count.ticks += 1

    async def play(start):
        async with start as worker:
            large, other = [worker.rooms[await worker.create('pit')] for _ in range(2)]
            saving = asyncio.create_task(large.save())
            closing = asyncio.create_task(worker.close_room(large, keep=True))
            await asyncio.to_thread(entered.wait, 30)
            tick = large.manager.time.tick
            await ticks_of(other, 3)
            assert large.manager.time.tick == tick
            may_finish.set()
            await saving, await closing
            reopened = worker.rooms[await worker.create('pit', '1')]
            time = reopened.manager.time.tick
            assert time >= large.manager.time.tick
            assert {count.ticks for _, count in reopened.manager.world.query(Count)} == {time}

    asyncio.run(play(running(Holder, Count, Large, background=True)))


def test_by_default_a_room_boots_and_saves_on_the_thread_of_its_ticks(running):
    local = threading.local()

    class Bound:
        def to_data(self):
            return local.value

        @classmethod
        def from_data(cls, data):
            return cls()

    @Component
    class Holder:
        value: Bound

    @SubsystemServer
    class Large:
        def __init__(self, world: World, rooms: Rooms):
            local.value = rooms.address
            for _ in range(400):
                world.spawn(Holder(Bound()))

    async def play(start):
        async with start as worker:
            room = worker.rooms[await worker.create('pit')]
            assert local.value == 'pit.1'
            await room.save()

    asyncio.run(play(running(Holder, Large)))


def test_autosaves_do_not_pile_up_behind_a_slow_database(running):
    may_write = threading.Event()

    async def play(start):
        async with start as worker:
            room = worker.rooms[await worker.create('pit')]
            busy, before = worker.tasks.blocking(may_write.wait, 30), room.last_commit
            await ticks_of(room, 10)
            snapshots = room.last_commit - before
            may_write.set()
            await busy
            assert snapshots <= 1
            while room.last_commit < before + 3:
                await ticks_of(room, 1)

    asyncio.run(play(running(save_seconds=0.001)))


def test_characters_move_between_large_rooms_that_keep_saving(serve):
    @Component
    class Gold:
        coins: int = 0

    @SubsystemServer
    class Large:
        def __init__(self, world: World, rooms: Rooms):
            self.world, self.rooms = world, rooms
            for _ in range(400):
                world.spawn(Gold(-1))

        @Remote
        async def go(self, caller: Caller, name: str) -> None:
            caller.entity = caller.entity or self.world.spawn(Gold())
            self.world.get(caller.entity, Gold).coins += 1
            await self.rooms.move(caller, await self.rooms.create('pit', name))

        @Remote
        def purses(self) -> list[int]:
            return [gold.coins for _, gold in self.world.query(Gold) if gold.coins >= 0]

    server = serve(Gold, Large, ROOMS={'pit': {'seats': 4, 'save_seconds': 0.05, 'background': True}})
    players = [server.join() for _ in range(3)]
    for name in 'aba':
        for rpc, _ in players:
            rpc.call(Large.go, name)
        server.until(lambda to=f'pit.{name}': all(v.address == to and rpc.state == 'connected' for rpc, v in players))
    assert server.result(players[0][0].invoke(Large.purses)) == [3, 3, 3]
