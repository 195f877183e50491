"""The folder that a build goes to. A build replaces only what an earlier one made."""

import shutil
from pathlib import Path

from ...base.errors import UsageError

MARKER = '.architect-build'
"""A file that lists what the last build put in its folder."""
LIBRARY_FOLDER = '_internal'


class Output:
    def __init__(self, folder: Path, program_name: str) -> None:
        self._folder = folder.expanduser()
        self._program = self._folder / program_name
        try:
            self._earlier()
        except OSError as error:
            raise UsageError(f"Can't build in {folder}: {error.strerror}.\n  Give --out another folder.") from None

    def replace_with(self, built: Path) -> Path:
        """Moves in the built program, and the libraries beside it if it has any. Returns the program."""
        for path in self._earlier():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        moves = {built: self._program, built.with_name(LIBRARY_FOLDER): self._folder / LIBRARY_FOLDER}
        moves = {source: target for source, target in moves.items() if source.exists()}
        (self._folder / MARKER).write_text(''.join(f'{target.name}\n' for target in moves.values()), 'utf-8')
        for source, target in moves.items():
            shutil.move(source, target)
        return self._program

    def size(self) -> int:
        return sum(path.lstat().st_size for path in self._folder.rglob('*'))

    def _earlier(self) -> list[Path]:
        """What an earlier build made. Raises `UsageError` if the folder is someone else's, or a file is in the way."""
        self._folder.mkdir(parents=True, exist_ok=True)
        marker, present = self._folder / MARKER, sorted(self._folder.iterdir())
        if marker in present:
            listed = marker.read_text('utf-8', 'replace').splitlines()
            earlier = [path for path in present if path.name in listed]
            in_the_way = [path for path in (self._program, self._folder / LIBRARY_FOLDER) if path.exists()]
        else:
            earlier, in_the_way = [], present
        if others := [path.name for path in in_the_way if path not in earlier]:
            raise UsageError(
                f'{self._folder} holds {others[0]!r}, which is not from an earlier build.\n'
                '  Give --out a new or empty folder.'
            )
        return earlier
