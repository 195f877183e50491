"""frames.json holds a session of protocol 2. Clients in other languages are tested against it."""

import json
import random

import pytest
import sample_session
from msgspec import msgpack
from sample_session import FILE, Legs, Waved, late_component, play, to_json, world_data
from state_reader import StateReader

from architect.remote import Disconnected, MemoryLink, Rpc
from architect.testing import EventRecorder

STEPS = json.loads(FILE.read_text())
FRAMES = [bytes.fromhex(frame) for step in STEPS for frame in step['frames']]


def worlds():
    """Yields each step's frames, and the world that they leave."""
    world = {}
    for step in STEPS:
        world = {entity: held for entity, held in (world | step['changed']).items() if held is not None}
        yield [bytes.fromhex(frame) for frame in step['frames']], world


@pytest.fixture
def client(start_manager):
    return start_manager(sample_session, late_component(), side='client')


def dial(client):
    link = MemoryLink()
    client.get(Rpc).connect(lambda: link.other)
    return link


def test_the_server_still_sends_the_kept_frames():
    for sent, kept in zip(play(), STEPS, strict=True):
        assert sent == kept


def test_a_reader_that_follows_the_manual_gets_the_kept_worlds():
    reader = StateReader(patch=str.__add__)
    for frames, world in worlds():
        for frame in frames:
            for message in msgpack.decode(frame):
                reader.handle(message)
        assert {str(entity): to_json(held) for entity, held in reader.world.items()} == world


def test_our_client_gets_the_kept_worlds(client):
    link, heard = dial(client), EventRecorder(client, Waved, Disconnected)
    for frames, world in worlds():
        for frame in frames:
            link.send(frame)
        client.tick()
        held = world_data(client.world, client.world)
        assert held == world
    assert (heard[0], heard[1].error.code) == (Waved('left', 2), 'kicked')


def test_the_kept_frames_have_every_action_number_type_and_kind_of_type():
    messages = [message for frame in FRAMES for message in msgpack.decode(frame)]
    blocks = [block for message in messages if message[0] == 'state' for block in message[2]]
    assert {block[0] for block in blocks} == {0, 1, 2, 3}
    assert {column[0] & 15 for block in blocks for column in block[4::2] if type(column) is bytes} == set(range(7))
    kinds = 'none bool int float str bytes entity any literal enum flag text list tuple map vector array class optional'
    schema = json.dumps(messages[1])
    assert [kind for kind in [*kinds.split(), 'union'] if f'"kind": "{kind}"' not in schema] == []


def test_the_schema_says_nothing_of_what_clients_may_not_see():
    assert [word for word in (b'Secret', b'password', b'swordfish', b'cache') if word in b''.join(FRAMES)] == []


def test_our_client_sends_numbers_for_the_names_that_the_schema_has(client):
    link, rpc = dial(client), client.get(Rpc)
    rpc.call(Legs.walk, 2.0)  # before the schema has come
    link.receive()
    link.send(FRAMES[0])
    rpc.emit(Waved('right'))
    rpc.call('Other.method')
    client.tick()
    expected = [['call', None, 0, [2.0], {}], ['event', 0, ['right', 1]], ['call', None, 'Other.method', [], {}]]
    assert msgpack.decode(link.receive()) == expected


ODD = [None, True, -1, -33, 0, 1, 3, 99, 2**52, 2**64 - 1, 0.0, float('nan'), '', 'x', b'', b'\xf6\x00', [], [[]], {}]


def damaged(rng, value):
    """The value with one of its parts replaced, removed or doubled."""
    if type(value) is bytes and value and rng.random() < 0.7:
        return rng.choice([value[:-1], rng.randbytes(1) + value[1:], value + b'\0'])
    if type(value) not in (list, dict) or not value or rng.random() < 0.1:
        return rng.choice(ODD)
    copy, key = value.copy(), rng.choice(list(value) if type(value) is dict else range(len(value)))
    if (roll := rng.random()) < 0.1:
        del copy[key]
    elif roll < 0.15 and type(value) is list:
        copy.insert(key, copy[key])
    else:
        copy[key] = damaged(rng, copy[key])
    return copy


def damaged_frame(rng, frame):
    if rng.random() < 0.2:
        position = rng.randrange(len(frame))
        return frame[:position] + rng.randbytes(1) + frame[position + 1 :]
    messages = msgpack.decode(frame)
    message = rng.choice(messages)
    position = rng.randrange(1, len(message))
    message[position] = damaged(rng, message[position])
    return msgpack.encode(messages)


def surprises(caplog):
    expected = 'A one-way message', 'Connecting raised RemoteError', 'A client sent credentials'
    return [record.message for record in caplog.records if not record.message.startswith(expected)]


SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))]


@pytest.mark.parametrize('seed', SEEDS)
def test_damaged_frames_crash_no_client(client, seed, caplog):
    rng, rpc, endings = random.Random(seed), client.get(Rpc), EventRecorder(client, Disconnected)
    for _ in range(150):
        link, victim = dial(client), rng.randrange(len(FRAMES))
        for position, frame in enumerate(FRAMES[: victim + 3]):
            link.send(damaged_frame(rng, frame) if position == victim else frame)
        client.tick(2)
        rpc.disconnect()
    assert 30 < [ending.error.code for ending in endings].count('protocol') < 150
    assert surprises(caplog) == []


@pytest.mark.parametrize('seed', SEEDS)
def test_damaged_frames_crash_no_server(start_manager, seed, caplog):
    rng, server = random.Random(seed), start_manager(sample_session, side='server')
    calls = next(step['client'] for step in STEPS if len(step['client']) > 1)
    timing = [['ping', 1], ['pong', 1, 0.5], ['input', 1, [[1, 'Steer', {'dx': 1.0}]]], ['view', 1.5]]
    hello, outcomes = msgpack.encode(STEPS[0]['client']), set()
    for _ in range(300):
        link = MemoryLink()
        server.get(Rpc).accept(link.other)
        link.send(damaged_frame(rng, hello) if rng.random() < 0.1 else hello)
        server.tick()
        link.send(damaged_frame(rng, msgpack.encode([*calls, *timing])))
        link.send(msgpack.encode([['bye', 'left', '']]))
        server.tick()
        outcomes |= {m[1] for frame in iter(link.receive, None) for m in msgpack.decode(frame) if m[0] == 'bye'}
    assert {'left', 'protocol'} <= outcomes
    assert surprises(caplog) == []
