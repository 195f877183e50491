import subprocess
import sys


def test_a_second_game_is_kept_off_a_save_until_the_first_has_ended_even_by_a_kill(tmp_path):
    (tmp_path / 'conf.py').write_text('')
    command = [sys.executable, '-m', 'architect', 'run', '--save', 'game.db']
    options = {'cwd': tmp_path, 'stderr': subprocess.PIPE, 'text': True}
    with subprocess.Popen(command, **options) as first:
        try:
            assert 'Running' in first.stderr.readline()
            second = subprocess.run([*command, '--ticks', '1'], **options)
        finally:
            first.kill()
    assert second.returncode == 1
    assert 'Another game is running from game.db' in second.stderr
    assert subprocess.run([*command, '--ticks', '1'], **options).returncode == 0
