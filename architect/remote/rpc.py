"""`Rpc`: a manager's end of the network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..base.entity import Entity
from ..base.errors import UsageError
from ..base.service import Service
from ..event.event import Event
from ..sched.future import Future
from . import wire
from .caller import DEFAULT_TIMEOUT, Audience, Caller
from .client import ClientSide, LinkFactory, State
from .contract import Target
from .endpoint import Endpoint
from .link import Link
from .server import ServerSide


@Service
class Rpc:
    """The service through which a game makes remote calls, and finds its players or its connection.

    Messages are handled at the start of a tick and sent at its end. With `side='both'`, the manager's own client is
    connected to its own server, through the same checks and codec.

    A client's method or property raises `UsageError` on a server, and a server's raises it on a client.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._context, self._contract = endpoint, endpoint.shared, endpoint.contract

    @property
    def counts(self) -> Mapping[str, int]:
        """The totals of 'bytes_sent', 'bytes_received', 'calls' and 'refused_calls' since the manager started."""
        return self._context.counts

    # On a client

    def call(self, method: Target, /, *args: Any, **kwargs: Any) -> None:
        """Calls a `@Remote` method on the server, without a reply.

        Raises `UsageError` for a wrong method or argument, or a message that is too large. While the client is
        reconnecting, the call is not sent.
        """
        encoded = self._contract.encode_call(method, args, kwargs)
        if connection := self._endpoint.connection_for_call(self._client('call')):
            connection.send(wire.pack('call', None, *encoded[:3]))

    def invoke(self, method: Target, /, *args: Any, timeout: float = DEFAULT_TIMEOUT, **kwargs: Any) -> Future[Any]:
        """Calls a `@Remote` method on the server, and returns a future of its result.

        Raises `UsageError` as `call` does. The future fails with a `RemoteError` if the call fails, the connection is
        lost, or no reply comes in `timeout` seconds. The timeout also runs while the game is paused.
        """
        connection = self._endpoint.connection_for_call(self._client('invoke'))
        encoded = self._contract.encode_call(method, args, kwargs)
        return connection.invoke(*encoded, timeout) if connection else Future(encoded[0])

    def emit(self, event: Event) -> None:
        """Emits an event on the server. Raises `UsageError` unless its class is marked `@Remote(from_clients=True)`."""
        if connection := self._endpoint.connection_for_call(self._client('emit')):
            connection.send(wire.pack('event', *self._contract.events.encode(event, 'server')))

    def connect(self, dial: LinkFactory, *, credentials: Any = None) -> Future[None]:
        """Logs in over the link that `dial()` opens, and returns a future of the login. A host calls this.

        After a drop, `dial()` is called again. Raises `UsageError` if the manager's side is not 'client', the client is
        not offline, or the credentials can't be sent.
        """
        if self._endpoint.server:
            raise UsageError("Only a manager with side='client' can connect to a server.")
        return self._client('connect').connect(dial, credentials)

    def disconnect(self) -> None:
        """Ends the session, without reconnecting. The server emits `Left` at once."""
        self._client('disconnect').disconnect()

    @property
    def state(self) -> State:
        """The state of this client's connection: 'offline', 'connecting', 'connected' or 'reconnecting'."""
        return self._client('state').state

    @property
    def id(self) -> int | str | None:
        """This client's `Caller.id`, or None before it has logged in."""
        return self._client('id').id

    @property
    def entity(self) -> Entity | None:
        """This client's avatar, which the server sets as `Caller.entity`."""
        return self._client('entity').entity

    # On a server

    @property
    def callers(self) -> list[Caller]:
        """The players, in the order that they joined. A dropped player stays in the list until `Left`."""
        return self._server('callers').callers

    @property
    def caller(self) -> Caller | None:
        """The player whose call or event is being handled. In an `@Async` method, read it before the first wait."""
        return self._context.caller  # type: ignore[no-any-return]

    def to(self, callers: Iterable[Caller]) -> Audience:
        """Returns an `Audience` of these players, to `call` or `emit` to. For one player, use the `Caller` itself."""
        self._server('to')
        return Audience(self._context, [callers] if isinstance(callers, Caller) else callers)

    def to_all(self, *, but: Caller | None = None) -> Audience:
        """Returns an `Audience` of all the players, except `but`."""
        self._endpoint.seat_own_player()  # this may be the first use of Rpc, and "all" includes the own player
        return self.to(caller for caller in self.callers if caller is not but)

    def accept(self, link: Link) -> None:
        """Accepts a client's new link. A host calls this, on the game's thread."""
        self._server('accept').accept(link)

    def _client(self, name: str) -> ClientSide:
        if self._endpoint.client is None:
            raise UsageError(f'rpc.{name} is for a client.\n  On a server, use a Caller, rpc.to(...) or rpc.to_all().')
        return self._endpoint.client

    def _server(self, name: str) -> ServerSide:
        if self._endpoint.server is None:
            raise UsageError(f'rpc.{name} is for a server.')
        return self._endpoint.server
