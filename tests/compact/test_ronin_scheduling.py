import pytest

from architect.compact import (
    DeclarationError,
    Sched,
    SchedEventFlags,
    Scheduler,
    SchedUpdateFlags,
    ServerSubsystem,
    SimpleFixedScheduler,
    Subsystem,
    TimerAdapter,
    UsageError,
    addTimer,
    cancelTimer,
)
from architect.persistent import Checkpoint, restore, snapshot


@Subsystem
class Farm(ServerSubsystem):
    def onInit(self):
        self.log = []

    @Sched.Fixed('crops', scheduleFlag=SchedUpdateFlags.AfterUpdate)
    def grow(self, dt):
        self.log.append(dt)

    @Sched.Fixed('crops', SchedUpdateFlags.BeforeUpdate)
    def water(self):
        self.log.append('water')


def test_a_named_period_runs_from_its_start_to_its_stop_and_can_change(start_manager):
    manager = start_manager(Farm)
    farm = manager.get(Farm)
    log = farm.log
    for step, expected in [
        (lambda: None, []),
        (lambda: farm.scheduleFixed('crops', period=0.5), ['water', 0.5] * 2),
        (lambda: farm.scheduleFixed('crops'), ['water', 1.0]),
        (lambda: farm.stopFixed('crops'), []),
        (lambda: (farm.scheduleFixed('crops'), manager.remove_subsystem(Farm)), []),
    ]:
        log.clear()
        step()
        manager.run(seconds=1)
        assert log == expected
    assert not farm.stopFixed('other')


def test_a_named_period_that_could_never_run_is_an_error(start_manager):
    with pytest.raises(UsageError, match="Did you mean 'crops'"):
        start_manager(Farm).get(Farm).scheduleFixed('crop')
    with pytest.raises(DeclarationError, match='no scheduleFixed'):
        start_manager(Subsystem(type('Bare', (), {'grow': Sched.Fixed('crops')(lambda self: None)})))


def test_a_fixed_schedulers_own_scheduler_runs_between_start_and_cancel(start_manager):
    manager, runs = start_manager(), []
    fixed = SimpleFixedScheduler(0.5, manager)
    fixed.scheduler.addTask('Update', lambda: runs.append(manager.time.tick))
    for step in (lambda: None, fixed.start, fixed.start, fixed.cancel):
        step()
        manager.run(seconds=1)
    assert runs == [30, 40, 50, 60]


@pytest.mark.parametrize('own', [True, False], ids=['Scheduler', 'tickSched'])
def test_tasks_take_no_arguments_and_timers_count_runs(start_manager, own):
    log = []
    sched = Scheduler() if own else start_manager(Farm).get(Farm).manager.tickSched

    def steps():
        log.append('a')
        yield
        log.append('b')

    sched.addSuspendableTask('Update', steps)
    sched.addTask(SchedUpdateFlags.AfterUpdate, lambda: log.append('.'))
    sched.removeTask('Update', sched.addTask('Update', log.clear))
    sched.clearTimeout(sched.runTimeout(log.clear, 2))
    sched.run(lambda: log.append('1'))
    sched.runInterval(lambda: log.append('2'), ticks=2)
    sched.runTimeout(lambda: log.append('3'), ticks=3)
    for _ in range(4):
        sched.executeSequence()
    assert (''.join(log), sched.getSkippedUpdates()) == ('1a.2b.3.2.', 0)


def test_a_wrong_decorator_is_told_of_the_inherited_ones_too():
    with pytest.raises(AttributeError, match=r"mean 'Tick'\?\n  It has: Tick, Render, Fixed, Event\."):
        Sched.tick()


def test_execute_runs_one_phase():
    sched, log = Scheduler(), []
    for phase in SchedUpdateFlags:
        sched.addTask(phase, lambda phase=phase: log.append(phase))
    sched.execute('Update')
    assert log == ['Update']


def test_timers_and_queued_events_take_ronins_options(start_manager):
    log = []

    @Subsystem
    class Game(ServerSubsystem):
        def onInit(self):
            self.timer = TimerAdapter(0.1, lambda: log.append(self.ticks))
            self.timer.start()
            addTimer(0.15, self.timer.cancel, False)
            cancelTimer(addTimer(0.05, log.clear))
            self.broadcast('Rain', {'mm': 7})

        @Sched.Event('Rain', isCustom=False, scheduleFlag=SchedEventFlags.AfterEvent)
        def dry(self):
            log.append('dry')

        @Sched.Event('Rain', True)
        def soak(self, event):
            log.append(event['mm'])

    start_manager(Game).tick(6)
    assert log == [7, 'dry', 2]


def test_a_named_period_goes_on_after_a_load_and_a_checkpoint(start_manager):
    manager = start_manager(Farm)
    farm = manager.get(Farm)
    farm.scheduleFixed('crops')
    checkpoint = Checkpoint(manager)
    manager.run(seconds=1)
    checkpoint.restore()
    restore(manager, snapshot(manager))
    farm.log.clear()
    manager.run(seconds=1)
    assert farm.log == ['water', 1.0]
