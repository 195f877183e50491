"""The names that a layout has for places, fonts, colours and keys."""

import re

from ..base.spelling import did_you_mean

Colour = tuple[int, ...]
"""Red, green, blue and alpha."""

MOST_PIXELS = 8192

ANCHORS = {
    'top_left': (0.0, 0.0),
    'top': (0.5, 0.0),
    'top_right': (1.0, 0.0),
    'left': (0.0, 0.5),
    'center': (0.5, 0.5),
    'right': (1.0, 0.5),
    'bottom_left': (0.0, 1.0),
    'bottom': (0.5, 1.0),
    'bottom_right': (1.0, 1.0),
}
FONTS = {'small': 13, 'normal': 16, 'heading': 22, 'title': 40}
PALETTE = {
    'white': '#e9ecf2',
    'gray': '#98a1b3',
    'black': '#0d0f14',
    'red': '#e0524f',
    'orange': '#ec9143',
    'gold': '#f0c75e',
    'green': '#55b56b',
    'blue': '#4f93e0',
    'purple': '#a681e8',
}


def colour_of(value: object) -> Colour:
    """Raises ValueError for what is no colour."""
    if isinstance(value, str) and re.fullmatch(r'#([0-9a-fA-F]{2}){3,4}', code := PALETTE.get(value, value)):
        value = tuple(bytes.fromhex(code[1:]))
    if isinstance(value, tuple | list) and len(value) in (3, 4) and all(part in range(256) for part in value):
        return (*map(int, value), 255)[:4]
    advice = f"\n  Use '#rrggbb' in quotes, [r, g, b], or one of {', '.join(PALETTE)}."
    shown = str(value) if isinstance(value, str) else value
    raise ValueError(f'{shown!r} is no colour.{did_you_mean(value, PALETTE) or advice}')
