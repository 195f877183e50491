"""`Connection`: messages, calls and replies over one link. Both sides use it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..base.errors import UsageError
from ..base.runner import Runner
from ..base.scope import Handle
from ..base.time import EPSILON, checked_amount
from ..event.events import Events
from ..sched.future import Future
from ..sched.tick import TickScheduler
from . import wire
from .clock import NetworkClock
from .contract import Contract
from .errors import CallTimeout, ConnectionLost, ProtocolError, Refused, RemoteError
from .inbox import Inbox, MeteredInbox
from .limits import Limits
from .link import Link
from .numbering import NO_NUMBERS
from .room_errors import MatchEnded, bye_for
from .signature import Signature

if TYPE_CHECKING:
    from .caller import Caller
    from .tap import NetworkTap

_MAX_TEXT_BYTES = 1000
_MAX_UNKNOWN_NAMES = 10


@dataclass
class RpcContext:
    """The state that all the connections of one manager share."""

    contract: Contract
    limits: Limits
    clock: NetworkClock
    runner: Runner
    events: Events
    ticks: TickScheduler
    counts: Counter[str] = field(default_factory=Counter)
    """The totals of 'bytes_sent', 'bytes_received', 'calls' and 'refused_calls'."""
    caller: Any = None
    """The sender of the message that is being handled."""
    unknown_names: set[str] = field(default_factory=set)
    """The unknown method names that have been logged separately."""
    tap: NetworkTap | None = None
    handlers: dict[str, Callable[[Connection, list[Any], Caller | None], object]] = field(default_factory=dict)
    """By op, for `wire.TIMING_OPS`. Each gets the whole message, and may raise `ProtocolError`."""
    event_holders: dict[type, Callable[[Any], object]] = field(default_factory=dict)
    """By class: what takes an event that has arrived, in place of `emit`."""

    def emit(self, event: Any) -> None:
        """Emits an event that the other side caused. A listener's error is logged, so that it can't stop the tick."""
        try:
            self.events.emit(event)
        except Exception as error:
            self.runner.report(error, f'A listener of {type(event).__name__}')


class Connection:
    """Sends and handles the messages of one link. Call ids are per connection, so no other peer can forge a reply."""

    def __init__(self, context: RpcContext, side: str, link: Link | None = None) -> None:
        self.link = link
        """None on a client that hasn't started to connect. Messages wait until it does."""
        self.max_bytes: float = math.inf
        """The largest frame that the other side accepts."""
        self.ahead: list[bytes] = []
        """Messages to send first in this tick, so that state arrives before the replies that refer to it."""
        self.numbers = NO_NUMBERS
        """Those of the latest schema that the server has sent on this connection."""
        self.ended = False
        self.running: list[Future[Any]] = []
        """The other side's calls whose handlers haven't finished."""
        self._context, self._side = context, side
        share = getattr(link, 'share', None)  # only a socket's link has one
        self._inbox = MeteredInbox(context.counts, context.limits, share) if side == 'server' else Inbox(context.counts)
        self._outbox: list[bytes] = []
        self._burst = 0  # the size of the largest flush that may not have been delivered yet
        self._greeting_bytes = 0
        self._last_backlog = 0  # includes everything written since it was measured
        self._kept_up_at = context.clock.now
        self._last_id = 0
        self._asked: dict[int, tuple[Future[Any], Signature | None]] = {}

    @property
    def protocol(self) -> int:
        """The protocol that the two sides agreed on. It is 1 until the `welcome`, and never changes after it."""
        return self._inbox.protocol

    @protocol.setter
    def protocol(self, protocol: int) -> None:
        self._inbox.protocol = protocol

    # Sending

    def send(self, message: bytes) -> None:
        if not wire.fits(message, self.max_bytes):
            raise UsageError(f'The message has {len(message):,} bytes, and MAX_MESSAGE_BYTES is {self.max_bytes:,}.')
        if self._side == 'client':
            wire.check_sendable(message)
        if not self.ended:
            self._outbox.append(message)

    def invoke(
        self, name: str, args: list[Any], kwargs: dict[str, Any], signature: Signature | None, timeout: float
    ) -> Future[Any]:
        seconds = checked_amount(timeout, 'timeout', positive=True)
        if self.ended:
            return not_connected(name)
        call_id = self._last_id = self._last_id + 1
        self.send(wire.pack('call', call_id, name, args, kwargs))
        context = self._context
        deadline = context.clock.now + seconds
        timer: Handle

        def wait(left: float) -> Handle:
            assert context.runner.root is not None
            # The future may outlive the subsystem that asked, and must still settle.
            return context.runner.root.own(context.ticks.run_timeout(time_out, left, always=True))

        def time_out() -> None:
            nonlocal timer
            if (left := deadline - context.clock.now) > EPSILON:  # the ticks ran faster than real time
                timer = wait(left)
            else:
                self.settle(future, None, CallTimeout(f'{name} gave no reply in {seconds:g} s.'))

        def stop() -> None:
            timer.cancel()
            del self._asked[call_id]

        future: Future[Any] = Future(name, stop=stop, _runner=context.runner)
        self._asked[call_id] = future, signature
        timer = wait(seconds)
        return future

    def flush(self, shortened: dict[bytes, bytes] | None = None) -> None:
        """Sends the queued messages. A server's connections share `shortened`, so that a broadcast is numbered once."""
        messages, self.ahead = self.ahead, []
        if self._outbox:
            queued, self._outbox = self._outbox, []
            if self.numbers is not NO_NUMBERS:
                known, shorten = {} if shortened is None else shortened, self.numbers.shortened
                queued = [known.get(message) or known.setdefault(message, shorten(message)) for message in queued]
            messages += queued
        if messages:
            self._burst = max(self._burst, self._greeting_bytes + self.write(messages))
            self._greeting_bytes = 0

    def greet(self, messages: list[bytes]) -> None:
        """Sends the welcome and the schema now. For back-pressure, they count as a part of the first flush."""
        self._burst = self._greeting_bytes = self.write(messages)

    def write(self, messages: list[bytes]) -> int:
        """Sends the messages now, before any that are queued. Returns the number of bytes."""
        assert self.link is not None
        if self.numbers is not NO_NUMBERS and len(messages) < 16 and self.max_bytes == math.inf:
            frames: Iterable[bytes] = [wire.short_frame(messages)]
        else:
            frames = wire.frames(messages, self.max_bytes)
        size = 0
        for frame in frames:
            size += len(frame)
            self.link.send(frame)
        self._context.counts['bytes_sent'] += size
        self._last_backlog += size
        return size

    def is_too_far_behind(self) -> bool:
        """Whether the other side has too much unread data. Call it once in each tick.

        One tick's messages, such as the first state, may be of any size, as long as the other side keeps reading.
        """
        if self.link is None:
            return False
        backlog, limits, now = self.link.backlog, self._context.limits, self._context.clock.now
        if backlog <= limits.max_queued_bytes or backlog < self._last_backlog:
            self._kept_up_at = now
        self._burst, self._last_backlog = min(self._burst, backlog), backlog
        return backlog > limits.max_queued_bytes + self._burst or now - self._kept_up_at > limits.login_seconds

    def end(self, error: RemoteError, *, send_bye: bool) -> None:
        """Closes the link, and fails the calls that wait for replies. With `send_bye`, it first sends a `bye`."""
        if self.ended:
            return
        self.ended = True
        if self.link:
            if send_bye and isinstance(error, MatchEnded):
                self.write([wire.pack(*bye_for(error))])
            elif send_bye:
                self.write([wire.pack('bye', error.code, _truncated(error, 4 * _MAX_TEXT_BYTES))])
            self.link.close()
        self._inbox.close()
        self._outbox.clear()
        for future, _ in list(self._asked.values()):
            self.settle(future, None, ConnectionLost(f'{future.name} got no reply: {error}'))

    # Receiving

    def messages(self, seconds: float = 0) -> Iterator[list[Any]]:
        """Yields the known messages that have arrived. A server passes the elapsed `seconds`, for its rate limit."""
        assert self.link is not None
        return self._inbox.read(self.link, seconds)

    @property
    def is_drained(self) -> bool:
        """Whether `messages` last stopped because none were left, and not because of the rate limit."""
        return self._inbox.is_drained

    def handle(self, message: list[Any], caller: Caller | None) -> None:
        """Handles a call, a reply, an event, or a message for one of the context's handlers."""
        context, op = self._context, message[0]
        context.caller = caller
        try:
            if op == 'call':
                name = message[2] if type(message[2]) is str else self.numbers.method_name(message[2])
                self._on_call(caller, message[1], name, message[3], message[4])
            elif op in ('result', 'error'):
                self._on_reply(message)
            elif op == 'event':
                self._on_event(*(message[1:4] if type(message[1]) is str else self.numbers.event(*message[1:3])))
            elif op in wire.TIMING_OPS[self._side]:
                if handler := context.handlers.get(op):
                    handler(self, message, caller)
            else:
                raise ProtocolError(f'A {op!r} message was not expected now.')
        finally:
            context.caller = None

    def _on_call(self, caller: object, call_id: int | None, name: str, args: list[Any], kwargs: dict[str, Any]) -> None:
        context = self._context
        context.counts['calls'] += 1
        handler = context.contract.handler(name, self._side)

        def answer(result: Any, error: RemoteError | None) -> None:
            if error is None and call_id is not None:
                assert handler is not None
                try:
                    self.send(wire.pack('result', call_id, handler.signature.encode_result(result)))
                except Exception as failure:
                    error = handler.fit_to_show(failure)
            if error is not None:
                self.refuse(call_id, name, error)

        if handler is None:
            answer(None, RemoteError(f'There is no remote method {name[:80]!r} on the {self._side}.', 'unknown'))
        elif len(self.running) >= context.limits.max_pending_calls:
            answer(None, RemoteError(f'{len(self.running)} earlier calls are still running.', 'busy'))
        elif pending := handler.run(caller, args, kwargs, answer):
            self.running.append(pending)
            pending.add_done_callback(self.running.remove)

    def refuse(self, call_id: int | None, name: str, error: RemoteError) -> None:
        """Answers a call with an error. Without a `call_id`, it logs the sender's mistake instead."""
        self._context.counts['refused_calls'] += 1
        if call_id is not None:
            room = int(min(_MAX_TEXT_BYTES, self.max_bytes / 2))
            self.send(wire.pack('error', call_id, error.code, _truncated(error, room)))
        elif error.code in ('unknown', 'arguments', 'busy'):
            self._log_mistake(name, error_from(error.code, str(error)))

    def _log_mistake(self, name: str, error: RemoteError) -> None:
        """Logs a failed one-way message, because no reply will report it.

        Repeats of one label are grouped in the log. The number of labels is limited, so a client can't flood it.
        """
        context, label = self._context, f'A one-way message to {name[:80]!r} ({error.code})'
        if error.code == 'unknown' and label not in context.unknown_names:
            if len(context.unknown_names) < _MAX_UNKNOWN_NAMES:
                context.unknown_names.add(label)
                error = RemoteError(f'{error} {context.contract.hint(name).strip()}'.strip(), error.code)
            else:
                label = 'A one-way message'
        context.runner.report(error, label)

    def _on_reply(self, message: list[Any]) -> None:
        if message[1] not in self._asked:  # timed out, cancelled, or never asked
            return
        future, signature = self._asked[message[1]]
        if message[0] == 'error':
            failure = error_from(*message[2:4])
            if failure.code == 'unknown' and signature is None:
                failure = RemoteError(f'{failure}{self._context.contract.hint(future.name)}', failure.code)
            self.settle(future, None, failure)
            return
        try:
            result = (
                signature.decode_result(message[2]) if signature else self._context.contract.codec.decode(message[2])
            )
        except Exception as error:  # a validator may raise anything
            self.settle(future, None, RemoteError(f'{future.name} gave a wrong result: {error}', 'result'))
        else:
            self.settle(future, result, None)

    def _on_event(self, name: str, data: Any, origins: object = None) -> None:
        try:
            event = self._context.contract.events.decode(self._side, name, data, origins)
        except Exception as error:
            self.refuse(None, name, RemoteError(f'The event {name[:80]!r}: {error}', 'arguments'))
        else:
            if event is not None:
                self._context.event_holders.get(type(event), self._context.emit)(event)

    def settle(self, future: Future[Any], result: Any, error: RemoteError | None) -> None:
        if future.done():
            return
        try:
            future.set_exception(error) if error else future.set_result(result)
        except Exception as failure:
            self._context.runner.report(failure, f'A callback of {future.name}')


def error_from(code: str, message: str) -> RemoteError:
    """Builds an error from the other side's code and message, and makes the text safe to print."""
    text = ''.join(c if c.isprintable() else ' ' for c in message[:_MAX_TEXT_BYTES])
    return Refused(text) if code == 'refused' else RemoteError(text, code if code.isidentifier() else 'failed')


def _truncated(error: RemoteError, max_bytes: int) -> str:
    """Returns the error's message as valid UTF-8 text of at most `max_bytes`."""
    return str(error).encode(errors='replace')[:max_bytes].decode(errors='ignore')


def not_connected(name: str) -> Future[Any]:
    future: Future[Any] = Future(name)
    future.set_exception(ConnectionLost(f'{name} was not sent: there is no connection.'))
    return future
