"""Turning a whole game into bytes, and back."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from itertools import filterfalse

from ..base.codec.collector import without_collecting
from ..base.entity import Entity
from ..base.errors import UsageError
from ..base.runner import Runner
from ..base.save_history import SaveHistory
from ..base.scope import ErrorCollector
from ..base.time import Time
from ..component.info import component_info
from ..component.loading import Loading
from ..component.transient import Transient
from ..component.world import World
from ..core.assembly import Assembly
from ..core.manager import SubsystemManager
from . import rng
from .cancelled import Canceller
from .dependents import with_dependents
from .format import SavedTime, SaveError, WorldBody, pack, seal, unpack, unseal
from .reading import TableReader
from .unknown import UnknownComponents
from .writing import TableWriter


def snapshot(manager: SubsystemManager) -> bytes:
    """Returns the game as bytes: the world, the next id, the time and the state of the random generators.

    Raises UsageError during a tick, a frame or a load, and SaveError if a value can't be saved.
    """
    _require_between_ticks(manager, 'save')
    world, time = manager.world, manager.time
    left_out = with_dependents(world, world.index.stores.get(Transient, ()))
    body = WorldBody(
        entities=pack(sorted(filterfalse(left_out.__contains__, world.index.archetypes))),
        tables=TableWriter(manager, left_out).whole_world(),
        next_id=world.next_id,
        time=SavedTime(float(time.rate), time.tick, time.steps, time.scale, bool(time.paused)),
        **rng.capture(manager),
    )
    data = seal('architect.world', body)
    manager.get(SaveHistory).note_snapshot(data)
    return data


def restore(manager: SubsystemManager, data: bytes) -> None:
    """Replaces the game with a snapshot, and then calls the `on_load` hooks.

    Raises UsageError during a tick, a frame or a load, and if the manager isn't running. If it raises SaveError,
    nothing has changed. An error in a hook is raised once the load is complete.
    """
    _require_between_ticks(manager, 'load')
    if not manager.running:
        raise UsageError(
            "Can't load: the manager isn't running.\n  Start it first. During the boot, use manager.between_ticks(...)."
        )
    world, body = manager.world, unseal('architect.world', data, WorldBody)
    set_random_state = rng.restorer(manager, body)
    load = world.loading(replace=True)
    reader = TableReader(manager, unpack(body.entities), body.next_id, renumber=False)
    without_collecting(partial(reader.stage, load=load), body.tables)
    _check_singletons(world, reader.singletons)

    manager.get(SaveHistory).note_load(data)
    errors = ErrorCollector()
    with manager.get(Runner).entered():
        _end_old_game(manager, load, errors)
        manager.get(UnknownComponents).tables = reader.unknown
        world.set_next_id(reader.next_id)
        _set_time(manager.time, body.time)
        _set_singletons(world, reader.singletons, errors)
        set_random_state()
        with errors:
            load.commit()
        for orphan in reader.orphans:
            with errors:
                world.despawn(Entity(orphan))
        set_random_state()  # the saved state already includes the numbers that the hooks drew
        manager.intact = True
        with errors:
            manager.get(Assembly).call_on_load()
    errors.raise_first()


def _require_between_ticks(manager: SubsystemManager, action: str) -> None:
    if manager.busy or manager.world.is_loading:
        raise UsageError(
            f"Can't {action} during a tick, a frame or a load, when the world is half changed.\n"
            f'  From a tick or a frame, write manager.between_ticks(lambda: store.{action}(manager)).'
        )


def _check_singletons(world: World, saved: Mapping[type, object]) -> None:
    for held in world.singletons():
        coming = type(saved.get(component_info(type(held)).family, held))
        if coming is not type(held):
            raise SaveError(f"Can't load the singleton {coming.__name__}: a {type(held).__name__} is in its place.")


def _set_singletons(world: World, saved: Mapping[type, object], errors: ErrorCollector) -> None:
    """Singletons that didn't exist at the time of the save go back to their defaults."""
    for info in [component_info(type(held)) for held in world.singletons()]:
        if info.persist and info.family not in saved and not info.fields_without_default():
            with errors:
                world.set_singleton(info.cls())
    for singleton in saved.values():
        with errors:
            world.set_singleton(singleton)


def _end_old_game(manager: SubsystemManager, load: Loading, errors: ErrorCollector) -> None:
    canceller = manager.get(Canceller)
    for _ in range(2):  # a removal hook may start a coroutine, whose clean-up may spawn
        with errors:
            canceller.cancel_coroutines()
        with errors:
            load.empty()
    canceller.cancel_timers()
    canceller.warn()
    for queue in manager.tick_sched.event_queues.values():
        queue.clear()


def _set_time(time: Time, saved: SavedTime) -> None:
    steps = saved.steps * (time.rate / saved.rate)  # if TICK_RATE has changed, the seconds stay the same
    time.set_game_time(saved.tick, steps, saved.scale, saved.paused)
