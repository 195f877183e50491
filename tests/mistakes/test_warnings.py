"""How warnings are given, and the correct programs that must get none."""

import importlib
import logging
import pkgutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import architect.plugins
from architect import (
    Conf,
    EventListener,
    Phase,
    Query,
    QueryError,
    Sched,
    Subsystem,
    SubsystemManager,
    component_info,
)
from architect.cli import main
from architect.plugins.movement import Movement, Transform

ROOT = Path(__file__).parent.parent.parent
HEAD = """\
from architect import *
from architect.host import Images

@Component
class Health: ...
@Component
class MaxHealth: ...
@Component
class Speed: ...
@Component
class Velocity: ...

@Subsystem
class Game:
    def __init__(self, events: Events, images: Images):
        self.events, self.art = events, images
"""
IDLE = '@Query(Health)\ndef heal(self, health): ...\n'
DIED = "@EventListener('died')\ndef mourn(self): ...\ndef on_update(self): self.events.emit('Died')\n"
LAVA = 'from architect import *\n@Subsystem\nclass Lava: ...\n'
GHOST = {'things.yaml': 'ghost: {components: [Sprite], image: ghost}'}

CORRECT = {
    'a query that the game calls': (IDLE + 'def on_ready(self): self.heal()', {}),
    'a query that a test calls': (IDLE, {'tests/test_game.py': 'game.heal()'}),
    'a query that a host calls by name': (IDLE, {'host.py': "getattr(game, 'heal')()"}),
    'a query that is called by a computed name': (IDLE + 'def do(self, verb): getattr(self, verb)()', {}),
    'a query in a table': (IDLE + "VERBS = {'h': heal}", {}),
    'a query on a hook': ('@Query(Health)\ndef on_update(self, health): ...', {}),
    'a listener that is added by hand': (
        'def update(self): ...\ndef on_init(self): self.events.on("x", self.update)',
        {},
    ),
    'names that contain each other': ('@Query(MaxHealth, Health)\ndef on_update(self, health, now): ...', {}),
    'names that are annotated': ('@Query(Velocity, Speed)\ndef on_update(self, speed: Velocity, top): ...', {}),
    'one abbreviation': ('@Query(Velocity, Health)\ndef on_update(self, heal, other): ...', {}),
    'dt by another name': ('def on_update(self, seconds: float): ...', {}),
    'both spellings': (DIED + "def on_destroy(self): self.events.emit('died')", {}),
    'both spellings, one computed': (DIED + "N = 'died'\ndef on_ready(self): self.events.emit(self.N)", {}),
    'numbered names': (
        "@EventListener('wave_11')\ndef a(self): ...\ndef on_ready(self): self.events.emit('wave_1')",
        {},
    ),
    'a module that a test imports': ('', {'lava.py': LAVA, 'tests/test_lava.py': 'from ..lava import *'}),
    'a module that is commented out': ('', {'lava.py': LAVA, 'conf.py': "MOD_MODULES = ['rules']  # 'lava'"}),
    'a script': ('', {'tool.py': LAVA + 'SubsystemManager(Lava)'}),
    'the bots of a load test': ('', {'bot.py': LAVA}),
    'only plugins': ('', {'conf.py': "PLUGINS = ['$vendor.health']", 'rules.py': ''}),
    'an image that is added': ("def on_init(self): self.art.add('gho' + 'st', print)", GHOST),
    'an image that is added later': ("def on_render(self): self.art.add('ghost', print)", GHOST),
    'images that are added later by computed names': ('def load(self, name): self.art.add(name, print)', GHOST),
}


@pytest.fixture
def game(project):
    def write(body='', files=None):
        files = files or {}
        conf = "MOD_MODULES = ['rules']\nPLUGINS = ['$vendor.appearance']\n"
        conf += "TEMPLATES = ['things.yaml']" if 'things.yaml' in files else ''
        return project({'__init__.py': '', 'conf.py': conf, 'rules.py': HEAD + textwrap.indent(body, '    '), **files})

    return write


@pytest.mark.parametrize('name', CORRECT)
def test_a_correct_program_gets_no_warning(name, game, caplog):
    with SubsystemManager(conf=game(*CORRECT[name])) as manager:
        manager.tick(2)
    assert caplog.messages == []


@pytest.mark.parametrize(
    'folder', [ROOT, *sorted(path.parent for path in ROOT.glob('examples/*/conf.py'))], ids=lambda path: path.name
)
@pytest.mark.slow
def test_the_demo_and_the_examples_get_no_warning(folder):
    command = [sys.executable, '-m', 'architect', 'check']
    assert subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr == ''


