"""Finding the user's file and line, for error messages."""

import contextlib
import functools
import inspect
from pathlib import Path
from types import FrameType
from typing import Any, cast

PACKAGE = Path(__file__).parent.parent


def is_framework(filename: str) -> bool:
    """Whether code from this file is the framework's own, generated code included."""
    # PyInstaller makes the name relative to the folder that holds the packages.
    return filename.startswith('<architect') or Path(PACKAGE.parent, filename).is_relative_to(PACKAGE)


def place(filename: str | Path, line: int | None = None) -> str:
    """Returns 'file:line'. The file is relative to the working folder if it is inside that folder."""
    with contextlib.suppress(ValueError, OSError):
        filename = Path(filename).relative_to(Path.cwd())
    return f'{filename}:{line}' if line else str(filename)


def call_site() -> str:
    """Returns the 'file:line' of the nearest call from outside the framework, or from the top level of a module.

    Only the call stack knows this. The result is used in messages, and never affects what a game does.
    """
    frame = cast(FrameType, inspect.currentframe())
    while frame.f_back and is_framework(frame.f_code.co_filename) and frame.f_code.co_name != '<module>':
        frame = frame.f_back
    return place(frame.f_code.co_filename, frame.f_lineno)


def where(thing: Any) -> str:
    """The place where a function or class is defined. It needs no source file."""
    if isinstance(thing, functools.partial):
        return where(thing.func)
    if isinstance(thing, type):
        if '__declared_at__' in vars(thing):
            return str(vars(thing)['__declared_at__'])
        try:
            return place(inspect.getfile(thing), inspect.getsourcelines(thing)[1])
        except (OSError, TypeError):
            return f'module {thing.__module__}'
    code = getattr(inspect.unwrap(thing), '__code__', None)
    return place(code.co_filename, code.co_firstlineno) if code else 'no source'


def label(thing: Any) -> str:
    """A short name for a class or callable: 'Lava', 'Lava.burn'."""
    if isinstance(thing, functools.partial):
        return label(thing.func)
    if inspect.ismethod(thing) and not isinstance(thing.__self__, type):
        return f'{type(thing.__self__).__name__}.{thing.__name__}'
    name = str(getattr(thing, '__qualname__', type(thing).__name__))
    return name.rpartition('<locals>.')[2]


def describe(thing: Any) -> str:
    """Returns a name with its place, such as 'Lava.burn (systems/lava.py:17)'. Error messages begin with this."""
    return f'{label(thing)} ({where(thing)})'


def type_name(cls: type) -> str:
    """A class's name in data. Setting `__type_name__` in the class keeps old data readable after a rename."""
    return str(vars(cls).get('__type_name__', cls.__name__))
