"""Choosing the project's files: conf.py, what the boot loaded, and whatever a chosen file imports or names."""

import fnmatch
import glob
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ...base.errors import UsageError
from ...base.source import is_framework
from ...core.config.conf import Conf
from .mentions import has_compiled_query, imports_in, parse, strings_in_code, strings_in_data
from .output import MARKER

_NOT_THE_GAME = re.compile(r'\..*|__pycache__|node_modules|tests|test_.*\.py|conftest\.py|.*\.egg-info|.*~')
_SIGNS_OF_OTHER_FOLDERS = 'pyvenv.cfg', 'conda-meta', MARKER
_PRIVATE_NAME = re.compile(r'\..*|.*(-wal|-shm|-journal|\.(lock|env|key|p12|pfx|jks|keystore|ppk))', re.IGNORECASE)
_PRIVATE_CONTENT = re.compile(rb'\ASQLite format 3\0.{52}Arch|\A\x89ArchRec|-----BEGIN [A-Z ]*PRIVATE KEY', re.DOTALL)
"""A save, a recording or a private key."""
_LONGEST_PATH = 500


class GameFiles:
    def __init__(self, conf: Conf, data_files: list[Path], include: list[str], exclude: list[str]) -> None:
        assert conf.path is not None
        self.conf_file, self.folder = conf.path, conf.folder
        self.included: list[Path] = []
        self.imports: set[str] = set()
        """What the included code imports by an absolute name."""
        self.dotted_names: set[str] = set()
        """The strings in that code that could name a module, as in the conf's lists or for `import_module`."""
        self.absolute: list[str] = []
        """Files that the game names by an absolute path."""
        self._may_compile = conf['COMPILE_QUERIES']
        self._candidates = list(walk(self.folder))
        self._by_name: dict[str, list[Path]] = {}
        for path in self._candidates:
            self._by_name.setdefault(_folded(path.name), []).append(path)
        self._private: set[Path] = set()
        self._excluded = {path for pattern in exclude for path in self._matching('--exclude', pattern)}
        added = [path for pattern in include for path in self._matching('--include', pattern)]
        # Only a file's own name overrides the rule about saves and keys. A folder or a wildcard doesn't.
        self._insisted = {_normal(self.folder / pattern) for pattern in include}
        self._follow([conf.path, *self._loaded_modules(), *map(self._as_listed, data_files), *added])

    def left_out(self) -> dict[str, list[Path]]:
        """The files for each reason."""
        decided = {*self.included, *self._private, *self._excluded}
        reasons = {
            'nothing names these': [path for path in self._candidates if path not in decided],
            'saves, recordings and secrets': list(self._private),
            'by --exclude': list(self._excluded),
        }
        return {reason: paths for reason, paths in reasons.items() if paths}

    def _follow(self, pending: list[Path]) -> None:
        seen = set(self._excluded)
        while pending:
            if (path := _normal(pending.pop())) in seen:
                continue
            seen.add(path)
            if path not in self._insisted and _is_private(path):
                self._private.add(path)
                continue
            self.included.append(path)
            if path.suffix == '.py':
                pending += self._used_by_code(path)
            else:
                pending += [each for text in set(strings_in_data(path)) for each in self._named(text, path.parent)]

    def _used_by_code(self, path: Path) -> Iterator[Path]:
        tree = parse(path)
        if self._may_compile and has_compiled_query(tree):  # its subsystem may be added after the boot
            self.imports.add('numba')
        for level, name in imports_in(tree):
            if level:
                yield from _module(path.parents[level - 1], name)
            else:
                self.imports.add(name)
                yield from _module(self.folder, name.removeprefix(f'{self.folder.name}.'))
        for text in set(strings_in_code(tree)):
            yield from self._matched(text) if '*' in text else self._named(text, path.parent)
            if re.fullmatch(r'[\w.]{1,100}', text):
                self.dotted_names.add(text)
                yield from _module(self.folder, text)

    def _named(self, text: str, beside: Path) -> Iterator[Path]:
        """The project's files whose paths end in the text, and the file or the folder at that path."""
        text = text.replace('\\', '/')
        if len(text) > _LONGEST_PATH or not re.search(r'[^\W\d]', text) or '\0' in text:
            return
        if os.path.isabs(text) and os.path.isfile(text):
            self.absolute.append(text)
            return
        text = text.lstrip('/')  # it may be the end of a sum
        ending = _folded(f'/{os.path.normpath(text).replace(os.sep, "/")}')
        same_name = self._by_name.get(ending.rpartition('/')[2], ())
        yield from (path for path in same_name if _folded(path.as_posix()).endswith(ending))
        for path in {_normal(self.folder / text), _normal(beside / text)}:
            if path in same_name or (os.path.isfile(path) and not path.is_relative_to(self.folder)):
                yield path
            elif self.folder in path.parents and os.path.isdir(path):
                yield from (each for each in self._candidates if path in each.parents)

    def _matched(self, pattern: str) -> list[Path]:
        """The files that a name with computed parts may stand for, such as 'sounds/step*.wav' or '*.png'."""
        if not re.search(r'\.[a-zA-Z]\w*$|\w/', pattern):  # it would match too much
            return []
        ending = '*'.join(map(glob.escape, _folded(pattern).lstrip('./').split('*')))
        matches = re.compile(fnmatch.translate(f'*/{ending}')).match
        return [path for path in self._candidates if matches(_folded(f'/{path.relative_to(self.folder).as_posix()}'))]

    def _matching(self, option: str, pattern: str) -> list[Path]:
        names = glob.glob(pattern, root_dir=self.folder, recursive=True)
        paths = [_normal(self.folder / name) for name in names or [pattern]]
        if files := [each for path in paths for each in ([path] if path.is_file() else walk(path))]:
            return files
        raise UsageError(f'{option} {pattern!r} matches no file.\n  Give a path or a pattern from {self.folder}.')

    def _loaded_modules(self) -> list[Path]:
        """Those of the project, and of the packages around it. Not those of a virtualenv inside it."""
        files = (getattr(module, '__dict__', {}).get('__file__') for module in list(sys.modules.values()))
        loaded = {Path(file) for file in files if isinstance(file, str) and not is_framework(file)}
        around = [path for parent in self.folder.parents if (path := parent / '__init__.py') in loaded]
        return [*loaded.intersection(self._candidates), *around]

    def _as_listed(self, real: Path) -> Path:
        """The project's own path to a file that may be behind a link."""
        return next((path for path in self._by_name.get(_folded(real.name), ()) if path.resolve() == real), real)


