"""`Audio`: sounds from files or made by code. It is silent where there is no window or no sound device."""

from __future__ import annotations

import io
import wave
from array import array
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...base.errors import UsageError
from ...base.runner import Runner
from ...base.scope import Handle
from ...base.service import Service
from ...base.time import checked_amount
from ...core.config.conf import Conf
from .assets import asset_path
from .display import Display
from .settable import settable

if TYPE_CHECKING:
    from .mixer import Mixer


@Service
@settable('volume')
class Audio:
    """The service that plays sounds, from files or from samples made by code.

    It is silent if there is no window or no sound device.
    """

    def __init__(self, conf: Conf, display: Display, runner: Runner) -> None:
        self._folder, self._display, self._runner = conf.folder, display, runner
        self._volume = 1.0
        self._files: dict[str, bytes] = {}
        self._mixer: Mixer | None = None

    @property
    def volume(self) -> float:
        """The master volume, from 0 to 1. It also affects the sounds that are already playing."""
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume = checked_amount(volume, 'A volume')
        if self._mixer:
            self._mixer.set_volume(self._volume)

    def add(self, name: str, samples: Iterable[float], rate: int = 44100) -> None:
        """Registers a sound made by code: one channel of `rate` samples a second, each from -1 to 1.

        Raises `UsageError` if a sample is not a number, or if `rate` is not from 1,000 to 384,000.
        """
        if type(rate) is not int or not 1000 <= rate <= 384000:
            raise UsageError(f'rate= takes samples a second, from 1,000 to 384,000, not {rate!r}.')
        try:
            levels = array('h', (round(min(max(sample, -1), 1) * 32767) for sample in samples))
        except (TypeError, ValueError):
            raise UsageError(f'The samples of the sound {name!r} must be numbers from -1 to 1.') from None
        file = io.BytesIO()
        with wave.open(file, 'wb') as writer:  # SDL converts a WAV file to whatever the device takes
            writer.setnchannels(1)
            writer.setsampwidth(2)
            writer.setframerate(rate)
            writer.writeframes(levels or array('h', [0]))
        self._files[name] = file.getvalue()

    def play(self, sound: str, *, volume: float = 1.0, pan: float = 0.0, loop: bool = False) -> Handle:
        """Plays an added sound or a file, and returns a handle. Cancelling the handle stops the sound.

        `pan` goes from -1 (left) to 1 (right). A loop also ends with the subsystem that started it. Raises `UsageError`
        for an unknown name, even if there is no sound device.
        """
        volume = checked_amount(volume, 'A volume')
        if not -1 <= pan <= 1:
            raise UsageError(f'pan= goes from -1 to 1, not {pan!r}.')
        source = self._files.get(sound) or asset_path(self._folder, sound, 'sound', self._files)
        if not self._display.has_audio or self._runner.repeating is not None:
            return Handle(lambda: None)
        if self._mixer is None:
            from .mixer import Mixer

            self._mixer = Mixer(self._volume)
        handle = Handle(self._mixer.play(source, volume * min(1 - pan, 1), volume * min(1 + pan, 1), loop))
        return self._runner.adopt(handle) if loop else handle

    def stop_all(self) -> None:
        """Stops every sound that is playing."""
        if self._mixer:
            self._mixer.stop_all()

    def on_destroy(self) -> None:
        """Stops every sound when the manager stops."""
        self.stop_all()
