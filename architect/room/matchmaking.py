"""Queues: rooms in which players wait, until a rule groups them and they move into a new match.

Because a queue is a room, its players have logged in, any worker can send players to it, and it comes back after a
crash. So clients need nothing new: they join it, and follow a move.
"""

from __future__ import annotations

import asyncio
import inspect
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from ..base.errors import DeclarationError, UsageError
from ..base.mark import Mark, marks_of, members_of
from ..base.method import Method
from ..base.scope import Scope
from ..base.service import Service
from ..base.source import call_site
from ..base.spelling import did_you_mean
from ..core.assembly import Assembly
from ..core.declarations import is_subsystem
from ..core.manager import SubsystemManager
from ..remote import Caller
from ..remote.caller import DEFAULT_TIMEOUT
from ..remote.logins import Guard
from ..sched.future import Future
from .match import MatchRecord, plain_data
from .private import new_private_address
from .room_rpc import RoomContext, RoomRpc

if TYPE_CHECKING:
    from .room import Room

log = logging.getLogger('architect')

_ROUND_SECONDS = 0.25
_RETRY_SECONDS = 2.0


@dataclass(frozen=True)
class Waiting:
    """A player in a queue."""

    caller: Caller
    """The player."""
    seconds: float
    """How long they have waited."""


@dataclass(frozen=True)
class Group:
    """The players for one match, as a `@Matchmaker` method returns them."""

    players: Sequence[Waiting]
    """The players, who become the match's `Rooms.expected`."""
    options: Any = None
    """The options of the match's room."""


def by_rating(
    waiting: Sequence[Waiting], rating: Callable[[Caller], float], *, size: int, spread: float, widen: float = 0.0
) -> Iterator[Group]:
    """Yields groups of `size` players whose ratings differ by at most `spread`. The closest groups come first.

    The spread grows by `widen` for each second that the group's longest wait has lasted.
    """
    rated = sorted(((rating(each.caller), each) for each in waiting), key=lambda pair: pair[0])
    gaps = {start: rated[start + size - 1][0] - rated[start][0] for start in range(len(rated) - size + 1)}
    taken = set[int]()
    for start in sorted(gaps, key=gaps.__getitem__):
        places = range(start, start + size)
        players = [rated[place][1] for place in places]
        if taken.isdisjoint(places) and gaps[start] <= spread + widen * max(each.seconds for each in players):
            taken.update(places)
            yield Group(players)


class Matchmaker(Mark):
    """Marks the server's method that forms matches in the queue of this kind, as in `@Matchmaker('ranked')`.

    The method gets a list of `Waiting`, longest wait first, and returns or yields a `Group` for each match. The boot
    raises `DeclarationError` if the kind is not a queue, or already has such a method.
    """

    def __init__(self, kind: str) -> None:
        if not isinstance(kind, str):
            raise DeclarationError(f"@Matchmaker ({call_site()}) takes the queue's kind, as in @Matchmaker('ranked').")
        self.kind = kind
        """The kind of the queue."""

    def bind(self, method: Method, scope: Scope) -> None:
        """Makes the method the rule, if this manager is that queue."""
        if inspect.iscoroutinefunction(method.function) or len(method.parameters) != 1:
            raise DeclarationError(f'{method} must be a plain def with one parameter: the waiting players.')
        if (room := scope.get(RoomContext).room) is None:
            return
        queues = [name for name, kind in room.worker.kinds.items() if kind.queue]
        if self.kind not in queues:
            raise DeclarationError(
                f'{method} forms matches for {self.kind!r}, which is not a queue.{did_you_mean(self.kind, queues)}\n'
                "  In ROOMS, a queue looks like {'seats': 500, 'queue': 'arena'}."
            )
        if room.address.startswith(f'{self.kind}.'):
            queue = scope.get(Queue)
            if queue.rule:
                raise DeclarationError(f'Both {queue.rule} and {method} form matches for {self.kind!r}. Keep one.')
            queue.rule = method
            scope.defer(partial(setattr, queue, 'rule', None))


