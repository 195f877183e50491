import json
import os
import shutil
import subprocess
import sys
import textwrap
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from architect.cli import main
from architect.persistent import Store

pytest.importorskip('PyInstaller')
pygame = pytest.importorskip('pygame')


def write(files, folder='.'):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), 'utf-8')


@pytest.fixture
def report():
    """What a build says that it includes, as the files in each section. It is stopped before PyInstaller runs."""

    def run(*args, libraries=False):
        code = 'import sys, architect.cli.build.steps as steps; steps.freeze = lambda *a, **k: sys.exit(0); '
        if not libraries:  # choosing them is most of the time
            code += 'steps.Libraries = lambda *a: steps.argparse.Namespace(distributions=[]); '
        command = [sys.executable, '-c', f'{code}sys.exit(steps.launcher.cli.main())', 'build', '--out', 'out', *args]
        result = subprocess.run(command, capture_output=True, encoding='utf-8', timeout=120)
        assert result.returncode == 0, result.stderr
        sections = {'warnings': result.stderr}
        for title, *rows in map(str.splitlines, result.stdout.strip().split('\n\n')):
            cells = [row.strip().rpartition('  ') for row in rows]
            paths = (Path(folder.strip(), name) for folder, _, names in cells for name in names.split(', '))
            sections[title] = {path.as_posix() for path in paths}
        return sections

    return run


def test_it_includes_what_the_conf_the_code_and_the_data_name(report, tmp_path):
    code = f"""
        def later(n, name):
            from .late import thing
            return f'steps/{{n}}.wav', name + '.ogg', 'fonts', 'hud.yaml', 'levels.cave', {str(tmp_path / 'far.png')!r}
    """
    named = {
        '__init__.py': '',
        'conf.py': "MOD_MODULES = ['rules']\nTEMPLATES = ['things/', '../shared/']",
        'rules.py': code,
        'late.py': "MAP = 'maps/one.tmx'",
        'levels/cave.py': '',
        'things/a.yaml': '{}',
        '../shared/b.yaml': '{}',
        'hud.yaml': "- {image: art/héros 1.png, width: 2}\n- image: art/ada's hat.png\n- more.json",
        'more.json': json.dumps(['art/龍.png']),
        'maps/one.tmx': '<tileset source="../../sets/r&amp;b.tsx"/><image source="../art/sky.png"/>',
        '../sets/r&b.tsx': '<image source="tiles.png"/>',
    }
    named |= dict.fromkeys(['../sets/tiles.png', 'steps/1.wav', 'music/a.ogg', 'fonts/deep/a.ttf'], '')
    named |= dict.fromkeys(['art/sky.png', 'art/héros 1.png', "art/ada's hat.png", 'art/龍.png'], '')
    unnamed = {'tool.py': "'art/draft.png'", 'art/draft.png': '', 'other/1.wav': ''}
    write(named | unnamed | {'../far.png': ''}, 'game')
    sections = report('game')
    assert sections["The game's files"] == set(named)
    assert sections['Left out: nothing names these'] == set(unnamed)
    assert 'far.png is an absolute path' in sections['warnings']


def test_saves_keys_and_tools_stay_out_even_of_a_folder_that_is_named(report):
    secrets = {'data/id': '-----BEGIN OPENSSH PRIVATE KEY-----', 'data/tls.key': '', 'data/prod.env': ''}
    unseen = ['.env', '.git/a.txt', 'env/pyvenv.cfg', 'env/a.txt', 'node_modules/a.txt', 'tests/a.txt', 'test_a.py']
    write({'conf.py': "FILES = ['data', '.env', 'a.txt']", 'data/a.txt': '', **secrets}, 'game')
    write(dict.fromkeys([*unseen, 'old/.architect-build', 'old/a.txt'], ''), 'game/data')
    Store('game/data/progress').close()
    sections = report('game', '--include', 'data/*.key')
    assert sections["The game's files"] == {'conf.py', 'data/a.txt'}
    assert sections['Left out: saves, recordings and secrets'] == {*secrets, 'data/progress'}


def test_files_can_be_added_and_left_out(report):
    write({'conf.py': "ART = 'art'", 'art/a.png': '', 'art/raw/a.psd': '', 'extra/[1].txt': '', 'b.txt': ''}, 'game')
    Store('game/levels.db').close()
    sections = report('game', '--include', 'extra/[1].txt', '--include', 'levels.db', '--exclude', '**/*.psd')
    assert sections["The game's files"] == {'conf.py', 'art/a.png', 'extra/[1].txt', 'levels.db'}
    assert sections['Left out: by --exclude'] == {'art/raw/a.psd'}


