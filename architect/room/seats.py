"""`Seats`: a room's tickets, and what becomes of a login once it is known whose it is.

A lobby doesn't know who is asking. So it is the room that finds that a player has a seat in it though it is full, or
a character in another room.
"""

from __future__ import annotations

import secrets
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ..remote import Link, RemoteError
from ..remote.logins import Login
from ..remote.room_errors import RoomFull, RoomMissing
from ..sched.future import Future

if TYPE_CHECKING:
    from .room import Room


@dataclass
class _Ticket:
    expires: float
    by_kind: bool = False
    """Whether the lobby chose the room, so that the player would as soon be in another."""
    is_spare: bool = False
    """The room was full. It holds no seat, and is good for taking over one's own."""


class Seats:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._tickets: dict[str, _Ticket] = {}
        self._arrivals: deque[tuple[Link, _Ticket | None, str | None]] = deque()
        self._spare_links: list[Link] = []
        self._expected: dict[Login, int | str] = {}
        """Those who wait for the directory's word."""

    @property
    def taken(self) -> int:
        now, server = time.perf_counter(), self._room.server
        self._tickets = {key: ticket for key, ticket in self._tickets.items() if ticket.expires > now}
        links = [*(login.connection.link for login in server.logins.waiting), *(link for link, *_ in self._arrivals)]
        self._spare_links = [link for link in self._spare_links if link in links]
        promised = sum(not ticket.is_spare for ticket in self._tickets.values())
        return len(server.callers) + len(links) - len(self._spare_links) + promised

    def reserve(self, held: str | None, asked_by: str | None, seconds: float) -> str:
        """Gives a ticket. `asked_by` is 'kind' or 'address' for a client's join, and None for a move or a new room."""
        room = self._room
        self._tickets.pop(held or '', None)
        is_full = self.taken >= room.kind.seats
        if is_full:
            spares = len(self._spare_links) + sum(ticket.is_spare for ticket in self._tickets.values())
            accounts = sum(not caller.is_guest for caller in room.server.callers)
            if asked_by != 'address' or spares >= 2 * accounts:
                raise self._full()
        key = secrets.token_urlsafe(18)
        self._tickets[key] = _Ticket(time.perf_counter() + seconds, asked_by == 'kind', is_full)
        return key

    def admit(self, link: Link, key: str | None, guest: str | None) -> bool:
        """Without a ticket, a link may only resume a session. False where the ticket is spent or false."""
        ticket = None
        if key is not None:
            ticket = self._tickets.pop(key, None)
            if ticket is None or ticket.expires <= time.perf_counter():
                return False
            if ticket.is_spare:
                self._spare_links.append(link)
        self._arrivals.append((link, ticket, guest))
        return True

    def accept(self, dt: float) -> None:
        """At the start of each tick."""
        while self._arrivals:
            link, ticket, guest = self._arrivals.popleft()
            usher = partial(self._usher, ticket) if ticket else None
            self._room.server.accept(link, resume_only=ticket is None, guest=guest, usher=usher)

    def holds(self, player: int | str) -> bool:
        """Whether the player has a seat or a character here, or is about to."""
        room = self._room
        return bool(room.server.caller_of(player) or player in self._expected.values() or room.travel.knows(player))

    def close(self) -> None:
        for link, *_ in self._arrivals:
            link.close()

    def _usher(self, ticket: _Ticket, login: Login, player: int | str | None) -> None:
        room, logins = self._room, self._room.server.logins
        if player is not None and room.server.caller_of(player):
            logins.let_in(login, player)
            return
        if ticket.is_spare:
            if self.taken >= room.kind.seats:
                logins.turn_away(login, self._full())
                return
            self._spare_links = [link for link in self._spare_links if link is not login.connection.link]
        if player is None or login.caller.is_guest or (not ticket.by_kind and room.travel.knows(player)):
            logins.let_in(login, player)
            return
        self._expected[login] = player
        find = partial(self._find_room, player, by_kind=ticket.by_kind)
        login.checking = room.switchboard.start(f"Finding {player!r}'s room", find)
        login.checking.add_done_callback(partial(self._on_found, login))

    async def _find_room(self, player: int | str, *, by_kind: bool) -> str:
        """The directory only has leads. Each room has the last word on who is in it."""
        worker, here = self._room.worker, self._room.address
        stale: list[str] = []
        while True:
            lead = await worker.post.blocking(worker.directory.claim, player, here, stale if by_kind else None)
            with suppress(RoomMissing):
                if lead == here or await worker.ask_room(lead, 'holds', player):
                    return lead
            stale.append(lead)

    def _on_found(self, login: Login, found: Future[str]) -> None:
        player, logins = self._expected.pop(login), self._room.server.logins
        if found.cancelled():
            return
        if error := found.exception():
            logins.turn_away(login, error if isinstance(error, RemoteError) else RemoteError('Logging in failed.'))
        elif found.result() == self._room.address:
            logins.let_in(login, player)
        else:
            logins.turn_away(login, RemoteError(found.result(), 'moved'))

    def _full(self) -> RoomFull:
        return RoomFull(f'{self._room.address} is full.')
