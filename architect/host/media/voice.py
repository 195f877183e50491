"""One sound on one of the mixer's channels.

SDL can't change a sound's pitch, so the samples are resampled here. A sound is handed to SDL whole, unless it is long
and pitched, or its pitch changes while it plays. Then it is *streamed*: frames queue short pieces of it.
"""

import math
import time
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from .sound_handle import SoundHandle

_PIECE_SECONDS = 0.06  # a longer piece answers later, and a shorter one leaves a gap after a slow frame
_LONGEST_WHOLE_SECONDS = 1.0  # resampling more at once would hold up the frame


class Voice:
    def __init__(
        self, channel: pygame.mixer.Channel, sound: pygame.mixer.Sound, handle: SoundHandle, pan: float, loops: bool
    ) -> None:
        self.handle, self.loops = handle, loops
        self._channel, self._sound = channel, sound
        self._sides = min(1 - pan, 1), min(1 + pan, 1)
        self._rate = pygame.mixer.get_init()[0]  # type: ignore[index]
        self._length = round(sound.get_length() * self._rate)
        self._first_pitch = handle.pitch
        self._is_streamed = self._is_paused = False
        self._position = 0.0  # in samples: the next to queue if streamed, and otherwise where it was at `_since`
        if handle.pitch == 1 or not self._length:
            channel.play(sound, loops=-1 if loops else 0)
        elif sound.get_length() / handle.pitch <= _LONGEST_WHOLE_SECONDS:
            whole = self._resampled(np.arange(0, self._length, handle.pitch), (1, 1))
            channel.play(whole, loops=-1 if loops else 0)
        else:
            self._start_stream()
        self._since = time.perf_counter()

    @property
    def is_over(self) -> bool:
        return not self._channel.get_busy() and not (self._is_streamed and self._has_more())

    def update(self, master: float) -> None:
        """Makes the channel do what the handle says."""
        if not self._is_streamed:  # SDL doesn't tell how far a sound has got
            now = time.perf_counter()
            self._position += 0 if self._is_paused else (now - self._since) * self._rate * self._first_pitch
            self._since = now
        if self._is_paused != bool(self.handle.paused):
            self._is_paused = not self._is_paused
            (self._channel.pause if self._is_paused else self._channel.unpause)()
        if not self._is_paused and self._has_more():
            if self._is_streamed:
                self._queue_pieces()
            elif self.handle.pitch != self._first_pitch:
                self._start_stream()
        self.set_volume(master)

    def set_volume(self, master: float) -> None:
        volume = self.handle.volume * master
        if self._is_streamed:
            self._channel.set_volume(min(volume, 1))
        else:
            self._channel.set_volume(*(min(side * volume, 1) for side in self._sides))

    def stop(self) -> None:
        self._channel.stop()
        self._channel.stop()  # the first has started the piece that was queued

    def _start_stream(self) -> None:
        self._is_streamed = True
        self._channel.play(self._next_piece())
        self._queue_pieces()

    def _queue_pieces(self) -> None:
        while self._has_more() and self._channel.get_queue() is None:
            self._channel.queue(self._next_piece())

    def _has_more(self) -> bool:
        return self._length > 0 and (self.loops or self._position < self._length)

    def _next_piece(self) -> pygame.mixer.Sound:
        pitch, count = self.handle.pitch, round(_PIECE_SECONDS * self._rate)
        if not self.loops:
            count = min(count, math.ceil((self._length - self._position) / pitch))
        start, self._position = self._position, self._position + count * pitch
        return self._resampled(start + np.arange(count) * pitch, self._sides)  # SDL forgets the pan after each piece

    def _resampled(self, places: NDArray[Any], sides: tuple[float, float]) -> pygame.mixer.Sound:
        samples = pygame.sndarray.samples(self._sound).reshape(self._length, -1)
        whole = places.astype(int)
        before, after = (samples.take(each % self._length, axis=0).astype(np.float32) for each in (whole, whole + 1))
        blended = before + (after - before) * (places - whole).astype(np.float32)[:, None]
        blended[:, :2] *= sides[: samples.shape[1]]
        return pygame.mixer.Sound(buffer=blended.astype(samples.dtype))
