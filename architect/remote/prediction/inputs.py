"""`Inputs`: a world's input components, and their form in a message."""

from __future__ import annotations

from typing import Any

from ...base.codec import Codec, CodecError
from ...base.entity import Entity
from ...component.info import component_info
from ...component.world import World

Values = list[tuple[Entity, Any]]
"""The content of one input: each entity, with an instance of an input component."""


class Inputs:
    def __init__(self, world: World, codec: Codec) -> None:
        self._world, self._codec = world, codec
        self.forget_classes()

    def forget_classes(self) -> None:
        self._classes: list[type] = []
        self._seen = 0

    @property
    def classes(self) -> list[type]:
        if len(known := self._world.components) != self._seen:
            self._seen = len(known)
            self._classes = [cls for cls in known.values() if component_info(cls).replicate == 'input']
        return self._classes

    def of(self, entity: Entity | None) -> list[Any]:
        return [each for cls in self.classes if (each := self._world.try_get(entity, cls)).__class__ is cls]

    def encode(self, entities: list[Entity]) -> list[Any]:
        return [
            [int(entity), component_info(each.__class__).name, self._codec.record(each.__class__).encode(each)]
            for entity in entities
            for each in self.of(entity)
        ]

    def decode(self, records: list[Any]) -> Values:
        """Checks the records as it would a call's arguments. Raises `CodecError`."""
        values: Values = []
        for record in records:
            match record:
                case [int(entity), str(name), dict(fields)] if (
                    cls := self._world.components.get(name)
                ) in self.classes:
                    values.append((Entity(entity), self._codec.record(cls).decode(fields)))
                case _:
                    raise CodecError('expected an entity, the name of an input component, and its fields.')
        return values

    def assign(self, values: Values) -> None:
        """Copies the values into those of the entities that still have the component."""
        for entity, value in values:
            cls = type(value)
            if cls in self.classes and (held := self._world.try_get(entity, cls)).__class__ is cls:
                record = self._codec.record(cls)  # through the codec, so that a pass can't edit a value that is kept
                for name, item in record.decode_fields(record.encode(value)).items():
                    setattr(held, name, item)

    def release(self, entity: Entity) -> None:
        """Lets go of the keys: puts an entity's inputs back to their defaults."""
        classes = [each.__class__ for each in self.of(entity)]
        self.assign([(entity, cls()) for cls in classes if not component_info(cls).fields_without_default()])
