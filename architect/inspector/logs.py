"""What the inspector records of a game: its errors, its events, and the time that its calls take."""

import time
import traceback
from collections import Counter, deque
from collections.abc import Callable
from itertools import count, islice, takewhile
from typing import Any

from ..base.time import Time
from ..event.event import ChainedEvent, Event, event_fields
from .display import cut, describe_error, display_fields, message
from .requests import require_within

TICK = '(tick)'
"""The name under which a probe sees a whole tick."""

_MOST_ERRORS = 100
_MOST_EVENTS = 2000
_MOST_NAMES = 1000
_EVENTS_OF_A_NAME = 50
"""In one tick. Any more are only counted, so that a flood neither slows the game nor hides the other events."""
_MOST_TICKS = 600


class ErrorLog:
    """Keeps only text, because an error would keep its frames and their variables alive."""

    def __init__(self, clock: Time) -> None:
        self.total = 0
        self._clock = clock
        self._rows: dict[object, dict[str, Any]] = {}
        self._numbers = count(1)

    def observe(self, error: BaseException, label: str) -> None:
        if self._is_passing_through(error, label):
            return
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        key, tick = (label, type(error).__name__, *frames[-1:]), self._clock.tick
        if key not in self._rows:
            if len(self._rows) == _MOST_ERRORS:
                del self._rows[next(iter(self._rows))]
            first = {'n': next(self._numbers), 'where': cut(label), 'count': 0, 'first_tick': tick}
            self._rows[key] = first | describe_error(error)
        self._rows[key]['count'] += 1
        self._rows[key] |= {'last_tick': tick, 'message': message(error)}
        self.total += 1

    def errors(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self._rows.values()]

    @staticmethod
    def _is_passing_through(error: BaseException, label: str) -> bool:
        """An error that is raised is seen again by each outer call, and each adds a note of where it is."""
        places = [note for note in getattr(error, '__notes__', ()) if str(note).startswith('in ')]
        return len(places) > 1 and places[-1].partition(',')[0] == f'in {label}' != places[0].partition(',')[0]


class EventLog:
    def __init__(self, clock: Time) -> None:
        self._clock = clock
        self._rows: deque[dict[str, Any]] = deque(maxlen=_MOST_EVENTS)
        self._counts: Counter[str] = Counter()
        self._in_this_tick: Counter[str] = Counter()
        self._all_ticks = self._last = 0

    def observe(self, event: Any) -> None:
        name = cut(event.event_name) if isinstance(event, ChainedEvent) else type(event).__name__
        if name in self._counts or len(self._counts) < _MOST_NAMES:
            self._counts[name] += 1
        if self._all_ticks != self._clock.all_ticks or len(self._in_this_tick) > _MOST_NAMES:
            self._all_ticks = self._clock.all_ticks
            self._in_this_tick.clear()
        self._in_this_tick[name] += 1
        if self._in_this_tick[name] <= _EVENTS_OF_A_NAME:
            keys = event_fields(type(event)) if isinstance(event, Event) else getattr(event, '__dict__', ())
            fields = {key: getattr(event, key, None) for key in keys}
            self._last += 1
            self._rows.append({'n': self._last, 'tick': self._clock.tick, 'name': name, 'text': display_fields(fields)})

    def events(
        self, after: int = 0, filter: str = '', hide: list[Any] | None = None, limit: int = 200
    ) -> dict[str, Any]:
        require_within('limit', limit, 0, 500)
        wanted, hidden = filter.casefold(), {name for name in hide or () if isinstance(name, str)}
        new = takewhile(lambda row: row['n'] > after, reversed(self._rows))
        rows = (row for row in new if row['name'] not in hidden and wanted in f'{row["name"]} {row["text"]}'.casefold())
        return {'last': self._last, 'rows': list(islice(rows, limit))[::-1], 'counts': dict(self._counts)}


class Timings:
    """A probe of its own, so that `manager.profiler` stays the game's to enable and to clear."""

    def __init__(self, clock: Time) -> None:
        self._clock = clock
        self._ticks: deque[tuple[int, float]] = deque(maxlen=_MOST_TICKS)
        self._recent: dict[str, list[float]] = {}
        """For each name, its seconds and its calls in this second."""
        self._earlier: dict[str, list[float]] = {}

    def probe(self, name: str, call: Callable[..., Any], *args: Any) -> Any:
        began = time.perf_counter()
        try:
            return call(*args)
        finally:
            took = time.perf_counter() - began
            if name == TICK:
                self._end_tick(took)
            elif sums := self._recent.get(name):
                sums[0] += took
                sums[1] += 1
            elif len(self._recent) < _MOST_NAMES:
                self._recent[name] = [took, 1]

    def mean_ms(self, name: str) -> float | None:
        sums = [each[name] for each in (self._earlier, self._recent) if name in each]
        return 1000 * sum(each[0] for each in sums) / sum(each[1] for each in sums) if sums else None

    def ticks(self) -> dict[str, Any]:
        ticks, times = [tick for tick, _ in self._ticks], [round(ms, 4) for _, ms in self._ticks]
        return {'ticks': ticks, 'ms': times, 'budget_ms': self._clock.step * 1000}

    def _end_tick(self, took: float) -> None:
        self._ticks.append((self._clock.tick, took * 1000))
        if self._clock.all_ticks % max(round(self._clock.rate), 1) == 0:
            self._earlier, self._recent = self._recent, {}
