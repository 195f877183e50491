"""Values that know who reads them.

    hp = Signal(30)
    low = computed(lambda: hp.value < 10)
    effect(lambda: print('low' if low.value else 'fine'))

A write only marks what may be stale. Then each effect asks its sources, in the order that it read them, whether they
really changed, and a computed value works itself out when asked. So a diamond updates once, and never shows a mix of
old and new.
"""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

from ..base.errors import ArchitectError, UsageError
from ..base.runner import running
from ..base.scope import Failures, Handle
from ..base.source import describe

T = TypeVar('T')

_MOST_RUNS = 100
"""Of one effect, for one write. Beyond it, effects are setting each other off."""

_reader: ContextVar[Reader | None] = ContextVar('architect.reader', default=None)
_due: ContextVar[dict[Effect, None] | None] = ContextVar('architect.due', default=None)


class CycleError(ArchitectError):
    """A computed value reads itself, or effects keep setting each other off."""


class Source:
    """Something that can be read and can change."""

    def __init__(self) -> None:
        self._version = 0
        # Weak, so that a computed value which nobody holds goes away. An effect is held by its handle.
        self._readers: weakref.WeakKeyDictionary[Reader, None] = weakref.WeakKeyDictionary()

    @property
    def is_read(self) -> bool:
        return bool(self._readers)

    def track(self) -> None:
        """Makes whatever is running depend on this."""
        if reader := _reader.get():
            reader._sources.setdefault(self, self._version)
            self._readers[reader] = None

    def touch(self) -> None:
        """Says that it has changed, as after an edit in place."""
        if isinstance(_reader.get(), Computed):
            raise UsageError("A computed value can't write to a signal.\n  Do that in a @Sink.")
        self._version += 1
        with batch():
            self._warn_readers()

    def _warn_readers(self) -> None:
        for reader in list(self._readers):
            reader._suspect()

    def _refresh(self) -> None:
        """Brings `_version` up to date."""


class Reader:
    def __init__(self) -> None:
        self._sources: dict[Source, int] = {}

    def _suspect(self) -> None:
        raise NotImplementedError

    def _is_stale(self) -> bool:
        for source, version in self._sources.items():
            source._refresh()
            if source._version != version:
                return True
        return False

    def _read_afresh(self, function: Callable[[], T]) -> T:
        self._forget_sources()
        token = _reader.set(self)
        try:
            return function()
        finally:
            _reader.reset(token)

    def _forget_sources(self) -> None:
        for source in self._sources:
            source._readers.pop(self, None)
        self._sources = {}


class Signal(Source, Generic[T]):
    """A value. Setting an equal one changes nothing."""

    def __init__(self, value: T) -> None:
        super().__init__()
        self._value = value

    @property
    def value(self) -> T:
        self.track()
        return self._value

    @value.setter
    def value(self, value: T) -> None:
        if not same(value, self._value):
            self._value = value
            self.touch()

    def peek(self) -> T:
        """The value, without depending on it."""
        return self._value

    def __repr__(self) -> str:
        return f'Signal({self._value!r})'


class Computed(Source, Reader, Generic[T]):
    """A value worked out from others, when it is read and they have changed."""

    def __init__(self, function: Callable[[], T]) -> None:
        Source.__init__(self)
        Reader.__init__(self)
        self._function = function
        self._value: Any = None
        self._error: Exception | None = None
        self._suspected, self._working = True, False

    @property
    def value(self) -> T:
        try:
            self._refresh()
        finally:
            self.track()
        if self._error:
            raise self._error
        return self._value  # type: ignore[no-any-return]

    def _suspect(self) -> None:
        if not self._suspected:
            self._suspected = True
            self._warn_readers()

    def _refresh(self) -> None:
        if self._working:
            raise CycleError(f'{describe(self._function)} depends on its own value.')
        if not self._suspected:
            return
        self._working, value, error = True, self._value, self._error
        try:
            if not self._version or self._is_stale():
                value, error = self._read_afresh(self._function), None
        except Exception as failure:  # kept, so that its readers still depend on what may mend it
            error = failure
        finally:
            self._working = self._suspected = False
        if not self._version or error is not self._error or not same(value, self._value):
            self._value, self._error = value, error
            self._version += 1


class Effect(Reader):
    """Runs a function again whenever what it last read has changed."""

    def __init__(self, function: Callable[[], object], name: str) -> None:
        super().__init__()
        self.name = name
        self._function: Callable[[], object] | None = function

    def run(self) -> None:
        if self._function is not None:
            with batch():
                self._read_afresh(self._function)

    def dispose(self) -> None:
        self._function = None
        self._forget_sources()

    def _suspect(self) -> None:
        due = _due.get()
        assert due is not None
        due[self] = None


def computed(function: Callable[[], T]) -> Computed[T]:
    return Computed(function)


def effect(function: Callable[[], object]) -> Handle:
    """Runs a function now, and again when what it read changes, until the handle is cancelled or its subsystem ends.

    Outside a manager, it lasts as long as the handle is kept.
    """
    made = Effect(function, describe(function))
    handle = Handle(made.dispose)
    if runner := running.get():
        runner.adopt(handle, function)
    made.run()
    return handle


@contextmanager
def batch() -> Iterator[None]:
    """Holds effects back until the block ends. Each then runs, whatever the others raise, and the first error surfaces."""
    if _due.get() is not None:
        yield
        return
    due: dict[Effect, None] = {}
    token, failures, runs = _due.set(due), Failures(), Counter[Effect]()
    try:
        with failures:
            yield
        while due:
            del due[first := next(iter(due))]
            runs[first] += 1
            with failures, untracked():
                if runs[first] > _MOST_RUNS:
                    raise CycleError(f'{first.name} keeps changing what it reads, directly or through another sink.')
                if first._is_stale():
                    first.run()
    finally:
        _due.reset(token)
    failures.surface()


@contextmanager
def untracked() -> Iterator[None]:
    """What is read in the block is not depended on."""
    token = _reader.set(None)
    try:
        yield
    finally:
        _reader.reset(token)


def same(one: Any, other: Any) -> bool:
    try:
        return one is other or (type(one) is type(other) and bool(one == other))
    except ValueError:  # arrays have no single answer
        return False
