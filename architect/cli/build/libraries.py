"""Choosing the installed packages: those that the game, its plugins and the parts of Architect that it uses import."""

import importlib
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from pathlib import Path
from types import ModuleType

from packaging.requirements import Requirement

from ...core.config.conf import Conf
from ...core.discovery.loader import BUNDLED
from ..declared import scanned_classes
from .files import GameFiles, walk
from .mentions import imports_in, parse

_TOOLS = {'architect.inspector.server', 'architect.reload', 'architect.testing'}


class Libraries:
    """Make it after the boot. `loaded_before` are the modules that this process had before it read the conf."""

    def __init__(self, conf: Conf, files: GameFiles, loaded_before: set[str]) -> None:
        def is_installed(name: str) -> bool:
            package = conf.project.package
            return _top(name) != _top(package) if package else not conf.project.has(_top(name))

        homes = {cls.__module__ for cls in scanned_classes(conf) if is_installed(cls.__module__)}
        self.packages = sorted({_top(name) for name in homes} - {'architect'})
        """The installed plugins and game modules. They are copied whole, as they may have data files."""
        bundled = {'.'.join(name.split('.')[:3]) for name in homes if name.startswith(f'{BUNDLED}.')}
        plugin_files = [path for name in (*self.packages, *bundled) for path in _files_of(sys.modules[name])]
        wanted = files.imports | _imported_by(plugin_files)
        for name in sorted(filter(is_installed, wanted)):  # some are imported late, so the boot didn't load them
            with suppress(Exception):  # it is not a module, or is for another platform
                importlib.import_module(name)

        # A package that only a library has loaded is optional, unless the library requires it. Numba probes for SciPy.
        ours = [Path(module.__file__ or '') for name, module in sys.modules.items() if _top(name) == 'architect']
        named = wanted | files.dotted_names | _imported_by(ours)
        loaded = [name for name in sys.modules if (name in wanted or name not in loaded_before) and is_installed(name)]
        self.modules = sorted(name for name in loaded if all(part.isidentifier() for part in name.split('.')))
        tops, owners = set(map(_top, loaded)), packages_distributions()
        used = [name for top in tops & {*map(_top, named), *self.packages} for name in owners.get(top, ())]
        needed = _with_requirements(['architect-ecs[pygame]', *used])
        self.distributions = sorted(needed, key=str.lower)
        others = {top for top, names in owners.items() if needed.isdisjoint(names) and top.isidentifier()}
        self.unused = sorted((others - sys.stdlib_module_names) | (_TOOLS - sys.modules.keys()))
        """PyInstaller would follow every import, even of an extra that only some games need."""
        self.search_path = sorted({str(folder) for top in {*tops, 'architect'} for folder in _folders_holding(top)})
        """PyInstaller doesn't find an editable install by itself."""


def _with_requirements(lines: list[str]) -> set[str]:
    """The names of these distributions, and of all that they require."""
    pending, seen = [Requirement(line) for line in lines], set[tuple[str, str]]()
    while pending:
        requirement = pending.pop()
        with suppress(PackageNotFoundError):
            found = distribution(requirement.name)
            for extra in ('', *requirement.extras):
                if (found.name, extra) not in seen:
                    seen.add((found.name, extra))
                    required = map(Requirement, found.requires or ())
                    pending += [each for each in required if not each.marker or each.marker.evaluate({'extra': extra})]
    return {name for name, _ in seen}


def _files_of(module: ModuleType) -> list[Path]:
    inside = [path for folder in getattr(module, '__path__', ()) for path in walk(Path(folder))]
    return inside or [Path(module.__file__ or '')]


def _imported_by(files: list[Path]) -> set[str]:
    return {name for path in files if path.suffix == '.py' for level, name in imports_in(parse(path)) if not level}


def _folders_holding(top: str) -> list[Path]:
    names = vars(sys.modules[top]) if top in sys.modules and top not in sys.stdlib_module_names else {}
    return [Path(place).parent for place in names.get('__path__') or [names.get('__file__')] if place]


def _top(name: str) -> str:
    return name.partition('.')[0]
