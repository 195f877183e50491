"""Tapping `offload`. A replay gets each job's outcome in the tick where it arrived, and doesn't run the job."""

import inspect
import logging
import sys
from collections import ChainMap, Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import Any
from weakref import WeakKeyDictionary

import msgspec

from ..base import hints
from ..base.codec import Codec
from ..base.source import label
from ..core.discovery.catalog import Catalog
from ..sched.offloads import Job, Offloads, Outcome
from .format import MAX_RECORD_BYTES
from .tap import Tap

log = logging.getLogger('architect')

_MAX_RESULT_BYTES = MAX_RECORD_BYTES // 4


class OffloadTap:
    def __init__(self, tap: Tap, offloads: Offloads, catalog: Catalog) -> None:
        self._tap, self._catalog = tap, catalog
        self._sources: WeakKeyDictionary[Job, str] = WeakKeyDictionary()
        self._counts: Counter[str] = Counter()
        self._warned: set[str] = set()
        offloads.poll = self._replay if tap.is_replay else self._record

    def _record(self, job: Job) -> Outcome | None:
        outcome, data = job.poll(), None
        if outcome is not None:
            data = _OutcomeCodec(job.function, self._catalog).encode(*outcome)
            if data == ['run'] and (name := label(job.function)) not in self._warned:
                self._warned.add(name)
                log.warning("The result of offload(%s) can't be recorded, so a replay will run the job again.", name)
        self._tap.take(self._source_of(job), data)
        return outcome

    def _replay(self, job: Job) -> Outcome | None:
        data: list[Any] | None = self._tap.take(self._source_of(job), None)
        if data is None:
            return None
        return job.poll() if data == ['run'] else _OutcomeCodec(job.function, self._catalog).decode(*data)

    def _source_of(self, job: Job) -> str:
        """The jobs of each function are numbered apart, so that a new job of another function shifts nothing."""
        if job not in self._sources:
            name = label(job.function)
            self._counts[name] += 1
            self._sources[job] = f'offload {name} {self._counts[name]}'
        return self._sources[job]


class _OutcomeCodec:
    """Encodes as a save does. A name in the data can stand only for a class that the job's module has loaded."""

    def __init__(self, function: Callable[..., Any], catalog: Catalog) -> None:
        while isinstance(function, partial):
            function = function.func
        self._function = getattr(function, '__func__', function)
        self._names = hints.namespace(self._function) if inspect.isfunction(self._function) else {}
        self._classes = ChainMap(dict(catalog), {k: v for k, v in self._names.items() if isinstance(v, type)})
        self._codec = Codec(self._classes, exact=True, lossless=True)

    def encode(self, result: Any, error: Exception | None) -> list[Any]:
        if error is not None:
            return self._encode_error(error)
        for kind in 'result', 'annotated':
            with suppress(Exception):  # to_data may raise anything
                return [kind, self._checked(result, self._hint(kind))]
        return ['run']

    def decode(self, kind: str, *data: Any) -> Outcome:
        if kind == 'error':
            return None, self._decode_error(*data)
        return self._codec.decode(data[0], self._hint(kind)), None

    def _hint(self, kind: str) -> Any:
        if kind == 'result':
            return Any
        return hints.resolve(hints.signature(self._function).return_annotation, self._names)

    def _checked(self, value: Any, hint: Any = Any) -> Any:
        """Returns a value's data. Raises if the file couldn't hold it, or a replay couldn't read it."""
        data = self._codec.encode(value, hint)
        if len(packed := msgspec.msgpack.encode(data)) > _MAX_RESULT_BYTES:
            raise ValueError('It is too large.')
        self._codec.decode(msgspec.msgpack.decode(packed), hint)
        return data

    def _encode_error(self, error: Exception) -> list[Any]:
        classes = [[cls.__module__, cls.__qualname__] for cls in type(error).__mro__ if issubclass(cls, Exception)]
        arguments: Any = [ascii(error)]
        with suppress(Exception):
            arguments = self._checked([str(error)])
            # An OSError keeps its file's name outside `args`.
            arguments = self._checked(list(error.__reduce__()[1] if isinstance(error, OSError) else error.args))
        attributes = {}
        for name, value in vars(error).items():
            with suppress(Exception):
                attributes[name] = self._checked(value)
        return ['error', classes, arguments, attributes]

    def _decode_error(self, classes: list[list[str]], arguments: Any, attributes: dict[str, Any]) -> Exception:
        """Builds the error without its own constructor, whose parameters are unknown."""
        arguments = self._codec.decode(arguments)
        for module, name in classes:
            with suppress(Exception):  # its module isn't loaded, so try its base
                cls = self._error_class(module, name)
                built_in: Any = next(base for base in cls.__mro__ if base.__module__ == 'builtins')
                error: Exception = built_in.__new__(cls, *arguments)
                built_in.__init__(error, *arguments)
                vars(error).update({key: self._codec.decode(value) for key, value in attributes.items()})
                return error
        return Exception(*arguments)

    def _error_class(self, module: str, name: str) -> type[Exception]:
        # A project's modules have other names if its folder has been renamed.
        found: Any = self._classes.get(name.rpartition('.')[2])
        with suppress(KeyError):
            found = reduce(lambda owner, part: vars(owner)[part], name.split('.'), sys.modules[module])
        if not (isinstance(found, type) and issubclass(found, Exception)):
            raise LookupError(name)
        return found
