"""`EntityViews`: the answers to questions about the world. None of them changes it, or adds a query to it."""

import dataclasses
import inspect
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, filterfalse, repeat
from operator import attrgetter
from typing import Any

from ..base.codec import Codec
from ..base.entity import SINGLETONS, Entity
from ..base.errors import QueryError
from ..component.archetype import Archetype
from ..component.info import ComponentInfo, component_info
from ..component.origin import FromTemplate, InScene
from ..component.position import PositionFields, find_position
from ..component.relations import ChildOf
from ..core.manager import SubsystemManager
from ..level import Templates
from ..query.terms import Kind, parse
from .display import cut
from .fields import describe_field, type_text
from .lookup import class_named, known_classes
from .requests import require_within

_NAMING_FIELDS = ('name', 'label', 'title')
_POOR_LABELS = ('ChildOf', 'InScene', 'Position', 'Transform')
_LONGEST_LABEL = 60
_LONGEST_QUERY = 1000
_ROOTS = 0


class EntityViews:
    """Whatever must visit every entity does so in `map`, `compress` or `sorted`, whose loops are in C."""

    def __init__(self, manager: SubsystemManager) -> None:
        self._manager, self._world, self._index = manager, manager.world, manager.world.index

    def entities(self, query: str = '', parent: int | None = None, offset: int = 0, limit: int = 100) -> dict[str, Any]:
        require_within('offset', offset, 0, 2**53)
        require_within('limit', limit, 0, 500)
        archetypes, fitting = self._index.archetypes, self._fitting(*self._filter(query))
        children, parents = self._family()

        def are_matches(entities: Iterable[int]) -> Iterator[bool]:
            return repeat(True) if fitting is None else map(fitting.__contains__, map(archetypes.get, entities))

        if parent is None:
            ids = self._holders(fitting)
        elif parent == _ROOTS:  # on a client, a parent may be out of sight
            is_nested = map(archetypes.__contains__, parents) if fitting is None else are_matches(parents)
            ids = list(filterfalse(set(compress(children, is_nested)).__contains__, self._holders(fitting)))
        else:
            ids = list(compress(children, map({parent}.__contains__, parents)))
            ids = list(compress(ids, are_matches(ids)))
        ids.sort()
        page = ids[offset : offset + limit]
        is_shown = list(map(set(page).__contains__, parents))
        counts = Counter(compress(compress(parents, is_shown), are_matches(compress(children, is_shown))))
        rows = [
            {'id': entity, 'label': self.label(entity), 'components': self._names(entity), 'children': counts[entity]}
            for entity in page
        ]
        return {'total': len(ids), 'rows': rows, 'singletons': [_name(each) for each in self._singletons()]}

    def map(self, query: str = '', limit: int = 2000) -> dict[str, Any]:
        require_within('limit', limit, 1, 5000)
        required, excluded = self._filter(query)
        if (position := self._position()) is None:
            return {'component': None, 'total': 0, 'points': []}
        store = self._index.stores.get(position.info.cls, {})
        is_filtered = required or excluded
        ids = self._holders(self._fitting(required | {position.info.cls}, excluded)) if is_filtered else list(store)
        points, read = [], position.read
        for entity in ids[:: math.ceil(len(ids) / limit) or 1]:
            try:
                x, y, *_ = read(store[entity])
                if math.isfinite(x) and math.isfinite(y):
                    points.append([entity, float(x), float(y)])
            except (TypeError, ValueError, AttributeError, OverflowError):
                pass  # the game has put something else there, which the entity's own page shows
        return {'component': position.info.name, 'total': len(ids), 'points': points}

    def entity(self, entity: int) -> dict[str, Any]:
        is_real = entity != SINGLETONS
        components = self._world.components_of(Entity(entity)) if is_real else self._singletons()
        codec = Codec(self._world.components, exact=True)
        link = self._index.stores.get(ChildOf, {}).get(entity)
        return {
            'id': entity,
            'label': self.label(entity) if is_real else 'Singletons',
            'parent': link and link.parent,
            'children': self._family()[1].count(entity),
            'components': [self._describe(codec, component) for component in components],
        }

    def catalog(self) -> dict[str, Any]:
        manager = self._manager
        templates = manager.get(Templates) if manager.conf.get('TEMPLATES') else manager.built(Templates)
        classes = [_describe_class(cls) for _, cls in sorted(known_classes(self._world).items())]
        return {'components': classes, 'templates': list(templates or ())}

    def label(self, entity: int) -> str:
        """The entity's own name, or else its template's, or else the name of its rarest component."""
        stores, infos = self._index.stores, self._index.archetypes[entity].families.values()
        for info in sorted(infos, key=lambda info: info.cls is FromTemplate):
            for field in filter(info.fields.__contains__, _NAMING_FIELDS if info.cls is not InScene else ()):
                if isinstance(name := getattr(stores[info.family][entity], field, None), str) and name:
                    return cut(name, _LONGEST_LABEL)

        def rank(info: ComponentInfo) -> tuple[bool, bool, int]:
            is_bundled = info.cls.__module__.startswith('architect.')  # the game's own names say more
            return info.name in _POOR_LABELS, is_bundled, len(stores[info.cls])

        rarest = min(infos, key=rank, default=None)
        return rarest.name if rarest else '(empty)'

    def _filter(self, query: str) -> tuple[set[type], set[type]]:
        """The classes that a query requires, and those that it excludes."""
        if len(query) > _LONGEST_QUERY:
            raise QueryError(f'The query is longer than {_LONGEST_QUERY:,} characters.')
        required, excluded = set[type](), set[type]()
        try:
            terms = parse(query) if query.strip('<>{} \t') else []
        except QueryError as error:
            raise QueryError(f'The inspector {error}') from None
        for term in terms:
            if term.kind in (Kind.ADDED, Kind.CHANGED):
                raise QueryError(f'{term} works only in a @Query.\n  To see when a field changes, watch it.')
            cls = class_named(self._world, str(term.component))
            if component_info(cls).singleton:
                raise QueryError(f'{term.component} is a singleton, which no entity holds.\n  It is under the id 0.')
            if term.kind is not Kind.OPTIONAL:
                (excluded if term.kind is Kind.WITHOUT else required).add(cls)
        return required, excluded

    def _fitting(self, required: set[type], excluded: set[type]) -> set[Archetype] | None:
        """The archetypes that match, or None for all of them."""
        if not required and not excluded:
            return None
        in_use = set(self._index.archetypes.values())
        return {each for each in in_use if required <= each.types and excluded.isdisjoint(each.types)}

    def _holders(self, fitting: set[Archetype] | None) -> list[int]:
        archetypes = self._index.archetypes
        return list(
            archetypes if fitting is None else compress(archetypes, map(fitting.__contains__, archetypes.values()))
        )

    def _family(self) -> tuple[list[int], list[int]]:
        """Every child, and the parent of each."""
        links = self._index.stores.get(ChildOf, {})
        return list(links), list(map(attrgetter('parent'), links.values()))

    def _position(self) -> PositionFields | None:
        classes, stores = list(self._world.components.values()), self._index.stores
        name = self._manager.conf.get('SCENE_POSITION')
        return find_position(filter(stores.get, classes), name) or find_position(classes, name)

    def _names(self, entity: int) -> list[str]:
        return [info.name for info in self._index.archetypes[entity].families.values()]

    def _singletons(self) -> list[Any]:
        return sorted(self._world.singletons(), key=_name)

    def _describe(self, codec: Codec, component: Any) -> dict[str, Any]:
        info = component_info(component.__class__)
        fields = [describe_field(codec, component, spec) for spec in dataclasses.fields(info.cls)]
        for field in fields:
            if field['control'] == 'entity':
                is_alive = type(field['value']) is int and field['value'] in self._world
                field['label'] = self.label(field['value']) if is_alive else None
        return {'name': info.name, 'packed': info.packed, 'fields': fields}


def _name(component: object) -> str:
    return component_info(component.__class__).name


def _describe_class(cls: type) -> dict[str, Any]:
    info = component_info(cls)
    required = info.fields_without_default()
    fields = [
        {'name': spec.name, 'type': type_text(spec.type), 'required': spec.name in required}
        for spec in dataclasses.fields(cls)
        if not spec.metadata.get('transient')
    ]
    doc = inspect.cleandoc(cls.__doc__ or '').partition('\n')[0]
    is_generated = doc.startswith(f'{cls.__name__}(')  # by dataclasses
    return {'name': info.name, 'singleton': info.singleton, 'doc': '' if is_generated else doc, 'fields': fields}
