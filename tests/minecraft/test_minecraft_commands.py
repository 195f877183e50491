import json
import math
import random
import re

import pytest

from architect import Async, Command, CommandError, Subsystem, UsageError, wait
from architect.plugins.minecraft import (
    EVERYONE,
    Minecraft,
    MinecraftError,
    MinecraftTimeout,
    PlayerMessage,
    Selector,
)
from architect.plugins.movement import Transform
from architect.remote import MemoryLink
from architect.testing import FakeMinecraft


class SlowGame:
    """Answers only when it is told to."""

    def __init__(self, manager):
        self.link, self.waiting, self.seen = MemoryLink(), [], []
        manager.get(Minecraft).accept(self.link.other)
        manager.tick()
        self.answer()

    def unanswered(self):
        while (data := self.link.receive()) is not None:
            if line := (frame := json.loads(data))['body'].get('commandLine'):
                self.waiting.append(frame['header']['requestId'])
                self.seen += [line] * (line != 'list')
        return len(self.waiting)

    def answer(self, count=100, purpose='commandResponse', **body):
        for _ in range(min(count, self.unanswered())):
            header = {'messagePurpose': purpose, 'requestId': self.waiting.pop(0)}
            self.link.send(json.dumps({'header': header, 'body': {'statusCode': 0} | body}).encode())


def test_each_helper_writes_its_command_in_the_games_axes(mod):
    manager = mod()
    fake, game = FakeMinecraft(manager), manager.get(Minecraft)
    ann = fake.join('Ann Lee')
    game.title(ann, 'Go', place='actionbar')
    game.give(EVERYONE, 'pack:ruby', 3)
    game.teleport(ann, Transform(1, 2, 64.5))
    game.effect('Ann Lee', 'speed', 2.5, level=2)
    game.set_block((-0.5, 2, 3), 'stone')
    game.fill((0, 0, 1), (4, 5, 6), 'air', game=ann)
    game.summon('pig', (1e-7, 2, 3), name='Mr "P"')
    game.show_scores('kills', 'Top')
    game.set_score(Selector('@a[tag=red]'), 'kills', 5)
    game.add_score(ann, 'kills', -2)
    game.reset_score('Line 1', 'kills')
    game.run('/time set day')
    fake.settle()
    assert fake.commands == [
        'titleraw "Ann Lee" actionbar {"rawtext": [{"text": "Go"}]}',
        'give @a pack:ruby 3',
        'tp "Ann Lee" 1.000 64.500 2.000',
        'effect "Ann Lee" speed 3 1',
        'setblock -1 3 2 stone',
        'fill 0 1 0 4 6 5 air',
        'summon pig "Mr \\"P\\"" 0.000 3.000 2.000',
        'scoreboard objectives add kills dummy "Top"',
        'scoreboard objectives setdisplay sidebar kills',
        'scoreboard players set @a[tag=red] kills 5',
        'scoreboard players add "Ann Lee" kills -2',
        'scoreboard players reset "Line 1" kills',
        'time set day',
    ]
    assert (fake.scores, fake.titles) == ({'kills': {'Ann Lee': 3}}, {'Ann Lee': ['Go']})
    assert manager.world.get(ann, Transform) == Transform(1, 2, 64.5)


def test_any_words_are_rejected_or_stay_one_quoted_argument(mod):
    manager, rng = mod(), random.Random(1)
    fake, game = FakeMinecraft(manager), manager.get(Minecraft)
    fake.reply('')
    pieces = ['@a', '@e[type=pig]', '*', '"', '\\', ' ', '\n', '\r', '\0', '\u2028', '\ud83d', '/op', '}]}', 'a', '名']
    string, accepted = r'("(?:[^"\\]|\\.)*")', 0
    for _ in range(2000):
        words = ''.join(rng.choices(pieces, k=rng.randint(1, 4)))
        game.tell('Ann', words)
        fake.tick()
        text = json.loads(fake.commands[-1].removeprefix('tellraw "Ann" '))['rawtext'][0]['text']
        assert (text, len(fake.commands[-1].splitlines())) == (words.replace('\ud83d', '?'), 1)
        try:
            game.give(words, 'apple')
        except UsageError:
            continue
        fake.tick()
        accepted += 1
        assert json.loads(re.fullmatch(f'give {string} apple 1', fake.commands[-1])[1]) == words
        assert words.lstrip()[0] not in '@*'
    assert accepted > 200


