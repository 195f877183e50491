"""Reloads of whole games: with players, windows, maps and the bundled plugins."""

import importlib
import os
import random
import shutil
from pathlib import Path

import pygame
import pytest

from architect import SubsystemManager, UsageError, create_client
from architect.host import Images, open_window
from architect.level import DataError, DataFiles
from architect.persistent import Checkpoint, restore, snapshot
from architect.plugins.tilemap import TileMap
from architect.reload import Reloader
from architect.remote import Rpc
from architect.testing import connect

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / 'examples'

ONLINE = """
from architect.remote import Caller, Joined, Rpc

@Component(replicate=True)
class Hero:
    hp: int = 10

@Remote
class Healed(Event):
    by: int

@SubsystemServer
class Heroes:
    def __init__(self, world: World):
        self.world, self.players = world, {}

    @EventListener()
    def welcome(self, event: Joined):
        event.caller.entity = self.world.spawn(Hero())
        self.players[event.caller.id] = event.caller

    @Remote
    def heal(self, caller: Caller) -> str:
        self.world.get(caller.entity, Hero).hp += 1
        self.players[caller.id].emit(Healed(1))
        return 'old'

@SubsystemClient
class Screen:
    healed = 0

    @EventListener()
    def show(self, event: Healed):
        self.healed += event.by
"""


@pytest.fixture
def online(project):
    """A server and a client that each have their own copy of the project, as two processes would."""
    sides = []
    for side in 'server', 'client':
        copy = type(project)(project.folder / f'on_{side}', project.stack)
        copy.write('__init__.py', '')
        copy.start(ONLINE, side=side)
        sides.append(copy)
    return *sides, connect(sides[0].manager, sides[1].manager)


def heal(client, cable):
    return cable.result(client.manager.get(Rpc).invoke('Heroes.heal'))


def test_a_player_stays_connected_and_keeps_the_avatar_when_either_side_reloads(online):
    server, client, cable = online
    assert heal(client, cable) == 'old'
    server.reload("'old'", "'new'")
    assert heal(client, cable) == 'new'
    client.reload('+= event.by', '+= 10 * event.by')
    heal(client, cable)
    assert [hero.hp for hero in (*server.all('Hero'), *client.all('Hero'))] == [13, 13]
    assert (client.manager.get('Screen').healed, client.manager.get(Rpc).entity) == (12, 1)


def test_a_numbered_call_that_is_on_its_way_during_a_reload_reaches_the_same_method(online):
    server, client, cable = online
    reply = client.manager.get(Rpc).invoke('Heroes.heal')
    client.manager.tick()
    cable.frames = []
    server.reload(
        'def heal(self, caller: Caller)', 'def hurt(self): ...\n\n    @Remote\n    def heal(self, caller, n: int = 1)'
    )
    assert cable.result(reply) == heal(client, cable) == 'old'
    assert b'retired' in cable.frames[0][1]


@pytest.mark.parametrize('first', [0, 1])
def test_the_two_sides_may_rename_and_add_replicated_fields_at_different_times(online, first):
    *sides, cable = online
    for side in sides[first], sides[1 - first]:
        side.edit('hp: int = 10', "life: int = field(default=10, renamed_from='hp')\n    mana: int = 3")
        side.edit('@Remote\nclass', '@Component(replicate=True)\nclass Blessed: ...\n\n@Remote\nclass')
        side.reload('Hero).hp += 1', 'Hero).life += 1; self.world.add(caller.entity, Blessed())')
        heal(sides[1], cable)
    (hero,) = sides[1].all('Hero')
    assert (hero.life, hero.mana, len(sides[1].all('Blessed'))) == (12, 3, 1)


DRAWN = """
from architect.host import Sprite

@Component
class Position:
    x: float = 0.0
    y: float = 0.0

@Subsystem
class Stage:
    def on_ready(self):
        SubsystemManager.get_instance().world.spawn(Position(), Sprite('dot.png'))

    @Sched.Tick()
    @Query('<Position>')
    def place(self, at):
        at.x = 0
"""


