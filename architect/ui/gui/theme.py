"""The dark theme, and the drawing of text."""

from __future__ import annotations

from typing import Any

import pygame
import pygame_gui
from pygame_gui.core.utility import get_default_manager, set_default_manager

from ...base.errors import ConfError, UsageError
from ...host import Color, Fonts
from ..style import FONTS, MAX_PIXELS, PALETTE, themed

WHITE, GRAY, GOLD = themed('white'), themed('gray'), themed('gold')
BACKDROP = 5, 6, 10, 150
THUMB = 92, 101, 124
SELECTION = 53, 87, 138


class Theme:
    """The fonts, and pygame_gui's manager.

    Text is rendered directly with a font, because pygame_gui would treat it as a translation key or as HTML.
    """

    def __init__(self, fonts: Fonts, file: str) -> None:
        try:
            self.fonts = {name: fonts.get(size, file, bold=size > FONTS['normal']) for name, size in FONTS.items()}
        except UsageError as error:
            raise ConfError(f'UI_FONT is {file!r}. {error}') from None
        default = get_default_manager()  # type: ignore[no-untyped-call]
        # Every element sits at the origin, unclipped, and a widget copies its image to the right place.
        self.gui = pygame_gui.UIManager((MAX_PIXELS, MAX_PIXELS), _theme(), enable_live_theme_updates=False)
        set_default_manager(default)

    def trim_caches(self, dt: float) -> None:
        """Trims pygame_gui's cache of shapes, and its list of dead elements, which would both grow without end."""
        self.gui.get_theme().update_caching(dt)
        self.gui.get_sprite_group().lostsprites.clear()

    def line(self, text: str, font: str, color: Color, width: int) -> pygame.Surface:
        """Renders one line. If it is too wide, it is cut and ends in an ellipsis."""
        face = self.fonts[font]
        if face.width(text) > width:
            text = text[: face.fitting(text, width, '…')].rstrip() + '…'
        return face.render(text, color)

    def paragraph(self, text: str, font: str, color: Color, width: int, align: str) -> pygame.Surface:
        return self.fonts[font].render(text, color, align, wrap=max(width, 2 * FONTS[font]))


def _theme() -> dict[str, Any]:
    def look(radius: int, colours: dict[str, str]) -> dict[str, Any]:
        shape = {'shape': 'rounded_rectangle', 'shape_corner_radius': str(radius)}
        return {'colours': colours, 'misc': shape | {'border_width': '1', 'shadow_width': '0'}}

    button = {
        'normal_bg': '#2e3547',
        'normal_border': '#4a5470',
        'hovered_bg': '#3d4760',
        'hovered_border': '#8593b8',
        'selected_bg': '#3d4760',
        'selected_border': PALETTE['gold'],
        'active_bg': '#222838',
        'active_border': PALETTE['gold'],
        'disabled_bg': '#1f232e',
        'disabled_border': '#2c3240',
    }
    return {
        'panel': look(8, {'dark_bg': '#171b25', 'normal_border': '#3a4257'}),
        'button': look(6, button),
        'status_bar': look(3, {'unfilled_bar': PALETTE['black'], 'normal_border': '#3a4257'}),
        '#entry': look(6, {'dark_bg': PALETTE['black'], 'normal_border': '#4a5470'}),
    }
