"""`LagCompensation`: the world as a player saw it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any

from ...base.checkpoints import OnCheckpointRestored
from ...base.entity import Entity
from ...base.errors import UsageError
from ...base.runner import Runner
from ...base.scope import Handle
from ...base.service import Service
from ...base.time import checked_amount
from ...core.manager import SubsystemManager
from ...sched.task import Slot
from ..caller import Caller
from ..endpoint import Endpoint
from ..replication.blending import Blending, Snapshot
from ..replication.timeline import DEFAULT_DELAY
from ..timing import Timing


@Service
class LagCompensation:
    """The service with which a server judges a shot by what was on the shooter's screen."""

    def __init__(self, manager: SubsystemManager, runner: Runner, endpoint: Endpoint, timing: Timing) -> None:
        self._world, self._time, self._runner = manager.world, manager.time, runner
        self._endpoint, self._timing = endpoint, timing
        self._max_rewind = 1.0
        self._pasts: dict[Blending, deque[Snapshot]] = {}
        self._is_rewound = False
        timing.ask_for_views()
        manager.tick_sched.add_task(self._record, Slot.Send, always=True)

    @property
    def max_rewind(self) -> float:
        """The most seconds that the world goes back, whatever a client says. It is 1 unless you set it."""
        return self._max_rewind

    @max_rewind.setter
    def max_rewind(self, seconds: float) -> None:
        self._max_rewind = checked_amount(seconds, 'max_rewind')

    def track(
        self, cls: type, fields: Sequence[str] | None = None, *, angles: Collection[str] = (), jump: float = math.inf
    ) -> Handle:
        """Starts recording a component, with the options of `Interpolation.follow`. Returns a handle to stop."""
        blending = Blending(self._world, cls, fields, angles, jump)
        self._pasts[blending] = deque()
        return self._runner.adopt(Handle(lambda: self._pasts.pop(blending)))

    @contextmanager
    def as_seen_by(self, caller: Caller) -> Iterator[None]:
        """Inside the `with` block, the tracked fields are as this player saw them. What they predict stays as it is.

        Afterwards each field has its present value again, unless the block has changed it. Raises `UsageError` if
        nothing is tracked, or inside another such block.
        """
        if not self._pasts:
            raise UsageError('Lag compensation has nothing to rewind.\n  Call lag.track(Position) first, in on_init.')
        if self._is_rewound:
            raise UsageError("The world is already as a player saw it.\n  Don't nest as_seen_by, or wait inside it.")
        edits = list(self._edits(caller))
        self._is_rewound = True
        for _, _, component, name, _, past in edits:
            setattr(component, name, past)
        written = [copy(getattr(component, name)) for _, _, component, name, _, _ in edits]  # an array may round it
        try:
            yield
        finally:
            self._is_rewound = False
            for (entity, cls, component, name, present, _), past in zip(edits, written, strict=True):
                if self._world.has(entity, cls) and getattr(component, name) == past:
                    setattr(component, name, present)

    @OnCheckpointRestored()
    def on_load(self) -> None:
        for past in self._pasts.values():
            past.clear()

    def _edits(self, caller: Caller) -> Iterator[tuple[Entity, type, Any, str, Any, Any]]:
        """Yields each field that was different: its entity, class, component and name, its value, and the old one."""
        server, driver = self._endpoint.server, self._endpoint.driver
        if server is None or driver is None or caller is server.local:
            return
        behind, rate = caller.ticks_behind, self._time.rate
        if behind is None:  # the client hasn't said what it shows
            behind = (self._timing.round_trip(caller) + DEFAULT_DELAY) * rate
        tick, own = self._time.all_ticks - min(behind, self._max_rewind * rate), driver.entities_of(caller)
        for blending, past in self._pasts.items():
            new = next((each for each in past if each.tick >= tick), None)
            if new is None:
                continue
            old = past[max(past.index(new) - 1, 0)]
            component: Any
            for entity, component in self._world.query(blending.cls):
                if entity not in own and (values := new.values_of(entity)):
                    values = blending.between(old.values_of(entity), values, tick - old.tick)
                    for name, value in zip(blending.fields, values, strict=True):
                        # A NaN would look like the block's own edit, and stay.
                        if (present := getattr(component, name)) != value and value == value:
                            yield entity, blending.cls, component, name, present, copy(value)

    def _record(self, dt: float) -> None:
        for blending, past in self._pasts.items():
            past.append(blending.snapshot(self._time.all_ticks))
            while len(past) > self._max_rewind * self._time.rate + 2:
                past.popleft()
