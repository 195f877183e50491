"""The steps of a build: boot the game, choose its files and libraries, run PyInstaller, and try the program."""

import argparse
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ...base.errors import UsageError
from ...core.config.conf import Conf
from ...core.manager import SubsystemManager
from ...level import DataFiles
from ..terminal import Row, as_text, counted, err, out, print_section
from . import launcher
from .files import GameFiles
from .libraries import Libraries
from .output import Output
from .pyinstaller import freeze

_TRIAL_SECONDS = 600
_MOST_NAMED = 12


def build(args: argparse.Namespace) -> None:
    flags = _default_flags(args.default_flags)
    with TemporaryDirectory() as temporary:
        scratch, modules_before = Path(temporary), set(sys.modules)
        conf = Conf(args.project, overrides={'ON_ERROR': 'raise', 'SAVE_FILE': scratch / 'saves.db'})
        name = _program_name(conf)
        output = Output(Path(args.out), f'{name}.exe' if sys.platform == 'win32' else name)

        manager = SubsystemManager(conf=conf)
        with manager.get(DataFiles).collecting(), manager:
            data_files = manager.get(DataFiles).paths()
        files = GameFiles(conf, data_files, args.include, args.exclude)
        libraries = Libraries(conf, files, modules_before)
        _print_contents(files, libraries)

        err.print('Running PyInstaller, which takes a minute or so.', style='dim')
        built = freeze(scratch, name, flags, files, libraries, one_file=args.one_file, terminal=args.terminal)
        program = output.replace_with(built)
        _try(program, scratch)
    out.print(f'Built {as_text(str(program))}, {output.size() / 1e6:,.0f} MB in all.', style='green')


def _default_flags(text: str) -> list[str]:
    try:
        flags = shlex.split(text)
    except ValueError as error:
        raise UsageError(f"--default-flags {text!r} can't be split into options: {error}.") from None
    launcher.parse('--default-flags', flags)
    return flags


def _program_name(conf: Conf) -> str:
    """It also names the folder of saves, so games without a MOD_NAME must not all be 'game'."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]', '', conf.given.get('MOD_NAME', '')).strip('. ')
    return name or conf.folder.name


def _print_contents(files: GameFiles, libraries: Libraries) -> None:
    print_section("The game's files", _by_folder(files.included, files.folder))
    for reason, paths in files.left_out().items():
        print_section(f'Left out: {reason}', _by_folder(paths, files.folder))
    print_section('Libraries', [(', '.join(libraries.distributions),)])
    for path in files.absolute:
        err.print(f"{as_text(path)} is an absolute path, so other machines won't have that file.", style='yellow')


def _by_folder(paths: list[Path], base: Path) -> list[Row]:
    folders: dict[str, list[str]] = {}
    for path in paths:
        folders.setdefault(as_text(os.path.relpath(path.parent, base)), []).append(as_text(path.name))
    return [(folder, _some(sorted(names))) for folder, names in sorted(folders.items())]


def _some(names: list[str]) -> str:
    if len(names) <= 2 * _MOST_NAMED:
        return ', '.join(names)
    return f'{", ".join(names[:_MOST_NAMED])} and {counted(len(names) - _MOST_NAMED, "other file")}'


def _try(program: Path, scratch: Path) -> None:
    """Plays one frame with no screen, which shows a missing file or module before a player does."""
    unseen = {'SDL_VIDEODRIVER': 'dummy', 'SDL_AUDIODRIVER': 'dummy', 'ARCHITECT_DATA_DIR': str(scratch / 'data')}
    trial = subprocess.run(
        [program.absolute(), '--frames', '1'],
        env=os.environ | unseen,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors='replace',
        timeout=_TRIAL_SECONDS,
    )
    if trial.returncode:
        raise UsageError(
            f'{program} was built, but failed in its first frame:\n\n{trial.stderr}\n'
            '  If it lacks a file, add that with --include. If it lacks a module, import that in the game.'
        )
