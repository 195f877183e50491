"""Finding and building what a constructor, a mark or `manager.get` asks for."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

from ..base.errors import DeclarationError, ServiceError
from ..base.mark import bind_marks, members_of
from ..base.runner import Runner
from ..base.scope import ErrorCollector, Handle, Scope
from ..base.service import ConfKey, service_info
from ..base.source import describe, label
from ..base.spelling import did_you_mean
from ..base.time import Time
from ..component.info import component_info, is_component
from ..component.world import World
from ..event.events import Events
from .config.conf import Conf
from .declarations import SubsystemBase, is_subsystem
from .discovery.scan import check_hooks
from .hooks import call_hook, check_hook
from .injection import constructor_arguments, explain_missing, is_redefinition


class Container:
    """Holds one manager's objects by type. It builds each on first request, and gives it a scope of its own."""

    def __init__(self, runner: Runner, world: World, conf: Conf) -> None:
        self._runner = runner
        self._world = world
        self._conf = conf
        self.instances: dict[Any, Any] = {}
        self.factories: dict[Any, Callable[[], Any]] = {}
        """Types that can be built on request: subsystems that are not built yet, and classes bound to interfaces."""
        self.classes: dict[str, type] = {}
        """Every scanned class that has a mark, by name, whether or not it runs here."""
        self.services: list[Scope] = []
        self.injected: dict[Scope, list[Any]] = {}
        """What each constructor was given."""
        self.on_built: Callable[[Any], object] | None = None
        """Called with each object when its constructor returns."""
        self._keys: dict[int, set[type]] = {}  # the reverse of `instances`, by id
        self._building: list[type] = []
        self._watchers: list[Callable[[type, Any], None]] = []
        self._closed = False

    def known_types(self) -> dict[str, type]:
        known = [*self._world.components.values(), *self.instances, *self.factories]
        return {cls.__name__: cls for cls in known if isinstance(cls, type)} | self.classes

    def provide(self, key: type, value: Any) -> None:
        if not isinstance(key, type):
            raise ServiceError(f'A service is provided under its class, not under {key!r}.')
        if key in self.instances:
            raise ServiceError(f"{label(key)} is already in use, so it can't be replaced. Provide it earlier.")
        if isinstance(value, type):
            self.factories[key] = lambda: self._implementation(key, value)
        else:
            self.factories.pop(key, None)
            self._keep(key, value)

    def get(self, key: Any) -> Any:
        if isinstance(key, str):
            key = self._named(key)
        if not isinstance(key, type):
            raise ServiceError(f'Expected a class or its name, not {key!r}.')
        if key in self.instances:
            return self.instances[key]
        if is_component(key) and component_info(key).singleton:
            return self._world.singleton(key)
        if key not in self.factories and (subclasses := self._subclasses(key)):
            if len(subclasses) > 1:
                raise ServiceError(f'{label(key)} could be any of {", ".join(map(label, subclasses))}. Ask for one.')
            return self.get(subclasses[0])
        factory = self.factories.get(key) or self._default_factory(key)
        if factory is None:
            raise self.missing(key)
        instance = factory()
        self._keep(key, instance)
        return instance

    def watch(self, cls: type, found: Callable[[Scope], object]) -> Handle:
        seen: WeakSet[Scope] = WeakSet()  # an object may be kept under several keys

        def consider(key: type, instance: Any) -> None:
            # Not isinstance, which raises for a Protocol.
            if cls in (*key.__mro__, *type(instance).__mro__) and (scope := self.scope_for(instance)) not in seen:
                seen.add(scope)
                found(scope)

        for key, instance in list(self.instances.items()):
            consider(key, instance)
        self._watchers.append(consider)
        return Handle(lambda: self._watchers.remove(consider))

    def offers(self, cls: Any) -> bool:
        """Whether `get` can return an object of that type."""
        if not isinstance(cls, type):
            return False
        if cls in self.instances or cls in self.factories or self._subclasses(cls):
            return True
        return component_info(cls).singleton if is_component(cls) else self._default_factory(cls) is not None

    def missing(self, cls: Any) -> ServiceError:
        return explain_missing(cls, self.known_types(), self._runner.manager.side)

    def holders_of(self, instance: object) -> list[Scope]:
        """The scopes of the objects whose constructors took this instance."""
        return [scope for scope, given in self.injected.items() if any(each is instance for each in given)]

    def forget(self, instance: object) -> None:
        """Removes an instance, so that `get` no longer returns it for its class or for any interface."""
        for key in self._keys.pop(id(instance), ()):
            if self.instances.get(key) is instance:
                del self.instances[key]

    def build(self, cls: type, prepare: Callable[[Any], None] | None = None) -> Scope:
        """Makes an instance with its constructor's parameters supplied, and returns its scope."""
        if self._closed:
            raise ServiceError(f"{label(cls)} can't be built: the manager is stopped.")
        if cls in self._building:
            cycle = [*self._building[self._building.index(cls) :], cls]
            raise ServiceError(
                f'These need each other to be built: {" -> ".join(map(label, cycle))}.\n'
                f'  In {describe(cycle[-2])}, take the manager instead, and call its get() where the other is used.'
            )
        instance: Any = cls.__new__(cls)  # type: ignore[call-overload]
        if self.declare_conf_keys(cls):
            if not cls.__dictoffset__:
                raise DeclarationError(f"{describe(cls)} has __slots__, so it can't have a ConfKey. Remove them.")
            object.__setattr__(instance, '__conf__', self._conf)
        scope = self.scope_for(instance)
        self._building.append(cls)
        try:
            arguments = constructor_arguments(cls, scope, self)
            self.injected[scope] = [*arguments.args[1:], *arguments.kwargs.values()]
            if isinstance(instance, SubsystemBase):
                instance.manager, instance.world = self._runner.manager, self._world
                instance.time, instance.events = self.get(Time), self.get(Events)
            if prepare:
                prepare(instance)
            with self._runner.entered(scope):
                type(instance).__init__(*arguments.args, **arguments.kwargs)
        except BaseException as error:
            with ErrorCollector(error):
                scope.close()
            raise
        finally:
            self._building.pop()
        if self.on_built:
            self.on_built(instance)
        return scope

    def scope_for(self, owner: object) -> Scope:
        """The scope of an object of this manager. An instance that was provided gets its scope on first use."""
        scopes = self._runner.scopes
        if id(owner) not in scopes:
            scope = scopes[id(owner)] = Scope(self, owner)
            scope.defer(lambda: (scopes.pop(id(owner)), self.injected.pop(scope, None)))
        return scopes[id(owner)]

    def declare_conf_keys(self, cls: type) -> bool:
        """Declares the `ConfKey`s of a class, and returns whether it has any."""
        keys = [member for member in members_of(cls).values() if isinstance(member, ConfKey)]
        for key in keys:
            self._conf.declare(key)
        return bool(keys)

    def close(self, errors: ErrorCollector) -> None:
        """Destroys the services, newest first, and closes every scope that is left."""
        while self.services:
            self.destroy_service(self.services[-1], errors)
        self._closed = True
        for scope in reversed(list(self._runner.scopes.values())):
            with errors:
                scope.close()

    def destroy_service(self, scope: Scope, errors: ErrorCollector) -> None:
        self.services.remove(scope)
        with errors:
            call_hook(scope, 'on_destroy')
        with errors:
            scope.close()

    def _keep(self, key: type, instance: Any) -> None:
        self.instances[key] = instance
        self._keys.setdefault(id(instance), set()).add(key)
        for watcher in list(self._watchers):
            watcher(key, instance)

    def _implementation(self, key: type, cls: type) -> Any:
        is_shared = cls is not key and (is_subsystem(cls) or self.offers(cls))
        return self.get(cls) if is_shared else self._service(key, cls)

    def _service(self, key: type, cls: type) -> Any:
        if service_info(cls):
            _check_service_hooks(cls)
        scope = self.build(cls)
        try:
            self._keep(key, scope.owner)  # now, because its marks and its on_init may ask for it
            with self._runner.entered(scope):
                bind_marks(scope)
            check_hook(scope, 'on_destroy')
            call_hook(scope, 'on_init')
        except BaseException as error:
            self.forget(scope.owner)
            with ErrorCollector(error):
                scope.close()
            raise
        self.services.append(scope)
        return scope.owner

    def _default_factory(self, cls: type) -> Callable[[], Any] | None:
        if (cls.__name__, cls.__module__.partition('.')[0]) == ('Generator', 'numpy'):
            import numpy as np  # whoever asks for it has loaded NumPy already

            return lambda: np.random.default_rng(self._runner.manager.seed)
        info = service_info(cls)
        if info is None:
            return None
        if fallback := info.fallback:
            return (lambda: self._implementation(cls, fallback)) if isinstance(fallback, type) else fallback
        if inspect.isabstract(cls) or getattr(cls, '_is_protocol', False):
            return None
        return None if is_redefinition(cls, self.known_types()) else lambda: self._service(cls, cls)

    def _subclasses(self, base: type) -> list[type]:
        """The subsystems that inherit from a class, and so can be used for it."""
        known = {**self.factories, **self.instances}
        if base is object:
            return []
        return [
            cls for cls in known if base in cls.__mro__[1:] and (is_subsystem(cls) or cls is type(self._runner.manager))
        ]

    def _named(self, name: str) -> type:
        known = self.known_types()
        if name not in known:
            raise ServiceError(f'There is no subsystem or service named {name!r}.{did_you_mean(name, known)}')
        return known[name]


def _check_service_hooks(cls: type) -> None:
    check_hooks(cls, ('on_init', 'on_destroy'))
    for name in ('on_ready', 'on_update', 'on_render'):
        if inspect.isfunction(getattr(cls, name, None)):
            raise DeclarationError(
                f'{describe(cls)} has {name}, which is never called on a service.\n'
                '  Use on_init or @Sched, or make it a @Subsystem.'
            )
