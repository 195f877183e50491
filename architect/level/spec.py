"""What a template says, before its values are read: its components, and which value goes where."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from ..base.bundled import plugin_advice
from ..base.codec import Codec, CodecError
from ..base.errors import ValidationError
from ..base.hints import field_type
from ..component.fields import validate
from ..component.info import ComponentInfo, component_info, is_component
from ..component.origin import FromTemplate, InScene
from ..component.transient import Transient
from .document import Node
from .reading import notes_advice
from .template import TemplatePart

_BAD = object()


@dataclass(slots=True)
class TemplateSpec:
    label: str | None = None
    listed: dict[type, ComponentInfo] = field(default_factory=dict)
    """The listed components, by family."""
    nested: dict[tuple[type, str], Node] = field(default_factory=dict)
    """The values written under a component's name, by family and field."""
    flat: dict[str, Node] = field(default_factory=dict)
    implied: dict[type, ComponentInfo] = field(default_factory=dict)
    """The components that only a key such as `Health.max` names. A listed subclass takes their place."""
    is_complete: bool = True
    """False if a component or a parent wasn't found. Its keys are then not reported as further mistakes."""

    def overridden_by(self, child: TemplateSpec) -> TemplateSpec:
        """A new spec in which the child's values replace these, whether they are flat or nested."""
        nested = {target: node for target, node in self.nested.items() if target[1] not in child.flat}
        label = self.label if child.label is None else child.label
        is_complete = self.is_complete and child.is_complete
        listed = self.listed | child.listed
        for family, info in child.implied.items():
            if family not in listed or not issubclass(listed[family].cls, info.cls):
                listed[family] = info
        return TemplateSpec(label, listed, nested | child.nested, self.flat | child.flat, is_complete=is_complete)


