from copy import deepcopy

import pytest

from architect import Subsystem, UsageError
from architect.level import Templates
from architect.persistent import restore, snapshot
from architect.plugins.ai import AIBrain, Behavior, DefineBehavior, Player
from architect.plugins.combat import Combat
from architect.plugins.health import DamageEvent, KeepCorpse
from architect.plugins.movement import Movement, Transform
from architect.plugins.squad import LeaderChanged, SquadDisbanded, SquadMember, SquadSystem
from architect.testing import EventRecorder

CONF = {'PLUGINS': ['$vendor.squad'], 'SEED': 1}


@pytest.fixture
def manager(start_manager):
    return start_manager(conf=CONF)


@pytest.fixture
def squads(manager):
    return manager.get(SquadSystem)


def pack(manager, count=3):
    return [manager.world.spawn(AIBrain('passive'), SquadMember('wolves')) for _ in range(count)]


def targets(manager):
    return [brain.target for _, brain in manager.world.query(AIBrain)]


def test_the_first_to_join_leads_and_joining_another_squad_leaves_the_first(manager, squads):
    first, second, third = pack(manager)
    squads.join(first, 'wolves')
    squads.join(second, 'strays')
    assert (squads['wolves'].members, squads['strays'].leader) == ([first, third], second)
    assert squads.leave(second)
    assert not squads.leave(second)
    with pytest.raises(UsageError, match="no squad 'strays'"):
        squads['strays']


@pytest.mark.parametrize('fate', ['dies', 'lies dead', 'despawns', 'leaves', 'is passed over'])
def test_the_next_member_succeeds_the_leader_once(manager, squads, fate):
    first, second, _ = pack(manager)
    changes = EventRecorder(manager, LeaderChanged)
    if fate == 'lies dead':
        manager.world.add(first, KeepCorpse())
    if fate == 'despawns':
        manager.world.despawn(first)
    elif fate == 'leaves':
        squads.leave(first)
    elif fate == 'is passed over':
        squads.promote(second)
    else:
        manager.events.emit(DamageEvent(first, 100))
    manager.tick()
    assert changes == [LeaderChanged(second, 'wolves')]
    assert manager.world.get(second, SquadMember).rank == 0


def test_disbanding_frees_every_member_with_one_event(manager, squads):
    pack(manager)
    heard = EventRecorder(manager, LeaderChanged, SquadDisbanded)
    squads.disband('wolves')
    assert heard == [SquadDisbanded('wolves')]
    assert (len(manager.world), len(manager.world.query(SquadMember)), 'wolves' in squads) == (3, 0, False)


def test_hitting_one_brings_them_all_until_the_target_dies(manager, squads):
    wolves, hero = pack(manager), manager.world.spawn(Player(), Combat(), Transform(300), KeepCorpse())
    manager.events.emit(DamageEvent(wolves[2], 1, hero))
    manager.tick()
    assert (squads['wolves'].target, targets(manager)) == (hero, [hero] * 3)
    manager.events.emit(DamageEvent(hero, 100))
    manager.tick()
    assert (squads['wolves'].target, targets(manager)) == (None, [None] * 3)


def test_an_order_turns_them_all_or_calls_them_off(manager, squads):
    wolves = pack(manager)
    for hero in [manager.world.spawn(Player(), Combat(), Transform(300)) for _ in range(2)] + [None]:
        squads.set_target('wolves', hero)
        manager.tick()
        assert (squads['wolves'].target, targets(manager)) == (hero, [hero] * 3)
    with pytest.raises(UsageError, match="can't be its target"):
        squads.set_target('wolves', wolves[1])


@pytest.mark.parametrize('follower', [Movement, lambda: AIBrain('passive')])
@pytest.mark.parametrize(
    ('formation', 'places'),
    [('wedge', [-10, 690, 10, 690]), ('column', [0, 690, 0, 680]), ('line', [-10, 700, 10, 700])],
)
def test_followers_keep_formation_however_far_the_leader_goes(manager, follower, formation, places):
    world = manager.world
    world.spawn(Player(), Movement(((0, 700),)), SquadMember('party', formation, spacing=10))
    followers = [world.spawn(follower(), SquadMember('party')) for _ in range(2)]
    manager.tick(160)
    assert [each for entity in followers for each in world.get(entity, Transform).point] == pytest.approx(places)


def test_a_game_replaces_how_members_follow(start_manager):
    @Subsystem
    class Straggling:
        @DefineBehavior('follow')
        def follow(self):
            return Behavior()

    manager = start_manager(Straggling, conf=CONF)
    manager.world.spawn(Player())
    _, follower = pack(manager, 2)
    manager.tick(5)
    assert (manager.world.get(follower, AIBrain).active, manager.world.get(follower, Transform).x) == ('follow', 0)


def test_a_player_in_a_squad_is_not_steered(manager):
    pack(manager, 1)
    hero = manager.world.spawn(Player(), Movement(), Transform(90), SquadMember('wolves'))
    manager.tick(5)
    assert manager.world.get(hero, Transform).x == 90


def test_a_template_names_its_squad(manager, squads, tmp_path):
    (tmp_path / 'wolf.yaml').write_text('wolf: {components: [SquadMember, AIBrain], squad: wolves, formation: line}')
    manager.get(Templates).load(tmp_path / 'wolf.yaml')
    wolves = [manager.get(Templates).spawn('wolf') for _ in range(2)]
    assert squads['wolves'].members == wolves
    assert squads.place_of(wolves[1]) == (0, 30)
    assert 'follow' in manager.world.get(wolves[1], AIBrain).behaviors


@pytest.mark.parametrize('in_place', [True, False])
def test_a_load_keeps_the_order_and_the_fight_and_announces_nothing(manager, squads, start_manager, in_place):
    first, second, third = pack(manager)
    squads.promote(third)
    squads.set_target('wolves', manager.world.spawn(Player(), Combat(), Transform(300)))
    manager.tick(5)
    saved = snapshot(manager)
    manager.tick(60)
    expected = deepcopy(list(map(manager.world.components_of, manager.world)))
    other = manager if in_place else start_manager(conf=CONF)
    other.world.spawn(SquadMember('strays'))
    heard = EventRecorder(other, LeaderChanged, SquadDisbanded)
    restore(other, saved)
    other.tick(60)
    assert other.get(SquadSystem)['wolves'].members == [third, first, second]
    assert 'strays' not in other.get(SquadSystem)
    assert list(map(other.world.components_of, other.world)) == expected
    assert not heard
