"""A client's requests to a lobby, and `LobbyLogin`, which holds the token that the lobby gives it."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, TypeVar

import msgspec

from ...base.codec import CodecError
from ...base.errors import UsageError
from ...base.runner import Runner
from ...base.scope import Handle
from ...core.manager import SubsystemManager
from ...remote import CallTimeout, ConnectionLost, Link, RemoteError
from ...remote.endpoint import Endpoint
from ...remote.room_errors import LoginRequired, MatchEnded, RoomError, error_of
from ...remote.signature import encode_unannotated
from ...sched.future import Future
from ...sched.task import Slot

T = TypeVar('T')

LOBBY_VERSION = 1
UNREADABLE = "The lobby's answer can't be read."
_NO_ROOMS = 'This server has no rooms. Connect without naming one.'
_RETRY_SECONDS = 5.0


@dataclass
class LobbyClient:
    manager: SubsystemManager
    open_link: Callable[[str], Link]
    url: str

    def plain(self, value: Any, name: str, *, is_map: bool = True) -> Any:
        """Returns the argument of this name as plain data. Raises `UsageError` if it can't be sent."""
        if is_map and not (value is None or isinstance(value, Mapping) or is_dataclass(type(value))):
            raise UsageError(f'{name}= takes a dict, not a {type(value).__name__}.')
        try:
            codec = self.manager.get(Endpoint).contract.codec
            return encode_unannotated(dict(value) if isinstance(value, Mapping) else value, codec)
        except CodecError as error:
            raise UsageError(f"{name}= can't be sent: {error}") from None

    def ask(self, name: str, request: dict[str, Any], read: Callable[[dict[str, Any]], T]) -> Future[T]:
        """Sends one request, and returns a future of `read(reply)`."""
        manager, endpoint = self.manager, self.manager.get(Endpoint)
        link = self.open_link(f'{str(self.url).rstrip("/")}/lobby')
        link.send(encode_request(request))
        answer: Future[T] = Future(name, _runner=manager.get(Runner))
        give_up_at = endpoint.clock.now + 2 * endpoint.limits.login_seconds

        def poll(dt: float) -> None:
            was_closed = link.closed  # read this first, or a last frame could arrive between the two calls
            if (frame := link.receive()) is not None:
                try:
                    value = read(read_reply(frame))
                except RemoteError as error:
                    answer.set_exception(error)
                else:
                    answer.set_result(value)
            elif was_closed:
                answer.set_exception(ConnectionLost(link.failure or 'The connection was lost.'))
            elif endpoint.clock.now >= give_up_at:
                answer.set_exception(CallTimeout('The server did not answer.'))

        def finish(_: object) -> None:
            task.cancel()
            link.close()

        task = lasting(manager, manager.tick_sched.add_task(poll, Slot.Receive, always=True))
        answer.add_done_callback(finish)
        return answer


class _Grant(msgspec.Struct):
    token: str
    expires_in: float
    player: int | str
    name: str | None = None
    lobbies: list[str] = []


class LobbyLogin(Future[None]):
    """A future of a login at a lobby, as `log_in` returns it. Pass it to `join` as `account`.

    It keeps the token, and never the credentials. While its manager ticks, it renews the token halfway to its expiry.
    """

    def __init__(self, lobby: LobbyClient, credentials: Any, token: str | None) -> None:
        super().__init__('Logging in', _runner=lobby.manager.get(Runner))
        self.token = token
        """The latest token. Store it to log in later without a password, and keep it as secret as one."""
        self.player: int | str | None = None
        """The player's id, once the login has succeeded."""
        self.player_name: str | None = None
        """The account's name. It is None for a guest."""
        self._lobby, self._urls = LobbyClient(lobby.manager, lobby.open_link, lobby.url), [lobby.url]
        self._renew_at = self._half_life = 0.0
        self._renewing: Handle | None = None
        self._request: Future[None] | None = None
        self.change(credentials)

    def change(self, credentials: Any) -> Future[None]:
        """Sends new credentials with the token, such as a guest's first name and password. Returns a future."""
        request = {'op': 'login', 'credentials': self._lobby.plain(credentials, 'credentials', is_map=False)}
        older = self._request
        self._request = self._lobby.ask('Logging in', {**request, 'token': self.token}, self._accept)
        self._request.add_done_callback(self._on_reply)
        if older:  # its token would be older than this one's
            older.cancel()
        return self._request

    def log_out(self) -> None:
        """Forgets the token, and stops renewing it. A copy of it stays valid until it expires."""
        for pending in self._request, self._renewing, self:
            if pending:
                pending.cancel()
        self.token = self._renewing = None

    def _on_reply(self, reply: Future[None]) -> None:
        if self.done() or reply is not self._request:
            return
        if reply.cancelled():
            self.cancel()
        elif error := reply.exception():
            self.set_exception(error)
        else:
            self.set_result(None)

    def _accept(self, reply: dict[str, Any]) -> None:
        try:
            grant = msgspec.convert(reply, _Grant)
        except msgspec.ValidationError:
            raise RemoteError(UNREADABLE, 'protocol') from None
        self.token, self.player, self.player_name = grant.token, grant.player, grant.name
        self._urls += [url for url in grant.lobbies if url not in self._urls]
        self._half_life = grant.expires_in / 2
        self._renew_at = time.time() + self._half_life  # this clock also runs while the machine sleeps
        if self._renewing is None:
            manager = self._lobby.manager
            self._renewing = lasting(manager, manager.tick_sched.add_task(self._renew, Slot.Receive, always=True))

    def _renew(self, dt: float) -> None:
        if time.time() >= self._renew_at and self._request and self._request.done():
            self._renew_at = time.time() + min(_RETRY_SECONDS, self._half_life / 4)
            self.change(None).add_done_callback(self._on_renewal)

    def _on_renewal(self, reply: Future[None]) -> None:
        error = None if reply.cancelled() else reply.exception()
        if isinstance(error, LoginRequired):  # the next request with this token reports it
            self._renew_at = float('inf')
        elif error:
            self._urls.append(self._urls.pop(0))
            self._lobby.url = self._urls[0]


def lasting(manager: SubsystemManager, handle: Handle) -> Handle:
    """Gives a handle to the root scope, because the subsystem that asked, such as a menu, may be destroyed first."""
    return manager.root_scope.own(handle)


def encode_request(request: dict[str, Any]) -> bytes:
    given = {key: value for key, value in request.items() if value is not None}
    return msgspec.msgpack.encode({'version': LOBBY_VERSION, **given})


def read_reply(frame: bytes) -> dict[str, Any]:
    """Decodes a lobby's reply. Raises the error in it, if there is one."""
    try:
        reply = msgspec.msgpack.decode(frame, type=dict[str, Any])
    except msgspec.MsgspecError:
        raise RoomError(_NO_ROOMS, 'rooms') from None
    if 'result' in reply:
        raise MatchEnded(reply['result'])
    if 'error' in reply:
        message = ''.join(c if c.isprintable() or c == '\n' else ' ' for c in str(reply.get('message', '')))
        raise error_of(str(reply['error']), message)
    return reply
