"""A built game's log. It has all that goes to standard error, which a player with no terminal can't see."""

import faulthandler
import io
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, TextIO

_MAX_BYTES = 2**20
"""A longer log is emptied at the next start."""
_COLOR = re.compile(r'\x1b\[[\d;]*m')


def open_log(folder: Path, name: str) -> Path:
    path = folder / 'log.txt'
    with suppress(OSError):  # a game can be played without its log
        folder.mkdir(parents=True, exist_ok=True)
        mode = 'w' if path.exists() and path.stat().st_size > _MAX_BYTES else 'a'
        file = open(path, f'{mode}b', buffering=0)  # noqa: SIM115 - until the process ends
        file.write(f'\n{name} started at {time.ctime()}\n'.encode())
        faulthandler.enable(file)  # for a crash in native code
        sys.stderr = _Tee(sys.stderr, file)
    return path


def show_failure(name: str, log: Path) -> None:
    import pygame

    with suppress(pygame.error):  # there is no screen
        message = f'{name} has stopped because of an error. The details are in:\n\n{log}'
        pygame.display.message_box(name, message, message_type='error')


class _Tee(io.TextIOBase):
    def __init__(self, terminal: TextIO | None, file: IO[bytes]) -> None:
        self._terminal, self._file = terminal, file

    def write(self, text: str) -> int:
        with suppress(OSError):  # a full disk must not end the game
            self._file.write(_COLOR.sub('', text).encode(errors='backslashreplace'))
        if self._terminal:
            self._terminal.write(text)
            self._terminal.flush()
        return len(text)

    def isatty(self) -> bool:
        return bool(self._terminal and self._terminal.isatty())

    def fileno(self) -> int:
        return (self._terminal or self._file).fileno()
