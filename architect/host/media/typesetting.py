"""Cleaning, measuring and rendering text. All text that is drawn passes through `Font`.

A *character* is what a player sees as one: a grapheme cluster, such as a letter with its accents. A *run* is a part of
a line that is drawn with one font file.
"""

import math
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import accumulate, groupby
from operator import itemgetter
from pathlib import Path

import pygame
import pygame.freetype
import pygame_gui
import regex

from .colors import Color

MAX_LENGTH = 4000
"""In code points. With the next two, it stops a player's message from asking for a huge surface."""
_MAX_WIDTH, _MAX_AREA = 8192, 8_000_000

ALIGNMENTS = {'left': 0.0, 'center': 0.5, 'right': 1.0}

_FOLDER = Path(pygame_gui.__file__).parent / 'data'
REGULAR, BOLD = _FOLDER / 'NotoSans-Regular.ttf', _FOLDER / 'NotoSans-Bold.ttf'
_CHINESE, _JAPANESE = _FOLDER / 'NotoSansSC-Regular.otf', _FOLDER / 'NotoSansJP-Regular.otf'
_KOREAN = _FOLDER / 'NotoSansKR-Regular.ttf'
_FALLBACK_ASCENT = 0.9  # how far their glyphs rise above the baseline, as a share of the size

_CHARACTER = regex.compile(r'\X')
_CONTROL = regex.compile('[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]')
_DROPPED = regex.compile(r'[\p{Bidi_Control}\ufeff]|(?<=\p{M}{8})\p{M}')  # a taller pile of accents hides other text
_INVISIBLE = regex.compile(r'\p{Default_Ignorable_Code_Point}')
_KANA = regex.compile(r'[\p{Hiragana}\p{Katakana}]')
_LAST_BREAK = regex.compile(r'(?r)(?<= )|(?=[\p{Han}\p{Hiragana}\p{Katakana}])')


def printable(text: str, *, lines: bool = False) -> str:
    """Returns text that SDL accepts. Control characters become spaces, and so do line breaks unless `lines` is set."""
    text = _CONTROL.sub(' ', _DROPPED.sub('', cut(text, MAX_LENGTH)).replace('\r\n', '\n'))
    return unicodedata.normalize('NFC', text if lines else text.replace('\n', ' '))


def boundaries(text: str) -> list[int]:
    """Returns the index at which each character starts, and then the length."""
    return [0, *accumulate(map(len, _CHARACTER.findall(text)))]


def cut(text: str, length: int) -> str:
    """Returns the whole characters that fit in so many code points."""
    return text if len(text) <= length else text[: boundaries(text[: length + 1])[-2]]


