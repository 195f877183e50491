"""`AccountsGuard`: answers logins, and checks the token of every other request."""

from __future__ import annotations

import asyncio
import inspect
import secrets
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import msgspec

from ... import PluginError
from ...remote import Refused
from ...room import AttemptLimit, Identity, LobbyGuard, LoginRequired, Transaction
from . import records
from .records import Record
from .settings import AccountsSettings

if TYPE_CHECKING:
    from .tokens import Claims

_WINDOW_SECONDS = 600
_GUESTS_PER_ATTEMPT = 10
_HASHES_AT_ONCE = 2
_OWN_LOGINS_AT_ONCE = 16
_MIN_PASSWORD, _MAX_PASSWORD = 8, 1024
_FORMS = "Log in with {'name': ..., 'password': ...}, adding 'register': True the first time, or with {'guest': True}."


class _Credentials(msgspec.Struct, forbid_unknown_fields=True):
    name: str | None = None
    password: str | None = None
    register: bool = False
    new_password: str | None = None
    guest: bool = False


def require_packages() -> None:
    if not (find_spec('argon2') and find_spec('jwt')):
        raise PluginError("$vendor.accounts needs the packages argon2-cffi and PyJWT.\n  Install the extra 'accounts'.")


class AccountsGuard(LobbyGuard):
    settings: AccountsSettings

    def on_ready(self) -> None:
        require_packages()
        from . import passwords, tokens

        self._passwords, self._tokens, settings = passwords, tokens, self.settings
        self.refuses_strangers = settings.required
        self._by_name = AttemptLimit('failed logins with this name', settings.attempts_per_name, _WINDOW_SECONDS)
        self._by_address = AttemptLimit('attempts from your address', settings.attempts_per_address, _WINDOW_SECONDS)
        guests = _GUESTS_PER_ATTEMPT * settings.attempts_per_address  # one that plays leaves records in the directory
        self._new_guests = AttemptLimit('new guests from your address', guests, _WINDOW_SECONDS)
        self._own_login: Callable[[Any], Any] | None = self.import_object(settings.login) if settings.login else None
        if settings.login and not callable(self._own_login):
            raise PluginError(
                f"The accounts' setting 'login' names {settings.login!r}, which is not a function.\n"
                "  Write it as 'module.function'."
            )
        self._slots = asyncio.Semaphore(_OWN_LOGINS_AT_ONCE if settings.login else _HASHES_AT_ONCE)

    async def identify(self, token: str) -> Identity:
        claims, record = await self.transact(lambda transaction: self._verify(transaction, token))
        return Identity(record.player, {'name': record.name, 'guest': not claims.logged_in_at, 'data': record.data})

    async def log_in(self, credentials: Any, token: str | None, address: str) -> dict[str, Any]:
        if credentials is None and token is not None:
            return await self.transact(lambda transaction: self._renew(transaction, token))
        if self._own_login:
            return await self._ask_the_game(self._own_login, credentials, address)
        try:
            given = msgspec.convert(credentials, _Credentials)
        except msgspec.ValidationError:
            raise Refused(_FORMS) from None
        if given == _Credentials(guest=True):
            if not self.settings.guests:
                raise Refused('This server has no guest accounts.')
            await self.transact(lambda transaction: self._new_guests.take(transaction, address))
            return await self.transact(lambda each: self._grant(each, Record.read(each, _new_id()), None))
        if given.name is None or given.password is None or given.guest or (given.register and given.new_password):
            raise Refused(_FORMS)
        if given.register:
            return await self._register(records.checked_name(given.name), _checked(given.password), token, address)
        return await self._check_password(given.name, given.password, given.new_password, address)

    async def _register(self, name: str, password: str, token: str | None, address: str) -> dict[str, Any]:
        """Creates an account. With a guest's token, the account keeps the guest's id and data."""
        if not self.settings.register:
            raise Refused('This server takes no new accounts.')
        async with self._slots:
            await self.transact(lambda transaction: self._by_address.take(transaction, address))
            password_hash = await self.offload(self._passwords.hashed, password)

        def create(transaction: Transaction) -> dict[str, Any]:
            record = self._verify(transaction, token)[1] if token else Record.read(transaction, _new_id())
            if record.name is not None:
                raise Refused('This account has a name already.')
            if Record.named(transaction, name):
                raise Refused('That name is taken.')
            records.claim_name(transaction, str(record.player), name)
            return self._set_password(transaction, replace(record, name=name), password_hash)

        return await self.transact(create)

    async def _check_password(self, name: str, password: str, new: str | None, address: str) -> dict[str, Any]:
        new = None if new is None else _checked(new)
        # A longer name can't exist. Cutting it bounds the work, and leaves it a name that is too long.
        name = records.folded(records.tidied(name[:1000])[: records.MAX_NAME_LENGTH + 1])
        async with self._attempt((self._by_address, address), (self._by_name, name)):
            found = await self.transact(lambda transaction: Record.named(transaction, name))
            is_right = await self.offload(self._passwords.matches, found.password_hash if found else None, password)
            if not (found and is_right):
                raise Refused('The name or the password is wrong.')
            new_hash = await self.offload(self._passwords.hashed, new) if new else None

        def finish(transaction: Transaction) -> dict[str, Any]:
            record = Record.read(transaction, found.player)
            if record.password_hash != found.password_hash:
                raise Refused('The password has just been changed.')
            if new_hash:
                return self._set_password(transaction, record, new_hash)
            return self._grant(transaction, record, time.time())

        return await self.transact(finish)

    async def _ask_the_game(self, check: Callable[[Any], Any], credentials: Any, address: str) -> dict[str, Any]:
        async with self._attempt((self._by_address, address)):
            player = await (
                check(credentials) if inspect.iscoroutinefunction(check) else self.offload(check, credentials)
            )
            if player is None or player is False or (type(player) is str and not _is_id(player)):
                raise Refused('The login was refused.')
        if not _is_id(player):
            raise PluginError(f'{self.settings.login} returned a {type(player).__name__}, which is not a valid id.')
        return await self.transact(lambda each: self._grant(each, Record.read(each, player), time.time()))

    @asynccontextmanager
    async def _attempt(self, *limits: tuple[AttemptLimit, str]) -> AsyncIterator[None]:
        """Counts an attempt before the block, so that parallel guesses count too. A success takes it back."""

        def on_each(method: Callable[[AttemptLimit, Transaction, str], None], transaction: Transaction) -> None:
            for limit, key in limits:
                method(limit, transaction, key)

        async with self._slots:
            await self.transact(partial(on_each, AttemptLimit.take))
            yield
            await self.transact(partial(on_each, AttemptLimit.give_back))

    def _verify(self, transaction: Transaction, token: str) -> tuple[Claims, Record]:
        claims = self._tokens.verify(token, records.signing_key(transaction))
        record = Record.read(transaction, claims.player)
        if record.generation != claims.generation or not (claims.logged_in_at or self.settings.guests):
            raise LoginRequired('Your login has been ended. Log in again.')
        return claims, record

    def _renew(self, transaction: Transaction, token: str) -> dict[str, Any]:
        claims, record = self._verify(transaction, token)
        return self._grant(transaction, record, claims.logged_in_at)

    def _set_password(self, transaction: Transaction, record: Record, password_hash: str) -> dict[str, Any]:
        records.write(transaction, record.player, hash=password_hash.encode())
        record = replace(record, generation=records.new_generation(transaction, record.player))
        return self._grant(transaction, record, time.time())

    def _grant(self, transaction: Transaction, record: Record, logged_in_at: float | None) -> dict[str, Any]:
        seconds = self.settings.login_seconds
        if logged_in_at:
            seconds = min(self.settings.token_seconds, logged_in_at + seconds - time.time())
        if seconds <= 0:
            raise LoginRequired('Your login has expired. Log in again.')
        claims = self._tokens.Claims(record.player, record.generation, logged_in_at)
        token = self._tokens.sign(claims, records.signing_key(transaction), seconds)
        return {'token': token, 'expires_in': seconds, 'player': record.player, 'name': record.name}


def _new_id() -> str:
    return secrets.token_hex(10)


def _is_id(value: object) -> bool:
    """Whether `@Authenticate` could return it as an id."""
    if type(value) is str:
        return 0 < len(value) <= 256 and value.isprintable() and not value.startswith('guest#')
    return type(value) is int and 0 <= value < 2**64


def _checked(password: str) -> str:
    if not _MIN_PASSWORD <= len(password) <= _MAX_PASSWORD:
        raise Refused(f'A password has {_MIN_PASSWORD} to {_MAX_PASSWORD:,} characters.')
    return password
