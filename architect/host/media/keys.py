"""The names of keys and chords, and their labels.

A key is named by its place on a US keyboard. A *chord* is a key that is pressed while modifier keys are held, such as
'ctrl+s'. A *label* is what the player calls it.
"""

import functools
import itertools
import re
import unicodedata
from collections.abc import Collection, Mapping
from string import ascii_lowercase

_MODIFIERS = ('ctrl', 'alt', 'shift', 'meta')
_RUNS = {
    4: (*ascii_lowercase, *'1234567890', 'return', 'escape', 'backspace', 'tab', 'space', *'-=[]\\'),
    51: (*";'`,./", 'caps lock', *(f'f{number}' for number in range(1, 13)), 'print screen', 'scroll lock', 'pause'),
    73: ('insert', 'home', 'page up', 'delete', 'end', 'page down', 'right', 'left', 'down', 'up', 'num lock'),
    84: tuple(f'keypad {name}' for name in (*'/*-+', 'enter', *'1234567890.')),
    101: ('menu', 'power', 'keypad =', 'f13', 'f14', 'f15'),  # SDL calls a PC's Menu key 'application'
    117: ('help', 'menu'),
    154: ('sys req',),
    156: ('clear',),
    180: ('euro', 'currencysubunit'),
    224: tuple(f'{side} {name}' for side in ('left', 'right') for name in ('ctrl', 'shift', 'alt', 'meta')),
    257: ('alt gr',),
    270: ('ac back',),
}
NAMED_SCANCODES = {code: name for first, names in _RUNS.items() for code, name in enumerate(names, first)}
"""The names of keys, by SDL's scancode."""

KEY_NAMES = (
    *dict.fromkeys(NAMED_SCANCODES.values()),
    *(f'scancode {code}' for code in range(512) if code not in NAMED_SCANCODES),
)

_LABELS = {
    'return': 'Enter',
    'escape': 'Esc',
    'alt gr': 'AltGr',
    'mouse left': 'Left Click',
    'mouse middle': 'Middle Click',
    'mouse right': 'Right Click',
    'mouse x1': 'Mouse 4',
    'mouse x2': 'Mouse 5',
    **{f'gamepad dpad_{way}': f'D-pad {way.title()}' for way in ('up', 'down', 'left', 'right')},
    **{
        f'gamepad {side.lower()}_{part}': label
        for side in ('Left', 'Right')
        for part, label in [('shoulder', f'{side[0]}B'), ('trigger', f'{side[0]}T'), ('stick', f'{side[0]}S')]
        + [(axes, f'{side} Stick') for axes in ('x', 'y', 'xy')]
    },
}


def find_key(name: object, among: tuple[str, ...] = KEY_NAMES) -> str | None:
    """Returns the standard name of a key or chord, or None if there is no such key.

    It ignores case, spaces, underscores and the order of a chord's modifiers. `among` is the names to look in.
    """
    if not isinstance(name, str):
        return None
    names, folded = _by_folded(among), _fold(name)
    if folded in names:
        return names[folded]
    *modifiers, key = _parts(folded)
    if key in names and set(modifiers) <= set(_MODIFIERS):
        return '+'.join([*(each for each in _MODIFIERS if each in modifiers), names[key]])
    return None


def chords_of(key: str, held: Collection[str]) -> list[str]:
    """Returns what a press of `key` can mean while the keys `held` are down: the longest chord first, and `key` last.

    `chords_of('s', {'right ctrl'})` is `['ctrl+s', 's']`.
    """
    down = [each for each in _MODIFIERS if any(f'{side} {each}' in held for side in ('left', 'right'))]
    return ['+'.join([*some, key]) for size in range(len(down), -1, -1) for some in itertools.combinations(down, size)]


def label_of(name: str, layout: Mapping[str, str]) -> str:
    """`layout` has the character on each key that differs from a US keyboard's."""
    return '+'.join(
        _capital(layout[part]) if part in layout else _LABELS.get(part) or part.removeprefix('gamepad ').title()
        for part in _parts(find_key(name) or name)
    )


def _capital(character: str) -> str:
    """A letter such as the German sharp s, which has no capital of its own, stays as it is."""
    return character.title() if character.title().lower() == character else character


def _parts(chord: str) -> list[str]:
    return re.split(r'\+(?=.)', chord)  # a plus at the end belongs to 'keypad +'


@functools.lru_cache(maxsize=8)
def _by_folded(names: tuple[str, ...]) -> dict[str, str]:
    by_scancode = {f'scancode{code}': name for code, name in NAMED_SCANCODES.items() if name in names}
    return by_scancode | {_fold(name): name for name in names}


def _fold(name: str) -> str:
    return ''.join(unicodedata.normalize('NFKC', name).replace('_', ' ').casefold().split())
