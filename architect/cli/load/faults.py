"""Counting the errors that a process logs."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from ...remote import Refused, RemoteError


def counting_errors(errors: Counter[str], source: str) -> AbstractContextManager[None]:
    """A game's `Refused` is an answer and no fault, even where a bot doesn't catch it."""

    def count(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR and not _tells_of(record, Refused):
            errors[f'{source}: {record.getMessage()}'] += 1
        return True

    return _filtering(count)


def hanging_up() -> AbstractContextManager[None]:
    """Logs nothing of the calls that fail only because the test is over."""
    return _filtering(lambda record: not _tells_of(record, RemoteError))


def _tells_of(record: logging.LogRecord, kind: type[Exception]) -> bool:
    return any(isinstance(cause, kind) for cause in (*(record.exc_info or ()), *(record.args or ())))


@contextmanager
def _filtering(lets_through: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    logger = logging.getLogger('architect')
    logger.filters.insert(0, lets_through)  # the innermost block decides first
    try:
        yield
    finally:
        logger.removeFilter(lets_through)
