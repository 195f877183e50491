"""`Tap`: the one place where a game's readings from outside are noted, or supplied again.

A reading is found by its source and by the step in which it was made. So changed code, which reads other sources or
reads them in another order, still gets each value as soon as it is due.
"""

import threading
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from .format import Reading

T = TypeVar('T')

_UNKNOWN: Any = object()


class Tap(ABC):
    """The game's code is the same in both runs: it passes in what it has just read, and uses what it gets back."""

    is_replay: bool

    def __init__(self) -> None:
        self.lock = threading.RLock()  # a Store is read on other threads
        self._counts: Counter[str] = Counter()

    @abstractmethod
    def take(self, source: str, item: T | None) -> T | None:
        """For a queue, such as a link's frames. None means that it is empty. A replay skips no item."""

    @abstractmethod
    def sample(self, source: str, value: T, last: T = _UNKNOWN) -> T:
        """For a value that changes, which is noted unless it equals `last`.

        A replay returns the latest value that is due, or else `last`, or else `value`.
        """

    def _count(self, source: str) -> int:
        count = self._counts[source]
        self._counts[source] = count + 1
        return count


class RecordingTap(Tap):
    is_replay = False

    def __init__(self, before_reading: Callable[[], object]) -> None:
        super().__init__()
        self.is_open = True
        self._before_reading = before_reading
        self._readings: list[Reading] = []

    def take(self, source: str, item: T | None) -> T | None:
        return self.sample(source, item, None)

    def sample(self, source: str, value: T, last: T = _UNKNOWN) -> T:
        if self.is_open:
            with self.lock:
                self._before_reading()
                count = self._count(source)
                if value != last:
                    self._readings.append((source, count, value))
        return value

    def end_step(self) -> list[Reading]:
        with self.lock:
            readings, self._readings = self._readings, []
            self._counts.clear()
        return readings


class ReplayTap(Tap):
    is_replay = True

    def __init__(self) -> None:
        super().__init__()
        self._step = 0
        self._unread: dict[str, deque[tuple[tuple[int, int], Any]]] = {}

    def take(self, source: str, item: T | None) -> T | None:
        due: list[T] = self._due(source, just_one=True)
        return due[0] if due else None

    def sample(self, source: str, value: T, last: T = _UNKNOWN) -> T:
        due: list[T] = self._due(source, just_one=False)
        return due[-1] if due else value if last is _UNKNOWN else last

    def begin_step(self, readings: Iterable[Reading]) -> None:
        with self.lock:
            self._step += 1
            self._counts.clear()
            for source, count, value in readings:
                self._unread.setdefault(source, deque()).append(((self._step, count), value))

    def _due(self, source: str, *, just_one: bool) -> list[Any]:
        with self.lock:
            now, unread, due = (self._step, self._count(source)), self._unread.get(source), list[Any]()
            while unread and unread[0][0] <= now and not (just_one and due):
                due.append(unread.popleft()[1])
            if not unread:
                self._unread.pop(source, None)
        return due
