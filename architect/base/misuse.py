"""Clear errors for spellings that Python would reject in terms of the framework's internals.

Type checkers see none of this, so they go on reporting the same mistakes.
"""

from typing import TYPE_CHECKING

from .errors import DeclarationError
from .mark import members_of
from .source import call_site
from .spelling import did_you_mean


def refuse_as_base(thing: object, problem: str) -> None:
    """Makes `class X(thing)` raise `DeclarationError`. In `problem`, '{name}' stands for the name of the class."""

    class Refusing:
        def __init_subclass__(cls, **options: object) -> None:
            raise DeclarationError(f'{cls.__name__} ({call_site()}) {problem.format(name=cls.__name__)}')

    # Python asks a base that is not a class for the classes to use in its place.
    vars(thing)['__mro_entries__'] = lambda bases: (Refusing,)


def refuse_decorator_as_base(
    decorator: object, name: str, *, arguments: str = '', base: str = '', more: str = ''
) -> None:
    """Makes `class X(decorator)` raise a `DeclarationError` that shows the right form, and then `more`."""
    problem = (
        f'inherits from {name}, which is a decorator and not a base class. Write:\n'
        f'    @{name}{arguments}\n'
        f'    class {{name}}{f"({base})" if base else ""}:'
    )
    refuse_as_base(decorator, f'{problem}\n  {more}' if more else problem)


class Suggesting(type):
    """A metaclass for a class that is a set of names. An unknown name gets an error that lists the real ones."""

    if not TYPE_CHECKING:

        def __getattr__(cls, name):
            members = vars(cls).get('_member_map_', {})
            if name in members:  # Python 3.11 finds an enum's members in this way
                return members[name]
            if name.startswith('_'):
                raise AttributeError(f'type object {cls.__name__!r} has no attribute {name!r}')
            known = list(members) or [each for each in members_of(cls) if not each.startswith('_')]
            raise AttributeError(
                f'{cls.__name__} has no {name!r} ({call_site()}).{did_you_mean(name, known)}\n'
                f'  It has: {", ".join(known)}.',
                name=name,  # with no `obj`, so that Python adds no suggestion of its own
            )
