import pytest

from architect.cli import main
from architect.cli.errors import report

BURNS = """
    import json

    @Component
    class Health:
        current: float = 1.0

    @Subsystem
    class Lava:
        def __init__(self, world: World):
            world.spawn(Health())

        @Sched.Tick()
        @Query('<Health>')
        def burn(self, health):
            BODY
"""


def test_an_error_in_a_tick_shows_its_entity_and_the_users_line_alone(project, architect):
    project(BURNS.replace('BODY', "json.loads('[/red] :fire:')"))
    result = architect('run', '--ticks', '1')
    assert result.returncode == 1
    assert result.stderr.splitlines()[1:] == [
        'JSONDecodeError: Expecting value: line 1 column 2 (char 1)',
        '  in Lava.burn, on entity 1',
        '  at game.py:16, in burn',
        "    json.loads('[/red] :fire:')",
    ]


def test_a_logged_error_has_the_same_form_and_the_game_goes_on(project, architect):
    project(BURNS.replace('BODY', "raise ValueError('[/hot]')"), "ON_ERROR = 'log'")
    result = architect('run', '--ticks', '10')
    assert result.returncode == 0
    assert result.stderr.count('ValueError: [/hot]\n  in Lava.burn, on entity 1\n  at game.py:16, in burn\n') == 1
    assert '10 times' in result.stderr
    assert 'Traceback' not in result.stderr


@pytest.mark.parametrize(('args', 'conf'), [(['--traceback', 'run'], ''), (['run', '--traceback'], "ON_ERROR = 'log'")])
def test_traceback_shows_the_frameworks_frames_too(project, architect, args, conf):
    project(BURNS.replace('BODY', '1 / 0'), conf)
    stderr = architect(*args, '--ticks', '1').stderr
    assert 'Traceback (most recent call last)' in stderr
    assert '<architect' in stderr or 'passes.py' in stderr


@pytest.mark.parametrize(
    ('game', 'conf', 'expected'),
    [
        (BURNS.replace('<Health>', '<Helth>'), '', "Lava.burn (game.py:13) asks for 'Helth'"),
        ('\nif True\n    pass', '', "SyntaxError: expected ':'\n  at game.py:2\n    if True\n           ^\n"),
        ('\nimport no_such_thing', '', "'no_such_thing'\n  at game.py:2\n    import no_such_thing\n"),
        ('', 'SEED = nothing', "'nothing' is not defined\n  at conf.py:2\n"),
        ('', "PLUGINS = 'one.name'", 'PLUGINS (conf.py:2) must be a list'),
        ('\nimport rich.color\nrich.color.Color.parse("x")', '', 'is not a valid color\n  at game.py:3\n'),
        ('\ndef dig():\n    dig()\ndig()', '', '  at game.py:3, in dig\n    dig()\n  at game.py:4\n'),
        (
            '\ntry:\n    {}[1]\nexcept KeyError as error:\n    raise OSError("no map") from error',
            '',
            'Caused by KeyError: 1\n  at game.py:3\n',
        ),
        ('\nraise ExceptionGroup("both", [KeyError(1), OSError(2)])', '', 'KeyError: 1\nIncluding OSError: 2\n'),
    ],
    ids=['query', 'syntax', 'import', 'conf code', 'conf value', 'library', 'recursion', 'cause', 'group'],
)
def test_a_mistake_at_boot_fails_the_check_and_points_at_its_line(project, architect, game, conf, expected):
    project(game, conf)
    result = architect('check')
    assert (result.returncode, result.stdout) == (1, '')
    assert expected in result.stderr
    places = [line.split()[1] for line in result.stderr.splitlines() if line.startswith('  at ')]
    assert all(place.startswith(('game.py:', 'conf.py:')) for place in places)


@pytest.mark.parametrize('command', ['run', 'check'])
def test_a_folder_without_a_project_says_how_to_make_one(capsys, command):
    assert main([command]) == 1
    assert 'architect new DIR' in capsys.readouterr().err


@pytest.mark.parametrize(('file', 'is_shown'), [('contextlib.py', False), ('json/tool.py', False), ('yaml/a.py', True)])
def test_a_built_game_shows_no_frame_of_the_standard_library(capsys, file, is_shown):
    try:
        exec(compile('1 / 0', file, 'exec'))  # PyInstaller makes a library's paths relative
    except ZeroDivisionError as error:
        report(error.with_traceback(error.__traceback__.tb_next), full=False)
    assert (file.rpartition('/')[2] in capsys.readouterr().err) == is_shown
