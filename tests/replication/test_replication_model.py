"""Random games, against a plain statement of what each player may see."""

import copy
import math
import random
from collections import Counter
from contextlib import suppress

import pytest

from architect import Component, Entity, RelationError, component_info, field, relation
from architect.persistent import restore, snapshot
from architect.remote import Owner, Replica, Replication, Rpc

RADIUS = 6


@Component(replicate=True, packed=True)
class Position:
    x: float = field(default=0.0, precision=0.25)
    y: float = field(default=0.0, dtype='float32')


@Component(replicate=True)
class Motion:
    speed: float | None = field(default=0.0, precision=0.5)
    aim: tuple[float, float] = field(default=(0.0, 0.0), precision=0.125)
    exact: float = 0.0


@Component(replicate='input')
class Steer:
    dx: float = 0.0


@Component(replicate=True)
class Bag:
    items: dict[str, list[int]] = field(default_factory=dict)


@Component
class Chest(Bag):
    locked: bool = False


@Component(replicate='owner')
class Pouch(Bag): ...


@Component(replicate='owner')
class Gold:
    coins: int = 0


@Component(replicate=True)
class Burning: ...


@Component(replicate=True)
class Rides:
    mount: Entity = relation(on_despawn='despawn', acyclic=True)


@Component(replicate=True)
class Hunts:
    prey: Entity = relation()


@Component
class Cloaked:
    against: int


@Component(replicate=True, singleton=True)
class Score:
    goals: int = 0


CLASSES = Position, Bag, Chest, Pouch, Gold, Burning, Rides, Hunts, Cloaked, Motion, Steer


def rounded(value, step):
    return (
        tuple(rounded(part, step) for part in value) if type(value) is tuple else value and round(value / step) * step
    )


def values(component, on_server):
    info = component_info(component.__class__)
    fields = {name: copy.deepcopy(getattr(component, name)) for name in info.fields if info.replicate != 'input'}
    if on_server:
        fields |= {name: rounded(fields[name], step) for name, step in info.field_options('precision').items()}
    return {name: list(value.items()) if isinstance(value, dict) else value for name, value in fields.items()}


def contents(world, entity, audiences=(True, 'owner', 'input'), on_server=True):
    held = [c for c in world.components_of(entity) if component_info(c.__class__).replicate in audiences]
    return {c.__class__.__name__: values(c, on_server) for c in held}


