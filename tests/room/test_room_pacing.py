"""The pacer, on a clock that only ticks and sleeps move."""

import asyncio
from types import SimpleNamespace

import pytest
from simulation import InstantLoop

from architect import Sched, Subsystem
from architect.remote import Rpc
from architect.room import pacing


@pytest.fixture
def loop(monkeypatch):
    loop = InstantLoop()
    monkeypatch.setattr(pacing, 'time', SimpleNamespace(perf_counter=loop.time))
    yield loop
    loop.close()


def room_of(address, manager, due=0.0):
    return SimpleNamespace(address=address, manager=manager, rpc=manager.get(Rpc), due=due, is_open=True)


def run_for(loop, pacer, seconds):
    with pytest.raises(TimeoutError):
        loop.run_until_complete(asyncio.wait_for(pacer.run(), seconds))


def test_rooms_that_opened_at_any_time_tick_together_and_keep_their_rates(start_manager, loop):
    rates, times = [20, 20, 20, 60, 30], set()
    rooms = {
        f'a.{n}': room_of(f'a.{n}', start_manager(side='server', conf={'TICK_RATE': rate}), due=n * 0.007)
        for n, rate in enumerate(rates)
    }
    run_for(loop, pacing.Pacer(rooms, lambda room, now: times.add(round(now, 5)), rooms.clear), 2)
    assert [room.manager.time.tick for room in rooms.values()] == [pytest.approx(2 * rate, abs=2) for rate in rates]
    assert len(times) <= 2 * 60 + len(rooms)


def test_a_room_that_opens_during_a_sleep_ticks_at_once(start_manager, loop):
    rooms, times = {}, []
    pacer = pacing.Pacer(rooms, lambda room, now: times.append(now), rooms.clear)
    loop.call_later(
        0.333, lambda: rooms.update(a=room_of('a.1', start_manager(side='server'), loop.now)) or pacer.wake()
    )
    run_for(loop, pacer, 0.5)
    assert times[0] == pytest.approx(0.333)


def test_an_overloaded_room_rests_so_that_the_other_keeps_its_rate(start_manager, loop, caplog):
    @Subsystem
    class Load:
        @Sched.Tick()
        def work(self):
            loop.now += 0.15

    managers = {'slow.1': start_manager(Load, side='server'), 'quick.1': start_manager(side='server')}
    rooms = {address: room_of(address, manager) for address, manager in managers.items()}
    pacer = pacing.Pacer(rooms, after_tick=lambda room, now: None, on_failure=rooms.clear)
    run_for(loop, pacer, 10)

    slow, quick = (manager.time.tick for manager in managers.values())
    assert 25 <= slow <= 34  # it gets half of the time at most
    assert 196 <= quick <= 204
    assert pacer.counts()['slow_ticks'] == slow
    assert caplog.messages == ['slow.1 is overloaded: a tick took 150 ms.']
