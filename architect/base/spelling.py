"""Telling what a mistyped name was meant to be."""

import difflib
import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from .errors import DeclarationError
from .source import caller

F = TypeVar('F', bound=Callable[..., Any])


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """A line to append to an error about `name`, or '' where nothing known is close."""
    by_folded = {_fold(candidate): str(candidate) for candidate in known}
    close = difflib.get_close_matches(_fold(str(name)), by_folded, n=1)
    return f'\n  Did you mean {by_folded[close[0]]!r}?' if close else ''


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is one slip away from.

    Stricter than `did_you_mean`, because a near miss turns a name of the user's own into an error.
    """
    return next((real for real in known if real != name and _one_slip(_fold(name), _fold(real))), None)


def checked_options(function: F) -> F:
    """Makes an unknown keyword of a decorator an error that names the line and the likely option."""
    parameters = inspect.signature(function).parameters.values()
    known = [p.name for p in parameters if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)]
    name = function.__qualname__.removesuffix('.__init__')

    @functools.wraps(function)
    def checked(*args: Any, **options: Any) -> Any:
        for option in options:
            if option not in known:
                raise DeclarationError(f'{name} ({caller()}) has no option {option!r}.{did_you_mean(option, known)}')
        return function(*args, **options)

    return cast(F, checked)


def _fold(name: str) -> str:
    return name.replace('_', '').casefold()


def _one_slip(typed: str, real: str) -> bool:
    if len(real) <= 4 and set(typed) != set(real):
        return False  # one new letter in a short word makes another word: SPEED is no slip for SEED
    while typed and real and typed[0] == real[0]:
        typed, real = typed[1:], real[1:]
    swapped = typed[1::-1] + typed[2:]
    return real in (typed[1:], swapped) or real[1:] in (typed, typed[1:])
