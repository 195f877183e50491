"""The names of the keys that can be bound. Here a key is any control, including a mouse button or a chord."""

from ... import UsageError, did_you_mean
from ...host import KEY_NAMES
from ...host import find_key as find_among

_SIDES = ('left', 'right')
_MOUSE = ('left', 'middle', 'right', 'x1', 'x2')
_GAMEPAD = (
    *('a', 'b', 'x', 'y', 'back', 'guide', 'start', 'dpad_up', 'dpad_down', 'dpad_left', 'dpad_right'),
    *(f'{side}_{name}' for side in _SIDES for name in ('shoulder', 'stick', 'trigger', 'x', 'y')),
)
_STICKS = {f'gamepad {side}_xy': (f'gamepad {side}_x', f'gamepad {side}_y') for side in _SIDES}
_MOTION_AXES = {name: (f'{name} x', f'{name} y') for name in ('mouse move', 'mouse wheel', 'touch move')}
_SINGLE = (
    *KEY_NAMES,
    *(f'mouse {name}' for name in _MOUSE),
    *(f'gamepad {name}' for name in _GAMEPAD),
    *(axis for axes in _MOTION_AXES.values() for axis in axes),
    *('wheel up', 'wheel down', 'touch'),
)

AXES: dict[str, tuple[str, ...]] = {**{name: (name,) for name in _SINGLE}, **_STICKS, **_MOTION_AXES}
"""Every key, and the levels that make up its value: its own, or for a 2D key its x and y."""

# Other common names of keys, for which a suggestion based on spelling would be wrong or missing.
_ALIASES = {
    'enter': 'return',
    'esc': 'escape',
    'shift': 'left shift',
    'ctrl': 'left ctrl',
    'control': 'left ctrl',
    'alt': 'left alt',
    'click': 'mouse left',
    'left mouse': 'mouse left',
    'right mouse': 'mouse right',
    **{f'arrow {way}': way for way in ('up', 'down', *_SIDES)},
    **{f'{way} arrow': way for way in ('up', 'down', *_SIDES)},
}

MOTIONS = frozenset(key for name, axes in _MOTION_AXES.items() for key in (name, *axes))
MODIFIER_KEYS = frozenset(f'{side} {name}' for side in _SIDES for name in ('ctrl', 'alt', 'shift', 'meta'))

_NAMES = tuple(AXES)
_CHORD_ENDS = (*KEY_NAMES, *(f'mouse {name}' for name in _MOUSE), 'wheel up', 'wheel down')


def axes_of(key: str) -> tuple[str, ...]:
    return AXES.get(key) or (key,)  # a chord has a level of its own


def is_on_pad(key: str) -> bool:
    return key.startswith('gamepad ')


def find_key(name: object) -> str | None:
    if isinstance(name, str) and name in AXES:
        return name
    key = find_among(name, _NAMES)
    return key if key in AXES else find_among(name, _CHORD_ENDS)


def key_advice(name: object) -> str:
    if not isinstance(name, str):
        return "\n  Give its name as text, as in 'space' or '1'."
    if ',' in name:
        return '\n  Put several keys in brackets, as in [w, up].'
    if '+' in name and name.strip() != '+':
        return "\n  A chord is ctrl, alt, shift or meta, and then a key or a mouse button, as in 'ctrl+shift+s'."
    if usual := _ALIASES.get(name.replace('_', ' ').casefold()):
        return f'\n  Did you mean {usual!r}?'
    return did_you_mean(name[:60], AXES) or "\n  Keys are named like 'w', 'left shift', 'mouse left' and 'gamepad a'."


def checked_key(name: object) -> str:
    if key := find_key(name):
        return key
    raise UsageError(f'There is no key {name!r}.{key_advice(name)}')
