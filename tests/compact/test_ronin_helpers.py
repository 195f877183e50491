import copy

import pytest

import architect
from architect import compact as c


def during_a_call(manager, function):
    future = manager.call_threadsafe(function)
    manager.tick()
    return future.result()


def test_a_listener_edits_the_event_that_everyone_else_sees(start_manager):
    heard = []

    @c.Subsystem
    class Armor(c.ServerSubsystem):
        def onInit(self):
            self.listen('Hit', self.last, priority=-1)
            self.on('Hit', heard.append, isCustomEvent=True, priority=-2)

        @c.EventListener('Hit', isCustomEvent=True, priority=1)
        def halve(self, ev):
            ev.setEvent('damage', ev['damage'] // 2)
            ev.prevent()

        @c.CustomEvent('Hit')
        def tag(self, ev):
            ev.clone().setEvent('damage', 0)
            copy.copy(ev).stop()
            ev.updateEvent({'tag': 'damage' in ev})

        def last(self, ev):
            heard.append(ev)
            ev.stop()

    manager = start_manager(Armor)
    event = manager.events.emit('Hit', {'damage': 8})
    assert (heard, heard[0].dict()) == ([event], {'damage': 4, 'tag': True})
    assert (event.damage, event.stopped, event.prevented, hasattr(event, 'setEvent')) == (4, True, True, False)
    assert manager.get(Armor).unlisten('Hit', manager.get(Armor).last)
    with pytest.raises(KeyError, match="Did you mean 'damage'"):
        heard[0]['damge']
    with pytest.raises(c.UsageError, match="'stop'"):
        heard[0].setEvent('stop', 1)


@pytest.mark.parametrize('kind', [architect.SubsystemManager, c.SubsystemManager], ids=['plain', 'compact'])
def test_the_bus_has_ronins_methods(kind):
    with kind() as manager:
        bus = manager.get(c.SubsystemManager).bus
        assert bus is manager.get(c.CommandBus)
        remove = bus.register('add', lambda n: n + 1)
        for name in ('add', 'other', 'third'):
            bus.register(name, abs)
        assert manager.get(architect.CommandBus).execute('add', -3) == [-2, 3]
        remove()
        bus.clearCommand('other')
        assert (bus.execute('add', -3), bus.hasCommand('add'), bus.hasCommand('other')) == ([3], True, False)
        bus.clearAll()
    assert 'third' not in manager.bus


def test_the_functions_for_components_use_the_running_world(start_manager):
    @c.DefineFields({'hp': c.FieldSchema(5)}, mana=c.FieldSchema(1))
    class Life(c.Component):
        pass

    @c.Component()
    class Wet(c.BaseCompServer):
        turns = 2

    @c.Component(singleton=True)
    class Score(c.BaseCompClient):
        points = 0

    def play():
        first, second = manager.world.spawn(), manager.world.spawn()
        life = c.createComponent(first, Life)
        assert (life.hp, life.mana, c.getOrCreateComponent(first, 'Life') is life) == (5, 1, True)
        assert (c.getComponent(first, [Life, Wet]), c.getComponent(second, Life)) == ([life, None], None)
        c.createComponents(second, Life, Wet)
        assert (c.getEntities(Wet), c.getEntities(), c.hasComponent(second, Life, 'Wet')) == ([2], [1, 2], True)
        assert [c.destroyComponent(first, Life) for _ in range(2)] == [True, False]
        c.removeComponents(second)
        c.getOrCreateSingletonComponent(Score).points = 3
        c.destroySingletonComponent(Score)
        with pytest.raises(c.ComponentError, match="Did you mean 'Life'"):
            c.getOneComponent(first, 'Lif')
        return manager.world.components_of(second), c.getOneSingletonComponent(Score).points

    manager = start_manager(Life, Wet, Score)
    assert during_a_call(manager, play) == ([], 0)
    with pytest.raises(c.DeclarationError, match='names of fields'):
        c.DefineFields(['hp'])


def test_removing_all_components_includes_the_packed_ones(start_manager):
    @c.Component(packed=True)
    class Heat:
        degrees: float = 0.0

    manager = start_manager(Heat)
    entity = manager.world.spawn(Heat())
    during_a_call(manager, lambda: c.removeComponents(entity))
    assert manager.world.components_of(entity) == []


def test_a_query_with_a_target_passes_the_id_first(start_manager):
    seen = []

    class Fuel(c.Component):
        litres = 3

    class Turbo(c.Component):
        boost = 2

    @c.Subsystem
    class Race:
        @c.Query(target='{Fuel}', required=['{Turbo}'], attach_query=True)
        def drive(self, entityId, Fuel, Turbo=None):
            seen.append((entityId, Fuel.litres, Turbo and Turbo.boost))

        @c.Query(target='{Fuel,Turbo}')
        def count(self, entityId):
            seen.append(entityId)

    manager = start_manager(Fuel, Turbo, Race)
    manager.world.spawn(Fuel())
    manager.world.spawn(Fuel(), Turbo())
    manager.get(Race).drive()
    manager.get(Race).count()
    assert seen == [(1, 3, None), (2, 3, 2), 2]


def test_advice_takes_ronins_parameters(start_manager):
    log = []

    @c.Subsystem
    class Pie:
        @c.Internal
        def share(self, people):
            return 12 // people

    @c.Aspect(Pie)
    class Guest:
        @c.Before('share')
        @c.After('share')
        def around(self, target, args, kwargs):
            log.append((type(target), args, kwargs))

        @c.Replace('share')
        def join(self, target, original, args, kwargs):
            return original(target, args[0] + 1)

        @c.AfterReturning('share')
        @c.AfterThrowing('share')
        def outcome(self, target, value, args, kwargs):
            log.append(type(value))

    pie = start_manager(Pie, Guest).get(Pie)
    assert pie.share(2) == 4
    with pytest.raises(ZeroDivisionError):
        pie.share(-1)
    assert log == [(Pie, (2,), {}), int, (Pie, (2,), {}), (Pie, (-1,), {}), ZeroDivisionError, (Pie, (-1,), {})]


@pytest.mark.parametrize(
    'mark',
    [
        c.Plugin(name='tides', ver=[1, 2, 0], author='Ann', desc='The sea', deps=None),
        c.Plugin('tides', [1, 2, 0], 'Ann', 'The sea'),
        c.Plugin('tides', version='1.2.0'),
    ],
)
def test_a_plugin_takes_its_version_in_either_form(start_manager, mark):
    tides = mark(type('Tides', (c.PluginBase,), {}))
    manager = start_manager(tides)
    assert {each['name']: each['version'] for each in manager.describe()['plugins']}['tides'] == '1.2.0'
    assert during_a_call(manager, lambda: (type(c.getPlugin('tides')), c.hasPlugin('moon'))) == (tides, False)


def test_the_conf_can_be_called_and_takes_a_set_of_reloadable_keys(start_manager):
    manager = start_manager(conf={'SPEED': 1, 'HOT_RELOADABLE': {'SPEED'}})
    conf = during_a_call(manager, c.modConf)
    conf.set('SPEED', 2)
    assert (conf('SPEED'), conf('OTHER'), manager.conf['SPEED']) == (2, None, 2)
    with pytest.raises(c.ConfError, match='a list'):
        start_manager(conf={'MOD_MODULES': {'a'}})


def test_the_profiler_and_the_side_are_those_of_the_running_code(start_manager):
    @c.SubsystemClient
    class View:
        def onInit(self):
            self.on_server = c.isServer()
            c.profiler.enable()
            with c.profiler.record('load'):
                pass
            c.profiler.disable()
            self.reports = c.profiler.flush(), c.profiler.snapshot()

    manager = start_manager(View)
    first, second = manager.get(View).reports
    assert (set(first['load']), first['load']['count'], second) == ({'avg_ms', 'max_ms', 'count'}, 1, {})
    assert (manager.get(View).on_server, during_a_call(manager, c.isServer)) == (False, True)


def test_an_error_handler_replaces_the_logging_for_one_object(caplog):
    errors, quiet = [], c.Unreliable()
    quiet.onError(errors.append)
    assert (quiet.tryCall(abs, -1), quiet.tryCall(int, 'x'), caplog.records) == ((1, None), (None, errors[0]), [])
    c.Unreliable().tryCall(int, 'x')
    assert (len(errors), len(caplog.records)) == (1, 1)


def test_a_ref_is_valid_unless_it_holds_none():
    assert (c.Ref(0).isValid(), c.Ref(None).isValid()) == (True, False)


def test_subsystem_is_also_a_base_class_for_either_side(start_manager):
    @c.SubsystemServer
    class Lava(c.Subsystem):
        def onUpdate(self, dt):
            self.seen = self.ticks, self.getManager().getSubsystem(Lava)

    manager = start_manager(Lava, side='server')
    manager.tick(2)
    assert manager.get(Lava).seen == (2, manager.get(Lava))


def test_the_plain_bus_counts_as_compacts_but_not_as_a_subclass_of_that():
    class Own(c.CommandBus):
        pass

    bus = architect.SubsystemManager().bus
    assert isinstance(bus, c.CommandBus)
    assert not isinstance(bus, Own)
    assert not isinstance(object(), c.CommandBus)
