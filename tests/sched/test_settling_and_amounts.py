import math

import pytest

from architect import Sched, ServerSubsystem, Slot, Subsystem, UsageError, checked_amount, count_down


def test_settle_runs_after_the_phases_and_before_the_doomed_go(start_manager):
    log = []

    @Subsystem
    class Game(ServerSubsystem):
        @Sched.Tick(Slot.Send)
        def send(self):
            log.append(('send', len(self.world)))

        @Sched.Tick(Slot.Settle)
        def settle(self):
            log.append(('settle', len(self.world)))
            self.world.despawn_later(self.world.spawn())

        @Sched.Tick('AfterUpdate')
        def doom(self):
            self.world.despawn_later(self.world.spawn())

    manager = start_manager(Game)
    manager.tick()
    manager.time.paused = True
    manager.tick()
    assert log == [('settle', 1), ('send', 0)]


@pytest.mark.parametrize('rate', [7, 20, 60, 144])
@pytest.mark.parametrize('seconds', [1, 3, 60])
def test_a_countdown_ends_on_exactly_its_tick(rate, seconds):
    remaining, ticks = seconds, 0
    while remaining:
        remaining, ticks = count_down(remaining, 1 / rate), ticks + 1
    assert ticks == rate * seconds


@pytest.mark.parametrize('bad', [-1, math.nan, math.inf, True, '1', None, 10**400], ids=lambda bad: repr(bad)[:8])
def test_an_amount_is_a_finite_number_from_zero(bad):
    with pytest.raises(UsageError, match='The fuse must be a finite number of 0 or more'):
        checked_amount(bad, 'The fuse')
    with pytest.raises(UsageError, match='dt must be'):
        count_down(1, bad)


def test_zero_is_an_amount_unless_it_must_be_positive():
    assert repr(checked_amount(0, 'The fuse')) == '0.0'
    with pytest.raises(UsageError, match='above 0'):
        checked_amount(0, 'The fuse', positive=True)
