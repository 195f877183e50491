"""`Endpoint`: the internals of `Rpc`, which marks, hosts and rooms also use."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Any

from ..base.checkpoints import OnCheckpointRestored
from ..base.errors import UsageError
from ..base.runner import Runner
from ..base.save_history import SaveHistory
from ..base.service import Service
from ..core.discovery.catalog import Catalog
from ..core.manager import SubsystemManager
from ..sched.task import Slot
from . import wire
from .avatars import Avatars
from .caller import Caller
from .client import ClientSide
from .clock import NetworkClock
from .connection import Connection, RpcContext
from .contract import Contract, Exposed
from .guests import GuestNumbers
from .limits import Limits
from .link import MemoryLink
from .logins import check_guards
from .prediction.driver import Driver
from .prediction.inputs import Inputs
from .prediction.predictor import Predictor
from .prediction.views import Views
from .replication.replica import Replica, replicated_schema
from .replication.replication import Replication
from .server import ServerSide


@Service
class Endpoint:
    """Runs a manager's server, its client or both, at the start and the end of each tick."""

    def __init__(self, manager: SubsystemManager, runner: Runner, catalog: Catalog, saves: SaveHistory) -> None:
        if manager.running:
            check_guards(catalog)
        self.limits = Limits.from_conf(manager.conf)
        self.clock = NetworkClock(manager.time, manager.conf['MAX_CATCH_UP'])
        self.contract = Contract(catalog, manager.events, Exposed, Caller)  # type: ignore[type-abstract]
        self.contract.schemas.append(lambda: replicated_schema(manager.world, catalog))
        self.shared = RpcContext(self.contract, self.limits, self.clock, runner, manager.events, manager.tick_sched)
        self._replica = manager.get(Replica)
        self._inputs, self._views = Inputs(manager.world, self.contract.codec), Views(manager)
        self.server: ServerSide | None = None
        self.driver: Driver | None = None
        self._predictor: Predictor | None = None
        handlers = self.shared.handlers
        handlers['ping'] = self._on_ping
        if manager.side != 'client':
            avatars = Avatars(manager.world)
            numbers = GuestNumbers(avatars, saves, has_own_player=manager.side == 'both')
            server = self.server = ServerSide(
                self.shared, manager.time, avatars, numbers, manager.get(Replication).send_changes
            )
            manager.CLEARED.on(lambda _: server.find_avatars())
            self.driver = Driver(manager, server, self._inputs)
            handlers |= {'input': self.driver.on_input, 'view': self.driver.on_view}
        self.client = ClientSide(self.shared, self._replica.apply_state) if manager.side != 'server' else None
        if self.client and not self.server:
            self._predictor = Predictor(manager, self.client, self._inputs)
            handlers['ack'] = self._predictor.on_ack
        self._manager = manager
        self._loop_back = manager.side == 'both'
        manager.tick_sched.add_task(self._receive, Slot.Receive, always=True)
        manager.tick_sched.add_task(self._send, Slot.Send, always=True)
        manager.PRELOADED.on(lambda _: self.contract.own_schema())  # so a mistake fails the boot, not a login
        manager.PRELOADED.on(lambda _: check_guards(catalog))
        manager.RELOADED.on(lambda _: self._replica.rewrite())
        manager.STOPPING.on(self._close)

    @OnCheckpointRestored()
    def _find_avatars(self) -> None:
        if self.server:
            self.server.find_avatars()

    def on_load(self) -> None:
        if self.server:
            self.server.on_load()
        if self.driver:
            self.driver.on_load()

    def forget_classes(self) -> None:
        self.contract.forget_classes()
        self._inputs.forget_classes()
        if self._predictor:
            self._predictor.start_afresh()

    def connection_for_call(self, client: ClientSide) -> Connection | None:
        """Returns where a client's call or event goes, or None if a pass that runs again has sent it already."""
        if self.shared.runner.repeating is not None:
            return None
        if self._predictor:
            self._views.send(client.connection, self._predictor.last_step)
        return client.connection

    def seat_own_player(self) -> None:
        """Joins the manager's own player, once. It waits for the boot to end, so every subsystem gets `Joined`."""
        server, client = self.server, self.client
        if self._loop_back and server and client and self._manager.running:
            self._loop_back = False
            link = MemoryLink()
            server.accept(link.other, trusted=True)
            client.connect(lambda: link, None)
            server.receive()
            client.receive()

    def _receive(self, dt: float) -> None:
        self.clock.tick()
        if self.server and self.client:
            self.seat_own_player()
            self.client.send()  # so that a call made between ticks is answered within the next
        if self.server and self.driver and self._inputs.classes:
            self.driver.begin_tick()
            self.server.receive()
            self.driver.take_inputs()
        elif self.server:
            self.server.receive()
        if self.client:
            with self._predictor.receiving() if self._predictor and self._inputs.classes else nullcontext():
                self.client.receive()
                self._replica.restore_missing()

    def _send(self, dt: float) -> None:
        if self._predictor:
            try:
                self._predictor.send(self._views)
            except UsageError as error:  # a bad input must not hold up the other messages
                if not self.shared.runner.survives(error, 'Sending the input'):
                    raise
        if self.driver:
            self.driver.acknowledge()
        if self.server:
            self.server.send()
        if self.client:
            if self.server:
                self.client.receive()
            self.client.send()

    def _on_ping(self, connection: Connection, message: list[Any], caller: Caller | None) -> None:
        if caller is None and message[2:3] == [True]:
            self._views.asked_by = connection
        connection.write([wire.pack('pong', message[1], self._manager.time.uptime)])

    def _close(self, manager: SubsystemManager) -> None:
        if self.server:
            self.server.close()
        if self.client:
            self.client.disconnect()
