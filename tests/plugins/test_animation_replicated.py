import random

import pytest

from architect import Component, Subsystem
from architect.host import Sprite
from architect.persistent import restore, snapshot
from architect.plugins.animation import (
    AnimationFinished,
    AnimationInterrupted,
    AnimationNotify,
    AnimationSystem,
    Animator,
    Clip,
    Clips,
)
from architect.remote import Rpc
from architect.testing import EventRecorder, connect


@Component(replicate=True)
class Gate:
    height: float = 0.0


@Subsystem
class Art:
    def __init__(self, clips: Clips):
        self.clips = clips

    def on_init(self):
        self.clips.add(
            Clip('walk', frames=range(100), mode='loop', notifies=[(0, 'off'), (0.5, 'step'), (4, 'far')]),
            Clip('swing', frames=[7] * 4, curves={'Sprite.alpha': [(0, 0), (0.4, 1)]}, notifies=[(0.2, 'hit')]),
            Clip('blink', duration=0.01, notifies=[(0, 'blink')], layer=1),
            Clip('die', frames=[8, 9], mode='hold'),
            Clip('lift', curves={'Gate.height': [(0, 0), (1, 10)]}, mode='hold'),
        )


class Side:
    def __init__(self, manager):
        self.manager, self.world, self.animation = manager, manager.world, manager.get(AnimationSystem)
        self.events = EventRecorder(manager, AnimationNotify, AnimationFinished, AnimationInterrupted)

    def story(self, layer=0):
        events = [event for event in self.events if event.layer == layer]
        return [getattr(event, 'name', f'{type(event).__name__[9:]} {event.clip}') for event in events]


@pytest.fixture
def start(start_manager):
    def side(name, rate=10):
        return Side(start_manager(Gate, Art, conf={'PLUGINS': ['$vendor.animation'], 'TICK_RATE': rate}, side=name))

    return side


@pytest.fixture
def game(start):
    server, client = start('server'), start('client')
    return server, client, server.world.spawn(Sprite(), Gate()), connect(server.manager, client.manager)


def test_playback_is_sent_only_when_it_starts_stops_or_changes_rate(game):
    server, client, hero, cable = game
    cable.tick(2)

    def states_sent(ticks=8):
        cable.frames = []
        cable.tick(ticks)
        return sum(b'state' in frame for to, frame in cable.frames if to == 'client')

    server.animation.play(hero, 'walk', fade=0.3)
    assert (states_sent(), states_sent(), client.world.get(hero, Sprite).frame) == (1, 0, 15)
    server.animation.play(hero, 'walk', rate=2)
    assert (states_sent(), client.world.get(hero, Sprite).frame) == (1, 30)
    server.manager.time.paused = True
    assert (states_sent(), client.world.get(hero, Sprite).frame) == (1, 32)
    server.manager.time.paused = False
    server.animation.stop(hero)
    assert (states_sent(), client.world.get(hero, Sprite).frame) == (1, 0)
    assert client.story() == server.story() == ['off', 'step', 'Interrupted walk']


@pytest.mark.parametrize('client_rate', [10, 20])
def test_a_late_joiner_picks_up_in_mid_clip_and_fires_nothing_past(start, client_rate):
    server, client = start('server'), start('client', client_rate)
    hero, corpse = server.world.spawn(Sprite(), Animator('walk')), server.world.spawn(Sprite(), Animator('die'))
    server.manager.tick(120)
    connect(server.manager, client.manager)
    client.manager.tick()
    for _ in range(25):
        server.manager.tick()
        client.manager.tick(client_rate // 10)
    behind = server.manager.time.tick % 100 - client.world.get(hero, Sprite).frame
    assert 0 <= behind <= (client_rate != 10)  # a faster client's ticks fall between the server's
    assert (client.world.get(corpse, Sprite).frame, client.story()) == (9, ['far'])


@pytest.mark.parametrize('seed', range(12))
def test_a_client_hears_and_shows_what_its_server_plays(start, seed):
    server, client, alone = start('server'), start('client'), start('both')
    hero, chance = server.world.spawn(Sprite(), Animator()), random.Random(seed)
    assert alone.world.spawn(Sprite(), Animator()) == hero
    connect(server.manager, client.manager)
    for _ in range(80):
        clip, roll = chance.choice(['walk', 'swing', 'blink', 'die']), chance.random()
        rate, fade, scale = chance.choice([0, 1, 1, 3]), chance.choice([0, 0.25]), chance.choice([0.5, 1, 4])
        for side in (server, alone):
            if roll < 0.25:
                side.animation.play(hero, clip, rate=rate, fade=fade, restart=roll < 0.05)
            elif roll < 0.3:
                side.animation.stop(hero, fade=fade)
            elif roll < 0.35:
                side.manager.time.scale = scale
            elif roll < 0.4:
                side.world.get(hero, Animator).time_scale = scale
        for side in (server, client, alone):
            side.manager.tick()
        shown, wanted = client.world.get(hero, Sprite), alone.world.get(hero, Sprite)
        assert (shown.frame, shown.alpha) == (wanted.frame, pytest.approx(wanted.alpha))
        assert (client.story(), client.story(1)) == (server.story(), server.story(1))
    assert server.story()


def test_states_that_arrive_together_each_count(game):
    server, client, hero, _ = game
    for clip in ('swing', 'walk', 'die'):
        server.animation.play(hero, clip)
        server.manager.tick(3)
    server.animation.stop(hero)
    server.manager.tick()
    client.manager.tick()
    assert client.story() == server.story() == ['hit', 'Interrupted swing', 'off', 'Interrupted walk', 'Finished die']


def test_a_client_plays_its_own_clips_on_a_replica_and_on_its_own_entity(game):
    server, client, hero, cable = game
    server.animation.play(hero, 'walk')
    cable.tick(2)
    spark = client.world.spawn(Sprite())
    for entity in (hero, spark):
        client.animation.play(entity, 'swing')
    cable.tick(2)
    assert [client.world.get(entity, Sprite).frame for entity in (hero, spark)] == [7, 7]
    assert [side.animation.playing(hero).clip for side in (server, client)] == ['walk', 'swing']
    cable.tick(3)
    assert [client.world.get(entity, Sprite).frame for entity in (hero, spark)] == [6, 0]
    assert client.animation.playing(hero).clip == 'walk'


def test_the_server_moves_a_replicated_field_for_all(game):
    server, client, hero, cable = game
    server.animation.play(hero, 'lift')
    cable.tick(4)
    assert [side.world.get(hero, Gate).height for side in (server, client)] == pytest.approx([4, 3])


def test_what_the_server_sets_during_a_clip_shows_after_it(game):
    server, client, hero, cable = game
    server.animation.play(hero, 'walk')
    cable.tick(3)
    server.world.get(hero, Sprite).frame = 77
    cable.tick(3)
    server.world.remove(hero, Animator)
    cable.tick(2)
    assert (client.world.get(hero, Sprite).frame, client.animation.playing(hero)) == (77, None)


@pytest.mark.parametrize('upset', ['drop', 'load', 'reset'])
def test_a_client_is_in_step_after_an_upset_and_repeats_no_notify(game, upset):
    server, client, hero, cable = game
    server.animation.play(hero, 'walk')
    cable.tick(10)
    if upset == 'drop':
        cable.drop()
    elif upset == 'load':
        restore(server.manager, snapshot(server.manager))
    else:
        client.manager.request_reset()
    cable.tick(41)
    assert client.manager.get(Rpc).id == cable.caller.id
    assert (client.world.get(hero, Sprite).frame, client.story()) == (50, ['off', 'step', 'far'])
