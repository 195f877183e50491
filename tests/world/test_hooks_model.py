"""Hooks that change the world at random, and raise."""

import contextlib
import gc
import weakref
from collections import defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st

from architect import ArchitectError, Component, Entity, World, relation


class Boom(Exception):
    pass


class Hooked:
    trial = None

    def on_create(self, entity):
        Hooked.trial.hook('create', entity, self)

    def on_destroy(self, entity):
        Hooked.trial.hook('destroy', entity, self)


@Component
class Base(Hooked):
    pass


@Component
class Derived(Base):
    pass


@Component(requires=[Base])
class Needy(Hooked):
    pass


@Component(packed=True)
class Packed(Hooked):
    value: int = 7


@Component
class Follows(Hooked):
    target: Entity = relation()


@Component
class PartOf(Hooked):
    target: Entity = relation(on_despawn='despawn', acyclic=True)


FAMILIES = [Base, Needy, Packed, Follows, PartOf]
LIFE = ['create', 'added', 'removing', 'destroy']


class Trial:
    def __init__(self, random):
        self.random, self.world = random, World()
        self.calls = defaultdict(list)
        self.faults = []
        self.steps_left = 80
        self.depth = 0
        for cls in FAMILIES:
            self.world.on_add(cls, lambda entity, component: self.hook('added', entity, component))
            self.world.on_remove(cls, lambda entity, component: self.hook('removing', entity, component))

    def hook(self, name, entity, component):
        family = next(cls for cls in FAMILIES if isinstance(component, cls))
        held = self.world.try_get(entity, family)
        if held is None or (held.value != 7 if family is Packed else held is not component):
            self.faults.append(f'{name} ran on entity {entity}, which does not hold that {family.__name__}')
        self.calls[entity, family].append(name)
        if self.depth < 4 and self.random.random() < 0.25:
            self.step(entity)
            self.step(entity)
        if self.random.random() < 0.05:
            raise Boom

    def step(self, near=None):
        if self.steps_left <= 0:
            return
        self.steps_left -= 1
        world, choice = self.world, self.random.choice
        alive = list(world) or [0]
        entity = choice([near or choice(alive), choice(alive)])
        some = self.random.sample(alive, min(3, len(alive)))
        made = [choice([Base, Derived])(), Needy(), Packed(), Follows(choice(alive)), PartOf(choice(alive))]
        changes = [
            lambda: world.spawn(*self.random.sample(made, 3)),
            lambda: world.spawn_many(2, *self.random.sample(made, 2)),
            lambda: world.add(entity, choice(made)),
            lambda: world.add(entity, choice(made)),
            lambda: world.add_many(some, choice(made)),
            lambda: world.remove(entity, choice(FAMILIES)),
            lambda: world.remove(entity, choice(FAMILIES)),
            lambda: world.remove_many(some, choice(FAMILIES)),
            lambda: world.despawn(entity),
            lambda: world.despawn_many(some[:2]),
        ]
        self.depth += 1
        try:
            choice(changes)()
        except (Boom, ArchitectError):
            pass
        except Exception as error:  # a hook's caller would fold it into a note
            self.faults.append(repr(error))
        self.depth -= 1

    def check(self):
        assert self.faults == []
        for (entity, family), calls in self.calls.items():
            unfinished = LIFE[:2] if self.world.has(entity, family) else []
            assert calls == LIFE * (len(calls) // 4) + unfinished
        for family in FAMILIES:
            assert all((entity, family) in self.calls for entity, _ in self.world.query(family))
        for family in (Follows, PartOf):
            links = [(component.target, entity) for entity, component in self.world.query(family)]
            targets = range(1, self.world.next_id)
            assert [(t, holder) for t in targets for holder in self.world.pointing_at(t, family)] == sorted(links)
            assert all(target in self.world for target, _ in links)


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(st.randoms(use_true_random=True))
def test_each_hook_runs_once_and_in_order_whatever_hooks_do(random):
    Hooked.trial = trial = Trial(random)
    while trial.steps_left > 0:
        trial.step()
        trial.check()
    with contextlib.suppress(Boom):
        trial.world.clear()
    trial.check()
    assert len(trial.world) == 0


def test_the_world_keeps_no_component_whose_hooks_raised():
    class Payload:
        pass

    @Component
    class Fragile:
        payload: Payload

        def on_create(self, entity):
            world.despawn(entity)

        def on_destroy(self, entity):
            raise Boom

    world, payload = World(), Payload()
    world.on_add(Fragile, lambda entity, component: None)
    reference = weakref.ref(payload)
    with contextlib.suppress(Boom):
        world.spawn(Fragile(payload))
    del payload
    gc.collect()
    assert reference() is None
