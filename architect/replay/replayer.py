"""`replay` and `Replayer`: run a recording again."""

from __future__ import annotations

import json
import math
import os
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from typing import Any, Self

from msgspec import UNSET, structs

from ..base.runner import Runner
from ..component.world import World
from ..core.config.conf import Conf, ConfSource
from ..core.discovery.boot import Source
from ..host import Display, Window
from ..inspector.edits import Edits
from ..persistent import restore
from ..remote import Rpc
from ..sched.future import Future
from . import format as steps
from . import sources as tapped
from .compare import compare
from .errors import RecordingError, ReplayMismatch
from .inputs import InputCodec
from .manager import ReplayManager
from .network import NoLink
from .recorder import error_text
from .tables import RecordedState, WorldReader
from .tap import ReplayTap
from .window import ReplayWindow, open_replay_window

_LONGEST_SLEEP = 0.02
_MAX_LAG = 0.25  # a replay that has fallen further behind doesn't hurry to catch up


@dataclass(frozen=True)
class ReplayResult:
    """The game at the end of a replay, as `replay` returns it. Its manager has stopped."""

    world: World
    subsystems: Mapping[str, Any]
    """The subsystems by the names of their classes."""
    ticks: int
    is_complete: bool
    """False if the recording has no end, because its process was killed."""
    recorded_error: str | None
    """The error that ended the recorded run. The replay did not raise it."""


def replay(
    path: str | os.PathLike[str], conf: ConfSource = None, *sources: Source, services: Mapping[Any, Any] | None = None
) -> ReplayResult:
    """Runs a recording again at full speed, in a manager made from `conf`, `sources` and `services`.

    Raises `ReplayMismatch` at the first tick that differs, `RecordingError` if the file can't be read, and any error
    that the game raises.
    """
    with Replayer(path, conf, *sources, services=services) as replayer:
        replayer.play()
        manager = replayer.manager
        subsystems = {type(each).__name__: each for each in manager.subsystems}
    return ReplayResult(manager.world, subsystems, replayer.ticks, replayer.is_complete, replayer.recorded_error)


