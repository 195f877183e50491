"""A server's tick with 100 clients, beside sending each of them the whole state as JSON.

Every side makes the same edits and hands its frames to links that only count them, so no socket is in the figures.
"""

import json
import random
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from architect import Component, SubsystemManager, World
from architect.remote import MemoryLink, Replication, Rpc, wire

from .harness import OURS, Case, Side, as_ratio, report

ENTITIES, CHANGING, CLIENTS, SIDE, RADIUS = 5000, 250, 100, 1000, 100
MOST_CPU, MOST_BYTES = 1 / 10, 1 / 20


@Component(replicate=True)
class Position:
    x: float
    y: float


@Component(replicate=True, packed=True)
class PackedPosition:
    x: float
    y: float


@Component(replicate=True)
class Health:
    current: int = 100
    most: int = 100


class _Sink:
    """The link of a client that logs in, and then reads all and says nothing."""

    address, failure, closed, backlog = 'memory', '', False, 0

    def __init__(self) -> None:
        self.bytes = 0
        self._frames = deque(wire.frames([wire.pack('hello', wire.VERSION, None, None, None, wire.NEWEST)], 1000))

    def send(self, frame: bytes) -> None:
        self.bytes += len(frame)

    def receive(self) -> bytes | None:
        return self._frames.popleft() if self._frames else None

    def close(self) -> None:
        self.closed = True


def _populate(world: World, position: type) -> Callable[[], None]:
    """Returns the game's own work for a tick."""
    rng = random.Random(1)
    entities = [world.spawn(position(rng.uniform(0, SIDE), rng.uniform(0, SIDE)), Health()) for _ in range(ENTITIES)]

    def move() -> None:
        for entity in rng.sample(entities, CHANGING):
            at: Any = world.get(entity, position)
            at.x += rng.random() - 0.5
            at.y += rng.random() - 0.5

    return move


def _checksum(world: World, position: type) -> float:
    return sum(at.x + at.y for _, at in world.query(position))


def _ours(position: type, radius: float | None, sent: dict[str, int]) -> Side:
    server = SubsystemManager(position, Health, side='server').start()
    client = SubsystemManager(position, Health, side='client').start()
    world, rpc, move = server.world, server.get(Rpc), _populate(server.world, position)
    if radius:
        server.get(Replication).show_within(radius, position)
    link = MemoryLink()  # one client is real, and reads its frames after the timing, to prove them right
    rpc.accept(link.other)
    client.get(Rpc).connect(lambda: link)
    for _ in range(CLIENTS - 1):
        rpc.accept(_Sink())
    server.tick()
    for caller, avatar in zip(rpc.callers, world, strict=False):
        caller.entity = avatar
    server.tick()

    def step() -> None:
        before = rpc.counts['bytes_sent']
        move()
        server.tick()
        sent[OURS] = rpc.counts['bytes_sent'] - before

    def result() -> float:
        client.tick()
        avatar = rpc.callers[0].entity
        shown = sorted([avatar, *world.space(position).within(avatar, radius)] if radius else world)
        expected = [(entity, world.get(entity, position)) for entity in shown]
        right = list(client.world.query(position)) == expected and sum(c.connected for c in rpc.callers) == CLIENTS
        return _checksum(world, position) if right else 0

    return Side(step, result, lambda: (client.stop(), server.stop()))


def _whole_state(name: str, encode: Callable[[Any], bytes], once: bool, sent: dict[str, int]) -> Side:
    world, sink = World(), _Sink()
    move = _populate(world, Position)

    def step() -> None:
        move()
        state = [
            [entity, {'Position': {'x': at.x, 'y': at.y}, 'Health': {'current': health.current, 'most': health.most}}]
            for entity, at, health in world.query(Position, Health)
        ]
        text, sink.bytes = encode(state) if once else None, 0
        for _ in range(CLIENTS):
            sink.send(b''.join([b'{"state":', text or encode(state), b'}']))
        sent[name] = sink.bytes

    return Side(step, partial(_checksum, world, Position))


def _json(state: Any) -> bytes:
    return json.dumps(state, separators=(',', ':')).encode()


PEERS = {
    'JSON for each': (_json, False),
    'JSON once': (_json, True),
    "msgspec's JSON once": (msgspec.json.encode, True),
}


def run(match: str) -> bool:
    met = True
    for variant, position, radius in (
        ('plain', Position, None),
        ('packed', PackedPosition, None),
        (f'radius {RADIUS}', Position, RADIUS),
    ):
        name = f'{ENTITIES:,} entities, {CHANGING / ENTITIES:.0%} changing, {CLIENTS} clients, {variant}'
        if match not in name:
            continue
        sent: dict[str, int] = {}
        peers = {peer: partial(_whole_state, peer, *how, sent) for peer, how in PEERS.items()}
        met &= report(Case(name, {OURS: partial(_ours, position, radius, sent), **peers}, MOST_CPU, rounds=5))
        share = sent[OURS] / sent['JSON for each']
        met &= share <= MOST_BYTES
        verdict = f'[target {as_ratio(MOST_BYTES)}: {"met" if share <= MOST_BYTES else "MISSED"}]'
        print(f'{"  bytes to each client":<62}{sent[OURS] // CLIENTS:>9,} B   {as_ratio(share)} of JSON  {verdict}')
    return met
