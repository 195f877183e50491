"""`FileWatcher`: waits for edits to a project's files, and reloads them between ticks."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..base.errors import UsageError
from ..base.runner import Runner
from ..base.source import place
from ..base.stamps import Stamp
from ..core.manager import SubsystemManager
from ..host import Images
from ..level import DataFiles
from ..reload import Reloader
from .errors import report
from .file_events import watch_folder
from .terminal import counted, err

_DEBOUNCE_SECONDS = 0.25
_POLL_SECONDS = 1.0
"""No notification comes for a file outside the project's folder, or from some network drives and containers."""

Stamps = dict[Path, Stamp]


class FileWatcher:
    """A thread decides when to look, and the game's thread looks and reloads. No edit can crash the game."""

    def __init__(self, manager: SubsystemManager, *, full_tracebacks: bool) -> None:
        self._manager, self._full = manager, full_tracebacks
        self._reloader = Reloader(manager)
        self._notified, self._ended = threading.Event(), threading.Event()
        self._edits: tuple[Stamps, Stamps, Stamps] = {}, {}, {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Enter it before the manager starts."""
        with ExitStack() as stack:
            try:
                stack.enter_context(watch_folder(self._manager.conf.folder, lambda path: self._notified.set()))
            except OSError as error:
                err.print(f'Edits are noticed only once a second: {error}', style='yellow')
            stack.callback(self._notified.set)
            stack.callback(self._ended.set)
            self._manager.call_threadsafe(self._start)
            yield

    def _start(self) -> None:
        files = self._manager.built(DataFiles)
        err.print(f'Watching the code and {counted(len(files.paths()) if files else 0, "data file")}.', style='dim')
        threading.Thread(target=self._wait, name='architect-watch', daemon=True).start()

    def _wait(self) -> None:
        with suppress(UsageError):  # the manager has stopped
            while not self._ended.is_set():
                self._notified.clear()
                is_settling = self._manager.call_threadsafe(self._check).result()
                self._ended.wait(_DEBOUNCE_SECONDS)
                if not is_settling:
                    self._notified.wait(_POLL_SECONDS - _DEBOUNCE_SECONDS)

    def _check(self) -> bool:
        """Returns whether a file is being edited."""
        files, images = self._manager.built(DataFiles), self._manager.built(Images)
        edits = self._reloader.edits(), files.edits() if files else {}, images.edits() if images else {}
        earlier, self._edits = self._edits, edits
        # An editor may empty a file and then fill it, so two checks in a row must find the same edit.
        if edits != earlier:
            return True
        code, data, pictures = edits
        if images and pictures:
            self._try(images.reload, pictures, 'The old image is kept.')
        # The data may be what the new code was waiting for.
        if (code or (data and self._reloader.is_behind)) and self._manager.running:
            self._try(self._reloader.reload, code | data, 'The old code goes on.')
            files = self._manager.built(DataFiles)
        if files and data and (not code or self._reloader.is_behind) and self._manager.running:
            self._try(files.reload, data, 'The old data is kept.')
        return False

    def _try(self, reload: Callable[[], None], edits: Stamps, otherwise: str) -> None:
        try:
            reload()
        except Exception as error:
            self._manager.get(Runner).tell_observers(error, 'Reloading')
            report(error, full=self._full)
            if self._manager.running:
                err.print(otherwise, style='yellow')
        else:
            err.print(f'Reloaded {", ".join(map(place, edits))}.', style='green')