class Font:
    """A font at one size in pixels, with its fallbacks. It calls `on_missing` with a letter that none of them has."""

    def __init__(self, file: Path, size: int, on_missing: Callable[[str], None]) -> None:
        pygame.font.init()
        self._file, self._size, self._on_missing = file, size, on_missing
        self._face = cache(lambda file: pygame.Font(file, size))
        self._own: set[str] = set()  # the letters that `file` is known to have
        self._face(file).size('a')  # a file that is not a font fails only when it is used
        self.line_height = self._face(file).get_linesize()

    def width(self, line: str) -> int:
        return sum(face.size(run)[0] for face, run in self._runs(printable(line)))

    def fitting(self, line: str, width: int, suffix: str = '') -> int:
        """Returns the length of the longest start of the line that fits the width, with `suffix` after it."""
        ends = boundaries(cut(line, max(width, 64)))  # don't measure the rest of a long text for each line
        return ends[bisect_right(ends, width, 1, key=lambda end: self.width(line[:end] + suffix)) - 1]

    def wrap(self, text: str, width: int) -> Iterator[str]:
        """Breaks lines after a space or before an ideograph, or else between any two characters."""
        for rest in printable(text, lines=True).split('\n'):
            while rest and (end := self.fitting(rest, width) or boundaries(rest)[1]) < len(rest):
                if found := _LAST_BREAK.search(rest, 1, end + 1):
                    end = found.start()
                yield rest[:end].rstrip(' ')
                rest = rest[end:].lstrip(' ')
            yield rest

    def render(self, text: str, color: Color, align: str = 'left', wrap: int = 0) -> pygame.Surface:
        """With `wrap`, the surface has that width, and longer lines are broken."""
        lines = list(self.wrap(text, wrap)) if wrap else printable(text, lines=True).split('\n')
        widths = [self.width(line) for line in lines]
        width = max(1, min(wrap or max(widths), _MAX_WIDTH))
        lines = lines[: max(1, _MAX_AREA // (width * self.line_height))]
        height = max(self.line_height, self._face(self._file).get_height()) + (len(lines) - 1) * self.line_height
        picture = pygame.Surface((width, height), pygame.SRCALPHA)
        for row, line in enumerate(lines):
            left = max(0, int((width - widths[row]) * ALIGNMENTS[align]))
            shown = line[: self.fitting(line, width)] if widths[row] > width else line
            self._draw_line(picture, shown, color, left, row * self.line_height)
        return picture

    def render_outlined(self, text: str, color: Color, align: str, outline: int, edge_color: Color) -> pygame.Surface:
        edge = self.render(text, edge_color, align)
        picture = pygame.Surface((edge.width + 2 * outline, edge.height + 2 * outline), pygame.SRCALPHA)
        picture.fblits([(edge, corner) for corner in _ring(outline)])
        picture.blit(self.render(text, color, align), (outline, outline))
        return picture

    def _draw_line(self, target: pygame.Surface, line: str, color: Color, left: int, top: int) -> None:
        own = self._face(self._file)
        for face, run in self._runs(line):
            if width := face.size(run)[0]:  # SDL rejects text of no width, such as a lone joiner
                baseline = own.get_ascent() if face is own else max(own.get_ascent(), _FALLBACK_ASCENT * self._size)
                target.blit(face.render(run, True, color), (left, top + round(baseline) - face.get_ascent()))
                left += width

    def _runs(self, line: str) -> list[tuple[pygame.Font, str]]:
        if self._own.issuperset(line):
            return [(self._face(self._file), line)]
        # The two languages draw many of the same ideographs differently, and only Japanese has kana.
        han = (_JAPANESE, _CHINESE) if _KANA.search(line) else (_CHINESE, _JAPANESE)
        files = self._file, REGULAR, *han, _KOREAN
        lacking = set(line)
        self._own.update(letter for letter in lacking if _has(self._file, letter))
        for file in files:  # fills the cache a file at a time, because FreeType takes milliseconds to change files
            lacking = {letter for letter in lacking if not _has(file, letter)}
        chosen = (self._choose(character, files) for character in _CHARACTER.findall(line))
        return [(self._face(file), ''.join(map(itemgetter(1), run))) for file, run in groupby(chosen, itemgetter(0))]

    def _choose(self, character: str, files: tuple[Path, ...]) -> tuple[Path, str]:
        """Returns the first file that has the character, and what to draw. A whole emoji is only one box."""
        for drawn in (character, character[0]):
            for file in files:
                if all(_has(file, letter) for letter in drawn):
                    return file, drawn
        self._on_missing(character[0])
        return self._file, character[0]


@lru_cache(32768)
def _has(file: Path, letter: str) -> bool:
    return bool(_INVISIBLE.match(letter) or _glyphs(file).get_metrics(letter)[0])


@lru_cache(16)
def _glyphs(file: Path) -> pygame.freetype.Font:
    """`pygame.Font.metrics` can't tell a missing glyph from the box that is drawn for it."""
    pygame.freetype.init()
    return pygame.freetype.Font(file, 16)


@cache
def _ring(radius: int) -> list[tuple[int, int]]:
    """The pixels of a circle, in a square whose corner is (0, 0)."""
    square = [(x, y) for x in range(2 * radius + 1) for y in range(2 * radius + 1)]
    return [point for point in square if round(math.dist(point, (radius, radius))) == radius]
