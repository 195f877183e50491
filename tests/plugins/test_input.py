import json
import math
import random
import subprocess
import sys
from dataclasses import dataclass

import pytest

import architect.host
from architect import Component, DeclarationError, Query, SubsystemClient, SubsystemManager, UsageError
from architect.math import vec2, vec3
from architect.plugins.event import (
    FocusLost,
    GamepadAxis,
    GamepadDisconnected,
    GamepadDown,
    GamepadUp,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseMoved,
    MouseUp,
    MouseWheel,
    TouchDown,
    TouchMoved,
    TouchUp,
)
from architect.plugins.input import (
    Action,
    ActionEvent,
    Binding,
    Context,
    DeadZone,
    DoubleTap,
    Down,
    Hold,
    Input,
    InputAction,
    InputState,
    Modifier,
    Negate,
    Pressed,
    Released,
    Scale,
    SwizzleAxis,
    Tap,
)

CONF = {'PLUGINS': ['$vendor.input']}
WHOLE = ['Started', 'Triggered', 'Completed']

WASD = [
    'd',
    'right',
    Binding('a', modifiers=Negate()),
    Binding('s', modifiers=SwizzleAxis()),
    Binding('w', modifiers=[SwizzleAxis(), Negate()]),
]


def tap():
    return KeyDown('space'), KeyUp('space')


class Game:
    def __init__(self, manager, *declared):
        self.manager, self.controls, self.log = manager, manager.get(Input), []
        self.controls.define(*declared)
        manager.events.on(ActionEvent, self.log.append)

    def emit(self, *events):
        for event in events:
            self.manager.events.emit(event)

    def play(self, *events, ticks=1):
        """The states that follow from these events, Ongoing aside."""
        self.log.clear()
        self.emit(*events)
        self.manager.tick(ticks)
        return [event.state for event in self.log if event.state != 'Ongoing']

    def frame(self, seconds):
        self.manager.advance(seconds)
        self.manager.render(seconds)


@pytest.fixture
def game_of(start_manager):
    """A game with the one action 'act', in the one context 'main'."""

    def start(keys='space', kind='button', **rules):
        return Game(start_manager(conf=CONF), Action('act', kind, **rules), Context('main', {'act': keys}))

    return start


def prevented(event):
    event.prevent()
    return event


def test_a_held_key_starts_triggers_each_tick_and_completes(game_of):
    game = game_of()
    assert game.play(KeyDown('space'), ticks=2) == ['Started', 'Triggered', 'Triggered']
    assert game.controls.value('act') is True
    assert game.play(KeyUp('space'), ticks=2) == ['Completed']
    assert game.log[0].value is False
    assert game.log[0].elapsed == pytest.approx(0.1)


def test_holding_one_of_two_bound_keys_starts_the_action_once(game_of):
    game = game_of(['space', 'gamepad a'])
    assert game.play(KeyDown('space'), KeyDown('space'), GamepadDown('a')).count('Started') == 1
    assert game.play(KeyUp('space')) == ['Triggered']
    assert game.play(GamepadUp('a')) == ['Completed']


@pytest.mark.parametrize('trigger', [Down(), Pressed(), Released(), Tap()])
def test_taps_shorter_than_a_frame_are_not_lost(game_of, trigger):
    assert game_of(triggers=trigger).play(*tap(), *tap()) == WHOLE * 2


@pytest.mark.parametrize(
    ('key', 'events'),
    [
        ('Left_Shift', [KeyDown('left shift'), KeyUp('left shift')]),
        ('keypad 1', [KeyDown('keypad 1'), KeyUp('keypad 1')]),
        ('mouse right', [MouseDown('right'), MouseUp('right')]),
        ('wheel down', [MouseWheel(y=1), MouseWheel(y=-1)]),
        ('gamepad dpad_up', [GamepadDown('dpad_up', 3), GamepadUp('dpad_up', 3)]),
        ('gamepad left_trigger', [GamepadAxis('left_trigger', level) for level in (0.4, 0, 0.9, 0.1)]),
        (Binding('gamepad left_x', modifiers=Negate()), [GamepadAxis('left_x', x) for x in (1, 0, -1, 0)]),
        ('touch', [TouchDown(1, (0, 0)), TouchDown(2, (0, 0)), TouchUp(1, (0, 0)), TouchUp(2, (0, 0))]),
    ],
)
def test_each_device_can_work_a_button(game_of, key, events):
    assert game_of(key).play(*events) == WHOLE


