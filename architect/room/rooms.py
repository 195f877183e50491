"""`Rooms`: what a room's game code has of the others."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any, NewType, TypeVar

from ..base.codec import CodecError
from ..base.entity import Entity
from ..base.errors import UsageError
from ..base.runner import Runner
from ..base.service import Service
from ..base.time import checked_amount
from ..core.catalog import Catalog
from ..event.events import Events
from ..remote import Caller, CallTimeout, RemoteError
from ..remote.caller import DEFAULT_TIMEOUT
from ..remote.contract import Contract, Reachable, Target
from ..sched.future import Future
from ..sched.task import Slot
from ..sched.tick import TickScheduler
from .kinds import KEYS, RoomInfo

if TYPE_CHECKING:
    from .room import Room

T = TypeVar('T')

FromRoom = NewType('FromRoom', str)
"""In a `@RoomMethod`, the address of the room that called."""


class ForRooms(Reachable):
    described = '@RoomMethod'


@Service
class Seat:
    """Ties a manager to the room that it is. Outside a worker there is none."""

    room: Room | None = None


@Service
class Rooms:
    """Calls from other rooms, and the answers to this one's, are handled at the start of a tick."""

    _kinds, _max_rooms, _lease_seconds = KEYS  # so that a room's boot refuses a slip in one of their names

    def __init__(self, seat: Seat, catalog: Catalog, events: Events, ticks: TickScheduler, runner: Runner) -> None:
        self.contract = Contract(catalog, events, mark=ForRooms, supplied=FromRoom)  # type: ignore[type-abstract]
        self.waiting = 0
        """Calls, in either direction, that have yet to be answered."""
        self._seat, self._runner = seat, runner
        self._inbox: deque[Callable[[], object]] = deque()
        ticks.add_task(self._receive, Slot.Receive, always=True)

    @property
    def address(self) -> str | None:
        """This room's, such as 'dungeon.7'. None where the manager is no room, as under `architect run`."""
        return self._seat.room.address if self._seat.room else None

    def invoke(
        self, address: str, method: Target, /, *args: Any, timeout: float = DEFAULT_TIMEOUT, **kwargs: Any
    ) -> Future[Any]:
        """Calls a `@RoomMethod` of another room, at most once. A room that was disposed of is woken for it."""
        name, *arguments, signature = self.contract.encode_call(method, args, kwargs)
        room = self._room()

        async def call() -> Any:
            data = await room.worker.ask_room(address, 'call', room.address, name, *arguments)
            try:
                return signature.decode_result(data) if signature else self.contract.codec.decode(data)
            except CodecError as error:
                raise RemoteError(f'{name} gave a wrong result: {error}', 'result') from None

        return self._start(f'{name} in {address}', call, timeout)

    def create(self, kind: str, name: str | None = None) -> Future[str]:
        """Makes a room, unless one of that name exists, and gives its address."""
        return self._start(f'Creating a {kind}', partial(self._room().worker.create, kind, name))

    def list(self, kind: str | None = None) -> Future[list[RoomInfo]]:
        """The rooms that are open, on every worker."""
        return self._start('Listing the rooms', partial(self._room().worker.list, kind))

    def move(self, caller: Caller, address: str, *entities: Entity) -> Future[None]:
        """Sends a player to another room with their avatar, these other entities, and all that those own.

        Where it fails, they are all still here.
        """
        return self._start(f'Moving to {address}', partial(self._room().travel.move, caller, address, entities), None)

    def save(self) -> Future[None]:
        """Saves the room after this tick, for what must not wait for the next autosave."""
        return self._start('Saving the room', self._room().save)

    async def answer(self, sender: str, name: str, args: Any, kwargs: Any) -> Any:
        """For the worker: runs a call from another room in this one's next tick."""
        handler = self.contract.handler(name, 'server')
        if handler is None:
            raise RemoteError(f'{self.address} has no @RoomMethod {name!r}.', 'unknown')
        reply: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

        def on_answer(result: Any, error: RemoteError | None) -> None:
            try:
                result = None if error else handler.signature.encode_result(result)
            except CodecError as failure:
                error = handler.fit_to_show(failure)
            if not reply.done():
                reply.set_exception(error) if error else reply.set_result(result)

        self._inbox.append(lambda: handler.run(sender, args, kwargs, on_answer))
        self.waiting += 1
        try:
            return await reply
        finally:
            self.waiting -= 1

    def _start(
        self, name: str, work: Callable[[], Coroutine[Any, Any, T]], timeout: float | None = DEFAULT_TIMEOUT
    ) -> Future[T]:
        seconds = None if timeout is None else checked_amount(timeout, 'timeout', positive=True)
        future: Future[T] = Future(name, runner=self._runner)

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
        self._room().worker.post.spawn(run())
        return future

    def _receive(self, dt: float) -> None:
        for _ in range(len(self._inbox)):
            self._inbox.popleft()()

    def _room(self) -> Room:
        if self._seat.room is None:
            raise UsageError("This manager is no room.\n  Set ROOMS in conf.py, and start it with 'architect serve'.")
        return self._seat.room
