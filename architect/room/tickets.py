"""Tickets for a room's seats.

A *match* is a room that is not kept. After it has ended, another room may take its address, so each match has a random
id. The keys of its tickets begin with that id and a dot. A client sends its last ticket back as `held`, which tells the
server which match it means.
"""

from __future__ import annotations

import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass

from .guard import Identity


@dataclass(eq=False)
class Ticket:
    by_kind: bool = False
    """Whether the lobby chose the room, which means that another room of the kind would do as well."""
    moving_player: int | str | None = None
    """The player for whom a move has reserved the seat."""
    network: str = ''
    """The network address of the client that asked for it."""
    is_return: bool = False
    """Whether the client showed an earlier ticket. If so, it is reconnecting or following a move."""
    identity: Identity | None = None
    """Who the client is, if it has logged in at the lobby."""
    expires: float = 0.0

    @property
    def holder(self) -> int | str:
        return self.network if self.moving_player is None else self.moving_player


class Tickets:
    """Unused tickets. All last equally long, so the oldest expires first."""

    def __init__(self) -> None:
        self._by_key: OrderedDict[str, Ticket] = OrderedDict()

    def current(self) -> OrderedDict[str, Ticket]:
        """Returns the tickets that have not expired, by key."""
        tickets, now = self._by_key, time.perf_counter()
        while tickets and next(iter(tickets.values())).expires <= now:
            tickets.popitem(last=False)
        return tickets

    def issue(self, ticket: Ticket, match_id: str | None, seconds: float) -> str:
        key = (f'{match_id}.' if match_id else '') + secrets.token_urlsafe(18)
        ticket.expires = time.perf_counter() + seconds
        self._by_key[key] = ticket
        return key


def match_of(key: str | None) -> str | None:
    """Returns the id of the match that issued a ticket, or None for a room that is kept."""
    match_id, dot, _ = (key or '').partition('.')
    return match_id if dot else None


def redirect_to(address: str, match_id: str | None) -> str:
    """Returns the text of a `moved` message that reserves no seat. For a match, its ticket only names the match."""
    return f'{address} {match_id}.' if match_id else address
