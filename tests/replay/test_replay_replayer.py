"""The replayer, as a tool drives it."""

import pygame
import pytest
from msgspec import msgpack

from architect import Component, EventListener, Sched, Subsystem, SubsystemManager
from architect.host import KeyDown, open_window
from architect.remote import MemoryLink, Rpc
from architect.replay import record
from architect.replay import replayer as player_module
from architect.replay.replayer import Replayer


@Component(singleton=True)
class Keys:
    pressed: str = ''


@Subsystem
class Typist:
    def __init__(self, keys: Keys, manager: SubsystemManager):
        self.keys, self.manager = keys, manager

    @EventListener()
    def press(self, event: KeyDown):
        self.keys.pressed += event.key

    @Sched.Tick()
    def quit_in_the_end(self):
        if self.manager.time.tick == 10:
            self.manager.request_stop()


def press(scancode):
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=0, scancode=scancode, mod=0))


def record_in_a_window(file):
    manager = SubsystemManager(Typist)
    with record(manager, file), open_window(manager) as window:
        press(pygame.KSCAN_A)
        while manager.running:
            window.frame(0.025)


class FakeTime:
    now = 0.0

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.now += max(seconds, 1e-9)


def after(calls):
    return iter([False] * calls + [True]).__next__


def test_it_runs_to_a_tick_follows_the_pace_and_stays_open(file, monkeypatch):
    record_in_a_window(file)
    monkeypatch.setattr(player_module, 'time', FakeTime())
    with Replayer(file, None, Typist) as replayer:
        manager = replayer.manager
        replayer.play(to_tick=3)
        manager.pace.hold()
        asked = manager.call_threadsafe(lambda: manager.pace.step(2))
        replayer.play(until=after(50))
        assert (replayer.ticks, asked.done(), replayer.is_over) == (5, True, False)
        manager.pace.held = False
        replayer.play()
        manager.call_threadsafe(lambda: manager.pace.step(2))
        replayer.stay_open(until=after(5))
        assert (replayer.ticks, replayer.is_over, manager.running) == (10, True, True)
    assert not manager.running


def test_a_window_keeps_the_recorded_pace_and_ignores_all_input_but_closing(file, monkeypatch):
    record_in_a_window(file)
    monkeypatch.setattr(player_module, 'time', clock := FakeTime())
    with Replayer(file, None, Typist, window=True) as replayer:
        replayer.boot()
        press(pygame.KSCAN_B)
        replayer.play(paced=True, to_tick=4)
        assert clock.now == pytest.approx(7 * 0.025, abs=1e-4)
        replayer.manager.pace.speed = 5
        replayer.play(paced=True, to_tick=8)
        assert clock.now == pytest.approx(7 * 0.025 + 8 * 0.005, abs=1e-4)
        pygame.event.post(pygame.Event(pygame.QUIT))
        replayer.play(paced=True)
        assert (replayer.ticks, replayer.manager.get(Keys).pressed) == (8, 'a')


def test_a_recording_without_a_window_is_drawn_after_each_tick(file):
    with SubsystemManager(Typist) as manager, record(manager, file):
        manager.tick(4)
    with Replayer(file, None, Typist, window=True) as replayer:
        replayer.play()
        assert (replayer.adds_frames, replayer.manager.time.frame) == (True, 4)


def test_a_real_client_cannot_join_a_replay(file):
    with SubsystemManager(Typist, side='server') as manager, record(manager, file):
        manager.tick(4)
    with Replayer(file, None, Typist) as replayer:
        replayer.boot()
        link, rpc = MemoryLink(), replayer.manager.get(Rpc)
        link.send(msgpack.encode([['hello', 1, None, None, None]]))
        rpc.accept(link.other)
        replayer.play()
        assert (link.closed, link.receive(), rpc.callers) == (True, None, [])
