import copy

import pytest

from architect import (
    Component,
    DeclarationError,
    Entity,
    Event,
    PluginError,
    Query,
    Sched,
    Service,
    Subsystem,
    SubsystemManager,
    UsageError,
    World,
    changed,
)
from architect.fsm import StateNode, StateTree
from architect.level import DataError, Templates
from architect.persistent import restore, snapshot
from architect.plugins.fsm import DefineTree, EntityState, StateMachine, StateMachines

CONF = {'PLUGINS': ['$vendor.fsm']}


@Component
class Body:
    pass


class Hit(Event):
    target: Entity


class Alarm(Event):
    pass


@Service
class Journal(list):
    def __init__(self):
        super().__init__()


class Logged(EntityState):
    def enter(self):
        self.note('+')

    def exit(self):
        self.note('-')

    def update(self, dt):
        self.context['time'] = self.context.get('time', 0) + dt

    def note(self, sign):
        assert self.world.has(self.entity, Body)
        self.manager.get(Journal).append(f'{sign}{self.name}{self.entity}')


class Dead(Logged):
    def enter(self):
        super().enter()
        self.world.despawn(self.entity)


@Subsystem
class Guards:
    @DefineTree('guard')
    def guard(self):
        patrol = Logged('patrol', on={Hit: 'flee', Alarm: 'flee', 'scare': 'flee'})
        return StateTree([Logged('alive', [patrol, Logged('flee')]), Dead('dead')], context={'speed': 1})


@pytest.fixture
def manager():
    with SubsystemManager(Guards, conf=CONF) as manager:
        yield manager


def guards(manager, count):
    made = [manager.world.spawn(Body(), StateMachine('guard')) for _ in range(count)]
    manager.tick()
    manager.get(Journal).clear()
    return made


def states(manager):
    return [machine.path.removeprefix('alive/') for _, machine in manager.world.query(StateMachine)]


def test_each_entity_runs_a_tree_of_its_own(manager):
    first, second = guards(manager, 2)
    manager.get(StateMachines).tree_of(second).go_to('flee')
    manager.tick(19)
    assert states(manager) == ['patrol', 'flee']
    assert manager.get(StateMachines).tree_of(first)['alive'].context['time'] == pytest.approx(1)


@pytest.mark.parametrize(
    'end',
    [
        lambda world, guard: world.despawn(guard),
        lambda world, guard: world.remove(guard, StateMachine),
        lambda world, guard: world.add(guard, StateMachine('guard', stopped=True)),
        lambda world, guard: world.clear(),
    ],
)
def test_a_tree_exits_while_its_entity_is_whole_and_hears_no_more(manager, end):
    (guard,) = guards(manager, 1)
    end(manager.world, guard)
    manager.events.emit(Hit(guard))
    manager.tick()
    assert manager.get(Journal) == ['-patrol1', '-alive1']
    assert len(manager.events.chain(Hit)) == len(states(manager))


def test_a_state_may_despawn_its_own_entity(manager):
    (guard,) = guards(manager, 1)
    manager.get(StateMachines).tree_of(guard).go_to('dead')
    assert manager.get(Journal) == ['-patrol1', '-alive1', '+dead1', '-dead1']
    assert guard not in manager.world


def test_a_removed_component_starts_again_on_another_entity(manager):
    (guard,) = guards(manager, 1)
    manager.world.spawn(Body(), manager.world.remove(guard, StateMachine))
    manager.tick()
    assert manager.get(Journal)[-2:] == ['+alive2', '+patrol2']


@pytest.mark.parametrize(
    ('emit', 'expected'),
    [
        (lambda events, guard: events.emit(Hit(guard)), ['patrol', 'flee']),
        (lambda events, guard: events.emit('scare', {'entity': guard}), ['patrol', 'flee']),
        (lambda events, guard: events.emit('scare', {'entity': 99}), ['patrol', 'patrol']),
        (lambda events, guard: events.emit(Alarm()), ['flee', 'flee']),
        (lambda events, guard: events.emit('scare'), ['flee', 'flee']),
    ],
)
def test_an_event_reaches_its_entitys_tree_or_else_all(manager, emit, expected):
    emit(manager.events, guards(manager, 2)[1])
    assert states(manager) == expected


def test_an_event_before_the_first_tick_is_not_lost(manager):
    manager.events.emit(Hit(manager.world.spawn(Body(), StateMachine('guard'))))
    assert states(manager) == ['flee']


def test_a_prevented_event_moves_no_tree(manager):
    (guard,) = guards(manager, 1)
    manager.events.on(Hit, lambda event: event.prevent(), priority=-100)
    manager.events.emit(Hit(guard))
    assert states(manager) == ['patrol']


