"""`Events`: a manager's event chains."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, overload
from weakref import WeakValueDictionary

from ..base.errors import UsageError
from ..base.internal import internal
from ..base.runner import Runner
from ..base.scope import Callback
from ..base.source import type_name, where
from .chain import EventChain, NamedChain
from .event import ChainedEvent, Event, EventKind, is_event_class
from .lookalikes import Lookalikes

E = TypeVar('E', bound=Event)


class Events:
    """A manager's event bus, `manager.events`. It sends each event to the listeners of its exact class or its name."""

    def __init__(self, _runner: Runner | None = None) -> None:
        self._runner = _runner or Runner()
        self._chains: dict[Any, EventChain] = {}
        self._named: WeakValueDictionary[str, NamedChain] = WeakValueDictionary()  # a game may hold an empty chain
        self._classes: dict[tuple[str, str], type] = {}
        self._by_type_name: dict[str, list[type]] = {}
        self._lookalikes = Lookalikes(self._runner.warnings)

    @overload
    def emit(self, event: E, /) -> E: ...
    @overload
    def emit(self, name: str, data: Mapping[str, Any] | None = None, /) -> ChainedEvent: ...
    def emit(self, event: Any, data: Mapping[str, Any] | None = None, /) -> Any:
        """Calls the listeners of an event now, and returns the event.

        Pass an `Event` instance, or a name with an optional dict of data. Anything else raises `UsageError`.
        """
        chain = self._chains.get(type(event))
        if chain is not None and data is None:
            return chain.dispatch(event)
        if isinstance(event, str):
            event = ChainedEvent(event, data)
        elif data is not None:
            raise UsageError('Only a named event takes data. A typed one carries its own fields.')
        if isinstance(event, ChainedEvent):
            chain = self._chains.get(event.event_name)
            if chain is not None:
                return chain.dispatch(event)
            if event.event_name not in self._lookalikes.unlike:
                self._lookalikes.check(event.event_name)
            for observe in self._runner.event_observers if self._runner.repeating is None else ():
                observe(event)
            return event
        if not is_event_class(type(event)):
            fix = f'\n  Write {event.__name__}(...).' if is_event_class(event) else ''
            raise UsageError(f'emit takes an instance of an Event subclass, or a name, not {event!r}.{fix}')
        return self.chain(type(event)).dispatch(event)

    @overload
    def on(
        self,
        kind: type[E],
        function: Callable[[E], object],
        *,
        priority: float = 0,
        capture: bool = False,
        once: bool = False,
        entity: int | None = None,
    ) -> Callback: ...
    @overload
    def on(
        self,
        kind: str,
        function: Callable[[ChainedEvent], object],
        *,
        priority: float = 0,
        capture: bool = False,
        once: bool = False,
    ) -> Callback: ...
    def on(self, kind: EventKind, function: Callable[[Any], object], **options: Any) -> Callback:
        """Adds a listener for an event class or name, and returns its handle. See `EventChain.on` for options."""
        return self.chain(kind).on(function, **options)

    def off(self, kind: EventKind, function: Callable[[Any], object]) -> bool:
        """Removes a listener, given its function or bound method. Returns False if it was not listening."""
        return self.chain(kind).off(function)

    def chain(self, kind: EventKind) -> EventChain:
        """Returns the `EventChain` for an event class or name. Raises `UsageError` for anything else."""
        if not isinstance(kind, str) and not is_event_class(kind):
            raise UsageError(f'Expected a subclass of Event or the name of an event, not {kind!r}.')
        if kind in self._chains:
            return self._chains[kind]
        if isinstance(kind, str):
            chain = self._named.get(kind)
            if chain is None:
                chain = self._named[kind] = NamedChain(kind, self._runner, self._chains, self._lookalikes)
            return chain
        self._reject_redefinition(kind)
        self._by_type_name.setdefault(type_name(kind), []).append(kind)
        self._lookalikes.unlike.clear()
        self._chains[kind] = self._lookalikes.typed[kind.__name__] = EventChain(kind, self._runner)
        return self._chains[kind]

    @property
    @internal
    def lookalikes(self) -> Lookalikes:
        return self._lookalikes

    @property
    @internal
    def classes_by_name(self) -> Mapping[str, list[type]]:
        """The event classes that have been listened for or emitted."""
        return self._by_type_name

    @internal
    def forget(self, is_replaced: Callable[[type], bool]) -> None:
        """Drops the chains of the event classes that a reload has replaced."""
        for cls in [kind for kind in self._chains if isinstance(kind, type) and is_replaced(kind)]:
            del self._chains[cls]
            self._classes.pop((cls.__module__, cls.__qualname__), None)
            self._by_type_name[type_name(cls)].remove(cls)
            self._lookalikes.typed.pop(cls.__name__, None)
            self._lookalikes.settled.discard(cls)

    def _reject_redefinition(self, cls: type) -> None:
        known = self._classes.setdefault((cls.__module__, cls.__qualname__), cls)
        if known is not cls and '<locals>' not in cls.__qualname__:
            raise UsageError(
                f'{cls.__name__} ({where(cls)}) was redefined, and this manager knows the earlier class.\n'
                '  After redefining a class, as in a notebook, make a new manager.'
            )
