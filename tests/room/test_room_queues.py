"""Queues, and the rules that form their matches."""

from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from architect import ConfError, DeclarationError, SubsystemManager, SubsystemServer, UsageError
from architect.remote import Authenticate, Rpc
from architect.room import Group, Matchmaker, RoomLocked, Rooms, Waiting, by_rating
from architect.testing import LocalRooms


@dataclass
class Options:
    level: int = 0


ROOMS = {'arena': {'seats': 2, 'keep': False, 'options': Options}, 'ranked': {'seats': 9, 'queue': 'arena'}}


@SubsystemServer
class Fight:
    def __init__(self, rooms: Rooms):
        rooms.lock()


@SubsystemServer
class Ratings:
    def of(self, caller):
        return caller.id


@SubsystemServer
class Door:
    @Authenticate
    def check(self, rating: int) -> int:
        return rating


@SubsystemServer
class Ladder:
    def __init__(self, ratings: Ratings):
        self.ratings = ratings

    @Matchmaker('ranked')
    def pair(self, waiting):
        for group in by_rating(waiting, self.ratings.of, size=2, spread=100, widen=100):
            yield Group(group.players, Options(min(each.caller.id for each in group.players)))


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(*sources):
            server = stack.enter_context(LocalRooms(Fight, Door, *sources, conf={'ROOMS': ROOMS}))

            def join(rating, room='ranked'):
                client = stack.enter_context(SubsystemManager(side='client'))
                return client, server.join(client, room=room, credentials=rating)

            return server, join

        yield start


def test_close_ratings_meet_at_once_and_distant_ones_after_a_wait(start):
    server, join = start(Ratings, Ladder)
    visits = {rating: join(rating)[1] for rating in (1000, 2000, 1050, 2600)}
    server.tick(20)
    match = server[visits[1000].address]
    assert visits[1050].address == visits[1000].address
    assert visits[2000].address == 'ranked.1'
    assert (match.get(Rooms).expected, match.get(Rooms).options) == ((1000, 1050), Options(1000))
    assert len(match.get(Rpc).callers) == 2  # although it was locked before they came
    with pytest.raises(RoomLocked):
        join(7, visits[1000].address)
    server.tick(110)
    assert visits[2000].address == visits[2600].address != 'ranked.1'


def test_a_queue_starts_only_the_subsystems_that_it_uses(start):
    server, _ = start(Ratings, Ladder)
    assert {type(each) for each in server['ranked.1'].subsystems} >= {Door, Ladder, Ratings}
    assert server['ranked.1'].built(Fight) is None


@pytest.mark.parametrize('ticks', range(8))
def test_a_player_who_leaves_at_any_moment_strands_nobody(start, ticks):
    server, join = start()
    (_, stayer), (leaver, _) = join(1), join(2)
    server.tick(ticks)
    leaver.get(Rpc).disconnect()
    server.tick(20)
    if stayer.address == 'ranked.1':
        _, third = join(3)
        server.tick(20)
        assert third.address == stayer.address
    assert 1 in [caller.id for caller in server[stayer.address].get(Rpc).callers]
    assert 'arena' in stayer.address


def test_a_join_by_kind_opens_only_one_room_of_a_kind_that_locks_as_it_boots(start):
    server, join = start()
    with pytest.raises(RoomLocked):
        join(1, 'arena')
    with SubsystemManager(side='client') as client:
        assert [room.address for room in server.list_rooms(client)] == ['arena.1']


def test_a_dropped_player_is_not_matched(start):
    server, join = start()
    dropped, _ = join(1)
    server.drop(dropped)
    dropped.stop()
    _, visit = join(2)
    server.tick(20)
    assert visit.address == 'ranked.1'


def test_the_players_wait_on_after_a_restart(start):
    server, join = start()
    _, first = join(1)
    server.restart()
    _, second = join(2)
    server.tick(40)
    assert first.address == second.address != 'ranked.1'


@pytest.mark.parametrize(
    ('rule', 'message'), [(lambda all: [all], 'Give a Group'), (lambda all: [Group(all), Group(all)], 'twice')]
)
def test_a_wrong_group_is_an_error(start, rule, message):
    @SubsystemServer
    class Wrong:
        @Matchmaker('ranked')
        def pair(self, waiting):
            return rule(waiting)

    server, join = start(Wrong)
    with pytest.raises(UsageError, match=message):
        join(1), server.tick(10)


def test_a_queue_and_its_rule_must_name_the_right_kinds():
    with pytest.raises(ConfError, match="Did you mean 'arena'"):
        LocalRooms(conf={'ROOMS': {**ROOMS, 'ranked': {'seats': 9, 'queue': 'arnea'}}})
    with pytest.raises(DeclarationError, match='takes the queue'):
        Matchmaker(print)


@given(st.lists(st.integers(0, 500), max_size=12), st.integers(1, 4), st.integers(0, 200))
def test_groups_by_rating_are_apart_and_within_the_spread(ratings, size, spread):
    waiting = [Waiting(number, 0) for number in range(len(ratings))]
    groups = [
        [each.caller for each in g.players] for g in by_rating(waiting, ratings.__getitem__, size=size, spread=spread)
    ]
    chosen = [number for group in groups for number in group]
    assert len(chosen) == len(set(chosen)) == size * len(groups)
    assert all(ratings[group[-1]] - ratings[group[0]] <= spread for group in groups)
    ordered = sorted(ratings)
    assert bool(groups) == any(high - low <= spread for low, high in zip(ordered, ordered[size - 1 :], strict=False))
