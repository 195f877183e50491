"""The figures and the items, drawn as pixel art. Figures face right."""

import math
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

import pygame
from pygame import Surface
from pygame.draw import circle, ellipse, line, polygon, rect

from architect.host import Images

from ..shared import Kind

PIXEL = 2
"""The size of one art pixel, in world units."""
INK, SKIN, STEEL, WOOD, GOLD = '#14101c', '#f2c49b', '#dfe7f2', '#7a4a2b', '#ffd24a'


class Pose(NamedTuple):
    bob: int = 0
    step: int = 0
    strike: int = 0


POSES = Pose(), Pose(1), Pose(0, 2), Pose(1), Pose(0, -2), Pose(1), Pose(0, 1, 1), Pose(1, 2, 2)
"""The frames of each sheet: two standing, four walking and two striking."""


def hero(on: Surface, bob: int, step: int, strike: int) -> None:
    rect(on, '#3b3350', (13 + step, 21, 2, 5))
    rect(on, '#54486f', (17 - step, 21, 2, 5))
    polygon(on, '#c2413b', [(13, 14 + bob), (9 - abs(step), 22), (14, 22)])
    rect(on, '#3f7fd6', (12, 14 + bob, 8, 8 - bob))
    rect(on, WOOD, (12, 20, 8, 1))
    rect(on, SKIN, (13, 9 + bob, 7, 5))
    rect(on, '#aab6c8', (12, 6 + bob, 8, 4), border_top_left_radius=3, border_top_right_radius=3)
    rect(on, '#aab6c8', (12, 9 + bob, 2, 4))
    rect(on, '#c2413b', (12, 4 + bob, 5, 2))
    rect(on, INK, (18, 11 + bob, 1, 2))
    line(on, STEEL, (21, 17 + bob), [(24, 8 + bob), (27, 9), (30, 20)][strike], 2)
    rect(on, GOLD, (20, 17 + bob, 3, 2))


def slime(on: Surface, bob: int, step: int, strike: int) -> None:
    width, height = 16 + 2 * bob - step + 2 * strike, 12 - bob + step
    left, top = 16 - width // 2 + 2 * strike, 26 - height - max(step, 0)
    rect(on, '#3d9c4c', (left, top, width, height), 0, 3, 8, 8)
    rect(on, '#6fdc6b', (left + 1, top, width - 2, height - 3), 0, 3, 7, 7)
    rect(on, '#dbffcf', (left + 4, top + 2, 3, 1))
    for x in 4, 8:
        rect(on, '#b01e2e' if strike else INK, (left + width - x, top + 4, 2, 3))


def merchant(on: Surface, bob: int, step: int, strike: int) -> None:
    rect(on, WOOD, (8, 12 + bob, 6, 10), border_radius=2)
    polygon(on, '#8a4fb8', [(13, 14 + bob), (19, 14 + bob), (21, 25), (11, 25)])
    rect(on, '#efe3c8', (16, 17 + bob, 4, 7 - bob))
    circle(on, '#d9d5e0', (16, 10 + bob), 5)
    circle(on, '#d9d5e0', (12, 6 + bob), 2)
    rect(on, SKIN, (15, 9 + bob, 6, 5))
    rect(on, INK, (19, 10 + bob, 1, 2))
    line(on, WOOD, (24, 11), (24, 25))
    rect(on, GOLD, (23, 7, 3, 4))


