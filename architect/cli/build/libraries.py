"""Choosing the installed packages: those that the game loads at boot, and those that its code or plugins import."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement

from ...core.config.conf import Conf
from ...core.discovery.loader import BUNDLED
from ..declared import scanned_classes
from .files import walk
from .mentions import imports_in, parse

_TOOLS = 'architect.inspector.server', 'architect.reload', 'architect.testing'


class Libraries:
    """Make it after the boot. `loaded_before` are the modules that this process had before it read the conf."""

    def __init__(self, conf: Conf, imports: set[str], loaded_before: set[str]) -> None:
        def is_installed(name: str) -> bool:
            package = conf.project.package
            return _top(name) != _top(package) if package else not conf.project.has(_top(name))

        homes = {cls.__module__ for cls in scanned_classes(conf) if is_installed(cls.__module__)}
        self.packages = sorted({_top(name) for name in homes} - {'architect'})
        """The installed plugins and game modules. They are copied whole, as they may have data files."""
        bundled = {'.'.join(name.split('.')[:3]) for name in homes if name.startswith(f'{BUNDLED}.')}
        wanted = {*imports, *(name for package in (*self.packages, *bundled) for name in _imports_of(package))}
        for name in sorted(filter(is_installed, wanted)):  # some are imported late, so the boot didn't load them
            with suppress(Exception):  # it is not a module, or is for another platform
                importlib.import_module(name)

        used = [name for name in sys.modules if (name in wanted or name not in loaded_before) and is_installed(name)]
        self.modules = sorted(name for name in used if all(part.isidentifier() for part in name.split('.')))
        tops, owners = set(map(_top, used)), packages_distributions()
        needed = _with_requirements(['architect-ecs[pygame]', *(name for top in tops for name in owners.get(top, ()))])
        self.distributions = sorted(needed, key=str.lower)
        others = {top for top, names in owners.items() if needed.isdisjoint(names) and top.isidentifier()}
        self.unused = sorted({*others, *_TOOLS} - sys.stdlib_module_names - sys.modules.keys())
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


def _imports_of(name: str) -> Iterator[str]:
    module = sys.modules[name]
    files = [path for folder in getattr(module, '__path__', ()) for path in walk(Path(folder))]
    for path in files or [Path(module.__file__ or '')]:
        if path.suffix == '.py':
            yield from (imported for level, imported in imports_in(parse(path)) if not level)


def _folders_holding(top: str) -> list[Path]:
    names = vars(sys.modules[top]) if top in sys.modules and top not in sys.stdlib_module_names else {}
    return [Path(place).parent for place in names.get('__path__') or [names.get('__file__')] if place]


def _top(name: str) -> str:
    return name.partition('.')[0]
