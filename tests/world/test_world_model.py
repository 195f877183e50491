"""The world, held against a dict of dicts under random changes, inside every kind of pass."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import Component, MissingComponentError, Query, Subsystem, SubsystemManager


@Component
class Plain:
    value: int = 0


@Component
class Fancy(Plain):
    pass


@Component(packed=True)
class Pos:
    value: int = 0


@Component(packed=True, requires=[Pos])
class Vel:
    value: int = 0


@Component(requires=[Plain, Vel])
class Needy:
    value: int = 0


CLASSES = [Plain, Fancy, Pos, Vel, Needy]
REQUIRES = {Vel: [Pos], Needy: [Plain, Vel]}
# Each is (passed, having, without).
QUERIES = [
    ((Plain,), (), ()),
    ((Fancy, Pos), (), ()),
    ((Pos,), (), (Vel,)),
    ((Plain, Vel), (Pos,), (Fancy,)),
    ((), (), (Plain,)),
]
BATCHES = {
    'every': ((Pos,), (), ()),
    'moving': ((Pos, Vel), (), ()),
    'having': ((Pos,), (Plain,), ()),
    'lacking': ((Pos,), (), (Plain,)),
}


@Subsystem
class Passes:
    @Query(Pos, batch=True)
    def every(self, entity, pos):
        self.batch_body(entity, [pos])

    @Query(Pos, Vel, batch=True)
    def moving(self, entity, pos, vel):
        self.batch_body(entity, [pos, vel])

    @Query(Pos, having=[Plain], batch=True)
    def having(self, entity, pos):
        self.batch_body(entity, [pos])

    @Query(Pos, without=[Plain], batch=True)
    def lacking(self, entity, pos):
        self.batch_body(entity, [pos])

    @Query('Plain, ?Pos, !Needy')
    def each(self, entity, plain, pos, event):
        event(entity, plain, pos)


def family(cls):
    return Plain if cls is Fancy else cls


class Trial:
    """Makes each change to the world and to the model, which holds ordinary instances."""

    def __init__(self, manager, random):
        self.world, self.passes, self.random = manager.world, manager.get(Passes), random
        self.model = {}
        self.issued = [0]
        self.views = []
        self.lent = []
        self.depth = 0
        self.steps_left = 120

    def matching(self, passed, having, without):
        return [
            entity
            for entity in sorted(self.model)
            if all(self.held(entity, cls) for cls in passed + having)
            and not any(self.held(entity, cls) for cls in without)
        ]

    def held(self, entity, cls):
        component = self.model.get(entity, {}).get(family(cls))
        return component if isinstance(component, cls) else None

    def put(self, entity, components):
        held = self.model.setdefault(entity, {})
        for component in components:
            cls = type(component)
            if cls in (Pos, Vel) and cls in held:
                held[cls].value = component.value  # views and lent arrays follow a replacement
            else:
                held[family(cls)] = copy.copy(component)
        for component in components:
            for cls in REQUIRES.get(type(component), ()):
                if cls not in held:
                    self.put(entity, [cls()])

    def some_component(self):
        return self.random.choice(CLASSES)(self.random.randrange(100))

    def some_components(self):
        made = [self.some_component() for _ in range(self.random.randrange(4))]
        return list({family(type(component)): component for component in made}.values())

    def some_entities(self):
        return self.random.sample(list(self.model), min(len(self.model), self.random.choice([0, 1, 3, 10, 90])))

    def one_entity(self):
        return self.random.choice(list(self.model)) if self.model else self.spawn()

    def steps(self, count):
        changes = [self.spawn, self.despawn, self.add, self.remove, self.write, self.read_views, self.read_columns]
        bulk = [self.spawn_many, self.despawn_many, self.add_many, self.remove_many]
        passes = [self.loop, self.method_pass, self.batch, self.batch] if self.depth < 3 else []
        in_batch = [self.use_arrays] * 5 if self.lent else []
        self.depth += 1
        for _ in range(count):
            if self.steps_left > 0:
                self.steps_left -= 1
                self.random.choice(changes + bulk + passes + in_batch)()
        self.depth -= 1

    def spawn(self):
        components = self.some_components()
        entity = self.world.spawn(*components)
        assert entity > self.issued[-1]
        self.issued.append(entity)
        self.put(entity, components)
        return entity

    def despawn(self):
        entity = self.random.choice(self.issued)
        assert self.world.despawn(entity) == (self.model.pop(entity, None) is not None)

    def add(self):
        entity, component = self.one_entity(), self.some_component()
        self.world.add(entity, component)
        self.put(entity, [component])

    def remove(self):
        entity, cls = self.one_entity(), self.random.choice(CLASSES)
        if self.held(entity, cls):
            assert self.world.remove(entity, cls) == self.model[entity].pop(family(cls))
        else:
            with pytest.raises(MissingComponentError):
                self.world.remove(entity, cls)

    def write(self):
        entity, cls = self.one_entity(), self.random.choice(CLASSES)
        found, expected = self.world.try_get(entity, cls), self.held(entity, cls)
        assert found == expected
        if found:
            found.value = expected.value = self.random.randrange(100)
            if cls in (Pos, Vel):
                self.views.append((entity, found, expected))

    def read_views(self):
        for entity, view, expected in self.views:
            if self.held(entity, type(expected)) is expected:
                assert view.value == expected.value
                view.value = expected.value = expected.value + 1
            else:
                with pytest.raises(MissingComponentError):
                    view.value = 1

    def read_columns(self):
        cls = self.random.choice([Pos, Vel])
        ids = self.matching((cls,), (), ())
        columns = self.world.columns(cls)
        assert columns.entity.tolist() == ids
        assert columns.value.tolist() == [self.held(entity, cls).value for entity in ids]

    def spawn_many(self):
        count, components = self.random.choice([0, 2, 7, 70]), self.some_components()
        columns = {type(component): {'value': range(count)} for component in components[:1]}
        for value, entity in enumerate(self.world.spawn_many(count, *components, columns=columns).tolist()):
            assert entity > self.issued[-1]
            self.issued.append(entity)
            self.put(entity, [cls(value) for cls in columns] + components[1:])

    def despawn_many(self):
        entities = self.some_entities()
        assert self.world.despawn_many([*entities, *entities[:1], 0]) == len(entities)
        for entity in entities:
            del self.model[entity]

    def add_many(self):
        entities, cls = self.some_entities(), self.random.choice(CLASSES)
        self.world.add_many(entities, cls(), columns={'value': range(len(entities))})
        for value, entity in enumerate(entities):
            self.put(entity, [cls(value)])

    def remove_many(self):
        entities, cls = self.some_entities(), self.random.choice(CLASSES)
        holders = [entity for entity in entities if self.held(entity, cls)]
        assert self.world.remove_many(entities, cls) == len(holders)
        for entity in holders:
            del self.model[entity][family(cls)]

    def due(self, query):
        """The rule of a pass: those that matched at its start, if they match when their turn comes."""
        passed, having, without = query
        return (
            entity
            for entity in self.matching(*query)
            if entity in self.model
            and all(self.held(entity, cls) for cls in passed + having)
            and not any(self.held(entity, cls) for cls in without)
        )

    def loop(self):
        passed, having, without = query = self.random.choice(QUERIES)
        due = self.due(query)
        for entity, *components in self.world.query(*passed, having=having, without=without):
            assert entity == next(due)
            assert components == [self.held(entity, cls) for cls in passed]
            if self.random.random() < 0.05:
                return
            self.steps(self.random.choice([0, 0, 0, 2]))
        assert list(due) == []

    def method_pass(self):
        due = self.due(((Plain,), (), (Needy,)))

        def visit(entity, plain, pos):
            assert (entity, plain, pos) == (next(due), self.held(entity, Plain), self.held(entity, Pos))
            self.steps(self.random.choice([0, 0, 0, 2]))

        self.passes.each(visit)
        assert list(due) == []

    def batch(self):
        if self.lent:
            return
        name, query = self.random.choice(list(BATCHES.items()))
        expected, calls = self.matching(*query), []

        def body(ids, all_columns):
            calls.append(ids.tolist())
            for cls, columns in zip(query[0], all_columns, strict=True):
                early = columns.value if self.random.random() < 0.5 else None
                self.lent.append((columns, early, [(entity, self.held(entity, cls)) for entity in expected]))
            self.steps(self.random.randrange(7))
            self.use_arrays()
            self.lent = []
            assert ids.tolist() == expected
            if self.random.random() < 0.2:
                raise InterruptedError

        self.passes.batch_body = body
        try:
            getattr(self.passes, name)()
        except InterruptedError:
            assert calls
        assert calls == ([expected] if expected else [])

    def use_arrays(self):
        columns, early, rows = self.random.choice(self.lent)
        array = columns.value if early is None else early
        for row, (entity, expected) in enumerate(rows):
            if self.held(entity, type(expected)) is expected:
                assert array[row] == expected.value
                expected.value += 3
        array += 3

    def compare(self):
        assert list(self.world) == sorted(self.model)
        for entity, held in self.model.items():
            assert self.world.components_of(entity) == sorted(held.values(), key=lambda c: type(c).__name__)
        for passed, having, without in QUERIES:
            matches = self.world.query(*passed, having=having, without=without)
            expected = [(e, *(self.held(e, cls) for cls in passed)) for e in self.matching(passed, having, without)]
            assert list(matches) == expected
            assert len(matches) == len(expected)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.randoms(use_true_random=True))
def test_the_world_agrees_with_a_brute_force_model(random):
    with SubsystemManager(Passes) as manager:
        trial = Trial(manager, random)
        trial.steps(120)
        trial.compare()
