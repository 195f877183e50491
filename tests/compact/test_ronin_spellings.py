import subprocess
import sys

import pytest

import architect
from architect import compact, fsm, math, remote, ui
from architect.compact import (
    Aspect,
    Async,
    Before,
    ClientSubsystem,
    DeclarationError,
    Plugin,
    PluginBase,
    Sched,
    Service,
    SimpleFixedScheduler,
    Subsystem,
    SubsystemManager,
    Unreliable,
    wait,
)

SNAPSHOTS = """
import sys, architect, architect.fsm, architect.math, architect.ui

def snapshot(modules):
    classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    members = {(owner, name): value for owner in modules + classes for name, value in vars(owner).items()}
    return {key: id(value) for key, value in members.items() if not isinstance(value, type(sys))}

from architect import *  # loads the lazy names
import architect.plugins.event  # which every boot imports
modules = [module for name, module in sys.modules.items() if name.partition('.')[0] == 'architect']
before = snapshot(modules)
from architect.compact import *

@Subsystem
class Game(ServerSubsystem):
    def onUpdate(self):
        self.manager.tickSched, self.manager.renderSched

with architect.SubsystemManager(Game) as manager:
    manager.tick()
print(*{name for (_, name), _ in before.items() ^ snapshot(modules).items()})
print(vars(manager).keys() == vars(architect.SubsystemManager()).keys(), bool({'numpy', 'pygame'} & set(sys.modules)))
"""


def test_importing_and_using_it_patches_nothing_and_loads_no_numpy_or_pygame():
    result = subprocess.run([sys.executable, '-c', SNAPSHOTS], capture_output=True, text=True, timeout=60)
    assert result.stdout.splitlines() == ['', 'True False'], result.stderr


def test_one_import_gives_every_name_and_none_hides_another():
    names = {}
    exec('from architect.compact import *', names)
    also_at_the_top = {name for name in remote.__all__ if getattr(architect, name, None) is getattr(remote, name)}
    theirs = [*architect.__all__, *fsm.__all__, *math.__all__, *ui.__all__, *set(remote.__all__) - also_at_the_top]
    assert len(theirs) == len(set(theirs))
    assert names.keys() >= {*theirs, *(name for name, value in vars(compact).items() if callable(value))}
    assert (compact.World, compact.StateTree, compact.vec3) == (architect.World, fsm.StateTree, math.vec3)


def test_under_the_plain_decorator_a_ronin_hook_is_a_boot_error(start_manager):
    @architect.Subsystem
    class Game(ClientSubsystem):
        def onInit(self): ...

    with pytest.raises(DeclarationError, match="Did you mean 'on_init'"):
        start_manager(Game)


def test_hooks_run_once_each_through_inheritance_and_take_what_they_like(start_manager):
    log = []

    @Subsystem
    class Base:
        def onInit(self):
            log.append('base')

        def onReady(self):
            log.append('turned off')

        def onUpdate(self):
            log.append('update')

    @Subsystem()
    class Game(Base):
        onReady = None

        def onInit(self):
            super().onInit()
            log.append('game')

        def onRender(self, seconds):
            log.append(seconds)

        def on_destroy(self):
            log.append('destroy')

    with start_manager(Game) as manager:
        manager.tick()
        manager.render(0.25)
    assert log == ['base', 'game', 'update', 0.25, 'destroy']


def test_a_ronin_hook_can_be_marked_and_advised_and_a_service_and_an_aspect_have_them(start_manager):
    log = []

    @Service
    class Radio:
        def onInit(self):
            log.append('radio')

    @Subsystem
    class Game:
        def __init__(self, radio: Radio): ...

        @Async
        async def onReady(self):
            await wait(0.05)
            log.append('waited')

        def onUpdate(self, dt):
            log.append('update')

    @Aspect(Game)
    class Spy:
        def onInit(self):
            log.append('spy')

        @Before('onUpdate')
        def note(self):
            log.append('before')

    start_manager(Game, Spy).tick()
    assert log == ['radio', 'spy', 'before', 'update', 'waited']


