"""docs/cli.md is the whole reference, so it is held against what --help prints."""

import re
from pathlib import Path

import pytest

from architect.cli import main

PAGE = (Path(__file__).parents[2] / 'docs' / 'cli.md').read_text('utf-8')
COMMANDS = re.findall(r'^\| `architect (\w+)', PAGE, re.MULTILINE)
OPTION = r'--[a-z][a-z-]*'


def help_of(capsys, *command):
    with pytest.raises(SystemExit, match='0'):
        main([*command, '--help'])
    return capsys.readouterr().out


def options_in_help(text):
    return set(re.findall(rf'^  (?:-h, )?({OPTION})', text, re.MULTILINE))


def options_in_tables(text):
    first_cells = re.findall(r'^\|(.*?)\|', text, re.MULTILINE)
    return set(re.findall(OPTION, ' '.join(first_cells)))


def test_the_page_lists_every_command_and_the_options_that_need_none(capsys):
    text = help_of(capsys)
    assert re.findall(r'^    (\w+)', text, re.MULTILINE) == COMMANDS
    assert options_in_help(text) == options_in_tables(PAGE.partition('\n## ')[0])


@pytest.mark.parametrize('command', COMMANDS)
def test_a_commands_section_lists_exactly_its_options(capsys, command):
    section = PAGE.split(f'\n## {command}\n')[1].partition('\n## ')[0]
    assert options_in_tables(section) == options_in_help(help_of(capsys, command)) - {'--help', '--traceback'}
