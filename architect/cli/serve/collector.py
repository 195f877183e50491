"""Keeps a server's garbage collections short. Only a process that exists to serve may use this.

A full collection walks every object, and the modules alone, or ten rooms alone, take longer than a tick. So a server
*freezes* what it has built, which makes the collector skip it. A frozen cycle is not freed until it is unfrozen.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from ...room.worker import Worker

_FEW_ROOMS = 4
_MANY_OBJECTS = 100_000


@contextmanager
def frozen_heap() -> Iterator[None]:
    """During the block, the collector skips every object that exists now."""
    _freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@contextmanager
def frozen_rooms(worker: Worker) -> Iterator[None]:
    """Like `frozen_heap`, and also freezes each room as it opens.

    Freeing a closed room takes a collection of everything. That is done only when closed rooms outnumber the open ones,
    and only as a room opens, because memory is about to grow.
    """
    frozen = 0  # rooms, open or closed

    def on_open(room: object) -> None:
        nonlocal frozen
        frozen += 1
        if frozen - len(worker.rooms) > max(len(worker.rooms), _FEW_ROOMS):
            gc.unfreeze()
            frozen = len(worker.rooms)
        elif gc.get_count()[0] > _MANY_OBJECTS:  # a large world, which the other rooms would have to wait for
            gc.freeze()
            return
        _freeze()

    worker.observers.append(on_open)
    with frozen_heap():
        yield


def _freeze() -> None:
    gc.collect()
    gc.freeze()
