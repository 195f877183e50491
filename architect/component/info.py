"""What `@Component` records about a class."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal

from ..base.errors import ComponentError
from ..base.source import describe
from .fields import Relation, Validator
from .packed.view import ColumnLayout

HOOKS = ('on_create', 'on_destroy')

_UNPACK = '\n  Pass each as an argument of its own, not in a list or a tuple.'
_CLASS_FIXES: dict[type, str] = {
    int: '\n  The entity comes first, as in world.get(entity, Health).',
    str: '\n  Pass the class itself, with no quotes, as in world.query(Health). Only @Query reads text.',
    list: _UNPACK,
    tuple: _UNPACK,
}


@dataclasses.dataclass(frozen=True, eq=False)
class ComponentInfo:
    """The name, options and fields of a component class. Get it from `component_info`."""

    cls: type
    name: str
    lineage: tuple[type, ...]
    """The class, followed by its bases in the same family. A query for any of them finds it."""
    bases: tuple[type, ...]
    """All the components that it inherits from, nearest first, whether or not they are in its family."""
    founds_family: bool
    """False with `family=False`: subclasses inherit its fields and methods, but each starts its own family."""
    singleton: bool
    requires: tuple[type, ...]
    packed: bool
    persist: bool
    version: int
    replicate: bool | Literal['owner', 'input']
    renamed_from: tuple[str, ...]

    @property
    def family(self) -> type:
        """The topmost component base. An entity holds one component of each family."""
        return self.lineage[-1]

    @property
    def has_hooks(self) -> bool:
        return any(hasattr(self.cls, hook) for hook in HOOKS)

    @cached_property
    def fields(self) -> tuple[str, ...]:
        return tuple(spec.name for spec in dataclasses.fields(self.cls))

    @cached_property
    def validators(self) -> dict[str, Validator]:
        return self.field_options('validator')

    @cached_property
    def relations(self) -> dict[str, Relation]:
        return self.field_options('relation')

    @cached_property
    def layout(self) -> ColumnLayout:
        """How a packed component is stored in arrays."""
        return ColumnLayout(self.cls, self.name, self.fields, self.field_options('dtype'))

    def field_options(self, option: str) -> dict[str, Any]:
        specs = dataclasses.fields(self.cls)
        return {spec.name: spec.metadata[option] for spec in specs if spec.metadata.get(option) is not None}

    def assemble(self, columns: Mapping[str, Iterable[Any]], count: int) -> list[Any]:
        """Builds instances from a column for each field. It is fast: no constructor runs, and the loops are in C."""
        instances: list[Any] = list(map(object.__new__, [self.cls] * count))
        for name, column in columns.items():
            deque(map(getattr(self.cls, name).__set__, instances, column), maxlen=0)
        return instances

    def fields_without_default(self) -> list[str]:
        return [
            spec.name
            for spec in dataclasses.fields(self.cls)
            if spec.init and spec.default is spec.default_factory is dataclasses.MISSING
        ]


def is_component(thing: object) -> bool:
    """Whether `thing` is a class that was itself marked `@Component`."""
    return isinstance(thing, type) and '__component__' in vars(thing)


def component_info(cls: object) -> ComponentInfo:
    """Returns the name, options and fields of a component class. Raises `ComponentError` for anything else."""
    if is_component(cls):
        return vars(cls)['__component__']  # type: ignore[no-any-return]
    if isinstance(cls, type):
        raise ComponentError(f'{describe(cls)} is not a component.\n  Mark it with @Component.')
    if is_component(cls.__class__):
        raise ComponentError(f'Expected the class {cls.__class__.__name__}, not the instance {cls!r}.')
    raise ComponentError(f'Expected a component class, not {cls!r}.{_CLASS_FIXES.get(type(cls), "")}')


def without_subclasses(cls: type, store: Mapping[int, Any]) -> Mapping[int, Any]:
    """The components of exactly this plain class, by entity. It is the store itself if the class has no subclass."""
    return {entity: each for entity, each in store.items() if type(each) is cls} if cls.__subclasses__() else store


def info_of_instance(component: object) -> ComponentInfo:
    if is_component(component.__class__):  # unlike type(), this sees through a packed component's view
        return component_info(component.__class__)
    if is_component(component):
        name = component_info(component).cls.__name__
        raise ComponentError(f'Expected a component, but got the class {name}.\n  Write {name}().')
    if type(component).__module__ == 'builtins':
        fix = _UNPACK if isinstance(component, list | tuple) else ''
        raise ComponentError(f'Expected a component, not {component!r}.{fix}')
    return component_info(type(component))
