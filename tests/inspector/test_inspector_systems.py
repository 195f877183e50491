"""Systems, logs, conf keys, commands and players."""

import pytest

from architect import (
    Async,
    Command,
    CommandError,
    Component,
    Event,
    EventListener,
    Query,
    Sched,
    Subsystem,
    SubsystemManager,
    wait,
    wait_for,
)
from architect.host import join, listen
from architect.remote import Remote, Rpc


@Component
class Fuel:
    left: int = 0


class Rang(Event):
    times: list[int]


@Subsystem
class Clock:
    def __init__(self, manager: SubsystemManager):
        self.manager, self.log = manager, []

    def on_ready(self):
        self.manager.world.spawn(Fuel())
        self.manager.tick_sched.run_interval(self.chime, ticks=1)

    @Sched.Tick()
    @Query(Fuel)
    def burn(self, fuel):
        self.log.append('task')

    @Sched.Fixed(0.05)
    def fixed(self):
        self.log.append('fixed')

    def chime(self):
        self.log.append('timer')

    @EventListener()
    def hear(self, event: Rang):
        self.log.append('listener')

    @Remote
    def read(self) -> str:
        return 'noon'

    @Command
    @Async
    async def later(self, divisor: int = 1):
        await wait()
        await wait_for(Rang)
        return 6 // divisor

    @Command
    def refuse(self):
        raise CommandError('No.')


def test_the_schedule_has_each_tasks_time_query_and_matches(inspected):
    manager, ask = inspected(Clock)
    manager.tick(2)
    systems = ask('systems')
    tasks = {task['name']: task | entry for entry in systems['schedule'] for task in entry['tasks']}
    burn = tasks['Clock.burn']
    assert (burn['phase'], burn['query'], burn['matches'], burn['subsystem']) == ('Update', '<Fuel>', 1, 'Clock')
    assert (burn['ms'] > 0, tasks['Clock.fixed']['period'], systems['plugins'][0]['name']) == (True, 0.05, 'event')
    manager.world.spawn(Fuel())
    manager.render_sched.add_task(print)
    schedule = ask('systems')['schedule']
    assert [task['matches'] for task in schedule[0]['tasks'] if task['query']] == [2]
    assert (schedule[-1]['tasks'][0]['name'], ask('ticks')['ticks']) == ('print', [1, 2])


@pytest.mark.parametrize('later_probe', [False, True])
def test_a_subsystem_that_is_off_still_finishes_what_others_wait_for(inspected, later_probe):
    manager, ask = inspected(Clock)
    log = manager.get(Clock).log
    ask('switch', subsystem='Clock', on=False)
    if later_probe:
        manager.profiler.enable()
    assert not ask('command', line='later 2')['done']
    answer = manager.get(Rpc).invoke(Clock.read)
    manager.tick(2)
    manager.events.emit(Rang([]))
    assert (log, answer.result(), ask('commands')['runs'][0]['text']) == ([], 'noon', '3')
    assert [each['on'] for each in ask('systems')['subsystems'] if each['name'] == 'Clock'] == [False]
    ask('switch', subsystem='Clock', on=True)
    manager.tick()
    manager.events.emit(Rang([]))
    assert sorted(log) == ['fixed', 'listener', 'task', 'timer']
    assert "Did you mean 'Clock'?" in ask.error('switch', subsystem='Clok', on=False)


def test_commands_are_listed_and_their_failures_are_shown(inspected):
    manager, ask = inspected(Clock)
    assert 'later [divisor=1]' in [each['usage'] for each in ask('commands')['commands']]
    assert ask('command', line='refuse')['error'] == 'No.'
    ask('command', line='later 0')
    manager.tick()
    manager.events.emit(Rang([]))
    assert 'ZeroDivisionError' in ask('commands')['runs'][1]['error']


def test_events_are_logged_as_they_were_and_a_flood_hides_no_other(inspected):
    manager, ask = inspected(Clock)
    manager.events.emit(Rang([1])).times.append(2)
    for number in range(5000):
        manager.events.emit('Dripped', {'number': number})
    found = ask('events', hide=['Dripped'])
    assert [(row['name'], row['text']) for row in found['rows']] == [('Rang', 'times=[1]')]
    assert found['counts'] == {'Rang': 1, 'Dripped': 5000}
    assert [row['text'] for row in ask('events', filter='NUMBER=4', limit=2)['rows']] == ['number=48', 'number=49']
    assert ask('events', after=found['last'])['rows'] == []


def test_errors_are_kept_with_no_page_open_and_repeats_are_counted(inspected, script):
    manager, ask = inspected(conf={'ON_ERROR': 'log'})
    ask.socket.close()
    manager.tick_sched.add_task(lambda dt: {}['key'])
    manager.tick(30)
    ask = script(ask.inspector.url, manager)
    (error,) = ask('errors')
    assert (error['type'], error['count'], error['first_tick'], error['last_tick']) == ('KeyError', 30, 1, 30)
    assert ("{}['key']" in error['traceback'], ask('status')['errors']) == (True, 30)


def test_an_error_that_passes_through_several_calls_counts_once(inspected):
    def ring(dt):
        manager.events.emit(Rang([]))

    def fail(event):
        raise KeyError

    manager, ask = inspected()
    task = manager.tick_sched.add_task(ring)
    manager.events.on(Rang, fail)
    with pytest.raises(KeyError):
        manager.tick()
    task.cancel()
    manager.tick()
    assert [(error['where'], error['count']) for error in ask('errors')] == [('fail', 1)]


def test_hot_conf_keys_keep_their_types(inspected):
    hot = {'GRAVITY': 9, 'MOTD': 'hi', 'GOD': False, 'SIZE': (1, 2)}
    manager, ask = inspected(conf={**hot, 'HOT_RELOADABLE': list(hot)})
    fields = {each['name']: each for each in ask('conf')}
    assert [each['control'] for each in fields.values()] == ['float', 'text', 'bool', 'json']
    for key, text in {'GRAVITY': '2.5', 'MOTD': '12', 'GOD': 'on', 'SIZE': fields['SIZE']['input']}.items():
        ask('set_conf', key=key, text=text)
    assert [manager.conf[key] for key in hot] == [2.5, '12', True, (1, 2)]
    assert 'expected' in ask.error('set_conf', key='GRAVITY', text='strong')
    assert 'HOT_RELOADABLE' in ask.error('set_conf', key='TICK_RATE', value=5)


def test_a_servers_players_have_round_trips_and_bytes(inspected):
    manager, ask = inspected(Clock, side='server')
    assert (ask('players'), ask('status')['players']) == ([], 0)
    with SubsystemManager(Clock, side='client') as client:
        joined = join(client, listen(manager, port=0).url)
        ask.until(lambda: manager.tick() or client.tick() or (joined.done() and ask('players')[0]['round_trip_ms']))
        (before,) = ask('players')
        answer = client.get(Rpc).invoke(Clock.read)
        ask.until(lambda: manager.tick() or client.tick() or answer.done())
        (after,) = ask('players')
    assert after['bytes_in'] > before['bytes_in'] > 0
    assert after['bytes_out'] > before['bytes_out'] > 0
    assert (after['connected'], after['address'].startswith('127.0.0.1:')) == (True, True)
