"""The errors of joining or calling a room. They are in this package so that a client's `join` can raise them."""

from typing import Any

from .errors import CallTimeout, Refused, RemoteError


class RoomError(RemoteError):
    """A room can't be opened, joined or called."""


class RoomMissing(RoomError):
    """No room has that address."""

    code = 'missing'


class RoomFull(RoomError):
    """The room has no free seat."""

    code = 'full'


class RoomLocked(RoomFull):
    """The room is locked, so it takes nobody new."""

    code = 'locked'


class BadOptions(RoomError):
    """The options for a new room don't fit the class that its kind declares."""

    code = 'options'


class LoginRequired(RoomError):
    """The lobby admits no strangers, or the client's token has expired. Log in again."""

    code = 'login'


class TooManyAttempts(RoomError):
    """There have been too many wrong passwords or room codes. Trying again later may work."""

    code = 'attempts'


class MatchEnded(RoomError):
    """The game has ended the match with `Rooms.end`. This is a normal end, and not a failure."""

    code = 'ended'

    def __init__(self, result: Any = None) -> None:
        super().__init__('The match has ended.')
        self.result = result
        """What the game gave to `end`, as plain data."""


class Unavailable(RoomError):
    """The directory or the room's worker can't be reached just now. Trying again may work."""

    code = 'unavailable'


class NotOwner(Unavailable):
    """Another worker now has the room."""


_REPORTED = RoomMissing, RoomFull, RoomLocked, BadOptions, LoginRequired, TooManyAttempts, Unavailable
_BY_CODE = {cls.code: cls for cls in (*_REPORTED, Refused, CallTimeout)}


def error_of(code: str, message: str) -> RemoteError:
    """Builds the error that a lobby or another worker reported."""
    return _BY_CODE.get(code, RemoteError)(message, code)


def bye_for(ending: MatchEnded) -> list[Any]:
    """Returns the `bye` that ends a match. Its code is 'left', which the first release doesn't report as an error."""
    return ['bye', 'left', str(ending), {'result': ending.result}]


def ending_in(bye: list[Any]) -> MatchEnded | None:
    """Returns the end of a match, if that is what a `bye` reports."""
    match bye:
        case [_, 'left', _, {'result': result}, *_]:
            return MatchEnded(result)
    return None
