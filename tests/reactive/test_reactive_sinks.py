import pytest

from architect import Component, DeadEntityError, Subsystem, SubsystemClient, field
from architect.testing import connect
from architect.ui import CycleError, Observed, Signal, Sink, computed, effect


@Component(replicate=True)
class Life:
    points: int = 10
    marks: list[str] = field(default_factory=list)


@Subsystem
class Hud:
    can_tick = False

    def on_init(self):
        self.gold, self.seen = Signal(1), []

    @Sink
    def share(self):
        self.each = 10 / self.gold.value

    @Sink()
    def show(self):
        self.seen.append(self.gold.value)


@SubsystemClient
class Bar:
    def __init__(self, observed: Observed):
        self.target, self.seen = Signal(None), []
        self.life = computed(lambda: observed.get(self.target.value, Life))

    @Sink
    def show(self):
        life = self.life.value
        self.seen.append(life and (life.points, *life.marks))


def test_a_sink_runs_after_boot_and_on_each_change_until_its_subsystem_ends(start_manager):
    manager = start_manager(Hud)
    hud = manager.get(Hud)
    hud.gold.value = 2
    manager.remove_subsystem(Hud)
    hud.gold.value = 3
    assert hud.seen == [1, 2]


@pytest.mark.parametrize('step', ['tick', 'render'])
def test_a_later_subsystems_sinks_start_once_with_the_next_tick_or_frame(start_manager, step):
    manager = start_manager()
    hud = manager.add_subsystem(Hud)
    getattr(manager, step)()
    assert hud.seen == [1]
    manager.tick()
    manager.render()
    assert hud.seen == [1]


def test_sinks_start_again_after_a_reset(start_manager):
    manager = start_manager(Hud)
    manager.request_reset()
    manager.tick(2)
    assert manager.get(Hud).seen == [1]


def test_a_sinks_error_is_raised_to_the_writer_after_the_others_have_run(start_manager):
    hud = start_manager(Hud).get(Hud)
    with pytest.raises(ZeroDivisionError) as caught:
        hud.gold.value = 0
    assert caught.value.__notes__ == ['in Hud.share']
    hud.gold.value = 5
    assert (hud.seen, hud.each) == ([1, 0, 5], 2)


def test_under_the_log_policy_the_writer_sees_no_error_of_a_sink_or_an_effect(start_manager, caplog):
    @Subsystem
    class Extra:
        def __init__(self, hud: Hud):
            self.hud = hud

        def on_init(self):
            effect(self.divide)

        def divide(self):
            return 1 / self.hud.gold.value

    hud = start_manager(Hud, Extra, conf={'ON_ERROR': 'log'}).get(Hud)
    hud.gold.value = 0
    hud.gold.value = 5
    assert (hud.seen, hud.each) == ([1, 0, 5], 2)
    assert sorted(record.args[0] for record in caplog.records) == ['Extra.divide', 'Hud.share']


def test_a_cycle_names_its_sink_under_both_policies(start_manager, caplog):
    @Subsystem
    class Runaway:
        def __init__(self):
            self.count = Signal(0)

        @Sink
        def grow(self):
            if self.count.value:
                self.count.value += 1

    with pytest.raises(CycleError, match=r'Runaway.grow \(.*test_reactive_sinks.py:\d+\) keeps changing'):
        start_manager(Runaway).get(Runaway).count.value = 1
    start_manager(Runaway, conf={'ON_ERROR': 'log'}).get(Runaway).count.value = 1
    assert 'CycleError' in caplog.text


def test_a_sink_follows_a_replicated_component(start_manager):
    server, client = start_manager(Life, side='server'), start_manager(Life, Bar, side='client')
    hero = server.world.spawn(life := Life())
    bar = client.get(Bar)
    bar.target.value = hero
    bar.seen.clear()
    cable = connect(server, client)
    cable.tick(5)
    life.points = 7
    cable.tick(5)
    life.marks.append('burn')
    cable.tick(5)
    server.world.despawn(hero)
    cable.tick(5)
    assert bar.seen == [(10,), (7,), (7, 'burn'), None]


def test_a_value_that_a_sink_saw_only_in_mid_tick_does_not_stay(start_manager):
    manager = start_manager(Life)
    hero = manager.world.spawn(life := Life())
    observed, nudge, seen = manager.get(Observed), Signal(0), []
    handle = effect(lambda: seen.append((nudge.value, observed.get(hero, Life).points)))
    life.points = 99
    nudge.value = 1
    life.points = 10
    manager.tick(2)
    assert seen == [(0, 10), (1, 99), (1, 10)]
    handle.cancel()


def test_a_followed_value_that_raises_harms_no_other(start_manager):
    manager = start_manager(Life)
    world, observed, seen = manager.world, manager.get(Observed), []
    hero = world.spawn(Life())
    handles = [
        effect(lambda: observed.value(lambda: world.get(hero, Life).points)),
        effect(lambda: seen.append(observed.value(lambda: len(world)))),
    ]
    world.despawn(hero)
    with pytest.raises(DeadEntityError):
        manager.tick()
    world.spawn()
    manager.tick()
    assert seen == [1, 0, 1]
    assert all(handle.active for handle in handles)


def test_a_sink_follows_a_singleton_while_paused(start_manager):
    @Component(singleton=True)
    class Score:
        points: int = 0

    manager, seen = start_manager(Score), []
    handle = effect(lambda: seen.append(manager.get(Observed).singleton(Score).points))
    manager.time.paused = True
    manager.world.singleton(Score).points = 3
    manager.tick(2)
    assert seen == [0, 3]
    handle.cancel()
