"""`LobbyGuard`: the seam through which a plugin logs players in at the lobby."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

from ..base.errors import PluginError
from ..core.config.conf import Conf
from ..core.config.settings import build_settings
from ..core.declarations import plugin_info
from ..core.discovery.loader import PluginLoader
from .storage import Transaction

if TYPE_CHECKING:
    from .worker import Worker

T = TypeVar('T')


@dataclass(frozen=True)
class Identity:
    """A player whom the lobby has recognised. It travels to the room with their ticket."""

    player: int | str
    """The player's id, which becomes `caller.id`."""
    data: dict[str, Any] = field(default_factory=dict)
    """Plain data for the room, which reads it with `Rooms.identity`. No client sees it."""


class LobbyGuard(ABC):
    """The base class of a lobby's login. A plugin names its subclass in a class attribute, `LobbyGuard`.

    Each worker builds one. Its methods run on the worker's asyncio loop, between ticks, so they must not block.
    """

    refuses_strangers = False
    """Whether the lobby refuses every request without a token, except for a login."""

    def __init__(self, worker: Worker, settings: Any) -> None:
        self.settings = settings
        """The plugin's `Settings`."""
        self._worker = worker
        self.on_ready()

    def on_ready(self) -> None:  # noqa: B027
        """Called once, as the worker starts. An error in it stops the worker."""

    @abstractmethod
    async def log_in(self, credentials: Any, token: str | None, address: str) -> dict[str, Any]:
        """Returns the reply to a login, with `token`, `expires_in`, `player` and `name`, or raises a `RemoteError`.

        `credentials` is None if the client only renews its token. `address` is its network address, without a port.
        """

    @abstractmethod
    async def identify(self, token: str) -> Identity:
        """Returns who sent a request that has this token. Raises `LoginRequired` to refuse the request."""

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        """Does what `Rooms.transact` does, on the same maps."""
        return await transact_shared(self._worker, work)

    async def offload(self, function: Callable[..., T], /, *args: Any) -> T:
        """Calls a slow function on another thread, so that the rooms go on ticking."""
        if self._worker.offloads is None:
            return function(*args)
        return await asyncio.get_running_loop().run_in_executor(self._worker.offloads, partial(function, *args))

    def import_object(self, name: str) -> Any:
        """Returns the project's object with a name such as 'auth.check', or None if there is none."""
        module, _, attribute = name.rpartition('.')
        return getattr(self._worker.conf.project.load(module), attribute, None)


def find_guard(worker: Worker) -> LobbyGuard | None:
    """Builds the guard of the plugin that has one."""
    given = [info for source in worker.sources if isinstance(source, type) and (info := plugin_info(source))]
    loader = PluginLoader(worker.conf)
    try:
        plugins = [found.info for found in loader.resolve(given)]
    except PluginError:  # a module of the game may hold a missing dependency. If not, each room's boot reports it
        plugins = [found.info for spec in worker.conf['PLUGINS'] for found in loader.find(spec) or ()]
    guards = [info for info in plugins if _is_guard(getattr(info.cls, 'LobbyGuard', None))]
    if len(guards) > 1:
        raise PluginError(f'The plugins {guards[0].name!r} and {guards[1].name!r} both guard the lobby. Keep one.')
    for info in guards:
        own = {'PLUGIN_SETTINGS': {info.name: worker.conf['PLUGIN_SETTINGS'].get(info.name, {})}}
        settings = build_settings(Conf(worker.conf, overrides=own), [info]).get(info.name)
        return info.cls.LobbyGuard(worker, settings)  # type: ignore[attr-defined, no-any-return]
    return None


def _is_guard(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, LobbyGuard)


async def transact_shared(worker: Worker, work: Callable[[Transaction], T]) -> T:
    transact = worker.directory.storage.transact
    return await worker.tasks.blocking(transact, lambda transaction: work(_Shared(transaction)))


@dataclass
class _Shared:
    """Keeps a game's maps apart from the directory's own, and from each other: SQLite joins names with a slash."""

    transaction: Transaction

    def read(self, key: str) -> dict[str, bytes]:
        return self.transaction.read(f'shared:{quote(key, safe=":")}')

    def write(self, key: str, field: str, value: bytes | None) -> None:
        self.transaction.write(f'shared:{quote(key, safe=":")}', field, value)
