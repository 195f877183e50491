import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, '-m', 'architect']
OTHER_PROCESS = {'PYTHONHASHSEED': '4711', 'SDL_VIDEODRIVER': '', 'DISPLAY': '', 'WAYLAND_DISPLAY': ''}


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in 'FORCE_COLOR', 'TTY_COMPATIBLE', 'TTY_INTERACTIVE':
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def file(tmp_path):
    return tmp_path / 'run.rec'


@pytest.fixture
def market(project):
    """A copy of the game that takes every kind of input."""
    return project({path.name: path.read_bytes() for path in (Path(__file__).parent / 'market').glob('*.py')})


@pytest.fixture
def architect():
    """Runs the command to its end, with no display and another hash seed."""

    def run(*args, **environment):
        return subprocess.run(
            [*COMMAND, *map(str, args)],
            capture_output=True,
            text=True,
            timeout=120,
            env=os.environ | OTHER_PROCESS | environment,
        )

    return run


@pytest.fixture
def launch():
    """Starts the command, and kills it at the end of the test."""
    started = []

    def start(*args):
        pipes = dict.fromkeys(('stdin', 'stdout', 'stderr'), subprocess.PIPE)
        environment = os.environ | {'PYTHONHASHSEED': '1'}
        started.append(subprocess.Popen([*COMMAND, *map(str, args)], text=True, env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
