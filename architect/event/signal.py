"""`EventSignal`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import blinker

from ..base.runner import Runner, running
from ..base.scope import Failures, Handle

F = TypeVar('F', bound=Callable[..., Any])


class _OrderedSet(dict[Any, None]):
    """As much of a set as blinker uses. A real one would order receivers by their addresses."""

    def add(self, item: Any) -> None:
        self[item] = None

    def discard(self, item: Any) -> None:
        self.pop(item, None)


class EventSignal(blinker.Signal):
    """A blinker signal that holds its receivers strongly, and calls them in the order connected.

    A receiver that a subsystem connects is disconnected with that subsystem.
    """

    set_class = _OrderedSet  # type: ignore[assignment]

    def __init__(self, doc: str | None = None, runner: Runner | None = None) -> None:
        super().__init__(doc)
        self._runner = runner
        self._handles: dict[Callable[..., Any], Handle] = {}

    def on(self, receiver: Callable[..., object]) -> Handle:
        """Connects a receiver, and returns its handle. Connecting it twice is as once."""
        self.connect(receiver)
        return self._handles[receiver]

    def off(self, receiver: Callable[..., object]) -> None:
        self.disconnect(receiver)

    def emit(self, *args: Any, **kwargs: Any) -> None:
        """Calls every receiver with these arguments, even where one raises. Then the first error surfaces."""
        failures = Failures()
        for receiver in () if self.is_muted else self.receivers_for(args[0] if args else None):
            with failures:
                receiver(*args, **kwargs)
        failures.surface()

    def connect(self, receiver: F, sender: Any = blinker.ANY, weak: bool = False) -> F:
        super().connect(receiver, sender, weak)
        if not weak and receiver not in self._handles:
            handle = self._handles[receiver] = Handle(lambda: self.disconnect(receiver))
            if runner := running.get() or self._runner:
                runner.adopt(handle, receiver)
        return receiver

    def disconnect(self, receiver: Callable[..., Any], sender: Any = blinker.ANY) -> None:
        super().disconnect(receiver, sender)
        if sender is blinker.ANY and (handle := self._handles.pop(receiver, None)):
            handle.cancel()
