"""Finding what the camera follows."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any

from ...base.errors import UsageError
from ...base.method import require_callback
from ...base.runner import Runner
from ...base.scope import Callback, Handle
from ...component.info import component_info, is_component
from ...component.position import PositionFields
from ...core.manager import SubsystemManager
from ...remote import Interpolation
from .position_access import position_fields_of


class Target:
    """Finds where the camera's target is drawn. It keeps none of the game's classes over a reload."""

    def __init__(self, manager: SubsystemManager) -> None:
        self._manager, self._world, self._runner = manager, manager.world, manager.get(Runner)
        self._find: Callable[[], Any] = lambda: None
        self._callback: Callback | None = None
        self._position: tuple[PositionFields, Handle] | None = None
        manager.root_scope.own(manager.CLEARED.on(self._forget_position))

    def set(self, target: Any) -> None:
        callback = None
        if target is None or isinstance(target, Integral):
            self._find = lambda: target
        elif isinstance(target, type) and is_component(target):
            self._find = partial(self._holder, component_info(target).name)
        elif callable(target) and not isinstance(target, type):
            require_callback(target, "A camera's target")
            callback = self._runner.adopt(Callback(target, lambda: None), target)  # it ends with its subsystem
            self._find = partial(self._runner.run, callback)
        else:
            raise UsageError(f'A camera follows an entity, a component class, a function or None, not {target!r}.')
        if self._callback:
            self._callback.cancel()
        self._callback = callback

    def locate(self) -> Any:
        """Returns a point, or None if the target is not in the world."""
        found: Any = self._find()
        if not isinstance(found, Integral):
            return found
        if found not in self._world:
            return None
        fields, _ = self._position = self._position or self._interpolate_position()
        if self._world.try_get(found, fields.info.cls) is None:  # type: ignore[arg-type]
            return None
        return fields.read(self._manager.get(Interpolation).of(found, fields.info.cls))  # type: ignore[arg-type]

    def _holder(self, name: str) -> int | None:
        cls = self._world.components.get(name)
        return next(iter(self._world.lookup(cls)), None) if cls else None

    def _interpolate_position(self) -> tuple[PositionFields, Handle]:
        fields = position_fields_of(self._manager, "the camera can't follow an entity")
        return fields, self._manager.get(Interpolation).follow(fields.info.cls)

    def _forget_position(self, manager: SubsystemManager) -> None:
        if self._position:
            self._position[1].cancel()
        self._position = None
