import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import Component, Query, Sched, Subsystem, SubsystemManager, UsageError, changed
from architect.level import DataError, read_yaml
from architect.math import (
    Box,
    Curve,
    Ease,
    Ray,
    clamp,
    glm,
    inverse_lerp,
    lerp,
    mat4,
    normalize,
    quat,
    smoothstep,
    vec2,
    vec3,
    vec4,
)
from architect.persistent import restore, snapshot

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
numbers = st.floats(-1e6, 1e6)
Z = vec3(0, 0, 1)


@Component
class Thing:
    flat: vec2 = vec2(1, 2)
    at: vec3 = vec3(0.1, 2, 3)
    tint: vec4 = vec4(1)
    turn: quat = glm.angleAxis(1, Z)
    matrix: mat4 = glm.translate(vec3(1, 2, 3))
    ease: Ease = Ease.BACK_OUT
    path: Curve[vec3] = Curve([(0, vec3(), 'quad_in'), (2, vec3(4, 0, 0))], wrap='loop')
    spin: Curve[quat] = Curve([(0, quat()), (1, glm.angleAxis(1, Z))])
    bounds: Box[vec2] = Box(vec2(), vec2(1))
    aim: Ray[vec3] = Ray(vec3(), Z)


EDITS = {
    'vec2': lambda thing: thing.flat.__iadd__(1),
    'vec3': lambda thing: setattr(thing.at, 'x', 9),
    'vec4': lambda thing: thing.tint.__setitem__(3, 0),
    'quat': lambda thing: setattr(thing.turn, 'w', 0),
    'mat4': lambda thing: setattr(thing.matrix[3], 'x', 9),
    'box': lambda thing: setattr(thing.bounds.high, 'x', 9),
}


@pytest.mark.parametrize('edit', EDITS.values(), ids=EDITS)
def test_an_edit_in_place_is_seen_by_changed_and_reaches_no_other_component(edit):
    seen = []

    @Subsystem
    class Watch:
        @Sched.Tick()
        @Query(changed(Thing))
        def watch(self, entity, thing):
            seen.append(entity)

    with SubsystemManager(Watch) as manager:
        thing = Thing()
        edited, other = manager.world.spawn(thing), manager.world.spawn(Thing())
        manager.tick(2)
        edit(thing)
        manager.tick(2)
        assert seen == [edited, other, edited]
        assert thing != Thing() == manager.world.get(other, Thing)


def test_every_type_survives_a_save(start_manager):
    first, second = start_manager(Thing), start_manager(Thing)
    entity = first.world.spawn(Thing())
    restore(second, snapshot(first))
    loaded = second.world.get(entity, Thing)
    assert loaded == Thing()
    assert (loaded.path(3), loaded.ease(1)) == (vec3(1, 0, 0), 1)


def test_a_file_writes_them_as_lists_and_names(tmp_path):
    def read(text):
        (tmp_path / 'thing.yaml').write_text(text)
        document = read_yaml(tmp_path / 'thing.yaml')
        thing = document.root.decode(Thing)
        document.check()
        return thing

    data = """
        ease: sine_in
        path: [[0, [0, 0, 0], step], {time: 1, value: [1, 2, 3]}]
        bounds: {low: [0, 0], high: [2, 2]}
    """
    expected = Thing(
        ease=Ease.SINE_IN, path=Curve([(0, vec3(), 'step'), (1, vec3(1, 2, 3))]), bounds=Box(vec2(), vec2(2))
    )
    assert read(data) == expected
    with pytest.raises(DataError, match=r"Did you mean '(SINE_IN|sine_in)'"):
        read('ease: sin_in')
    with pytest.raises(DataError, match=r'path: .*at least one key'):
        read('path: []')


@seeded
@given(numbers, numbers, st.floats(0, 1))
def test_lerp_is_exact_at_its_ends_and_stays_between_them(a, b, t):
    assert (lerp(a, b, 0), lerp(a, b, 1), lerp(a, a, t)) == (a, b, a)
    assert min(a, b) <= lerp(a, b, t) <= max(a, b)
    assert abs(a - b) < 1 or inverse_lerp(a, b, lerp(a, b, t)) == pytest.approx(t, abs=1e-6)


