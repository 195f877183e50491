"""`MonitoredDirectory`: logs, counts and retries the saves that a worker fails to store."""

from __future__ import annotations

import asyncio
import logging

from ..remote.room_errors import NotOwner, Unavailable
from .directory import Commit, Directory, WorkerInfo
from .worker import Worker

log = logging.getLogger('architect')

_RETRY_SECONDS = 1.0
_IDLE_SECONDS = 2.5


class MonitoredDirectory(Directory):
    """A `Directory` that tracks each room's saves. A database can accept heartbeats and still reject one save."""

    def __init__(self, worker: Worker) -> None:
        super().__init__(worker.directory.storage, worker.id)
        self.outage: str | None = None
        """Why the last heartbeat failed, if it did."""
        self.failed_saves = 0
        self._worker = worker
        self._failures: dict[str, str] = {}
        self._lost: dict[str, str] = {}
        """During a drain, the rooms that are not saved yet."""

    def unsaved(self) -> dict[str, str]:
        """Returns the rooms that can't be saved at present, each with the cause. Any thread may call it."""
        causes = {address: self._failures.get(address, self.outage) for address in self._owned.copy()}
        return {address: cause for address, cause in causes.items() if cause}

    def begin_drain(self) -> None:
        self._lost = dict.fromkeys(self._worker.rooms, "Its save failed or didn't begin in time.")

    def lost_in_drain(self) -> dict[str, str]:
        """After a drain, returns the rooms whose last saves were not stored, each with the cause."""
        failing = {address: cause for address, cause in self.unsaved().items() if address in self._failures}
        return self._lost | failing

    async def retry_failed_saves(self) -> None:
        """Retries failed saves until it is cancelled. It saves one room at a time, so that snapshots can't pile up."""
        while True:
            await asyncio.sleep(_RETRY_SECONDS if self._worker.rooms else _IDLE_SECONDS)
            for address in self.unsaved():
                room = self._worker.rooms.get(address)  # one that is closing retries by itself
                if room and room.manager.running and address in self._failures and not self.outage:
                    await asyncio.wait([self._worker.tasks.spawn(room.save())])
                    if address in self._failures:
                        await asyncio.sleep(_RETRY_SECONDS)

    def renew(self, info: WorkerInfo, seconds: float) -> None:
        try:
            super().renew(info, seconds)
        except Unavailable as error:
            self.outage = _cause(error)
            raise
        if self.outage:
            self.outage = None
            log.warning('The directory can be reached again.')

    def commit(self, address: str, commit: Commit) -> None:
        try:
            super().commit(address, commit)
        except NotOwner:
            self._failures.pop(address, None)
            if address in self._lost:
                self._lost[address] = 'It has moved to another worker.'
            raise
        except Unavailable as error:
            self.failed_saves += 1
            if address not in self._failures:
                size = f'{len(commit.snapshot or b""):,}'
                log.error("%s can't be saved (%s bytes), and will be tried again: %s", address, size, _cause(error))
            self._failures[address] = _cause(error)
            raise
        if commit.release:
            self._lost.pop(address, None)
        if self._failures.pop(address, None):
            log.warning('%s is saved again.', address)

    def release(self, address: str) -> None:
        self._failures.pop(address, None)
        super().release(address)


def _cause(error: Unavailable) -> str:
    return str(error.__cause__ or error)
