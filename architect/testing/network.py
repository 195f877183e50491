"""`connect` and `Cable`: a server and its clients in one process, with the real codec."""

from __future__ import annotations

import math
import random
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from ..base.errors import UsageError
from ..base.internal import internal
from ..base.time import EPSILON, Time, checked_amount
from ..core.manager import SubsystemManager
from ..remote import Caller, Rpc
from ..sched.future import Future

_MAX_TICKS_TO_JOIN = 1000


class Cable:
    """A simulated connection between a client and its server, as `connect` returns it.

    As with TCP, frames keep their order, and a lost frame breaks the connection.
    """

    def __init__(
        self,
        server: SubsystemManager,
        client: SubsystemManager,
        credentials: Any,
        latency: float,
        loss: float,
        jitter: float = 0.0,
    ) -> None:
        self.server = server
        """The server's manager. To simulate a restart, set it to the new manager, and the client reconnects to that."""
        self.client = client
        self.latency = checked_amount(latency, 'latency')
        """The delay each way in seconds, rounded up to the receiver's ticks. If above 0, it is at least two ticks."""
        self.loss = checked_amount(loss, 'loss')
        """The probability that a frame is lost, which also breaks the connection."""
        self.jitter = checked_amount(jitter, 'jitter')
        """The most seconds that are added at random to each frame's delay."""
        self.frames: list[tuple[str, bytes]] | None = None
        """Set it to a list to record each frame, together with its receiver: 'server' or 'client'."""
        self._rng = random.Random(f'{server.seed} {len(server.get(Rpc).callers)}')
        self._down = False
        self._ends: tuple[_CableEnd, ...] = ()
        self.joined = client.get(Rpc).connect(self._new_link, credentials=credentials)
        """The future of the first login."""

    @property
    def caller(self) -> Caller:
        """The server's `Caller` for this client. Raises `UsageError` if the client is not in the game."""
        player = self.client.get(Rpc).id
        for caller in self.server.get(Rpc).callers:
            if caller.id == player:
                return caller
        raise UsageError('This client is not in the game.')

    def tick(self, n: int = 1) -> None:
        """Ticks the client and then the server, `n` times. A call and its reply take two rounds."""
        for _ in range(n):
            for manager in (self.client, self.server):
                if manager.running:
                    manager.tick()

    def result(self, future: Future[Any], ticks: int = _MAX_TICKS_TO_JOIN) -> Any:
        """Ticks until the future is done, at most `ticks` times, and returns `future.result()`.

        Raises the future's error if it failed, and `InvalidStateError` if it is still pending.
        """
        for _ in range(ticks):
            if future.done():
                break
            self.tick()
        return future.result()

    def drop(self, *, server_notices: bool = True) -> None:
        """Breaks the connection, and loses the frames in transit. The client reconnects automatically.

        With `server_notices=False`, only the client's end is closed.
        """
        for end in self._ends if server_notices else self._ends[:1]:
            end.closed = True
            end.arriving.clear()

    def unplug(self) -> None:
        """Breaks the connection, and makes every attempt to reconnect fail until `plug_in`."""
        self._down = True
        self.drop()

    def plug_in(self) -> None:
        """Lets the client reconnect after `unplug`."""
        self._down = False

    def _new_link(self) -> _CableEnd:
        near, far = self._ends = (
            _CableEnd(self, self.client.time, partial(self._carries, 'server')),
            _CableEnd(self, self.server.time, partial(self._carries, 'client')),
        )
        near.other, far.other = far, near
        if self._down or not self.server.running:
            near.closed = True
        else:
            self.server.get(Rpc).accept(far)
        return near

    @internal
    def random_delay(self, step: float) -> float:
        """It is whole ticks, and rounded at random, so that jitter of less than a tick delays only some frames."""
        return self.jitter and int(self._rng.uniform(0, self.jitter) / step + self._rng.random()) * step

    def _carries(self, to: str, frame: bytes) -> bool:
        if self.frames is not None:
            self.frames.append((to, frame))
        if self.loss and self._rng.random() < self.loss:
            self.drop()
            return False
        return True


class _CableEnd:
    address = 'memory'
    failure = ''
    other: _CableEnd

    def __init__(self, cable: Cable, time: Time, carries: Callable[[bytes], bool]) -> None:
        self.arriving: deque[tuple[float, bytes]] = deque()
        self._cable, self._time, self._carries = cable, time, carries
        self.closes_at = math.inf

    @property
    def closed(self) -> bool:
        return self._time.uptime + EPSILON >= self.closes_at

    @closed.setter
    def closed(self, closed: bool) -> None:
        self.closes_at = 0 if closed else math.inf

    @property
    def backlog(self) -> int:
        return sum(len(frame) for _, frame in self.other.arriving)

    def send(self, frame: bytes) -> None:
        if not self.closed and self._carries(frame) and not self.other.closed:
            self.other.arriving.append((self.other.next_arrival(), frame))

    def receive(self) -> bytes | None:
        is_due = self.arriving and self.arriving[0][0] <= self._time.uptime + EPSILON
        return self.arriving.popleft()[1] if is_due else None

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self.other.closes_at = min(self.other.closes_at, self.other.next_arrival())

    def next_arrival(self) -> float:
        # Even with no latency a frame is read only in the receiver's next tick, so one step would change nothing.
        delay = self._cable.latency and max(self._cable.latency, 2 * self._time.step)
        delay += self._cable.random_delay(self._time.step)
        return max(self._time.uptime + delay, self.arriving[-1][0] if self.arriving else 0)


def connect(
    server: SubsystemManager,
    client: SubsystemManager,
    *,
    credentials: Any = None,
    latency: float = 0.0,
    loss: float = 0.0,
    jitter: float = 0.0,
    wait: bool = True,
) -> Cable:
    """Connects a client to a server in memory, and returns the `Cable`.

    With `wait`, both tick until the client has joined and has the state, and a failed login raises its `RemoteError`.
    Raises `UsageError` if the server is not running, or the two managers are swapped.
    """
    if server.side == 'client' and client.side != 'client':
        raise UsageError('connect was given the client first.\n  Write connect(server, client).')
    if not server.running:
        raise UsageError('The server is not running.\n  Connect after its boot, such as on its first tick.')
    cable = Cable(server, client, credentials, latency, loss, jitter)
    if wait:
        round_trip = math.ceil((cable.latency + cable.jitter) * (server.time.rate + client.time.rate))
        cable.result(cable.joined, _MAX_TICKS_TO_JOIN + round_trip)
    return cable
