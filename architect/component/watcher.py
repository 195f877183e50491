"""Watchers, through which the index reports changes to queries and other indexes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence, Set

_NONE = frozenset[type]()  # shared, because even an empty set takes 216 bytes


class Watcher(ABC):
    """Is told when an entity starts matching (`put`) or stops matching (`drop`). It must not run user code."""

    def __init__(self, required: Iterable[type], excluded: Iterable[type] = (), reads: Iterable[type] = ()) -> None:
        self.required = frozenset(required)
        self.excluded = frozenset(excluded) or _NONE
        self.reads = frozenset(reads) or _NONE
        """When one of these is added, removed or replaced on a matching entity, `put` is called again."""

    def matches(self, types: frozenset[type]) -> bool:
        return self.required <= types and self.excluded.isdisjoint(types)

    def involves(self, classes: Set[type]) -> bool:
        return not classes.isdisjoint(self.required | self.excluded | self.reads)

    @abstractmethod
    def put(self, entity: int) -> None: ...

    @abstractmethod
    def drop(self, entity: int) -> None: ...

    def as_source(self, name: Callable[[object], str], *, put: bool) -> list[str]:
        """`put` or `drop` as lines of a transition's generated code. `name(value)` gives a variable for a value."""
        return [f'{name(self.put if put else self.drop)}(entity)']

    def put_many(self, entities: Sequence[int]) -> None:
        for entity in entities:
            self.put(entity)

    def drop_many(self, entities: Sequence[int]) -> None:
        for entity in entities:
            self.drop(entity)


class Watchers:
    """A world's watchers. Each is listed under one class that it requires, so a transition needn't test them all."""

    def __init__(self) -> None:
        self._by_class: dict[type | None, dict[Watcher, None]] = {}
        self._filed_under: dict[Watcher, type | None] = {}

    def add(self, watcher: Watcher) -> None:
        cls = min(watcher.required, key=lambda cls: len(self._by_class.get(cls, ())), default=None)
        self._by_class.setdefault(cls, {})[watcher] = None
        self._filed_under[watcher] = cls

    def remove(self, watcher: Watcher) -> None:
        if watcher in self._filed_under:  # unless its classes were forgotten
            del self._by_class[self._filed_under.pop(watcher)][watcher]

    def forget(self, classes: Set[type]) -> None:
        """Removes the watchers that involve any of these classes."""
        for watcher in list(self._filed_under):
            if watcher.involves(classes):
                self.remove(watcher)
        self._by_class = {cls: watchers for cls, watchers in self._by_class.items() if watchers}

    def within(self, classes: Iterable[type]) -> list[Watcher]:
        """The watchers that could match an entity which holds only these classes."""
        return [watcher for cls in {None, *classes} for watcher in self._by_class.get(cls, ())]
