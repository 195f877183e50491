from pathlib import Path

import pytest

from architect import Component, Subsystem, SubsystemManager
from architect.cli import main
from architect.level import DataFiles, Scenes, Templates


@Component
class Monster:
    hp: int = 1


def read_prices(documents):
    return {name: price for document in documents for name, price in document.root.decode(dict[str, int], {}).items()}


def contents(manager):
    templates = manager.get(Templates)
    return [templates.build(name) for name in templates]


def test_reloading_twice_equals_a_fresh_load(write):
    write('d/a.yaml', 'a: {components: [Monster], hp: 2}\ngone: {extends: a}')
    write('d/b.yaml', 'b: {extends: a}')
    with SubsystemManager(Monster, conf={'TEMPLATES': ['d']}) as manager:
        files = manager.get(DataFiles)
        assert files.edits() == {}
        write('d/a.yaml', 'a: {components: [Monster], hp: 3}')
        write('d/0.yaml', 'new: {extends: a}')
        Path('d/b.yaml').unlink()
        assert {path.name for path in files.edits()} == {'a.yaml', 'b.yaml', '0.yaml'}
        files.reload()
        files.reload()
        assert files.edits() == {}
        with SubsystemManager(Monster, conf={'TEMPLATES': ['d']}) as fresh:
            assert contents(manager) == contents(fresh)
        assert manager.get(Templates).build('new')[0] == Monster(3)


def test_a_broken_edit_keeps_every_old_set_and_is_reported_once(boot, write, mistakes):
    manager = boot('a: {components: [Monster], hp: 2}', Monster, SCENES=[write('s.yaml', '- a')])
    files, scenes, reloads = manager.get(DataFiles), manager.get(Scenes), []
    prices = files.register(read_prices, write('p.yaml', 'gem: 1'))
    files.reloaded.on(lambda: reloads.append(prices.value))
    write('t.yaml', 'b: {components: [Monster]}')
    write('p.yaml', 'gem: 22')
    assert mistakes(files.reload) == ["s.yaml:1: [0]: there is no template 'a'."]
    assert (list(manager.get(Templates)), prices.value, reloads, files.edits()) == (['a'], {'gem': 1}, [], {})
    write('t.yaml', 'a: {components: [Monster], hp: 7}')
    files.reload()
    assert reloads == [{'gem': 22}]
    assert manager.world.get(*scenes.load('s'), Monster) == Monster(7)


def test_deleting_a_broken_new_file_counts_as_an_edit(write, mistakes):
    write('d/a.yaml', 'gem: 1')
    with SubsystemManager() as manager:
        files = manager.get(DataFiles)
        files.register(read_prices, 'd')
        write('d/b.yaml', '[')
        mistakes(files.reload)
        Path('d/b.yaml').unlink()
        assert [path.name for path in files.edits()] == ['b.yaml']


def test_a_set_ends_with_the_subsystem_that_registered_it(write):
    @Subsystem
    class Market:
        def __init__(self, files: DataFiles):
            self.prices = files.register(read_prices, write('p.yaml', 'gem: 1'))

    with SubsystemManager(Market) as manager:
        assert len(manager.get(DataFiles).paths()) == 1
        manager.remove_subsystem(Market)
        assert manager.get(DataFiles).paths() == []


GAME = """
    from pathlib import Path
    from architect import *
    from architect.level import DataFiles, Templates

    @Component
    class Monster:
        hp: int = 1

    @Subsystem
    class Designer:
        def __init__(self, manager: SubsystemManager, files: DataFiles, templates: Templates):
            self.manager, self.files, self.templates = manager, files, templates
            self.edits = ['20', 'oops', '3000000']
            files.register(lambda documents: documents[0].root.decode(list[int]), 'prices.yaml')
            templates.spawn('rat')

        def on_update(self, dt):
            if self.files.edits():
                return
            print(self.templates.build('rat')[0].hp)
            if not self.edits:
                return self.manager.request_stop()
            (self.manager.conf.folder / 't.yaml').write_text(f'rat: {{components: [Monster], hp: {self.edits.pop(0)}}}')
"""


@pytest.fixture
def game(project):
    conf = "MOD_MODULES = ['game']\nTEMPLATES = ['t.yaml']\nSCENES = ['s.yaml']"
    files = {'conf.py': conf, '__init__.py': '', 'game.py': GAME}
    files |= {'t.yaml': 'rat: {components: [Monster]}', 's.yaml': '- rat', 'prices.yaml': '[1]'}
    return lambda changes: str(project(files | changes))


@pytest.mark.parametrize(('options', 'printed'), [(['--watch'], '1 20 20 3000000'), (['--ticks', '16'], '1')])
def test_watch_reloads_good_edits_and_outlives_a_broken_one(game, capsys, options, printed):
    assert main(['run', game({}), *options]) == 0
    out, err = capsys.readouterr()
    assert out.split() == printed.split()
    assert err.count("t.yaml:1: rat.hp: expected a whole number, not 'oops'.") == ('--watch' in options)
    assert err.count('Reloaded') == 2 * ('--watch' in options)


def test_check_reports_the_mistakes_of_every_kind_of_file_at_once(game, capsys):
    broken = {'t.yaml': 'rat: {components: [Monster], hq: 1}', 's.yaml': '- rats', 'prices.yaml': '- x\n- y'}
    assert main(['check', game(broken)]) == 1
    err = capsys.readouterr().err
    assert 'The data has 4 mistakes.' in err
    assert all(place in err for place in ('t.yaml:1', 's.yaml:1', 'prices.yaml:1', 'prices.yaml:2'))


def test_check_reports_the_data_and_not_the_crash_that_it_caused(game, capsys):
    assert main(['check', game({'t.yaml': 'rat: ['})]) == 1
    err = capsys.readouterr().err
    assert 'not valid YAML' in err
    assert 'no template' not in err


def test_check_lists_the_files_that_it_read(game, capsys):
    assert main(['check', game({})]) == 0
    assert 's.yaml' in capsys.readouterr().out


@pytest.mark.parametrize('crashes', [False, True])
def test_a_file_that_is_no_yaml_causes_no_complaints_from_the_loaders_that_depend_on_it(boot, write, mistakes, crashes):
    manager = boot('rat: {components: [Monster]}', Monster)
    files, templates = manager.get(DataFiles), manager.get(Templates)

    def read_waves(documents):
        for node in documents[0].root.sequence():
            if (name := node.decode(str)) not in templates:
                node.complain(templates[name] if crashes else 'no such creep.')

    files.register(read_prices, write('prices.yaml', 'potion: 1'))
    files.register(read_waves, write('waves.yaml', '[rat, rat]'))
    write('t.yaml', 'rat:\n  hp: 1\n components: [Monster]')
    write('prices.yaml', 'potion: lots')
    assert [problem.partition(':')[0] for problem in mistakes(files.reload)] == ['prices.yaml', 't.yaml']
    write('t.yaml', 'bat: {components: [Monster]}')
    write('waves.yaml', '[bat]')
    assert len(mistakes(files.reload)) == 1
