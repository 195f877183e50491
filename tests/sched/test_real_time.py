import pytest

from architect import SubsystemManager, UsageError
from architect.host import run_realtime


class FakeClock:
    def __init__(self, oversleep=0.0):
        self.now, self.oversleep, self.sleeps = 1000.0, oversleep, 0

    def pass_time(self, seconds):
        self.now += seconds

    def sleep(self, seconds):
        self.sleeps += 1
        self.pass_time(seconds + self.oversleep)

    def run(self, manager, *args, **options):
        run_realtime(manager, *args, clock=lambda: self.now, sleep=self.sleep, **options)


@pytest.fixture
def manager():
    with SubsystemManager() as manager:
        yield manager


@pytest.mark.parametrize('oversleep', [0, 0.015])
def test_ticks_of_50_ms_with_20_ms_of_work_run_200_times_in_10_seconds(manager, oversleep):
    clock = FakeClock(oversleep)
    manager.tick_sched.add_task(lambda dt: clock.pass_time(0.02))
    clock.run(manager, 10)
    assert manager.time.tick == 200


def test_a_paused_game_keeps_its_rate_without_spinning(manager):
    clock = FakeClock()
    manager.advance(0.049)
    manager.time.paused = True
    clock.run(manager, 10)
    assert manager.time.all_ticks == 200
    assert clock.sleeps <= 210


def test_a_game_that_cannot_keep_up_drops_time_and_warns_once(manager, caplog):
    clock = FakeClock()
    manager.tick_sched.add_task(lambda dt: clock.pass_time(0.2))
    clock.run(manager, 5)
    assert manager.time.tick < 40
    assert [message.partition(',')[0] for message in caplog.messages] == ["The game can't keep up with TICK_RATE"]


def test_the_host_ends_on_until_and_on_a_stop(manager):
    FakeClock().run(manager, until=lambda: manager.time.tick == 3)
    assert manager.time.tick == 3
    run_realtime(manager, clock=lambda: 0.0, sleep=lambda seconds: manager.stop())
    assert (manager.running, manager.time.tick) == (False, 3)


def test_the_host_refuses_a_manager_that_was_never_started():
    with pytest.raises(UsageError, match='Call start'):
        FakeClock().run(SubsystemManager(), 1)


@pytest.mark.parametrize('frames', [7, 20, 60, 144])
def test_advance_does_not_drift(manager, frames):
    assert sum(manager.advance(1 / frames) for _ in range(frames * 60)) == 0
    assert manager.time.tick == 1200


def test_advance_drops_what_it_cannot_catch_up_and_sets_alpha(manager):
    assert manager.advance(1.025) == pytest.approx(0.75)
    assert (manager.time.tick, manager.time.alpha, manager.until_next_tick) == pytest.approx((5, 0.5, 0.025))


def test_alpha_holds_still_while_paused(manager):
    manager.advance(0.025)
    manager.time.paused = True
    manager.advance(0.01)
    assert manager.time.alpha == 0.5


def test_run_ends_at_whichever_limit_comes_first(manager):
    assert manager.run(1, until=lambda: manager.time.tick == 4) == 4
    assert manager.run(0.11, until=lambda: False) == 3
    assert manager.run(until=manager.stop) == 0


@pytest.mark.parametrize('action', ['tick', 'run', 'advance', 'render'])
@pytest.mark.parametrize('amount', [-1, '1', float('nan')])
def test_a_bad_amount_of_time_is_refused(manager, action, amount):
    with pytest.raises(UsageError, match=repr(amount)):
        getattr(manager, action)(amount)
