from itertools import product

import pytest

from architect import (
    Phase,
    Plugin,
    PluginBase,
    Sched,
    ScheduleError,
    ServerSubsystem,
    Slot,
    Subsystem,
    SubsystemClient,
    SubsystemManager,
    UsageError,
)


def stepper(name, log, mark=None, side=Subsystem):
    return side(type(name, (), {'step': (mark or Sched.Tick())(lambda self: log.append(name))}))


def test_a_tick_runs_its_parts_in_order():
    log = []
    hooked = Subsystem(type('Hooked', (), {'on_update': lambda self: log.append('hook')}))
    marks = {
        'after': Sched.Tick(Phase.AfterUpdate),
        'update': Sched.Tick(),
        'before': Sched.Tick('BeforeUpdate'),
        'fixed': Sched.Fixed(0.05),
        'receive': Sched.Tick(Slot.Receive),
        'frame': Sched.Render(),
    }
    with SubsystemManager(*(stepper(name, log, mark) for name, mark in marks.items()), hooked) as manager:
        manager.tick_sched.run_timeout(lambda: log.append('timer'), ticks=1)
        manager.tick_sched.add_task(lambda dt: log.append(len(manager.world)), Slot.Send)
        manager.world.despawn_later(manager.world.spawn())
        manager.tick()
    assert log == ['receive', 'hook', 'timer', 'fixed', 'before', 'update', 'after', 0]


def test_a_plugins_tasks_come_before_the_projects():
    log = []

    @Plugin('extra')
    class Extra(PluginBase):
        @Sched.Tick()
        def step(self):
            log.append('plugin')

    with SubsystemManager(stepper('Own', log), Extra) as manager:
        manager.tick()
    assert log == ['plugin', 'Own']


@pytest.mark.parametrize('form', [lambda c: 'B.step', lambda c: 'B', lambda c: c, lambda c: c.step, lambda c: [c]])
def test_before_and_after_beat_the_order_declared(form):
    log = []
    middle = stepper('B', log)
    last, first = stepper('C', log, Sched.Tick(after=form(middle))), stepper('A', log, Sched.Tick(before=form(middle)))
    with SubsystemManager(last, middle, first) as manager:
        manager.tick()
    assert log == ['A', 'B', 'C']


@pytest.mark.parametrize(
    ('first', 'second', 'cause'),
    [
        (Sched.Tick(after='B.step'), Sched.Tick(after='A.step'), 'A.step -> B.step -> A.step'),
        (Sched.Tick(after='B.stpe'), Sched.Tick(), "Did you mean 'B.step'"),
        (Sched.Tick(after='B.step'), Sched.Tick('AfterUpdate'), "can't come before"),
        (Sched.Tick(before='B.step'), Sched.Fixed(1), 'another scheduler'),
        (Sched.Fixed(1, after='B.step'), Sched.Tick(), 'another scheduler'),
        (Sched.Render(before='B.step'), Sched.Tick(), 'another scheduler'),
    ],
)
def test_an_impossible_order_is_a_boot_error(first, second, cause):
    with pytest.raises(ScheduleError, match=cause):
        SubsystemManager(stepper('A', [], first), stepper('B', [], second)).start()


def test_an_order_that_holds_anyway_or_names_the_other_side_is_fine():
    log = []
    classes = (
        stepper('A', log, Sched.Tick(after=['B.step', 'Hud.step'])),
        stepper('B', log, Sched.Fixed(0.05)),
        stepper('Hud', log, side=SubsystemClient),
    )
    with SubsystemManager(*classes, side='server') as manager:
        manager.tick()
    assert log == ['B', 'A']


def test_an_order_against_a_removed_subsystem_blocks_no_add_and_no_reset():
    log = []
    with SubsystemManager() as manager:
        gone = manager.add_subsystem(stepper('A', log))
        manager.add_subsystem(stepper('B', log, Sched.Tick(after='A.step')))
        manager.remove_subsystem(type(gone))
        manager.add_subsystem(stepper('C', log))
        manager.request_reset()
        manager.tick(2)
    assert log == ['B', 'C'] * 2


