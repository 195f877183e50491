import base64
import gzip
import json
import math
import random
import struct
import subprocess
import sys
import zlib

import pytest

from architect import Component, Entity, relation
from architect.cli import main
from architect.level import DataError, DataFiles, Scenes, TemplateError
from architect.persistent import restore, snapshot
from architect.plugins.collision import Collider, Collisions
from architect.plugins.movement import Transform
from architect.plugins.tilemap import Outline, TileMap

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CELLS = [1, 0, 12, 2, 0x80000003, 0, 0, 0, 0, 0, 0, 0xE0000005]
PACKERS = {'': bytes, 'zlib': zlib.compress, 'gzip': gzip.compress, 'zstd': zstd.compress}


def packed(cells, compression):
    return base64.b64encode(PACKERS[compression](struct.pack(f'<{len(cells)}I', *cells))).decode()


def layer(cells, name='ground', more='', attributes=''):
    return f'<layer name="{name}" {attributes}>{more}<data encoding="csv">{",".join(map(str, cells))}</data></layer>'


def properties(**values):
    kinds = {bool: 'bool', int: 'int', float: 'float', str: 'string'}
    items = (
        f'<property name="{name}" type="{kinds[type(v)]}" value="{str(v).lower()}"/>' for name, v in values.items()
    )
    return f'<properties>{"".join(items)}</properties>'


def objects(*items):
    return f'<objectgroup name="things">{"".join(items)}</objectgroup>'


def ids(tilemap):
    return [tilemap.tile('ground', column, row) for row in range(tilemap.rows) for column in range(tilemap.columns)]


def walls(tilemap):
    return [
        ''.join('.#'[tilemap.is_solid(column, row)] for column in range(tilemap.columns)) for row in range(tilemap.rows)
    ]


def json_map(**layer):
    tileset = {'firstgid': 1, 'name': 'sheet', 'tilewidth': 8, 'tileheight': 8, 'image': '..\\art\\sheet.png'}
    sizes = {'width': 4, 'height': 3, 'tilewidth': 8, 'tileheight': 8}
    return json.dumps({**sizes, 'tilesets': [tileset], 'layers': [{'type': 'tilelayer', 'name': 'ground', **layer}]})


def test_every_encoding_gives_the_same_map(studio):
    studio.map(layer(CELLS))
    expected = studio.load()
    assert ids(expected) == [cell & 15 for cell in CELLS]
    tiles = ''.join(f'<tile gid="{cell}"/>' if cell else '<tile/>' for cell in CELLS)
    forms = [f'<data>{tiles}</data>']
    forms += [f'<data encoding="base64" compression="{each}">\n {packed(CELLS, each)}\n</data>' for each in PACKERS]
    for data in forms:
        studio.map(f'<layer name="ground">{data}</layer>')
        assert studio.load() == expected
    texts = [
        json_map(data=CELLS),
        *(json_map(data=packed(CELLS, each), encoding='base64', compression=each) for each in PACKERS),
    ]
    for text, name, encoding in zip(texts, ['a.json', 'b.tmj'] * 3, ['utf-8', 'utf-8-sig', 'utf-16'] * 2, strict=False):
        studio.write({name: text.encode(encoding)})
        assert studio.load(name) == expected


def test_an_infinite_map_is_moved_so_that_its_top_left_corner_is_the_origin(studio):
    chunks = '<chunk x="-2" y="0" width="2" height="1">1,2</chunk><chunk x="2" y="-1" width="1" height="2">3,4</chunk>'
    empty = '<layer name="empty"><data encoding="csv"/></layer>'
    ground = f'<layer name="ground"><data encoding="csv">{chunks}</data></layer>'
    studio.map(
        ground + empty + objects('<object name="start" x="-16" y="0"><point/></object>'), attributes='infinite="1"'
    )
    tilemap = studio.load()
    assert ids(tilemap) == [0, 0, 0, 0, 3, 1, 2, 0, 0, 4]
    assert [(each.x, each.y) for each in tilemap.objects('start')] == [(0, 8)]


