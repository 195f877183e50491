import subprocess
import sys

import pytest

from architect import Component, SubsystemManager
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
