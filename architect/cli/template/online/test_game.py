"""Run these with `pytest`: docs/testing.md. They find classes by name, so the folder may be called anything."""

from pathlib import Path
from typing import Any

from architect.host import KeyDown, Shape
from architect.remote import Rpc
from architect.testing import StartManager, connect

PROJECT = Path(__file__).parent.parent


def test_a_player_moves_at_once_scores_and_comes_back_after_a_drop(start_manager: StartManager) -> None:
    server, ann, bob = (start_manager(conf=PROJECT, side=side) for side in ('server', 'client', 'client'))
    cable = connect(server, ann, credentials='ann', latency=0.075)  # a network in memory
    connect(server, bob, credentials='bob')
    Position, Player, Coin = (server.world.components[name] for name in ('Position', 'Player', 'Coin'))
    me = cable.caller.entity
    assert me
    at: Any = server.world.get(me, Position)
    at.x = 100
    server.world.spawn(Position(200, at.y), Coin(), Shape())
    cable.tick(20)

    ann.events.emit(KeyDown('d'))
    cable.tick()
    assert ann.world.get(me, Position).x > at.x == 100  # the server hasn't heard of it yet

    cable.tick(40)
    cable.drop()
    cable.tick(60)
    bob.tick()
    assert ann.get(Rpc).entity == me
    assert bob.world.get(me, Player).coins >= 1
