import subprocess
import sys

import pytest

from architect import Component, ConfError, SubsystemManager
from architect.cli import main
from architect.persistent import Store

GAME = """
from architect import *

@Component
class Note:
    text: str

@Subsystem
class Game(ServerSubsystem):
    def on_ready(self):
        self.world.spawn(Note('hero'))

    def on_update(self, dt):
        if self.time.all_ticks == 1:
            self.manager.STOPPING.on(lambda manager: self.world.spawn(Note('bye')))
        if self.time.tick == 5:
            {ending}

    def on_destroy(self):
        self.world.clear()
"""


@Component
class Note:
    text: str


@pytest.fixture
def run(tmp_path):
    """Runs the game, and gives its exit status, and the tick and the notes of its save."""

    def run(ending, *args):
        (tmp_path / 'conf.py').write_text("MOD_MODULES = ['game']")
        (tmp_path / 'game.py').write_text(GAME.format(ending=ending))
        command = [sys.executable, '-m', 'architect', 'run', '--save', 'game.db', *args]
        status = subprocess.run(command, cwd=tmp_path, timeout=60).returncode
        with Store(tmp_path / 'game.db') as store, SubsystemManager(Note) as manager:
            store.load(manager)
            return status, manager.time.tick, [note.text for _, note in manager.world.query(Note)]

    return run


def test_a_run_resumes_and_saves_on_exit_also_when_the_game_stops_itself(run):
    assert run('self.manager.stop()', '--ticks', '3') == (0, 3, ['hero', 'bye'])
    assert run('self.manager.stop()', '--ticks', '9') == (0, 5, ['hero', 'bye', 'bye'])


@pytest.mark.parametrize(
    'ending', ['self.world.clear(); 1 / 0', 'Game.on_ready = lambda s: 1 / 0; self.manager.request_reset()']
)
def test_a_crash_leaves_the_last_autosave(run, ending):
    assert run(ending, '--ticks', '9', '--autosave', '0.15') == (1, 3, ['hero'])


VISITS = """
from architect import Subsystem
from architect.persistent import Store

@Subsystem
class Visits:
    def __init__(self, store: Store):
        store.set('visits', store.get('visits', 0) + 1)
"""


def test_a_subsystems_store_is_in_the_save_file_or_else_in_the_confs(project, tmp_path, start_manager):
    folder = project({'conf.py': "MOD_MODULES = ['visits']; SAVE_FILE = 'own.db'", 'visits.py': VISITS})
    for options in [], [], ['--save', str(tmp_path / 'given.db')]:
        assert main(['run', str(folder), '--ticks', '1', *options]) == 0
    assert main(['check', str(folder)]) == 0
    start_manager(conf=folder).stop()
    assert start_manager(conf=folder).get(Store).get('visits') == 2
    with Store(folder / 'own.db') as own, Store(tmp_path / 'given.db') as given:
        assert (own.get('visits'), own.has_slot()) == (2, False)
        assert (given.get('visits'), given.has_slot()) == (1, True)


def test_a_store_with_no_file_names_the_key_to_set():
    with SubsystemManager() as manager, pytest.raises(ConfError, match='SAVE_FILE = '):
        manager.get(Store)
