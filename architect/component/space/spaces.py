"""A world's spaces."""

from collections.abc import Container, Sequence
from typing import Any

from ...base.runner import Runner
from ...base.scope import Handle
from ..index import CompIndex
from ..info import component_info
from ..position import position_fields
from .space import Space


class Spaces:
    """Makes one `Space` for each class and choice of axes, however that choice is spelled."""

    def __init__(self, index: CompIndex, runner: Runner) -> None:
        self._index, self._runner = index, runner
        self._spaces: dict[tuple[type, Any], Space] = {}
        self._releases: list[tuple[type, Handle]] = []

    def get(self, cls: type, axes: str | Sequence[str] | None) -> Space:
        info = component_info(cls)
        asked = cls, axes if axes is None or isinstance(axes, str) else tuple(axes)
        if asked not in self._spaces:
            fields = position_fields(info, asked[1])
            chosen = cls, fields.axes
            if chosen not in self._spaces:
                space = self._spaces[chosen] = Space(self._index, fields)
                if self._runner.root:
                    self._releases.append((cls, self._runner.root.defer(space.release)))
            self._spaces[asked] = self._spaces[chosen]
        return self._spaces[asked]

    def forget(self, classes: Container[type]) -> None:
        self._spaces = {key: space for key, space in self._spaces.items() if key[0] not in classes}
        for cls, handle in self._releases:
            if cls in classes:
                handle.cancel()
        self._releases = [(cls, handle) for cls, handle in self._releases if handle.active]
