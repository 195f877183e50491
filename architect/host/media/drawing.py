"""The render tasks of an open window, and the renderer of debug shapes."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack

import pygame

from ...core.manager import SubsystemManager
from ...sched.task import Slot
from .debug import DebugShapes
from .display import Camera
from .entities import LABEL, EntityRenderer
from .fonts import Fonts
from .painting import DebugPainter
from .renderers import Canvas, Renderers


class Drawing:
    """The two render tasks that call the renderers. Games name them in `before=` and `after=`.

    It is built before the boot, when a plugin may still provide a service, so it asks for services only as it draws.
    """

    def __init__(self, manager: SubsystemManager, renderers: Renderers, target: Callable[[], pygame.Surface]) -> None:
        self._manager, self._renderers, self._target = manager, renderers, target

    def install(self, undo: ExitStack) -> None:
        """Adds the tasks and the built-in renderers, until `undo` closes."""
        entities, debug = EntityRenderer(self._manager, undo), DebugRenderer(self._manager)
        sched = self._manager.render_sched  # it has the game's tasks already, if the manager was started first
        for handle in (
            self._renderers.add_builtin(entities.draw, LABEL, entities.collect, overlay=False),
            self._renderers.add_builtin(debug.draw, 'Drawing.debug_shapes', debug.collect, overlay=True),
            sched.move_to_front(sched.add_task(self.entities)),
            sched.move_to_front(sched.add_task(self.debug_shapes, Slot.Settle)),
        ):
            undo.callback(handle.cancel)

    def entities(self, dt: float) -> None:
        self._renderers.draw(Canvas(self._target(), self._manager.get(Camera), dt), overlay=False)

    def debug_shapes(self, dt: float) -> None:
        self._renderers.draw(Canvas(self._target(), self._manager.get(Camera), dt), overlay=True)


class DebugRenderer:
    """Draws what was given to `DebugShapes`, on layer 0 of the overlay."""

    def __init__(self, manager: SubsystemManager) -> None:
        self._manager, self._painter = manager, DebugPainter(lambda: manager.get(Fonts))

    def collect(self, canvas: Canvas) -> Iterable[int]:
        return (0,)

    def draw(self, canvas: Canvas) -> None:
        if shapes := self._manager.built(DebugShapes):
            target, to_screen = canvas.surface, canvas.camera.to_screen
            for shape in shapes.take():
                self._painter.paint(target, shape, to_screen(shape.start), to_screen(shape.end))
