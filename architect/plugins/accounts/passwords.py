"""Password hashes, with Argon2id. Both functions are slow on purpose, and release the GIL."""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # one core, beside the rooms' own


def hashed(password: str) -> str:
    return _HASHER.hash(unicodedata.normalize('NFKC', password))


def matches(password_hash: str | None, password: str) -> bool:
    """Checks a password. Without a hash it takes just as long, so that the time doesn't show which names exist."""
    if password_hash is None:
        hashed(password)
        return False
    try:
        return _HASHER.verify(password_hash, unicodedata.normalize('NFKC', password))
    except VerificationError:
        return False
