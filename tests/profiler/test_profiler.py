import itertools
import json

import pytest

from architect import Async, EventListener, Events, Sched, Subsystem, SubsystemManager, UsageError


@Subsystem
class Game:
    def __init__(self, events: Events):
        self.events = events

    @Sched.Tick()
    def step(self):
        self.events.emit('Ping')

    @EventListener('Ping')
    def hear(self): ...

    @Sched.Render()
    @Async
    async def draw(self): ...


@pytest.fixture
def manager():
    with SubsystemManager(Game) as manager:
        manager.profiler.clock = itertools.count(0, 1000).__next__
        yield manager


def test_while_off_it_reads_no_clock(manager):
    manager.profiler.enable()
    manager.profiler.disable()
    with manager.profiler.record('block'):
        manager.tick()
        manager.render()
    assert (manager.profiler.timings(), manager.profiler.clock()) == ({}, 0)


def test_every_callback_is_counted_once_under_its_name(manager):
    manager.profiler.enable()
    manager.tick(3)
    manager.render()
    counts = {name: timing.count for name, timing in manager.profiler.timings().items()}
    assert counts == {'(tick)': 3, 'Game.step': 3, 'Game.hear': 3, '(frame)': 1, 'Game.draw': 1}


def test_the_figures_match_the_durations(manager):
    profiler = manager.profiler
    profiler.clock = (time for took in range(1000) for time in (0, took * 1000)).__next__
    profiler.enable()
    for _ in range(1000):
        with profiler.record('block'):
            pass
    timing = profiler.timings()['block']
    assert (timing.count, timing.mean, timing.max) == pytest.approx((1000, 499.5e-6, 999e-6))
    assert 989e-6 <= timing.p99 <= 999e-6


def test_one_spike_in_a_hundred_is_the_max_but_not_the_p99(manager):
    profiler = manager.profiler
    profiler.clock = iter([0, 10**9, *[0, 1000] * 99]).__next__
    profiler.enable()
    for _ in range(100):
        with profiler.record('block'):
            pass
    assert profiler.timings()['block'].max == 1
    assert 1e-6 <= profiler.timings()['block'].p99 <= 1.05e-6


def test_a_call_that_raises_is_timed_each_time(manager):
    manager.profiler.enable()
    manager.bus.register('f', lambda: 1 / 0)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            manager.bus.execute('f')
    assert manager.profiler.timings()['<lambda>'].count == 2


def test_names_and_spans_are_bounded(manager):
    profiler = manager.profiler
    profiler.enable(trace=True)
    for number in range(200_005):
        with profiler.record(str(number)):
            pass
    assert (len(profiler.timings()), profiler.timings()['(others)'].count, profiler.dropped) == (1001, 199_005, 5)
    profiler.clear()
    assert (profiler.timings(), profiler.dropped) == ({}, 0)


def test_a_trace_nests_its_spans_in_microseconds(manager, tmp_path):
    path = tmp_path / 'trace.json'
    with pytest.raises(UsageError, match='trace=True'):
        manager.profiler.write_trace(path)
    manager.profiler.enable(trace=True)
    with manager.profiler.record('a "block"'):
        manager.tick()
    manager.profiler.write_trace(path)
    spans = [(e['name'], e['ts'], e['dur']) for e in json.loads(path.read_text())['traceEvents'] if e['ph'] == 'X']
    assert spans == [('a "block"', 0, 7), ('(tick)', 1, 5), ('Game.step', 2, 3), ('Game.hear', 3, 1)]
