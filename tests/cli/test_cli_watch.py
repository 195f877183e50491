import errno
import subprocess

import pytest

from architect.cli import main

GAME = """
import os
from architect.level import DataFiles

@Subsystem
class Designer:
    def __init__(self, files: DataFiles, manager: SubsystemManager):
        self.manager = manager
        self.prices = files.register(lambda documents: [each.root.decode(int) for each in documents], FOLDER)

    def on_update(self):
        if self.manager.time.tick == 2:
            EDIT
        if self.prices.value != [1] or self.manager.time.elapsed > 20:
            print(sorted(self.prices.value))
            self.manager.request_stop()

def write(name, text):
    with open(name, 'w') as file:
        file.write(text)
"""
IN_PLACE = "write('data/a.yaml', '20')"


@pytest.fixture
def run_with_edit(project, tmp_path, monkeypatch, capsys):
    """Runs a game that edits its own data and stops after the reload. Returns what it printed."""
    (tmp_path / '__init__.py').touch()
    monkeypatch.setattr('architect.cli.watcher._DEBOUNCE_SECONDS', 0.01)

    def run(edit, *, poll_seconds, folder=tmp_path / 'data'):
        monkeypatch.setattr('architect.cli.watcher._POLL_SECONDS', poll_seconds)
        folder.mkdir(exist_ok=True)
        (folder / 'a.yaml').write_text('1')
        project(GAME.replace('EDIT', edit).replace('FOLDER', repr(str(folder))), 'TICK_RATE = 50')
        assert main(['run', '--watch']) == 0
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ('edit', 'prices'),
    [
        (IN_PLACE, [20]),
        ("write('a.tmp', '20'); os.replace('a.tmp', 'data/a.yaml')", [20]),
        ("write('data/b.yaml', '20')", [1, 20]),
        ("os.makedirs('data/new/deep'); write('data/new/deep/b.yaml', '20')", [1, 20]),
        ("os.remove('data/a.yaml')", []),
    ],
)
def test_a_notification_alone_causes_a_reload(run_with_edit, edit, prices):
    assert run_with_edit(edit, poll_seconds=1000).out == f'{prices}\n'


def test_a_file_outside_the_project_is_polled(run_with_edit, tmp_path_factory):
    folder = tmp_path_factory.mktemp('shared')
    edit = f"write({str(folder / 'a.yaml')!r}, '20')"
    assert run_with_edit(edit, poll_seconds=0.05, folder=folder).out == '[20]\n'


def test_files_are_polled_if_the_system_has_no_watches_left(run_with_edit, monkeypatch):
    def start(observer):
        raise OSError(errno.ENOSPC, 'inotify watch limit reached')

    monkeypatch.setattr('watchdog.observers.api.BaseObserver.start', start)
    printed = run_with_edit(IN_PLACE, poll_seconds=0.05)
    assert printed.out == '[20]\n'
    assert 'inotify watch limit reached' in printed.err


@pytest.mark.slow
def test_saved_code_takes_effect_and_a_broken_edit_is_shown_while_the_old_code_goes_on(project, launch, tmp_path):
    project("""
        @Component
        class Counter:
            n: int = 0

        @Subsystem
        class Count:
            def __init__(self, world: World):
                world.spawn(Counter())

            @Sched.Tick()
            @Query('<Counter>')
            def count(self, entity, counter):
                counter.n += 1
                print('first', entity, counter.n)
        """)
    process, file, lines = launch('run', '--watch', stderr=subprocess.STDOUT), tmp_path / 'game.py', []

    def read_until(text):
        while text not in (line := process.stdout.readline()):
            assert line, lines
            lines.append(line)
        lines.append(line)

    read_until('first')
    for old, new, shown in [("'first'", "'second'", 'second'), ('counter):', 'counter', 'The old code goes on.')]:
        file.write_text(file.read_text().replace(old, new))
        read_until(shown)
    read_until('second')
    assert any('SyntaxError' in line for line in lines)
    counts = [line.split()[1:] for line in lines if line.startswith(('first', 'second'))]
    assert counts == [['1', str(n)] for n in range(1, len(counts) + 1)]
