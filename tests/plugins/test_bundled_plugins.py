import ast
import importlib
import importlib.util
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import architect.plugins

ROOT = Path(architect.plugins.__file__).parent
NAMES = [module.name for module in pkgutil.iter_modules([str(ROOT)])]
ALSO = {
    'architect': ['host'],  # a public package
    'architect.base.internal': ['internal'],  # which only keeps a member out of the list of public names
    'architect.plugins.movement': ['SelfMoving'],  # these two are shared with collision and physics, and not promised
    'architect.plugins.tilemap.outline': ['FLOOR'],
}


def private_imports(source, package, plugin):
    """What it takes from the framework or another plugin that isn't in the `__all__` of a package or a plugin."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names if each.name.partition('.')[0] == 'architect')
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name('.' * node.level + (node.module or ''), package)
            parts = module.split('.')
            if parts[0] == 'architect' and parts[1:3] != ['plugins', plugin]:
                is_front = len(parts) <= (3 if parts[1:2] == ['plugins'] else 2) and parts[1:2] != ['base']
                public = getattr(importlib.import_module(module), '__all__', ()) if is_front else ()
                yield from (
                    f'{module}.{each.name}' for each in node.names if each.name not in (*public, *ALSO.get(module, ()))
                )


@pytest.mark.parametrize('name', NAMES)
def test_a_bundled_plugin_imports_only_public_names(name):
    for path in [*ROOT.glob(f'{name}.py'), *ROOT.glob(f'{name}/**/*.py')]:
        package = '.'.join(path.parent.relative_to(ROOT.parent.parent).parts)
        assert list(private_imports(path.read_text('utf-8'), package, name)) == [], path


@pytest.mark.parametrize(
    'line',
    [
        'from ..base.time import EPSILON',
        'from ..component.world import World',
        'from .. import core',
        'from .health import _LAST',
        'from .ai.manager import AISystem',
        'import architect.core.discovery.loader',
    ],
)
def test_a_private_import_would_be_noticed(line):
    assert len(list(private_imports(line, 'architect.plugins', 'stats'))) == 1


@pytest.mark.parametrize('side', ['server', 'client'])
@pytest.mark.parametrize('name', NAMES)
def test_a_bundled_plugin_runs_with_just_its_dependencies(start_manager, name, side):
    manager = start_manager(conf={'PLUGINS': [f'$vendor.{name}']}, side=side)
    manager.tick()
    assert list(manager.plugins)[-1] == name


@pytest.mark.parametrize('name', NAMES)
def test_a_bundled_plugin_has_one_list_of_public_names_with_its_plugin_class_in_it(name):
    inner = [path.name for path in ROOT.glob(f'{name}/**/*.py') if '\n__all__ =' in path.read_text('utf-8')]
    assert inner in ([], ['__init__.py'])
    assert f'{name}plugin' in map(str.lower, importlib.import_module(f'architect.plugins.{name}').__all__)


@pytest.mark.parametrize(
    ('name', 'library'), [('minecraft', 'cryptography'), ('navigation', 'scipy'), ('physics', 'pymunk')]
)
def test_a_plugin_whose_extra_is_missing_names_it(name, library):
    boot = f"architect.SubsystemManager(conf={{'PLUGINS': ['{name}']}}).start()"
    script = f"import sys, architect; sys.modules['{library}'] = None; {boot}"
    result = subprocess.run([sys.executable, '-c', script], capture_output=True, text=True)
    assert f"\n  Install the extra '{name}'." in result.stderr
