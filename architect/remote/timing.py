"""`Timing`: the round-trip time, and the server's clock."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from ..base.errors import UsageError
from ..base.internal import internal
from ..base.service import Service
from ..core.manager import SubsystemManager
from ..sched.task import Slot
from . import wire
from .caller import Caller
from .connection import Connection
from .endpoint import Endpoint
from .errors import ProtocolError

_SAMPLES = 5


@dataclass
class _Peer:
    next_ping: float = 0.0
    asked: deque[int] = field(default_factory=lambda: deque(maxlen=_SAMPLES))
    round_trips: deque[float] = field(default_factory=lambda: deque(maxlen=_SAMPLES))
    offsets: deque[float] = field(default_factory=lambda: deque(maxlen=_SAMPLES))
    """Its clock minus ours."""


@Service
class Timing:
    """The service that measures the network's delay. Once a game has asked for it, it pings once a second."""

    def __init__(self, manager: SubsystemManager, endpoint: Endpoint) -> None:
        self._time, self._endpoint = manager.time, endpoint
        self._peers: dict[Connection, _Peer] = {}
        self._wants_views = False
        endpoint.shared.handlers['pong'] = self._on_pong
        manager.tick_sched.add_task(self._ping, Slot.Send, always=True)

    def round_trip(self, caller: Caller | None = None) -> float:
        """Returns the seconds that a message takes to go to the other side and back. On a server, name the player.

        It is the median of the last five pings, and includes their wait for each side's next tick. It is 0 until a ping
        has returned, which one never does over protocol 1. Raises `UsageError` on a server without a `caller`.
        """
        if caller is None and self._endpoint.client is None:
            raise UsageError('A server has a round trip for each player.\n  Write timing.round_trip(caller).')
        peer = self._peer(caller)
        return median(peer.round_trips) if peer.round_trips else 0.0

    @property
    def server_time(self) -> float:
        """The server's `time.uptime` at this moment. A client's is an estimate, and its own until a ping returns."""
        offsets = self._peer(None).offsets
        return self._time.uptime + self._time.alpha * self._time.step + (median(offsets) if offsets else 0.0)

    @internal
    def ask_for_views(self) -> None:
        """Makes each ping ask the client to say which tick is on its screen."""
        self._wants_views = True

    def _peer(self, caller: Caller | None) -> _Peer:
        client = self._endpoint.client
        connection = caller.connection if caller else client.connection if client else None
        return (connection and self._peers.get(connection)) or _Peer()

    def _connections(self) -> list[Connection]:
        server, client = self._endpoint.server, self._endpoint.client
        if server:
            return [each.connection for each in server.callers if each.connection and each is not server.local]
        return [client.connection] if client and client.state == 'connected' else []

    def _ping(self, dt: float) -> None:
        # Counted in ticks, so that a replay measures what the recorded run did.
        tick = self._time.all_ticks
        self._peers = {each: self._peers.get(each) or _Peer() for each in self._connections() if each.protocol > 1}
        for connection, peer in self._peers.items():
            if tick >= peer.next_ping:
                peer.next_ping = tick + self._time.rate
                peer.asked.append(tick)
                connection.write([wire.pack('ping', tick, True) if self._wants_views else wire.pack('ping', tick)])

    def _on_pong(self, connection: Connection, message: list[Any], caller: Caller | None) -> None:
        tick, clock = message[1:3]
        if not math.isfinite(clock):
            raise ProtocolError('A clock must be a finite number.')
        if (peer := self._peers.get(connection)) and tick in peer.asked:
            peer.asked.remove(tick)
            round_trip = (self._time.all_ticks - tick) * self._time.step
            peer.round_trips.append(round_trip)
            peer.offsets.append(clock + round_trip / 2 - self._time.uptime)
