"""The *edits* that turn one value's plain data into another's, so that a large list or dict isn't sent again.

An edit begins with a path of keys and indices. `[path, value]` sets an item, `[path]` deletes a key, and
`[path, start, count, items]` replaces `count` items of a list.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import compress, count, takewhile
from operator import ne
from typing import Any

from msgspec import Raw, msgpack

from .. import wire

_MIN_BYTES = 48  # a smaller value is sent whole
_MAX_DEPTH = 8
_MAP_HEADERS, _ARRAY_HEADERS = {*range(0x80, 0x90), 0xDE, 0xDF}, {*range(0x90, 0xA0), 0xDC, 0xDD}
_split_map, _split_array = msgpack.Decoder(dict[Any, Raw]).decode, msgpack.Decoder(list[Raw]).decode

Path = list[Any]
Edit = list[Any]


def find_edits(old: bytes | Raw, new: bytes | Raw, path: Path) -> list[Edit] | None:
    """Compares two encoded values. Returns None unless the edits are shorter than the new value.

    Items stay encoded. That is fast, and `==` would ignore a dict's order and a number's type, and fail on NaN.
    """
    if len(new) < _MIN_BYTES or len(path) >= _MAX_DEPTH:
        return None
    headers = {memoryview(old)[0], memoryview(new)[0]}
    if headers <= _MAP_HEADERS:
        edits = list(_dict_edits(_split_map(old), _split_map(new), path))
    elif headers <= _ARRAY_HEADERS:
        edits = list(_list_edits(_split_array(old), _split_array(new), path))
    else:
        return None
    return edits if len(wire.encode(edits)) < len(new) else None


def _item_edits(old: Raw, new: Raw, path: Path) -> list[Edit]:
    return find_edits(old, new, path) or [[path, new]]


def _dict_edits(old: dict[Any, Raw], new: dict[Any, Raw], path: Path) -> Iterator[Edit]:
    keys = list(new)
    before: Iterable[Raw] = old.values()
    if keys[: len(old)] == list(old):
        kept = keys[: len(old)]
    else:
        # A key that is set goes last if it is new. So the keys from the first that is out of order are set again.
        old_keys = iter(old)
        kept = list(takewhile(lambda key: key in old_keys, keys))  # each test uses up the keys that it passes
        stays, before = set(kept), map(old.__getitem__, kept)
        yield from ([[*path, key]] for key in old if key not in stays)
    for key in compress(kept, map(ne, before, new.values())):
        yield from _item_edits(old[key], new[key], [*path, key])
    yield from ([[*path, key], new[key]] for key in keys[len(kept) :])


def _list_edits(old: list[Raw], new: list[Raw], path: Path) -> Iterator[Edit]:
    changed = list(compress(count(), map(ne, old, new)))
    if len(old) == len(new) and len(changed) <= 1 + len(new) // 8:
        spans = iter([(i, 1, i, 1) for i in changed])
    else:
        # Without the common end, one splice is found exactly, even among items that repeat.
        start = changed[0] if changed else min(len(old), len(new))
        differs = map(ne, reversed(old[start:]), reversed(new[start:]))
        same = next(compress(count(), differs), min(len(old), len(new)) - start)
        spans = _differing_spans(old[: len(old) - same], new[: len(new) - same], start)
    for i, removed, j, inserted in spans:  # the list up to `j` is already right
        if removed == inserted == 1:
            yield from _item_edits(old[i], new[j], [*path, j])
        else:
            yield [path, j, removed, new[j : j + inserted]]


def _differing_spans(old: list[Raw], new: list[Raw], start: int) -> Iterator[tuple[int, int, int, int]]:
    """Yields a start and a length in each list. It is greedy and takes linear time, where `difflib` is quadratic."""
    i = j = start
    while i < len(old) or j < len(new):
        if i < len(old) and j < len(new) and old[i] == new[j]:
            i, j = i + 1, j + 1
        else:
            removed, inserted = _next_match(old, i, new, j)
            yield i, removed, j, inserted
            i, j = i + removed, j + inserted


def _next_match(old: list[Raw], i: int, new: list[Raw], j: int) -> tuple[int, int]:
    """Returns how many items to skip in each list, to reach the nearest item that both have."""
    seen_old: dict[bytes, int] = {}
    seen_new: dict[bytes, int] = {}
    for skipped in range(max(len(old) - i, len(new) - j)):
        if i + skipped < len(old):
            if (item := bytes(old[i + skipped])) in seen_new:
                return skipped, seen_new[item]
            seen_old.setdefault(item, skipped)
        if j + skipped < len(new):
            if (item := bytes(new[j + skipped])) in seen_old:
                return seen_old[item], skipped
            seen_new.setdefault(item, skipped)
    return len(old) - i, len(new) - j


def apply_edits(data: Any, edits: Any) -> Any:
    """Edits the data in place, and returns it. If the edits don't fit, it raises a built-in error."""
    root = [data]
    for path, *change in edits:
        holder, key = root, 0
        for step in path:
            holder, key = holder[key], step
        match change:
            case []:
                del holder[key]
            case [value]:
                holder[key] = value
            case [start, removed, list(items)] if type(holder[key]) is list:
                holder[key][start : start + removed] = items
            case _:
                raise ValueError('an edit is malformed.')
    return root[0]
