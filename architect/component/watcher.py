"""The index's side of a live query."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence


class Watcher(ABC):
    """Is told of each entity that starts or stops matching. It must not run user code."""

    def __init__(self, required: Iterable[type], excluded: Iterable[type] = (), reads: Iterable[type] = ()) -> None:
        self.required = frozenset(required)
        self.excluded = frozenset(excluded)
        self.reads = frozenset(reads)
        """Where one of these comes, goes or is replaced on a match, `put` is called again."""

    def matches(self, types: frozenset[type]) -> bool:
        return self.required <= types and self.excluded.isdisjoint(types)

    @abstractmethod
    def put(self, entity: int) -> None: ...

    @abstractmethod
    def drop(self, entity: int) -> None: ...

    def as_source(self, name: Callable[[object], str], *, put: bool) -> list[str]:
        """`put` or `drop` as lines of a move's generated code, in which `name(value)` stands for a value."""
        return [f'{name(self.put if put else self.drop)}(entity)']

    def put_many(self, entities: Sequence[int]) -> None:
        for entity in entities:
            self.put(entity)

    def drop_many(self, entities: Sequence[int]) -> None:
        for entity in entities:
            self.drop(entity)
