"""`record`: writes a manager's run to a file."""

from __future__ import annotations

import copy
import json
import logging
import os
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from ..base.errors import UsageError
from ..base.internal import internal
from ..base.runner import Runner, running
from ..core.manager import SubsystemManager
from ..event.event import Event, is_event_class
from ..host import Display, Window
from ..inspector.edits import Edits
from ..persistent import Store
from ..remote.endpoint import Endpoint
from ..sched.task import Slot
from . import sources
from .format import Boot, Crash, Edit, End, Frame, Header, Host, Record, Reset, Tick, Writer
from .inputs import InputCodec
from .tables import RecordedState, WorldReader
from .tap import RecordingTap, Tap
from .values import plain

log = logging.getLogger('architect')

_DISPLAY = [name for name in Host.__struct_fields__ if name != 'alpha']


@contextmanager
def record(manager: SubsystemManager, path: str | os.PathLike[str]) -> Iterator[Recorder]:
    """Records a manager's run to a file during a `with` block, for `replay`. It doesn't start the manager.

    Enter it before the manager starts. Before the first tick is also early enough, unless the game has opened a `Store`
    or a connection by then. If it is too late, it raises `UsageError`. It raises `RecordingError` if the file can't be
    made, or if it exists and is not a recording. If writing fails later, the error is logged and the game goes on.
    """
    _require_unplayed(manager)
    with closing(Writer(path)) as writer, ExitStack() as undo:
        recorder = Recorder(manager, writer, undo)
        try:
            yield recorder
        except BaseException as error:
            recorder.finish(error)
            raise
        recorder.finish(None)


def _require_unplayed(manager: SubsystemManager) -> None:
    if manager.built(Tap):
        raise UsageError('This manager has been recorded already.\n  Make a new one.')
    has_run = manager.time.all_ticks > 0 or manager.time.frame > 0
    if has_run or manager.built(Store) is not None or _has_links(manager.built(Endpoint)):
        raise UsageError(
            'It is too late to record this manager: it has run, or has opened a Store or a connection.\n'
            '  Begin before it starts, as in "with record(manager, path), manager:".'
        )


def _has_links(endpoint: Endpoint | None) -> bool:
    if endpoint and endpoint.server:
        return bool(endpoint.server.logins.waiting)
    return bool(endpoint and endpoint.client and endpoint.client.state != 'offline')


def error_text(error: BaseException) -> str:
    return str(plain(traceback.format_exception_only(error)[0].strip()))


class Recorder:
    """A recording in progress, as `record` yields it."""

    def __init__(self, manager: SubsystemManager, writer: Writer, undo: ExitStack) -> None:
        self._manager, self._writer, self._runner = manager, writer, manager.get(Runner)
        self._tap, self._inputs = RecordingTap(self._note_failed_ticks), InputCodec(manager)
        self._world, self._state = WorldReader(manager), RecordedState()
        self._display = manager.get(Display)
        self._host: dict[str, Any] = {}
        self._ticks = 0
        self._has_booted = self._has_failed = False
        self._try(lambda: writer.write(_header(manager)))
        if manager.running:
            self._on_boot()
        sources.connect(self._tap, manager, self._add)
        edits = manager.get(Edits)
        edits.no_rewind = 'The game is being recorded.'
        undo.callback(setattr, edits, 'no_rewind', None)
        for handle in (
            manager.INITIALIZED.on(lambda _: self._on_boot()),
            manager.CLEARED.on(lambda _: self._add(Reset())),
            manager.STOPPING.on(lambda _: self._end()),
            self._runner.observe('tick', lambda: self._try(self._on_tick)),
            manager.render_sched.add_task(self._on_frame, Slot.Receive, always=True),
            manager.get(Window).observe(lambda *input: self._try(lambda: self._add(self._inputs.encode(*input)))),
            edits.applying.on(lambda edit: self._try(lambda: self._add(Edit(json.dumps(edit))))),
        ):
            undo.callback(handle.cancel)

    def emit(self, event: Event) -> None:
        """Emits a typed event from a script or a host, and records it. `manager.events.emit` would not be recorded.

        Raises `UsageError` if the game's own code calls it, and `CodecError` if the event's fields can't be saved.
        """
        if not is_event_class(type(event)):
            raise UsageError(f'emit takes an instance of an Event subclass, not {event!r}.')
        if running.get() is self._runner:
            raise UsageError("A replay runs the game's code again, so that needs no recording.\n  Use events.emit.")
        self._add(self._inputs.encode(None, event))
        self._manager.events.emit(event)

    @internal
    def finish(self, error: BaseException | None) -> None:
        if error is not None:
            self._on_boot()  # an import may have failed, before INITIALIZED
        self._end()
        if error is not None:
            self._try(lambda: self._write(Crash(error_text(error))))

    def _on_boot(self) -> None:
        if not self._has_booted:
            self._has_booted = True
            self._add(Boot())

    def _on_frame(self, dt: float) -> None:
        self._add(Frame(dt))

    def _on_tick(self) -> None:
        if self._tap.is_open:
            self._note_failed_ticks()
            self._write(Tick(self._state.update(self._world.read())))

    def _end(self) -> None:
        if self._tap.is_open:
            is_whole = self._manager.intact
            self._try(lambda: self._add(End(self._state.update(self._world.read()) if is_whole else None)))
            self._tap.is_open = False

    def _add(self, step: Any) -> None:
        """Writes a step that is about to happen between ticks."""
        if self._tap.is_open and not self._manager.tick_sched.running:
            self._note_failed_ticks(running=0)
            self._try(lambda: self._write(step))

    def _note_failed_ticks(self, running: int = 1) -> None:
        """A tick that raises tells no observer, so it shows only in the count. The latest tick may still be running."""
        while self._ticks < self._manager.time.all_ticks - running and not self._has_failed:
            self._try(lambda: self._write(Tick(None)))

    def _write(self, step: Any) -> None:
        now = {name: getattr(self._display, name) for name in _DISPLAY}
        now['alpha'] = self._manager.time.alpha
        changed = {name: copy.copy(value) for name, value in now.items() if (name, value) not in self._host.items()}
        self._host |= changed
        with self._tap.lock:
            self._ticks += isinstance(step, Tick)
            self._writer.write(Record(step, Host(**changed), self._tap.end_step()))

    def _try(self, write: Callable[[], object]) -> None:
        """A recording must never stop the game. What was written before an error can still be replayed."""
        try:
            if not self._has_failed:
                write()
        except Exception as error:
            self._has_failed, self._tap.is_open = True, False
            log.error('The recording has stopped after tick %d, and the game goes on. %s', self._ticks, error)


def _header(manager: SubsystemManager) -> Header:
    conf = manager.conf
    save_file = conf.get('SAVE_FILE')
    return Header(
        name=str(conf['MOD_NAME']),
        version=str(conf['MOD_VERSION']),
        side=manager.side,
        seed=str(manager.seed),
        tick_rate=conf['TICK_RATE'],
        on_error=conf['ON_ERROR'],
        save_file=Path(save_file).name if isinstance(save_file, str | os.PathLike) else None,
    )
