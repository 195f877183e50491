"""The disk cache of compiled queries. A new subsystem class from the same text stands in for a second start."""

import gc
import importlib.util
import itertools
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

numba = pytest.importorskip('numba')
from numba.core import event as numba_event  # noqa: E402

from architect.query.compiled import cache  # noqa: E402

GAME = """
import math
import numba
import numpy as np
from architect import Component, Query, Subsystem, SubsystemManager, World, field

@Component(packed=True)
class Ball:
    x: float = field(default=1.1, dtype='float64')
    y: float = 2.0

def helper(x, scale=2):
    return x * scale + 1

@Subsystem
class Game:
    gain, table = 3, (1, 2)

    def __init__(self, world: World, rng: np.random.Generator):
        self.world, self.rng, self.near = world, rng, world.neighbors(Ball, radius=1)

    @Query(Ball, compiled=True)
    def step(self, entity, ball):
        ball.x = helper(ball.x) + math.sin(ball.y) + self.table[1] + math.pi

def play(compiles=True):
    with SubsystemManager(Game, conf={'COMPILE_QUERIES': compiles, 'SEED': 1, 'ON_ERROR': 'log'}) as manager:
        manager.world.spawn_many(2, Ball())
        manager.get(Game).step()
        return [(round(ball.x, 9), round(ball.y, 9)) for _, ball in manager.world.query(Ball)]
"""
LAST = ' + math.pi'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv('ARCHITECT_CACHE_DIR', str(tmp_path / 'cache'))
    return tmp_path / 'cache' / 'kernels'


@pytest.fixture
def start(tmp_path, folder, caplog):
    """Plays the game with some edits, checks its result against Python's, and says whether it had to compile."""
    numbers = itertools.count()

    def run(*edits):
        text, path = GAME, tmp_path / f'game{next(numbers)}.py'
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        path.write_text(text)
        spec = importlib.util.spec_from_file_location(path.stem, path)
        spec.loader.exec_module(game := importlib.util.module_from_spec(spec))
        with numba_event.install_recorder('numba:compile') as compiles:
            result = game.play()
        assert result == game.play(compiles=False)
        assert 'runs as plain Python' not in caplog.text
        return 'compiled' if compiles.buffer else 'loaded'

    return run


@pytest.fixture(scope='module')
def first_folder(tmp_path_factory):
    return tmp_path_factory.mktemp('first') / 'kernels'


@pytest.fixture
def warm(start, folder, first_folder):
    """Fills the cache as a first start does. Only one test pays for the compiling."""
    if first_folder.exists():
        shutil.copytree(first_folder, folder)
    else:
        assert start() == 'compiled'
        shutil.copytree(folder, first_folder)
    assert start() == 'loaded'


def test_a_second_start_compiles_nothing_even_if_lines_and_values_have_changed(start, warm):
    assert start(('import math', '# a comment\nimport math'), ('(1, 2)', '(5, 6, 7)')) == 'loaded'


def test_loading_the_same_code_again_leaves_no_second_copy_in_llvm(start, warm):
    def modules():
        gc.collect()
        return sum(type(each).__name__ == 'ModuleRef' for each in gc.get_objects())

    before = modules()
    assert start() == 'loaded'
    assert 0 < modules() <= before


@pytest.mark.slow
def test_whatever_affects_the_code_is_in_the_key(start):
    edits = [
        ('+ math.sin', '- math.sin'),
        ('scale + 1', 'scale + 2'),
        ('scale=2', 'scale=3'),
        ('math.sin', 'math.cos'),
        ('math.sin', 'np.tan'),
        ('math.pi', 'math.e'),
        ('ball.x =', 'ball.y ='),
        ("'float64'", "'float32'"),
        ('(1, 2)', '(1, 2.5)'),
        ('compiled=True', 'compiled=True, parallel=True'),
        (LAST, '\n        if entity == 1: self.world.despawn(entity)'),
        (LAST, ' + self.rng.random()'),
        (LAST, ' + self.table[entity]'),  # out of range for the second
        (LAST, '\n        for other, q in self.near.of(entity): ball.y += q.x + other'),
    ]
    start()
    assert [start(edit) for edit in edits] == ['compiled'] * len(edits)
    assert [start(edit) for edit in edits] == ['loaded'] * len(edits)


@pytest.mark.parametrize(
    ('holder', 'name', 'value'),
    [
        (cache, '_OUR_SOURCE', ['edited']),
        (numba, '__version__', '99'),
        (sys, 'version', '4'),
        (numba.config, 'SLP_VECTORIZE', 1),
    ],
)
def test_another_version_or_setting_compiles_again(holder, name, value, start, warm, monkeypatch):
    monkeypatch.setattr(holder, name, value)
    assert start() == 'compiled'


