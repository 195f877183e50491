"""`Caller`, a player as the server knows them, and `Audience`, a group of players."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ..base.entity import Entity
from ..base.internal import internal
from ..component.world import World
from ..event.event import Event
from ..sched.future import Future
from . import wire
from .avatars import Avatars
from .connection import Connection, RpcContext, not_connected
from .contract import Target
from .errors import RemoteError
from .link import Link

DEFAULT_TIMEOUT = 10.0


@dataclass(eq=False)
class CallerState:
    """The part of a session that a `Caller` reads and the server writes."""

    world: World
    connection: Connection | None = None
    entity: Entity | None = None
    """The avatar as it was last set. It may have been despawned since."""
    avatars: Avatars | None = None
    """Set only during the session, so that an old `Caller` can't change the avatar of a new one."""


class Caller:
    """The player who made a remote call.

    The server fills it in from the connection, so a client cannot forge it. It stays the same object when the player
    reconnects.
    """

    def __init__(
        self, context: RpcContext, state: CallerState, address: str, kick: Callable[[Caller, RemoteError], None]
    ) -> None:
        self.id: int | str = 0
        """What `@Authenticate` returned, or else a number that is unique on this server."""
        self.is_guest = True
        """Whether the server generated `id`, because the player has no account."""
        self.data: dict[str, Any] = {}
        """A dict for the game's own use. It is never sent."""
        self.address = address
        """The address of the player's latest connection, such as '203.0.113.7:50000'."""
        self._context, self._state, self._kick = context, state, kick
        self._ticks_behind: float | None = None

    @property
    def entity(self) -> Entity | None:
        """The player's avatar, which the game sets and the client reads as `rpc.entity`.

        As long as that entity exists, this is restored before the player's next `Joined`, and after a load. It becomes
        None when the entity is despawned, but only after the hooks and observers of that despawn have run.
        """
        state = self._state
        return state.entity if state.entity in state.world else None

    @entity.setter
    def entity(self, entity: Entity | None) -> None:
        self._state.entity = entity
        if self._state.avatars:
            self._state.avatars.assign(self.id, entity)

    @property
    @internal
    def connection(self) -> Connection | None:
        return self._state.connection

    @property
    @internal
    def ticks_behind(self) -> float | None:
        """How old the state on the player's screen was, when their latest call or input took effect."""
        return self._ticks_behind

    @ticks_behind.setter
    def ticks_behind(self, ticks: float) -> None:
        self._ticks_behind = ticks

    @property
    @internal
    def link(self) -> Link | None:
        return self._state.connection.link if self._state.connection else None

    @property
    def connected(self) -> bool:
        """Whether the player has a connection now.

        It is False between `Dropped` and `Resumed`, and after `Left`. Calls and events are then not sent.
        """
        return self._state.connection is not None

    def call(self, method: Target, /, *args: Any, **kwargs: Any) -> None:
        """Calls a `@Remote` method on this client, without a reply. Raises `UsageError` if the call can't be sent."""
        Audience(self._context, [self]).call(method, *args, **kwargs)

    def invoke(self, method: Target, /, *args: Any, timeout: float = DEFAULT_TIMEOUT, **kwargs: Any) -> Future[Any]:
        """Calls a `@Remote` method on this client, and returns a future of its result.

        Raises `UsageError` for a wrong method, argument or timeout. The future fails with a `RemoteError` if the call
        fails, the client is not connected, or no reply comes in `timeout` seconds.
        """
        call = self._context.contract.encode_call(method, args, kwargs, to_client=True)
        return self._state.connection.invoke(*call, timeout) if self._state.connection else not_connected(call[0])

    def emit(self, event: Event) -> None:
        """Emits a `@Remote` event on this client. Raises `UsageError` if the event can't be sent."""
        Audience(self._context, [self]).emit(event)

    def kick(self, reason: str = 'You were removed from the game.') -> None:
        """Ends the player's session at the end of the tick. The client is told why, and doesn't reconnect."""
        self._kick(self, RemoteError(str(reason), 'kicked'))

    def __repr__(self) -> str:
        return f'<Caller {self.id!r}>'


class Audience:
    """A group of clients, from `rpc.to` or `rpc.to_all`. A message to the group is encoded only once."""

    def __init__(self, context: RpcContext, callers: Iterable[Caller]) -> None:
        self._context = context
        self._callers = list(dict.fromkeys(callers))

    def call(self, method: Target, /, *args: Any, **kwargs: Any) -> None:
        """Calls a `@Remote` method on each client, without a reply. Raises `UsageError` if the call can't be sent."""
        encoded = self._context.contract.encode_call(method, args, kwargs, to_client=True)
        self._send(wire.pack('call', None, *encoded[:3]))

    def emit(self, event: Event) -> None:
        """Emits a `@Remote` event on each client. Raises `UsageError` if the event can't be sent."""
        self._send(wire.pack('event', *self._context.contract.events.encode(event, 'client')))

    def _send(self, message: bytes) -> None:
        for caller in self._callers:
            if connection := caller._state.connection:  # noqa: SLF001 - a property would slow a broadcast
                connection.send(message)
