"""`ParsedFile`: the state behind a `Document`, which its nodes and the loading code share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..base.codec import Codec
from .coercion import Coercer
from .constants import Constants
from .formats import read_tree
from .formats.csv_reader import CsvTable
from .formats.tree import DataTree
from .problems import DataError, ParseError, Problem
from .scene_format import SceneFile, SceneFormat


class ParsedFile:
    """The content of one file. A file that can't be read has an empty tree, with the reason among its mistakes."""

    def __init__(
        self, path: Path, codec: Codec, *, is_optional: bool = False, reader: SceneFormat | None = None
    ) -> None:
        self.path, self.is_optional, self.readable = path, is_optional, True
        self.scene: SceneFile | None = None
        """What a `reader` found, in place of the tree."""
        try:
            if reader:
                self.scene, self.tree = reader.read(path), DataTree(format=reader.name)
            else:
                self.tree = read_tree(path, lenient=not is_optional)
        except DataError as error:
            mistakes = [(each.line, each.message) if each.file == path else (0, str(each)) for each in error.problems]
            self.tree, self.readable = DataTree(mistakes=mistakes), False
        except ParseError as error:
            self.tree, self.readable = DataTree(mistakes=[(error.line, error.message)]), False
        self.table = self.tree if isinstance(self.tree, CsvTable) else None
        self.coercer = Coercer(codec, self.table.cells if self.table else None)
        self.constants = Constants(self.tree)

    @property
    def parts(self) -> Sequence[Path]:
        return self.scene.parts if self.scene else ()

    def definitions(self) -> dict[str, Any]:
        """The data of each top-level entry that can't be a block of constants."""
        data = self.table.by_name()[0] if self.table else self.tree.data
        return {name: data[name] for name in data if name not in self.constants} if type(data) is dict else {}

    def warnings(self) -> list[Problem]:
        return [Problem(self.path, *warning) for warning in sorted(self.tree.warnings)]
