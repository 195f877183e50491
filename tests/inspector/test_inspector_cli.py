"""`--inspect` and `--console`, in real processes."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from local_redis import RedisServer

from architect import SubsystemManager
from architect.host import join, run_realtime

EXAMPLES = Path(__file__).parents[2] / 'examples'
GAME = """
    from architect import *

    @Component
    class Health:
        hp: int = 100
        tags: list[str] = field(default_factory=list)

    @Subsystem
    class Lava:
        def __init__(self, commands: Commands):
            self.commands = commands

        @Sched.Tick()
        @Query(Health)
        def burn(self, health):
            health.hp -= 1
            assert 'cursed' not in health.tags

        @Command
        def claim(self):
            self.commands.register('show', lambda: 'The show is mine.')
"""


@pytest.fixture
def launch(project):
    folder = project({'conf.py': "MOD_MODULES = ['game']\nTICK_RATE = 100", 'game.py': GAME})
    pipes = dict.fromkeys(('stdin', 'stdout', 'stderr'), subprocess.PIPE)
    with ExitStack() as stack:

        def start(*args):
            command = [sys.executable, '-m', 'architect', *map(str, args)]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, text=True, **pipes))
            stack.callback(process.kill)
            return process

        yield start


def url_of(process):
    return next(line for line in process.stderr if 'The inspector is at' in line).split()[-1]


def test_the_console_edits_and_steps_a_paused_game(launch):
    lines = [
        *('pause', 'spawn {"Health": {"hp": 9}}', 'set 1 Health.tags ["a b", "c"]', 'step 7', 'show 1'),
        *('set 1 Health.hp lots', 'set 1 hp 1', 'step x', 'spawn {', 'entities <Health>', 'despawn 1', 'entities'),
        *('claim', 'show', 'help', 'help set', 'stop'),
    ]
    process = launch('run', '--console', '--ticks', 10**9)
    shown, errors = process.communicate('\n'.join(lines), timeout=60)
    assert shown.splitlines()[1:8] == [
        'Spawned entity 1.',
        '1  Health',
        "  Health(hp=2, tags=['a b', 'c'])",
        '     1  Health: Health',
        '1 entity.',
        '0 entities.',
        'The show is mine.',
    ]
    assert ('step [ticks=1]' in shown, 'show <entity>' in shown, 'a bare word' in shown) == (True, False, True)
    for words in "hp: expected a whole number, not 'lots'", 'names no component', 'Usage: step', 'not valid JSON':
        assert words in errors
    assert process.returncode == 0


def test_a_run_of_ticks_can_be_stepped_and_its_crash_is_pushed(launch, script):
    process = launch('run', '--inspect', '--ticks', 10**9)
    ask = script(url_of(process))
    tick = ask('pause')['tick']
    entity = ask('spawn', components={'Health': {}})['entity']
    ask('step', ticks=3)
    ask.until(lambda: not ask('status')['steps_left'])
    assert (ask('status')['tick'], ask.fields(entity, 'Health')['hp']['value']) == (tick + 3, 97)
    ask('set', entity=entity, component='Health', field='tags', value=['cursed'])
    ask('resume')
    assert 'in Lava.burn' in ask.receive()['error']['traceback']
    assert process.wait(60) == 1


@pytest.mark.slow
def test_a_room_is_chosen_paused_stepped_and_slowed(launch, script):
    process = launch('serve', '--rooms', '--port', 0, '--inspect')
    ask, url = script(url_of(process)), process.stdout.readline().split()[-1]
    assert ask('games') == []
    with SubsystemManager(side='client') as one, SubsystemManager(side='client') as two:
        visits = []
        for client in one, two:
            visits.append(join(client, url, room='room', create=True))
            run_realtime(client, 60, until=visits[-1].done)
        held, other = (visit.address for visit in visits)
        assert [game['name'] for game in ask('games')] == [held, other]
        status = ask('pause', game=held)
        assert (status['players'], 'room' in status['disabled']['rewind']) == (1, True)
        assert ask('players', game=held)[0]['bytes_out'] > 0

        def let_the_other_run(ticks):
            end = ask('status', game=other)['tick'] + ticks
            ask.until(lambda: ask('status', game=other)['tick'] >= end)
            return ask('status', game=held)['tick'] - status['tick']

        ask('step', game=held, ticks=2)
        ask.until(lambda: not ask('status', game=held)['steps_left'])
        assert let_the_other_run(10) == 2
        ask('speed', game=held, speed=0.01)
        ask('resume', game=held)
        assert let_the_other_run(20) < 20
        ask('speed', game=held, speed=1)
        ask.until(lambda: let_the_other_run(1) > 30)


@pytest.mark.slow
def test_each_worker_has_a_port_of_its_own(launch, script, tmp_path):
    port = 20_000 + 2 * (os.getpid() % 5000)  # below the ports that the system hands out
    with closing(RedisServer(tmp_path)) as redis:
        process = launch('serve', '--workers', 2, '--redis', redis.url, '--port', 0, '--inspect-port', port)
        urls = [url_of(process), url_of(process)]
        assert sorted(urlsplit(url).port for url in urls) == [port, port + 1]
        assert [script(url)('games') for url in urls] == [[], []]
        process.terminate()
        process.wait(60)


@pytest.mark.slow
@pytest.mark.parametrize('example', ['dungeon', 'towers'])
def test_every_field_of_an_example_is_shown_and_taken_back_and_the_game_rewinds(launch, script, example):
    ask = script(url_of(launch('play', EXAMPLES / example, '--inspect')))
    ask('status')
    ask('step', ticks=30)
    ask.until(lambda: not ask('status')['steps_left'])
    for op in 'catalog', 'systems', 'ticks', 'events', 'conf', 'commands', 'players':
        ask(op)
    assert ask('map')['points']
    before = [ask('entity', entity=entity) for entity in (0, *(row['id'] for row in ask('entities')['rows']))]
    for entity in before:
        for component in entity['components']:
            fields = {each['name']: each['input'] for each in component['fields'] if each['input'] is not None}
            for name, text in fields.items():
                ask.send('set', entity=entity['id'], component=component['name'], field=name, text=text)
            assert [ask.receive().get('error') for _ in fields] == [None] * len(fields)
    span = ask('status')['timeline']
    assert ask('scrub', tick=span['first'])['timeline']['rewound']
    ask('step', ticks=10)
    ask.until(lambda: not ask('status')['steps_left'])
    assert ask('errors') == []


@pytest.mark.slow
@pytest.mark.parametrize('is_changed', [False, True])
def test_a_replay_is_stepped_rewound_and_watched_under_the_inspector(tmp_path, script, is_changed):
    game = """
