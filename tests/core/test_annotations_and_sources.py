from __future__ import annotations

import os
import subprocess
import sys
from typing import TYPE_CHECKING

import pytest

from architect import ArchitectError, Event, EventListener, Service, Subsystem, SubsystemManager

if TYPE_CHECKING:
    from architect import Entity, World


def test_future_annotations_may_name_local_classes_and_type_checking_imports():
    def declare():
        class Hit(Event):
            target: Entity

        @Service
        class Log(list):
            pass

        class Base:
            def __init__(self, log: Log, world: World):
                self.log, self.world = log, world

        @Subsystem
        class Game(Base):
            @EventListener(entity=2)
            def hurt(self, event: Hit):
                self.log.append(event.target)

        return Game, Hit, Log

    game, hit, log = declare()
    with SubsystemManager(game) as manager:
        manager.events.emit(hit(1))
        manager.events.emit(hit(2))
        assert manager.get(log) == [2]
        assert manager.get(game).world is manager.world


CELL = """
from __future__ import annotations
from architect import *

class Hit(Event):
    amount: int

@Service
class Log(list):
    pass

@Subsystem
class Game:
    def __init__(self, log: Log):
        self.log = log

    @EventListener()
    def hurt(self, event: Hit):
        self.log.append(event.amount)
"""


def run_cell(text=CELL):
    names = {'__name__': '__main__'}
    exec(compile(text, '<cell>', 'exec'), names)
    return names


def test_classes_with_no_source_file_work():
    cell = run_cell()
    with SubsystemManager(cell['Game']) as manager:
        manager.events.emit(cell['Hit'](4))
        assert manager.get(cell['Log']) == [4]


def test_a_mistake_with_no_source_file_still_has_its_line():
    with pytest.raises(ArchitectError, match=r'Game.hurt \(<cell>:17\)'):
        SubsystemManager(run_cell(CELL.replace('event: Hit', 'event'))['Game']).start()


@pytest.mark.parametrize(
    'use',
    [
        lambda manager, cell: manager.get(cell['Game']),
        lambda manager, cell: manager.get(cell['Log']),
        lambda manager, cell: manager.add_subsystem(cell['Game']),
        lambda manager, cell: manager.events.emit(cell['Hit'](1)),
    ],
)
def test_a_class_redefined_under_a_live_manager_is_an_error(use):
    with SubsystemManager(run_cell()['Game']) as manager, pytest.raises(ArchitectError, match='make a new manager'):
        use(manager, run_cell())


GAME = """
import random, sys
from architect import *

def make(name):
    class Actor(ServerSubsystem):
        def __init__(self, dice: random.Random):
            self.dice = dice
            self.manager.tick_sched.run_interval(self.roll, 0.1)
            self.manager.STOPPING.on(self.roll)

        def roll(self, *args):
            print(name, self.dice.random())

        @Sched.Tick(after=None if name in 'ab' else {'a', 'b.act'})
        @Sched.Fixed(0.07 * len(name))
        def act(self):
            self.events.emit('Roll')

        @EventListener('Roll')
        def hear(self):
            self.roll()

    return Subsystem(type(name, (Actor,), {}))

with SubsystemManager(*map(make, ['zed', 'b', 'yo', 'a', 'kit']), conf={'SEED': int(sys.argv[1])}) as manager:
    manager.tick(5)
    manager.request_reset()
    manager.tick(5)
"""


def test_the_same_seed_gives_the_same_game_in_any_process():
    def play(seed, hash_seed):
        env = os.environ | {'PYTHONHASHSEED': hash_seed}
        return subprocess.check_output([sys.executable, '-c', GAME, seed], env=env, timeout=60)

    first = play('1', '1')
    assert first == play('1', '2') == play('1', '3')
    assert first != play('2', '1')


def test_an_event_class_may_be_a_source():
    class Hit(Event):
        amount: int

    with SubsystemManager(Hit) as manager:
        assert manager.events.emit(Hit(1)).amount == 1
