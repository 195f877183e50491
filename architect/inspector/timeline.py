"""`Timeline`: checkpoints of the last minute, within a budget of time and a budget of memory."""

import time
from bisect import bisect_left
from collections.abc import Callable
from operator import attrgetter

from ..base.checkpoints import OnCheckpointRestored
from ..base.service import Service
from ..core.manager import SubsystemManager
from ..event.signal import EventSignal
from ..persistent import Checkpoint
from .display import message
from .requests import Disabled

SECONDS = 60
MOST_BYTES = 128 * 2**20
_VIEWED_SHARE = 0.15
"""With a page open, checkpoints may take this share of real time."""
_IDLE_SHARE = 0.005
"""With none open, they may take this share of the CPU time that the game's thread uses."""
_IDLE_TICKS = 128
"""With no page open, the clock is read once in this many ticks, because that costs as much as a small tick."""
_MOST_CREDIT = 0.1
_SECONDS_FOR_AN_ENTITY = 4e-7

_tick = attrgetter('tick')


@Service
class Jumps:
    """Announces a load or a restored checkpoint, which the manager tells only to its services and subsystems."""

    def __init__(self) -> None:
        self.loaded, self.restored = EventSignal(), EventSignal()

    def on_load(self) -> None:
        self.loaded.emit()

    @OnCheckpointRestored()
    def _on_restored(self) -> None:
        self.restored.emit()


class Timeline:
    """Each checkpoint is paid for from a credit of seconds, which every tick adds to.

    `members()` gives the objects that a checkpoint can neither bring back nor take away. A change of those empties it.
    """

    def __init__(
        self, manager: SubsystemManager, why_disabled: Callable[[], str | None], members: Callable[[], list[object]]
    ) -> None:
        self.kept: list[Checkpoint] = []
        """In ascending order of tick."""
        self.bytes = 0
        self.rewound = False
        """Whether the game is at a kept checkpoint, and has neither ticked nor been edited since the scrub."""
        self.failure: str | None = None
        self._manager, self._why_disabled, self._members = manager, why_disabled, members
        self._kept_members: list[object] = []
        self._is_scrubbing = False
        self.set_viewed(False)

    def set_viewed(self, viewed: bool) -> None:
        self._viewed, self._countdown, self._cpu = viewed, 1, time.thread_time()
        self._credit = _MOST_CREDIT if viewed else 0.0
        self._cost = 0.001 + len(self._manager.world) * _SECONDS_FOR_AN_ENTITY  # a guess, until one is measured
        if viewed and not self.rewound:
            self._keep_present()

    def after_tick(self) -> None:
        self._countdown -= 1
        if self._countdown <= 0:
            self._consider()

    def scrub(self, tick: int) -> None:
        if not self.rewound or self._has_other_members():
            self._keep_present()
        if reason := self._why_disabled() or self.failure:
            raise Disabled(reason)
        if not self.kept:
            raise Disabled('The last tick ended in an error, and no earlier one is kept.')
        self._manager.pace.hold()
        self.rewound, self._countdown, self._is_scrubbing = True, 1, True
        try:
            min(self.kept, key=lambda each: abs(each.tick - tick)).restore()
        finally:
            self._is_scrubbing = False

    def branch(self) -> None:
        """Drops the checkpoints that are later than the game, which is about to take another course."""
        if not self._is_scrubbing:
            self.rewound = False
            self._drop(slice(bisect_left(self.kept, self._manager.time.tick + 1, key=_tick), None))

    def clear(self, *_: object) -> None:
        self.kept, self._kept_members, self.bytes, self.rewound, self.failure = [], [], 0, False, None

    def _consider(self) -> None:
        manager, pace = self._manager, self._manager.pace
        if self.rewound:
            self.branch()
            self._drop_present()  # it is from the course that was left
        self._drop(slice(bisect_left(self.kept, manager.time.tick - SECONDS * manager.time.rate, key=_tick)))
        if self._viewed:
            self._countdown = 1
            self._credit = min(self._credit + _VIEWED_SHARE * manager.time.step / pace.speed, _MOST_CREDIT)
            has_paused = pace.held and not pace.steps_left  # so that a single step can always be taken back
            is_due = has_paused or (self._credit > 0 and self._has_room())
        else:
            self._countdown, earlier, self._cpu = _IDLE_TICKS, self._cpu, time.thread_time()
            self._cost = max(self._cost, len(manager.world) * _SECONDS_FOR_AN_ENTITY / 2)  # it may have grown
            self._credit = min(self._credit + _IDLE_SHARE * (self._cpu - earlier), 2 * self._cost)
            is_due = self._credit >= self._cost and self._has_room()
        if is_due:
            self._keep_present()

    def _has_room(self) -> bool:
        """Once the memory is full, a new checkpoint must be as far from the last as the others are from each other."""
        if len(self.kept) < 2 or self.bytes + self.kept[-1].size <= MOST_BYTES:
            return True
        first, last = self.kept[0].tick, self.kept[-1].tick
        return self._manager.time.tick - last >= (last - first) / (len(self.kept) - 1)

    def _keep_present(self) -> None:
        manager, began = self._manager, time.thread_time()
        is_disabled = bool(self._why_disabled())
        if is_disabled or self._has_other_members():
            self.clear()
        if is_disabled or not manager.running or not manager.intact or manager.busy:
            return
        self._drop_present()
        try:
            self.kept.append(Checkpoint(manager))
        except Exception as error:
            self.failure = f"A checkpoint can't be taken: {message(error)}"
        else:
            self.failure, self._kept_members = None, self._members()
            self.bytes += self.kept[-1].size
            self._thin_out()
        self._cost = time.thread_time() - began or self._cost  # on Windows, this clock moves every 16 ms
        self._credit -= self._cost

    def _has_other_members(self) -> bool:
        return list(map(id, self._kept_members)) != list(map(id, self._members()))

    def _thin_out(self) -> None:
        kept = self.kept
        while self.bytes > MOST_BYTES and len(kept) > 2:
            closest = min(range(1, len(kept) - 1), key=lambda at: kept[at + 1].tick - kept[at - 1].tick)
            self._drop(slice(closest, closest + 1))

    def _drop_present(self) -> None:
        self._drop(slice(bisect_left(self.kept, self._manager.time.tick, key=_tick), None))

    def _drop(self, which: slice) -> None:
        self.bytes -= sum(each.size for each in self.kept[which])
        del self.kept[which]
