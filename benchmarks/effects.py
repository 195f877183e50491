"""Particles beside a bare `Surface.fblits`, and sprites with effects beside the same sprites without.

A step is a whole frame at 60 Hz, with the ticks that fall in it. Clearing the surface is not timed.
"""

import os
from contextlib import ExitStack
from functools import partial

import numpy as np
import pygame

from architect import Component, SubsystemManager
from architect.host import Images, Sprite, open_window
from architect.plugins.effects import Additive, Flash
from architect.plugins.particles import Emitter, Particles

from .harness import OURS, Case, Side, report_cases

PARTICLES, SPRITES, AFFECTED, FRAME = 10_000, 5000, 300, 1 / 60

_window = ExitStack()  # a process has one window at a time


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


def _open(plugin: str) -> tuple[SubsystemManager, pygame.Surface]:
    os.environ['SDL_VIDEODRIVER'] = os.environ['SDL_AUDIODRIVER'] = 'dummy'
    _window.close()
    manager = SubsystemManager(Position, conf={'PLUGINS': [plugin]})
    surface = _window.enter_context(open_window(manager)).surface
    assert surface is not None
    return manager, surface


def _frames(manager: SubsystemManager, count: int = 1) -> None:
    for _ in range(count):
        manager.advance(FRAME)
        manager.render(FRAME)


def _dot(size: int) -> pygame.Surface:
    dot = pygame.Surface((size, size), pygame.SRCALPHA)
    pygame.draw.ellipse(dot, (255, 128, 0, 128), dot.get_rect())
    return dot


def _particles(emitters: int, size: int, additive: bool) -> Side:
    """They are all on screen, and in each second all die and are replaced. The checksum is their number."""
    manager, surface = _open('$vendor.particles')
    motion = {'speed': (50, 200), 'gravity': (0, 60), 'drag': 0.5, 'radius': 60}
    for x in np.linspace(-200, 200, emitters).tolist():
        look = {'size': size, 'color': 'gold', 'end_color': 'red', 'additive': additive}
        manager.world.spawn(Position(x), Emitter(rate=PARTICLES / emitters, **motion, **look))
    _frames(manager, 120)
    particles = manager.get(Particles)
    return Side(partial(_frames, manager), lambda: particles.count, _window.close, partial(surface.fill, 'black'))


def _fblits(size: int, additive: bool, is_ready: bool) -> Side:
    """One picture, at corners that are in arrays or, if `is_ready`, already in the list that `fblits` takes."""
    surface, flags = pygame.Surface((960, 640)), pygame.BLEND_RGB_ADD if additive else 0
    pictures, rng = [_dot(size)] * PARTICLES, np.random.default_rng(1)
    left, top = rng.integers(100, 860, PARTICLES), rng.integers(100, 540, PARTICLES)

    def pairs() -> 'zip[tuple[pygame.Surface, tuple[int, int]]]':
        return zip(pictures, zip(left.data, top.data, strict=True), strict=True)

    step = partial(surface.fblits, list(pairs()), flags) if is_ready else lambda: surface.fblits(pairs(), flags)
    return Side(step, lambda: PARTICLES, prepare=partial(surface.fill, 'black'))


def _sprites(effect: type | None) -> Side:
    """Both sides need the window, so each round opens its own. A flash that has ended is replaced in the next tick."""
    manager: SubsystemManager

    def prepare() -> None:
        nonlocal manager
        manager, _ = _open('$vendor.effects')
        world, points = manager.world, np.random.default_rng(1).uniform(-300, 300, (SPRITES, 2)).tolist()
        manager.get(Images).add('dot', _dot(12))
        entities = [world.spawn(Position(x, y), Sprite('dot')) for x, y in points]

        def affect(dt: float) -> None:
            for entity in entities[: AFFECTED * min(manager.time.tick, 3) // 3] if effect else ():
                if not world.has(entity, effect):
                    world.add(entity, effect())

        manager.tick_sched.add_task(affect)
        _frames(manager, 24)

    return Side(lambda: _frames(manager, 12), lambda: SPRITES, _window.close, prepare)


def run(match: str) -> bool:
    kinds = (1, 4, False), (1, 8, True), (50, 4, False)
    cases = [
        Case(
            f'{PARTICLES:,} particles of {size} pixels{", additive" * additive}, emitters: {emitters}',
            {
                OURS: partial(_particles, emitters, size, additive),
                'fblits': partial(_fblits, size, additive, False),
                'fblits of a ready list': partial(_fblits, size, additive, True),
            },
            target=2.0,
            rounds=151,
            tolerance=0.02,
        )
        for emitters, size, additive in kinds
    ]
    cases += [
        Case(
            f'12 frames of {SPRITES:,} sprites, {AFFECTED} with {effect.__name__}',
            {OURS: partial(_sprites, effect), 'none with it': partial(_sprites, None)},
            rounds=9,
        )
        for effect in (Flash, Additive)
    ]
    return report_cases(cases, match)
