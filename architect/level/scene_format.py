"""`SceneFormat`: how a plugin lets the files of an editor be scenes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple


class Placement(NamedTuple):
    """An object in an editor's file. If `template` is the name of a template, the scene spawns that."""

    template: str
    label: str
    """What a message calls the object."""
    position: tuple[float, float]
    overrides: Mapping[str, Any] = {}
    """Values by field, or by `'Component.field'`. One that the template has no field for is a mistake."""
    optional: Mapping[str, Any] = {}
    """More values, which are ignored if the template has no such field."""
    size: tuple[float, float] | None = None
    """The value of each `size: tuple[float, float]` field that gets none from the template or the overrides."""
    links: Mapping[str, str | None] = {}
    """For overrides that mean another object: its label, or None. A field of the type `Entity` gets its entity."""


class SceneFile(NamedTuple):
    """The contents of an editor's file."""

    placements: Sequence[Placement]
    build: Callable[[Collection[int]], Sequence[object]]
    """Returns the components of the scene's first entity. It gets the indexes of the placements that are spawned."""
    parts: Sequence[Path] = ()
    """The other files that it was made from, such as tilesets. An edit to one of them reloads the scene."""
    refresh: Callable[[Any, Any, Any], object] | None = None
    """After a reload, it updates each component of a first entity that is in the world: `refresh(live, old, new)`.

    `old` and `new` are what `build` gave before the reload and gives now.
    """


class SceneFormat(ABC):
    """The base class of a reader of scenes. Define a subclass in a plugin or a listed module, and the scenes use it."""

    name: str
    suffixes: tuple[str, ...]
    """Those that a scene's file may have, in lower case."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        """The project's folder."""

    @abstractmethod
    def role(self, path: Path) -> Literal['scene', 'export', 'part'] | None:
        """Says what a file is in this format, or returns None for a file of another.

        In a listed folder, a `'part'` such as an image is passed over. An `'export'` is a scene that is skipped with a
        warning if it clashes with another.
        """

    @abstractmethod
    def read(self, path: Path) -> SceneFile:
        """Reads a scene. Raises `DataError` if the file has mistakes."""


def role_of(path: Path, formats: Sequence[SceneFormat]) -> tuple[SceneFormat, str] | tuple[None, None]:
    return next(((each, role) for each in formats if (role := each.role(path))), (None, None))
