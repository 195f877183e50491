from contextlib import suppress

import pytest

from architect import (
    Component,
    DeclarationError,
    EventListener,
    Plugin,
    PluginBase,
    Sched,
    ServerSubsystem,
    Service,
    ServiceError,
    Subsystem,
    SubsystemClient,
    SubsystemManager,
    SubsystemServer,
    UsageError,
    World,
    create_client,
    create_server,
)


def recorder(name, log, fails=None):
    """A subsystem that logs each step of its life, and raises in the step `fails`."""

    def step(hook):
        def record(self):
            log.append(f'{name}.{hook}')
            if hook == fails:
                raise KeyError(name)

        return record

    return Subsystem(type(name, (), {hook: step(hook) for hook in ('__init__', 'on_init', 'on_ready', 'on_destroy')}))


def test_boot_and_stop_run_in_the_documented_order():
    log = []

    @Plugin('extra')
    class Extra(PluginBase):
        def on_attach(self, manager):
            log.append('Extra.on_attach')

        def on_ready(self, manager):
            log.append('Extra.on_ready')

        def on_destroy(self):
            log.append('Extra.on_destroy')

    manager = SubsystemManager(recorder('A', log), recorder('B', log), Extra)
    for name in ('INITIALIZED', 'PRELOADED', 'STOPPING'):
        getattr(manager, name).on(lambda sender, name=name: log.append(name if sender is manager else sender))
    with manager:
        assert manager.running
    manager.stop()
    assert ' '.join(log) == (
        'INITIALIZED Extra.on_attach A.__init__ B.__init__ A.on_init B.on_init A.on_ready B.on_ready '
        'Extra.on_ready PRELOADED STOPPING B.on_destroy A.on_destroy Extra.on_destroy'
    )


@pytest.mark.parametrize('policy', ['raise', 'log'])
@pytest.mark.parametrize(('step', 'destroyed'), [('__init__', ''), ('on_init', 'A'), ('on_ready', 'BA')])
def test_a_failed_boot_undoes_what_it_had_done(policy, step, destroyed):
    log = []

    @Subsystem
    class Early(ServerSubsystem):
        def __init__(self):
            self.world.spawn()
            self.events.on('Ping', log.append)
            self.manager.tick_sched.add_task(log.append)

    manager = SubsystemManager(Early, recorder('A', log), recorder('B', log, step), conf={'ON_ERROR': policy})
    mine = manager.world.spawn()
    with pytest.raises(KeyError):
        manager.start()
    assert ''.join(entry[0] for entry in log if entry.endswith('on_destroy')) == destroyed
    assert list(manager.world) == [mine]
    assert (manager.running, manager.subsystems, manager.tick_sched.tasks()) == (False, [], [])
    assert len(manager.events.chain('Ping')) == 0


def test_every_on_destroy_runs_though_some_raise():
    log = []
    classes = recorder('A', log), recorder('B', log, 'on_destroy'), recorder('C', log, 'on_destroy')
    manager = SubsystemManager(*classes).start()
    with pytest.raises(KeyError, match='C') as caught:
        manager.stop()
    assert log[-3:] == ['C.on_destroy', 'B.on_destroy', 'A.on_destroy']
    assert caught.value.__notes__ == ['in C.on_destroy', "Also raised: KeyError('B')"]


def test_asking_for_a_destroyed_subsystem_does_not_build_it_again():
    log = []
    later = recorder('Later', log)

    @Subsystem
    class First(ServerSubsystem):
        def on_destroy(self):
            with suppress(ServiceError):
                self.manager.get(later)

    SubsystemManager(First, later).start().stop()
    assert log.count('Later.__init__') == 1


@pytest.mark.parametrize('action', ['tick', 'run', 'render', 'advance', 'get'])
def test_a_manager_that_is_not_running_says_so(action):
    idle = recorder('Idle', [])
    manager = SubsystemManager(idle)
    argument = idle if action == 'get' else 1
    with pytest.raises(UsageError, match=r'is new\.\n  Call start'):
        getattr(manager, action)(argument)
    manager.start().stop()
    with pytest.raises(UsageError, match='is stopped'):
        getattr(manager, action)(argument)
    with pytest.raises(UsageError, match='starts once'):
        manager.start()


