import subprocess
import sys
from pathlib import Path

import pygame
import pytest

from architect.cli import main

GAME = """
    from architect.host import Shape

    @Component(replicate=True)
    class Position:
        x: float = 0.0
        y: float = 0.0

    @SubsystemServer
    class Roll:
        def __init__(self, world: World):
            world.spawn(Position(), Shape('rect', 'red', (2.0, 2.0)))

        @Sched.Tick()
        @Query(Position)
        def roll(self, at, dt):
            at.x = min(at.x + 40 * dt, 45)
"""
CONF = "WINDOW_SIZE = 100, 20\nFRAME_RATE = 40\nPLUGINS = ['$vendor.appearance']"


@pytest.fixture(autouse=True)
def pygame_prompt(monkeypatch):
    monkeypatch.setenv('PYGAME_HIDE_SUPPORT_PROMPT', '')  # so that what `main` does to it is undone
    monkeypatch.delenv('PYGAME_HIDE_SUPPORT_PROMPT')


def red_columns(path):
    picture = pygame.image.load(path)
    return [x for x in range(picture.width) if picture.get_at((x, 10)) == pygame.Color('red')]


def test_frames_have_a_fixed_length_so_the_screenshot_repeats(project, architect):
    project(GAME, CONF)
    result = architect('play', '--frames', '41', '--screenshot', 'shot.png')
    assert (result.returncode, result.stdout) == (0, ''), result.stderr
    assert 'Ran 20 ticks' in result.stderr
    assert red_columns('shot.png') == [88, 89]  # half way from x = 38 to 40


def test_a_client_draws_its_servers_world_and_says_why_the_server_went(project, launch):
    watcher = """
    @SubsystemClient
    class Watcher:
        @Sched.Render()
        @Query(Position)
        def look(self, at):
            print('seen')
    """
    project(GAME + watcher, CONF + '\nRECONNECT_SECONDS = 0')
    server = launch('serve', '--port', '0', '--console')
    client = launch('play', '--connect', server.stdout.readline().split()[-1], '--screenshot', 'shot.png')
    assert client.stdout.readline() == 'seen\n'
    server.communicate('stop\n')
    _, errors = client.communicate()
    assert client.returncode == 1
    assert 'RemoteError: The server' in errors
    assert len(red_columns('shot.png')) == 2


def test_without_pygame_it_says_what_to_install(project):
    project(GAME, CONF)
    script = "import sys; sys.modules['pygame'] = None; from architect.cli import main; sys.exit(main(['play']))"
    result = subprocess.run([sys.executable, '-c', script], capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "Install the extra 'pygame'." in result.stderr


def test_a_game_is_not_left_to_run_unseen(monkeypatch, capsys):
    pygame.display.init()  # on the dummy driver, as SDL chooses where it finds no screen
    monkeypatch.delenv('SDL_VIDEODRIVER')
    Path('__init__.py').touch()
    Path('conf.py').touch()
    assert main(['play']) == 1
    assert 'There is no screen' in capsys.readouterr().err


@pytest.mark.parametrize(('name', 'words'), [('notes.txt', 'End it in one of'), ('lost/a.png', 'no such folder')])
def test_a_bad_screenshot_name_is_refused_before_the_boot(capsys, name, words):
    assert main(['play', '--screenshot', name]) == 1
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(('in_game', 'flag'), [(False, '--fullscreen'), (True, '--windowed')])
def test_the_fullscreen_flag_overrides_the_game(project, architect, in_game, flag):
    project(
        f"""
        from architect.host import Window

        @SubsystemClient
        class Options:
            def __init__(self, window: Window):
                window.fullscreen = {in_game}
        """,
        CONF,
    )
    assert architect('play', flag, '--frames', '1', '--screenshot', 'shot.png').returncode == 0
    assert (pygame.image.load('shot.png').size == (100, 20)) == in_game
