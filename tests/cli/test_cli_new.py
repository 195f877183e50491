import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from architect import Conf, SubsystemManager
from architect.cli import main
from architect.host import GamepadDown, GamepadUp, KeyDown, KeyUp, open_window
from architect.plugins.states import States
from architect.reload import Reloader

GAMES = ['game', 'online']


def slow(value):
    return pytest.param(value, marks=pytest.mark.slow)


def files_under(folder):
    return {path.as_posix(): path.read_text() for path in Path(folder).rglob('*') if path.is_file()}


@pytest.mark.parametrize('template', ['basic', *map(slow, GAMES)])
@pytest.mark.parametrize('name', ['my_game', "2 Bob's jeu-é.v1", *map(slow, ['random', 'architect'])])
def test_a_new_project_passes_its_own_test_whatever_it_is_called(name, template):
    assert main(['new', f'games/{name}', '--template', template]) == 0
    command = [sys.executable, '-m', 'pytest', '-q', '-p', 'no:hypothesispytest']
    result = subprocess.run(command, cwd=f'games/{name}', capture_output=True, text=True, timeout=60)
    assert '1 passed' in result.stdout, result.stdout
    assert result.returncode == 0


def test_a_new_project_runs_under_its_folders_name(architect):
    assert "cd 'my game'" in architect('new', 'my game').stdout.replace('"', "'")
    result = architect('run', 'my game', '--ticks', '40')
    assert result.stderr.startswith('Running my game 0.1.0')
    assert result.stdout.endswith('Bounces in all: 3\n')


@pytest.mark.parametrize('template', GAMES)
def test_a_game_checks_without_a_warning_and_names_only_pages_that_exist(architect, template):
    assert main(['new', '.', '--template', template]) == 0
    pages = set(re.findall(r'docs/[\w-]+\.md', ''.join(files_under('.').values())))
    assert pages
    assert [page for page in pages if not (Path(__file__).parents[2] / page).is_file()] == []
    result = architect('check')
    assert (result.returncode, result.stderr) == (0, '')
    assert 'Notes' not in result.stdout


@pytest.mark.parametrize(('template', 'hero'), [('game', 'Hero'), ('online', 'Player')])
def test_a_game_plays_in_a_window_and_goes_on_after_a_reload(caplog, template, hero):
    assert main(['new', '.', '--template', template]) == 0
    manager = SubsystemManager(conf='.')
    reloader, world, xs = Reloader(manager), manager.world, []
    with open_window(manager) as window:
        window.frame(0.05)
        manager.events.emit(KeyDown('space'))
        for key in 'ad':
            manager.events.emit(KeyDown(key))
            for _ in range(2):
                window.frame(0.05)
                xs += [at.x for _, _, at in world.query(world.components[hero], world.components['Position'])]
            manager.events.emit(KeyUp(key))
            reloader.reload()
    assert xs[0] > xs[1] < xs[2] < xs[3]
    assert caplog.messages == []


def test_a_gamepad_goes_through_the_games_states_and_the_prompts_name_its_buttons(start_manager):
    assert main(['new', '.', '--template', 'game']) == 0
    manager = start_manager(conf='.')

    def press(button):
        manager.events.emit(GamepadDown(button, pad=0))
        manager.events.emit(GamepadUp(button, pad=0))
        manager.tick()
        return manager.get(States).current

    assert [press(button) for button in ('start', 'a', 'start', 'a')] == ['title', 'playing', *['playing.paused'] * 2]
    assert manager.get('Hud').banner['prompt'] == 'Press Start to go on.'
    assert press('start') == 'playing'
    manager.run(120, until=lambda: 'playing.over' in manager.get(States))
    assert manager.get('Hud').banner['prompt'] == 'Press A to play again.'
    assert (press('a'), manager.get('Hud').score.lives) == ('playing', 3)


@pytest.mark.parametrize('template', ['basic', *GAMES])
@pytest.mark.parametrize('has_pygame', [True, False])
def test_the_next_steps_name_the_extra_if_it_is_needed_and_missing(monkeypatch, capsys, template, has_pygame):
    if not has_pygame:
        monkeypatch.setitem(sys.modules, 'pygame', None)
    assert main(['new', '.', '--template', template]) == 0
    assert ('pip install ".[pygame]"' in capsys.readouterr().out) == (template in GAMES and not has_pygame)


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
