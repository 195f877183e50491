import gc
import weakref

import pytest

from architect import ConfError, DeclarationError, QueryError, SubsystemManager, UsageError
from architect.host import Camera
from architect.level import DataError, Templates
from architect.persistent import SaveError, Store, restore, snapshot
from architect.reload import Reloader

GAME = """
@Component
class Position:
    x: float = 0.0

class Rang(Event):
    times: int = 1

@Subsystem
class Walk:
    def __init__(self, world: World, events: Events):
        self.world, self.events = world, events
        self.speed = 1
        self.heard = []
        events.on(Rang, self.hear)

    def on_ready(self):
        self.hero = self.world.spawn(Position())

    @Sched.Tick()
    @Query('<Position>')
    def walk(self, at):
        at.x += self.speed * 1
        self.events.emit(Rang())

    def hear(self, event):
        self.heard.append('old')
"""
RAIN = """
@Component
class Cloud: ...

@Subsystem
class Rain:
    def on_ready(self):
        SubsystemManager.get_instance().world.spawn(Cloud())
"""


def xs(project):
    return [at.x for at in project.all('Position')]


@pytest.mark.parametrize('is_package', [False, True])
@pytest.mark.parametrize('packed', [False, True])
def test_an_edited_body_runs_on_the_same_world_and_clock(project, is_package, packed):
    if is_package:
        project.write('__init__.py', '')
    manager = project.start(GAME.replace('@Component', f'@Component(packed={packed})'))
    manager.tick(3)
    for factor, x in [(2, 5), (3, 8), (4, 12)]:  # within one second, and of one size, so cached bytecode would match
        project.reload(f'self.speed * {factor - 1}', f'self.speed * {factor}')
        manager.tick()
        assert xs(project) == [x]
    assert (manager.time.tick, manager.world.next_id) == (6, 2)


def test_a_listener_that_a_constructor_added_is_replaced_and_not_doubled(project):
    manager = project.start(GAME)
    manager.tick()
    project.reload("'old'", "'new'")
    manager.tick()
    assert manager.get('Walk').heard == ['old', 'new']


def test_an_attribute_keeps_its_value_unless_the_edit_changes_how_it_starts(project):
    manager = project.start(GAME)
    manager.get('Walk').speed = 7
    project.reload()
    assert manager.get('Walk').speed == 7
    project.reload('self.speed = 1', 'self.speed = 2')
    assert manager.get('Walk').speed == 2


@pytest.mark.parametrize('where', ['self.hero = ', 'self.speed = 1'])
def test_an_id_stays_right_when_the_boot_spawns_more_before_it(project, where):
    game = GAME.replace('self.heard = []', 'self.heard, self.pet = [], world.spawn(Position(50))')
    manager = project.start(game)
    project.reload(where, f'self.world.spawn(); {where}')
    assert (manager.get('Walk').pet, manager.get('Walk').hero, list(manager.world)) == (1, 2, [1, 2])


def test_attributes_that_refer_to_the_game_refer_to_the_new_one(project):
    manager = project.start("""
        from enum import Enum
        from dataclasses import dataclass

        class Mode(Enum):
            IDLE = 1
            ANGRY = 2

        @Component
        class Position:
            x: float = 0.0

        class Board:
            def __init__(self):
                self.cells = {}
            def version(self):
                return 1

        @Subsystem
        class Game:
            def __init__(self, world: World):
                self.world, self.board, self.step = world, Board(), self.idle
                self.positions = world.lookup(Position)

            def on_ready(self):
                self.at = Position()
                self.world.spawn(self.at)
                self.timer = SubsystemManager.get_instance().tick_sched.run_interval(self.idle, 1)

            def idle(self): ...

            def rage(self):
                self.at.x, self.step = 5, self.rage
                self.board.cells[0, 1] = self.shared = [Mode.ANGRY, self.board]
                return Mode
        """)
    manager.get('Game').rage()
    project.reload('return 1', 'return 2')
    game = manager.get('Game')
    assert game.at is project.all('Position')[0] is game.positions[1]
    assert (game.at.x, game.step, game.board.version(), game.timer.active) == (5, game.rage, 2, True)
    assert game.shared is game.board.cells[0, 1]
    assert game.shared[1] is game.board
    assert game.shared[0] is game.rage().ANGRY


def test_objects_whose_classes_share_a_name_are_kept_apart(project):
    project.write('film.py', '@Service\nclass Camera:\n    shots = 0')
    manager = project.start("""
        import architect.host, film

        @Subsystem
        class Camera:
            def __init__(self, other: film.Camera, view: architect.host.Camera):
                self.other, self.view, self.shots = other, view, 0
        """)
    (mine,) = manager.subsystems
    mine.shots, mine.other.shots = 1, 2
    project.reload()
    (mine,) = manager.subsystems
    assert (mine.shots, mine.other.shots, mine.view) == (1, 2, manager.get(Camera))


