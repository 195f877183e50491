"""Reading a template's values, and placing a spawn."""

import sys

import pytest

from architect import Component
from architect.level import TemplateError, Templates


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


@Component
class Tower:
    cost: int


@Component
class Rank:
    position: int = 0


TOWERS = """
    arrow: {components: [Tower], cost: 30}
    placed: {extends: arrow, components: [Position], x: 9}
    unpriced: {components: [Tower]}
    ranked: {components: [Rank]}
    """


@pytest.fixture
def templates(boot):
    return boot(TOWERS, Position, Tower, Rank).get(Templates)


def test_get_gives_a_new_component_with_the_templates_values(templates):
    templates['arrow'].get(Tower).cost = 0
    assert templates['arrow'].get(Tower) == Tower(30)
    with pytest.raises(TemplateError, match='has no Position'):
        templates['arrow'].get(Position)
    with pytest.raises(TemplateError, match='cost'):
        templates['unpriced'].get(Tower)


def test_a_spawn_takes_a_position_as_a_scene_does_unless_a_field_has_that_name(templates):
    for name in ('arrow', 'placed'):
        assert templates.build(name, position=(1, 2), cost=5)[:2] == [Tower(5), Position(1, 2)]
    assert templates.build('ranked', position=3)[0] == Rank(3)


def test_the_position_component_is_not_looked_for_at_each_spawn(templates, monkeypatch):
    templates.build('arrow', position=(0, 0))
    monkeypatch.setattr('architect.component.position._guess', None)
    assert templates.build('arrow', position=(1, 2))[1] == Position(1, 2)


def test_a_position_component_that_becomes_known_later_is_found(boot):
    manager = boot(TOWERS.replace('[Position], x: 9', '[]'), Tower, Rank)
    with pytest.raises(TemplateError, match='SCENE_POSITION'):
        manager.get(Templates).build('arrow', position=(1, 2))
    manager.world.components.register(Position)
    assert manager.get(Templates).build('arrow', position=(1, 2))[1] == Position(1, 2)


@pytest.mark.parametrize(
    ('extra', 'position', 'advice'),
    [
        ([], 5, 'takes'),
        ([], 'ab', 'takes'),
        ([], (1,), 'takes'),
        ([], (1, 2, 3), 'no z'),
        ([Position()], (1, 2), 'both'),
    ],
)
def test_a_bad_position_is_refused(templates, extra, position, advice):
    with pytest.raises(TemplateError, match=advice):
        templates.spawn('arrow', *extra, position=position)


def test_an_unknown_component_imports_no_plugin(boot, mistakes, monkeypatch):
    monkeypatch.delitem(sys.modules, 'architect.plugins.squad', raising=False)
    (problem,) = mistakes(boot, 'rat: {components: [SquadMember]}')
    assert 'PLUGINS' in problem
    assert 'architect.plugins.squad' not in sys.modules
