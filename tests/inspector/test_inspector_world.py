"""Reading and editing the world through the protocol."""

import enum
import json
import math
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pytest
from numpy.typing import NDArray

from architect import ChildOf, Component, Entity, Sched, Subsystem, SubsystemManager, UsageError, field, relation
from architect.host import Color, Shape
from architect.inspector.edits import Edits
from architect.math import vec2
from architect.persistent import snapshot


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


class Rude:
    def __repr__(self):
        raise RuntimeError('no')


@dataclass
class Item:
    name: str
    count: int = 1


@Component
class Health:
    hp: int = field(default=10, validator=lambda hp: hp >= 0)
    armour: int = field(default=0, validator=lambda armour: armour >= 0)


@Component
class Dead:
    """No longer fighting."""


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


@Component(name='Transform', packed=True)
class Packed:
    x: float = field(default=0.0, dtype='float32')
    y: float = 0.0
    layer: int = field(default=0, dtype='int8')


@Component
class Follows:
    leader: Entity | None = relation(default=None)


@Component
class Span:
    low: int
    high: int = 10

    def __post_init__(self):
        if self.low > self.high:
            raise ValueError('low is above high')


@Component(singleton=True)
class Score:
    points: int = 0


@Component
class Odd:
    on: bool = True
    big: int = 2**70
    huge: int = 7**6000
    ratio: float = math.nan
    name: str = '<b>\ud800'
    nick: str | None = None
    mood: Mood = Mood.ANGRY
    side: Literal['left', 2] = 2
    target: Entity = 1
    at: vec2 = vec2(1, 2)
    pair: tuple[int, int] = (3, 4)
    color: Color = (255, 0, 16)
    path: Path = Path('a')
    raw: bytes = b'\0\xff'
    by_id: dict[int, float] = field(default_factory=lambda: {1: math.inf, 2**60: 1.0})
    tricky: dict[str, str] = field(default_factory=lambda: {'$int': 'x'})
    items: list[Item] = field(default_factory=lambda: [Item('rope')])
    grid: NDArray[np.int32] = field(default_factory=lambda: np.arange(4, dtype=np.int32).reshape(2, 2))
    anything: Any = (1, 'two', {3.0})
    rude: Any = field(default_factory=Rude)
    long: list[int] = field(default_factory=lambda: list(range(100_000)))
    cache: dict = field(default_factory=dict, transient=True)


GAME = Health, Dead, Position, Follows, Span, Score, Odd


def ids(found):
    return [row['id'] for row in found['rows']]


def test_a_label_prefers_the_games_own_component_to_a_rarer_bundled_one(inspected):
    manager, ask = inspected(*GAME, conf={'PLUGINS': ['$vendor.appearance']})
    manager.world.spawn(Health(), Shape())
    manager.world.spawn(Health())
    assert [row['label'] for row in ask('entities')['rows']] == ['Health', 'Health']


def test_entities_are_filtered_paged_and_labelled(inspected):
    manager, ask = inspected(*GAME)
    assert ask('entities') == {'total': 0, 'rows': [], 'singletons': []}
    living = [manager.world.spawn(Health()) for _ in range(5)]
    dead, named, empty = (
        manager.world.spawn(Health(), Dead()),
        manager.world.spawn(Odd(name='Ada')),
        manager.world.spawn(),
    )
    manager.world.singleton(Score)

    found = ask('entities', query='<Health,!Dead>', offset=1, limit=2)
    assert (found['total'], ids(found), found['singletons']) == (5, living[1:3], ['Score'])
    labels = {row['id']: row['label'] for row in ask('entities')['rows']}
    assert [labels[each] for each in (dead, named, empty)] == ['Dead', 'Ada', '(empty)']
    assert "Did you mean 'Health'?" in ask.error('entities', query='<Helth>')
    assert 'Terms are separated by commas' in ask.error('entities', query='<Health Dead>')
    assert 'watch it' in ask.error('entities', query='changed(Health)')
    assert 'singleton' in ask.error('entities', query='Score')