def test_lerp_extends_vectors_and_turns_quaternions_the_short_way():
    assert lerp(vec2(), vec2(1, 2), 2) == vec2(2, 4)
    turned = lerp(quat(), -glm.angleAxis(2, Z), 0.25) * vec3(1, 0, 0)
    assert tuple(turned) == pytest.approx((math.cos(0.5), math.sin(0.5), 0), abs=1e-6)


def test_clamp_and_smoothstep_hold_their_limits():
    assert [clamp(-1), clamp(0.5), clamp(9, 0, 5)] == [0, 0.5, 5]
    assert clamp(vec3(-1, 0.5, 9), 0, vec3(1, 1, 2)) == vec3(0, 0.5, 2)
    assert [smoothstep(2, 6, x) for x in (0, 3, 4, 9)] == [0, 0.15625, 0.5, 1]
    assert [smoothstep(6, 2, 0), smoothstep(1, 1, 0), smoothstep(1, 1, 1)] == [1, 0, 1]
    with pytest.raises(UsageError, match='above its high'):
        clamp(vec2(), 1, 0)


@seeded
@given(st.builds(vec3, *[st.floats(width=32)] * 3))
def test_normalize_gives_length_one_or_zero_and_never_nan(vector):
    has_direction = any(vector) and all(map(math.isfinite, vector))
    assert glm.length(normalize(vector)) == pytest.approx(1 if has_direction else 0)


def test_normalize_keeps_direction_and_kind():
    assert tuple(normalize(vec2(3e-30, 4e-30))) == pytest.approx((0.6, 0.8))
    assert (normalize(quat(0, 0, 0, 0)), normalize(quat(0, 2, 0, 0))) == (quat(), quat(0, 1, 0, 0))
    assert normalize(mat4(2)[0]) == vec4(1, 0, 0, 0)


@pytest.mark.parametrize('ease', [ease for ease in Ease if ease is not Ease.STEP])
def test_an_easing_runs_from_zero_to_one_with_no_jump(ease):
    values = [ease(step / 2000) for step in range(-1, 2002)]
    steps = [after - before for before, after in itertools.pairwise(values)]
    assert values[:2] + values[-2:] == [0, 0, 1, 1]
    assert max(map(abs, steps)) < 0.04
    assert (min(steps) < 0) == ease.startswith(('back', 'elastic', 'bounce'))


def test_easings_have_their_usual_values_and_names():
    usual = {'quad_in': 0.25, 'cubic_out': 0.875, 'sine_out': 0.7071, 'back_in': -0.0877, 'bounce_out': 0.7656}
    assert {name: round(Ease(name)(0.5), 4) for name in usual} == usual
    assert (Ease('STEP')(0.99), Ease.QUAD_IN_OUT(0.25)) == (0, 0.125)
    with pytest.raises(UsageError, match="Did you mean 'quad_in'"):
        Ease('qaud_in')


@pytest.mark.parametrize(('wrap', 'values'), [('clamp', [0, 8, 8]), ('loop', [6, 0, 2]), ('ping_pong', [2, 8, 6])])
def test_a_curve_wraps_outside_its_keys(wrap, values):
    assert [Curve([(5, 8), (1, 0)], wrap)(time) for time in (0, 5, 6)] == values
    assert Curve([(1, 7)], wrap)(3) == 7


@seeded
@given(st.dictionaries(numbers, st.tuples(numbers, st.sampled_from(Ease)), min_size=1))
def test_a_curve_passes_through_its_keys(keys):
    curve = Curve((time, value, ease) for time, (value, ease) in keys.items())
    assert [curve(time) for time in keys] == [value for value, _ in keys.values()]


def test_two_keys_at_one_time_make_a_jump():
    assert [Curve([(0, 0), (1, 2), (1, 10), (2, 20)])(time) for time in (0.5, 1, 1.5)] == [1, 10, 15]


def test_a_curve_shares_no_vector_with_its_caller():
    curve = Curve([(0, start := vec2(1))])
    start.x = curve(0).y = 9
    assert curve(0) == vec2(1)


@pytest.mark.parametrize(
    ('arguments', 'message'),
    [
        (([1, 2],), 'A key is'),
        (([(math.nan, 1)],), 'finite'),
        (([(0, 'red')],), 'must be a vector'),
        (([(0, 1), (1, vec2())],), 'float and vec2'),
        (([(0, 1)], 'pingpong'), "Did you mean 'ping_pong'"),
    ],
)
def test_a_bad_curve_is_refused(arguments, message):
    with pytest.raises(UsageError, match=message):
        Curve(*arguments)
