"""The one thread on which all of a process's sockets are read and written. No game code runs on it."""

import asyncio
import atexit
import concurrent.futures
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from .selector import BatchingSelector

T = TypeVar('T')


def _new_loop() -> asyncio.AbstractEventLoop:
    return asyncio.SelectorEventLoop(BatchingSelector()) if sys.platform == 'win32' else asyncio.new_event_loop()


class IoThread:
    def __init__(self) -> None:
        self._loop = _new_loop()
        self._calls: deque[Callable[[], object]] = deque()
        self._woken = False
        self._running: set[concurrent.futures.Future[Any]] = set()  # the loop holds its tasks only weakly
        self._awaited_at_exit: set[concurrent.futures.Future[Any]] = set()
        threading.Thread(target=self._loop.run_forever, name='architect-io', daemon=True).start()

    def call(self, function: Callable[[], object]) -> None:
        """Schedules a call on the I/O thread. Waking the thread is a system call, so consecutive calls share one."""
        self._calls.append(function)
        if not self._woken:
            self._woken = True
            self._loop.call_soon_threadsafe(self._run_calls)

    def start(self, coroutine: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T]:
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        return future

    def finish_before_exit(self, future: concurrent.futures.Future[Any]) -> None:
        """Makes the process wait for the future before it exits. The future must finish in a limited time."""
        self._awaited_at_exit.add(future)
        future.add_done_callback(self._awaited_at_exit.discard)

    def wait_before_exit(self) -> None:
        concurrent.futures.wait(self._awaited_at_exit.copy())

    def _run_calls(self) -> None:
        # `_woken` stays set meanwhile. Otherwise the two threads take turns, with a wake-up for each frame of a tick.
        try:
            for _ in range(len(self._calls)):
                self._calls.popleft()()
        finally:
            self._woken = False  # before the check, so that a later call either is seen or wakes the thread again
            if self._calls:
                self._woken = True
                self._loop.call_soon(self._run_calls)


_by_process: dict[int, IoThread] = {}  # a thread doesn't survive a fork
_starting = threading.Lock()


def io_thread() -> IoThread:
    """Returns this process's I/O thread, which starts on first use."""
    with _starting:
        if os.getpid() not in _by_process:
            _by_process[os.getpid()] = IoThread()
        return _by_process[os.getpid()]


@atexit.register
def _finish() -> None:
    if thread := _by_process.get(os.getpid()):
        thread.wait_before_exit()