def test_pressed_and_released_each_trigger_on_their_edge(game_of):
    pressed, released = game_of(triggers=Pressed()), game_of(triggers=Released())
    assert [pressed.play(event, ticks=3) for event in tap()] == [WHOLE, []]
    assert [released.play(event, ticks=3) for event in tap()] == [['Started'], ['Triggered', 'Completed']]


def test_hold_triggers_after_half_a_second_and_is_canceled_before(game_of):
    game = game_of(triggers=Hold())
    assert game.play(KeyDown('space'), ticks=9) == ['Started']
    assert [event.state for event in game.log[1:]] == ['Ongoing'] * 9
    assert game.play(KeyUp('space')) == ['Canceled']
    assert game.play(KeyDown('space'), ticks=11) == ['Started', 'Triggered', 'Triggered']
    assert game.play(KeyUp('space')) == ['Completed']
    assert game_of(triggers=Hold(once=True)).play(KeyDown('space'), ticks=30) == WHOLE


@pytest.mark.parametrize(('ticks', 'states'), [(4, WHOLE), (5, ['Started', 'Canceled'])])
def test_a_tap_lasts_at_most_a_fifth_of_a_second(game_of, ticks, states):
    game = game_of(triggers=Tap())
    assert game.play(KeyDown('space'), ticks=ticks) + game.play(KeyUp('space')) == states


@pytest.mark.parametrize(('ticks', 'states'), [(6, WHOLE), (7, ['Started', 'Canceled', 'Started'])])
def test_a_double_tap_has_its_presses_within_three_tenths_of_a_second(game_of, ticks, states):
    game = game_of(triggers=DoubleTap())
    assert game.play(*tap(), ticks=ticks) + game.play(*tap()) == states


def test_a_tap_says_which_way_it_was(game_of):
    game = game_of(WASD, '2d', triggers=Tap())
    game.play(KeyDown('a'), KeyUp('a'))
    assert [event.value for event in game.log] == [vec2(-1, 0), vec2(-1, 0), vec2()]


def test_the_triggers_of_a_binding_replace_those_of_its_action(game_of):
    game = game_of(['space', Binding('x', triggers=Pressed())], triggers=Hold())
    assert game.play(KeyDown('x')) == WHOLE
    assert game.play(KeyDown('space')) == ['Started']


@pytest.mark.parametrize(
    ('keys', 'value'), [(['w'], (0, -1)), (['w', 's'], (0, 0)), (['d', 'right'], (1, 0)), (['a', 's'], (-1, 1))]
)
def test_keys_add_up_to_a_direction(game_of, keys, value):
    game = game_of(WASD, '2d')
    game.play(*map(KeyDown, keys))
    assert game.controls.value('act') == vec2(value)


@pytest.mark.parametrize(
    ('kind', 'modifiers', 'value'),
    [
        ('1d', [Scale(2, x=1.5), Negate()], -3.0),
        ('2d', [Negate(x=False)], vec2(1, 0)),
        ('3D', [SwizzleAxis('zyx'), Scale(z=4)], vec3(0, 0, 4)),
    ],
)
def test_modifiers_apply_in_order(game_of, kind, modifiers, value):
    game = game_of(Binding('space', modifiers=modifiers), kind)
    game.play(KeyDown('space'))
    assert game.controls.value('act') == value


@pytest.mark.parametrize(('tilt', 'length'), [(0.19, 0), (0.575, 0.5), (0.95, 1), (1.2, 1)])
def test_the_dead_zone_is_radial(game_of, tilt, length):
    game = game_of('gamepad left_xy', '2d', modifiers=DeadZone())
    game.play(GamepadAxis('left_x', 0.6 * tilt), GamepadAxis('left_y', -0.8 * tilt))
    assert [tuple(event.value) for event in game.log] == [pytest.approx((0.6 * length, -0.8 * length))] * 2 * (
        length > 0
    )


def test_a_game_can_add_a_modifier(game_of):
    @dataclass(frozen=True)
    class Squared(Modifier):
        def apply(self, x, y, z):
            return x * x, y, z

    game = game_of('gamepad right_trigger', '1d', modifiers=Squared())
    game.play(GamepadAxis('right_trigger', 0.5))
    assert game.controls.value('act') == 0.25


def test_motion_adds_up_and_lasts_one_frame_whether_or_not_it_ticks(game_of):
    game = game_of(['mouse move', 'touch move'], '2d')
    for _ in range(7):
        game.emit(MouseMoved((0, 0), (1, 2)), MouseMoved((9, 9), (3, 0)), TouchMoved(5, (0, 0), (50, 50)))
        game.frame(1 / 60)
        assert game.controls.value('act') == vec2(4, 2)
    assert game.play() == ['Completed']
    game.play(TouchDown(5, (0, 0)), TouchMoved(5, (1, 1), (1, 1)))
    assert game.controls.value('act') == vec2(1, 1)


