"""Calling user code: whose code is running, and what happens when it raises."""

from __future__ import annotations

import logging
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any

from .scope import Callback, H, Scope

log = logging.getLogger('architect')

running: ContextVar[Runner | None] = ContextVar('architect.running', default=None)
"""The runner of the manager whose call is in progress."""


class Runner:
    """One for each manager. Schedulers, event chains and the world call user code through it."""

    def __init__(self, manager: Any = None, *, keeps_going: bool = False) -> None:
        self.manager = manager
        self.keeps_going = keeps_going
        """Whether errors in user code are logged (`ON_ERROR = 'log'`) rather than raised."""
        self.scope: Scope | None = None
        """The scope whose code is running."""
        self.root: Scope | None = None
        """Owns what is acquired from outside any subsystem."""
        self.scopes: dict[int, Scope] = {}
        """Every open scope, by the `id` of its owner."""
        self.probe: Callable[..., Any] | None = None
        """Where set, callbacks run as `probe(label, call, *args)`. The profiler sets it."""
        self._repeats: Counter[tuple[object, ...]] = Counter()

    @contextmanager
    def entered(self, scope: Scope | None = None) -> Iterator[None]:
        """Runs a block as this manager's, and as `scope`'s where one is given."""
        token, outer = running.set(self), self.scope
        self.scope = scope or outer
        try:
            yield
        finally:
            self.scope = outer
            running.reset(token)

    def run(self, callback: Callback, *args: Any) -> Any:
        """Calls a callback in its scope, under the error policy. A logged error gives None."""
        if running.get() is not self:
            with self.entered():
                return self.run(callback, *args)
        outer, self.scope = self.scope, callback.scope
        try:
            if self.probe is None:
                return callback.call(*args)
            return self.probe(callback.label, callback.call, *args)
        except Exception as error:
            if not self.survives(error, callback.label):
                raise
            return None
        finally:
            self.scope = outer

    def survives(self, error: Exception, label: str, entity: int | None = None) -> bool:
        """Notes on an error where it came from. True where it was logged, False where it must be raised."""
        note = f'in {label}' if entity is None else f'in {label}, on entity {entity}'
        notes = getattr(error, '__notes__', ())
        if not notes or notes[-1].partition(',')[0] != f'in {label}':
            error.add_note(note)
        if self.keeps_going:
            self.report(error, label)
        return self.keeps_going

    def report(self, error: BaseException, label: str) -> None:
        """Logs an error. One that repeats is logged again only the 10th time, the 100th, and so on."""
        lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        key = (label, type(error), *lines[-1:])
        self._repeats[key] += 1
        count = self._repeats[key]
        if count == 1:
            log.error('%s raised %r', label, error, exc_info=error)
        elif str(count).rstrip('0') == '1':
            log.error('%s has now raised %d times, lately %r', label, count, error)

    def adopt(self, handle: H, function: object = None) -> H:
        """Ties a handle made by hand to a scope.

        That is the scope of the subsystem whose method or closure `function` is, else the one running.
        Where one subsystem hands over another's method, the handle ends with whichever ends first.
        """
        home = self.scopes.get(id(_self_of(function))) or self.scope or self.root
        if home is None:
            return handle
        home.own(handle)
        if self.scope and self.scope is not home and not _is_acting(home.owner, self.scope.owner):
            self.scope.share(handle)
        return handle


def _is_acting(owner: object, outer: object) -> bool:
    """Whether `outer` has called a method of `owner` that is still running, so that `owner` acts for itself."""
    frame: FrameType | None = sys._getframe(2)
    while frame and (current := frame.f_locals.get('self')) is not outer:
        if current is owner:
            return True
        frame = frame.f_back
    return False


def _self_of(function: Any) -> object:
    function = getattr(function, 'func', function)  # functools.partial
    if hasattr(function, '__self__'):
        return function.__self__
    free = function.__code__.co_freevars if hasattr(function, '__code__') else ()
    return function.__closure__[free.index('self')].cell_contents if 'self' in free else None
