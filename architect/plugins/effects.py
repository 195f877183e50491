"""Turns on the host's `Pivot`, `Flash` and `Additive`, and fades each flash."""

from .. import Entity, Plugin, PluginBase, Query, Sched, Slot, World, count_down
from ..host import Additive, Flash, Pivot

__all__ = ['Additive', 'EffectsPlugin', 'Flash', 'Pivot']


@Plugin('effects', version='1.0.0', deps={'appearance': '>=1.0'})
class EffectsPlugin(PluginBase):
    """Pivot, Flash and Additive, which change how shapes and sprites are drawn."""

    def __init__(self, world: World) -> None:
        self._world = world
        for cls in (Pivot, Flash, Additive):
            world.components.register(cls)

    @Sched.Tick(Slot.Settle)
    @Query(Flash)
    def _fade(self, entity: Entity, flash: Flash, dt: float) -> None:
        # An age that is new, or has just come from the server, has not been drawn yet.
        if flash.age == flash._last_age:  # noqa: SLF001 - a public name would be a field that users see
            flash.age += dt
        flash._last_age = flash.age  # noqa: SLF001
        if not count_down(flash.seconds, flash.age):
            self._world.remove(entity, Flash)
