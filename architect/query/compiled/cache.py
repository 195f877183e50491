"""Keeping compiled loops on disk, so that the next start only has to load them.

Numba's own `cache=True` needs a source file for each loop, keeps an index that two processes may race for, and runs a
damaged file without a check. Here each entry is one file, named by its key, written whole, with a checksum. The cache
only saves time: if anything at all goes wrong with it, the loop is compiled.
"""

from __future__ import annotations

import ast
import builtins
import hashlib
import itertools
import logging
import math
import os
import pickle
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import llvmlite  # type: ignore[import-untyped]
import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.bytecode import FunctionIdentity
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from ...component.neighbors.grid import BLOCK
from .program import Program, dtype_of

log = logging.getLogger('architect')

MAX_BYTES = 64 * 2**20
"""Beyond this, the entries that were used longest ago are deleted."""

_SUFFIX = '.kernel'
# Read at the import, so that it is the code that runs.
_OUR_SOURCE = [hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(Path(__file__).parent.glob('*.py'))]

_loaded: dict[bytes, list[Any]] = {}
"""By checksum. Numba never frees machine code, so each reload of a game would leak a copy if it were loaded again."""

Compilation = tuple[Any, tuple[Any, ...]]
"""A function that Numba wraps, and the types of its arguments."""


class CacheEntry:
    """The file for some compilations of one program. It does nothing if the cache is off, or can't hold the program."""

    def __init__(self, program: Program, compilations: Sequence[Compilation]) -> None:
        self._label, self._compilations = program.label, compilations
        self._path: Path | None = None
        with self._ignoring_errors():
            if (folder := _folder()) and (key := _key(program, compilations)):
                self._path = folder / f'{key}{_SUFFIX}'

    def load(self) -> bool:
        """Gives the functions their machine code, and returns whether it could."""
        if self._path is None:
            return False
        with self._ignoring_errors(), global_compiler_lock:
            with self._path.open('rb') as file:
                _check_owner(os.fstat(file.fileno()))
                checksum, data = file.read(32), file.read()
            if checksum != _checksum(self._path, data):
                raise ValueError(f'{self._path} is damaged')
            context = cpu_target.target_context
            context.refresh()
            if checksum not in _loaded:
                rebuild: Any = CompileResult._rebuild  # noqa: SLF001 - as Numba's own cache does
                _loaded[checksum] = [rebuild(context, *each) for each in pickle.loads(data)]
            for (function, _), result in zip(self._compilations, _loaded[checksum], strict=True):
                context.insert_user_function(result.entry_point, result.fndesc, [result.library])
                function.add_overload(result)
            with suppress(OSError):
                os.utime(self._path)
            return True
        return False

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Saves the compilations at the end of the block, if it has made them."""
        with global_compiler_lock:
            if self._path:
                # A symbol's name has a serial number, which starts from 1 in each process. So code that different
                # processes have saved could share a name, and the linker would then run the wrong function.
                FunctionIdentity._unique_ids = itertools.count(secrets.randbits(62))  # noqa: SLF001
            yield
            results = [function.overloads.get(types) for function, types in self._compilations]
            with self._ignoring_errors():
                if self._path and all(results) and all(map(_stands_alone, results)):
                    reduced = [result._reduce() for result in results]  # noqa: SLF001
                    _write(self._path, serialize.dumps(reduced))  # type: ignore[no-untyped-call]
                    _prune(self._path.parent)

    @contextmanager
    def _ignoring_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            log.debug('%s does without the cache of compiled queries: %r', self._label, error)


def _folder() -> Path | None:
    chosen = os.environ.get('ARCHITECT_CACHE_DIR', platformdirs.user_cache_dir('architect', appauthor=False))
    return Path(chosen, 'kernels').expanduser() if chosen else None


def _key(program: Program, compilations: Sequence[Compilation]) -> str | None:
    """A hash of all that decides the machine code, or None if some of that can't be known."""
    callees = {name: _library_name(callee) for name, callee in program.names.items()}
    if not (_OUR_SOURCE and all(callees.values())):
        return None
    options = {name: value for name, value in vars(numba.config).items() if name.isupper()}
    parts = (
        {name: ast.dump(tree) for name, (tree, _) in program.lowered.items()},
        callees,
        [(variable, dtype_of(column).name) for column, variable in program.read.items()],
        [program.read[column] for column in program.written],
        program.despawns,
        [[*map(str, types)] for _, types in compilations],
        (_OUR_SOURCE, BLOCK),
        (sys.version, sys.flags.optimize, numba.__version__, llvmlite.__version__, np.__version__),
        cpu_target.target_context.codegen().magic_tuple(),  # the processor
        sorted((name, repr(value)) for name, value in options.items() if 'THREADS' not in name),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _library_name(callee: Any) -> str | None:
    """The name of a function whose code the versions decide. That of a user's `numba.njit` function may be anything."""
    name, home = getattr(callee, '__name__', ''), str(getattr(callee, '__module__', ''))
    modules = [builtins, math, np, *([sys.modules.get(home)] if home.startswith(('numpy.', f'{__package__}.')) else [])]
    return next(
        (f'{module.__name__}.{name}' for module in modules if module and vars(module).get(name) is callee), None
    )


def _stands_alone(result: Any) -> bool:
    """False if the code holds an address in this process, or links a function that an extension of Numba supplied."""
    linked = result._find_referenced_environments()  # noqa: SLF001
    packages = {environment.globals['__name__'].partition('.')[0] for environment in linked}
    return not result.library.has_dynamic_globals and packages <= {'architect', 'numba', 'numpy'}


def _checksum(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + data).digest()


def _check_owner(status: os.stat_result) -> None:
    """Loading a file runs its code, so no other user may have written it."""
    if hasattr(os, 'geteuid') and (status.st_uid not in (0, os.geteuid()) or status.st_mode & 0o022):
        raise PermissionError('another user may have written its file')


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    temporary = path.with_name(f'{secrets.token_hex(8)}{_SUFFIX}')  # if a crash leaves it, it is pruned like the rest
    try:
        with open(temporary, 'xb', opener=lambda name, flags: os.open(name, flags, 0o644)) as file:
            file.write(_checksum(path, data) + data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _prune(folder: Path) -> None:
    files = []
    for path in folder.glob(f'*{_SUFFIX}'):
        with suppress(FileNotFoundError):  # another process is pruning too
            status = path.stat()
            files.append((status.st_mtime_ns, status.st_size, path))
    total = 0
    for _, size, path in sorted(files, reverse=True):
        total += size
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)
