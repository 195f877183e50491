"""The music that is streamed from a file.

Fades are made here, frame by frame. SDL's own can't be turned back, and make the next `load` wait until they end.
"""

import io
import math
from pathlib import Path
from typing import NamedTuple

import pygame

from ...base.errors import UsageError


class Track(NamedTuple):
    source: bytes | Path
    loops: bool


class Music:
    """SDL streams one track at a time, so the one that plays fades out before the next fades in."""

    def __init__(self) -> None:
        self._playing: Track | None = None
        self._wanted: Track | None = None
        self._level = self._wanted_level = 0.0
        self._from_level = 0.0  # at the start of the fade, so that a quiet track fades for as long as a loud one
        self._fade = 0.0

    def change(self, source: bytes | Path | None, loops: bool, volume: float, fade: float) -> None:
        track = None if source is None else Track(source, loops)
        if self._playing and not pygame.mixer.music.get_busy():  # it has played to its end
            self._unload()
        if (track, volume) != (self._wanted, self._wanted_level) or fade < self._fade:
            self._from_level, self._fade = self._level, fade
        self._wanted, self._wanted_level = track, volume

    def update(self, dt: float, master: float) -> None:
        if self._playing and self._playing != self._wanted:
            self._fade_to(0, dt)
            if not self._level:
                self._unload()
            dt = 0
        if self._wanted and self._playing in (None, self._wanted):
            self._fade_to(self._wanted_level, dt)
        if self._playing or self._wanted:  # otherwise the game may be using pygame's music itself
            pygame.mixer.music.set_volume(min(self._level * master, 1))
        if self._wanted and not self._playing:
            self._load(self._wanted)

    def stop(self) -> None:
        self._wanted = None
        if self._playing:
            self._unload()

    def _fade_to(self, goal: float, dt: float) -> None:
        step = abs(goal - self._from_level) * dt / self._fade if self._fade else math.inf
        self._level = min(self._level + step, goal) if self._level < goal else max(self._level - step, goal)

    def _load(self, track: Track) -> None:
        try:
            pygame.mixer.music.load(io.BytesIO(track.source) if isinstance(track.source, bytes) else track.source)
            pygame.mixer.music.play(-1 if track.loops else 0)
        except (pygame.error, OSError) as error:
            self._wanted, self._level = None, 0.0
            raise UsageError(f"The music {track.source!s} can't be read: {error}.") from None
        self._playing = track

    def _unload(self) -> None:
        pygame.mixer.music.stop()
        pygame.mixer.music.unload()
        self._playing, self._level, self._from_level = None, 0.0, 0.0
