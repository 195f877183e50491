"""Every sound in the game: a few notes each."""

import math
from collections.abc import Iterator

RATE = 11025
TUNES = {  # the seconds of each note, and the notes in hertz
    'swing': (0.02, [900, 700, 500]),
    'hit': (0.03, [220, 150, 90]),
    'hurt': (0.05, [140, 100, 70]),
    'nova': (0.04, [1200, 900, 680, 510, 380, 290, 210]),
    'drink': (0.06, [300, 400, 350, 520]),
    'coin': (0.07, [988, 1319]),
    'refused': (0.08, [160, 130]),
    'level': (0.09, [523, 659, 784, 1047]),
    'death': (0.2, [330, 311, 262, 196]),
    'victory': (0.16, [392, 523, 659, 784, 659, 784, 1047]),
    'cave': (0.4, [110, 165, 220, 262, 87, 131, 175, 220, 98, 147, 196, 247, 82, 123, 165, 208]),
}


def samples(seconds: float, notes: list[int]) -> Iterator[float]:
    """Each note sounds like a plucked string: a rounded square wave that fades out."""
    count = round(seconds * RATE)
    for hertz in notes:
        for index in range(count):
            yield 0.2 * math.tanh(3 * math.sin(math.tau * hertz * index / RATE)) * (1 - index / count)
