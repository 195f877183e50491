"""`ProjectSource`: the text of a game's Python files, read only when a check has a suspect."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from ...base.source import is_framework, place
from ..config.conf import Conf
from ..config.project import Project

_MOST_FOLDERS = 2000
_COMMENT_LINE = re.compile(r'^[ \t]*#.*', re.MULTILINE)


@dataclass
class _Cache:
    """The managers of one conf share this, or each room that opens would read and search the whole project again."""

    files: list[Path] | None = None
    texts: dict[Path, str] = field(default_factory=dict)
    matches: dict[tuple[str, Path], list[re.Match[str]]] = field(default_factory=dict)


_caches: WeakKeyDictionary[Project, _Cache] = WeakKeyDictionary()  # a reload reads conf.py again, into a new Project


class ProjectSource:
    """Searches the modules of the scanned classes and then, if the game has a conf.py, the rest of its folder.

    The folder also holds the tests, the hosts and the other side's modules, any of which may use a name.
    """

    def __init__(self, conf: Conf, classes: Iterable[type]) -> None:
        self._folder = conf.folder if conf.path else None
        self.classes = [cls for cls in classes if cls.__module__.partition('.')[0] != 'architect']
        """The scanned classes that are not the framework's."""
        self._cache = _caches.setdefault(conf.project, _Cache()) if conf.path else _Cache()

    @cached_property
    def scanned(self) -> list[Path]:
        modules = dict.fromkeys(cls.__module__ for cls in self.classes)
        return [Path(file) for name in modules if (file := getattr(sys.modules.get(name), '__file__', None))]

    def files(self) -> Iterator[Path]:
        yield from self.scanned
        if self._cache.files is None:
            self._cache.files = _python_files(self._folder) if self._folder else []
        scanned = set(self.scanned)
        yield from (path for path in self._cache.files if path not in scanned)

    def text(self, path: Path) -> str:
        """A file's text without its lines of comment, or '' if it can't be read."""
        texts = self._cache.texts
        if path not in texts:
            texts[path] = _COMMENT_LINE.sub('', read(path))
        return texts[path]

    def search(self, pattern: str, files: Iterable[Path] | None = None) -> Iterator[tuple[Path, re.Match[str]]]:
        matches = self._cache.matches
        for path in self.files() if files is None else files:
            if (pattern, path) not in matches:
                matches[pattern, path] = list(re.finditer(pattern, self.text(path), re.MULTILINE))
            for match in matches[pattern, path]:
                yield path, match

    def has(self, pattern: str) -> bool:
        return any(self.search(pattern))


def _python_files(folder: Path) -> list[Path]:
    found: list[Path] = []
    for _, (parent, folders, names) in zip(range(_MOST_FOLDERS), os.walk(folder), strict=False):
        if 'pyvenv.cfg' in names or 'conda-meta' in folders or is_framework(parent):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith(('.', '__', 'node_modules', 'site-')))
        found += [Path(parent, name) for name in sorted(names) if name.endswith('.py')]
    return found


def read(path: Path) -> str:
    try:
        return path.read_text('utf-8', 'replace') if path.is_file() else ''
    except OSError:
        return ''


def place_of(path: Path, match: re.Match[str]) -> str:
    return place(path, match.string.count('\n', 0, match.start()) + 1)


def quoted(text: str) -> str:
    """A pattern for the text as a string literal."""
    return f'[\'"]{re.escape(text)}[\'"]'