def test_a_tree_outlives_the_subsystem_that_spawned_it_during_boot_or_after():
    @Subsystem
    class Spawner:
        def __init__(self, world: World):
            self.world = world
            world.spawn(Body(), StateMachine('guard'))

        def on_ready(self):
            self.world.spawn(Body(), StateMachine('guard'))

    with SubsystemManager(Spawner, Guards, conf=CONF) as manager:
        manager.remove_subsystem(Spawner)
        for guard in manager.world:
            manager.events.emit(Hit(guard))
        assert states(manager) == ['flee', 'flee']


def test_a_saved_machine_carries_on_in_another_manager_with_no_enter(manager):
    (guard,) = guards(manager, 1)
    manager.events.emit(Hit(guard))
    manager.tick(10)
    with SubsystemManager(Guards, conf=CONF) as other:
        restore(other, snapshot(manager))
        other.tick(10)
        manager.tick(10)
        assert other.get(Journal) == []
        assert other.world.get(guard, StateMachine) == manager.world.get(guard, StateMachine)


def test_a_file_names_the_tree_and_overrides_its_context(manager, tmp_path):
    (tmp_path / 'guard.yaml').write_text('guard: {components: StateMachine, tree: guard, context: {speed: 3}}')
    manager.get(Templates).load(tmp_path)
    guard = manager.get(Templates).spawn('guard', Body())
    assert manager.get(StateMachines).tree_of(guard)['flee'].context['speed'] == 3


def test_a_templates_unknown_tree_stops_the_boot_unless_it_may_be_the_other_sides(start_manager, tmp_path):
    (tmp_path / 'guard.yaml').write_text('guard: {components: StateMachine, tree: gaurd}')
    conf = CONF | {'TEMPLATES': [str(tmp_path)]}
    with pytest.raises(DataError, match=r"guard.yaml:1: .*'gaurd', which is not defined.\s+Did you mean 'guard'"):
        start_manager(Guards, conf=conf)
    assert start_manager(conf=conf, side='client').running


def test_a_copy_runs_apart_from_its_original(manager):
    (guard,) = guards(manager, 1)
    twin = manager.world.spawn(Body(), copy.deepcopy(manager.world.get(guard, StateMachine)))
    manager.events.emit(Hit(twin))
    assert states(manager) == ['patrol', 'flee']


def test_changed_sees_a_transition():
    seen = []

    @Subsystem
    class Doors:
        @DefineTree('door')
        def door(self):
            return StateTree([StateNode('shut', on={Alarm: 'open'}), StateNode('open')])

        @Sched.Tick()
        @Query(changed(StateMachine))
        def watch(self, machine):
            seen.append(machine.path)

    with SubsystemManager(Doors, conf=CONF) as manager:
        manager.world.spawn(StateMachine('door'))
        manager.tick(3)
        manager.events.emit(Alarm())
        manager.tick(3)
    assert seen == ['shut', 'open']


def test_a_reset_exits_the_trees_and_new_ones_run(manager):
    guards(manager, 1)
    log = manager.get(Journal)
    manager.request_reset()
    manager.tick()
    assert log == ['-patrol1', '-alive1']
    guards(manager, 1)
    manager.events.emit(Alarm())
    assert states(manager) == ['flee']


def test_under_the_log_policy_one_failing_tree_spares_the_others(caplog):
    with SubsystemManager(Guards, conf={**CONF, 'ON_ERROR': 'log'}) as manager:
        manager.world.remove(guards(manager, 2)[0], Body)
        manager.events.emit(Alarm())
        assert states(manager) == ['flee', 'flee']
    assert 'on entity 1' in caplog.text


def test_misuse_of_the_component_is_explained(manager):
    (guard,) = guards(manager, 1)
    machine = manager.world.get(guard, StateMachine)
    with pytest.raises(UsageError, match="Did you mean 'guard'"):
        manager.world.spawn(StateMachine('gaurd'))
    with pytest.raises(UsageError, match='share one StateMachine'):
        manager.world.spawn(machine)
    machine.tree = 'thief'
    with pytest.raises(UsageError, match='To change trees'):
        manager.get(StateMachines).tree_of(guard)
    with pytest.raises(UsageError, match='has no entity'):
        StateTree([Logged()]).start()
    with SubsystemManager() as plain, pytest.raises(PluginError, match=r'\$vendor.fsm'):
        plain.world.spawn(StateMachine('guard'))


def test_a_bad_definition_is_explained():
    shared = StateTree([StateNode()])

    @Subsystem
    class Bad:
        @DefineTree('guard')
        def nothing(self, entity):
            return entity

        @DefineTree('shared')
        def same(self):
            return shared

    with pytest.raises(DeclarationError, match=r'Bad.nothing.*and so does Guards.guard'):
        SubsystemManager(Guards, Bad, conf=CONF).start()
    with SubsystemManager(Bad, conf=CONF) as manager:
        with pytest.raises(DeclarationError, match='must return a StateTree, not 1'):
            manager.world.spawn(StateMachine('guard'))
        manager.world.spawn(StateMachine('shared'))
        with pytest.raises(DeclarationError, match='in use'):
            manager.world.spawn(StateMachine('shared'))
