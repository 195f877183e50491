"""The pace, the timeline, plots and watches."""

import gc
import random
import tracemalloc
from itertools import pairwise

import pytest

from architect import (
    Async,
    Component,
    Event,
    EventListener,
    Query,
    Sched,
    Subsystem,
    SubsystemManager,
    field,
    wait,
)
from architect.base.runner import Runner
from architect.inspector import Inspector, open_inspector, timeline
from architect.inspector.edits import Edits
from architect.persistent import Checkpoint, Checkpointed, restore, snapshot
from architect.remote import Joined, Rpc


@Component
class Health:
    hp: int = 100
    scars: list[int] = field(default_factory=list)


@Component(packed=True)
class Heat:
    degrees: float = 0.0


class Burned(Event):
    entity: int


@Subsystem
class Lava:
    def __init__(self, manager: SubsystemManager):
        self.manager = manager

    def on_ready(self):
        self.manager.world.spawn(Health(), Heat())

    @Sched.Tick()
    @Query(Health)
    def burn(self, entity, health):
        health.hp -= 1
        if self.manager.time.tick % 5 == 0:
            self.manager.events.emit(Burned(entity))
            health.hp -= self.manager.random.randrange(1, 9)

    @EventListener()
    def scar(self, event: Burned):
        health = self.manager.world.get(event.entity, Health)
        health.hp -= 10
        health.scars.append(self.manager.time.tick)


HP = {'entity': 1, 'component': 'Health', 'field': 'hp'}


@pytest.fixture(autouse=True)
def cheap_checkpoints(monkeypatch):
    """A collection in the middle of a checkpoint would use up the time budget, and leave gaps in the timeline."""
    monkeypatch.setattr(timeline, '_MOST_CREDIT', 60)


def test_pause_step_and_speed_set_the_pace(inspected):
    manager, ask = inspected(Lava)
    assert ask('pause')['held']
    manager.advance(1)
    ask('step', ticks=3)
    ask.until(lambda: not ask('status')['steps_left'])
    assert manager.time.tick == 3
    assert (ask('speed', speed=2)['speed'], ask('resume')['held']) == (2, False)
    manager.advance(0.1)
    assert manager.time.tick == 7
    assert 'bad_request' in ask.error('speed', speed=0)
    assert 'bad_request' in ask.error('speed', speed=float('nan'))
    ask('pause')
    ask.inspector.close()
    assert (manager.pace.held, manager.pace.speed) == (False, 1)


def test_any_scrubs_steps_and_edits_land_on_the_state_that_the_tick_had(inspected):
    manager, ask = inspected(Lava)
    rng, states = random.Random(1), {0: snapshot(manager)}
    for _ in range(80):
        action = rng.choice(['tick', 'tick', 'scrub', 'scrub', 'scrub', 'edit', 'refused'])
        if action == 'scrub':
            if manager.time.tick == max(states):
                states[manager.time.tick] = snapshot(manager)  # an edit since the tick is kept too
            tick = rng.choice(list(states))
            status = ask('scrub', tick=tick)
            assert (status['tick'], status['held'], status['timeline']['last']) == (tick, True, max(states))
            assert snapshot(manager) == states[tick]
        elif action == 'refused':
            ask.error('set', **HP, text='much')
            ask('command', line='help')
        else:
            states = {tick: state for tick, state in states.items() if tick <= manager.time.tick}
            if action == 'edit':
                ask('spawn', components={'Health': {'hp': rng.randrange(50)}})
            for _ in range(rng.randrange(1, 6) if action == 'tick' else 0):
                manager.tick()
                states[manager.time.tick] = snapshot(manager)
        assert ask('timeline')['ticks'] == sorted(states)


def test_the_timeline_keeps_a_minute(inspected):
    manager, ask = inspected(Lava, conf={'TICK_RATE': 2})
    manager.tick(300)
    assert ask('timeline')['ticks'] == list(range(180, 301))
    assert ask('scrub', tick=-5)['tick'] == 180


def test_a_full_timeline_is_thinned_out_evenly(inspected, monkeypatch):
    monkeypatch.setattr(timeline, 'MOST_BYTES', 1_000_000)
    manager, ask = inspected(Lava, conf={'TICK_RATE': 10})
    manager.tick(1000)
    kept = ask('timeline')
    gaps = [later - earlier for earlier, later in pairwise(kept['ticks'])]
    assert 800_000 < kept['bytes'] <= 1_000_000
    assert sum(gaps) > 500
    assert max(gaps) < 3 * sum(gaps) / len(gaps)