def test_a_function_that_the_user_gave_to_numba_is_never_cached(start, folder):
    start(('def helper', '@numba.njit\ndef helper'))
    assert not folder.exists()


def test_nor_is_a_function_of_numpy_that_the_user_taught_to_numba(start, folder):
    taught = 'def helper', '@numba.extending.overload(np.i0)\ndef _(x): return lambda x: 1.0\ndef helper'
    start(taught, (LAST, ' + np.i0(0.0)'))
    assert not folder.exists()


@pytest.mark.slow
def test_a_damaged_file_is_replaced(start, folder):
    start()
    (path,) = folder.iterdir()
    good = path.read_bytes()
    start(('math.sin', 'math.cos'))
    (other,) = set(folder.iterdir()) - {path}
    flipped = good[:2000] + bytes([good[2000] ^ 1]) + good[2001:]
    for damaged in (b'', good[: len(good) // 2], flipped, other.read_bytes()):
        path.write_bytes(damaged)
        assert start() == 'compiled'
    assert start() == 'loaded'


def test_a_whole_file_that_cannot_be_loaded_is_ignored(start, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            cache.serialize, 'dumps', lambda value: pickle.dumps([('not', 'code')] if type(value) is list else value)
        )
        start()
    assert start() == 'compiled'


@pytest.mark.skipif(os.name != 'posix', reason='needs file modes')
def test_a_file_that_others_may_write_is_not_loaded(start, warm, folder):
    assert folder.stat().st_mode & 0o777 == 0o700
    next(folder.iterdir()).chmod(0o666)
    assert [start(), start()] == ['compiled', 'loaded']


def test_a_read_only_folder_is_still_read(start, warm, folder, monkeypatch):
    """Root may write anywhere, so this refuses the calls themselves."""

    def refuse(*_, **__):
        raise PermissionError('Read-only file system')

    before = list(folder.iterdir())
    for name in ('open', 'utime', 'mkdir', 'replace', 'unlink'):
        monkeypatch.setattr(os, name, refuse)
    assert [start(), start(('math.sin', 'math.cos'))] == ['loaded', 'compiled']
    monkeypatch.undo()
    assert list(folder.iterdir()) == before


def test_a_folder_that_cannot_be_made_does_no_harm(start, folder):
    folder.parent.write_text('a file is in the way')
    assert start() == 'compiled'


def test_the_entries_that_were_used_longest_ago_are_deleted(start, warm, folder, monkeypatch):
    second, third = ('scale=2', 'scale=3'), ('scale=2', 'scale=4')
    start(second)
    (folder / 'notes.txt').write_text('not ours')
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    monkeypatch.setattr(cache, 'MAX_BYTES', 1.25 * sum(path.stat().st_size for path in folder.iterdir()))
    assert [start(), start(third), start()] == ['loaded', 'compiled', 'loaded']
    assert sorted(path.suffix for path in folder.iterdir()) == ['.kernel', '.kernel', '.txt']


@pytest.mark.skipif(sys.platform != 'linux', reason='other systems ignore XDG_CACHE_HOME')
def test_it_is_in_the_users_cache_folder_unless_it_is_turned_off(start, tmp_path, monkeypatch):
    monkeypatch.setenv('XDG_CACHE_HOME', str(tmp_path / 'xdg'))
    monkeypatch.setenv('ARCHITECT_CACHE_DIR', '')
    start()
    assert not list(tmp_path.rglob('*.kernel'))
    monkeypatch.delenv('ARCHITECT_CACHE_DIR')
    start()
    assert [path.parent.relative_to(tmp_path) for path in tmp_path.rglob('*.kernel')] == [Path('xdg/architect/kernels')]


def launch(tmp_path, *modules):
    script = f"""
from numba.core import event
with event.install_recorder('numba:compile') as compiles:
    games = list(map(__import__, {modules}))
    assert [game.play() for game in games] == [game.play(compiles=False) for game in games]
print('compiled' if compiles.buffer else 'loaded', end='')
"""
    return subprocess.Popen([sys.executable, '-c', script], cwd=tmp_path, stdout=subprocess.PIPE, text=True)


@pytest.mark.slow
def test_processes_may_start_at_once_and_one_may_load_what_several_have_saved(tmp_path, folder):
    """Numba would give these two helpers one symbol. They call themselves, so that they are not inlined."""
    for name, step in (('one', 1), ('two', 2)):
        helper = f'if x > 9:\n        return x\n    return math.sqrt(helper(x + {step})) + helper(x + 5)'
        (tmp_path / f'{name}.py').write_text(GAME.replace('return x * scale + 1', helper))
    processes = [launch(tmp_path, name) for name in ('one', 'one', 'two')]
    assert all(process.communicate(timeout=200)[0] for process in processes)
    assert len(list(folder.iterdir())) == 2
    assert launch(tmp_path, 'one', 'two').communicate(timeout=200)[0] == 'loaded'
