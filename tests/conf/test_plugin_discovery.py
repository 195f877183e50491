import importlib
import subprocess
import sys

import pytest

import architect.plugins
from architect import PluginError, Query, Sched, Subsystem, SubsystemManager

HEAD = 'from architect import *\n'
PARTS = f'{HEAD}@Component\nclass Mist: ...\n@Subsystem\nclass Drift: ...\n'


def plugin(name, version='1', **options):
    return f'{HEAD}@Plugin({name!r}, {version!r}, **{options})\nclass {name.title()}(PluginBase): ...\n'


def version_of(manager, name):
    return str(manager.plugins[name].__plugin__.version)


@pytest.fixture
def boot(project):
    def boot(plugins, files=None, *sources):
        return SubsystemManager(*sources, conf=project({'conf.py': f'PLUGINS = {plugins}'} | (files or {}))).start()

    return boot


@pytest.fixture
def install(project):
    def install(points, files, name='acme'):
        metadata = {
            f'{name}-1.0.dist-info/METADATA': f'Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n',
            f'{name}-1.0.dist-info/entry_points.txt': f'[architect.plugins]\n{points}\n',
        }
        sys.path.append(str(project(files | metadata, f'site_{name}')))

    return install


@pytest.fixture
def bundle(project, monkeypatch):
    def bundle(files):
        folders = [*architect.plugins.__path__, str(project(files, 'bundled'))]
        monkeypatch.setattr(architect.plugins, '__path__', folders)

    return bundle


@pytest.fixture(params=['user', 'user in a package', 'vendor', 'installed'])
def home(request, project, install, bundle):
    """Puts the files of the plugin 'fog' in one of its possible homes. Gives its spec and its module."""

    def place(files):
        if request.param == 'vendor':
            bundle(files)
            return '$vendor.fog', 'architect.plugins.fog'
        if request.param == 'installed':
            install('fog = fog', files)
            return 'fog', 'fog'
        project({f'plugins/{name}': text for name, text in files.items()})
        if request.param == 'user':
            return '$user.fog', 'plugins.fog'
        project({'__init__.py': ''})
        return '$user.fog', 'game.plugins.fog'

    return place


SHAPES = {
    '': {'fog.py': plugin('fog') + PARTS},
    '.parts': {'fog/__init__.py': plugin('fog'), 'fog/parts.py': PARTS},
    '.deep.parts': {'fog/__init__.py': '', 'fog/plugin.py': plugin('fog'), 'fog/deep/parts.py': PARTS},
}


@pytest.mark.parametrize('shape', SHAPES)
def test_a_plugin_brings_its_components_and_its_subsystems_before_the_projects(boot, home, shape):
    spec, _ = home(SHAPES[shape])
    manager = boot([spec], {}, Subsystem(type('Game', (), {})))
    assert list(manager.plugins) == ['event', 'fog']
    assert 'Mist' in manager.world.components
    assert [type(each).__name__ for each in manager.subsystems] == ['Drift', 'Game']


@pytest.mark.parametrize('shape', SHAPES)
def test_a_plugins_component_is_refused_while_the_plugin_is_off(boot, home, shape):
    spec, module = home(SHAPES[shape])
    world = boot([]).world
    mist = importlib.import_module(module + shape).Mist

    @Subsystem
    class Game:
        @Sched.Tick()
        @Query(mist)
        def look(self, mist): ...

    for use in (lambda: world.spawn(mist()), lambda: boot([], {}, Game)):
        with pytest.raises(PluginError, match=r"Mist .* belongs to the plugin 'fog', which is off") as caught:
            use()
        assert f'Add {spec!r} to PLUGINS' in str(caught.value)
    assert len(world) == 0
    assert boot([spec], {}, Game).running


def test_a_module_in_plugins_with_no_plugin_is_free_to_use(boot):
    world = boot([], {'plugins/common.py': PARTS}).world
    assert world.spawn(importlib.import_module('plugins.common').Mist()) in world


def test_an_unlisted_dependency_attaches_once_and_holds_no_plugin_back(boot, home):
    home({'fog.py': plugin('fog', deps=['air']) + PARTS})
    files = {'a.py': plugin('a', deps=['fog']), 'b.py': plugin('b'), 'c.py': plugin('c', deps=['fog'])}
    manager = boot(['a', 'b', 'c'], files | {'plugins/air.py': plugin('air')})
    assert list(manager.plugins) == ['event', 'air', 'fog', 'a', 'b', 'c']
    assert len(manager.subsystems) == 1


@pytest.mark.parametrize('listed', ['fog', 'needer'])
@pytest.mark.parametrize('first', [1, 2, 3])
def test_a_name_means_the_projects_then_an_installed_then_a_bundled_plugin(boot, install, bundle, listed, first):
    bundle({'fog.py': plugin('fog', '3')})
    if first <= 2:
        install('fog = acme_fog', {'acme_fog.py': plugin('fog', '2')})
    own = {'plugins/fog.py': plugin('fog', '1')} if first == 1 else {}
    assert version_of(boot([listed], own | {'needer.py': plugin('needer', deps=['fog'])}), 'fog') == str(first)


@pytest.mark.parametrize(('listed', 'version'), [([], '3'), (['fog'], '2')])
def test_an_installed_plugin_stands_in_for_a_bundled_ones_dependency_only_if_listed(
    boot, install, bundle, listed, version
):
    bundle({'fog.py': plugin('fog', '3'), 'needer.py': plugin('needer', deps=['fog'])})
    install('fog = acme_fog', {'acme_fog.py': plugin('fog', '2')})
    assert version_of(boot(['$vendor.needer', *listed]), 'fog') == version