@pytest.mark.parametrize('make', [lambda: Health(scars=[1, 2]), Heat])
def test_the_size_of_a_checkpoint_is_estimated_within_a_factor_of_two(make):
    with SubsystemManager() as manager:
        manager.world.spawn_many(3000, make())
        Checkpoint(manager)
        gc.collect()
        tracemalloc.start()
        checkpoint = Checkpoint(manager)
        used = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    assert used / 2 < checkpoint.size < used * 2


def test_without_a_page_few_checkpoints_are_taken_and_nothing_is_probed(script, monkeypatch):
    taken = []
    monkeypatch.setattr(timeline, 'Checkpoint', lambda manager: taken.append(1) or Checkpoint(manager))
    with SubsystemManager(Lava) as manager:
        ask, runner = script(open_inspector(manager).url, manager), manager.get(Runner)
        ask('watch', **HP)
        ask.socket.close()
        ask.until(lambda: manager.advance(0) or runner.probe is None)
        taken.clear()
        manager.tick(2000)
        assert (len(taken) <= 16, runner.event_observers) == (True, ())


@pytest.mark.parametrize('jump', ['load', 'reset', 'reload', 'subsystem'])
def test_no_checkpoint_outlives_a_change_that_it_cannot_undo(inspected, jump):
    manager, ask = inspected(Lava)
    manager.tick(5)
    saved, generation = snapshot(manager), ask('status')['generation']
    manager.tick(5)
    ask('scrub', tick=7)
    if jump == 'load':
        restore(manager, saved)
    elif jump == 'reset':
        manager.request_reset()
        manager.advance(0)
    elif jump == 'reload':
        manager.RELOADED.emit(manager)
    else:
        manager.remove_subsystem(Lava)
    state = snapshot(manager)
    status = ask('scrub', tick=0)
    assert (snapshot(manager), ask('timeline')['ticks']) == (state, [manager.time.tick])
    assert (status['generation'] != generation) == (jump == 'reload')


@pytest.mark.parametrize(('on_rewind', 'first'), [(None, 1), (lambda tick: None, 0)], ids=['game', 'replay'])
def test_only_a_replay_rewinds_to_before_the_own_player_joined(script, on_rewind, first):
    @Subsystem
    class Door:
        @EventListener()
        def welcome(self, event: Joined):
            event.caller.entity = manager.world.spawn(Health())

    with Inspector() as inspector, SubsystemManager(Door) as manager:
        inspector.add_replay(manager, on_rewind) if on_rewind else inspector.add(manager)
        ask, rpc = script(inspector.url, manager), manager.get(Rpc)
        ask('status')
        manager.tick(3)
        assert ask('scrub', tick=0)['tick'] == first
        assert on_rewind or rpc.callers[0].entity in manager.world


@pytest.mark.parametrize(('side', 'words'), [('server', 'A server'), ('client', 'A client'), ('both', 'recorded')])
def test_where_rewinding_is_disabled_it_says_why(inspected, side, words):
    manager, ask = inspected(Health, side=side)
    manager.get(Edits).no_rewind = 'It is being recorded.'
    manager.tick(3)
    status = ask('status')
    assert (words in status['disabled']['rewind'], status['timeline'], ask('timeline')['ticks']) == (True, None, [])
    assert ask.error('scrub', tick=1) == f'disabled: {status["disabled"]["rewind"]}'
    assert not manager.pace.held


def test_a_checkpoint_that_fails_disables_rewinding_and_not_the_game(inspected):
    @Subsystem
    @Checkpointed('missing')
    class Broken:
        pass

    manager, ask = inspected(Broken)
    manager.tick(2)
    assert 'no such attribute' in ask('status')['disabled']['rewind']


