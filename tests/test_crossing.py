"""Plays the game in crossing/ by a random script that mixes the framework's features, and checks it after each step.

Each script is played twice, and both plays must give the same worlds. The second is the twin: it runs every query as
plain Python, and skips the steps that should change nothing. A server of rooms can't reload or rewind, and its test
links have no latency, so there are three settings.

For more scripts: CROSSING_SEEDS=100 pytest -m slow tests/test_crossing.py
"""

import itertools
import math
import os
from contextlib import ExitStack
from copy import copy
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from architect import Conf, SubsystemManager, component_info
from architect.persistent import Checkpoint, Transient, restore, snapshot
from architect.plugins.attachment import Attached
from architect.plugins.collision import Collider
from architect.plugins.movement import Transform
from architect.plugins.states import States
from architect.plugins.tilemap import TileMap
from architect.reload import Reloader
from architect.remote import Rpc
from architect.room import Rooms
from architect.testing import LocalRooms, connect

FILES = {path.name: path.read_text('utf-8') for path in Path(__file__).with_name('crossing').glob('*.py')}
PLAYERS, SIGHT, STEPS = ('ada', 'bob'), 110, 40
SEEDS = sorted({*range(int(os.environ.get('CROSSING_SEEDS', '1'))), 23})  # 23 drops a player in mid-move
COPIES = itertools.count()


class Play:
    """The steps that every setting has. Classes are found by name, because a reload replaces them."""

    steps = ('steer', 'steer', 'give', 'edit_map', 'add_monsters', 'change_state')

    def __init__(self, project, stack, seed, is_twin):
        self.project, self.stack, self.seed, self.is_twin = project, stack, seed, is_twin
        self.random, self.reloaders, self.clients = Random(seed), {}, {}
        self.carried = dict.fromkeys(PLAYERS, ())
        self.begin()

    def conf(self, **keys):
        """Each manager has its own copy of the files, so that it reloads alone."""
        folder = self.project(FILES, name=f'crossing{next(COPIES)}')
        return Conf(folder, overrides={'SEED': self.seed, 'COMPILE_QUERIES': not self.is_twin, **keys})

    def start(self, side):
        manager = SubsystemManager(conf=self.conf(), side=side)
        self.reloaders[manager] = Reloader(manager)
        return self.stack.enter_context(manager)

    def reload(self, manager):
        file = manager.conf.folder / 'game.py'
        file.write_text(file.read_text('utf-8').replace('IS_PACKED = ', 'IS_PACKED = not '), 'utf-8')
        self.reloaders[manager].reload()

    def named(self, name):
        return [(server, e) for server in self.servers for e, each in query(server.world, 'Name') if each.text == name]

    def find(self, name):
        """Returns the server and the entity that have this name. There must be exactly one."""
        [found] = self.named(name)
        return found

    def steer(self):
        name, x, y = self.random.choice(PLAYERS), self.random.uniform(-1, 1), self.random.uniform(-1, 1)
        manager = self.clients.get(name, self.servers[0])
        for _, steer, each in query(manager.world, 'Steer', 'Name'):
            if each.text == name:
                steer.x, steer.y = x, y

    def give(self):
        name, item = self.random.choice(PLAYERS), f'item {self.random.random()}'
        server, hero = self.find(name)
        server.get('Dungeon').give(hero, item)
        self.carried = self.carried | {name: (*self.carried[name], item)}

    def edit_map(self):
        """Pillars never touch, so whatever one buries has a way out."""
        [(_, tilemap)] = self.random.choice(self.servers).world.query(TileMap)
        for cell in self.random.sample(list(itertools.product((2, 4, 6), repeat=2)), 3):
            tilemap.set_tile('tiles', *cell, self.random.choice('##.'))

    def add_monsters(self):
        if 'playing' in (server := self.random.choice(self.servers)).get(States):
            server.get('Dungeon').add_monsters()

    def change_state(self):
        state = self.random.choice(['playing', 'playing', 'playing', 'playing.paused', 'title'])
        self.random.choice(self.servers).get(States).set(state, restart=self.random.random() < 0.3)

    def advance(self, ticks):
        for _ in range(ticks):
            clear = {server: set(server.world) - in_walls(server.world) for server in self.servers}
            self.tick()
            for client in self.clients.values():
                client.render(0.05)
            for server in self.servers:
                assert not in_walls(server.world) & clear[server]

    def settle(self):
        """Lets every message arrive, and then compares each client with its server."""
        self.enter('playing', ticks=30)
        assert not any(in_walls(server.world) for server in self.servers)
        for name, client in self.clients.items():
            server, hero = self.find(name)
            assert values(get(client.world, hero, 'Steer')) == values(get(server.world, hero, 'Steer'))
        self.enter('playing.paused', ticks=15)
        for name, client in self.clients.items():
            server, hero = self.find(name)
            assert client.get(Rpc).entity == hero
            assert client.get(States).current == 'playing.paused'
            seen = contents(client.world)
            del seen[hero, 'Steer']  # a paused client sends no input
            assert seen == shown_to(hero, server.world)
        self.enter('playing', ticks=1)

    def enter(self, state, ticks):
        for server in self.servers:
            server.get(States).set(state)
        self.advance(ticks)

    def check(self):
        for manager in (*self.servers, *self.clients.values()):
            check_queries(manager.world)
        for name, items in self.carried.items():
            server, hero = self.find(name)
            held = get(server.world, hero, 'Bag').items
            assert [self.find(item) for item in items] == [(server, item) for item in held]
            assert [server.world.get(item, Attached).parent for item in held] == [hero, *held][:-1]

    def run(self):
        """Yields the name of each step, and the state after it."""
        for step in [*self.random.choices(self.steps, k=STEPS), 'settle']:
            getattr(self, step)()
            self.advance(self.random.choice([1, 1, 2, 3, 8]))
            self.check()
            for server in self.servers:
                yield {'step': step, 'tick': server.time.tick, **lasting(server.world)}


