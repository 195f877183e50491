"""`Rpc`: a manager's end of the network."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..base.entity import Entity
from ..base.errors import UsageError
from ..base.runner import Runner
from ..base.service import Service
from ..core.catalog import Catalog
from ..core.manager import SubsystemManager
from ..event.event import Event
from ..sched.future import Future
from ..sched.task import Slot
from . import wire
from .caller import DEFAULT_TIMEOUT, Audience, Caller
from .client import ClientSide, Dial, State
from .connection import Shared
from .contract import Contract, Target
from .limits import KEYS, Limits
from .link import Link, MemoryLink
from .replication.replica import Replica, replicated_forms
from .replication.replication import Replication
from .server import ServerSide


@Service
class Rpc:
    """Messages are handled at the start of a tick and sent at its end.

    In a manager of both sides, its own client is connected to its own server, through the same checks and codec.
    """

    def __init__(self, manager: SubsystemManager, runner: Runner, catalog: Catalog) -> None:
        for key in KEYS:
            manager.conf.declare(key)
        self.limits = Limits.from_conf(manager.conf)
        self.contract = Contract(catalog, manager.events)
        self._shared = shared = Shared(self.contract, self.limits, runner, manager.events, manager.tick_sched)
        self.contract.schemas.append(lambda: replicated_forms(manager.world, catalog))
        self._replica = manager.get(Replica)
        self.server = (
            ServerSide(shared, manager.time, manager.get(Replication).send) if manager.side != 'client' else None
        )
        self.client = ClientSide(shared, manager.time, self._replica.apply) if manager.side != 'server' else None
        self._manager = manager
        self._loop_back = manager.side == 'both'
        manager.tick_sched.add_task(self._receive, Slot.Receive, always=True)
        manager.tick_sched.add_task(self._send, Slot.Send, always=True)
        manager.PRELOADED.on(lambda _: self.contract.own_schema())  # a mistake fails the boot, and not a login
        manager.CLEARED.on(lambda _: self._forget_avatars())
        manager.STOPPING.on(self._close)

    def on_load(self) -> None:
        self._forget_avatars()  # in the loaded world, the same id may be someone else's

    @property
    def counts(self) -> Counter[str]:
        """'bytes_sent', 'bytes_received', 'calls' and 'refused_calls', since the start."""
        return self._shared.counts

    # On a client

    def call(self, method: Target, /, *args: Any, **kwargs: Any) -> None:
        """Calls a method on the server, one way. While reconnecting, it is not sent."""
        encoded = self.contract.encode_call(method, args, kwargs)
        self._client('call').connection.send(wire.pack('call', None, *encoded[:3]))

    def invoke(self, method: Target, /, *args: Any, timeout: float = DEFAULT_TIMEOUT, **kwargs: Any) -> Future[Any]:
        """Calls a method on the server, and gives its result. `timeout` is in real seconds."""
        return self._client('invoke').connection.invoke(*self.contract.encode_call(method, args, kwargs), timeout)

    def emit(self, event: Event) -> None:
        """Emits on the server an event whose class is marked `@Remote(from_clients=True)`."""
        self._client('emit').connection.send(wire.pack('event', *self.contract.encode_event(event, 'server')))

    def connect(self, dial: Dial, credentials: Any = None) -> Future[None]:
        """Logs in over the link that `dial()` begins, and dials again after a drop. Hosts call this."""
        if self.server:
            raise UsageError("Only a manager with side='client' can connect to a server.")
        return self._client('connect').connect(dial, credentials)

    def disconnect(self) -> None:
        """Leaves for good. The server emits `Left` at once."""
        self._client('disconnect').disconnect()

    @property
    def state(self) -> State:
        return self._client('state').state

    @property
    def id(self) -> int | str | None:
        """This client's `Caller.id`, once it has been let in."""
        return self._client('id').id

    @property
    def entity(self) -> Entity | None:
        """This client's `Caller.entity`."""
        return self._client('entity').entity

    # On a server

    @property
    def callers(self) -> list[Caller]:
        """The players, in the order that they joined. Those who have dropped are among them until they have left."""
        return self._server('callers').callers

    @property
    def caller(self) -> Caller | None:
        """The player whose call or event is being handled. In an `@Async` method, read it before the first wait."""
        return self._shared.caller  # type: ignore[no-any-return]

    def to(self, callers: Iterable[Caller]) -> Audience:
        """Some clients, to `call` or `emit` to. For one, use the `Caller` itself."""
        self._server('to')
        return Audience(self._shared, [callers] if isinstance(callers, Caller) else callers)

    def to_all(self, *, but: Caller | None = None) -> Audience:
        if self._manager.running:  # this may be the first use of Rpc, and the manager's own player is among all
            self._seat_own_player()
        return self.to(caller for caller in self.callers if caller is not but)

    def accept(self, link: Link, *, resume_only: bool = False, guest: str | None = None) -> None:
        """Takes a client's new link. Hosts call this, on the game's thread. `guest` is its id if it has no account."""
        self._server('accept').accept(link, resume_only=resume_only, guest=guest)

    # Each tick

    def _receive(self, dt: float) -> None:
        if self.server and self.client:
            self._seat_own_player()
            self.client.send()  # so that a call made between ticks is answered within the next
        if self.server:
            self.server.receive()
        if self.client:
            self.client.receive()
            self._replica.restore()

    def _send(self, dt: float) -> None:
        if self.server:
            self.server.send()
        if self.client:
            if self.server:
                self.client.receive()
            self.client.send()

    def _seat_own_player(self) -> None:
        """Once, and not during the boot, so that every subsystem is there to hear `Joined`."""
        server, client = self.server, self.client
        if self._loop_back and server and client:
            self._loop_back = False
            link = MemoryLink()
            server.accept(link.other, trusted=True)
            client.connect(lambda: link, None)
            server.receive()
            client.receive()

    def _forget_avatars(self) -> None:
        for caller in self.server.callers if self.server else ():
            caller.entity = None

    def _close(self, manager: SubsystemManager) -> None:
        if self.server:
            self.server.close()
        if self.client:
            self.client.disconnect()

    def _client(self, name: str) -> ClientSide:
        if self.client is None:
            raise UsageError(f'rpc.{name} is for a client.\n  On a server, use a Caller, rpc.to(...) or rpc.to_all().')
        return self.client

    def _server(self, name: str) -> ServerSide:
        if self.server is None:
            raise UsageError(f'rpc.{name} is for a server.')
        return self.server
