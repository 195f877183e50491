"""`Positions`: reading and writing the game's position component, whichever that is."""

from functools import cached_property
from typing import Any

from ...base.errors import UsageError
from ...base.internal import internal
from ...base.runner import Runner
from ...base.service import Service
from ...component.position import PositionFields, find_position
from ...core.manager import SubsystemManager

_HEADINGS = ('heading', 'angle', 'rotation')


def position_fields_of(manager: SubsystemManager, consequence: str) -> PositionFields:
    name = manager.conf.get('SCENE_POSITION')
    found = find_position(manager.world.components.values(), name)
    if found is None:
        problem = f'{name!r} is not a component with' if name else 'It is not clear which component holds'
        raise UsageError(
            f'{problem} a position, so {consequence}.\n'
            "  Set the conf's SCENE_POSITION to the name of a component that has x and y, or a vector."
        )
    other = {'Position': 'Transform', 'Transform': 'Position'}.get(found.info.name)
    rival = find_position(manager.world.components.values(), other) if other and not name else None
    if rival and rival.info.family is not found.info.family:
        manager.get(Runner).warnings.add(
            f'The game has both Position and Transform, and entities are drawn only at their {found.info.name}.\n'
            "  Set the conf's SCENE_POSITION to the one that you mean."
        )
    return found


@Service
class Positions:
    """The service through which a plugin uses the game's position component, which is the one that drawing uses.

    Its members raise `UsageError` if it is not clear which component that is.
    """

    def __init__(self, manager: SubsystemManager) -> None:
        self._manager = manager

    @property
    def component(self) -> type:
        """The class of the position component."""
        return self._fields.info.cls

    @property
    def heading_field(self) -> str:
        """The name of its field of radians: `heading`, `angle` or `rotation`. Raises `UsageError` if it has none."""
        info = self._fields.info
        for name in _HEADINGS:
            if name in info.fields:
                return name
        raise UsageError(
            f'{info.name} has no heading, so nothing can turn with it.\n'
            "  Give it a field 'heading: float = 0.0', in radians, or leave out turns=True."
        )

    def read(self, position: Any) -> tuple[float, float, float]:
        """Returns the x, y and z of a position component. z is 0 if it has none."""
        if self._fields.is_vector:
            vector = getattr(position, self._fields.axes[0])
            return vector[0], vector[1], vector[2] if len(vector) > 2 else 0.0
        return position.x, position.y, getattr(position, 'z', 0.0)

    def write(self, position: Any, x: float, y: float, z: float) -> None:
        """Sets a position component. It ignores z if there is none, and rounds if x is annotated `int`."""
        fields, kind = self._fields, self._fields.field_type
        if fields.is_vector:
            setattr(position, fields.axes[0], kind((x, y, z)[: len(kind())]))
            return
        position.x, position.y = (round(x), round(y)) if kind is int else (x, y)
        if 'z' in fields.info.fields:
            position.z = z

    @internal
    def forget_classes(self) -> None:
        vars(self).pop('_fields', None)

    @cached_property
    def _fields(self) -> PositionFields:
        return position_fields_of(self._manager, 'nothing can be placed')
