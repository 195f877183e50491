import msgspec
import pytest

from architect import Component, Entity, Event, Remote, SubsystemServer, UsageError, World
from architect.remote import Caller, Disconnected, Replica, Replication, Rpc
from architect.testing import EventRecorder


@Component(replicate=True)
class Clock:
    ticks: int = 0


@Remote
class Built(Event):
    entity: Entity


@SubsystemServer
class Builder:
    def __init__(self, world: World):
        self.world = world

    @Remote
    def build(self, caller: Caller) -> Entity:
        entity = self.world.spawn(Clock())
        caller.emit(Built(entity))
        return entity


@pytest.fixture
def game(start_game):
    game = start_game(Clock, Built, Builder)
    game.server.get(Replication).send_rate = 5
    return game


def test_states_go_at_the_send_rate_and_a_client_learns_it(game):
    clock, cable = Clock(), game.join()
    game.world.spawn(clock)
    for rate, interval in (5, 4), (None, 1), (7, 3), (1000, 1):
        game.server.get(Replication).send_rate = rate
        cable.frames.clear()
        for _ in range(24):
            clock.ticks += 1
            game.tick()
        states = [m for _, frame in cable.frames for m in msgspec.msgpack.decode(frame) if m[0] == 'state']
        assert (len(states), cable.client.get(Replica).send_interval) == (24 // interval, interval)


@pytest.mark.parametrize('version', [1, 2])
def test_a_reply_or_an_event_never_comes_before_the_state_that_it_mentions(game, version):
    cable, found = game.join(version=version), []
    client = cable.client
    client.events.on(Built, lambda event: found.append(event.entity in client.world))
    for _ in range(8):
        reply = client.get(Rpc).invoke(Builder.build)
        reply.add_done_callback(lambda done: found.append(done.result() in client.world))
        game.tick()
    game.tick(6)
    assert found == [True] * 16


@pytest.mark.parametrize('end', [lambda game: game.cables[0].caller.kick(), lambda game: game.server.stop()])
def test_the_last_state_and_events_come_before_a_bye(game, end):
    cable = game.join()
    heard = EventRecorder(cable.client, Built, Disconnected)
    game.tick(4 - game.server.time.all_ticks % 4)
    cable.caller.emit(Built(entity := game.world.spawn(Clock(7))))
    game.tick()
    end(game)
    cable.tick(5)
    assert [type(event) for event in heard[:2]] == [Built, Disconnected]
    assert cable.client.world.get(entity, Clock) == Clock(7)


@pytest.mark.parametrize('rate', [0, -1, float('nan'), 'fast'])
def test_a_send_rate_must_be_a_positive_number(game, rate):
    with pytest.raises(UsageError, match='send_rate'):
        game.server.get(Replication).send_rate = rate
