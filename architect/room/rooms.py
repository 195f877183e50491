"""`Rooms`: the service through which a room's game code reaches other rooms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, MutableMapping
from functools import cached_property, partial
from typing import Any, TypeVar

from ..base.codec import CodecError
from ..base.entity import Entity
from ..base.errors import UsageError
from ..base.service import Service
from ..core.manager import SubsystemManager
from ..remote import Caller, Disconnected, RemoteError
from ..remote.caller import DEFAULT_TIMEOUT
from ..remote.contract import Target
from ..remote.endpoint import Endpoint
from ..remote.room_errors import MatchEnded
from ..sched.future import Future
from ..sched.task import Slot
from .guard import Identity, transact_shared
from .kinds import KEYS, Kinds, RoomInfo
from .match import MatchRecord, MatchState, Metadata, plain_data
from .room_rpc import RoomContext, RoomRpc
from .storage import Transaction

T = TypeVar('T')

_MAX_RESULT_BYTES = 16_384


@Service
class Rooms:
    """The service that lets a room run its match, create, list and call other rooms, and move players to them.

    A method that returns a future completes it at the start of a tick, and raises `UsageError` if the manager is not a
    room. Calls from other rooms also run at the start of a tick. The other members work in any manager.
    """

    _kinds, _max_rooms, _lease_seconds = KEYS  # so that a room's boot rejects a misspelling of these keys

    def __init__(self, context: RoomContext, room_rpc: RoomRpc, manager: SubsystemManager) -> None:
        self._manager = manager
        self._context, self._contract = context, room_rpc.contract
        self._room, self._start = room_rpc.room, room_rpc.start

    @property
    def address(self) -> str | None:
        """This room's address, such as 'dungeon.7'. It is None if the manager is not a room, as in `architect run`."""
        return self._context.room.address if self._context.room else None

    @property
    def options(self) -> Any:
        """The options that this room was created with, as an instance of its kind's class, or None if it has none.

        If the manager is not a room, they are the defaults of the first kind that has options and is not a queue.
        """
        return self._match.options

    @property
    def code(self) -> str | None:
        """The code with which players join this room, or None if it is not private."""
        return self._match.code

    @property
    def expected(self) -> tuple[int | str, ...]:
        """The ids of the players for whom a queue created this room, in the order of their `Group`."""
        return self._match.expected

    @property
    def metadata(self) -> MutableMapping[str, Any]:
        """A dict that listings show and filters match. A value is published when it is set, and saved with the room.

        Setting one raises `UsageError` if it can't be sent, or if the whole would be larger than 4,096 bytes.
        """
        return self._match.metadata

    @metadata.setter
    def metadata(self, values: Mapping[str, Any]) -> None:
        self._match.metadata = Metadata(values)

    @property
    def locked(self) -> bool:
        """Whether the room is locked."""
        return self._match.locked

    def lock(self) -> None:
        """Makes the room take nobody new. Its players can still reconnect, also after a crash."""
        if self._context.room and not self.locked:
            self._context.room.save_soon()
        server = (endpoint := self._manager.built(Endpoint)) and endpoint.server
        self._match.lock({caller.id for caller in server.callers} if server else set())

    def unlock(self) -> None:
        """Lets the room take new players again."""
        if self._context.room and self.locked:
            self._context.room.save_soon()
        self._match.unlock()

    def end(self, result: Any = None) -> None:
        """Ends the match: after this tick, each client gets `Disconnected` with a `MatchEnded`, and the room closes.

        A manager that is not a room keeps running, and its own player gets the event but stays seated. Raises
        `UsageError` on a client, or if the result can't be sent or is larger than 16,384 bytes.
        """
        manager, match = self._manager, self._match
        if manager.side == 'client':
            raise UsageError('Only the server can end a match.')
        ending = MatchEnded(plain_data(result, "The match's result", _MAX_RESULT_BYTES))
        if match.ending:
            return
        match.ending, server = ending, manager.get(Endpoint).server
        assert server is not None
        for caller in server.callers:
            if caller is not server.local:
                server.kick(caller, ending)

        def finish(dt: float) -> None:  # by the end of the next tick, the clients have been told
            task.cancel()
            match.unlock()
            if self._context.room:
                manager.request_stop()
                return
            match.ending = None
            if manager.side == 'both':
                manager.events.emit(Disconnected(ending, False))

        task = manager.root_scope.own(manager.tick_sched.add_task(finish, Slot.Receive, always=True))

    def identity(self, caller: Caller) -> Identity | None:
        """Returns what the lobby knew of a player as they joined this room, or None if they didn't log in there."""
        return self._context.room.seats.identities.get(caller) if self._context.room else None

    def transact(self, work: Callable[[Transaction], T]) -> Future[T]:
        """Runs `work` in a transaction on maps that all workers share, and returns a future of its result.

        It runs on another thread, and may run more than once, so it must use nothing but the transaction.
        """
        return self._start('A transaction', partial(transact_shared, self._room().worker, work))

    def invoke(
        self, address: str, method: Target, /, *args: Any, timeout: float = DEFAULT_TIMEOUT, **kwargs: Any
    ) -> Future[Any]:
        """Calls a `@RoomMethod` of the room at `address`, and returns a future of its result.

        A closed room is reopened for the call. The method runs at most once. The future fails with `RoomMissing`,
        `Unavailable`, or any error that a `@Remote` call can give. It fails with `CallTimeout` after `timeout` seconds,
        and then the method may still have run.
        """
        name, *arguments, signature = self._contract.encode_call(method, args, kwargs)
        room = self._room()

        async def call() -> Any:
            data = await room.worker.ask_room(address, 'call', room.address, name, *arguments)
            try:
                return signature.decode_result(data) if signature else self._contract.codec.decode(data)
            except CodecError as error:
                raise RemoteError(f'{name} gave a wrong result: {error}', 'result') from None

        return self._start(f'{name} in {address}', call, timeout)

    def create(self, kind: str, name: str | None = None, *, options: Any = None, private: bool = False) -> Future[str]:
        """Creates a room of this kind, unless one with this name exists, and returns a future of its address.

        Without a name, the room gets the next free number. The future fails with `RoomMissing` if the kind is unknown,
        and with `BadOptions`. A private room has a code, is never listed, and can't have a name.
        """
        if private and name is not None:
            raise UsageError("A private room can't have a name, because anyone could guess it.")
        create = partial(self._room().worker.create, kind, name, plain_data(options, 'options='), private)
        return self._start(f'Creating a {kind}', create)

    def list(self, kind: str | None = None, *, where: Mapping[str, Any] | None = None) -> Future[list[RoomInfo]]:
        """Returns a future of the open rooms on all workers, including services but not private rooms.

        `kind` selects one kind, and `where` the rooms whose metadata or options have those values.
        """
        wanted = plain_data(dict(where or {}), 'where=')
        return self._start('Listing the rooms', partial(self._room().worker.list, kind, wanted))

    def move(self, caller: Caller, address: str, *entities: Entity) -> Future[None]:
        """Moves a player to another room, with their avatar, the given entities, and everything that those own.

        The player's calls wait during the move. If the move fails, for example with `RoomFull` or `RoomMissing`, those
        calls run and all the entities stay here.
        """
        room = self._room()
        moved = self._start(f'Moving to {address}', partial(room.transfers.move, caller, address, entities), None)
        room.server.pause(caller, until=moved)
        return moved

    def save(self) -> Future[None]:
        """Saves this room after the current tick. Await it for changes that must not wait for the next autosave."""
        return self._start('Saving the room', self._room().save)

    @cached_property
    def _match(self) -> MatchState:
        if self._context.room:
            return self._context.room.match
        kinds = Kinds(self._manager.conf)
        name = next((name for name, kind in kinds.items() if kind.options and not kind.queue), None)
        return MatchState(MatchRecord(), kinds.options(name))