def test_what_is_solid(studio):
    tiles = f'<tile id="0">{properties(solid=True)}</tile><tile id="1">{properties(Collides="true")}</tile>'
    tiles += f'<tile id="2">{properties(solid=False, cost=3)}</tile>'
    tiles += '<tile id="3"><objectgroup><object x="0" y="6" width="2" height="2"/></objectgroup></tile>'
    group = f'<group visible="0">{properties(collides=True)}{layer([0] * 14 + [9] + [0] * 9, "hidden")}</group>'
    things = objects(
        '<object class="solid" x="0" y="24" width="16" height="8"/>',
        '<object type="zone" x="0" y="0" width="48" height="32"/>',
        '<object type="solid" x="34" y="18"><polyline points="0,0 10,0 10,10"/></object>',
        '<object gid="1" x="24" y="32" width="8" height="8"/>',
    )
    studio.map(layer([1, 2, 3, 4, 5, 6] + [0] * 18) + group + things, tiles, size=(6, 4))
    tilemap = studio.load()
    assert walls(tilemap) == ['##.#..', '......', '..#.##', '##.#.#']
    assert tilemap.terrain.costs[0, :3].tolist() == [1, 1, 3]


@pytest.mark.parametrize('seed', range(6))
def test_a_solid_polygon_is_solid_exactly_where_it_is(studio, seed):
    rng, angle = random.Random(seed), seed * 25
    star = [
        (r * math.cos(step * math.tau / 9), r * math.sin(step * math.tau / 9))
        for step in range(9)
        for r in [rng.uniform(8, 50)]
    ]
    points = ' '.join(f'{x},{y}' for x, y in star[:: rng.choice([1, -1])])
    studio.map(
        objects(f'<object type="solid" x="40" y="40" rotation="{angle}"><polygon points="{points}"/></object>'),
        size=(10, 10),
    )
    tilemap, answers = studio.load(), []
    corners = tilemap.objects(kind='solid')[0].points
    for _ in range(400):
        x, y = rng.uniform(0, 80), rng.uniform(0, 80)
        edges = zip(corners, corners[1:] + corners[:1], strict=True)
        crossings = sum(
            (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay) for (ax, ay), (bx, by) in edges
        )
        answers.append(crossings % 2 == 1)
        assert bool(tilemap.terrain.overlap(Outline.circle(0), x, y)) == answers[-1]
    assert 20 < sum(answers) < 380


@pytest.mark.parametrize(
    ('flips', 'heights'), [(0, (6, 2)), (0x8, (2, 6)), (0x4, (0, 0)), (0xA, (2, 6)), (0x2, (6, 2))]
)
def test_a_tiles_shape_is_flipped_with_it(studio, flips, heights):
    slope = (
        '<tile id="0"><objectgroup><object x="0" y="8"><polygon points="0,0 8,-8 8,0"/></object></objectgroup></tile>'
    )
    studio.map(layer([flips << 28 | 1]), slope, size=(1, 1))
    manager = studio.start(PLUGINS=['$vendor.collision'])
    manager.get(Scenes).load('maps/cave.tmx')
    assert tuple(manager.get(Collisions).raycast((x, -9), (x, 9)).point[1] for x in (2, 6)) == heights


@Component
class Chest:
    count: int = 1
    label: str = ''
    prices: tuple[int, ...] = ()
    locked: bool = False


TEMPLATES = """
chest: {components: [Chest, Transform], label: plain}
exit: {components: [Collider], shape: box, sensor: true}
"""


def start_with_templates(studio):
    (studio.folder / 'things.yaml').write_text(TEMPLATES)
    return studio.start(Chest, PLUGINS=['$vendor.collision'], TEMPLATES=['things.yaml'], SCENES=['maps/'])


