"""`Profiler`: measuring how long the game's code takes."""

import json
import math
import os
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from ..base.errors import UsageError
from ..base.runner import Runner
from ..base.scope import Handle

_MAX_NAMES = 1000
_MAX_SPANS = 200_000
_BUCKETS_PER_DOUBLING = 16  # so a bucket is 4.4% wide
_OTHERS = '(others)'
_OFF = nullcontext()


@dataclass(frozen=True)
class CallTimes:
    """Statistics for the calls of one name, in seconds. `p99` may be up to 5% too high, and the rest are exact."""

    count: int
    total: float
    mean: float
    p99: float
    max: float


class _Histogram:
    __slots__ = ('buckets', 'longest', 'total')

    def __init__(self) -> None:
        self.buckets: Counter[int] = Counter()
        self.total = self.longest = 0

    def add(self, nanoseconds: int) -> None:
        self.buckets[math.ceil(math.log2(nanoseconds or 1) * _BUCKETS_PER_DOUBLING)] += 1
        self.total += nanoseconds
        if nanoseconds > self.longest:
            self.longest = nanoseconds

    def timing(self) -> CallTimes:
        count, slower = self.buckets.total(), 0
        for bucket in sorted(self.buckets, reverse=True):
            slower += self.buckets[bucket]
            if slower > count // 100:
                break
        p99 = min(2 ** (bucket / _BUCKETS_PER_DOUBLING), self.longest)
        return CallTimes(count, self.total / 1e9, self.total / count / 1e9, p99 / 1e9, self.longest / 1e9)


class Profiler:
    """Times all the code that a manager calls, by name. It is `manager.profiler`, and is off until you enable it."""

    def __init__(self, runner: Runner) -> None:
        self.clock: Callable[[], int] = time.perf_counter_ns
        """The function that returns the time in nanoseconds. Use `time.thread_time_ns` to leave out waiting."""
        self.dropped = 0
        """How many old calls were dropped from the trace to make room."""
        self._runner = runner
        self._handle: Handle | None = None
        self._histograms: dict[str, _Histogram] = {}
        self._spans: deque[tuple[str, int, int]] = deque(maxlen=_MAX_SPANS)
        self._tracing = False
        self._open: set[str] = set()

    @property
    def enabled(self) -> bool:
        """Whether the profiler is timing calls."""
        return self._handle is not None

    def enable(self, *, trace: bool = False) -> None:
        """Starts timing. With `trace`, the latest calls are also kept one by one, for `write_trace`."""
        self._handle = self._handle or self._runner.add_probe(self._probe)
        self._tracing = trace

    def disable(self) -> None:
        """Stops timing, and keeps the measurements."""
        if self._handle:
            self._handle.cancel()
            self._handle = None

    def clear(self) -> None:
        """Discards the measurements and the trace."""
        self._histograms.clear()
        self._spans.clear()
        self.dropped = 0

    def record(self, key: str) -> AbstractContextManager[None]:
        """Times a `with` block under the name `key`. Raises `UsageError` if `key` is not a string."""
        if not isinstance(key, str):
            raise UsageError(f'record takes a name, not {key!r}.')
        return _OFF if self._handle is None else self._timed(key)

    def timings(self) -> dict[str, CallTimes]:
        """Returns the statistics by name, largest total first. The time of a call includes the calls inside it."""
        ranked = sorted(self._histograms.items(), key=lambda item: -item[1].total)
        return {name: histogram.timing() for name, histogram in ranked}

    def write_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes the recorded calls to a file in Chrome's trace format, which Perfetto opens.

        Raises `UsageError` if there is no trace because `enable(trace=True)` was not called.
        """
        if not self._tracing and not self._spans:
            raise UsageError('There is no trace to write.\n  Call enable(trace=True) first.')
        spans = sorted(self._spans, key=lambda span: (span[1], -span[2]))  # each before those inside it
        with open(path, 'w', encoding='utf-8') as file:
            file.write('{"traceEvents":[\n{"name":"thread_name","ph":"M","pid":1,"tid":1,"args":{"name":"game"}}')
            for name, start, took in spans:
                times = f'"ts":{(start - spans[0][1]) / 1000},"dur":{took / 1000}'
                file.write(f',\n{{"name":{json.dumps(name)},"ph":"X","pid":1,"tid":1,{times}}}')
            file.write('\n]}\n')

    def _probe(self, name: str, call: Callable[..., Any], *args: Any) -> Any:
        if name in self._open:  # a coroutine's first step runs inside its task, and must not count twice
            return call(*args)
        self._open.add(name)
        start = self.clock()
        try:
            return call(*args)
        finally:
            self._open.discard(name)
            self._add(name, start, self.clock() - start)

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        start = self.clock()
        try:
            yield
        finally:
            self._add(name, start, self.clock() - start)

    def _add(self, name: str, start: int, took: int) -> None:
        histogram = self._histograms.get(name)
        if histogram is None:
            key = name if len(self._histograms) < _MAX_NAMES else _OTHERS
            histogram = self._histograms.setdefault(key, _Histogram())
        histogram.add(took)
        if self._tracing:
            self.dropped += len(self._spans) == _MAX_SPANS
            self._spans.append((name, start, took))