def dragon(on: Surface, bob: int, step: int, strike: int) -> None:
    dark, red, x, y = '#7d1c2c', '#cf3a36', 66 + 4 * strike, 23 + bob + 6 * strike
    polygon(on, dark, [(50, 40), (46, 6 + 4 * bob), (62, 16 + 3 * bob), (56, 40)])
    polygon(on, red, [(34, 42), (18, 47), (5, 34 + 2 * bob), (13, 53), (36, 56)])
    polygon(on, GOLD, [(2, 28 + 2 * bob), (10, 35 + 2 * bob), (3, 38 + 2 * bob)])
    for left, color in (38 - step, dark), (56 + step, dark), (31 + step, red), (50 - step, red):
        rect(on, color, (left, 50, 7, 14))
        rect(on, STEEL, (left + 4, 62, 5, 2))
    ellipse(on, red, (26, 34 + bob, 40, 24))
    ellipse(on, '#f0a85a', (39, 47 + bob, 23, 10))
    polygon(on, red, [(50, 40), (x - 4, y), (x + 6, y + 4), (64, 48)])
    polygon(on, '#fff0d0', [(x - 2, y - 2), (x - 10, y - 13), (x + 4, y - 5)])
    ellipse(on, red, (x - 5, y - 6, 16, 14))
    rect(on, red, (x + 6, y - 2, 13, 6), border_top_right_radius=3)
    line(on, dark, (x + 4, y + 6), (x + 16, y + 5 + 3 * strike), 3)
    for tooth in 10, 13, 16:
        rect(on, 'white', (x + tooth, y + 3, 1, 2))
    rect(on, GOLD, (x + 4, y - 3, 3, 2))
    tip = 30, 4 + 5 * bob
    ribs = [(12, 24 + 3 * bob), (24, 31 + bob), (35, 40), (50, 39)]
    polygon(on, '#a3283a', [tip, (45, 18 + 2 * bob), *reversed(ribs)])
    for rib in ribs[:3]:
        line(on, dark, tip, rib)


FIGURES: dict[Kind, tuple[Callable[..., None], int, int]] = {
    Kind.HERO: (hero, 32, 28),
    Kind.SLIME: (slime, 32, 28),
    Kind.MERCHANT: (merchant, 32, 28),
    Kind.DRAGON: (dragon, 96, 66),
}
BLADES = {'sword': STEEL, 'dragonbane': '#6ff0ff', 'legendary_sword': GOLD}


def sheet(kind: Kind) -> Surface:
    paint, width, height = FIGURES[kind]
    frames = Surface((width * len(POSES), height), pygame.SRCALPHA)
    for index, pose in enumerate(POSES):
        paint(frame := Surface((width, height), pygame.SRCALPHA), *pose)
        ellipse(frames, (0, 0, 0, 90), ((index + 0.22) * width, height * 0.82, width * 0.56, height * 0.18))
        frames.blit(_outlined(frame), (index * width, 0))
    return frames


def add_item(images: Images, item_id: str) -> None:
    """Makes sure that an item has a picture. An old save may hold one that items.yaml no longer has."""
    if item_id not in images:
        images.add(item_id, lambda: item(item_id), pixels_per_unit=1 / PIXEL)


def item(item_id: str) -> Surface:
    on = Surface((14, 14), pygame.SRCALPHA)
    if item_id in BLADES:
        line(on, BLADES[item_id], (4, 8), (11, 1), 2)
        line(on, WOOD, (1, 11), (3, 9), 2)
        line(on, '#d9962b', (2, 6), (6, 10), 2)
    elif item_id == 'potion':
        rect(on, STEEL, (5, 3, 4, 3))
        rect(on, WOOD, (5, 1, 4, 2))
        circle(on, '#f0486a', (7, 9), 4)
        rect(on, 'white', (5, 7, 1, 2))
    elif item_id == 'gold':
        circle(on, '#d9962b', (7, 7), 4)
        circle(on, GOLD, (7, 7), 3)
        rect(on, 'white', (5, 5, 1, 2))
    else:
        polygon(on, WOOD if item_id == 'shield' else '#cf3a36', [(2, 2), (11, 2), (11, 8), (7, 12), (6, 12), (2, 8)])
        rect(on, GOLD, (6, 4, 2, 5))
    return _outlined(on)


@cache
def gloom(size: tuple[int, int]) -> Surface:
    """Clear in the middle, and dark at the edges."""
    on = Surface((41, 41), pygame.SRCALPHA)
    for x, y in product(range(41), repeat=2):
        on.set_at((x, y), (8, 5, 16, min(round(math.hypot(x - 20, y - 20) ** 3 / 90), 200)))
    return pygame.transform.smoothscale(on, size)


def _outlined(picture: Surface) -> Surface:
    shadow = pygame.mask.from_surface(picture).to_surface(setcolor=INK, unsetcolor=(0, 0, 0, 0))
    result = Surface(picture.get_size(), pygame.SRCALPHA)
    result.blits([*((shadow, shift) for shift in ((1, 0), (-1, 0), (0, 1), (0, -1))), (picture, (0, 0))])
    return result
