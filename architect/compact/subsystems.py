"""The subsystem bases, with Ronin's methods."""

from collections.abc import Callable, Mapping
from typing import Any, Self

from ..base.scope import Callback
from ..core import subsystem as plain
from ..event.event import Event, EventKind
from ..event.events import Events
from .managers import SubsystemManager


class _RoninMethods:
    events: Events
    canTick: bool

    @property
    def manager(self) -> SubsystemManager:
        return self.__manager

    @manager.setter
    def manager(self, manager: SubsystemManager) -> None:
        self.__manager = manager.get(SubsystemManager)

    @classmethod
    def getInstance(cls) -> Self:
        """This subsystem, in the manager whose call is now running."""
        return SubsystemManager.getInstance().get(cls)

    def on(self, kind: EventKind, function: Callable[[Any], object], **options: Any) -> Callback:
        return self.events.chain(kind).on(function, **options)

    def off(self, kind: EventKind, function: Callable[[Any], object]) -> bool:
        return self.events.off(kind, function)

    def broadcast(self, event: Event | str, data: Mapping[str, Any] | None = None) -> Any:
        """Emits an event in this manager, and returns it."""
        return self.events.emit(event, data)  # type: ignore[arg-type]


class ServerSubsystem(_RoninMethods, plain.ServerSubsystem):  # type: ignore[misc]
    """`architect.ServerSubsystem`, with `on`, `off`, `broadcast` and `getInstance`."""


class ClientSubsystem(_RoninMethods, plain.ClientSubsystem):  # type: ignore[misc]
    """`architect.ClientSubsystem`, with `on`, `off`, `broadcast` and `getInstance`."""
