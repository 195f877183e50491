"""Checking a request's arguments against the signature of the method that answers it."""

import functools
import typing
from collections.abc import Callable, Mapping
from types import UnionType
from typing import Any, TypeVar

from ..base.codec.converter import show
from ..base.errors import UsageError
from ..base.hints import signature
from ..base.spelling import did_you_mean

T = TypeVar('T')

_WORDS = {int: 'a whole number', float: 'a number', str: 'text', bool: 'true or false', dict: 'an object'}


class BadRequest(UsageError):
    """A request has an unknown op, or arguments that don't fit it."""


class Disabled(UsageError):
    """The game doesn't allow this request. The message is the reason."""


def bind(ops: Mapping[str, Callable[..., T]], request: Mapping[str, Any]) -> Callable[[], T]:
    """Returns the call of the method that the request's 'op' names. Its other keys are the arguments."""
    arguments = dict(request)
    op = arguments.pop('op', None)
    if not isinstance(op, str) or op not in ops:
        raise BadRequest(f'There is no op {show(op)}.{did_you_mean(str(op)[:60], ops)}')
    parameters = _parameters(ops[op].__func__)  # type: ignore[attr-defined]
    for name, value in arguments.items():
        if name not in parameters:
            raise BadRequest(f'{op} takes no {show(name)}.{did_you_mean(str(name)[:60], parameters)}')
        types = parameters[name][0]
        if Any not in types and type(value) not in types and not (type(value) is int and float in types):
            raise BadRequest(f'{op} takes {_WORDS.get(types[0], "a list")} for {name!r}, not {show(value)}.')
    for name, (_, is_required) in parameters.items():
        if is_required and name not in arguments:
            raise BadRequest(f'{op} needs {name!r}.')
    return functools.partial(ops[op], **arguments)


def require_within(name: str, number: float, least: float, most: float) -> None:
    if not least <= number <= most:
        raise BadRequest(f'{name} must be from {least:,} to {most:,}, not {show(number)}.')


@functools.cache
def _parameters(function: Callable[..., Any]) -> dict[str, tuple[list[Any], bool]]:
    """For each parameter after `self`, the types that it takes and whether it is required."""
    found = {}
    for parameter in list(signature(function).parameters.values())[1:]:
        hint = parameter.annotation
        members = typing.get_args(hint) if isinstance(hint, UnionType) else [hint]
        types = [typing.get_origin(member) or member for member in members]
        found[parameter.name] = types, parameter.default is parameter.empty
    return found
