"""Two workers in one process, so that a test can come between a room's placement and its first request."""

import asyncio
from contextlib import closing

from architect import Conf
from architect.room.redis_storage import RedisStorage
from architect.room.worker import Worker


def test_a_new_room_that_its_worker_sweeps_away_before_the_first_request_is_placed_again(redis_server, monkeypatch):
    async def play(storage):
        asker, host = (Worker(Conf({'ROOMS': {'pit': {'seats': 4}}}), storage) for _ in range(2))
        stop, swept, ask, tasks = asyncio.Event(), [], asker.rpc.ask, []
        for worker in asker, host:
            tasks.append(asyncio.create_task(worker.run((ready := asyncio.Event()).set, stop.is_set)))
            await ready.wait()
            if worker is asker:
                await asker.create('pit')  # so that the next room goes to the other

        async def sweep_and_ask(owner, address, *request):
            if not swept:
                swept.append(host.directory.discard_if_unused(address))
            return await ask(owner, address, *request)

        monkeypatch.setattr(asker.rpc, 'ask', sweep_and_ask)
        try:
            await asker.ask_room('pit.new', 'reserve', None, create=True)
            assert (swept, host.rooms['pit.new'].seats.taken) == ([True], 1)
        finally:
            stop.set()
            await asyncio.gather(*tasks)

    with closing(RedisStorage(redis_server.url, 'game')) as storage:
        asyncio.run(play(storage))
