import gc
import random
from dataclasses import dataclass

import pytest

from architect import UsageError
from architect.ui import ListChange, ObservableList, Signal, batch, computed, effect


class Mirror(list):
    """A copy that knows only what the changes tell it."""

    def __init__(self, source):
        super().__init__(source)
        self.changes = []
        self.handle = source.on_change(self.apply)

    def apply(self, change):
        self.changes.append(change)
        if change.kind in ('remove', 'move'):
            assert self.pop(change.index) == change.item
        if change.kind == 'replace':
            self[change.index] = change.item
        elif change.kind != 'remove':
            self.insert(change.index if change.to is None else change.to, change.item)


def edit_both(chance, items, plain):
    """Makes one edit, and returns the most changes that it may cost a view."""
    value, size = chance.randrange(12), len(plain)
    some = [chance.randrange(12) for _ in range(chance.randrange(6))]
    index, to = (chance.randrange(-size, size) if size else 0 for _ in range(2))
    edits = [('append', value), ('insert', chance.randint(-15, 15), value), ('extend', some), ('assign', some)]
    if size:
        edits += [('pop', index), ('remove', plain[index]), ('__setitem__', index, value), ('move', index, to)]
        edits += [('reverse',), ('__delitem__', slice(index, None, chance.choice([-2, 2])))]
    name, *arguments = chance.choice(edits)
    getattr(items, name)(*arguments)
    if name == 'assign':
        plain[:] = some
    elif name == 'move':
        plain.insert(to % size, plain.pop(index))
    else:
        getattr(plain, name)(*arguments)
    return {'append': 1, 'insert': 1, 'pop': 1, 'remove': 1, 'move': 1, '__setitem__': 2}.get(name, size + len(some))


@pytest.mark.parametrize('seed', range(12))
def test_lists_views_and_their_mirrors_equal_the_plain_result_with_few_changes(seed):
    chance, items, plain, sign = random.Random(seed), ObservableList(), [], Signal(1)
    ordered = items.sorted(lambda item: sign.value * (item // 2))
    odd = items.filtered(lambda item: item % 2)
    views = [items, ordered, odd, odd.sorted(reverse=True)]
    mirrors = [Mirror(view) for view in views]
    for _ in range(120):
        with batch():
            most = sum(edit_both(chance, items, plain) for _ in range(chance.choice([1, 1, 3])))
            if chance.random() < 0.1:
                sign.value, most = -sign.value, most + len(plain)
        odds = [item for item in plain if item % 2]
        wanted = [plain, sorted(plain, key=lambda item: sign.value * (item // 2)), odds, sorted(odds, reverse=True)]
        assert mirrors == wanted
        assert [list(view) for view in views] == wanted
        for mirror in mirrors:
            assert len(mirror.changes) <= most
            mirror.changes.clear()


def test_one_new_item_is_one_insert_in_a_sorted_and_filtered_view():
    items = ObservableList(range(0, 100, 2))
    mirror = Mirror(items.filtered(lambda item: item > 10).sorted(reverse=True))
    gc.collect()  # only the receiver holds the views
    items.append(95)
    items.append(5)
    assert mirror.changes == [ListChange('insert', 2, 95)]


def test_an_item_whose_key_changes_is_one_move():
    items = ObservableList([Signal(number) for number in range(10)])
    mirror = Mirror(items.sorted(lambda item: item.value))
    items[0].value = 99
    assert mirror.changes == [ListChange('move', 0, items[0], 9)]


def test_assign_keeps_the_rows_of_items_that_can_not_be_hashed():
    @dataclass
    class Stack:
        name: str
        count: int = 1

    items = ObservableList([Stack('axe'), Stack('gem')])
    mirror = Mirror(items)
    items.assign([Stack('axe'), Stack('bow'), Stack('gem')])
    items.assign([Stack('axe'), Stack('bow'), Stack('gem', 2)], key=lambda stack: stack.name)
    assert mirror.changes == [ListChange('insert', 1, Stack('bow')), ListChange('replace', 2, Stack('gem', 2))]


def test_an_assign_that_fails_changes_nothing():
    items = ObservableList([(1, 'a'), (2, 'b')])
    with pytest.raises(TypeError):
        items.assign([(1, 'new'), None], key=lambda item: item[0])
    assert list(items) == [(1, 'a'), (2, 'b')]


def test_a_receiver_that_writes_a_signal_is_no_cycle_on_a_long_list():
    items, rows, seen = ObservableList(), Signal(0), []
    handles = [
        items.sorted().on_change(lambda change: setattr(rows, 'value', rows.value + 1)),
        effect(lambda: seen.append(rows.value)),
    ]
    items.extend(range(1000))
    items.assign(range(2000))
    assert seen == [0, 1000, 2000]
    assert all(handle.active for handle in handles)


def test_a_view_never_lags_behind_its_list():
    items, seen = ObservableList([2]), []
    view = items.sorted().filtered(bool)
    least = computed(lambda: view[0])
    handle = effect(lambda: seen.append((len(items), len(view), least.value)))
    items.append(1)
    with batch():
        items.append(-1)
        assert least.value == -1
    assert seen == [(1, 1, 2), (2, 2, 1), (3, 3, -1)]
    handle.cancel()


def test_a_sink_follows_a_view_that_only_it_holds():
    items, seen = ObservableList([2]), []
    handle = effect(lambda: seen.append(list(items.sorted())))
    gc.collect()
    items.append(1)
    assert seen == [[2], [1, 2]]
    handle.cancel()


def test_a_sink_does_not_depend_on_a_list_by_changing_it():
    items, unwanted = ObservableList('abcd'), Signal('a')
    handle = effect(lambda: (items.remove(unwanted.value), items.pop()))
    items.append('e')
    assert list(items) == ['b', 'c', 'e']
    handle.cancel()


def test_a_receiver_that_raises_leaves_no_edit_half_done():
    items = ObservableList([1, 2, 3])
    items.on_change(lambda change: 1 / 0)
    mirror = Mirror(items)
    with pytest.raises(ZeroDivisionError):
        items.assign([3, 4, 1])
    assert mirror == list(items) == [3, 4, 1]


def test_a_receiver_can_not_change_its_own_list():
    items = ObservableList()
    items.on_change(lambda change: items.pop())
    mirror = Mirror(items)
    with pytest.raises(UsageError, match='own on_change'):
        items.append(1)
    assert mirror == list(items) == [1]


def test_a_view_whose_key_raised_catches_up():
    items = ObservableList([2])
    view = items.sorted()
    with pytest.raises(TypeError):
        items.append(None)
    items[1] = 1
    assert list(view) == [1, 2]


def test_a_bad_index_or_a_slice_is_refused():
    items = ObservableList([1])
    with pytest.raises(IndexError, match='no index 3'):
        items.move(0, 3)
    with pytest.raises(UsageError, match='assign'):
        items[:] = []
    assert list(items) == [1]
