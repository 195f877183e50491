"""`DataFiles`: the YAML that one manager has read, so that it can all be checked and read again."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from ..base.codec import Codec
from ..base.runner import Runner
from ..base.scope import Handle
from ..base.service import Service
from ..core.catalog import Catalog
from ..core.conf import Conf
from ..event.signal import EventSignal
from .document import Document
from .problems import DataError, Problem

T = TypeVar('T')
PathLike = str | os.PathLike[str]
Stamp = tuple[int, int] | None
"""When a file was written, and its size. None where it is missing."""

SUFFIXES = ('.yaml', '.yml')


class DataSet(Handle, Generic[T]):
    """Some files, and the `value` that a loader made of them. Read `value` at each use: a reload replaces it."""

    _value: T

    def __init__(self, files: DataFiles, loader: Callable[[list[Document]], T]) -> None:
        super().__init__(lambda: files._sets.remove(self))
        self._files, self._loader = files, loader
        self._paths: dict[Path, None] = {}
        self._documents: dict[Path, Document] = {}
        self._has_gaps = False
        """Whether the value lacks a file that couldn't be read, or was made from a value that does."""

    @property
    def value(self) -> T:
        if self._has_gaps:
            self._files._met_gap = True
        return self._value

    def add(self, *paths: PathLike) -> None:
        """Reads more files or folders, or the same ones again. Raises DataError, and then nothing has changed."""
        self._files._add(self, paths)


@Service
class DataFiles:
    """What is registered here is reloaded by `architect run --watch`, and reported on by `architect check`."""

    def __init__(self, conf: Conf, catalog: Catalog, runner: Runner) -> None:
        self._codec = Codec(catalog)
        self.reloaded = EventSignal('Emitted after a reload, once every set has its new value.', runner)
        self._conf, self._runner = conf, runner
        self._sets: list[DataSet[Any]] = []
        self._stamps: dict[Path, Stamp] = {}
        self._collected: list[Problem] | None = None
        self._met_gap = False

    def register(self, loader: Callable[[list[Document]], T], *paths: PathLike) -> DataSet[T]:
        """Reads files and folders, relative to the project, and gives them to `loader`. Raises DataError.

        The loader returns a value, notes mistakes on the documents, and changes nothing else. It may use the values
        of sets registered earlier, and runs again when they change. The set ends with the caller's scope.
        """
        data = DataSet(self, loader)
        self._sets.append(data)
        try:
            data.add(*paths)
        except BaseException:
            data.cancel()
            raise
        return self._runner.adopt(data, loader)

    def paths(self) -> list[Path]:
        """The files that the present values came from."""
        return list(dict.fromkeys(path for data in self._sets for path in data._documents))

    def edits(self) -> dict[Path, Stamp]:
        """The files that were changed, added or deleted since they were last read, well or not."""
        now = {path: _stamp(path) for data in self._sets for path in _files_in(data._paths)}
        known = dict.fromkeys(self._stamps) | now
        return {path: stamp for path, stamp in known.items() if stamp != self._stamps.get(path)}

    def reload(self) -> None:
        """Reads everything again. Raises DataError, and then every set keeps its old value."""
        self._stamps.clear()
        self._load({data: self._read(data._paths) for data in self._sets})
        self.reloaded.emit()

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Loads go on past their mistakes, with what could be read. One DataError at the end has them all."""
        problems = self._collected = []
        try:
            yield
        except Exception:
            if not problems:  # otherwise it is likely to come from the data that is missing
                raise
        finally:
            self._collected = None
        if problems:
            raise DataError(problems) from None

    def _add(self, data: DataSet[Any], paths: Iterable[PathLike]) -> None:
        added = dict.fromkeys((self._conf.folder / path).resolve() for path in paths)
        kept = {path: document for path, document in data._documents.items() if added.keys().isdisjoint(path.parents)}
        later = self._sets[self._sets.index(data) + 1 :]
        self._load({data: kept | self._read(added)} | {other: other._documents for other in later})
        data._paths |= added

    def _read(self, paths: Iterable[Path]) -> dict[Path, Document]:
        stamps = {path: _stamp(path) for path in _files_in(paths)}  # first, so that an edit meanwhile is noticed
        self._stamps |= stamps
        return {path: Document(path, self._codec) for path in stamps}

    def _load(self, sets: Mapping[DataSet[Any], dict[Path, Document]]) -> None:
        old = {data: (getattr(data, '_value', None), data._has_gaps) for data in sets}
        # A loader may note a mistake in the file of an earlier set, as a check of templates does.
        documents = [document for data in self._sets for document in sets.get(data, data._documents).values()]
        try:
            for data, by_path in sets.items():
                self._run_loader(data, list(by_path.values()), documents)
            problems = [problem for document in documents for problem in document.problems]
            if self._collected is not None:
                self._collected += problems
            elif problems:
                raise DataError(problems)
        except BaseException:
            for data, state in old.items():
                data._value, data._has_gaps = state
            raise
        finally:
            for document in documents:
                document.problems.clear()  # or a good file would keep the blame for a load that was undone
        for data, by_path in sets.items():
            data._documents = by_path

    def _run_loader(self, data: DataSet[Any], own: list[Document], documents: list[Document]) -> None:
        """What a loader finds amiss for want of a file that couldn't be read is no further mistake."""
        noted = {document: set(document.problems) for document in documents}
        self._met_gap, is_unread = False, not all(document.readable for document in own)
        try:
            data._value = data._loader(own)
        except Exception:
            problems = [*(self._collected or ()), *(problem for each in noted.values() for problem in each)]
            if not (problems and (self._met_gap or is_unread)):
                raise
            raise DataError(problems) from None
        data._has_gaps = self._met_gap or is_unread
        for document in documents:
            if self._met_gap or not document.readable:
                document.problems &= noted[document]


def _files_in(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for folder, subfolders, names in os.walk(path):
            # Editors and macOS leave hidden files beside the real ones.
            subfolders[:] = sorted(name for name in subfolders if not name.startswith('.'))
            wanted = (name for name in names if name.lower().endswith(SUFFIXES) and not name.startswith('.'))
            yield from (Path(folder, name) for name in sorted(wanted))


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
