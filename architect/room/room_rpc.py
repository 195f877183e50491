"""`RoomRpc`: passes calls and results between a room's ticks and its worker's asyncio loop."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, NewType, TypeVar

from ..base.codec import CodecError
from ..base.errors import UsageError
from ..base.runner import Runner
from ..base.service import Service
from ..base.time import checked_amount
from ..core.discovery.catalog import Catalog
from ..event.events import Events
from ..remote import CallTimeout, RemoteError
from ..remote.caller import DEFAULT_TIMEOUT
from ..remote.contract import Contract, Reachable
from ..sched.future import Future
from ..sched.task import Slot
from ..sched.tick import TickScheduler

if TYPE_CHECKING:
    from .room import Room

T = TypeVar('T')

FromRoom = NewType('FromRoom', str)
"""The annotation for a parameter of a `@RoomMethod` that receives the address of the calling room."""


class RoomMethodMark(Reachable):
    described = '@RoomMethod'


@Service
class RoomContext:
    """Gives a manager's services access to their `Room`. Outside a worker, `room` is None."""

    room: Room | None = None


@Service
class RoomRpc:
    """Queues calls from other rooms, and the replies to this room's calls, until the start of a tick."""

    def __init__(
        self, context: RoomContext, catalog: Catalog, events: Events, ticks: TickScheduler, runner: Runner
    ) -> None:
        self.contract = Contract(catalog, events, mark=RoomMethodMark, supplied=FromRoom)  # type: ignore[type-abstract]
        self.waiting = 0
        """The number of this room's requests that have no reply yet."""
        self._context, self._runner = context, runner
        self._inbox: deque[Callable[[], object]] = deque()
        ticks.add_task(self._receive, Slot.Receive, always=True)

    def answer(self, sender: str, name: str, args: Any, kwargs: Any) -> asyncio.Future[Any]:
        """Runs a call from another room in this one's next tick."""
        handler = self.contract.handler(name, 'server')
        if handler is None:
            raise RemoteError(f'{self.room().address} has no @RoomMethod {name!r}.', 'unknown')
        reply: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

        def on_answer(result: Any, error: RemoteError | None) -> None:
            try:
                result = None if error else handler.signature.encode_result(result)
            except CodecError as failure:
                error = handler.fit_to_show(failure)
            if not reply.done():
                reply.set_exception(error) if error else reply.set_result(result)

        self._inbox.append(lambda: handler.run(sender, args, kwargs, on_answer))
        return reply

    def start(
        self, name: str, work: Callable[[], Coroutine[Any, Any, T]], timeout: float | None = DEFAULT_TIMEOUT
    ) -> Future[T]:
        """Runs `work` on the worker's loop. Returns a future that completes at the start of a tick."""
        seconds = None if timeout is None else checked_amount(timeout, 'timeout', positive=True)
        future: Future[T] = Future(name, _runner=self._runner)

        def settle(how: Callable[[Any], object], outcome: object) -> None:
            self._inbox.append(lambda: future.done() or how(outcome))  # the game may have cancelled it

        async def run() -> None:
            try:
                async with asyncio.timeout(seconds):
                    settle(future.set_result, await work())
            except TimeoutError:
                settle(future.set_exception, CallTimeout(f'{name} gave no reply in time.'))
            except Exception as error:
                settle(future.set_exception, error)
            finally:
                self.waiting -= 1

        self.waiting += 1
        self.room().spawn(run)
        return future

    def _receive(self, dt: float) -> None:
        for _ in range(len(self._inbox)):
            self._inbox.popleft()()

    def room(self) -> Room:
        if self._context.room is None:
            raise UsageError(
                'There is no room here, because no worker hosts this manager.\n'
                "  Set ROOMS in conf.py, and start the game with 'architect serve'."
            )
        return self._context.room
