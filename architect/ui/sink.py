"""`@Sink`, and following the world from one."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, overload

from ..base.entity import Entity
from ..base.fingerprint import fingerprint
from ..base.mark import F, Mark
from ..base.method import Method
from ..base.runner import Runner
from ..base.scope import Callback, Handle, Scope
from ..base.service import Service
from ..component.world import World
from ..core.manager import SubsystemManager
from ..sched.task import Slot
from ..sched.tick import TickScheduler
from .reactive import Effect, Source, batch, untracked

T = TypeVar('T')


class _Sink(Mark):
    def bind(self, method: Method, scope: Scope) -> None:
        manager, runner = scope.get(SubsystemManager), scope.get(Runner)
        sink = Effect(lambda: runner.run(callback), str(method))
        callback = Callback(method.call, sink.dispose)
        method.attach(callback)

        def first_run(_: object) -> None:
            for handle in waiting:
                handle.cancel()
            sink.run()

        # Not now, as on_init may yet make the signals.
        waiting: list[Handle] = [manager.PRELOADED.on(first_run)]
        if manager.running:
            waiting = [
                each.add_task(first_run, Slot.Hooks, always=True) for each in (manager.tick_sched, manager.render_sched)
            ]


@overload
def Sink(function: F, /) -> F: ...
@overload
def Sink() -> Mark: ...
def Sink(function: Any = None, /) -> Any:
    """Runs a method once its manager has booted, and again whenever what it last read has changed."""
    return _Sink() if function is None else _Sink()(function)


class _Probe(Source):
    def __init__(self, read: Callable[[], Any]) -> None:
        super().__init__()
        self.read = read
        self.seen = fingerprint(read())


@Service
class Observed:
    """Reads the game as if it were made of signals. What is being followed is compared at the end of each tick."""

    def __init__(self, world: World, ticks: TickScheduler) -> None:
        self._world = world
        self._probes: dict[Hashable, _Probe] = {}
        ticks.add_task(self._compare, Slot.Send, always=True)

    def get(self, entity: Entity | None, cls: type[T]) -> T | None:
        """`world.try_get`. A sink that calls it runs again when the component comes, goes or changes in value."""
        return self._follow((entity, cls), lambda: self._world.try_get(entity, cls))

    def singleton(self, cls: type[T]) -> T:
        return self._follow(cls, lambda: self._world.singleton(cls))

    def value(self, read: Callable[[], T]) -> T:
        """Follows anything else, as in `observed.value(lambda: rpc.entity)`."""
        return self._follow(read, read)

    def _follow(self, key: Hashable, read: Callable[[], T]) -> T:
        if key not in self._probes:
            with untracked():
                self._probes[key] = _Probe(read)
        self._probes[key].track()
        return read()

    def _compare(self, dt: float) -> None:
        self._probes = {key: probe for key, probe in self._probes.items() if probe.is_read}
        with batch():
            for probe in list(self._probes.values()):
                if (now := fingerprint(probe.read())) != probe.seen:
                    probe.seen = now
                    probe.touch()
