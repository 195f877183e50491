"""`WorkerTasks`: a worker's background tasks, and the thread on which it calls the database."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, ParamSpec, TypeVar

from ..remote.room_errors import Unavailable

log = logging.getLogger('architect')

P = ParamSpec('P')
T = TypeVar('T')


class WorkerTasks:
    def __init__(self) -> None:
        # One thread, so that the database sees this worker's calls in order: an older save never lands after a newer.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix='architect-directory')
        self._tasks: set[asyncio.Task[Any]] = set()

    def blocking(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        """Runs a blocking call on the database thread."""
        return asyncio.get_running_loop().run_in_executor(self._thread, partial(function, *args, **kwargs))

    def spawn(self, coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Starts a task whose failure is logged."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.to_thread(self._thread.shutdown, cancel_futures=True)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.remove(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Unavailable):  # the heartbeat reports an outage, once
            log.error('A task of the worker failed.', exc_info=error)


class AddressLocks:
    """A lock for each address, so that opening and closing its room never overlap."""

    def __init__(self) -> None:
        self.users = Counter[str]()
        """For each address, the tasks that hold its lock or wait for it."""
        self._locks: dict[str, asyncio.Lock] = {}

    @asynccontextmanager
    async def hold(self, address: str) -> AsyncIterator[None]:
        self.users[address] += 1
        try:
            async with self._locks.setdefault(address, asyncio.Lock()):
                yield
        finally:
            self.users[address] -= 1
            if not self.users[address]:
                del self.users[address], self._locks[address]
