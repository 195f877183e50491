import time
import wave
from array import array

import pygame
import pytest

from architect import Subsystem, SubsystemManager, UsageError
from architect.host import Audio, Display, open_window

LONG = [0.5] * 60_000  # a minute, at 1,000 samples a second


@pytest.fixture
def play(play, monkeypatch):
    monkeypatch.setenv('SDL_AUDIODRIVER', 'dummy')
    return play


def playing():
    return sum(pygame.mixer.Channel(number).get_busy() for number in range(pygame.mixer.get_num_channels()))


@pytest.mark.parametrize(
    ('options', 'master', 'expected'),
    [({}, 1, (0.5, 0.5)), ({'pan': -1}, 1, (0.5, 0)), ({'pan': 1, 'volume': 0.5}, 0.5, (0, 0.125))],
)
def test_samples_reach_the_device_at_their_volume_and_pan(tmp_path, monkeypatch, options, master, expected):
    """SDL's disk driver writes what a speaker would get."""
    output = tmp_path / 'speaker.raw'
    for name, value in {'VIDEODRIVER': 'dummy', 'AUDIODRIVER': 'disk', 'DISKAUDIOFILE': str(output)}.items():
        monkeypatch.setenv(f'SDL_{name}', value)
    with open_window(manager := SubsystemManager()):
        audio = manager.get(Audio)
        audio.add('hum', [0.5] * 2000, rate=22050)
        audio.volume = master
        audio.play('hum', **options)
        for _ in range(2000):
            if not playing():
                break
            time.sleep(0.01)
    levels = array('h', output.read_bytes())
    pairs = [pair for pair in zip(levels[::2], levels[1::2], strict=True) if any(pair)]
    assert len(pairs) == pytest.approx(4000, rel=0.05)  # the device takes 44,100 a second
    assert [level / 32767 for level in pairs[2000]] == pytest.approx(expected, abs=0.01)


def test_a_file_plays_until_its_handle_is_cancelled(play, tmp_path):
    with wave.open(str(tmp_path / 'tune.wav'), 'wb') as file:
        file.setparams((1, 1, 8000, 0, 'NONE', ''))
        file.writeframes(bytes(8000))
    manager, _ = play()
    tune = manager.get(Audio).play(str(tmp_path / 'tune.wav'), loop=True)
    assert playing() == 1
    tune.cancel()
    assert playing() == 0


def test_a_loop_outlasts_a_flood_of_sounds_and_ends_with_its_subsystem(play):
    @Subsystem
    class Music:
        def __init__(self, audio: Audio):
            audio.add('hum', LONG, rate=1000)
            audio.play('hum', loop=True)

    manager, _ = play(Music)
    sounds = [manager.get(Audio).play('hum') for _ in range(40)]
    sounds[0].cancel()  # its channel has gone to a later one
    assert playing() == 32
    manager.remove_subsystem(Music)
    assert playing() == 31
    manager.get(Audio).stop_all()
    assert playing() == 0


def test_with_no_device_the_game_plays_in_silence(play, monkeypatch):
    monkeypatch.setenv('SDL_AUDIODRIVER', 'absent')
    manager, window = play()
    manager.get(Audio).add('click', [1, -1])
    manager.get(Audio).play('click', loop=True).cancel()
    window.frame(0.05)
    assert (manager.get(Display).has_audio, manager.time.tick) == (False, 1)


@pytest.mark.parametrize(
    ('mistake', 'words'),
    [
        (lambda audio: audio.play('clik'), "Did you mean 'click'"),
        (lambda audio: audio.play('click', pan=2), 'pan='),
        (lambda audio: audio.play('click', volume=-1), 'volume'),
        (lambda audio: audio.add('x', ['a']), 'must be numbers'),
        (lambda audio: audio.add('x', [0], rate=0), 'rate='),
    ],
)
def test_a_mistake_is_an_error_even_in_silence(start_manager, mistake, words):
    audio = start_manager().get(Audio)
    audio.add('click', [1, -1])
    with pytest.raises(UsageError, match=words):
        mistake(audio)


def test_a_file_that_holds_no_sound_is_named(play):
    manager, _ = play()
    with pytest.raises(UsageError, match=r"test_host_audio\.py can't be read"):
        manager.get(Audio).play(__file__)
