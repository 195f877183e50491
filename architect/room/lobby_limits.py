"""Limits on what one network address may ask of a lobby: concurrent requests, and empty rooms."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from ..remote.room_errors import Unavailable
from .worker import Worker

_REQUESTS_AT_ONCE = 4
_SLOT_SECONDS = 0.05


class RequestLimiter:
    """Limits each network's concurrent requests, so that a flood cannot fill the directory's queue.

    Saves and other networks' requests wait in that queue too, and in the queue of boots. `flush_queue()` finishes when
    what is already in them has run.
    """

    def __init__(self, flush_queue: Callable[[], Awaitable[object]]) -> None:
        self._flush_queue = flush_queue
        self._slots = WeakValueDictionary[str, asyncio.Semaphore]()

    @asynccontextmanager
    async def take(self, network: str) -> AsyncIterator[None]:
        slots = self._slots.setdefault(network, asyncio.Semaphore(_REQUESTS_AT_ONCE))
        await slots.acquire()
        timeout = asyncio.create_task(self._slot_timeout())
        timeout.add_done_callback(lambda _: slots.release())
        try:
            yield
        finally:
            timeout.cancel()

    async def _slot_timeout(self) -> None:
        """Waits until a slow request must free its slot. The request itself continues.

        Without this, requests that wait for a dead worker would block every client behind the same proxy.
        """
        await asyncio.sleep(_SLOT_SECONDS)
        await self._flush_queue()


class RoomQuota:
    """Limits the empty rooms that each network has created. A creator's seat is kept for `ticket_seconds`."""

    def __init__(self, worker: Worker, limit: float | None, ticket_seconds: float) -> None:
        self._worker, self._ticket_seconds = worker, ticket_seconds
        self._limit = limit or max(worker.conf['MAX_ROOMS'] * 3 // 4, 8)
        self._created: dict[str, tuple[str, float]] = {}
        """For each room's address: who created it, and when."""
        self._counts = Counter[str]()
        """Each network's rooms in `_created`."""
        self._creating = Counter[str]()
        self._sweep_at = self._limit

    @asynccontextmanager
    async def new_address(self, network: str, kind: str, *, private: bool = False) -> AsyncIterator[str]:
        """Yields the address of a room to open in the block. Raises `Unavailable` if the network has too many."""
        self._creating[network] += 1
        try:
            is_near = self._counts[network] + self._creating[network] > self._limit
            if is_near or len(self._created) >= self._sweep_at:
                empty = await self._sweep()
                if empty[network] + self._creating[network] > self._limit:
                    raise Unavailable('Too many rooms that were created from your address are empty. Try again later.')
            address = await self._worker.new_address(kind, private=private)
            try:
                yield address
            finally:  # the room may have opened even if the request timed out
                self._created[address] = network, time.monotonic()
                self._counts[network] += 1
        finally:
            self._creating -= Counter([network])

    async def _sweep(self) -> Counter[str]:
        """Forgets the rooms that have closed, and counts each network's empty ones."""
        began = time.monotonic()
        players = {info.address: info.players for info in await self._worker.list(with_private=True)}
        self._created = {room: made for room, made in self._created.items() if room in players or made[1] >= began}
        self._counts = Counter(network for network, _ in self._created.values())
        self._sweep_at = self._limit + 2 * len(self._created)
        empty = Counter[str]()
        for address, (network, when) in self._created.items():
            if room := self._worker.rooms.get(address):
                empty[network] += not any(caller.connected for caller in room.rpc.callers)
            else:  # another worker's count of players includes the ticket
                empty[network] += not players.get(address) or began - when < self._ticket_seconds
        return empty
