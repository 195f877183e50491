"""examples/towers, played with no window but in the last test."""

from pathlib import Path

import pytest

from architect import CommandError
from architect.host import KeyDown, MouseDown, open_window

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
    return repr([game_of(manager), *((entity, manager.world.components_of(entity)) for entity in manager.world)])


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
    paused = state(manager)
    manager.tick(50)
    assert state(manager) == paused
    manager.get('Hud').restart()
    manager.tick()  # a reset waits for the end of a tick
    assert (game_of(manager), count(manager, 'Creep'), manager.time.paused) == (type(game_of(manager))(), 0, False)


def test_a_loaded_game_goes_on_exactly(manager, start_manager):
    manager.get('Towers').build('arrow', 5, 3)
    manager.get('Towers').build('frost', 3, 3)
    manager.run(10)
    manager.run(10, until=lambda: count(manager, 'Shot') > 0)
    assert count(manager, 'Shot')
    assert game_of(manager).sent
    manager.events.emit(KeyDown('f5'))
    other = start_manager(conf=PROJECT)
    other.events.emit(KeyDown('f9'))
    for _ in range(200):
        manager.tick()
        other.tick()
        assert state(other) == state(manager)


def test_loading_with_no_save_says_so(manager):
    manager.get('Hud').load()
    assert 'No save' in manager.get('Hud').notice


def test_the_window_shows_the_shop_the_road_and_a_tower(manager, monkeypatch):
    monkeypatch.setenv('SDL_VIDEODRIVER', 'dummy')
    monkeypatch.setenv('SDL_AUDIODRIVER', 'dummy')
    manager.get('Towers').build('arrow', 5, 3)
    manager.run(7)
    with open_window(manager) as window:
        window.frame(1 / 60)
        hud = manager.get('Hud')
        assert [row.text for row in hud.widget('shop').children] == ['arrow 30', 'frost 40', 'cannon 70']
        colors = [window.surface.get_at(hud.camera.to_screen(cell))[:3] for cell in [(9, 8), (5, 3)]]
        assert [bytes(color).hex() for color in colors] == ['b89b6c', 'f7dc6f']