def test_a_click_says_where_it_was_though_the_mouse_has_moved_on(game_of):
    game = game_of('mouse left', triggers=Pressed())
    game.play(MouseDown('left', (3, 4)), MouseMoved((50, 60)))
    assert {event.pointer for event in game.log} == {(3, 4)}
    assert game.controls.pointer == (50, 60)


@pytest.mark.parametrize('fps', [2, 7, 20, 60, 144])
@pytest.mark.parametrize(('paused', 'scale'), [(False, 1), (True, 1), (False, 0.1)])
def test_time_is_real_and_counted_once_at_any_frame_rate(game_of, fps, paused, scale):
    game = game_of(triggers=Hold())
    game.manager.time.paused, game.manager.time.scale = paused, scale
    game.emit(KeyDown('space'))
    for _ in range(2 * fps):
        game.frame(1 / fps)
    first = next(event for event in game.log if event.state == 'Triggered')
    assert 0.5 - 1e-6 <= first.elapsed <= 0.5 + 2 / fps
    assert math.fsum(event.dt for event in game.log) == pytest.approx(2)


def test_it_works_in_a_manager_that_only_renders(game_of):
    game = game_of(triggers=Hold(once=True))
    game.emit(KeyDown('space'))
    game.manager.render(0.5)
    assert [event.state for event in game.log] == WHOLE


@pytest.mark.parametrize(('priority', 'started'), [(1, ['menu']), (0, ['act', 'menu']), (-1, ['act'])])
def test_a_context_of_higher_priority_consumes_its_keys(game_of, priority, started):
    game = game_of('gamepad left_xy', '2d')
    game.controls.define(Action('menu'), Context('menu', {'menu': 'gamepad left_x'}, priority=priority))
    game.play(GamepadAxis('left_x', 1))
    assert [event.action for event in game.log if event.state == 'Started'] == started


@pytest.mark.parametrize('trigger', [Down(), Released(), Hold(), Tap(), DoubleTap()])
@pytest.mark.parametrize(
    'interrupt',
    [
        lambda game: game.controls.disable('main'),
        lambda game: game.emit(FocusLost()),
        lambda game: game.controls.rebind('main', 'act', 'space', 'x'),
        lambda game: game.controls.define(Action('other'), Context('top', {'other': 'space'}, priority=1)),
    ],
)
def test_what_was_held_is_canceled_and_its_release_does_nothing(game_of, trigger, interrupt):
    game = game_of(triggers=trigger)
    game.play(KeyDown('space'))
    interrupt(game)
    assert game.play() == ['Canceled']
    assert game.controls.value('act') is False
    assert game.play(KeyUp('space')) == []


def test_an_action_goes_on_when_it_loses_a_key_that_is_not_holding_it(game_of):
    game = game_of()
    game.controls.define(Context('extra', {'act': 'x'}))
    game.play(KeyDown('space'))
    game.controls.disable('extra')
    assert game.play() == ['Triggered']


def test_movement_resumes_with_its_context_but_a_button_needs_a_new_press(game_of):
    for game, resumed in (game_of(kind='1d'), ['Started', 'Triggered']), (game_of(), []):
        game.controls.disable('main')
        game.play(KeyDown('space'))
        game.controls.enable('main')
        assert game.play() == resumed
        assert 'Started' in game.play(KeyUp('space'), KeyDown('space'))


def test_one_key_opens_and_closes_a_menu_even_within_a_frame(start_manager):
    @SubsystemClient
    class Menu:
        def __init__(self, controls: Input):
            self.controls = controls

        @InputAction('open', 'Started')
        def open(self):
            self.controls.enable('menu')

        @InputAction('close', InputState.Started)
        def close(self):
            self.controls.disable('menu')

        def on_init(self):
            menu = Context('menu', {'close': 'space'}, priority=1, enabled=False)
            self.controls.define(Action('open'), Action('close'), Context('game', {'open': 'space'}), menu)

    game = Game(start_manager(Menu, conf=CONF))
    game.play(*tap(), *tap(), KeyDown('space'), ticks=3)
    assert [event.action for event in game.log if event.state == 'Started'] == ['open', 'close', 'open']
    game.manager.request_reset()
    assert game.play(ticks=3) == []
    assert not game.controls.is_enabled('menu')


