"""`Fonts`: drawing any text. It needs no pygame until it draws."""

from __future__ import annotations

import logging
import os
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, get_args

from ...base.errors import UsageError
from ...base.internal import internal
from ...base.service import Service
from ...base.spelling import did_you_mean
from ...base.time import checked_amount
from ...core.config.conf import Conf
from .assets import names_beside
from .colors import Color, check_color

if TYPE_CHECKING:
    from pygame import Surface

    from .typesetting import Font

log = logging.getLogger('architect')

Align = Literal['left', 'center', 'right']

_MAX_SIZE, _MAX_OUTLINE = 512, 8
_MAX_OPEN = 32  # each size of a font keeps its file open
_MAX_REPORTS = 100


@Service
class Fonts:
    """The service that draws text for the UI, debug shapes and the world. No string makes it fail, and none is markup.

    What a font lacks is taken from a fallback font. What they all lack is drawn as a box, and is logged once.
    """

    def __init__(self, conf: Conf) -> None:
        self._folder = conf.folder
        self._reported: set[str] = set()
        self._cached = lru_cache(_MAX_OPEN)(self._open)

    def render(
        self,
        text: str,
        size: float = 16,
        color: Color = 'white',
        *,
        font: str | os.PathLike[str] = '',
        align: Align = 'left',
        outline: int = 0,
        outline_color: Color = 'black',
    ) -> Surface:
        """Returns a new surface with the text, which may have several lines.

        `size` and `outline` are in pixels, and stop growing at 512 and 8. `font` is the path of a TTF or OTF file from
        the project's folder, and is Noto Sans by default. Raises `UsageError` for a bad value or file.
        """
        check_color(color)
        check_color(outline_color)
        if align not in get_args(Align):
            raise UsageError(f"Text is aligned 'left', 'center' or 'right', not {align!r}.")
        pixels = max(1, round(min(checked_amount(size, "A text's size"), _MAX_SIZE)))
        outline = round(min(checked_amount(outline, "A text's outline"), _MAX_OUTLINE))
        face = self.get(pixels, font)
        if outline:
            return face.render_outlined(text, color, align, outline, outline_color)
        return face.render(text, color, align)

    @internal
    def get(self, size: int, file: str | os.PathLike[str] = '', *, bold: bool = False) -> Font:
        """`bold` applies only to the default font."""
        return self._cached(size, os.fspath(file), bold)

    def _open(self, size: int, file: str, bold: bool) -> Font:
        import pygame

        from .typesetting import BOLD, REGULAR, Font

        default = BOLD if bold else REGULAR
        try:
            return Font(self._folder / file if file else default, size, self._report)
        except (OSError, ValueError, pygame.error):
            others = [name for name in names_beside(self._folder, file) if name != file]
            fix = did_you_mean(file, others) or '\n  Name a TTF or OTF file.'
            raise UsageError(f'There is no font {file or str(default)!r} in {self._folder}.{fix}') from None

    def _report(self, letter: str) -> None:
        if letter not in self._reported and len(self._reported) < _MAX_REPORTS:
            self._reported.add(letter)
            log.warning('No font has U+%04X, so it is drawn as a box.\n  Use a font that has it.', ord(letter))
