"""Each mistake in the table is made in a new project, and must be answered with its cause and its fix."""

from pathlib import Path

import pytest
from mistakes import MISTAKES

from architect.cli import main

WARNED_AT_BOOT = [name for name, mistake in MISTAKES.items() if mistake.is_at_boot]


@pytest.fixture
def make(project, monkeypatch, capsys):
    """Makes a mistake, and runs a command. Gives its exit status, and all that it printed."""
    folder = project({}, 'first_game')
    main(['new', str(folder)])
    monkeypatch.chdir(folder)

    def run(mistake, command):
        if command.startswith('play'):
            pytest.importorskip('pygame')
        for name, old, new in mistake.edits:
            text = Path(name).read_text('utf-8') if Path(name).exists() else ''
            assert old in text
            Path(name).write_text(text.replace(old, new, 1) if old else f'{text}{new}\n', 'utf-8')
        capsys.readouterr()
        return main(command.split()), ''.join(capsys.readouterr())

    return run


@pytest.mark.parametrize('name', MISTAKES)
def test_a_mistake_is_told_its_cause_and_its_fix(name, make):
    mistake = MISTAKES[name]
    cause, fix = mistake.said
    status, printed = make(mistake, mistake.command)
    assert status == mistake.status, printed
    assert cause in printed
    assert fix in printed
    assert status or printed.count(cause) == 1


@pytest.mark.parametrize('name', WARNED_AT_BOOT)
def test_check_gives_a_warning_once_and_passes(name, make):
    status, printed = make(MISTAKES[name], 'check')
    assert (status, printed.count(MISTAKES[name].said[0])) == (0, 1), printed
    assert 'See the 1 warning above.' in printed
