"""Run these with `pytest`. They find classes by name, so they pass whatever the folder is called."""

from collections.abc import Callable
from pathlib import Path

from architect import SubsystemManager

PROJECT = Path(__file__).parent.parent


def test_a_dropped_ball_bounces_back_up(start_manager: Callable[..., SubsystemManager]) -> None:
    manager = start_manager(conf=PROJECT)  # it is stopped after the test
    manager.world.clear()
    ball = manager.world.components['Ball'](height=4.0)
    manager.world.spawn(ball)

    manager.run(seconds=1.5)

    assert manager.get('Score').bounces == 1
    assert ball.height > 0
    assert ball.speed > 0
