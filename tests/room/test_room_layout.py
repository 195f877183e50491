"""Layout 1 of the directory, which the workers of every release share. The bytes here never change."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest
from msgspec import msgpack

from architect import Component, Conf, SubsystemManager
from architect.persistent import export_entities
from architect.remote import Avatar
from architect.room import Unavailable
from architect.room.directory import Commit, Directory, OpenRoom, Transfer, WorkerInfo
from architect.room.storage import SqliteStorage
from architect.room.worker import Worker
from architect.testing import LocalRooms

ROOMS = {'pit': {'seats': 4}}


@pytest.fixture
def storage(tmp_path):
    with closing(SqliteStorage(tmp_path / 'rooms.db')) as storage:
        yield storage


def write(storage, key, field, value):
    storage.transact(lambda transaction: transaction.write(key, field, value))


@asynccontextmanager
async def running(storage, **conf):
    worker, ready, done = Worker(Conf({'ROOMS': ROOMS, **conf}), storage), asyncio.Event(), asyncio.Event()
    task = asyncio.create_task(worker.run(ready.set, done.is_set))
    async with asyncio.timeout(20):
        await ready.wait()
        yield worker
        done.set()
        await task


def test_the_directory_is_stored_as_layout_1(storage, tmp_path, monkeypatch):
    monkeypatch.setattr('secrets.token_bytes', lambda count: b'random')
    directory = Directory(storage, 'w1')
    directory.renew(WorkerInfo('ws://a', True), 60)
    directory.locate(address := directory.new_address('pit'), create=True)
    directory.load(address)
    directory.commit(address, Commit(3, b'snapshot', [Transfer('p1', 'pit.b', b'character', 3)], [], release=False))
    directory.report(address, 2)

    assert storage.workers() == {'w1': b'\x92\xa6ws://a\xc3'}
    with closing(sqlite3.connect(tmp_path / 'rooms.db')) as file:
        assert dict(file.execute('SELECT * FROM entries')) == {
            'architect.rooms/era/id': b'random',
            'architect.rooms/era/layout': b'1',
            'architect.rooms/numbers/pit': b'1',
            'architect.rooms/open/pit.1': b'\x92\xa2w1\x02',
            'architect.rooms/parcels:pit.b/p1': b'character',
            'architect.rooms/room:pit.1/commit': b'3',
            'architect.rooms/room:pit.1/owner': b'w1',
            'architect.rooms/room:pit.1/tenure': b'random',
            'architect.rooms/save:pit.1/snapshot': b'snapshot',
        }


def test_a_worker_refuses_a_later_layout(storage):
    write(storage, 'era', 'layout', b'2')
    with pytest.raises(Unavailable, match='stored in layout 2'):
        asyncio.run(Worker(Conf({'ROOMS': ROOMS}), storage).run(lambda: None, lambda: True))


def test_records_may_grow_at_the_end(storage):
    storage.renew_lease('w1', msgpack.encode(['ws://a', True, 'more']), 60)
    write(storage, 'open', 'pit.1', msgpack.encode(['w1', 2, 'more']))
    directory = Directory(storage, 'w2')
    assert (directory.workers(), directory.listings()) == (
        {'w1': WorkerInfo('ws://a', True)},
        {'pit.1': OpenRoom('w1', 2)},
    )


@pytest.mark.parametrize('more', [[], [False, 'more']])
def test_a_transfer_is_a_player_a_room_and_entities_and_may_grow(storage, more):
    with SubsystemManager(Avatar) as manager:
        entities = export_entities(manager, manager.world.spawn(Avatar('ada')))
    assert b'architect.Avatar' in entities
    write(storage, 'parcels:pit.b', 'p1', msgpack.encode(['ada', 'pit.a', entities, *more]))

    async def play():
        async with running(storage) as worker:
            await worker.ask_room('pit.b', 'reserve', None)
            return [avatar.player for _, avatar in worker.rooms['pit.b'].manager.world.query(Avatar)]

    assert asyncio.run(play()) == ['ada']


def test_messages_keep_their_bytes_and_what_a_later_release_adds_to_them_does_no_harm(storage, monkeypatch):
    monkeypatch.setattr('architect.room.worker_rpc._POP_SECONDS', 0.05)  # no push can interrupt it here
    replies, deliver = [], storage.push
    storage.push = lambda worker, message: replies.append(message)

    async def play():
        async with running(storage) as worker:
            await worker.create('pit')
            for message in (
                msgpack.encode(['postcard', 1]),
                b'\x94\xa3ask\xa2w2\x01\x92\xa5pit.1\xa4open',
                msgpack.encode(['ask', 'w2', 2, ['pit.1', 'open', 'more'], 'more']),
                msgpack.encode(['ask', 'w2', 3, ['pit.1', 'dance']]),
            ):
                deliver(worker.id, message)
            while len(replies) < 3:
                await asyncio.sleep(0.002)

    asyncio.run(play())
    assert replies[:2] == [b'\x93\xa6result\x01\xc0', b'\x93\xa6result\x02\xc0']
    assert replies[2].startswith(b'\x93\xa5error\x03\x92\xa7unknown')


def test_a_worker_does_not_read_the_list_of_all_rooms_at_each_heartbeat(storage, monkeypatch):
    monkeypatch.setattr(Worker, '_may_take_over', lambda self: True)
    reads, read = [], storage.read
    storage.read = lambda key, **options: reads.append(key) or read(key, **options)

    async def play():
        async with running(storage, LEASE_SECONDS=600) as worker:
            await worker.ask_room(await worker.create('pit'), 'reserve', None)
            await worker._reconcile()  # noqa: SLF001
            reads.clear()
            await worker.ask_room('pit.1', 'reserve', None)
            await worker._reconcile()  # noqa: SLF001
            assert 'open' not in reads
            assert (await worker.tasks.blocking(worker.directory.listings))['pit.1'].players == 2

    asyncio.run(play())


def test_a_game_may_have_an_avatar_of_its_own():
    @Component
    class Avatar:
        picture: str = ''

    with LocalRooms(Avatar, conf={'ROOMS': ROOMS}) as server:
        assert server['pit.1'].world.spawn(Avatar())
