"""A whole mod in Ronin's style, under each way of getting a manager."""

import subprocess
import sys

import pytest

import architect
from architect import compact

MOD = {
    '__init__.py': '',
    'conf.py': """
        MOD_NAME = 'lava'
        MOD_MODULES = ['components']
        MOD_SERVER_MODULES = ['server']
        PLUGINS = ['$user.journal']
        TICK_RATE = 10
        DAMAGE = 10
    """,
    'components.py': """
        from architect.compact import *

        @DefineFields(hp=FieldSchema(30, lambda hp: hp > 0))
        class Health(Component):
            pass

        class Burning(Component):
            pass

        class Fireproof(Component):
            pass
    """,
    'plugins/__init__.py': '',
    'plugins/journal.py': """
        from architect.compact import *

        @Plugin('journal')
        class Journal(PluginBase):
            def onCreate(self):
                self.seconds = Ref(0)

            def onAttach(self, manager):
                manager.tickSched.run_interval(self.count, 1)

            def count(self):
                self.seconds.value += 1

            def onReady(self, manager):
                print('deaths at first: %d' % manager.getSubsystemByName('Score').deaths)

            def onDestroy(self):
                print('seconds: %d' % self.seconds.value)
    """,
    'server.py': """
        from architect.compact import *
        from .components import Burning, Fireproof, Health

        @SubsystemServer
        class Lava(ServerSubsystem):
            canTick = False

            def onInit(self):
                self.world.spawn(Health(), Burning())
                self.world.spawn(Health(), Burning(), Fireproof())
                self.world.spawn(Health())
                self.manager.tickSched.run_timeout(self.erupt, 0.5)

            def erupt(self):
                self.canTick = True

            def onUpdate(self, dt):
                self.burn()

            @Query(Health, EntityId, required=[Burning], excluded=[Fireproof])
            def burn(self, health, entityId):
                health.hp -= modConf().get('DAMAGE')
                if health.hp <= 0:
                    self.world.despawn(entityId)
                    self.broadcast('Died', {'id': entityId})

        @SubsystemServer
        class Score(ServerSubsystem):
            def onInit(self):
                self.deaths = 0
                assert Lava.getInstance() is SubsystemManager.getInstance().getSubsystem(Lava)

            @CustomEvent('Died')
            def onDied(self, ev):
                self.deaths += 1
                print('%d died on tick %d' % (ev.id, self.time.tick))

            def onDestroy(self):
                print('deaths: %d' % self.deaths)
    """,
}
STORY = ['deaths at first: 0', '1 died on tick 8', 'deaths: 1', 'seconds: 2']


@pytest.mark.parametrize('create', [compact.createServer, architect.create_server], ids=['compact', 'plain'])
def test_the_mod_runs_under_either_manager(project, capsys, create):
    with create(project(MOD, name='lava')) as manager:
        manager.tick(20)
    assert capsys.readouterr().out.splitlines() == STORY


def test_the_mod_runs_from_the_command_line(project):
    command = [sys.executable, '-m', 'architect', 'run', project(MOD, name='lava'), '--ticks', '20']
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.stdout.splitlines() == STORY, result.stderr


def test_its_client_runs_none_of_the_server(project):
    folder = project({**MOD, 'conf.py': "MOD_SERVER_MODULES = ['server']"}, name='lava')
    with compact.createClient(folder) as client:
        assert (client.side, client.subsystems) == ('client', [])
