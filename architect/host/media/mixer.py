"""The sound device behind `Audio`."""

import io
from pathlib import Path

import pygame

from ...base.errors import UsageError
from .music import Music
from .sound_handle import SoundHandle
from .voice import Voice

_CHANNELS = 32


class Mixer:
    def __init__(self) -> None:
        pygame.mixer.set_num_channels(_CHANNELS)
        self.music = Music()
        self._channels = [pygame.mixer.Channel(number) for number in range(_CHANNELS)]
        self._sounds: dict[bytes | Path, pygame.mixer.Sound] = {}
        self._voices: dict[pygame.mixer.Channel, Voice] = {}  # oldest first

    def play(self, source: bytes | Path, handle: SoundHandle, pan: float, loop: bool, master: float) -> None:
        sound, channel = self._sound(source), self._free_channel()
        if channel in self._voices:
            self._voices.pop(channel).stop()
        voice = self._voices[channel] = Voice(channel, sound, handle, pan, loop)
        voice.set_volume(master)  # after it has started, which resets the volume

    def stop(self, handle: SoundHandle) -> None:
        for channel in [channel for channel, voice in self._voices.items() if voice.handle is handle]:
            self._voices.pop(channel).stop()

    def update(self, master: float) -> None:
        self._forget_ended()
        for voice in self._voices.values():
            voice.update(master)

    def stop_all(self) -> None:
        self.music.stop()
        while self._voices:
            self._voices.popitem()[1].stop()

    def _forget_ended(self) -> None:
        self._voices = {channel: voice for channel, voice in self._voices.items() if not voice.is_over}

    def _free_channel(self) -> pygame.mixer.Channel:
        """If all channels are busy, the oldest sound is replaced. Loops are replaced last."""
        self._forget_ended()
        idle = next((each for each in self._channels if each not in self._voices and not each.get_busy()), None)
        return idle or min(self._voices, key=lambda channel: self._voices[channel].loops, default=self._channels[0])

    def _sound(self, source: bytes | Path) -> pygame.mixer.Sound:
        if source not in self._sounds:
            try:
                self._sounds[source] = pygame.mixer.Sound(io.BytesIO(source) if isinstance(source, bytes) else source)
            except (pygame.error, OSError) as error:
                raise UsageError(f"The sound {source!s} can't be read: {error}.") from None
        return self._sounds[source]