class Alone(Play):
    """A single-player game. Its twin is never saved, reloaded or rewound."""

    steps = (*Play.steps, 'save_and_load', 'restart', 'reload_game', 'detour')

    def begin(self):
        self.servers = [self.start('both')]
        for name in PLAYERS:
            self.servers[0].get('Dungeon').add_hero(name)
        self.tick()  # the manager's own player joins, which a checkpoint can't take back

    def tick(self):
        self.servers[0].tick()

    def save_and_load(self):
        if not self.is_twin:
            restore(self.servers[0], snapshot(self.servers[0]))

    def restart(self):
        if not self.is_twin:
            saved, self.servers = snapshot(self.servers[0]), [self.start('both')]
            restore(self.servers[0], saved)

    def reload_game(self):
        if not self.is_twin:
            self.reload(self.servers[0])

    def detour(self):
        """Plays some other steps, and takes them back."""
        other = Random(self.random.random())
        if not self.is_twin:
            checkpoint, kept, self.random = Checkpoint(self.servers[0]), (self.random, self.carried), other
            for step in other.choices((*Play.steps, 'save_and_load'), k=4):
                getattr(self, step)()
                self.advance(other.randrange(5))
            checkpoint.restore()
            self.random, self.carried = kept


class Online(Play):
    """Clients that predict over slow links, and a server that goes back to older saves and checkpoints."""

    steps = (*Play.steps, 'drop', 'remember', 'load', 'rewind', 'restart', 'reload_server', 'reload_client', 'settle')

    def begin(self):
        self.servers, self.clients = [self.start('server')], {name: self.start('client') for name in PLAYERS}
        self.cables = [
            connect(self.servers[0], client, credentials=name, latency=self.random.choice([0, 0.075, 0.2]), jitter=0.04)
            for name, client in self.clients.items()
        ]
        self.remember()

    def tick(self):
        for manager in (*self.clients.values(), *self.servers):
            manager.tick()

    def drop(self):
        self.random.choice(self.cables).drop(server_notices=self.random.random() < 0.5)

    def remember(self):
        self.saved = snapshot(self.servers[0]), self.carried
        self.checkpoint = Checkpoint(self.servers[0]), self.carried

    def load(self):
        saved, self.carried = self.saved
        restore(self.servers[0], saved)

    def rewind(self):
        checkpoint, self.carried = self.checkpoint
        checkpoint.restore()

    def restart(self):
        self.servers[0].stop()
        saved, self.servers = snapshot(self.servers[0]), [self.start('server')]
        restore(self.servers[0], saved)
        for cable in self.cables:
            cable.server = self.servers[0]
        self.remember()

    def reload_server(self):
        self.reload(self.servers[0])
        self.remember()

    def reload_client(self):
        self.reload(self.clients[self.random.choice(PLAYERS)])


