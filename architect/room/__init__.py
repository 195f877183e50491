"""Rooms: many worlds in one process, and many processes that share Redis.

A *room* is a manager with an address, such as 'dungeon.7'. A *worker* is a server process that hosts rooms. The
*directory* records which worker has each room, and holds the rooms' saves, in SQLite or in Redis. Game code uses the
`Rooms` service and `@RoomMethod` to reach other rooms, and a client uses `architect.host.join` to enter one.

This is what happens when a client calls `join(manager, url, room='dungeon')`:

1. The client sends one request to `/lobby` on any worker. `Lobby` (lobby.py) picks a room that has a free seat.
2. `Worker.ask_room` (worker.py) asks `Directory.locate` (directory.py) which worker owns that room. A room without an
   owner goes to the least loaded worker. `WorkerRpc` (worker_rpc.py) carries a 'reserve' request there.
3. The owner opens the `Room` (room.py) if it is not open: `Booter` (booting.py) boots a manager, and loads the
   save or the scene, on another thread.
4. `Seats.reserve` (seats.py) issues a one-use ticket. The lobby replies with it, the address and the owner's URL.
5. The client connects to `/rooms/ADDRESS` on the owner. `Seats.redeem` checks the ticket, and at the start of the next
   tick `Seats.accept` hands the connection to the room's server, which runs `@Authenticate`.
6. The player is known only at this point. `CharacterSearch` (character_search.py) checks whether their character is in
   another room. If it is, the client is redirected there, and starts again at step 1 with that address.
7. Otherwise the login is accepted, and the room emits `Joined`.

transfer.py moves a character between rooms, pacing.py ticks the rooms, and hosting.py puts a worker on a port.
match.py has a room's options, lock and metadata, matchmaking.py has queues, and guard.py the lobby's login.
"""

from ..remote.room_errors import (
    BadOptions,
    LoginRequired,
    MatchEnded,
    RoomError,
    RoomFull,
    RoomLocked,
    RoomMissing,
    TooManyAttempts,
    Unavailable,
)
from .expiring import AttemptLimit
from .guard import Identity, LobbyGuard
from .kinds import RoomInfo
from .listing import list_rooms
from .marks import RoomMethod
from .matchmaking import Group, Matchmaker, Waiting, by_rating
from .room_rpc import FromRoom
from .rooms import Rooms
from .storage import Transaction
from .transfer import Displaced

__all__ = [
    'AttemptLimit',
    'BadOptions',
    'Displaced',
    'FromRoom',
    'Group',
    'Identity',
    'LobbyGuard',
    'LoginRequired',
    'MatchEnded',
    'Matchmaker',
    'RoomError',
    'RoomFull',
    'RoomInfo',
    'RoomLocked',
    'RoomMethod',
    'RoomMissing',
    'Rooms',
    'TooManyAttempts',
    'Transaction',
    'Unavailable',
    'Waiting',
    'by_rating',
    'list_rooms',
]
