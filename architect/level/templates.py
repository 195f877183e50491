"""`Templates`: entities that designers write in YAML."""

from collections.abc import Callable, Iterator
from typing import Any

from ..base.entity import Entity
from ..base.errors import ArchitectError
from ..base.hints import field_type
from ..base.service import Service
from ..base.spelling import did_you_mean
from ..component.world import World
from ..core.conf import Conf, names_key
from .components import FromTemplate, InScene, LoadedScenes
from .document import Document
from .files import DataFiles, PathLike
from .library import Library
from .problems import DataError, Problem, TemplateError
from .template import Template


@Service
class Templates:
    """The templates by name, in the order written. It starts with the files that the conf's TEMPLATES lists."""

    paths = names_key('TEMPLATES')

    def __init__(self, world: World, conf: Conf, files: DataFiles) -> None:
        self._world, self._codec = world, files.codec
        for cls in (FromTemplate, InScene, LoadedScenes):  # a save may be loaded before any of them is used
            world.components.register(cls)
        self.library = files.register(self._read, *conf['TEMPLATES'])

    def __contains__(self, name: object) -> bool:
        return name in self.library.value.templates

    def __iter__(self) -> Iterator[str]:
        return iter(self.library.value.templates)

    def __len__(self) -> int:
        return len(self.library.value.templates)

    def __getitem__(self, name: str) -> Template:
        try:
            return self.library.value.templates[name]
        except (KeyError, TypeError):
            advice = did_you_mean(name, self) if self else "\n  None is loaded: list files in the conf's TEMPLATES."
            raise TemplateError(f'There is no template {name!r}.{advice}') from None

    def load(self, *paths: PathLike) -> None:
        """Adds files or folders, relative to the project. Raises DataError, and then nothing has changed."""
        self.library.add(*paths)

    def spawn(self, name: str, /, *extra: object, **overrides: Any) -> Entity:
        """Makes an entity. Each `extra` component is added, in the place of the template's own of that family.

        An override is a field, which goes to each component that has it, or a component's name with a dict of fields.
        """
        return self._world.spawn(*self[name].build(*extra, **overrides))

    def build(self, name: str, /, *extra: object, **overrides: Any) -> list[Any]:
        """The components that `spawn` would give its entity."""
        return self[name].build(*extra, **overrides)

    def check_field(self, cls: type, name: str, check: Callable[[Any], object]) -> None:
        """Gives `check` each value that a template has for that field. What it refuses raises DataError, with lines.

        It is for what only a plugin can know, such as whether an item exists. Call it as a subsystem starts.
        """
        templates = self.library.value.templates.values()
        parts = {id(part): part for each in templates for part in each.parts if issubclass(part.info.cls, cls)}
        problems = set()
        for node in (part.values[name] for part in parts.values() if name in part.values):
            try:
                check(self._codec.decode(node.data, field_type(cls, name)))
            except ArchitectError as error:
                problems.add(Problem(node.document.path, node.line, f'{name}: {error}'))
        if problems:
            raise DataError(problems)

    def _read(self, documents: list[Document]) -> Library:
        return Library(self._codec, documents)