def test_an_object_whose_class_is_a_template_is_spawned_at_its_centre(studio):
    tile = f'<tile id="0" type="chest">{properties(label="gold", shiny=True)}</tile>'
    studio.write({
        'set.tsx': f'<tileset name="s" tilewidth="8" tileheight="8"><image source="../art/sheet.png"/>{tile}</tileset>',
        'parts/big.tx': '<template><tileset firstgid="1" source="../set.tsx"/>'
        f'<object gid="1" width="16" height="16">{properties(count=5, locked=True)}</object></template>',
    })  # fmt: skip
    things = objects(
        f'<object id="1" type="chest" x="10" y="2">{properties(count=3, prices="[1, 2]", label="[5]")}</object>',
        f'<object id="2" template="parts/big.tx" x="0" y="24">{properties(**{"Chest.count": 6})}</object>',
        '<object id="3" class="exit" x="8" y="30" width="20" height="4" rotation="90"/>',
        f'<object id="4" name="camp" type="region" y="40" width="10" height="20">{properties(music="calm")}</object>',
    )
    studio.map(things, tilesets='<tileset firstgid="7" source="set.tsx"/>')
    manager = start_with_templates(studio)
    world, (entity, *_) = manager.world, manager.get(Scenes).load('cave')
    stored = world.get(entity, TileMap).grid.to_data()
    restore(manager, snapshot(manager))
    assert [(at.point, chest) for _, at, chest in world.query(Transform, Chest)] == [
        ((10, 2), Chest(3, '[5]', (1, 2))),
        ((8, 16), Chest(6, 'gold', locked=True)),
    ]
    assert [(at.point, collider.size) for _, at, collider in world.query(Transform, Collider)] == [((6, 40), (20, 4))]
    tilemap = world.get(entity, TileMap)
    assert tilemap.grid.to_data() == stored
    assert [(each.kind, each.x, each.y, each.properties) for each in tilemap.objects('camp')] == [
        ('region', 5, 50, {'music': 'calm'})
    ]
    assert [each.id for each in tilemap.objects() if each.visible] == [4]
    manager.get(Scenes).unload('maps/cave.tmx')
    assert len(world) == 0


@Component
class Guard:
    route: tuple[tuple[int, int], ...] = ((0, 0),)
    words: tuple[str, ...] = ('halt',)
    title: str | None = None


@pytest.mark.parametrize(
    ('given', 'meant'),
    [
        ({'route': '[[1, 2], [3, 4]]'}, Guard(route=((1, 2), (3, 4)))),
        ({'words': '[]'}, Guard(words=())),
        ({'words': "['stop, thief', hey]"}, Guard(words=('stop, thief', 'hey'))),
        ({'title': '[boss]'}, Guard(title='[boss]')),
        ({'title': ''}, Guard(title=None)),
    ],
)
def test_a_property_in_brackets_is_a_list_as_in_yaml_unless_its_field_is_text(studio, given, meant):
    (studio.folder / 'things.yaml').write_text('guard: {components: [Guard, Transform]}')
    studio.map(objects(f'<object type="guard">{properties(**given)}</object>'))
    manager = studio.start(Guard, PLUGINS=['$vendor.collision'], TEMPLATES=['things.yaml'])
    assert manager.world.get(manager.get(Scenes).load('maps/cave.tmx')[1], Guard) == meant


def test_the_tile_of_a_flipped_object_can_be_looked_up(studio):
    studio.map(objects(f'<object gid="{0x80000002}"/>'), '<tile id="1" type="tree"/>')
    tilemap = studio.load()
    assert tilemap.tile_info(tilemap.objects()[0].tile).kind == 'tree'


def test_a_reload_updates_a_map_from_the_version_that_was_spawned(studio):
    scenes = (manager := studio.start()).get(Scenes)
    for tile in (1, 2):
        entity, *_ = scenes.switch(studio.map(layer([tile]), size=(1, 1)))
    studio.map(layer([3]), size=(1, 1))
    manager.get(DataFiles).reload()
    assert ids(manager.world.get(entity, TileMap)) == [3]


@Component
class Portal:
    twin: Entity | None = relation(default=None)
    tiled_id: int = 0


