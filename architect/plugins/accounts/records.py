"""What the plugin stores, in the maps that all workers share.

accounts           the key that signs tokens
account:ID         an account's name, password hash, generation and data. A guest has none until it has data
account-name:NAME  the id of the account that has this name, in its folded form
"""

import secrets
import unicodedata
from dataclasses import dataclass
from typing import Any

from msgspec import msgpack

from ...remote import Refused
from ...room import Transaction

MAX_NAME_LENGTH = 32


@dataclass(frozen=True)
class Record:
    player: int | str
    name: str | None
    password_hash: str | None
    generation: str
    """Changes with the password. A token of another generation is not valid."""
    data: dict[str, Any]

    @classmethod
    def read(cls, transaction: Transaction, player: int | str) -> 'Record':
        fields = transaction.read(_key(player))
        name, password_hash, generation = (fields.get(each, b'').decode() for each in ('name', 'hash', 'generation'))
        data = msgpack.decode(fields['data']) if 'data' in fields else {}
        return cls(player, name or None, password_hash or None, generation, data)

    @classmethod
    def named(cls, transaction: Transaction, name: str) -> 'Record | None':
        player = transaction.read(f'account-name:{folded(name)}').get('id')
        record = cls.read(transaction, player.decode() if player else '')  # the same work, so the same time
        return record if player else None


def write(transaction: Transaction, player: int | str, **fields: bytes) -> None:
    for field, value in fields.items():
        transaction.write(_key(player), field, value)


def claim_name(transaction: Transaction, player: str, name: str) -> None:
    transaction.write(f'account-name:{folded(name)}', 'id', player.encode())
    write(transaction, player, name=name.encode())


def new_generation(transaction: Transaction, player: int | str) -> str:
    """Makes every token that the account has now invalid."""
    write(transaction, player, generation=(generation := secrets.token_hex(6)).encode())
    return generation


def signing_key(transaction: Transaction) -> bytes:
    """Returns the key, which is created on first use. It is read each time, so all workers agree after a data loss."""
    if (key := transaction.read('accounts').get('key')) is None:
        transaction.write('accounts', 'key', key := secrets.token_bytes(32))
    return key


def tidied(name: str) -> str:
    """Returns a name as it is shown: in Unicode's compatibility form, and with single spaces."""
    return ' '.join(unicodedata.normalize('NFKC', name).split())


def folded(name: str) -> str:
    """Returns a name as it is compared."""
    return unicodedata.normalize('NFKC', tidied(name).casefold())


def checked_name(name: str) -> str:
    """Returns a new account's name, tidied. Raises `Refused` if it is not allowed."""
    name = tidied(name)
    is_plain = all(c.isalnum() or c in ' _-.' or unicodedata.category(c) in ('Mn', 'Mc') for c in name)
    is_visible = not any(word in unicodedata.name(c, '') for c in name for word in ('FILLER', 'SELECTOR', 'JOINER'))
    if not (is_plain and is_visible and name[:1].isalnum() and len(name) <= MAX_NAME_LENGTH):
        raise Refused(
            f'A name is a letter or a digit, and up to {MAX_NAME_LENGTH - 1} more of those, spaces, dots, _ and -.'
        )
    return name


def _key(player: int | str) -> str:
    return f'account:{player}' if isinstance(player, str) else f'account-number:{player}'
