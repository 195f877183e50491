import json
import signal
import sys

import pytest

GAME = """
@Subsystem
class Game:
    def __init__(self, time: Time):
        self.time = time

    def on_update(self):
        if self.time.tick == 2:
            print('ticking')

    @Command(permission='admin')
    def divide(self, a: int, b: int):
        self.time.paused = True
        return a // b

    @Command
    @Async
    async def later(self):
        await wait(0.01)
        return 'done'
"""


def test_the_console_runs_lines_while_paused_and_outlives_their_errors(project, launch):
    project(GAME, 'TICK_RATE = 200')
    process = launch('run', '--console')
    assert process.stdout.readline() == 'ticking\n'
    process.stdin.write('later\n')
    process.stdin.flush()
    assert process.stdout.readline() == 'done\n'
    stdout, stderr = process.communicate('divide 1 0\r\nnope\n' + 'divide 6 2\n' * 250 + 'stop')
    assert (process.returncode, stdout) == (0, '3\n' * 250)
    assert 'ZeroDivisionError' in stderr
    assert "There is no command 'nope'" in stderr


@pytest.mark.parametrize('encoding', ['utf-8-sig', 'utf-16'])
def test_the_console_runs_a_script_as_windows_saves_it(project, launch, monkeypatch, encoding):
    monkeypatch.setenv('PYTHONIOENCODING', 'cp1252')
    project(GAME + '\n    @Command\n    def code(self, letter: str):\n        return ord(letter)\n', 'TICK_RATE = 200')
    process = launch('run', '--console')
    process.stdin.buffer.write('code é\r\nstop\r\n'.encode(encoding))
    assert '233' in process.communicate()[0].split()


@pytest.mark.skipif(sys.platform == 'win32', reason='needs POSIX signals')
@pytest.mark.parametrize('ended', [True, False])
def test_ctrl_c_stops_the_game_whether_or_not_the_input_has_ended(project, launch, ended):
    project(GAME)
    process = launch('run', '--console')
    if ended:
        process.stdin.close()
        assert any('input has ended' in line for line in process.stderr)
    assert process.stdout.readline() == 'ticking\n'
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0


def test_the_profile_and_the_trace_are_given_even_after_an_error(project, architect, tmp_path):
    project(GAME.replace("print('ticking')", '1 / 0'))
    result = architect('run', '--ticks', '5', '--profile', '--trace', 'trace.json')
    assert result.returncode == 1
    rows = [line.split() for line in result.stdout.splitlines()[1:]]
    assert [(row[0], row[-1]) for row in rows] == [('2', '(tick)'), ('2', 'Game.on_update')]
    assert len(json.loads((tmp_path / 'trace.json').read_text())['traceEvents']) == 5


def test_a_trace_that_cannot_be_written_is_refused_before_the_run(project, architect):
    project(GAME)
    result = architect('run', '--ticks', '5', '--trace', 'missing/trace.json')
    assert (result.returncode, result.stdout) == (1, '')
    assert "Can't write the trace" in result.stderr
