"""Drawing in batches gives the picture of drawing one entity at a time."""

import gc
import math
import random
import weakref
from contextlib import ExitStack

import pygame
import pytest
from pyglm.glm import vec2, vec3

from architect import Component, SubsystemManager, UsageError
from architect.host import Camera, Images, Shape, Sprite
from architect.host.media import painting, styles
from architect.persistent import Checkpoint
from architect.remote import Interpolation
from architect.testing import connect


@Component(replicate=True)
class Plain:
    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0


@Component(replicate=True, packed=True)
class Packed:
    heading: float = 0.0
    x: float = 0.0
    y: float = 0.0


@Component(replicate=True)
class Vector:
    heading: float = 0.0
    position: vec3 = vec3()


def noise(rng, width, height):
    return pygame.image.frombytes(rng.randbytes(4 * width * height), (width, height), 'RGBA')


def pixels(surface):
    return pygame.image.tobytes(surface, 'RGB')


def reference(manager, cls):
    """Draws the world in the plainest way, with no cache."""
    target, camera, images = pygame.Surface((100, 100)), manager.get(Camera), manager.get(Images)
    items = []
    for kind in (Shape, Sprite):
        for entity, at, look in manager.get(Interpolation).query(cls, kind) if manager.world.query(kind) else ():
            at = manager.get(Interpolation).of(entity, cls) if entity in manager.world else at  # a test may replace it
            at = getattr(at, 'position', at)
            center = camera.to_screen((at.x + look.offset[0], at.y + look.offset[1]))
            if all(abs(part) < 1000 for part in center):
                items.append(((look.layer, at.y, entity), look, center))
    for _, look, (x, y) in sorted(items, key=lambda item: item[0]):
        if isinstance(look, Shape):
            picture = pygame.Surface([side * camera.zoom for side in look.size])
            picture.fill(look.color)
        else:
            image = images.get(look.image, look.frame)
            picture = pygame.transform.scale_by(image.convert_alpha(), look.scale * camera.zoom)
            picture = pygame.transform.flip(picture, look.flip, False)
            picture.fill(look.tint, special_flags=pygame.BLEND_RGBA_MULT)
            picture = pygame.transform.rotate(picture, -round(math.degrees(look.angle)) % 360)
            picture.set_alpha(round(look.alpha * 255))
        target.blit(picture, (math.floor(x - picture.width / 2 + 0.5), math.floor(y - picture.height / 2 + 0.5)))
    return target


COMMON = {'layer': [0, 0, 1, -1, 0.5], 'offset': [(0, 0), (0, 0), (30.5, -7)]}
CHOICES = {
    Shape: {**COMMON, 'kind': ['rect'], 'color': ['red', (0, 99, 200)], 'size': [(4, 4), (12, 7)]},
    Sprite: {
        **COMMON,
        'image': ['a', 'b'],
        'frame': [0, 1],
        'scale': [1, 1, 3],
        'flip': [False, True],
        'angle': [0, 0, 0.3, -2],
        'tint': ['white', 'white', 'gold'],
        'alpha': [1, 1, 1, 0.5, 0],
    },
}


