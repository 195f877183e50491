"""Prints an error as a message that points at the user's own code."""

import logging
import site
import sys
import sysconfig
import textwrap
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.text import Text

from ..base.errors import ArchitectError
from ..base.source import is_framework, place
from .advice import advice_for
from .terminal import as_text, err, printable

_MOST_FRAMES = 8


def report(error: BaseException, *, full: bool, logged: bool = False) -> None:
    """Prints an error with only the user's own frames. With `full`, it prints Python's whole traceback.

    A `logged` error may contain text from a client, so its line breaks are not trusted.
    """
    if full:
        text = ''.join(traceback.format_exception(error)).rstrip('\n')
        err.out(as_text(text) if logged else printable(text))
    else:
        title = 'Interrupted' if isinstance(error, KeyboardInterrupt) else ''
        err.print(Text('\n').join(_explain(error, title, [], as_text if logged else printable)))


@contextmanager
def tidy_logging(*, full: bool) -> Iterator[None]:
    """Prints the framework's log in the style of `report`, and also the game's, if that has no handler."""
    logger, handler = logging.getLogger('architect'), _Handler(full, logging.NOTSET)
    propagates, logger.propagate = logger.propagate, False  # a game's own handlers would print it all again
    last_resort, logging.lastResort = logging.lastResort, _Handler(full, logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.propagate, logging.lastResort = propagates, last_resort


class _Handler(logging.Handler):
    def __init__(self, full: bool, level: int) -> None:
        super().__init__(level)
        self._full = full

    def emit(self, record: logging.LogRecord) -> None:
        style = 'red' if record.levelno >= logging.ERROR else 'yellow' if record.levelno >= logging.WARNING else ''
        try:
            message = record.getMessage()
        except Exception:  # a mistake in a log call must not raise into the game
            self.handleError(record)
            return
        err.print(Text(as_text(message), style))
        if record.exc_info and record.exc_info[1] is not None:
            report(record.exc_info[1], full=self._full, logged=True)


def _explain(
    error: BaseException, title: str, seen: list[BaseException], escape: Callable[[str], str]
) -> Iterator[Text]:
    seen.append(error)
    frames, message = _user_frames(error), _message(error)
    message = escape(message + advice_for(error, message, (frames[0].line or '') if frames else ''))
    yield Text.assemble((title or type(error).__name__, 'bold red'), f': {message}' if message else '')
    for note in getattr(error, '__notes__', ()):
        yield Text(textwrap.indent(escape(str(note)), '  '))
    if isinstance(error, SyntaxError) and error.filename:
        yield from _syntax(error)
    for frame in frames[:_MOST_FRAMES]:
        yield _place(frame.filename, frame.lineno, '' if frame.name == '<module>' else f', in {frame.name}')
        if frame.line:
            yield Text(f'    {frame.line}')
    if len(frames) > _MOST_FRAMES:
        yield Text(f'  and {len(frames) - _MOST_FRAMES} more; --traceback shows them.')
    if not frames and len(seen) == 1 and not isinstance(error, ArchitectError | SyntaxError | KeyboardInterrupt):
        yield Text('  No line of the project raised this. Add --traceback to see what did.')
    for link, other in _related(error):
        if not any(other is earlier for earlier in seen):
            yield from _explain(other, f'{link} {type(other).__name__}', seen, escape)


def _message(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:
        return '(its __str__ failed)'


def _related(error: BaseException) -> Iterator[tuple[str, BaseException]]:
    if isinstance(error, BaseExceptionGroup):
        yield from (('Including', member) for member in error.exceptions)
    if error.__cause__ is not None:
        yield 'Caused by', error.__cause__
    elif error.__context__ is not None and not error.__suppress_context__:
        # An error that the framework caught and handled is of no interest to the user.
        context = error.__context__
        if _user_frames(context) or isinstance(context, ArchitectError):
            yield 'While handling', context


def _syntax(error: SyntaxError) -> Iterator[Text]:
    yield _place(str(error.filename), error.lineno)
    if error.text and error.text.strip():
        yield Text(f'    {as_text(error.text.strip())}')
        column = (error.offset or 0) - (len(error.text) - len(error.text.lstrip()))
        if column > 0:
            yield Text(f'    {"^":>{column}}', 'red')


def _place(filename: str, line: int | None, rest: str = '') -> Text:
    return Text.assemble('  at ', (place(filename, line), 'cyan'), rest)


def _user_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """Returns the user's frames, innermost first and each line once. If there are none, those of installed packages."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    lines = {(frame.filename, frame.lineno): frame for frame in frames}.values()
    outside = [frame for frame in lines if not frame.filename.startswith('<') and not is_framework(frame.filename)]
    packages = [*site.getsitepackages(), site.getusersitepackages()]
    own, installed = [], []
    for frame in outside:
        path = Path(frame.filename)
        # On Windows, `site` lists the environment's root too, and a project may be in it.
        if any(path.is_relative_to(folder) for folder in packages if folder.endswith('-packages')):
            installed.append(frame)
        elif not path.is_absolute():  # in a built game, only the project's paths are absolute
            if path.as_posix().partition('/')[0].removesuffix('.py') not in sys.stdlib_module_names:
                installed.append(frame)
        elif not path.is_relative_to(sysconfig.get_path('stdlib')):
            own.append(frame)
    return own or installed
