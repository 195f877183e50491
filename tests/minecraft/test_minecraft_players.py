import json
import math
import random
from pathlib import Path

import pytest

from architect import Component, Conf, Subsystem
from architect.persistent import Checkpoint, restore, snapshot
from architect.plugins import minecraft
from architect.plugins.minecraft import (
    GameConnected,
    GameDisconnected,
    GameEvent,
    Minecraft,
    MinecraftPlayer,
    OnGameEvent,
    PlayerJoined,
    PlayerLeft,
)
from architect.plugins.movement import Transform
from architect.testing import FakeMinecraft

EXAMPLE = Path(__file__).parents[2] / 'examples' / 'minecraft'


@Component
class Gold:
    amount: int = 0


def names(manager):
    return sorted(player.name for _, player in manager.world.query(MinecraftPlayer))


def record(manager, *kinds):
    heard = []
    for kind in kinds:
        manager.events.on(kind, heard.append)
    return heard


def test_players_come_and_go_with_their_game_and_the_manager(mod):
    manager = mod()
    heard = record(manager, GameConnected, PlayerJoined, PlayerLeft, GameDisconnected)
    fake = FakeMinecraft(manager, 'Ann', 'Bob')
    fake.leave('Ann')
    assert names(manager) == ['Bob']
    fake.disconnect()
    FakeMinecraft(manager, 'Bob')
    manager.stop()
    assert [(type(event), getattr(event, 'entity', None)) for event in heard] == [
        (GameConnected, None), (PlayerJoined, 1), (PlayerJoined, 2), (PlayerLeft, 1), (PlayerLeft, 2),
        (GameDisconnected, None), (GameConnected, None), (PlayerJoined, 3), (PlayerLeft, 3),
    ]  # fmt: skip


def test_a_player_with_no_events_is_found_and_followed_by_polling_even_while_paused(mod):
    manager, first = mod(), []
    fake = FakeMinecraft(manager)
    manager.time.paused = True
    manager.events.on(PlayerJoined, lambda event: first.append(manager.world.get(event.entity, Transform).z))
    fake.places['Guest'] = 1, 2, 70
    fake.run(1.2)
    fake.places['Guest'] = 4, 5, 6
    fake.run(1.2)
    assert first == [70]
    assert manager.world.get(manager.get(Minecraft).player('Guest'), Transform) == Transform(4, 5, 6)


@pytest.mark.parametrize(('yaw', 'towards'), [(0, (0, 1)), (90, (-1, 0)), (-90, (1, 0)), (180, (0, -1))])
def test_the_heading_points_where_the_player_looks(mod, yaw, towards):
    manager = mod()
    player = {'name': 'Ann', 'position': {'x': 1, 'y': 2, 'z': 3}, 'yRot': yaw, 'dimension': 1}
    FakeMinecraft(manager).send('PlayerTransform', player=player)
    ((_, who, at),) = manager.world.query(MinecraftPlayer, Transform)
    assert (who.dimension, at.x, at.y, at.z) == (1, 1, 3, 2)
    assert (math.cos(at.heading), math.sin(at.heading)) == pytest.approx(towards)


@pytest.mark.parametrize(
    ('name', 'body', 'fields'),
    [
        ('BlockPlaced', {'block': 'stone', 'tool': 'pack:wand'}, {'block': 'stone', 'count': 1, 'tool': 'pack:wand'}),
        ('BlockBroken', {'block': 'dirt', 'tool': {'id': '', 'namespace': ''}}, {'block': 'dirt', 'tool': ''}),
        *((name, {'item': 'bow', 'count': 2}, {'item': 'bow', 'count': 2}) for name in ('ItemAcquired', 'ItemCrafted')),
        *((name, {'item': 'egg'}, {'item': 'egg', 'count': 1}) for name in ('ItemDropped', 'ItemUsed')),
        ('MobKilled', {'victim': 'minecraft:slime', 'weapon': 'bow'}, {'victim': 'slime', 'weapon': 'bow'}),
        ('MobInteracted', {'mob': {'type': 23}}, {'mob': 23}),
        ('PlayerDied', {'cause': 13, 'killer': {'type': 1}}, {'cause': 13, 'killer': 1}),
        *((name, {'metersTravelled': 3}, {'distance': 3}) for name in ('PlayerTravelled', 'PlayerTeleported')),
    ],
)
def test_the_games_events_are_typed(mod, name, body, fields):
    manager = mod()
    fake, heard = FakeMinecraft(manager), record(manager, getattr(minecraft, name))
    ann = fake.join('Ann')
    fake.send(name, 'Ann', extra=1, **body)
    assert [{key: getattr(event, key) for key in fields} for event in heard] == [fields]
    assert (heard[0].entity, heard[0].body['extra']) == (ann, 1)


