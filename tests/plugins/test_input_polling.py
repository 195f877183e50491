import itertools

import pytest

from architect import Component, EventListener, Query, Sched, Subsystem, SubsystemClient, SubsystemServer, World
from architect.host import (
    FocusLost,
    GamepadAxis,
    GamepadDown,
    GamepadUp,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseUp,
    MouseWheel,
)
from architect.math import vec2
from architect.plugins.input import Action, Binding, Context, Input, InputAction, Negate, SwizzleAxis
from architect.remote import Joined, Predicted, Prediction
from architect.testing import connect

CONF = {'PLUGINS': ['$vendor.input']}
SCHEDULES = {'tick': Sched.Tick(), 'frame': Sched.Render(), 'fast': Sched.Fixed(1 / 120), 'slow': Sched.Fixed(0.25)}
DECLARED = (
    Action('fire'),
    Action('move', '2d'),
    Action('zoom', '1d'),
    Context(
        'main',
        {
            'fire': ['space', 'mouse left', 'gamepad a', 'gamepad right_trigger'],
            'move': ['d', Binding('a', modifiers=Negate()), Binding('s', modifiers=SwizzleAxis()), 'gamepad left_xy'],
            'zoom': 'mouse wheel y',
        },
    ),
)


def poller(schedule, action):
    @SubsystemClient
    class Poller:
        def __init__(self, controls: Input):
            self.controls, self.values, self.presses, self.pressed, self.released = controls, [], 0, 0, 0
            controls.define(*DECLARED)

        @schedule
        def poll(self):
            self.values.append(self.controls.value(action))
            self.presses += self.controls.presses(action)
            self.pressed += self.controls.just_pressed(action)
            self.released += self.controls.just_released(action)

    return Poller


def play(manager, *events, seconds=0.5, fps=60):
    for event in events:
        manager.events.emit(event)
    for _ in range(round(seconds * fps)):
        manager.advance(1 / fps)
        manager.render(1 / fps)


@pytest.fixture(params=SCHEDULES)
def start(request, start_manager):
    def start(action):
        cls = poller(SCHEDULES[request.param], action)
        manager = start_manager(cls, conf=CONF)
        return manager, manager.get(cls)

    return start


@pytest.mark.parametrize('fps', [6, 20, 60, 144])
def test_each_short_tap_is_seen_once(start, fps):
    manager, seen = start('fire')
    for down, up in 2 * [
        (KeyDown('space'), KeyUp('space')),
        (MouseDown('left'), MouseUp('left')),
        (GamepadDown('a'), GamepadUp('a')),
        (GamepadAxis('right_trigger', 1), GamepadAxis('right_trigger', 0)),
    ]:
        play(manager, down, up, seconds=0.5 + 1 / fps, fps=fps)  # each comes at another point of a tick
    assert (sum(seen.values), seen.pressed, seen.released) == (8, 8, 8)


def test_a_held_key_is_pressed_once_and_down_until_it_is_released(start):
    manager, seen = start('fire')
    play(manager, KeyDown('space'))
    assert (set(seen.values), seen.pressed, seen.released) == ({True}, 1, 0)
    seen.values.clear()
    play(manager, KeyUp('space'))
    assert (set(seen.values), seen.pressed, seen.released) == ({False}, 1, 1)


def test_taps_between_two_runs_are_counted(start):
    manager, seen = start('fire')
    play(manager, *3 * [KeyDown('space'), KeyUp('space')])
    assert (seen.presses, seen.pressed) == (3, 1)


def test_a_tap_on_one_axis_is_seen_while_another_is_held(start):
    manager, seen = start('move')
    play(manager, KeyDown('a'))
    play(manager, KeyDown('s'), KeyUp('s'))
    assert [value for value in seen.values if value != vec2(-1, 0)] == [vec2(-1, 1)]