from architect import *

@Component
class Fuse:
    left: int = 100

@Subsystem
class Burn:
    @Async
    async def on_ready(self):  # a coroutine, which a checkpoint can't bring back
        world = SubsystemManager.get_instance().world
        world.spawn(fuse := Fuse())
        while True:
            await wait()
            fuse.left -= 1
"""
    (tmp_path / 'conf.py').write_text("MOD_MODULES = ['game']\nTICK_RATE = 100")
    (tmp_path / 'game.py').write_text(game)
    command = [sys.executable, '-m', 'architect']
    subprocess.run([*command, 'run', '--ticks', '30', '--record', 'a.rec'], cwd=tmp_path, check=True, timeout=60)
    if is_changed:
        (tmp_path / 'game.py').write_text(game.replace('-= 1', '-= 1 + (fuse.left == 80)'))
    pipes = {'stdout': subprocess.PIPE, 'stderr': subprocess.STDOUT, 'text': True}
    with subprocess.Popen([*command, 'replay', 'a.rec', '--inspect'], cwd=tmp_path, **pipes) as process:
        try:
            ask = script(process.stdout.readline().split()[-1])
            assert 'paused at its start' in process.stdout.readline()

            def reach(tick):
                ask.until(
                    lambda: (status := ask('status'))['tick'] == tick and status['held'] and not status['steps_left']
                )
                return ask.fields(1, 'Fuse')['left']['value']

            assert "can't be edited" in ask.error('despawn', entity=1)
            ask('watch', entity=1, component='Fuse', field='left')
            ask('step', ticks=10)
            assert reach(10) == 90
            assert ask('scrub', tick=4)['tick'] == 4
            ask('step', ticks=3)
            assert reach(7) == 93
            last = ask('watches')[0]['changes'][-1]
            assert (last['tick'], last['by'], last['old']) == (7, 'Burn.on_ready', '94')
            ask('resume')
            assert reach(21 if is_changed else 30) == (78 if is_changed else 70)
            assert [each['type'] for each in ask('errors')] == ['ReplayMismatch'] * is_changed
            assert ask.pushes == []
        finally:
            process.terminate()
        output = process.stdout.read()
    assert ('Tick 21 differs: Fuse.left' if is_changed else 'Every tick agrees') in output
    assert process.returncode == is_changed
