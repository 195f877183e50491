"""Tapping the network. Each link is wrapped, so a replay runs the logins, limits and handlers on the same bytes."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any

from ..remote import Link, MemoryLink, RemoteError
from ..remote.endpoint import Endpoint
from ..remote.fair_share import FairShare
from ..remote.logins import Login
from .tap import Tap


class LinkTap:
    """An endpoint's `NetworkTap`. It calls `connecting()` when a client is told to connect."""

    def __init__(self, tap: Tap, endpoint: Endpoint, connecting: Callable[[], object]) -> None:
        self.is_replay, self.sample = tap.is_replay, tap.sample
        self._tap, self._server, self._connecting = tap, endpoint.server, connecting
        self._numbers = count(1)
        self._logins: dict[int, Login] = {}  # by their links' numbers
        self._has_own_player = bool(endpoint.server and endpoint.client)
        endpoint.shared.tap = endpoint.clock.tap = self

    def on_connect(self, new_link: Callable[[], Link]) -> Callable[[], Link]:
        if self._has_own_player:  # that link stays within the game
            return new_link
        self._connecting()
        return lambda: TappedLink(self._tap, next(self._numbers), NoLink() if self.is_replay else new_link())

    def on_accept(self, link: Link, *, trusted: bool) -> Link:
        if trusted:  # the own player, who must queue behind those who came earlier
            self.before_receive()
            return link
        if not self.is_replay:
            return TappedLink(self._tap, next(self._numbers), link)
        if not isinstance(link, TappedLink):  # a real client has found the replay
            link.close()
            link = MemoryLink()
            link.close()
        return link

    def before_receive(self) -> None:
        """Notes or repeats what the host has done to the logins since the last tick. No game code has seen that yet."""
        assert self._server is not None
        logins, known = self._server.logins, self._logins
        ended = {number: known.pop(number) for number in list(known) if known[number] not in logins.waiting}
        evicted = [number for number, login in ended.items() if not login.said_hello]
        for number in self._tap.take('evicted', evicted or None) or ():
            if login := known.get(number):
                logins.turn_away(login, RemoteError('The server is full.', 'full'))
        arrivals = [(link.number, link.address, login.deadline) for link, login in self._new_logins()]
        for number, address, deadline in self._tap.take('arrivals', arrivals or None) or ():
            if self.is_replay:
                self._server.accept(TappedLink(self._tap, number, NoLink(address)))
                login = known[number] = next(reversed(logins.waiting))
                login.deadline = deadline

    def _new_logins(self) -> list[tuple[TappedLink, Login]]:
        assert self._server is not None
        found = []
        for login in self._server.logins.waiting:
            if isinstance(link := login.connection.link, TappedLink) and link.number not in self._logins:
                self._logins[link.number] = login
                found.append((link, login))
        return found


class TappedLink:
    def __init__(self, tap: Tap, number: int, link: Link) -> None:
        self.number, self.address = number, link.address
        self.send, self.close = link.send, link.close
        self.share = _TappedShare(self._sample, getattr(link, 'share', None))
        self._tap, self._link, self._source = tap, link, f'link {number}'
        self._last: dict[str, Any] = {'closed': False, 'backlog': 0, 'failure': '', 'allowed': True}

    @property
    def closed(self) -> bool:
        return bool(self._sample('closed', self._link.closed))

    @property
    def backlog(self) -> int:
        return int(self._sample('backlog', self._link.backlog))

    @property
    def failure(self) -> str:
        return str(self._sample('failure', self._link.failure))

    def __getattr__(self, name: str) -> Any:
        """What the inspector shows of a socket, such as its round trip."""
        return getattr(self._link, name)

    def receive(self) -> bytes | None:
        return self._tap.take(self._source, self._link.receive())

    def _sample(self, name: str, value: Any) -> Any:
        value = self._last[name] = self._tap.sample(f'{self._source} {name}', value, self._last[name])
        return value


class _TappedShare:
    """Stands in for a link's `FairShare`, whose answers depend on real time."""

    seconds_between_charges = -1.0
    """It is asked before every message, so that the number of questions doesn't depend on time too."""

    def __init__(self, sample: Callable[[str, bool], bool], share: FairShare | None) -> None:
        self._sample, self._share = sample, share

    def allows(self, frame_bytes: int, *, is_late: bool) -> bool:
        return self._sample('allowed', self._share is None or self._share.allows(frame_bytes, is_late=is_late))

    def charge(self, seconds: float) -> None:
        if self._share:
            self._share.charge(seconds)


class NoLink:
    """What a replay has in place of a socket. Nothing arrives on it, and what is sent is dropped."""

    closed, backlog, failure = False, 0, ''

    def __init__(self, address: str = 'replay') -> None:
        self.address = address

    def send(self, frame: bytes) -> None:
        pass

    def receive(self) -> None:
        return None

    def close(self) -> None:
        pass
