"""`Logins`: turns a new link into a player. It checks the `hello` and the schema, and runs `@Authenticate`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..base.errors import DeclarationError, UsageError
from ..base.mark import Mark, marks_of, members_of
from ..base.method import Method
from ..base.scope import Handle
from ..base.source import describe
from ..core.discovery.catalog import Catalog
from ..sched.future import Future
from . import wire
from .caller import Caller
from .connection import Connection, RpcContext
from .errors import ProtocolError, Refused, RemoteError
from .handler import Handler
from .session import Session

log = logging.getLogger('architect')

GUEST_PREFIX = 'guest#'
"""An account's id must not start with this, or the account could take over a guest's session."""

_MAX_DIFFERENCES = 5
_WHAT_TO_RETURN = 'Return printable text, a whole number from 0 that fits in 64 bits, True or False.'

AdmissionHook = Callable[['Login', int | str | None], None]
"""Gets an authenticated login and its player id. It must call `let_in` or `turn_away`, now or in a later tick."""


class Guard(Mark):
    """The mark of a method that decides who may join."""


def check_guards(catalog: Catalog) -> None:
    """Raises `DeclarationError` for `@Authenticate` on a client subsystem, which a server would never run."""
    for cls in catalog.bound():
        if getattr(cls, '__subsystem__', None) == 'client':
            for member in members_of(cls).values():
                if any(isinstance(mark, Guard) for mark in marks_of(member)):
                    raise DeclarationError(
                        f'{describe(member)} is marked @Authenticate, but its class runs only on clients, so anyone '
                        'could join.\n  Move it to a @SubsystemServer.'
                    )


@dataclass(eq=False)
class Login:
    connection: Connection
    session: Session
    """A new session, which is discarded if the player already has one."""
    deadline: float
    trusted: bool
    """Whether this is the manager's own client, which skips `@Authenticate`."""
    resume_only: bool = False
    guest: str | None = None
    """The player's id, unless `@Authenticate` returns one."""
    admission_hook: AdmissionHook | None = None
    on_end: Callable[[], object] | None = None
    """Called when the login is accepted or rejected, or has resumed a session."""
    said_hello: bool = False
    protocol: int = 1
    """The protocol to use after the `welcome`."""
    checking: Future[Any] | None = None

    @property
    def caller(self) -> Caller:
        return self.session.caller


