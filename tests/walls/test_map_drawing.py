import os
import random
import shutil
import subprocess

import numpy as np
import pygame
import pytest

from architect import UsageError
from architect.host import Camera, Images, Shape
from architect.plugins.collision import Collider, Collisions
from architect.plugins.movement import Transform
from architect.plugins.tilemap import TileMap, chunks, pictures

TILESETS = """
<tileset firstgid="1" name="a" tilewidth="8" tileheight="8"><image source="../art/sheet.png" trans="ff00ff"/></tileset>
<tileset firstgid="13" name="b" tilewidth="8" tileheight="8" margin="2" spacing="3" objectalignment="top">
  <tileoffset x="-3" y="2"/><image source="../art/sheet.png"/></tileset>
<tileset firstgid="19" name="c" tilewidth="24" tileheight="20" columns="0">
  <tile id="0"><image source="../art/tall.png"/></tile><tile id="3"><image source="../art/wide.png"/></tile></tileset>
"""
TILES = [*range(1, 20), 22]


def pixels(surface):
    return pygame.surfarray.array3d(surface).astype(int)


def frame(window, seconds=0):
    window.frame(seconds)
    return pixels(window.surface)


def random_layers(rng, depth=2):
    for _ in range(rng.randint(2, 3)):
        common = rng.choice(['', '', 'opacity="0.6"', 'offsetx="5" offsety="3"', 'tintcolor="#ff8040"', 'visible="0"'])
        match rng.choice(['tiles', 'tiles', 'objects', 'image', 'group'][: 4 + bool(depth)]):
            case 'tiles':
                cells = (rng.choice([0, rng.choice(TILES) | rng.randrange(8) << 29]) for _ in range(40 * 36))
                data = f'<data encoding="csv">{",".join(map(str, cells))}</data>'
                yield f'<layer width="40" height="36" {common}>{data}</layer>'
            case 'objects':
                places = (
                    (
                        rng.choice(TILES) | rng.randrange(4) << 30,
                        *rng.sample(range(280), 2),
                        rng.choice([0, 0, 90, 180]),
                    )
                    for _ in range(60)
                )
                items = ''.join('<object gid="{}" x="{}" y="{}" rotation="{}"/>'.format(*each) for each in places)
                yield f'<objectgroup draworder="{rng.choice(["index", "topdown"])}" {common}>{items}</objectgroup>'
            case 'image':
                yield f'<imagelayer {common}><image source="../art/wide.png"/></imagelayer>'
            case 'group':
                yield f'<group {common}>{"".join(random_layers(rng, depth - 1))}</group>'


def random_map(studio, seed):
    rng = random.Random(seed)
    order = rng.choice(['right-down', 'right-up', 'left-down', 'left-up'])
    return studio.map(
        ''.join(random_layers(rng)), attributes=f'renderorder="{order}"', tilesets=TILESETS, size=(40, 36)
    )


@pytest.mark.skipif(not (shutil.which('tmxrasterizer') or os.environ.get('CI') == 'true'), reason='needs Tiled')
@pytest.mark.parametrize('seed', [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 10))])
def test_a_map_and_its_json_export_are_drawn_as_tiled_draws_them(studio, tmp_path, seed):
    path, png = random_map(studio, seed), tmp_path / 'tiled.png'
    environment = os.environ | {'QT_QPA_PLATFORM': 'offscreen', 'HOME': str(tmp_path)}
    for command in ['tmxrasterizer', path, png], ['tiled', '--export-map', 'json', path, path.with_name('export.json')]:
        subprocess.run(command, env=environment, check=True, capture_output=True, timeout=60)
    expected = pygame.Surface((320, 288))
    expected.blit(pygame.image.load(png))
    for name in ('cave.tmx', 'export.json'):
        _, window, _ = studio.show(expected.size, name)
        assert abs(frame(window) - pixels(expected)).max() <= 6  # from rounding, in several translucent layers


@pytest.mark.parametrize('zoom', [1, 2, 0.5, 1.7])
def test_scrolling_and_editing_look_like_a_first_frame(studio, zoom):
    rng = random.Random(1)
    studio.map(f'<layer><data encoding="csv">{"0," * 6400}</data></layer>', tilesets=TILESETS, size=(80, 80))
    manager, window, tilemap = studio.show((300, 200))
    camera = manager.get(Camera)
    camera.zoom = zoom
    for _ in range(25):
        camera.x, camera.y = rng.uniform(100, 400), rng.uniform(100, 400)
        tilemap.set_tile(
            0, rng.randrange(50), rng.randrange(50), rng.choice(TILES), size=(rng.randint(1, 30), 9), flip_diagonal=True
        )
        cached = frame(window)
    camera.zoom = 3
    frame(window)
    camera.zoom = zoom
    assert cached.any()
    assert (frame(window) == cached).all()


@pytest.mark.parametrize('zoom', [0.03, 0.77, 1.3, 50_000])
def test_tiles_leave_no_gaps_at_any_zoom(studio, zoom):
    manager, window, _ = studio.show((100, 100), None)
    manager.world.spawn(TileMap.from_rows(['#' * 400] * 400, tile_size=10, colors={'#': 'red'}))
    camera = manager.get(Camera)
    camera.x, camera.y, camera.zoom = 2000, 2000, zoom
    assert (frame(window) == (255, 0, 0)).all()