@pytest.mark.parametrize('options', [{'side': 'left'}, {'services': [int]}])
def test_a_bad_argument_to_the_manager_is_refused(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        SubsystemManager(**options)


def test_each_side_builds_its_own_subsystems():
    classes = [
        Subsystem()(type('Shared', (), {'side': 'left'})),
        SubsystemServer(type('Rules', (), {})),
        SubsystemClient(type('Hud', (), {})),
        Subsystem(type('Based', (ServerSubsystem,), {'side': 'left'})),
    ]

    def names(manager):
        with manager:
            return [type(each).__name__ for each in manager.subsystems]

    assert names(create_server(None, *classes)) == ['Shared', 'Rules', 'Based']
    assert names(create_client(None, *classes)) == ['Shared', 'Hud']
    assert names(SubsystemManager(*classes)) == ['Shared', 'Rules', 'Hud', 'Based']
    with pytest.raises(UsageError, match='other side'):
        create_client().add_subsystem(classes[1])
    with pytest.raises(DeclarationError, match='other side'):
        SubsystemClient(type('Torn', (ServerSubsystem,), {}))


@pytest.mark.parametrize('method', ['request_stop', 'stop'])
def test_stopping_from_a_task_waits_for_the_end_of_the_tick(method):
    log = []

    @Subsystem
    class Quitter(ServerSubsystem):
        def on_update(self):
            if self.time.tick == 2:
                getattr(self.manager, method)()

        @Sched.Tick('AfterUpdate')
        def late(self):
            log.append(self.time.tick)

        def on_destroy(self):
            log.append('end')

    for drive in (lambda m: m.tick(9), lambda m: m.run(), lambda m: m.advance(0.25)):
        log.clear()
        manager = SubsystemManager(Quitter).start()
        drive(manager)
        assert log == [1, 2, 'end']
        assert not manager.running


def test_a_reset_gives_an_empty_world_and_new_subsystems_and_keeps_services():
    @Component(singleton=True)
    class Score:
        points: int = 0

    @Service
    class Tally:
        pings = 0

    @Subsystem
    class Match:
        def __init__(self, world: World, tally: Tally, score: Score):
            self.ball, self.tally, self.score = world.spawn(), tally, score

        @EventListener('Ping')
        def count(self):
            self.tally.pings += 1

    with SubsystemManager(Match) as manager:
        old = manager.get(Match)
        old.score.points = 3
        manager.request_reset()
        assert manager.get(Match) is old
        manager.tick()
        new = manager.get(Match)
        manager.events.emit('Ping')
        assert list(manager.world) == [new.ball] != [old.ball]
        assert (new.tally is old.tally, new.tally.pings, new.score.points) == (True, 1, 0)


def test_a_subsystem_may_add_a_helper_and_remove_it_across_resets():
    log = []
    helper = recorder('Helper', log)

    @Subsystem
    class Boss(ServerSubsystem):
        def on_init(self):
            self.manager.add_subsystem(helper)

        def on_destroy(self):
            self.manager.remove_subsystem(helper)

    with SubsystemManager(Boss) as manager:
        manager.request_reset()
        manager.tick()
        assert [type(each) for each in manager.subsystems] == [Boss, helper]
    assert log.count('Helper.on_init') == log.count('Helper.on_destroy') == 2


def test_a_failed_add_takes_its_helpers_with_it_and_leaves_the_rest():
    old, helper = recorder('Old', []), recorder('Helper', [])

    @Subsystem
    class Boss(ServerSubsystem):
        def on_init(self):
            self.manager.add_subsystem(helper)
            raise KeyError

    with SubsystemManager(old) as manager:
        with pytest.raises(KeyError):
            manager.add_subsystem(Boss)
        assert [type(each) for each in manager.subsystems] == [old]


def test_a_failed_reset_stops_the_manager():
    @Subsystem
    class Once(ServerSubsystem):
        def on_init(self):
            if self.time.tick:
                raise KeyError

    manager = SubsystemManager(Once).start()
    manager.request_reset()
    with pytest.raises(KeyError):
        manager.tick()
    assert not manager.running


def test_a_stop_beats_a_reset():
    manager = SubsystemManager().start()
    manager.request_stop()
    manager.request_reset()
    manager.tick()
    assert not manager.running


def test_a_stop_between_ticks_drops_a_requested_reset():
    manager = SubsystemManager().start()
    entity = manager.world.spawn()
    manager.request_reset()
    manager.call_threadsafe(manager.stop)
    manager.tick()
    assert (manager.running, list(manager.world)) == (False, [entity])


def test_get_instance_is_the_manager_whose_call_is_running():
    seen = []
    with SubsystemManager() as outer, SubsystemManager() as inner:

        def note(_):
            seen.append(SubsystemManager.get_instance())

        inner.events.on('Ping', note)
        outer.tick_sched.add_task(lambda dt: note(inner.events.emit('Ping')))
        outer.tick()
        assert seen == [inner, outer]
        with pytest.raises(UsageError, match='No manager'):
            SubsystemManager.get_instance()


def test_a_game_that_paused_at_its_end_restarts_unpaused(start_manager):
    manager = start_manager()
    manager.time.paused = True
    manager.request_reset()
    manager.tick(3)
    assert (manager.time.paused, manager.time.tick) == (False, 2)


def test_a_world_without_a_manager_has_no_instance_in_its_observers():
    @Component
    class Torch: ...

    world = World()
    world.on_add(Torch, lambda entity, torch: SubsystemManager.get_instance())
    with pytest.raises(UsageError, match='No manager is running'):
        world.spawn(Torch())
