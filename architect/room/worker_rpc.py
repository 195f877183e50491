"""`WorkerRpc`: requests and replies between workers. A request to this worker itself skips the database."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Container
from contextlib import suppress
from itertools import count
from typing import Any

from msgspec import msgpack

from ..remote.errors import RemoteError
from ..remote.room_errors import NotOwner, Unavailable, error_of
from .storage import Storage
from .worker_tasks import WorkerTasks

_RETRY_SECONDS = 0.2
_POP_SECONDS = 5.0


class WorkerRpc:
    """Runs each request at most once. Requests from one worker to another start in the order sent."""

    def __init__(self, storage: Storage, tasks: WorkerTasks, worker: str, serve: Callable[..., Awaitable[Any]]) -> None:
        self._storage, self._tasks, self._me, self._serve = storage, tasks, worker, serve
        self._numbers = count()
        self._replies: dict[int, asyncio.Future[Any]] = {}
        self._recipients: dict[int, str] = {}

    async def ask(self, worker: str, *request: Any) -> Any:
        """Sends a request and returns the reply. The caller must set a timeout, because a message can be lost."""
        if worker == self._me:
            return await self._serve(*request)
        number = next(self._numbers)
        reply = self._replies[number] = asyncio.get_running_loop().create_future()
        try:
            await self._tasks.blocking(self._storage.push, worker, msgpack.encode(['ask', self._me, number, request]))
            self._recipients[number] = worker
            return await reply
        finally:
            del self._replies[number]
            self._recipients.pop(number, None)

    def fail_requests_to_dead(self, alive: Container[str]) -> None:
        for number, worker in self._recipients.items():
            if worker not in alive and (reply := self._awaited(number)):
                reply.set_exception(Unavailable("The room's worker has stopped. Try again in a moment."))

    async def receive(self) -> None:
        """Handles incoming messages until it is cancelled. It ignores types and fields that it doesn't know."""
        while True:
            try:
                message = await asyncio.to_thread(self._storage.pop, self._me, _POP_SECONDS)
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            match msgpack.decode(message) if message else None:
                case ['ask', sender, number, request, *_]:
                    self._tasks.spawn(self._answer(sender, number, request))
                case ['result', number, value, *_] if reply := self._awaited(number):
                    reply.set_result(value)
                case ['error', number, [code, text, *more], *_] if reply := self._awaited(number):
                    reply.set_exception(NotOwner(text) if more[:1] == [True] else error_of(code, text))

    def interrupt(self) -> None:
        """Ends the wait of a `receive` that has been cancelled, so that its thread doesn't delay the exit."""
        with suppress(Unavailable):
            self._storage.push(self._me, b'')

    def _awaited(self, number: int) -> asyncio.Future[Any] | None:
        reply = self._replies.get(number)
        return None if reply is None or reply.done() else reply

    async def _answer(self, sender: str, number: int, request: list[Any]) -> None:
        try:
            reply = ['result', number, await self._serve(*request)]
        except NotOwner as error:  # it needs a flag, because it has Unavailable's code
            reply = ['error', number, [error.code, str(error), True]]
        except RemoteError as error:
            reply = ['error', number, [error.code, str(error)]]
        await self._tasks.blocking(self._storage.push, sender, msgpack.encode(reply))