@pytest.mark.parametrize('query', ['', 'Health', '!Dead'])
def test_the_tree_holds_each_match_once(inspected, query):
    manager, ask = inspected(*GAME)
    rng, world = random.Random(3), manager.world
    for _ in range(40):
        parent = [ChildOf(rng.choice(list(world)))] if len(world) and rng.random() < 0.8 else []
        world.spawn(*parent, *(cls() for cls in (Health, Dead) if rng.random() < 0.6))

    def below(parent):
        for row in ask('entities', query=query, parent=parent)['rows']:
            yield row['id']
            children = list(below(row['id'])) if row['children'] else []
            assert sum(world.get(each, ChildOf).parent == row['id'] for each in children) == row['children']
            yield from children

    assert sorted(below(0)) == ids(ask('entities', query=query))


@pytest.mark.parametrize('cls', [Position, Packed])
def test_the_map_samples_positions_and_leaves_out_those_that_are_not_finite(inspected, cls):
    manager, ask = inspected(cls, Dead)
    manager.world.spawn_many(1000, cls(), columns={cls: {'x': np.arange(1000.0)}})
    lost = manager.world.spawn(cls(math.nan, 1.0), Dead())
    found = ask('map', limit=100)
    assert found['total'] == 1001
    assert 80 <= len(found['points']) <= 100
    assert all(x == entity - 1 for entity, x, _ in found['points'])
    manager.world.add(5, Dead())
    assert ask('map', query='Dead')['points'] == [[5, 4.0, 0.0]]
    assert ask.fields(lost, found['component'])['x']['value'] == {'$float': 'NaN'}


def test_a_game_without_positions_has_no_map(inspected):
    assert inspected(Health)[1]('map') == {'component': None, 'total': 0, 'points': []}


def test_each_field_gets_its_control(inspected):
    manager, ask = inspected(*GAME)
    fields = ask.fields(manager.world.spawn(Odd()), 'Odd')
    by_control = {}
    for name, each in fields.items():
        by_control.setdefault(each['control'], []).append(name)
    assert by_control == {
        'bool': ['on'],
        'int': ['big', 'huge'],
        'float': ['ratio'],
        'text': ['name', 'nick', 'path'],
        'choice': ['mood', 'side'],
        'entity': ['target'],
        'vector': ['at', 'pair'],
        'color': ['color'],
        'json': ['raw', 'by_id', 'tricky', 'items', 'grid', 'anything'],
        'readonly': ['rude', 'long', 'cache'],
    }
    assert (fields['big']['value'], fields['big']['input']) == ({'$int': str(2**70)}, str(2**70))
    assert [name for name in fields if fields[name]['nullable']] == ['nick']
    assert [choice['value'] for choice in fields['mood']['choices']] == ['CALM', 'ANGRY']
    assert (fields['color']['css'], fields['color']['value']) == ('#ff0010', [255, 0, 16])
    assert (fields['items']['type'], fields['mood']['type']) == ('list[Item]', 'Mood')
    assert fields['rude']['text'] == '<repr raised RuntimeError>'
    assert len(fields['long']['text']) == 200
    assert fields['target']['label'] == '<b>\ud800'


@pytest.mark.parametrize(('key', 'argument'), [('value', 'value'), ('input', 'text')])
def test_every_editable_field_takes_back_what_it_shows(inspected, key, argument):
    manager, ask = inspected(*GAME)
    entity = manager.world.spawn(Odd())
    before = ask.fields(entity, 'Odd')
    for name, each in before.items():
        if each['control'] != 'readonly':
            setattr(manager.world.get(entity, Odd), name, 'spoilt')
            ask('set', entity=entity, component='Odd', field=name, **{argument: each[key]})
    assert ask.fields(entity, 'Odd') == before


