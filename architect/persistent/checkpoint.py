"""`Checkpoint`: a game's state in memory, for rewinding and for running ticks again."""

from __future__ import annotations

from ..base.checkpoints import CheckpointHooks, checkpointed_attributes
from ..base.errors import UsageError
from ..base.internal import internal
from ..base.runner import Runner
from ..base.scope import ErrorCollector
from ..component.checkpoint import WorldCheckpoint
from ..core.manager import SubsystemManager
from ..sched.coroutines import Coroutines
from . import rng
from .cancelled import Canceller
from .object_state import ObjectState
from .unknown import UnknownComponents

_BYTES_AT_LEAST = 32_000  # most of it is the random generator's state
_BYTES_FOR_AN_ENTRY = 50  # of a dict by entity
_BYTES_FOR_A_TIMER = 120


class Checkpoint:
    """The state of a running game, kept in memory so that `restore()` can go back to it.

    It holds the world, game time, timers, queued events, the random generators, what `added()` and `changed()` have
    seen, and the attributes named by `@Checkpointed`. It can't hold other attributes of subsystems, or the progress of
    a coroutine. Raises UsageError during a tick, a frame or a load, and if the manager isn't running.
    """

    def __init__(self, manager: SubsystemManager) -> None:
        _require_between_ticks(manager, 'take')
        self._manager, self._reboots = manager, manager.get(Runner).reboots
        time, scheduler = manager.time, manager.tick_sched
        self._time = time.tick, time.steps, time.scale, time.paused
        self._world = WorldCheckpoint(manager.world)
        self._unknown = manager.get(UnknownComponents).tables
        self._restore_timers = scheduler.game_timers.capture()
        self._restore_random = rng.capture_in_memory(manager)
        self._restore_others = [capture() for capture in manager.get(CheckpointHooks).captures]
        self._coroutines = manager.get(Coroutines).progress()
        self._events = {reader: list(queue) for reader, queue in scheduler.event_queues.items() if queue}
        owners = [scope.owner for scope in manager.get(Runner).scopes.values()]
        opted_in = [owner for owner in owners if checkpointed_attributes(type(owner))]
        self._objects = ObjectState([*self._world.objects(), *self._events.values(), opted_in])
        packed = [store for store in manager.world.index.stores.values() if not isinstance(store, dict)]
        self._size = _BYTES_AT_LEAST + self._objects.size + _BYTES_FOR_A_TIMER * len(scheduler.game_timers)
        self._size += _BYTES_FOR_AN_ENTRY * len(manager.world) * (1 + len(self._restore_others))
        self._size += sum(8 * len(store) * (1 + len(store.info.fields)) for store in packed)

    @property
    def tick(self) -> int:
        """The value of `time.tick` when the checkpoint was taken."""
        return self._time[0]

    @property
    @internal
    def size(self) -> int:
        """An estimate of the bytes that it keeps alive."""
        return self._size

    def restore(self) -> None:
        """Puts the game back as it was, in place. It can be called many times, in any order with other checkpoints.

        No component hook, observer or `on_load` runs. Coroutines that have started or resumed since the checkpoint are
        cancelled, and the `@OnCheckpointRestored` methods are called last. An error in those is raised once the restore
        is complete. Raises UsageError during a tick, a frame or a load, after a reload of the code, and if the manager
        isn't running.
        """
        manager = self._manager
        _require_between_ticks(manager, 'restore')
        self._world.require_idle()
        runner, errors = manager.get(Runner), ErrorCollector()
        if runner.reboots != self._reboots:
            raise UsageError(
                "Can't restore this checkpoint: it holds objects of the old code, which has been reloaded since.\n"
                '  Take a new one in on_load, or use a snapshot, which outlasts a reload.'
            )
        with runner.entered():
            # Cancelling runs the game's clean-up code. It comes first, so that whatever that code changes is undone.
            for _ in range(2):  # the clean-up may start another coroutine
                with errors:
                    manager.get(Canceller).cancel_resumed_coroutines(self._coroutines)
            with errors:
                self._restore_timers()
            for reader, queue in manager.tick_sched.event_queues.items():
                queue.clear()
                queue.extend(self._events.get(reader, ()))
            manager.time.set_game_time(*self._time)
            self._objects.restore()
            self._world.restore()
            manager.get(UnknownComponents).tables = self._unknown
            for restore in self._restore_others:
                restore()
            self._restore_random()
            manager.intact = True
            if callbacks := list(manager.get(CheckpointHooks).after_restore):
                for callback in callbacks:
                    with errors:
                        runner.run(callback)
                self._restore_random()  # the first run didn't draw the numbers that these methods drew
        errors.raise_first()

    def __repr__(self) -> str:
        return f'<Checkpoint of tick {self.tick}>'


def _require_between_ticks(manager: SubsystemManager, action: str) -> None:
    if not manager.running:
        raise UsageError(f"Can't {action} a checkpoint: the manager isn't running.")
    if manager.busy or manager.world.is_loading:
        raise UsageError(
            f"Can't {action} a checkpoint during a tick, a frame or a load, when the world is half changed.\n"
            '  From a tick or a frame, use manager.between_ticks(...).'
        )
