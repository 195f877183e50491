"""Recordings that end badly, and files that are not what they should be."""

import stat
import struct
import sys
import zlib
from pathlib import Path
from random import Random

import msgspec
import pytest

from architect import Component, Sched, Subsystem, SubsystemManager
from architect.replay import RecordingError, ReplayMismatch, record, replay
from architect.replay import format as file_format


@Component(singleton=True)
class Count:
    ticks: int = 0
    noise: str = ''


def counter(fails_at=None, *, in_frame=False, noise=0):
    @Subsystem
    class Counter:
        def __init__(self, count: Count, random: Random):
            self.count, self.random = count, random

        @Sched.Tick()
        def step(self):
            self.count.ticks += 1
            self.count.noise = self.random.randbytes(noise).hex()
            if self.count.ticks == fails_at and not in_frame:
                raise ZeroDivisionError('bad luck')

        @Sched.Render()
        def draw(self):
            if self.count.ticks == fails_at:
                raise ZeroDivisionError('bad luck')

    return Counter


def run(file, source, ticks=5, **conf):
    manager = SubsystemManager(source, conf=conf)
    with record(manager, file), manager:
        for _ in range(ticks):
            manager.tick()
            manager.render(0.05)
    return manager


def test_the_kept_recording_always_replays(market):
    """It mixes the inputs, in format 1. Never record it again: add another file for a new format."""
    result = replay(Path(__file__).parent / 'kept.rec', market)
    assert (result.ticks, result.is_complete) == (47, True)


@pytest.mark.parametrize(('in_frame', 'place'), [(False, 'in tick 3'), (True, 'after tick 3')])
def test_a_crash_is_replayed_and_a_fix_gets_past_it(file, in_frame, place):
    with pytest.raises(ZeroDivisionError):
        run(file, counter(3, in_frame=in_frame))
    with pytest.raises(ZeroDivisionError, match='bad luck') as caught:
        replay(file, None, counter(3, in_frame=in_frame))
    note = caught.value.__notes__[-1]
    assert note == f'The replay raised this {place}. The recorded run ended there too, with the same error.'
    fixed = replay(file, None, counter())
    assert (fixed.ticks, fixed.recorded_error) == (3, 'ZeroDivisionError: bad luck')


def test_a_new_error_says_that_the_recorded_run_did_not_have_it(file):
    run(file, counter())
    with pytest.raises(ZeroDivisionError) as caught:
        replay(file, None, counter(2))
    assert 'in tick 2. The recorded run did not' in caught.value.__notes__[-1]


def test_a_failed_boot_fails_again(file):
    @Subsystem
    class Broken:
        def on_ready(self):
            raise KeyError('level')

    with pytest.raises(KeyError):
        run(file, Broken)
    with pytest.raises(KeyError) as caught:
        replay(file, None, Broken)
    assert caught.value.__notes__[-1].endswith('with the same error.')


def test_a_run_that_went_on_after_an_error_goes_on_in_the_replay(file, caplog):
    with SubsystemManager(counter(2)) as manager, record(manager, file):
        with pytest.raises(ZeroDivisionError):
            manager.tick(2)
        manager.tick(2)
    assert replay(file, None, counter(2)).ticks == 4
    run(file, counter(2), ON_ERROR='log')
    caplog.clear()
    assert replay(file, None, counter(2)).ticks == 5
    assert 'bad luck' in caplog.text


@pytest.mark.parametrize('seed', [None, 2**70])
def test_the_seed_and_the_tick_rate_come_from_the_recording(file, seed):
    manager = run(file, counter(noise=4), SEED=seed, TICK_RATE=7)
    assert replay(file, {'SEED': 1}, counter(noise=4)).world.singleton(Count) == manager.world.singleton(Count)


def test_a_file_that_is_cut_anywhere_replays_up_to_the_cut(file):
    run(file, source := counter(), ticks=3)
    whole, outcomes = file.read_bytes(), []
    for size in range(0, len(whole), 5):
        file.write_bytes(whole[:size])
        try:
            result = replay(file, None, source)
        except RecordingError as error:
            outcomes.append(str(error).count('ends before the game begins') - 2)
        else:
            assert not result.is_complete
            outcomes.append(result.ticks)
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {-1, 0, 1, 2, 3}


