"""`Scenes`: groups of entities that come and go together."""

import random
from pathlib import Path
from typing import Any

from ..base.entity import Entity
from ..base.errors import UsageError
from ..base.scope import ErrorCollector
from ..base.service import ConfKey, Service
from ..base.spelling import did_you_mean
from ..component.origin import InScene, LoadedScenes
from ..component.world import World
from ..core.config.conf import Conf
from ..core.config.keys import names_key
from .files import DataFiles, PathLike
from .formats import SUFFIXES, YAML_SUFFIXES, unsupported
from .placements import FirstEntry, spawn_linked
from .problems import TemplateError
from .store import TemplateStore
from .templates import Templates


@Service
class Scenes:
    """The service that loads and unloads scenes.

    A scene is one file, and is named after it: scenes/cave.yaml is 'cave'. `load` and `switch` take the name of a scene
    that the conf's `SCENES` lists, or the path of any scene file.
    """

    _paths = names_key('SCENES')
    _position = ConfKey('SCENE_POSITION', None, lambda name: isinstance(name, str | None), "a component's name")

    def __init__(
        self,
        world: World,
        conf: Conf,
        templates: Templates,
        store: TemplateStore,
        generator: random.Random,
        files: DataFiles,
    ) -> None:
        # `templates` is asked for so that the conf's templates are loaded before the scenes that use them.
        self._world, self._random, self._scenes = world, generator, store.scenes
        self._folder = conf.folder
        self._suffixes = (*SUFFIXES, *(suffix for each in store.formats for suffix in each.suffixes))
        self._scenes.add(*conf['SCENES'])
        self._first_entries = self._find_first_entries()
        files.reloaded.on(self._refresh)

    @property
    def names(self) -> list[str]:
        """The names of all the scenes whose files have been read."""
        return list(self._scenes.value)

    @property
    def loaded(self) -> list[str]:
        """The names of the scenes that are in the world, oldest first."""
        return list(self._world.singleton(LoadedScenes).names)

    def entities(self, scene: PathLike) -> list[Entity]:
        """Returns the scene's entities that still exist, in ascending id."""
        name = self._name_of(scene)
        return [entity for entity, member in self._world.query(InScene) if member.name == name]

    def load(self, scene: PathLike) -> list[Entity]:
        """Spawns a scene beside those that are loaded, and returns its entities.

        Raises `TemplateError` for an unknown scene, `DataError` for mistakes in its file, and `UsageError` if it is
        loaded already. If it fails, none of its entities is left.
        """
        name = self._name_of(scene)
        if name in self.loaded:
            raise UsageError(f'The scene {name!r} is already loaded.\n  To start it over, unload it or use switch.')
        return self._spawn(name, self._build(scene))

    def unload(self, scene: PathLike) -> None:
        """Despawns the entities that hold the scene's `InScene`. Raises `UsageError` if it isn't loaded."""
        name = self._name_of(scene)
        if name not in self.loaded:
            raise UsageError(f'The scene {name!r} is not loaded.{did_you_mean(name, self.loaded)}')
        errors = ErrorCollector()
        self._despawn(name, errors)
        errors.raise_first()

    def switch(self, scene: PathLike) -> list[Entity]:
        """Unloads every scene, loads this one, and returns its entities.

        If the new scene can't be read or built, the old ones stay.
        """
        built = self._build(scene)
        errors = ErrorCollector()
        for name in reversed(self.loaded):
            self._despawn(name, errors)
        with errors:
            entities = self._spawn(self._name_of(scene), built)
        errors.raise_first()
        return entities

    def _find_first_entries(self) -> dict[str, FirstEntry]:
        firsts = {name: next(iter(entries), None) for name, entries in self._scenes.value.items()}
        return {name: first for name, first in firsts.items() if isinstance(first, FirstEntry)}

    def _refresh(self) -> None:
        """Lets each editor's file update the entity that stands for it, such as its map."""
        earlier, self._first_entries = self._first_entries, self._find_first_entries()
        for name in self.loaded if earlier else ():
            old, new = earlier.get(name), self._first_entries.get(name)
            if old and new and new.file.refresh and (entities := self.entities(name)):
                for before, after in zip(old.file.build(old.spawned), new.file.build(new.spawned), strict=True):
                    if (live := self._world.try_get(entities[0], type(after))) is not None:
                        new.file.refresh(live, before, after)

    def _build(self, scene: PathLike) -> list[list[Any]]:
        name = self._name_of(scene)
        if name != scene:
            self._scenes.add(scene)
        if name not in self._scenes.value:
            if Path(name).suffix and (self._folder / name).is_file():
                raise TemplateError(f'There is no scene {name!r}: {unsupported(Path(name).suffix.lower())}')
            advice = did_you_mean(name, self.names) or "\n  List its file in the conf's SCENES, or give its path."
            raise TemplateError(f'There is no scene {name!r}.{advice}')
        state = self._random.getstate()
        try:
            return [entry.build(name, self._random) for entry in self._scenes.value[name] for _ in range(entry.count)]
        except BaseException:
            self._random.setstate(state)
            raise

    def _spawn(self, name: str, built: list[list[Any]]) -> list[Entity]:
        self._world.set_singleton(LoadedScenes([*self.loaded, name]))
        first = next(iter(self._scenes.value[name]), None)
        try:
            if isinstance(first, FirstEntry):
                self._first_entries[name] = first
                return spawn_linked(self._world, built, first.links)
            return [self._world.spawn(*components) for components in built]
        except BaseException as error:
            self._despawn(name, ErrorCollector(error))
            raise

    def _despawn(self, name: str, errors: ErrorCollector) -> None:
        self._world.set_singleton(LoadedScenes([other for other in self.loaded if other != name]))
        for entity in self.entities(name):
            with errors:
                self._world.despawn(entity)

    def _name_of(self, scene: PathLike) -> str:
        if not isinstance(scene, str):
            return Path(scene).stem
        suffixes = YAML_SUFFIXES if scene in self._scenes.value else self._suffixes  # cave.json.yaml is 'cave.json'
        return Path(scene).stem if scene.lower().endswith(suffixes) else scene
