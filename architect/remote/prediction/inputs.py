"""`Inputs`: a world's input components, and their form in a message."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ...base.codec import Codec, CodecError
from ...base.entity import Entity
from ...base.fingerprint import fingerprint
from ...component.info import component_info
from ...component.world import World

Records = list[Any]
"""The content of one input: `[entity, component's name, encoded fields]` for each input component."""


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

    def encode(self, entities: list[Entity]) -> Records:
        return [self._record(entity, each) for entity in entities for each in self.of(entity)]

    def checked(self, records: Records) -> Records:
        """Checks them as it would a call's arguments, and fills in the defaults. Raises `CodecError`."""
        whole = []
        for record in records:
            match record:
                case [int(entity), str(name), dict(fields)] if self._world.components.get(name) in self.classes:
                    whole.append(self._checked_record(entity, self._world.components[name], fields))
                case _:
                    raise CodecError('expected an entity, the name of an input component, and its fields.')
        return whole

    def assign(self, records: Records) -> None:
        """Writes checked records into those of the entities that still have the component."""
        for entity, name, fields in records:
            cls = self._world.components.get(name)
            if cls in self.classes and (held := self._world.try_get(entity, cls)).__class__ is cls:
                with suppress(CodecError):  # a reload has changed the fields since
                    for field, value in self._codec.record(cls).decode_fields(fields).items():
                        old = getattr(held, field)
                        if type(old) is not type(value) or fingerprint(old) != fingerprint(value):
                            setattr(held, field, value)  # only then, because a game may hold on to a vector

    def release(self, entity: Entity) -> None:
        """Lets go of the keys: puts an entity's inputs back to their defaults."""
        infos = [component_info(each.__class__) for each in self.of(entity)]
        self.assign([self._record(entity, info.cls()) for info in infos if not info.fields_without_default()])

    def _checked_record(self, entity: int, cls: type, fields: dict[str, Any]) -> list[Any]:
        component = self._codec.record(cls).decode(fields)
        try:
            if (info := component_info(cls)).packed:
                info.layout.check(component)
            return self._record(entity, component)
        except Exception as error:  # the client chose the values, and a `to_data` may raise anything
            raise CodecError(str(error)) from error

    def _record(self, entity: int, component: object) -> list[Any]:
        cls = component.__class__
        return [int(entity), component_info(cls).name, self._codec.record(cls).encode(component)]
