"""Finding plugins, and putting them in order."""

from __future__ import annotations

import functools
import importlib
import pkgutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import ModuleType
from typing import TYPE_CHECKING

from ..base.errors import PluginError
from ..base.ordering import in_order
from ..base.source import describe
from ..base.spelling import did_you_mean
from .conf import Conf
from .plugin import PluginInfo, plugin_info
from .project import try_import
from .scan import classes_under

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

BUNDLED = 'architect.plugins'
ENTRY_POINT_GROUP = 'architect.plugins'


@dataclass
class FoundPlugin:
    info: PluginInfo
    classes: list[type] = field(default_factory=list)
    """What comes with it."""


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
        queue = [found.info for found in self._enabled.values()]
        for info in queue:
            for name, versions in info.deps.items():
                if name not in self._enabled:
                    queue += self._enable(self._dependency(info, name))
                version = self._enabled[name].info.version
                if not versions.contains(version, prereleases=True):
                    raise PluginError(f'{_named(info)} needs {name}{versions}, but {name} is at {version}.')
        follows = {
            name: [other for other in (*found.info.deps, *found.info.after) if other in self._enabled]
            for name, found in self._enabled.items()
        }
        return [self._enabled[name] for name in in_order(list(self._enabled), follows, _cycle)]

    def available(self) -> list[str]:
        """How `PLUGINS` would list each plugin that can be found by name."""
        bundled = pkgutil.iter_modules(importlib.import_module(BUNDLED).__path__)
        return [
            *(f'$user.{name}' for name in self._project.modules_in('plugins')),
            *self._installed,
            *(f'$vendor.{module.name}' for module in bundled if not module.name.startswith('_')),
        ]

    def find(self, spec: str) -> list[FoundPlugin] | None:
        """The plugins at '$user.x', '$vendor.x', an entry point's name or a module's. None where nothing is."""
        prefix, _, name = spec.partition('.')
        if prefix == '$user':
            module = self._project.load(f'plugins.{name}') if self._project.has(f'plugins.{name}') else None
        elif prefix == '$vendor':
            module = try_import(f'{BUNDLED}.{name}') if name.isidentifier() else None
        elif not name and spec in self._installed:
            loaded = self._installed[spec].load()
            module = loaded if isinstance(loaded, ModuleType) else sys.modules[loaded.__module__]
        else:
            module = self._project.load(spec)
        return _plugins_in(module) if module else None

    def refuse_if_off(self, component: type) -> None:
        """Raises for a component whose plugin could be enabled by name, and isn't."""
        parts = component.__module__.split('.')
        for length in range(len(parts), 0, -1):
            module = '.'.join(parts[:length])
            members = vars(sys.modules[module]).values() if module in sys.modules else ()
            infos = [info for member in members if (info := plugin_info(member))]
            infos = [info for info in infos if f'{info.cls.__module__}.'.startswith(f'{module}.')]
            if infos and (spec := self._spec_of(module)):
                if not any(info.name in self._enabled for info in infos):
                    raise PluginError(
                        f'{component.__name__} belongs to the plugin {infos[0].name!r}, which is off.\n'
                        f'  Add {spec!r} to PLUGINS, or to the deps of the plugin that uses it.'
                    )
                return

    @functools.cached_property
    def _installed(self) -> dict[str, EntryPoint]:
        from importlib.metadata import entry_points  # slow to import, and most boots don't need it

        return {point.name: point for point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=str)}

    def _spec_of(self, module: str) -> str | None:
        package, _, name = module.rpartition('.')
        if package == BUNDLED:
            return f'$vendor.{name}'
        if self._project.has(f'plugins.{name}') and module == self._project.full_name(f'plugins.{name}'):
            return f'$user.{name}'
        return next((spec for spec, point in self._installed.items() if point.module == module), None)

    def _listed(self, spec: str) -> list[FoundPlugin]:
        found = self.find(spec)
        if found is None and spec.isidentifier():
            found = self._by_name(spec)
        if not found:
            reason = "can't be found" if found is None else 'has no @Plugin class'
            raise PluginError(
                f'{self._conf.where("PLUGINS")} lists {spec!r}, which {reason}.'
                f'{did_you_mean(spec, self.available()) if found is None else ""}'
            )
        return found

    def _by_name(self, name: str) -> list[FoundPlugin] | None:
        return (
            self.find(f'$user.{name}')
            or (self.find(name) if name in self._installed else None)
            or self.find(f'$vendor.{name}')
        )

    def _dependency(self, needer: PluginInfo, name: str) -> list[FoundPlugin]:
        found = self._by_name(name) or []
        if not any(plugin.info.name == name for plugin in found):
            names = [*self._enabled, *(spec.rpartition('.')[2] for spec in self.available())]
            raise PluginError(
                f"{_named(needer)} needs {name!r}, which isn't in PLUGINS and can't be found by name."
                f'{did_you_mean(name, [other for other in names if other != name])}'
            )
        return found

    def _enable(self, plugins: list[FoundPlugin]) -> list[PluginInfo]:
        for found in plugins:
            known = self._enabled.setdefault(found.info.name, found).info
            if known.cls is not found.info.cls:
                raise PluginError(
                    f'Two plugins are named {known.name!r}: {describe(known.cls)} and {describe(found.info.cls)}.'
                )
        return [found.info for found in plugins]


def _plugins_in(module: ModuleType) -> list[FoundPlugin]:
    classes = classes_under(module)
    return [FoundPlugin(info, classes) for cls in classes if (info := plugin_info(cls))]


def _named(info: PluginInfo) -> str:
    return f'The plugin {info.name!r}, {describe(info.cls)},'


def _cycle(names: list[str]) -> PluginError:
    return PluginError(f'These plugins wait for each other: {" -> ".join(names)}.')