@pytest.mark.parametrize(
    ('mistake', 'message'),
    [
        (lambda game: game.tell('@a', 'hi'), 'use Selector'),
        (lambda game: game.tell(None, 'hi'), "player's entity"),
        (lambda game: game.give('Ann', 'apple 64'), 'not the id of an item'),
        (lambda game: game.give('Ann', 'apple', '1 0 {}'), 'count must be a whole number'),
        (lambda game: game.show_scores('a b'), 'not the id of an objective'),
        (lambda game: game.title('Ann', 'hi', place='subtitel'), "Did you mean 'subtitle'"),
        (lambda game: game.teleport('Ann', (1, 2)), 'three numbers'),
        (lambda game: game.set_block((0, 0, math.nan), 'air'), 'three numbers'),
        (lambda game: game.summon('pig', (0, 0, 0), name='a\nb'), 'one line'),
        (lambda game: game.run('say a\nop me'), 'one line'),
        (lambda game: game.run('list', game='Ann'), 'game= takes'),
        (lambda game: Selector('Ann'), 'not a selector'),
    ],
)
def test_a_bad_argument_raises_and_sends_nothing(mod, mistake, message):
    manager = mod()
    fake = FakeMinecraft(manager, 'Ann')
    with pytest.raises(UsageError, match=message):
        mistake(manager.get(Minecraft))
    fake.tick()
    assert fake.commands == []


def test_a_failure_has_the_games_message_and_is_logged_if_ignored(mod, caplog):
    manager = mod()
    game = manager.get(Minecraft)
    assert 'no game for it is connected' in str(game.run('list').exception())
    fake = FakeMinecraft(manager, 'Ann')
    fake.fail('give', 'No such\nitem')
    fake.reply('gettime', data=6000)
    failed, time = game.give('Ann', 'apple'), game.run('gettime')
    manager.tick_sched.run_timeout(lambda: game.tell('Bob', 'hi'), ticks=1)
    fake.tick(6)
    assert (failed.exception().code, time.result()['data']) == (-2147352576, 6000)
    assert str(failed.exception()) == """The Minecraft command 'give "Ann" apple 1' failed: No such item"""
    assert 'No targets matched' in caplog.text


def test_a_long_queue_keeps_its_order_and_the_limit_and_does_not_time_out_while_it_moves(mod):
    manager = mod(timeout=1)
    slow, game = SlowGame(manager), manager.get(Minecraft)
    replies = [game.run(f'say {number}') for number in range(1000)]
    replies.pop(500).cancel()
    while not replies[-1].done():
        assert slow.unanswered() <= 100
        slow.answer(10)
        manager.tick()
    assert manager.time.uptime > 4
    assert [reply.exception() for reply in replies] == [None] * 999
    assert slow.seen == [f'say {number}' for number in range(1000) if number != 500]


def test_a_stalled_game_times_out_commands_keeps_the_limit_and_is_dropped_in_the_end(mod, caplog):
    manager = mod()
    slow, game = SlowGame(manager), manager.get(Minecraft)
    manager.tick()
    replies, hurried = [game.run('say hi') for _ in range(150)], game.run('say now', timeout=1)
    manager.run(1.1)
    assert (type(hurried.exception()), any(reply.done() for reply in replies)) == (MinecraftTimeout, False)
    manager.run(9)
    assert {type(reply.exception()) for reply in replies} == {MinecraftTimeout}
    game.run('say later')
    assert slow.unanswered() == 100
    slow.answer()  # too late for their futures
    manager.tick()
    assert slow.unanswered() > 0
    manager.run(121)
    assert (game.games, slow.link.closed, 'has not answered for 120 s' in caplog.text) == ([], True, True)


