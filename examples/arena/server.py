"""The match, and the judging of shots."""

import math
from contextlib import nullcontext
from itertools import count, cycle

from architect import Async, Entity, EventListener, Remote, ServerSubsystem, SubsystemServer, wait
from architect.host import Shape
from architect.plugins.accounts import Accounts
from architect.plugins.collision import WALLS, Collider
from architect.plugins.movement import Point, Transform, Velocity
from architect.plugins.tilemap import TileMap
from architect.remote import Caller, Joined, LagCompensation, Left, Refused, Replication, Rpc
from architect.room import Rooms

from .bots import Bot
from .shared import HEALTH, Controls, Fighter, Fighting, Fired, Gun, Match, Shot

LONGEST_NAME = 32
FIGHTERS = 2
"""Their collision layer. They walk through each other, because a client can't predict where the others will be."""
MAP = """\
########################
#......................#
#......................#
#...###..........###...#
#...#..............#...#
#..........##..........#
#......................#
#.......#......#.......#
#.......#......#.......#
#......................#
#..........##..........#
#...#..............#...#
#...###..........###...#
#......................#
#......................#
########################"""
STARTS = [(x, y) for x in (80, 480, 880) for y in (80, 560)] + [(80, 320), (880, 320)]


@SubsystemServer
class Arena(ServerSubsystem):
    def __init__(self, rpc: Rpc, rooms: Rooms, lag: LagCompensation, fighting: Fighting) -> None:
        self.rpc, self.rooms, self.lag, self.fighting = rpc, rooms, lag, fighting
        self.numbers = count(1)
        self.colors = cycle(['gold', 'tomato', 'skyblue', 'orchid', 'palegreen', 'orange', 'pink', 'white'])

    def on_init(self) -> None:
        self.manager.get(Replication).send_rate = 30
        self.lag.track(Transform, ['x', 'y'], jump=64)

    def on_ready(self) -> None:
        if not self.world.query(TileMap):
            self.world.spawn(TileMap.from_rows(MAP.splitlines(), solid='#', tile_size=40))

    @EventListener()
    def seat(self, event: Joined) -> None:
        account = self.manager.get(Accounts).of(event.caller)
        event.caller.entity = event.caller.entity or self.spawn(account.name or f'Player {next(self.numbers)}')
        self.fill_with_bots()

    @Remote
    def rename(self, caller: Caller, name: str) -> None:
        name = ' '.join(name.split())  # one line
        if not 1 <= len(name) <= LONGEST_NAME:
            raise Refused(f'A name has from 1 to {LONGEST_NAME} characters.')
        self.world.get(caller.entity, Fighter).name = name

    @EventListener()
    def unseat(self, event: Left) -> None:
        if event.caller.entity:
            self.world.despawn(event.caller.entity)
        self.fill_with_bots()

    def fill_with_bots(self) -> None:
        bots = [entity for entity, _ in self.world.query(Bot)]
        wanted = max(self.rooms.options.fighters - len(self.rpc.callers), 0) if self.rpc.callers else 0
        for bot in bots[wanted:]:
            self.world.despawn(bot)
        for number in range(len(bots), wanted):
            self.world.add(self.spawn(f'Bot {number + 1}'), Bot())

    def spawn(self, name: str) -> Entity:
        body = Collider('circle', (28, 28), layer=FIGHTERS, mask=WALLS), Shape('circle', next(self.colors), (28, 28))
        return self.world.spawn(Fighter(name), Transform(*self.safest_start()), Velocity(), Controls(), Gun(), *body)

    def safest_start(self) -> Point:
        others = [at.point for _, _, at in self.world.query(Fighter, Transform)]
        return max(STARTS, key=lambda start: min((math.dist(start, other) for other in others), default=0))

    @EventListener()
    def judge(self, event: Fired) -> None:
        at = self.world.get(event.entity, Transform)
        player = next((caller for caller in self.rpc.callers if caller.entity == event.entity), None)
        with self.lag.as_seen_by(player) if player else nullcontext():
            hit = self.fighting.trace(at, event.aim, WALLS | FIGHTERS)
        self.rpc.to_all().emit(Shot(event.entity, at.point, hit.point, hit.entity is not None))
        if hit.entity and not self.world.singleton(Match).winner:
            self.hurt(hit.entity, self.world.get(event.entity, Fighter))

    def hurt(self, entity: Entity, shooter: Fighter) -> None:
        victim, at = self.world.get(entity, Fighter), self.world.get(entity, Transform)
        victim.health -= 1
        if not victim.health:
            victim.health, (at.x, at.y) = HEALTH, self.safest_start()
            shooter.score += 1
            if 2 * shooter.score >= self.rooms.options.goal:  # a newcomer would have no chance
                self.rooms.lock()
            if shooter.score == self.rooms.options.goal:
                self.finish(shooter.name)

    @Async
    async def finish(self, winner: str) -> None:
        match, fighters = self.world.singleton(Match), self.world.query(Fighter)
        match.winner = winner
        await wait(3)
        scores = [(fighter.name, fighter.score) for _, fighter in fighters]  # no dict, as two may have one name
        self.rooms.end({'winner': winner, 'scores': scores})
        match.winner = None  # a game that is played alone goes on
        for _, fighter in fighters:
            fighter.score = 0
