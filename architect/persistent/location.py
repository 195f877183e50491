"""Where saves go. A program that PyInstaller has built keeps them in the user's data folder.

Its own folder won't do: it may be read-only, an update replaces it, and a one-file program deletes it on exit.
"""

import os
import shutil
import sys
from pathlib import Path

from .format import SaveError

game_name: str | None = None
"""Set by a game from `architect build`, so that renaming the program doesn't hide its saves."""


def save_path(path: str | os.PathLike[str], folder: str | os.PathLike[str] = '') -> Path:
    """Returns the place for a file that the game writes. Until the game is built, that is `path` inside `folder`.

    In a built game, a path that is relative, or among the game's own files, moves to the user's data folder. If the
    game came with that file, it is copied there the first time. Raises SaveError if the folder can't be written.
    """
    given, unmoved = Path(path), Path(folder, path)
    if not hasattr(sys, '_MEIPASS') or str(given) == ':memory:':
        return unmoved
    relative = _within_bundle(given) if given.is_absolute() else given
    if relative is None:
        return unmoved
    moved = data_folder() / relative
    try:
        moved.parent.mkdir(parents=True, exist_ok=True)
        if unmoved.is_file() and not moved.exists():
            _copy(unmoved, moved)
    except OSError as error:
        raise SaveError(
            f"Can't use {moved}: {error}.\n  Set ARCHITECT_DATA_DIR to a folder that can be written."
        ) from error
    return moved


def data_folder() -> Path:
    import platformdirs  # only a built game needs it

    name = game_name or Path(sys.executable).name.removesuffix('.exe')
    return Path(os.environ.get('ARCHITECT_DATA_DIR') or platformdirs.user_data_dir(name, appauthor=False)).absolute()


def _within_bundle(path: Path) -> Path | None:
    """The path from the game's folder, or None if it is not among the files that PyInstaller bundled."""
    bundle, working, path = Path(vars(sys)['_MEIPASS']).resolve(), Path.cwd().resolve(), path.resolve()
    if bundle.parts[-2:] == ('Contents', 'Frameworks'):  # a macOS app has its data beside that folder
        bundle = bundle.parent
    # A game from `architect build` runs in the folder of its conf.py.
    bases = (base for base in (working, bundle) if base.is_relative_to(bundle) and path.is_relative_to(base))
    return next(map(path.relative_to, bases), None)


def _copy(source: Path, target: Path) -> None:
    """The file appears last and whole, so an interrupted copy is made again."""
    if os.path.exists(f'{source}-wal'):  # SQLite's log has the latest writes
        shutil.copyfile(f'{source}-wal', f'{target}-wal')
    os.replace(shutil.copyfile(source, f'{target}.part'), target)
