"""`Background`: boots rooms and takes their snapshots on other threads, so that the worker's other rooms go on ticking.

A manager is never used by two threads at once: a room that boots has no ticks yet, and one that saves gets none until
its snapshot is done. This gains no speed, because of the GIL. It only shares the time out.
"""

from __future__ import annotations

import asyncio
import gc
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar('T')

_SWITCH_SECONDS = 0.0005
"""How long the ticks wait for the GIL after each system call. Python's 5 ms would add up to more than a tick."""
_LONGEST_WITHOUT_COLLECTING = 10.0


class Background:
    def __init__(self) -> None:
        self.kinds: set[str] = set()
        """The kinds whose rooms use it."""
        self._boots = ThreadPoolExecutor(1, thread_name_prefix='architect-boot')
        self._snapshots = ThreadPoolExecutor(8, thread_name_prefix='architect-snapshot')  # none waits for a larger one
        self._users = 0
        self._before = True, 0.0
        self._collected_at = 0.0

    def boot(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._boots.submit(work))

    def snapshot(self, work: Callable[[], T]) -> Future[T]:
        return self._snapshots.submit(work)

    @contextmanager
    def sharing(self) -> Iterator[None]:
        """During the block, threads take short turns, and the collector, which holds the GIL throughout, is paused."""
        if not self._users:
            self._before, self._collected_at = (gc.isenabled(), sys.getswitchinterval()), time.monotonic()
            gc.disable()
            sys.setswitchinterval(_SWITCH_SECONDS)
        elif time.monotonic() - self._collected_at > _LONGEST_WITHOUT_COLLECTING:
            self._collected_at = time.monotonic()
            gc.collect(1)
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if not self._users:
                was_collecting, interval = self._before
                sys.setswitchinterval(interval)
                if was_collecting:
                    gc.enable()

    def close(self) -> None:
        self._boots.shutdown(cancel_futures=True)
        self._snapshots.shutdown()


async def to_the_end(work: Awaitable[T], on_cancel: Callable[[], object] = lambda: None) -> T:
    """Awaits some work. If the waiter is cancelled, that takes effect once the work has finished."""
    task = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        on_cancel()
        await asyncio.wait([task])
        raise
