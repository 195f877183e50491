"""Lists that report each single change, so that one new item costs one new row."""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, MutableSequence, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from ..base.errors import UsageError
from ..base.scope import Handle
from ..event.signal import EventSignal
from .reactive import Effect, Source, batch, same, untracked

T = TypeVar('T')


@dataclass(frozen=True)
class ListChange(Generic[T]):
    """Applied in order to a copy, these keep it equal. A move takes the item out at `index` and inserts it at `to`."""

    kind: Literal['insert', 'remove', 'move', 'replace']
    index: int
    item: T
    to: int | None = None


@dataclass(eq=False)
class _Entry(Generic[T]):
    """Tells equal items apart."""

    item: T


class ListView(Sequence[T]):
    """A list that can be watched. A sink that reads it runs again after any change."""

    def __init__(self) -> None:
        self._entries: list[_Entry[T]] = []
        self._shown: dict[_Entry[T], T] = {}
        self._source = Source()
        self._changed = EventSignal()
        self._upkeep: Effect | None = None

    def __len__(self) -> int:
        self._source.track()
        return len(self._entries)

    def __getitem__(self, index: Any) -> Any:
        self._source.track()
        found = self._entries[index]
        return [entry.item for entry in found] if isinstance(index, slice) else found.item

    def __iter__(self) -> Iterator[T]:
        return iter(self[:])

    def __repr__(self) -> str:
        return f'{type(self).__name__}({[entry.item for entry in self._entries]!r})'

    def on_change(self, receiver: Callable[[ListChange[T]], object]) -> Handle:
        return self._changed.on(receiver)

    def sorted(self, key: Callable[[T], Any] = lambda item: item, *, reverse: bool = False) -> ListView[T]:
        """A live view. Where `key` reads a signal, the view follows that too, by moves. Keep a reference to it."""
        return self._view(lambda entries: sorted(entries, key=lambda entry: key(entry.item), reverse=reverse))

    def filtered(self, keep: Callable[[T], object]) -> ListView[T]:
        """A live view. Where `keep` reads a signal, the view follows that too. Keep a reference to it."""
        return self._view(lambda entries: [entry for entry in entries if keep(entry.item)])

    def _view(self, arrange: Callable[[list[_Entry[T]]], list[_Entry[T]]]) -> ListView[T]:
        view: ListView[T] = ListView()

        def follow() -> None:
            self._source.track()
            view._become(arrange(self._entries))

        view._upkeep = Effect(follow, 'A view of a list')
        view._upkeep.run()
        return view

    def _become(self, wanted: list[_Entry[T]]) -> None:
        """Turns into `wanted` with the fewest changes."""
        place = {entry: index for index, entry in enumerate(wanted)}
        with batch():
            for index in reversed(range(len(self._entries))):
                if self._entries[index] not in place:
                    self._remove(index)
            staying = _longest_rising_run(self._entries, place)
            for index, entry in enumerate(wanted):
                if entry not in staying:
                    self._put_after(wanted[index - 1] if index else None, entry)
            for index, entry in enumerate(wanted):
                if self._shown[entry] is not entry.item:
                    self._replace(index, entry.item)

    def _put_after(self, leader: _Entry[T] | None, entry: _Entry[T]) -> None:
        to = 0 if leader is None else self._entries.index(leader) + 1
        if entry not in self._shown:
            self._insert(to, entry)
        else:
            index = self._entries.index(entry)
            self._move(index, to - (index < to))

    def _insert(self, index: int, entry: _Entry[T]) -> None:
        self._entries.insert(index, entry)
        self._shown[entry] = entry.item
        self._tell(ListChange('insert', index, entry.item))

    def _remove(self, index: int) -> None:
        self._tell(ListChange('remove', index, self._shown.pop(self._entries.pop(index))))

    def _move(self, index: int, to: int) -> None:
        if index != to:
            self._entries.insert(to, entry := self._entries.pop(index))
            self._tell(ListChange('move', index, self._shown[entry], to))

    def _replace(self, index: int, item: T) -> None:
        entry = self._entries[index]
        entry.item = self._shown[entry] = item
        self._tell(ListChange('replace', index, item))

    def _tell(self, change: ListChange[T]) -> None:
        with batch(), untracked():
            self._source.touch()
            self._changed.emit(change)


class ObservableList(ListView[T], MutableSequence[T]):
    def __init__(self, items: Iterable[T] = ()) -> None:
        super().__init__()
        self.extend(items)

    def insert(self, index: int, value: T) -> None:
        self._insert(slice(index).indices(len(self._entries))[1], _Entry(value))

    def append(self, value: T) -> None:
        self._insert(len(self._entries), _Entry(value))

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, slice):
            raise UsageError("An ObservableList can't set a slice.\n  Use assign().")
        if not same(self._entries[index].item, value):
            self._replace(self._position(index), value)

    def __delitem__(self, index: Any) -> None:
        positions = range(len(self._entries))[index]
        with batch():
            for position in sorted(positions, reverse=True) if isinstance(index, slice) else [positions]:
                self._remove(position)

    def move(self, index: int, to: int) -> None:
        self._move(self._position(index), self._position(to))

    def assign(self, items: Iterable[T], key: Callable[[T], Hashable] = lambda item: item) -> None:
        """Becomes these items with the fewest changes. An item whose `key` is here already keeps its row."""
        spare: dict[Hashable, deque[_Entry[T]]] = {}
        for entry in self._entries:
            spare.setdefault(key(entry.item), deque()).append(entry)
        wanted = []
        for item in items:
            entry = found.popleft() if (found := spare.get(key(item))) else _Entry(item)
            entry.item = entry.item if same(entry.item, item) else item
            wanted.append(entry)
        self._become(wanted)

    def _position(self, index: int) -> int:
        return range(len(self._entries))[index]


def _longest_rising_run(entries: list[_Entry[T]], place: dict[_Entry[T], int]) -> set[_Entry[T]]:
    """The most entries that are in the wanted order already, and so needn't move."""
    ends: list[_Entry[T]] = []
    before: dict[_Entry[T], _Entry[T] | None] = {}
    for entry in entries:
        length = bisect_left(ends, place[entry], key=place.__getitem__)
        before[entry] = ends[length - 1] if length else None
        ends[length : length + 1] = [entry]
    run, last = set(), ends[-1] if ends else None
    while last is not None:
        run.add(last)
        last = before[last]
    return run