@pytest.mark.parametrize(('name', 'is_own'), [('physics', True), ('stats', False)])
def test_a_module_outside_the_project_hides_only_a_plugin_that_was_bundled_later(boot, project, name, is_own):
    sys.path.append(str(project({f'{name}.py': plugin(name, '7')}, 'site')))
    assert (version_of(boot([name]), name) == '7') == is_own


def test_a_script_is_not_run_again_for_a_bundled_plugin_of_its_name(project):
    code = f"{HEAD}print('ran')\nSubsystemManager(conf={{'PLUGINS': ['states']}}).start().stop()\n"
    script = project({'states.py': code}) / 'states.py'
    assert subprocess.check_output([sys.executable, script], text=True) == 'ran\n'


def test_a_module_of_the_same_name_with_no_plugin_hides_none(boot, bundle):
    bundle({'fog.py': plugin('fog')})
    assert list(boot(['fog'], {'fog.py': ''}).plugins) == ['event', 'fog']


@pytest.mark.parametrize(
    ('other', 'message'),
    [(plugin('b', '1'), 'needs b>=2, but b is at 1'), (plugin('b', '2', deps=['a']), 'a -> b -> a')],
)
def test_an_unlisted_dependency_is_checked_like_any_other(boot, other, message):
    with pytest.raises(PluginError, match=message):
        boot(['$user.a'], {'plugins/a.py': plugin('a', deps={'b': '>=2'}), 'plugins/b.py': other})


def test_a_plugin_listed_under_several_names_attaches_once(boot):
    assert list(boot(['$user.fog', 'fog', 'plugins.fog'], {'plugins/fog.py': plugin('fog')}).plugins) == [
        'event',
        'fog',
    ]


def test_a_plugin_given_as_a_class_comes_alone(project):
    sys.path.append(str(project({'fog.py': plugin('fog') + PARTS})))
    manager = SubsystemManager(importlib.import_module('fog').Fog).start()
    assert (list(manager.plugins), manager.subsystems) == (['event', 'fog'], [])


def test_an_installed_plugin_is_not_even_imported_until_it_is_wanted(boot, install):
    install('fog = acme.fog', {'acme/__init__.py': '', 'acme/fog.py': plugin('fog')})
    assert list(boot([]).plugins) == ['event']
    assert 'acme' not in sys.modules
    assert list(boot(['acme.fog']).plugins) == ['event', 'fog']


@pytest.mark.parametrize('name', ['fog', 'acme-fog', 'acme.fog'])
def test_an_entry_point_to_a_class_enables_that_plugin_with_its_package(boot, install, name):
    files = {
        'acme/__init__.py': 'from .plugins import Fog, Hail',
        'acme/plugins.py': plugin('fog') + plugin('hail'),
        'acme/parts.py': PARTS,
    }
    install(f'{name} = acme:Fog\nhail = acme:Hail', files)
    manager = boot([name])
    assert list(manager.plugins) == ['event', 'fog']
    assert [type(each).__name__ for each in manager.subsystems] == ['Drift']


@pytest.mark.parametrize(
    ('target', 'message'),
    [('gone', "can't be loaded"), ('acme:Gone', "can't be loaded"), ('acme:x', 'no @Plugin class')],
)
def test_a_broken_entry_point_is_named(boot, install, target, message):
    install(f'fog = {target}', {'acme.py': 'x = 1'})
    with pytest.raises(PluginError, match=f"'fog'.*{message}"):
        boot(['fog'])


def test_two_packages_that_offer_one_name_are_not_chosen_between(boot, install):
    for name, version in (('acme', '1'), ('zeta', '2')):
        install(f'fog = {name}', {f'{name}.py': plugin('fog', version)}, name)
    with pytest.raises(PluginError, match="offer the plugin 'fog': acme and zeta"):
        boot(['fog'])
    assert version_of(boot(['zeta']), 'fog') == '2'


@pytest.mark.parametrize('spec', ['$user.foggy', '$vendor.fog', '$usr.fog', 'user.fog', 'fogg'])
def test_a_plugin_that_is_not_there_gets_a_hint(boot, spec):
    with pytest.raises(PluginError, match=r"conf.py:1\) lists .*can't be found.\n  Did you mean '\$user.fog'"):
        boot([spec], {'plugins/fog.py': plugin('fog')})


@pytest.mark.parametrize('spec', ['$user.zzz', '$user', '$vendor.', '', '.', 'a..b'])
def test_a_name_like_no_other_gets_no_false_hint(boot, spec):
    with pytest.raises(PluginError, match=r"can't be found\.\n  .architect plugins. lists the available plugins\.$"):
        boot([spec], {'plugins/fog.py': plugin('fog')})


def test_a_module_with_no_plugin_is_refused(boot):
    with pytest.raises(PluginError, match='has no @Plugin class'):
        boot(['$user.fog'], {'plugins/fog.py': PARTS})


def test_a_plugins_own_failed_import_is_not_taken_for_its_absence(boot):
    with pytest.raises(ModuleNotFoundError, match='not_installed'):
        boot(['$user.fog'], {'plugins/fog.py': 'import not_installed'})


def test_a_user_plugin_needs_a_project_folder():
    with pytest.raises(PluginError, match='has no project folder'):
        SubsystemManager(conf={'PLUGINS': ['$user.fog']}).start()
