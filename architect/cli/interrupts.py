"""Ctrl-C, SIGTERM, and on Windows Ctrl-Break."""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

INTERRUPTED = 130
"""The exit status that shells use for Ctrl-C."""

_ECHO_SECONDS = 1.0
"""A wrapper such as `timeout` may pass one signal on twice, which must not cost the last save."""


@contextmanager
def stop_signals() -> Iterator[Callable[[], bool]]:
    """Yields a function that tells whether a stop was asked for, so that a loop can finish its tick first.

    A later signal raises KeyboardInterrupt wherever the game is stuck.
    """
    asked_at: float | None = None

    def on_signal(number: int, frame: object) -> None:
        nonlocal asked_at
        if asked_at is not None:
            if time.monotonic() - asked_at < _ECHO_SECONDS:
                return
            raise KeyboardInterrupt
        asked_at = time.monotonic()
        with suppress(OSError):  # not through sys.stderr, which the signal may have caught in mid-write
            os.write(2, b'\nStopping after this tick. Press Ctrl-C again to interrupt it.\n')

    previous = {number: signal.signal(number, on_signal) for number in (*_keyboard_signals(), signal.SIGTERM)}
    try:
        yield lambda: asked_at is not None
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def ignore_keyboard() -> None:
    """For a process that shares a terminal with the one that will stop it."""
    for number in _keyboard_signals():
        signal.signal(number, signal.SIG_IGN)


def _keyboard_signals() -> list[int]:
    # SIGBREAK is also the one signal by which a Windows process can ask a single other to stop.
    return [getattr(signal, name) for name in ('SIGINT', 'SIGBREAK') if hasattr(signal, name)]
