"""What a manager emits as connections come and go."""

from typing import Literal

from ..event.event import Event
from .caller import Caller
from .errors import RemoteError


class Joined(Event):
    """On the server: a player has logged in. Where `caller.entity` is None, spawn an avatar and set it."""

    caller: Caller


class Dropped(Event):
    """On the server: a player's connection was lost. The seat is kept for `RECONNECT_SECONDS`."""

    caller: Caller


class Resumed(Event):
    """On the server: the same player is back, on a new connection."""

    caller: Caller
    new_login: bool = False
    """Whether it logged in afresh. It may then be another process, which heard nothing that was sent before."""


class Left(Event):
    """On the server: a player has gone for good. It comes once for each `Joined`."""

    caller: Caller
    reason: Literal['left', 'lost', 'kicked', 'moved', 'protocol', 'shutdown']


class Connected(Event):
    """On the client: the server has let it in. `resumed` is True where it goes on with the session that it had."""

    resumed: bool


class Disconnected(Event):
    """On the client: the connection has ended. With `retrying`, it is being made again."""

    error: RemoteError
    retrying: bool
