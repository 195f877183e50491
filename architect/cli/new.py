"""Make a small project with a passing test. It never overwrites a file."""

import argparse
import keyword
import os
import shlex
import subprocess
import sys
from contextlib import ExitStack
from importlib import resources
from importlib.util import find_spec
from pathlib import Path

from ..base.errors import UsageError
from ..base.source import place
from .terminal import out

_FILES = {
    'basic': ('components.py', 'systems.py'),
    'game': ('components.py', 'rules.py', 'view.py', 'controls.yaml', 'hud.yaml'),
    'online': ('shared.py', 'server.py', 'client.py', 'controls.yaml', 'hud.yaml'),
}
_TOGETHER = """
To play together, run each of these in a terminal of its own:

  architect serve
  architect play --connect ws://127.0.0.1:8765 --login ann
  architect play --connect ws://127.0.0.1:8765 --login bob --latency 150"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('folder', metavar='DIR', help='where to put it; made if it is missing')
    parser.add_argument(
        '--template',
        choices=_FILES,
        default='basic',
        help='basic, the default, has no window; game is for one player; online is for several',
    )


def execute(args: argparse.Namespace) -> int:
    if not args.folder.strip():
        raise UsageError('The project needs a folder.\n  For this one, write: architect new .')
    folder = Path(os.path.abspath(os.path.expanduser(args.folder)))
    if any(part in str(folder) for part in ('[', '::')):
        raise UsageError(f"pytest can't run in {folder}, because of its '[' or '::'.\n  Choose another folder.")
    files = _template(args.template, folder.name)
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise UsageError(f'{folder} already has {", ".join(taken)}, so nothing was written.\n  Choose another folder.')
    try:
        _write(folder, files)
    except OSError as error:
        raise UsageError(f"Can't make a project in {folder}: {error.strerror}.\n  Choose another folder.") from None
    out.print(f'Made {", ".join(files)} in {folder}. Next:\n')
    if folder != Path.cwd():
        out.print(f'  cd {_quoted(place(folder))}')
    has_window = args.template != 'basic'
    out.print(f'  architect {"play --watch" if has_window else "run"}\n  pytest')
    if args.template == 'online':
        out.print(_TOGETHER)
    if has_window and find_spec('pygame') is None:
        out.print('\nTo play, first install the pygame extra. In a clone of Architect, run: pip install ".[pygame]"')
    if 'tests/__init__.py' not in files:
        out.print(
            f"\nPython can't import {folder.name!r} as this package, so its tests must find classes by name. To import"
            '\nthem instead, give the folder a name such as my_game, and add an empty tests/__init__.py.'
        )
    return 0


def _quoted(path: str) -> str:
    return subprocess.list2cmdline([path]) if sys.platform == 'win32' else shlex.quote(path)


def _template(template: str, project_name: str) -> dict[str, str]:
    source = resources.files(f'{__package__}.template.{template}')
    names = ('__init__.py', 'conf.py', *_FILES[template], 'tests/test_game.py')
    files = {name: source.joinpath(Path(name).name).read_text('utf-8') for name in names}
    files['conf.py'] = files['conf.py'].replace("MOD_NAME = 'game'", f'MOD_NAME = {project_name!r}')
    if _can_be_imported(project_name):
        files['tests/__init__.py'] = ''  # so that tests can write `from ..components import Ball`
    return files


def _can_be_imported(name: str) -> bool:
    return name.isidentifier() and name != 'tests' and not keyword.iskeyword(name) and find_spec(name) is None


def _write(folder: Path, files: dict[str, str]) -> None:
    """Writes all of the files or none, so that a failed attempt leaves nothing that would block the next one."""
    with ExitStack() as undo:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open('x', encoding='utf-8') as file:
                undo.callback((folder / name).unlink)
                file.write(text)
        undo.pop_all()
