"""`Views`: a client tells the server which tick is on its screen, and how far it has predicted."""

from __future__ import annotations

from ...core.manager import SubsystemManager
from .. import wire
from ..connection import Connection
from ..replication.replica import Replica
from ..replication.timeline import Timeline


class Views:
    def __init__(self, manager: SubsystemManager) -> None:
        self.asked_by: Connection | None = None
        """The connection, if its server compensates for lag."""
        self._manager, self._replica = manager, manager.get(Replica)
        self._sent: object = None

    @property
    def tick(self) -> float:
        """A client that doesn't interpolate, such as a bot, sees the latest state."""
        timeline = self._manager.built(Timeline)
        return min(timeline.server_tick, self._replica.tick) if timeline else self._replica.tick

    def send(self, connection: Connection, last_step: int | None) -> None:
        """Call it before a call or an event is sent."""
        if connection is self.asked_by or last_step is not None:
            view = connection, self.tick, last_step
            if view != self._sent:
                self._sent = view
                connection.send(wire.pack('view', *view[1:]))