def test_a_property_that_refers_to_an_object_gives_its_entity(studio):
    def portal(number, twin):
        items = ''.join(f'<property name="{name}" type="object" value="{twin}"/>' for name in ('twin', 'tiled_id'))
        return f'<object id="{number}" type="portal"><properties>{items}</properties></object>'

    (studio.folder / 'things.yaml').write_text('portal: {components: [Portal, Transform]}')
    scenes = (manager := studio.start(Portal, PLUGINS=['$vendor.collision'], TEMPLATES=['things.yaml'])).get(Scenes)
    studio.map(objects(portal(70, 80), portal(80, 70), portal(90, 0)))
    _, a, b, _ = scenes.load('maps/cave.tmx')
    assert [each for _, each in manager.world.query(Portal)] == [Portal(b, 80), Portal(a, 70), Portal()]
    studio.map(objects(portal(70, 5)))
    with pytest.raises(DataError, match='object 70: twin refers to object 5, whose class is not a template'):
        scenes.switch('maps/cave.tmx')


def test_a_whole_tileset_or_a_class_of_tile_may_be_solid(studio):
    for tiles, expected in (properties(solid=True), ['##.']), ('<tile id="1" type="solid"/>', ['.#.']):
        studio.map(layer([1, 2, 0]), tiles, size=(3, 1))
        assert walls(studio.load()) == expected


def test_mistakes_in_the_overrides_are_found_at_boot(studio):
    studio.map(objects(f'<object id="7" type="chest">{properties(cuont=3, locked="maybe")}</object>'))
    with pytest.raises(DataError, match=r"(?s)cave.tmx: .*object 7.*Did you mean 'count'.*object 7.*locked.*maybe"):
        start_with_templates(studio)


def test_properties_keep_their_types(studio):
    given = """<properties><property name="a" type="color" value="#80ff0000"/>
    <property name="b" type="file" value="../x.ogg"/>
    <property name="c" type="class"><properties><property name="d" type="float" value="2"/></properties></property>
    <property name="e">two\nlines</property><property name="f" type="object" value="3"/></properties>"""
    studio.map(given, attributes='backgroundcolor="#102030"')
    tilemap = studio.load()
    assert tilemap.properties == {'a': '#ff000080', 'b': 'x.ogg', 'c': {'d': 2.0}, 'e': 'two\nlines', 'f': 3}
    assert tilemap.background == '#102030'


def test_a_folder_of_maps_may_hold_their_parts_and_other_scenes(studio, caplog):
    studio.map(layer(CELLS))
    studio.write(
        {'hall.json': json_map(data=CELLS), 'set.json': '{"tilewidth": 8}', 'a.png': '', 'b.tsx': '', 'x.json': '[]'}
    )
    assert (sorted(studio.start(SCENES=['maps/']).get(Scenes).names), caplog.text) == (['cave', 'hall', 'x'], '')
    studio.write({'cave.json': json_map(data=CELLS)})
    studio.start(SCENES=['maps/'])
    assert "is already the scene 'cave'" in caplog.text


def test_without_the_plugin_a_map_is_skipped_with_advice(studio, caplog):
    studio.map(layer(CELLS))
    scenes = studio.start(PLUGINS=[], SCENES=['maps/']).get(Scenes)
    assert "'$vendor.tilemap' in PLUGINS" in caplog.text
    with pytest.raises(TemplateError, match=r'\$vendor.tilemap'):
        scenes.load('maps/cave.tmx')


def data(text, attributes='encoding="base64" compression="zlib"'):
    return f'<layer name="ground"><data {attributes}>{text}</data></layer>'


