import random

import pytest

from architect import (
    ArchitectError,
    ChildOf,
    Component,
    DeclarationError,
    Event,
    EventListener,
    Sched,
    Subsystem,
    SubsystemManager,
    UsageError,
    World,
)
from architect.host import KeyDown, KeyUp
from architect.persistent import Checkpoint, restore, snapshot
from architect.plugins.input import Action, Context, Input, InputAction
from architect.plugins.states import GameState, InState, OnEnter, OnExit, States, StateScoped
from architect.remote import Refused, Remote, Rpc
from architect.testing import connect
from architect.ui import UiDef, UiSubsystem

NAMES = 'title', 'playing', 'playing.paused', 'playing.over'


def conf(**settings):
    return {'PLUGINS': ['$vendor.states'], 'PLUGIN_SETTINGS': {'states': settings}}


@Component(replicate=True)
class Ship: ...


class Pressed(Event): ...


@Subsystem
class Log:
    def __init__(self, manager: SubsystemManager, world: World, states: States):
        self.manager, self.world, self.states, self.lines, self.ticks = manager, world, states, [], 0

    @OnEnter(*NAMES)
    def enter(self):
        self.lines.append(f'enter {self.states.current}')

    @OnExit(*NAMES)
    def leave(self):
        self.lines.append(f'exit {self.states.current}')

    @OnEnter('playing')
    def launch(self):
        if self.manager.side != 'client':
            self.world.spawn(ChildOf(self.world.spawn(Ship(), StateScoped('playing'))))

    @OnEnter('playing', on_load=True)
    def music(self):
        self.lines.append('music')

    @Sched.Tick()
    @InState('playing')
    def count(self):
        self.ticks += 1

    @EventListener(Pressed)
    @InState('title')
    def start(self):
        self.states.set('playing')

    @EventListener(Pressed)
    @InState('playing')
    def pause(self):
        self.states.set('playing.paused')


def go(manager, name, **options):
    """Returns the hooks that ran."""
    lines = manager.get(Log).lines
    lines.clear()
    manager.get(States).set(name, **options)
    manager.tick()
    return lines


def test_states_are_left_from_the_inside_and_entered_from_the_outside(start_manager):
    manager = start_manager(Log, conf=conf())
    assert manager.get(Log).lines == ['enter title']
    assert go(manager, 'playing.paused') == ['exit title', 'enter playing', 'music', 'enter playing.paused']
    assert go(manager, 'playing.over') == ['exit playing.paused', 'enter playing.over']
    assert go(manager, 'playing.over') == []
    ships = list(manager.world)
    assert go(manager, 'playing', restart=True) == ['exit playing.over', 'exit playing', 'enter playing', 'music']
    assert len(manager.world) == 2
    assert set(ships).isdisjoint(manager.world)


def test_one_press_makes_one_change_and_the_pause_begins_with_its_state(start_manager):
    manager = start_manager(Log, conf=conf())
    for expected in 'playing', 'playing.paused':
        manager.events.emit(Pressed())
        manager.tick(3)
        assert manager.get(States).current == expected
    assert manager.get(Log).ticks == 3
    go(manager, 'title')
    assert not manager.time.paused


def test_a_load_runs_only_the_hooks_that_ask_and_keeps_a_change_that_was_waiting(start_manager):
    saved, loaded = start_manager(Log, conf=conf()), start_manager(Log, conf=conf())
    go(saved, 'playing.paused')
    saved.get(States).set('playing')
    restore(loaded, snapshot(saved))
    assert (loaded.get(States).current, loaded.time.paused, len(loaded.world)) == ('playing.paused', True, 2)
    loaded.tick()
    assert loaded.get(Log).lines == ['enter title', 'music', 'exit playing.paused']


def test_a_save_whose_state_is_gone_opens_in_the_first(start_manager, caplog):
    old, new = start_manager(Log, conf=conf()), start_manager(Ship, conf=conf(names=['menu']))
    go(old, 'playing.paused')
    restore(new, snapshot(old))
    new.tick()
    assert (new.get(States).current, new.time.paused, len(new.world)) == ('menu', False, 2)
    assert 'playing.paused' in caplog.text


@pytest.mark.parametrize('seed', range(5))
def test_entities_and_the_pause_match_the_state_through_loads_rewinds_and_resets(start_manager, seed):
    server, client = (start_manager(Log, Ship, conf=conf(), side=side) for side in ('server', 'client'))
    cable, rng, states = connect(server, client), random.Random(seed), server.get(States)
    saved, checkpoint = snapshot(server), None
    for _ in range(80):
        match rng.randrange(8):
            case 0:
                saved = snapshot(server)
            case 1:
                restore(server, saved)
                checkpoint = None
            case 2:
                checkpoint = Checkpoint(server)
            case 3 if checkpoint:
                checkpoint.restore()
            case 4:
                server.request_reset()
                checkpoint = None
            case 5:
                server.world.singleton(GameState).name = rng.choice(NAMES)  # as the inspector does
            case _:
                states.set(rng.choice(NAMES), restart=rng.random() < 0.3)
        cable.tick(4)
        assert len(server.world) == 2 * ('playing' in states)
        assert server.time.paused == (states.current == 'playing.paused')
        assert (client.get(States).current, len(client.world)) == (states.current, 'playing' in states)