@pytest.mark.slow
def test_a_library_comes_with_the_plugin_or_the_late_import_that_needs_it(report):
    write({'conf.py': "PLUGINS = ['$vendor.physics']\ndef later():\n    import jwt"}, 'game')
    libraries = report('game', libraries=True)['Libraries']
    assert {'pymunk', 'cffi', 'PyJWT', 'pygame-ce'} <= libraries
    assert libraries.isdisjoint({'numba', 'llvmlite', 'scipy', 'redis', 'pytest'})


@pytest.mark.slow
@pytest.mark.parametrize('compiles', [True, False])
def test_numba_comes_with_a_compiled_query_that_the_boot_does_not_reach(report, compiles):
    conf = f"COMPILE_QUERIES = {compiles}\nLATER = 'boss'"
    write({'conf.py': conf, 'boss.py': "@Query('<Ball>', compiled=True)\ndef roll(self, ball): ..."}, 'game')
    assert ('llvmlite' in report('game', libraries=True)['Libraries']) == compiles


@pytest.mark.parametrize(
    ('files', 'args', 'message'),
    [
        ({'game.py': 'def broken(:'}, [], 'game.py:1'),
        ({'out/notes.txt': 'mine'}, [], "holds 'notes.txt', which is not from an earlier build"),
        ({'out/.architect-build': 'old\n', 'out/_internal/a': 'mine'}, [], "holds '_internal', which is not from"),
        ({'out': 'mine'}, [], "Can't build in out"),
        ({}, ['--include', '*.pgn'], "--include '*.pgn' matches no file"),
        ({}, ['--default-flags', '--seed 1 --watch'], "--watch is a developer's tool"),
        ({}, ['--default-flags', '--save "a'], 'No closing quotation'),
    ],
)
def test_a_mistake_stops_it_before_the_slow_part_and_nothing_is_lost(architect, files, args, message):
    write({'conf.py': "MOD_MODULES = ['game']", 'game.py': ''} | files)
    result = architect('build', '--out', 'out', *args)
    assert result.returncode
    assert message in result.stderr
    assert 'Running PyInstaller' not in result.stderr
    assert {name: Path(name).read_text() for name in files} == files


def test_without_pyinstaller_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, 'PyInstaller', None)
    assert main(['build', '--out', 'out']) == 1
    assert "Install the extra 'build'." in capsys.readouterr().err


def test_pyinstaller_can_find_the_hook():
    (point,) = [each for each in entry_points(group='pyinstaller40') if each.module.startswith('architect.')]
    assert point.name == 'hook-dirs'
    assert [Path(folder, 'hook-architect.py').is_file() for folder in point.load()()] == [True]