class Play:
    def __init__(self, game, seed, hooks):
        self.game, self.world, self.rng = game, game.world, random.Random(seed)
        self.replication = game.server.get(Replication)
        self.handles, self.history, self.heard, self.checked = {}, {}, {}, 0
        self.saved = snapshot(game.server)
        for latency, version in (0, 2), (0.05, 1), (0.2, 2):
            client = game.client()
            self.heard[client] = hooks(client.world, Position, Bag, Gold, Burning, Rides, Hunts, Motion, Steer)
            game.join(client, version, latency=latency)
        self.callers = [cable.caller for cable in game.cables]

    def uncloaked(self, caller, entity):
        return self.world.try_get(entity, Cloaked) != Cloaked(caller.id)

    def visible_part(self, caller):
        world, part = self.world, {}
        eye = world.try_get(caller.entity, Position)
        for entity in world:
            at = world.try_get(entity, Position)
            near = not at or (eye and math.dist((at.x, at.y), (eye.x, eye.y)) <= RADIUS)
            if entity == caller.entity or world.try_get(entity, Owner) == Owner(caller.id):
                part[entity] = contents(world, entity)
            elif (near or 'radius' not in self.handles) and (
                self.uncloaked(caller, entity) or 'rule' not in self.handles
            ):
                part[entity] = contents(world, entity, [True])
        return {entity: held for entity, held in part.items() if held}, world.singleton(Score).goals

    def change_world(self):
        world, rng = self.world, self.rng
        if len(world) < 10:
            world.spawn(Position(rng.randrange(12), rng.randrange(12)))
        entity, other = rng.choices(list(world), k=2)
        player, roll = rng.choice(self.callers), rng.random()
        if roll < 0.45:
            items = {key: list(range(rng.randrange(80))) for key in rng.sample('abcdefgh', rng.randrange(8))}
            made = [Position(), Bag(items), Chest(items), Pouch(items), Gold(), Burning(), Rides(other), Hunts(other)]
            made += [Motion(), Steer()]
            with suppress(RelationError):
                world.add(entity, rng.choice([*made, Cloaked(player.id), Owner(player.id)]))
        elif roll < 0.6 and (held := world.components_of(entity)):
            world.remove(entity, rng.choice(held).__class__)
        elif roll < 0.65:
            world.despawn(entity)
        elif roll < 0.7:
            player.entity = entity
        elif roll < 0.73:
            world.singleton(Score).goals += 1
        elif roll < 0.78:
            for _, bag in world.query(Bag):
                bag.items = dict(reversed(bag.items.items()))
        else:
            if at := world.try_get(entity, Position):
                at.x = rng.choice([rng.uniform(0, 12), at.x + 0.1])
            if motion := world.try_get(entity, Motion):
                motion.speed = rng.choice([None, 3, rng.uniform(-1, 1) * 10 ** rng.randrange(12)])
                motion.aim, motion.exact = (motion.aim[0] + 0.05, rng.choice([0, 0.3])), rng.choice([1, 0.5, 0.1])
            if bag := world.try_get(entity, Bag):
                bag.items.setdefault(rng.choice('ab'), []).append(other)
                del rng.choice(list(bag.items.values()))[rng.randrange(9) : rng.randrange(12)]
                bag.items.pop(rng.choice('abcdefghijkl'), None)
            if gold := world.try_get(entity, Gold):
                gold.coins += 1

    def disturb(self):
        cable, roll = self.rng.choice(self.game.cables), self.rng.random()
        if roll < 0.05:
            self.toggle('radius', lambda: self.replication.show_within(RADIUS, Position))
        elif roll < 0.1:
            self.toggle('rule', lambda: self.replication.show_if(self.uncloaked))
        elif roll < 0.16 and cable.client.get(Rpc).state == 'connected':
            cable.drop(server_notices=self.rng.random() < 0.5)
        elif roll < 0.2:
            cable.latency = self.rng.choice([0, 0.05, 0.2])
        elif roll < 0.22:
            self.saved = snapshot(self.game.server)
        elif roll < 0.23:
            restore(self.game.server, self.saved)
        elif roll < 0.26:
            self.replication.send_rate = self.rng.choice([None, None, 10, 7])

    def toggle(self, name, start):
        if name in self.handles:
            self.handles.pop(name).cancel()
        else:
            self.handles[name] = start()

    def tick(self):
        """However late, each client must hold just what it could see at the tick that it last heard of."""
        self.game.tick()
        self.history[self.game.server.time.all_ticks] = [self.visible_part(caller) for caller in self.callers]
        for position, cable in enumerate(self.game.cables):
            if then := self.history.get(cable.client.get(Replica).tick):
                assert self.seen_by(cable.client) == then[position]
                self.checked += 1

    def seen_by(self, client):
        world = client.world
        return {entity: contents(world, entity, on_server=False) for entity in world}, world.singleton(Score).goals


@pytest.mark.parametrize('seed', [*range(2), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 24))])
def test_after_random_changes_drops_and_reconnects_each_client_equals_its_visible_part(start_game, hooks, seed):
    game = start_game(*CLASSES, Score)
    play = Play(game, seed, hooks)
    for _ in range(150):
        for _ in range(play.rng.randrange(8)):
            play.change_world()
        play.disturb()
        play.tick()
    game.tick(40)
    assert play.checked > 300
    for cable, caller in zip(game.cables, play.callers, strict=True):
        assert cable.client.get(Rpc).state == 'connected'
        assert play.seen_by(cable.client) == play.visible_part(caller)
        balance = Counter()
        for what, entity, name in play.heard[cable.client]:
            balance[entity, name] += 1 if what == 'add' else -1
            assert balance[entity, name] in (0, 1)
        assert set(+balance) == {(e, name) for e, held in play.seen_by(cable.client)[0].items() for name in held}