def test_a_new_project_gets_no_warning(project, capsys):
    folder = str(project({}, 'fresh'))
    main(['new', folder])
    assert (main(['check', folder]), capsys.readouterr().err) == (0, '')


def test_a_warning_is_logged_once_for_a_conf_and_is_a_note_of_each_manager(game, caplog):
    conf = Conf(game(IDLE))
    for _ in range(2):
        with SubsystemManager(conf=conf) as manager:
            manager.request_reset()
            manager.tick()
            assert manager.describe()['notes'] == caplog.messages
    assert [(record.name, record.levelno) for record in caplog.records] == [('architect', logging.WARNING)]


def test_only_the_first_manager_of_a_conf_reads_the_project(game, monkeypatch):
    conf, read, read_text = Conf(game(IDLE)), [], Path.read_text
    monkeypatch.setattr(Path, 'read_text', lambda path, *args: read.append(path.name) or read_text(path, *args))
    SubsystemManager(conf=conf).start().stop()
    assert 'rules.py' in read
    read.clear()
    SubsystemManager(conf=conf).start().stop()
    assert 'rules.py' not in read


def test_names_that_clients_invent_do_not_fill_the_log_of_a_server_with_many_rooms(caplog):
    conf = Conf()
    for name in ['a' + '_' * 10_000, *(f'{"_" * (i // 15)}A{"_" * (i % 15)}' for i in range(210))]:
        events = SubsystemManager(conf=conf).events
        events.on('a', print)
        events.emit(name)
    assert len(caplog.messages) == 200
    assert max(map(len, caplog.messages)) < 1000


def test_an_idle_query_is_not_judged_without_a_conf_file(caplog):
    @Subsystem
    class Game:
        @Query('<Transform>')
        def unused(self, at): ...

    SubsystemManager(Game, conf={'PLUGINS': ['$vendor.movement']}).start().stop()
    assert caplog.messages == []


@pytest.mark.parametrize(('side', 'has_pygame', 'count'), [('both', True, 1), ('server', True, 0), ('both', False, 0)])
def test_an_image_is_missed_only_where_it_could_be_drawn(side, has_pygame, count, game, caplog, monkeypatch):
    pytest.importorskip('pygame')
    if not has_pygame:
        monkeypatch.setitem(sys.modules, 'pygame', None)
    SubsystemManager(conf=game('', GHOST), side=side).start().stop()
    assert len(caplog.messages) == count


def test_unheard_names_warn_once_for_each_listener(caplog):
    @Subsystem
    class Game:
        @EventListener('player_left')
        def wave(self): ...

    with SubsystemManager(Game) as manager:
        for name in ['PlayerLeft', 'playerLeft', 'PlayerLeft', 'player_lefts', *map(str, range(100))]:
            manager.events.emit(name)
    assert ["'PlayerLeft'" in message for message in caplog.messages] == [True]


def test_a_name_is_checked_again_when_a_listener_is_added(caplog):
    with SubsystemManager() as manager:
        manager.events.emit('Died')
        manager.events.on('died', print)
        manager.events.emit('Died')
    assert len(caplog.messages) == 1


def test_a_height_that_is_no_surprise_gets_no_warning(caplog):
    with SubsystemManager(conf={'PLUGINS': ['$vendor.movement']}) as manager:
        movement = Movement()
        manager.world.spawn(movement, Transform(z=5))
        movement.move_to((1, 2, 0))
        manager.tick_sched.add_task(lambda dt: movement.move_to((3, 4, 5)))
        manager.tick()
    assert (movement.path, caplog.messages) == (((3, 4),), [])


def test_a_wrong_name_is_still_an_attribute_error():
    assert not hasattr(Phase, 'Before')
    assert not hasattr(Sched, 'tick')


def bundled_components():
    for plugin in pkgutil.iter_modules(architect.plugins.__path__):
        module = importlib.import_module(f'architect.plugins.{plugin.name}')
        for cls in (getattr(module, name) for name in module.__all__):
            is_own = getattr(cls, '__module__', '').startswith((module.__name__, 'architect.host'))
            if is_own and '__component__' in getattr(cls, '__dict__', ()) and '.' not in component_info(cls).name:
                yield component_info(cls).name, plugin.name


def test_a_query_names_the_plugin_of_every_bundled_component():
    found = dict(bundled_components())
    assert {'Health', 'Sprite', 'Transform'} <= found.keys()
    for name, plugin in found.items():
        function = Query(name)(eval('lambda self, a: None', {}))  # in a module that has imported no component
        with pytest.raises(QueryError, match=rf"Add '\$vendor\.{plugin}'"):
            SubsystemManager(Subsystem(type('Game', (), {'go': function}))).start()