def paint(path, color):
    image = pygame.Surface((8, 8))
    image.fill(color)
    pygame.image.save(image, path)
    os.utime(path, ns=(0, hash(color) % 2**60))  # a file system's clock may not have moved


def test_the_window_shows_new_code_and_new_images_and_keeps_an_image_that_is_broken(project):
    paint(dot := project.folder / 'dot.png', 'red')
    manager = project.start(DRAWN, "PLUGINS = ['$vendor.appearance']\nWINDOW_SIZE = 100, 100")
    images = manager.get(Images)
    with open_window(manager) as window:

        def color_at(x):
            window.frame(0.2)
            return window.surface.get_at((x, 50))

        assert color_at(50) == pygame.Color('red')
        project.reload('at.x = 0', 'at.x = 20')
        assert (color_at(50), color_at(70)) == (pygame.Color('black'), pygame.Color('red'))
        paint(dot, 'blue')
        assert list(images.edits()) == [dot]
        images.reload()
        assert color_at(70) == pygame.Color('blue')
        dot.write_bytes(b'half a file')
        with pytest.raises(Exception, match=r"dot\.png can't be read"):
            images.reload()
        assert (color_at(70), images.edits()) == (pygame.Color('blue'), {})


def test_a_client_reloads_while_its_window_shows_the_servers_entities(project):
    game = """
        from architect.host import Shape
        from architect.plugins.text import Text

        @Component(replicate=True)
        class Position:
            x: float = 0.0
            y: float = 0.0

        @Subsystem
        class Stage:
            version = 1

        @SubsystemServer
        class Cast:
            def __init__(self, world: World):
                world.spawn(Position(), Shape(color='red'), Text('Ann', offset=(0, 40)))
    """
    conf = "PLUGINS = ['$vendor.appearance', '$vendor.text']\nWINDOW_SIZE = 100, 100"
    client = project.start(game, conf, side='client')
    other = type(project)(project.folder / 'on_server', project.stack)
    other.write('__init__.py', '')
    cable = connect(other.start(game, conf, side='server'), client)
    with open_window(client) as window:
        for version in 2, 3:
            cable.tick(10)
            window.frame(0)
            assert window.surface.get_at((50, 50)) == pygame.Color('red')
            project.reload(f'version = {version - 1}', f'version = {version}')
            assert client.get('Stage').version == version


def copy_example(project, name):
    shutil.copytree(EXAMPLES / name, project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns('__pycache__'))


def test_an_edited_map_changes_in_the_world_and_keeps_what_the_game_did_to_it(project):
    copy_example(project, 'dungeon')
    manager = project.start(side='server')
    files, ((_, tilemap),) = manager.get(DataFiles), manager.world.query(TileMap)
    tilemap.set_solid(3, 12, True)
    tilemap.set_tile('floor', 4, 12, None)
    assert tilemap.tile('floor', 0, 0) == 0
    first_cell = 'name="floor" width="50" height="28">\n  <data encoding="csv">\n'
    project.edit(first_cell, f'{first_cell}1', 'maps/dungeon.tmx')
    files.reload()
    assert tilemap.tile('floor', 0, 0) == 10
    assert (tilemap.is_solid(3, 12), tilemap.tile('floor', 4, 12)) == (True, 0)

    before = tilemap.grid
    project.edit('duration="200"', 'duration="20"', 'maps/stone.tsx')
    assert list(files.edits()) == [project.folder / 'maps/stone.tsx']
    files.reload()
    assert (tilemap.grid != before, files.edits()) == (True, {})
    project.edit('</tileset>', '', 'maps/stone.tsx')
    with pytest.raises(DataError, match=r'stone\.tsx'):
        files.reload()
    assert files.edits() == {}


@pytest.mark.parametrize('name', ['arena', 'boids', 'coins', 'dungeon', 'pasture', 'platformer', 'swarm', 'towers'])
def test_each_example_reloads_in_its_window_with_its_world_and_no_complaint(project, caplog, name):
    copy_example(project, name)
    manager = SubsystemManager(conf=project.folder)
    reloader = Reloader(manager)
    with open_window(manager) as window:
        for _ in range(2):
            for _ in range(5):
                window.frame(0.05)
            entities, tick = list(manager.world), manager.time.tick
            reloader.reload()
            assert (list(manager.world), manager.time.tick) == (entities, tick)
        window.frame(0.2)
    assert caplog.messages == []


