"""`EventRecorder`."""

import math
from typing import Any, Self

from ..base.errors import UsageError
from ..core.manager import SubsystemManager
from ..event.event import ChainedEvent, EventKind


class EventRecorder(list[Any]):
    """A list that fills with a manager's events of these classes or names, in the order emitted.

    It hears each before the game's listeners do, so `event.stop()` hides none. It holds the events
    themselves, so what a listener does to one, such as `prevent()`, shows.
    """

    def __init__(self, manager: SubsystemManager, *kinds: EventKind) -> None:
        if not isinstance(manager, SubsystemManager) or not kinds:
            raise UsageError(
                'EventRecorder takes a manager, and then the events to record.\n  Write EventRecorder(manager, Hit).'
            )
        super().__init__()
        self._kinds = kinds
        chains = dict.fromkeys(map(manager.events.chain, kinds))
        self._listeners = [chain.on(self.append, capture=True, priority=math.inf) for chain in chains]

    def of(self, kind: EventKind) -> list[Any]:
        """Those of one class or name."""
        if kind not in self._kinds:  # an empty list would let "nothing happened" pass
            raise UsageError(
                f"This recorder doesn't listen for {getattr(kind, '__name__', kind)!r}.\n  Pass it to EventRecorder."
            )
        return [event for event in self if _kind_of(event) == kind]

    def cancel(self) -> None:
        """Stops recording, and keeps what it has."""
        for listener in self._listeners:
            listener.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.cancel()


def _kind_of(event: object) -> object:
    return event.event_name if isinstance(event, ChainedEvent) else type(event)
