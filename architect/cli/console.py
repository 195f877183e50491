"""`architect run --console`: commands from standard input."""

import codecs
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..base.text import decode_stream
from ..command import CommandError, Commands
from ..core.manager import SubsystemManager
from ..sched.future import Future
from .console_tools import ConsoleTools
from .errors import report
from .terminal import err, out, printable

_LINES_PER_TICK = 100


class Console:
    """Runs commands from standard input.

    A thread waits for lines, and they run between ticks. Nothing that is typed can crash the game.
    """

    def __init__(self, manager: SubsystemManager, *, full_tracebacks: bool) -> None:
        self._manager = manager
        self._full = full_tracebacks
        self._tools = ConsoleTools(manager)
        self._lines: queue.Queue[str | None] = queue.Queue(_LINES_PER_TICK)  # None is the end of the input
        self._line_number = 0
        self._is_awake = False

    def open(self) -> None:
        if 'stop' not in (commands := self._manager.get(Commands)):
            commands.register('stop', self._stop, permission='admin')
        # A daemon, because no portable call interrupts a read.
        threading.Thread(target=self._read, name='architect-console', daemon=True).start()
        err.print("Type a command, or 'help'.", style='dim')

    def _wake(self) -> None:
        if not self._is_awake:
            self._is_awake = True
            self._manager.call_threadsafe(self._receive)

    def _receive(self) -> None:
        self._is_awake = False  # first, so that a later line either runs below or wakes the game again
        for _ in range(self._lines.qsize()):
            if self._manager.pace.steps_left or not self._manager.running:
                self._wake()
                return
            line = self._lines.get()
            if line is None:
                err.print("The console's input has ended.", style='dim')
                return
            self._line_number += 1
            if '\N{REPLACEMENT CHARACTER}' in line:
                err.print(f'Line {self._line_number} of the input is not UTF-8. Save it as UTF-8.', style='yellow')
            try:
                reply = self._tools.execute(line)
            except Exception as error:
                self._complain(error)
            else:
                self._show(reply)

    def _stop(self) -> None:
        """Stops the game after this tick."""
        self._manager.request_stop()

    def _read(self) -> None:
        with suppress(OSError, ValueError):  # a closed input counts as the end
            for line in _input_lines():
                self._lines.put(line)
                self._wake()
        self._lines.put(None)
        self._wake()

    def _show(self, reply: Any) -> None:
        if isinstance(reply, Future):
            reply.add_done_callback(self._show_outcome)
        elif reply is not None:
            out.print(printable(str(reply)))

    def _show_outcome(self, future: Future[Any]) -> None:
        if future.cancelled():
            err.print(f'{future.name} was cancelled.', style='yellow')
        elif (error := future.exception()) is not None:
            self._complain(error)
        else:
            self._show(future.result())

    def _complain(self, error: BaseException) -> None:
        if isinstance(error, CommandError):
            err.print(printable(str(error)), style='red')
        else:
            report(error, full=self._full)


def _input_lines() -> Iterator[str]:
    if sys.stdin is None:
        return
    # Unbuffered: a thread that waits inside sys.stdin holds its lock, and that makes Python abort at exit.
    with open(sys.stdin.fileno(), 'rb', buffering=0, closefd=False) as raw:
        chunks = iter(lambda: raw.read(4096) or b'', b'')
        texts: Iterator[str]
        if raw.isatty():  # a terminal states its encoding, but a pipe or a file does not
            texts = codecs.iterdecode(chunks, sys.stdin.encoding, 'replace')
        else:
            texts = decode_stream(chunks, 'replace')
        rest = ''
        for text in texts:
            *lines, rest = (rest + text).split('\n')
            yield from (line.removesuffix('\r') for line in lines)
    yield rest
