"""`@Aspect`: a subsystem whose methods run around those of another.

    @Aspect(Combat)
    class GodMode:
        @Replace('hurt')
        def halve(self, call: JoinPoint) -> int:
            return call.proceed(amount=call.arguments['amount'] // 2)

Only that manager's instance of `Combat` is advised. The class never changes.
"""

import inspect
from collections.abc import Callable
from typing import ClassVar, TypeVar

from ...base.errors import DeclarationError
from ...base.mark import Mark, marks_of, members_of
from ...base.method import Method
from ...base.misuse import refuse_decorator_as_base
from ...base.scope import Callback, Scope
from ...base.service import require_class
from ...base.source import call_site, describe, label
from ...base.spelling import did_you_mean
from ...component.info import is_component
from ..declarations import is_subsystem
from ..discovery.scan import has_bound_subclass
from ..subsystem import Subsystem
from .weaver import AdviceKind, JoinPoint, Weaver

C = TypeVar('C', bound=type)


def Aspect(target: type, /) -> Callable[[C], C]:
    """Marks a class as an aspect: a subsystem whose methods run before, after or instead of the methods of `target`.

    It also applies to subclasses of `target` and to objects that replace it. By default it runs on the same side as
    `target`. Raises `DeclarationError` if `target` is not a class, or is a component.
    """
    if not isinstance(target, type) or is_component(target):
        raise DeclarationError(f'@Aspect ({call_site()}) takes the class of a subsystem or a service, not {target!r}.')
    if not has_bound_subclass(target) and _has_advice(target):
        raise DeclarationError(f'@Aspect ({call_site()}) needs a target.\n  Write, for example, @Aspect(Combat).')

    def mark(cls: C) -> C:
        require_class(cls, 'Aspect')
        if not is_subsystem(cls):
            Subsystem(cls)
        if is_subsystem(target) and vars(cls)['__subsystem__'] == 'both':
            cls.__subsystem__ = vars(target)['__subsystem__']  # type: ignore[attr-defined]
        cls.__aspect__ = target  # type: ignore[attr-defined]
        return cls

    return mark


refuse_decorator_as_base(Aspect, 'Aspect', arguments='(Combat)')


class _Advice(Mark):
    advice_kind: ClassVar[AdviceKind]
    offered: ClassVar[tuple[str, ...]] = ('call',)

    def __init__(self, *names: str) -> None:
        if not names or not all(isinstance(name, str) for name in names):
            kind = type(self).__name__
            raise DeclarationError(
                f"@{kind} ({call_site()}) takes the names of the target's methods.\n"
                f"  Write, for example, @{kind}('hurt')."
            )
        self.names = tuple(dict.fromkeys(names))

    def bind(self, method: Method, scope: Scope) -> None:
        target = self._target(method, scope)
        for parameter in method.parameters:
            is_needed = parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL
            if is_needed and parameter.name not in self.offered and method.hint(parameter) is not JoinPoint:
                raise DeclarationError(
                    f'{method} takes {parameter.name!r}, which nothing supplies.\n'
                    f"  It may take: {', '.join(self.offered)}. The target's arguments are in call.arguments."
                )
        weaver = scope.get(Weaver)
        advice = Callback(method.call, lambda: None)
        method.attach(advice, *self.offered)

        def advise(found: Scope) -> None:
            for name in self.names:
                if found is not scope and callable(getattr(found.owner, name, None)):  # a stand-in may lack it
                    handle = weaver.advise(Method.of(found, name), self.advice_kind, advice)
                    found.share(scope.own(handle))

        scope.own(scope.provider.watch(target, advise))

    def _target(self, method: Method, scope: Scope) -> type:
        target: type | None = getattr(scope.owner, '__aspect__', None)
        if target is None:
            raise DeclarationError(
                f'{method} is advice, but it belongs to no aspect.\n  Mark the class with @Aspect(Target).'
            )
        if not has_bound_subclass(target) and target not in scope.provider.known_types().values():
            raise DeclarationError(
                f'{describe(type(scope.owner))} advises {label(target)}, '
                'but there is no subsystem or service of that class.\n'
                '  Mark that with @Subsystem or @Service, or pass it in services=.'
            )
        methods = [name for name in members_of(target) if inspect.isroutine(getattr(target, name, None))]
        for name in self.names:
            if name not in methods:
                raise DeclarationError(
                    f'{method} advises {name!r}, which matches no method of {describe(target)}.'
                    f'{did_you_mean(name, methods)}'
                )
        return target


class Before(_Advice):
    """Runs this method before the named methods of the target. If it raises, they do not run."""

    advice_kind = AdviceKind.BEFORE


class Replace(_Advice):
    """Runs this method instead of the named methods of the target. `call.proceed()` runs the original.

    What this method returns is the result of the call.
    """

    advice_kind = AdviceKind.AROUND


class AfterReturning(_Advice):
    """Runs this method after a named method of the target returns. It may take a `result` parameter."""

    advice_kind, offered = AdviceKind.RETURNED, ('call', 'result')


class AfterThrowing(_Advice):
    """Runs this method after a named method of the target raises. It may take an `error` parameter.

    The error still reaches the caller.
    """

    advice_kind, offered = AdviceKind.RAISED, ('call', 'error')


class After(_Advice):
    """Runs this method last, whether the named method of the target returned or raised."""

    advice_kind = AdviceKind.FINALLY


def _has_advice(cls: type) -> bool:
    return any(isinstance(mark, _Advice) for member in members_of(cls).values() for mark in marks_of(member))