def test_a_subsystem_that_moves_to_another_module_keeps_its_attributes(project):
    manager = project.start(GAME)
    manager.get('Walk').speed = 7
    project.write('moved.py', GAME)
    project.reload("'game'", "'moved'", 'conf.py')
    assert (type(manager.get('Walk')).__module__, manager.get('Walk').speed) == ('moved', 7)


def test_a_service_that_was_first_used_after_the_boot_keeps_its_attributes(project):
    manager = project.start('@Service\nclass Bank:\n    gold = 0')
    manager.get('Bank').gold = 5
    project.reload()
    project.reload()
    assert manager.get('Bank').gold == 5


def test_a_late_service_that_needs_the_running_world_does_not_stop_a_reload(project):
    manager = project.start('@Service\nclass Aim:\n    def __init__(self, world: World):\n        self.at = max(world)')
    manager.world.spawn()
    manager.get('Aim')
    project.reload()
    assert manager.get('Aim').at == 1


def test_a_defaultdict_makes_objects_of_the_new_code(project):
    manager = project.start("""
        from collections import defaultdict

        class Stats:
            version = 1

        @Subsystem
        class Game:
            def __init__(self):
                self.stats, self.lives = defaultdict(Stats), defaultdict(lambda: 3)
        """)
    manager.get('Game').lives['ada'] -= 1
    project.reload('version = 1', 'version = 2')
    game = manager.get('Game')
    assert (game.stats['bo'].version, game.lives['ada'], game.lives['bo']) == (2, 2, 3)


def test_an_attribute_that_views_a_packed_component_views_the_new_one(project):
    game = GAME.replace('@Component', '@Component(packed=True)')
    manager = project.start(game.replace('spawn(Position())', 'get(self.world.spawn(Position()), Position)'))
    manager.tick(2)
    project.reload()
    manager.get('Walk').hero.x += 10
    assert xs(project) == [12]


def test_a_new_subsystem_spawns_once_and_a_removed_one_stops(project):
    manager = project.start(GAME)
    project.write('game.py', GAME + RAIN)
    project.reload()
    project.reload()
    assert (len(project.all('Cloud')), xs(project)) == (1, [0])
    project.reload(GAME[GAME.index('@Subsystem') :], '')
    manager.tick(3)
    assert (xs(project), [type(each).__name__ for each in manager.subsystems]) == ([0], ['Rain'])


def test_a_renamed_subsystem_does_not_spawn_again(project):
    project.start(GAME)
    project.reload('class Walk', 'class Stroll')
    assert xs(project) == [0]


def test_subsystems_that_were_added_and_removed_while_running_stay_so(project):
    project.write('extra.py', '@Subsystem\nclass Extra: ...')
    manager = project.start(GAME + RAIN + 'import extra')
    manager.add_subsystem(__import__('extra').Extra)
    manager.remove_subsystem(type(manager.get('Rain')))
    project.reload()
    assert [type(each).__name__ for each in manager.subsystems] == ['Walk', 'Extra']


def test_a_new_module_in_a_listed_package_is_an_edit(project):
    project.write('game/walk.py', GAME)
    project.write('conf.py', "MOD_MODULES = ['game']")
    project.write('notes.py', '')
    project.start()
    project.write('notes.py', 'unused = True')
    assert project.reloader.edits() == {}
    project.write('game/rain.py', RAIN)
    assert list(project.reloader.edits()) == [project.folder / 'game/rain.py']
    project.reload()
    assert (len(project.all('Cloud')), project.reloader.edits()) == (1, {})
    (project.folder / 'game/rain.py').unlink()
    assert project.reloader.edits() == {project.folder / 'game/rain.py': None}


@pytest.mark.parametrize(
    ('fields', 'expected'),
    [
        ('x: float = 0.0\n    y: float = 9.0', {'x': 2, 'y': 9}),
        ("far: float = field(default=0.0, renamed_from='x')", {'far': 2}),
    ],
)
@pytest.mark.parametrize('option', ['', 'persist=False', 'packed=True', 'persist=False, packed=True'])
def test_fields_change_by_the_rules_of_saves(project, fields, expected, option):
    project.start(GAME.replace('@Component', f'@Component({option})')).tick(2)
    project.reload('x: float = 0.0', fields)
    (at,) = project.all('Position')
    assert {name: getattr(at, name) for name in expected} == expected


def test_a_migration_runs_once_and_a_renamed_component_keeps_its_entities(project):
    project.start(GAME).tick(2)
    project.edit('Position', 'Place')
    project.edit('@Component', "@Component(version=2, renamed_from='Position')")
    project.reload('= 0.0', "= 0.0\n    migrate = staticmethod(lambda data, version: {'x': data['x'] * 10})")
    project.reload()
    assert [at.x for at in project.all('Place')] == [20]