@pytest.mark.parametrize('seed', range(2))
def test_bots_play_through_reloads_loads_and_broken_edits(project, caplog, seed):
    copy_example(project, 'dungeon')
    server, chance = project.start(side='server'), random.Random(seed)
    bot = importlib.import_module(f'{project.folder.name}.bot')
    clients = [project.stack.enter_context(create_client(project.folder, bot)) for _ in range(2)]
    cables = [connect(server, client) for client in clients]
    heroes = [cable.caller.entity for cable in cables]
    for _ in range(8):
        for _ in range(chance.randrange(5, 60)):
            for manager in server, *clients:
                manager.tick()
        match chance.choice(['reload', 'reload', 'load', 'broken']):
            case 'reload':
                project.reload()
            case 'load':
                restore(server, snapshot(server))
            case 'broken':
                with pytest.raises(Exception, match='Clam'):
                    project.reload('<Claim>', '<Clam>', 'server/cave.py')
                project.edit('<Clam>', '<Claim>', 'server/cave.py')
    for cable, hero in zip(cables, heroes, strict=True):
        server.tick()
        cable.client.tick()
        seen, real = (side.world.get(hero, side.world.components['Transform']) for side in (cable.client, server))
        assert (cable.caller.entity, seen) == (hero, real)
    assert len(project.all('Hero')) == 2
    assert caplog.messages == []


def test_a_reload_keeps_the_game_state_and_its_entities(project):
    game = """
        from architect.plugins.states import *

        @Subsystem
        class Game:
            def __init__(self, world: World):
                self.world = world

            @OnEnter('title', 'playing')
            def enter(self):
                self.world.spawn(StateScoped(self.world.singleton(GameState).name.partition('.')[0]))
    """
    manager = project.start(game, conf="PLUGINS = ['$vendor.states']")
    manager.get('States').set('playing.paused')
    manager.tick()
    project.reload('def enter', 'def begin')
    manager.tick()
    assert (manager.get('States').current, manager.time.paused) == ('playing.paused', True)
    assert [each.state for each in project.all('StateScoped')] == ['playing']
    manager.get('States').set('title')
    manager.tick()
    assert [each.state for each in project.all('StateScoped')] == ['title']


def test_a_reload_does_not_enter_the_first_state_again(project, capsys):
    game = """
        from architect.plugins.states import *

        @Subsystem
        class Game:
            @OnEnter('title')
            def greet(self):
                print('Welcome')
    """
    manager = project.start(game, conf="PLUGINS = ['$vendor.states']")
    manager.get('States').set('playing')
    manager.tick()
    project.reload('Welcome', 'Hello')
    manager.tick()
    assert capsys.readouterr().out == 'Welcome\n'


def test_an_attached_child_follows_its_parent_after_a_reload(project):
    game = """
        from architect.plugins.attachment import Attached

        @Component
        class Position:
            x: float = 0.0
            y: float = 0.0

        @Subsystem
        class Game:
            def __init__(self, world: World):
                self.world = world

            def on_ready(self):
                self.world.spawn(Attached(self.world.spawn(Position()), 5))
    """
    manager = project.start(game, "PLUGINS = ['attachment']")
    project.reload('y: float = 0.0', 'y: float = 1.0')
    parent, child = project.all('Position')
    parent.x = 10
    manager.tick()
    assert child.x == 15


def test_a_checkpoint_from_before_a_reload_is_refused_and_changes_nothing(project):
    manager = project.start('@Component\nclass Coin:\n    worth: int = 1\n')
    manager.world.spawn(manager.world.components['Coin'](5))
    old = Checkpoint(manager)
    manager.tick(3)
    project.reload()
    new = Checkpoint(manager)
    with pytest.raises(UsageError, match='reloaded since'):
        old.restore()
    assert (manager.time.tick, [coin.worth for coin in project.all('Coin')]) == (3, [5])
    manager.tick()
    new.restore()
    assert manager.time.tick == 3
