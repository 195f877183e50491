"""`Seats`: issues a room's tickets, and admits or redirects each login once its player is known.

A lobby may not know who is asking. So only the room can find that a player has a seat in it although it is full, or
has a character in another room.
"""

from __future__ import annotations

import secrets
from collections import Counter, defaultdict, deque
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from ..remote import Caller, Link, RemoteError
from ..remote.addresses import network_of
from ..remote.logins import GUEST_PREFIX, Login
from ..remote.room_errors import RoomFull, RoomLocked
from ..sched.future import Future
from .character_search import CharacterSearch
from .guard import Identity
from .tickets import Ticket, Tickets

if TYPE_CHECKING:
    from .room import Room

_MAX_OVERFLOW_TICKETS = 1000


class Seats:
    def __init__(self, room: Room) -> None:
        self.identities = WeakKeyDictionary[Caller, Identity]()
        self._room = room
        self._tickets = Tickets()
        self._overflow = Tickets()
        """Tickets issued while the room was full. They hold no seat, and admit only a player who belongs here."""
        self._entering: set[Ticket] = set()
        """The tickets that hold a seat for a login in progress."""
        self._arrivals: deque[tuple[Link, Ticket | None, str | None]] = deque()
        self._searches: dict[int | str, set[CharacterSearch]] = {}

    @property
    def taken(self) -> int:
        return min(self._reserved, self._room.kind.seats)

    def reserve(
        self,
        held: str | None,
        asked_by: str | None,
        moving_player: int | str | None,
        network: str,
        seconds: float,
        identity: Identity | None = None,
    ) -> str:
        """Returns a ticket's key. Raises `RoomFull` if the room has no seat to offer.

        `asked_by` is 'kind' or 'address' for a client's join, 'move' for a move, or None for a new room.
        """
        room, earlier = self._room, self._tickets.current().pop(held or '', None)
        moving_player = earlier.moving_player if earlier else moving_player
        ticket = Ticket(asked_by == 'kind', moving_player, network, is_return=held is not None, identity=identity)
        if not earlier and not room.match.admits(moving_player):
            if asked_by != 'address':  # otherwise only the login will show whether the player belongs here
                # If a room that nobody has used is locked, so is each new one, and the lobby must not open more.
                raise self._full() if ticket.by_kind and room.is_worth_saving else self._locked()
        elif earlier or self._reserved < room.kind.seats or (not ticket.by_kind and self._may_overbook(ticket)):
            return self._tickets.issue(ticket, room.match_id, seconds)
        elif asked_by != 'address' or not (room.server.logins.is_guarded or identity):
            raise self._full()
        if len(overflow := self._overflow.current()) >= _MAX_OVERFLOW_TICKETS:
            overflow.popitem(last=False)  # rejecting the new one would let a stranger lock everyone out
        return self._overflow.issue(ticket, room.match_id, seconds)

    def redeem(self, link: Link, key: str | None, guest: str | None) -> bool:
        """Queues a connection for the next tick. Returns False if its ticket is used, expired or forged.

        A connection without a ticket may only resume a session.
        """
        ticket = None
        if key is not None:
            if ticket := self._tickets.current().pop(key, None):
                self._entering.add(ticket)
            elif not (ticket := self._overflow.current().pop(key, None)):
                return False
        self._arrivals.append((link, ticket, guest))
        return True

    def accept(self, dt: float) -> None:
        """Hands the queued connections to the room's server. It runs at the start of each tick."""
        server = self._room.server
        while self._arrivals:
            link, ticket, client = self._arrivals.popleft()
            if ticket is None:
                server.accept(link, resume_only=True)
                continue
            on_login, on_end = partial(self._on_login, ticket, client or ''), partial(self._entering.discard, ticket)
            server.accept(link, guest=_guest_id(ticket, client), admission_hook=on_login, on_end=on_end)

    def holds(self, player: int | str) -> bool:
        """Whether the player has a seat or a character here, is logging in, or would be redirected from here."""
        room, transfers = self._room, self._room.transfers
        is_here = room.server.caller_of(player) or player in self._searches or transfers.has_character(player)
        return bool(is_here or transfers.destination_of(player))

    def on_departure(self, player: int | str) -> None:
        for search in self._searches.get(player, ()):
            search.is_outdated = True

    def close(self) -> None:
        for link, *_ in self._arrivals:
            link.close()

    @property
    def _reserved(self) -> int:
        """The number of sessions and tickets. If the room is overbooked, the first players to log in get the seats."""
        return self._room.server.session_count + len(self._entering) + len(self._tickets.current())

    @property
    def _outstanding(self) -> list[Ticket]:
        return [*self._entering, *self._tickets.current().values()]

    def _may_overbook(self, wanted: Ticket) -> bool:
        """Whether to issue a ticket anyway, because someone else holds at least two more than the requester."""
        counts = Counter(ticket.holder for ticket in self._outstanding)
        is_hoarded = max(counts.values(), default=0) >= counts[wanted.holder] + 2
        return is_hoarded and self._seats_for(wanted, wanted.moving_player) > 0

    def _seats_for(self, ticket: Ticket, player: int | str | None) -> int:
        """Counts the free seats, ignoring all tickets but those of other players' moves. Anyone can get the rest."""
        moving = {other.moving_player for other in self._outstanding} - {None, player, ticket.moving_player}
        return self._room.kind.seats - self._room.server.session_count - len(moving)

    def _on_login(self, ticket: Ticket, client: str, login: Login, player: int | str | None) -> None:
        assert player is not None  # every guest was given an id
        if ticket.identity and login.caller.is_guest:  # an id from @Authenticate has priority
            player, login.caller.is_guest = ticket.identity.player, False
        room, is_guest = self._room, login.caller.is_guest
        if is_guest and not room.transfers.destination_of(player):
            self._let_in(ticket, login, player)
            return
        search = CharacterSearch(room, player, client, ticket, partial(self._require_seat, ticket, player))
        self._searches.setdefault(player, set()).add(search)
        find = search.for_guest if is_guest else search.for_account
        login.checking = room.room_rpc.start(f"Finding {player!r}'s room", find)
        login.checking.add_done_callback(partial(self._on_found, ticket, login, search))

    def _on_found(self, ticket: Ticket, login: Login, search: CharacterSearch, found: Future[str | None]) -> None:
        player, logins = search.player, self._room.server.logins
        self._searches[player].remove(search)
        if not self._searches[player]:
            del self._searches[player]
        if found.cancelled():
            return
        if error := found.exception():
            logins.turn_away(login, error if isinstance(error, RemoteError) else RemoteError('Logging in failed.'))
        elif search.is_outdated:
            self._on_login(ticket, search.client, login, player)
        elif redirect := found.result():
            logins.turn_away(login, RemoteError(redirect, 'moved'))
        else:
            self._let_in(ticket, login, player)

    def _let_in(self, ticket: Ticket, login: Login, player: int | str) -> None:
        server, logins = self._room.server, self._room.server.logins
        if ending := self._room.match.ending:
            logins.turn_away(login, ending)
            return
        try:
            self._require_seat(ticket, player)
        except RoomFull as error:
            logins.turn_away(login, error)
            return
        is_full = server.session_count >= self._room.kind.seats and not server.caller_of(player)
        if is_full and (guest := self._evictable_guest()):
            server.free_seat(guest)
        if ticket.identity:
            self.identities[server.caller_of(player) or login.caller] = ticket.identity
        tickets = self._tickets.current()
        for key in [key for key, other in tickets.items() if other.moving_player == player]:
            del tickets[key]  # the player dropped in mid-move and came without it, and needs no second seat
        logins.let_in(login, player)

    def _require_seat(self, ticket: Ticket, player: int | str) -> None:
        """Raises `RoomFull` unless a seat is free. A player whose character is here overrides a lobby's tickets."""
        room, has_ticket = self._room, ticket in self._entering
        if not (room.match.admits(player) or room.transfers.has_character(player)):
            raise self._locked()
        if room.server.caller_of(player) or self._reserved - has_ticket < room.kind.seats:
            return
        free = self._seats_for(ticket, player)
        if room.transfers.has_character(player):
            free += self._evictable_guest() is not None
        elif not has_ticket:
            free = 0
        if free <= 0:
            raise self._full()

    def _evictable_guest(self) -> Caller | None:
        """Returns a disconnected guest, if several from one network address hold more than half of the seats.

        Holding seats in that way costs a client no sockets, so the limit on sockets does not stop it.
        """
        dropped = defaultdict[str, list[Caller]](list)
        for caller in self._room.server.callers:
            if caller.is_guest and not caller.connected:
                dropped[network_of(caller.address)].append(caller)
        return next((each[0] for each in dropped.values() if len(each) > max(self._room.kind.seats / 2, 1)), None)

    def _full(self) -> RoomFull:
        return RoomFull(f'{self._room.address} is full.')

    def _locked(self) -> RoomLocked:
        return RoomLocked(f'{self._room.address} is locked, and takes no new players.')


def _guest_id(ticket: Ticket, client: str | None) -> str:
    """Chooses a guest's id. A guest without a key keeps their id only through the ticket of a move."""
    if isinstance(ticket.moving_player, str) and ticket.moving_player.startswith(GUEST_PREFIX):
        return ticket.moving_player
    return client or GUEST_PREFIX + secrets.token_hex(10)
