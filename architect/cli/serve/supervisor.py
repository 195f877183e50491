"""`--workers`: runs several worker processes, and restarts any that dies."""

import subprocess
import sys
import time
from collections.abc import Sequence

from ..interrupts import stop_signals
from ..terminal import err

_SECONDS_TO_START = 5.0
"""If a worker's first start fails sooner than this, restarting it won't fix the problem."""
_SECONDS_BETWEEN_STARTS = 1.0
_OWN_GROUP = getattr(subprocess, 'CREATE_NEW_PROCESS_GROUP', 0)
"""Keeps Ctrl-C from reaching a worker on Windows, as a new session does on other systems."""


def supervise(argv: Sequence[str], count: int, first_port: int, first_inspector_port: int | None = None) -> int:
    """Runs the workers until a stop is requested, and returns the exit status.

    A worker drains when its standard input closes. That needs no signal, and also happens if this process is killed.
    """

    def start(number: int) -> tuple[subprocess.Popen[bytes], float]:
        port = first_port and first_port + number
        command = [sys.executable, '-m', 'architect', *argv, '--supervised', '--port', str(port)]
        if first_inspector_port:
            command += ['--inspect-port', str(first_inspector_port + number)]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, creationflags=_OWN_GROUP)
        err.print(f'Worker {number + 1} is process {process.pid}.', style='dim')
        return process, time.monotonic()

    def end(process: subprocess.Popen[bytes]) -> None:
        assert process.stdin is not None
        process.stdin.close()

    with stop_signals() as asked_to_stop:
        workers = [start(number) for number in range(count)]
        restarted: set[int] = set()
        try:
            while not asked_to_stop():
                time.sleep(0.1)
                for number, (process, began) in enumerate(workers):
                    if (status := process.poll()) is None:
                        continue
                    age = time.monotonic() - began
                    # A restarted worker may only have found Redis down, which is no reason to stop the others.
                    if status > 0 and age < _SECONDS_TO_START and number not in restarted:
                        return status
                    if age < _SECONDS_BETWEEN_STARTS:
                        continue
                    restarted.add(number)
                    err.print(f'Worker {number + 1} ended with status {status}, and is restarting.', style='yellow')
                    end(process)
                    workers[number] = start(number)
        finally:
            for process, _ in workers:
                end(process)
            statuses = [process.wait() for process, _ in workers]
    return int(any(statuses))
