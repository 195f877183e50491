"""Tokens, which are JSON Web Tokens signed with HMAC-SHA256."""

import math
import time
from typing import NamedTuple

import jwt

from ...room import LoginRequired

_ALGORITHM = 'HS256'


class Claims(NamedTuple):
    player: int | str
    generation: str
    logged_in_at: float | None
    """When the credentials were checked. It is None for a guest, who has none to give again."""


def sign(claims: Claims, key: bytes, seconds: float) -> str:
    return jwt.encode({**claims._asdict(), 'exp': math.ceil(time.time() + seconds)}, key, _ALGORITHM)


def verify(token: str, key: bytes) -> Claims:
    """Raises `LoginRequired` if the token is forged or has expired."""
    try:
        payload = jwt.decode(token, key, [_ALGORITHM], options={'require': ['exp']})
    except jwt.ExpiredSignatureError:
        raise LoginRequired('Your login has expired. Log in again.') from None
    except (jwt.InvalidTokenError, RecursionError):
        raise LoginRequired('Your login is not valid on this server. Log in again.') from None
    return Claims(*(payload[name] for name in Claims._fields))
