"""Finding plugins, and putting them in order."""

from __future__ import annotations

import difflib
import functools
import importlib
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from ...base.errors import PluginError
from ...base.ordering import in_order
from ...base.source import describe
from ...base.spelling import did_you_mean
from ..config.conf import Conf
from ..config.project import try_import
from ..declarations import PluginInfo, plugin_info
from ..wiring import PLUGIN_FOR_MODULE
from .scan import classes_in, classes_under

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

BUNDLED = 'architect.plugins'
ENTRY_POINT_GROUP = 'architect.plugins'
_FIRST_BUNDLED = {
    *('ai', 'animation', 'appearance', 'attr', 'attributes', 'combat', 'cooldown', 'dialogue', 'event', 'fsm'),
    *('health', 'input', 'inventory', 'loot', 'movement', 'pool', 'shop', 'squad', 'stats', 'status'),
}
"""The plugins of the first release. A newer one must not take its name from a module that a game already lists."""


@dataclass
class FoundPlugin:
    info: PluginInfo
    classes: list[type] = field(default_factory=list)
    """The classes of its module or package."""


class PluginLoader:
    def __init__(self, conf: Conf) -> None:
        self._conf = conf
        self._project = conf.project
        self._enabled: dict[str, FoundPlugin] = {}

    def resolve(self, given: Iterable[PluginInfo]) -> list[FoundPlugin]:
        """The plugins of the conf, then those `given` as classes, and all that they need, in attach order."""
        for spec in self._conf['PLUGINS']:
            self._enable(self._listed(spec))
        self._enable([FoundPlugin(info) for info in given])
        # A dependency that isn't listed ranks next to the first plugin that needs it, so it delays no other.
        ranked = [found.info for found in self._enabled.values()]
        for position, info in enumerate(ranked):
            ranked[position + 1 : position + 1] = self._enable_dependencies(info)
        follows = {
            info.name: [other for other in (*info.deps, *info.after) if other in self._enabled] for info in ranked
        }
        return [self._enabled[name] for name in in_order(list(follows), follows, _cycle)]

    def available(self) -> list[str]:
        """Each plugin that can be found by name, written as `PLUGINS` would list it."""
        bundled = pkgutil.iter_modules(importlib.import_module(BUNDLED).__path__)
        return [
            *(f'$user.{name}' for name in self._project.modules_in('plugins')),
            *self._installed,
            *(f'$vendor.{module.name}' for module in bundled if not module.name.startswith('_')),
        ]

    def find(self, spec: str) -> list[FoundPlugin] | None:
        """The plugins at '$user.x', '$vendor.x', a bare name or a module's name. None if there is no such module."""
        found = None
        for found in self._candidates(spec):
            if found:
                break
        return found

    def require_plugin_enabled(self, component: type) -> None:
        """Raises `PluginError` for a component of a plugin that can be found by name and is off."""
        home = component.__module__
        if home in PLUGIN_FOR_MODULE:
            home = importlib.import_module(f'{BUNDLED}.{PLUGIN_FOR_MODULE[home]}').__name__
        parts = home.split('.')
        for length in range(len(parts), 0, -1):
            module = sys.modules.get('.'.join(parts[:length]))
            if module and (spec := self._spec_of(module)) and (plugins := _plugins_in(module)):
                if not any(plugin.info.name in self._enabled for plugin in plugins):
                    raise PluginError(
                        f'{describe(component)} belongs to the plugin {plugins[0].info.name!r}, which is off.\n'
                        f'  Add {spec!r} to PLUGINS, or to the deps of the plugin that uses it.'
                    )
                return

    @functools.cached_property
    def _installed(self) -> dict[str, list[EntryPoint]]:
        from importlib.metadata import entry_points  # slow to import, and most boots don't need it

        points: dict[str, list[EntryPoint]] = {}
        for point in sorted(set(entry_points(group=ENTRY_POINT_GROUP)), key=str):
            points.setdefault(point.name, []).append(point)
        return points

    def _spec_of(self, module: ModuleType) -> str | None:
        """How `PLUGINS` would list a module, or None if plugins are not looked for there."""
        package, _, name = module.__name__.rpartition('.')
        if package == BUNDLED:
            return f'$vendor.{name}'
        if self._project.has(f'plugins.{name}') and module.__name__ == self._project.full_name(f'plugins.{name}'):
            return f'$user.{name}'
        is_ours = module.__name__.partition('.')[0] == 'architect' or self._project.owns(module.__name__)
        if is_ours or not (hasattr(module, '__path__') or any(map(plugin_info, classes_in(module)))):
            return None  # avoids the slow search of the installed packages
        offers = (point for points in self._installed.values() for point in points)
        return next((point.name for point in offers if point.module == module.__name__), None)

    def _candidates(self, spec: str) -> Iterator[list[FoundPlugin]]:
        """The plugins in each place that `spec` may mean: the project's, installed, then bundled or any module."""
        prefix, _, name = spec.partition('.')
        if prefix == '$user':
            if self._project.has(f'plugins.{name}'):
                yield from _found_in(self._project.load(f'plugins.{name}'))
        elif prefix == '$vendor':
            if name.isidentifier():
                yield from _found_in(try_import(f'{BUNDLED}.{name}'))
        elif self._project.has(spec):
            yield from _found_in(self._project.load(spec))
            yield from self._by_name(spec)
        else:
            # To import the script that is running would run it again.
            is_bundled_first = spec in _FIRST_BUNDLED or spec == Path(sys.argv[0]).stem
            yield from self._by_name(spec, bundled=is_bundled_first)
            yield from _found_in(self._project.load(spec))
            yield from self._candidates(f'$vendor.{spec}')

    def _by_name(self, name: str, *, installed: bool = True, bundled: bool = True) -> Iterator[list[FoundPlugin]]:
        yield from self._candidates(f'$user.{name}')
        if installed and name in self._installed:
            yield _offered_by(self._installed[name])
        if bundled:
            yield from self._candidates(f'$vendor.{name}')

    def _listed(self, spec: str) -> list[FoundPlugin]:
        found = self.find(spec)
        if found:
            return found
        listed = f'{self._conf.where("PLUGINS")} lists {spec!r}'
        if found is not None:
            raise PluginError(f'{listed}, which has no @Plugin class.')
        if spec.startswith('$user.') and self._project.folder is None:
            raise PluginError(f'{listed}, but this conf has no project folder.\n  Pass the folder as conf=.')
        specs = {each.rpartition('.')[2]: each for each in reversed(self.available())}
        name = spec.rpartition('.')[2]
        close = difflib.get_close_matches(name, specs, n=1)  # by name alone: a shared prefix makes all look alike
        hint = (
            f'\n  Did you mean {specs[close[0]]!r}?'
            if close
            else '\n  "architect plugins" lists the available plugins.'
        )
        raise PluginError(f"{listed}, which can't be found.{hint}")

    def _enable_dependencies(self, dependent: PluginInfo) -> list[PluginInfo]:
        """Enables what a plugin needs, and returns the plugins that weren't on yet."""
        added = []
        for name, versions in dependent.deps.items():
            if name not in self._enabled:
                added += self._enable(self._dependency(dependent, name))
            version = self._enabled[name].info.version
            if not versions.contains(version, prereleases=True):
                raise PluginError(f'{_named(dependent)} needs {name}{versions}, but {name} is at {version}.')
        return added

    def _dependency(self, dependent: PluginInfo, name: str) -> list[FoundPlugin]:
        # Installing a package must not change what a bundled plugin runs on.
        for found in self._by_name(name, installed=not dependent.cls.__module__.startswith(f'{BUNDLED}.')):
            if any(plugin.info.name == name for plugin in found):
                return found
        names = [*self._enabled, *(spec.rpartition('.')[2] for spec in self.available())]
        raise PluginError(
            f"{_named(dependent)} needs {name!r}, which isn't in PLUGINS and can't be found by name."
            f'{did_you_mean(name, [other for other in names if other not in (name, dependent.name)])}'
        )

    def _enable(self, plugins: list[FoundPlugin]) -> list[PluginInfo]:
        """Enables these plugins, and returns those that weren't on yet."""
        added = []
        for found in plugins:
            known = self._enabled.setdefault(found.info.name, found)
            if known is found:
                added.append(found.info)
            elif known.info.cls is not found.info.cls:
                both = f'{describe(known.info.cls)} and {describe(found.info.cls)}'
                raise PluginError(f'Two plugins are named {found.info.name!r}: {both}.')
        return added