def test_a_flick_of_a_stick_is_seen_at_its_strongest(start):
    manager, seen = start('move')
    play(manager, *(GamepadAxis('left_x', tilt) for tilt in (0.125, 0.625, 1, 0.75, 0.125)))
    assert [value for value in seen.values if value != vec2(0.125, 0)] == [vec2(1, 0)]


@pytest.mark.parametrize('fps', [6, 60])
def test_motion_is_all_seen_once(start, fps):
    manager, seen = start('zoom')
    for _ in range(7):
        play(manager, MouseWheel(0, 1), seconds=1 / fps, fps=fps)
    play(manager)
    assert sum(seen.values) == 7


def test_a_loss_of_focus_is_a_release(start):
    manager, seen = start('fire')
    play(manager, KeyDown('space'))
    play(manager, FocusLost())
    assert (seen.values[-1], seen.released) == (False, 1)


@pytest.mark.parametrize(
    ('schedule', 'count'),
    [(Sched.Tick(), 0), (Sched.Fixed(0.25), 0), (Sched.Tick(always=True), 1), (Sched.Render(), 1)],
)
def test_a_tap_in_a_pause_is_seen_only_by_tasks_that_run_in_it(start_manager, schedule, count):
    manager = start_manager(cls := poller(schedule, 'fire'), conf=CONF)
    manager.time.paused = True
    play(manager, KeyDown('space'), KeyUp('space'))
    manager.time.paused = False
    play(manager)
    assert (sum(manager.get(cls).values), manager.get(cls).pressed) == (count, count)


def test_a_fixed_period_that_is_added_later_sees_taps_even_after_a_reset(start_manager):
    manager = start_manager(conf=CONF)
    manager.add_subsystem(cls := poller(Sched.Fixed(0.25), 'fire'))
    manager.tick()
    manager.request_reset()
    manager.tick()
    play(manager, KeyDown('space'), KeyUp('space'))
    assert manager.get(cls).pressed == 1


def test_a_listener_sees_the_value_as_it_is_at_its_event(start_manager):
    values = []

    @SubsystemClient
    class Player:
        def __init__(self, controls: Input):
            self.controls = controls
            controls.define(*DECLARED)

        @InputAction('fire', 'Completed')
        def done(self):
            values.append(self.controls.value('fire'))

    manager = start_manager(Player, conf=CONF)
    for _ in range(2):
        play(manager, KeyDown('space'), KeyUp('space'), seconds=0.05, fps=20)
    assert values == [False, False]


def test_each_tap_reaches_the_server_once_through_a_predicted_input(start_manager):
    @Component(replicate='input')
    class Trigger:
        pulled: bool = False

    @Component(replicate=True)
    class Gun:
        shots: int = 0

    @Subsystem
    class Shooting:
        @Sched.Tick()
        @Predicted
        @Query(Trigger, Gun)
        def shoot(self, trigger: Trigger, gun: Gun):
            gun.shots += trigger.pulled

    @SubsystemServer
    class Avatars:
        def __init__(self, world: World):
            self.world = world

        @EventListener()
        def spawn(self, event: Joined):
            event.caller.entity = self.world.spawn(Gun(), Trigger())

    @SubsystemClient
    class Keys:
        def __init__(self, controls: Input):
            self.controls = controls
            controls.define(*DECLARED)

        @Sched.Tick('BeforeUpdate')
        @Query(Trigger)
        def read(self, trigger: Trigger):
            trigger.pulled = self.controls.just_pressed('fire')

    server = start_manager(Trigger, Gun, Shooting, Avatars, side='server')
    client = start_manager(Trigger, Gun, Shooting, Keys, side='client', conf=CONF)
    cable = connect(server, client, latency=0.075, jitter=0.02)
    cable.tick(20)
    for ticks in itertools.islice(itertools.cycle([1, 2, 3]), 12):
        for event in KeyDown('space'), KeyUp('space'):
            client.events.emit(event)
            client.render(1 / 60)
        cable.tick(ticks)
    cable.tick(20)
    assert [gun.shots for _, gun in server.world.query(Gun)] == [12]
    assert client.get(Prediction).corrections == 0
