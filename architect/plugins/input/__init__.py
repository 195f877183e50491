"""Named actions, and the keys that set them off. After Unreal's Enhanced Input.

@SubsystemClient
class Player:
    def __init__(self, controls: Input) -> None:
        controls.define(Action('jump'), Context('walking', {'jump': ['space', 'gamepad a']}))

    @InputAction('jump', InputState.Started)
    def jump(self) -> None: ...
"""

from .declarations import Action, Binding, Context
from .mark import InputAction
from .modifiers import DeadZone, Modifier, Negate, Scale, SwizzleAxis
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