def _plugins_in(module: ModuleType) -> list[FoundPlugin]:
    classes = classes_under(module)
    return [FoundPlugin(info, classes) for cls in classes if (info := plugin_info(cls))]


def _found_in(module: ModuleType | None) -> list[list[FoundPlugin]]:
    return [_plugins_in(module)] if module else []


def _offered_by(points: list[EntryPoint]) -> list[FoundPlugin]:
    """The plugins of an entry point. It names a module, for all its plugins, or one class."""
    point = points[0]
    if len(points) > 1:
        raise PluginError(
            f'Two installed packages offer the plugin {point.name!r}: {point.value} and {points[1].value}.\n'
            '  List the one that you want in PLUGINS, by its module.'
        )
    try:
        loaded = point.load()
    except (ImportError, AttributeError) as error:
        raise PluginError(f"The installed plugin {point.name!r} ({point.value}) can't be loaded: {error}") from error
    if isinstance(loaded, ModuleType):
        return _plugins_in(loaded)
    info = plugin_info(loaded)
    if info is None:
        return []
    modules = sys.modules[point.module], sys.modules[loaded.__module__]
    return [FoundPlugin(info, [cls for module in dict.fromkeys(modules) for cls in classes_under(module)])]


def _named(info: PluginInfo) -> str:
    return f'The plugin {info.name!r}, {describe(info.cls)},'


def _cycle(names: list[str]) -> PluginError:
    return PluginError(f'These plugins wait for each other: {" -> ".join(names)}.')