def test_a_game_that_was_asked_nothing_for_minutes_is_not_taken_for_stalled(mod):
    manager = mod(poll_seconds=300)
    slow, game = SlowGame(manager), manager.get(Minecraft)
    manager.run(121)
    reply = game.run('say hi')
    manager.tick()
    slow.answer()
    manager.tick()
    assert reply.result() == {'statusCode': 0}


def test_cancelling_a_command_for_every_game_takes_it_out_of_each_queue(mod):
    manager = mod()
    games, game = [SlowGame(manager), SlowGame(manager)], manager.get(Minecraft)
    replies = [game.run(f'say {number}') for number in range(102)]
    replies[100].cancel()
    while not replies[101].done():
        for slow in games:
            slow.answer()
        manager.tick()
    assert [slow.seen[-2:] for slow in games] == [['say 99', 'say 101']] * 2


def test_an_error_frame_and_a_disconnection_fail_their_commands(mod):
    manager = mod()
    slow, game = SlowGame(manager), manager.get(Minecraft)
    replies = [game.run('say hi') for _ in range(120)]
    slow.answer(1, 'error', statusMessage='Too many')
    slow.link.close()
    manager.tick()
    assert 'Too many' in str(replies[0].exception())
    assert all('disconnected' in str(reply.exception()) for reply in replies[1:])


def test_with_two_games_a_command_goes_to_its_players_game_or_to_both(mod):
    manager = mod()
    game, first, second = manager.get(Minecraft), FakeMinecraft(manager), FakeMinecraft(manager)
    _, twin = first.join('Steve'), second.join('Steve')
    first.reply('say', mine=1)
    second.fail('kill')
    game.give(twin, 'apple')
    game.run('say one', game=game.games[0])
    both, failed = game.run('say both'), game.run('kill')
    first.settle()
    second.settle()
    assert first.commands == ['say one', 'say both', 'kill']
    assert second.commands == ['give "Steve" apple 1', 'say both', 'kill']
    assert (both.result()['mine'], type(failed.exception())) == (1, MinecraftError)


@Subsystem
class Admin:
    @Command(permission='admin')
    def stop(self):
        return 'Stopped.'

    @Command()
    @Async
    async def slow(self, fails: bool):
        await wait(ticks=2)
        if fails:
            raise CommandError('Not now.')
        return '!slow true'

    @Command()
    def broken(self):
        raise KeyError('secret')


def test_chat_runs_commands_with_permissions_and_answers_only_the_sender(mod, caplog):
    manager = mod(Admin, permissions={'Ann': ['admin']})
    fake, heard = FakeMinecraft(manager, 'Ann', 'Bob'), []
    manager.events.on(PlayerMessage, lambda event: heard.append(event.message))
    assert fake.chat('Ann', '!stop') == ['Stopped.']
    assert fake.chat('Bob', '!stop') == ["stop needs the permission 'admin', which Bob lacks."]
    assert fake.chat('Bob', '!broken') == ['The command failed.']
    assert "KeyError('secret')" in caplog.text
    assert fake.chat('Bob', 'echo hi') == fake.chat('Bob', '!') == []
    fake.chat('Ann', '!slow false')
    fake.tick(4)
    fake.chat('Ann', '!slow true')
    fake.tick(8)
    assert fake.messages['Ann'] == ['Stopped.', '!slow true', 'Not now.']
    assert len(heard) == 7
    manager.events.on(PlayerMessage, PlayerMessage.prevent)
    assert fake.chat('Ann', '!stop') == []


@pytest.mark.parametrize('kind', ['say', 'tell', 'me', 'title'])
def test_an_echo_is_not_a_command_or_a_player(mod, kind):
    manager = mod()
    fake = FakeMinecraft(manager)
    fake.send('PlayerMessage', type=kind, sender='External', message='!echo hi')
    assert (fake.commands, len(manager.world)) == ([], 0)
