"""Run these with `pytest`: docs/testing.md. They find classes by name, so the folder may be called anything."""

from pathlib import Path

from architect.host import KeyDown
from architect.plugins.states import States
from architect.testing import StartManager

PROJECT = Path(__file__).parent.parent


def test_the_best_score_outlasts_a_lost_game(start_manager: StartManager) -> None:
    game = start_manager(conf=PROJECT)  # it has no window, and a temporary scores.db
    game.events.emit(KeyDown('space'))
    game.tick()
    game.get('Rules').spawn(500, 300, game.world.components['Gem']())  # where the hero starts

    game.run(seconds=120, until=lambda: 'playing.over' in game.get(States))  # the hero stands still

    assert game.get(States).current == 'playing.over'
    game.stop()
    assert start_manager(conf=PROJECT).get('Rules').best >= 1
