"""`Template`: how to make the components of one kind of entity."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, cast

from ..base.codec import Codec, CodecError, Record
from ..base.hints import field_type
from ..base.internal import internal
from ..base.source import label
from ..base.spelling import did_you_mean
from ..component.info import ComponentInfo, info_of_instance
from ..component.origin import FromTemplate
from ..component.position import PositionFields
from .document import Node
from .factory import field_factory
from .placing import Placer, Point
from .problems import TemplateError

T = TypeVar('T')


@dataclass(eq=False)
class TemplatePart:
    """One component of a template. Templates that give it the same values share one part."""

    info: ComponentInfo
    codec: Codec
    values: dict[str, Node]

    @cached_property
    def record(self) -> Record:
        return self.codec.record(self.info.cls)

    @cached_property
    def new_fields(self) -> Callable[[], dict[str, Any]]:
        return field_factory(self.codec, self.info.cls, {name: self.data_of(name) for name in self.values})

    def data_of(self, name: str) -> Any:
        """The value of a field, ready for the codec."""
        node = self.values[name]
        return node.document.parsed.coercer.prepare(node.data, field_type(self.info.cls, name))


class Template:
    """The description of one kind of entity, with everything that it inherits.

    Get one with `templates[name]`. This object doesn't change when the files are reloaded.
    """

    def __init__(self, name: str, kind: str, node: Node, parts: list[TemplatePart]) -> None:
        self.name = name
        self.type = kind
        self._parts = parts
        self._node = node

    def __repr__(self) -> str:
        return f'<Template {self.name!r} ({self._node.where})>'

    @property
    def components(self) -> list[Any]:
        """The component classes that the template lists, followed by those that they require."""
        return [part.info.cls for part in self._parts]

    def get(self, cls: type[T]) -> T:
        """Returns a new component of that class with the template's values, for example to show a price.

        Raises `TemplateError` if the template has no such component, or if it can't be built.
        """
        part = next((part for part in self._parts if issubclass(part.info.cls, cls)), None)
        if part is None:
            names = ', '.join(part.info.name for part in self._parts) or 'none'
            raise TemplateError(f'{self.name!r} ({self._node.where}) has no {label(cls)}.\n  Its components: {names}.')
        try:
            return cast(T, part.record.build(part.new_fields()))
        except CodecError as error:
            raise TemplateError(f"Can't read {self.name!r} ({self._node.where}): {error.problem}") from error.__cause__

    def build(self, /, *extra: object, **overrides: Any) -> list[Any]:
        """Returns new components for `world.spawn`, which share no mutable value with any others.

        The arguments are those of `Templates.spawn`, except for `position=`. Raises `TemplateError`.
        """
        parts = self._parts
        if not parts:
            raise self._error('it lists no components, so it can only be extended.')
        if extra:
            replaced = {info_of_instance(component).family for component in extra}
            parts = [part for part in parts if part.info.family not in replaced]
        changes = self._changes(parts, overrides) if overrides else {}
        try:
            made = [
                part.record.build(part.new_fields() | changes[part] if part in changes else part.new_fields())
                for part in parts
            ]
        except CodecError as error:
            raise self._error(error.problem) from error.__cause__
        return [*made, *extra, FromTemplate(self.name, self.type)]

    @internal
    def build_at(
        self, at: Any, fields: PositionFields | None, codec: Codec, extra: tuple[object, ...], overrides: dict[str, Any]
    ) -> list[Any]:
        """Like `build`, with the position `at` stored in those fields."""
        if fields is None:
            raise self._error(
                "it isn't clear which component holds position=.\n  Name one in the conf's SCENE_POSITION."
            )
        info = fields.info
        if any(isinstance(component, info.family) for component in extra):
            raise self._error(f'it was given both position= and a {info.name}.\n  Remove one.')
        try:
            point = Point(*(codec.decode(axis, float) for axis in at))
        except (CodecError, TypeError):
            raise self._error(f'position= takes (x, y) or (x, y, z), not {at!r}.') from None
        placer = Placer(fields, point, 0)
        if point.z is not None and not placer.has_z:
            raise self._error(f'{info.name} has no z.\n  Give two numbers.')
        if info.cls in self.components:
            return self.build(*extra, **overrides | {info.name: placer.at(0, 0) | overrides.get(info.name, {})})
        try:
            record = codec.record(info.cls)
            position = record.build(record.decode_fields(placer.at(0, 0)))
        except CodecError as error:
            raise self._error(f'position=: {error}') from error.__cause__
        return self.build(*extra, position, **overrides)

    @internal
    def has_field(self, name: str) -> bool:
        return name in self._parts_by_field

    @property
    @internal
    def parts(self) -> list[TemplatePart]:
        return self._parts

    @cached_property
    def _parts_by_field(self) -> dict[str, list[TemplatePart]]:
        """For each field, the parts that have it."""
        targets: dict[str, list[TemplatePart]] = {}
        for part in self._parts:
            for name in part.record.fields:
                targets.setdefault(name, []).append(part)
        return targets

    def _changes(self, parts: list[TemplatePart], overrides: Mapping[str, Any]) -> dict[TemplatePart, dict[str, Any]]:
        changes: dict[TemplatePart, dict[str, Any]] = {}
        for key, value in overrides.items():
            is_field = key in self._parts_by_field
            targets = self._parts_by_field[key] if is_field else [part for part in self._parts if part.info.name == key]
            if not targets:
                advice = did_you_mean(key, [*self._parts_by_field, *(part.info.name for part in self._parts)])
                if key == 'position':
                    advice = '\n  Give the component itself, or use templates.build, which takes position=.'
                raise self._error(f'none of its components has a field {key!r}.{advice}')
            if parts is not self._parts and not (targets := [part for part in targets if part in parts]):
                raise self._error(
                    f'{key}= is for a component that was passed as an instance.\n  Set the value on that instance.'
                )
            for part in targets:
                try:
                    decoded = part.record.decode_fields({key: value} if is_field else value)
                except CodecError as error:
                    raise self._error(str(error if is_field else error.inside(key))) from error.__cause__
                earlier = changes.get(part, {})
                changes[part] = decoded | earlier if is_field else earlier | decoded  # one that names its part wins
        return changes

    def _error(self, problem: str) -> TemplateError:
        return TemplateError(f"Can't spawn {self.name!r} ({self._node.where}): {problem}")
