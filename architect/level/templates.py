"""`Templates`: entities that designers write in data files."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from ..base.codec import CodecError
from ..base.entity import Entity
from ..base.errors import UsageError
from ..base.scope import Handle
from ..base.service import Service
from ..base.spelling import did_you_mean
from ..component.info import component_info
from ..component.origin import FromTemplate, InScene, LoadedScenes
from ..component.position import find_position
from ..component.world import World
from ..core.config.conf import Conf
from ..core.config.keys import names_key
from .document import Document
from .files import DataFiles, PathLike
from .problems import TemplateError
from .store import TemplateStore
from .template import Template


@Service
class Templates:
    """The service that holds the templates by name, in the order written, and spawns entities from them.

    It starts with the files that the conf's `TEMPLATES` lists.
    """

    _paths = names_key('TEMPLATES')

    def __init__(self, world: World, conf: Conf, files: DataFiles, store: TemplateStore) -> None:
        self._world, self._files, self._store, self._library = world, files, store, store.library
        self._conf = conf
        self._find_position = cache(find_position)  # a search takes as long as twenty spawns
        for cls in (FromTemplate, InScene, LoadedScenes):  # so that a query's text can name them
            world.components.register(cls)
        self._library.add(*conf['TEMPLATES'])

    def __contains__(self, name: object) -> bool:
        """Whether there is a template of that name."""
        return name in self._library.value.templates

    def __iter__(self) -> Iterator[str]:
        """Iterates over the names of the templates."""
        return iter(self._library.value.templates)

    def __len__(self) -> int:
        """The number of templates."""
        return len(self._library.value.templates)

    def __getitem__(self, name: str) -> Template:
        """Returns the template of that name. Raises `TemplateError` if there is none."""
        try:
            return self._library.value.templates[name]
        except (KeyError, TypeError):
            advice = did_you_mean(name, self) if self else "\n  None is loaded: list files in the conf's TEMPLATES."
            raise TemplateError(f'There is no template {name!r}.{advice}') from None

    def load(self, *paths: PathLike) -> None:
        """Adds files or folders, relative to the project. If it raises `DataError`, nothing has changed."""
        self._library.add(*paths)

    def spawn(self, name: str, /, *extra: object, **overrides: Any) -> Entity:
        """Spawns an entity from a template, and returns it.

        Each `extra` component is added, and replaces the template's own component of that family. An override is either
        a field, such as `max=50`, which goes to each component that has it, or a component's name with a dict of
        fields. If no field is named `position`, then `position=(x, y)` places the entity as a scene would.

        Raises `TemplateError` for an unknown name or a bad override.
        """
        return self._world.spawn(*self.build(name, *extra, **overrides))

    def build(self, name: str, /, *extra: object, **overrides: Any) -> list[Any]:
        """Returns the components that `spawn` would give its entity, without spawning it."""
        template = self[name]
        if 'position' in overrides and not template.has_field('position'):
            classes = *template.components, *self._world.components.values()  # of one family, the template's own wins
            fields = self._find_position(classes, self._conf.get('SCENE_POSITION'))
            return template.build_at(overrides.pop('position'), fields, self._library.value.codec, extra, overrides)
        return template.build(*extra, **overrides)

    def check_field(self, cls: type, name: str, check: Callable[[Any], object]) -> Handle:
        """Calls `check` with each value that a template or a scene gives that field, now and at every later load.

        Use it for what a type can't express, such as whether an item exists. If `check` raises `ValueError` or
        `LookupError`, that is a mistake at the value's line, and the load raises `DataError`. The check ends when its
        handle is cancelled or the caller's scope closes.
        """
        if name not in (fields := component_info(cls).fields):
            raise UsageError(f'{cls.__name__} has no field {name!r}.{did_you_mean(name, fields)}')
        # It is a set with no files, so that it runs after the earlier sets, which `check` may read.
        return self._files.register(partial(_check_values, self._store, cls, name, check))


def _check_values(
    store: TemplateStore, cls: type, name: str, check: Callable[[Any], object], _: list[Document]
) -> None:
    parts = {
        part.values[name]: part for part in store.parts() if name in part.values and issubclass(part.info.cls, cls)
    }
    for node, part in parts.items():
        try:
            value = part.record.fields[name].decode(part.data_of(name))
        except CodecError:
            continue  # noted when it was read
        try:
            check(value)
        except (ValueError, LookupError) as error:
            node.complain(f'there is no {error}.' if isinstance(error, KeyError) else str(error))
