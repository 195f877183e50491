"""The *edits* that turn one value's plain data into another's, so that a large list or dict isn't sent again.

An edit begins with a path of keys and indices. `[path, value]` sets an item, `[path]` deletes a key, and
`[path, start, count, items]` replaces `count` items of a list.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress, count, takewhile
from operator import ne
from typing import Any

from .. import wire

MIN_BYTES = 48
"""A smaller value is sent whole."""

_MAX_DEPTH = 8
Path = list[Any]


def find_edits(old: Any, new: Any, path: Path) -> list[list[Any]]:
    """Items are compared by their bytes, because `==` ignores a dict's order and a number's type, and fails on NaN."""
    if type(old) is type(new) and len(path) < _MAX_DEPTH:
        if type(new) is dict:
            return list(_dict_edits(old, new, path))
        if type(new) is list:
            return list(_list_edits(old, new, path))
    return [[path, new]]


def _item_edits(old: Any, new: Any, new_bytes: bytes, path: Path) -> list[list[Any]]:
    if len(new_bytes) >= MIN_BYTES and len(wire.encode(edits := find_edits(old, new, path))) < len(new_bytes):
        return edits
    return [[path, new]]


def _dict_edits(old: dict[Any, Any], new: dict[Any, Any], path: Path) -> Iterator[list[Any]]:
    kept = list(new)
    if kept != list(old):
        # A key that is set goes last if it is new. So the keys from the first that is out of order are set again.
        old_keys = iter(old)
        kept = list(takewhile(lambda key: key in old_keys, new))  # each test uses up the keys that it passes
        stays = set(kept)
        yield from ([[*path, key]] for key in old if key not in stays)
    before, after = (list(map(wire.encode, map(each.__getitem__, kept))) for each in (old, new))
    for i in compress(count(), map(ne, before, after)):
        yield from _item_edits(old[kept[i]], new[kept[i]], after[i], [*path, kept[i]])
    yield from ([[*path, key], new[key]] for key in list(new)[len(kept) :])


def _list_edits(old: list[Any], new: list[Any], path: Path) -> Iterator[list[Any]]:
    before, after = list(map(wire.encode, old)), list(map(wire.encode, new))
    changed = list(compress(count(), map(ne, before, after)))
    if len(old) == len(new) and len(changed) <= 1 + len(new) // 8:
        spans = iter([(i, 1, i, 1) for i in changed])
    else:
        # Without the common end, one splice is found exactly, even among items that repeat.
        start = changed[0] if changed else min(len(old), len(new))
        differs = map(ne, reversed(before[start:]), reversed(after[start:]))
        same = next(compress(count(), differs), min(len(old), len(new)) - start)
        spans = _differing_spans(before[: len(old) - same], after[: len(new) - same], start)
    for i, removed, j, inserted in spans:  # the list up to `j` is already right
        if removed == inserted == 1:
            yield from _item_edits(old[i], new[j], after[j], [*path, j])
        else:
            yield [path, j, removed, new[j : j + inserted]]


def _differing_spans(old: list[bytes], new: list[bytes], start: int) -> Iterator[tuple[int, int, int, int]]:
    """Yields a start and a length in each list. It is greedy and takes linear time, where `difflib` is quadratic."""
    i = j = start
    while i < len(old) or j < len(new):
        if i < len(old) and j < len(new) and old[i] == new[j]:
            i, j = i + 1, j + 1
        else:
            removed, inserted = _next_match(old, i, new, j)
            yield i, removed, j, inserted
            i, j = i + removed, j + inserted


def _next_match(old: list[bytes], i: int, new: list[bytes], j: int) -> tuple[int, int]:
    """Returns how many items to skip in each list, to reach the nearest item that both have."""
    seen_old: dict[bytes, int] = {}
    seen_new: dict[bytes, int] = {}
    for skipped in range(max(len(old) - i, len(new) - j)):
        if i + skipped < len(old):
            if old[i + skipped] in seen_new:
                return skipped, seen_new[old[i + skipped]]
            seen_old.setdefault(old[i + skipped], skipped)
        if j + skipped < len(new):
            if new[j + skipped] in seen_old:
                return seen_old[new[j + skipped]], skipped
            seen_new.setdefault(new[j + skipped], skipped)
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
