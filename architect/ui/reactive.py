"""Values that know who reads them.

    hp = Signal(30)
    low = computed(lambda: hp.value < 10)
    warning = effect(lambda: print('low' if low.value else 'fine'))

`graph` passes the changes on.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from types import TracebackType
from typing import Any, Generic, TypeVar

from ..base.method import require_callback
from ..base.runner import running
from ..base.scope import Callback, Handle
from ..base.source import describe
from .graph import CycleError, Effect, Reader, Source, require_writable

T = TypeVar('T')


class Signal(Source, Generic[T]):
    """A value. Setting an equal one changes nothing."""

    def __init__(self, value: T) -> None:
        super().__init__()
        self._value = value

    @property
    def value(self) -> T:
        self._track()
        return self._value

    @value.setter
    def value(self, value: T) -> None:
        if not same(value, self._value):
            require_writable()
            self._value = value
            self._touch()

    def touch(self) -> None:
        """Says that it has changed, as after an edit in place."""
        self._touch()

    def peek(self) -> T:
        """The value, without depending on it."""
        return self._value

    def __repr__(self) -> str:
        return f'Signal({self._value!r})'


class Computed(Source, Reader, Generic[T]):
    """A value worked out from others, when it is read and they have changed."""

    _may_write = False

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
            self._track()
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


def same(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float) and math.isnan(one):
        return math.isnan(other)
    try:
        return one is other or (type(one) is type(other) and bool(one == other))
    except ValueError:  # arrays have no single answer
        return False
