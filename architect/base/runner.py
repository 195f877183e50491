"""Calling the game's code: tracking whose code is running, and handling its errors."""

from __future__ import annotations

import logging
import traceback
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Any, Literal

from .ownership import is_called_by, owner_of
from .scope import Callback, H, Handle, Scope
from .warnings import Warnings

Probe = Callable[..., Any]
"""Called as `probe(label, call, *args)`. It must return `call(*args)`."""

log = logging.getLogger('architect')

running: ContextVar[Runner | None] = ContextVar('architect.running', default=None)
"""The runner of the manager whose call is in progress."""


class Runner:
    """Calls the game's code for one manager. Schedulers, event chains and the world all use it."""

    def __init__(self, manager: Any = None, *, keeps_going: bool = False) -> None:
        self.manager = manager
        self.keeps_going = keeps_going
        """Whether errors in user code are logged (`ON_ERROR = 'log'`) rather than raised."""
        self.reboots = 0
        """How often the game's code has been reloaded."""
        self.warnings = Warnings()
        self.scope: Scope | None = None
        """The scope whose code is running."""
        self.root: Scope | None = None
        """Owns what is acquired from outside any subsystem."""
        self.scopes: dict[int, Scope] = {}
        """Every open scope, by the `id` of its owner."""
        self.probe: Probe | None = None
        """All the probes as one function, or None if there are none. Hot loops read it; `add_probe` sets it."""
        self.tick_observers: tuple[Callable[[], object], ...] = ()
        """Called after each tick that ran to its end, before anything else happens between the ticks."""
        self.event_observers: tuple[Callable[[Any], object], ...] = ()
        """Called with each event, before its listeners, even if it has none."""
        self.error_observers: tuple[Callable[[BaseException, str], object], ...] = ()
        """Called with each error in the game's code, and its label. One that is raised may be passed several times."""
        self.repeating: Container[str] | None = None
        """Set while a client runs predicted passes again: the labels of the only listeners that get their events."""
        self._probes: list[Probe] = []
        self._repeats: Counter[tuple[object, ...]] = Counter()

    @contextmanager
    def entered(self, scope: Scope | None = None) -> Iterator[None]:
        """Runs a `with` block as code of this manager, and of `scope` if one is given."""
        token, outer = running.set(self), self.scope
        self.scope = scope or outer
        try:
            yield
        finally:
            self.scope = outer
            running.reset(token)

    def run(self, callback: Callback, *args: Any) -> Any:
        """Calls a callback in its scope, and applies `ON_ERROR`. Returns None if an error was logged."""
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

    def add_probe(self, probe: Probe) -> Handle:
        """Wraps every callback in `probe`, inside the earlier probes, until the handle is cancelled."""

        def remove() -> None:
            self._probes.remove(probe)
            self.probe = reduce(_nest, self._probes) if self._probes else None

        self._probes.append(probe)
        self.probe = reduce(_nest, self._probes)
        return Handle(remove)

    def observe(self, what: Literal['tick', 'event', 'error'], observer: Callable[..., object]) -> Handle:
        """Adds one of a tool's observers, until the handle is cancelled. It must not raise."""
        name = f'{what}_observers'
        setattr(self, name, (*getattr(self, name), observer))
        return Handle(lambda: setattr(self, name, tuple(each for each in getattr(self, name) if each is not observer)))

    def survives(self, error: Exception, label: str, entity: int | None = None) -> bool:
        """Notes on an error where it came from. Returns True if it was logged, or False if it must be raised."""
        note = f'in {label}' if entity is None else f'in {label}, on entity {entity}'
        notes = getattr(error, '__notes__', ())
        if not notes or notes[-1].partition(',')[0] != f'in {label}':
            error.add_note(note)
        if self.keeps_going:
            self.report(error, label)
        else:
            self.tell_observers(error, label)
        return self.keeps_going

    def report(self, error: BaseException, label: str) -> None:
        """Logs an error. One that repeats is logged again only the 10th time, the 100th, and so on."""
        self.tell_observers(error, label)
        lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        key = (label, type(error), *lines[-1:])
        self._repeats[key] += 1
        count = self._repeats[key]
        if count == 1:
            log.error('%s raised %r', label, error, exc_info=error)
        elif str(count).rstrip('0') == '1':
            log.error('%s has now raised %d times, most recently %r', label, count, error)

    def tell_observers(self, error: BaseException, label: str) -> None:
        for observe in self.error_observers:
            observe(error, label)

    def forget_reports(self) -> None:
        """Lets each error be logged again, and drops the warnings from the notes, as their code has been replaced."""
        self._repeats.clear()
        self.warnings.found.clear()

    def adopt(self, handle: H, function: object = None) -> H:
        """Gives an owner to a handle that was made without a decorator.

        If `function` is a method or closure of a subsystem, that subsystem is the owner. Otherwise the running scope
        is. If one subsystem passes in the method of another, the handle ends when either of them ends.
        """
        scope = self.scopes.get(id(owner_of(function, self.scopes))) or self.scope or self.root
        if scope is None:
            return handle
        scope.own(handle)
        if self.scope and self.scope is not scope and not is_called_by(scope.owner, self.scope.owner):
            self.scope.share(handle)
        return handle


def _nest(outer: Probe, inner: Probe) -> Probe:
    return lambda label, call, *args: outer(label, inner, label, call, *args)
