import subprocess
import sys

SUITE = """
    import pytest
    from architect import Subsystem

    stopped = []

    @Subsystem
    class First:
        def on_destroy(self): stopped.append('first')

    @Subsystem
    class Broken:
        def on_destroy(self):
            stopped.append('broken')
            raise RuntimeError('no clean stop')

    def test_fails(start_manager):
        start_manager(First)
        start_manager(Broken)
        pytest.fail('on purpose')

    def test_all_were_stopped_newest_first():
        assert stopped == ['broken', 'first']
"""


def test_the_installed_fixture_stops_every_manager_though_the_test_and_a_stop_fail(project):
    folder = project({'test_suite.py': SUITE})
    command = [sys.executable, '-m', 'pytest', '-q', '-p', 'no:hypothesispytest']
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert '1 failed, 1 passed, 1 error' in result.stdout, result.stdout
    assert 'no clean stop' in result.stdout


def test_the_fixture_passes_its_arguments_on_and_the_test_may_stop_the_manager(start_manager):
    class Clock: ...

    clock = Clock()
    manager = start_manager(conf={'TICK_RATE': 5}, side='client', services={Clock: clock})
    assert (manager.running, manager.time.rate, manager.side, manager.get(Clock)) == (True, 5, 'client', clock)
    manager.stop()


def test_the_tools_need_no_pytest_and_the_plugin_loads_nothing_heavy():
    script = (
        "import sys, architect.testing; assert 'pytest' not in sys.modules\n"
        'import architect.testing.fixtures\n'
        "print(*sorted({'numpy', 'pyglm', 'rich', 'unittest.mock'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, '-c', script], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout.strip()) == (0, ''), result.stderr
