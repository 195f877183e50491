"""`list_rooms`: lets a client see a server's rooms before it joins one."""

from __future__ import annotations

import ssl
from collections.abc import Mapping
from typing import Any

import msgspec

from ..core.manager import SubsystemManager
from ..host.network.lobby_client import UNREADABLE, LobbyClient, LobbyLogin
from ..remote import RemoteError
from ..sched.future import Future
from .kinds import RoomInfo
from .match import has_values


def list_rooms(
    manager: SubsystemManager,
    url: str,
    *,
    kind: str | None = None,
    where: Mapping[str, Any] | None = None,
    account: LobbyLogin | None = None,
    tls: ssl.SSLContext | None = None,
) -> Future[list[RoomInfo]]:
    """Asks the server at `url` for its open rooms, and returns a future of the list.

    The list includes full and locked rooms, but not private rooms or services. `kind` and `where` select rooms as they
    do in `join`, and `account` is a finished `log_in`. The client does not have to be in a room, but its manager must
    tick. The future fails with `ConnectionLost` or `CallTimeout` if the server does not answer, and with a
    `RemoteError`, such as `RoomMissing`, if the server rejects the request.
    """
    from ..host.network.lobby_sockets import over_sockets  # websockets loads only where it is used

    return list_through(over_sockets(manager, url, tls, 'list the rooms'), kind, where, account)


def list_through(
    lobby: LobbyClient, kind: str | None, where: Mapping[str, Any] | None, account: LobbyLogin | None
) -> Future[list[RoomInfo]]:
    wanted = lobby.plain(where, 'where')

    def read(reply: dict[str, Any]) -> list[RoomInfo]:
        try:
            rooms = msgspec.convert(reply.get('rooms'), list[RoomInfo])
        except msgspec.ValidationError:
            raise RemoteError(UNREADABLE, 'protocol') from None
        return [room for room in rooms if has_values(room.options | room.metadata, wanted)]  # an old lobby sends all

    request = {'op': 'list', 'room': kind, 'where': wanted, 'token': account and account.token}
    return lobby.ask('Listing the rooms', request, read)