NAME = "Zoë's 龍 game"
GAME = {
    '__init__.py': '',
    'conf.py': f"""
        MOD_NAME = {NAME!r}
        MOD_MODULES = ['rules']
        PLUGINS = ['$vendor.appearance', '$vendor.movement', '$user.weather', 'wind']
        TEMPLATES = ['things.yaml']
        SAVE_FILE = 'saves.db'
    """,
    'things.yaml': 'hero: {components: {Transform: {}, Sprite: {image: art/hero.png}}}',
    'hud.yaml': 'widgets: [{type: label, text: Hello}]',
    'motto.txt': 'onward',
    'plugins/weather.py': "from architect import *\n@Plugin('weather')\nclass Weather(PluginBase): ...",
    'rules.py': """
        import os
        from pathlib import Path
        from architect import *
        from architect.level import Templates
        from architect.persistent import Store
        from architect.ui import UiDef, UiSubsystem

        @Component
        class Age:
            ticks: int = 0

        @Component(packed=True)
        class Ball:
            x: float = 1.0

        @UiDef('hud.yaml')
        class Hud(UiSubsystem): ...

        @Subsystem
        class Rules:
            def __init__(self, manager: SubsystemManager, world: World, templates: Templates, store: Store):
                self.manager, self.world, self.templates = manager, world, templates

            def on_ready(self):
                self.templates.spawn('hero')
                self.world.spawn(Age(), Ball())

            @Sched.Tick()
            @Query(Age)
            def grow(self, age: Age):
                age.ticks += 1
                if os.environ.get('CRASH'):
                    raise ValueError('out of cheese')

            @Sched.Tick()
            @Query(Ball, compiled=True)
            def roll(self, ball: Ball):
                ball.x = ball.x * 1.1 + 0.3

            def on_destroy(self):
                import colorsys
                with Store(Path(__file__).with_name('own.db')) as store:
                    store.set('runs', runs := store.get('runs', 0) + 1)
                queries = [(q['name'], q['mode'], q['inlining']) for q in self.manager.describe()['queries']]
                print(runs, Path('motto.txt').exists(), queries)
                print([(age.ticks, ball.x) for _, age, ball in self.world.query(Age, Ball)])
    """,
}
INSTALLED = {
    'breeze-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: breeze\nVersion: 1.0',
    'breeze-1.0.dist-info/RECORD': 'breeze/__init__.py,,',
    'breeze-1.0.dist-info/entry_points.txt': '[architect.plugins]\nwind = breeze',
    'breeze/speed.txt': '3',
    'breeze/__init__.py': """
        from importlib.metadata import version
        from pathlib import Path
        from architect import *

        SPEED = int(Path(__file__).with_name('speed.txt').read_text())

        @Plugin('wind', version=version('breeze'))
        class Wind(PluginBase): ...

        @Component
        class Leaf:
            x: int = 0

        @Subsystem
        class Gusts:
            @Sched.Tick()
            @Query(Leaf)
            def blow(self, leaf: Leaf):
                leaf.x += SPEED
    """,
}


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_a_built_game_plays_like_its_source_and_continues_from_its_save(architect, monkeypatch, tmp_path):
    write(GAME, 'source/my game')
    write(INSTALLED, 'source/installed')
    write({'.architect-build': 'old name\n_internal\n', 'old name': '', '_internal/old': '', 'README': ''}, 'out')
    Path('source/my game/art').mkdir()
    pygame.image.save(pygame.Surface((4, 4)), 'source/my game/art/hero.png')
    monkeypatch.setenv('PYTHONPATH', str(tmp_path / 'source' / 'installed'))
    flags = '--frames', '30', '--save', 'game.db'
    expected = [architect('play', *flags, cwd='source/my game').stdout for _ in range(2)]
    assert "('Gusts.blow', 'per entity', 'inlined')" in expected[0]
    assert "('Rules.roll', 'compiled', '')" in expected[0]
    assert '[(20, ' in expected[1]

    command = [sys.executable, '-m', 'architect', 'build', 'source/my game', '--out', 'out']
    built = subprocess.run([*command, '--default-flags', ' '.join(flags)], capture_output=True, encoding='utf-8')
    assert built.returncode == 0, built.stderr
    shutil.rmtree('source')
    program = tmp_path / 'out' / (f'{NAME}.exe' if sys.platform == 'win32' else NAME)
    assert set(os.listdir('out')) == {'.architect-build', program.name, '_internal', 'README'}
    contents = {path.name for path in Path('out').rglob('*')}
    assert contents.isdisjoint({'old', 'game.db', 'own.db', 'scipy', 'pymunk', 'cryptography', 'page'})

    data, cache = tmp_path / 'data' / NAME, tmp_path / 'cache'
    env = {name: value for name, value in os.environ.items() if name.startswith(('SDL_', 'SYSTEMROOT', 'PYTHONUTF8'))}
    env |= {'PATH': '', 'HOME': str(tmp_path), 'ARCHITECT_CACHE_DIR': str(cache)}
    env |= {'XDG_DATA_HOME': str(data.parent)} if sys.platform == 'linux' else {'ARCHITECT_DATA_DIR': str(data)}

    def play(folder, *args, **more):
        Path(folder).mkdir(exist_ok=True)
        return subprocess.run([program, *args], cwd=folder, env=env | more, capture_output=True, encoding='utf-8')

    first = play('first')
    assert first.stdout == expected[0], first.stderr
    program = program.rename(program.with_stem('renamed'))
    second = play('second', *flags, '--record', 'run.rec', '--screenshot', 'last.png')
    assert second.stdout == expected[1], second.stderr
    assert (os.listdir('first'), sorted(os.listdir('second'))) == ([], ['last.png', 'run.rec'])
    assert {'game.db', 'own.db'} <= set(os.listdir(data))
    assert len(list(cache.rglob('*.kernel'))) == 1

    assert "--watch is a developer's tool" in play('first', '--watch').stderr
    assert play('first', '--frames', '30', CRASH='1').returncode == 1
    error = (data / 'log.txt').read_text('utf-8').partition('ValueError: out of cheese')[2]
    assert (error.count('  at '), "raise ValueError('out of cheese')" in error) == (1, True)
    assert contents - {NAME, f'{NAME}.exe'} == {path.name for path in Path('out').rglob('*')} - {program.name}
