"""Why a room can't be joined or called. They lie here so that a client's `join` can raise them."""

from .errors import CallTimeout, Refused, RemoteError


class RoomError(RemoteError):
    """A room can't be opened, joined or called."""


class RoomMissing(RoomError):
    """No room has that address."""

    code = 'missing'


class RoomFull(RoomError):
    """It has no free seat."""

    code = 'full'


class Unavailable(RoomError):
    """The directory or the room's worker can't be reached just now. Trying again may work."""

    code = 'unavailable'


class NotOwner(Unavailable):
    """The room has passed to another worker."""


def error_of(code: str, message: str) -> RemoteError:
    """The error that a lobby or another worker reported."""
    known = {cls.code: cls for cls in (RoomMissing, RoomFull, Unavailable, Refused, CallTimeout)}
    return known.get(code, RemoteError)(message, code)