class Logins:
    """The logins in progress.

    `admit(login, player_id)` adds a player. `resume(login, token)` returns whether the token was valid.
    """

    def __init__(
        self,
        context: RpcContext,
        admit: Callable[[Login, int | str | None], None],
        resume: Callable[[Login, str], bool],
    ) -> None:
        self._context, self._admit, self._resume = context, admit, resume
        self.waiting: dict[Login, None] = {}
        self._guard: Handler | None = None
        self.is_guarded = False
        """Whether there is, or has been, an `@Authenticate` method."""
        self._has_warned = False

    @property
    def guard_name(self) -> str | None:
        return self._guard.method.label if self._guard else None

    def guard_with(self, method: Method) -> Handle:
        if self._guard:
            raise DeclarationError(f'Both {self._guard.method} and {method} are marked @Authenticate. Keep one.')
        signature = self._context.contract.signature_of(method.label, method.function)
        if len(method.declared) - bool(signature.supplied) > 1:
            raise DeclarationError(
                f'{method} has too many parameters. It may take a Caller, and one value: the credentials.\n'
                '  For a name and a password, take one dataclass that has both.'
            )
        self._guard, self.is_guarded = Handler(method, signature), True

        def unguard() -> None:
            self._guard = None

        return Handle(unguard)

    def poll(self, now: float, step: float) -> None:
        for login in list(self.waiting):
            link = login.connection.link
            assert link is not None
            try:
                if not login.said_hello and (hello := next(login.connection.messages(step), None)):
                    login.said_hello = True
                    self._on_hello(login, hello)
            except ProtocolError as error:
                self.turn_away(login, RemoteError(str(error), 'protocol'))
            if login in self.waiting and (link.closed or now >= login.deadline):
                self.turn_away(login, RemoteError('Logging in took too long.', 'timeout'))

    def let_in(self, login: Login, player: int | str | None) -> None:
        if self._end(login):
            self._admit(login, player)

    def turn_away(self, login: Login, error: RemoteError) -> None:
        if self._end(login):
            login.connection.end(error, send_bye=True)
            if login.checking:
                login.checking.cancel()

    def _end(self, login: Login) -> bool:
        """Ends a login. Returns False if it has already ended."""
        if login not in self.waiting:
            return False
        del self.waiting[login]
        if login.on_end:
            login.on_end()
        return True

    def _on_hello(self, login: Login, hello: list[Any]) -> None:
        if hello[0] != 'hello':
            raise ProtocolError("The first message must be 'hello'.")
        if hello[1:2] != [wire.VERSION]:
            self.turn_away(login, RemoteError(f'This server speaks version {wire.VERSION} of the protocol.', 'version'))
            return
        schema, credentials, token = hello[2:5]
        if len(hello) > 5 and type(hello[5]) is int:
            login.protocol = max(1, min(hello[5], wire.NEWEST))
        try:
            differences = '' if schema is None else _differences(self._context.contract.schema(), schema)
        except Exception as error:  # a wrong declaration that the boot didn't find
            self._context.runner.report(error, 'Describing the schema')
            self.turn_away(login, RemoteError('Logging in failed.'))
            return
        if differences:
            self.turn_away(login, RemoteError(f'The client and the server disagree. {differences}', 'schema'))
        elif token is not None:
            if self._resume(login, token):
                self._end(login)
            else:
                self.turn_away(login, RemoteError('That session has ended.', 'expired'))
        elif login.resume_only:
            self.turn_away(login, RemoteError('This link can only resume a session.', 'expired'))
        elif login.trusted or not self.is_guarded:
            if credentials is not None and not self._has_warned:
                self._has_warned = True
                log.warning('A client sent credentials, but no @Authenticate method checks them, so anyone may join.')
            self._decide(login, True, None)
        elif self._guard is None:  # its subsystem was removed, which must not let everyone in
            self._decide(login, False, None)
        else:
            guard = self._guard
            takes_credentials = len(guard.method.declared) > bool(guard.signature.supplied)
            arguments = [credentials] * takes_credentials
            login.checking = guard.run(login.caller, arguments, {}, lambda *outcome: self._decide(login, *outcome))

    def _decide(self, login: Login, result: Any, error: RemoteError | None) -> None:
        if login not in self.waiting:
            return
        if error is None and (result is True or _is_id(result)):
            login.caller.is_guest = result is True
            (login.admission_hook or self.let_in)(login, login.guest if result is True else result)
            return
        # Invalid text is probably a name that the client sent, so it is not logged as the game's bug.
        if error is None and result is not None and result is not False and type(result) is not str:
            problem = UsageError(
                f'The {type(result).__name__} that it returned is not a valid id.\n  {_WHAT_TO_RETURN}'
            )
            self._context.runner.report(problem, '@Authenticate')
        self.turn_away(login, error or Refused('The login was refused.'))


def _is_id(result: object) -> bool:
    """Whether the value is a valid id. Ids often come from a client's input, and appear in messages and logs."""
    if type(result) is str:
        return result != '' and result.isprintable() and not result.startswith(GUEST_PREFIX)
    return type(result) is int and 0 <= result < 2**64


def _differences(ours: Mapping[str, str], theirs: Mapping[Any, Any]) -> str:
    """Describes how two schemas differ. A client may lack the server's methods, but not a replicated component."""
    found = [
        f'The {name} is {signature} on the server, but {str(theirs.get(name, "unknown"))[:200]} on the client.'
        for name, signature in ours.items()
        if theirs.get(name, None if name.startswith('component ') else signature) != signature
    ]
    more = f' And {len(found) - _MAX_DIFFERENCES} more.' if len(found) > _MAX_DIFFERENCES else ''
    return ' '.join(found[:_MAX_DIFFERENCES]) + more