def test_a_component_that_is_removed_and_brought_back_has_its_values(project):
    project.start(GAME).tick(2)
    project.write('game.py', '@Subsystem\nclass Walk: ...')
    project.reload()
    project.write('game.py', GAME)
    project.reload()
    assert xs(project) == [2]


def test_values_that_a_save_would_refuse_are_kept(project):
    project.write('parts.py', '@Component\nclass Spell:\n    cast: object\n    handle: object\n    power: int = 1')
    manager = project.start("""
        from parts import Spell

        def fire():
            return 'fire'
        """)
    handle = object()
    manager.world.spawn(__import__('parts').Spell(__import__('game').fire, handle, 3))
    project.reload("'fire'", "'ice'")
    (spell,) = project.all('Spell')
    assert (spell.cast(), spell.handle, spell.power, type(spell)) == ('ice', handle, 3, __import__('parts').Spell)


@pytest.mark.parametrize(
    ('old', 'new', 'error'),
    [
        ('def walk(self, at):', 'def walk(self, at)', SyntaxError),
        ('@Component', 'import nothing_like_it\n@Component', ModuleNotFoundError),
        ('@Component', 'raise SystemExit\n@Component', UsageError),
        ('@Subsystem', '', DeclarationError),
        ('x: float', 'far: float', SaveError),
        ('<Position>', '<Positon>', QueryError),
        ('self.speed = 1', 'self.speed = 1 / 0', ZeroDivisionError),
        ('spawn(Position())', 'spawn(Position(), Nothing())', NameError),
        ('def hear(', 'def on_load(self):\n        {}[0]\n\n    def hear(', KeyError),
    ],
)
def test_a_broken_edit_keeps_the_old_code_running_and_can_be_fixed(project, old, new, error):
    manager = project.start(GAME)
    manager.tick(2)
    with pytest.raises(error):
        project.reload(old, new)
    manager.tick()
    assert (xs(project), manager.get('Walk').heard, project.reloader.is_behind) == ([3], ['old'] * 3, True)
    project.write('game.py', GAME.replace('* 1', '* 10'))
    project.reload()
    manager.tick()
    assert (xs(project), project.reloader.is_behind) == ([13], False)


def test_code_that_fails_as_soon_as_it_runs_is_undone_with_what_it_did(project, caplog):
    manager = project.start(GAME)
    manager.tick(2)
    project.reload('self.events.emit(Rang())', 'at.x = -99; misspelled')
    manager.tick(2)
    assert xs(project) == [3]
    assert 'misspelled' in caplog.text
    assert 'the old code is back' in caplog.text


def test_a_later_error_is_logged_and_a_fix_of_another_is_not_undone_for_it(project, caplog):
    manager = project.start(GAME)
    project.reload("self.heard.append('old')", 'assert len(self.heard) < 3; self.heard.append(1)')
    manager.tick(5)
    assert 'AssertionError' in caplog.text
    project.reload('* 1', '* 10')
    manager.tick(3)
    assert xs(project) == [35]


def test_the_old_code_goes_on_with_its_old_data_if_the_files_are_written_for_the_new(project):
    project.write('things.yaml', 'dot: {components: {Position: {x: 4}}}')
    manager = project.start(GAME, "TEMPLATES = ['things.yaml']")
    project.write('things.yaml', 'dot: {components: {Position: {y: 4}, Unknown: {}}}')
    with pytest.raises(DataError, match='Unknown'):
        project.reload('x: float = 0.0', 'x: float = 0.0\n    y: float = 0.0')
    manager.get(Templates).spawn('dot')
    assert xs(project) == [0, 4]


def test_a_game_that_can_start_neither_way_stops_without_being_saved(project):
    project.write('game.py.txt', '1')
    reading = "self.speed = int(pathlib.Path(__file__ + '.txt').read_text())"
    manager = project.start('import pathlib' + GAME.replace('self.speed = 1', reading))
    project.write('game.py.txt', 'one')
    with pytest.raises(ValueError, match='one'):
        project.reload()
    assert (manager.running, manager.intact) == (False, False)


def test_the_new_boot_neither_saves_nor_loads_over_the_game(project):
    game = GAME.replace('self.hero = ', 'manager = SubsystemManager.get_instance()\n        SAVE\n        self.hero = ')
    game = 'from architect.persistent import Store\n' + game.replace('SAVE', 'pass')
    manager = project.start(game, "SAVE_FILE = 'saves.db'")
    manager.tick(2)
    manager.get(Store).save(manager)
    project.reload('pass', 'manager.between_ticks(lambda: manager.get(Store).save(manager))')
    manager.tick(2)
    manager.get(Store).load(manager)
    assert xs(project) == [2]