def test_a_flipped_bit_is_reported_as_damage_and_never_as_a_difference(file):
    run(file, source := counter(), ticks=3)
    whole, random = file.read_bytes(), Random(1)
    for place in range(12, len(whole), 5):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << random.randrange(8)]) + whole[place + 1 :])
        with pytest.raises(RecordingError, match='is damaged') as caught:
            replay(file, None, source)
    assert 'after tick 3. Up to there, every tick agrees' in caught.value.__notes__[0]


def written_by_hand(*records):
    """A file made as the manual describes it."""
    header = {'name': 'x', 'version': '1', 'side': 'both', 'seed': '0', 'tick_rate': 20, 'on_error': 'raise'}
    data, compressor = b'\x89ArchRec' + struct.pack('<I', 1), file_format.zstd.ZstdCompressor()
    for each in header | {'save_file': None}, *records:
        chunk = compressor.compress(msgspec.msgpack.encode(each), compressor.FLUSH_BLOCK)
        size = struct.pack('<I', len(chunk))
        data += size + struct.pack('<II', zlib.crc32(size), zlib.crc32(chunk)) + chunk
    return data


BOOT = [['boot'], {}, []]


@pytest.mark.parametrize(
    ('content', 'message'),
    [
        (b'print("hello")\n', 'is not a recording'),
        (b'\x89ArchRec' + struct.pack('<I', 2), 'format 2.*\n  Upgrade'),
        (written_by_hand([['format the disk'], {}, []]), 'is damaged'),
        (written_by_hand([['boot'], {'size': [10**6, 10**6]}, []]), 'is damaged'),
        (written_by_hand(BOOT, [['tick', {'Count': [[], [], {'ticks': [[5], [1]]}]}], {}, []]), "don't fit"),
        (written_by_hand(BOOT, [['tick', {'Count': [[], [0], {'ticks': b'short'}]}], {}, []]), "don't fit"),
        (written_by_hand(BOOT, [['load', bytes(5000)], {}, []]), 'over the limit'),
    ],
    ids=['foreign', 'newer', 'step', 'window', 'row', 'floats', 'bomb'],
)
def test_a_wrong_file_is_refused_with_the_reason(file, monkeypatch, content, message):
    monkeypatch.setattr(file_format, 'MAX_RECORD_BYTES', 4000)
    file.write_bytes(content)
    with pytest.raises(RecordingError, match=message):
        replay(file, None, counter())


def test_a_file_made_from_the_manual_is_read(file):
    changes = {'$time': [[], [0], {}], 'Count': [[], [0], {'ticks': [[0], [41]]}]}
    file.write_bytes(written_by_hand(BOOT, [['tick', changes], {}, []]))
    with pytest.raises(ReplayMismatch, match='recorded: 41\n  replayed: 1'):
        replay(file, None, counter())


def test_only_a_recording_is_ever_replaced(file, tmp_path):
    (tmp_path / 'notes.txt').write_text('precious')
    (tmp_path / 'folder').mkdir()
    for name, reason in ('notes.txt', 'not a recording'), ('folder', 'not an ordinary file'), ('no/x.rec', 'No such'):
        with pytest.raises(RecordingError, match=reason):
            run(name, counter())
    assert (tmp_path / 'notes.txt').read_text() == 'precious'
    run(file, counter(), ticks=5)
    file.chmod(0o666)
    run(file, counter(), ticks=2)
    assert replay(file, None, counter()).ticks == 2
    assert sys.platform == 'win32' or stat.S_IMODE(file.stat().st_mode) == 0o600
    with pytest.raises(RecordingError, match="Can't read"):
        replay('missing.rec')


@pytest.mark.parametrize(('limit', 'size'), [('MAX_FILE_BYTES', 3000), ('MAX_RECORD_BYTES', 900)])
def test_at_a_limit_the_recording_stops_and_the_game_goes_on(file, monkeypatch, caplog, limit, size):
    monkeypatch.setattr(file_format, limit, size)
    assert run(file, counter(noise=500), ticks=20).time.tick == 20
    assert [each.message.startswith('The recording has stopped') for each in caplog.records] == [True]
    result = replay(file, None, counter(noise=500))
    assert (result.ticks < 6, result.is_complete, file.stat().st_size < 3000) == (True, False, True)
