"""Importing a project's modules."""

import importlib
import importlib.util
import pkgutil
import re
import sys
from pathlib import Path
from types import ModuleType

from ...base.errors import ConfError
from ...base.source import place

# A project may hold these, but a game never imports them from there, so they can't clash with another module.
_NOT_GAME_CODE = {'architect', 'conf', 'conftest', 'setup', 'test', 'tests', '__main__'}


class Project:
    """A project's folder. With an `__init__.py` it is imported as a package; otherwise it joins `sys.path`."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.package: str | None = None
        if folder is None:
            return
        importlib.invalidate_caches()
        if (folder / '__init__.py').is_file():
            self.package = _import_package(folder)
        else:
            _join_path(folder)

    def has(self, name: str) -> bool:
        """Whether the folder holds a module or package of that dotted name."""
        if self.folder is None or not all(part.isidentifier() for part in name.split('.')):
            return False
        path = self.folder.joinpath(*name.split('.'))
        return path.with_suffix('.py').is_file() or (path.is_dir() and any(path.rglob('*.py')))

    def modules_in(self, name: str = '') -> list[str]:
        """The names of the modules in a subfolder, or in the folder itself."""
        paths = [str(self.folder / name)] if self.folder else []
        return [module.name for module in pkgutil.iter_modules(paths) if not module.name.startswith('_')]

    def full_name(self, name: str) -> str:
        return f'{self.package}.{name}' if self.package and self.has(name) else name

    def owns(self, module: str) -> bool:
        """Whether the module of that full name is one of the project's."""
        return f'{module}.'.startswith(f'{self.package}.') if self.package else self.has(module)

    def load(self, name: str) -> ModuleType | None:
        """Imports the module of that name from the folder, or else from anywhere. Returns None if there is none."""
        if not all(part.isidentifier() for part in name.split('.')):
            return None
        if self.folder and not self.package:
            _join_path(self.folder)  # another project may have joined since, in front of this one
        module = try_import(self.full_name(name))
        if self.folder and self.has(name):
            if module is None:  # a package of another project is in the way
                module = sys.modules[self.full_name(name).partition('.')[0]]
                raise _clash(module, self.folder.joinpath(*name.split('.')))
            _require_inside(module, self.folder.joinpath(*name.split('.')))
        return module


def try_import(name: str) -> ModuleType | None:
    """Imports a module, or returns None if it doesn't exist. One that exists and fails to import raises."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name and f'{name}.'.startswith(f'{error.name}.'):
            return None
        raise


def _import_package(folder: Path) -> str:
    """Imports the folder under the name that its own tests would use, if that name is free."""
    init = folder / '__init__.py'
    candidates = [name for name in sys.modules.copy() if name.rpartition('.')[2] == folder.name]
    for name in candidates:
        if _file_of(sys.modules[name]) == init:
            return name
    name = re.sub(r'\W|^(?=\d)', '_', folder.name)
    if (folder.parent / '__init__.py').is_file() and name == folder.name:
        return importlib.import_module(f'{_import_package(folder.parent)}.{name}').__name__
    if not _is_free(name, init):
        import hashlib  # it loads OpenSSL, which is slow

        name += '_' + hashlib.sha256(bytes(folder)).hexdigest()[:8]
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, init, submodule_search_locations=[str(folder)])
        assert spec is not None
        assert spec.loader is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return name


def _is_free(name: str, init: Path) -> bool:
    if name in sys.modules:
        return _file_of(sys.modules[name]) == init
    spec = importlib.util.find_spec(name)
    return spec is None or spec.origin is None or Path(spec.origin).resolve() == init


def _join_path(folder: Path) -> None:
    entries = {entry.name.removesuffix('.py') for entry in folder.iterdir()} - _NOT_GAME_CODE
    for name, module in sys.modules.copy().items():
        if name.partition('.')[0] in entries:
            path = folder.joinpath(*name.split('.'))
            if path.with_suffix('.py').is_file() or (path / '__init__.py').is_file():
                _require_inside(module, path)
    if sys.path[:1] == [str(folder)]:  # it must not leave the path for a moment, as a room may be importing
        return
    if str(folder) in sys.path:
        sys.path.remove(str(folder))
    sys.path.insert(0, str(folder))


def _require_inside(module: ModuleType, path: Path) -> None:
    """Raises unless the module is the project's file at `path`, which is given without '.py'."""
    file = _file_of(module)
    if file:
        ours = file in (path.with_suffix('.py').resolve(), (path / '__init__.py').resolve())
    else:
        ours = [Path(part).resolve() for part in getattr(module, '__path__', ())][:1] == [path.resolve()]
    if not ours:
        raise _clash(module, path)


def _clash(module: ModuleType, path: Path) -> ConfError:
    other = _file_of(module) or next(iter(getattr(module, '__path__', ())), 'Python itself')
    return ConfError(
        f"The project's {place(path)} clashes with the module {module.__name__!r} from {other}.\n"
        '  Rename it, or add an __init__.py beside conf.py and use relative imports.'
    )


def _file_of(module: object) -> Path | None:
    file = getattr(module, '__dict__', {}).get('__file__')
    return Path(file).resolve() if isinstance(file, str) else None