def test_a_replay_cannot_be_edited_but_can_be_scrubbed_and_replaced(script):
    rewinds = []
    with Inspector() as inspector, SubsystemManager(Lava) as first, SubsystemManager(Lava) as second:
        inspector.add_replay(first, rewinds.append)
        ask = script(inspector.url, first)
        generation = ask('status')['generation']
        first.tick(4)
        for refusal in ask.error('set', **HP, value=1), ask.error('command', line='help'):
            assert refusal.startswith("disabled: A replay can't be edited")
        ask('scrub', tick=2)
        assert rewinds == [2]
        inspector.add(second)
        first.stop()
        ask.manager = second
        status = ask('status', game='game')
        assert (status['tick'], status['generation'] != generation, ask.pushes) == (0, True, [])
        inspector.remove('game')
        assert (ask('games'), ask.error('status')) == ([], 'no_game: No game is running.')


def changes(ask):
    return [(each['tick'], each['by'], each['old'], each['new']) for each in ask('watches')[0]['changes']]


def test_a_watch_blames_the_innermost_call(inspected):
    manager, ask = inspected(Lava)
    manager.tick(4)
    ask('watch', **HP)
    manager.tick()
    left = manager.world.get(1, Health).hp
    manager.world.get(1, Health).hp = 1
    ask('set', **HP, value=2)
    ask('despawn', entity=1)
    assert changes(ask) == [
        (5, 'Lava.burn', '96', '95'),
        (5, 'Lava.scar', '95', '85'),
        (5, 'Lava.burn', '85', str(left)),
        (5, '(between ticks)', str(left), '1'),
        (5, '(inspector)', '1', '2'),
        (5, '(inspector)', '2', '(absent)'),
    ]
    ask('unwatch', watch=1)
    assert ask('watches') == []


def test_a_watch_pauses_on_a_change_inside_a_list_and_follows_a_rewind(inspected):
    manager, ask = inspected(Lava, conf={'MAX_CATCH_UP': 100})
    watch = ask('watch', entity=1, component='Health', field='scars', pause=True)['id']
    manager.advance(1)
    assert (manager.time.tick, ask('status')['paused_by']) == (5, watch)
    ask('scrub', tick=2)
    assert changes(ask) == [(5, 'Lava.scar', '[]', '[5]')]
    manager.tick()
    assert changes(ask) == []


def test_a_watch_that_was_closed_is_not_blamed_for_a_later_pause(inspected):
    manager, ask = inspected(Lava)
    watch = ask('watch', **HP, pause=True)['id']
    manager.tick()
    ask('unwatch', watch=watch)
    ask('resume')
    assert ask('pause')['paused_by'] is None


def test_a_watch_sees_a_batch_and_a_timer(inspected):
    @Subsystem
    class Sun:
        @Sched.Tick()
        @Query(Heat, batch=True)
        def warm(self, heat):
            heat.degrees += 1

        def cool(self):
            manager.world.get(1, Heat).degrees = 0

    manager, ask = inspected(Lava, Sun)
    ask('watch', entity=1, component='Heat', field='degrees')
    manager.tick_sched.run_timeout(manager.get(Sun).cool, ticks=2)
    manager.tick(2)
    assert [change[1] for change in changes(ask)] == ['Sun.warm', 'Sun.cool', 'Sun.warm']


def test_a_plot_follows_a_rewind_and_is_bounded(inspected):
    manager, ask = inspected(Lava)
    assert ask('plot', **HP) == ask('plot', **HP)
    manager.tick(4)
    ask('scrub', tick=1)
    ask('remove', entity=1, component='Health')
    manager.tick()
    (plot,) = ask('plots')
    assert (plot['ticks'], plot['series']) == ([0, 1, 2], [[100, 99, None]])
    manager.tick(700)
    assert len(ask('plots')[0]['ticks']) == len(ask('ticks')['ms']) == 600
    entities = [manager.world.spawn(Health()) for _ in range(8)]
    assert 'Watch it instead' in ask.error('plot', **HP | {'entity': entities[0], 'field': 'scars'})
    assert ['error' in ask.exchange('plot', **HP | {'entity': each}) for each in entities] == [False] * 7 + [True]


def test_a_coroutine_that_a_rewind_cancels_is_named_among_the_errors(inspected):
    @Subsystem
    class Waves:
        @Async
        async def on_ready(self):
            while True:
                await wait()

    manager, ask = inspected(Waves)
    manager.tick(5)
    ask('scrub', tick=1)
    (error,) = ask('errors')
    assert (error['where'], 'Waves.on_ready' in error['message']) == ('The rewind', True)
