"""`SubsystemManager`: one running game, or one side of it."""

from __future__ import annotations

import concurrent.futures
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import index as as_int
from types import MappingProxyType, TracebackType
from typing import Any, Literal, Self, TypeVar, overload

from ..base.errors import UsageError
from ..base.internal import internal
from ..base.method import require_callback
from ..base.runner import Runner, running
from ..base.scope import ErrorCollector, Handle, Scope
from ..base.time import EPSILON, Time, checked_amount
from ..component.world import World
from ..event.events import Events
from ..event.signal import EventSignal
from ..sched.deferred import DeferredCalls
from ..sched.future import Future
from ..sched.tick import RenderScheduler, TickScheduler
from .assembly import Assembly
from .bus import CommandBus
from .config.conf import Conf, ConfSource
from .declarations import Side, is_subsystem
from .description import Describer
from .discovery.boot import Source
from .pace import Pace
from .profiler import Profiler
from .threadsafe import ThreadsafeCalls

T = TypeVar('T')

FIRST_CLIENT_ID = 2**52
"""A client's own entities get ids from this number up. The server's ids never reach it."""


class SubsystemManager:
    """One running game, or its server or client side. It builds the subsystems and runs them when a host calls it.

    A source is a marked class, a module or a package. `conf` is a project folder, the path of a conf.py, or a mapping.
    `services` maps an interface or a subsystem to what should be used for it. Two managers share nothing.
    Its parts are `world`, `events`, `bus`, `time`, `pace`, `random`, `conf`, `profiler`, `tick_sched` and
    `render_sched`.
    """

    def __init__(
        self, *sources: Source, conf: ConfSource = None, side: Side = 'both', services: Mapping[Any, Any] | None = None
    ) -> None:
        if side not in ('server', 'client', 'both'):
            raise UsageError(f"side is 'server', 'client' or 'both', not {side!r}.")
        if not isinstance(services, Mapping | None):
            raise UsageError(f'services= maps each class to what should be used for it, not {services!r}.')
        self.side = side
        self.conf = Conf(conf)
        self.seed: int = random.SystemRandom().getrandbits(32) if self.conf['SEED'] is None else self.conf['SEED']
        self.random = random.Random(self.seed)
        self.time = Time(self.conf['TICK_RATE'])
        self.pace = Pace(self.time, self.conf)
        self._runner = runner = Runner(self, keeps_going=self.conf['ON_ERROR'] == 'log')
        self.world = World(runner)
        if side == 'client':
            self.world.set_next_id(FIRST_CLIENT_ID)
        self.events = Events(runner)
        self.bus = CommandBus(runner)
        self.profiler = Profiler(runner)
        self.tick_sched = TickScheduler(runner, self.time, self.world.flush)
        self.render_sched = RenderScheduler(runner, self.time)
        self.INITIALIZED = EventSignal('Emitted with the manager once its modules are imported.', runner)
        self.PRELOADED = EventSignal('Emitted with the manager once its boot is done.', runner)
        self.CLEARED = EventSignal('Emitted with the manager in a reset, before the new subsystems start.', runner)
        self.RELOADED = EventSignal("Emitted with the manager after a reload of the game's code.", runner)
        self.STOPPING = EventSignal('Emitted with the manager before it stops, while everything still works.', runner)
        self.intact = True
        """Whether the last tick or reset ran to its end. It is False after an error has ended one early."""

        self._deferred = DeferredCalls(runner)
        self._threadsafe = ThreadsafeCalls()
        self._state: Literal['new', 'booting', 'running', 'stopping', 'stopped'] = 'new'
        self._requested: Literal['stop', 'reset'] | None = None
        self._assembly = assembly = Assembly(runner, self.world, self.conf, side, sources)
        self._container, self._subsystems = assembly.container, assembly.subsystems
        self._describer = Describer(runner, assembly, self.tick_sched, self.render_sched)
        self._container.instances |= {Describer: self._describer, Assembly: assembly}
        self._root = runner.root = Scope(self._container)
        own = self, runner, self.conf, self.random, self.time, self.world, self.events, self.bus, self.profiler
        self._container.instances |= {type(each): each for each in (*own, self.tick_sched, self.render_sched)}
        assembly.pin(services or {})

    @staticmethod
    def get_instance() -> SubsystemManager:
        """Returns the manager that called the running code. Raises `UsageError` if no manager did."""
        runner = running.get()
        if runner is None or runner.manager is None:
            raise UsageError('No manager is running a call here.\n  Take the manager as a parameter instead.')
        return runner.manager  # type: ignore[no-any-return]

    @property
    def running(self) -> bool:
        """Whether the manager has finished its boot and has not begun to stop."""
        return self._state == 'running'

    @property
    def busy(self) -> bool:
        """Whether a tick or a frame is running."""
        return self.tick_sched.running or self.render_sched.running

    @property
    def plugins(self) -> Mapping[str, Any]:
        """The attached plugins by name, in the order in which they attached."""
        return MappingProxyType(self._assembly.plugins.attached)

    @property
    def subsystems(self) -> list[Any]:
        """The running subsystems, in the order in which they were built."""
        return [scope.owner for scope in self._subsystems.scopes.values()]

    @property
    def root_scope(self) -> Scope:
        """The scope that closes last when the manager stops. A host gives it sockets, windows and tasks to own."""
        return self._root

    @property
    def until_next_tick(self) -> float:
        """The real seconds until `advance` has a tick to run. A host may sleep for that long."""
        return self.pace.until_next_tick

    # Starting and stopping

    def start(self) -> Self:
        """Boots the game, and returns the manager. Raises `UsageError` if it was started before.

        A boot that fails undoes what it had done, and leaves the manager stopped.
        """
        if self._state != 'new':
            raise UsageError(f'This manager is {self._state}. A manager starts once: make a new one.')
        self._state = 'booting'
        first_entity = self.world.next_id
        try:
            with self._runner.entered():
                contents = self._assembly.scan()
                self.INITIALIZED.emit(self)
                self._assembly.build(contents)
                self._state = 'running'
                self.PRELOADED.emit(self)
        except BaseException as error:
            errors = ErrorCollector(error)
            self._shut_down(errors)
            for entity in self.world:
                if entity >= first_entity:
                    with errors:
                        self.world.despawn(entity)
            raise
        self._run_deferred()
        return self

    @contextmanager
    @internal
    def rebooting(self) -> Iterator[None]:
        """Counts the block as a boot. What it leaves for `between_ticks` is dropped, as it may save the empty world."""
        self._state = 'booting'
        self._runner.reboots += 1
        try:
            yield
        finally:
            self._state = 'running'
            self._deferred.cancel_all()

    def stop(self) -> None:
        """Stops the game: runs each `on_destroy`, newest first, and releases everything. The world can still be read.

        Inside a tick or a frame, it does what `request_stop` does. Stopping twice does nothing.
        """
        if self._state == 'booting' or self.busy:
            self.request_stop()
        elif self._state in ('new', 'running'):  # a new manager may have built services already
            was_running, self._state = self.running, 'stopping'
            self._threadsafe.close()
            errors = ErrorCollector()
            if was_running:
                with errors, self._runner.entered():
                    self.STOPPING.emit(self)
                with errors:
                    self._run_deferred()
            self._shut_down(errors)
            errors.raise_first()

    def _shut_down(self, errors: ErrorCollector) -> None:
        self._state = 'stopping'
        self._threadsafe.close()  # first, because an on_destroy may join a thread that waits for a call
        with self._runner.entered():
            self._assembly.destroy(errors)
            with errors:
                self._root.close()
            with errors:
                self._deferred.cancel_all()
        self._state = 'stopped'

    def __enter__(self) -> Self:
        """Starts the manager unless it is running. It stops at the end of the `with` block."""
        return self if self.running else self.start()

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.stop()

    def request_stop(self) -> None:
        """Stops the manager after the tick."""
        self._requested = 'stop'

    def request_reset(self) -> None:
        """Restarts the game after the tick, unpaused, with an empty world and new subsystems.

        Plugins, services and the clock stay. If the new subsystems fail to start, the manager stops. Raises
        `ServiceError` if the constructor of a service or a plugin took a subsystem.
        """
        self._subsystems.require_resettable()
        self._requested = self._requested or 'reset'

    def between_ticks(self, function: Callable[[], T]) -> Future[T]:
        """Calls `function()` when no tick is running, and returns a future of its result.

        During a tick, a frame, the boot or `STOPPING`, the call waits until that ends. Otherwise it runs at once.
        """
        if self._state in ('new', 'stopped'):
            self._require_running('wait for a tick to end')
        future = self._deferred.add(function)
        if self.running and not self.busy:
            self._deferred.run()
        return future

    def call_threadsafe(self, function: Callable[[], T]) -> concurrent.futures.Future[T]:
        """Calls `function()` on the game's thread after the next tick, frame or `advance`. Any thread may use it.

        The future gets the result or the error. It fails with `UsageError` if the manager stops first.
        """
        require_callback(function, 'The argument of call_threadsafe')
        return self._threadsafe.add(function)

    def _run_deferred(self) -> None:
        if (self._deferred.jobs or self._threadsafe.waiting) and self.intact and not self.busy:
            self._deferred.run()
            if self._threadsafe.waiting:
                with self._runner.entered():
                    self._threadsafe.run()

    # Running

    def tick(self, n: int = 1) -> None:
        """Runs `n` ticks, or fewer if one of them stops the manager. Raises `UsageError` if it is not running."""
        self._require_running('tick')
        if not hasattr(n, '__index__') or as_int(n) < 0:
            raise UsageError(f'tick takes a count of ticks, not {n!r}.\n  For seconds, use advance or run.')
        for _ in range(n):
            self.intact = False
            if self._runner.probe is None:
                self.tick_sched.execute_sequence()
            else:
                self._runner.probe('(tick)', self.tick_sched.execute_sequence)
            self.intact = not self.tick_sched.running
            for observe in self._runner.tick_observers if self.intact else ():
                observe()
            if self._deferred.jobs or self._threadsafe.waiting:
                self._run_deferred()
            if self._requested:
                self._carry_out_request()
            if self._state != 'running':
                break

    def run(self, seconds: float | None = None, *, until: Callable[[], object] | None = None) -> int:
        """Ticks at full speed, and returns how many ticks ran.

        It ends after the ticks that fit in `seconds`, when `until()` is true, or when the manager stops.
        """
        self._require_running('run')
        if self.busy:
            raise UsageError("run can't be called from inside a tick or a frame.")
        limit = math.inf if seconds is None else checked_amount(seconds, 'seconds') * self.time.rate - EPSILON
        count = 0
        while count < limit and self.running:
            if (until and until()) or not self.running:  # `until` may have stopped it
                break
            self.tick()
            count += 1
        return count

    def advance(self, seconds: float) -> float:
        """Tells the game that real time has passed. It runs the ticks that are due, and sets `time.alpha`.

        It runs at most `MAX_CATCH_UP` ticks, and returns the seconds that it dropped to keep that limit.
        """
        self._require_running('advance')
        due, dropped = self.pace.elapse(checked_amount(seconds, 'seconds'))
        for _ in range(due):
            if self.running and self.pace.take_due_tick():
                self.tick()
        if not self.time.paused:  # while paused, a changing alpha would make interpolated drawing shake
            self.time.alpha = self.pace.alpha
        if not due:
            self._run_deferred()
            if self._requested and self.pace.held:
                self._carry_out_request()
        return dropped

    def render(self, dt: float = 0.0) -> None:
        """Runs one frame, `dt` real seconds after the last."""
        self._require_running('render')
        with self.profiler.record('(frame)'):
            self.render_sched.execute_sequence(dt)
        self._run_deferred()

    def _carry_out_request(self) -> None:
        if self.busy or not self.running:  # a call between the ticks may have stopped it
            return
        request, self._requested = self._requested, None
        if request == 'stop':
            self.stop()
            return
        classes, errors = self._subsystems.rebuilt_by_reset(), ErrorCollector()
        self.intact = False
        with self._runner.entered():
            self._subsystems.destroy(self._subsystems.declared, errors)
            self.time.paused = False  # the subsystem that paused the game is gone
            with errors:
                self.world.clear()
            with errors:
                self.CLEARED.emit(self)
            with errors:
                self._restart(classes)
        errors.raise_first()
        self.intact = True

    def _restart(self, classes: list[type]) -> None:
        try:
            if self.running:  # an on_destroy may have stopped it
                self._subsystems.add(classes)
        except Exception as error:
            with ErrorCollector(error):
                self.stop()
            raise

    def _require_running(self, action: str) -> None:
        if self._state != 'running':
            fix = '\n  Call start() first, or use "with".' if self._state == 'new' else ''
            raise UsageError(f"Can't {action}: the manager is {self._state}.{fix}")

    # Subsystems and services

    @overload
    def get(self, key: Callable[..., T]) -> T: ...
    @overload
    def get(self, key: str) -> Any: ...
    def get(self, key: Any) -> Any:
        """Returns a subsystem, service, plugin or singleton, by class or name. Raises `ServiceError` if it has none."""
        if self._state in ('new', 'stopped') and is_subsystem(key) and key not in self._assembly.replacements:
            self._require_running(f'get {key.__name__}')
        return self._container.get(key)

    def built(self, key: Callable[..., T]) -> T | None:
        """Returns the subsystem or service if it exists, and otherwise None. Unlike `get`, it builds nothing."""
        return self._container.instances.get(key)

    def provide(self, key: Callable[..., T], value: T | type[T]) -> None:
        """Sets what to use for an interface, or in place of a subsystem. Raises `ServiceError` if `key` is in use.

        An instance is used as it is. A subsystem class runs, and any other class is built on first request.
        The manager's `services=` argument has priority, so that a test can replace a plugin's choice.
        """
        self._assembly.provide(key, value)

    def add_subsystem(self, cls: type[T]) -> T:
        """Builds and starts one more subsystem, and returns it. Its tasks run from the next tick."""
        if self._state != 'booting':
            self._require_running('add a subsystem')
        return self._assembly.add_subsystem(cls)  # type: ignore[no-any-return]

    def remove_subsystem(self, cls: type) -> None:
        """Removes a subsystem: runs its `on_destroy`, and releases all that it owns.

        Raises `ServiceError` if it is not running, or if another object's constructor took it.
        """
        with self._runner.entered():
            self._subsystems.remove(cls)

    def describe(self) -> dict[str, list[Any]]:
        """Returns what the manager runs now as JSON-compatible data, by section. `architect check` prints it."""
        return self._describer.describe()

    def add_section(self, name: str, items: Callable[[], Sequence[Any]]) -> Handle:
        """Adds the list that `items()` returns to `describe()`, until the handle or its owner ends.

        Raises `UsageError` if the name is taken. Any number of functions may add to `'notes'`.
        """
        return self._describer.add(name, items)
