"""`Visit`: connects a client to a server or a room, and reconnects it after a move."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import msgspec

from ...base.errors import UsageError
from ...base.runner import Runner
from ...core.manager import SubsystemManager
from ...remote import Disconnected, Link, MemoryLink, RemoteError, Rpc, wire
from ...remote.room_errors import LoginRequired, MatchEnded, RoomMissing, bye_for, error_of
from ...sched.future import Future
from .lobby_client import UNREADABLE, LobbyClient, LobbyLogin, encode_request, lasting, read_reply

_MAX_LOCKED_ROOMS = 5
_TOO_OLD = "This server's release has no options, filters or private rooms."


class Visit(Future[None]):
    """A future of a client's first login, as `join` returns it.

    After the login, it reconnects the client when the player moves to another room, or the room to another worker.
    """

    def __init__(
        self,
        manager: SubsystemManager,
        open_link: Callable[[str], Link],
        url: str,
        room: str | None,
        credentials: Any,
        *,
        create: bool,
        options: Any = None,
        where: Mapping[str, Any] | None = None,
        private: bool = False,
        account: Any = None,
    ) -> None:
        super().__init__('Joining', _runner=manager.get(Runner))
        if not isinstance(room, str | None):
            raise UsageError(
                f"A room is a kind or an address, such as 'arena' or 'arena.7', not a {type(room).__name__}."
            )
        self.address: str | None = None
        """The address of the client's room, once it has a seat. None on a server without rooms."""
        self.code: str | None = None
        """The code of the client's room, if that is private. Others join it with `room=code`."""
        self.ended: Future[Any] = Future('The match', _runner=manager.get(Runner))
        """A future of the result that the game gives to `Rooms.end`. It is cancelled if the visit ends another way."""
        self.account = account if isinstance(account, LobbyLogin) else None
        """The client's login at the lobby, if it has one. Pass it to the next `join`."""
        self._open, self._url = open_link, url
        self._lobby = lobby = LobbyClient(manager, open_link, url)
        self._unsent = None if self.account else lobby.plain(account, 'account', is_map=False)
        """The lobby's credentials. They wait for the first link, which a replay never opens."""
        self._lobbies = [str(url).rstrip('/')]
        op = 'create' if create or private else 'join' if room and '.' in room else 'join_or_create'
        wishes = {'options': lobby.plain(options, 'options'), 'where': lobby.plain(where, 'where')}
        wishes = {name: value for name, value in wishes.items() if value is not None}
        if (op == 'join' and wishes) or (op == 'create' and where is not None):
            raise UsageError('where= is for joining by kind, and options= for that or for a new room.')
        self._request: dict[str, Any] = {'op': op, 'room': room, **wishes, **({'private': True} if private else {})}
        self._by_kind = [self._request] * _MAX_LOCKED_ROOMS if op == 'join_or_create' else []
        """The requests to repeat if the room that the lobby chose is locked before the client gets there."""
        self._fallback: dict[str, Any] | None = None
        """While following a `moved`: the request for the previous room, in case the new room has ended."""
        self._may_be_one_world = room is None and op != 'create' and not wishes and account is None
        self._guest = secrets.token_urlsafe(18)
        self._resume_at: str | None = None
        self._tried_resuming = False
        manager.get(Rpc).connect(self._new_link, credentials=credentials).add_done_callback(self._on_first_login)
        self._listener = lasting(manager, manager.events.on(Disconnected, self._on_disconnected, capture=True))

    def _on_first_login(self, login: Future[None]) -> None:
        error = login.exception()
        if self.done():  # the game has cancelled it
            return
        if error is None:
            self.set_result(None)
        else:
            self.set_exception(error_of(error.code, str(error)) if type(error) is RemoteError else error)

    def _new_link(self) -> Link:
        """Opens the next link. It alternates between resuming, which needs no directory, and asking a lobby."""
        if self._unsent is not None:
            self.account, self._unsent = LobbyLogin(self._lobby, self._unsent, None), None
        if self.account and not (self.account.done() and self.account.token):
            return _RedirectingLink(_link_until_done(self.account), self._on_lobby_login, forwards=False)
        if self._may_be_one_world:
            return _RedirectingLink(self._open(self._url), self._on_server_frame, forwards=True)
        if self._resume_at and not self._tried_resuming:
            self._tried_resuming = True
            return _RedirectingLink(self._open(self._resume_at), self._on_resume_frame, forwards=True)
        self._tried_resuming = False
        self._lobbies.append(self._lobbies.pop(0))  # the last lobby may be down
        lobby = self._open(f'{self._lobbies[0]}/lobby')
        lobby.send(encode_request({**self._request, 'token': self.account and self.account.token}))
        return _RedirectingLink(lobby, self._on_lobby_frame, forwards=False)

    def _on_lobby_login(self, frame: bytes) -> Link | bytes:
        login = self.account
        assert login is not None
        if error := None if login.cancelled() else login.exception():
            return _bye(error)
        return self._new_link() if login.token else _bye(LoginRequired('This client has logged out.'))

    def _on_resume_frame(self, frame: bytes) -> Link | bytes:
        with suppress(msgspec.MsgspecError):
            match msgspec.msgpack.decode(frame):
                case [['bye', 'missing', *_]]:  # a new match has the address, but the lobby may have the result
                    return self._new_link()
        return frame

    def _on_server_frame(self, frame: bytes) -> Link | bytes:
        with suppress(msgspec.MsgspecError):
            match msgspec.msgpack.decode(frame):
                case [['bye', 'rooms', *_]]:
                    self._may_be_one_world = False
                    return self._new_link()
                case [['bye', 'moved', str(where), *_]]:  # the login has shown that the player belongs elsewhere
                    self._follow(where)
                    return self._new_link()
                case [['bye', 'locked', *_]] if self._by_kind:
                    self._request, self._resume_at = self._by_kind.pop(), None
                    return self._new_link()
                case [['welcome', *_], *_]:
                    self._fallback, self._by_kind = None, []
        return frame

    def _on_lobby_frame(self, frame: bytes) -> Link | bytes:
        self._lobbies.insert(1, self._lobbies.pop(0))  # it answered, so ask it first next time
        try:
            return self._take_seat(read_reply(frame))
        except RemoteError as error:
            if isinstance(error, RoomMissing | MatchEnded) and self._fallback:
                self._request, self._fallback, self._resume_at = self._fallback, None, None
                return self._new_link()
            return _bye(error)
        except (KeyError, TypeError, UsageError):
            return wire.encode([['bye', 'protocol', UNREADABLE]])

    def _take_seat(self, reply: dict[str, Any]) -> Link:
        if self._request.keys() & {'options', 'where', 'private'} and 'code' not in reply:
            raise RemoteError(_TOO_OLD, 'version')  # it has ignored them
        self.code = reply.get('code')
        self._lobbies += [url for url in reply['lobbies'] if url not in self._lobbies]
        self.address, self._resume_at = reply['address'], f'{reply["url"]}/rooms/{reply["address"]}'
        self._request = {'op': 'join', 'room': reply['address'], 'held': reply['ticket']}  # the ticket names the match
        self._tried_resuming = True  # if this seat is refused, there is no session there to resume
        link = self._open(f'{self._resume_at}?{urlencode({"ticket": reply["ticket"], "guest": self._guest})}')
        return _RedirectingLink(link, self._on_server_frame, forwards=True)

    def _follow(self, where: str) -> None:
        address, ticket, *_ = *where.split(' '), None
        self._fallback = self._request
        self._request, self._resume_at = {'op': 'join', 'room': address, 'held': ticket}, None

    def _on_disconnected(self, event: Disconnected) -> None:
        self._tried_resuming = False
        if event.error.code == 'moved':
            self._follow(str(event.error))
        elif event.error.code == 'shutdown':
            self._resume_at = None
        if not event.retrying:
            self._listener.cancel()
            if isinstance(event.error, MatchEnded):
                self.ended.set_result(event.error.result)
            else:
                self.ended.cancel()