def test_a_value_that_contains_itself_or_is_unset_is_shown(inspected):
    manager, ask = inspected(*GAME)
    odd = Odd(anything=[])
    odd.anything.append(odd.anything)
    del odd.on
    fields = ask.fields(manager.world.spawn(odd), 'Odd')
    assert (fields['anything']['control'], fields['anything']['text'][:3]) == ('readonly', '[[[')
    assert fields['on']['text'] == '(unset)'


@pytest.mark.parametrize(
    ('edit', 'words'),
    [
        ({'component': 'Health', 'field': 'hp', 'text': '-1'}, 'refused: Health.hp refuses -1'),
        ({'component': 'Health', 'field': 'hp', 'value': 'many'}, 'expected a whole number'),
        ({'component': 'Health', 'field': 'hp', 'value': None}, 'expected a whole number'),
        ({'component': 'Health', 'field': 'hp', 'text': '[1'}, 'not valid JSON'),
        ({'component': 'Health', 'field': 'hp', 'text': '[' * 9999 + ']' * 9999}, 'nested'),
        ({'component': 'Health', 'field': 'hp', 'value': {'$int': []}}, 'not a valid $int'),
        ({'component': 'Health', 'field': 'hp'}, "bad_request: An edit takes either 'value' or 'text'"),
        ({'component': 'Health', 'field': '__class__', 'value': 1}, 'has no field'),
        ({'component': 'Dead', 'field': 'hp', 'value': 1}, 'gone: Entity 2 has no Dead'),
        ({'component': 'Span', 'field': 'low', 'value': 11}, 'low is above high'),
        ({'component': 'Transform', 'field': 'layer', 'value': 200}, 'packed as int8'),
        ({'component': 'Transform', 'field': 'x', 'value': 1e300}, 'float32'),
        ({'component': 'Shape', 'field': 'color', 'value': 'glod'}, "'gold'"),
        ({'component': 'Follows', 'field': 'leader', 'value': 99}, 'not a live entity'),
        ({'component': 'ChildOf', 'field': 'parent', 'value': 2}, 'cycle'),
        ({'op': 'add', 'component': 'Span'}, "needs a value for 'low'"),
        ({'op': 'add', 'component': 'Health', 'values': {'hpp': 1}}, "Did you mean 'hp'?"),
        ({'op': 'add', 'component': 'Score'}, 'singleton'),
        ({'op': 'remove', 'component': 'Score', 'entity': 0}, "can't be removed"),
        ({'op': 'despawn', 'entity': 99}, 'gone: Entity 99'),
        ({'op': 'despawn', 'entity': True}, 'bad_request'),
    ],
)
def test_a_refused_edit_changes_nothing(inspected, edit, words):
    manager, ask = inspected(*GAME, Packed, conf={'PLUGINS': ['$vendor.appearance']})
    manager.world.spawn(Health(), Span(1), Packed(), Shape(), Follows(), ChildOf(manager.world.spawn()))
    before = snapshot(manager)
    assert words in ask.error(**{'op': 'set', 'entity': 2} | edit)
    assert snapshot(manager) == before


def test_edits_reach_relations_packed_fields_and_singletons(inspected):
    manager, ask = inspected(*GAME, Packed)
    world = manager.world
    leader = ask('spawn')['entity']
    entity = ask('spawn', components={'Follows': {}, 'Transform': {'x': 2}, 'Health': {}})['entity']
    ask('set', entity=entity, component='Follows', field='leader', text=str(leader))
    ask('set', entity=entity, component='Transform', field='y', text='1e3')
    ask('add', entity=0, component='Score')
    ask('set', entity=0, component='Score', field='points', value=7)
    assert (world.pointing_at(leader), world.get(entity, Packed), world.singleton(Score)) == (
        [entity],
        Packed(2, 1000),
        Score(7),
    )
    health = world.get(entity, Health)
    health.hp = health.armour = -5  # one bad field must not stop the other from being fixed
    ask('set', entity=entity, component='Health', field='hp', value=3)
    ask('despawn', entity=leader)
    ask('remove', entity=entity, component='Transform')
    assert world.components_of(entity) == [health]
    assert health.hp == 3


