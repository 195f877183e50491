import itertools
import json

import pytest

from architect import UsageError
from architect.host import FocusLost, KeyDown, KeyUp, MouseDown, MouseWheel
from architect.level import DataError
from architect.plugins.input import ActionEvent, Binding, Input

CONTROLS = """\
actions: {back: button, forward: button, save: button, save_as: button, pick: button, zoom: button}
contexts:
  walking:
    priority: 1
    bindings: {back: s, forward: w}
  editor:
    bindings:
      save: Ctrl+S
      save_as: Shift + Ctrl + S
      pick: shift+mouse left
      zoom: [ctrl+wheel up, ctrl+keypad +]
"""


class Game:
    def __init__(self, manager):
        self.manager, self.controls, self.log = manager, manager.get(Input), []
        manager.events.on(ActionEvent, self.log.append)

    def play(self, *events):
        """Returns the actions that start. A string is a key to press."""
        self.log.clear()
        for event in events:
            self.manager.events.emit(KeyDown(event) if isinstance(event, str) else event)
        self.manager.tick()
        return [event.action for event in self.log if event.state == 'Started']

    @property
    def down(self):
        return [action for action in self.controls.actions if self.controls.value(action)]


@pytest.fixture
def start(start_manager, tmp_path):
    def start(text=CONTROLS):
        (file := tmp_path / 'controls.yaml').write_text(text)
        return Game(start_manager(conf={'PLUGINS': ['$vendor.input'], 'PLUGIN_SETTINGS': {'input': {'files': [file]}}}))

    return start


@pytest.mark.parametrize(
    ('events', 'started'),
    [
        (['s'], 'back'),
        (['left ctrl', 's'], 'save'),
        (['right ctrl', 's'], 'save'),
        (['left shift', 'right ctrl', 's'], 'save_as'),
        (['left alt', 'left ctrl', 's'], 'save'),
        (['left shift', 'w'], 'forward'),
        (['left shift', 's'], 'back'),
        (['s', 'left ctrl'], 'back'),
        (['left ctrl', KeyUp('left ctrl'), 's'], 'back'),
        (['left ctrl', 'right ctrl', KeyUp('left ctrl'), 's'], 'save'),
        (['right shift', MouseDown('left')], 'pick'),
        (['left ctrl', MouseWheel(0, 1)], 'zoom'),
        (['left ctrl', 'keypad +'], 'zoom'),
    ],
)
def test_a_press_goes_to_the_longest_chord_that_is_bound_and_to_nothing_else(start, events, started):
    assert start().play(*events) == [started]


@pytest.mark.parametrize('order', list(itertools.permutations(['left ctrl', 'left shift', 's'])))
def test_the_first_release_ends_a_chord_and_no_release_starts_anything(start, order):
    game = start()
    game.play('left ctrl', 'left shift', 's')
    assert game.down == ['save_as']
    for key in order:
        assert game.play(KeyUp(key)) == game.down == []
    assert game.play('s') == ['back']


def test_a_loss_of_focus_releases_a_chord_and_its_modifier(start):
    game = start()
    assert game.play('left ctrl', 's', FocusLost()) == ['save']
    assert game.down == []
    assert game.play('s') == ['back']


def test_a_modifier_counts_even_if_the_ui_took_its_press(start):
    game, ctrl = start(), KeyDown('left ctrl')
    ctrl.prevent()
    assert game.play(ctrl, 's') == ['save']
    game.play(KeyUp('left ctrl'))
    assert game.down == []


def test_a_chord_whose_context_is_off_leaves_the_plain_key_alone(start):
    game = start()
    game.play('left ctrl', 's')
    game.controls.disable('editor')
    assert game.play() == game.down == []
    assert game.play(KeyUp('s'), 's') == ['back']


@pytest.mark.parametrize(
    ('chords', 'events', 'key'),
    [
        (True, ['right shift', 'left ctrl', 'w'], 'ctrl+shift+w'),
        (True, ['left alt', MouseDown('right')], 'alt+mouse right'),
        (True, ['left shift', KeyUp('left shift')], 'left shift'),
        (True, ['w'], 'w'),
        (False, ['left shift'], 'left shift'),
    ],
)
def test_a_rebinding_screen_can_ask_for_a_chord(start, chords, events, key):
    game = start()
    asked = game.controls.next_key(chords=chords)
    assert game.play(*events) == []
    assert asked.result() == key


def test_a_chord_is_rebound_stored_and_labelled(start):
    first, second = start(), start()
    first.controls.rebind('editor', 'save', 'CTRL+s', 'Alt+W')
    second.controls.restore(json.loads(json.dumps(first.controls.rebindings())))
    assert second.controls.labels('save') == ['Alt+W']
    assert second.play('left ctrl', 's', KeyUp('left ctrl'), 'right alt', 'w') == ['back', 'save']


@pytest.mark.parametrize('key', ['ctrl+gamepad a', 'ctrl+mouse move', 'a+s', 'left ctrl+s', 'cmd+s', 'ctrl+', '+s'])
def test_a_bad_chord_is_rejected_with_the_form_of_a_good_one(start, key):
    with pytest.raises(UsageError, match='A chord is ctrl, alt, shift or meta'):
        Binding(key)
    with pytest.raises(DataError, match=r'(?s)controls.yaml:8.*A chord is'):
        start(CONTROLS.replace('Ctrl+S', key))
