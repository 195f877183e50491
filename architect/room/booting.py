"""`Booter`: boots a worker's rooms, on another thread if their kind asks for that."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from .background import to_the_end
from .kinds import kind_of
from .room import Room

if TYPE_CHECKING:
    from .worker import Worker


class Booter:
    def __init__(self, worker: Worker, on_booted: Callable[[Room], object]) -> None:
        self.in_progress = 0
        self._worker, self._background, self._on_booted = worker, worker.background, on_booted

    def try_each_kind(self) -> dict[str, str | None]:
        guards, guard = {}, self._worker.guard
        lobby = 'The lobby' if guard and guard.refuses_strangers else None

        async def boot() -> None:
            for name, kind in self._worker.kinds.items():
                room = Room(self._worker, f'{name}.0', kind, 0, None).boot()  # its requests to others never start
                if kind.seats:
                    guards[name] = room.server.logins.guard_name or lobby
                room.stop()

        asyncio.run(boot())
        return guards

    async def boot(self, address: str, make: Callable[[], Room]) -> None:
        """Boots a room and passes it to `on_booted`, unless the worker begins to drain.

        A timeout drops a boot that is still in the queue, but one that has begun goes on.
        """
        if kind_of(address) in self._background.kinds:
            self.in_progress += 1
            is_wanted = [True]
            await to_the_end(self._boot_in_background(make, is_wanted), on_cancel=is_wanted.clear)
        else:
            self._on_booted(make().boot())

    async def flush(self) -> None:
        """Waits for the boots that are in the queue now."""
        if self.in_progress:
            await self._background.boot(lambda: None)

    async def _boot_in_background(self, make: Callable[[], Room], is_wanted: list[bool]) -> None:
        worker = self._worker
        with self._background.sharing():
            try:
                room = await self._background.boot(lambda: make().boot() if is_wanted and not worker.draining else None)
            finally:
                self.in_progress -= 1
            if room and worker.draining:
                room.stop()
            elif room:
                self._on_booted(room)
