"""Children that move with their parent.

    world.spawn(Attached(hero, dx=12, turns=True), Sprite('sword'))

Each tick ends by writing every child's position. Mostly a child is then interpolated like any other entity. Where its
parent is drawn for another moment than it would be, each frame works out its place from the parent's drawn position.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Mapping
from typing import Any

from .. import (
    ChildOf,
    Component,
    Entity,
    OnAdd,
    Plugin,
    PluginBase,
    Predicted,
    Prediction,
    Sched,
    Slot,
    Subsystem,
    SubsystemClient,
    SubsystemManager,
    World,
    field,
)
from ..host import Positions
from ..remote import Interpolation

__all__ = ['Attached', 'AttachmentPlugin', 'AttachmentSystem']


@Plugin('attachment', version='1.0.0')
class AttachmentPlugin(PluginBase):
    """Children that move and turn with their parent."""


@Component(replicate=True)
class Attached(ChildOf):
    """A `ChildOf` that keeps its entity at an offset from `parent`. The entity gets a position if it has none."""

    dx: float = field(default=0.0, validator=math.isfinite)
    dy: float = field(default=0.0, validator=math.isfinite)
    turns: bool = False
    """Whether the offset turns with the parent's heading. The child's heading is then the parent's, plus `angle`."""
    angle: float = field(default=0.0, validator=math.isfinite)


@Subsystem
class AttachmentSystem:
    """The subsystem that moves each `Attached` entity to its parent, in `Slot.Settle`."""

    def __init__(self, world: World, positions: Positions, prediction: Prediction) -> None:
        self._world, self._positions, self._prediction = world, positions, prediction

    @Sched.Tick(Slot.Settle, always=True)
    def update(self) -> None:
        """Moves every child now, for code that needs their new positions before the tick ends."""
        for entity, link in _parents_first(dict(self._world.query(Attached))):
            self._move(entity, link)

    @Sched.Tick('AfterUpdate')
    @Predicted
    def _repeat(self) -> None:
        """A child may be predicted itself, and a correction runs only the predicted passes again."""
        if self._prediction.repeating:
            self.update()

    @OnAdd(Attached)
    def _start(self, entity: Entity, link: Attached) -> None:
        if not self._world.is_loading:
            self._move(entity, link)

    def _move(self, entity: Entity, link: Attached) -> None:
        cls = self._positions.component
        if (parent := self._world.try_get(link.parent, cls)) is None:  # a client may not see the parent
            return
        if (position := self._world.try_get(entity, cls)) is None:
            self._world.add(entity, _placed(self._positions, copy.copy(parent), link, parent))
        else:
            _placed(self._positions, position, link, parent)


@SubsystemClient
class AttachmentSmoothing:
    """Draws a child by its parent, where interpolating each alone would part them.

    That is so on a client, which draws a server's entities in the past, and its own and predicted ones in the present.
    It is also so for a new child, which has no earlier position to be drawn from.
    """

    def __init__(self, manager: SubsystemManager, positions: Positions, smooth: Interpolation) -> None:
        self._world, self._time, self._positions, self._smooth = manager.world, manager.time, positions, smooth
        self._is_client = manager.side == 'client'
        self._new: dict[Entity, int] = {}  # each with the tick in which it was attached
        self._is_following = False

    @OnAdd(Attached)
    def _note(self, entity: Entity) -> None:
        if self._time.frame and not self._is_client and not self._world.is_loading:
            tree = [entity]
            for member in tree:
                tree += self._world.pointing_at(member, Attached)
            self._new |= dict.fromkeys(tree, self._time.all_ticks)

    @Sched.Render(Slot.Hooks)
    def _place(self) -> None:
        if not self._world.query(Attached) and not self._is_following:
            return
        cls, smooth = self._positions.component, self._smooth
        if not self._is_following:  # only now, because recording costs time in each tick
            smooth.follow(cls)
            smooth.follow(Attached, angles=['angle'])
            self._is_following = True
        drawn, links = {}, {}
        for entity, position, link in smooth.query(cls, Attached) if self._is_client else self._new_rows(cls):
            drawn[entity], links[entity] = position, link
        for entity, link in _parents_first(links):
            if self._world.has(link.parent, cls):
                parent: Any = smooth.of(link.parent, cls)
                smooth.draw_as(entity, cls, _placed(self._positions, copy.copy(drawn[entity]), link, parent))

    def _new_rows(self, cls: type) -> Iterator[tuple[Entity, Any, Attached]]:
        self._new = {entity: tick for entity, tick in self._new.items() if self._time.all_ticks - tick <= 1}
        for entity in self._new:
            if self._world.has(entity, cls, Attached):
                yield entity, self._world.get(entity, cls), self._smooth.of(entity, Attached)


def _parents_first(links: Mapping[Entity, Attached]) -> Iterator[tuple[Entity, Attached]]:
    waiting = dict(links)
    for entity in links:
        chain = []
        while (link := waiting.pop(entity, None)) is not None:
            chain.append((entity, link))
            entity = link.parent
        yield from reversed(chain)


def _placed(positions: Positions, position: Any, link: Attached, parent: Any) -> Any:
    """Sets a child's position component from its parent's, and returns it."""
    (x, y, z), dx, dy = positions.read(parent), link.dx, link.dy
    if link.turns:
        heading = getattr(parent, name := positions.heading_field)
        cos, sin = math.cos(heading), math.sin(heading)
        dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
        setattr(position, name, heading + link.angle)
    positions.write(position, x + dx, y + dy, z)
    return position
