"""`MinecraftGame`: the commands and subscriptions of one connected game."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ... import ArchitectError, Future
from ...remote import Link
from . import protocol
from .protocol import Body, Complaints, GameFrame, printable

MAX_UNANSWERED = 100
"""The game rejects any command beyond these."""
MAX_QUEUED = 100_000

_FRAMES_PER_TICK = 1000
_LOST_SECONDS = 30
"""A command that has timed out may still be waiting in the game. It counts against the limit for this much longer."""
_SILENT_SECONDS = 120


class MinecraftError(ArchitectError):
    """A command failed. `code` is the game's status code, or None if the game gave no answer."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class MinecraftTimeout(MinecraftError, TimeoutError):
    """The game did not answer a command in time. It may still run the command."""


@dataclass(frozen=True, eq=False)
class MinecraftGame:
    """One connected game. Pass it as `game=` to send a command to that game only."""

    address: str
    """Its network address, for logs."""


@dataclass(slots=True)
class _Request:
    line: str
    timeout: float
    since: float
    """When it was queued, and later when it was sent."""
    future: Future[Body]

    def fail(self, cause: str, kind: type[MinecraftError] = MinecraftError, code: int | None = None) -> None:
        if not self.future.done():
            self.future.set_exception(kind(f'The Minecraft command {self.line[:80]!r} {cause}', code))


class GameSession:
    """Speaks the protocol with one game. `clock` gives the seconds that timeouts are counted in."""

    def __init__(self, link: Link, clock: Callable[[], float], command_version: int) -> None:
        self.game, self.clock = MinecraftGame(link.address), clock
        self.has_ended = False
        self._link, self._version = link, command_version
        self._queued: deque[_Request] = deque()
        self._sent: dict[str, _Request] = {}
        self._subscribed: set[str] = set()
        self._shortest_timeout = math.inf  # of the queued commands
        self._answered_at = clock()
        self._silent_since = math.inf  # since when it has owed an answer, and sent nothing
        self._complaints = Complaints()

    def subscribe(self, name: str) -> None:
        if name not in self._subscribed:
            self._subscribed.add(name)
            self._link.send(protocol.request('subscribe', {'eventName': name})[1])

    def run(self, line: str, timeout: float, *, first: bool = False) -> Future[Body]:
        """Sends a command, or queues it while the game has too many. With `first`, it goes ahead of the queue."""
        request = _Request(line, timeout, self.clock(), Future('A Minecraft command'))
        if len(self._queued) >= MAX_QUEUED:
            request.fail(f'was not sent, because {MAX_QUEUED:,} are waiting already.')
        else:
            self._queued.appendleft(request) if first else self._queued.append(request)
            self._shortest_timeout = min(self._shortest_timeout, timeout)
            self._send_queued()
        return request.future

    def events(self) -> Iterator[tuple[str, Body]]:
        """Handles the frames that have arrived, and yields the name and body of each event among them."""
        was_closed = self._link.closed  # read first, so that no frame can arrive unseen in between
        for _ in range(_FRAMES_PER_TICK):
            if (data := self._link.receive()) is None:
                self.has_ended = was_closed or self._is_silent()
                self._expire()
                break
            self._silent_since = math.inf
            try:
                frame = protocol.parse(data)
            except ValueError as error:
                self.complain('a malformed frame', error)
                continue
            body = frame.body or {}
            if frame.header.message_purpose == 'event':
                yield frame.header.event_name or str(body.get('eventName')), body  # old games name it in the body
            else:
                self._on_answer(frame, body)
        self._send_queued()

    def complain(self, what: str, why: object) -> None:
        self._complaints.add('Minecraft at %s sent %s, which was ignored: %s', self.game.address, what, why)

    def close(self) -> list[Future[Body]]:
        """Closes the link, and returns the futures of the commands that will now get no answer."""
        self._link.close()
        return [request.future for request in (*self._sent.values(), *self._queued) if not request.future.done()]

    def _on_answer(self, frame: GameFrame, body: Body) -> None:
        is_error, message = frame.header.message_purpose == 'error', printable(body.get('statusMessage', ''))
        if request := self._sent.pop(frame.header.request_id, None):
            self._answered_at = self.clock()
            code = code if type(code := body.get('statusCode')) is int else None
            if is_error or (code or 0) < 0:
                request.fail(f'failed: {message}', code=code)
            elif not request.future.done():
                request.future.set_result(body)
        elif is_error:
            self._complaints.add('Minecraft at %s reports an error: %s', self.game.address, message)

    def _send_queued(self) -> None:
        while self._queued and len(self._sent) < MAX_UNANSWERED:
            request = self._queued.popleft()
            if not request.future.done():
                request_id, frame = protocol.command_request(request.line, self._version)
                request.since, self._sent[request_id] = self.clock(), request
                self._link.send(frame)

    def _expire(self) -> None:
        now = self.clock()
        for request_id, request in list(self._sent.items()):
            if now - request.since >= request.timeout + _LOST_SECONDS:
                del self._sent[request_id]
            if now - request.since >= request.timeout:
                request.fail(f'got no reply in {request.timeout:g} s.', MinecraftTimeout)
        # A long queue is no fault while it moves. So a queued command's time starts again with each answer.
        if now - self._answered_at >= self._shortest_timeout:
            for request in list(self._queued):
                if now - max(request.since, self._answered_at) >= request.timeout:
                    request.fail(
                        f'was not sent: the game has not answered for {request.timeout:g} s.', MinecraftTimeout
                    )
            self._queued = deque(request for request in self._queued if not request.future.done())
            self._shortest_timeout = min((request.timeout for request in self._queued), default=math.inf)

    def _is_silent(self) -> bool:
        if self._sent:
            self._silent_since = min(self._silent_since, self.clock())
        if is_silent := self.clock() - self._silent_since >= _SILENT_SECONDS:
            message = 'Minecraft at %s has not answered for %s s, so it was disconnected.'
            self._complaints.add(message, self.game.address, _SILENT_SECONDS)
        return is_silent
