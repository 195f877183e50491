"""`Link`: what a transport offers. And the simplest one, within a process."""

from __future__ import annotations

from collections import deque
from typing import Protocol


class Link(Protocol):
    """Carries frames both ways, whole and in order, until it closes. No method blocks or raises."""

    @property
    def closed(self) -> bool:
        """True once it has ended, from either side. Frames that had arrived can still be received."""

    @property
    def backlog(self) -> int:
        """The bytes that were sent and haven't left yet."""

    @property
    def address(self) -> str:
        """The other end, for logs."""

    @property
    def failure(self) -> str:
        """Why it closed, where the transport knows. Otherwise empty."""

    def send(self, frame: bytes) -> None: ...

    def receive(self) -> bytes | None:
        """The next frame, or None. A link stops taking in frames while many are waiting."""

    def close(self) -> None:
        """Ends it, after a bounded try at delivering what was sent."""


class MemoryLink:
    """One end of a pair within a process. `MemoryLink()` makes both, and `other` is the far one."""

    address = 'memory'
    failure = ''

    def __init__(self) -> None:
        self._join(object.__new__(type(self)))
        self.other._join(self)

    def _join(self, other: MemoryLink) -> None:
        self.other = other
        self.closed = False
        self._inbox: deque[bytes] = deque()
        self._waiting = 0

    @property
    def backlog(self) -> int:
        return self.other._waiting

    def send(self, frame: bytes) -> None:
        if not self.closed:
            self.other._inbox.append(frame)
            self.other._waiting += len(frame)

    def receive(self) -> bytes | None:
        if not self._inbox:
            return None
        self._waiting -= len(self._inbox[0])
        return self._inbox.popleft()

    def close(self) -> None:
        self.closed = self.other.closed = True
