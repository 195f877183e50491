"""A world that changes at random, and a Python client that says what it sees of it."""

import dataclasses
import json
import random

from architect import Component, Sched, SubsystemClient, SubsystemManager, SubsystemServer, World, field
from architect.persistent import restore, snapshot
from architect.remote import Caller, Owner, Remote, Replication, Rpc


@Component(replicate=True)
class Spot:
    x: float = field(default=0.0, precision=0.1)
    aim: tuple[float, float] = (0.0, 0.0)


@Component(replicate=True, packed=True)
class Heat:
    degrees: float = field(default=0.0, dtype='float32')


@Component(replicate=True)
class Bag:
    items: list[str] = field(default_factory=lambda: [f'item {i}' for i in range(40)])
    counts: dict[int, list[int]] = field(default_factory=lambda: {key: list(range(30)) for key in range(9, 0, -1)})


@Component
class Chest(Bag):
    locked: bool = True


@Component(replicate='owner')
class Diary:
    page: int = 0


@Component(replicate=True, singleton=True)
class Score:
    goals: int = 0


def describe(world, wanted):
    """By entity and class, the fields of the wanted components. A dict is a list of pairs, which shows its order."""
    found = {}
    for entity, components in [(0, world.singletons()), *((each, world.components_of(each)) for each in world)]:
        for each in components:
            if wanted(entity, each):
                fields = {spec.name: getattr(each, spec.name) for spec in dataclasses.fields(each)}
                pairs = {name: list(value.items()) for name, value in fields.items() if isinstance(value, dict)}
                found[f'{int(entity)} {each.__class__.__name__}'] = fields | pairs
    return found


@SubsystemClient
class Witness:
    def __init__(self, world: World):
        self.world = world
        print('Watching', flush=True)

    @Remote
    def report(self) -> str:
        return json.dumps(describe(self.world, lambda _, each: isinstance(each, Spot | Heat | Bag | Score)))


@SubsystemServer
class Chaos:
    def __init__(self, manager: SubsystemManager, rpc: Rpc, replication: Replication):
        self.manager, self.world, self.rpc, self.replication = manager, manager.world, rpc, replication
        self.random, self.hidden, self.saved, self.ticks = random.Random(1), set(), None, 0
        self.plan = ''
        replication.show_if(lambda _, entity: entity not in self.hidden or self.world.has(entity, Owner))

    @Remote
    def play(self, plan: str) -> None:
        """Plays for some ticks, and does what `plan` says in the middle of them."""
        self.ticks, self.plan = 20, plan

    @Remote
    async def checkpoint(self, caller: Caller) -> str | None:
        """Returns what the Python client sees, with the caller's diaries in place of its own."""
        witnesses = [each for each in self.rpc.callers if each is not caller and each.connected]
        if self.ticks or not witnesses:
            return None
        seen = json.loads(await witnesses[0].invoke(Witness.report))
        owned = {entity for entity, owner in self.world.query(Owner) if owner.player == caller.id}
        return json.dumps(seen | describe(self.world, lambda entity, each: entity in owned and type(each) is Diary))

    @Sched.Tick()
    def tick(self):
        if self.ticks:
            self.ticks -= 1
            for _ in range(12):
                self.change(self.random.choice([*self.world] or [self.world.spawn()]))
            if self.ticks == 10:
                self.follow_plan()

    def follow_plan(self):
        match self.plan:
            case 'save':
                self.saved = snapshot(self.manager)
            case 'load':
                restore(self.manager, self.saved)
            case 'rate':
                self.replication.send_rate = self.random.choice([20, 33, 50])
            case 'drop':
                for caller in self.rpc.callers:
                    caller.connection.link.close()

    def change(self, entity):
        world, pick, number = self.world, self.random.choice, self.random.randrange(30)
        bag, kind = world.try_get(entity, Bag), pick([Spot, Heat, Bag, Chest, Diary])
        match pick(['spawn', 'spawn', 'despawn', 'add', 'add', 'remove', 'hide', 'own', 'set', *['edit'] * 4]):
            case 'spawn':
                world.spawn(kind())
            case 'despawn':
                world.despawn(entity)
            case 'add':
                world.add(entity, kind())
            case 'remove' if world.has(entity, kind):
                world.remove(entity, kind)
            case 'hide':
                self.hidden ^= {entity}
            case 'own':
                world.add(entity, Owner(pick(self.rpc.callers).id))
                world.add(entity, Diary(number))
            case 'set':
                world.singleton(Score).goals += 1
                for _, spot in world.query(Spot):
                    spot.x, spot.aim = self.random.uniform(-1, 1) * 10 ** (number % 7), (number / 3, spot.x)
                world.add(entity, Heat(number / 7))
            case 'edit' if bag:
                bag.items[number : number + pick([0, 1, 3])] = [f'new {number}'] * pick([0, 1, 2])
                bag.counts.pop(number % 12, None)
                bag.counts.setdefault(pick(range(12)), [0] * 30)[number] += 1
