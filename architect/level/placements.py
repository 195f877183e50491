"""Turning the objects of an editor's file into a scene's entries."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..base.codec import Text
from ..base.entity import Entity
from ..base.hints import field_type, without_none
from ..component.origin import InScene
from ..component.world import World
from .document import Document, Node
from .formats.cells import parse_flow
from .placing import Point
from .scene import EntryReader, SceneEntry
from .scene_format import Placement, SceneFile
from .template import Template


class EntityLink(NamedTuple):
    """A field of one of a scene's entities that refers to another. Both are given by their positions in the scene."""

    holder: int
    cls: type
    field: str
    target: int


@dataclass(frozen=True)
class FirstEntry:
    """The entity that stands for the file itself, such as its map."""

    file: SceneFile
    spawned: frozenset[int]
    links: list[EntityLink]
    count: int = 1

    def build(self, scene: str, generator: random.Random) -> list[Any]:
        return [*self.file.build(self.spawned), InScene(scene)]


def read_placements(document: Document, file: SceneFile, reader: EntryReader) -> list[FirstEntry | SceneEntry]:
    templates = reader.library.templates
    spawned = {index: each for index, each in enumerate(file.placements) if each.template in templates}
    positions = {each.label: position for position, each in enumerate(spawned.values(), 1)}
    entries: list[FirstEntry | SceneEntry] = [first := FirstEntry(file, frozenset(spawned), [])]
    for position, each in enumerate(spawned.values(), 1):
        template, overrides = templates[each.template], dict(each.overrides)
        for key, label in each.links.items():
            for cls, name in _entity_fields(template, key):
                overrides[key] = 'null' if label is None else 1  # any id, until the scene is spawned
                if label in positions:
                    first.links.append(EntityLink(position, cls, name, positions[label]))
                elif label:
                    document.complain(0, f'{each.label}: {key} refers to {label}, whose class is not a template.')
        node = Node(document, _values(each._replace(overrides=overrides), template), 0, (each.label,))
        if entry := reader.place(node, each.template, Point(*each.position)):
            entries.append(entry)
    return entries


def spawn_linked(world: World, built: list[list[Any]], links: Sequence[EntityLink]) -> list[Entity]:
    """Objects may refer to each other in a circle, so a link holds the first entity until all exist."""
    entities = [world.spawn(*built[0])]
    for link in links:
        component = next(each for each in built[link.holder] if isinstance(each, link.cls))
        object.__setattr__(component, link.field, entities[0])  # a relation is read-only
    entities += [world.spawn(*components) for components in built[1:]]
    for holder, cls, name, target in links:
        if component := world.try_get(entities[holder], cls):
            world.add(entities[holder], replace(component, **{name: entities[target]}))
    return entities


def _entity_fields(template: Template, key: str) -> list[tuple[type, str]]:
    component, _, name = key.rpartition('.')
    classes = [
        part.info.cls for part in template.parts if component in ('', part.info.name) and name in part.info.fields
    ]
    return [(cls, name) for cls in classes if without_none(field_type(cls, name)) is Entity]


def _values(placement: Placement, template: Template) -> dict[str, Any]:
    """The placement's overrides, as a data file would give them."""
    values = {key: value for key, value in placement.optional.items() if template.has_field(key)}
    values.update(placement.overrides)
    sizes = {
        f'{part.info.name}.size': placement.size
        for part in template.parts
        if 'size' in part.info.fields and 'size' not in {*part.values, *values}
        if placement.size and field_type(part.info.cls, 'size') == tuple[float, float]
    }
    data: dict[str, Any] = {}
    for key, value in (sizes | values).items():
        component, _, name = key.rpartition('.')
        types = [without_none(field_type(part.info.cls, name)) for part in template.parts if name in part.info.fields]
        if component and type(data.get(component)) is not dict:
            data[component] = {}
        is_text = str in types and type(value) is str
        (data[component] if component else data)[name] = Text(value) if is_text else _text(value)
    return data


def _text(value: Any) -> Any:
    """Takes the types away, so that each value is read as its field's type."""
    if isinstance(value, Mapping):
        return {key: _text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_text, value)]
    text = Text(str(value).lower() if isinstance(value, bool) else str(value))
    items = parse_flow(str(text)) if text.startswith('[') else None
    return items if type(items) is list else text
