import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import Sched, Subsystem, SubsystemManager, UsageError


@pytest.fixture
def manager():
    with SubsystemManager() as manager:
        yield manager


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.sampled_from([7, 20, 30, 60]), st.integers(1, 3000), st.integers(0, 9))
def test_timers_and_fixed_periods_fire_when_exact_arithmetic_says(rate, milliseconds, start):
    period = Fraction(milliseconds, 1000)
    once, again, fixed = [], [], []
    with SubsystemManager(conf={'TICK_RATE': rate}) as manager:
        ticks, time = manager.tick_sched, manager.time
        ticks.fixed(float(period)).add_task(lambda dt: fixed.append(time.tick))
        manager.tick(start)
        ticks.run_timeout(lambda: once.append(time.tick), float(period))
        ticks.run_interval(lambda: again.append(time.tick), float(period))
        manager.tick(200)

    def due(count):
        return [math.ceil(n * period * rate) for n in range(1, int(Fraction(count, rate) / period) + 1)]

    assert again == [start + tick for tick in due(200)]
    assert once == again[:1]
    assert fixed == due(start + 200)


def test_three_seconds_are_exactly_sixty_ticks(manager):
    fired = []
    manager.tick_sched.run_timeout(lambda: fired.append(manager.time.tick), seconds=3.0)
    assert manager.run(seconds=3.0) == 60
    assert (fired, manager.time.elapsed) == ([60], 3.0)


def test_due_timers_run_by_time_then_by_age(manager):
    log = []
    for name, delay in [('b', {'ticks': 1}), ('c', {'seconds': 0.05}), ('a', {'seconds': 0.01}), ('d', {'ticks': 1})]:
        manager.tick_sched.run_timeout(lambda name=name: log.append(name), **delay)
    manager.tick()
    assert log == ['a', 'b', 'c', 'd']


def test_a_timer_may_cancel_itself_and_another_that_is_due(manager):
    log = []

    def end_both():
        log.append(manager.time.tick)
        first.cancel()
        second.cancel()

    first = manager.tick_sched.run_interval(end_both, ticks=2)
    second = manager.tick_sched.run_timeout(lambda: log.append('second'), ticks=2)
    manager.tick(6)
    assert log == [2]


@pytest.mark.parametrize('delay', [{'seconds': 0}, {'ticks': 0}])
def test_a_timer_that_sets_itself_again_at_once_runs_once_a_tick(manager, delay):
    log = []

    def again():
        log.append(manager.time.tick)
        if len(log) < 9:
            manager.tick_sched.run_timeout(again, **delay)

    again()
    manager.tick(3)
    assert log == [0, 1, 2, 3]


def test_a_timer_that_raises_loses_no_other(manager):
    log = []
    manager.tick_sched.run_timeout(lambda: 1 / 0, ticks=1)
    manager.tick_sched.run_timeout(lambda: log.append('kept'), ticks=1)
    with pytest.raises(ZeroDivisionError):
        manager.tick()
    manager.tick(2)
    assert log == ['kept']


@pytest.mark.parametrize(
    'delay',
    [{}, {'seconds': 1, 'ticks': 1}, {'ticks': 1.5}, {'ticks': 0}]
    + [{'seconds': bad} for bad in (0, -1, math.nan, math.inf, '1', True)],
)
def test_a_bad_interval_is_refused(manager, delay):
    with pytest.raises(UsageError, match=r'seconds|ticks'):
        manager.tick_sched.run_interval(print, **delay)


@Subsystem
class Clocks:
    def __init__(self, manager: SubsystemManager):
        self.log = []
        manager.tick_sched.run_interval(lambda: self.log.append('timer'), 0.05)
        manager.tick_sched.run_interval(lambda: self.log.append('real timer'), 0.05, always=True)

    @Sched.Fixed(0.05)
    def fixed(self, dt):
        self.log.append(('fixed', dt))

    @Sched.Tick()
    def game(self, dt):
        self.log.append(('game', dt))

    @Sched.Tick(always=True)
    def menu(self, dt):
        self.log.append(('menu', dt))

    @Sched.Render()
    def draw(self, dt):
        self.log.append(('draw', dt))


def test_a_pause_stops_game_time_only_and_nothing_is_owed_after_it(manager):
    log = manager.add_subsystem(Clocks).log
    manager.time.paused = True
    manager.tick()
    manager.render(0.01)
    assert log == ['real timer', ('menu', 0.05), ('draw', 0.01)]
    assert (manager.time.tick, manager.time.elapsed, manager.time.dt, manager.time.uptime) == (0, 0, 0, 0.05)
    log.clear()
    manager.time.paused = False
    manager.tick()
    assert log == ['real timer', 'timer', ('fixed', 0.05), ('game', 0.05), ('menu', 0.05)]


def test_the_scale_stretches_game_time_only(manager):
    log = manager.add_subsystem(Clocks).log
    manager.time.scale = 2
    manager.tick()
    assert log == ['real timer', 'timer', 'timer', ('fixed', 0.05), ('fixed', 0.05), ('game', 0.1), ('menu', 0.05)]
    with pytest.raises(UsageError, match='scale'):
        manager.time.scale = -1


def test_a_pause_set_mid_tick_acts_from_the_next(manager):
    log = []
    manager.tick_sched.add_task(lambda dt: setattr(manager.time, 'paused', True))
    manager.tick_sched.add_task(log.append)
    manager.tick(3)
    assert log == [0.05]


def test_a_timer_function_that_needs_an_argument_is_refused_when_it_is_set(manager):
    class Bomb:
        def burn(self, dt): ...

        def explode(self, loudly=True): ...

    for function in (Bomb().burn, lambda dt: None):
        with pytest.raises(UsageError, match=r'test_timers_and_time.py:\d+\) with no arguments'):
            manager.tick_sched.run_timeout(function, 1)
    assert manager.tick_sched.run_timeout(Bomb().explode, 1).active
