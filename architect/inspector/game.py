"""`Game`: one manager under the inspector. Only `submit` and `wake` may be called from another thread."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from ..base.errors import ArchitectError, DeadEntityError, MissingComponentError, UsageError
from ..base.runner import Runner
from ..base.scope import Handle
from ..core.manager import SubsystemManager
from ..remote.endpoint import Endpoint
from ..sched.coroutines import Coroutines
from .display import message
from .edits import Edits
from .entities import EntityViews
from .logs import ErrorLog, EventLog, Timings
from .plots import Plots
from .requests import BadRequest, Disabled, bind, require_within
from .systems import SystemViews
from .timeline import Jumps, Timeline
from .watches import Watches

log = logging.getLogger('architect')

Reply = Callable[[dict[str, Any]], object]
"""Takes `{'result': ...}` or `{'error': ...}`, which must share nothing mutable with the game."""

_SECONDS_FOR_REQUESTS = 0.005
"""In one turn. After a turn that has used them up, the ticks get as long to themselves, so no flood starves them."""
_LOST_COROUTINES = (
    "A coroutine can't be rewound, so these were cancelled: {}.\n"
    '  Keep its progress in a component, or start it again in an @OnCheckpointRestored method.'
)
_READ_ONLY = "A replay can't be edited, because it would no longer match its recording."
_CODES = {BadRequest: 'bad_request', Disabled: 'disabled', DeadEntityError: 'gone', MissingComponentError: 'gone'}


def failure(code: str, text: str) -> dict[str, Any]:
    return {'error': {'code': code, 'message': text}}


@dataclass
class Settings:
    name: str
    on_rewind: Callable[[int], object] | None
    """Only a replay has one."""
    has_pages: Callable[[], bool]
    new_generation: Callable[[], int]
    loop: asyncio.AbstractEventLoop | None
    """A loop on the game's thread, which runs while nothing ticks, as in a notebook."""


