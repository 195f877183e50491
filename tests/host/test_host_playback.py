"""Handles, volumes and music, as they are heard. SDL's disk driver writes what a speaker would get."""

import time
import wave

import numpy as np
import pygame
import pytest

from architect import Subsystem, UsageError
from architect.host import Audio


class Speaker:
    def __init__(self, manager, window, file):
        self.manager, self.window, self.file = manager, window, file
        self.audio = manager.get(Audio)
        self.audio.add('hum', [0.5] * 1000)
        self.audio.add('low', [-0.5] * 1000)

    def all(self):
        data = self.file.read_bytes()
        return np.frombuffer(data[: len(data) // 4 * 4], np.int16).reshape(-1, 2) / 32767

    def sounding(self):
        """Without the silence, which a loaded machine may put anywhere."""
        heard = self.all()
        return heard[heard.any(axis=1)]

    def run_until(self, condition):
        while not condition():
            self.window.frame(0)
            time.sleep(0.005)

    def hear(self, samples):
        count = len(self.sounding())
        self.run_until(lambda: len(self.sounding()) > count + samples)

    def level_after(self, seconds=0):
        """The left speaker's level, once a frame of that length has reached it."""
        self.window.frame(seconds)
        count = len(self.all())
        self.run_until(lambda: len(self.all()) > count + 3000)
        return pytest.approx(self.all()[-1, 0], abs=0.01)


@pytest.fixture
def speaker(play, monkeypatch, tmp_path):
    monkeypatch.setenv('SDL_AUDIODRIVER', 'disk')
    monkeypatch.setenv('SDL_DISKAUDIOFILE', str(tmp_path / 'speaker.raw'))
    return Speaker(*play(), tmp_path / 'speaker.raw')


def ramp(count):
    """A sound whose level tells the place in it, and whose slope tells the pitch."""
    return np.linspace(0.1, 0.9, count).tolist()


def test_each_volume_scales_its_own_sounds(speaker):
    audio = speaker.audio
    hum = audio.play('hum', loop=True)
    hum.volume = 0.5
    assert speaker.level_after() == 0.25
    audio.effects_volume, audio.music_volume = 0.5, 0
    audio.play_music('low')
    assert speaker.level_after() == 0.125
    audio.music_volume = 0.5
    assert speaker.level_after() == 0.125 - 0.25
    audio.volume = 0.5
    assert speaker.level_after() == (0.125 - 0.25) / 2
    audio.stop_all()
    assert (speaker.level_after(), audio.current_music) == (0, None)


@pytest.mark.parametrize('pitch', [0.5, 2, 0.08], ids=['down', 'up', 'streamed'])
def test_pitch_is_speed(speaker, pitch):
    speaker.audio.add('ramp', ramp(4000))
    speaker.audio.play('ramp', pitch=pitch)
    expected = ramp(round(4000 / pitch))[:-20]
    speaker.run_until(lambda: len(speaker.sounding()) >= len(expected) and not pygame.mixer.get_busy())
    assert speaker.level_after() == 0
    assert len(speaker.sounding()) == pytest.approx(4000 / pitch, abs=1)
    assert abs(speaker.sounding()[: len(expected), 0] - expected).max() < 0.001


def test_a_pitch_that_glides_makes_no_clicks_and_keeps_the_pan_and_volume(speaker):
    speaker.audio.add('engine', (0.5 + 0.4 * np.sin(np.arange(1000) * np.pi / 50)).tolist())
    engine = speaker.audio.play('engine', loop=True, pan=0.5, volume=0.5)
    engine.pitch = 1.01  # the first change may click
    speaker.level_after()
    start = len(speaker.sounding())
    for engine.pitch in np.linspace(1, 2, 10).tolist():
        speaker.hear(1000)
    speaker.hear(12000)
    left, right = speaker.sounding()[start:].T
    assert abs(np.diff(right)).max() == pytest.approx(0.2 * 2 * np.pi / 50, rel=0.02)  # the wave's own slope
    assert abs(np.fft.rfft(right[-2000:]))[1:].argmax() + 1 == 2000 / 50
    assert (left.max(), right.max()) == pytest.approx((0.225, 0.45), abs=0.01)
    engine.cancel()
    assert not pygame.mixer.get_busy()


def test_a_sound_whose_pitch_has_changed_goes_on_from_its_place_and_ends(speaker):
    speaker.audio.add('ramp', ramp(10_000), rate=1000)  # ten seconds
    sound = speaker.audio.play('ramp')
    sound.pitch = 16
    speaker.run_until(lambda: speaker.all().max(initial=0) > 0.899)
    speaker.run_until(lambda: not pygame.mixer.get_busy())
    assert speaker.level_after() == 0
    assert np.diff(speaker.sounding()[100:-100, 0]).min() > -0.05


@pytest.mark.parametrize('pitch', [1, 2])
def test_a_paused_sound_goes_on_where_it_was(speaker, pitch):
    speaker.audio.add('ramp', ramp(40_000), rate=1000)
    sound = speaker.audio.play('ramp')
    sound.pitch = pitch
    speaker.hear(8000)
    sound.paused = True
    assert speaker.level_after() == 0
    count = len(speaker.sounding())
    sound.paused = False
    speaker.hear(10)
    assert speaker.sounding()[count, 0] == pytest.approx(speaker.sounding()[count - 1, 0], abs=0.0001)


def test_music_fades_in_to_the_next_track_and_out(speaker):
    audio = speaker.audio
    audio.play_music('hum', fade=2)
    assert [speaker.level_after(seconds) for seconds in (0, 1, 1, 1)] == [0, 0.25, 0.5, 0.5]
    audio.play_music('low', fade=1, volume=0.5)
    assert [speaker.level_after(0.5) for _ in range(5)] == [0.25, 0, -0.125, -0.25, -0.25]
    audio.stop_music(fade=4)
    assert speaker.level_after(2) == -0.125
    audio.stop_music()
    assert speaker.level_after() == 0


def test_asking_for_the_track_that_plays_does_not_restart_it_even_as_it_fades(speaker, tmp_path):
    with wave.open(track := str(tmp_path / 'track.wav'), 'wb') as file:
        file.setparams((1, 2, 1000, 0, 'NONE', ''))
        file.writeframes(np.array([8192] * 100 + [16384] * 200_000, np.int16).tobytes())
    speaker.audio.play_music(track)
    speaker.hear(9000)
    start = len(speaker.sounding())
    speaker.audio.play_music(track)
    assert speaker.level_after() == 0.5
    speaker.audio.play_music('low', fade=1)
    assert speaker.level_after(0.2) == 0.4
    for expected in 0.45, 0.5:
        speaker.audio.play_music(track, fade=1)
        assert speaker.level_after(0.5) == expected
    assert speaker.sounding()[start:].min() > 0.39


def test_a_track_that_has_ended_can_be_played_again(speaker):
    for _ in range(2):
        speaker.audio.play_music('hum', loop=False)
        speaker.run_until(lambda: not pygame.mixer.music.get_busy())
    assert speaker.level_after() == 0
    assert len(speaker.sounding()) == 2000


def test_music_outlasts_the_subsystem_that_began_it(speaker):
    @Subsystem
    class Title:
        def __init__(self, audio: Audio):
            audio.play_music('hum', fade=1)

    speaker.manager.add_subsystem(Title)
    speaker.manager.remove_subsystem(Title)
    assert speaker.level_after(1) == 0.5


def test_a_game_may_still_play_music_through_pygame(speaker):
    speaker.audio.play('hum').cancel()
    pygame.mixer.music.set_volume(0.5)
    speaker.window.frame(1)
    assert pygame.mixer.music.get_volume() == 0.5


def test_a_file_that_holds_no_music_is_named_once(speaker):
    with pytest.raises(UsageError, match=r"test_host_playback\.py can't be read"):
        speaker.audio.play_music(__file__)
    speaker.audio.play_music('hum')
    speaker.audio.play_music(__file__, fade=1)
    with pytest.raises(UsageError, match="can't be read"):
        speaker.window.frame(1)
    assert speaker.level_after(1) == 0


@pytest.mark.parametrize('driver', ['dummy', 'absent'])
def test_a_game_sees_the_same_with_and_without_a_device(play, monkeypatch, driver):
    @Subsystem
    class Hum:
        def __init__(self, audio: Audio):
            audio.add('hum', [0.5])
            audio.play_music('hum', loop=False)
            self.loop = audio.play('hum', loop=True, pitch=2)

    monkeypatch.setenv('SDL_AUDIODRIVER', driver)
    manager, window = play(Hum)
    audio, loop = manager.get(Audio), manager.get(Hum).loop
    loop.volume, loop.pitch = 0.5, 3
    window.frame(1)
    assert (loop.volume, loop.pitch, loop.paused, loop.active, audio.current_music) == (0.5, 3, False, True, 'hum')
    manager.remove_subsystem(Hum)
    audio.stop_music(fade=1)
    assert (loop.active, audio.current_music) == (False, None)


def test_a_subclass_may_have_its_own_current_music(start_manager):
    class Old(Audio):
        def play_music(self, name):
            self.current_music = name

    audio = start_manager(services={Audio: Old}).get(Audio)
    audio.play_music('hum')
    assert audio.current_music == 'hum'


@pytest.mark.parametrize(
    ('mistake', 'words'),
    [
        (lambda audio: audio.play_music('hun'), "Did you mean 'hum'"),
        (lambda audio: audio.play_music('hum', fade=-1), 'fade='),
        (lambda audio: audio.play('hum', pitch=440), 'from 1/16 to 16'),
        (lambda audio: setattr(audio.play('hum'), 'pitch', 0), 'pitch'),
        (lambda audio: setattr(audio.play('hum'), 'pause', True), "Did you mean 'paused'"),
        (lambda audio: setattr(audio, 'music_volume', 'loud'), 'volume'),
    ],
)
def test_a_mistake_is_an_error_with_no_window(start_manager, mistake, words):
    audio = start_manager().get(Audio)
    audio.add('hum', [0.5])
    with pytest.raises(UsageError, match=words):
        mistake(audio)
