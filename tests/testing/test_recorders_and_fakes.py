from abc import ABC, abstractmethod
from typing import Protocol
from unittest.mock import call

import pytest

from architect import Async, Event, EventListener, Events, Query, Service, Subsystem, SubsystemManager, UsageError
from architect.testing import EventRecorder, fake


class Hit(Event):
    amount: int


@Service
class Audio(Protocol):
    volume: float

    def play(self, sound: str, *, loop: bool = False) -> int: ...


def test_a_recorder_keeps_typed_and_named_events_in_order_and_once(start_manager):
    manager = start_manager()
    heard = EventRecorder(manager, Hit, 'Bell', Hit)
    manager.events.emit(Hit(1))
    bell = manager.events.emit('Bell')
    manager.events.emit('Other')
    manager.events.emit(Hit(2))
    assert heard == [Hit(1), bell, Hit(2)]
    assert (heard.of(Hit), heard.of('Bell')) == ([Hit(1), Hit(2)], [bell])


def test_a_recorder_hears_an_event_that_a_listener_stops_and_a_cause_before_its_effect(start_manager):
    @Subsystem
    class Shield:
        def __init__(self, events: Events):
            self.events = events

        @EventListener(capture=True, priority=1e9)
        def block(self, event: Hit):
            event.stop()
            event.prevent()
            self.events.emit('Blocked')

    manager = start_manager(Shield)
    heard = EventRecorder(manager, 'Blocked', Hit)
    manager.events.emit(Hit(3))
    assert heard[0].prevented
    assert heard[1].event_name == 'Blocked'


def test_a_recorder_hears_the_boot_outlives_a_reset_and_ends_with_its_block():
    @Subsystem
    class Greeter:
        def __init__(self, events: Events):
            events.emit(Hit(0))

    manager = SubsystemManager(Greeter)
    with EventRecorder(manager, Hit) as heard:
        manager.start().request_reset()
        manager.tick()
    with manager:
        manager.events.emit(Hit(1))
    assert heard == [Hit(0), Hit(0)]


def test_a_recorder_refuses_what_would_always_be_empty(start_manager):
    manager = start_manager()
    with pytest.raises(UsageError, match='events to record'):
        EventRecorder(manager)
    with pytest.raises(UsageError, match='subclass of Event'):
        EventRecorder(manager, Hit, int)
    assert len(manager.events.chain(Hit)) == 0
    with pytest.raises(UsageError, match="doesn't listen for 'Hit'"):
        EventRecorder(manager, 'Bell').of(Hit)


def test_a_fake_is_injected_records_calls_and_gives_what_it_was_told(start_manager):
    @Subsystem
    class Door:
        def __init__(self, audio: Audio):
            self.got = audio.play('creak', loop=True), audio.volume

    audio = fake(Audio, play=7, volume=0.5)
    assert start_manager(Door, services={Audio: audio}).get(Door).got == (7, 0.5)
    assert audio.mock_calls == [call.play('creak', loop=True)]
    audio.play.assert_called_once_with(sound='creak', loop=True)


def test_a_fake_refuses_what_its_interface_would():
    audio = fake(Audio)
    with pytest.raises(TypeError, match='sound'):
        audio.play()
    with pytest.raises(AttributeError, match='stop'):
        audio.stop()
    with pytest.raises(AttributeError, match='volum'):
        audio.volum = 1
    with pytest.raises(UsageError, match="Did you mean 'play'"):
        fake(Audio, paly=1)
    with pytest.raises(UsageError, match='takes the class'):
        fake('Audio')


def test_a_fake_of_an_abstract_class_has_every_kind_of_member():
    class Bank(ABC):
        @property
        @abstractmethod
        def rate(self): ...

        @staticmethod
        @abstractmethod
        def parse(text): ...

        @classmethod
        @abstractmethod
        def open(cls, name): ...

        @abstractmethod
        def __len__(self): ...

    bank = fake(Bank, rate=2, parse=3, open=4, __len__=5)
    assert (bank.rate, bank.parse('x'), bank.open('y'), len(bank)) == (2, 3, 4, 5)
    assert isinstance(bank, Bank)


def test_a_fake_subsystem_is_called_as_the_running_one_is_and_its_marks_do_not_run(start_manager):
    @Subsystem
    class Combat:
        def __init__(self):
            self.kills = 0

        def on_update(self, dt): ...

        @Query('<Health>')
        def burn(self, entity, health, dt): ...

        @Async
        async def duel(self, rival): ...

    manager = start_manager(Combat, services={Combat: fake(Combat, kills=2, duel='won')})
    manager.tick()
    combat = manager.get(Combat)
    combat.burn()
    assert (combat.kills, combat.duel('orc').result()) == (2, 'won')
    assert combat.mock_calls == [call.burn(), call.duel('orc')]
    with pytest.raises(TypeError, match='rival'):
        combat.duel()
