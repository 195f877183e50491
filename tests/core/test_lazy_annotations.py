"""From Python 3.14 an annotation may name what is defined later, or only for type checkers, with no quotes."""

import sys

import pytest

from architect.persistent import restore, snapshot
from architect.testing import connect

pytestmark = pytest.mark.skipif(sys.version_info < (3, 14), reason='annotations are lazy from Python 3.14')

GAME = """
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from architect import Command, Component, Event, EventListener, Query, Remote, Sched, Subsystem

if TYPE_CHECKING:
    from decimal import Decimal

    from architect import Entity, World

class Hit(Event):
    target: Entity
    blow: Blow

@Component(replicate=True)
class Health:
    last: Blow | None = None
    tally: Tally | None = None

@Subsystem
class Combat:
    def __init__(self, world: World, referee: Referee) -> None:
        self.world, self.referee = world, referee

    @EventListener()
    @Query('<Health>', on='target')
    def hurt(self, event: Hit, health: Health) -> Decimal:
        health.last, health.tally = event.blow, {'best': event.blow}

    @Sched.Tick(when=lambda combat: True)
    def count(self, dt: Decimal) -> None:
        self.referee.ticks += 1

    @Remote
    def strike(self, blow: Blow) -> int:
        self.victim = self.world.spawn(Health())
        return blow.force

    @Command
    def heal(self, amount: int) -> Decimal: ...

@Subsystem
class Referee:
    ticks = 0

class Tally(TypedDict):
    best: Blow

@dataclass
class Blow:
    force: int
"""


def test_a_game_whose_annotations_name_later_classes_boots_calls_and_saves(project, start_manager):
    folder = project({'conf.py': "MOD_MODULES = ['lazy']", 'lazy.py': GAME})
    server, client = start_manager(conf=folder, side='server'), start_manager(conf=folder, side='client')
    import lazy

    connect(server, client)
    reply = client.get('Rpc').invoke('Combat.strike', lazy.Blow(3))
    for manager in (client, server) * 4:
        manager.tick()
    assert (reply.result(), server.get(lazy.Referee).ticks) == (3, server.time.tick)

    victim = server.get(lazy.Combat).victim
    server.events.emit(lazy.Hit(victim, lazy.Blow(5)))
    restore(server, snapshot(server))
    assert server.world.get(victim, lazy.Health) == lazy.Health(lazy.Blow(5), {'best': lazy.Blow(5)})