class SpecReader:
    """Reads specs and checks their values, against the components that one manager knows."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec
        infos = _with_required(component_info(cls) for cls in codec.types.values() if is_component(cls))
        self.components = {info.name: info for info in infos if info.cls not in (FromTemplate, InScene)}
        self.components.setdefault('Transient', component_info(Transient))  # unless the game has its own
        self.components['architect.Transient'] = component_info(Transient)
        self._fields = {name for info in self.components.values() for name in info.fields}
        # With these, what many templates inherit is checked once.
        self._parts: dict[tuple[object, ...], TemplatePart] = {}
        self._decoded: dict[tuple[type, Node], object] = {}
        self._hint = cache(field_type)

    def keys_of(self, node: Node, reserved: Collection[str], expects: str) -> dict[str, Node]:
        """The parts of a template or of a scene's entry."""
        return node.mapping(expects, known=chain(reserved, self._fields, self.components))

    def read(self, keys: Mapping[str, Node]) -> TemplateSpec:
        """Reads `components` and `type`, and takes every other key as a flat value."""
        spec = TemplateSpec(flat=dict(keys))
        if label := spec.flat.pop('type', None):
            spec.label = label.decode(str)
        if listing := spec.flat.pop('components', None):
            for entry in listing.one_or_more():
                if isinstance(entry.data, str) and entry.data:
                    self._list(spec, str(entry.data), entry, {})
                    continue
                for name, node in entry.mapping("a component's name").items():
                    self._list(spec, name, node, node.mapping(f'a mapping of the fields of {name}'))
        for name, node in keys.items():
            # In formats that make nesting awkward, `Health.max` is a field of one component.
            is_dotted = type(node.data) is dict and node.document.format not in ('YAML', 'JSON')
            if is_dotted and name in self.components and name not in self._fields:
                self._imply(spec, name, spec.flat.pop(name))
        return spec

    def parts(self, spec: TemplateSpec, reserved: Collection[str]) -> list[TemplatePart]:
        """Assigns the values to components and checks them. `reserved` are other keys to suggest for a misspelling."""
        families = dict(spec.listed)
        for info in _with_required(spec.listed.values()):
            families.setdefault(info.family, info)
        parts = [self._part(info, spec) for info in families.values()]
        # With no components it is a base for others, which may list any.
        fields = {name for part in parts for name in part.record.fields} if parts else self._fields
        for key in [key for key in spec.flat if key not in fields]:
            node = spec.flat.pop(key)
            if spec.is_complete or key not in self._fields:
                self._reject_key(key, node, [*reserved, *sorted(fields)], spec)
        return parts

    def _list(self, spec: TemplateSpec, name: str, node: Node, values: Mapping[str, Node]) -> None:
        info = self.components.get(name)
        if info is None:
            fix = "\n  List its module in the conf's MOD_MODULES, or its plugin in PLUGINS."
            advice = node.suggest(name, self.components) + plugin_advice([name])
            node.complain(f'there is no component {name!r}.{advice or fix}')
        elif info.singleton:
            node.complain(f'{name} is a singleton, which no entity holds.')
        elif other := spec.listed.get(info.family):
            clash = 'is listed twice' if other is info else f'and {other.name} are in the same family'
            node.complain(f'{name} {clash}.\n  Remove one.')
        elif (fields := self._fields_of(info, node)) is not None:
            spec.listed[info.family] = info
            for key, value in values.items():
                if key in fields:
                    spec.nested[info.family, key] = value
                else:
                    value.complain(f'{name} has no field {key!r}.{value.suggest(key, fields)}')
            return
        spec.is_complete = False

    def _imply(self, spec: TemplateSpec, name: str, node: Node) -> None:
        values = node.mapping(f'a mapping of the fields of {name}', known=self.components[name].fields)
        own = TemplateSpec()
        self._list(own, name, node, values)
        for target in own.nested.keys() & spec.nested.keys():
            own.nested[target].complain('the field is given twice.\n  Remove one.')
        spec.implied |= own.listed
        spec.nested |= own.nested
        spec.is_complete &= own.is_complete

    def _fields_of(self, info: ComponentInfo, node: Node) -> Collection[str] | None:
        try:
            fields = [self.codec.record(each.cls).fields for each in _with_required([info])]
        except CodecError as error:
            node.complain(f"{info.name}, or a component that it requires, can't be read from a file: {error}")
            return None
        return fields[0]

    def _reject_key(self, key: str, node: Node, known: list[str], spec: TemplateSpec) -> None:
        if key in self.components:
            advice = "\n  Put the component under 'components'."
        elif key in self._fields:
            owners = [name for name, info in self.components.items() if key in info.fields and not info.singleton]
            advice = node.suggest(key, known) or (f'\n  Add {" or ".join(owners)} to them.' if owners else '')
        else:
            advice = node.suggest(key, known) or (notes_advice(node) if spec.is_complete else '')
        if spec.is_complete or advice:
            node.complain(f'none of its components has a field {key!r}.{advice}')

    def _part(self, info: ComponentInfo, spec: TemplateSpec) -> TemplatePart:
        fields = self.codec.record(info.cls).fields
        values = {name: node for name in fields if (node := spec.nested.get((info.family, name), spec.flat.get(name)))}
        key = info.cls, *values.values()
        if key not in self._parts:
            self._parts[key] = TemplatePart(info, self.codec, values)
            self._check(self._parts[key])
        return self._parts[key]

    def _check(self, part: TemplatePart) -> None:
        values = {name: self._decode(part.info, name, node) for name, node in part.values.items()}
        # A field without a default may be left for the spawn to give.
        if values and all(value is not _BAD for value in values.values()) and values.keys() >= {*part.record.required}:
            try:
                part.record.build(values)
            except CodecError as error:
                max(part.values.values(), key=lambda node: node.line).complain(error.problem)

    def _decode(self, info: ComponentInfo, name: str, node: Node) -> object:
        if (info.cls, node) not in self._decoded:
            value = node.decode(self._hint(info.cls, name), _BAD)
            try:
                if value is not _BAD and name in info.validators:
                    validate(info.name, name, info.validators[name], value)
                if value is not _BAD and info.packed:
                    info.layout.check_field(name, value)
            except ValidationError as error:
                node.complain(str(error))
                value = _BAD
            self._decoded[info.cls, node] = value
        return self._decoded[info.cls, node]


def _with_required(infos: Iterable[ComponentInfo]) -> list[ComponentInfo]:
    found = list(infos)
    seen = set(found)
    for info in found:
        needed = [other for other in map(component_info, info.requires) if other not in seen]
        seen.update(needed)
        found += needed
    return found
