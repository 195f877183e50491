import pytest

from architect import SubsystemClient, UsageError
from architect.host import GamepadAxis, GamepadConnected, GamepadDisconnected, GamepadDown, GamepadUp, KeyDown, KeyUp
from architect.plugins.input import Action, ActionEvent, Context, Input, InputAction


@SubsystemClient
class Couch:
    def __init__(self, controls: Input):
        self.controls, self.jumps = controls, []
        controls.define(
            *(Action('join'), Action('jump'), Action('pause'), Action('run', '1d')),
            Context('pads', {'join': 'gamepad a', 'jump': 'gamepad a', 'run': 'gamepad left_x', 'pause': 'escape'}),
            Context('wasd', {'jump': 'w', 'run': 'd'}),
            Context('arrows', {'jump': 'up', 'run': 'right'}),
        )

    @InputAction('join', 'Started')
    def join(self, event: ActionEvent):
        if event.player is None:
            self.controls.join(pad=event.pad)

    @InputAction('jump', 'Started')
    def jump(self, event: ActionEvent):
        if event.player is not None:
            self.jumps.append(event.player)


@pytest.fixture
def manager(start_manager):
    return start_manager(Couch, conf={'PLUGINS': ['$vendor.input']})


@pytest.fixture
def controls(manager):
    return manager.get(Input)


@pytest.fixture
def play(manager):
    def play(*events):
        for event in events:
            manager.events.emit(event)
        manager.tick()

    return play


def pads(controls):
    return {number: player.pad for number, player in controls.players.items()}


def test_players_join_by_pressing_a_even_in_one_frame_and_that_press_is_no_jump(manager, controls, play):
    play(GamepadDown('a', 2), GamepadDown('a', 0))
    assert pads(controls) == {0: 2, 1: 0}
    assert manager.get(Couch).jumps == []
    play(GamepadUp('a', 0), GamepadDown('a', 0), GamepadUp('a', 0))
    assert manager.get(Couch).jumps == [1]
    assert [player.just_pressed('jump') for player in controls.players.values()] == [False, True]


def test_each_player_reads_their_own_pad_and_input_reads_the_rest(controls, play):
    readers = controls.join(pad=0), controls.join(pad=1), controls
    play(GamepadAxis('left_x', 0.25, 0), GamepadAxis('left_x', -1, 1), GamepadAxis('left_x', 0.5, 2))
    assert [each.value('run') for each in readers] == [0.25, -1, 0.5]


def test_two_players_share_a_keyboard(manager, controls, play):
    readers = controls.join(keys='wasd', pad=0), controls.join(keys=['arrows']), controls
    play(KeyDown('d'), KeyDown('up'), KeyDown('escape'))
    assert [(each.value('run'), each.value('jump'), each.value('pause')) for each in readers] == [
        (1, False, False),
        (0, True, False),
        (0, False, True),
    ]
    assert manager.get(Couch).jumps == [1]


def test_an_unplugged_pad_is_released_and_comes_back_to_its_player_under_any_number(controls, play):
    play(GamepadConnected(0, 'Xbox'), GamepadConnected(1, 'DualSense'))
    _, second = controls.join(pad=0), controls.join(pad=1)
    play(GamepadAxis('left_x', 1, 1), GamepadDisconnected(0), GamepadDisconnected(1))
    assert (pads(controls), second.value('run')) == ({0: None, 1: None}, 0)
    play(GamepadConnected(0, 'DualSense'), GamepadAxis('left_x', -1, 0))
    assert (pads(controls), second.value('run')) == ({0: None, 1: 0}, -1)
    play(GamepadConnected(1, 'A spare'))
    assert pads(controls) == {0: 1, 1: 0}


def test_a_player_who_leaves_is_cancelled_and_must_press_again_to_join(manager, controls, play):
    player, states = controls.join(pad=3), []
    play(GamepadDown('a', 3))
    manager.events.on(ActionEvent, lambda event: states.append((event.player, event.pad, event.state)))
    controls.leave(player.number)
    play()
    assert (set(states), pads(controls), player.value('jump')) == ({(0, 3, 'Canceled')}, {}, False)
    play(GamepadUp('a', 3), GamepadDown('a', 3))
    assert pads(controls) == {0: 3}


def test_a_subclass_may_have_its_own_players(start_manager):
    class Old(Input):
        def seat(self, *names):
            self.players = names

    manager = start_manager(conf={'PLUGINS': ['$vendor.input']}, services={Input: Old})
    manager.get(Input).seat('ann', 'bob')
    manager.request_reset()
    manager.tick(2)
    assert manager.get(Input).players == ('ann', 'bob')


def test_a_reset_removes_the_players(manager, controls, play):
    assert controls.join(pad=0) is controls.join(pad=0)
    manager.request_reset()
    play()
    assert controls.players == {}


def test_a_prompt_shows_the_keys_of_the_device_that_was_used_last(controls, play):
    assert controls.labels('jump') == ['W', 'Up']
    player = controls.join(pad=0, keys='wasd')
    assert (player.labels('jump'), controls.labels('jump')) == (['A'], ['Up'])
    play(KeyDown('d'), KeyUp('d'), GamepadAxis('left_x', 0.05))
    assert player.labels('jump') == ['W']
    play(GamepadAxis('left_x', 1))
    assert player.labels('run') == ['Left Stick']


def test_a_prompt_shows_the_keys_of_contexts_that_are_off_if_no_other_key_works(controls):
    controls.disable('wasd')
    assert controls.labels('jump') == ['Up']
    controls.disable('arrows')
    controls.disable('pads')
    controls.rebind('wasd', 'jump', 'w', 'j')
    assert controls.labels('jump') == ['J', 'Up']
    assert controls.join(keys='arrows').labels('jump') == ['Up']


@pytest.mark.parametrize(
    ('mistake', 'message'),
    [
        (lambda controls: controls.join(), "needs a gamepad's number or a context's keys"),
        (lambda controls: controls.join(pad='1'), "not pad='1'"),
        (lambda controls: controls.join(keys='arows'), "Did you mean 'arrows'"),
        (lambda controls: controls.join(pad=0), 'Player 0 already has gamepad 0'),
        (lambda controls: controls.join(pad=1, keys='wasd'), "Player 0 already has the keys of 'wasd'"),
        (lambda controls: controls.leave(1), 'no local player 1'),
        (lambda controls: controls.players[0].just_pressed('jmup'), "Did you mean 'jump'"),
    ],
)
def test_a_mistake_is_rejected_with_advice(controls, mistake, message):
    controls.join(pad=0, keys='wasd')
    with pytest.raises(UsageError, match=message):
        mistake(controls)
    assert pads(controls) == {0: 0}
