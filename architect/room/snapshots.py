"""`Snapshots`: takes a room's snapshots, on another thread if they are slow."""

from __future__ import annotations

import asyncio
import concurrent.futures
import math
import time
from typing import TYPE_CHECKING

from ..persistent import snapshot
from .background import to_the_end
from .kinds import kind_of

if TYPE_CHECKING:
    from .room import Room

_SLOW_SECONDS = 0.01
_MANY_ENTITIES = 300


class Snapshots:
    def __init__(self, room: Room) -> None:
        self.lock = asyncio.Lock()
        """Hold it around `take`, and until the commit is on its way, so that commits are stored in order."""
        self._room = room
        self._running: concurrent.futures.Future[bytes] | None = None
        self._idle = asyncio.Event()
        self._seconds = 0.0

    async def take(self) -> bytes:
        """Returns the room as it is at the call. The room doesn't tick until then."""
        room = self._room
        is_slow = self._seconds > _SLOW_SECONDS or len(room.manager.world) > _MANY_ENTITIES
        if is_slow and kind_of(room.address) in room.worker.background.kinds:
            return await self._take_in_background()
        return self._take()

    async def finished(self) -> None:
        """Waits until no other thread reads the world. Await it before changing the world between ticks."""
        while self._running:
            await self._idle.wait()

    def join(self) -> None:
        """Like `finished`, but it blocks the worker. It is for the rare changes that can't wait."""
        if self._running:
            concurrent.futures.wait([self._running])

    async def _take_in_background(self) -> bytes:
        room, background = self._room, self._room.worker.background
        with background.sharing():
            due, room.due = room.due, math.inf
            self._idle.clear()
            self._running = background.snapshot(self._take)
            try:
                return await to_the_end(asyncio.wrap_future(self._running))
            finally:
                self.join()
                self._running, room.due = None, due
                self._idle.set()
                room.worker.pacer.wake()

    def _take(self) -> bytes:
        began = time.thread_time()
        data = snapshot(self._room.manager)
        self._seconds = time.thread_time() - began
        return data
