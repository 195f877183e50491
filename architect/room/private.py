"""Private rooms: their addresses and their codes.

A private room's address is too long to guess, so whoever knows it may join, and nothing lists it. Its code is short
enough to read aloud. It leads to the address, and so the lobby limits wrong guesses.
"""

import re
import secrets

from .expiring import AttemptLimit

CODE_GUESSES = AttemptLimit('wrong room codes from your address', 30, 60)

_LETTERS = 'BCDFGHJKLMNPQRSTVWXZ23456789'  # no vowels, so no words; and no 0 or 1, which look like letters
_CODE = re.compile(f'([{_LETTERS}]{{4}})[- ]?([{_LETTERS}]{{4}})')
_ADDRESS = re.compile(r'.*\.private-[0-9a-f]{24}')


def new_private_address(kind: str) -> str:
    return f'{kind}.private-{secrets.token_hex(12)}'


def is_private(address: str) -> bool:
    return bool(_ADDRESS.fullmatch(address))


def new_code() -> str:
    return '-'.join(''.join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(2))


def as_code(text: str) -> str | None:
    """Returns the code that a player meant, whatever its case and with or without its dash, or None."""
    found = _CODE.fullmatch(text.strip().upper())
    return '-'.join(found.groups()) if found else None