class InRooms(Play):
    """Players who move between two rooms, while links break and the worker restarts."""

    steps = (*Play.steps, 'move', 'move', 'drop', 'restart', 'settle')
    addresses = ('cave.1', 'cave.2')

    def begin(self):
        self.rooms = self.stack.enter_context(LocalRooms(conf=self.conf(ROOMS={'cave': {'seats': 2}})))
        self.servers = [self.rooms[address] for address in self.addresses]
        for name in PLAYERS:
            self.clients[name] = self.start('client')
            self.rooms.join(self.clients[name], credentials=name, room='cave')

    def tick(self):
        self.rooms.tick()

    def move(self):
        name = self.random.choice(PLAYERS)
        server, _ = self.find(name)
        if caller := next((each for each in server.get(Rpc).callers if each.id == name), None):
            address = self.addresses[1 - self.servers.index(server)]
            self.rooms.result(lambda: server.get(Rooms).move(caller, address))
            self.random.choice([self.tick, self.drop, self.restart])()
            for _ in range(200):  # it is in neither world until its player has followed
                if not self.named(name):
                    self.advance(1)

    def drop(self):
        self.rooms.drop(self.clients[self.random.choice(PLAYERS)])

    def restart(self):
        self.rooms.restart()
        self.servers = [self.rooms[address] for address in self.addresses]


def query(world, *names):
    return world.query(*(world.components[name] for name in names))


def get(world, entity, name):
    return world.get(entity, world.components[name])


def values(component):
    if isinstance(component, TileMap):
        return [component.is_solid(column, row) for column in range(9) for row in range(9)]
    return {name: copy(getattr(component, name)) for name in component_info(component.__class__).fields}


def contents(world):
    return {(e, component_info(c.__class__).name): values(c) for e in world for c in world.components_of(e)}


def lasting(world):
    return {key: value for key, value in contents(world).items() if not world.has(key[0], Transient)}


def shown_to(hero, world):
    def is_shown(entity, name):
        at, replicate = world.try_get(entity, Transform), component_info(world.components[name]).replicate
        is_near = at is None or at.distance_to(world.get(hero, Transform)) <= SIGHT
        return is_near and (replicate is True or (replicate == 'owner' and entity == hero))

    return {key: value for key, value in contents(world).items() if is_shown(*key)}


def in_walls(world):
    """Returns the moving entities that have a corner in a solid cell. A circle counts as the square inside it."""
    [(_, tilemap)] = world.query(TileMap)
    found = set()
    for entity, at, collider in world.query(Transform, Collider, having=[world.components['Stamina']]):
        reach = collider.size[0] * (0.499 if collider.shape == 'box' else 0.353)
        corners = itertools.product((at.x - reach, at.x + reach), (at.y - reach, at.y + reach))
        if any(tilemap.is_solid(*cell) for cell in {tilemap.cell_at(*corner) for corner in corners}):
            found.add(entity)
    return found


def check_queries(world):
    classes = [world.components[name] for name in ('Heat', 'Stamina', 'Tired', 'Transform', 'Attached')]
    held = {cls: {entity: world.get(entity, cls) for entity in world if world.has(entity, cls)} for cls in classes}
    for a, b in itertools.combinations(classes, 2):
        assert list(world.query(a, b)) == [(e, each, held[b][e]) for e, each in held[a].items() if e in held[b]]
        assert list(world.query(b, without=[a])) == [(e, each) for e, each in held[b].items() if e not in held[a]]
    near = [entity for entity, at in held[Transform].items() if math.dist(at.point, (130, 130)) <= 70]
    assert world.space(Transform).within((130, 130), 70) == near
    for parent in world:
        assert world.pointing_at(parent, Attached) == [e for e, link in held[Attached].items() if link.parent == parent]


@pytest.mark.slow
@pytest.mark.parametrize('seed', SEEDS)
@pytest.mark.parametrize('setting', [Alone, Online, InRooms])
def test_features_work_together(setting, seed, project, monkeypatch, caplog, tmp_path_factory):
    monkeypatch.setenv('ARCHITECT_CACHE_DIR', str(tmp_path_factory.getbasetemp()))  # or each boot would compile
    # Otherwise the wait before a reconnect would differ between the two plays.
    monkeypatch.setattr('architect.remote.client.random', SimpleNamespace(Random=lambda: Random(seed)))
    with ExitStack() as stack:
        expected = list(setting(project, stack, seed, is_twin=True).run())
    with ExitStack() as stack:
        for step, twin in zip(setting(project, stack, seed, is_twin=False).run(), expected, strict=True):
            assert step == twin
    assert caplog.messages == []
