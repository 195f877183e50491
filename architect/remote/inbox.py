"""The messages that have arrived on a link. A server limits their rate, so that no client takes much CPU time.

Work is counted in messages. Each KiB counts as one more message, and so do every 64 values. A message is handled whole
and charged afterwards, so a costly one is never rejected, but delays the sender's next ones.
"""

from __future__ import annotations

import gc
from collections import Counter, deque
from collections.abc import Iterator
from time import perf_counter
from typing import Any

from . import wire
from .errors import ProtocolError
from .fair_share import SECONDS_PER_VALUE, FairShare
from .limits import Limits
from .link import Link

_VALUES_PER_MESSAGE = 64


class Inbox:
    """A client's inbox, which has no rate limit."""

    def __init__(self, counts: Counter[str]) -> None:
        self.protocol = 1
        self._counts = counts
        self._messages: deque[Any] = deque()
        self._is_open = True

    @property
    def is_drained(self) -> bool:
        """Whether `read` last stopped because no messages were left, and not because of the rate limit."""
        return not self._messages

    def read(self, link: Link, seconds: float) -> Iterator[list[Any]]:
        """Yields the known messages that have arrived. `seconds` is the time since the last call."""
        while self._is_open:
            if self._messages:
                if wire.is_known(message := self._messages.popleft(), self.protocol):
                    yield message
            elif (frame := self._receive(link)) is not None:
                self._messages.extend(wire.unpack(frame))
            else:
                return

    def close(self) -> None:
        self._is_open = False
        self._messages.clear()

    def _receive(self, link: Link) -> bytes | None:
        if (frame := link.receive()) is not None:
            self._counts['bytes_received'] += len(frame)
        return frame


class MeteredInbox(Inbox):
    """A server's inbox, which yields at most `MAX_MESSAGES_PER_SECOND`. The other messages wait.

    With a `share`, the time that the reader spends on each message is also charged to the sender's address.
    """

    def __init__(self, counts: Counter[str], limits: Limits, share: FairShare | None) -> None:
        super().__init__(counts)
        self._max_bytes, self._rate, self._share = limits.max_message_bytes, limits.max_messages_per_second, share
        self._allowance: float = self._rate
        self._frame: bytes | None = None  # received, but not yet unpacked
        self._frame_bytes = 0
        self._read_at, self._lag = perf_counter(), 0.0  # how far the recent ticks have fallen behind real time

    @property
    def is_drained(self) -> bool:
        return self._allowance >= 1 and not self._messages and self._frame is None

    def read(self, link: Link, seconds: float) -> Iterator[list[Any]]:
        self._allowance = min(self._allowance + self._rate * seconds, self._rate)
        share, now = self._share, perf_counter()
        self._read_at, self._lag = now, max(0.9 * self._lag + now - self._read_at - seconds, 0)
        while self._allowance >= 1 and self._is_open and (self._messages or self._has_frame(link)):
            began, values = perf_counter(), 0
            if share and not share.allows(self._frame_bytes, is_late=self._lag + began - now >= seconds):
                return
            try:
                if not self._messages:
                    self._unpack()
                while self._messages and self._allowance >= 1:
                    message = self._messages.popleft()
                    count, depth = _measure(message)
                    values += count
                    self._allowance -= 1 + count // _VALUES_PER_MESSAGE
                    if wire.is_known(message, self.protocol):
                        if depth >= wire.MAX_NESTING:
                            wire.check_nesting(message)
                        yield message
                    if share and perf_counter() - began > share.seconds_between_charges:
                        break
            finally:
                if share:  # a hello is handled after this generator ends, so its time is estimated from its values
                    share.charge(max(perf_counter() - began, values * SECONDS_PER_VALUE))

    def close(self) -> None:
        self._frame = None
        super().close()

    def _has_frame(self, link: Link) -> bool:
        if self._frame is None and (frame := self._receive(link)) is not None:
            if len(frame) > self._max_bytes:
                raise ProtocolError(f'A frame was over the limit of {self._max_bytes:,} bytes.')
            self._frame, self._frame_bytes = frame, len(frame)
        return self._frame is not None

    def _unpack(self) -> None:
        frame, self._frame = self._frame, None
        assert frame is not None
        wire.check_keys(frame)
        self._messages.extend(wire.unpack(frame))
        self._allowance -= len(frame) // 1024 + (not self._messages)


def _measure(message: Any) -> tuple[int, int]:
    """Returns the message's number of values and its depth. `gc.get_referents` is many times faster than a loop."""
    count, depth, level = 0, 0, [message]
    while level := gc.get_referents(*level):
        count += len(level)
        depth += 1
    return count, depth
