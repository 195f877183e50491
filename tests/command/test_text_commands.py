import contextlib
import enum
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import (
    Async,
    Command,
    CommandError,
    Commands,
    Component,
    DeclarationError,
    Entity,
    Query,
    Sender,
    Subsystem,
    SubsystemManager,
    UsageError,
    wait,
)

ADMIN = Sender('root', ['admin'])


class Mode(enum.Enum):
    EASY = 1
    HARD = 2


@Subsystem
class Cheats:
    @Command
    def give(self, target: Entity, item: str, count: int = 1):
        """Gives an item.

        It goes in the bag."""
        return target, item, count

    @Command('tell')
    @Command()
    def say(self, sender, *words):
        return [sender.name, *words]

    @Command
    def mode(self, mode: Mode = Mode.EASY, side: Literal['red', 'blue'] = 'red', times=1):
        return mode, side, times

    @Command
    def blast(self, at: int | str | None, *, radius: float = 1.0, dry_run: bool = False):
        return at, radius, dry_run

    @Command(permission='admin')
    def crash(self):
        return 1 / 0


def run(line, sender=None):
    with SubsystemManager(Cheats) as manager:
        return manager.get(Commands).execute(line, sender)


@pytest.mark.parametrize(
    ('line', 'result'),
    [
        ('give 7 sword 2', (7, 'sword', 2)),
        (' /GIVE 7 12\r\n', (7, '12', 1)),
        ('give "7" \'long "x" sword\'', (7, 'long "x" sword', 1)),
        (r'say C:\new\one "D:\my games\" #1', ['anonymous', r'C:\new\one', 'D:\\my games\\', '#1']),
        ('tell it\'s 5" --long ""', ['anonymous', "it's", '5"', '--long', '']),
        ('mode hard blue 3', (Mode.HARD, 'blue', 3)),
        ('blast --dry-run -7 --radius 2', (-7, 2.0, True)),
        ('blast "7"', ('7', 1.0, False)),
        ('blast "--radius"', ('--radius', 1.0, False)),
        ('blast null', (None, 1.0, False)),
        ('  ', None),
    ],
)
def test_words_are_read_as_the_types_of_the_parameters(line, result):
    assert run(line) == result


@pytest.mark.parametrize(
    ('line', 'message'),
    [
        ('giv 7', "Did you mean 'give'?"),
        ('give 7', 'give needs <item>.\n  Usage: give <target> <item> [count=1]'),
        ('give me sword', "target: expected an entity id, not 'me'."),
        ('give 7 sword 1 more', "'more' is one word too many."),
        ('give 7 "sword', 'never closed'),
        ('mode herd', "Did you mean 'HARD'?"),
        ('blast 1 --radius nan', 'a finite number'),
        ('blast 1 --radius', '--radius needs a value'),
        ('blast 1 --dryrun', "Did you mean '--dry-run'?"),
        ('crash', "needs the permission 'admin', which anonymous lacks"),
        ('help crash', 'needs the permission'),
        ('crsh', "'help' lists the commands"),
        pytest.param('say ' + 'a' * 10_000, 'longer than', id='long'),
    ],
)
def test_a_bad_line_is_explained(line, message):
    with pytest.raises(CommandError) as caught:
        run(line)
    assert message in str(caught.value)


def test_any_line_either_runs_or_raises_a_command_error():
    words = st.text('"\' \\-1e.x\n\0é', max_size=6) | st.sampled_from(['--radius', '1e999', 'null'])

    @settings(derandomize=True, deadline=None)
    @given(st.sampled_from(['give', 'say', 'mode', 'blast', 'help']), st.lists(words, max_size=4))
    def check(name, rest):
        with contextlib.suppress(CommandError):
            assert commands.execute(' '.join([name, *rest])) is not None

    with SubsystemManager(Cheats) as manager:
        commands = manager.get(Commands)
        check()


def test_help_lists_only_what_the_sender_may_run():
    assert 'crash' not in run('help')
    assert 'crash' in run('help', Sender('console', ['*']))
    assert 'blast <at> [--radius <radius>] [--dry-run]' in run('help')
    assert 'true or false' not in run('help blast')
    assert 'It goes in the bag.\n  target  an entity id' in run('help give')


def test_a_handlers_error_reaches_the_caller_with_a_note():
    with pytest.raises(ZeroDivisionError) as caught:
        run('crash', ADMIN)
    assert caught.value.__notes__ == ["in Cheats.crash, for the command 'crash'"]


def test_permissions_given_as_one_string_are_refused():
    with pytest.raises(UsageError):
        Sender('guest', 'not-admin')


def test_async_and_query_methods_can_be_commands():
    @Component
    class Health:
        current: int = 1

    @Subsystem
    class Tools:
        @Async
        @Command
        async def later(self, seconds: float):
            await wait(seconds)
            return seconds

        @Command
        @Query(Health)
        def heal(self, health, dt):
            health.current = 100

    with SubsystemManager(Tools) as manager:
        entity, commands = manager.world.spawn(Health()), manager.get(Commands)
        commands.execute('heal')
        assert manager.world.get(entity, Health).current == 100
        assert commands.execute('help heal') == 'heal'
        future = commands.execute('later 0.1')
        assert not future.done()
        manager.run(0.2)
        assert future.result() == 0.1


def test_commands_end_with_their_subsystem_and_return_after_a_reset():
    @Subsystem
    class Tools:
        def __init__(self, commands: Commands):
            commands.register('double', lambda x=0: 2 * x)

    with SubsystemManager(Tools, Cheats) as manager:
        commands = manager.get(Commands)
        manager.request_reset()
        manager.tick()
        assert (commands.execute('double 4'), commands.execute('give 1 x')) == (8, (1, 'x', 1))
        manager.remove_subsystem(Tools)
        manager.remove_subsystem(Cheats)
        assert commands.execute('help') == 'help [command]  Lists the commands, or explains one.'


def test_mistakes_in_a_declaration_are_boot_errors():
    def many(self, ids: list[int] | None): ...
    def options(self, **options): ...
    def unknown(self, x: 'Nowhere'): ...  # noqa: F821
    def help(self): ...
    async def undriven(self): ...

    mistakes = {many: 'one word', options: 'Name each', unknown: 'annotation', help: 'Two commands', undriven: '@Async'}
    for function, message in mistakes.items():
        cls = Subsystem(type('Tools', (), {function.__name__: Command(function)}))
        with pytest.raises(DeclarationError, match=message):
            SubsystemManager(cls).start()


@pytest.mark.parametrize('options', [{'name': 'a b'}, {'name': '/a'}, {'permission': True}, {'permision': 'x'}])
def test_bad_options_are_refused(options):
    with pytest.raises(DeclarationError):
        Command(**options)
