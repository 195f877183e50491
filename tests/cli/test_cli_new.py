import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from architect import Conf
from architect.cli import main


def files_under(folder):
    return {path.as_posix(): path.read_text() for path in Path(folder).rglob('*') if path.is_file()}


@pytest.mark.parametrize('name', ['my_game', "2 Bob's jeu-é.v1", 'random', 'architect'])
def test_a_new_project_passes_its_own_test_whatever_it_is_called(name):
    assert main(['new', f'games/{name}']) == 0
    command = [sys.executable, '-m', 'pytest', '-q', '-p', 'no:hypothesispytest']
    result = subprocess.run(command, cwd=f'games/{name}', capture_output=True, text=True, timeout=60)
    assert '1 passed' in result.stdout, result.stdout
    assert result.returncode == 0


def test_a_new_project_runs_under_its_folders_name(architect):
    assert "cd 'my game'" in architect('new', 'my game').stdout.replace('"', "'")
    result = architect('run', 'my game', '--ticks', '40')
    assert result.stderr.startswith('Running my game 0.1.0')
    assert result.stdout.endswith('Bounces in all: 3\n')


def test_on_windows_the_folder_is_quoted_as_its_shells_want(monkeypatch, capsys):
    monkeypatch.setattr('architect.cli.new.sys', SimpleNamespace(platform='win32'))
    assert main(['new', 'my game']) == 0
    assert 'cd "my game"' in capsys.readouterr().out


def test_a_folder_that_holds_other_files_keeps_them(tmp_path):
    Path('notes.txt').write_text('mine')
    assert main(['new', '.']) == 0
    assert Path('notes.txt').read_text() == 'mine'
    assert Conf('.')['MOD_NAME'] == tmp_path.name


@pytest.mark.parametrize(
    ('existing', 'folder', 'expected'),
    [
        ('systems.py', '.', 'already has systems.py, so nothing was written'),
        ('game', 'game', "Can't make a project in"),
        ('tests', '.', "Can't make a project in"),
        ('notes.txt', 'game[1]', "pytest can't run in"),
        ('notes.txt', '', 'needs a folder'),
    ],
)
def test_a_refused_project_leaves_every_file_as_it_was(capsys, existing, folder, expected):
    Path(existing).write_text('mine')
    assert main(['new', folder]) == 1
    assert expected in capsys.readouterr().err
    assert files_under('.') == {existing: 'mine'}