TIMERS = """
@Subsystem
class Waves:
    def __init__(self, ticks: TickScheduler):
        self.ticks, self.count = ticks, 0

    def on_ready(self):
        self.ticks.run_interval(self.wave, ticks=2)

    def wave(self):
        self.count += 1

    @Async
    async def celebrate(self):
        try:
            self.is_busy = True
            await wait(60)
        finally:
            self.is_busy = False
"""


@pytest.mark.parametrize('on_load', ['', '    on_load = on_ready'])
def test_a_timer_from_the_boot_runs_once_with_or_without_on_load(project, on_load):
    manager = project.start(TIMERS + on_load)
    manager.tick(4)
    project.reload()
    manager.tick(4)
    assert manager.get('Waves').count == 4


def test_what_a_reload_cannot_keep_or_apply_is_reported(project, caplog):
    manager = project.start(TIMERS)
    manager.get('Waves').celebrate()
    project.edit('\n', '\nTICK_RATE = 60\n', 'conf.py')
    project.reload('ticks=2', 'ticks=3')
    assert [record.getMessage().splitlines()[0] for record in caplog.records] == [
        'Restart the game to apply the change to TICK_RATE.',
        'The reload cancelled Waves.celebrate.',
        'Waves.on_ready has changed. To see what it now spawns, reset or restart the game.',
    ]
    assert (manager.get('Waves').is_busy, manager.conf['TICK_RATE']) == (False, 20)


def test_the_conf_is_read_again_with_its_plugins(project):
    manager = project.start(GAME, "GRAVITY, WIND, TIDE = 1, 1, 1\nHOT_RELOADABLE = ['WIND', 'TIDE']")
    manager.conf.set('WIND', 5)
    manager.conf.set('TIDE', 5)
    project.reload('1, 1, 1', "2, 1, 2\nPLUGINS = ['$vendor.health']", 'conf.py')
    assert [manager.conf[key] for key in ('GRAVITY', 'WIND', 'TIDE')] == [2, 5, 2]
    assert 'health' in manager.plugins
    with pytest.raises(ConfError, match='misspelling'):
        project.reload('PLUGINS', 'PLUGIN', 'conf.py')
    project.reload("PLUGIN = ['$vendor.health']", '', 'conf.py')
    assert 'health' not in manager.plugins


def test_a_plugin_of_the_project_provides_its_service_again(project):
    project.write(
        'plugins/eye.py',
        """
        from dataclasses import dataclass
        from architect.host import Camera

        class Eye(Camera):
            version = 1

        @Plugin('eye')
        class EyePlugin(PluginBase):
            @dataclass
            class Settings:
                size: int = 1

            def on_attach(self, manager):
                manager.provide(Camera, Eye)
        """,
    )
    manager = project.start('', "PLUGINS = ['$user.eye']")
    assert manager.get('Camera').version == 1
    project.reload('= 1', '= 2', 'plugins/eye.py')
    assert (manager.get('Camera').version, manager.plugins['eye'].settings.size) == (2, 2)


def test_reloads_change_neither_the_random_numbers_nor_a_save(project):
    game = 'import random\n' + GAME.replace('self.speed * 1', 'SubsystemManager.get_instance().random.random()')
    manager = project.start(game)
    start = snapshot(manager)
    manager.tick(6)
    undisturbed = snapshot(manager)
    restore(manager, start)
    for _ in range(3):
        project.reload()
        manager.tick(2)
    assert snapshot(manager) == undisturbed


def test_nothing_keeps_the_old_code_alive(project):
    extras = """
from typing import Optional
from architect.remote import Interpolation

@Component(replicate=True, singleton=True)
class Score:
    best: Optional[Position] = None

@Subsystem
class Uses:
    def __init__(self, world: World, smooth: Interpolation, score: Score):
        self.near = world.space(Position), world.neighbors(Position, radius=1)
        self.near[0].within((0, 0), 1)
        smooth.follow(Position)

    @Remote
    def ask(self, at: Position) -> None: ...

    @Sched.Fixed(0.05)
    @Query('<changed(Position)>')
    def notice(self, at): ...
"""
    manager = project.start(GAME.replace('= 0.0', '= 0.0\n    y: float = 0.0') + extras)
    for _ in range(2):
        manager.tick(2)
        old = weakref.ref(manager.world.components['Position'])
        project.reload()
        manager.tick(2)
        gc.collect()
        assert old() is None


def test_a_reloader_needs_a_project_that_has_not_started_and_works_between_ticks(project):
    with pytest.raises(UsageError, match='project folder'):
        Reloader(SubsystemManager())
    manager = project.start(GAME)
    with pytest.raises(UsageError, match='has not started'):
        Reloader(manager)
    manager.tick_sched.add_task(lambda dt: project.reload())
    with pytest.raises(UsageError, match='between ticks'):
        manager.tick()
