import gc
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import (
    ArchitectError,
    DeclarationError,
    Entity,
    Event,
    EventListener,
    Events,
    Subsystem,
    SubsystemManager,
    UsageError,
)


class Hit(Event):
    target: Entity
    amount: int = 1


class Crit(Hit):
    pass


def test_an_event_is_a_dataclass_and_goes_to_its_exact_class():
    events, heard = Events(), []
    events.on(Hit, heard.append)
    hit = Hit(1, amount=5)
    assert events.emit(hit) is hit
    events.emit(Crit(1))
    events.emit('Hit')
    assert heard == [Hit(1, 5)]


def test_a_named_event_has_its_keys_as_attributes():
    events = Events()
    events.on('Hit', lambda event: setattr(event, 'amount', event.amount * 2))
    event = events.emit('Hit', {'amount': 5})
    assert event.amount == 10
    with pytest.raises(AttributeError, match="Did you mean 'amount'"):
        _ = event.amuont


OPTIONS = st.fixed_dictionaries(
    {
        'capture': st.booleans(),
        'priority': st.integers(-1, 1),
        'once': st.booleans(),
        'entity': st.sampled_from([None, 1, 2]),
    }
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(OPTIONS | st.integers(1, 3), max_size=20))
def test_listeners_run_by_capture_then_priority_then_subscription(steps):
    events, model, heard = Events(), {}, []
    for index, step in enumerate(steps):
        if isinstance(step, dict):
            model[index] = step
            events.on(Hit, lambda event, index=index: heard.append(index), **step)
            continue
        heard.clear()
        events.emit(Hit(step))
        due = [each for each in model if model[each]['entity'] in (None, step)]
        assert heard == sorted(due, key=lambda each: (not model[each]['capture'], -model[each]['priority']))
        model = {each: options for each, options in model.items() if not (each in due and options['once'])}
    assert len(events.chain(Hit)) == len(model)


def test_stop_ends_the_chain_and_prevent_only_tells_the_emitter():
    events, heard = Events(), []
    for listener in (Hit.prevent, heard.append, Hit.stop, heard.append):
        events.on(Hit, listener)
    assert events.emit(Hit(1)).prevented
    assert len(heard) == 1
    assert not events.emit(Crit(1)).prevented


def test_a_listener_removed_mid_dispatch_is_not_called_and_an_added_one_waits():
    events, log = Events(), []

    def swap(event):
        old.cancel()
        events.on(Hit, lambda event: log.append(('new', event.amount)))

    events.on(Hit, swap, once=True)
    old = events.on(Hit, lambda event: log.append('old'))
    events.emit(Hit(1, 1))
    events.emit(Hit(1, 2))
    assert log == [('new', 2)]


def test_once_is_once_even_when_the_event_is_emitted_from_a_listener():
    events, log = Events(), []
    events.on(Hit, lambda event: events.emit(Hit(1, 2)), once=True)
    events.on(Hit, lambda event: log.append(event.amount), once=True)
    events.emit(Hit(1, 1))
    assert log == [2]


def test_listeners_are_held_strongly_and_off_finds_a_bound_method():
    events, heard = Events(), []

    class Ear:
        def hear(self, event):
            heard.append(self)

    events.on(Hit, Ear().hear)
    gc.collect()
    events.emit(Hit(1))
    assert [events.off(Hit, heard[0].hear) for _ in range(2)] == [True, False]
    events.emit(Hit(1))
    assert len(heard) == 1


@pytest.mark.parametrize(('guarded', 'reached'), [(False, 1), (True, 0)])
def test_a_logged_error_skips_the_rest_only_on_a_guarded_chain(guarded, reached, caplog):
    heard = []
    with SubsystemManager(conf={'ON_ERROR': 'log'}) as manager:
        manager.events.chain(Hit).guarded = guarded
        manager.events.on(Hit, lambda event: 1 / 0)
        manager.events.on(Hit, heard.append)
        manager.events.emit(Hit(1))
    assert (len(heard), len(caplog.records)) == (reached, 1)


def test_the_decorator_takes_a_class_a_name_or_the_annotation():
    log = []

    @Subsystem
    class Ears:
        @EventListener(Hit, once=True)
        def by_class(self):
            log.append('class')

        @EventListener('Hit')
        def by_name(self, event):
            log.append(event.amount)

        @EventListener(priority=1, entity=1)
        def by_annotation(self, hit: Hit):
            log.append('annotation')

    with SubsystemManager(Ears) as manager:
        manager.events.emit(Hit(1))
        manager.events.emit(Hit(2))
        manager.events.emit('Hit', {'amount': 5})
        assert manager.events.off('Hit', manager.get(Ears).by_name)
    assert log == ['annotation', 'class', 5]


@pytest.mark.parametrize(
    ('mark', 'annotations', 'cause'),
    [
        (lambda: EventListener, {'event': Hit}, r'write @EventListener\(\)'),
        (lambda: EventListener(), {}, "doesn't say which event"),
        (lambda: EventListener('Hit'), {'event': Hit}, 'is annotated Hit'),
        (lambda: EventListener(Hit), {'event': Crit}, 'is annotated Crit'),
        (lambda: EventListener(Hit, prority=1), {}, "Did you mean 'priority'"),
        (lambda: EventListener('Hit', entity=1), {}, 'field annotated Entity'),
    ],
)
def test_a_listener_declared_wrongly_is_an_error_with_its_line(mark, annotations, cause):
    def hear(self, event): ...

    hear.__annotations__ = annotations
    with pytest.raises(DeclarationError, match=rf'(?s)test_event_dispatch.py:\d+.*{cause}'):
        SubsystemManager(Subsystem(type('Ears', (), {'hear': mark()(hear)}))).start()


async def coroutine(event): ...


@pytest.mark.parametrize(
    ('misuse', 'cause'),
    [
        (lambda events: events.emit(Hit), r'Write Hit\(...\)'),
        (lambda events: events.emit(5), 'instance of an Event'),
        (lambda events: events.emit(Hit(1), {}), 'Only a named event'),
        (lambda events: events.emit('Hit', [1]), 'names to values'),
        (lambda events: events.emit('Hit', {1: 2}), 'names to values'),
        (lambda events: events.emit('Hit', {'stop': 1}), 'every event uses'),
        (lambda events: events.on(int, print), 'subclass of Event'),
        (lambda events: events.on(Hit, None), 'must be a function'),
        (lambda events: events.on(Hit, coroutine), 'would run nothing'),
        (lambda events: events.on(Hit, lambda event: (yield)), 'would run nothing'),
        (lambda events: events.on(Hit, print, priority=math.nan), 'must be a number'),
        (lambda events: events.on(Hit, print, entity='hero'), 'id of an entity'),
        (lambda events: events.on(Hit, print, onec=True), "Did you mean 'once'"),
        (lambda events: type('Odd', (Event,), {'__annotations__': {'stopped': bool}}), 'every event uses'),
    ],
)
def test_a_misuse_is_explained_and_subscribes_nothing(misuse, cause):
    events = Events()
    with pytest.raises(ArchitectError, match=cause):
        misuse(events)
    assert len(events.chain(Hit)) == 0


def test_the_base_class_is_no_event_to_listen_for():
    with pytest.raises(UsageError, match='subclass of Event'):
        Events().on(Event, print)