def test_any_other_event_can_be_had_by_name_before_or_after_a_game_connects(mod):
    heard = []

    @Subsystem
    class Watcher:
        @OnGameEvent('EntitySpawned')
        def spawned(self, event: GameEvent):
            heard.append((event.name, event.entity, event.body['size']))

    manager = mod(Watcher)
    fake = FakeMinecraft(manager)
    ann = fake.join('Ann')
    manager.get(Minecraft).on('EndOfDay', manager.get(Watcher).spawned)
    fake.send('EntitySpawned', 'Ann', size=1)
    fake.send('EndOfDay', size=2)
    manager.remove_subsystem(Watcher)
    fake.send('EntitySpawned', size=3)
    assert heard == [('EntitySpawned', ann, 1), ('EndOfDay', None, 2)]


def test_a_load_gives_players_their_saved_entities_and_drops_the_absent(mod):
    manager = mod(Gold)
    fake = FakeMinecraft(manager, 'Bob')
    manager.world.add(fake.join('Ann'), Gold(7))
    data, manager = snapshot(manager), mod(Gold)
    FakeMinecraft(manager, 'Cy').join('Ann', (5, 5, 5))
    restore(manager, data)
    ann = manager.get(Minecraft).player('Ann')
    assert names(manager) == ['Ann', 'Cy']
    assert (manager.world.get(ann, Gold).amount, manager.world.get(ann, Transform).x) == (7, 5)


def test_a_listener_that_raises_leaves_no_player_behind(mod):
    manager = mod()
    fake = FakeMinecraft(manager, 'Ann', 'Bob')
    manager.events.on(PlayerLeft, lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        fake.disconnect()
    manager.tick()
    assert (names(manager), manager.get(Minecraft).games) == ([], [])


def test_a_game_can_have_only_so_many_players(mod):
    manager = mod()
    fake = FakeMinecraft(manager)
    fake.reply('list', players=', '.join(f'p{number}' for number in range(5000)))
    fake.reply('querytarget', details=json.dumps([{'position': {'x': 0, 'y': 0, 'z': 0}}]))
    fake.run(1.5)
    fake.send('PlayerTransform', player={'name': 'One more'})
    assert len(manager.world) == 256


@pytest.mark.parametrize('seed', [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))])
def test_each_player_has_one_entity_whatever_happens_to_the_world(mod, seed):
    manager, rng = mod(poll_seconds=0.1), random.Random(seed)
    games, saves, checkpoints = [], [snapshot(manager)], [Checkpoint(manager)]
    games.append(FakeMinecraft(manager))
    for _ in range(120):
        fake, name = rng.choice(games), rng.choice('ABC')
        match rng.randrange(10):
            case 0 | 1 | 2:
                fake.join(name, (rng.random(), 0, 0))
            case 3 if name in fake.places:
                fake.leave(name)
            case 4 if len(games) > 1:
                games.remove(fake)
                fake.disconnect()
            case 4 | 5 if len(games) < 3:
                games.append(FakeMinecraft(manager, name))
            case 6:
                saves.append(snapshot(manager))
                checkpoints.append(Checkpoint(manager))
            case 7:
                restore(manager, rng.choice(saves)) if rng.random() < 0.5 else rng.choice(checkpoints).restore()
            case 8:
                manager.request_reset()
            case 9 if len(manager.world):
                manager.world.despawn(rng.choice(list(manager.world)))
        for each in games:
            each.tick(2)
        shown = sorted((player.name, at.x) for _, player, at in manager.world.query(MinecraftPlayer, Transform))
        assert shown == sorted((name, at[0]) for each in games for name, at in each.places.items())


def test_the_example_plays_a_round_and_keeps_its_records(start_manager, tmp_path):
    conf = Conf(EXAMPLE, overrides={'SAVE_FILE': tmp_path / 'scores.db'})
    manager = start_manager(conf=conf)
    fake = FakeMinecraft(manager)
    fake.join('Ann', (10.5, -3.5, 65.62))
    fake.join('Bob', (40, 0, 65.62))
    assert fake.chat('Ann', '!start 20') == []
    assert fake.chat('Bob', '!start') == ['A round is running.']
    assert 'fill 8 63 -6 12 63 -2 gold_block' in fake.commands
    fake.run(12)
    fake.move('Bob', (10, -3, 65.62))
    fake.run(9)
    assert fake.titles['Bob'] == ['Take the hill!', 'You are out', 'Ann is king of the hill']
    assert (fake.scores, fake.commands[-1]) == ({'hill': {'Ann': 20, 'Bob': 0}}, 'give "Ann" diamond 1')
    manager.stop()
    assert FakeMinecraft(start_manager(conf=conf), 'Cy').chat('Cy', '!best') == ['Ann: 20\nBob: 0']
