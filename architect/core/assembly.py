"""`Assembly`: builds a manager's plugins, services and subsystems in the right order, and destroys them."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..base.errors import DeclarationError, UsageError
from ..base.runner import Runner
from ..base.scope import ErrorCollector
from ..base.source import describe
from ..component.info import component_info, is_component
from ..component.world import World
from .checks import logged_warnings, warn_of_mistakes
from .config.conf import Conf
from .container import Container
from .declarations import Side, is_subsystem, runs_on
from .discovery.boot import Contents, Source, check_conf, collect, services_asked_for
from .discovery.catalog import Catalog
from .discovery.loader import PluginLoader
from .hooks import call_hook
from .plugins import Plugins
from .subsystems import Subsystems


class Assembly:
    """The objects that one manager is made of. The manager decides when each step happens."""

    def __init__(self, runner: Runner, world: World, conf: Conf, side: Side, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._runner, self._world, self._conf, self._side = runner, world, conf, side
        runner.warnings.logged = logged_warnings(conf)
        self.container = Container(runner, world, conf)
        self.subsystems = Subsystems(self.container, runner)
        self.plugins = Plugins(self.container, runner)
        self.catalog = self.container.instances[Catalog] = Catalog(world.components)
        self.replacements: dict[Any, Any] = {}
        """A class, and what was provided in its place."""
        self.listed: list[type] = []
        """The subsystems that the boot was to start."""
        self._pinned: set[Any] = set()

    def provide(self, key: Any, value: Any) -> None:
        if key not in self._pinned:
            self.container.provide(key, value)
            self.replacements[key] = value

    def pin(self, services: Mapping[Any, Any]) -> None:
        """Provides these permanently: a later `provide` of the same class does nothing."""
        for key, value in services.items():
            self.provide(key, value)
        self._pinned.update(services)

    def scan(self) -> Contents:
        """The first half of the boot: imports the modules, finds the marked classes and checks the conf."""
        loader = PluginLoader(self._conf)
        contents = collect(self.sources, self._conf, self._side, loader)
        self._world.components.check_new = loader.require_plugin_enabled
        self.catalog.add(contents.scanned)
        for cls in contents.classes:
            self.container.classes[cls.__name__] = cls
            self.container.declare_conf_keys(cls)
        check_conf(self._conf)
        return contents

    def build(self, contents: Contents) -> None:
        """The second half of the boot: attaches the plugins, registers the components and starts the subsystems."""
        self.plugins.attach([plugin.info for plugin in contents.plugins], self._conf)
        self.register_components(contents)
        for cls in services_asked_for(self._conf):
            self.container.get(cls)
        listed = [*(self.replacements.get(cls, cls) for cls in contents.classes), *self.replacements.values()]
        self.listed = list(dict.fromkeys(cls for cls in listed if is_subsystem(cls) and self._runs_here(cls)))
        self.subsystems.add([cls for cls in self.listed if cls not in self.subsystems.scopes])
        self.plugins.ready()
        warn_of_mistakes(self._runner, contents.scanned)

    def _runs_here(self, cls: type) -> bool:
        """A bundled server subsystem with predicted passes also runs on a client, but only if the game has inputs."""
        infos = map(component_info, self._world.components.values())
        return runs_on(cls, self._side) or (
            hasattr(cls, '__predicts__') and any(info.replicate == 'input' for info in infos)
        )

    def register_components(self, contents: Contents) -> None:
        for cls in filter(is_component, contents.classes):
            self._world.components.register(cls)

    def add_subsystem(self, cls: type) -> Any:
        if not is_subsystem(cls):
            raise DeclarationError(f'{describe(cls)} is not a subsystem.\n  Mark it with @Subsystem.')
        if not runs_on(cls, self._side):
            raise UsageError(f'{describe(cls)} is for the other side, and this manager is a {self._side}.')
        if cls in self.subsystems.declared or cls in self.replacements:
            raise UsageError(f'{describe(cls)} is already in this manager.')
        self.catalog.add([cls])
        with self._runner.entered():
            return self.subsystems.add([cls])[0]

    def call_on_load(self) -> None:
        """Calls `on_load` on every service, subsystem and plugin, and then raises the first error, if any."""
        errors = ErrorCollector()
        for scope in [*self.container.services, *self.subsystems.scopes.values(), *self.plugins.scopes.values()]:
            with errors:
                call_hook(scope, 'on_load', manager=self._runner.manager)
        errors.raise_first()

    def destroy(self, errors: ErrorCollector) -> None:
        """Destroys the subsystems, the plugins and then the services, each group newest first."""
        self.subsystems.destroy(self.subsystems.declared, errors)
        self.plugins.destroy(errors)
        self.container.close(errors)