def test_a_game_that_has_no_children_yet_can_be_given_one(inspected):
    manager, ask = inspected()
    assert 'ChildOf' in [each['name'] for each in ask('catalog')['components']]
    assert ask('entities', query='ChildOf')['total'] == 0
    child = ask('spawn', components={'ChildOf': {'parent': manager.world.spawn()}})['entity']
    assert (ask('entity', entity=child)['parent'], ask('entity', entity=1)['children']) == (1, 1)


def test_templates_are_listed_and_spawned(inspected, project):
    folder = project({'conf.py': "TEMPLATES = ['t.yaml']", 't.yaml': 'rat:\n  components:\n    Health: {hp: 3}\n'})
    manager, ask = inspected(Health, Dead, Span, conf=folder)
    catalog = ask('catalog')
    classes = {each['name']: each for each in catalog['components']}
    assert (catalog['templates'], classes['Dead']['doc'], classes['Span']['doc']) == (
        ['rat'],
        'No longer fighting.',
        '',
    )
    assert [each['required'] for each in classes['Span']['fields']] == [True, False]
    rat = ask('spawn', template='rat', components={'Dead': {}})['entity']
    assert (manager.world.get(rat, Health).hp, ask('entity', entity=rat)['label']) == (3, 'rat')
    assert "Did you mean 'rat'?" in ask.error('spawn', template='ratt')


def test_a_hook_that_raises_is_reported_and_the_game_goes_on(inspected, caplog):
    manager, ask = inspected(*GAME)
    manager.world.on_add(Dead, lambda entity, dead: 1 / 0)
    assert 'ZeroDivisionError' in ask.error('spawn', components={'Dead': {}})
    assert ask('errors')[0]['type'] == 'ZeroDivisionError'
    manager.tick()


def test_the_announced_edits_rebuild_the_same_game_and_reading_changes_nothing(inspected):
    @Subsystem
    class Decay:
        @Sched.Tick()
        def hurt(self):
            manager = SubsystemManager.get_instance()
            for _, health in manager.world.query(Health):
                health.hp += manager.random.randrange(3)

    manager, ask = inspected(*GAME, Decay)
    rng, log = random.Random(7), []
    manager.get(Edits).applying.on(lambda edit: log.append((manager.time.tick, json.dumps(edit))))
    for _ in range(120):
        entity = rng.randrange(manager.world.next_id + 1)
        op, arguments = rng.choice(
            [
                ('spawn', {'components': {'Health': {'hp': rng.randrange(-2, 9)}}}),
                ('add', {'entity': entity, 'component': 'Follows', 'values': {'leader': rng.randrange(9)}}),
                ('set', {'entity': entity, 'component': 'Health', 'field': 'hp', 'value': rng.randrange(-2, 9)}),
                ('despawn', {'entity': entity}),
                ('switch', {'subsystem': 'Decay', 'on': rng.random() < 0.5}),
                ('entity', {'entity': entity}),
                ('watch', {'entity': entity, 'component': 'Health', 'field': 'hp'}),
                *((op, {}) for op in ('catalog', 'systems', 'map')),
            ]
        )
        ask.exchange(op, **arguments)
        manager.tick(rng.randrange(2))

    with SubsystemManager(*GAME, Decay) as again:
        for tick, edit in log:
            again.tick(tick - again.time.tick)
            try:
                again.get(Edits).apply(json.loads(edit))
            except (ValueError, LookupError, TypeError):
                continue
        again.tick(manager.time.tick - again.time.tick)
        assert len(again.world) > 2
        assert snapshot(again) == snapshot(manager)


def test_an_edit_is_refused_inside_a_tick():
    with SubsystemManager() as manager:
        manager.tick_sched.add_task(lambda dt: manager.get(Edits).apply({'op': 'spawn'}))
        with pytest.raises(UsageError, match='during a tick'):
            manager.tick()
