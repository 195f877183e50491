"""How a remote call or a login fails."""

from ..base.errors import ArchitectError


class RemoteError(ArchitectError):
    """The other side didn't carry out a call, or ended the connection. `code` is the protocol's word for why."""

    code = 'failed'

    def __init__(self, message: str = '', code: str | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = code


class Refused(RemoteError):
    """Raise it in a `@Remote` or `@Authenticate` method: the caller gets it, with its message."""

    code = 'refused'


class ConnectionLost(RemoteError, ConnectionError):
    """There is no connection, or it ended before the reply came. The call may have run, but not twice."""

    code = 'lost'


class CallTimeout(RemoteError, TimeoutError):
    """No reply came in time. The call may have run, but not twice."""

    code = 'timeout'


class ProtocolError(ArchitectError):
    """A frame or message that no correct peer would send. It ends the connection."""
