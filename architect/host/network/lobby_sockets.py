"""`log_in`, and a `LobbyClient` that uses WebSockets."""

import ssl
from typing import Any

from ...core.manager import SubsystemManager
from .connect import dial
from .lobby_client import LobbyClient, LobbyLogin
from .websocket import on_sockets


def log_in(
    manager: SubsystemManager,
    url: str,
    credentials: Any = None,
    *,
    token: str | None = None,
    tls: ssl.SSLContext | None = None,
) -> LobbyLogin:
    """Logs in at a server's lobby, with credentials or with the `token` of an earlier login. Returns a future of that.

    The manager must tick. The future fails with `Refused` for wrong credentials, `TooManyAttempts`, or `LoginRequired`
    if the token has expired. Raises `UsageError` if the credentials can't be sent.
    """
    return LobbyLogin(over_sockets(manager, url, tls, 'log in'), credentials, token)


def over_sockets(manager: SubsystemManager, url: str, tls: ssl.SSLContext | None, action: str) -> LobbyClient:
    limits = on_sockets(manager, action).limits
    return LobbyClient(manager, lambda target: dial(target, limits, tls), url)
