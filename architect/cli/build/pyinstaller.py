"""Running PyInstaller.

The game is bundled as plain files, source included, and is imported from its folder as `architect play` does it. So
discovery, relative paths and the queries that read their own source all work unchanged.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from ...base.errors import UsageError
from . import launcher
from .files import GameFiles
from .hooks import get_hook_dirs
from .libraries import Libraries
from .output import LIBRARY_FOLDER

_LOG_LINES = 20


def freeze(
    scratch: Path,
    name: str,
    flags: list[str],
    files: GameFiles,
    libraries: Libraries,
    *,
    one_file: bool,
    terminal: bool,
) -> Path:
    """Returns the program, which is in `scratch`. It gets its name later, as PyInstaller can't take every name."""
    conf_file = _copy_game(files, scratch / 'bundled')
    script = f'from {launcher.__name__} import main\nraise SystemExit(main({name!a}, {conf_file!a}, {flags!a}))\n'
    (scratch / 'program.py').write_text(script)
    # PyInstaller reads this module's imports. It never runs.
    (scratch / '_game_imports.py').write_text(''.join(f'import {each}\n' for each in libraries.modules), 'utf-8')
    options = [
        'program.py',
        '--onefile' if one_file else f'--contents-directory={LIBRARY_FOLDER}',
        '--windowed' if sys.platform == 'win32' and not terminal else '--console',
        '--add-data=bundled:.',
        '--hidden-import=_game_imports',
        '--optimize=0',  # a query is inlined only if its source compiles to the same code
        '--noupx',
        '--log-level=WARN',
        *(f'--additional-hooks-dir={folder}' for folder in get_hook_dirs()),
        *(f'--paths={folder}' for folder in libraries.search_path),
        *(f'--collect-all={package}' for package in libraries.packages),
        *(f'--copy-metadata={distribution}' for distribution in libraries.distributions),
        *(f'--exclude-module={module}' for module in libraries.unused),
    ]
    command = [sys.executable, '-m', 'PyInstaller', *options]
    result = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors='replace')
    if result.returncode:
        raise UsageError('\n  '.join(['PyInstaller failed:', *result.stdout.splitlines()[-_LOG_LINES:]]))
    folder = scratch / 'dist' if one_file else scratch / 'dist' / 'program'
    return folder / ('program.exe' if sys.platform == 'win32' else 'program')


def _copy_game(files: GameFiles, bundle: Path) -> str:
    """Returns the path of the conf in the bundle. Files outside the project keep their place relative to it."""
    root = Path(os.path.commonpath([files.folder, *(path.parent for path in files.included)])).parent
    for path in files.included:
        copy = bundle / '_game' / path.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return f'_game/{files.conf_file.relative_to(root).as_posix()}'
