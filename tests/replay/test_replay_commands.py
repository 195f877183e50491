"""`--record` and `architect replay`, each in a process of its own."""

import contextlib
import signal
import sys
import time
from pathlib import Path

import pygame
import pytest

from architect import Conf, SubsystemManager
from architect.cli import main
from architect.host import join, open_window
from architect.plugins.health import Health
from architect.remote import Connected, Rpc
from architect.remote.endpoint import Endpoint
from architect.replay import record, replay
from architect.ui import Screens

DUNGEON = Path(__file__).parents[2] / 'examples' / 'dungeon'

COUNTER = """
    from architect import *

    @Component
    class Fuse:
        left: int = 5

    @Subsystem
    class Burning:
        def __init__(self, world: World):
            world.spawn(Fuse())

        @Sched.Tick()
        @Query('<Fuse>')
        def burn(self, fuse: Fuse):
            fuse.left -= 1
            print(10 // fuse.left)
"""


def agreed(done):
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith('Every tick agrees.\n')
    return int(done.stdout.splitlines()[-1].split()[1].replace(',', ''))


def wait_for(text, stream):
    return next(line for line in stream if text in line)


@pytest.mark.parametrize(
    ('arguments', 'message'),
    [
        (['run', '--watch', '--record', 'x.rec'], "--record can't be used with --watch"),
        (['serve', '--rooms', '--port', '0', '--record', 'x.rec'], 'serve it without rooms'),
        (['run', '--record', 'conf.py'], 'not a recording'),
        (['replay', 'conf.py'], 'is not a recording'),
    ],
)
def test_what_cannot_work_is_refused(project, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(project({'conf.py': 'SEED = 1'}))
    assert main(arguments) == 1
    assert message in capsys.readouterr().err
    assert (Path('conf.py').read_text(), Path('x.rec').exists()) == ('SEED = 1', False)


def test_a_crash_replays_with_the_same_error_and_a_changed_line_is_reported(project, file, capsys, architect):
    game = project({'conf.py': "MOD_MODULES = ['fuse']", 'fuse.py': COUNTER})
    assert main(['run', str(game), '--ticks', '9', '--record', str(file)]) == 1
    capsys.readouterr()
    assert main(['replay', str(file), str(game)]) == 1
    shown = capsys.readouterr().err
    assert 'ZeroDivisionError' in shown
    assert 'in tick 5. The recorded run ended there too, with the same error.' in shown
    project({'fuse.py': COUNTER.replace('-= 1', '-= 1 + (fuse.left == 3)')})
    done = architect('replay', file, game)
    assert done.returncode == 1
    assert 'Tick 3 differs: Fuse.left of entity 1.\n  recorded: 2\n  replayed: 1\n' in done.stderr


@pytest.mark.slow
def test_a_killed_run_replays_with_its_save_and_its_console(market, file, architect, launch, tmp_path):
    save = tmp_path / 'mine.db'
    assert architect('run', market, '--ticks', 30, '--save', save).returncode == 0
    game = launch('run', market, '--save', save, '--autosave', '0.1', '--console', '--record', file)
    for line in 'do s', 'despawn 3', 'do l', 'do t', 'nonsense', 'help':
        print(line, file=game.stdin, flush=True)
        time.sleep(0.1)
    wait_for('do', game.stdout)
    size = file.stat().st_size
    while file.stat().st_size < size + 500:
        time.sleep(0.05)
    game.kill()
    game.wait()
    before = {path: path.read_bytes() for path in tmp_path.glob('mine.db*')}
    done = architect('replay', file, market)
    assert agreed(done) > 0
    assert 'was killed' in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.glob('mine.db*')} == before
    assert not (market / 'market.db').exists()


@pytest.mark.slow
def test_the_dungeon_played_alone_replays_without_a_display_until_a_line_changes(file, architect, project):
    manager = SubsystemManager(conf=Conf(DUNGEON, overrides={'SEED': None}))
    with record(manager, file), open_window(manager) as window:

        def wait(seconds):
            for _ in range(round(seconds / 0.04)):
                if manager.running:
                    window.frame(0.04)

        def press(key, seconds=0.0):
            codes = {'key': pygame.key.key_code(key), 'scancode': getattr(pygame, f'KSCAN_{key.upper()}'), 'mod': 0}
            for kind, pause in (pygame.KEYDOWN, seconds), (pygame.KEYUP, 0.2):
                pygame.event.post(pygame.Event(kind, codes))
                wait(pause)

        def click(widget):
            for kind in pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP:
                pygame.event.post(pygame.Event(kind, button=1, pos=widget.rect.center))
            wait(0.2)

        wait(0.3)
        for key in 'e', '1', 't':
            press(key)
        rows = manager.get('Trade').widget('wares').children
        click(next(row for row in rows if row.item.owned).widget('sell'))
        assert manager.get('Me').notice.startswith('Sold Potion')
        sold_at = manager.time.all_ticks
        press('e')
        press('d', 2)
        press('q')
        press('space', 1)
        press('escape')
        assert [type(screen).__name__ for screen in manager.get(Screens).stack] == ['Pause']
        click(manager.get('Pause').widget('restart'))
        press('w', 0.5)
        press('escape')
        click(manager.get('Pause').widget('quit'))
        assert not manager.running
    assert agreed(architect('replay', file, DUNGEON)) == manager.time.all_ticks

    files = {path.relative_to(DUNGEON): path.read_bytes() for path in DUNGEON.rglob('*.*') if path.suffix != '.pyc'}
    rules = Path('server', 'actions.py')
    files[rules] = files[rules].replace(b'velocity.x, velocity.y = speed *', b'velocity.x, velocity.y = 1 + speed *')
    done = architect('replay', file, project(files, 'changed'))
    assert done.returncode == 1
    assert int(done.stderr.partition('Tick ')[2].split()[0]) in range(sold_at + 4, sold_at + 8)
    assert 'Transform.x of entity' in done.stderr
    assert 'Velocity.x' in done.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == 'win32', reason='It stops the server with SIGTERM.')
def test_the_dungeon_served_to_four_bots_replays_with_a_drop_and_a_resume(file, architect, launch):
    server = launch('serve', DUNGEON, '--port', 0, '--seed', 5, '--record', file)
    url = wait_for('Listening on', server.stdout).split()[-1]
    resumed = []
    with contextlib.ExitStack() as stack:
        confs = [Conf(DUNGEON, overrides={'SEED': seed, 'MOD_CLIENT_MODULES': ['bot']}) for seed in range(4)]
        bots = [stack.enter_context(SubsystemManager(conf=conf, side='client')) for conf in confs]

        def play_until(condition):
            deadline = time.monotonic() + 60
            while not condition():
                assert time.monotonic() < deadline
                time.sleep(0.05)
                for bot in bots:
                    bot.tick()

        for bot in bots:
            join(bot, url)
        play_until(lambda: all(bot.get(Rpc).entity for bot in bots))
        bots[2].events.on(Connected, lambda event: resumed.append(event.resumed))
        bots[2].get(Endpoint).client.connection.link.close()
        play_until(lambda: resumed)
        play_until(lambda: any(health.fraction < 1 for _, health in bots[2].world.query(Health)))
        heroes = [bot.get(Rpc).entity for bot in bots]
        server.send_signal(signal.SIGTERM)
        assert 'It will hold any logins' in server.communicate(timeout=60)[1]
    assert resumed == [True]
    assert agreed(architect('replay', file, DUNGEON)) == (result := replay(file, DUNGEON)).ticks
    assert all(hero in result.world for hero in heroes)