def walk(folder: Path) -> Iterator[Path]:
    """A folder's files, without dot files, tests, virtualenvs and earlier builds."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        folders[:] = [name for name in folders if _may_hold_game_files(here / name)]
        yield from (here / name for name in names if not _NOT_THE_GAME.fullmatch(name) and (here / name).is_file())


def _may_hold_game_files(folder: Path) -> bool:
    is_loop = folder.is_symlink() and any(each.resolve().is_relative_to(folder.resolve()) for each in folder.parents)
    is_other = any(os.path.exists(folder / sign) for sign in _SIGNS_OF_OTHER_FOLDERS)
    return not (_NOT_THE_GAME.fullmatch(folder.name) or is_other or is_loop)


def _module(folder: Path, name: str) -> Iterator[Path]:
    """The files that importing a dotted name from that folder would run."""
    for part in name.split('.'):
        files = folder / f'{part}.py', folder / part / '__init__.py'
        yield from filter(os.path.isfile, files)
        folder /= part


def _is_private(path: Path) -> bool:
    with path.open('rb') as file:
        return bool(_PRIVATE_NAME.fullmatch(path.name) or _PRIVATE_CONTENT.search(file.read(2**16)))


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path))


def _folded(name: str) -> str:
    """On Windows and macOS, a name finds its file whatever its case."""
    return unicodedata.normalize('NFC', name).casefold()
