"""Values that know who reads them.

    hp = Signal(30)
    low = computed(lambda: hp.value < 10)
    warning = effect(lambda: print('low' if low.value else 'fine'))

A write only marks what may be stale. Then each effect asks its sources, in the order that it read them, whether they
really changed, and a computed value works itself out when asked. So a diamond updates once, and never shows a mix of
old and new.
"""

from __future__ import annotations

import math
import weakref
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import TracebackType
from typing import Any, Generic, TypeAlias, TypeVar

from ..base.errors import ArchitectError, UsageError
from ..base.method import require_callback
from ..base.runner import Runner, running
from ..base.scope import Callback, Failures, Handle
from ..base.source import describe

T = TypeVar('T')

_MOST_RUNS = 100
"""How often an effect may set itself off, directly or through others, after one write."""

_reader: ContextVar[Reader | None] = ContextVar('architect.reader', default=None)
_agenda: ContextVar[Agenda | None] = ContextVar('architect.agenda', default=None)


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
        _require_writable()
        self._version += 1
        if self._readers:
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
        for source, version in list(self._sources.items()):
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
            _require_writable()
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
        self._traceback: TracebackType | None = None
        self._suspected, self._working, self._complete = True, False, False

    @property
    def value(self) -> T:
        try:
            self._refresh()
        finally:
            self.track()
        if self._error is not None:
            raise self._error.with_traceback(self._traceback)  # or it would grow with each read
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
        self._working = True
        try:
            if not self._complete or self._is_stale():
                self._work_out()
        except CycleError as error:  # met while asking its sources
            self._keep(None, error)
        finally:
            self._working = False
        self._suspected = False

    def _work_out(self) -> None:
        self._complete = False  # and it stays so after a KeyboardInterrupt
        try:
            value = self._read_afresh(self._function)
        except Exception as error:  # kept, so that its readers still depend on what may mend it
            self._keep(None, error)
        else:
            # Where it gives the same list or component again, that may have been edited in place.
            may_be_edited = value is self._value and not isinstance(value, Hashable)
            if not self._version or self._error is not None or may_be_edited or not same(value, self._value):
                self._keep(value, None)
        self._complete = True

    def _keep(self, value: Any, error: Exception | None) -> None:
        self._value, self._error = value, error
        self._traceback = None if error is None else error.__traceback__
        self._version += 1


class Effect(Reader):
    """Runs a function again whenever what it last read has changed."""

    def __init__(self, function: Callable[[], object], name: str, runner: Runner | None = None) -> None:
        super().__init__()
        self.name = name
        self.is_running = False
        self._function: Callable[[], object] | None = function
        self._runner = runner

    def run(self) -> None:
        if self._function is None:
            return
        with batch():
            self.is_running = True
            try:
                self._read_afresh(self._function)
            finally:
                self.is_running = False

    def dispose(self) -> None:
        self._function = None
        self._forget_sources()

    def _suspect(self) -> None:
        agenda().add(self)

    def _give_up(self) -> None:
        for source in list(self._sources):
            source._refresh()  # a computed value warns its readers only once, until it is asked
        error = CycleError(
            f'{self.name} keeps changing what it reads, directly or through another sink.\n'
            '  Read that with peek() or untracked(), or make it a computed value.'
        )
        if not (self._runner and self._runner.survives(error, self.name)):
            raise error


_Cause: TypeAlias = 'tuple[Effect, _Cause] | None'
"""The effect whose write made another due, and what had set that one off."""


class Agenda:
    """The effects that one batch has made due, and the errors that wait for its end."""

    def __init__(self) -> None:
        self.due: OrderedDict[Effect, _Cause] = OrderedDict()
        self.failures = Failures()
        self._cause: _Cause = None
        self._turns = Counter[Effect]()

    def add(self, effect: Effect) -> None:
        self.due.setdefault(effect, self._cause)

    def attend(self, effect: Effect) -> None:
        """Runs a due effect, if what it read has really changed."""
        outer, self._cause = self._cause, (effect, self.due.pop(effect))
        self._turns[effect] += 1
        with self.failures, untracked():
            if effect._is_stale():
                # Many turns alone prove nothing: a long line of others may each have set it off once.
                if self._turns[effect] > _MOST_RUNS and self._times_behind(effect) > _MOST_RUNS:
                    effect._give_up()
                else:
                    effect.run()
        self._cause = outer

    def _times_behind(self, effect: Effect) -> int:
        count, cause = 0, self._cause
        while cause:
            count, cause = count + (cause[0] is effect), cause[1]
        return count


def agenda() -> Agenda:
    """That of the batch which is open."""
    found = _agenda.get()
    assert found is not None
    return found


def hasten(effect: Effect) -> None:
    """Runs an effect now if it is due, for a reader of what it keeps up."""
    if (found := _agenda.get()) and effect in found.due and not effect.is_running:
        found.attend(effect)


def computed(function: Callable[[], T]) -> Computed[T]:
    return Computed(function)


def effect(function: Callable[[], object]) -> Handle:
    """Runs a function now, and again when what it read changes, until the handle is cancelled or its subsystem ends.

    Outside a manager, it lasts as long as the handle is kept.
    """
    require_callback(function, 'An effect')
    runner = running.get()
    made = Effect((lambda: runner.run(handle)) if runner else function, describe(function), runner)
    handle = Callback(function, made.dispose)
    if runner:
        runner.adopt(handle, function)
    try:
        made.run()
    except BaseException:
        handle.cancel()  # the caller gets no handle to do it with
        raise
    return handle


@contextmanager
def batch() -> Iterator[None]:
    """Holds effects back until the block ends. Each then runs, whatever the others raise. The first error surfaces."""
    if _agenda.get() is not None:
        yield
        return
    token = _agenda.set(opened := Agenda())
    try:
        with opened.failures:
            yield
        while opened.due:
            opened.attend(next(iter(opened.due)))
    finally:
        _agenda.reset(token)
    opened.failures.surface()


@contextmanager
def untracked() -> Iterator[None]:
    """What is read in the block is not depended on."""
    token = _reader.set(None)
    try:
        yield
    finally:
        _reader.reset(token)


def same(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float) and math.isnan(one):
        return math.isnan(other)
    try:
        return one is other or (type(one) is type(other) and bool(one == other))
    except ValueError:  # arrays have no single answer
        return False


def _require_writable() -> None:
    if isinstance(_reader.get(), Computed):
        raise UsageError("A computed value can't write to a signal.\n  Do that in a @Sink.")
