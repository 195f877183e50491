"""`Accounts`: a room's view of its players' accounts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from msgspec import msgpack

from ... import Future, Service, UsageError
from ...remote import Caller
from ...room import Rooms, Transaction
from . import records
from .records import Record

T = TypeVar('T')

_MAX_DATA_BYTES = 16_384


@dataclass(frozen=True)
class Account:
    """A player's account, as it was at one moment."""

    id: int | str
    """The player's id, which stays the same when a guest registers."""
    name: str | None = None
    """The name, or None if the player has not registered one."""
    is_guest: bool = True
    """Whether the player has given no credentials."""
    data: dict[str, Any] = field(default_factory=dict)
    """The game's own values, such as a rating. Change them with `Accounts.update`."""


@Service
class Accounts:
    """The service through which a server reads and changes accounts.

    In a manager that is not a room, every player is a guest, and the data is kept in memory.
    """

    def __init__(self, rooms: Rooms) -> None:
        self._rooms, self._memory = rooms, _Memory()

    def of(self, caller: Caller) -> Account:
        """Returns a player's account as it was when they joined this room. A stranger gets an empty guest's."""
        if identity := self._rooms.identity(caller):
            return Account(identity.player, identity.data['name'], identity.data['guest'], identity.data['data'])
        return Account(caller.id, data=Record.read(self._memory, caller.id).data)

    def data(self, player: int | str) -> Future[dict[str, Any]]:
        """Returns a future of the data that an account has now."""
        return self._transact(player, lambda transaction: Record.read(transaction, player).data)

    def update(self, player: int | str, change: Callable[[dict[str, Any]], object]) -> Future[dict[str, Any]]:
        """Has `change(data)` edit an account's data in place, in one transaction. Returns a future of the new data.

        `change` runs on another thread, and may run more than once, so it must touch nothing else. The future fails
        with `UsageError` if the data is not plain, or is larger than 16,384 bytes.
        """

        def work(transaction: Transaction) -> dict[str, Any]:
            change(data := Record.read(transaction, player).data)
            try:
                encoded = msgpack.encode(data)
                data = msgpack.decode(encoded, type=dict[str, Any])  # what can't be read back would lock the player out
            except Exception as error:
                raise UsageError(f"An account's data must be plain, with text for keys: {error}") from None
            if len(encoded) > _MAX_DATA_BYTES:
                raise UsageError(f"An account's data is larger than {_MAX_DATA_BYTES:,} bytes.")
            records.write(transaction, player, data=encoded)
            return data

        return self._transact(player, work)

    def revoke(self, player: int | str) -> Future[None]:
        """Makes an account's tokens invalid, and returns a future of that. It doesn't disconnect the player."""

        def work(transaction: Transaction) -> None:
            records.new_generation(transaction, player)

        return self._transact(player, work)

    def _transact(self, player: int | str, work: Callable[[Transaction], T]) -> Future[T]:
        if type(player) not in (int, str):
            raise UsageError(f"An account is named by the player's id, such as caller.id, not by {player!r}.")
        if self._rooms.address and not str(player).startswith('guest#'):  # a stranger's data would stay forever
            return self._rooms.transact(work)
        future: Future[T] = Future("An account's data")
        try:
            future.set_result(work(self._memory))
        except Exception as error:
            future.set_exception(error)
        return future


class _Memory(dict[str, dict[str, bytes]]):
    def read(self, key: str) -> dict[str, bytes]:
        return self.get(key, {})

    def write(self, key: str, field: str, value: bytes | None) -> None:
        self.setdefault(key, {})[field] = value or b''