BOMB = base64.b64encode(zlib.compress(bytes(10**7))).decode()
LAUGHS = ''.join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
MISTAKES = {
    'the map is isometric, and only orthogonal': lambda text: text.replace('orthogonal', 'isometric'),
    "the image '../art/shet.png' is missing.*Did you mean 'sheet.png'": lambda text: text.replace(
        'sheet.png', 'shet.png'
    ),
    "the image '../art/notes.txt' is damaged": lambda text: text.replace('sheet.png', 'notes.txt'),
    "the tileset 'gone.tsx' is missing": lambda text: text.replace('name="sheet"', 'source="gone.tsx"'),
    'expected a Tiled tileset, but the file holds a <map>': lambda text: text.replace(
        'name="sheet"', 'source="cave.tmx"'
    ),
    "object 3 .* template 'gone.tx' is missing": objects('<object id="3" template="gone.tx"/>'),
    'its XML is invalid: .* line 1': lambda text: text[:-9],
    'its XML is invalid: no element': lambda text: '',
    'its XML is invalid: limit': lambda text: f'<!DOCTYPE map [<!ENTITY e0 "ha">{LAUGHS}]><map a="&e10;"/>',
    r'damaged: Expected `int`.*\$.width': lambda text: text.replace('width="4"', 'width="four"'),
    'from 1 to 4096 columns and rows, not 900000': lambda text: text.replace('width="4"', 'width="900000"'),
    'at most 33,554,432 cells': lambda text: text.replace('"4" height="3"', '"4096" height="4096"').replace(
        '</map>', layer([1]) * 3 + '</map>'
    ),
    "layer 'ground': it should have 4 by 3 cells, but its data has 2": layer([1, 1]),
    'its data has more': data(BOMB),
    'the zlib data is cut short': data(packed(CELLS, 'zlib')[:-8]),
    'its cells are damaged: .*base64': data('!!!'),
    'its cells are damaged: .*[Zz]standard': data(packed(CELLS, 'zlib'), 'encoding="base64" compression="zstd"'),
    "its cells are damaged: .*'x'": layer(['x'] * 12),
    'its cells are damaged: .*-1': layer([-1] * 12),
    "'lzma'": data('', 'encoding="base64" compression="lzma"'),
    'none of the tilesets has the tile 13': layer([13] * 12),
    "a name or a property can't be stored": properties(huge=2**70),
    'nested more than 64': '<group>' * 5000 + '</group>' * 5000,
    r'Expected `float`.*\$.x': objects('<object x="nan"/>'),
    "property 'draw_layer' must be a number": layer(CELLS, more=properties(draw_layer='top')),
}


@pytest.mark.parametrize('words', MISTAKES)
def test_a_damaged_map_gets_a_message_with_the_file_and_the_cause(studio, words):
    mistake = MISTAKES[words]
    path = studio.map('' if callable(mistake) else mistake)
    if callable(mistake):
        path.write_text(mistake(path.read_text()))
    with pytest.raises(DataError, match=rf'(?s)cave\.tmx: .*{words}'):
        studio.start(SCENES=['maps/'])


@pytest.mark.parametrize('kind', ['tmx', 'json'])
def test_a_map_with_random_damage_loads_or_is_refused(studio, kind):
    things = objects(f'<object gid="1" x="3" y="9" rotation="5">{properties(solid=True)}</object>')
    animated = '<tile id="0"><animation><frame tileid="1" duration="5"/></animation></tile>'
    text = studio.map(layer(CELLS) + things, animated).read_text() if kind == 'tmx' else json_map(data=CELLS)
    rng, scenes, refused = random.Random(1), studio.start().get(Scenes), 0
    for _ in range(150):
        start = rng.randrange(len(text))
        studio.write(
            {f'a.{kind}': text[:start] + rng.choice(['', '0', '-', '9', '"', 'e9']) + text[start + rng.randrange(3) :]}
        )
        try:
            scenes.switch(f'maps/a.{kind}')
        except DataError:
            refused += 1
    assert 50 < refused < 150


def test_check_finds_a_broken_tileset_and_a_server_needs_no_pygame(studio, capsys):
    studio.write({'set.tsx': '<tileset tilewidth="8" tileheight="8"><image source="../art/sheet.png"/></tileset>'})
    studio.map(layer(CELLS), tilesets='<tileset firstgid="1" source="set.tsx"/>')
    (studio.folder / 'conf.py').write_text("PLUGINS = ['$vendor.collision']\nSCENES = ['maps/']")
    script = "import sys; sys.modules['pygame'] = None; from architect.cli import main; sys.exit(main(['check']))"
    assert subprocess.run([sys.executable, '-c', script], cwd=studio.folder, capture_output=True).returncode == 0
    (studio.folder / 'art' / 'sheet.png').write_bytes(b'junk')
    assert main(['check', str(studio.folder)]) == 1
    printed = ''.join(capsys.readouterr())
    assert all(word in printed for word in ('cave.tmx', 'set.tsx', 'sheet.png', 'damaged'))
