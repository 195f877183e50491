import pytest

from architect.level import DataError, DataFiles
from architect.plugins.event import KeyDown
from architect.plugins.input import Action, ActionEvent, Binding, DeadZone, Hold, Input, Negate, Scale

CONTROLS = """\
actions:
  jump:
  move: {kind: 2D, modifiers: DeadZone}
  zoom: 1d
contexts:
  walking:
    priority: 2
    enabled: yes
    bindings:
      jump: Space
      move: [1, '-', {key: a, modifiers: [Negate, {type: Scale, by: 2}]}]
      zoom: {key: z, triggers: {type: Hold, seconds: 1}}
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / 'controls.yaml'


@pytest.fixture
def start(start_manager, file):
    def start(text):
        file.write_text(text)
        return start_manager(
            conf={'PLUGINS': ['$vendor.input'], 'PLUGIN_SETTINGS': {'input': {'files': [file.parent]}}}
        )

    return start


def test_a_file_declares_what_python_can(start):
    controls = start(CONTROLS).get(Input)
    walking = controls.contexts['walking']
    assert [*controls.actions.values()] == [
        Action('jump'),
        Action('move', '2d', modifiers=DeadZone()),
        Action('zoom', '1d'),
    ]
    assert (walking.priority, walking.enabled) == (2, True)
    assert walking.bindings == {
        'jump': [Binding('space')],
        'move': [Binding('1'), Binding('-'), Binding('a', modifiers=[Negate(), Scale(2)])],
        'zoom': [Binding('z', triggers=Hold(1))],
    }


@pytest.mark.parametrize(
    ('right', 'wrong', 'line', 'advice'),
    [
        ('Space', 'spcae', 10, "Did you mean 'space'"),
        ('Space', 'Esc', 10, "Did you mean 'escape'"),
        ('Space', 'space, x', 10, 'in brackets'),
        ('jump: Space', 'jmup: Space', 10, "Did you mean 'jump'"),
        ('priority', 'priorty', 7, "Did you mean 'priority'"),
        ('priority: 2', 'priority: high', 7, 'whole number'),
        ('zoom: 1d', 'zoom: axis', 4, 'The kinds are'),
        ('Negate', 'Negat', 11, "Did you mean 'Negate'"),
        ('DeadZone', 'Modifier', 3, 'Modifier'),
        ('seconds: 1', 'secnds: 1', 12, "Did you mean 'seconds'"),
        ('seconds: 1', 'seconds: 0', 12, 'above 0'),
        ('type: Hold, seconds', 'Hold', 12, 'Write {type: Hold'),
        ('key: z, ', '', 12, "needs the key 'key'"),
    ],
)
def test_a_mistake_names_its_file_and_line(start, right, wrong, line, advice):
    with pytest.raises(DataError) as caught:
        start(CONTROLS.replace(right, wrong))
    (problem,) = caught.value.problems
    assert (problem.file.name, problem.line) == ('controls.yaml', line)
    assert advice in problem.message


def test_files_share_their_actions_but_may_not_repeat_one(start, file):
    other = file.with_name('another.yaml')
    other.write_text('contexts: {swimming: {bindings: {jump: x}}}')
    assert list(start(CONTROLS).get(Input).contexts) == ['swimming', 'walking']
    other.write_text('actions: {jump: button}')
    with pytest.raises(DataError, match=r'defined at .*another.yaml:1 too'):
        start(CONTROLS)


def test_a_reload_moves_the_keys_and_cancels_what_the_old_ones_held(start, file):
    manager, states = start(CONTROLS), []
    manager.events.on(ActionEvent, lambda event: states.append(event.state))
    manager.events.emit(KeyDown('space'))
    manager.tick()
    file.write_text(CONTROLS.replace('Space', 'j'))
    manager.get(DataFiles).reload()
    manager.events.emit(KeyDown('j'))
    manager.tick()
    assert states == ['Started', 'Triggered', 'Canceled', 'Started', 'Triggered']
