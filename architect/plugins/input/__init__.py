"""Input mapping: named actions, and the keys that trigger them. It is modelled on Unreal's Enhanced Input.

    @SubsystemClient
    class Player:
        def __init__(self, controls: Input) -> None:
            controls.define(Action('jump'), Context('walking', {'jump': ['space', 'gamepad a']}))

        @InputAction('jump', InputState.Started)
        def jump(self) -> None: ...

An `Action` is something that the player does. A `Context` binds keys to actions, and can be switched on and off. A
`Modifier` changes a key's value, and a `Trigger` decides when a press counts. The `Input` service holds them all.
"""

from .declarations import Action, Binding, Context
from .mark import InputAction
from .modifiers import DeadZone, Modifier, Negate, Scale, SwizzleAxis
from .players import LocalPlayer
from .service import Input, InputPlugin
from .tracking import ActionEvent, InputState
from .triggers import DoubleTap, Down, Hold, Press, Pressed, Released, Tap, Trigger, Verdict

__all__ = [
    'Action',
    'ActionEvent',
    'Binding',
    'Context',
    'DeadZone',
    'DoubleTap',
    'Down',
    'Hold',
    'Input',
    'InputAction',
    'InputPlugin',
    'InputState',
    'LocalPlayer',
    'Modifier',
    'Negate',
    'Press',
    'Pressed',
    'Released',
    'Scale',
    'SwizzleAxis',
    'Tap',
    'Trigger',
    'Verdict',
]
