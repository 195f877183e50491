"""`DrawnEntities`: where a renderer of your own should draw the holders of a component."""

from typing import Generic, TypeVar

import numpy as np

from ...core.manager import SubsystemManager
from .drawn_positions import Array, DrawnPositions
from .position_access import position_fields_of

T = TypeVar('T')


class DrawnEntities(Generic[T]):
    """The entities that have a position and a component `cls`, placed and timed as their sprites would be.

    Make one in the constructor of the subsystem that draws them. It ends with that subsystem.
    """

    def __init__(self, manager: SubsystemManager, cls: type[T]) -> None:
        self._manager, self._cls = manager, cls
        self._positions: DrawnPositions | None = None
        self._matched: list[int] | None = None
        self._ghosts: list[int] = []
        self._components: list[T] = []
        manager.CLEARED.on(self._start_afresh)

    def read(self) -> tuple[list[T], Array]:
        """Returns the components, and a NumPy array whose two rows are their x and y in this frame. Change neither.

        A point is NaN until the screen gets to its entity's spawn. Raises `UsageError` if it is not clear which
        component holds positions.
        """
        ghosts = self._positions.ghosts(self._cls) if self._positions else []
        if not ghosts and not self._manager.world.query(self._cls):
            return [], np.zeros((2, 0))
        if self._positions is None:
            self._positions = DrawnPositions(self._manager, position_fields_of(self._manager, 'nothing can be drawn'))
        rows, ghost_ids = self._positions.matches(self._cls), [row[0] for row in ghosts]
        if rows.ids is not self._matched or ghost_ids != self._ghosts:
            self._matched, self._ghosts = rows.ids, ghost_ids
            self._components = [row[1] for row in (*rows, *ghosts)]
            self._positions.set_rows([row[0] for row in rows], ghosts)
        with np.errstate(all='ignore'):  # a position may be infinite or NaN
            return self._components, self._positions.read()

    def _start_afresh(self, manager: SubsystemManager) -> None:
        if self._positions:
            self._positions.following.cancel()
        self._positions = self._matched = None
