import gc
from dataclasses import dataclass

import pytest

from architect import EventSignal, ServerSubsystem, Subsystem, SubsystemManager, UsageError


def test_receivers_are_held_strongly_and_called_in_the_order_connected():
    signal, log = EventSignal(), []
    for index in range(50):
        signal.on(lambda value, extra, index=index: log.append((index, value, extra)))
    gc.collect()
    signal.emit('a', extra=1)
    assert log == [(index, 'a', 1) for index in range(50)]


@dataclass
class Unhashable:
    log: list

    def __call__(self, value):
        self.log.append(value)


@pytest.mark.parametrize('kind', ['builtin method', 'bound method', 'unhashable'])
def test_connecting_twice_is_as_once_and_off_ends_it(kind):
    signal, ear = EventSignal(), Unhashable([])

    def receiver():
        return {'builtin method': ear.log.append, 'bound method': ear.__call__, 'unhashable': ear}[kind]

    handle = signal.on(receiver())
    assert signal.on(receiver()) is handle
    signal.emit(1)
    signal.off(receiver())
    signal.emit(2)
    assert (ear.log, handle.active, len(signal.receivers)) == ([1], False, 0)


def test_a_receiver_removed_mid_emit_is_not_called_and_an_added_one_waits():
    signal, log = EventSignal(), []
    signal.on(lambda value: (old.cancel(), signal.on(log.append)))
    old = signal.on(lambda value: log.append('old'))
    signal.emit(1)
    signal.emit(2)
    assert log == [2]


def test_every_receiver_runs_before_an_error_surfaces():
    signal, log = EventSignal(), []
    signal.on(lambda value: 1 / 0)
    signal.on(log.append)
    with pytest.raises(ZeroDivisionError):
        signal.emit(1)
    assert log == [1]


def test_blinkers_own_interface_works():
    signal, log = EventSignal(), []
    with signal.connected_to(log.append, sender='mine'):
        signal.send('mine')
        signal.emit('theirs')
        with signal.muted():
            signal.emit('mine')
    signal.emit('mine')
    assert log == ['mine']


def test_what_a_receiver_acquires_belongs_to_its_subsystem():
    signal, handles = EventSignal(), []

    @Subsystem
    class Ear(ServerSubsystem):
        def on_init(self):
            signal.on(lambda: handles.append(self.events.on('Ping', print)))

    with SubsystemManager(Ear) as manager:
        signal.emit()
        manager.remove_subsystem(Ear)
        signal.emit()
        assert [handle.active for handle in handles] == [False]


def test_what_is_no_function_is_refused():
    with pytest.raises(UsageError, match='must be a function'):
        EventSignal().on(None)


def test_one_receiver_may_be_connected_for_several_senders():
    signal, heard = EventSignal(), []
    for sender in 'ab':
        signal.connect(heard.append, sender)
    for sender in 'abc':
        signal.emit(sender)
    assert heard == ['a', 'b']
