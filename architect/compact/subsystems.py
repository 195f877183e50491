"""The subsystem bases, with Ronin's methods."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from ..base.errors import UsageError
from ..base.internal import internal
from ..base.runner import Runner
from ..base.scope import Callback
from ..base.spelling import did_you_mean
from ..core import subsystem as plain
from ..core.declarations import SubsystemBase
from ..event.event import Event, EventKind
from ..event.events import Events
from ..remote import Rpc
from ..remote.contract import Target
from .calls import Player, find_caller, find_callers
from .events import with_ronin_events
from .futures import Future, as_ronin
from .managers import SubsystemManager
from .network import Relay, wrap_event
from .scheduling import Scheduler, SimpleFixedScheduler


class _Ticks:
    """Not a property, so that a subsystem can still have an attribute of its own named `ticks`."""

    def __get__(self, instance: Any, owner: type) -> int:
        return instance.time.tick if instance is not None else 0


class _RoninMethods:
    events: Events
    canTick: bool
    ticks = _Ticks()
    """The number of ticks that the game has run."""

    @property
    def manager(self) -> SubsystemManager:
        """The manager that runs this subsystem, with Ronin's method names."""
        return self.__manager

    @manager.setter
    def manager(self, manager: SubsystemManager) -> None:
        self.__manager = manager.get(SubsystemManager)
        self.__named: dict[str, Scheduler] = {}
        self.__started: dict[str, SimpleFixedScheduler] = {}
        manager.get(Relay)

    def getManager(self) -> SubsystemManager:
        """Returns `self.manager`."""
        return self.manager

    @classmethod
    def getInstance(cls) -> Self:
        """Returns the instance of this subsystem in the manager whose call is running."""
        return SubsystemManager.getInstance().get(cls)

    def on(
        self, kind: EventKind, function: Callable[[Any], object], isCustomEvent: bool = True, **options: Any
    ) -> Callback:
        """Adds a listener for an event class or name, and returns its handle. See `Events.on`."""
        listener = self.events.chain(kind).on(function, **options)
        if isinstance(kind, str):
            listener.call = with_ronin_events(listener.call)
        return listener

    def off(self, kind: EventKind, function: Callable[[Any], object], isCustomEvent: bool = True) -> bool:
        """Removes a listener. Returns False if it was not listening."""
        return self.events.off(kind, function)

    listen, unlisten = on, off

    def broadcast(self, event: Event | str, data: Mapping[str, Any] | None = None) -> Any:
        """Emits an event in this manager, and returns it."""
        return self.events.emit(event, data)  # type: ignore[arg-type]

    def scheduleFixed(self, name: str, period: float = 1.0) -> SimpleFixedScheduler:
        """Runs the methods marked `@Sched.Fixed(name)` once for every `period` seconds, and returns their scheduler.

        Calling it again changes the period. Raises `UsageError` if this subsystem has no such method.
        """
        if name not in self.__named:
            fix = did_you_mean(name, self.__named) or '\n  Mark one, and call scheduleFixed in onReady or later.'
            raise UsageError(f'{type(self).__name__} has no method marked @Sched.Fixed({name!r}).{fix}')
        runner = self.manager.get(Runner)
        with runner.entered(runner.scopes.get(id(self))):  # so that it ends with this subsystem, whoever calls
            fixed = SimpleFixedScheduler(period)
        fixed.scheduler = self.__named[name]
        self.stopFixed(name)
        self.__started[name] = fixed
        fixed.start()
        return fixed

    def stopFixed(self, name: str) -> bool:
        """Stops what `scheduleFixed` started. Returns False if it was not started."""
        if fixed := self.__started.pop(name, None):
            fixed.cancel()
        return fixed is not None

    @internal
    def named_scheduler(self, name: str) -> Scheduler:
        return self.__named.setdefault(name, Scheduler())


class EitherSide(_RoninMethods, SubsystemBase):
    """The base class that `class Lava(Subsystem)` gets."""


class ServerSubsystem(_RoninMethods, plain.ServerSubsystem):  # type: ignore[misc]
    """`architect.ServerSubsystem`, with `on`, `off`, `broadcast`, `getInstance`, and Ronin's ways to reach clients."""

    def sendClient(self, to: Player | Iterable[Player], name: str, data: Mapping[str, Any] | None = None) -> None:
        """Emits a named event on one client or several. A player who has left is skipped."""
        rpc = self.manager.get(Rpc)
        rpc.to(find_callers(rpc, to)).emit(wrap_event(name, data))

    def sendAllClients(self, name: str, data: Mapping[str, Any] | None = None) -> None:
        """Emits a named event on every client."""
        self.manager.get(Rpc).to_all().emit(wrap_event(name, data))

    def callRemote(self, player: Player, method: Target, /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Calls a `@Remote` method on one player's client, and returns a future of the result. See `Caller.invoke`.

        Raises `UsageError` if `player` is not a player on this server.
        """
        return as_ronin(find_caller(self.manager.get(Rpc), player).invoke(method, *args, **kwargs))


class ClientSubsystem(_RoninMethods, plain.ClientSubsystem):  # type: ignore[misc]
    """`architect.ClientSubsystem`, with `on`, `off`, `broadcast`, `getInstance`, and Ronin's ways to reach a server."""

    def sendServer(self, name: str, data: Mapping[str, Any] | None = None) -> None:
        """Sends a named event to the server's `@ClientEvent` listeners."""
        self.manager.get(Rpc).emit(wrap_event(name, data))

    def callRemote(self, method: Target, /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Calls a `@Remote` method on the server, and returns a future of the result. See `Rpc.invoke`."""
        return as_ronin(self.manager.get(Rpc).invoke(method, *args, **kwargs))
