import subprocess
import sys
from pathlib import Path

import pygame
import pytest
from headless import MARKUP

from architect import SubsystemManager
from architect.host import open_window
from architect.plugins.movement import Transform
from architect.remote import Interpolation, Prediction, Refused, Rpc
from architect.testing import LocalRooms, connect

ARENA = Path(__file__).parent.parent / 'examples' / 'arena'


def test_bots_play_a_match_to_its_end():
    with LocalRooms(conf=ARENA) as server, SubsystemManager(conf=ARENA, side='client') as client:
        visit = server.join(client, options={'goal': 2, 'fighters': 6})
        while not visit.ended.done() and client.time.uptime < 60:
            server.tick()
        result = visit.ended.result()
    assert sorted(name for name, _ in result['scores']) == [*(f'Bot {n}' for n in range(1, 6)), 'Player 1']
    assert dict(result['scores'])[result['winner']] == 2


def test_the_pages_types_are_current():
    command = [sys.executable, '-m', 'architect', 'schema', ARENA, '--typescript']
    types = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    assert (ARENA / 'web/src/game.generated.ts').read_text() == types, 'Run `npm run schema` in examples/arena/web.'


def test_a_name_is_any_short_line_and_the_window_shows_it_as_text():
    client = SubsystemManager(conf=ARENA, side='client')
    with SubsystemManager(conf=ARENA, side='server') as server, open_window(client) as window:
        cable = connect(server, client)

        def rename(name):
            cable.result(client.get(Rpc).invoke('Arena.rename', name))
            cable.tick(4)
            window.frame(1 / 60)
            return client.get('Hud').scores

        for name in MARKUP, '$status {0} %s [b]', 'a\0b', '\u200b', '\u202e\U0001f3af', 'x' * 32:
            assert f'{name}: 0' in rename(name)
        assert 'two lines: 0' in rename(' two\n lines')
        for name in '', ' \n', 'x' * 33:
            with pytest.raises(Refused, match='A name has from 1 to 32 characters'):
                rename(name)


@pytest.mark.slow
def test_far_from_the_server_keys_show_at_once_and_aimed_shots_hit():
    client, other = SubsystemManager(conf=ARENA, side='client'), SubsystemManager(conf=ARENA, side='client')
    with SubsystemManager(conf=ARENA, side='server') as server, other, open_window(client) as window:
        server.get('Bots').can_tick = False
        me, foe = (connect(server, each, latency=0.075, jitter=0.02).caller.entity for each in (client, other))
        server.get('Arena').hurt = lambda entity, shooter: hits.append(entity)
        hits, smooth = [], client.get(Interpolation)

        def post(kind, **values):
            pygame.event.post(pygame.event.Event(kind, **values))

        def frames(count):
            for _ in range(count):
                server.tick(), other.tick(), window.frame(1 / 60)

        other.get('Player').keys.value = lambda key: {'right': 1 - other.time.tick // 60 % 2 * 2, 'down': 0}.get(
            key, False
        )
        server.world.add(me, Transform(480, 160))
        server.world.add(foe, Transform(480, 80))
        frames(60)
        before, at = client.get(Prediction).corrections, client.world.get(me, Transform)
        post(pygame.KEYDOWN, key=pygame.K_w)
        frames(1)
        assert at.y == 156
        post(pygame.KEYUP, key=pygame.K_w)
        for _ in range(20):
            post(pygame.MOUSEMOTION, pos=tuple(map(round, smooth.of(foe, Transform).point)), rel=(0, 0), buttons=())
            post(pygame.KEYDOWN, key=pygame.K_SPACE)
            frames(1)
            post(pygame.KEYUP, key=pygame.K_SPACE)
            frames(22)
        assert hits == [foe] * 20
        assert client.get(Prediction).corrections == before