def leave_out_the_game(manager: SubsystemManager) -> None:
    """Keeps a queue from playing the game: of the game's own subsystems, it starts only those that a queue uses.

    Any other starts if one of those asks for it. Call this once the manager has scanned its modules.
    """
    assembly = manager.get(Assembly)

    def start(cls: type) -> Any:
        del assembly.replacements[cls]
        return manager.add_subsystem(cls)

    for cls in filter(is_subsystem, assembly.catalog.scanned()):
        marks = [mark for member in members_of(cls).values() for mark in marks_of(member)]
        is_needed = cls.__module__.startswith('architect.') or any(isinstance(m, Guard | Matchmaker) for m in marks)
        if not is_needed and cls not in assembly.replacements:
            assembly.replacements[cls], assembly.container.factories[cls] = None, partial(start, cls)


@Service
class Queue:
    def __init__(self, manager: SubsystemManager, room_rpc: RoomRpc) -> None:
        self.rule: Method | None = None
        self._room: Room = room_rpc.room()
        self._start, self._time = room_rpc.start, manager.time
        self._kind = str(self._room.kind.queue)
        self._seats = self._room.worker.kinds[self._kind].seats
        self._waited: dict[Caller, float] = {}
        self._matched: set[Caller] = set()
        self._pause_seconds = 0.0
        manager.tick_sched.run_interval(self._form_matches, _ROUND_SECONDS, always=True)

    def _form_matches(self) -> None:
        self._waited = {
            each: self._waited.get(each, -_ROUND_SECONDS) + _ROUND_SECONDS for each in self._room.server.callers
        }
        self._pause_seconds -= _ROUND_SECONDS
        waiting = [
            Waiting(*each) for each in self._waited.items() if each[0].connected and each[0] not in self._matched
        ]
        if not waiting or self._pause_seconds > 0:
            return
        for group in self.rule.call(list(waiting)) or () if self.rule else self._in_order(waiting):
            callers = self._checked(group)
            options = self._room.worker.kinds.options(self._kind).checked(plain_data(group.options or {}, 'Options'))
            self._matched.update(callers)
            started = self._start('Starting a match', partial(self._start_match, callers, options), None)
            started.add_done_callback(partial(self._on_started, callers))

    def _in_order(self, waiting: list[Waiting]) -> Iterable[Group]:
        seats = self._seats
        return [Group(waiting[start : start + seats]) for start in range(0, len(waiting) - seats + 1, seats)]

    def _checked(self, group: object) -> list[Caller]:
        if not isinstance(group, Group) or not all(isinstance(each, Waiting) for each in group.players):
            raise UsageError(f'{self.rule} gave {group!r}.\n  Give a Group of the players that it was passed.')
        callers = [each.caller for each in group.players]
        if not 0 < len(callers) <= self._seats:
            raise UsageError(f'{self.rule} gave a group of {len(callers)}, but {self._kind!r} seats {self._seats}.')
        if len(set(callers) - self._matched) < len(callers):
            raise UsageError(f'{self.rule} gave a player twice.')
        return callers

    async def _start_match(self, callers: list[Caller], options: dict[str, Any]) -> None:
        room, address = self._room, new_private_address(self._kind)
        record = MatchRecord(options, expected=[caller.id for caller in callers])
        async with asyncio.timeout(DEFAULT_TIMEOUT):
            await room.worker.ask_room(address, 'open', 'queue', create=True, record=record)
        if all(caller.connected for caller in callers):  # otherwise the rest wait on, and the empty room closes
            moves = [room.transfers.move(caller, address, ()) for caller in callers]
            for caller, error in zip(callers, await asyncio.gather(*moves, return_exceptions=True), strict=True):
                if error and caller.connected:
                    raise error

    def _on_started(self, callers: list[Caller], started: Future[None]) -> None:
        self._matched.difference_update(callers)
        if not started.cancelled() and (error := started.exception()):
            self._pause_seconds = _RETRY_SECONDS
            log.warning("%s can't start a match, so its players wait on: %s", self._room.address, error)