def test_a_prevented_press_is_passed_over_but_no_release_is(game_of):
    game = game_of()
    ui = game.manager.events.on(KeyDown, KeyDown.prevent, priority=-100)
    assert game.play(*tap()) == []
    ui.cancel()
    game.manager.events.on(KeyUp, KeyUp.stop, capture=True, priority=100)
    assert game.play(KeyDown('space'), prevented(KeyUp('space'))) == WHOLE


def test_an_unplugged_gamepad_releases_what_it_held_and_no_more(game_of):
    game = game_of(['gamepad a', 'gamepad left_x'], '1d')
    game.play(GamepadDown('a', pad=0), GamepadAxis('left_x', 0.25, pad=1))
    game.play(GamepadDisconnected(0))
    assert game.controls.value('act') == 0.25
    assert game.play(GamepadDisconnected(1)) == ['Completed']


def test_a_listener_that_raises_loses_no_later_event(game_of):
    game = game_of()
    game.manager.events.on(ActionEvent, lambda event: 1 / 0, once=True)
    with pytest.raises(ZeroDivisionError):
        game.play(*tap())
    assert game.play() == ['Triggered', 'Completed']


def test_marks_stack_run_queries_and_end_with_their_subsystem(game_of):
    heard = []

    @Component
    class Hero:
        name: str

    @SubsystemClient
    class Player:
        @InputAction('act', 'Started')
        @InputAction('act', 'Completed')
        @Query(Hero)
        def act(self, hero: Hero, event: ActionEvent):
            heard.append((hero.name, event.state))

    game = game_of()
    game.manager.world.spawn(Hero('knight'))
    game.manager.add_subsystem(Player)
    game.play(*tap())
    game.manager.remove_subsystem(Player)
    game.play(*tap())
    assert heard == [('knight', 'Started'), ('knight', 'Completed')]


@pytest.mark.parametrize(('name', 'state', 'meant'), [('jmup', 'Started', 'jump'), ('jump', 'Cancelled', 'Canceled')])
def test_an_unknown_action_or_state_stops_the_boot(start_manager, name, state, meant):
    @SubsystemClient
    class Player:
        def __init__(self, controls: Input):
            controls.define(Action('jump'))

        @InputAction(name, state)
        def jump(self): ...

    message = rf"Player.jump \(.*test_input.py:\d+\) .*\n  Did you mean '{meant}'"
    with pytest.raises(DeclarationError, match=message):
        start_manager(Player, conf={**CONF, 'ON_ERROR': 'log'})
    with pytest.raises(DeclarationError, match=message):
        start_manager(conf=CONF).add_subsystem(Player)


@pytest.mark.parametrize(
    ('mistake', 'message'),
    [
        (lambda controls: Binding('spcae'), "Did you mean 'space'"),
        (lambda controls: Binding('enter'), "Did you mean 'return'"),
        (lambda controls: Context('c', {'act': 1}), 'as text'),
        (lambda controls: Action('a', 'vector'), 'The kinds are'),
        (lambda controls: Action('a', triggers=Hold), r'Write Hold\(\)'),
        (lambda controls: Action('a', triggers=Negate()), 'not a Trigger'),
        (lambda controls: Hold(-1), 'above 0'),
        (lambda controls: Scale(math.nan), 'finite'),
        (lambda controls: DeadZone(0.5, 0.5), 'less than'),
        (lambda controls: SwizzleAxis('xxy'), 'once each'),
        (lambda controls: controls.define(Context('c', {'acct': 'x'})), "Did you mean 'act'"),
        (lambda controls: controls.value('acct'), "Did you mean 'act'"),
        (lambda controls: controls.enable('mian'), "Did you mean 'main'"),
        (lambda controls: controls.rebind('main', 'act', 'x', 'y'), "before any rebinding: 'space'"),
    ],
)
def test_a_mistake_is_refused_with_advice(game_of, mistake, message):
    with pytest.raises(UsageError, match=message):
        mistake(game_of().controls)


def test_rebindings_keep_their_modifiers_and_come_back_from_json(game_of):
    before, game = game_of(WASD, '2d').controls, game_of(WASD, '2d')
    for declared, key in ('w', 's'), ('s', 'W'), ('right', None), ('a', 'q'), ('a', 'a'):
        before.rebind('main', 'act', declared, key)
    assert before.rebindings() == {'main': {'act': {'w': 's', 's': 'w', 'right': None}}}
    game.controls.restore(json.loads(json.dumps(before.rebindings())))
    game.play(KeyDown('s'), KeyDown('right'))
    assert game.controls.value('act') == vec2(0, -1)


