"""Marks: decorators that record themselves on a method, and later bind it into a scope.

    class OnSave(Mark):
        def bind(self, method: Method, scope: Scope) -> None:
            scope.own(scope.get(Saver).subscribe(lambda: method.call()))

The manager treats all marks alike, so this class is all that `@OnSave()` needs.
"""

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from .errors import DeclarationError
from .hints import remember_origin
from .method import Method, Stage
from .scope import Scope
from .source import call_site, describe

F = TypeVar('F', bound=Callable[..., Any])


class Mark(ABC):
    """The base class of method decorators such as `@Query`. Subclass it and write `bind` to make your own.

    Every manager uses the same mark object, so a mark must store only its options.
    """

    stage: ClassVar[Stage] = Stage.TRIGGER
    """When this mark binds, compared with the other marks on the same method."""
    is_remote: ClassVar[bool] = False
    """Whether it lets another manager call the method, as `@Remote` does."""
    is_listener: ClassVar[bool] = False
    """Whether it calls the method with events, as `@EventListener` does."""

    def __call__(self, function: F) -> F:
        """Marks a function and returns it. Raises `DeclarationError` if it is not a plain function."""
        if not inspect.isfunction(function):
            raise DeclarationError(f'The decorator at {call_site()} marks plain methods, not {function!r}.')
        remember_origin(function)
        vars(function)['__marks__'] = (self, *marks_of(function))
        return function

    @abstractmethod
    def bind(self, method: Method, scope: Scope) -> None:
        """Connects the method to the services that it needs. A manager calls this when it builds the method's owner.

        Give everything that must be undone to `scope`, with `scope.own` or `scope.defer`.
        """


def marks_of(member: object) -> tuple[Mark, ...]:
    """Returns the marks on a member of a class, from top to bottom."""
    function = member.__func__ if isinstance(member, staticmethod | classmethod) else member
    return vars(function).get('__marks__', ()) if inspect.isfunction(function) else ()


def members_of(cls: type) -> dict[str, Any]:
    """Returns the members of a class in declaration order, bases first. An override keeps the original's position."""
    return {name: member for base in cls.__mro__[-2::-1] for name, member in vars(base).items()}


def bind_marks(scope: Scope) -> None:
    """Binds every marked method of the scope's owner."""
    cls = type(scope.owner)
    for name, member in members_of(cls).items():
        if isinstance(member, Mark):
            raise DeclarationError(
                f'{describe(cls)} has a decorator without parentheses on {name!r}.\n'
                f'  Write @{type(member).__name__}(...).'
            )
        if not marks_of(member) and marks_of(hidden := _function_under(member)):
            raise DeclarationError(
                f'{describe(hidden)} is marked, but {type(member).__name__} hides the mark.\n'
                '  Mark a plain method that calls it.'
            )
        for mark in sorted(marks_of(member), key=lambda mark: mark.stage):
            mark.bind(Method.of(scope, name), scope)


def _function_under(member: object) -> object:
    if isinstance(member, property):
        return member.fget
    if isinstance(member, functools.cached_property):
        return member.func
    return inspect.getattr_static(member, '__wrapped__', None)