def test_a_screen_is_open_and_listens_in_just_its_state(start_manager, tmp_path):
    (tmp_path / 'menu.yaml').write_text('widgets: []')

    @InState('playing.paused')
    @UiDef(tmp_path / 'menu.yaml', kind='modal')
    class Menu(UiSubsystem):
        heard = 0

        @EventListener(Pressed)
        def hear(self):
            self.heard += 1

    @UiDef(tmp_path / 'menu.yaml')
    @InState('playing')
    class Hud(UiSubsystem):
        ticks = 0

        def on_update(self, dt):
            self.ticks += 1

    manager = start_manager(Menu, Hud, conf=conf())
    menu, hud, seen = manager.get(Menu), manager.get(Hud), []
    for name in 'title', 'playing.paused', 'playing', 'title':
        manager.get(States).set(name)
        manager.tick()
        for event in Pressed(), KeyDown('escape'):
            manager.events.emit(event)
        seen.append((menu.is_open, hud.is_open))
    assert seen == [(False, False), (True, True), (False, True), (False, False)]
    assert (menu.heard, hud.ticks) == (1, 1)


def test_a_subsystem_hears_even_an_inherited_input_action_in_just_its_state(start_manager):
    class Jumper:
        jumps = 0

        def __init__(self, controls: Input):
            controls.define(Action('jump'), Context('walking', {'jump': 'space'}))

        @InputAction('jump', 'Started')
        def jump(self):
            self.jumps += 1

    @InState('playing')
    @Subsystem
    class Player(Jumper): ...

    manager = start_manager(Player, conf={'PLUGINS': ['$vendor.states', '$vendor.input']})
    for jumps in 0, 1:
        for event in KeyDown('space'), KeyUp('space'):
            manager.events.emit(event)
        manager.get(States).set('playing')
        manager.tick()
        assert manager.get(Player).jumps == jumps


def test_a_hook_may_change_the_state_but_not_for_ever(start_manager):
    @Subsystem
    class Loading:
        def __init__(self, states: States):
            self.states = states

        @OnEnter('a', 'c', 'd')
        def go_on(self):
            self.states.set({'a': 'b', 'c': 'd', 'd': 'c'}[self.states.current])

    manager = start_manager(Loading, conf=conf(names=list('abcd')))
    assert manager.get(States).current == 'b'
    manager.get(States).set('c')
    with pytest.raises(UsageError, match='keep changing'):
        manager.tick()


def test_a_change_is_completed_after_a_hook_has_failed(start_manager, caplog):
    @Subsystem
    class Broken:
        @OnExit('playing')
        def fail(self):
            raise RuntimeError('oops')

    manager = start_manager(Broken, Log, conf=conf() | {'ON_ERROR': 'log'})
    go(manager, 'playing')
    go(manager, 'title')
    manager.tick()
    assert (manager.get(States).current, len(manager.world)) == ('title', 0)
    assert 'oops' in caplog.text


def test_mistakes_name_their_cause(start_manager):
    @Subsystem
    class Typo:
        @OnEnter('plaiyng')
        def enter(self): ...

    with pytest.raises(DeclarationError, match=r"(?s)Typo.enter.*Did you mean 'playing'"):
        start_manager(Typo, conf=conf())
    with pytest.raises(ArchitectError, match=r'\$vendor.states'):
        start_manager(Typo)
    with pytest.raises(ArchitectError, match='not in names'):
        start_manager(conf=conf(paused=['menu']))
    with pytest.raises(DeclarationError, match='takes a state'):
        InState(lambda self: None)
    manager = start_manager(conf=conf())
    for mistake in lambda: manager.get(States).set('menu'), lambda: manager.world.spawn(StateScoped('menu')):
        with pytest.raises(UsageError, match="no state 'menu'"):
            mistake()


def test_a_remote_call_in_another_state_is_refused(start_manager):
    @Subsystem
    class Guns:
        @Remote
        @InState('playing')
        def shoot(self) -> bool:
            return True

    server, client = (start_manager(Guns, conf=conf(), side=side) for side in ('server', 'client'))
    cable, rpc = connect(server, client), client.get(Rpc)
    with pytest.raises(Refused, match="in the state 'title'"):
        cable.result(rpc.invoke(Guns.shoot))
    server.get(States).set('playing')
    server.tick()
    assert cable.result(rpc.invoke(Guns.shoot)) is True
