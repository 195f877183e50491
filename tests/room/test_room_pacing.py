"""The pacer, on a clock that only ticks and sleeps move."""

import asyncio
from contextlib import suppress
from types import SimpleNamespace

from architect import Sched, Subsystem
from architect.remote import Rpc
from architect.room import pacing


def test_an_overloaded_room_rests_so_that_the_other_keeps_its_rate(start_manager, monkeypatch, caplog):
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)

    async def sleep(seconds):
        clock.now += seconds + 1e-6
        if clock.now > 10:
            raise TimeoutError

    @Subsystem
    class Load:
        @Sched.Tick()
        def work(self):
            clock.now += 0.15

    monkeypatch.setattr(pacing, 'time', clock)
    monkeypatch.setattr(pacing, 'asyncio', SimpleNamespace(sleep=sleep))
    managers = {'slow.1': start_manager(Load, side='server'), 'quick.1': start_manager(side='server')}
    rooms = {
        address: SimpleNamespace(address=address, manager=manager, rpc=manager.get(Rpc), due=0.0, is_open=True)
        for address, manager in managers.items()
    }
    pacer = pacing.Pacer(rooms, after_tick=lambda room, now: None, on_failure=rooms.clear)
    with suppress(TimeoutError):
        asyncio.run(pacer.run())

    slow, quick = (manager.time.tick for manager in managers.values())
    assert 25 <= slow <= 34  # it gets half of the time at most
    assert 196 <= quick <= 204
    assert pacer.counts()['slow_ticks'] == slow
    assert caplog.messages == ['slow.1 is overloaded: a tick took 150 ms.']
