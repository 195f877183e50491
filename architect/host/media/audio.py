"""`Audio`: sound effects and music. It is silent where there is no window or no sound device."""

from __future__ import annotations

import io
import wave
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.errors import UsageError
from ...base.runner import Runner
from ...base.service import Service
from ...base.time import checked_amount
from ...core.config.conf import Conf
from ...sched.task import Slot
from .assets import asset_path
from .display import Display
from .settable import settable
from .sound_handle import SoundHandle

if TYPE_CHECKING:
    from .mixer import Mixer


@Service
@settable('volume', 'effects_volume', 'music_volume')
class Audio:
    """The service that plays sound effects and music, from files or from samples made by code.

    It is silent if there is no window or no sound device.
    """

    current_music: str | None = None  # not a property, as a game's subclass may set its own
    """The name that `play_music` was last given, even if that track has ended. It is None after `stop_music`."""

    def __init__(self, conf: Conf, display: Display, runner: Runner) -> None:
        self._folder, self._display, self._runner = conf.folder, display, runner
        self._volume = self._effects_volume = self._music_volume = 1.0
        self._files: dict[str, bytes] = {}
        self._mixer: Mixer | None = None

    @property
    def volume(self) -> float:
        """The master volume, from 0 to 1. It also affects the sounds that are already playing."""
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume = checked_amount(volume, 'A volume')
        self._update_mixer(0)

    @property
    def effects_volume(self) -> float:
        """The volume of everything that `play` starts, from 0 to 1."""
        return self._effects_volume

    @effects_volume.setter
    def effects_volume(self, volume: float) -> None:
        self._effects_volume = checked_amount(volume, 'A volume')

    @property
    def music_volume(self) -> float:
        """The volume of the music, from 0 to 1."""
        return self._music_volume

    @music_volume.setter
    def music_volume(self, volume: float) -> None:
        self._music_volume = checked_amount(volume, 'A volume')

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

    def play(
        self, sound: str, *, volume: float = 1.0, pan: float = 0.0, loop: bool = False, pitch: float = 1.0
    ) -> SoundHandle:
        """Plays an added sound or a file, and returns a handle with `volume`, `pitch`, `paused` and `cancel()`.

        `pan` goes from -1 (left) to 1 (right). A loop also ends with the subsystem that started it. Raises `UsageError`
        for an unknown name, even if there is no sound device.
        """
        handle: SoundHandle = SoundHandle(lambda: self._mixer.stop(handle) if self._mixer else None, volume, pitch)
        if not -1 <= pan <= 1:
            raise UsageError(f'pan= goes from -1 to 1, not {pan!r}.')
        source = self._source(sound)
        if self._runner.repeating is not None:
            return handle
        if mixer := self._open_mixer():
            mixer.play(source, handle, pan, loop, self._volume * self._effects_volume)
        return self._runner.adopt(handle) if loop else handle

    def play_music(self, music: str, *, volume: float = 1.0, fade: float = 0.0, loop: bool = True) -> None:
        """Streams a track. The one before it fades out for `fade` seconds, and then this one fades in for as long.

        If the track is already playing, it goes on, and fades to `volume`. Raises `UsageError` for an unknown name,
        even if there is no sound device.
        """
        self._change_music(music, self._source(music), checked_amount(volume, 'A volume'), fade, loop)

    def stop_music(self, *, fade: float = 0.0) -> None:
        """Stops the music, after fading it out for `fade` seconds."""
        self._change_music(None, None, 0, fade, False)

    def stop_all(self) -> None:
        """Stops every sound that is playing, and the music."""
        vars(self).pop('current_music', None)
        if self._mixer:
            self._mixer.stop_all()

    def on_destroy(self) -> None:
        """Stops every sound when the manager stops."""
        self.stop_all()

    def _source(self, name: str) -> bytes | Path:
        return self._files.get(name) or asset_path(self._folder, name, 'sound', self._files)

    def _change_music(
        self, name: str | None, source: bytes | Path | None, volume: float, fade: float, loop: bool
    ) -> None:
        fade = checked_amount(fade, 'fade=')
        if self._runner.repeating is None:
            if mixer := self._open_mixer():
                mixer.music.change(source, loop, volume, fade)
                mixer.music.update(0, self._volume * self._music_volume)
            self.current_music = name

    def _open_mixer(self) -> Mixer | None:
        if not self._display.has_audio:
            return None
        if self._mixer is None:
            from .mixer import Mixer

            self._mixer, manager = Mixer(), self._runner.manager
            manager.root_scope.own(manager.render_sched.add_task(self._update_mixer, Slot.Send))
        return self._mixer

    def _update_mixer(self, dt: float) -> None:
        if self._mixer and self._display.has_audio:
            self._mixer.update(self._volume * self._effects_volume)
            self._mixer.music.update(dt, self._volume * self._music_volume)
