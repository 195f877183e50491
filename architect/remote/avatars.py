"""`Avatars`: the world's record of each `caller.entity`, which outlasts a session and goes into saves."""

from ..base.entity import Entity
from ..component.owner import Avatar
from ..component.world import World


class Avatars:
    def __init__(self, world: World) -> None:
        self._world = world
        world.components.register(Avatar)

    def all_of(self, player: int | str) -> list[Entity]:
        """There are several only where one was imported or copied."""
        return [entity for entity, avatar in self._world.query(Avatar) if avatar.player == player]

    def of(self, player: int | str) -> Entity | None:
        return next(iter(self.all_of(player)), None)

    def assign(self, player: int | str, entity: Entity | None) -> None:
        marked = self.all_of(player)
        for other in marked:
            if other != entity:
                self._world.remove(other, Avatar)
        if entity is not None and entity not in marked and entity in self._world:
            self._world.add(entity, Avatar(player))