@pytest.mark.parametrize(
    ('decorator', 'members', 'expected'),
    [
        (Subsystem, {'onInt': lambda self: None}, 'not a hook, but looks like a misspelling'),
        (Subsystem, {'onInit': lambda self: 1, 'on_init': lambda self: 2}, 'both on_init and onInit'),
        (Subsystem, {'onUpdate': lambda self, dt, more: None}, r"onUpdate \(.*spellings.py:\d+\) takes 'more'"),
        (Subsystem, {'onUpdate': Sched.Tick()(lambda self: None)}, r'spellings.py:\d+\) is a hook, so @Sched'),
        (Subsystem, {'canTick': lambda self: True}, 'canTick as a method'),
        (Plugin('p'), {'onUpdate': lambda self: None}, r"spellings.py:\d+\) is a subsystem's hook"),
    ],
)
def test_a_hook_that_would_not_run_as_meant_is_refused(start_manager, decorator, members, expected):
    bases = () if decorator is Subsystem else (PluginBase,)
    with pytest.raises(DeclarationError, match=expected):
        start_manager(decorator(type('Game', bases, members)))


@pytest.mark.parametrize('inherited', [None, 'canTick', 'can_tick'])
@pytest.mark.parametrize('declared', [None, 'canTick', 'can_tick'])
@pytest.mark.parametrize('assigned', ['canTick', 'can_tick'])
def test_the_two_spellings_of_can_tick_are_one_value(start_manager, inherited, declared, assigned):
    ticks = []
    base = Subsystem(type('Base', (ClientSubsystem,), {inherited: False} if inherited else {}))
    members = {'onUpdate': lambda self: ticks.append(self.time.tick)} | ({declared: True} if declared else {})
    manager = start_manager(Subsystem(type('Game', (base,), members)))
    game, at_first = manager.get('Game'), bool(declared or not inherited)
    manager.tick()
    setattr(game, assigned, not at_first)
    manager.tick()
    assert ticks == ([1] if at_first else [2])
    assert game.canTick is game.can_tick is not at_first


@pytest.mark.parametrize('kind', [architect.SubsystemManager, SubsystemManager], ids=['plain', 'compact'])
def test_every_way_to_the_manager_gives_one_object_that_drives_the_real_one(kind):
    @Subsystem
    class Game(ClientSubsystem):
        def __init__(self, manager: SubsystemManager):
            assert manager is self.manager is SubsystemManager.getInstance()

        def onUpdate(self):
            self.nested = self.manager.tickSched.executeSequence()

    with kind(Game) as manager, kind(Game) as other:
        ronin = manager.get(Game).manager
        assert ronin.tickSched.executeSequence() == (0.05, 1)
        assert ronin.renderSched.executeSequence(0.5) == (0.5, 0)
        assert (manager.time.tick, manager.time.frame, manager.get(Game).nested) == (1, 1, (0.0, 1))
        ronin.request_stop()
        manager.tick()
        assert (manager.running, other.running, other.time.tick) == (False, True, 0)


def test_on_off_and_broadcast_use_the_managers_events(start_manager):
    @Subsystem
    class Game(ClientSubsystem):
        def onInit(self):
            self.heard = []
            self.on('Ping', self.hear)

        def hear(self, ev):
            self.heard.append(ev.n)

    manager = start_manager(Game)
    game = manager.get(Game)
    game.broadcast('Ping', {'n': 1})
    manager.events.emit('Ping', {'n': 2})
    assert game.off('Ping', game.hear)
    game.broadcast('Ping', {'n': 3})
    assert game.heard == [1, 2]


def test_a_fixed_scheduler_runs_between_start_and_stop_and_ends_with_its_subsystem(start_manager):
    runs = []

    @Subsystem
    class Game:
        def onInit(self):
            self.slow = SimpleFixedScheduler(0.5)
            self.slow.addTask(runs.append)

    manager = start_manager(Game)
    slow, counts = manager.get(Game).slow, []
    for step in (lambda: None, slow.start, slow.stop, slow.start, lambda: manager.remove_subsystem(Game)):
        step()
        manager.run(seconds=1)
        counts.append(len(runs))
    assert (counts, set(runs)) == ([0, 2, 2, 4, 4], {0.5})


def test_try_call_returns_the_result_or_logs_the_error_and_folds_repeats(start_manager, caplog):
    @Subsystem
    class Game(Unreliable):
        def onUpdate(self):
            self.outcome = self.tryCall(divmod, 1, 0)

    assert Unreliable.tryCall(int, '11', base=2) == (3, None)
    assert isinstance(Unreliable.tryCall(int, 'x')[1], ValueError)
    manager = start_manager(Game)
    manager.tick(5)
    assert manager.get(Game).outcome[0] is None
    assert [record.exc_info[0] for record in caplog.records] == [ValueError, ZeroDivisionError]


def test_a_star_import_leaves_pythons_signal_module_usable():
    names = {}
    exec('import signal\nfrom architect.compact import *\nhandler = signal.getsignal(signal.SIGINT)', names)
    assert names['handler'] is sys.modules['signal'].getsignal(2)
