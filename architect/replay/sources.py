"""Connecting a tap to everything that a manager reads from outside. A recording and a replay do it alike."""

from collections.abc import Callable

from ..base.runner import Runner, running
from ..base.save_history import SaveHistory
from ..core.discovery.catalog import Catalog
from ..core.manager import SubsystemManager
from ..persistent.database import DatabaseOpener
from ..remote import Rpc
from ..remote.endpoint import Endpoint
from ..sched.offloads import Offloads
from .format import Build, Connect, Load
from .network import LinkTap
from .offloads import OffloadTap
from .stores import TappedOpener, tap_loads
from .tap import Tap

SERVICES: dict[str, type] = {'Endpoint': Endpoint, 'Rpc': Rpc}
"""The moment at which one of these is built decides the order of tasks, or when the own player joins."""


def connect(tap: Tap, manager: SubsystemManager, on_step: Callable[[Build | Connect | Load], object]) -> None:
    """Taps the sources, and calls `on_step` when the host uses one. What the game itself does, it will do again."""
    runner, watch = manager.get(Runner), manager.root_scope.provider.watch

    def note(step: Build | Connect | Load) -> None:
        if running.get() is not runner:
            on_step(step)

    manager.provide(Tap, tap)
    opener: DatabaseOpener = TappedOpener(tap)
    manager.provide(DatabaseOpener, opener)
    tap_loads(tap, manager.get(SaveHistory), lambda snapshot: note(Load(snapshot)))
    watch(Offloads, lambda scope: OffloadTap(tap, scope.owner, manager.get(Catalog)))
    watch(Endpoint, lambda scope: LinkTap(tap, scope.owner, lambda: note(Connect())))
    watch(Endpoint, lambda scope: note(Build('Endpoint')))
    watch(Rpc, lambda scope: note(Build('Rpc')))
