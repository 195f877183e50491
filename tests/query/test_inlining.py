import bdb
import importlib
import sys
import traceback

import pytest

from architect import Aspect, Before, Component, Query, Sched, Subsystem, SubsystemManager
from architect.persistent import Checkpoint, restore, snapshot

GAIN = 1


@Component
class Cell:
    x: float = 0.0


@Component(packed=True)
class Packed:
    x: float = 0.0


@Component(singleton=True)
class Wind:
    x: float = 1.0


@Subsystem
class Mover:
    @Sched.Tick()
    @Query(Cell, Wind)
    def move(self, entity, cell, *, wind):
        step = wind.x * GAIN
        cell.x += step / (cell.x + 1)

    @Sched.Tick()
    @Query(Packed)
    def push(self, packed):
        packed.x += 1


@pytest.fixture
def game(start_manager):
    manager = start_manager(Mover)
    for _ in range(50):
        manager.world.spawn(Cell(), Packed())
    manager.tick()
    return manager


def calls_during(function, *names):
    calls = []
    before = sys.getprofile()
    sys.setprofile(lambda frame, event, _: event == 'call' and calls.append(frame.f_code.co_name))
    try:
        function()
    finally:
        sys.setprofile(before)
    return [calls.count(name) for name in names]


@pytest.mark.skipif(sys.gettrace() is not None, reason='nothing is inlined under a coverage tool')
def test_a_pass_makes_one_call_and_uses_no_view_unless_it_is_turned_off(game, start_manager):
    assert calls_during(game.tick, 'move', 'push', 'read', 'write') == [1, 1, 0, 0]
    plain = start_manager(Mover, conf={'COMPILE_QUERIES': False})
    plain.world.spawn_many(50, Cell())
    assert calls_during(plain.tick, 'move') == [50]
    assert [query['inlining'] for query in plain.describe()['queries']] == ['', '']


def test_an_error_has_the_methods_frame_line_variables_and_entity(game):
    game.world.get(7, Cell).x = -1
    with pytest.raises(ZeroDivisionError) as caught:
        game.tick()
    *_, (frame, _) = traceback.walk_tb(caught.tb)
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.filename, last.name, last.line) == (__file__, 'move', 'cell.x += step / (cell.x + 1)')
    assert (frame.f_locals['entity'], frame.f_locals['step'], frame.f_locals['self']) == (7, 1, game.get(Mover))
    assert caught.value.__notes__ == ['in Mover.move, on entity 7']


def test_a_breakpoint_on_the_method_stops_for_each_entity(game):
    stops = []

    class Debugger(bdb.Bdb):
        def user_line(self, frame):
            if frame.f_code.co_name == 'move':
                stops.append(frame.f_locals['entity'])
            self.set_continue()

    debugger = Debugger()
    debugger.set_break(__file__, Mover.move.__code__.co_firstlineno, funcname='move')
    try:
        debugger.runcall(game.tick)
    finally:
        debugger.clear_all_breaks()
    assert stops == list(range(1, 51))


@pytest.mark.skipif(not hasattr(sys, 'monitoring'), reason='sys.monitoring is new in Python 3.12')
def test_a_coverage_tool_that_uses_sys_monitoring_sees_real_calls(game):
    sys.monitoring.use_tool_id(sys.monitoring.COVERAGE_ID, 'test')
    try:
        assert calls_during(game.tick, 'move') == [50]
    finally:
        sys.monitoring.free_tool_id(sys.monitoring.COVERAGE_ID)


def test_a_patched_global_and_replaced_code_take_effect(game, monkeypatch):
    monkeypatch.setattr(sys.modules[__name__], 'GAIN', 4)
    game.tick()
    assert game.world.get(1, Cell).x == 3
    monkeypatch.setattr(Mover.push, '__code__', (lambda self, packed: setattr(packed, 'x', -5)).__code__)
    game.tick()
    assert game.world.get(1, Packed).x == -5


def test_advice_runs_once_around_an_inlined_pass(game):
    seen = []

    @Aspect(Mover)
    class Watcher:
        @Before('push')
        def note(self):
            seen.append(game.world.get(50, Packed).x)

    game.add_subsystem(Watcher)
    game.tick(2)
    game.remove_subsystem(Watcher)
    game.tick()
    assert (seen, game.world.get(50, Packed).x) == ([1, 2], 4)


@pytest.mark.parametrize('rewind', ['checkpoint', 'load'])
def test_a_packed_pass_finds_its_rows_after_a_rewind(game, rewind):
    checkpoint, data = Checkpoint(game), snapshot(game)
    game.world.despawn_many(range(1, 40))
    game.world.spawn_many(200, Packed(9))
    game.tick()
    checkpoint.restore() if rewind == 'checkpoint' else restore(game, data)
    game.tick()
    assert game.world.columns(Packed).x.tolist() == [2] * 50


MODULE = """
from architect import *

@Component
class Cell:
    x: float = 0.0

@Subsystem
class Game:
    @Query(Cell)
    def step(self, cell, dt):
        {}
"""


def deepest_with(depth=19):
    """Returns a statement that is just under the compiler's limit, which depends on Python's version."""
    try:
        compile(f'def f(self):\n with {", ".join(["self"] * (depth + 2))}: pass', '', 'exec')
    except SyntaxError:
        return f'with {", ".join(["self"] * depth)}: pass'
    return deepest_with(depth + 1)


@pytest.mark.parametrize(
    ('body', 'reason'),
    [
        ('dt *= 2', "it assigns to its parameter 'dt'"),
        ('self.f = lambda: cell', "uses its variable 'cell'"),
        ('for _ in "ab": return', 'it returns from inside a loop'),
        ('print(locals())', 'it uses locals'),
        ('breakpoint()', 'it uses breakpoint'),
        ('import math', 'an import'),
        pytest.param(deepest_with(), 'nested too deeply', id='nested'),
    ],
)
def test_check_says_why_a_method_is_not_inlined(project, capsys, body, reason):
    from architect.cli import main

    assert main(['check', str(project({'conf.py': "MOD_MODULES = ['game']", 'game.py': MODULE.format(body)}))]) == 0
    (line,) = (line for line in capsys.readouterr().out.splitlines() if '<Cell>' in line)
    assert reason in line.partition('a call for each entity, because ')[2]


@pytest.mark.parametrize('edited', ['cell.x += 2', 'cell.x +=', '\n        cell.x += 1'])
def test_a_file_that_was_edited_since_its_import_is_not_used(project, monkeypatch, edited):
    folder = project({'game.py': MODULE.format('cell.x += 1')})
    monkeypatch.syspath_prepend(folder)
    module = importlib.import_module('game')
    project({'game.py': MODULE.format(edited)})
    with SubsystemManager(module) as manager:
        manager.world.spawn(cell := module.Cell())
        manager.get(module.Game).step()
        assert (cell.x, 'has changed' in manager.describe()['queries'][0]['inlining']) == (1, True)
