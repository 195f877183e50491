import pytest

from architect import Component, Entity, Event, EventListener, Query, Sched, Subsystem, SubsystemManager


class Beat(Event):
    number: int


@Subsystem
class Writer:
    count = 0

    @Sched.Fixed(1 / 60)
    def write(self):
        self.count += 1
        SubsystemManager.get_instance().events.emit(Beat(self.count))


@pytest.mark.parametrize('schedule', [lambda f: f, Sched.Fixed(0.5), Sched.Fixed(1 / 240), Sched.Render()])
def test_readers_on_slower_and_faster_schedules_see_each_event_once(schedule):
    seen = []

    @Subsystem
    class Reader:
        @schedule
        @Sched.Event()
        def read(self, event: Beat):
            seen.append(event.number)

    with SubsystemManager(Writer, Reader) as manager:
        for _ in range(60):
            manager.tick()
            manager.render()
    assert seen == list(range(1, 181))


def test_a_reader_runs_in_its_phase_keeps_kinds_in_order_and_misses_stopped_events():
    seen = []

    @Subsystem
    class Reader:
        @Sched.Event(Beat, phase='AfterUpdate')
        @Sched.Event('Rest', phase='AfterUpdate')
        def read(self, event):
            seen.append(getattr(event, 'number', 'rest'))

        @Sched.Tick()
        def update(self):
            seen.append('update')

        @EventListener(priority=-99)
        def censor(self, event: Beat):
            if event.number == 2:
                event.stop()

    with SubsystemManager(Reader) as manager:
        for event in (Beat(1), Beat(2), 'Rest', Beat(3)):
            manager.events.emit(event)
        manager.tick(2)
    assert seen == ['update', 1, 'rest', 3, 'update']


def test_an_error_costs_only_its_own_event_and_an_echo_waits_for_the_next_tick():
    seen = []

    @Subsystem
    class Reader:
        @Sched.Event(Beat)
        def read(self, event):
            seen.append(10 // event.number)
            manager.events.emit(Beat(event.number * 2))

    with SubsystemManager(Reader) as manager:
        manager.events.emit(Beat(0))
        manager.events.emit(Beat(1))
        with pytest.raises(ZeroDivisionError):
            manager.tick()
        manager.tick(2)
    assert seen == [10, 5]


def test_a_reader_that_has_stopped_keeps_a_bounded_queue_and_says_so(caplog):
    seen = []

    @Subsystem
    class Reader:
        @Sched.Event(Beat)
        def read(self, event):
            seen.append(event.number)

    with SubsystemManager(Reader) as manager:
        for number in range(100_005):
            manager.events.emit(Beat(number))
        manager.tick()
    assert (seen[0], len(seen), len(caplog.records)) == (5, 100_000, 1)


def test_a_queued_query_passes_over_an_entity_that_died_meanwhile():
    class Poke(Event):
        target: Entity

    @Component
    class Pokes:
        count: int = 0

    @Subsystem
    class Reader:
        @Sched.Event(Poke)
        @Query(Pokes, on='target')
        def read(self, pokes):
            pokes.count += 1

    with SubsystemManager(Reader) as manager:
        both = [Pokes(), Pokes()]
        for pokes in both:
            manager.events.emit(Poke(entity := manager.world.spawn(pokes)))
        manager.world.despawn(entity)
        manager.tick()
    assert both == [Pokes(1), Pokes(0)]
