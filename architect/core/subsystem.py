"""`@Subsystem`, its variants for one side, and the optional base classes."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

from ..base.errors import DeclarationError
from ..base.hints import remember_origin
from ..base.misuse import refuse_decorator_as_base
from ..base.service import require_class
from ..base.source import call_site, describe
from .declarations import Side, SubsystemBase
from .manager import SubsystemManager

C = TypeVar('C', bound=type)


class ServerSubsystem(SubsystemBase):
    """An optional base class for server subsystems. It sets `manager`, `world`, `time` and `events`."""

    side = 'server'
    manager: SubsystemManager
    """The manager that built this subsystem."""


class ClientSubsystem(SubsystemBase):
    """An optional base class for client subsystems. It sets `manager`, `world`, `time` and `events`."""

    side = 'client'
    manager: SubsystemManager
    """The manager that built this subsystem."""


class _SubsystemDecorator:
    """Marks a class as a subsystem. A manager builds one instance of it, and binds its marked methods."""

    def __init__(self, name: str, side: Side) -> None:
        self._name = name
        self._side = side
        base = 'ClientSubsystem' if side == 'client' else 'ServerSubsystem'
        more = f"For RoninNetease's hooks and methods, import from architect.compact, and also inherit from {base}."
        refuse_decorator_as_base(self, name, more=more)

    @overload
    def __call__(self, cls: C, /) -> C: ...
    @overload
    def __call__(self, /) -> Callable[[C], C]: ...
    def __call__(self, cls: Any = None, /, **options: Any) -> Any:
        if options:
            raise DeclarationError(
                f'@{self._name} ({call_site()}) has no option {next(iter(options))!r}.\n'
                '  To limit a subsystem to a side, use @SubsystemServer or @SubsystemClient.'
            )
        if cls is None:
            return self
        require_class(cls, self._name)
        remember_origin(cls)
        bases = [base.side for base in (ServerSubsystem, ClientSubsystem) if issubclass(cls, base)]
        sides = {self._side, *bases} - {'both'}
        if inspect.isfunction(getattr(cls, 'can_tick', None)):
            raise DeclarationError(f'{describe(cls)} has can_tick as a method.\n  Make it an attribute or a property.')
        if len(sides) > 1:
            raise DeclarationError(f'{describe(cls)} is marked @{self._name}, but its base is for the other side.')
        cls.__subsystem__ = sides.pop() if sides else 'both'
        return cls


Subsystem = _SubsystemDecorator('Subsystem', 'both')
"""Marks a class as a subsystem: game logic, of which a manager builds one instance. Parentheses are optional."""
SubsystemServer = _SubsystemDecorator('SubsystemServer', 'server')
"""Marks a class as a subsystem that runs only on the server's side."""
SubsystemClient = _SubsystemDecorator('SubsystemClient', 'client')
"""Marks a class as a subsystem that runs only on the client's side."""
