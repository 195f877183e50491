import functools
import gc
from itertools import permutations

import pytest

from architect import (
    ArchitectError,
    Async,
    Component,
    ConfKey,
    DeclarationError,
    EventListener,
    EventSignal,
    Mark,
    Query,
    Sched,
    Service,
    Stage,
    Subsystem,
    SubsystemManager,
)


def subsystem(**members):
    return Subsystem(type('Game', (), members))


def test_a_users_own_mark_binds_and_unbinds():
    @Service
    class Saver:
        def __init__(self):
            self.saving = EventSignal()

    class OnSave(Mark):
        def bind(self, method, scope):
            scope.own(scope.get(Saver).saving.on(method.as_function('slot')))

    slots = []
    game = subsystem(save=OnSave()(lambda self, slot: slots.append(slot)))
    with SubsystemManager(game) as manager:
        manager.get(Saver).saving.emit(1)
        manager.remove_subsystem(game)
        manager.get(Saver).saving.emit(2)
    assert slots == [1]


class Twice(Mark):
    stage = Stage.ADVICE

    def bind(self, method, scope):
        scope.own(method.wrap(lambda call: lambda *args: [call(*args), call(*args)], self.stage))


@pytest.mark.parametrize('order', list(permutations(range(4))))
def test_marks_stack_in_any_order(order):
    @Component
    class Count:
        value: int = 0

    def bump(self, count):
        count.value += 1

    marks = [Sched.Tick(), Query(Count), EventListener('Ping'), Twice()]
    for index in order:
        assert marks[index](bump) is bump
    with SubsystemManager(subsystem(bump=bump)) as manager:
        manager.world.spawn(count := Count())
        manager.tick()
        manager.events.emit('Ping')
        manager.get('Game').bump()
    assert count.value == 6


def test_a_wrapper_may_leave_the_method_as_it_is():
    class Off(Mark):
        def bind(self, method, scope):
            method.wrap(lambda call: call, Stage.ADVICE)

    with SubsystemManager(subsystem(answer=Off()(lambda self: 42))) as manager:
        assert manager.get('Game').answer() == 42


def test_marks_repeat_and_are_inherited_and_an_override_replaces_them():
    log = []

    class Base:
        @EventListener('A')
        @EventListener('B')
        def kept(self, event):
            log.append(event.event_name)

        @Sched.Tick()
        def unmarked(self):
            log.append('base unmarked')

        @Sched.Tick()
        def remarked(self):
            log.append('base remarked')

        def on_update(self):
            log.append('base hook')

    @Subsystem
    class Heir(Base):
        on_update = None

        def unmarked(self):
            log.append('unmarked')

        @Sched.Render()
        def remarked(self):
            log.append('remarked')

    with SubsystemManager(Heir) as manager:
        manager.tick()
        manager.events.emit('A')
        manager.events.emit('B')
        manager.render()
    assert log == ['A', 'B', 'remarked']


def test_every_shape_of_method_gets_its_dt():
    log = []

    def passing(function):
        return functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))

    game = subsystem(
        renamed=Sched.Tick(lambda self, delta: log.append(delta)),
        keyword=Sched.Tick(lambda self, other=1, *, dt: log.append(dt)),
        starred=Sched.Tick(lambda self, *args: log.append(*args)),
        static=staticmethod(Sched.Tick(lambda dt: log.append(dt))),
        on_class=classmethod(Sched.Tick(lambda cls, dt: log.append(dt))),
        above=passing(Sched.Tick(lambda self, dt: log.append(dt))),
        below=Sched.Tick(passing(lambda self, dt: log.append(dt))),
    )
    with SubsystemManager(game) as manager:
        manager.tick()
    assert log == [0.05] * 7


async def coroutine(self): ...


def generator(self):
    yield


@pytest.mark.parametrize(
    ('members', 'cause'),
    [
        (lambda: {'on_updat': lambda self: None}, "Did you mean 'on_update'"),
        (lambda: {'onReady': lambda self: None}, "Did you mean 'on_ready'"),
        (lambda: {'on_init': coroutine}, 'would run nothing'),
        (lambda: {'on_destroy': coroutine}, 'would run nothing'),
        (lambda: {'on_update': generator}, 'would run nothing'),
        (lambda: {'on_destroy': lambda self, why: None}, "takes 'why'"),
        (lambda: {'on_update': 3}, 'must be a method'),
        (lambda: {'can_tick': lambda self: False}, 'attribute or a property'),
        (lambda: {'on_update': Sched.Tick(lambda self: None)}, 'run it twice'),
        (lambda: {'step': Sched.Tick(lambda self, dt, health: None)}, 'add @Query'),
        (lambda: {'step': Sched.Tick(lambda self, entity: None)}, "takes 'entity'"),
        (lambda: {'step': Sched.Tick(phaze='Update')}, "Did you mean 'phase'"),
        (lambda: {'step': Sched.Tick('Updat')}, "Did you mean 'Update'"),
        (lambda: {'step': Sched.Tick(when='awak')(lambda self: None), 'awake': True}, "Did you mean 'awake'"),
        (lambda: {'step': Sched.Fixed(0)}, 'above 0'),
        (lambda: {'step': Sched.Fixed(lambda self: None)}, 'above 0'),
        (lambda: {'step': Sched.Tick()(property())}, 'marks plain methods'),
        (lambda: {'step': property(Sched.Tick(lambda self: None))}, 'hides the mark'),
        (lambda: {'step': functools.cache(Sched.Tick(lambda self: None))}, 'hides the mark'),
        (lambda: {'step': Twice()}, 'without parentheses'),
        (lambda: {'step': Twice()(lambda self: None), '__slots__': ()}, '__slots__'),
    ],
)
def test_a_mistake_surfaces_by_the_end_of_the_boot_with_its_line(members, cause):
    with pytest.raises(ArchitectError, match=rf'(?s)test_marks.py:\d+.*{cause}'):
        SubsystemManager(subsystem(**members())).start()


def test_subsystem_takes_only_a_class_and_no_options():
    with pytest.raises(DeclarationError, match='@SubsystemServer'):
        Subsystem(side='server')
    with pytest.raises(DeclarationError, match='marks a class'):
        Subsystem(print)


def test_a_class_with_marks_that_is_no_subsystem_is_refused():
    stray = type('Stray', (), {'step': Sched.Tick(lambda self: None)})
    with pytest.raises(DeclarationError, match='Mark it with @Subsystem'):
        SubsystemManager(stray).start()
    with pytest.raises(DeclarationError, match='Mark it with @Subsystem'):
        SubsystemManager().start().add_subsystem(stray)


def test_binding_leaves_a_subsystems_attributes_on_the_interpreters_fast_path(start_manager):
    """CPython makes an instance's __dict__ only when asked, and reads its attributes more slowly from then on."""

    @Component
    class Fuel: ...

    @Subsystem
    class Engine:
        power = ConfKey('POWER', 1)

        def __init__(self):
            self.is_on = True

        @Sched.Tick(when='is_on')
        @Query(Fuel)
        def burn(self, fuel): ...

        @EventListener('Stall')
        @Async
        async def restart(self): ...

    engine = start_manager(Engine).get(Engine)
    assert not any(isinstance(each, dict) for each in gc.get_referents(engine))
