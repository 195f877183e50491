"""Version 1 of the protocol, which released peers speak. The bytes here never change."""

import re
import sys

import msgspec

from architect import Component, Event, Remote, SubsystemServer, World, field
from architect.remote import Caller, Disconnected, Joined, MemoryLink, Refused, Rpc
from architect.testing import EventRecorder


@Component(replicate=True)
class Spot:
    x: float = 0.0
    tags: list[str] = field(default_factory=list)


@Remote(from_clients=True)
class Waved(Event):
    hand: str


@SubsystemServer
class Legs:
    def __init__(self, world: World):
        self.world = world

    @Remote
    def walk(self, caller: Caller, x: float, *, fast: bool = False) -> int:
        if fast:
            raise Refused('No.')
        self.world.get(caller.entity, Spot).x = x
        caller.emit(Waved('left'))
        return 7


def frame(*messages):
    return b'\xdd' + len(messages).to_bytes(4) + b''.join(messages)


TOKEN, EPOCH = b'T' * 32, b'e' * 16
HELLO = frame(
    b'\x95\xa5hello\x01\x83'
    b'\xb0method Legs.walk\xbd(x: float, fast: bool) -> int'
    b'\xabevent Waved\xb0Waved(hand: str)'
    b'\xaecomponent Spot\xbfSpot(x: float, tags: list[str])'
    b'\xa3ada\xc0'
)
WELCOME = frame(
    b'\x95\xa7welcome\x01\xd9\x20' + TOKEN + b'\xc2\x83\xa9tick_rate\x14\xb1max_message_bytes\xce\x00\x04\x00\x00'
    b'\xb1reconnect_seconds\xcb@>\x00\x00\x00\x00\x00\x00'
)
FIRST_STATE = frame(
    b'\x92\xa6entity\x01',
    b'\x92\xa5state\x84\xa4tick\x01\xa5reset\xc3\xa5epoch\xb0' + EPOCH + b'\xa8entities\xdd\x00\x00\x00\x01'
    b'\x92\x01\x81\xa4Spot\x82\xa1x\xcb\x00\x00\x00\x00\x00\x00\x00\x00\xa4tags\x91\xa1a',
)
CALLS = frame(
    b'\x95\xa4call\x01\xa9Legs.walk\x91\xcb@\x00\x00\x00\x00\x00\x00\x00\x80',
    b'\x95\xa4call\x02\xa9Legs.walk\x91\xcb@\x00\x00\x00\x00\x00\x00\x00\x81\xa4fast\xc3',
    b'\x93\xa5event\xa5Waved\x81\xa4hand\xa5right',
)
REPLIES = frame(
    b'\x92\xa5state\x82\xa4tick\x02\xa8entities\xdd\x00\x00\x00\x01'
    b'\x92\x01\x81\xa4Spot\x81\xa1x\xcb@\x00\x00\x00\x00\x00\x00\x00',
    b'\x93\xa5event\xa5Waved\x81\xa4hand\xa4left',
    b'\x93\xa6result\x01\x07',
    b'\x94\xa5error\x02\xa7refused\xa3No.',
)
GONE = frame(b'\x92\xa5state\x82\xa4tick\x03\xa4gone\x91\x01')
BYE = frame(b'\x93\xa3bye\xa6kicked\xa3Go.')


def test_a_server_speaks_the_bytes_of_version_1(start_manager):
    server, link = start_manager(sys.modules[__name__], side='server'), MemoryLink()
    rpc, waves = server.get(Rpc), EventRecorder(server, Waved)
    server.events.on(Joined, lambda event: setattr(event.caller, 'entity', server.world.spawn(Spot(tags=['a']))))
    rpc.accept(link.other)

    def answers(*frames):
        for each in frames:
            link.send(each)
        server.tick()
        heard = [re.sub(rb'(?<=\xd9\x20)[\w-]{32}', TOKEN, each) for each in iter(link.receive, None)]
        return [re.sub(rb'(?<=epoch\xb0)\w{16}', EPOCH, each) for each in heard]

    assert answers(HELLO) == [WELCOME, FIRST_STATE]
    assert answers(CALLS) == [REPLIES]
    assert waves == [Waved('right')]
    server.world.despawn(rpc.callers[0].entity)
    rpc.callers[0].kick('Go.')
    assert answers() == [GONE, BYE]


def test_a_client_speaks_the_bytes_of_version_1(start_manager):
    client, link = start_manager(sys.modules[__name__], side='client'), MemoryLink()
    rpc, heard = client.get(Rpc), EventRecorder(client, Waved, Disconnected)

    def answers(*frames):
        for each in frames:
            link.send(each)
        client.tick()
        return list(iter(link.receive, None))

    rpc.connect(lambda: link.other, credentials='ada')
    assert answers(WELCOME, FIRST_STATE) == [HELLO.replace(b'\x95', b'\x96', 1) + b'\x02']  # it offers protocol 2
    walked, ran = rpc.invoke(Legs.walk, 2.0), rpc.invoke(Legs.walk, 2.0, fast=True)
    rpc.emit(Waved('right'))
    assert answers() == [CALLS]
    answers(REPLIES)
    assert (walked.result(), str(ran.exception()), heard) == (7, 'No.', [Waved('left')])
    assert client.world.get(rpc.entity, Spot) == Spot(2.0, ['a'])
    answers(GONE, BYE)
    assert (len(client.world), heard[-1].error.code) == (0, 'kicked')


def test_a_server_ignores_the_messages_and_fields_of_a_later_release(net):
    net.serve()
    peer = net.silent_peer()
    peer.send(['knock'], ['hello', 1, None, None, None, 'more'], ['wave', 1], ['call', 1, 'No.such', [], {}, 'more'])
    assert peer.expect('error', 'bye')[:3] == ['error', 1, 'unknown']


def test_a_client_ignores_the_messages_and_fields_of_a_later_release(start_manager):
    client, link = start_manager(Spot, side='client'), MemoryLink()
    client.get(Rpc).connect(lambda: link.other)
    state = {'tick': 1, 'more': 1, 'entities': [[1, {'Spot': {'x': 2.0}}, 'more']]}
    link.send(msgspec.msgpack.encode([['queued', 3], ['welcome', 1, '', False, {'more': 1}, 'more'], ['wave']]))
    link.send(msgspec.msgpack.encode([['state', state, 'more']]))
    client.tick()
    assert (client.get(Rpc).state, client.world.get(1, Spot).x) == ('connected', 2)
