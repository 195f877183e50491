import random

import pytest

from architect import UsageError
from architect.level import Templates
from architect.persistent import Checkpoint, restore, snapshot
from architect.plugins.tilemap import TileMap, Walls, grid
from architect.remote import MemoryLink, Rpc
from architect.testing import connect

CONF = {'PLUGINS': ['$vendor.tilemap']}


def cells(tilemap):
    places = [(column, row) for row in range(tilemap.rows) for column in range(tilemap.columns)]
    return [(tilemap.tile(0, *place), tilemap.is_solid(*place)) for place in places]


def test_a_tile_takes_a_colour_in_any_form():
    tilemap = TileMap.from_rows(['#.'], colors={'#': 'gold', '.': (20, 30, 255)})
    assert [tilemap.tile_info(ord(each)).color for each in '#.'] == ['gold', '#141eff']


def test_a_map_from_rows_can_be_read_and_edited():
    tilemap = TileMap.from_rows(['#####', '#. .#', '#####'], solid='#', tile_size=32)
    assert (tilemap.columns, tilemap.rows, tilemap.size) == (5, 3, (160, 96))
    assert (tilemap.cell_at(33, -1), tilemap.center_of(1, 1)) == ((1, -1), (48, 48))
    assert [tilemap.tile('tiles', column, 1) for column in range(-1, 3)] == [0, ord('#'), ord('.'), 0]
    assert [tilemap.is_solid(column, 1) for column in range(-1, 3)] == [False, True, False, False]
    before = tilemap.grid
    tilemap.set_tile(0, 1, 1, '#', size=(2, 1), flip_x=True)
    tilemap.set_solid(0, 1, False)
    assert [tilemap.is_solid(column, 1) for column in range(4)] == [False, True, True, False]
    tilemap.set_solid(0, 1, None)
    assert (tilemap.is_solid(0, 1), tilemap.tile(0, 1, 1)) == (True, ord('#'))
    tilemap.grid = before
    assert not tilemap.is_solid(1, 1)


@pytest.mark.parametrize(
    ('mistake', 'words'),
    [
        (lambda _: TileMap.from_rows(['##', '#']), 'Row 1 has 1 characters'),
        (lambda _: TileMap.from_rows('##\n##'), 'splitlines'),
        (lambda _: TileMap.from_rows([]), 'from 1 to 4096'),
        (lambda _: TileMap.from_rows(['#' * 5000]), 'from 1 to 4096'),
        (lambda _: TileMap.from_rows(['#'], tile_size=0), 'tile_size'),
        (lambda _: TileMap.from_rows(['#'], colors={'#': 'redd'}), "Did you mean 'red'"),
        (lambda _: TileMap.from_rows(['/'], shapes={'/': [(0, 32), (32, 0), (32, 32)]}), 'list of polygons'),
        (lambda _: TileMap('cave.tmx'), 'scenes.load'),
        (lambda tilemap: tilemap.set_tile('tile', 0, 0, '#'), "Did you mean 'tiles'"),
        (lambda tilemap: tilemap.set_tile(0, 0, 0, '?'), 'no tile'),
        (lambda tilemap: tilemap.set_solid(1, 0, size=(2, 1)), r'\(2, 0\) is off the map'),
        (lambda tilemap: tilemap.is_solid(0.5, 0), 'use cell_at'),
    ],
)
def test_a_mistake_is_explained(mistake, words):
    with pytest.raises(UsageError, match=words):
        mistake(TileMap.from_rows(['#.']))


@pytest.mark.parametrize('seed', range(4))
def test_edits_reach_every_client_a_save_and_a_checkpoint(start_manager, seed):
    rng, server = random.Random(seed), start_manager(conf=CONF, side='server')
    world, clients = server.world, []
    shapes = {'/': [((0, 32), (32, -20), (50, 32))]}  # which reaches into the cells around it
    entity = world.spawn(TileMap.from_rows(['.' * 12] * 10, shapes=shapes))
    checkpoint, expected = Checkpoint(server), cells(world.get(entity, TileMap))
    for step in range(40):
        tilemap = world.get(entity, TileMap)
        if step % 15 == 0:
            connect(server, client := start_manager(conf=CONF, side='client'))
            clients.append(client)
        for _ in range(rng.randrange(4)):
            place, size = (rng.randrange(3), rng.randrange(2)), (rng.randint(1, 10), rng.choice([1, 1, 9]))
            if rng.random() < 0.7:
                tilemap.set_tile(0, *place, rng.choice('#./ '), size=size)
            else:
                tilemap.set_solid(*place, rng.choice([True, False, None]), size=size)
        if step % 13 == 12:
            checkpoint.restore()
            assert cells(world.get(entity, TileMap)) == expected
        if step == 20:
            clients[0].world.get(entity, TileMap).set_solid(11, 9)  # the next edit from the server undoes it
            tilemap.set_tile(0, 11, 0, '#')
        server.tick()
        for client in clients:
            client.tick()
            assert cells(client.world.get(entity, TileMap)) == cells(world.get(entity, TileMap))
    loaded = start_manager(conf=CONF)
    restore(loaded, snapshot(server))
    assert loaded.world.get(entity, TileMap) == world.get(entity, TileMap)
    assert cells(loaded.world.get(entity, TileMap)) == cells(world.get(entity, TileMap))


def test_one_edit_sends_under_200_bytes_and_an_idle_map_is_not_looked_at(start_manager, monkeypatch):
    rng, server, client = random.Random(1), *(start_manager(conf=CONF, side=side) for side in ('server', 'client'))
    entity = server.world.spawn(tilemap := TileMap.from_rows([''.join(rng.choices('#.', k=256)) for _ in range(256)]))
    link, sent = MemoryLink(), []
    send = link.other.send
    monkeypatch.setattr(link.other, 'send', lambda frame: sent.append(frame) or send(frame))
    server.get(Rpc).accept(link.other)
    client.get(Rpc).connect(lambda: link)

    def bytes_of_a_tick():
        sent.clear()
        server.tick()
        client.tick()
        return sum(map(len, sent))

    assert 10_000 < sum(bytes_of_a_tick() for _ in range(4)) < 40_000
    tilemap.set_tile(0, 200, 200, None)
    assert 0 < bytes_of_a_tick() < 200
    assert client.world.get(entity, TileMap) == tilemap
    for name in ('__eq__', 'to_data', 'patch_from'):
        monkeypatch.setattr(grid.Grid, name, None)
    assert bytes_of_a_tick() == 0


def test_a_template_may_hold_a_map(start_manager, project):
    text = "arena: {components: [TileMap], grid: {rows: ['#.', '.#'], tile_size: 8}}"
    manager = start_manager(conf={**CONF, 'TEMPLATES': [str(project({'maps.yaml': text}))]})
    tilemap = manager.world.get(manager.get(Templates).spawn('arena'), TileMap)
    assert (tilemap.size, [solid for _, solid in cells(tilemap)]) == ((16, 16), [True, False, False, True])


def test_the_newest_map_with_walls_counts(start_manager, caplog):
    manager = start_manager(conf=CONF)
    walls, maps = manager.get(Walls), [TileMap.from_rows([row]) for row in ('#.', '..', '.#')]
    assert walls.terrain is None
    for tilemap in maps[:2]:
        manager.world.spawn(tilemap)
    assert (walls.terrain, caplog.text) == (maps[0].terrain, '')
    newest = manager.world.spawn(maps[2])
    assert walls.terrain is maps[2].terrain
    assert 'only the newest counts' in caplog.text
    manager.world.despawn(newest)
    assert walls.terrain is maps[0].terrain