class RandomScene:
    def __init__(self, rng, world, cls):
        self.rng, self.world, self.cls, self.entities = rng, world, cls, []
        for _ in range(25):
            self.spawn()

    def coordinate(self):
        odd = self.rng.choice([math.nan, math.inf, -math.inf, 1e30])
        return self.rng.choices([self.rng.uniform(-70, 70), 8.0 * self.rng.randint(-2, 2), odd], [20, 20, 1])[0]

    def position(self):
        x, y = self.coordinate(), self.coordinate()
        return Vector(position=vec3(x, y, 0)) if self.cls is Vector else self.cls(x=x, y=y)

    def look(self, kind):
        return kind(**{name: self.rng.choice(values) for name, values in CHOICES[kind].items()})

    def spawn(self):
        looks = [self.look(kind) for kind in self.rng.choice([[Sprite], [Sprite], [Shape], [Shape, Sprite], []])]
        self.entities.append(self.world.spawn(self.position(), *looks))

    def move(self, entity, reach):
        at = self.world.get(entity, self.cls)
        at = getattr(at, 'position', at)
        at.x, at.y = at.x + self.rng.uniform(-reach, reach), at.y + self.rng.choice([0, reach])

    def change(self):
        rng, world = self.rng, self.world
        entity, kind = rng.choice(self.entities), rng.choice([Shape, Sprite, Sprite])
        match rng.choice(['spawn', 'despawn', 'look', 'place', 'jump', 'turn', 'walk', 'walk', 'edit', 'edit']):
            case 'spawn':
                self.spawn()
            case 'despawn':
                self.entities.remove(entity)
                world.despawn(entity)
            case 'look':
                world.add(entity, self.look(kind))
            case 'place':
                world.add(entity, self.position())
            case 'jump':
                self.move(entity, 40)
            case 'turn':
                world.get(entity, self.cls).heading += 30
            case 'walk':
                for each in self.entities[:: rng.choice([1, 2])]:
                    self.move(each, 3)
            case 'edit' if look := world.try_get(entity, kind):
                name = rng.choice(list(CHOICES[kind]))
                setattr(look, name, rng.choice(CHOICES[kind][name]))


@pytest.mark.parametrize('seed', range(4))
@pytest.mark.parametrize('cls', [Plain, Packed, Vector])
def test_a_changing_scene_looks_as_if_each_entity_were_drawn_alone(play, cls, seed):
    rng, has_server = random.Random(seed), seed == 3
    manager, window = play(cls, side='client' if has_server else 'both')
    camera, images = manager.get(Camera), manager.get(Images)
    images.add('b', noise(rng, 16, 8), frame_size=(8, 8))
    if seed:
        manager.get(Interpolation).follow(cls, ['x', 'heading'] if (seed, cls) == (2, Plain) else None, jump=20)
    with ExitStack() as stack:
        managers = [manager]
        if has_server:
            server = SubsystemManager(cls, conf={'PLUGINS': ['$vendor.appearance']}, side='server')
            connect(stack.enter_context(server), manager)
            managers.append(server)
            manager.get(Interpolation).delay = 0 if cls is Packed else 0.1
        scenes = [RandomScene(rng, each.world, cls) for each in managers]
        for frame in range(80):
            for scene in scenes * rng.choice([0, 1, 3]):
                scene.change()
            if frame % 30 == 0:
                images.add('a', noise(rng, 10, 9), frame_size=(5, 9))
            camera.x, camera.zoom = rng.uniform(-9, 9), 1 + frame // 50
            seconds = rng.choice([0, 0.02, 0.02, 0.11])
            for server in managers[1:]:
                server.advance(seconds)
            window.frame(seconds)
            assert pixels(window.surface) == pixels(reference(manager, cls)), f'frame {frame}'


@pytest.fixture
def scene(play):
    """A manager with the image 'a', and a function that draws frames and checks them."""
    manager, window = play(Plain)
    manager.get(Images).add('a', noise(random.Random(0), 9, 9))

    def check(seconds=0.03):
        for _ in range(3):  # the first frame paints singly, and the others in a batch
            window.frame(seconds)
            assert pixels(window.surface) == pixels(reference(manager, Plain))
        assert any(pixels(window.surface))

    return manager, check


@pytest.mark.parametrize('offset', [[0, 0], vec2()])
def test_an_offset_that_is_edited_in_place_is_seen(scene, offset):
    manager, check = scene
    manager.world.spawn(Plain(), sprite := Sprite('a', offset=offset))
    check()
    sprite.offset[0] += 20
    check()


def test_entities_may_share_a_sprite_and_a_write_past_setattr_is_seen(scene):
    manager, check = scene
    manager.world.spawn(Plain(), sprite := Sprite('a'))
    manager.world.spawn(Plain(20), sprite)
    check()
    object.__setattr__(sprite, 'scale', 2)  # as a pool does
    check()


def test_a_checkpoint_brings_back_a_sprites_fields(scene):
    manager, check = scene
    manager.world.spawn(Plain(), sprite := Sprite('a'))
    check()
    saved = Checkpoint(manager)
    sprite.scale = 2
    check()
    saved.restore()
    assert sprite.scale == 1
    check()