def test_a_frame_costs_by_the_screen(studio, monkeypatch):
    manager, window, _ = studio.show((100, 100), None)
    manager.world.spawn(tilemap := TileMap.from_rows(['#' * 1000] * 1000))
    painted, blit = [], chunks._blit  # noqa: SLF001
    monkeypatch.setattr(chunks, '_blit', lambda *arguments: painted.append(1) or blit(*arguments))
    frame(window)
    assert 0 < len(painted) <= 100
    painted.clear()
    tilemap.set_tile(0, 500, 1, None)
    frame(window)
    assert painted == []


def test_a_picture_that_is_too_large_to_enlarge_whole_looks_the_same(studio, monkeypatch):
    studio.map('<imagelayer repeatx="1"><image source="../art/sheet.png"/></imagelayer>')
    frames = []
    for largest in (1e6, 1):
        monkeypatch.setattr(pictures, '_LARGEST', largest)
        manager, window, _ = studio.show((600, 300))
        camera = manager.get(Camera)
        camera.x, camera.y, camera.zoom = -100, 15, 10
        frames.append(frame(window))
    assert (frames[0] == frames[1]).all()
    assert (frames[0][:200] == frames[0][320:520]).all()
    assert (frames[0][:, :240].any(), frames[0][:, 240:].any()) == (True, False)


def test_animated_tiles_follow_game_time(studio):
    frames = '<frame tileid="1" duration="100"/><frame tileid="2" duration="200"/>'
    studio.map(
        '<layer><data encoding="csv">1,2,3</data></layer>',
        f'<tile id="0"><animation>{frames}</animation></tile>',
        size=(3, 1),
    )
    _, window, _ = studio.show((24, 8))
    shown = []
    for _ in range(7):
        picture = frame(window, 0.05)
        shown.append(next(tile for tile in (1, 2) if (picture[:8] == picture[8 * tile : 8 * tile + 8]).all()))
    assert shown == [1, 2, 2, 2, 2, 1, 1]


def test_a_layer_with_parallax_scrolls_at_its_own_speed(studio):
    image = '<imagelayer parallaxx="0.25" parallaxy="0"><image source="../art/sheet.png"/></imagelayer>'
    studio.map(image, attributes='parallaxoriginx="20" parallaxoriginy="20"')
    manager, window, _ = studio.show((40, 40))
    before, camera = frame(window), manager.get(Camera)
    camera.x, camera.y = camera.x + 16, 500
    assert (frame(window)[:-4] == before[4:]).all()


def test_entities_are_drawn_between_layers(studio):
    roof = '<properties><property name="draw_layer" type="int" value="5"/></properties><image source="../art/red.png"/>'
    studio.map(f'<imagelayer name="roof">{roof}</imagelayer>')
    (red := pygame.Surface((8, 8))).fill('red')
    pygame.image.save(red, studio.folder / 'art' / 'red.png')
    manager, window, tilemap = studio.show((8, 8), PLUGINS=['$vendor.collision', '$vendor.appearance'])
    manager.world.spawn(Transform(4, 4), shape := Shape('rect', 'blue'))
    seen = [frame(window)[4, 4]]
    shape.layer = 5
    seen.append(frame(window)[4, 4])
    tilemap.draw_layers['roof'] = 6
    red = red.copy()
    red.fill('green')
    manager.get(Images).add('art/red.png', red)
    seen.append(frame(window)[4, 4])
    assert np.argmax(seen, axis=1).tolist() == [0, 2, 1]
    tilemap.draw_layers['rooof'] = 1
    with pytest.raises(UsageError, match="Did you mean 'roof'"):
        frame(window)


def test_the_debug_shapes_outline_colliders_and_walls(studio):
    manager, window, _ = studio.show((100, 100), None, PLUGINS=['$vendor.collision'])
    manager.world.spawn(TileMap.from_rows(['#']))
    manager.world.spawn(Transform(60, 60), Collider('box', (20, 20)))
    assert not frame(window)[50, 60].any()
    manager.get(Collisions).debug = True
    picture = frame(window)
    assert (picture[50, 60].tolist(), picture[31, 10].tolist()) == ([0, 255, 0], [255, 0, 0])


def test_a_sprite_sheet_may_have_a_margin_and_spacing(studio):
    images = studio.show((8, 8), None)[0].get(Images)
    images.add('sheet', 'art/sheet.png', frame_size=(8, 6), margin=2, spacing=2)
    assert [images.get('sheet', frame).get_offset() for frame in (0, 2, 3, 8)] == [(2, 2), (22, 2), (2, 10), (22, 18)]
    images.add('sheet', 'art/sheet.png', frame_size=(12, 6), margin=1)
    with pytest.raises(UsageError, match="with a margin of 1 and a spacing of 0, don't fill"):
        images.get('sheet')
    with pytest.raises(UsageError, match='frame_size='):
        images.add('sheet', 'art/sheet.png', margin=1)
