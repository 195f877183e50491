import pytest


def test_check_lists_tasks_in_running_order_and_each_query_without_a_tick(project, architect):
    project(
        """
        @Component
        class Body:
            pass

        @Subsystem
        class Game:
            def __init__(self, world: World):
                world.spawn(Body())

            @Sched.Tick(after='Game.early', always=True)
            def late(self):
                raise AssertionError

            @Sched.Tick(when=lambda: True)
            def early(self): ...

            @Sched.Fixed(0.5)
            @Query('<+Body>')
            def slow(self): ...

            @Sched.Render()
            def draw(self): ...
        """,
        "MOD_NAME = '[/bold]'",
    )
    result = architect('check')
    assert result.returncode == 0
    assert result.stdout.split('\n\n') == [
        'Plugins, in attach order\n  event  1.0.0  $vendor.event',
        'Subsystems\n  Game  game.py:6',
        'Each tick (20 Hz)\n'
        '  Update  Game.early  game.py:15  conditional\n'
        '  Update  Game.late   game.py:11  also while paused',
        'Every 0.5 s\n  Update  Game.slow  game.py:18',
        'Each frame\n  Update  Game.draw  game.py:22',
        'Queries\n  Game.slow  <+Body>  per entity  1 match  inlined',
        '[/bold] 0.0.0 boots and stops without errors.\n',
    ]


def test_check_fails_on_an_error_that_the_project_would_only_log(project, architect):
    project(
        """
        @Subsystem
        class Game(ServerSubsystem):
            def on_ready(self):
                self.events.emit('Begun')

            @EventListener('Begun')
            def begin(self):
                raise ValueError('no level')
        """,
        "ON_ERROR = 'log'",
    )
    result = architect('check')
    assert result.returncode == 1
    assert 'ValueError: no level' in result.stderr


def sections(result):
    assert result.returncode == 0, result.stderr
    return {title: rows for title, *rows in map(str.splitlines, result.stdout.split('\n\n'))}


def test_check_notes_what_would_never_run_or_could_not_spawn(project, architect, tmp_path):
    project(
        """
        from architect.remote import Interpolation

        @Component
        class Tower:
            cost: int

        @Subsystem
        class Game:
            def __init__(self, smooth: Interpolation): ...

            @Query(Tower)
            def fire(self, tower): ...

            @EventListener('Sold')
            @Query(Tower)
            def sell(self, tower): ...

            @Command(permission='admin')
            def give(self, gold: int): ...
        """,
        "TEMPLATES = ['towers.yaml']\nPLUGINS = ['$vendor.health']",
    )
    (tmp_path / 'towers.yaml').write_text('free: {components: [Tower]}\narrow: {extends: free, cost: 1}')
    for name in ('creeps.py', 'test_creeps.py'):
        (tmp_path / name).write_text('1 / 0\n@architect.Subsystem()\nclass Creeps: ...')
    result = architect('check')
    found = sections(result)
    assert [row.split()[0] for row in found['Queries'] if 'not scheduled' in row] == ['Game.fire']
    assert found['Text commands'] == ["  give <gold>  Game.give  needs 'admin'"]
    assert found['Notes'] == [
        '  creeps.py declares Creeps, but the conf does not list it.',
        '  towers.yaml:1: free lacks Tower.cost, which each spawn must then give.',
    ]
    assert found['Subsystems'][0].split() == ['HealthSystem', '$vendor.health']
    assert [word for word in ('Endpoint', 'Logins', 'interpolation.py') if word in result.stdout] == []


@pytest.mark.parametrize(
    ('mark', 'logins'),
    [
        ('', 'Anyone may join: no method is marked @Authenticate.'),
        ('@Authenticate', 'Game.admit (game.py:8) checks them.'),
    ],
)
def test_check_lists_remote_methods_and_says_who_checks_logins(project, architect, mark, logins):
    project(
        f"""
        from architect.remote import Authenticate
        @SubsystemServer
        class Game:
            @Remote
            def attack(self) -> None: ...

            {mark}
            def admit(self, credentials: str) -> bool: ...
        """
    )
    found = sections(architect('check'))
    assert (found['Remote methods'], found['Logins']) == (['  Game.attack  game.py:5'], [f'  {logins}'])
    assert found['Each tick (20 Hz)'][0].split()[:3] == ['Receive', 'Endpoint._receive', 'architect']


def test_check_knows_of_a_lobbys_login_and_leaves_a_kinds_own_save_file_alone(project, architect, tmp_path):
    project(
        """
        from architect.persistent import Store
        @SubsystemServer
        class Game:
            def __init__(self, store: Store):
                store.set('has booted', True)

            @Remote
            def attack(self) -> None: ...
        """,
        "PLUGINS = ['$vendor.accounts']\nPLUGIN_SETTINGS = {'accounts': {'required': True}}\n"
        "ROOMS = {'town': {'seats': 2, 'conf': {'SAVE_FILE': 'own.db'}}}",
    )
    assert sections(architect('check'))['Logins'] == ['  town  The lobby checks them.']
    assert list(tmp_path.glob('*.db')) == []


def test_check_lists_data_files_of_every_format_and_names_those_that_it_skips(project, architect, tmp_path):
    project('\n@Component\nclass Mob:\n    hp: int = 1', "TEMPLATES = ['data']")
    (tmp_path / 'data').mkdir()
    for name, text in {'a.csv': 'id,Mob.hp\na,5', 'b.toml': 'b.Mob.hp = "lots"', 'c.xlsx': ''}.items():
        (tmp_path / 'data' / name).write_text(text)
    result = architect('check')
    assert (result.returncode, 'a.csv' in result.stdout, 'b.toml' in result.stdout) == (0, True, False)
    assert 'b.toml:1: b.Mob.hp: expected a whole number' in result.stderr
    assert 'c.xlsx: skipped: an Excel workbook' in result.stderr


def test_check_names_the_place_of_a_task_that_is_a_partial(project, architect):
    project(
        """
        from functools import partial

        def blow(wind, dt): ...

        @Subsystem
        class Weather:
            def __init__(self, ticks: TickScheduler):
                ticks.add_task(partial(blow, 3))
        """
    )
    assert '  Update  blow  game.py:4' in architect('check').stdout.splitlines()


def test_check_prints_the_sections_and_notes_that_a_game_adds(project, architect):
    project(
        """
        @Subsystem
        class Game:
            def __init__(self, manager: SubsystemManager):
                manager.add_section('Waves', lambda: [{'name': 'first', 'size': 3}, 'boss'])
                manager.add_section('notes', lambda: ['The boss has no loot.'])
        """
    )
    found = sections(architect('check'))
    assert (found['Waves'], found['Notes']) == (['  first  3', '  boss'], ['  The boss has no loot.'])
