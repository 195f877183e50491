"""Floating damage numbers, beside pygame code that is written by hand for them.

A step is one frame, half-way between two ticks. Before each, the numbers rise and fade, and the oldest are replaced.
The hand-written sides are given the blended positions. The checksum is of the last frame's pixels.
"""

import math
import os
import random
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial

import pygame

from architect import Component, SubsystemManager
from architect.host import Fonts, open_window
from architect.plugins.text import Text

from .harness import OURS, Case, Side, report_cases

COUNT, NEW, RISE, RATE, SIZE = 500, 20, 2, 16, (960, 640)


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


class Numbers:
    def __init__(self) -> None:
        self._random = random.Random(1)
        self.shown: deque[tuple[Position, Text]] = deque(maxlen=COUNT)

    def add(self) -> tuple[Position, Text]:
        pick = self._random.randrange
        self.shown.append((Position(pick(-450, 450), pick(-250, 300)), Text(str(pick(1, 200)), outline=1)))
        return self.shown[-1]

    def move(self) -> None:
        for position, text in self.shown:
            position.y -= RISE
            text.alpha -= NEW / COUNT


def _checksum(surface: pygame.Surface) -> int:
    return zlib.crc32(pygame.image.tobytes(surface, 'RGB'))


def _architect() -> Side:
    os.environ['SDL_VIDEODRIVER'] = os.environ['SDL_AUDIODRIVER'] = 'dummy'
    manager = SubsystemManager(conf={'PLUGINS': ['$vendor.text'], 'WINDOW_SIZE': SIZE, 'TICK_RATE': RATE})
    window, numbers = ExitStack(), Numbers()
    surface = window.enter_context(open_window(manager)).surface
    entities = deque(manager.world.spawn(*numbers.add()) for _ in range(COUNT))
    manager.render()  # which starts the recording of positions
    manager.advance(1.5 / RATE)

    def prepare() -> None:
        numbers.move()
        for _ in range(NEW):
            manager.world.despawn(entities.popleft())
            entities.append(manager.world.spawn(*numbers.add()))
        manager.advance(1 / RATE)
        surface.fill('black')

    return Side(manager.render, partial(_checksum, surface), window.close, prepare)


def _by_hand(keep: Callable) -> Side:
    numbers, surface = Numbers(), pygame.Surface(SIZE)
    render = keep(partial(SubsystemManager().get(Fonts).render, outline=1))
    for _ in range(COUNT):
        render(numbers.add()[1].text)

    def prepare() -> None:
        numbers.move()
        for _ in range(NEW):
            numbers.add()
        surface.fill('black')

    def step() -> None:
        for position, text in numbers.shown:
            picture, y = render(text.text), position.y + (RISE / 2 if text.alpha < 1 else 0)
            picture.set_alpha(round(text.alpha * 255))
            left, top = position.x + (SIZE[0] - picture.width) / 2, y + (SIZE[1] - picture.height) / 2
            surface.blit(picture, (math.floor(left + 0.5), math.floor(top + 0.5)))

    return Side(step, partial(_checksum, surface), prepare=prepare)


def run(match: str) -> bool:
    sides = {OURS: _architect, 'cached': partial(_by_hand, cache), 'uncached': partial(_by_hand, lambda render: render)}
    return report_cases([Case(f'{COUNT} floating numbers', sides, target=2.5, rounds=31)], match)
