"""`PredictedStates`: copies of what is predicted about an entity, to compare with the server's and to go back to."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ...base.codec import Codec
from ...base.entity import Entity
from ...component.info import component_info
from ...component.world import World

State = dict[type, dict[str, Any]]
"""The encoded fields of some components."""


class PredictedStates:
    def __init__(self, world: World, codec: Codec) -> None:
        self._world, self._codec = world, codec

    def encode(self, components: Iterable[Any]) -> State:
        return {
            each.__class__: self._codec.record(each.__class__).encode(each)
            for each in components
            if is_predictable(each.__class__)
        }

    def read(self, entity: Entity, classes: Iterable[type]) -> State:
        return self.encode(each for cls in classes if (each := self._world.try_get(entity, cls)).__class__ is cls)

    def write(self, entity: Entity, classes: Iterable[type], state: State) -> None:
        """Makes these components as the state has them. It edits in place, and only the fields that differ."""
        world, now = self._world, self.read(entity, classes)
        for cls, fields in state.items():
            record = self._codec.record(cls)
            if cls not in now:
                world.add(entity, record.decode(fields))
            elif fields != now[cls]:
                differing = {name: data for name, data in fields.items() if data != now[cls].get(name)}
                for name, value in record.decode_fields(differing).items():
                    setattr(world.get(entity, cls), name, value)
        for cls in reversed(now):  # what came later may require what came before it
            if cls not in state and world.try_get(entity, cls).__class__ is cls:
                world.remove(entity, cls)


def is_predictable(cls: type) -> bool:
    """A relation is left to the server, because its target may be gone by the time that a step is repeated."""
    info = component_info(cls)
    return info.replicate in (True, 'owner') and not info.relations


def unrounded(confirmed: State, predicted: State) -> State:
    """The server's state, with the client's exact value for each field that differs only by its `precision`.

    The server's value is up to half of that off, and so is a client that has started from an earlier one. A whole
    step is a real change.
    """
    exact = dict(confirmed)
    for cls in confirmed.keys() & predicted.keys():
        for name, precision in component_info(cls).field_options('precision').items():
            if _is_within(confirmed[cls].get(name), own := predicted[cls].get(name), precision):
                exact[cls] = exact[cls] | {name: own}
    return exact


def _is_within(a: Any, b: Any, precision: float) -> bool:
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(_is_within(*pair, precision) for pair in zip(a, b, strict=True))
    return isinstance(a, int | float) and isinstance(b, int | float) and abs(a - b) < precision * 0.999


def difference(predicted: State, confirmed: State) -> str:
    """Describes the first thing in which the two differ."""
    cls = next(cls for cls in confirmed | predicted if confirmed.get(cls) != predicted.get(cls))
    name = component_info(cls).name
    if cls not in confirmed or cls not in predicted:
        return f'{name} was only on the {"server" if cls in confirmed else "client"}'
    field = next(field for field, data in confirmed[cls].items() if data != predicted[cls].get(field))
    on_client, on_server = predicted[cls].get(field), confirmed[cls][field]
    return f'{name}.{field} was {on_client!r} on the client, and {on_server!r} on the server'
