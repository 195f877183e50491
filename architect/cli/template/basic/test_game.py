"""Run these with `pytest`.

This test finds classes by name, so it passes whatever the folder is called. If there is a tests/__init__.py, you
can import them instead: `from ..components import Ball`.
"""

from pathlib import Path

from architect.testing import StartManager

PROJECT = Path(__file__).parent.parent


def test_a_dropped_ball_bounces_back_up(start_manager: StartManager) -> None:
    manager = start_manager(conf=PROJECT)  # it is stopped after the test
    manager.world.clear()
    ball = manager.world.components['Ball'](height=4.0)
    manager.world.spawn(ball)

    manager.run(seconds=1.5)

    assert manager.get('Score').bounces == 1
    assert ball.height > 0
    assert ball.speed > 0
