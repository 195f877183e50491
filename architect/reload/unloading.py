"""Taking a project's code out of a running manager, so that it can boot again."""

import sys
import typing
from collections.abc import Container, Mapping
from typing import Any

from ..base.runner import Runner
from ..base.scope import ErrorCollector
from ..component.forgetting import forget_components
from ..core.assembly import Assembly
from ..core.manager import SubsystemManager

_LASTING = tuple(
    f'architect.{package}.'
    for package in (
        *('base', 'core', 'sched', 'query', 'remote', 'persistent', 'command', 'host', 'inspector', 'replay'),
        'plugins.minecraft',
    )
)
"""The services of these packages hold the window, the sockets and the files, so they stay. All others are rebuilt.

One that remembers classes has a method `forget_classes`.
"""


def unload(
    manager: SubsystemManager, modules: Container[str], provided: Mapping[Any, Any], errors: ErrorCollector
) -> None:
    """Destroys the game's objects, empties the world, and forgets the classes of these modules.

    What the host has `provided` stays.
    """
    assembly, world = manager.get(Assembly), manager.world
    container = assembly.container

    def is_replaced(cls: Any) -> bool:
        return cls.__module__ in modules

    def is_lasting(thing: object) -> bool:
        return type(thing).__module__.startswith(_LASTING) or any(thing is each for each in provided.values())

    rebuilt = [scope for scope in container.services if not is_lasting(scope.owner)]
    settings = [type(plugin.settings) for plugin in manager.plugins.values()]
    assembly.subsystems.destroy(assembly.subsystems.declared, errors)
    assembly.plugins.destroy(errors)
    for scope in reversed(rebuilt):
        container.destroy_service(scope, errors)
        container.forget(scope.owner)
    with errors:
        world.loading(replace=True).empty()
    for held in world.singletons():
        world.reset_singleton(type(held))

    # The new boot provides these again. The object that it gave for an interface may have a scope too.
    provisions = assembly.replacements.keys() - provided.keys()
    for key in {*settings, *provisions, *filter(is_replaced, [*container.instances, *container.factories])}:
        if key in provided:
            continue
        instance = container.instances.pop(key, None)
        container.factories.pop(key, None)
        assembly.replacements.pop(key, None)
        if (own := manager.get(Runner).scopes.get(id(instance))) and own not in container.services:
            with errors:
                own.close()
            container.forget(instance)
    container.classes.clear()
    assembly.catalog.clear()
    forget_components(world, set(filter(is_replaced, world.components.values())))
    manager.events.forget(is_replaced)
    manager.get(Runner).forget_reports()
    fixed = manager.tick_sched.fixed_schedulers
    for period in [period for period, scheduler in fixed.items() if not scheduler.tasks()]:
        del fixed[period]  # so that the periods run in the order of a fresh boot
    for scope in container.services:
        getattr(scope.owner, 'forget_classes', lambda: None)()
    with errors:
        manager.CLEARED.emit(manager)


def clear_caches() -> None:
    """Empties the process's caches that are keyed by class. Through one class, each would keep a whole old project."""
    for name, module in sys.modules.copy().items():
        for member in vars(module).values() if name.startswith('architect.') else ():
            if hasattr(type(member), 'cache_clear'):
                member.cache_clear()
    for clear in getattr(typing, '_cleanups', ()):  # the cache behind `Optional[Health]`, which has no public name
        clear()
