"""The events that a manager emits when players connect and disconnect."""

from typing import Literal

from ..event.event import Event
from .caller import Caller
from .errors import RemoteError


class Joined(Event):
    """On the server: a player has logged in. If `caller.entity` is None, spawn an avatar and set it."""

    caller: Caller


class Dropped(Event):
    """On the server: a player's connection was lost. The seat is kept for `RECONNECT_SECONDS`."""

    caller: Caller


class Resumed(Event):
    """On the server: a player has reconnected."""

    caller: Caller
    new_login: bool = False
    """Whether the client logged in again. If so, it may be a new process, which has none of the earlier messages."""


class Left(Event):
    """On the server: a player's session has ended. It is emitted once for each `Joined`."""

    caller: Caller
    reason: Literal['left', 'lost', 'kicked', 'moved', 'protocol', 'shutdown', 'ended']


class Connected(Event):
    """On the client: the server has accepted the login. `resumed` is True if the earlier session continues."""

    resumed: bool


class Disconnected(Event):
    """On the client: the connection has ended. If `retrying` is True, the client is reconnecting."""

    error: RemoteError
    retrying: bool
