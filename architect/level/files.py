"""`DataFiles`: the data files that one manager has read, so that they can all be checked and read again."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from ..base.codec import Codec
from ..base.internal import internal
from ..base.runner import Runner
from ..base.scope import Handle
from ..base.service import Service
from ..base.stamps import Stamp, stamp_of
from ..core.config.conf import Conf
from ..core.discovery.catalog import Catalog
from ..event.signal import EventSignal
from .document import Document
from .folders import FileListing
from .loading import FileSet, Load
from .parsed import ParsedFile
from .problems import DataError, Problem
from .scene_format import SceneFormat, role_of

T = TypeVar('T')
PathLike = str | os.PathLike[str]

log = logging.getLogger('architect')


class DataSet(Handle, Generic[T]):
    """A group of data files, and the value that a loader made from them. `DataFiles.register` returns one."""

    def __init__(self, state: FileSet, add: Callable[[Iterable[PathLike]], None], undo: Callable[[], None]) -> None:
        super().__init__(undo)
        self._state, self._add = state, add

    @property
    def value(self) -> T:
        """What the loader returned. Read it each time you need it, because a reload replaces it."""
        self._state.was_used = True
        value: T = self._state.value
        return value

    def add(self, *paths: PathLike) -> None:
        """Reads more files or folders, or the same ones again. If it raises `DataError`, nothing has changed."""
        self._add(paths)

    @internal
    def use_formats(self, formats: Sequence[SceneFormat]) -> None:
        self._state.formats = formats


@Service
class DataFiles:
    """The service that reads, checks and reloads all the data files of a manager.

    `architect run --watch` reloads the files that are registered here, and `architect check` reports their mistakes.
    """

    def __init__(self, conf: Conf, catalog: Catalog, runner: Runner) -> None:
        self._codec = Codec(catalog)
        self.reloaded = EventSignal('Emitted after a reload, once every set has its new value.', runner)
        self._conf, self._runner = conf, runner
        self._sets: list[FileSet] = []
        self._stamps: dict[Path, Stamp] = {}
        self._part_stamps: dict[Path, Stamp] = {}
        self._collected: list[Problem] | None = None
        self._reused: Mapping[Path, ParsedFile] | None = None
        self._warned: set[tuple[str, Stamp]] = set()

    def register(self, loader: Callable[[list[Document]], T], *paths: PathLike) -> DataSet[T]:
        """Reads files and folders, relative to the project, and passes their documents to `loader`.

        The loader returns a value and records mistakes on the documents. It must change nothing else. It may use the
        values of sets that were registered earlier, and it runs again when they change. The set ends with the caller's
        scope. Raises `DataError` if the files have mistakes.
        """
        state = FileSet(loader)
        self._sets.append(state)
        data: DataSet[T] = DataSet(state, partial(self._add, state), partial(self._sets.remove, state))
        try:
            data.add(*paths)
        except BaseException:
            data.cancel()
            raise
        return self._runner.adopt(data, loader)

    def paths(self) -> list[Path]:
        """Returns the files that the current values came from."""
        return list(dict.fromkeys(path for data in self._sets for path in data.documents))

    def edits(self) -> dict[Path, Stamp]:
        """Returns the files that were changed, added or deleted since the last attempt to read them.

        Each maps to its modification time and size, or to None if it was deleted.
        """
        listed = [path for data in self._sets for path in FileListing(data.paths, data.formats).files]
        now = dict.fromkeys(self._stamps) | {path: stamp_of(path) for path in (*listed, *self._parts())}
        before = self._part_stamps | self._stamps
        return {path: stamp for path, stamp in now.items() if stamp != before.get(path)}

    def reload(self) -> None:
        """Reads all the files again. If it raises `DataError`, every set keeps its old value."""
        self._stamps.clear()
        self._part_stamps = {path: stamp_of(path) for path in self._parts()}
        # A file that the game is using is no longer optional: a broken edit must not take its definitions away.
        changed = {data: self._read(data, data.paths) for data in self._sets}
        Load(self._sets, changed, self._collected, keep_loaded=True).run(self._warn)
        self.reloaded.emit()

    @property
    @internal
    def parsed(self) -> dict[Path, ParsedFile]:
        return {path: document.parsed for data in self._sets for path, document in data.documents.items()}

    @internal
    def reuse(self, parsed: Mapping[Path, ParsedFile] | None) -> None:
        """Makes loads use these files and not the disk's, which may be written for code that has been rolled back."""
        self._reused = parsed

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """A context manager that collects the mistakes of several loads, and raises one `DataError` at the end.

        Inside it, a load with mistakes continues with whatever could be read.
        """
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

    def _add(self, data: FileSet, paths: Iterable[PathLike]) -> None:
        added = dict.fromkeys((self._conf.folder / path).resolve() for path in paths)
        kept = {
            path: document
            for path, document in data.documents.items()
            if path in data.paths or added.keys().isdisjoint(path.parents)
        }
        Load(self._sets, {data: kept | self._read(data, added, named=data.paths)}, self._collected).run(self._warn)
        data.paths |= added

    def _read(self, data: FileSet, paths: Collection[Path], named: Collection[Path] = ()) -> dict[Path, Document]:
        listing = FileListing(paths, data.formats, named)
        self._stamps |= {path: stamp_of(path) for path in listing.files}  # first, so that an edit meanwhile is noticed
        if self._reused is not None:
            deleted = [path for path in self._reused if not path.exists() and any(map(path.is_relative_to, paths))]
            return {path: Document(self._reused[path]) for path in (*listing.files, *deleted) if path in self._reused}
        for warning in listing.warnings():
            self._warn(warning.file, str(warning))
        files = [
            ParsedFile(path, self._codec, is_optional=optional, reader=role_of(path, data.formats)[0])
            for path, optional in listing.files.items()
        ]
        self._part_stamps = {path: stamp_of(path) for file in files for path in file.parts} | self._part_stamps
        return {file.path: Document(file) for file in files}

    def _parts(self) -> list[Path]:
        """The other files that the documents were made from, such as a map's tilesets."""
        return [path for parsed in self.parsed.values() for path in parsed.parts]

    def _warn(self, path: Path, message: str) -> None:
        """Logs a warning once, until the file changes."""
        if (key := (message, self._stamps.get(path))) not in self._warned:
            self._warned.add(key)
            log.warning('%s', message)
