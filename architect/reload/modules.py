"""A project's Python files, and the modules that were imported from them."""

import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from ..base.source import is_framework
from ..base.stamps import Stamp, stamp_of
from ..core.config.conf import Conf
from ..core.discovery.scan import is_scanned

Modules = dict[str, ModuleType]


def loaded_modules(conf: Conf) -> Modules:
    """The project's modules that are imported now. A virtualenv in its folder is no part of it."""
    folder, found = f'{conf.project.folder}{os.sep}', {}
    for name, module in sys.modules.copy().items():
        names = getattr(module, '__dict__', {})
        file = names.get('__file__') or next((f'{each}/__init__.py' for each in names.get('__path__', ())), None)
        is_inside = isinstance(file, str) and file.endswith('.py') and file.startswith(folder)
        if is_inside and name != '__main__' and not is_framework(str(file)) and conf.project.owns(name):
            found[name] = module
    return found


def swap_modules(conf: Conf, modules: Modules) -> None:
    """Puts these in place of the project's modules. Any other will be imported from its file again."""
    for name, module in loaded_modules(conf).items():
        del sys.modules[name]
        if file := vars(module).get('__file__'):
            _drop_stale_bytecode(Path(file))
    sys.modules.update(modules)
    importlib.invalidate_caches()


def _drop_stale_bytecode(source: Path) -> None:
    """Python compares whole seconds, so it would miss a quick edit that keeps the file's size."""
    cached = Path(importlib.util.cache_from_source(str(source)))
    with suppress(OSError):
        if cached.stat().st_mtime_ns <= source.stat().st_mtime_ns:
            cached.unlink()


class SourceFiles:
    """Notices edits to the files that the game's code comes from."""

    def __init__(self, conf: Conf) -> None:
        self._conf = conf
        self._stamps: dict[Path, Stamp] = {}
        self._used: set[Path] = set()
        self._packages: list[Path] = []
        self._module_count = 0
        self.mark_read()

    def mark_read(self) -> None:
        """Call it before the imports, so that an edit during them is noticed."""
        self._stamps = {path: stamp_of(path) for path in self._all()}
        self._used, self._module_count = set(), 0

    def edits(self, *, anywhere: bool) -> dict[Path, Stamp]:
        """The files that differ since `mark_read`: those in use, and those that a scan of a package would find."""
        if len(sys.modules) != self._module_count:
            self._find_used()
        listed = self._all() if anywhere else [path for folder in self._packages for path in _python_files(folder)]
        stamps = {path: stamp_of(path) for path in sorted({*self._used, *listed, *(self._stamps if anywhere else ())})}
        return {path: stamp for path, stamp in stamps.items() if stamp != self._stamps.get(path)}

    def _find_used(self) -> None:
        self._module_count = len(sys.modules)
        modules = [vars(module) for module in loaded_modules(self._conf).values()]
        self._used = {Path(names['__file__']) for names in modules if names.get('__file__')}
        self._used.update(filter(None, [self._conf.path]))
        folders = [Path(folder) for names in modules for folder in names.get('__path__', ())]
        self._packages = [folder for folder in folders if folder.parent == self._conf.folder]
        for path in self._used - self._stamps.keys():  # a module whose name the scan skips
            if not any(map(path.is_relative_to, self._packages)) or not is_scanned(path.stem):
                self._stamps[path] = stamp_of(path)

    def _all(self) -> list[Path]:
        return [*filter(None, [self._conf.path]), *_python_files(self._conf.folder)] if self._conf.path else []


def _python_files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        if 'pyvenv.cfg' in names:
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if is_scanned(name) and name not in _NO_GAME_CODE]
        yield from (Path(folder, name) for name in names if name.endswith('.py') and is_scanned(name[:-3]))


_NO_GAME_CODE = '__pycache__', 'node_modules'