class Replayer:
    """Runs a recording in a `manager` of its own, which stays open until the end of the `with` block.

        with Replayer(path, conf, window=True) as replayer:
            replayer.boot()
            replayer.play(to_tick=100)     # at full speed
            replayer.play(paced=True)
            replayer.stay_open()

    `boot` and `play` raise what `replay` raises. After that, the recording is over.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        conf: ConfSource = None,
        *sources: Source,
        services: Mapping[Any, Any] | None = None,
        window: bool = False,
    ) -> None:
        self.is_over = self.is_complete = False
        self.recorded_error: str | None = None
        self.adds_frames = False
        """Whether it draws after each tick, because a window was asked for and the recording has none."""
        self._is_visible = window
        self._window: ReplayWindow | None = None
        self._tap, self._state = ReplayTap(), RecordedState()
        self._next: steps.Record | None = None
        self._problem: RecordingError | ReplayMismatch | None = None  # found where it couldn't be raised
        self._is_between_turns = True
        self._alpha = 0.0  # kept apart, because `advance` sets the manager's
        with ExitStack() as undo:
            self._reader = undo.enter_context(closing(steps.Reader(path)))
            self.header = self._reader.header
            self._window_scope = undo.enter_context(ExitStack())
            manager = self.manager = ReplayManager(
                *sources, conf=Conf(conf, overrides=_overrides(self.header)), side=self.header.side, services=services
            )
            undo.callback(manager.close)
            self._world, self._inputs = WorldReader(manager), InputCodec(manager)
            tapped.connect(self._tap, manager, lambda step: None)
            manager.get(Edits).no_rewind = 'A replay only goes forward.'
            manager.get(Runner).observe('tick', self._on_tick)
            self._advance()
            self._undo = undo.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._undo.close()

    @property
    def ticks(self) -> int:
        return self.manager.time.all_ticks

    def boot(self) -> None:
        """Runs the recording until the manager has started."""
        while not self.is_over and not self.manager.running:
            self._step()

    def play(self, *, paced: bool = False, to_tick: float = math.inf, until: Callable[[], object] = bool) -> None:
        """Runs to the recording's end or to that tick, unless `until()` becomes true or the window is closed first.

        It runs at full speed, or with `paced` at the recorded pace times `pace.speed`. It waits while the pace is held.
        """
        self.boot()
        pace, due = self.manager.pace, time.perf_counter()
        while not self.is_over and self.ticks < to_tick and not self._is_told_to_stop(until):
            if (wait := due - time.perf_counter()) > 0:
                time.sleep(min(wait, _LONGEST_SLEEP))
            elif self._is_between_turns and not pace.take_turn():
                self._idle()
            else:
                self._is_between_turns = False
                seconds = self._step()
                if paced:
                    due = max(due, time.perf_counter() - _MAX_LAG) + seconds / pace.speed

    def stay_open(self, until: Callable[[], object] = bool) -> None:
        """Runs no more of the recording, but serves `call_threadsafe` until `until()` or the window is closed."""
        while not self._is_told_to_stop(until):
            self.manager.pace.hold()  # a step would run a tick that the recording doesn't have
            self._idle()

    def _is_told_to_stop(self, until: Callable[[], object]) -> bool:
        if self._window:
            self._window.poll()
        return bool(until() or (self._window and self._window.was_closed))

    def _idle(self) -> None:
        """It draws no frame, because a frame may change the game."""
        if self.manager.running:
            self.manager.advance(0)
        if not self.manager.pace.steps_left:
            time.sleep(_LONGEST_SLEEP)

    def _step(self) -> float:
        """Runs the next step, and returns the seconds that it stands for."""
        if (record := self._next) is not None:
            self._set_host(record.host)
            try:
                self._run(record.step)
            except Exception as error:
                self.is_over = True
                error.add_note(self._describe(error, record.step))
                raise
        self.is_over = self._next is None or self._problem is not None
        if self._problem:
            raise self._problem
        match record and record.step:
            case steps.Frame(dt):
                return dt
            case steps.Tick() if self.adds_frames or not self._window:
                return self.manager.time.step
        return 0.0

    def _run(self, step: steps.Step) -> None:
        manager = self.manager
        if isinstance(step, steps.Tick):
            self._tick(step)
            return
        self._advance()
        match step:
            case steps.Boot():
                self.adds_frames = self._is_visible and not self._window
                if self.adds_frames:
                    self._open_window()
                manager.start()
            case steps.Build(service):
                manager.get(tapped.SERVICES[service])
            case steps.Connect():
                manager.get(Rpc).connect(NoLink).add_done_callback(Future.exception)  # a failure need not be logged
            case steps.Load(snapshot):
                restore(manager, snapshot)
            case steps.Reset():
                manager.reset_if_requested()
            case steps.Frame(dt):
                (self._window.draw if self._window else manager.render)(dt)
            case steps.Input(raw):
                event = self._inputs.decode_event(step)
                if raw and self._window:
                    self._window.deliver(*raw, event)
                elif event:
                    manager.events.emit(event)
            case steps.Edit(text):
                with suppress(Exception):  # the console or the inspector showed the error, and the game went on
                    manager.get(Edits).apply(json.loads(text))
            case steps.End(changes):
                self.is_complete = True
                if changes is not None and self._next is None:  # a crash may have left half of a frame's changes
                    self._check(changes, f'The end, after tick {self.ticks},')
            case steps.Crash(error):
                self.recorded_error = error

    def _tick(self, step: steps.Tick) -> None:
        manager, record = self.manager, self._next
        if manager.due == 'stop':
            self._problem = ReplayMismatch(
                f'The game stopped after tick {self.ticks}, but the recording goes on.', self.ticks
            )
            return
        if manager.due == 'reset':  # the recorded run didn't reset here, which the comparison will show
            manager.reset_if_requested()
        self._is_between_turns = True
        try:
            manager.tick()
        except Exception:
            if self._next is record:
                self._advance()
            if step.changes is not None or not self._next or isinstance(self._next.step, steps.End):
                raise  # otherwise the recorded host caught the error, and went on
        if self.adds_frames and self._window:
            manager.time.alpha = 1.0
            self._window.draw(manager.time.step)

    def _on_tick(self) -> None:
        """This is the moment at which the recorder read the world. The tick's `between_ticks` jobs are still to run."""
        step = self._next and self._next.step
        if isinstance(step, steps.Tick) and step.changes is not None:
            self._check(step.changes, f'Tick {self.ticks}')
        self._advance()

    def _check(self, changes: dict[str, steps.TableChange], when: str) -> None:
        if self._problem:
            return
        try:
            self._state.apply(changes)
        except (IndexError, ValueError):
            self._problem = self._reader.damaged(f"the changes in tick {self.ticks} don't fit the world")
        else:
            self._problem = compare(self._state.tables, self._world.read(), self.ticks, when)

    def _advance(self) -> None:
        """Reads one record ahead, because a record has the readings that came before it."""
        try:
            self._next = self._reader.read()
        except RecordingError as error:
            error.add_note(f'The damage is after tick {self.ticks}. Up to there, every tick agrees.')
            self._next, self._problem = None, self._problem or error
        self._tap.begin_step(self._next.readings if self._next else ())

    def _set_host(self, host: steps.Host) -> None:
        changed = {name: value for name, value in structs.asdict(host).items() if value is not UNSET}
        self.manager.time.alpha = self._alpha = changed.pop('alpha', self._alpha)
        if (is_open := changed.pop('is_open', None)) and not self._window:
            self._open_window()
        elif is_open is False:
            self._window_scope.close()
            self._window = None
        if 'size' in changed and self._window:
            self._window.resize(changed['size'])
        display = self.manager.get(Display)
        for name, value in changed.items():
            setattr(display, name, value)

    def _open_window(self) -> None:
        window = open_replay_window(self.manager.get(Window), visible=self._is_visible)
        self._window = self._window_scope.enter_context(window)

    def _describe(self, error: Exception, step: steps.Step) -> str:
        """Says where an error came, and whether the recorded run had it too."""
        place = (
            f'{"in" if isinstance(step, steps.Tick) else "after"} tick {self.ticks}' if self.ticks else 'at the start'
        )
        if self._next and isinstance(self._next.step, steps.End):
            self._advance()
        if self._next and isinstance(crash := self._next.step, steps.Crash):
            same = 'the same error' if crash.error == error_text(error) else crash.error
            return f'The replay raised this {place}. The recorded run ended there too, with {same}.'
        return f'The replay raised this {place}. The recorded run did not end with an error there.'


def _overrides(header: steps.Header) -> dict[str, object]:
    """The only conf keys that a recording sets. It must not be able to name code to import."""
    keys: dict[str, object] = {'SEED': int(header.seed), 'TICK_RATE': header.tick_rate, 'ON_ERROR': header.on_error}
    return keys if header.save_file is None else keys | {'SAVE_FILE': os.path.basename(header.save_file)}
