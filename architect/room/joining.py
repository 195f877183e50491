"""A client's way into a room, and back into it when it has moved."""

from __future__ import annotations

import secrets
import ssl
from typing import Any
from urllib.parse import urlencode

import msgspec

from ..core.manager import SubsystemManager
from ..host.dialling import dial
from ..remote import Disconnected, Link, Rpc, wire
from ..sched.future import Future


class Visit:
    """One client's stay. It follows the player from room to room, and a room from worker to worker."""

    def __init__(
        self,
        manager: SubsystemManager,
        url: str,
        room: str,
        credentials: Any,
        *,
        create: bool,
        tls: ssl.SSLContext | None,
    ) -> None:
        self.address: str | None = None
        """The room that the client is in, once it has a seat."""
        self._rpc, self._tls = manager.get(Rpc), tls
        self._lobbies = [url.rstrip('/')]
        self._request = {'op': 'create' if create else 'join' if '.' in room else 'join_or_create', 'room': room}
        self._guest = secrets.token_urlsafe(18)
        self._resume_at: str | None = None
        self._tried_resuming = False
        self._listener = manager.events.on(Disconnected, self._on_disconnected, capture=True)
        self.joined: Future[None] = self._rpc.connect(self._dial, credentials)

    def _dial(self) -> Link:
        """Tries by turns to resume where it was, which needs no directory, and to get a seat from a lobby."""
        if self._resume_at and not self._tried_resuming:
            self._tried_resuming = True
            return self._open(self._resume_at)
        self._tried_resuming = False
        self._lobbies.append(self._lobbies.pop(0))  # the last one may be the one that died
        lobby = self._open(f'{self._lobbies[0]}/lobby')
        lobby.send(wire.encode(self._request))
        return _ByWayOfLobby(lobby, self)

    def _open(self, url: str) -> Link:
        return dial(url, self._rpc.limits, self._tls)

    def _take_seat(self, reply: dict[str, Any]) -> Link:
        self._lobbies += [url for url in reply['lobbies'] if url not in self._lobbies]
        self.address, self._resume_at = reply['address'], f'{reply["url"]}/rooms/{reply["address"]}'
        self._request = {'op': 'join', 'room': reply['address']}
        return self._open(f'{self._resume_at}?{urlencode({"ticket": reply["ticket"], "guest": self._guest})}')

    def _on_disconnected(self, event: Disconnected) -> None:
        self._tried_resuming = False
        if event.error.code == 'moved':
            address, _, ticket = str(event.error).partition(' ')
            self._request, self._resume_at = {'op': 'join', 'room': address, 'held': ticket}, None
        elif event.error.code == 'shutdown':
            self._resume_at = None
        if not event.retrying:
            self._listener.cancel()


class _ByWayOfLobby:
    """A link that first waits for a lobby's answer, and then is the link to the room."""

    def __init__(self, lobby: Link, visit: Visit) -> None:
        self._link, self._visit = lobby, visit
        self._unsent: list[bytes] | None = []
        self._refusal: bytes | None = None
        self.address = lobby.address

    @property
    def closed(self) -> bool:
        was_closed = self._link.closed
        return not self._follow_lobby() and was_closed

    @property
    def backlog(self) -> int:
        return self._link.backlog

    @property
    def failure(self) -> str:
        return self._link.failure

    def send(self, frame: bytes) -> None:
        self._link.send(frame) if self._unsent is None else self._unsent.append(frame)

    def receive(self) -> bytes | None:
        self._follow_lobby()
        refusal, self._refusal = self._refusal, None
        return refusal or (self._link.receive() if self._unsent is None else None)

    def close(self) -> None:
        self._link.close()

    def _follow_lobby(self) -> bool:
        """True where it has just turned to the room."""
        if self._unsent is None or (frame := self._link.receive()) is None:
            return False
        self._link.close()
        try:
            reply = msgspec.msgpack.decode(frame, type=dict[str, Any])
            if 'error' in reply:
                self._refusal = wire.encode([['bye', reply['error'], reply['message']]])
                return False
            self._link = self._visit._take_seat(reply)
        except (msgspec.MsgspecError, KeyError, TypeError):
            self._refusal = wire.encode([['bye', 'rooms', 'This server has no rooms. Connect without naming one.']])
            return False
        unsent, self._unsent = self._unsent, None
        for each in unsent:
            self._link.send(each)
        return True


def join_room(
    manager: SubsystemManager,
    url: str,
    room: str,
    credentials: Any = None,
    *,
    create: bool = False,
    tls: ssl.SSLContext | None = None,
) -> Visit:
    """Joins the room at an address, such as 'arena.7'; or, given a kind, any with a free seat or else a new one.

    With `create`, it is always a new one. `url` is that of any worker. Await the result's `joined`.
    """
    return Visit(manager, url, room, credentials, create=create, tls=tls)
