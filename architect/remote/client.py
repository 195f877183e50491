"""`ClientSide`: logs a client in, and reconnects it after a drop."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import Any, Literal

from ..base.codec import CodecError
from ..base.entity import Entity
from ..base.errors import UsageError
from ..core.config.keys import NETWORK_KEYS
from ..sched.future import Future
from . import wire
from .connection import Connection, RpcContext, error_from
from .errors import ConnectionLost, ProtocolError, RemoteError
from .events import Connected, Disconnected
from .link import Link
from .numbering import Numbers
from .replication.state import ServerState, read_blocks, read_records
from .room_errors import ending_in
from .signature import encode_unannotated

LinkFactory = Callable[[], Link]
"""Starts to open a link, and returns it at once. If the connection fails, the link closes."""

State = Literal['offline', 'connecting', 'connected', 'reconnecting']

_FIRST_WAIT, _LONGEST_WAIT = 0.1, 5.0
_WORTH_RETRYING = ('lost', 'timeout', 'shutdown', 'slow', 'expired', 'full', 'moved', 'unavailable')


class ClientSide:
    def __init__(self, context: RpcContext, apply_state: Callable[[ServerState, float], None]) -> None:
        self.state: State = 'offline'
        self.id: int | str | None = None
        self.entity: Entity | None = None
        self.facts: dict[str, Any] = {}
        """The server's settings, from its `welcome` message."""
        self._context, self._clock, self._apply_state = context, context.clock, apply_state
        self.connection = self._new_connection()
        """Calls made before the first `welcome` wait here. From a drop until the next `welcome`, it has ended."""
        self._attempt: Connection | None = None
        self._new_link: LinkFactory | None = None
        self._credentials: Any = None
        self._token: str | None = None
        self._joined: Future[None] | None = None
        self._attempt_ends = self._next_attempt = self._give_up_at = self._wait = 0.0
        self._jitter = random.Random()  # separate, so that a drop doesn't change the game's random numbers

    def connect(self, new_link: LinkFactory, credentials: Any) -> Future[None]:
        if self.state != 'offline':
            raise UsageError(f'This client is already {self.state}.\n  Call disconnect() first.')
        try:
            self._credentials = encode_unannotated(credentials, self._context.contract.codec)
        except CodecError as error:
            raise UsageError(f"The credentials can't be sent: {error}") from None
        if self.connection.ended:
            self.connection = self._new_connection()
        if tap := self._context.tap:
            new_link = tap.on_connect(new_link)
            self._jitter.seed(tap.sample('jitter', self._jitter.getrandbits(32)))
        self._new_link, self._token = new_link, None
        self._begin(self.connection)
        self.state = 'connecting'
        joined = self._joined = Future('Connecting', _runner=self._context.runner)
        return joined

    def disconnect(self) -> None:
        if self.state == 'connected':
            self.connection.flush()
        error = RemoteError('This client disconnected.', 'left')
        if self.state == 'offline':
            self.connection.end(error, send_bye=False)  # calls may be waiting for a first connection
        else:
            self._on_connection_end(error, send_bye=True)

    def receive(self) -> None:
        now = self._clock.now
        if self.state == 'reconnecting' and self._attempt is None and now >= self._next_attempt:
            self._begin(self._new_connection())
        connection = self._attempt or self.connection
        if connection.link is None or connection.ended:
            return
        was_closed = connection.link.closed  # read first, or a last frame that arrives meanwhile would be lost
        try:
            for message in connection.messages():
                self._handle(connection, message)
        except ProtocolError as error:
            self._on_connection_end(RemoteError(str(error), 'protocol'), send_bye=True)
        if connection.ended:
            return
        if was_closed:
            self._on_connection_end(ConnectionLost(connection.link.failure or 'The connection was lost.'))
        elif self._attempt and now >= self._attempt_ends:
            self._on_connection_end(ConnectionLost('The server did not answer.'))

    def send(self) -> None:
        if self.state == 'connected':
            self.connection.flush()

    def _new_connection(self) -> Connection:
        connection = Connection(self._context, 'client')
        connection.max_bytes = self._context.limits.max_message_bytes
        return connection

    def _begin(self, connection: Connection) -> None:
        assert self._new_link is not None
        schema = self._context.contract.schema()
        hello = wire.pack('hello', wire.VERSION, schema, self._credentials, self._token, wire.NEWEST)
        connection.link = self._new_link()
        connection.write([hello])
        self._attempt = connection
        self._attempt_ends = self._clock.now + 2 * self._context.limits.login_seconds

    def _handle(self, connection: Connection, message: list[Any]) -> None:
        op = message[0]
        if op == 'bye':
            self._on_connection_end(ending_in(message) or error_from(*message[1:3]))
        elif self._attempt:
            if op != 'welcome':
                raise ProtocolError("The first message must be 'welcome'.")
            self._on_welcome(connection, *message[1:5])
        elif op == 'state':
            has_records = connection.protocol == 1
            state = read_records(message[1]) if has_records else read_blocks(connection.numbers, *message[1:4])
            self._apply_state(state, self.facts.get('tick_rate', 0.0))
        elif op == 'schema':
            connection.numbers = Numbers(message[1])
        elif op == 'entity':
            self.entity = message[1]
        else:
            connection.handle(message, None)

    def _on_welcome(self, connection: Connection, id: int | str, token: str, resumed: bool, facts: Any) -> None:
        if any(key.name.lower() in facts and not key.accepts(facts[key.name.lower()]) for key in NETWORK_KEYS):
            raise ProtocolError("The limits in the 'welcome' message were wrong.")
        protocol = facts.get('protocol', 1)
        if type(protocol) is not int or not 1 <= protocol <= wire.NEWEST:
            raise ProtocolError('The server chose a protocol that this client did not offer.')
        connection.protocol = protocol
        self.state, self.connection, self._attempt = 'connected', connection, None
        resumed = resumed and self._token is not None  # a seat that it took over is a new session for this client
        self.id, self._token, self.facts, self.entity = id, token, facts, None
        connection.max_bytes = facts.get('max_message_bytes', connection.max_bytes)
        joined, self._joined = self._joined, None
        self._context.emit(Connected(resumed))
        if joined:
            connection.settle(joined, None, None)

    def _on_connection_end(self, error: RemoteError, *, send_bye: bool = False) -> None:
        now, was = self._clock.now, self.state
        if was == 'connected':
            self._give_up_at = now + self.facts.get('reconnect_seconds', self._context.limits.reconnect_seconds)
            self._wait = _FIRST_WAIT
        if error.code == 'moved':  # follow a move even if the server keeps no seats after a drop
            self._give_up_at = max(self._give_up_at, now + self._context.limits.login_seconds)
        retrying = was != 'connecting' and error.code in _WORTH_RETRYING and now < self._give_up_at
        if error.code in ('expired', 'shutdown', 'moved'):
            self._token = None  # the next attempt is a new login
        self.state = 'reconnecting' if retrying else 'offline'
        self._next_attempt = now + self._wait * self._jitter.uniform(0.5, 1)
        self._wait = min(2 * self._wait, _LONGEST_WAIT)
        connection, self._attempt = self._attempt or self.connection, None
        joined, self._joined = self._joined, None
        connection.end(error, send_bye=send_bye)
        if was == 'connected' or not retrying:
            self._context.emit(Disconnected(error, retrying))
        if joined:
            connection.settle(joined, None, error)
