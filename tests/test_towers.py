"""examples/towers, played with no window but in the last tests."""

import shutil
from pathlib import Path

import pytest

from architect import CommandError, Conf, SubsystemManager
from architect.host import KeyDown, MouseDown, open_window
from architect.persistent import Store, Transient
from architect.plugins.states import States
from architect.plugins.text import Text

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parent.parent / 'examples' / 'towers'
PLAN = [('arrow', 5, 3), ('cannon', 6, 6), ('arrow', 8, 7), ('frost', 7, 7), ('cannon', 7, 5), ('cannon', 7, 6)]
PLAN += [('cannon', 11, 4), ('cannon', 12, 4)]


@pytest.fixture
def manager(start_manager):
    return start_manager(conf=PROJECT)


def game_of(manager):
    return manager.world.singleton(manager.world.components['Game'])


def count(manager, name):
    return len(manager.world.query(manager.world.components[name]))


def state(manager):
    world = manager.world
    kept = {entity: world.components_of(entity) for entity in world if not world.has(entity, Transient)}
    # A Playback is the animation plugin's note of what it has told clients, and is not saved.
    saved = {entity: [it for it in parts if type(it).__name__ != 'Playback'] for entity, parts in kept.items()}
    return repr([game_of(manager), saved])


def test_with_no_towers_the_game_is_lost(manager):
    manager.run(120)
    assert (game_of(manager).outcome, game_of(manager).lives) == ('lost', 0)


def test_a_good_plan_wins(manager):
    game, towers = game_of(manager), manager.get('Towers')
    for step in PLAN:
        while towers.objection(*step) == 'Not enough gold.':
            manager.tick()
        towers.build(*step)
    manager.run(300, until=lambda: game.outcome is not None)
    assert game.outcome == 'won'


@pytest.mark.parametrize(
    ('kind', 'x', 'y', 'why'),
    [
        ('arrow', 4, 2, 'grass'),
        ('arrow', 0, 11, 'grass'),
        ('arrow', 0, 0, 'stands'),
        ('frost', 1, 0, 'gold'),
        ('ogre', 1, 0, 'towers are'),
    ],
)
def test_a_refused_tower_costs_nothing(manager, kind, x, y, why):
    manager.get('Towers').build('cannon', 0, 0)
    with pytest.raises(CommandError, match=why):
        manager.get('Towers').build(kind, x, y)
    assert game_of(manager).gold == 30


def test_a_click_buys_a_tower(manager):
    manager.events.emit(MouseDown('left', manager.get('Hud').camera.to_screen((5, 3))))
    assert (count(manager, 'Tower'), game_of(manager).gold) == (1, 70)


def test_a_pause_holds_everything_and_a_restart_ends_it(manager):
    manager.run(10)
    manager.get('Hud').pause()
    manager.tick()  # a state changes at the end of a tick
    paused = state(manager)
    manager.tick(50)
    assert state(manager) == paused
    manager.get('Hud').restart()
    manager.tick()
    assert (game_of(manager), count(manager, 'Creep'), manager.time.paused) == (type(game_of(manager))(), 0, False)


def test_a_loaded_game_goes_on_exactly(manager, start_manager):
    manager.get('Towers').build('arrow', 5, 3)
    manager.get('Towers').build('frost', 3, 3)
    manager.run(10)
    manager.run(10, until=lambda: count(manager, 'Shot') > 0)
    assert count(manager, 'Shot')
    assert game_of(manager).sent
    manager.events.emit(KeyDown('left ctrl'))
    manager.events.emit(KeyDown('s'))
    other = start_manager(conf=PROJECT)
    other.events.emit(KeyDown('f9'))
    for _ in range(200):
        manager.tick()
        other.tick()
        assert state(other) == state(manager)


def test_a_floating_bounty_goes_by_itself_and_is_not_saved(manager, start_manager):
    manager.get('Towers').build('cannon', 2, 3)
    manager.run(20, until=lambda: len(manager.world.query(Text)) > 0)
    assert [text.text for _, text in manager.world.query(Text)] == ['+7']
    manager.get('Hud').save()
    other = start_manager(conf=PROJECT)
    other.get('Hud').load()
    manager.run(1)
    assert (game_of(other).gold, count(other, 'Text'), count(manager, 'Text')) == (37, 0, 0)


def test_a_paused_save_from_before_the_sprites_plays_on(manager, tmp_path):
    with Store(shutil.copy(Path(__file__).with_name('towers_with_shapes.db'), tmp_path)) as store:
        store.load(manager)
    assert [count(manager, name) for name in ('Tower', 'Creep', 'Shot', 'Shape')] == [2, 5, 1, 1]
    manager.run(10)
    assert (count(manager, 'Shape'), game_of(manager).gold > 30, game_of(manager).wave) == (0, True, 1)
    assert count(manager, 'Sprite') == count(manager, 'Position') - count(manager, 'Text')


def test_loading_with_no_save_says_so(manager):
    manager.get('Hud').load()
    assert 'No save' in manager.get('Hud').notice


def test_the_window_shows_the_shop_the_road_and_a_tower(manager):
    manager.get('Towers').build('arrow', 5, 3)
    manager.run(7)
    with open_window(manager) as window:
        window.frame(1 / 60)
        hud = manager.get('Hud')
        assert [row.widget('buy').text for row in hud.widget('shop').children] == ['arrow 30', 'frost 40', 'cannon 70']
        colors = [window.surface.get_at(hud.camera.to_screen(cell))[:3] for cell in [(9, 8), (5, 3)]]
        assert [bytes(color).hex() for color in colors] == ['b89b6c', 'f7dc6f']


def test_in_a_window_the_game_waits_at_its_title(tmp_path):
    conf = Conf(PROJECT, overrides={'SAVE_FILE': tmp_path / 'saves.db'})
    with open_window(manager := SubsystemManager(conf=conf)):
        manager.tick(200)
        assert (manager.get(States).current, count(manager, 'Creep')) == ('title', 0)
        manager.events.emit(KeyDown('return'))
        manager.tick(110)
        assert (manager.get(States).current, count(manager, 'Creep')) == ('playing', 1)
