"""Which component holds an entity's position, and in which fields. Spaces, scenes and drawing all ask here."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from typing import Any

from ..base.errors import UsageError
from ..base.hints import field_type, unaliased
from ..base.spelling import did_you_mean
from .info import ComponentInfo, component_info

_USUAL_NAMES = ('Position', 'Transform')


@dataclasses.dataclass(frozen=True)
class PositionFields:
    """The fields of one component class that hold a position."""

    info: ComponentInfo
    axes: tuple[str, ...]
    """The names of two or three numeric fields, or of one vector field."""

    @property
    def is_vector(self) -> bool:
        return len(self.axes) == 1

    @cached_property
    def field_type(self) -> Any:
        """The type of the vector, or of the first number."""
        return unaliased(field_type(self.info.cls, self.axes[0]))

    @property
    def dimensions(self) -> int:
        return len(self.field_type() if self.is_vector else self.axes)

    @property
    def read(self) -> Callable[[Any], Any]:
        """A function from a component to its point: a tuple, or the component's own vector."""
        return attrgetter(*self.axes)


def position_fields(info: ComponentInfo, axes: str | Sequence[str] | None = None) -> PositionFields:
    """The fields that `axes` names. By default x and y, or else the class's only vector. Raises `UsageError`."""
    try:
        return _choose(info, axes, _plain_vectors(info))
    except UsageError:
        pass
    return _choose(info, axes, _all_vectors(info))


def find_position(classes: Iterable[type], name: str | None) -> PositionFields | None:
    """Finds the game's position component among `classes`, or returns None if that is not clear.

    It is the one called `name`. Without a name it is Position or Transform, or else the only family that has position
    fields. Of one family, the first in `classes` wins. A vector field called `position` is preferred to other fields.
    """
    infos = [info for info in map(component_info, classes) if not info.singleton]
    names = (name,) if name else _USUAL_NAMES
    # Aliases count only if nothing is found without them, so that an aliased velocity never hides a plain position.
    for vectors_of in (_plain_vectors, _all_vectors):
        candidates = [found for info in infos if (found := _guess(info, vectors_of(info)))]
        for found in candidates:
            if any(component_info(cls).name in names for cls in found.info.lineage):
                return found
        if not name and len({found.info.family for found in candidates}) == 1:
            return candidates[0]
    return None


def _guess(info: ComponentInfo, vectors: list[str]) -> PositionFields | None:
    try:
        return _choose(info, 'position' if 'position' in vectors else None, vectors)
    except UsageError:
        return None


def _choose(info: ComponentInfo, axes: str | Sequence[str] | None, vectors: list[str]) -> PositionFields:
    if axes is None:
        axes = vectors if len(vectors) == 1 and 'x' not in info.fields else ('x', 'y')
    chosen = (axes,) if isinstance(axes, str) else tuple(axes)
    for name in chosen:
        if name not in info.fields:
            advice = did_you_mean(name, info.fields) or '\n  Name its position with axes=.'
            raise UsageError(f'{info.name} has no field {name!r}.{advice}')
    if not (chosen[0] in vectors if len(chosen) == 1 else len(chosen) in (2, 3) and set(chosen).isdisjoint(vectors)):
        raise UsageError(f'axes= takes two or three numeric fields, or one vec2 or vec3 field, not {axes!r}.')
    return PositionFields(info, chosen)


def _plain_vectors(info: ComponentInfo) -> list[str]:
    """The fields whose annotation is written as a vec2 or a vec3."""
    return [spec.name for spec in dataclasses.fields(info.cls) if re.search(r"vec[23]('>)?$", str(spec.type))]


def _all_vectors(info: ComponentInfo) -> list[str]:
    """Those, and the fields whose type is an alias or a subclass of a vector."""
    vectors = _plain_vectors(info)
    for name in info.fields:
        with suppress(NameError, AttributeError, TypeError, SyntaxError):  # an annotation only for the type checker
            bases = unaliased(field_type(info.cls, name)).__mro__
            if name not in vectors and any(base.__name__.endswith(('vec2', 'vec3')) for base in bases):
                vectors.append(name)
    return vectors