def test_a_cycle_made_by_hand_costs_no_tick():
    def one(dt): ...

    def two(dt): ...

    with SubsystemManager() as manager:
        manager.tick_sched.add_task(one, after=two)
        task = manager.tick_sched.add_task(two, after=one)
        with pytest.raises(ScheduleError, match='one -> two -> one'):
            manager.tick()
        task.cancel()
        manager.tick()
        assert manager.time.tick == 1


@pytest.mark.parametrize(('remover', 'removed'), list(product(range(3), repeat=2)))
def test_when_a_task_removes_itself_or_another_the_rest_run_once_in_order(remover, removed):
    log = []

    def work(index):
        log.append(index)
        if index == remover:
            tasks[removed].cancel()

    with SubsystemManager() as manager:
        tasks = [manager.tick_sched.add_task(lambda dt, index=index: work(index)) for index in range(3)]
        manager.tick(2)
    survivors = [index for index in range(3) if index != removed]
    assert log == (survivors if removed > remover else [0, 1, 2]) + survivors


@pytest.mark.parametrize('mark', [Sched.Tick('AfterUpdate'), Sched.Fixed(0.05)])
def test_a_subsystem_swapped_mid_tick_stops_at_once_and_the_new_one_waits_a_tick(mark):
    log = []
    old, new = stepper('Old', log, mark), stepper('New', log, mark)

    @Subsystem
    class Swapper(ServerSubsystem):
        def on_update(self):
            log.append(self.time.tick)
            if self.time.tick == 2:
                self.manager.remove_subsystem(old)
                self.manager.add_subsystem(new)

    with SubsystemManager(Swapper, old) as manager:
        manager.tick(3)
    assert log == [1, 'Old', 2, 3, 'New']


def test_a_tick_inside_a_tick_is_skipped_and_counted():
    inner = []
    with SubsystemManager() as manager:
        manager.tick_sched.add_task(lambda dt: inner.append(manager.tick_sched.execute_sequence()))
        assert manager.tick_sched.execute_sequence() == (0.05, 1)
        assert (inner, manager.time.tick) == ([(0.0, 1)], 1)


@pytest.mark.parametrize('when', ['awake', 'is_awake', lambda self: self.awake])
def test_a_task_runs_only_when_its_condition_holds(when):
    @Subsystem
    class Guard:
        awake, rounds = False, 0

        def is_awake(self):
            return self.awake

        @Sched.Tick(when=when)
        def patrol(self):
            self.rounds += 1

    with SubsystemManager(Guard) as manager:
        manager.tick(3)
        manager.get(Guard).awake = True
        manager.tick(2)
        assert manager.get(Guard).rounds == 2


def test_can_tick_stops_tasks_and_hooks_but_not_timers():
    log = []

    @Subsystem
    class Sleeper(ServerSubsystem):
        can_tick = False

        def on_init(self):
            self.manager.tick_sched.run_timeout(lambda: setattr(self, 'can_tick', True), ticks=2)

        def on_update(self):
            log.append('update')

        def on_render(self, dt):
            log.append(dt)

        @Sched.Tick()
        def step(self):
            log.append('step')

    with SubsystemManager(Sleeper) as manager:
        manager.render(0.25)
        manager.tick(3)
        manager.render(0.5)
    assert log == ['step', 'update', 'step', 0.5]


@pytest.mark.parametrize(('function', 'when'), [(None, None), (lambda dt: (yield), None), (print, 'awake')])
def test_a_task_that_could_not_run_is_refused(function, when):
    with SubsystemManager() as manager:
        with pytest.raises(UsageError, match='function'):
            manager.tick_sched.add_task(function, when=when)
        assert manager.tick_sched.tasks() == []