class _RedirectingLink:
    """A link that its first frame may redirect. `on_first_frame` returns another link, or a frame for the client."""

    def __init__(self, link: Link, on_first_frame: Callable[[bytes], Link | bytes], *, forwards: bool) -> None:
        self._link, self._on_first_frame = link, on_first_frame
        self._forwards = forwards
        """Whether the client's frames are also sent on the first link."""
        self._early: list[bytes] | None = []
        self._first: bytes | None = None
        self.address = link.address

    @property
    def closed(self) -> bool:
        was_closed = self._link.closed
        return not self._decide() and was_closed

    @property
    def backlog(self) -> int:
        return self._link.backlog

    @property
    def failure(self) -> str:
        return self._link.failure

    def send(self, frame: bytes) -> None:
        if self._early is not None:
            self._early.append(frame)
        if self._early is None or self._forwards:
            self._link.send(frame)

    def receive(self) -> bytes | None:
        self._decide()
        first, self._first = self._first, None
        return first or (self._link.receive() if self._early is None else None)

    def close(self) -> None:
        self._link.close()

    def _decide(self) -> bool:
        """Handles the first frame, if it has arrived. Returns True if that switched to another link."""
        if self._early is None or (frame := self._link.receive()) is None:
            return False
        early, self._early = self._early, None
        outcome = self._on_first_frame(frame)
        if isinstance(outcome, bytes):
            self._first = outcome
            return False
        self._link.close()
        self._link = outcome
        for each in early:
            outcome.send(each)
        return True


def _link_until_done(login: LobbyLogin) -> Link:
    """Returns a link that stands for a lobby login in progress. It gets one empty frame when the login is done."""
    link = MemoryLink()
    login.add_done_callback(lambda _: link.other.send(b''))
    return link


def _bye(error: BaseException) -> bytes:
    if isinstance(error, MatchEnded):
        return wire.encode([bye_for(error)])
    return wire.encode([['bye', getattr(error, 'code', 'failed'), str(error)]])
