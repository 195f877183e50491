"""`SoundHandle`. It needs no pygame, and is the same with and without a sound device."""

from collections.abc import Callable
from typing import Any

from ...base.errors import UsageError
from ...base.scope import Handle
from ...base.time import checked_amount
from .settable import settable

_LOWEST_PITCH, _HIGHEST_PITCH = 1 / 16, 16


@settable('volume', 'pitch', 'paused')
class SoundHandle(Handle):
    """A sound that `Audio.play` has started. Changes are heard from the next frame, and `cancel()` stops it at once."""

    paused = False
    """Set it to hold the sound at its place, and clear it to go on."""

    def __init__(self, stop: Callable[[], Any], volume: float, pitch: float) -> None:
        super().__init__(stop)
        self.volume, self.pitch = volume, pitch

    @property
    def volume(self) -> float:
        """The sound's own volume, from 0 to 1."""
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume = checked_amount(volume, 'A volume')

    @property
    def pitch(self) -> float:
        """The speed, from 1/16 to 16. At 2, the sound is an octave higher and half as long."""
        return self._pitch

    @pitch.setter
    def pitch(self, pitch: float) -> None:
        if not _LOWEST_PITCH <= checked_amount(pitch, 'A pitch', positive=True) <= _HIGHEST_PITCH:
            raise UsageError(f'A pitch goes from 1/16 to 16, where 1 is the sound as it was recorded, not {pitch!r}.')
        self._pitch = float(pitch)
