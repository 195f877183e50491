import compileall
import importlib
import os
import sys
import textwrap
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent

# No test may write to the user's cache of compiled queries, or depend on what another has left there.
os.environ['ARCHITECT_CACHE_DIR'] = ''
# Nor may it open a real window, or make a sound.
os.environ.update(SDL_VIDEODRIVER='dummy', SDL_AUDIODRIVER='dummy')


def pytest_sessionstart(session):
    """Hundreds of tests start a Python. Under PYTHONDONTWRITEBYTECODE, each would compile the package anew."""
    if sys.dont_write_bytecode and not hasattr(session.config, 'workerinput'):
        compileall.compile_dir(REPOSITORY / 'architect', quiet=2)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """`project({'conf.py': ...}, name='game')` writes a folder and returns its path.

    Text is dedented, and bytes are written as they are. Whatever the test imports from there is forgotten after it.
    """
    # The repository is itself a project, and its `plugins` would clash with those of the test's.
    monkeypatch.setattr(sys, 'path', [entry for entry in sys.path if Path(entry).resolve() != REPOSITORY])
    for name in [name for name in sys.modules if name.partition('.')[0] == 'plugins']:
        monkeypatch.delitem(sys.modules, name)
    before = set(sys.modules)

    def write(files, name='game'):
        folder = tmp_path / name
        folder.mkdir(parents=True, exist_ok=True)
        for relative, content in files.items():
            path = folder / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip('\n').encode())
        importlib.invalidate_caches()
        return folder

    yield write
    # Libraries stay, because NumPy can't be loaded twice.
    for name in [name for name in set(sys.modules) - before if _lies_in(sys.modules[name], tmp_path)]:
        module = sys.modules.pop(name)
        package, _, child = name.rpartition('.')
        if getattr(sys.modules.get(package), child, None) is module:
            delattr(sys.modules[package], child)


def _lies_in(module, folder):
    names = getattr(module, '__dict__', {})
    places = [names['__file__']] if names.get('__file__') else names.get('__path__', ())
    return any(Path(place).is_relative_to(folder) for place in places)
