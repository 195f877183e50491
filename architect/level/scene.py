"""Reading a scene: a list of templates, each with a count and a place."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..component.origin import InScene
from ..component.position import find_position
from .document import Node
from .library import TemplateLibrary
from .placing import Placer, Point
from .problems import TemplateError
from .spec import SpecReader, TemplateSpec
from .template import Template

MAX_ENTITIES = 1_000_000

_RESERVED = ('template', 'count', 'position', 'scatter', 'components', 'type')


@dataclass(frozen=True)
class SceneEntry:
    template: Template
    count: int
    placer: Placer | None

    def build(self, scene: str, generator: random.Random) -> list[Any]:
        place = {self.placer.info.name: self.placer.draw(generator)} if self.placer else {}
        return [*self.template.build(**place), InScene(scene)]


class Place(NamedTuple):
    node: Node
    """Where a mistake in it is reported."""
    center: Point
    radius: float = 0.0


class EntryReader:
    """An entry is a nameless template that extends another."""

    def __init__(self, library: TemplateLibrary, position_name: str | None) -> None:
        self.library, self._position_name = library, position_name
        self._reader = SpecReader(library.codec)

    def read_scene(self, root: Node) -> list[SceneEntry]:
        nodes = root.sequence("a scene: a list of entries such as '- template: slime'")
        entries = [entry for node in nodes if (entry := self._read_entry(node))]
        if sum(entry.count for entry in entries) > MAX_ENTITIES:
            root.complain(f'the scene has more than {MAX_ENTITIES:,} entities.\n  Check its counts.')
        return entries

    def place(self, node: Node, name: str, center: Point) -> SceneEntry | None:
        """One entity of a template, with the node's values as overrides."""
        earlier = len(node.document.problems)
        entry = self._entry(node, name, node.mapping(), Place(node, center), 1)
        return entry and self._tried(entry, node, earlier)

    def _read_entry(self, node: Node) -> SceneEntry | None:
        earlier = len(node.document.problems)
        expects = "an entry with a 'template'"
        keys = {'template': node} if isinstance(node.data, str) else self._reader.keys_of(node, _RESERVED, expects)
        link, position, scatter = (keys.pop(key, None) for key in ('template', 'position', 'scatter'))
        count = _amount(keys.pop('count', None), int, 1)
        radius, center = _amount(scatter, float, 0.0), _point(position)
        if link is None and type(node.data) is dict:
            node.complain("the entry does not name a template.\n  Add 'template: NAME'.")
        place = Place(placed, center, radius) if (placed := position or scatter) else None
        entry = self._entry(node, self.library.named(link) if link else None, keys, place, count)
        return entry and self._tried(entry, node, earlier)

    def _entry(
        self, node: Node, name: str | None, values: dict[str, Node], place: Place | None, count: int
    ) -> SceneEntry | None:
        reader, wanted = self._reader, self._position_name
        inherited = TemplateSpec(is_complete=False) if name is None else self.library.specs[name]
        spec = inherited.overridden_by(reader.read(values))
        parts = reader.parts(spec, _RESERVED)
        if name is None or not spec.is_complete:
            return None
        placer = None
        if place:
            # Within a family, a component that the template holds comes first.
            infos = *(part.info for part in parts), *reader.components.values()
            fields = find_position([info.cls for info in infos], wanted)
            if fields is None:
                problem = f'{wanted!r} is not a component with' if wanted else "can't tell which component holds"
                place.node.complain(
                    f"{problem} a position.\n  Name one with x and y, or a vector, in the conf's SCENE_POSITION."
                )
                return None
            info, placer = fields.info, Placer(fields, place.center, place.radius)
            if place.center.z is not None and not placer.has_z:
                place.node.complain(f'{info.name} has no z.\n  Give two numbers.')
            spec.listed[info.family] = info
            parts = reader.parts(spec, _RESERVED)
        return SceneEntry(Template(name, spec.label or '', node, parts), count, placer)

    def _tried(self, entry: SceneEntry, node: Node, earlier_problems: int) -> SceneEntry:
        """Builds an entry that has shown no mistake yet, because no spawn call can make up for what it leaves out."""
        if len(node.document.problems) == earlier_problems and self.library.is_valid:
            try:
                entry.template.build(**({entry.placer.info.name: entry.placer.at(0, 0)} if entry.placer else {}))
            except TemplateError as error:
                node.complain(str(error).partition(f'({node.where}): ')[2])
        return entry


def _amount(node: Node | None, kind: type, default: Any) -> Any:
    amount = node.decode(kind, default) if node else default
    if node and not 0 <= amount < math.inf:
        node.complain(f'expected a number of 0 or more, not {node.data}.')
        return default
    return amount


def _point(node: Node | None) -> Point:
    origin = Point(0, 0)
    if node is None:
        return origin
    if type(node.data) is not dict and len(node.one_or_more()) not in (2, 3):
        node.complain('expected [x, y] or [x, y, z].')
        return origin
    point: Point = node.decode(Point, origin)
    if not all(math.isfinite(axis or 0) for axis in point):
        node.complain('expected finite numbers.')
    return point
