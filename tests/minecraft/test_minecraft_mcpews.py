"""Against mcpews, another project's implementation of the game's side."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from architect.plugins.minecraft import Minecraft, MinecraftPlayer
from architect.plugins.movement import Transform

HERE = Path(__file__).parent


class Peer:
    def __init__(self, process):
        self.process = process

    def publish(self, event, body):
        print(json.dumps([event, body]), file=self.process.stdin, flush=True)

    def next_command(self):
        return json.loads(self.process.stdout.readline())


@pytest.fixture
def connect(until):
    if not (shutil.which('node') and (HERE / 'node_modules' / 'mcpews').is_dir()):
        stop = pytest.fail if os.environ.get('CI') == 'true' else pytest.skip
        stop('This needs Node, and: npm ci --prefix tests/minecraft')
    with ExitStack() as stack:

        def start(manager, name, version='V1_1_0', encrypts='yes'):
            game = manager.get(Minecraft)
            command = ['node', HERE / 'game.js', f'ws://127.0.0.1:{game.listen()}', name, version, encrypts]
            pipes = {'stdin': subprocess.PIPE, 'stdout': subprocess.PIPE, 'encoding': 'utf-8'}
            process = stack.enter_context(subprocess.Popen(command, **pipes))
            stack.callback(process.kill)
            until(manager, lambda: game.player(name))
            return Peer(process)

        yield start


@pytest.mark.parametrize(('version', 'encrypts'), [('V1_1_0', 'yes'), ('V1_1_0', 'no'), ('V0_0_1', 'yes')])
def test_a_game_connects_chats_builds_and_leaves(mod, connect, until, version, encrypts):
    manager = mod()
    game, peer = manager.get(Minecraft), connect(manager, '史蒂夫 Jr', version, encrypts)
    at = manager.world.get(game.player('史蒂夫 Jr'), Transform)
    assert (at.x, at.y, at.z) == (1, 3, 70)

    player = {'name': '史蒂夫 Jr', 'position': {'x': 5, 'y': 60, 'z': -7}, 'yRot': 0}
    peer.publish('PlayerMessage', {'type': 'chat', 'sender': '史蒂夫 Jr', 'message': '!echo é @a'})
    peer.publish('BlockPlaced', {'player': player, 'block': {'id': 'stone', 'namespace': 'minecraft'}})
    until(manager, lambda: at.y == -7)
    assert peer.next_command() == 'tellraw "史蒂夫 Jr" {"rawtext": [{"text": "史蒂夫 Jr: é @a"}]}'
    assert peer.next_command() == 'tellraw "史蒂夫 Jr" {"rawtext": [{"text": "Nice stone"}]}'

    replies = [game.run(f'say {number}') for number in range(350)]
    until(manager, replies[-1].done)
    assert [reply.result()['statusMessage'] for reply in replies] == [f'say {number}' for number in range(350)]
    assert replies[0].result()['encrypted'] == (encrypts == 'yes')

    peer.process.stdin.close()
    until(manager, lambda: not game.games)
    assert len(manager.world) == 0


@pytest.mark.slow
def test_two_games_get_their_own_commands_and_one_reconnects(mod, connect, until):
    manager = mod()
    game, first, second = manager.get(Minecraft), connect(manager, 'Ann'), connect(manager, 'Bob')
    game.give('Bob', 'apple')
    until(manager, game.run('weather rain').done)
    assert first.next_command() == 'weather rain'
    assert [second.next_command(), second.next_command()] == ['give "Bob" apple 1', 'weather rain']

    first.process.kill()
    until(manager, lambda: not game.player('Ann'))
    connect(manager, 'Ann')
    assert [player.name for _, player in manager.world.query(MinecraftPlayer)] == ['Bob', 'Ann']
