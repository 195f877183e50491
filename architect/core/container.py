"""Finding and building what a constructor, a mark or `manager.get` asks for."""

from __future__ import annotations

import inspect
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from ..base import hints
from ..base.errors import DeclarationError, ServiceError
from ..base.mark import bind_marks, members_of
from ..base.runner import Runner
from ..base.scope import Failures, Scope
from ..base.service import ConfKey, service_info
from ..base.source import describe, label, where
from ..base.spelling import did_you_mean
from ..base.time import Time
from ..component.info import component_info, is_component
from ..component.world import World
from ..event.events import Events
from .conf import Conf
from .hooks import call_hook
from .subsystem import SubsystemBase, is_subsystem


class Container:
    """One manager's objects by type. It builds each on first request, with a scope of its own."""

    def __init__(self, runner: Runner, world: World, conf: Conf) -> None:
        self._runner = runner
        self._world = world
        self._conf = conf
        self.instances: dict[Any, Any] = {}
        self.factories: dict[Any, Callable[[], Any]] = {}
        """Types that can be built on request: subsystems that are due, and classes bound to interfaces."""
        self.classes: dict[str, type] = {}
        """Every scanned class that has a mark, by name, whether or not it runs here."""
        self.services: list[Scope] = []
        self.injected: dict[Scope, list[Any]] = {}
        """What each constructor was given."""
        self._building: list[type] = []

    def known_types(self) -> dict[str, type]:
        known = [*self._world.components.values(), *self.instances, *self.factories]
        return {cls.__name__: cls for cls in known if isinstance(cls, type)} | self.classes

    def provide(self, key: type, value: Any) -> None:
        if not isinstance(key, type):
            raise ServiceError(f'A service is provided under its class, not under {key!r}.')
        if key in self.instances:
            raise ServiceError(f"{label(key)} is in use already, so it can't be replaced. Provide it earlier.")
        if isinstance(value, type):
            self.factories[key] = lambda: (
                self.get(value) if value is not key and self._offers(value) else self._service(value)
            )
        else:
            self.factories.pop(key, None)
            self.instances[key] = value

    def get(self, key: Any) -> Any:
        if isinstance(key, str):
            key = self._named(key)
        if not isinstance(key, type):
            raise ServiceError(f'Expected a class or its name, not {key!r}.')
        if key in self.instances:
            return self.instances[key]
        if is_component(key) and component_info(key).singleton:
            return self._world.singleton(key)
        if key not in self.factories and (heirs := self._heirs(key)):
            if len(heirs) > 1:
                raise ServiceError(f'{label(key)} could be any of {", ".join(map(label, heirs))}. Ask for one.')
            return self.get(heirs[0])
        factory = self.factories.get(key) or self._default_factory(key)
        if factory is None:
            raise self._missing(key)
        self.instances[key] = instance = factory()
        return instance

    def build(self, cls: type, prepare: Callable[[Any], None] | None = None) -> Scope:
        """Makes an instance with its constructor's parameters supplied, and returns its scope."""
        if cls in self._building:
            ring = [*self._building[self._building.index(cls) :], cls]
            raise ServiceError(
                f'These need each other to be built: {" -> ".join(map(label, ring))}.\n'
                f'  In {describe(ring[-2])}, take the manager instead, and call its get() in on_init.'
            )
        self.declare_conf_keys(cls)
        instance: Any = cls.__new__(cls)  # type: ignore[call-overload]
        scope = self.scope_for(instance)
        self._building.append(cls)
        try:
            arguments = self._arguments(cls, scope)
            self.injected[scope] = list(arguments.values())
            if isinstance(instance, SubsystemBase):
                instance.manager, instance.world = self._runner.manager, self._world
                instance.time, instance.events = self.get(Time), self.get(Events)
            if prepare:
                prepare(instance)
            with self._runner.entered(scope):
                instance.__init__(**arguments)
        except BaseException:
            scope.close()
            raise
        finally:
            self._building.pop()
        return scope

    def scope_for(self, owner: object) -> Scope:
        """The scope of an object of this manager. One that was provided ready-made gets it on first need."""
        scopes = self._runner.scopes
        if id(owner) not in scopes:
            scope = scopes[id(owner)] = Scope(self, owner)
            scope.defer(lambda: (scopes.pop(id(owner)), self.injected.pop(scope, None)))
        return scopes[id(owner)]

    def declare_conf_keys(self, cls: type) -> None:
        for member in members_of(cls).values():
            if isinstance(member, ConfKey):
                self._conf.declare(member)

    def close(self, failures: Failures) -> None:
        """Destroys the services, newest first, and closes every scope that is left."""
        while self.services:
            scope = self.services.pop()
            with failures:
                call_hook(scope, 'on_destroy')
            with failures:
                scope.close()
        for scope in reversed(list(self._runner.scopes.values())):
            with failures:
                scope.close()

    def _service(self, cls: type) -> Any:
        scope = self.build(cls)
        try:
            with self._runner.entered(scope):
                bind_marks(scope)
            call_hook(scope, 'on_init')
        except BaseException:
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
            return (lambda: self._service(fallback)) if isinstance(fallback, type) else fallback
        if inspect.isabstract(cls) or getattr(cls, '_is_protocol', False):
            return None
        known = self.classes.get(cls.__name__, cls)
        return None if _is_redefinition(cls, known) else lambda: self._service(cls)

    def _offers(self, cls: Any) -> bool:
        if not isinstance(cls, type):
            return False
        if cls in self.instances or cls in self.factories or self._heirs(cls):
            return True
        return component_info(cls).singleton if is_component(cls) else self._default_factory(cls) is not None

    def _heirs(self, base: type) -> list[type]:
        """The subsystems that inherit from a class, and so can stand for it."""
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

    def _arguments(self, cls: Any, scope: Scope) -> dict[str, Any]:
        if not inspect.isfunction(cls.__init__):
            return {}
        arguments = {}
        owner = next(base for base in cls.__mro__ if '__init__' in vars(base))
        names = ChainMap(hints.namespace(owner), hints.namespace(cls.__init__), self.known_types())
        for parameter in list(inspect.signature(cls.__init__).parameters.values())[1:]:
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            needs = f'{label(cls)} ({where(cls.__init__)}) takes {parameter.name!r}'
            try:
                wanted = hints.without_none(hints.resolve(parameter.annotation, names))
            except NameError as error:
                raise DeclarationError(f"{needs}, whose annotation can't be read: {error}.") from None
            if wanted is Scope:
                arguments[parameter.name] = scope
            elif self._offers(wanted):
                arguments[parameter.name] = self.get(wanted)
            elif parameter.default is not parameter.empty:
                continue
            elif wanted is hints.EMPTY:
                raise DeclarationError(f'{needs}, with no type.\n  Parameters are supplied by type: annotate it.')
            else:
                raise ServiceError(f'{needs}. {self._missing(wanted)}')
        return arguments

    def _missing(self, cls: Any) -> ServiceError:
        name = label(cls) if isinstance(cls, type) else str(cls)
        known = self.known_types().get(getattr(cls, '__name__', ''), cls)
        if _is_redefinition(cls, known):
            cause = 'was redefined after this manager met it.\n  After redefining a class, make a new manager.'
        elif is_subsystem(cls):
            cause = (
                f'is a subsystem that is not in this manager (side {self._runner.manager.side!r}).\n'
                '  List its module in conf.py, enable its plugin, or pass it to the manager.'
            )
        elif service_info(cls):
            cause = f'is an interface that nothing provides.\n  Pass services={{{name}: ...}}, or give it a fallback.'
        else:
            cause = 'is no subsystem, service or singleton.\n  Mark it with @Service, or pass it in services=.'
        return ServiceError(f'{name} {cause}')


def _is_redefinition(cls: Any, known: Any) -> bool:
    return known is not cls and (known.__module__, known.__qualname__) == (cls.__module__, cls.__qualname__)
