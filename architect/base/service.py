"""Declaring a service, and the conf keys that it reads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeVar, overload

from .errors import DeclarationError
from .hints import remember_origin
from .source import call_site
from .spelling import checked_options

C = TypeVar('C', bound=type)


@dataclass(frozen=True)
class ConfKey:
    """A conf key. As a class attribute of a service, subsystem or plugin, it makes the key known, and on
    an instance that attribute is the key's present value.

    `accepts` tells a good value from a bad one, and `expects` ends the sentence "KEY must be ...".
    """

    name: str
    default: Any = None
    accepts: Callable[[Any], bool] = lambda value: True
    expects: str = 'valid'

    @overload
    def __get__(self, instance: None, owner: type, /) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type, /) -> Any: ...
    def __get__(self, instance: object, owner: type, /) -> Any:
        if instance is None:
            return self
        return getattr(instance, '__conf__', {}).get(self.name, self.default)  # a unit test may build it by hand


@dataclass(frozen=True)
class ServiceInfo:
    fallback: Callable[..., Any] | None


@overload
def Service(cls: C, /) -> C: ...
@overload
def Service(*, fallback: Callable[..., Any] | None = None) -> Callable[[C], C]: ...
@checked_options
def Service(cls: Any = None, /, *, fallback: Callable[..., Any] | None = None) -> Any:
    """Marks a class that a manager builds on first request, once.

    With `fallback` the class is an interface: where nothing provides it, the manager builds the
    fallback instead. That is a class, or a function that returns the instance.
    """

    def mark(cls: Any) -> Any:
        require_class(cls, 'Service')
        remember_origin(cls)
        cls.__service__ = ServiceInfo(fallback)
        return cls

    return mark if cls is None else mark(cls)


def service_info(cls: object) -> ServiceInfo | None:
    return vars(cls).get('__service__') if isinstance(cls, type) else None


def require_class(thing: object, decorator: str) -> None:
    if not isinstance(thing, type):
        raise DeclarationError(f'@{decorator} ({call_site()}) marks a class, not {thing!r}.')
