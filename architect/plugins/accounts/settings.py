"""The plugin's settings."""

from dataclasses import dataclass

from ... import checked_amount

_DAY = 24 * 3600.0


@dataclass
class AccountsSettings:
    required: bool = False
    """Whether the lobby refuses every request that has no valid token."""
    guests: bool = True
    """Whether a client may get an account without a name."""
    register: bool = True
    """Whether a client may create an account with a name and a password."""
    login: str | None = None
    """The game's own function that checks credentials, as 'module.function'. It replaces passwords and guests."""
    token_seconds: float = _DAY
    """How long a token lasts. A client renews it halfway."""
    login_seconds: float = 30 * _DAY
    """How long a token can be renewed after a login. It is also how long a guest's token lasts."""
    attempts_per_name: int = 10
    """The failed logins that one name may have in 10 minutes."""
    attempts_per_address: int = 100
    """The failed logins and the new names that one network address may have in 10 minutes."""

    def __post_init__(self) -> None:
        for name in ('token_seconds', 'login_seconds', 'attempts_per_name', 'attempts_per_address'):
            checked_amount(getattr(self, name), name, positive=True)
