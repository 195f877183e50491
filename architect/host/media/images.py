"""`Images`: pictures and sprite sheets, by name."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.errors import UsageError
from ...base.internal import internal
from ...base.scope import ErrorCollector
from ...base.service import Service
from ...base.stamps import Stamp, stamp_of
from ...base.time import checked_amount
from ...core.config.conf import Conf
from .assets import asset_path

if TYPE_CHECKING:
    from pygame import Surface

    Source = str | os.PathLike[str] | Surface | Callable[[], Surface]


@dataclass
class _Sheet:
    source: Source
    frame_size: tuple[int, int] | None = None
    pixels_per_unit: float = 1.0
    margin: int = 0
    spacing: int = 0
    frames: list[Surface] | None = None
    stamp: Stamp = None


@Service
class Images:
    """The service that holds images and sprite sheets by name.

    An image is loaded only when it is first used, so adding one needs neither a window nor pygame.
    """

    def __init__(self, conf: Conf) -> None:
        self._folder = conf.folder
        self._sheets: dict[str, _Sheet] = {}
        self._version = 0

    def __contains__(self, name: object) -> bool:
        """Returns whether an image of that name has been added or loaded."""
        return name in self._sheets

    @property
    @internal
    def names(self) -> list[str]:
        return list(self._sheets)

    @property
    @internal
    def version(self) -> int:
        """Changes whenever an image is replaced."""
        return self._version

    def add(
        self,
        name: str,
        source: Source,
        *,
        frame_size: tuple[int, int] | None = None,
        pixels_per_unit: float = 1.0,
        margin: int = 0,
        spacing: int = 0,
    ) -> None:
        """Registers a file, a surface, or a function that makes a surface. It replaces any image of that name.

        `frame_size` cuts the image into frames, row by row, with `margin` pixels around them all and `spacing` between
        them. `pixels_per_unit` is how many of its pixels span one unit of the world. Raises `UsageError` for a bad
        argument.
        """
        if not (isinstance(source, str | os.PathLike) or callable(source) or hasattr(source, 'subsurface')):
            raise UsageError(f'The image {name!r} needs a path, a surface or a function, not {source!r}.')
        is_pair = isinstance(frame_size, tuple | list) and len(frame_size) == 2
        if frame_size is not None and not (is_pair and all(type(side) is int and side > 0 for side in frame_size)):
            raise UsageError(f'frame_size= takes a width and a height in pixels, not {frame_size!r}.')
        if not all(type(gap) is int and gap >= 0 for gap in (margin, spacing)):
            raise UsageError(f'margin= and spacing= take whole pixels, 0 or more, not {margin!r} and {spacing!r}.')
        if (margin or spacing) and frame_size is None:
            raise UsageError('margin= and spacing= lie around frames.\n  Give frame_size= too.')
        density = checked_amount(pixels_per_unit, 'pixels_per_unit', positive=True)
        self._version += name in self._sheets
        self._sheets[name] = _Sheet(source, frame_size, density, margin, spacing)

    def get(self, name: str, frame: int = 0) -> Surface:
        """Returns one frame of an added image, or the image at a path from the project's folder.

        Raises `UsageError` if the image can't be found, read or cut into its frames, or if it has no such frame.
        """
        sheet = self._sheets.get(name) or _Sheet(name)
        if sheet.frames is None:
            sheet.frames = self._read(name, sheet)
            self._sheets[name] = sheet
        if not 0 <= frame < len(sheet.frames):
            fix = '' if sheet.frame_size else '\n  To cut it into frames, add() it with frame_size=.'
            raise UsageError(f'The image {name!r} has no frame {frame}: its last is {len(sheet.frames) - 1}.{fix}')
        return sheet.frames[frame]

    @internal
    def pixels_per_unit(self, name: str) -> float:
        """Returns how many of an image's pixels span one unit of the world: what `add` was given, or else 1."""
        return self._sheets[name].pixels_per_unit if name in self._sheets else 1.0

    @internal
    def edits(self) -> dict[Path, Stamp]:
        """The files of loaded images that have changed since the last attempt to read them."""
        stamps = [(path, stamp_of(path), sheet) for _, sheet, path in self._files()]
        return {path: stamp for path, stamp, sheet in stamps if stamp != sheet.stamp}

    @internal
    def reload(self) -> None:
        """Reads the edited files again. An image that can't be read stays as it was, and the first error is raised."""
        errors = ErrorCollector()
        for name, sheet, path in self._files():
            if stamp_of(path) != sheet.stamp:
                self._version += 1
                with errors:
                    sheet.frames = self._read(name, sheet)
        errors.raise_first()

    def _files(self) -> list[tuple[str, _Sheet, Path]]:
        return [
            (name, sheet, self._folder / sheet.source)
            for name, sheet in self._sheets.items()
            if sheet.frames and isinstance(sheet.source, str | os.PathLike)
        ]

    def _read(self, name: str, sheet: _Sheet) -> list[Surface]:
        if isinstance(sheet.source, str | os.PathLike):
            sheet.stamp = stamp_of(self._folder / sheet.source)
        return _cut(name, self._load(name, sheet.source), sheet)

    def _load(self, name: str, source: Source) -> Surface:
        import pygame

        if isinstance(source, str | os.PathLike):
            path = asset_path(self._folder, source, 'image', self._sheets.keys() - {name})
            try:
                return pygame.image.load(path)
            except (pygame.error, OSError) as error:
                raise UsageError(f"The image {path} can't be read: {error}.") from None
        made = source() if callable(source) else source
        if not isinstance(made, pygame.Surface):
            raise UsageError(f'The function for the image {name!r} must return a pygame.Surface, not {made!r}.')
        return made


def _cut(name: str, image: Surface, sheet: _Sheet) -> list[Surface]:
    if sheet.frame_size is None:
        return [image]
    (width, height), (across, down), margin, spacing = image.get_size(), sheet.frame_size, sheet.margin, sheet.spacing
    lefts, tops = range(margin, width - across + 1, across + spacing), range(margin, height - down + 1, down + spacing)
    # Sheets differ in whether a margin or a gap follows the last frame.
    if not (lefts and tops) or max(width - lefts[-1] - across, height - tops[-1] - down) > margin + spacing:
        gaps = f', with a margin of {margin} and a spacing of {spacing},' if margin or spacing else ''
        raise UsageError(
            f"The image {name!r} is {width} by {height}, which frames of {across} by {down}{gaps} don't fill exactly."
        )
    return [image.subsurface(x, y, across, down) for y in tops for x in lefts]
