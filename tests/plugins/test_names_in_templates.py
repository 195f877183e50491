"""A name that only a plugin can know is checked where it is written, and not when it is spawned."""

import pytest

from architect import SubsystemManager
from architect.level import DataError, DataFiles, Templates

FILES = {
    'conf.py': """
        PLUGINS = ['$vendor.ai', '$vendor.status', '$vendor.loot', '$vendor.shop', '$vendor.dialogue']
        PLUGIN_SETTINGS = {name: {'files': [f'{name}.yaml']} for name in ('inventory', 'shop', 'dialogue')}
        TEMPLATES, SCENES = ['cast.yaml'], ['town.yaml']
    """,
    'inventory.yaml': 'potion:',
    'shop.yaml': 'general: {potion: 1}',
    'dialogue.yaml': 'smith: {hello: Hello.}',
    'cast.yaml': 'smith: {components: [Shop], shop_id: general}',
    'town.yaml': '- smith',
}
SLIPS = {
    'general': '{components: [Shop], shop_id: genral}',
    'smith': '{components: [Dialogue], dialogue_id: smiht}',
    'chase': '{components: [AIBrain], behaviors: [patrol, chace]}',
    'idle': '{components: [AIManager], base_behavior: idel}',
    'attack': '{components: [StatusEffectList], effects: [{name: rage, duration: 1, modifiers: {atack: 1}}]}',
    'potion': '{components: [Drop], item_id: potoin}',
    'gold': '{components: [SlotInventory], slots: [~, {item_id: glod}]}',
}


def test_every_slip_is_reported_at_once_with_its_line(project):
    cast = '\n'.join([FILES['cast.yaml'], *(f'bad_{name}: {slip}' for name, slip in SLIPS.items())])
    manager = SubsystemManager(conf=project(FILES | {'cast.yaml': cast}))
    with pytest.raises(DataError) as caught, manager.get(DataFiles).collecting():
        manager.start().stop()
    found = [(problem.line, problem.message.splitlines()[-1].strip()) for problem in caught.value.problems]
    assert found == [(line, f'Did you mean {name!r}?') for line, name in enumerate(SLIPS, 2)]


def test_a_slip_in_a_scene_stops_the_boot(project):
    folder = project(FILES | {'town.yaml': '- smith\n- {template: smith, shop_id: genral}'})
    with pytest.raises(DataError, match=r"town\.yaml:2: .*no shop 'genral'"):
        SubsystemManager(conf=folder).start()


def test_a_slip_in_a_later_load_is_refused_also_after_a_reset(project, start_manager):
    manager = start_manager(conf=project(FILES | {'more.yaml': f'bad: {SLIPS["chase"]}'}))
    manager.request_reset()
    manager.tick()
    with pytest.raises(DataError, match=r"more\.yaml:1: bad\.behaviors: .*'chace'"):
        manager.get(Templates).load('more.yaml')
    assert 'bad' not in manager.get(Templates)


def test_a_shop_can_be_renamed_in_a_reload_only_together_with_its_uses(project, start_manager):
    files = start_manager(conf=project(FILES)).get(DataFiles)
    project({'shop.yaml': 'forge: {potion: 1}'})
    with pytest.raises(DataError, match=r"cast\.yaml:1: .*no shop 'general'"):
        files.reload()
    project({'cast.yaml': 'smith: {components: [Shop], shop_id: forge}'})
    files.reload()
