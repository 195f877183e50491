"""`Catalog`: the classes that one manager knows."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping

from ...base.source import type_name
from ..declarations import is_bound


class Catalog(Mapping[str, type]):
    """The classes that a manager knows, by name: the world's components, then every scanned class of either side.

    A name in a file or a message can only mean one of these classes.
    """

    def __init__(self, components: Mapping[str, type]) -> None:
        self._scanned: dict[str, type] = {}
        self._all: Mapping[str, type] = ChainMap(components, self._scanned)  # type: ignore[arg-type]
        self._by_name: dict[str, tuple[type, ...]] = {}

    def add(self, classes: Iterable[type]) -> None:
        for cls in classes:
            if cls not in (named := self._by_name.get(type_name(cls), ())):
                self._by_name[type_name(cls)] = (*named, cls)
            if is_bound(cls) or not is_bound(self._scanned.get(type_name(cls))):
                self._scanned[type_name(cls)] = cls

    def clear(self) -> None:
        self._scanned.clear()
        self._by_name.clear()

    def all_named(self, name: str) -> list[type]:
        """Every scanned class of that name. Looking the name up gives only one of them."""
        return list(self._by_name.get(name, ()))

    def scanned(self) -> list[type]:
        """Every scanned class, including those that share a name."""
        return [cls for classes in self._by_name.values() for cls in classes]

    def bound(self) -> list[type]:
        """The subsystems, services and plugins."""
        return list(filter(is_bound, self._scanned.values()))

    def __getitem__(self, name: str) -> type:
        return self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)
