"""A kept save with maps, collision, physics, looks and states. Never write it again."""

from pathlib import Path

import pytest

from architect import component_info
from architect.host import Sprite
from architect.persistent import restore
from architect.plugins.attachment import Attached
from architect.plugins.collision import Collider, Entered, Exited, Gravity
from architect.plugins.effects import Additive, Flash, Pivot
from architect.plugins.movement import Movement, Transform
from architect.plugins.particles import Emitter
from architect.plugins.physics import Hinge, RigidBody, Rod, Rope, Slider, Spring, Weld
from architect.plugins.states import States, StateScoped
from architect.plugins.text import Text
from architect.plugins.tilemap import TileMap
from architect.testing import EventRecorder

FILE = Path(__file__).with_name('kept') / 'version_1_world.snapshot'
PLUGINS = [
    f'$vendor.{name}' for name in ('attachment', 'effects', 'navigation', 'particles', 'physics', 'states', 'text')
]
MAP, WALKER, SENSOR, SWORD, ANCHOR = range(1, 6)
LOOKS = [
    Attached(WALKER, dx=12.0, dy=-3.0, turns=True, angle=0.5),
    Sprite('sword.png', scale=(2.0, -1.0)),
    Pivot(0.5, 1.0),
    Additive(),
    Text('美玲\n+3', size=12.0, color='gold', align='left', outline=1),
    Emitter(rate=5.0, lifetime=(0.5, 1.0), speed=30.0, end_color=(255, 0, 0), additive=True),
    StateScoped('playing'),
]


@pytest.fixture
def game(start_manager, caplog):
    manager = start_manager(conf={'PLUGINS': PLUGINS})
    restore(manager, FILE.read_bytes())
    assert caplog.text == ''  # no component is unknown
    return manager


def test_each_component_loads_with_its_values(game):
    world = game.world
    assert (game.get(States).current, game.time.paused, game.time.tick) == ('playing.paused', True, 4)
    assert [world.get(SWORD, type(each)) for each in LOOKS] == LOOKS
    assert (world.get(SWORD, Flash).seconds, world.get(SWORD, Flash).color) == (9, 'red')
    tilemap = world.get(MAP, TileMap)
    assert [tilemap.is_solid(column, 1) for column in range(7)] == [True, False, False, True, False, False, True]
    assert world.get(SENSOR, Collider) == Collider('box', (20, 20), layer=2, sensor=True)
    assert [each for _, each in world.query(Gravity)] == [Gravity(500, 300)] * 6
    assert [(each.mass, each.bounce) for _, each in world.query(RigidBody)][1:] == [(2, 0.25)] * 6
    joints = [each for entity in world for each in world.components_of(entity) if hasattr(each, 'other_anchor')]
    assert [(type(each), each.other) for each in joints] == [
        (cls, ANCHOR) for cls in (Hinge, Weld, Slider, Rod, Rope, Spring)
    ]
    assert 'architect.Leg' in [component_info(type(each)).name for each in world.components_of(WALKER)]


def test_the_game_goes_on_from_it(game):
    world, crossings = game.world, EventRecorder(game, Entered, Exited)
    game.get(States).set('playing')
    game.tick(80)
    assert world.get(WALKER, Transform).point == (176, 48)
    assert not world.get(WALKER, Movement).path
    assert crossings == [Exited(WALKER, SENSOR)]  # it had entered before the save
    game.get(States).set('title')
    game.tick()
    assert SWORD not in world
