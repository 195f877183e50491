"""What a manager emits as connections come and go."""

from ..event.event import Event
from .caller import Caller
from .errors import RemoteError


class Joined(Event):
    """On the server: a player has logged in. This is the place to spawn an avatar and set `caller.entity`."""

    caller: Caller


class Dropped(Event):
    """On the server: a player's connection was lost. The seat is kept for `RECONNECT_SECONDS`."""

    caller: Caller


class Resumed(Event):
    """On the server: the same player is back, on a new connection."""

    caller: Caller


class Left(Event):
    """On the server: a player has gone for good. It comes once for each `Joined`."""

    caller: Caller
    reason: str


class Connected(Event):
    """On the client: the server has let it in. `resumed` is True where it is the same player as before."""

    resumed: bool


class Disconnected(Event):
    """On the client: the connection has ended. With `retrying`, it is being made again."""

    error: RemoteError
    retrying: bool
