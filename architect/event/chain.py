"""`EventChain`: the listeners of one type of event, in order."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import count
from operator import attrgetter
from typing import Any, TypeVar

from ..base.errors import UsageError
from ..base.internal import internal
from ..base.method import require_callback
from ..base.runner import Runner, running
from ..base.scope import Callback
from ..base.spelling import checked_options, fold
from .event import BaseEvent, EventKind, entity_fields
from .lookalikes import Lookalikes

E = TypeVar('E', bound=BaseEvent)

_rank = attrgetter('rank')


class Subscription(Callback):
    __slots__ = ('function', 'rank')
    function: object
    rank: tuple[bool, float, int]


class OneTimeSubscription(Subscription):
    __slots__ = ()

    def retarget(self, call: Callable[..., Any]) -> None:
        def cancel_and_call(event: object) -> None:
            self.cancel()
            call(event)

        super().retarget(cancel_and_call)


class EventChain:
    """The listeners of one type of event, in the order that they are called.

    Listeners with `capture=True` come first. Within each group, a higher priority comes first, and ties keep the order
    in which they were added. A listener that is removed during a dispatch is not called. One that is added during a
    dispatch is first called for the next event.
    """

    def __init__(self, kind: EventKind | None = None, _runner: Runner | None = None) -> None:
        self.kind = kind
        self._runner = _runner or Runner()
        self._serial = count()
        self._by_entity: dict[int | None, dict[Subscription, None]] = {}  # the key None means every entity
        self._entity_field = ''
        self._ordered: list[Subscription] | None = None  # kept only while no listener names an entity
        self.guarded = False
        """Whether a logged error skips the remaining listeners. An error that is raised always skips them."""

    def __len__(self) -> int:
        """Returns the number of listeners."""
        return sum(map(len, self._by_entity.values()))

    @checked_options
    def on(
        self,
        function: Callable[[Any], object],
        *,
        priority: float = 0,
        capture: bool = False,
        once: bool = False,
        entity: int | None = None,
    ) -> Callback:
        """Adds a listener and returns its handle. The chain keeps a strong reference to the function.

        With `once`, the listener ends at its first call. With `entity`, it receives only the events whose first
        `Entity` field is that entity. Raises `UsageError` if the event has no such field, or if an argument is invalid.
        """
        require_callback(function, 'A listener')
        if entity is not None and not hasattr(entity, '__index__'):
            raise UsageError(f'entity= takes the id of an entity, not {entity!r}.')
        if not isinstance(priority, int | float) or math.isnan(priority):
            raise UsageError(f'priority must be a number, not {priority!r}.')
        if entity is not None and not self._entity_field:
            self._entity_field = self._first_entity_field()

        def undo() -> None:
            del self._by_entity[entity][listener]
            if not self._by_entity[entity]:
                del self._by_entity[entity]
            listener.function = None
            self._on_change()

        listener = (OneTimeSubscription if once else Subscription)(function, undo)
        listener.retarget(function)
        listener.function = function
        listener.rank = not capture, -priority, next(self._serial)
        self._by_entity.setdefault(entity, {})[listener] = None
        self._on_change()
        return self._runner.adopt(listener, function)

    def off(self, function: Callable[[Any], object]) -> bool:
        """Removes every subscription of a function or bound method. Returns False if there was none."""
        found = [each for group in self._by_entity.values() for each in group if each.function == function]
        for listener in found:
            listener.cancel()
        return bool(found)

    def dispatch(self, event: E) -> E:
        """Calls the listeners now, and returns the event."""
        runner = self._runner
        event.stopped = False  # it may be emitted again; and on the instance, the flag is read faster
        token = None if running.get() is runner or runner.manager is None else running.set(runner)
        outer, probe = runner.scope, runner.probe
        listeners = self._ordered or self._listeners_for(event)
        if runner.repeating is not None:
            listeners = [each for each in listeners if each.label in runner.repeating]
        elif runner.event_observers:
            for observe in runner.event_observers:
                observe(event)
        # This is `Runner.run` written out: a call to it for each listener would double the cost of an event.
        try:
            for listener in listeners:
                runner.scope = listener.scope
                call = listener.call
                try:
                    if probe is None:
                        call(event)
                    else:
                        probe(listener.label, call, event)
                except Exception as error:
                    if not runner.survives(error, listener.label):
                        raise
                    if self.guarded:
                        break
                if event.stopped:
                    break
        finally:
            runner.scope = outer
            if token is not None:
                running.reset(token)
        return event

    @property
    @internal
    def has_dispatched(self) -> bool:
        """Whether the current listeners are known to have had an event. The dispatch pays nothing for this."""
        return self._ordered is not None

    @property
    @internal
    def first_label(self) -> str | None:
        return next((listener.label for group in self._by_entity.values() for listener in group), None)

    def _on_change(self) -> None:
        self._ordered = None

    def _listeners_for(self, event: BaseEvent) -> list[Subscription]:
        listeners = list(self._by_entity.get(None, ()))
        if len(self._by_entity) == bool(listeners):
            self._ordered = listeners
        elif (entity := getattr(event, self._entity_field)) is not None:
            listeners += self._by_entity.get(entity, ())
        listeners.sort(key=_rank)
        return listeners

    def _first_entity_field(self) -> str:
        fields = entity_fields(self.kind) if isinstance(self.kind, type) else []
        if not fields:
            name = getattr(self.kind, '__name__', self.kind)
            raise UsageError(f'entity= needs an event class with a field annotated Entity, and {name} is not one.')
        return fields[0]


class NamedChain(EventChain):
    """The chain of a named event.

    A game may invent any number of names, so the chain is in `in_use` only while it has listeners or is guarded.
    """

    def __init__(self, name: str, runner: Runner, in_use: dict[Any, EventChain], lookalikes: Lookalikes) -> None:
        self._in_use, self._lookalikes, self._folded_name = in_use, lookalikes, fold(name)
        super().__init__(name, runner)

    @property
    def guarded(self) -> bool:
        return self._guarded

    @guarded.setter
    def guarded(self, guarded: bool) -> None:
        self._guarded = guarded
        self._on_change()

    def _on_change(self) -> None:
        super()._on_change()
        if self._by_entity or self._guarded:
            self._in_use[self.kind] = self._lookalikes.named[self._folded_name] = self
            self._lookalikes.unlike.clear()
        else:
            self._in_use.pop(self.kind, None)
            self._lookalikes.named.pop(self._folded_name, None)
