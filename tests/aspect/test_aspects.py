from types import SimpleNamespace
from typing import Protocol

import pytest

from architect import (
    After,
    AfterReturning,
    AfterThrowing,
    Aspect,
    Async,
    Before,
    Command,
    Commands,
    Component,
    DeclarationError,
    EventListener,
    Query,
    Replace,
    Sched,
    Service,
    Subsystem,
    SubsystemManager,
    SubsystemServer,
    UsageError,
    wait,
)


@Subsystem
class Maths:
    def divide(self, a, b=1):
        return a / b

    @Async
    async def slowly(self, b):
        await wait(0.05)
        return 1 / b


def spy(target, *names, log):
    @Aspect(target)
    class Spy:
        @Before(*names)
        def see(self, call):
            log.append(call.name)

    return Spy


def recorder(name, method, log):
    class Recorder:
        @After(method)
        def after(self):
            log.append(f'{name} after')

        @AfterThrowing(method)
        def threw(self, error):
            log.append(f'{name} {type(error).__name__}')

        @AfterReturning(method)
        def returned(self, result):
            log.append(f'{name} {result}')

        @Replace(method)
        def around(self, call):
            log.append(f'{name} around')
            return call.proceed()

        @Before(method)
        def before(self):
            log.append(f'{name} before')

    return Aspect(Maths)(type(name, (Recorder,), {}))


@pytest.mark.parametrize(('b', 'outcome'), [(2, '0.5'), (0, 'ZeroDivisionError')])
def test_advice_runs_by_kind_and_then_as_declared(b, outcome):
    log = []
    with SubsystemManager(recorder('A', 'divide', log), Maths, recorder('B', 'divide', log)) as manager:
        try:
            assert str(manager.get(Maths).divide(1, b)) == outcome
        except ZeroDivisionError:
            assert b == 0
    assert log == [f'{name} {step}' for step in ('before', 'around', outcome, 'after') for name in 'AB']


def test_replace_changes_arguments_in_its_own_manager_only():
    @Aspect(Maths)
    class Double:
        @Replace('divide')
        def double(self, call):
            with pytest.raises(UsageError, match="no parameter 'c'"):
                call.proceed(c=1)
            return call.proceed(b=call.arguments['b'] * 2)

    with SubsystemManager(Maths, Double) as advised, SubsystemManager(Maths) as plain:
        assert (advised.get(Maths).divide(8), plain.get(Maths).divide(8)) == (4, 8)
        stored = advised.get(Maths).divide
        advised.remove_subsystem(Double)
        assert stored(8) == 8
        assert advised.get(Maths).divide.__func__ is Maths.divide


@pytest.mark.parametrize('aspect_first', [True, False])
def test_advice_runs_whoever_calls_the_method(aspect_first):
    @Component
    class Health:
        current: int = 0

    @Subsystem
    class Game:
        def on_init(self): ...
        def on_destroy(self): ...
        def helper(self): ...

        def on_update(self):
            self.helper()

        @Sched.Tick()
        @Query(Health)
        def heal(self, health, dt):
            health.current += 1

        @Command
        @EventListener('Ping')
        def hear(self): ...

    log = []
    aspect = spy(Game, 'on_init', 'on_update', 'helper', 'heal', 'hear', 'on_destroy', log=log)
    with SubsystemManager(*([aspect, Game] if aspect_first else [Game, aspect])) as manager:
        entities = [manager.world.spawn(Health()) for _ in range(2)]
        manager.tick()
        manager.events.emit('Ping')
        manager.get(Commands).execute('hear')
        assert [manager.world.get(entity, Health).current for entity in entities] == [1, 1]
    assert log == ['on_init', 'on_update', 'helper', 'heal', 'hear', 'hear'] + ['on_destroy'] * aspect_first


@pytest.mark.parametrize(('b', 'outcome'), [(2, ['A 0.5']), (0, ['A ZeroDivisionError']), (None, [])])
def test_advice_after_an_async_method_waits_for_its_end(b, outcome, caplog):
    log = []
    with SubsystemManager(Maths, recorder('A', 'slowly', log)) as manager:
        future = manager.get(Maths).slowly(b)
        assert log == ['A before', 'A around']
        if b is None:
            future.cancel()
        manager.tick(5)
        assert log[2:] == [*outcome, 'A after']
        assert caplog.text.count('Maths.slowly raised') == (b == 0)
        assert not b or future.result() == 0.5


def test_advice_follows_its_target_through_resets_removal_and_return():
    @Service
    class Audio:
        def on_init(self): ...
        def play(self): ...

    log = []
    on_audio = type('OnAudio', (spy(Audio, 'on_init', 'play', log=log),), {})
    with SubsystemManager(spy(Maths, 'divide', log=log), Aspect(Audio)(on_audio)) as manager:
        assert log == []
        manager.add_subsystem(Maths).divide(1)
        stored = manager.get(Audio).play
        stored()
        manager.request_reset()
        manager.tick()
        manager.get(Maths).divide(1)
        stored()
        manager.remove_subsystem(Maths)
        manager.add_subsystem(Maths).divide(1)
    assert log == ['divide', 'on_init', 'play', 'divide', 'play', 'divide']


def test_a_stand_in_for_an_interface_is_advised_and_then_left_as_it_was():
    class Audio(Protocol):
        def play(self): ...
        def mute(self): ...

    log, fake = [], SimpleNamespace(play=lambda: 'played')
    with SubsystemManager(spy(Audio, 'play', 'mute', log=log), services={Audio: fake}) as manager:
        assert manager.get(Audio).play() == 'played'
    assert (fake.play(), log) == ('played', ['play'])


def test_an_aspect_stays_on_its_targets_side():
    @SubsystemServer
    class Combat:
        def hurt(self): ...

    @Aspect(Combat)
    class Audit:
        def __init__(self, combat: Combat): ...

        @Before('hurt')
        def check(self): ...

    with SubsystemManager(Combat, Audit, side='client') as manager:
        assert manager.subsystems == []


def test_mistakes_are_boot_errors():
    class Plain:
        def run(self): ...

    @Subsystem
    class NoAspect:
        @Before('divide')
        def see(self): ...

    @Aspect(Maths)
    class TooEarly:
        @Before('divide')
        def see(self, call, result): ...

    mistakes = {
        spy(Maths, 'devide', log=[]): "Did you mean 'divide'",
        spy(Plain, 'run', log=[]): 'no subsystem or service',
        NoAspect: 'no aspect',
        TooEarly: "takes 'result'",
    }
    for cls, message in mistakes.items():
        with pytest.raises(DeclarationError, match=message):
            SubsystemManager(Maths, cls).start()


def test_decorators_without_their_arguments_are_refused():
    with pytest.raises(DeclarationError, match='names of'):
        Before(Maths.divide)
    with pytest.raises(DeclarationError, match='needs a target'):

        @Aspect
        class Spy:
            @Before('divide')
            def see(self): ...
