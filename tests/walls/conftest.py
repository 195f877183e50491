"""Writing Tiled's files."""

import random
from contextlib import ExitStack

import pytest

from architect import Conf, SubsystemManager
from architect.host import Camera, open_window
from architect.level import Scenes
from architect.plugins.tilemap import TileMap

SHEET = (
    '<tileset firstgid="1" name="sheet" tilewidth="8" tileheight="8"{}><image source="../art/sheet.png"/>{}</tileset>'
)


class Studio:
    """A project with some pictures, in which a test writes maps and loads them."""

    def __init__(self, project, stack):
        import pygame

        self._project, self._stack = project, stack
        self.folder = project({'conf.py': "PLUGINS = ['$vendor.tilemap', '$vendor.appearance']", 'art/notes.txt': ''})
        rng = random.Random(1)
        for name, size in {'sheet': (32, 24), 'tall': (12, 20), 'wide': (24, 10)}.items():
            picture = pygame.Surface(size, pygame.SRCALPHA)
            for x in range(0, size[0], 2):
                for y in range(0, size[1], 2):
                    color = rng.choice([(*rng.randbytes(3), rng.choice([255, 255, 255, 128, 0]))] * 9 + ['#ff00ff'])
                    picture.fill(color, (x, y, 2, 2))
            pygame.image.save(picture, self.folder / 'art' / f'{name}.png')

    def write(self, files):
        self._project({f'maps/{name}': content for name, content in files.items()})

    def map(self, layers, tiles='', attributes='', tilesets=None, size=(4, 3), name='cave.tmx'):
        """Writes a map of cells of 8 by 8. Its tileset has 12 tiles, unless `tilesets` replaces it."""
        head = f'<map orientation="orthogonal" width="{size[0]}" height="{size[1]}" tilewidth="8" tileheight="8"'
        self.write({name: f'{head} {attributes}>{tilesets or SHEET.format("", tiles)}{layers}</map>'})
        return self.folder / 'maps' / name

    def start(self, *sources, **conf):
        return self._stack.enter_context(SubsystemManager(*sources, conf=Conf(self.folder, overrides=conf)))

    def load(self, name='cave.tmx'):
        manager = self.start()
        return manager.world.get(manager.get(Scenes).load(f'maps/{name}')[0], TileMap)

    def show(self, size, name='cave.tmx', **conf):
        """Opens a window that shows the world from (0, 0). Returns the manager, the window and the map."""
        self._stack.close()
        manager = SubsystemManager(conf=Conf(self.folder, overrides={'WINDOW_SIZE': size, **conf}))
        window, camera = self._stack.enter_context(open_window(manager)), manager.get(Camera)
        camera.x, camera.y = size[0] / 2, size[1] / 2
        return manager, window, name and manager.world.get(manager.get(Scenes).load(f'maps/{name}')[0], TileMap)


@pytest.fixture
def studio(project):
    with ExitStack() as stack:
        yield Studio(project, stack)
