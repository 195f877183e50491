import os
import subprocess
import sys
import textwrap
import threading

import pytest

COMMAND = [sys.executable, '-m', 'architect']


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path):
    """Each test works in an empty folder, whatever the settings of the terminal that runs pytest."""
    monkeypatch.chdir(tmp_path)
    for name in ('FORCE_COLOR', 'TTY_COMPATIBLE', 'TTY_INTERACTIVE', 'PYTHONUNBUFFERED', 'PYTEST_ADDOPTS'):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv('TERM', 'xterm')
    monkeypatch.setenv('PYTHONUTF8', '1')


@pytest.fixture
def project(tmp_path):
    """Writes a project. Its game.py gets one line of imports, so the given code begins on line 2."""

    def write(game, conf=''):
        (tmp_path / 'conf.py').write_text(f"MOD_MODULES = ['game']\n{conf}\n", 'utf-8')
        (tmp_path / 'game.py').write_text('from architect import *' + textwrap.dedent(game), 'utf-8')

    return write


@pytest.fixture
def architect():
    """Runs the command to its end."""
    return lambda *args, cwd=None: subprocess.run(
        [*COMMAND, *args], cwd=cwd, capture_output=True, encoding='utf-8', timeout=60
    )


@pytest.fixture
def launch():
    """Starts the command. One that hangs is killed, which fails the test that waits for it."""
    started = []

    def start(*args, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
        process = subprocess.Popen([*COMMAND, *args], stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, text=True)
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        started.append((process, watchdog))
        return process

    yield start
    for process, watchdog in started:
        watchdog.cancel()
        with process:
            process.kill()


@pytest.fixture
def on_terminal(launch):
    """Runs the command with standard error on a terminal. Gives what that showed, and what was piped."""
    pty = pytest.importorskip('pty')

    def run(*args, pipe_stdout=False):
        screen, device = pty.openpty()
        process = launch(*args, stdout=subprocess.PIPE if pipe_stdout else device, stderr=device)
        os.close(device)
        shown = b''
        try:
            while chunk := os.read(screen, 4096):
                shown += chunk
        except OSError:  # how Linux says that the other end has closed
            pass
        os.close(screen)
        piped, _ = process.communicate()
        assert process.returncode == 0, shown
        return shown.decode(), piped

    return run
