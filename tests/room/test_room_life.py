import time
from urllib.request import ProxyHandler, build_opener

import pytest
from prometheus_client.parser import text_string_to_metric_families

from architect import Component, Sched, SubsystemManager, SubsystemServer, World
from architect.remote import Remote, RemoteError
from architect.room import Rooms


@Component(singleton=True)
class Tally:
    count: int = 0


@Component
class Rock:
    pass


@SubsystemServer
class Game:
    def __init__(self, manager: SubsystemManager, world: World, rooms: Rooms):
        self.manager = manager
        self.world, self.rooms, self.trouble = world, rooms, None

    @Remote
    def bump(self) -> int:
        self.world.singleton(Tally).count += 1
        return self.world.singleton(Tally).count

    @Remote
    def rocks(self) -> int:
        return len(list(self.world.query(Rock)))

    @Remote
    async def save(self):
        await self.rooms.save()

    @Remote
    async def found_guild(self) -> str:
        return await self.rooms.create('guild', 'red')

    @Remote
    def cause(self, trouble: str):
        self.trouble = trouble

    @Sched.Tick()
    def work(self):
        if self.trouble == 'error':
            raise KeyError('a bug in one room')
        if self.trouble == 'load':
            time.sleep(0.05)
        if self.trouble == 'end':
            self.manager.request_stop()


def arena(serve, conf=(), **kind):
    return serve(Game, Tally, Rock, ROOMS={'arena': {'seats': 1, **kind}, 'guild': {}}, **dict(conf))


def leave(server, rpc):
    rpc.disconnect()
    server.until(lambda: server.listed() == [])


def metrics(server):
    with build_opener(ProxyHandler({})).open(server.url.replace('ws:', 'http:') + '/metrics', timeout=20) as page:
        families = text_string_to_metric_families(page.read().decode())
    return {(each.name, each.labels.get('kind')): each.value for family in families for each in family.samples}


def test_an_empty_room_is_saved_and_disposed_of_and_wakes_without_loading_its_scene_again(serve, tmp_path):
    (tmp_path / 'things.yaml').write_text('rock: {components: [Rock]}')
    (tmp_path / 'cave.yaml').write_text('- {template: rock, count: 3}')
    files = {'TEMPLATES': [str(tmp_path / 'things.yaml')], 'SCENES': [str(tmp_path / 'cave.yaml')]}
    server = arena(serve, files, idle_seconds=0.05, scene='cave')
    for visits, room in enumerate(['arena', 'arena.1'], 1):
        rpc, _ = server.join(room)
        assert (server.result(rpc.invoke(Game.bump)), server.result(rpc.invoke(Game.rocks))) == (visits, 3)
        leave(server, rpc)
        assert not server.worker.rooms


def test_a_room_that_is_not_kept_is_gone_once_it_is_empty(serve):
    server = arena(serve, idle_seconds=0.05, keep=False)
    rpc, _ = server.join('arena')
    server.result(rpc.invoke(Game.bump)), server.result(rpc.invoke(Game.save))
    leave(server, rpc)
    with pytest.raises(RemoteError, match=r"no room 'arena\.1'"):
        server.join('arena.1')
    assert server.result(server.join('arena')[0].invoke(Game.bump)) == 1


def test_rooms_outlive_a_restart_of_the_server(serve):
    for starts, room in enumerate(['arena', 'arena.1'], 1):
        server = arena(serve)
        assert server.result(server.join(room)[0].invoke(Game.bump)) == starts
        server.stop()


def test_a_client_can_neither_join_nor_see_a_service(serve):
    server = arena(serve)
    assert server.result(server.join('arena')[0].invoke(Game.found_guild)) == 'guild.red'
    assert server.listed() == [('arena.1', 1, 1)]
    for op, room in [('join', 'guild.red'), ('create', 'guild'), ('join_or_create', 'guild'), ('list', 'guild')]:
        assert server.exchange('/lobby', {'op': op, 'room': room})['error'] == 'missing'
    assert 'guild' not in server.exchange('/lobby', {'op': 'create', 'room': 'guilt'})['message']
    assert server.exchange('/rooms/guild.red', [['hello', 1, None, None, None]])[0][:2] == ['bye', 'expired']


def test_an_error_sends_one_room_back_to_its_last_save_and_harms_no_other(serve, caplog):
    server = arena(serve)
    (failing, _), (other, _) = server.join('arena'), server.join('arena')
    for rpc, method in [(failing, Game.bump), (failing, Game.save), (failing, Game.bump), (other, Game.bump)]:
        server.result(rpc.invoke(method))
    failing.call(Game.cause, 'error')
    server.until(lambda: failing.state != 'connected')
    server.until(lambda: failing.state == 'connected')
    assert [server.result(rpc.invoke(Game.bump)) for rpc in (failing, other)] == [2, 2]
    assert 'arena.1 failed' in caplog.text
    assert metrics(server)['architect_failed_rooms_total', None] == 1


def test_a_match_that_ends_itself_is_gone_and_its_players_stop_trying(serve):
    server = arena(serve, keep=False)
    rpc, _ = server.join('arena')
    rpc.call(Game.cause, 'end')
    server.until(lambda: rpc.state == 'offline')
    assert server.listed() == []


def test_a_kept_room_that_ends_itself_is_saved(serve):
    server = arena(serve)
    rpc, _ = server.join('arena')
    server.result(rpc.invoke(Game.bump))
    rpc.call(Game.cause, 'end')
    server.until(lambda: rpc.state != 'connected')
    server.until(lambda: rpc.state == 'connected')
    assert server.result(rpc.invoke(Game.bump)) == 2


def test_an_overloaded_room_is_reported_and_the_other_still_answers(serve, caplog):
    server = arena(serve)
    (slow, _), (other, _) = server.join('arena'), server.join('arena')
    server.result(slow.invoke(Game.cause, 'load'))
    assert [server.result(rpc.invoke(Game.bump)) for rpc in (slow, other)] == [1, 1]
    assert 'arena.1 is overloaded' in caplog.text
    assert metrics(server)['architect_slow_ticks_total', None] >= 1


def test_a_room_that_a_lobby_opened_and_no_player_entered_is_not_kept(serve):
    server = serve(ROOMS={'arena': {'seats': 1, 'idle_seconds': 0.05, 'conf': {'LOGIN_SECONDS': 0.05}}})
    for op in ('create', 'join_or_create'):
        address = server.exchange('/lobby', {'op': op})['address']
        server.until(lambda: server.listed() == [])
        assert server.exchange('/lobby', {'op': 'join', 'room': address})['error'] == 'missing'


def test_metrics_count_rooms_clients_ticks_bytes_and_refusals_and_keep_those_of_closed_rooms(serve):
    server = arena(serve, idle_seconds=0.05)
    rpc, _ = server.join('arena')
    with pytest.raises(RemoteError):
        server.result(rpc.invoke('Shop.buy'))
    during = metrics(server)
    leave(server, rpc)
    for figures, present in [(during, 1), (metrics(server), 0)]:
        assert figures['architect_rooms', 'arena'] == figures['architect_clients', 'arena'] == present
        assert figures['architect_refused_calls_total', None] == 1
        assert figures['architect_tick_seconds_count', 'arena'] > 0
        assert figures['architect_bytes_sent_total', None] > 0
        assert figures['architect_bytes_received_total', None] > 0