def test_a_subclass_may_compute_a_field(scene):
    manager, check = scene

    @Component
    class Spinner(Sprite):
        angle = property(lambda self: manager.time.tick, lambda self, value: None)

    manager.world.spawn(Plain(), Spinner('a'))
    check()


def test_a_game_may_replace_the_projection_and_the_interpolation(scene, monkeypatch):
    manager, check = scene
    manager.world.spawn(Plain(), Sprite('a'))
    monkeypatch.setattr(manager.get(Camera), 'to_screen', lambda point: (int(point[0] - point[1]), 30))
    monkeypatch.setattr(manager.get(Interpolation), 'of', lambda entity, cls: Plain(60, 5))
    check()


def test_an_entity_that_was_nowhere_is_drawn_as_soon_as_it_is_somewhere(scene):
    manager, check = scene
    manager.world.spawn(Plain(30), Sprite('a'))
    manager.world.spawn(position := Plain(math.nan), Sprite('a'))
    check()
    check()
    position.x = 0
    check(seconds=0)


def test_a_followed_field_may_hold_what_is_no_number(scene):
    manager, check = scene
    manager.world.spawn(Plain(heading=None), Sprite('a'))
    check()


@pytest.mark.parametrize(
    ('position', 'look', 'words'),
    [
        (Plain(None), Shape(), 'position of entity 2 must be numbers'),
        (Plain(), Shape(layer='top'), "not 'top'"),
        (Plain(), Sprite('a', offset=3), 'two numbers, not 0 and 3'),
    ],
)
def test_what_is_no_number_is_an_error(scene, position, look, words):
    manager, _ = scene
    manager.world.spawn(Plain(), Sprite('a'))
    manager.world.spawn(position, look)
    with pytest.raises(UsageError, match=words):
        manager.render()


def test_unchanged_sprites_are_not_painted_singly_or_interpolated_singly(scene, monkeypatch):
    manager, check = scene
    monkeypatch.setattr(painting, 'CACHE_PIXELS', 1000)  # so that the first picture is not kept at once
    positions = [Plain(x) for x in range(20)]
    for position in positions:
        manager.world.spawn(position, Sprite('a'))
    check()
    calls = []
    monkeypatch.setattr(painting.SpritePainter, 'paint', lambda *arguments: calls.append(arguments))
    monkeypatch.setattr(Interpolation, 'of', lambda *arguments: calls.append(arguments))
    positions[0].x += 5
    manager.world.spawn(Plain(), Sprite('a'))
    manager.advance(0.06)
    manager.render()
    assert calls == []


def test_the_pictures_that_batches_keep_are_bounded_too(scene, monkeypatch):
    manager, _ = scene
    made, flip = weakref.WeakSet(), pygame.transform.flip
    monkeypatch.setattr(pygame.transform, 'flip', lambda *arguments: made.add(picture := flip(*arguments)) or picture)
    monkeypatch.setattr(painting, 'CACHE_PIXELS', 20 * (81 + 256))  # twenty pictures
    for shade in range(100):
        manager.world.spawn(Plain(), Sprite('a', tint=(shade, 0, 0)))
        manager.render()
    gc.collect()
    assert 20 <= len(made) <= 25


@pytest.mark.parametrize('seed', range(8))
def test_a_batch_of_shapes_looks_like_the_first_frame_which_paints_them_singly(play, seed, monkeypatch):
    rng, (manager, window) = random.Random(seed), play(Plain)
    manager.get(Camera).zoom = rng.choice([1, 0.7, 1.5])
    for _ in range(30):
        size, color = (rng.uniform(1, 40), rng.uniform(1, 40)), rng.choice([tuple(rng.randbytes(3)), '#ff800040'])
        shape = Shape(rng.choice(['circle', 'rect']), color, size, rng.choice([0, 0, 1, 3, 30]), offset=(2.5, 0))
        manager.world.spawn(Plain(rng.uniform(-60, 60), rng.uniform(-60, 60)), shape)
    window.frame(0)
    first = pixels(window.surface)
    window.frame(0)
    monkeypatch.setattr(styles, 'paint_shape', None)
    window.frame(0)
    assert pixels(window.surface) == first