@pytest.mark.parametrize('stored', [None, {'main': []}, {'main': {'act': {'space': 'spcae'}}}])
def test_bad_stored_rebindings_change_nothing(game_of, stored):
    controls, good = game_of().controls, {'main': {'act': {'space': 'x'}}, 'gone': {'fly': {'f': 'g'}}}
    controls.restore(good)
    with pytest.raises(UsageError):
        controls.restore(stored)
    assert controls.rebindings() == good
    assert controls.keys('main', 'act') == {'space': 'x'}


@pytest.mark.parametrize(
    ('key', 'events'),
    [('space', tap()), ('gamepad left_trigger', [GamepadAxis('left_trigger', level) for level in (0.6, 1, 0)])],
)
def test_the_key_that_a_rebinding_screen_asks_for_sets_off_no_action(game_of, key, events):
    game = game_of(key)
    asked = game.controls.next_key()
    assert game.play(*events) == []
    assert asked.result() == key
    game.controls.next_key().cancel()
    assert game.play(*events) == WHOLE


@pytest.mark.parametrize('seed', range(25))
def test_each_started_is_matched_by_one_completed_or_canceled(start_manager, seed):
    chance = random.Random(seed)
    keys = ['a', 'b', 'mouse left', 'gamepad a', 'gamepad left_x', 'gamepad left_xy', 'mouse move', 'wheel up']
    triggers = [Down(), Pressed(), Released(), Hold(0.1), Hold(0.1, once=True), Tap(), DoubleTap()]

    def some(things):
        return chance.sample(things, chance.randrange(3))

    def action(name):
        return Action(name, chance.choice(['button', '1d', '2d', '3d']), triggers=some(triggers))

    def binding():
        return Binding(chance.choice(keys), modifiers=some([Negate(), DeadZone()]), triggers=some(triggers))

    def context(name):
        return Context(name, {each: [binding(), binding()] for each in 'pqr'}, priority=chance.randrange(2))

    def switch():
        chance.choice([controls.enable, controls.enable, controls.disable])(chance.choice('xyz'))

    def rebind():
        where = chance.choice('xyz'), chance.choice('pqr')
        controls.rebind(*where, chance.choice(list(controls.keys(*where))), chance.choice([*keys, None]))

    def work_a_device():
        key, pad = chance.choice('ab'), chance.randrange(2)
        buttons = [KeyDown(key), KeyUp(key), MouseDown('left'), MouseUp('left'), GamepadDown('a', pad)]
        others = [GamepadUp('a', pad), MouseMoved((0, 0), (2, 1)), MouseWheel(y=1), GamepadDisconnected(pad)]
        event = chance.choice([*buttons, *others, GamepadAxis('left_x', chance.uniform(-1, 1), pad)])
        game.emit(prevented(event) if chance.random() < 0.1 else event)

    game = Game(start_manager(conf=CONF), *map(action, 'pqr'), *map(context, 'xyz'))
    controls = game.controls
    game.manager.events.on(ActionEvent, lambda event: chance.random() < 0.03 and switch())
    common = [work_a_device] * 20 + [game.manager.tick, lambda: game.frame(chance.uniform(0, 0.1))] * 4
    rare = [switch, rebind, game.manager.request_reset, lambda: game.emit(FocusLost())]
    for _ in range(300):
        chance.choice([*common, *rare, lambda: controls.define(action('p'), context('x'))])()
    game.emit(KeyUp('a'), KeyUp('b'), MouseUp('left'), GamepadDisconnected(0), GamepadDisconnected(1))
    game.manager.tick(10)

    under_way = {}
    for event in game.log:
        assert (event.state == 'Started') == (event.action not in under_way)
        under_way.setdefault(event.action, set()).add(event.state)
        if event.state in ('Completed', 'Canceled'):
            assert under_way.pop(event.action) & {'Triggered', 'Canceled'}
    assert game.log
    assert under_way == {}


def test_every_key_that_a_window_reports_can_be_bound():
    pygame = pytest.importorskip('pygame')
    manager, names = SubsystemManager(conf=CONF), {}
    with architect.host.open_window(manager) as window:
        for scancode in range(4, 290):
            asked = manager.get(Input).next_key()
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=0, scancode=scancode))
            window.frame(0)
            names[scancode] = Binding(asked.result()).key
    assert [names[code] for code in (pygame.KSCAN_W, pygame.KSCAN_RETURN, pygame.KSCAN_KP_ENTER)] == [
        'w',
        'return',
        'keypad enter',
    ]


def test_input_loads_no_pygame():
    code = "import sys, architect.plugins.input; sys.exit('pygame' in sys.modules)"
    assert subprocess.run([sys.executable, '-c', code], check=False).returncode == 0
