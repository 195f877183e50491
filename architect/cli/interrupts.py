"""Ctrl-C, SIGTERM, and on Windows Ctrl-Break."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

INTERRUPTED = 130
"""The exit status that shells use for Ctrl-C."""


@contextmanager
def stop_signals() -> Iterator[Callable[[], bool]]:
    """Yields a function that tells whether a stop was asked for, so that a loop can finish its tick first.

    A second signal raises KeyboardInterrupt wherever the game is stuck.
    """
    asked = False

    def on_signal(number: int, frame: object) -> None:
        nonlocal asked
        if asked:
            raise KeyboardInterrupt
        asked = True
        with suppress(OSError):  # not through sys.stderr, which the signal may have caught in mid-write
            os.write(2, b'\nStopping after this tick. Press Ctrl-C again to interrupt it.\n')

    # SIGBREAK is the one signal by which a Windows process can ask a single other to stop.
    numbers = [getattr(signal, name) for name in ('SIGINT', 'SIGTERM', 'SIGBREAK') if hasattr(signal, name)]
    previous = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield lambda: asked
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
