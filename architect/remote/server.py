"""`ServerSide`: keeps the players' sessions, from login through drops to leaving."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from itertools import chain
from typing import Any, cast

from ..base.time import Time
from ..sched.future import Future
from . import wire
from .avatars import Avatars
from .caller import Caller
from .connection import Connection, RpcContext
from .errors import ConnectionLost, ProtocolError, RemoteError
from .events import Dropped, Joined, Left, Resumed
from .guests import GuestNumbers
from .link import Link
from .logins import AdmissionHook, Login, Logins
from .numbering import NO_NUMBERS, Numbering
from .session import Session


class ServerSide:
    def __init__(
        self,
        context: RpcContext,
        time: Time,
        avatars: Avatars,
        guest_numbers: GuestNumbers,
        replicate: Callable[[dict[Connection, Caller], bool], bool],
    ) -> None:
        self.avatars = avatars
        self.logins = Logins(context, self._admit, self._resume)
        self.local: Caller | None = None
        """With `side='both'`, the manager's own player."""
        self.match_id: str | None = None
        """In a match, the prefix of its tokens. It tells the match from a later one at the same address."""
        self._context, self._time, self._replicate = context, time, replicate
        self._sessions: dict[int | str, Session] = {}
        self._by_token: dict[str, Session] = {}
        self._guest_numbers = guest_numbers
        self._numbering = Numbering(context.contract, avatars.world.components, context.runner.report)
        self._is_holding = False  # between two states, if the send rate is below the tick rate
        self._open = True

    @property
    def callers(self) -> list[Caller]:
        """The players, except those moving to another room. They have no entity, so a game would spawn another."""
        return [session.caller for session in self._sessions.values() if not session.moving]

    @property
    def session_count(self) -> int:
        return len(self._sessions)

    def caller_of(self, player: int | str) -> Caller | None:
        session = self._sessions.get(player)
        return session.caller if session and not session.end_reason else None

    def on_load(self) -> None:
        self._guest_numbers.on_load({each.id for each in self.callers if each.is_guest and each is not self.local})
        self.find_avatars()

    def find_avatars(self) -> None:
        """Looks up each player's avatar again. After a reset or a load, an id may mean another entity."""
        for session in self._sessions.values():
            if not session.moving:
                session.entity = self.avatars.of(session.caller.id)

    def accept(
        self,
        link: Link,
        *,
        trusted: bool = False,
        resume_only: bool = False,
        guest: str | None = None,
        admission_hook: AdmissionHook | None = None,
        on_end: Callable[[], object] | None = None,
    ) -> None:
        """Accepts a new link from a host. Call it on the game's thread."""
        limits = self._context.limits
        if tap := self._context.tap:
            link = tap.on_accept(link, trusted=trusted)
        connection = Connection(self._context, 'server', link)
        session = Session(self.avatars.world)
        session.caller = Caller(self._context, session, link.address, self.kick)
        deadline = self._context.clock.now + limits.login_seconds
        login = Login(connection, session, deadline, trusted, resume_only, guest, admission_hook, on_end)
        self.logins.waiting[login] = None
        if not self._open:
            self.logins.turn_away(login, _SHUTDOWN)
        elif len(self.logins.waiting) > limits.max_connections:  # seats are checked later, as it may have one
            self.logins.turn_away(login, _FULL)

    def receive(self) -> None:
        if tap := self._context.tap:
            tap.before_receive()
        now = self._context.clock.now
        self.logins.poll(now, self._time.step)
        for session in list(self._sessions.values()):
            if session.connection:
                self._read(session, session.connection)
            elif now >= session.deadline:
                self.free_seat(session.caller)

    def send(self) -> None:
        for session in list(self._sessions.values()):
            connection = session.connection
            if connection and connection.is_too_far_behind():
                self._drop(session, RemoteError('The client fell too far behind.', 'slow'))
        self._is_holding = not self._send_state(even_if_early=False)
        shortened: dict[bytes, bytes] = {}
        for session in list(self._sessions.values()):
            if session.connection and self._is_holding and session.caller is not self.local:
                continue  # its messages may refer to state, so they wait for it
            if session.connection:
                if session.caller.entity != session.sent_entity:
                    self._send_entity(session, session.connection)
                session.connection.flush(shortened)
            if session.kicked is not None:
                self._leave(session, session.kicked)

    def kick(self, caller: Caller, reason: RemoteError) -> None:
        if (session := self._sessions.get(caller.id)) and session.caller is caller:
            session.kicked = reason

    def free_seat(self, caller: Caller) -> None:
        """Frees a dropped player's seat now."""
        self._leave(self._sessions[caller.id], ConnectionLost('The connection was lost.'))

    def pause(self, caller: Caller, until: Future[Any]) -> None:
        """Makes a player's calls and events wait until the future is done."""
        if (session := self._sessions.get(caller.id)) and session.caller is caller and not session.is_paused:
            session.paused_until = until

    def begin_move(self, caller: Caller, end_reason: RemoteError) -> None:
        """Takes a player out of play, but keeps the connection until `kick`."""
        session = self._sessions[caller.id]
        session.moving = end_reason
        caller.entity = None
        session.avatars = None

    def close(self) -> None:
        """Disconnects everyone, and accepts no new links. The players of a match are told not to reconnect."""
        self._open = False
        if (tap := self._context.tap) and tap.is_replay:  # a test reads the world afterwards, so the players stay in it
            return
        for login in list(self.logins.waiting):
            self.logins.turn_away(login, _SHUTDOWN)
        if self._is_holding:
            self._send_state(even_if_early=True)
        for session in list(self._sessions.values()):
            if session.connection:
                session.connection.flush()
            if self.match_id:
                self._disconnect(session, session.end_reason or _MATCH_ENDED)
            self._leave(session, _SHUTDOWN)

    def _send_state(self, *, even_if_early: bool) -> bool:
        """Queues the state, after the schema if that has changed. Returns False if no state is due."""
        remote = (session for session in self._sessions.values() if session.caller is not self.local)
        connected = {session.connection: session.caller for session in remote if session.connection}
        numbers = None
        for connection in connected:
            if connection.numbers is not NO_NUMBERS:
                numbers = numbers or self._numbering.current()
                if connection.numbers is not numbers:
                    connection.numbers = numbers
                    connection.ahead.append(numbers.message)
        return self._replicate(connected, even_if_early)

    def _send_entity(self, session: Session, connection: Connection) -> None:
        entity = session.sent_entity = session.caller.entity
        message = wire.pack('entity', entity and int(entity))
        if entity == session.entity:
            connection.ahead.insert(0, message)
        elif not session.kicked:  # despawned: the state goes first, so that observers can tell whose avatar it was
            connection.ahead.append(message)

    def _read(self, session: Session, connection: Connection) -> None:
        assert connection.link is not None
        was_closed = connection.link.closed  # read first, or a last frame that arrives meanwhile would be lost
        messages = connection.messages(self._time.step)
        if session.postponed:
            messages, session.postponed = chain([session.postponed], messages), None
        try:
            for message in messages:
                if message[0] == 'bye':
                    self._leave(session, RemoteError('The player left.', 'left'))
                elif session.is_paused and message[0] in ('call', 'event'):
                    session.postponed = message
                    return
                elif not session.end_reason:
                    connection.handle(message, session.caller)
        except ProtocolError as error:
            self._leave(session, RemoteError(str(error), 'protocol'))
        if was_closed and not connection.ended and connection.is_drained:
            self._drop(session, ConnectionLost('The connection was lost.'))

    def _admit(self, login: Login, player_id: int | str | None) -> None:
        if login.trusted:
            player_id = -1 if self.logins.is_guarded else 1
        elif player_id is None:
            player_id = self._guest_numbers.take(negative=self.logins.is_guarded)
        if (session := self._sessions.get(player_id)) and session.end_reason:
            self._leave(session, session.end_reason)
        if session := self._sessions.get(player_id):
            session.caller.data.update(login.caller.data)
            self._attach(session, login, Resumed(session.caller, new_login=True))
            return
        if len(self._sessions) >= self._context.limits.max_connections:
            login.connection.end(_FULL, send_bye=True)
            return
        session, caller = login.session, login.caller
        caller.id, session.avatars = player_id, self.avatars
        caller.entity = caller.entity or self.avatars.of(player_id)
        if login.trusted:
            self.local = caller
        self._sessions[player_id] = session
        self._attach(session, login, Joined(caller))

    def _resume(self, login: Login, token: str) -> bool:
        if self.match_id and '.' in token and not token.startswith(f'{self.match_id}.'):
            self.logins.turn_away(login, _MATCH_ENDED)
            return False
        session = self._by_token.get(token)
        if session is None or session.end_reason:
            return False
        self._attach(session, login, Resumed(session.caller))
        return True

    def _attach(self, session: Session, login: Login, event: Joined | Resumed) -> None:
        caller, limits = session.caller, self._context.limits
        old, session.connection, caller.address = session.connection, login.connection, login.caller.address
        login.connection.running = session.running
        self._by_token.pop(session.token, None)
        session.token = (f'{self.match_id}.' if self.match_id else '') + secrets.token_urlsafe(24)
        if tap := self._context.tap:
            session.token = tap.sample(f'token {caller.id}', session.token)
        session.sent_entity = session.postponed = None
        self._by_token[session.token] = session
        facts = {
            'tick_rate': self._time.rate,
            'max_message_bytes': limits.max_message_bytes,
            'reconnect_seconds': limits.reconnect_seconds,
        }
        if login.protocol > 1:
            facts['protocol'] = login.protocol
        login.connection.protocol = login.protocol
        first = [wire.pack('welcome', caller.id, session.token, isinstance(event, Resumed), facts)]
        if login.protocol > 1 and not login.trusted:  # the manager's own client gets no state
            login.connection.numbers = self._numbering.current()
            first.append(login.connection.numbers.message)
        login.connection.greet(first)
        if old:
            old.end(RemoteError('The same player has connected from elsewhere.', 'replaced'), send_bye=True)
        self._context.emit(event)

    def _drop(self, session: Session, error: RemoteError) -> None:
        session.deadline = self._context.clock.now + self._context.limits.reconnect_seconds
        self._disconnect(session, error)
        if not session.moving:
            self._context.emit(Dropped(session.caller))

    def _leave(self, session: Session, error: RemoteError) -> None:
        if self._sessions.get(session.caller.id) is session:
            del self._sessions[session.caller.id], self._by_token[session.token]
            self._disconnect(session, error)
            self._context.emit(Left(session.caller, cast(Any, error.code)))
            session.avatars = None

    def _disconnect(self, session: Session, error: RemoteError) -> None:
        connection, session.connection = session.connection, None
        if connection:
            connection.end(error, send_bye=True)


_MATCH_ENDED = RemoteError('The match has ended.', 'missing')
_FULL = RemoteError('The server is full.', 'full')
_SHUTDOWN = RemoteError('The server is shutting down.', 'shutdown')
