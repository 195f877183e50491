import gc
import math
import subprocess
import sys
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import UsageError
from architect.ui import CycleError, Signal, batch, computed, effect, untracked


@pytest.fixture
def watch():
    """`watch(read)` gives the list of what an effect has read, run by run."""
    handles = []

    def start(read):
        seen = []
        handles.append(effect(lambda: seen.append(read())))
        return seen

    return start


def test_the_reactive_core_imports_no_pygame():
    code = 'import sys; from architect.ui import Signal, Sink, ObservableList; sys.exit("pygame" in sys.modules)'
    assert subprocess.run([sys.executable, '-c', code], check=False).returncode == 0


def test_only_a_different_value_is_a_change(watch):
    signal = Signal(1)
    seen = watch(lambda: signal.value)
    for value in (1, 2, 2, True, math.nan, float('nan')):
        signal.value = value
    assert repr(seen) == '[1, 2, True, nan]'


def test_dependencies_are_tracked_afresh_on_each_run(watch):
    use_a, a, b = Signal(True), Signal('a'), Signal('b')
    seen = watch(lambda: a.value if use_a.value else b.value)
    b.value = 'B'
    use_a.value = False
    a.value = 'A'
    assert seen == ['a', 'B']


def test_peek_and_untracked_depend_on_nothing(watch):
    a = Signal(1)

    def read():
        with untracked():
            hidden = a.value
        return hidden + a.peek()

    seen = watch(read)
    a.value = 5
    assert seen == [2]


def test_a_diamond_updates_once(watch):
    top = Signal(1)
    left, right = computed(lambda: top.value + 1), computed(lambda: top.value * 10)
    seen = watch(lambda: (left.value, right.value))
    top.value = 2
    assert seen == [(2, 10), (3, 20)]


def test_a_computed_value_is_worked_out_only_when_read_and_stale():
    a, runs = Signal(1), []
    double = computed(lambda: runs.append(a.value) or a.value * 2)
    a.value = 2
    assert (double.value, double.value, runs) == (4, 4, [2])


def test_an_edit_in_place_passes_through_a_computed_value(watch):
    bag = Signal([])
    same_bag = computed(lambda: bag.value)
    seen = watch(lambda: len(same_bag.value))
    bag.peek().append('rope')
    bag.touch()
    assert seen == [0, 1]


def test_a_batch_runs_each_effect_once_even_where_its_block_raises(watch):
    a, b = Signal(1), Signal(1)
    total = computed(lambda: a.value + b.value)
    seen = watch(lambda: total.value)
    with pytest.raises(KeyError), batch():  # noqa: PT012
        a.value = 2
        with batch():
            b.value = 3
        assert (total.value, seen) == (5, [2])
        raise KeyError
    assert seen == [2, 5]


def test_a_computed_value_that_raised_recovers(watch):
    a = Signal(0)
    inverse = computed(lambda: 1 / a.value)
    with pytest.raises(ZeroDivisionError):
        inverse.value  # noqa: B018
    a.value = 2
    assert inverse.value == 0.5


def test_an_interrupted_computed_value_is_worked_out_again():
    a, interrupts = Signal(1), []

    def read():
        if interrupts:
            raise interrupts.pop()
        return a.value

    value = computed(read)
    assert value.value == 1
    a.value = 2
    interrupts.append(KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        value.value  # noqa: B018
    assert value.value == 2


def test_a_computed_value_can_not_write_and_changes_nothing_by_trying():
    a = Signal(1)
    with pytest.raises(UsageError, match="can't write"):
        computed(lambda: setattr(a, 'value', 2)).value  # noqa: B018
    assert a.value == 1


def test_a_cycle_of_computed_values_is_an_error_until_it_is_broken():
    looped = Signal(True)
    a = computed(lambda: b.value if looped.value else 1)
    b = computed(lambda: a.value + 1)
    for each in (a, b):
        with pytest.raises(CycleError, match='depends on its own value'):
            each.value  # noqa: B018
    looped.value = False
    assert (b.value, a.value) == (2, 1)


def test_effects_that_set_each_other_off_are_an_error_and_work_again_afterwards(watch):
    looped, a, b = Signal(False), Signal(0), Signal(0)
    next_a = computed(lambda: a.value + 1)
    watch(lambda: setattr(b, 'value', next_a.value))
    watch(lambda: looped.value and setattr(a, 'value', b.value))
    bystander = watch(lambda: b.value)
    with pytest.raises(CycleError, match='keeps changing what it reads'):
        looped.value = True
    assert bystander[-1] == b.value
    looped.value = False
    a.value = -10
    assert b.value == -9


def test_a_long_line_of_effects_is_no_cycle(watch):
    line = [Signal(0) for _ in range(400)]
    count = Signal(0)
    seen = watch(lambda: count.value)

    def pass_on(index):
        line[index + 1].value = line[index].value
        count.value = count.peek() + 1

    for index in range(399):
        watch(lambda index=index: pass_on(index))
    line[0].value = 1
    assert (line[-1].value, seen[-1]) == (1, 2 * 399)


def test_an_effect_may_correct_what_it_reads(watch):
    volume = Signal(5)
    watch(lambda: setattr(volume, 'value', min(volume.value, 10)))
    volume.value = 99
    assert volume.value == 10


def test_a_cancelled_effect_does_not_run_even_if_it_was_due():
    a, seen = Signal(0), []
    handle = effect(lambda: seen.append(a.value))
    with batch():
        a.value = 1
        handle.cancel()
    assert seen == [0]


def test_a_signal_keeps_no_computed_value_alive():
    a = Signal(0)
    value = computed(lambda: a.value)
    assert value.value == 0
    gone = weakref.ref(value)
    del value
    gc.collect()
    assert gone() is None


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(*[st.integers(0, 99)] * 3), min_size=1, max_size=10),
    st.lists(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=3), max_size=10),
)
def test_any_graph_gives_the_plain_result_and_runs_an_effect_once_for_each_change(wiring, batches):
    def rule(read, index):
        choice, one, other = (each % index for each in wiring[index - 3])
        return (read(one) + 1) % 4 if read(choice) % 2 else read(other)

    def plain(index):
        return nodes[index].peek() if index < 3 else rule(plain, index)

    nodes = [Signal(0) for _ in range(3)]
    nodes += [computed(lambda i=i: rule(lambda j: nodes[j].value, i)) for i in range(3, 3 + len(wiring))]
    seen = []
    handle = effect(lambda: seen.append(nodes[-1].value))
    expected = [plain(len(nodes) - 1)]
    for writes in batches:
        with batch():
            for index, value in writes:
                nodes[index].value = value
        if (now := plain(len(nodes) - 1)) != expected[-1]:
            expected.append(now)
        assert [node.value for node in nodes] == [plain(index) for index in range(len(nodes))]
    assert seen == expected
    handle.cancel()