class Game:
    def __init__(self, manager: SubsystemManager, settings: Settings) -> None:
        self.manager, self._settings = manager, settings
        self._requests: deque[tuple[dict[str, Any], Reply]] = deque()
        self._is_awake = self._is_loop_awake = self._is_closed = self._has_set_pace = False
        self._rests_until = 0.0
        self._successor: Game | None = None
        self._generation = settings.new_generation()
        self._runner, self._edits, jumps = manager.get(Runner), manager.get(Edits), manager.get(Jumps)
        self.errors = ErrorLog(manager.time)
        self._events, self._timings = EventLog(manager.time), Timings(manager.time)
        self._plots, self._watches = Plots(manager.world, manager.time), Watches(manager)
        self._systems, entities = SystemViews(manager, self._edits, self._timings), EntityViews(manager)
        self._timeline = timeline = Timeline(manager, self._why_no_rewind, self._members)
        ops: list[Callable[..., Any]] = [
            *(self.status, self.pause, self.resume, self.step, self.speed, self.timeline, self.scrub, self.command),
            *(entities.entities, entities.map, entities.entity, entities.catalog),
            *(self._plots.plot, self._plots.unplot, self._plots.plots),
            *(self._watches.watch, self._watches.unwatch, self._watches.watches),
            *(self._systems.systems, self._systems.conf, self._systems.commands, self._systems.players),
            *(self._timings.ticks, self._events.events, self.errors.errors),
        ]
        self._ops = {op.__name__: op for op in ops}
        self._while_viewed: list[Handle] = []
        self._handles = [
            self._runner.observe('tick', timeline.after_tick),
            self._runner.observe('error', self.errors.observe),
            self._edits.applying.on(self._watches.check),
            self._edits.applied.on(self._watches.after_edit),
            self._edits.applied.on(timeline.branch),
            jumps.restored.on(timeline.branch),
            jumps.loaded.on(timeline.clear),
            manager.CLEARED.on(timeline.clear),
            manager.RELOADED.on(self._on_reloaded),
        ]
        for handle in self._handles:
            manager.root_scope.own(handle)  # and not a subsystem that happened to open the inspector

    @property
    def is_viewed(self) -> bool:
        return bool(self._while_viewed)

    def take_over(self, other: Self) -> None:
        """Closes the game that this one replaces, and goes on with its requests, its plots and its watches."""
        viewed, other._successor = other.is_viewed, self
        other.close()
        self._plots.take_over(other._plots)
        self._watches.take_over(other._watches)
        self._set_viewed(viewed)

    def close(self) -> None:
        """Undoes everything but the edits. A game that was paused from the page goes on."""
        self._is_closed = True
        self._set_viewed(False)
        for handle in self._handles:
            handle.cancel()
        self._timeline.clear()
        if self._has_set_pace or self._watches.paused_by:
            self.manager.pace.held, self.manager.pace.speed = False, 1
        self._refuse_waiting()

    # From any thread

    def submit(self, request: dict[str, Any], reply: Reply) -> None:
        self._requests.append((request, reply))
        if self._is_closed:  # tested after the append, so that either this thread or `close` sees the request
            self._refuse_waiting()
        else:
            self.wake()

    def wake(self) -> None:
        if not self._is_awake:
            self._is_awake = True
            self.manager.call_threadsafe(self._serve)
        if (loop := self._settings.loop) and not self._is_loop_awake:
            self._is_loop_awake = True
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(self._serve_while_idle)

    def _refuse_waiting(self) -> None:
        with suppress(IndexError):
            while True:
                request, reply = self._requests.popleft()
                if self._successor:
                    self._successor.submit(request, reply)
                else:
                    reply(failure('no_game', f'{self._settings.name} has stopped.'))

    # Answering

    def _serve(self) -> None:
        self._is_awake = False  # first, so that a later request is either served below or wakes the game again
        self._answer_some()
        if self._requests or (self._while_viewed and not self._settings.has_pages()):
            self.wake()

    def _serve_while_idle(self) -> None:
        manager, self._is_loop_awake = self.manager, False
        if self._is_closed or not manager.running or manager.busy:
            return
        if not manager.intact:  # after an error in a tick, `advance` makes no calls until the next
            with self._runner.entered():
                self._answer_some()
        manager.advance(0)
        if manager.pace.steps_left or self._requests:
            self.wake()

    def _answer_some(self) -> None:
        began = time.perf_counter()
        if self._is_closed or began < self._rests_until:
            return
        self._set_viewed(self._settings.has_pages() and bool(self._while_viewed or self._requests))
        end = time.perf_counter() + _SECONDS_FOR_REQUESTS
        while self._requests and self.manager.running and time.perf_counter() < end:
            request, reply = self._requests.popleft()
            reply(self._answer(request))
        if (now := time.perf_counter()) >= end and not self.manager.pace.held:
            self._rests_until = now + (now - began)

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            is_edit = isinstance(op := request.get('op'), str) and op in self._edits.ops
            if is_edit and self._settings.on_rewind:
                raise Disabled(_READ_ONLY)
            if is_edit and op != 'command':
                made = self._edits.apply(request)
                return {'result': None if made is None else {'entity': made}}
            return {'result': bind(self._ops, request)()}
        except ArchitectError as error:
            return failure(_CODES.get(type(error), 'refused'), message(error))
        except Exception as error:  # from a hook, an observer or a constructor
            self._runner.report(error, f"The inspector's {request['op']}")
            return failure('refused', f'{type(error).__name__}: {message(error)}')

    def _set_viewed(self, viewed: bool) -> None:
        if viewed == bool(self._while_viewed):
            return
        while self._while_viewed:
            self._while_viewed.pop().cancel()
        if viewed:
            self._while_viewed = [
                self._runner.add_probe(self._timings.probe),
                self._runner.observe('event', self._events.observe),
                self._runner.observe('tick', self._plots.after_tick),
            ]
        self._watches.enable(viewed)
        self._timeline.set_viewed(viewed)

    def _on_reloaded(self, manager: SubsystemManager) -> None:
        self._generation = self._settings.new_generation()
        self._timeline.clear()
        self._systems.forget()
        self._watches.enable(self.is_viewed)

    def _why_no_rewind(self) -> str | None:
        if self.manager.side == 'client':
            return "A client can't be rewound, because its world is a copy of the server's."
        if self._systems.callers() is not None and not self._settings.on_rewind:
            return "A server or a room can't be rewound, because its players have already seen what happened."
        return self._edits.no_rewind

    def _members(self) -> list[object]:
        """The own player joins only once, so an earlier tick would leave them no avatar. A replay joins them again."""
        endpoint = None if self._settings.on_rewind else self.manager.built(Endpoint)
        return [*self.manager.subsystems, endpoint and endpoint.server and endpoint.server.local]

    # Ops

    def status(self) -> dict[str, Any]:
        manager, clock, pace, timeline = self.manager, self.manager.time, self.manager.pace, self._timeline
        no_rewind, callers = self._why_no_rewind() or timeline.failure, self._systems.callers()
        span = None
        if timeline.kept and not no_rewind:
            last = max(timeline.kept[-1].tick, clock.tick)
            span = {'first': timeline.kept[0].tick, 'last': last, 'rewound': timeline.rewound and clock.tick < last}
        return {
            'name': self._settings.name,
            'title': manager.conf['MOD_NAME'],
            'side': manager.side,
            'tick': clock.tick,
            'seconds': clock.elapsed,
            'rate': clock.rate,
            'held': pace.held,
            'steps_left': pace.steps_left,
            'speed': pace.speed,
            'game_paused': bool(clock.paused),
            'entities': len(manager.world),
            'errors': self.errors.total,
            'players': None if callers is None else len(callers),
            'timeline': span,
            'disabled': {'edit': _READ_ONLY if self._settings.on_rewind else None, 'rewind': no_rewind},
            'generation': self._generation,
            'paused_by': self._watches.paused_by if pace.held else None,
        }

    def pause(self) -> dict[str, Any]:
        self.manager.pace.hold()
        return self._paced()

    def resume(self) -> dict[str, Any]:
        self.manager.pace.held = False
        return self._paced()

    def step(self, ticks: int = 1) -> dict[str, Any]:
        require_within('ticks', ticks, 1, 100_000)
        self.manager.pace.step(ticks)
        return self._paced()

    def speed(self, speed: float) -> dict[str, Any]:
        require_within('speed', speed, 0.01, 100)
        self.manager.pace.speed = speed
        return self._paced()

    def timeline(self) -> dict[str, Any]:
        return {'ticks': [each.tick for each in self._timeline.kept], 'bytes': self._timeline.bytes}

    def scrub(self, tick: int) -> dict[str, Any]:
        self._watches.check()
        self._watches.enable(False)  # going back is not a change
        coroutines = list(self.manager.get(Coroutines).progress())
        try:
            self._timeline.scrub(tick)
        finally:
            self._watches.enable(self.is_viewed)
            if self._timeline.rewound and self._settings.on_rewind:  # a restore is complete even if a hook raises
                self._settings.on_rewind(self.manager.time.tick)
        if (lost := {each.name for each in coroutines if each.cancelled()}) and not self._settings.on_rewind:
            self.errors.observe(UsageError(_LOST_COROUTINES.format(', '.join(sorted(lost)))), 'The rewind')
        return self._paced()

    def command(self, line: str) -> dict[str, Any]:
        return self._systems.run_command(line)

    def _paced(self) -> dict[str, Any]:
        self._has_set_pace, self._watches.paused_by = True, None
        return self.status()
